% How many days' notice a supplier needs to change an order.

input order(id, buyer, item, quantity: number, delivery: date).
input change(order, kind, asked: date).

preferred(marlow).
backlogged(gearbox).

<standard> notice(?Order, 14) <- order(?Order, ?, ?, ?, ?).
<preferred> notice(?Order, 7) <- order(?Order, ?Buyer, ?, ?, ?) and preferred(?Buyer).
<large> notice(?Order, 30) <- order(?Order, ?, ?, ?Quantity, ?) and ?Quantity > 500.

% Asking for less, or for later, of something that is scarce suits the supplier.
<relief> notice(?Order, 2) <-
    order(?Order, ?, ?Item, ?, ?) and backlogged(?Item) and (change(?Order, reduce, ?) or change(?Order, delay, ?)).

mutex notice(?Order, ?A) and notice(?Order, ?B).
priority relief > large > preferred > standard.

deadline(?Order, addDays(?Delivery, -?Days)) <- order(?Order, ?, ?, ?, ?Delivery) and notice(?Order, ?Days).
accepted(?Order, ?Kind) <- change(?Order, ?Kind, ?Asked) and deadline(?Order, ?Last) and ?Asked <= ?Last.
tooLate(?Order, ?Kind) <- change(?Order, ?Kind, ?) and naf accepted(?Order, ?Kind).
