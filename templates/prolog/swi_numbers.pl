% Numbers are integers and rationals, of any size.

ratio(Number, Above, Below) :- rational(Number, Above, Below).
from_ratio(Above, Below, Number) :- Below =\= 0, Number is Above rdiv Below.
integer_sum(A, B, C) :- C is A + B.
integer_product(A, B, C) :- C is A * B.
common_factor(A, B, C) :- C is gcd(A, B).

