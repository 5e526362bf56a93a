"""Aggregates: each turns the values of one non-empty group into a result."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from courteous.compiler.runtime.comparisons import largest, smallest
from courteous.compiler.runtime.lists import set_of
from courteous.compiler.runtime.numbers import add, divide
from courteous.compiler.runtime.values import ComputationError, Row, Value


def count_of(*values: Value) -> int:
    return len(values)


def average(*values: Value) -> Value:
    return divide(add(*values), len(values))


def only(*values: Value) -> Value:
    if len(set(values)) > 1:
        raise ComputationError("there is more than one value")
    return values[0]


AGGREGATES: dict[str, Callable[..., Value]] = {
    "count": count_of,
    "sum": add,
    "min": smallest,
    "max": largest,
    "avg": average,
    "setofall": set_of,
    "the": only,
}


def reduce_groups(aggregate: Callable[..., Value], pairs: Iterable[tuple[Row, Value]]) -> set[Row]:
    """A row of the key and the aggregate of its values, for each key that has one."""
    groups: dict[Row, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    rows = set()
    for key, values in groups.items():
        with suppress(ComputationError):  # the program's failure rules report it
            rows.add((*key, aggregate(*values)))
    return rows
