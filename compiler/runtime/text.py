"""Text. Symbols and strings are both accepted, and a function gives back the kind that it was given."""

import re
import unicodedata
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any

from courteous.compiler.runtime.lists import as_items, check_length
from courteous.compiler.runtime.numbers import as_count, as_integer, is_number
from courteous.compiler.runtime.table import Sort, builtin
from courteous.compiler.runtime.values import (
    LIST,
    MAX_VALUE_LENGTH,
    ComputationError,
    Number,
    String,
    Value,
    canonical,
    show,
)

_PLAIN_DECIMAL = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?")


def as_text(value: Value) -> str:
    if not isinstance(value, str | String):
        raise ComputationError(f"{show(value)} is not text")
    return str(value)


@builtin("startsWith", Sort.TEXT, Sort.TEXT, kif="starts-with")
def starts_with(text: Value, start: Value) -> bool:
    """The first text begins with the second."""
    return as_text(text).startswith(as_text(start))


@builtin("endsWith", Sort.TEXT, Sort.TEXT, kif="ends-with")
def ends_with(text: Value, end: Value) -> bool:
    """The first text ends with the second."""
    return as_text(text).endswith(as_text(end))


@builtin("contains", Sort.TEXT, Sort.TEXT, kif="text-contains")
def contains(text: Value, part: Value) -> bool:
    """The second text occurs in the first."""
    return as_text(part) in as_text(text)


@builtin("equalsIgnoreCase", Sort.TEXT, Sort.TEXT, kif="equals-ignore-case")
def equals_ignore_case(one: Value, other: Value) -> bool:
    """The texts differ at most in case, or in being a symbol or a string."""
    return as_text(one).casefold() == as_text(other).casefold()


@builtin("matchesWildcard", Sort.TEXT, Sort.TEXT, kif="matches-wildcard")
def matches_wildcard(text: Value, pattern: Value) -> bool:
    """The whole text fits the pattern, in which `*` is any text and `?` any one character."""
    return fnmatchcase(as_text(text), as_text(pattern).replace("[", "[[]"))


@builtin("isBlank", Sort.TEXT, kif="is-blank")
def is_blank(text: Value) -> bool:
    """The text is empty, or all white space."""
    return not as_text(text).strip()


@builtin("isSymbol", Sort.ANY, kif="is-symbol")
def is_symbol(value: Value) -> bool:
    """It is a symbol."""
    return isinstance(value, str)


@builtin("isString", Sort.ANY, kif="is-string")
def is_string(value: Value) -> bool:
    """It is a string."""
    return isinstance(value, String)


def _text_like(model: Value, text: str) -> str | String:
    """A string if the model is one, and otherwise a symbol."""
    check_length(len(text))
    text = unicodedata.normalize("NFC", text)
    return String(text) if isinstance(model, String) else text


def _spelt_out(value: Value) -> str:
    return str(value) if isinstance(value, str | String) else show(value)


@builtin("textLength", Sort.TEXT, gives=Sort.INTEGER, kif="text-length")
def text_length(text: Value) -> int:
    """How many characters it has."""
    return len(as_text(text))


@builtin("lowerCase", Sort.TEXT, gives=Sort.TEXT, kif="lower-case")
def lower_case(text: Value) -> Value:
    """The text in small letters."""
    return _text_like(text, as_text(text).lower())


@builtin("upperCase", Sort.TEXT, gives=Sort.TEXT, kif="upper-case")
def upper_case(text: Value) -> Value:
    """The text in capitals."""
    return _text_like(text, as_text(text).upper())


@builtin("trimText", Sort.TEXT, gives=Sort.TEXT, kif="trim-text")
def trim_text(text: Value) -> Value:
    """The text without white space at either end."""
    return _text_like(text, as_text(text).strip())


@builtin("substring", Sort.TEXT, Sort.INTEGER, Sort.INTEGER, gives=Sort.TEXT, total=False, least=2)
def substring_of(text: Value, start: Value, count: Value = MAX_VALUE_LENGTH) -> Value:
    """At most `count` characters, or all, from position `start`: `substring("DE-1042", 1, 2)` is "DE"."""
    first = as_integer(start) - 1
    if first < 0:
        raise ComputationError("positions are counted from 1")
    return _text_like(text, as_text(text)[first : first + as_count(count)])


@builtin("replaceText", Sort.TEXT, Sort.TEXT, Sort.TEXT, gives=Sort.TEXT, kif="replace-text")
def replace_text(text: Value, old: Value, new: Value) -> Value:
    """The text with `new` in place of each `old`."""
    whole, before, after = as_text(text), as_text(old), as_text(new)
    check_length(whole.count(before) * len(after))
    return _text_like(text, whole.replace(before, after) if before else whole)


@builtin("concat", Sort.ANY, gives=Sort.TEXT, repeats=True)
def concatenate(*values: Value) -> Value:
    """The values spelt out one after another: a string if any of them is one, and otherwise a symbol."""
    parts = [_spelt_out(value) for value in values]
    check_length(sum(map(len, parts)))
    return _text_like(next(filter(is_string, values), ""), "".join(parts))


@builtin("splitText", Sort.TEXT, Sort.TEXT, gives=Sort.COMPOUND, total=False, kif="split-text")
def split_text(text: Value, separator: Value) -> Value:
    """The list of the parts between separators."""
    if not as_text(separator):
        raise ComputationError("the separator is empty")
    return (LIST, *(_text_like(text, part) for part in as_text(text).split(as_text(separator))))


@builtin("joinText", Sort.COMPOUND, Sort.TEXT, gives=Sort.TEXT, total=False, kif="join-text")
def join_text(items: Value, separator: Value) -> Value:
    """The items of a list or set spelt out, with the separator between them. It is a string if the separator is."""
    parts, between = [_spelt_out(item) for item in as_items(items)], as_text(separator)
    check_length(sum(map(len, parts)) + len(between) * (len(parts) - 1))
    return _text_like(separator, between.join(parts))


@builtin("toString", Sort.ANY, gives=Sort.STRING, kif="to-string")
def to_string(value: Value) -> Value:
    """The value spelt out, as a string."""
    return String(_spelt_out(value))


@builtin("toSymbol", Sort.ANY, gives=Sort.SYMBOL, kif="to-symbol")
def to_symbol(value: Value) -> Value:
    """The value spelt out, as a symbol."""
    return _spelt_out(value)


@builtin("toNumber", Sort.TEXT | Sort.NUMBER, gives=Sort.NUMBER, total=False, kif="to-number")
def to_number(text: Any) -> Number:
    """The number that a plain decimal spells: `toNumber("007.50")` is 7.5. A number stays as it is."""
    if is_number(text):
        return canonical(text)
    if not _PLAIN_DECIMAL.fullmatch(as_text(text)):
        raise ComputationError(f"{show(text)} does not spell a number")
    return canonical(Decimal(as_text(text)))
