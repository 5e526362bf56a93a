% What the seller asks. Regular customers pay less, except for what is scarce.
list_price(atlas, 40).
list_price(globe, 120).
list_price(sextant, 300).
regular(buyer).

<list> price(?Item, ?Who, ?P) <- list_price(?Item, ?P) and customer(?Who).
<regular> price(?Item, ?Who, ?P * 0.9) <- list_price(?Item, ?P) and regular(?Who).
<scarce> price(?Item, ?Who, ?P * 1.1) <- list_price(?Item, ?P) and customer(?Who) and stock(?Item, 1).

mutex price(?Item, ?Who, ?A) and price(?Item, ?Who, ?B).
priority scarce > regular > list.
