"""The text that stands for a value in a column that no SQL type suits: one of mixed sorts, fractions or compounds.

Each value has one spelling, so SQL's `=` on spellings is equality of values. It is close to `.clp`, but SQL can take
it apart without a parser: `gold`, `'Ann Lee'`, `"text"`, `19.9`, `1/3`, `2027-01-31`, `f(1,g(a%2Cb))`.
"""

import re
from datetime import date
from decimal import Decimal
from fractions import Fraction

from courteous.compiler.runtime.values import String, Value, canonical

BARE = "[A-Za-z_][A-Za-z0-9_]*"
MOST_PLACES = 18  # a decimal with more is spelled as a fraction
# Inside a compound, so that its commas and its first parenthesis are its own. They are applied in this order.
ESCAPES = (("%", "%25"), (",", "%2C"))
_BARE = re.compile(BARE)
_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")


def spell(value: Value) -> str:
    if isinstance(value, str):
        return value if _BARE.fullmatch(value) else f"'{value}'"
    if isinstance(value, String):
        return f'"{value}"'
    if isinstance(value, tuple):
        return opening(value[0]) + ",".join(escape(spell(part)) for part in value[1:]) + ")"
    if isinstance(value, Decimal):
        text = format(value, "f")
        return text if len(text.partition(".")[2]) <= MOST_PLACES else str(Fraction(value))
    return str(value)


def opening(functor: str) -> str:
    """How the spelling of a compound with this functor starts."""
    return escape(spell(functor)).replace("(", "%28") + "("


def escape(text: str) -> str:
    for plain, escaped in ESCAPES:
        text = text.replace(plain, escaped)
    return text


def _unescape(text: str) -> str:
    for plain, escaped in reversed(ESCAPES):
        text = text.replace(escaped, plain)
    return text


def read_spelling(text: str) -> Value:
    if text[-1] == ")":
        functor, _, inside = text[:-1].partition("(")
        parts = [functor.replace("%28", "("), *(inside.split(",") if inside else ())]
        return tuple(read_spelling(_unescape(part)) for part in parts)
    if text[0] in "'\"":
        return text[1:-1] if text[0] == "'" else String(text[1:-1])
    if _DATE.fullmatch(text):
        return date.fromisoformat(text)
    return text if _BARE.fullmatch(text) else canonical(Fraction(text))
