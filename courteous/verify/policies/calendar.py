"""The Gregorian calendar in linear arithmetic. A day is its ordinal."""

from courteous.verify.policies.domain import LAST_DAY, Domain
from courteous.verify.terms import (
    Bool,
    Real,
    between,
    both,
    choose,
    divide,
    either,
    equal,
    floor,
    implies,
    is_whole,
    less,
    minus,
    modulo,
    negate,
    plus,
    times,
    unknown,
)

_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def _is_leap(year: Real) -> Bool:
    fourth, century, fourth_century = (equal(modulo(year, each), 0) for each in (4, 100, 400))
    return either(both(fourth, negate(century)), fourth_century)


def _by_month(month: Real, values: list[int]) -> Real:
    found: Real = values[0]
    for number, value in enumerate(values[1:], 2):
        found = choose(equal(month, number), value, found)
    return found


def _length(year: Real, month: Real) -> Real:
    return choose(both(equal(month, 2), _is_leap(year)), 29, _by_month(month, list(_LENGTHS)))


def _ordinal(year: Real, month: Real, day: Real) -> Real:
    past = minus(year, 1)
    leaps = (times(sign, floor(divide(past, each))) for sign, each in ((1, 4), (-1, 100), (1, 400)))
    months = _by_month(month, [sum(_LENGTHS[:number]) for number in range(12)])
    return plus(times(365, past), *leaps, months, choose(both(less(2, month), _is_leap(year)), 1, 0), day)


def civil(domain: Domain, ordinal: Real) -> tuple[Real, Real, Real]:
    """The year, the month and the day."""
    year, month, day = (unknown(part, "Int", ordinal) for part in ("year", "month", "day"))
    ranges = between(1, year, 9999), between(1, month, 12), between(1, day, _length(year, month))
    is_day = both(is_whole(ordinal), between(1, ordinal, LAST_DAY))
    domain.state(implies(is_day, *ranges, equal(ordinal, _ordinal(year, month, day))))
    return year, month, day


def add_months(domain: Domain, ordinal: Real, months: Real) -> tuple[Bool, Real]:
    year, month, day = civil(domain, ordinal)
    total = plus(month, -1, months)
    year, month = plus(year, floor(divide(total, 12))), plus(modulo(total, 12), 1)
    last = _length(year, month)
    return between(1, year, 9999), _ordinal(year, month, choose(less(last, day), last, day))
