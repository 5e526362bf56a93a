"""Finds where a parenthesised message, or a list within one, ends."""

import re
from typing import NamedTuple

from courteous.acl.message import FIPA_ACTS
from courteous.compiler.errors import LimitError
from courteous.compiler.limits import MAX_NESTING

BLANK = r"(?:\s++|;[^\r\n]*+)*+"
_BETWEEN = re.compile(r"(?:[\s.\ufeff]++|;[^\r\n]*+[\r\n])*+")  # people end a message with a full stop
_FIPA_START = re.compile(
    rf'\(\s*+(?:(?:{"|".join(sorted(FIPA_ACTS - {"subscribe"}))})[\s)]|subscribe\s[^"]{{0,200}}?agent-identifier)',
    re.IGNORECASE,
)
_LEVELS_AT_ONCE = 6


class Lexis(NamedTuple):
    """The two languages differ in their escapes: KQML's backslash takes any character, and FIPA's only a quote."""

    word: str
    string: str
    escape: re.Pattern[str]
    shallow_list: str
    step: re.Pattern[str]  # passes over all that is balanced, to a bracket or a counted string


def _lexis(word: str, string: str, escape: str) -> Lexis:
    word = rf'(?!#\d++")(?!;){word}'
    flat = rf"\s++|{word}|{string}|;[^\r\n]*+[\r\n]"
    shallow = rf"\((?:{flat})*+\)"
    for _ in range(_LEVELS_AT_ONCE - 1):
        shallow = rf"\((?:{flat}|{shallow})*+\)"
    step = re.compile(rf'(?:{flat}|{shallow})*+(?:([()])|#(\d{{1,9}})")', re.DOTALL)
    return Lexis(word, string, re.compile(escape, re.DOTALL), shallow, step)


KQML = _lexis(r'(?:[^\s()"\\]++|\\.)++', r'"(?:[^"\\]++|\\.)*+"', r"\\(.)")
FIPA = _lexis(r'[^\s()"]++', r'"(?:[^"\\]++|\\"?+)*+"', r'\\(")')


def lexis_at(text: str, start: int) -> Lexis:
    """That of the message which starts here."""
    return FIPA if _FIPA_START.match(text, start) else KQML


def skip_between(text: str, start: int) -> int:
    """Where the next message may start."""
    found = _BETWEEN.match(text, start)
    return found.end() if found else start


def counted_length(text: str) -> int:
    """As JADE counts the characters of `#3"abc`: in UTF-16, where an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def end_of_counted(text: str, start: int, length: int) -> int:
    """Beyond the text, if the string is not all there."""
    units = text[start : start + length].encode("utf-16-le", "surrogatepass")[: 2 * length]
    return start + len(units.decode("utf-16-le", "surrogatepass")) + length - len(units) // 2


def end_of_list(text: str, start: int, lexis: Lexis) -> int | None:
    """The offset after the bracket that closes the one at `start`, or None if that has not come yet."""
    depth, offset = 1, start + 1
    while found := lexis.step.match(text, offset):
        offset = found.end()
        if found[2]:
            offset = end_of_counted(text, offset, int(found[2]))
            if offset > len(text):
                break
        elif found[1] == "(":
            depth += 1
            if depth > MAX_NESTING:
                raise LimitError(f"this message is nested more than {MAX_NESTING} deep")
        elif not (depth := depth - 1):
            return offset
    return None
