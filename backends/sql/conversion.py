"""Between values of one SQL type and their spellings: `spelling`, written in SQL."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf

from courteous.backends.sql import arithmetic
from courteous.backends.sql.operands import (
    DECIMALS,
    MOST_DIGITS,
    TRUE,
    Condition,
    NeverError,
    Operand,
    Ratio,
    Scalar,
    any_nullable,
    cast,
    constant,
    integer,
    is_empty,
    retyped,
    sort_of,
    sql_type,
    text_literal,
)
from courteous.backends.sql.spelling import BARE, ESCAPES, MOST_PLACES, opening, spell
from courteous.compiler.kinds import ANYTHING, Kind, of_sorts
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import Value

_PATTERNS = {
    Sort.INTEGER: "^-?[0-9]+$",
    Sort.NUMBER: "^-?[0-9]+([.][0-9]+|/[1-9][0-9]*)?$",
    Sort.DATE: "^[0-9]{4}-[0-9]{2}-[0-9]{2}$",
    Sort.SYMBOL: f"(?s)^({BARE}|'.*')$",
    Sort.STRING: '(?s)^".*"$',
}
_NOT_BARE = "^$|^[0-9]|[^A-Za-z0-9_]"


def matches(text: object, pattern: str) -> str:
    return f"REGEXP_MATCHES({text}, {text_literal(pattern)})"


def has_sort(spelled: Scalar, sort: Sort) -> Condition:
    return TRUE if spelled.kind.within(sort) else Condition(matches(spelled.sql, _PATTERNS[sort]), spelled.nullable)


def _inside(text: object) -> str:
    return f"SUBSTRING({text}, 2, LENGTH({text}) - 2)"


def project(operand: Operand, sort: Sort) -> Operand:
    """The operand as a `NUMBER`, `SYMBOL`, `STRING` or `DATE`. It fails for a value of another sort."""
    if operand.sort == sort:
        return operand
    kind = operand.kind.meet(of_sorts(sort))
    if isinstance(operand, Ratio) or operand.sort != Sort.ANY or is_empty(kind):
        raise NeverError
    test = has_sort(operand, sort)
    text = operand.sql if test == TRUE else f"CASE WHEN {test.sql} THEN {operand.sql} END"
    fitting = Scalar(text, kind, operand.nullable or test != TRUE)
    match sort:
        case Sort.SYMBOL:
            sql = f"CASE WHEN STARTS_WITH({text}, '''') THEN {_inside(operand)} ELSE {text} END"
        case Sort.STRING:
            sql = _inside(text)
        case Sort.DATE:
            sql = f"TRY_CAST({text} AS DATE)"  # it may be cut from a compound that turns out not to match
        case _:
            return cast(fitting, kind) if kind.within(DECIMALS) and kind.places <= MOST_PLACES else read_ratio(fitting)
    return replace(fitting, sql=sql)


def read_ratio(spelled: Scalar) -> Ratio:
    """The number that an integer's, a decimal's or a fraction's text stands for."""
    above = f"REPLACE(SPLIT_PART({spelled}, '/', 1), '.', '')"
    power = f"'1' || REPEAT('0', LENGTH(SPLIT_PART({spelled}, '.', 2)))"
    below = f"COALESCE(NULLIF(SPLIT_PART({spelled}, '/', 2), ''), {power})"
    return Ratio(
        cast(replace(spelled, sql=above), arithmetic.whole(0 if spelled.kind.low >= 0 else -inf, inf)),
        cast(replace(spelled, sql=below), arithmetic.whole(1, inf)),
    )


def project_scalar(operand: Operand, sort: Sort) -> Scalar:
    """For the sorts that are not numbers."""
    found = project(operand, sort)
    assert isinstance(found, Scalar)
    return found


def either(operand: Operand, *readings: Callable[[Operand], Scalar]) -> Scalar:
    """The first reading that does not fail. They have one SQL type."""
    ways = []
    for reading in readings:
        with suppress(NeverError):
            ways.append(reading(operand))
    if not ways:
        raise NeverError
    return Scalar(f"COALESCE({', '.join(way.sql for way in ways)})", ways[0].kind, True) if ways[1:] else ways[0]


def as_text(operand: Operand) -> Scalar:
    """The characters of a symbol or a string."""
    return either(operand, *(partial(project_scalar, sort=sort) for sort in (Sort.SYMBOL, Sort.STRING)))


def as_integer(operand: Operand) -> Scalar:
    number = project(operand, Sort.NUMBER)
    if isinstance(number, Scalar) and not number.places:
        return number
    if number.value is not None:
        raise NeverError
    found = convert(number, arithmetic.whole(number.kind.low, number.kind.high))
    return Scalar(f"CASE WHEN {arithmetic.is_whole(number).sql} THEN {found.sql} END", found.kind, nullable=True)


