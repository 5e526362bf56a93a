"""The date functions as SQL."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial, reduce

from courteous.backends.sql import arithmetic
from courteous.backends.sql.arithmetic import whole
from courteous.backends.sql.conversion import as_integer, as_text, either, matches, project_scalar
from courteous.backends.sql.operands import Operand, Scalar, any_nullable, cast, integer
from courteous.compiler.kinds import of_sorts
from courteous.compiler.runtime.table import Sort

_DATE = of_sorts(Sort.DATE)
_DAYS = date.max.toordinal()
_MONTHS = 12 * date.max.year


def _date(operand: Operand) -> Scalar:
    return project_scalar(operand, Sort.DATE)


def _part(function: str, most: int, operand: Operand) -> Scalar:
    day = _date(operand)
    return cast(replace(day, sql=f"{function}({day.sql})"), whole(1, most))


_year, _month = partial(_part, "YEAR", date.max.year), partial(_part, "MONTH", 12)


def _month_number(day: Operand) -> Operand:
    return arithmetic.add(arithmetic.multiply(_year(day), integer(12)), _month(day))


def _days_between(start: Operand, end: Operand) -> Scalar:
    sql = f"DATE_DIFF('DAY', {_date(start)}, {_date(end)})"
    return cast(Scalar(sql, _DATE, any_nullable(_date(start), _date(end))), whole(-_DAYS, _DAYS))


def _within(number: Operand, low: int, high: int) -> str:
    return f"{number} BETWEEN {low} AND {high}"


def _date_if(tests: list[str], sql: str) -> Scalar:
    return Scalar(f"CASE WHEN {' AND '.join(tests)} THEN {sql} END", _DATE, nullable=True)


def _add_days(day: Operand, days: Operand) -> Scalar:
    position = arithmetic.add(_days_between(Scalar(f"DATE '{date.min}'", _DATE), day), as_integer(days))
    return _date_if([_within(position, 0, _DAYS - 1)], f"{_date(day)} + CAST({as_integer(days).sql} AS INTEGER)")


def _months_later(day: Scalar, months: Scalar) -> str:
    return f"CAST({day} + TO_MONTHS(CAST({months.sql} AS INTEGER)) AS DATE)"


def _add_months(day: Operand, months: Operand) -> Scalar:
    position = arithmetic.add(_month_number(day), as_integer(months))
    return _date_if([_within(position, 13, 12 + _MONTHS)], _months_later(_date(day), as_integer(months)))


def _months_between(start: Operand, end: Operand) -> Scalar:
    def forwards(first: Scalar, last: Scalar) -> str:
        months = as_integer(arithmetic.subtract(_month_number(last), _month_number(first)))
        return f"{months} - CAST({_months_later(first, months)} > {last} AS BIGINT)"

    one, other = _date(start), _date(end)
    sql = f"CASE WHEN {other} < {one} THEN -({forwards(other, one)}) ELSE {forwards(one, other)} END"
    return Scalar(sql, whole(-_MONTHS, _MONTHS), any_nullable(one, other))


def _years_between(start: Operand, end: Operand) -> Scalar:
    return arithmetic.quotient(_months_between(start, end), integer(12))


def _make_date(*parts: Operand) -> Scalar:
    numbers = [*map(as_integer, parts)]
    tests = [_within(number, 1, most) for number, most in zip(numbers, (date.max.year, 12, 31), strict=True)]
    digits = (
        f"LPAD(CAST({number.sql} AS VARCHAR), {width}, '0')" for number, width in zip(numbers, (4, 2, 2), strict=True)
    )
    text = reduce("{} || '-' || {}".format, digits)
    return _date_if(tests, f"TRY_CAST({text} AS DATE)")


def _read_date(operand: Operand) -> Scalar:
    text = as_text(operand)
    tests = [matches(text.sql, r"^[0-9]{4}-[0-9]{2}-[0-9]{2}\z"), f"NOT STARTS_WITH({text.sql}, '0000')"]
    return _date_if(tests, f"TRY_CAST({text.sql} AS DATE)")


FUNCTIONS: dict[str, Callable[..., Operand]] = {
    "yearOf": _year,
    "monthOf": _month,
    "dayOf": partial(_part, "DAY", 31),
    "weekdayOf": partial(_part, "ISODOW", 7),
    "daysBetween": _days_between,
    "monthsBetween": _months_between,
    "yearsBetween": _years_between,
    "addDays": _add_days,
    "addMonths": _add_months,
    "makeDate": _make_date,
    "toDate": lambda operand: either(operand, _date, _read_date),
}
