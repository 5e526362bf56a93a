% Exact arithmetic and order. Each takes a list of arguments, and fails on a value of the wrong kind.

added(Numbers, Sum) :- folded(Numbers, add, 0, Sum).
multiplied(Numbers, Product) :- folded(Numbers, multiply, 1, Product).
subtracted([First|Others], Result) :-
    ( Others == [] -> combined(subtract, 0, First, Result) ; folded(Others, subtract, First, Result) ).
divided([First|Others], Result) :-
    ( Others == [] -> combined(divide, 1, First, Result) ; folded(Others, divide, First, Result) ).
least([First|Others], Result) :- folded([First|Others], least, First, Result).
greatest([First|Others], Result) :- folded([First|Others], greatest, First, Result).

folded([], _, Result, Result).
folded([Value|Values], Operation, Before, Result) :-
    combined(Operation, Before, Value, After),
    folded(Values, Operation, After, Result).

combined(add, X, Y, Z) :-
    ratio(X, A, B), ratio(Y, C, D),
    common_factor(B, D, Factor), B1 is B // Factor, D1 is D // Factor,
    integer_product(A, D1, Left), integer_product(C, B1, Right),
    integer_sum(Left, Right, Above), integer_product(B, D1, Below),
    from_ratio(Above, Below, Z).
combined(subtract, X, Y, Z) :- combined(multiply, Y, -1, Negative), combined(add, X, Negative, Z).
combined(multiply, X, Y, Z) :-
    ratio(X, A, B), ratio(Y, C, D),
    common_factor(A, D, F), common_factor(C, B, G),
    A1 is A // F, D1 is D // F, C1 is C // G, B1 is B // G,
    integer_product(A1, C1, Above), integer_product(B1, D1, Below),
    from_ratio(Above, Below, Z).
combined(divide, X, Y, Z) :- ratio(Y, C, D), from_ratio(D, C, Inverse), combined(multiply, X, Inverse, Z).
combined(least, X, Y, Z) :- ordered(X, Y, Order), ( Order == (>) -> Z = Y ; Z = X ).
combined(greatest, X, Y, Z) :- ordered(X, Y, Order), ( Order == (<) -> Z = Y ; Z = X ).

ordered(X, Y, Order) :-
    ( ratio(X, A, B) -> ratio(Y, C, D), ratios_ordered(A, B, C, D, Order)
    ; atom(X) -> atom(Y), compare(Order, X, Y)
    ; functor(X, Name, Arity), functor(Y, Name, Arity), ( Name == '$string' -> true ; Name == '$date' ),
      compare(Order, X, Y) ).

% By continued fractions, which cannot overflow.
ratios_ordered(A, B, C, D, Order) :-
    split_ratio(A, B, P, R), split_ratio(C, D, Q, S),
    ( P < Q -> Order = (<)
    ; P > Q -> Order = (>)
    ; R > 0, S > 0 -> ratios_ordered(D, S, B, R, Order)
    ; R > 0 -> Order = (>)
    ; S > 0 -> Order = (<)
    ; Order = (=) ).

split_ratio(Above, Below, Floor, Rest) :-
    Quotient is Above // Below, Left is Above - Quotient * Below,
    ( Left < 0 -> Floor is Quotient - 1, Rest is Left + Below ; Floor = Quotient, Rest = Left ).

rounded_down([X], Floor) :- ratio(X, A, B), split_ratio(A, B, Floor, _).
rounded_up([X], Ceiling) :- ratio(X, A, B), split_ratio(A, B, Floor, Rest), ( Rest > 0 -> Ceiling is Floor + 1 ; Ceiling = Floor ).
magnitude([X], Y) :- ratio(X, A, _), ( A < 0 -> subtracted([X], Y) ; Y = X ).
remainder([X, Y], Z) :- divided([X, Y], Q), rounded_down([Q], Floor), multiplied([Floor, Y], P), subtracted([X, P], Z).

half_up([X|Places], Y) :- to_places(X, Places, up, Y).
half_even([X|Places], Y) :- to_places(X, Places, even, Y).

to_places(X, Given, Halves, Y) :-
    ( Given = [Places] -> integer(Places) ; Places = 0 ),
    power_of_ten(Places, Scale),
    combined(multiply, X, Scale, Scaled), ratio(Scaled, A, B),
    split_ratio(A, B, Floor, Rest), Other is B - Rest,
    ( Rest < Other -> Whole = Floor
    ; Rest > Other -> Whole is Floor + 1
    ; Halves == even -> Whole is Floor + abs(Floor) mod 2
    ; A < 0 -> Whole = Floor
    ; Whole is Floor + 1 ),
    combined(divide, Whole, Scale, Y).

power_of_ten(0, 1) :- !.
power_of_ten(N, Power) :- N < 0, !, M is -N, power_of_ten(M, Inverse), from_ratio(1, Inverse, Power).
power_of_ten(N, Power) :- M is N - 1, power_of_ten(M, Less), integer_product(Less, 10, Power).

is_exact([X], Truth) :- ( ratio(X, _, _) -> Truth = true ; Truth = false ).
is_whole([X], Truth) :- ( integer(X) -> Truth = true ; Truth = false ).

