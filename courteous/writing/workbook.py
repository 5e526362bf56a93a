"""Results as an xlsx workbook, in which each cell keeps its type in any locale."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import count
from os import PathLike
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.runtime.values import String, Value, show
from courteous.compiler.source import Place
from courteous.compiler.table import Table, sorted_rows
from courteous.results import Answers, Conclusions
from courteous.writing.documents import Part, parts_of

_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_MOST_CHARACTERS = 32_767
_MOST_DIGITS = 15
_LONGEST_TITLE = 31
_FIRST_DAY = date(1900, 3, 1)  # spreadsheets disagree on the days before
_DAY_ZERO = date(1899, 12, 30)
_SAMPLE = 200  # rows that decide a column's width


def write_xlsx(result: Conclusions | Answers, path: str | PathLike[str]) -> None:
    """A sheet for each relation, and one for the conflicts that nothing settles."""
    parts = [*_parts(result)]
    sheets = [(part.names, _columns(part, Place(str(path)))) for part in parts]
    try:
        with Workbook(path, {"constant_memory": True}) as book:
            for title, (names, columns) in zip(_titles(parts), sheets, strict=True):
                _write_sheet(book, title, names, columns)
    except FileCreateError as error:
        raise InputError(f"cannot write this file: {error.args[0].strerror}", Place(str(path))) from None


def _parts(result: Conclusions | Answers) -> Iterator[Part]:
    for label, names, table in parts_of(result):
        title = "answers" if isinstance(result, Answers) and label == "yes" else label
        yield Part(title, names, table) if names else Part(title, ["answer"], Table(1, [("yes" if table else "no",)]))
    if result.conflicts:
        yield Part("conflicts", ["conflict"], Table(1, [(str(conflict),) for conflict in result.conflicts]))


def _titles(parts: Sequence[Part]) -> Iterator[str]:
    taken = set()
    for part in parts:
        name = re.sub(r"[][:*?/\\']", "_", part.label)
        endings = (f" {number}" * (number > 1) for number in count(1))
        titles = (name[: _LONGEST_TITLE - len(ending)] + ending for ending in endings)
        title = next(title for title in titles if title and title.lower() not in taken)
        taken.add(title.lower())
        yield title


def _columns(part: Part, at: Place) -> list[list[Any]]:
    if len(part.table) > _MOST_ROWS or part.table.arity > _MOST_COLUMNS:
        raise LimitError(f"{part.label} is too large for a sheet of {_MOST_ROWS:,} rows", at, "write .csv or .parquet")
    columns = [[*map(_cell, column)] for column in Table(part.table.arity, sorted_rows(part.table.rows)).columns]
    if any(type(cell) is str and len(cell) > _MOST_CHARACTERS for column in columns for cell in column):
        raise LimitError(f"{part.label} has a text too long for a spreadsheet's cell", at, "write .csv or .parquet")
    return columns


def _cell(value: Value) -> Any:
    """What a spreadsheet cannot hold exactly is text."""
    if isinstance(value, int | Decimal):
        return value if len(show(value).lstrip("-").replace(".", "")) <= _MOST_DIGITS else show(value)
    if isinstance(value, date) and value >= _FIRST_DAY:
        return value
    return str(value) if isinstance(value, str | String) else show(value)


def _write_sheet(book: Any, title: str, names: Sequence[str], columns: Sequence[Sequence[Any]]) -> None:
    sheet = book.add_worksheet(title)
    bold, day = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd"})
    sheet.freeze_panes(1, 0)
    formats = []
    for number, (name, column) in enumerate(zip(names, columns, strict=True)):
        places = max((len(show(cell).partition(".")[2]) for cell in column if type(cell) is Decimal), default=0)
        formats.append(book.add_format({"num_format": "0." + "0" * places if places else "0"}))
        width = max(len(str(cell)) for cell in (name, *column[:_SAMPLE]))
        sheet.set_column(number, number, min(width + 5, 60))
        sheet.write_string(0, number, name, bold)
    for row, cells in enumerate(zip(*columns, strict=True), 1):
        for number, cell in enumerate(cells):
            if type(cell) is str:
                sheet.write_string(row, number, cell)
            elif type(cell) is date:
                sheet.write_number(row, number, (cell - _DAY_ZERO).days, day)
            else:
                sheet.write_number(row, number, float(cell), formats[number])
