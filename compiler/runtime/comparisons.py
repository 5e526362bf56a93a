"""Equality and order."""

from datetime import date
from typing import Any

from courteous.compiler.runtime.table import Sort, builtin
from courteous.compiler.runtime.values import NUMBER_TYPES, ComputationError, String, Value, show

_ORDERED_WITH = {**dict.fromkeys(NUMBER_TYPES, NUMBER_TYPES), date: (date,), str: (str,), String: (String,)}


@builtin("equals", Sort.ANY, Sort.ANY, kif="=")
def equals(left: Value, right: Value) -> bool:
    """`=`. The values are the same. It also binds a variable, or a pattern, on either side."""
    return left == right


@builtin("notEquals", Sort.ANY, Sort.ANY, kif="/=")
def differs(left: Value, right: Value) -> bool:
    """`!=`. The values differ."""
    return left != right


@builtin("lessThan", Sort.ANY, Sort.ANY, kif="<", total=False)
def less(left: Any, right: Any) -> bool:
    """`<`, between two numbers, two dates, two symbols or two strings. Text is ordered by code point."""
    if type(right) not in _ORDERED_WITH.get(type(left), ()):
        raise ComputationError(f"{show(left)} and {show(right)} have no order")
    return left < right  # type: ignore[no-any-return]


@builtin("lessThanOrEqual", Sort.ANY, Sort.ANY, kif="=<", total=False)
def at_most(left: Value, right: Value) -> bool:
    """`<=`."""
    return less(left, right) or left == right


@builtin("greaterThan", Sort.ANY, Sort.ANY, kif=">", total=False)
def greater(left: Value, right: Value) -> bool:
    """`>`."""
    return not less(left, right) and left != right


@builtin("greaterThanOrEqual", Sort.ANY, Sort.ANY, kif=">=", total=False)
def at_least(left: Value, right: Value) -> bool:
    """`>=`."""
    return not less(left, right)


@builtin("min", Sort.ANY, gives=Sort.ANY, total=False, repeats=True)
def smallest(*values: Value) -> Value:
    """The least of values that `<` can order."""
    best = values[0]
    for value in values:
        if less(value, best):
            best = value
    return best


@builtin("max", Sort.ANY, gives=Sort.ANY, total=False, repeats=True)
def largest(*values: Value) -> Value:
    """The greatest of values that `<` can order."""
    best = values[0]
    for value in values:
        if less(best, value):
            best = value
    return best
