"""Aggregates over the groups of a SELECT."""

from dataclasses import replace
from math import inf

from courteous.backends.sql import arithmetic, comparisons
from courteous.backends.sql.conversion import project
from courteous.backends.sql.operands import InexpressibleError, NeverError, Operand, Ratio, Scalar, cast, retyped
from courteous.compiler.runtime.table import Sort

IGNORE_REPEATS = ("min", "max", "the")
_COUNT = Scalar("COUNT(*)", arithmetic.whole(1, 10**17))


def aggregate(name: str, value: Operand) -> tuple[Operand, list[str]]:
    """The result, and the conditions on a group under which there is one."""
    if name == "count":
        return _COUNT, []
    if name in ("sum", "avg"):
        number = _scalar(name, project(value, Sort.NUMBER))
        unbounded = number.kind._replace(low=0 if number.kind.low >= 0 else -inf, high=inf)
        total = cast(Scalar(f"SUM({retyped(number, unbounded).sql})", unbounded), unbounded)
        return total if name == "sum" else arithmetic.divide(total, _COUNT), [_in_every_row(number)] * number.nullable
    if name == "the":
        single = _scalar(name, value)
        return Scalar(f"MIN({single.sql})", single.kind), [f"MIN({single.sql}) = MAX({single.sql})"]
    if name not in ("min", "max"):
        raise InexpressibleError(f"the aggregate `{name}`")
    ways = [_scalar(name, operand) for (operand,) in comparisons.by_sort(value)]
    results = [replace(way, sql=f"{name.upper()}({way.sql})", loose=False, value=None) for way in ways]
    if not ways:
        raise NeverError
    if not ways[0].nullable:
        return results[0], []
    tests = [*map(_in_every_row, ways)]
    return comparisons.choose(tests, results, nullable=False), [f"({' OR '.join(tests)})"]


def _scalar(name: str, operand: Operand) -> Scalar:
    if isinstance(operand, Ratio):
        raise InexpressibleError(f"`{name}` over numbers that may be fractions; round them first")
    return operand


def _in_every_row(value: Scalar) -> str:
    return f"COUNT({value.sql}) = COUNT(*)"
