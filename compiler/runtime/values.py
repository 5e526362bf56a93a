"""Values, and how they print.

A symbol is a `str`. A compound term is a tuple of its functor and arguments: `("f", 1)`. Lists and sets are
compounds, `("listof", ...)` and `("setof", ...)`, the latter sorted and without repeats. Each number has one
form: `int` if whole, else `Decimal` if its digits end, else `Fraction`. Equal values are therefore equal in Python.
"""

import re
from datetime import date
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal, Inexact, Subnormal
from fractions import Fraction
from typing import Any, Self

from courteous.compiler.runtime.table import FUNCTION_NAMES

MAX_DIGITS = 4000
MAX_TERM_DEPTH = 200
MAX_VALUE_LENGTH = 10_000_000
LIST = "listof"
SET = "setof"
EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_BOUNDED = Context(prec=MAX_DIGITS, Emax=MAX_DIGITS - 1, Emin=1 - MAX_DIGITS, traps=[Inexact, Subnormal])
_TOO_SMALL = -(10**MAX_DIGITS)
_TOO_LARGE = 10**MAX_DIGITS
_BARE_SYMBOL = re.compile(r"[^\W\d]\w*")
_ESCAPES = {ord("\\"): "\\\\", ord("\n"): "\\n", ord("\t"): "\\t", ord("\r"): "\\r"}


class String(bytes):
    """A string, which no symbol equals. It is held as UTF-8 so that joins hash and compare it at C speed."""

    __slots__ = ()

    def __new__(cls, text: str) -> Self:
        return super().__new__(cls, text, "utf-8")

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.decode(),)

    def __str__(self) -> str:
        return self.decode()

    def __repr__(self) -> str:
        return f"String({self.decode()!r})"


Number = int | Decimal | Fraction
Value = Number | str | String | date | tuple[Any, ...]
Row = tuple[Any, ...]
NUMBER_TYPES = (int, Decimal, Fraction)


class ComputationError(Exception):
    """A built-in has no result for these values."""


class ValueTooLargeError(Exception):
    """A computed value is past a limit."""


def canonical(number: Number) -> Number:
    """The one form of a number."""
    if type(number) is int and _TOO_SMALL < number < _TOO_LARGE:
        return number
    if isinstance(number, Decimal):
        try:
            number = _BOUNDED.normalize(number)
        except ArithmeticError:
            raise ValueTooLargeError(f"a number has more than {MAX_DIGITS} digits") from None
        whole = int(number)
        return whole if whole == number else number
    below = number.denominator
    if below >= _TOO_LARGE or not _TOO_SMALL < number.numerator < _TOO_LARGE:
        raise ValueTooLargeError(f"a number has more than {MAX_DIGITS} digits")
    if below == 1:
        return number.numerator
    places = below.bit_length()
    if pow(10, places, below):
        return number
    return canonical(Decimal(number.numerator * 10**places // below).scaleb(-places, EXACT))


def shallow(value: Any, room: int = MAX_TERM_DEPTH) -> Any:
    """Return a term that a recursive rule built, unless it has grown too deep."""
    if type(value) is tuple:
        if not room:
            raise ValueTooLargeError(f"a term is nested more than {MAX_TERM_DEPTH} deep")
        for part in value:
            shallow(part, room - 1)
    return value


def value_order(value: Value) -> tuple[Any, ...]:
    """A sort key over all values: numbers, dates, symbols, strings, then compounds."""
    if isinstance(value, tuple):
        return 4, value[0], [value_order(part) for part in value[1:]]
    return 2 if isinstance(value, str) else 3 if isinstance(value, String) else int(isinstance(value, date)), value


def quote(text: str, mark: str) -> str:
    return mark + text.translate(_ESCAPES).replace(mark, "\\" + mark) + mark


def show(value: Value) -> str:
    """A value as `.clp` spells it."""
    if isinstance(value, str):
        return value if _BARE_SYMBOL.fullmatch(value) else quote(value, "'")
    if isinstance(value, String):
        return quote(value.decode(), '"')
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, tuple):
        parts = ", ".join(map(show, value[1:]))
        functor = quote(value[0], "'") if value[0] in FUNCTION_NAMES else show(value[0])  # or it would read as a call
        return f"[{parts}]" if value[0] == LIST else f"{{{parts}}}" if value[0] == SET else f"{functor}({parts})"
    return str(value)
