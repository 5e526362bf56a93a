"""Text that is nearly the same, as `Gold` and `gold` are."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from courteous.compiler.runtime.values import show
from courteous.tables.fields import BLANK

HINT = "write them alike; or if they are meant to differ, say --exact-text"
_SHORTEST_WORD = 4  # letters. Shorter ones, such as countries' codes, are often one letter apart


def loosely(value: Any) -> str:
    """What is left of a value without the differences that typing, or a spreadsheet, makes."""
    text = str(value).casefold()
    if not (text.isascii() and text.isalnum()):
        text = " ".join(unicodedata.normalize("NFKC", text).replace("\u2019", "'").split()).removesuffix(".")
    return (text.lstrip("0") or "0") if text.isdigit() else text


class Vocabulary:
    """The values that a column is matched with."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = frozenset(values)

    @cached_property
    def spellings(self) -> dict[str, Any]:
        # The symbol for an empty cell is no spelling of the name Blank.
        return {loosely(value): value for value in self.values - {BLANK}}

    def missed_by(self, value: Any) -> Any:
        """The one that this value matches only loosely, or None."""
        return None if value in self.values else self.spellings.get(loosely(value))

    def fault(self, value: Any) -> str:
        meant = self.missed_by(value)
        return "" if meant is None else f"{show(value)} does not match {show(meant)}"


def slips(word: str) -> set[str]:
    """Two words share one of these if a letter after the first was added, dropped, changed or moved."""
    if len(word) < _SHORTEST_WORD or not word.isalpha() or word == BLANK:
        return set()
    word = word.casefold()
    return {word[:at] + word[at + 1 :] for at in range(1, len(word) + 1)}
