% A number is an integer, or '$ratio'(Above, Below) in lowest terms. A result past 64 bits throws too_wide.

ratio(Number, Above, Below) :- ( integer(Number) -> Above = Number, Below = 1 ; Number = '$ratio'(Above, Below) ).

from_ratio(Above, Below, Number) :-
    Below =\= 0,
    common_factor(Above, Below, Factor),
    ( Below < 0 -> Divisor is -Factor ; Divisor = Factor ),
    A is Above // Divisor,
    B is Below // Divisor,
    ( B =:= 1 -> Number = A ; Number = '$ratio'(A, B) ).

widest(Widest) :- thirty_one_bits(Ones), Half is (Ones + 1) * (Ones + 1), Widest is Half - 1 + Half.
thirty_one_bits(2147483647).

integer_sum(A, B, C) :- widest(W), ( ( B > 0 -> A > W - B ; A < -W - B ) -> throw(too_wide) ; C is A + B ).

integer_product(A, B, C) :- widest(W), ( B =\= 0, abs(A) > W // abs(B) -> throw(too_wide) ; C is A * B ).

common_factor(A, B, C) :- ( B =:= 0 -> C is abs(A) ; Rest is A mod B, common_factor(B, Rest, C) ).