def spelled(operand: Operand) -> str:
    """SQL for the value's spelling, fit to be an operand."""
    if operand.value is not None:
        return text_literal(spell(operand.value))
    if isinstance(operand, Ratio) or (operand.sort == Sort.NUMBER and operand.places > MOST_PLACES):
        return _spelled_ratio(arithmetic.as_ratio(operand))
    match operand.sort:
        case Sort.SYMBOL:
            return f"CASE WHEN {matches(operand, _NOT_BARE)} THEN '''' || {operand} || '''' ELSE {operand} END"
        case Sort.STRING:
            return f"""('"' || {operand} || '"')"""
        case Sort.NUMBER if operand.places:
            digits = f"CAST(CAST({operand.sql} AS DECIMAL({MOST_DIGITS}, {operand.places})) AS VARCHAR)"
            return f"REGEXP_REPLACE({digits}, '[.]?0+$', '')"
        case Sort.NUMBER | Sort.DATE:
            return f"CAST({operand.sql} AS VARCHAR)"
    return str(operand)


def _spelled_ratio(number: Ratio) -> str:
    parts = ", ".join(f"CAST({part.sql} AS HUGEINT)" for part in number)
    common = Scalar(f"GCD({parts})", arithmetic.whole(1, number.below.kind.high), number.nullable)
    above, below = (arithmetic.quotient(part, common) for part in number)
    below = replace(below, kind=common.kind)
    scale = integer(10**MOST_PLACES)
    scaled = arithmetic.multiply(above, arithmetic.quotient(scale, below))
    decimal = arithmetic.divide(scaled, scale)
    return (
        f"CASE WHEN {below} = 1 THEN {spelled(above)}"
        f" WHEN {arithmetic.is_whole(Ratio(scale, below)).sql} THEN {spelled(decimal)}"
        f" ELSE {spelled(above)} || '/' || {spelled(below)} END"
    )


def convert(operand: Operand, kind: Kind) -> Scalar:
    """The operand as a column of this kind holds it. Its values are known to be of that kind."""
    sort = sort_of(kind)
    if is_empty(kind):
        raise NeverError
    if sort == Sort.ANY:
        return Scalar(spelled(operand), kind, operand.nullable)
    found = project(operand, sort)
    if isinstance(found, Ratio):
        found = arithmetic.rounded("round", found, int(kind.places))
    if sort != Sort.NUMBER:
        return found
    # What an operator gives may be wider or narrower than its kind says, and a recursion keeps its first rows' types.
    is_plain = found.sql.endswith(('"', f" AS {sql_type(kind)})")) and not found.loose
    return retyped(found, kind) if is_plain else cast(found, kind)


def compound(functor: str, parts: list[Operand]) -> Operand:
    values: list[Value] = [part.value for part in parts]
    if None not in values:
        return constant((functor, *values))
    inside = " || ',' || ".join(map(_escaped, parts))
    sql = f"{text_literal(opening(functor))} || {inside} || ')'"
    return Scalar(sql, of_sorts(Sort.COMPOUND), any_nullable(*parts), loose=True)


def _escaped(part: Operand) -> str:
    sql = spelled(part)
    for plain, escaped in () if part.kind.within(Sort.NUMBER | Sort.DATE) else ESCAPES:
        sql = f"REPLACE({sql}, '{plain}', '{escaped}')"
    return sql


def take_apart(operand: Operand, functor: str, count: int) -> tuple[Condition, list[Scalar]]:
    """Whether it is a compound with this functor and so many arguments (at least one), and those arguments."""
    if not operand.kind.sorts & Sort.COMPOUND:
        raise NeverError
    start = opening(functor)
    inside = f"SUBSTRING({operand}, {len(start) + 1}, LENGTH({operand}) - {len(start) + 1})"
    shape = f"[^,]+(,[^,]+){{{count - 1}}}" if count > 1 else "[^,]+"
    tests = [
        f"STARTS_WITH({operand}, {text_literal(start)})",
        f"ENDS_WITH({operand}, ')')",
        matches(inside, f"^{shape}$"),
    ]
    parts = [f"SPLIT_PART({inside}, ',', {number + 1})" for number in range(count)]
    for plain, escaped in reversed(ESCAPES):
        parts = [f"REPLACE({part}, '{escaped}', '{plain}')" for part in parts]
    return Condition(" AND ".join(tests)), [Scalar(part, ANYTHING) for part in parts]
