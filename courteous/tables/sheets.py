"""Workbooks: xlsx, and the other formats that calamine reads."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.runtime.table import Sort
from courteous.compiler.source import Place
from courteous.tables.cells import Style
from courteous.tables.fields import Shape, fold
from courteous.tables.grid import Grid
from courteous.tables.layout import HEAD_ROWS, Layout, filled, find_layout, grid_of_rows

_Range = tuple[tuple[int, int], tuple[int, int]]  # its first and last cell, by row and column

_BYTES_PER_CELL = 64
_KEPT = frozenset([str, int, bool, date, datetime])
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)([0-9]+)["'][^>]*(?<!/)>""")
_FAR_CELL = re.compile(rb"""r=["'][A-Z](?:[A-Z]|[0-9]{7})""")
_NEAR_CELLS = 26 * 10**6  # at most, in a sheet with no far one
_FORMULA = rb"<f\b[^>]*?(?:/>|>[^<]*</f>)"
# calamine gives a formula that was never calculated as an empty cell.
_NO_RESULT = rb"(?:<v ?/>|<v></v>)?</c>"
_UNCALCULATED = b' t="str"><v>#UNCALCULATED!</v></c>'
_FAILURES = (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError)


class Workbook:
    """Its visible sheets, each parsed only if it is needed."""

    def __init__(self, data: bytes, file: str, max_memory: int) -> None:
        self.file = file
        self._sheet = cache(self._read_sheet)
        with self._reading():
            if zipfile.is_zipfile(io.BytesIO(data)):
                data = _inspected(data, file, max_memory)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        self.titles = [sheet.name for sheet in self._book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            hint = "save it again as .xlsx, without a password; or if it is a CSV, name it .csv"
            raise InputError(f"cannot read this workbook: {error}", Place(self.file), hint) from None

    def _read_sheet(self, title: str) -> CalamineSheet:
        with self._reading():
            try:
                return self._book.get_sheet_by_name(title, load_merged_cells=True)
            except MergedCellsNotSupported:
                return self._book.get_sheet_by_name(title, load_merged_cells=False)

    def is_empty(self, title: str) -> bool:
        return self._sheet(title).start is None

    def grid(self, name: str, shapes: Sequence[Shape], style: Style, header: bool) -> Grid:
        title = self._title_for(name, shapes)
        sheet = self._sheet(title)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        file = f"{self.file}[{title}]" if len(self.titles) > 1 else self.file
        layout = find_layout([[*map(_cell, row)] for row in rows[:HEAD_ROWS]], shapes, header, file)
        with suppress(MergedCellsNotSupported, MergedCellsNotLoaded):
            _fill_down(rows, sheet.merged_cell_ranges, layout, shapes[0], file)
        # A cell that a workbook holds as text may be a number all the same, as it would be in the sheet's CSV.
        style = style._replace(has_numbers=False, has_dates=False, any_locale=True)
        return grid_of_rows(rows, layout, style, lambda row, _: Place(file, row + 1), _column)

    def _title_for(self, name: str, shapes: Sequence[Shape]) -> str:
        """The sheet that has the table's name; or else the only one, or the only one whose columns fit."""
        titles = [title for title in self.titles if fold(title) == fold(name)] or self.titles
        titles = [title for title in titles if not self.is_empty(title)]
        if not titles:
            raise InputError("this file is empty", Place(self.file), "a table with no rows still has its header")
        if len(titles) > 1:
            titles = [title for title in titles if self._fits(title, shapes)] or titles
        if len(titles) > 1:
            message = f"this workbook has several sheets ({', '.join(titles)}), and none is named {name}"
            raise InputError(message, Place(self.file), f"rename the one to be read to {name}")
        return titles[0]

    def _fits(self, title: str, shapes: Sequence[Shape]) -> bool:
        head = self._sheet(title).to_python(nrows=HEAD_ROWS)
        if not shapes[0].declared:
            return max(map(filled, head)) in (len(shape.fields) for shape in shapes)
        wanted = {fold(field.name) for field in shapes[0].fields}
        return any(wanted <= {*map(fold, map(str, row))} for row in head)


def _fill_down(rows: list[list[Any]], merged: Sequence[_Range], layout: Layout, shape: Shape, file: str) -> None:
    """A cell that is merged over several rows holds its value for each."""
    amounts = {fold(field.name) for field in shape.fields if field.expects == Sort.NUMBER}
    for (top, column), (bottom, _) in merged:
        if layout.start <= top < min(bottom, len(rows)) and column < len(rows[top]):
            cell = rows[top][column]
            is_amount = fold(layout.names[column]) in amounts if shape.declared and layout.names else bool(amounts)
            if shape.counted and is_amount and type(cell) in (int, float):
                message = "this number is merged over several rows, so it could be added up once or for each"
                raise InputError(message, Place(file, top + 1), "unmerge it, and give each row its own number")
            for row in rows[top + 1 : bottom + 1]:
                row[column] = cell


def _column(cells: list[Any]) -> list[Any]:
    types = set(map(type, cells))
    if types <= _KEPT:
        return cells
    if bool in types or CellError in types:  # True would be taken for 1
        return [*map(_cell, cells)]
    return [*map({cell: _cell(cell) for cell in set(cells)}.__getitem__, cells)]


def _cell(cell: Any) -> Any:
    if type(cell) is float:
        # A spreadsheet shows and compares 15 digits, so its 0.1 + 0.2 is 0.3.
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else Decimal(f"{cell:.15g}")
    return cell if type(cell) in _KEPT else cell.value if type(cell) is CellError else str(cell)


def _inspected(data: bytes, file: str, max_memory: int) -> bytes:
    """The workbook, once it is known to fit in memory, with its uncalculated formulas shown as errors."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    too_large = LimitError("this workbook is too large for the memory limit", Place(file), "raise --max-memory")
    if sum(entry.file_size for entry in archive.infolist()) > max_memory // 4:
        raise too_large
    is_stale = "xl/workbook.xml" in archive.namelist() and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    changed = {}
    for name in archive.namelist():
        if "worksheets/" in name and name.endswith(".xml"):
            sheet = archive.read(name)
            if not _fits_in(sheet, max_memory // _BYTES_PER_CELL):
                raise too_large
            # A program that cannot calculate saves 0 for every formula, and asks the spreadsheet to do it.
            zeros = is_stale and not re.search(_FORMULA + rb"<v>(?!0</v>)", sheet)
            uncalculated = _FORMULA + b"(?:<v>0</v>)?" * zeros + _NO_RESULT
            if re.search(uncalculated, sheet):
                changed[name] = re.sub(rb"<(c [^>]*)>" + uncalculated, _as_error, sheet)
    if not changed:
        return data
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
        for name in archive.namelist():
            rewritten.writestr(name, changed.get(name) or archive.read(name))
    return copy.getvalue()


def _fits_in(sheet: bytes, most_cells: int) -> bool:
    """calamine allocates the whole rectangle that the filled cells span."""
    if most_cells >= _NEAR_CELLS and not _FAR_CELL.search(sheet):
        return True
    cells = _FILLED_CELL.findall(sheet)
    letters = max({column for column, _ in cells}, key=lambda each: (len(each), each), default=b"")
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters[:9])))
    return bool(width * max((int(row[:12]) for _, row in cells), default=0) <= most_cells)


def _as_error(cell: re.Match[bytes]) -> bytes:
    if b't="str"' in cell[1]:  # a formula whose result is the empty text
        return cell[0]
    return b"<" + re.sub(rb' t="\w+"', b"", cell[1]) + _UNCALCULATED
