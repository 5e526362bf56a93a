"""Rows in which a person has added up the others."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from itertools import accumulate
from typing import Any

from courteous.compiler.errors import Diagnostic, InputError, diagnostic
from courteous.compiler.runtime.table import Sort
from courteous.tables.cells import is_blank, tidy
from courteous.tables.columns import BadRowError, read_column
from courteous.tables.fields import Field, Shape
from courteous.tables.grid import Grid, plural
from courteous.tables.layout import HEAD_ROWS
from courteous.tables.spellings import number_readings

_STEMS = (b"tota", b"sum", b"gesamt", b"ergebnis")  # every label has one
_WORD = (
    r"(?:(?:grand|sub|sous|eind)[- ]?)?(?:total[es]?|totaal)(?: g[eé]n[eé]ral)?"
    r"|(?:zwischen|gesamt|end)?summe|sum|gesamt|(?:gesamt|teil)?ergebnis"
)
_LABEL = rf"(?i)(?:{_WORD})(?:[ :]+(.*))?|(.+?)[ :-]+(?:{_WORD}):?"  # `Total`, `Total North` or `North Total`
_LABEL_COLUMNS = 3
_LEVELS = 3  # of subtotals that may follow one another
_MOST_PARTS = 1000  # subtotals within one subtotal
_HALF_CENT = Decimal("0.005")


def without_totals(grid: Grid, shapes: Sequence[Shape], report: Callable[[Diagnostic], None]) -> Grid:
    """A row is left out if it has a total's label, leaves cells empty, and adds up. A doubtful one is refused."""
    rows = _Rows(grid)
    named = {text for shape in shapes for field in shape.fields for text in field.constants}
    totals = _labelled_totals(
        rows, [row for row in rows.with_labels() if (label := rows.label(row)) and label not in named]
    )
    if totals:
        others = f", and {plural(len(totals) - 1, 'more total')}" * (len(totals) > 1)
        at = grid.place(totals[0], None)._replace(text="")
        report(diagnostic(f"left out: this row, which adds up those above it{others}", at, severity="note"))
        grid = grid.without(totals)
    _refuse_unlabelled_totals(_Rows(grid))
    return grid


class _Rows:
    """A grid, whose cells become Python objects only once some row looks like a total."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.columns = range(len(grid.columns))
        self.cells: Callable[[int], Sequence[Any]] = cache(lambda number: _listed(grid.columns[number]))

    def with_labels(self) -> list[int]:
        """Those that may have one."""
        rows = set()
        for number in self.columns[:_LABEL_COLUMNS]:
            if _has_stem(self.grid.columns[number]):
                cells = self.cells(number)
                has_stem = re.compile(b"|".join(_STEMS).decode()).search
                rows |= {row for row, cell in enumerate(cells) if type(cell) is str and has_stem(cell.lower())}
        return sorted(rows)

    def label(self, row: int) -> str | None:
        """A row's label, which may be "", if it holds nothing else but numbers and repeats of the rows just above."""
        above = slice(max(row - _LEVELS, 0), row)
        label = ""
        for number in self.columns:
            cell = self.cells(number)[row]
            if is_blank(cell) or _is_number(cell):
                continue
            found = re.fullmatch(_LABEL, tidy(cell)) if type(cell) is str and not label else None
            group = found and (found[1] or found[2])
            if found and (
                not group or any(group == tidy(str(each)) for n in self.columns for each in self.cells(n)[above])
            ):
                label = found[0]
            elif cell not in self.cells(number)[above]:
                return None
        return label


