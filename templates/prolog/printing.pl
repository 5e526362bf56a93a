% Conclusions, printed as `courteous run` prints them.

main :-
    solve,
    \+ (failure(Source, Instance), call(Instance), throw(computation_fails(Source, Instance))),
    findall(Line, line(Line), Lines),
    sort(Lines, Sorted),
    \+ (element(Line, Sorted), write(Line), nl, fail),
    \+ (unsettled(Conflict), call(Conflict), writeq(user_error, unsettled(Conflict)), nl(user_error), fail).

line(Line) :-
    conclusion(Prefix, Name, Atom), Atom =.. [_|Values],
    text(Prefix, Codes, A), text(Name, A, B),
    ( Values == [] -> B = C ; bracketed('(', Values, ')', B, C) ),
    text('.', C, []), atom_codes(Line, Codes).

text(Atomic, Codes, Rest) :-
    ( integer(Atomic) -> number_codes(Atomic, Own) ; atom_codes(Atomic, Own) ),
    joined(Own, Codes, Rest).

joined([], Rest, Rest).
joined([Code|Own], [Code|Codes], Rest) :- joined(Own, Codes, Rest).

bracketed(Open, Values, Close, A, D) :- text(Open, A, B), listed(Values, B, C), text(Close, C, D).

listed([], Rest, Rest).
listed([Value|Values], A, D) :- shown(Value, A, B), ( Values == [] -> B = C ; text(', ', B, C) ), listed(Values, C, D).

shown(Value, A, Z) :-
    ( integer(Value) -> text(Value, A, Z)
    ; atom(Value) -> ( is_word(Value) -> text(Value, A, Z) ; quoted(Value, 39, A, Z) )
    ; ratio(Value, Above, Below) -> fraction(Above, Below, A, Z)
    ; Value = '$string'(Text) -> quoted(Text, 34, A, Z)
    ; Value = '$date'(Y, M, D) -> padded(Y, 10000, A, [45|B]), padded(M, 100, B, [45|C]), padded(D, 100, C, Z)
    ; functor_and_arguments(Value, Functor, Values),
      ( Functor == listof -> bracketed('[', Values, ']', A, Z)
      ; Functor == setof -> bracketed('{', Values, '}', A, Z)
      ; shown(Functor, A, B), bracketed('(', Values, ')', B, Z) ) ).

padded(Number, Limit, Codes, Rest) :- Longer is Number + Limit, text(Longer, [_|Codes], Rest).

is_word(Atom) :- atom_codes(Atom, [First|Others]), is_letter(First), \+ (element(C, Others), \+ is_letter(C), ( C < 48 ; C > 57 )).
is_letter(C) :- ( C >= 97, C =< 122 ; C >= 65, C =< 90 ; C =:= 95 ; C >= 192, C =< 705, C =\= 215, C =\= 247 ), !.

quoted(Text, Mark, [Mark|Codes], Rest) :- atom_codes(Text, Own), escaped(Own, Mark, Codes, [Mark|Rest]).

escaped([], _, Rest, Rest).
escaped([Code|Own], Mark, Codes, Rest) :-
    ( element(Code-Letter, [Mark-Mark, 92-92, 10-110, 9-116, 13-114]) -> Codes = [92, Letter|Others] ; Codes = [Code|Others] ),
    escaped(Own, Mark, Others, Rest).

fraction(Above, Below, A, Z) :-
    ( ends(Below)
    -> ( Above < 0 -> A = [45|B] ; A = B ),
       Whole is abs(Above) // Below, Rest is abs(Above) mod Below,
       text(Whole, B, [46|C]), digits(Rest, Below, C, Z)
    ; text(Above, A, [47|B]), text(Below, B, Z) ).

ends(Below) :- common_factor(Below, 10, Factor), ( Factor =:= 1 -> Below =:= 1 ; Less is Below // Factor, ends(Less) ).

digits(0, _, Rest, Rest) :- !.
digits(Above, Below, [Digit|Codes], Rest) :-
    integer_product(Above, 10, Scaled), Digit is 48 + Scaled // Below, Left is Scaled mod Below,
    digits(Left, Below, Codes, Rest).
