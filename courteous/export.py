"""Results as JSON, and JSON as facts. No number passes through a float."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from json.encoder import encode_basestring
from typing import Any

from courteous.compiler.errors import InputError
from courteous.compiler.runtime.values import LIST, SET, Row, String, Value
from courteous.compiler.source import Place, place_of
from courteous.compiler.table import sorted_rows
from courteous.results import Answers, Conflict
from courteous.tables.json_files import JsonRows, parse_json

__all__ = ["answers_json", "conflict_json", "dumps", "facts_from_json", "loads", "value_json"]


def value_json(value: Value) -> Any:
    """A value, ready for `dumps`. A decimal stays a `Decimal`, which `json.dumps` refuses."""
    match value:
        case String() | date():
            return str(value)
        case Fraction():
            return {"numerator": value.numerator, "denominator": value.denominator}
        case tuple():
            functor, parts = value[0], [*map(value_json, value[1:])]
            return (
                parts if functor == LIST else {"set": parts} if functor == SET else {"functor": functor, "args": parts}
            )
    return value


def _records(names: Sequence[str], rows: Iterable[Row]) -> list[dict[str, Any]]:
    return [dict(zip(names, map(value_json, row), strict=True)) for row in sorted_rows(rows)]


def conflict_json(conflict: Conflict) -> dict[str, Any]:
    place = place_of(conflict.at)
    return {"literals": [*map(str, conflict.literals)], "mutex": str(place) if place else None}


def answers_json(answers: Answers) -> dict[str, Any]:
    return {
        "answers": _records(answers.variables, answers.table.rows),
        "undefined": _records(answers.variables, answers.undefined_table.rows),
        "conflicts": [*map(conflict_json, answers.conflicts)],
    }


def dumps(document: Any) -> str:
    """JSON on one line, with every digit of each `Decimal`."""
    match document:
        case str():
            return encode_basestring(document)
        case Decimal():
            return format(document, "f")
        case dict():
            return "{" + ", ".join([f"{dumps(str(key))}: {dumps(part)}" for key, part in document.items()]) + "}"
        case list() | tuple():
            return "[" + ", ".join(map(dumps, document)) + "]"
    return json.dumps(document, allow_nan=False)


def loads(text: str | bytes, name: str = "<json>") -> Any:
    """A JSON document with exact numbers. It raises `InputError` with the place of a mistake."""
    return parse_json(text, name)


def facts_from_json(tables: Any, name: str = "<json>") -> dict[str, Any]:
    """`facts` for any call, from a parsed `{"order": [{"id": "o1"}], "late": [["o1"]]}`.

    Only rows are let through: a string here would be taken for the path of a file.
    """
    hint = 'write {"order": [{"id": "o1", "total": 19.90}]}'
    if not isinstance(tables, Mapping):
        raise InputError("the facts must be an object that maps tables' names to their rows", Place(name), hint)
    for table, rows in tables.items():
        if not isinstance(rows, list):
            raise InputError(f"the table {table} must be an array of rows", Place(name), hint)
    return {table: JsonRows(rows) for table, rows in tables.items()}
