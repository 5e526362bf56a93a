"""The rows of one predicate, on their way into or out of an engine."""

from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from operator import itemgetter
from typing import Any, Self

from courteous.compiler.kinds import Kind, of_values
from courteous.compiler.runtime.values import Row, show, value_order
from courteous.compiler.source import Place


class Table:
    """Rows of canonical values, perhaps with repeats. It can be read by row or by column.

    A subclass that holds its data elsewhere overrides `rows`, `columns` and `__len__`, and whatever else it can
    answer without making Python objects.
    """

    names: tuple[str, ...] = ()  # of the columns, if known

    def __init__(self, arity: int, rows: Collection[Row] = ()) -> None:
        self.arity = arity
        self.rows = rows

    @classmethod
    def of_columns(cls, columns: Sequence[Sequence[Any]]) -> Self:
        table = cls.__new__(cls)
        table.arity = len(columns)
        table.columns = columns
        return table

    @cached_property
    def rows(self) -> Collection[Row]:
        return list(zip(*self.columns, strict=True))

    @cached_property
    def columns(self) -> Sequence[Sequence[Any]]:
        return [list(map(itemgetter(column), self.rows)) for column in range(self.arity)]

    def __len__(self) -> int:
        return len(self.rows if "rows" in vars(self) else self.columns[0])

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(map(of_values, self.columns))

    def distinct(self) -> "Table":
        return self if len(self) < 2 else Table(self.arity, set(self.rows))

    def locate(self, row: Row) -> Place | None:
        """Where a row came from."""
        return None

    def lines(self, before: str, after: str, labels: Sequence[str] = ()) -> list[str]:
        """Each row's values as `.clp` spells them, between two fixed texts, and each after its column's label."""
        columns = [*map(shown_column, self.columns)]
        for number, label in enumerate(labels):
            columns[number] = [label + text for text in columns[number]]
        rows = map(", ".join, zip(*columns, strict=True)) if self.arity else [""] * len(self)
        return [f"{before}{row}{after}" for row in rows]


def row_order(row: Row) -> list[Any]:
    return [*map(value_order, row)]


def sorted_rows(rows: Iterable[Row]) -> list[Row]:
    listed = [*rows]
    try:
        listed.sort()  # Python's order is the same, wherever it has one
    except TypeError:
        listed.sort(key=row_order)
    return listed


def shown_column(column: Sequence[Any]) -> Sequence[str]:
    """Each value as `.clp` spells it."""
    types = set(map(type, column))
    if types <= {int, Decimal}:  # hashing a Decimal costs more than printing it
        texts = list(map(str, column))
        return list(map(show, column)) if "E" in "".join(texts) else texts
    if types == {str} and "".join(column).isascii() and all(map(str.isidentifier, column)):
        return column
    shown = {value: show(value) for value in set(column)}
    return list(map(shown.__getitem__, column))
