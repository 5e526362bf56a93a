% The pricing workload written directly in ASP: each order takes its best-placed offer.
bid(Order, 1, 0) :- late(Order).
bid(Order, 2, 0) :- clearance(Order).
bid(Order, 3, 25) :- employee(Order).
bid(Order, 4, 20) :- order(Order, platinum, Total, _), Total >= 1000.
bid(Order, 5, 15) :- order(Order, platinum, _, _).
bid(Order, 6, 10) :- order(Order, gold, _, _).
bid(Order, 7, 8) :- order(Order, _, Total, _), Total >= 1000.
bid(Order, 8, 5) :- order(Order, _, _, Years), Years >= 5.
bid(Order, 9, 3) :- holiday(Order).
bid(Order, 10, 0) :- order(Order, _, _, _).

top(Order, Place) :- order(Order, _, _, _), Place = #min { P : bid(Order, P, _) }.
discount(Order, Percent) :- top(Order, Place), bid(Order, Place, Percent).

#show discount/2.
