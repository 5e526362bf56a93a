% Each order gets one discount, in percent.
<standard> discount(?Order, 0) <- order(?Order, ?).
<bulk> discount(?Order, 10) <- order(?Order, ?Total) and ?Total >= 100.
<late> discount(?Order, 0) <- late(?Order).

mutex discount(?Order, ?A) and discount(?Order, ?B).
priority late > bulk > standard.
