"""Relations as sets of rows, their indexes, and computations that may fail."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from courteous.compiler.runtime.values import ComputationError, Row

Index = dict[Any, Any]  # from the value of one column, or the tuple of several, to the rows that have it


class StoredRelation(set[Row]):
    """A relation that outlives a run and keeps its indexes. Change it only through `insert` and `delete`."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        super().__init__(rows)
        self.indexes: dict[tuple[int, ...], Index] = {}

    def insert(self, row: Row) -> None:
        self.add(row)
        for columns, index in self.indexes.items():
            index.setdefault(itemgetter(*columns)(row), set()).add(row)

    def delete(self, row: Row) -> None:
        if row in self:
            self.remove(row)
            for columns, index in self.indexes.items():
                key = itemgetter(*columns)(row)
                index[key].remove(row)
                if not index[key]:
                    del index[key]

    def indexed(self, columns: tuple[int, ...]) -> Index:
        if columns not in self.indexes:
            self.indexes[columns] = {key: set(rows) for key, rows in extend_index({}, self, *columns).items()}
        return self.indexes[columns]


def extend_index(index: Index, rows: Iterable[Row], *columns: int) -> Index:
    key_of = itemgetter(*columns)
    for row in rows:
        key = key_of(row)
        if key in index:
            index[key].append(row)
        else:
            index[key] = [row]
    return index


def index_by(rows: Any, *columns: int) -> Index:
    if not rows:
        return {}
    return rows.indexed(columns) if hasattr(rows, "indexed") else extend_index({}, rows, *columns)


def as_set(rows: Iterable[Row]) -> set[Row]:
    return rows if isinstance(rows, set) else set(rows)


def attempt(computation: Callable[..., Any], *arguments: Any) -> Any:
    """The computation's result, or None if it fails."""
    try:
        return computation(*arguments)
    except ComputationError:
        return None
