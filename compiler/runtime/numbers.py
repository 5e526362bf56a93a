"""Exact arithmetic."""

import math
from datetime import date
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from typing import Any

from courteous.compiler.runtime.table import Sort, builtin
from courteous.compiler.runtime.values import (
    EXACT,
    MAX_DIGITS,
    NUMBER_TYPES,
    ComputationError,
    Number,
    Value,
    ValueTooLargeError,
    canonical,
    show,
)

_ENDING = (int, Decimal)
_UNITS = [Decimal((0, (1,), -places)) for places in range(10)]
_SHORT = Context(prec=38, traps=[Inexact])


def as_number(value: Any) -> Any:
    if type(value) not in NUMBER_TYPES:
        instead = "; for dates, use addDays or daysBetween" * (type(value) is date)
        raise ComputationError(f"{show(value)} is not a number{instead}")
    return value


def as_integer(value: Value) -> int:
    if type(value) is not int:
        raise ComputationError(f"{show(value)} is not a whole number")
    return value


def as_count(value: Value) -> int:
    if type(value) is not int or value < 0:
        raise ComputationError(f"{show(value)} is not a count")
    return value


def _as_fraction(value: Value) -> Fraction:
    return Fraction(as_number(value))


def _divisor(value: Value) -> Fraction:
    if as_number(value) == 0:
        raise ComputationError("division by zero")
    return _as_fraction(value)


@builtin("+", Sort.NUMBER, gives=Sort.NUMBER, least=0, repeats=True)
def add(*numbers: Any) -> Number:
    """The sum."""
    total: Any = 0
    for number in numbers:
        if type(total) is int is type(number):
            total += number
        elif type(as_number(number)) is Fraction or type(total) is Fraction:
            total = Fraction(total) + Fraction(number)
        else:
            total = EXACT.add(total, number)
    return canonical(total)


@builtin("-", Sort.NUMBER, gives=Sort.NUMBER, repeats=True)
def subtract(first: Any, *others: Any) -> Number:
    """The first number less the others; of one number, its negative."""
    if others:
        return add(first, *map(subtract, others))
    return first.copy_negate() if type(first) is Decimal else -as_number(first)


@builtin("*", Sort.NUMBER, gives=Sort.NUMBER, least=0, repeats=True)
def multiply(*numbers: Any) -> Number:
    """The product."""
    total: Any = 1
    for number in numbers:
        if type(total) is int is type(number):
            total *= number
        elif type(as_number(number)) is Fraction or type(total) is Fraction:
            total = Fraction(total) * Fraction(number)
        else:
            total = EXACT.multiply(total, number)
        if len(numbers) > 2:  # a long product must not grow past the limit unchecked
            total = canonical(total)
    return canonical(total)


@builtin("/", Sort.NUMBER, gives=Sort.NUMBER, total=False, repeats=True)
def divide(first: Any, *divisors: Any) -> Number:
    """The exact quotient: `1 / 3` stays a third. Of one number, its reciprocal."""
    if not divisors:
        return divide(1, first)
    if len(divisors) == 1 and type(first) in _ENDING and type(divisors[0]) in _ENDING and divisors[0]:
        try:  # most quotients of money end, and need no fractions
            return canonical(_SHORT.divide(first, divisors[0]))
        except Inexact:
            pass
    return canonical(_as_fraction(first) / math.prod(map(_divisor, divisors)))


@builtin("mod", Sort.NUMBER, Sort.NUMBER, gives=Sort.NUMBER, total=False)
def modulo(number: Value, divisor: Value) -> Number:
    """The remainder, with the sign of the divisor: `mod(-7, 2)` is 1."""
    if type(number) is int and type(divisor) is int and divisor:
        return number % divisor
    return canonical(_as_fraction(number) % _divisor(divisor))


