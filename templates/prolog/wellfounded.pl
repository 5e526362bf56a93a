% The well-founded model of one stratum. Its ground atoms are numbered; what is certain is propagated; atoms with no
% support outside a positive loop become false; and that repeats.

:- dynamic(ground_rule/4).
:- dynamic(used_by/2).
:- dynamic(truth/2).
:- dynamic(supported/1).

settle(Stratum) :-
    findall(rule(Head, Positive, Negated, Sure), instance_of(Stratum, Head, Positive, Negated, Sure), Rules),
    numbered_rules(Rules, Numbered, Pairs, []),
    keysort(Pairs, Sorted),
    number_atoms(Sorted, 0, Atoms),
    \+ (element(Rule, Numbered), \+ store_rule(Rule)),
    findall(Number, element(_-Number, Atoms), Numbers),
    solve_ground(Numbers, Numbers),
    \+ (copies(Stratum, _, Possible), \+ retractall(Possible)),
    \+ (element(Atom-Number, Atoms), \+ keep_atom(Stratum, Atom, Number)),
    retractall(ground_rule(_, _, _, _)), retractall(used_by(_, _)), retractall(truth(_, _)).

numbered_rules([], [], Pairs, Pairs).
numbered_rules([rule(Head, Positive, Negated, Sure)|Rules], [ground_rule(H, Ps, Ns, Sure)|Numbered], [Head-H|A], D) :-
    paired(Positive, Ps, A, B), paired(Negated, Ns, B, C),
    numbered_rules(Rules, Numbered, C, D).

paired([], [], Pairs, Pairs).
paired([Atom|Atoms], [Number|Numbers], [Atom-Number|Pairs], Rest) :- paired(Atoms, Numbers, Pairs, Rest).

number_atoms([], _, []).
number_atoms([Atom-Number|Pairs], Number, Atoms) :-
    ( Pairs = [Same-_|_], Same == Atom -> Next = Number, Atoms = Others
    ; Next is Number + 1, Atoms = [Atom-Number|Others] ),
    number_atoms(Pairs, Next, Others).

store_rule(Rule) :-
    asserta(Rule), Rule = ground_rule(Head, Positive, Negated, _),
    \+ (( element(Atom, Positive) ; element(Atom, Negated) ), \+ asserta(used_by(Atom, Head))).

solve_ground(Changed, Before) :-
    propagate(Changed),
    findall(Atom, (element(Atom, Before), \+ truth(Atom, _)), Open),
    spread_support(Open),
    findall(Atom, (element(Atom, Open), \+ supported(Atom), assertz(truth(Atom, false))), Unfounded),
    retractall(supported(_)),
    ( Unfounded == [] -> true ; users(Unfounded, Next), solve_ground(Next, Open) ).

users(Atoms, Users) :- findall(User, (element(Atom, Atoms), used_by(Atom, User)), All), sort(All, Users).

propagate([]) :- !.
propagate(Atoms) :- findall(Atom, (element(Atom, Atoms), decide(Atom)), Decided), users(Decided, Next), propagate(Next).

decide(Atom) :-
    \+ truth(Atom, _),
    ( ground_rule(Atom, Positive, Negated, true), all_are(Positive, true), all_are(Negated, false) -> Truth = true
    ; \+ live_rule(Atom, _), Truth = false ),
    assertz(truth(Atom, Truth)).

live_rule(Atom, Positive) :- ground_rule(Atom, Positive, Negated, _), none_is(Positive, false), none_is(Negated, true).

all_are([], _).
all_are([Atom|Atoms], Truth) :- truth(Atom, Truth), !, all_are(Atoms, Truth).

none_is([], _).
none_is([Atom|Atoms], Truth) :- \+ truth(Atom, Truth), none_is(Atoms, Truth).

spread_support([]) :- !.
spread_support(Atoms) :- findall(Atom, (element(Atom, Atoms), support(Atom)), New), users(New, Next), spread_support(Next).

support(Atom) :-
    \+ truth(Atom, _), \+ supported(Atom),
    live_rule(Atom, Positive), \+ (element(Other, Positive), \+ truth(Other, _), \+ supported(Other)), !,
    assertz(supported(Atom)).

keep_atom(_, _, Number) :- truth(Number, false), !.
keep_atom(Stratum, Atom, Number) :-
    copies(Stratum, Atom, Possible), asserta(Possible),
    ( truth(Number, true) -> asserta(Atom) ; true ).

