"""What is known about the values that an argument or a variable can take."""

from collections.abc import Collection, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from math import ceil, floor, inf
from typing import Any, NamedTuple

from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import NUMBER_TYPES, String

_SORTS = {
    int: Sort.INTEGER,
    Decimal: Sort.DECIMAL,
    Fraction: Sort.FRACTION,
    str: Sort.SYMBOL,
    String: Sort.STRING,
    tuple: Sort.COMPOUND,
}
_WIDEST = 10**40  # no engine has native numbers as wide, so a bound past this says nothing


class Kind(NamedTuple):
    """Its sorts and, for those values that are numbers, whole bounds and the most decimal places."""

    sorts: Sort
    low: float = -inf
    high: float = inf
    places: float = inf

    def within(self, sorts: Sort) -> bool:
        return self.sorts | sorts == sorts

    def fits(self, bits: int) -> bool:
        """Whether it is always a signed integer of that many bits, and so is its negative."""
        return self.within(Sort.INTEGER) and -(1 << bits - 1) < self.low and self.high < 1 << bits - 1

    def union(self, other: "Kind") -> "Kind":
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Kind(self.sorts | other.sorts, low, high, max(self.places, other.places))

    def meet(self, other: "Kind") -> "Kind":
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Kind(self.sorts & other.sorts, low, high, min(self.places, other.places))


def of_sorts(sorts: Sort) -> Kind:
    if not sorts & Sort.NUMBER:
        return Kind(sorts, inf, -inf, 0)
    return Kind(sorts, places=inf if sorts & (Sort.DECIMAL | Sort.FRACTION) else 0)


ANYTHING = of_sorts(Sort.ANY)
NOTHING = of_sorts(Sort(0))
DECLARED = {
    "": ANYTHING,
    "number": of_sorts(Sort.NUMBER),
    "date": of_sorts(Sort.DATE),
    "symbol": of_sorts(Sort.SYMBOL),
    "string": of_sorts(Sort.STRING),
}


def bounded(sorts: Sort, low: Any, high: Any, places: float) -> Kind:
    return Kind(
        sorts,
        -inf if low < -_WIDEST else floor(min(low, _WIDEST)),
        inf if high > _WIDEST else ceil(max(high, -_WIDEST)),
        places,
    )


def union(kinds: Iterable[Kind]) -> Kind:
    return reduce(Kind.union, kinds, NOTHING)


@lru_cache(1 << 12, typed=True)
def of_value(value: Any) -> Kind:
    return of_values((value,))


def of_values(values: Collection[Any]) -> Kind:
    types = set(map(type, values))
    sorts = Sort(sum(_SORTS.get(each, Sort.DATE) for each in types))
    if types.isdisjoint(NUMBER_TYPES):
        return of_sorts(sorts)
    numbers = values if types.issubset(NUMBER_TYPES) else [value for value in values if type(value) in NUMBER_TYPES]
    places: float = inf if Fraction in types else 0
    if Decimal in types and not places:
        places = -min(number.as_tuple().exponent for number in numbers if type(number) is Decimal)  # type: ignore[operator]
    return bounded(sorts, min(numbers), max(numbers), places)