@builtin("abs", Sort.NUMBER, gives=Sort.NUMBER)
def absolute(number: Any) -> Any:
    """The number without its sign."""
    return subtract(number) if as_number(number) < 0 else number


@builtin("floor", Sort.NUMBER, gives=Sort.INTEGER)
def round_down(number: Value) -> int:
    """The largest whole number that is not above it."""
    return math.floor(_as_fraction(number))


@builtin("ceiling", Sort.NUMBER, gives=Sort.INTEGER)
def round_up(number: Value) -> int:
    """The smallest whole number that is not below it."""
    return math.ceil(_as_fraction(number))


def _rounded(number: Any, places: Value, rounding: str) -> Number:
    digits = as_integer(places)
    if abs(digits) > MAX_DIGITS:
        raise ValueTooLargeError(f"cannot round to more than {MAX_DIGITS} places")
    if type(as_number(number)) is Fraction:  # its digits never end, so it is never a half
        return canonical(round(number, digits))
    if type(number) is int and digits >= 0:
        return number
    unit = _UNITS[digits] if 0 <= digits < len(_UNITS) else Decimal((0, (1,), -digits))
    return canonical(Decimal(number).quantize(unit, rounding, EXACT))


@builtin("round", Sort.NUMBER, Sort.INTEGER, gives=Sort.INTEGER | Sort.DECIMAL, least=1)
def round_half_up(number: Value, places: Value = 0) -> Number:
    """Rounded to that many decimal places, halves away from zero: `round(2.345, 2)` is 2.35."""
    return _rounded(number, places, "ROUND_HALF_UP")


@builtin("roundHalfEven", Sort.NUMBER, Sort.INTEGER, gives=Sort.INTEGER | Sort.DECIMAL, least=1, kif="round-half-even")
def round_half_even(number: Value, places: Value = 0) -> Number:
    """Rounded to that many decimal places, halves to the even digit: `roundHalfEven(2.345, 2)` is 2.34."""
    return _rounded(number, places, "ROUND_HALF_EVEN")


@builtin("isNumber", Sort.ANY, kif="number")
def is_number(value: Value) -> bool:
    """It is a number."""
    return type(value) in NUMBER_TYPES


@builtin("isInteger", Sort.ANY, kif="integer")
def is_integer(value: Value) -> bool:
    """It is a whole number."""
    return type(value) is int


@builtin("isReal", Sort.ANY, kif="real-number")
def is_real(value: Value) -> bool:
    """It is a real number, as every number here is."""
    return is_number(value)


@builtin("isNatural", Sort.ANY, kif="natural")
def is_natural(value: Value) -> bool:
    """It is a whole number above 0."""
    return type(value) is int and value > 0


@builtin("isZero", Sort.NUMBER, kif="zero")
def is_zero(number: Value) -> bool:
    """The number is 0."""
    return bool(as_number(number) == 0)


@builtin("isPositive", Sort.NUMBER, kif="positive")
def is_positive(number: Value) -> bool:
    """The number is above 0."""
    return bool(as_number(number) > 0)


@builtin("isNegative", Sort.NUMBER, kif="negative")
def is_negative(number: Value) -> bool:
    """The number is below 0."""
    return bool(as_number(number) < 0)


@builtin("isOdd", Sort.ANY, kif="odd-integer")
def is_odd(value: Value) -> bool:
    """It is an odd whole number."""
    return type(value) is int and value % 2 == 1


@builtin("isEven", Sort.ANY, kif="even-integer")
def is_even(value: Value) -> bool:
    """It is an even whole number."""
    return type(value) is int and value % 2 == 0


@builtin("plusOne", Sort.NUMBER, gives=Sort.NUMBER, kif="1+")
def plus_one(number: Value) -> Number:
    """One more."""
    return add(number, 1)


@builtin("minusOne", Sort.NUMBER, gives=Sort.NUMBER, kif="1-")
def minus_one(number: Value) -> Number:
    """One less."""
    return add(number, -1)
