% Bottom-up evaluation, a stratum at a time. Tabled negation is not used: it is wrong inside some cycles.

solve :- stratum(Goal), \+ call(Goal), !, throw(stratum_failed(Goal)).
solve.

is_new(Atom) :- \+ call(Atom), asserta(Atom).

derive(Stratum) :- rule_of(Stratum, Atom), is_new(Atom), fail.
derive(_).

saturate(Stratum) :- findall(Atom, (rule_of(Stratum, Atom), is_new(Atom)), New), rounds(New, Stratum).

rounds([], _) :- !.
rounds(New, Stratum) :- findall(Atom, following(New, Stratum, Atom), Next), rounds(Next, Stratum).

following(New, Stratum, Atom) :- element(Cause, New), round_of(Stratum, Cause, Atom), is_new(Atom).

element(Item, [Item|_]).
element(Item, [_|Items]) :- element(Item, Items).

functor_and_arguments(Term, Functor, Arguments) :-
    Term =.. [Name|Parts],
    ( Name == '$term' -> Parts = [Functor|Arguments] ; Functor = Name, Arguments = Parts ).

