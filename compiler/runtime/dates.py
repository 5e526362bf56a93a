"""Calendar dates."""

import re
from calendar import monthrange
from datetime import date

from courteous.compiler.runtime.numbers import as_integer
from courteous.compiler.runtime.table import Sort, builtin
from courteous.compiler.runtime.text import as_text
from courteous.compiler.runtime.values import ComputationError, Value, show

_ISO_DATE = re.compile("([0-9]{4})-([0-9]{2})-([0-9]{2})")


def as_date(value: Value) -> date:
    if not isinstance(value, date):
        raise ComputationError(f"{show(value)} is not a date")
    return value


@builtin("daysBetween", Sort.DATE, Sort.DATE, gives=Sort.INTEGER, kif="days-between")
def days_between(start: Value, end: Value) -> int:
    """The days from the first date to the second, negative if the second is earlier."""
    return (as_date(end) - as_date(start)).days


@builtin("addDays", Sort.DATE, Sort.INTEGER, gives=Sort.DATE, total=False, kif="add-days")
def add_days(day: Value, days: Value) -> date:
    """The date that many days later."""
    ordinal = as_date(day).toordinal() + as_integer(days)
    if not 1 <= ordinal <= date.max.toordinal():
        raise ComputationError("the date is outside the years 1 to 9999")
    return date.fromordinal(ordinal)


@builtin("addMonths", Sort.DATE, Sort.INTEGER, gives=Sort.DATE, total=False, kif="add-months")
def add_months(day: Value, months: Value) -> date:
    """The date that many months later, or that month's last day: `addMonths(2027-01-31, 1)` is 2027-02-28."""
    start = as_date(day)
    year, month = divmod(start.year * 12 + start.month - 1 + as_integer(months), 12)
    if not 1 <= year <= date.max.year:
        raise ComputationError("the date is outside the years 1 to 9999")
    return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))


@builtin("yearOf", Sort.DATE, gives=Sort.INTEGER, kif="year-of")
def year_of(day: Value) -> int:
    """The year."""
    return as_date(day).year


@builtin("monthOf", Sort.DATE, gives=Sort.INTEGER, kif="month-of")
def month_of(day: Value) -> int:
    """The month, from 1 to 12."""
    return as_date(day).month


@builtin("dayOf", Sort.DATE, gives=Sort.INTEGER, kif="day-of")
def day_of(day: Value) -> int:
    """The day of the month."""
    return as_date(day).day


@builtin("weekdayOf", Sort.DATE, gives=Sort.INTEGER, kif="weekday-of")
def weekday_of(day: Value) -> int:
    """The day of the week, from 1 for Monday to 7 for Sunday."""
    return as_date(day).isoweekday()


@builtin("isDate", Sort.ANY, kif="is-date")
def is_date(value: Value) -> bool:
    """It is a date."""
    return isinstance(value, date)


@builtin("monthsBetween", Sort.DATE, Sort.DATE, gives=Sort.INTEGER, kif="months-between")
def months_between(start: Value, end: Value) -> int:
    """The whole months from the first date to the second, as `addMonths` counts them; negative if it is earlier."""
    first, last = as_date(start), as_date(end)
    if last < first:
        return -months_between(last, first)
    months = (last.year - first.year) * 12 + last.month - first.month
    return months - (add_months(first, months) > last)


@builtin("yearsBetween", Sort.DATE, Sort.DATE, gives=Sort.INTEGER, kif="years-between")
def years_between(start: Value, end: Value) -> int:
    """The whole years from the first date to the second, such as an age; negative if it is earlier."""
    return int(months_between(start, end) / 12)


@builtin("makeDate", Sort.INTEGER, Sort.INTEGER, Sort.INTEGER, gives=Sort.DATE, total=False, kif="make-date")
def make_date(year: Value, month: Value, day: Value) -> date:
    """The date with that year, month and day."""
    try:
        return date(as_integer(year), as_integer(month), as_integer(day))
    except (ValueError, OverflowError):
        raise ComputationError("there is no such date") from None


@builtin("toDate", Sort.TEXT | Sort.DATE, gives=Sort.DATE, total=False, kif="to-date")
def to_date(text: Value) -> date:
    """The date that `"2027-01-31"` spells. A date stays as it is."""
    if isinstance(text, date):
        return text
    if not (found := _ISO_DATE.fullmatch(as_text(text))):
        raise ComputationError(f"{show(text)} does not spell a date as year-month-day")
    return make_date(*map(int, found.groups()))