class _Sums:
    """Compares each of some rows with the sums of the others, back to the start or to an earlier one of them."""

    def __init__(self, rows: _Rows, suspects: Sequence[int]) -> None:
        self._rows = rows
        self._suspects = suspects
        self._running = cache(self._read)

    def _read(self, column: int) -> list[tuple[Any, Any]]:
        """At each suspect, its own number and the sum of the data so far."""
        cells = self._rows.cells(column)
        zero = "0" if set(map(type, cells)) == {str} else 0  # a column of one type is read faster
        cells = [cell or zero for cell in cells]
        try:
            numbers = [*read_column(cells, Field("", "", Sort.NUMBER), self._rows.grid.style)[0]]
        except BadRowError:
            return []
        numbers = [number if type(number) in (int, Decimal) else 0 for number in numbers]  # as SUM skips text
        own = [numbers[row] for row in self._suspects]
        for row in self._suspects:
            numbers[row] = 0
        running = [*accumulate(numbers)]
        return [(number, running[row]) for number, row in zip(own, self._suspects, strict=True)]

    def rows_added(self, number: int, is_likely: bool = False) -> int:
        """How many rows a suspect adds up, or 0. Without other signs, it must be exact and not zero."""
        row = self._suspects[number]
        starts = [*range(number - 1, -1, -1)[: _MOST_PARTS if is_likely else 1], None]
        for column in self._rows.columns:
            found = self._running(column) if _is_number(self._rows.cells(column)[row]) else None
            if not found or not (is_likely or found[number][0]):
                continue
            total, so_far = found[number]
            for start in starts:
                count, before = (row, 0) if start is None else (row - self._suspects[start] - 1, found[start][1])
                # A sheet adds its amounts before it rounds them for show.
                slack = _HALF_CENT * (count + 1) if is_likely and type(so_far) is not int else 0
                if count and abs(so_far - before - total) <= slack:
                    return count
        return 0


def _labelled_totals(rows: _Rows, suspects: Sequence[int]) -> list[int]:
    if not suspects:
        return []
    data = sorted({*range(min(rows.grid.length, HEAD_ROWS))}.difference(suspects))
    full = [number for number in rows.columns if data and not any(is_blank(rows.cells(number)[row]) for row in data)]
    sums = _Sums(rows, suspects)
    totals = []
    for number, row in enumerate(suspects):
        has_gaps = any(is_blank(rows.cells(column)[row]) for column in full)
        added = sums.rows_added(number, has_gaps)
        if has_gaps and added:
            totals.append(row)
        elif has_gaps:
            message = "this row looks like a total, but is not the sum of those above it"
            raise InputError(
                message, rows.grid.place(row, None), "delete it; or if it is data, fill in its empty cells"
            )
        elif added > 1:
            raise _total(rows.grid, row)
    return totals


def _refuse_unlabelled_totals(rows: _Rows) -> None:
    """Rows that start with an empty cell are totals if all of them add up, or the last row does. One may by chance."""
    if not (rows.columns and _has_empty(rows.grid.columns[0])):
        return
    unnamed = [row for row, cell in enumerate(rows.cells(0)) if cell == ""]
    for suspects in (unnamed, [row for row in unnamed if row == rows.grid.length - 1]):
        sums = _Sums(rows, suspects)
        if all(rows.label(row) == "" and sums.rows_added(number) for number, row in enumerate(suspects)):
            for number, row in enumerate(suspects):
                if sums.rows_added(number) > 1:
                    raise _total(rows.grid, row)


def _total(grid: Grid, row: int) -> InputError:
    return InputError("this row is the total of those above it", grid.place(row, None), "delete it")


def _is_number(cell: Any) -> bool:
    return bool(number_readings(tidy(cell))) if type(cell) is str else type(cell) in (int, Decimal)


def _listed(column: Any) -> Any:
    return column if isinstance(column, Sequence) else column.to_pylist()


def _has_stem(column: Any) -> bool:
    """It searches the column's text in one piece."""
    if isinstance(column, Sequence):
        pieces = ["".join(column if set(map(type, column)) == {str} else map(str, column)).encode()]
    else:
        pieces = [bytes(chunk.buffers()[2] or b"") for chunk in getattr(column, "chunks", [column])]
    return any(stem[:1] in text and stem in text for text in map(bytes.lower, pieces) for stem in _STEMS)


def _has_empty(column: Any) -> bool:
    if isinstance(column, Sequence):
        return "" in column
    from courteous.tables.columnar import has_empty

    return has_empty(column)
