"""A whole column of Python cells at once. Its shortcuts give what `cells` would."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

from courteous.compiler.kinds import Kind, bounded, of_sorts, of_values
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import String, Value
from courteous.tables.cells import CellError, ColumnReader, Style
from courteous.tables.fields import Field
from courteous.tables.spellings import DECIMAL_COMMA, PLAIN, PLAIN_NUMBER, TIDY, plain_number

_LONGEST = 100  # digits
_SAMPLE = 2000


class BadRowError(Exception):
    """The first cell of a column that has no value."""

    def __init__(self, row: int, cause: CellError) -> None:
        self.row = row
        self.cause = cause


def read_column(cells: Sequence[Any], field: Field, style: Style) -> tuple[Sequence[Any], Kind]:
    """A column's values, and their kind. Each distinct cell is converted once."""
    types = set(map(type, cells))
    reader = ColumnReader(field, style, lambda: [cell for cell in cells if isinstance(cell, str)])
    if types == {str} and reader.may_be_all_text(cells[0]) and _are_tidy(cells, reader):
        if field.text == Sort.SYMBOL:
            return cells, of_sorts(Sort.SYMBOL)
        strings = {cell: String(cell) for cell in set(cells)}
        return [*map(strings.__getitem__, cells)], of_sorts(Sort.STRING)
    if types == {str} and reader.reads_numbers and (numbers := _plain_numbers(cells, reader)):
        return numbers
    if types == {int} and field.takes_numbers and max(max(cells), -min(cells)) < 10**_LONGEST:
        return cells, of_values(cells)
    # Equal cells of two types, as 1 and True are, may differ as values.
    repeats = len(types - {type(None)}) < 2 and types <= {str, int, float, bool, date, type(None)}
    distinct: Collection[Any] = dict.fromkeys(cells) if repeats else cells
    values: list[Value] = []
    try:
        values.extend(map(reader.value, distinct))
    except CellError as error:
        raise BadRowError(cells.index([*distinct][len(values)]) if repeats else len(values), error) from None
    return _spread(values, distinct, cells), of_values(values)


def _spread(values: list[Any], distinct: Collection[Any], cells: Sequence[Any]) -> list[Any]:
    """Each cell's value, given those of the distinct cells."""
    return values if len(values) == len(cells) else [*map(dict(zip(distinct, values, strict=True)).__getitem__, cells)]


def _are_tidy(cells: Sequence[str], reader: ColumnReader) -> bool:
    if all(map(str.isidentifier, cells)):
        return "".join(cells).isascii()
    lines = "\n".join(cells)
    other = f"|^(?:{PLAIN})$" * (reader.reads_numbers or reader.reads_dates)
    return lines.count("\n") == len(cells) - 1 and not re.search(f"(?m)^(?!{TIDY}$){other}", lines)


def _plain_numbers(cells: Sequence[str], reader: ColumnReader) -> tuple[list[Any], Kind] | None:
    varied = len(set(cells[:_SAMPLE])) > _SAMPLE * 0.95
    distinct = cells if varied else dict.fromkeys(cells)
    lines = "\n".join(distinct) + "\n"
    if lines.count("\n") != len(distinct) or max(map(len, distinct)) > _LONGEST:
        return None
    if "." in lines and not reader.point_is_decimal:
        return None
    if "." not in lines and re.search(DECIMAL_COMMA, lines):
        lines = lines.replace(",", ".")
    if not re.fullmatch(f"(?:{PLAIN_NUMBER}\n)*+", lines):
        return None
    places = 0
    while re.search(rf"\.[0-9]{{{places}}}0*+[1-9]", lines):
        places += 1
    values: list[Any] = [*map(plain_number if "." in lines else int, lines.split())]
    sorts = Sort.INTEGER | Sort.DECIMAL if places else Sort.INTEGER
    return _spread(values, distinct, cells), bounded(sorts, min(values), max(values), places)
