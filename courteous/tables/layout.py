"""Finds the table in the rows of a file that a person laid out."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from courteous.compiler.errors import InputError
from courteous.compiler.source import Place
from courteous.tables.cells import Style, is_blank, tidy
from courteous.tables.fields import Shape, fold
from courteous.tables.grid import Grid, plural

HEAD_ROWS = 200  # the header is among these, and they are the sample that shows how the file is written

Cells = Sequence[Any]
Locator = Callable[[int, int | None], Place]  # from a row of the file, and perhaps a column


class Layout(NamedTuple):
    start: int  # the first row after the header
    header: Cells | None
    assumed: bool = False  # no declaration confirms the header

    @property
    def repeat_start(self) -> str | None:
        """The first cell, unpadded, of a header that may come again, as in files that were pasted together."""
        return tidy(self.header[0]) if self.header and not self.assumed else None

    @property
    def names(self) -> list[str] | None:
        return None if self.header is None else [" ".join(tidy(str(cell)).split()) for cell in self.header]


def filled(row: Cells) -> int:
    return len(row) - sum(map(is_blank, row))


def find_layout(head: Sequence[Cells], shapes: Sequence[Shape], has_header: bool, file: str) -> Layout:
    """The header is the row that has the declared names; or, with no declaration, the first that is no title."""
    if shapes[0].declared:
        wanted = {fold(field.name) for field in shapes[0].fields}
        best, most = 0, 0
        for number, row in enumerate(head):
            matched = len(wanted.intersection(map(fold, map(str, row))))
            if matched == len(wanted):
                return Layout(number + 1, row)
            if matched > most:
                best, most = number, matched
        if has_header and most:
            return Layout(best + 1, head[best])
    if not has_header:
        return Layout(0, None)
    counts = [*map(filled, head)]
    if not any(counts):
        raise InputError("this file is empty", Place(file), "a table with no rows still has its header")
    full = counts.index(max(counts))
    number = next(n for n in range(full + 1) if n == full or not _is_title(head[n], counts[n : full + 1]))
    return Layout(number + 1, head[number], not shapes[0].declared)


def _is_title(row: Cells, counts: Sequence[int]) -> bool:
    """`counts` are of the filled cells in each row from this one to the first full one."""
    return 0 in counts or counts[0] * 2 < counts[-1] or (counts[0] == 1 and not is_blank(row[0]))


def data_rows(rows: Sequence[Cells], layout: Layout) -> list[int]:
    """The numbers of the rows below the header, but for empty ones, and repeats of a header that is declared."""
    repeat = None if layout.assumed else layout.header
    return [
        number
        for number, row in enumerate(rows[layout.start :], layout.start)
        if row and row != repeat and not (is_blank(row[0]) and all(map(is_blank, row)))
    ]


def grid_of_rows(
    rows: Sequence[Cells], layout: Layout, style: Style, locate: Locator, convert: Callable[[list[Any]], Cells] = list
) -> Grid:
    kept = data_rows(rows, layout)
    data = [rows[number] for number in kept]
    width = _width(data, layout, lambda row: locate(kept[row], None))
    columns = [convert([*map(itemgetter(column), data)]) for column in range(width)]
    return grid_of_columns(columns, len(data), layout, style, lambda row, column: locate(kept[row], column), locate)


def _width(data: Sequence[Cells], layout: Layout, place: Callable[[int], Place]) -> int:
    """Rows may differ from the header only by empty cells at their ends, and all alike. Any other has slipped."""
    lengths = Counter(map(len, data))
    usual = lengths.most_common(1)[0][0] if data else 0
    names = layout.names
    if lengths.keys() <= {usual if names is None else len(names)}:
        return usual if names is None else len(names)
    named = usual if names is None else max(number + 1 for number, name in enumerate(names) if name)
    for number, row in enumerate(data):
        if len(row) not in (usual, named, len(names or row[:0])) or len(row) < named or filled(row[named:]):
            hint = "a cell that holds the separator must be in double quotes"
            if len(row) < named:
                hint = "every row needs a cell for each column; if this line is a note, delete it"
            others = "the others have" if names is None else "the header has"
            raise InputError(f"this row has {plural(len(row), 'cell')}, but {others} {named}", place(number), hint)
    return named


def grid_of_columns(
    columns: Sequence[Any], length: int, layout: Layout, style: Style, place: Locator, locate: Locator
) -> Grid:
    """`place` takes a row of the data, and `locate` a row of the file. Empty columns with no name are dropped."""
    names = layout.names
    kept = [n for n, column in enumerate(columns) if (names and names[n]) or not all(map(is_blank, _listed(column)))]
    if names is None:  # the place of each is all that identifies it
        kept = [*range(kept[-1] + 1 if kept else 0)]
    return Grid(
        names and [names[number] for number in kept],
        [columns[number] for number in kept],
        length,
        style._replace(sample=[_listed(columns[number][:HEAD_ROWS]) for number in kept]),
        lambda row, column: place(row, None if column is None else kept[column]),
        locate(max(layout.start - 1, 0), None),
        layout.assumed,
    )


def _listed(column: Any) -> Any:
    if isinstance(column, Sequence):
        return column
    return column.to_pylist() if len(column) <= HEAD_ROWS else (cell.as_py() for cell in column.unique())
