% Dates are '$date'(Year, Month, Day). Days are numbered from 1 March of the year 0.

day_number('$date'(Year, Month, Day), Number) :-
    Shifted is (Month + 9) mod 12, Y is Year - Shifted // 10,
    Number is 365 * Y + Y // 4 - Y // 100 + Y // 400 + (153 * Shifted + 2) // 5 + Day - 1.

numbered_day(Number, '$date'(Year, Month, Day)) :-
    Era is Number // 146097, InEra is Number mod 146097,
    Y is (InEra - InEra // 1460 + InEra // 36524 - InEra // 146096) // 365,
    InYear is InEra - (365 * Y + Y // 4 - Y // 100),
    Shifted is (5 * InYear + 2) // 153,
    Day is InYear - (153 * Shifted + 2) // 5 + 1,
    Month is (Shifted + 2) mod 12 + 1,
    Year is 400 * Era + Y + Shifted // 10.

days_between([Start, End], Days) :- day_number(Start, A), day_number(End, B), Days is B - A.

days_later([Start, Days], End) :-
    integer(Days), abs(Days) < 4000000, day_number(Start, A), B is A + Days, B >= 306, B =< 3652364,
    numbered_day(B, End).

months_later(['$date'(Y, M, D), Months], '$date'(Year, Month, Day)) :-
    integer(Months), abs(Months) < 130000, Count is 12 * Y + M - 1 + Months, Count >= 12, Count < 120000,
    Year is Count // 12, Month is Count mod 12 + 1,
    NextYear is (Count + 1) // 12, NextMonth is (Count + 1) mod 12 + 1,
    days_between(['$date'(Year, Month, 1), '$date'(NextYear, NextMonth, 1)], Length),
    ( D > Length -> Day = Length ; Day = D ).

year_of(['$date'(Year, _, _)], Year).
month_of(['$date'(_, Month, _)], Month).
day_of(['$date'(_, _, Day)], Day).
weekday_of([Date], Weekday) :- day_number(Date, Number), Weekday is (Number + 2) mod 7 + 1.
is_date([X], Truth) :- ( X = '$date'(_, _, _) -> Truth = true ; Truth = false ).

