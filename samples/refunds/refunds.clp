% What share of the price a returned item earns back, in percent.

input return(id, category, price: number, bought: date, returned: date, condition).

days(?Return, daysBetween(?Bought, ?Returned)) <- return(?Return, ?, ?, ?Bought, ?Returned, ?).

<none> share(?Return, 0) <- return(?Return, ?, ?, ?, ?, ?).
<window> share(?Return, 100) <- days(?Return, ?Days) and ?Days <= 30.
<opened> share(?Return, 85) <- return(?Return, electronics, ?, ?, ?, opened) and days(?Return, ?Days) and ?Days <= 30.
<final> share(?Return, 0) <- return(?Return, ?Category, ?, ?, ?, ?) and member(?Category, [giftCard, clearance]).

% The warranty outranks the shop's own terms.
<warranty> share(?Return, 100) <-
    return(?Return, ?, ?, ?Bought, ?Returned, defective) and ?Returned <= addMonths(?Bought, 24).

mutex share(?Return, ?A) and share(?Return, ?B).
priority warranty > final > opened > window > none.

refund(?Return, round(?Price * ?Share / 100, 2)) <- return(?Return, ?, ?Price, ?, ?, ?) and share(?Return, ?Share).
total(?Sum) <- ?Sum = sum(?Amount for refund(?, ?Amount)).
