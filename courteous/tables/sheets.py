"""Workbooks: xlsx, and the other formats that calamine reads."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.source import Place
from courteous.tables.cells import Style
from courteous.tables.fields import Shape, fold
from courteous.tables.grid import Grid
from courteous.tables.layout import HEAD_ROWS, filled, find_layout, grid_of_rows

_BYTES_PER_CELL = 64
_KEPT = frozenset([str, int, bool, date, datetime])
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)([0-9]+)["'][^>]*(?<!/)>""")
# calamine gives an error, or a formula that was never calculated, as an empty cell.
_UNKNOWN_CELL = re.compile(
    rb"""<(c [^>]*?\bt=["'])e(["'][^>]*>)|<(c [^>]*>)<f\b[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>"""
)


class Workbook:
    def __init__(self, data: bytes, file: str, max_memory: int) -> None:
        self.file = file
        try:
            if zipfile.is_zipfile(io.BytesIO(data)):
                data = _inspected(data, file, max_memory)
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in visible}
        except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError) as error:
            hint = "save it again as .xlsx, without a password; or if it is a CSV, name it .csv"
            raise InputError(f"cannot read this workbook: {error}", Place(file), hint) from None
        self.sheets = {name: sheet for name, sheet in sheets.items() if sheet.start is not None}

    def grid(self, name: str, shapes: Sequence[Shape], style: Style, header: bool) -> Grid:
        """The sheet that has the table's name; or else the only one, or the only one whose columns fit."""
        titles = [title for title in self.sheets if fold(title) == fold(name)] or [*self.sheets]
        if len(titles) > 1:
            titles = [title for title in titles if self._fits(title, shapes)] or titles
        if len(titles) > 1:
            message = f"this workbook has several sheets ({', '.join(titles)}), and none is named {name}"
            raise InputError(message, Place(self.file), f"rename the one to be read to {name}")
        rows = [
            [cell if type(cell) in _KEPT else _cell(cell) for cell in row]
            for title in titles
            for row in self.sheets[title].to_python(skip_empty_area=False)
        ]
        file = f"{self.file}[{titles[0]}]" if len(self.sheets) > 1 else self.file
        layout = find_layout(rows[:HEAD_ROWS], shapes, header, file)
        # A cell that a workbook holds as text may be a number all the same, as it would be in the sheet's CSV.
        style = style._replace(has_numbers=False, has_dates=False)
        return grid_of_rows(rows, layout, style, lambda row, _: Place(file, row + 1))

    def _fits(self, title: str, shapes: Sequence[Shape]) -> bool:
        head = self.sheets[title].to_python(nrows=HEAD_ROWS)
        if not shapes[0].declared:
            return max(map(filled, head)) in (len(shape.fields) for shape in shapes)
        wanted = {fold(field.name) for field in shapes[0].fields}
        return any(wanted <= {*map(fold, map(str, row))} for row in head)


def _cell(cell: Any) -> Any:
    if type(cell) is float:
        # A spreadsheet shows and compares 15 digits, so its 0.1 + 0.2 is 0.3.
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else Decimal(f"{cell:.15g}")
    return str(cell)


def _inspected(data: bytes, file: str, max_memory: int) -> bytes:
    """The workbook, once it is known to fit in memory, with its errors and uncalculated formulas shown as text."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    too_large = LimitError("this workbook is too large for the memory limit", Place(file), "raise --max-memory")
    if sum(entry.file_size for entry in archive.infolist()) > max_memory // 4:
        raise too_large
    changed = {}
    for name in archive.namelist():
        if "worksheets/" in name and name.endswith(".xml"):
            sheet = archive.read(name)
            # calamine allocates the whole rectangle that the filled cells span.
            cells = _FILLED_CELL.findall(sheet)
            letters = max({column for column, _ in cells}, key=lambda each: (len(each), each), default=b"")
            width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters[:9])))
            if width * max((int(row[:12]) for _, row in cells), default=0) * _BYTES_PER_CELL > max_memory:
                raise too_large
            if (b"<f" in sheet or b'"e"' in sheet) and (shown := _UNKNOWN_CELL.sub(_as_text, sheet)) != sheet:
                changed[name] = shown
    if not changed:
        return data
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
        for name in archive.namelist():
            rewritten.writestr(name, changed.get(name) or archive.read(name))
    return copy.getvalue()


def _as_text(cell: re.Match[bytes]) -> bytes:
    if cell[1]:
        return b"<" + cell[1] + b"str" + cell[2]
    if b't="str"' in cell[3]:  # a formula whose result is the empty text
        return cell[0]
    return b"<" + re.sub(rb' t="\w+"|>', b"", cell[3]) + b' t="str"><v>#UNCALCULATED!</v></c>'
