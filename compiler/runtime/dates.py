"""Calendar dates."""

from calendar import monthrange
from datetime import date

from courteous.compiler.runtime.numbers import as_integer
from courteous.compiler.runtime.table import Sort, builtin
from courteous.compiler.runtime.values import ComputationError, Value, show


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
