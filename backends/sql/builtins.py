"""Terms and built-in relations as SQL."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import reduce
from typing import Any

from courteous.backends.sql import arithmetic, comparisons
from courteous.backends.sql.arithmetic import ONE, ZERO, whole
from courteous.backends.sql.conversion import compound, convert, has_sort, project, project_scalar
from courteous.backends.sql.operands import (
    MOST_DIGITS,
    Condition,
    InexpressibleError,
    NeverError,
    Operand,
    Scalar,
    any_nullable,
    cast,
    constant,
    integer,
)
from courteous.compiler.kinds import of_sorts
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.runtime.values import ComputationError, ValueTooLargeError
from courteous.compiler.syntax.tree import Call, Term, Var
from courteous.compiler.terms import is_value

Scope = Mapping[Var, Operand]

_FOLDS = {"+": arithmetic.add, "-": arithmetic.subtract, "*": arithmetic.multiply, "/": arithmetic.divide}
_ORDERINGS = {"lessThan": "<", "lessThanOrEqual": "<=", "greaterThan": ">", "greaterThanOrEqual": ">="}
_SORT_TESTS = {"isNumber": Sort.NUMBER, "isInteger": Sort.INTEGER, "isDate": Sort.DATE}
_TEXT_TESTS = {"startsWith": "STARTS_WITH", "endsWith": "ENDS_WITH", "contains": "CONTAINS"}
_DATE_PARTS = {"yearOf": ("YEAR", 9999), "monthOf": ("MONTH", 12), "dayOf": ("DAY", 31), "weekdayOf": ("ISODOW", 7)}
_DAYS = date.max.toordinal()


def evaluate(term: Term, scope: Scope) -> Operand:
    """It raises `NeverError` if the term never has a value."""
    if isinstance(term, Var):
        return scope[term]
    if isinstance(term, Call):
        operands = [evaluate(argument, scope) for argument in term.args]
        folded = _folded(term.name, operands)
        return _function(term.name, operands) if folded is None else constant(folded)
    if isinstance(term, tuple) and not is_value(term):
        return compound(term[0], [evaluate(part, scope) for part in term[1:]])
    return constant(term)  # type: ignore[arg-type]


def _folded(name: str, operands: Sequence[Operand]) -> Any:
    values = [operand.value for operand in operands]
    try:
        return None if None in values else BUILTINS[name].implementation(*values)
    except ComputationError:
        raise NeverError from None
    except ValueTooLargeError as error:
        raise InexpressibleError(f"this, where {error}") from None


def _function(name: str, operands: list[Operand]) -> Operand:
    if name in ("min", "max"):
        return comparisons.extreme(name, operands)
    if BUILTINS[name].takes[0] == Sort.DATE:
        return _date_function(name, project_scalar(operands[0], Sort.DATE), operands[1:])
    if BUILTINS[name].takes[0] == Sort.NUMBER:
        numbers = [project(operand, Sort.NUMBER) for operand in operands]
        match name, numbers:
            case "-" | "/", [number]:
                return _FOLDS[name](ZERO if name == "-" else ONE, number)
            case "+" | "-" | "*" | "/", _:
                return reduce(_FOLDS[name], numbers)
            case "mod", _:
                return arithmetic.modulo(*numbers)
            case "abs", _:
                return arithmetic.absolute(*numbers)
            case "floor" | "ceiling" | "round" | "roundHalfEven", [number, *places]:
                return _rounded(name, number, _integer(places[0]) if places else ZERO)
    raise InexpressibleError("a set that is built from variables" if name == "setof" else f"`{name}`")


def _integer(operand: Operand) -> Scalar:
    number = project(operand, Sort.NUMBER)
    if isinstance(number, Scalar) and not number.places:
        return number
    if number.value is not None:
        raise NeverError
    found = convert(number, whole(number.kind.low, number.kind.high))
    return Scalar(f"CASE WHEN {arithmetic.is_whole(number).sql} THEN {found.sql} END", found.kind, nullable=True)


def _rounded(name: str, number: Operand, places: Scalar) -> Operand:
    if places.value is not None:
        return arithmetic.rounded(name, number, places.value)
    if places.kind.high - places.kind.low >= MOST_DIGITS:
        raise InexpressibleError(f"`{name}` to a number of places that has no known bounds")
    options = range(int(places.kind.low), int(places.kind.high) + 1)
    results = [arithmetic.rounded(name, number, option) for option in options]
    return comparisons.choose([f"{places} = {option}" for option in options], results, places.nullable)


def _date_function(name: str, day: Scalar, others: list[Operand]) -> Scalar:
    if name in _DATE_PARTS:
        function, most = _DATE_PARTS[name]
        return cast(replace(day, sql=f"{function}({day.sql})"), whole(1, most))
    if name == "daysBetween":
        end = project_scalar(others[0], Sort.DATE)
        return cast(Scalar(f"DATE_DIFF('DAY', {day}, {end})", day.kind, any_nullable(day, end)), whole(-_DAYS, _DAYS))
    steps = _integer(others[0])
    count = f"CAST({steps.sql} AS INTEGER)"
    if name == "addDays":
        start = _date_function("daysBetween", Scalar(f"DATE '{date.min}'", day.kind), [day])
        position, low, high, sql = arithmetic.add(start, steps), 0, _DAYS - 1, f"{day} + {count}"
    elif name == "addMonths":
        year, month = (_date_function(part, day, []) for part in ("yearOf", "monthOf"))
        position = reduce(arithmetic.add, [arithmetic.multiply(year, integer(12)), month, steps])
        low, high, sql = 13, 12 * (date.max.year + 1), f"CAST({day} + TO_MONTHS({count}) AS DATE)"
    else:
        raise InexpressibleError(f"`{name}`")
    return Scalar(f"CASE WHEN {position} BETWEEN {low} AND {high} THEN {sql} END", day.kind, nullable=True)


def relation(name: str, args: Sequence[Term], scope: Scope) -> Condition:
    """NULL where a computation in it fails. It raises `NeverError` if one always does."""
    operands = [evaluate(argument, scope) for argument in args]
    if (folded := _folded(name, operands)) is not None:
        return comparisons.settled(folded)
    if name in ("equals", "notEquals"):
        same = comparisons.equal(*operands)
        return same if name == "equals" else same.negated
    if name in _ORDERINGS:
        return comparisons.order(_ORDERINGS[name], *operands)
    if name in _SORT_TESTS:
        return _sort_test(operands[0], _SORT_TESTS[name])
    if name in _TEXT_TESTS:
        text, part = map(_text, operands)
        return Condition(f"{_TEXT_TESTS[name]}({text.sql}, {part.sql})", any_nullable(text, part))
    raise InexpressibleError(f"`{name}`")


def _sort_test(operand: Operand, sort: Sort) -> Condition:
    if operand.kind.within(sort) or not operand.kind.sorts & (Sort.NUMBER if sort == Sort.INTEGER else sort):
        return comparisons.settled(operand.kind.within(sort), operand)
    if isinstance(operand, Scalar) and operand.sort == Sort.ANY:
        return has_sort(operand, sort)
    return arithmetic.is_whole(operand)


def _text(operand: Operand) -> Scalar:
    ways = []
    for sort in (Sort.SYMBOL, Sort.STRING):
        with suppress(NeverError):
            ways.append(project_scalar(operand, sort))
    if not ways:
        raise NeverError
    return ways[0] if len(ways) == 1 else Scalar(f"COALESCE({ways[0]}, {ways[1]})", of_sorts(Sort.SYMBOL), True)
