"""Equality, order and choice between operands of any sorts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from courteous.backends.sql import arithmetic
from courteous.backends.sql.conversion import convert, project, spelled
from courteous.backends.sql.operands import (
    FALSE,
    TRUE,
    Condition,
    NeverError,
    Operand,
    Ratio,
    Scalar,
    any_nullable,
    unless_failed,
)
from courteous.compiler.kinds import union
from courteous.compiler.runtime.table import Sort

ORDERED = (Sort.NUMBER, Sort.DATE, Sort.SYMBOL, Sort.STRING)


def settled(verdict: bool, *operands: Operand) -> Condition:
    """A verdict that is known already, if the operands can be computed."""
    return Condition(unless_failed((TRUE if verdict else FALSE).sql, *operands), any_nullable(*operands))


def _compare(sign: str, left: Operand, right: Operand) -> Condition:
    if left.sort == Sort.NUMBER:
        return arithmetic.compare(sign, left, right)
    return Condition(f"{left} {sign} {right}", any_nullable(left, right))


def equal(left: Operand, right: Operand) -> Condition:
    if left.value is not None and right.value is not None:
        return settled(left.value == right.value)
    if left.sort == right.sort:
        return _compare("=", left, right)
    if Sort.ANY in (left.sort, right.sort) and left.kind.sorts & right.kind.sorts:
        return Condition(f"{spelled(left)} = {spelled(right)}", any_nullable(left, right))
    return settled(False, left, right)


def by_sort(*operands: Operand) -> Iterator[list[Operand]]:
    """The operands as each ordered sort that they may all have."""
    for sort in ORDERED:
        with suppress(NeverError):
            yield [project(operand, sort) for operand in operands]


def order(sign: str, left: Operand, right: Operand) -> Condition:
    ways = [_compare(sign, *pair) for pair in by_sort(left, right)]
    if not ways:
        raise NeverError
    return ways[0] if len(ways) == 1 else Condition(f"COALESCE({', '.join(way.sql for way in ways)})", True)


def choose(tests: Sequence[str], operands: Sequence[Operand], nullable: bool) -> Operand:
    """The operand whose test is the first to hold."""

    def case(options: Sequence[Operand]) -> Scalar:
        kind = union(option.kind for option in options)
        branches = (f"WHEN {test} THEN {convert(each, kind).sql}" for test, each in zip(tests, options, strict=True))
        return Scalar(f"CASE {' '.join(branches)} END", kind, nullable or any_nullable(*options))

    if all(each.sort == Sort.NUMBER for each in operands) and any(isinstance(each, Ratio) for each in operands):
        return Ratio(*map(case, zip(*map(arithmetic.as_ratio, operands), strict=True)))
    return case(operands)


def extreme(name: str, *operands: Operand) -> Operand:
    """`min` or `max`."""
    kind = union(operand.kind for operand in operands)
    native = Scalar("", kind, any_nullable(*operands))
    if native.sort != Sort.ANY and len(operands) > 1:
        listed = ", ".join(convert(operand, kind).sql for operand in operands)
        return replace(native, sql=unless_failed(f"{'LEAST' if name == 'min' else 'GREATEST'}({listed})", *operands))
    best = operands[0]
    for operand in operands[1:] or operands:
        better = order("<" if name == "min" else ">", operand, best)
        otherwise = better.negated if better.nullable else TRUE
        best = choose([better.sql, otherwise.sql], [operand, best], better.nullable)
    return best
