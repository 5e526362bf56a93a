"""The Gregorian calendar in linear arithmetic. A day is its ordinal."""

from datetime import date

from courteous.verify.policies.domain import LAST_DAY, Domain, nearest_day
from courteous.verify.terms import (
    Bool,
    Node,
    Real,
    between,
    both,
    choose,
    divide,
    either,
    equal,
    every,
    floor,
    iff,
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
_MOST_ORDERED = 12  # days that are related in pairs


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


def make_date(year: Real, month: Real, day: Real) -> tuple[Bool, Real]:
    """Whether there is such a day, and if so its ordinal."""
    ranges = between(1, year, 9999), between(1, month, 12), between(1, day, _length(year, month))
    return both(*ranges), _ordinal(year, month, day)


def civil(domain: Domain, ordinal: Real) -> tuple[Real, Real, Real]:
    """The year, the month and the day."""
    if not isinstance(ordinal, Node):
        known = nearest_day(int(ordinal))
        parts: tuple[Real, Real, Real] = known.year, known.month, known.day
    else:
        parts = unknown("year", "Int", ordinal), unknown("month", "Int", ordinal), unknown("day", "Int", ordinal)
        exists, made = make_date(*parts)
        domain.state(implies(_is_day(ordinal), between(1, parts[0], 9999), between(1, parts[1], 12)))
        domain.state_costly(implies(_is_day(ordinal), exists, equal(ordinal, made)))
    _note(domain, ordinal, parts)
    return parts


def recent(domain: Domain, years: int = 2) -> Bool:
    """That the days are in the last few years up to 2029. Most examples can be had there, sooner, and read better."""
    first, last = date(2029 - years, 1, 1), date(2029, 12, 31)
    return every(
        both(between(first.toordinal(), ordinal, last.toordinal()), between(first.year, parts[0], last.year))
        for ordinal, (parts, _) in domain.days.items()
        if isinstance(ordinal, Node)
    )


def _is_day(ordinal: Real) -> Bool:
    return both(is_whole(ordinal), between(1, ordinal, LAST_DAY))


def _note(domain: Domain, ordinal: Real, parts: tuple[Real, Real, Real]) -> None:
    """Days are in the order of their years, months and days, which a solver is slow to find out for itself."""
    if ordinal in domain.days:
        return
    year, month, day = parts
    place = plus(times(12 * 31, year), times(31, month), day)
    for other, (its_parts, its_place) in domain.days.items() if len(domain.days) < _MOST_ORDERED else ():
        same = implies(equal(ordinal, other), *map(equal, parts, its_parts))
        order = iff(less(ordinal, other), less(place, its_place)), iff(less(other, ordinal), less(its_place, place))
        domain.state_costly(implies(both(_is_day(ordinal), _is_day(other)), same, *order))
    domain.days[ordinal] = parts, place


def add_months(domain: Domain, ordinal: Real, months: Real) -> tuple[Bool, Real]:
    year, month, day = civil(domain, ordinal)
    total = plus(month, -1, months)
    year, month = plus(year, floor(divide(total, 12))), plus(modulo(total, 12), 1)
    last = _length(year, month)
    parts = year, month, choose(less(last, day), last, day)
    in_range, later = between(1, year, 9999), _ordinal(*parts)
    works = both(_is_day(ordinal), is_whole(months), in_range)
    domain.state_costly(implies(works, *map(equal, parts, civil(domain, later))))
    return in_range, later


def periods_between(domain: Domain, start: Real, end: Real, months: int) -> Real:
    """The whole periods of so many months; negative if the end is earlier."""

    def forward(first: Real, last: Real) -> Real:
        (year, month, day), (end_year, end_month, end_day) = civil(domain, first), civil(domain, last)
        is_short = both(less(end_day, day), less(end_day, _length(end_year, end_month)))
        whole = plus(times(12, minus(end_year, year)), minus(end_month, month), choose(is_short, -1, 0))
        return floor(divide(whole, months))

    return choose(less(end, start), times(-1, forward(end, start)), forward(start, end))
