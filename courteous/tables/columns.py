"""A whole column of Python cells at once. Its shortcuts give what `cells` would."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from courteous.compiler.kinds import Kind, bounded, of_sorts, of_values
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import String, Value
from courteous.tables.cells import CellError, ColumnReader, Style
from courteous.tables.fields import Field
from courteous.tables.spellings import PLAIN_NUMBER, TIDY, plain_number

_LONGEST = 100  # digits
_SAMPLE = 2000

Converted = tuple[Sequence[Any], Kind]


class BadRowError(Exception):
    """The first cell of a column that has no value."""

    def __init__(self, row: int, cause: CellError) -> None:
        self.row = row
        self.cause = cause


def read_column(cells: Sequence[Any], field: Field, style: Style) -> Converted:
    """A column's values, and their kind. Each distinct cell is converted once."""
    types = set(map(type, cells))
    reader = ColumnReader(field, style, lambda: [cell for cell in cells if isinstance(cell, str)])
    if types == {str} and reader.may_be_all_text(cells[0]) and _are_tidy(cells, reader):
        if field.text == Sort.SYMBOL:
            return cells, of_sorts(Sort.SYMBOL)
        strings = {cell: String(cell) for cell in set(cells)}
        return [*map(strings.__getitem__, cells)], of_sorts(Sort.STRING)
    if types == {str} and reader.reads_numbers and (numbers := _written_numbers(cells, reader)):
        return numbers
    if types == {int} and field.takes_numbers and max(max(cells), -min(cells)) < 10**_LONGEST:
        return cells, of_values(cells)
    if types <= {int, float, Decimal} and field.takes_numbers and (numbers := _typed_numbers(cells, types)):
        return numbers
    # Equal cells of two types, as 1 and True are, may differ as values.
    repeats = len(types - {type(None)}) < 2 and types <= {str, int, float, bool, date, type(None)}
    distinct: Collection[Any] = dict.fromkeys(cells) if repeats else cells
    values: list[Value] = []
    try:
        values.extend(map(reader.value, distinct))
    except CellError as error:
        raise BadRowError(cells.index([*distinct][len(values)]) if repeats else len(values), error) from None
    return _spread(values, distinct, cells), of_values(values)


def _spread(values: Sequence[Any], distinct: Collection[Any], cells: Sequence[Any]) -> Sequence[Any]:
    """Each cell's value, given those of the distinct cells."""
    return values if len(values) == len(cells) else [*map(dict(zip(distinct, values, strict=True)).__getitem__, cells)]


def _are_tidy(cells: Sequence[str], reader: ColumnReader) -> bool:
    if all(map(str.isidentifier, cells)):
        return "".join(cells).isascii()
    lines = "\n".join(cells)
    other = f"|^(?:{reader.doubtful})$"
    return lines.count("\n") == len(cells) - 1 and not re.search(f"(?m)^(?!{TIDY}$){other}", lines)


def _worth_converting(cells: Sequence[Any]) -> Collection[Any]:
    """The distinct cells, unless too few repeat to pay for finding them."""
    return cells if len(set(cells[:_SAMPLE])) > _SAMPLE * 0.95 else dict.fromkeys(cells)


def _written_numbers(cells: Sequence[str], reader: ColumnReader) -> Converted | None:
    distinct = _worth_converting(cells)
    lines = "\n".join(distinct) + "\n"
    if lines.count("\n") != len(distinct):
        return None
    found = _plain_numbers(lines) if "." not in lines or reader.point_is_decimal else None
    if not found and (form := reader.amount_form(cells[:_SAMPLE])) and re.fullmatch(f"(?:{form.pattern}\n)*+", lines):
        for old, new in form.replacements:
            lines = lines.replace(old, new)
        found = _plain_numbers(lines)
    return found and (_spread(found[0], distinct, cells), found[1])


def _typed_numbers(cells: Sequence[Any], types: set[type]) -> Converted | None:
    """Through their text, which costs less than making each one canonical."""
    distinct = _worth_converting(cells) if types == {float} else cells
    try:
        found = _plain_numbers("\n".join(map(str, distinct)) + "\n")
    except ValueError:  # an integer too long to print
        return None
    return found and (_spread(found[0], distinct, cells), found[1])


def _plain_numbers(lines: str) -> Converted | None:
    if not re.fullmatch(f"(?:{PLAIN_NUMBER}\n)++", lines) or max(map(len, texts := lines.split())) > _LONGEST:
        return None
    places = 0
    while re.search(rf"\.[0-9]{{{places}}}0*+[1-9]", lines):
        places += 1
    values: list[Any] = [*map(plain_number if "." in lines else int, texts)]
    sorts = Sort.INTEGER | Sort.DECIMAL if places else Sort.INTEGER
    return values, bounded(sorts, min(values), max(values), places)
