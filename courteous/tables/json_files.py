"""JSON and JSON Lines, with exact numbers."""

import json
import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from functools import cache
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
        self.whole = only if not lines or _is_records(only) else None

    def grid(self, table: str, style: Style) -> Grid:
        """The rows are the lines, the array, or the array that the object has under the table's name or alone."""
        style = style._replace(has_dates=False)
        match self.whole:
            case dict(parts):
                keys = [key for key, part in parts.items() if _is_records(part)]
                key = table if isinstance(parts.get(table), list) else keys[0] if len(keys) == 1 else None
                if key is None:
                    return read_objects(parts, self.name, style, lambda _: Place(self.name))
                return read_objects(parts[key], f"{self.name}[{key}]", style)
            case None:
                return read_objects(self.values, self.name, style, _row_places(self.text, self.name, 0))
        return read_objects(self.whole, self.name, style, _row_places(self.text, self.name, self._starts[0] + 1))


def _is_records(value: Any) -> bool:
    return type(value) is list and all(type(row) is dict for row in value)


def _row_places(text: str, name: str, start: int) -> Callable[[int], Place]:
    """The rows from `start` on are parsed again only if one is asked for."""
    starts = cache(lambda: _values(text, name, start)[1])
    return lambda row: _place(text, name, starts()[row])
