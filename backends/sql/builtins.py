"""Terms and built-in relations as SQL. A built-in that has no entry here is refused, unless it is given constants."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any, TypeVar

from courteous.backends.sql import arithmetic, comparisons, dates, text
from courteous.backends.sql.arithmetic import ONE, TWO, ZERO
from courteous.backends.sql.conversion import as_integer, compound, has_sort, project
from courteous.backends.sql.operands import (
    MOST_DIGITS,
    Condition,
    InexpressibleError,
    NeverError,
    Operand,
    Scalar,
    constant,
    unless_failed,
)
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.runtime.values import LIST, SET, ComputationError, ValueTooLargeError
from courteous.compiler.syntax.tree import Call, Term, Var
from courteous.compiler.terms import is_value

Scope = Mapping[Var, Operand]
Result = TypeVar("Result")
SORT_TESTS = {
    "isNumber": Sort.NUMBER,
    "isReal": Sort.NUMBER,
    "isInteger": Sort.INTEGER,
    "isDate": Sort.DATE,
    "isSymbol": Sort.SYMBOL,
    "isString": Sort.STRING,
}


def evaluate(term: Term, scope: Scope) -> Operand:
    """It raises `NeverError` if the term never has a value."""
    if isinstance(term, Var):
        return scope[term]
    if isinstance(term, Call):
        operands = [evaluate(argument, scope) for argument in term.args]
        folded = _folded(term.name, operands)
        return _entry(_FUNCTIONS, term.name)(*operands) if folded is None else constant(folded)
    if isinstance(term, tuple) and not is_value(term):
        return compound(term[0], [evaluate(part, scope) for part in term[1:]])
    return constant(term)  # type: ignore[arg-type]


def relation(name: str, args: Sequence[Term], scope: Scope) -> Condition:
    """NULL where a computation in it fails. It raises `NeverError` if one always does."""
    operands = [evaluate(argument, scope) for argument in args]
    folded = _folded(name, operands)
    return _entry(_RELATIONS, name)(*operands) if folded is None else comparisons.settled(folded)


def listed(name: str, args: Sequence[Term], scope: Scope) -> list[Operand]:
    """The values that a generating built-in lists."""
    match name, args:
        case "member", [(functor, *items) | Call(functor, items)] if functor in (LIST, SET):
            return [evaluate(item, scope) for item in items]
    operands = [evaluate(argument, scope) for argument in args]
    if (values := _folded(name, operands)) is not None:
        return [*map(constant, values)]
    if name == "member" and not operands[0].kind.sorts & Sort.COMPOUND:
        raise NeverError
    raise InexpressibleError(f"`{name}` of a list that is not written out in the rule")


def _entry(table: Mapping[str, Callable[..., Result]], name: str) -> Callable[..., Result]:
    if name not in table:
        raise InexpressibleError("a set that is built from variables" if name == SET else f"`{name}`")
    return table[name]


def _folded(name: str, operands: Sequence[Operand]) -> Any:
    values = [operand.value for operand in operands]
    try:
        return None if None in values else BUILTINS[name].implementation(*values)
    except ComputationError:
        raise NeverError from None
    except ValueTooLargeError as error:
        raise InexpressibleError(f"this, where {error}") from None


def _number(operand: Operand) -> Operand:
    return project(operand, Sort.NUMBER)


def _fold(operation: Callable[[Operand, Operand], Operand], unit: Scalar, *operands: Operand) -> Operand:
    """Of one number, `-` and `/` give its inverse."""
    return reduce(operation, [unit] * (len(operands) == 1) + [*map(_number, operands)])


def _rounded(name: str, operand: Operand, digits: Operand = ZERO) -> Operand:
    number, places = _number(operand), as_integer(digits)
    if places.value is not None:
        return arithmetic.rounded(name, number, places.value)
    if places.kind.high - places.kind.low >= MOST_DIGITS:
        raise InexpressibleError(f"`{name}` to a number of places that has no known bounds")
    options = range(int(places.kind.low), int(places.kind.high) + 1)
    results = [arithmetic.rounded(name, number, option) for option in options]
    return comparisons.choose([f"{places} = {option}" for option in options], results, places.nullable)


def _sort_test(sort: Sort, operand: Operand) -> Condition:
    if operand.kind.within(sort) or not operand.kind.sorts & (Sort.NUMBER if sort == Sort.INTEGER else sort):
        return comparisons.settled(operand.kind.within(sort), operand)
    if isinstance(operand, Scalar) and operand.sort == Sort.ANY:
        return has_sort(operand, sort)
    return arithmetic.is_whole(operand)


def _integer_test(test: Callable[[Scalar], Condition], operand: Operand) -> Condition:
    """It is false for what is not an integer."""
    try:
        found = test(as_integer(operand))
    except NeverError:
        return comparisons.settled(False, operand)
    return Condition(unless_failed(f"COALESCE({found.sql}, FALSE)", operand), operand.nullable)


def _has_parity(parity: Scalar, number: Scalar) -> Condition:
    return arithmetic.compare("=", arithmetic.modulo(number, TWO), parity)


_FUNCTIONS: dict[str, Callable[..., Operand]] = {
    "+": partial(_fold, arithmetic.add, ZERO),
    "-": partial(_fold, arithmetic.subtract, ZERO),
    "*": partial(_fold, arithmetic.multiply, ONE),
    "/": partial(_fold, arithmetic.divide, ONE),
    "plusOne": lambda operand: arithmetic.add(_number(operand), ONE),
    "minusOne": lambda operand: arithmetic.subtract(_number(operand), ONE),
    "mod": lambda *operands: arithmetic.modulo(*map(_number, operands)),
    "abs": lambda operand: arithmetic.absolute(_number(operand)),
    **{name: partial(_rounded, name) for name in ("floor", "ceiling", "round", "roundHalfEven")},
    **{name: partial(comparisons.extreme, name) for name in ("min", "max")},
    **dates.FUNCTIONS,
    **text.FUNCTIONS,
}
_RELATIONS: dict[str, Callable[..., Condition]] = {
    "equals": comparisons.equal,
    "notEquals": lambda left, right: comparisons.equal(left, right).negated,
    "lessThan": partial(comparisons.order, "<"),
    "lessThanOrEqual": partial(comparisons.order, "<="),
    "greaterThan": partial(comparisons.order, ">"),
    "greaterThanOrEqual": partial(comparisons.order, ">="),
    "isZero": lambda operand: arithmetic.compare("=", _number(operand), ZERO),
    "isPositive": lambda operand: arithmetic.compare(">", _number(operand), ZERO),
    "isNegative": lambda operand: arithmetic.compare("<", _number(operand), ZERO),
    "isNatural": partial(_integer_test, partial(arithmetic.compare, "<", ZERO)),
    "isEven": partial(_integer_test, partial(_has_parity, ZERO)),
    "isOdd": partial(_integer_test, partial(_has_parity, ONE)),
    **{name: partial(_sort_test, sort) for name, sort in SORT_TESTS.items()},
    **text.RELATIONS,
}
