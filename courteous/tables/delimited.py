"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING

from courteous.compiler.errors import InputError
from courteous.compiler.files import decode
from courteous.compiler.source import Place
from courteous.tables.cells import Style, tidy
from courteous.tables.fields import Shape, fold
from courteous.tables.grid import Grid
from courteous.tables.layout import HEAD_ROWS, Layout, data_rows, find_layout, grid_of_columns, grid_of_rows

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = "\t;|,"  # in a tie the comma loses: it may be a decimal mark
_HEAD_CHARACTERS = 1 << 18
QUOTED = '"(?:[^"]|"")*"'


class Delimited:
    """A file's text, with plain line ends."""

    def __init__(self, data: bytes, file: str, shapes: Sequence[Shape]) -> None:
        self.file = file
        text = decode(data, file)
        self.text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        if "\0" in self.text[:4]:
            raise InputError(
                "this is not text, or it is UTF-16 with no byte order mark", Place(file), "save it as UTF-8"
            )
        self.delimiter = self._find_delimiter(shapes)

    def _find_delimiter(self, shapes: Sequence[Shape]) -> str:
        """The one that splits a line into the declared names, or else splits the most lines alike."""
        lines = [line for line in self.text[:_HEAD_CHARACTERS].split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip()]
        if not lines:
            return ","
        if stated := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE):
            self.text = self.text.replace(lines[0], "", 1)
            return stated[1] if stated[1] in _DELIMITERS + ":" else ","
        shape, *others = shapes
        alone = len(shape.fields) == 1 and not others and not set(lines[0]) & set(_DELIMITERS)
        if alone and (not shape.declared or fold(lines[0]) == fold(shape.fields[0].name)):
            decimals = [re.fullmatch(r"\s*-?[0-9.]+,[0-9]+\s*", line) for line in lines if "," in line]
            return ";" if decimals and all(decimals) else ","

        wanted = {fold(field.name) for field in shape.fields}
        if shape.declared and len(wanted) > 1:
            for delimiter in _DELIMITERS:
                if any(wanted <= {*map(fold, line.split(delimiter))} for line in lines if delimiter in line):
                    return delimiter

        def score(delimiter: str) -> int:
            widths: Counter[int] = Counter()
            with suppress(csv.Error):
                widths.update(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
            return max((count for width, count in widths.items() if width > 1), default=0)

        best = max((each for each in _DELIMITERS if any(each in line for line in lines)), key=score, default=",")
        return best if score(best) else ","

    def _reader(self, text: str, strict: bool = False) -> "Reader":
        return csv.reader(io.StringIO(text), delimiter=self.delimiter, skipinitialspace=True, strict=strict)

    @cached_property
    def head(self) -> tuple[list[list[str]], list[int]]:
        """The first rows, and how many lines have been read after each."""
        reader = self._reader(self.text[:_HEAD_CHARACTERS])
        rows, ends = [], [0]
        try:
            for row in islice(reader, HEAD_ROWS):
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:
            self.rows()
        return rows, ends

    def rows(self) -> list[list[str]]:
        with suppress(csv.Error):
            return list(self._reader(self.text, strict=True))
        # A strict reader refuses padding after a closing quote, and any other would read past a missing one.
        start = f"(?<![^{self.delimiter}\n])"
        reader = self._reader(re.sub(f"{start}( *{QUOTED}) *", r"\1", self.text), strict=True)
        rows, line = [], 0
        try:
            for row in reader:
                rows.append(row)
                line = reader.line_num
        except csv.Error as error:
            message = "a quoted cell that starts in this row does not end with its closing quote"
            if "limit" in str(error):
                message += f", or is longer than the limit of {csv.field_size_limit():,} characters"
            raise InputError(message, self.line(line + 1), 'inside quotes, write a quote twice: "5"" pipe"') from None
        return rows

    @cached_property
    def _row_lines(self) -> list[int]:
        reader, lines = self._reader(self.text), [1]
        with suppress(csv.Error):
            lines.extend(reader.line_num + 1 for _ in reader)
        return lines

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _first_lines(self) -> list[str]:
        return self.text[:_HEAD_CHARACTERS].split("\n", HEAD_ROWS)[:HEAD_ROWS]

    def line(self, line: int, column: int | None = None) -> Place:
        lines = self._lines if line > HEAD_ROWS else self._first_lines
        text = lines[line - 1] if line <= len(lines) else ""
        mark = re.escape(self.delimiter)
        before = None if column is None else re.match(f"(?:(?> *{QUOTED} *|[^{mark}]*){mark}){{{column}}} *", text)
        return Place(self.file, line, before.end() + 1 if before else 0, text)

    def locate(self, row: int, column: int | None) -> Place:
        """The place of a row of the file, counted from 0, or of a cell in it."""
        return self.line(self._line_of(row), column)

    def _line_of(self, row: int) -> int:
        ends = self.head[1]
        if row < len(ends) - 1:
            return ends[row] + 1
        return self._row_lines[row] if self._has_quotes else row + 1

    @cached_property
    def _has_quotes(self) -> bool:
        return '"' in self.text

    def span(self, lines: int) -> tuple[int, int]:
        """Of the text after so many lines, without the empty rows at its end."""
        start = 0
        for _ in range(lines):
            start = self.text.find("\n", start) + 1 or len(self.text)
        tail = self.text[-_HEAD_CHARACTERS:]
        end = self.text.find("\n", len(self.text) - len(tail) + len(tail.rstrip(f"\n {self.delimiter}")))
        return start, end if end >= 0 else len(self.text)


def _utf8(text: str, start: int, end: int, original: bytes) -> memoryview:
    """Of a part of the text. Copying a large file takes as long as splitting it."""
    unchanged = len(original) == len(text) and text.isascii() and b"\r" not in original
    data = original if unchanged else text.encode()
    return memoryview(data)[len(text[:start].encode()) : len(data) - len(text[end:].encode())]


def read_delimited(data: bytes, file: str, shapes: Sequence[Shape], style: Style, header: bool, arrow: bool) -> Grid:
    source = Delimited(data, file, shapes)
    head, ends = source.head
    layout = find_layout(head, shapes, header, file)
    style = style._replace(has_numbers=False, has_dates=False, any_locale=source.delimiter == ";")
    width = len(layout.header or (head[0] if head else ()))
    text, (start, end) = source.text, source.span(ends[layout.start])
    columns = None
    if start < end and width and arrow and "\0" not in text:
        from courteous.tables.columnar import split_with_arrow

        columns = split_with_arrow(
            _utf8(text, start, end, data), text.find('"', start) >= 0, source.delimiter, width, layout
        )
    elif start < end and width:
        columns = _split(text[start:end], source.delimiter, width, layout)
    if columns is None:
        return grid_of_rows(source.rows(), layout, style, source.locate)

    length = len(columns[0])
    line_by_line = cache(lambda: length == text.count("\n", start, end) + 1)
    kept = cache(lambda: data_rows(source.rows(), layout))

    def place(row: int, column: int | None) -> Place:
        if line_by_line():
            return source.line(ends[layout.start] + row + 1, column)
        return source.locate(kept()[row], column)

    return grid_of_columns(columns, length, layout, style, place, source.locate)


def _split(body: str, delimiter: str, width: int, layout: Layout) -> list[list[str]] | None:
    """The columns, if no cell is quoted and every line is a row of data."""
    if '"' in body:
        return None
    # Each line end becomes a cell of its own, so those make a column exactly if every row has the right width.
    cells = body.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)
    ends = body.count("\n")
    if len(cells) != ends * (width + 1) + width or cells[width :: width + 1].count("\n") != ends:
        return None
    columns = [cells[column :: width + 1] for column in range(width)]
    firsts = [*map(str.strip if body.isascii() else tidy, columns[0])]
    return columns if all(firsts) and layout.repeat_start not in firsts else None
