% A bookstore's discounts, in percent. Each order gets one.

input order(id, customer, total: number, years: number, paysLate).

<standard> discount(?Order, 0) <- order(?Order, ?, ?, ?, ?).
<loyal> discount(?Order, 5) <- order(?Order, ?, ?, ?Years, ?) and ?Years >= 3.
<bulk> discount(?Order, 10) <- order(?Order, ?, ?Total, ?, ?) and ?Total >= 250.
<late> discount(?Order, 0) <- order(?Order, ?, ?, ?, yes).

mutex discount(?Order, ?A) and discount(?Order, ?B).
priority late > bulk > loyal > standard.

toPay(?Order, round(?Total * (100 - ?Percent) / 100, 2)) <-
    order(?Order, ?, ?Total, ?, ?) and discount(?Order, ?Percent).
