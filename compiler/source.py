"""Source text, and places in it."""

import re
import unicodedata
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple, Protocol


class Place(NamedTuple):
    """Somewhere in a file, counted from 1. A line or column of 0 is unknown."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""

    def __str__(self) -> str:
        return ":".join([self.file, *(str(number) for number in (self.line, self.column) if number)])


class Locator(Protocol):
    def place(self, index: int, /) -> Place: ...


# Few positions are ever shown, so a node holds only what it takes to work one out.
Position = tuple[Locator, int]


def place_of(at: Position | Place | None) -> Place | None:
    if at is None or isinstance(at, Place):
        return at
    return at[0].place(at[1])


class Source:
    """A named text with plain line ends. It locates character offsets."""

    def __init__(self, text: str, name: str = "<text>") -> None:
        self.text = unicodedata.normalize("NFC", text.removeprefix("\ufeff")).replace("\r\n", "\n").replace("\r", "\n")
        self.name = name

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int, /) -> Place:
        line = bisect_right(self.line_starts, offset)
        start = self.line_starts[line - 1]
        end = self.line_starts[line] - 1 if line < len(self.line_starts) else len(self.text)
        return Place(self.name, line, offset - start + 1, self.text[start:end])
