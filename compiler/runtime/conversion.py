"""Between values and the Python objects that a host program has."""

import re
import unicodedata
from datetime import date, datetime, time
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Any

from courteous.compiler.runtime.lists import set_of
from courteous.compiler.runtime.values import LIST, MAX_TERM_DEPTH, SET, String, Value, canonical, show

# No engine or XML document can hold these.
FORBIDDEN_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Compound(tuple[Any, ...]):
    """A compound term in Python: `Compound("f", 1)` is `f(1)`."""

    __slots__ = ()

    def __new__(cls, functor: str, *args: Any) -> "Compound":
        return super().__new__(cls, (functor, *args))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return show(to_value(self))


def clean_text(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    if bad := FORBIDDEN_CHARACTER.search(text):
        raise ValueError(f"the character U+{ord(bad[0]):04X} is not allowed")
    return unicodedata.normalize("NFC", text)


def to_value(thing: Any, room: int = MAX_TERM_DEPTH) -> Value:
    """A `str` is a symbol, and a float means its `repr`. It raises `ValueError` for what has no value."""
    if isinstance(thing, str):
        return clean_text(str.__str__(thing))
    if isinstance(thing, bool):
        return "true" if thing else "false"
    if isinstance(thing, (float, Decimal)):
        number = Decimal(float.__repr__(thing)) if isinstance(thing, float) else thing
        if not number.is_finite():
            raise ValueError(f"{thing} is not a number")
        return canonical(number)
    if isinstance(thing, int | Integral | Fraction):
        return canonical(thing if isinstance(thing, Fraction) else int(thing))
    if isinstance(thing, String):
        return String(clean_text(str(thing)))
    if isinstance(thing, date):
        if isinstance(thing, datetime) and thing.time() != time():
            raise ValueError(f"{thing} has a time of day, and rules know only dates")
        return date(thing.year, thing.month, thing.day)
    if not (isinstance(thing, list | tuple | set | frozenset) and room):
        raise ValueError(f"rules have no value for this {type(thing).__name__}")
    parts = [to_value(part, room - 1) for part in thing]
    if isinstance(thing, Compound):
        return tuple(parts)
    return set_of(*parts) if isinstance(thing, set | frozenset) else (LIST, *parts)


def to_python(value: Any) -> Any:
    """Symbols and strings both become `str`; a list a tuple, a set a frozenset, another compound a `Compound`."""
    if type(value) is String:
        return value.decode()
    if type(value) is not tuple:
        return value
    parts = map(to_python, value[1:])
    return tuple(parts) if value[0] == LIST else frozenset(parts) if value[0] == SET else Compound(value[0], *parts)
