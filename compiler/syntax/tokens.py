"""Tokens and a cursor over them, for every text syntax."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cached_property
from itertools import islice

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.limits import MAX_NESTING, MAX_TOKENS
from courteous.compiler.runtime.conversion import FORBIDDEN_CHARACTER
from courteous.compiler.runtime.values import MAX_DIGITS, Number, ValueTooLargeError, canonical
from courteous.compiler.source import Place, Position, Source

END = ""
MOST_ERRORS = 20  # that a reader reports before it gives up
NUMBER = r"[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"


def lexicon(skipped: str, token: str) -> re.Pattern[str]:
    """A pattern for `Tokens`. Any other character that is not skipped is a token by itself."""
    return re.compile(rf"(?:\s++|{skipped})*+({token}|\S|\Z)", re.DOTALL)


def parse_number(text: str, at: Position | Place | None) -> Number:
    try:
        return int(text) if text.isdecimal() and len(text) < MAX_DIGITS else canonical(Decimal(text))
    except (ValueTooLargeError, InvalidOperation):
        raise LimitError(f"this number has more than {MAX_DIGITS} digits", at) from None


def parse_date(text: str, at: Position | Place | None) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise InputError(f"{text} is not a date: {error}", at, "dates are written year-month-day") from None


def check_characters(source: Source) -> None:
    if bad := FORBIDDEN_CHARACTER.search(source.text):
        message = f"the character U+{ord(bad[0]):04X} is not allowed"
        raise InputError(message, (source, bad.start()), "save the file as plain UTF-8 text")


class Tokens:
    """A cursor over a source's tokens, which are plain strings. It locates token numbers."""

    def __init__(self, source: Source, pattern: re.Pattern[str]) -> None:
        check_characters(source)
        self.source = source
        self.pattern = pattern
        self.tokens: list[str] = [*self.scan(), END, END]  # padded, for looking ahead
        self.index = 0
        self.depth = 0

    def scan(self) -> list[str]:
        text = self.source.text
        for extra in islice(self.pattern.finditer(text), MAX_TOKENS, MAX_TOKENS + 1) if len(text) > MAX_TOKENS else ():
            if extra[1]:
                message = f"this has more than the limit of {MAX_TOKENS:,} words and marks"
                raise LimitError(message, (self.source, extra.start(1)), "put large sets of facts in tables")
        return self.pattern.findall(text)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each token starts. The end is placed just after the last token."""
        starts = [match.start(1) for match in self.pattern.finditer(self.source.text) if match[1]]
        last = starts and self.pattern.match(self.source.text, starts[-1])
        starts.append(last.end() if last else 0)
        return starts

    def place(self, index: int, /) -> Place:
        return self.source.place(self.offsets[min(index, len(self.offsets) - 1)])

    @property
    def here(self) -> Position:
        return self, self.index

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.index + ahead]

    def take(self) -> str:
        token = self.tokens[self.index]
        self.index += token != END
        return token

    def accept(self, token: str) -> bool:
        """Step over a mark, or a keyword in any case, if it is next."""
        if self.tokens[self.index].lower() == token:
            self.index += 1
            return True
        return False

    def expect(self, token: str, hint: str = "") -> None:
        if not self.accept(token):
            raise self.unexpected(f"`{token}`", hint)

    def unexpected(self, wanted: str, hint: str = "") -> InputError:
        token = self.peek()
        found = f"`{token[:40]}`" if token else "the end"
        if len(token) == 1 and not token.isprintable():
            found, hint = f"the invisible character U+{ord(token):04X}", "delete it"
        return InputError(f"expected {wanted}, found {found}", self.here, hint)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.descend()
        yield
        self.depth -= 1

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"this is nested more than {MAX_NESTING} deep", self.here)
