"""Cells as a source holds them, and how they become a predicate's table."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import Row, String
from courteous.compiler.source import Place
from courteous.compiler.table import Table
from courteous.tables.cells import Style
from courteous.tables.columns import BadRowError, read_column
from courteous.tables.fields import Shape, fold


@dataclass
class Grid:
    """Its columns are Python sequences, or Arrow's."""

    names: Sequence[str] | None
    columns: Sequence[Any]
    length: int
    style: Style
    place: Callable[[int, int | None], Place]  # of a row, or of a cell in it
    heading: Place  # of the names
    header_assumed: bool = False  # the names are just the first row

    def without(self, rows: Sequence[int]) -> "Grid":
        """All but these rows, whose numbers are in order."""
        spans = [*map(slice, [0, *(row + 1 for row in rows)], [*rows, self.length])]
        kept_before = [row - number for number, row in enumerate(rows)]
        place = self.place
        return replace(
            self,
            columns=[_joined([column[span] for span in spans]) for column in self.columns],
            length=self.length - len(rows),
            place=lambda row, column: place(row + bisect_right(kept_before, row), column),
        )


def _joined(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], Sequence):
        return [*chain.from_iterable(parts)]
    from courteous.tables.columnar import joined

    return joined(parts)


class Located(Table):
    """A table that knows where each of its rows came from."""

    place: Callable[[int], Place | None]  # from a row's number

    @cached_property
    def _numbers(self) -> dict[Row, int]:
        return dict(zip(reversed([*self.rows]), reversed(range(len(self))), strict=True))

    def locate(self, row: Row) -> Place | None:
        return self.place(self._numbers[row]) if row in self._numbers else None

    def repeated(self) -> tuple[int, int] | None:
        """The numbers of two identical rows."""
        if len(set(self.rows)) == len(self):
            return None
        return next((self._numbers[row], n) for n, row in enumerate(self.rows) if self._numbers[row] != n)

    def values(self, column: int) -> set[Any]:
        """The distinct values of a column."""
        return set(self.columns[column])

    def values_like(self, column: int, spellings: Collection[str]) -> set[Any]:
        """At least those of a column's values that are loosely one of these."""
        return self.values(column)

    def first_values(self, column: int, count: int) -> Sequence[Any]:
        return self.columns[column][:count]

    def all_match(self, column: int, pattern: str) -> bool:
        """Whether every line of a column of symbols has this form."""
        return bool(re.fullmatch(f"(?:{pattern}\n)*+", "\n".join(self.columns[column]) + "\n"))

    def among(self, column: int, wanted: Set[str]) -> set[str]:
        """Those of these texts that a column holds."""
        if not self.kinds[column].sorts & Sort.TEXT:
            return set()
        return {*map(str, {*wanted, *map(String, wanted)}.intersection(self.columns[column]))}


def bind(names: Sequence[str] | None, width: int, shapes: Sequence[Shape], at: Place | None) -> tuple[Shape, list[int]]:
    """The shape that a source with these columns has, and which column each of its fields is."""
    if names is None or not shapes[0].declared:
        for shape in shapes:
            if len(shape.fields) == width:
                return shape, [*range(width)]
        shape = shapes[0]
        listed = f" ({', '.join(names)[:200]})" if names else ""
        arities = " or ".join(str(len(each.fields)) for each in shapes)
        message = f"this table has {plural(width, 'column')}{listed}, but {shape.name} has {arities} in the rules"
        hint = f"to pick columns by name, declare them: `input {shape.predicate.name}(id, ...).`" * bool(names)
        raise InputError(message, at, hint, [("as here", shape.at)] if shape.at else ())
    folded = [*map(fold, names)]
    shape = min(shapes, key=lambda each: (sum(fold(f.name) not in folded for f in each.fields), -len(each.fields)))
    return shape, [_column_named(field.name, names, folded, shape, at) for field in shape.fields]


def _column_named(name: str, names: Sequence[str], folded: Sequence[str], shape: Shape, at: Place | None) -> int:
    found = [number for number, each in enumerate(folded) if each == fold(name)]
    if len(found) > 1:
        found = [number for number in found if names[number] == name] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"columns {found[0] + 1} and {found[1] + 1} of {shape.name} are both named {name}", at)
    wanted = {fold(field.name) for field in shape.fields}
    close = did_you_mean(name, [each for each in names if fold(each) not in wanted])
    hint = f"its columns are {', '.join(map(repr, names))[:300]}" + f"; {close}" * bool(close)
    if wanted.isdisjoint(folded) and at and at.text:
        hint += "; if it has no header row, say --no-header"
    raise InputError(f"the table {shape.name} has no column {name}", at, hint, [("declared here", shape.at)])


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def to_table(grid: Grid, shapes: Sequence[Shape]) -> tuple[Shape, Located]:
    if grid.names is None and not grid.length:
        shape, numbers = shapes[0], [*range(len(shapes[0].fields))]
        grid.columns = [()] * len(numbers)
    else:
        shape, numbers = bind(grid.names, len(grid.columns), shapes, grid.heading)
    names = [grid.names[n] if grid.names else field.name for n, field in zip(numbers, shape.fields, strict=True)]

    def read(position: int, reader: Callable[..., Any] = read_column) -> Any:
        try:
            return reader(grid.columns[numbers[position]], shape.fields[position], grid.style)
        except BadRowError as bad:
            message = f"column {names[position] or position + 1} of {shape.name}: {bad.cause}"
            raise InputError(message, grid.place(bad.row, numbers[position]), bad.cause.hint, bad.cause.notes) from None

    table: Located
    if not numbers:
        table = Located(0, [()] * grid.length)
    elif all(isinstance(grid.columns[number], Sequence) for number in numbers):
        columns, kinds = zip(*map(read, range(len(numbers))), strict=True)
        table = Located.of_columns(columns)
        table.kinds = kinds
    else:
        from courteous.tables.columnar import arrow_table

        table = arrow_table(read, len(numbers))
    table.names = tuple(field.name for field in shape.fields) if shape.declared else tuple(grid.names or ())
    place = grid.place  # not the grid, whose cells can now be freed
    table.place = lambda row: place(row, None)
    return shape, table
