"""JSON and JSON Lines, with exact numbers."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.files import decode
from courteous.compiler.source import Place
from courteous.tables.cells import Style
from courteous.tables.grid import Grid
from courteous.tables.records import read_objects

_BETWEEN = re.compile(r"[\s,]*")


class JsonRows(list[Any]):
    """Rows that came as JSON, where a date can only be text."""


class _RepeatedKeyError(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return found


_DECODER = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_object)


def _values(text: str, name: str, start: int = 0) -> tuple[list[Any], list[int]]:
    """The values that follow one another, up to the end of the text or of their array; and where each starts."""
    values, starts = [], []
    try:
        while (start := _BETWEEN.match(text, start).end()) < len(text) and (text[start] != "]" or not start):  # type: ignore[union-attr]
            starts.append(start)
            value, start = _DECODER.raw_decode(text, start)
            values.append(value)
    except json.JSONDecodeError as error:
        hint = "JSON has no comments, single quotes or trailing commas" * (text[error.pos : error.pos + 1] in "/#']}")
        raise InputError(f"this is not JSON: {error.msg.lower()}", _place(text, name, error.pos), hint) from None
    except _RepeatedKeyError as error:
        raise InputError(f"an object has the key {error} twice", _place(text, name, starts[-1])) from None
    except (RecursionError, ValueError, ArithmeticError):
        raise LimitError("this JSON is nested too deeply, or has too long a number", Place(name)) from None
    return values, [*starts, start]


def _place(text: str, name: str, offset: int) -> Place:
    start = text.rfind("\n", 0, offset) + 1
    end = text.find("\n", offset)
    return Place(name, text.count("\n", 0, start) + 1, offset - start + 1, text[start : end if end >= 0 else None])


def parse_json(content: str | bytes, name: str) -> Any:
    document = JsonFile(content, name)
    if len(document.values) != 1:
        raise InputError("this is not one JSON value", Place(name))
    return document.values[0]


class JsonFile:
    """One value, or one on each line."""

    def __init__(self, content: str | bytes, name: str, lines: bool = False) -> None:
        text = content if isinstance(content, str) else decode(content, name)
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.name = name
        self.values, self._starts = _values(self.text, name)
        if self._starts[-1] < len(self.text):
            raise InputError("this is not JSON: nothing opens this bracket", _place(self.text, name, self._starts[-1]))
        only = self.values[0] if len(self.values) == 1 else None
        # A line may be a row that is an array, but an array of objects is a whole table.
        self.whole = only if not lines or (type(only) is list and all(type(row) is dict for row in only)) else None

    def grid(self, table: str, style: Style) -> Grid:
        """The rows are the lines, the array, or the array that the object has under the table's name or alone."""
        style = style._replace(has_dates=False)
        rows, starts = self.values if self.whole is None else self.whole, lambda: self._starts
        if isinstance(self.whole, list):
            starts = lambda: _values(self.text, self.name, self._starts[0] + 1)[1]  # noqa: E731
        elif isinstance(self.whole, dict):
            keys = [
                key for key, part in rows.items() if isinstance(part, list) and all(type(row) is dict for row in part)
            ]
            key = table if isinstance(rows.get(table), list) else keys[0] if len(keys) == 1 else None
            if key is None:
                return read_objects(rows, self.name, style, lambda _: Place(self.name))
            return read_objects(rows[key], f"{self.name}[{key}]", style)
        return read_objects(rows, self.name, style, _Places(self.text, self.name, starts).place)


class _Places:
    def __init__(self, text: str, name: str, starts: Any) -> None:
        self.text, self.name, self.find_starts = text, name, starts

    @cached_property
    def starts(self) -> Sequence[int]:
        return self.find_starts()  # type: ignore[no-any-return]

    def place(self, row: int) -> Place:
        return _place(self.text, self.name, self.starts[row])
