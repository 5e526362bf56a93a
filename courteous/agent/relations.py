"""The rows of one predicate in one layer, with their indexes."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from typing import Any

from courteous.compiler.runtime.relations import Index, StoredRelation, extend_index
from courteous.compiler.runtime.values import Row

_MOST_INDEXES = 8
FEW_ROWS = 2000  # copied or indexed without a pause that anyone notices


def subjects(row: Row) -> Iterator[Any]:
    """All that a fact is about: its arguments, and the parts of those."""
    for value in row:
        yield value
        if type(value) is tuple:
            yield from subjects(value[1:])


def _list(index: Index, row: Row) -> None:
    for subject in subjects(row):
        index.setdefault(subject, set()).add(row)


class Relation(StoredRelation):
    """It remembers an index that a query was stopped in the middle of building."""

    unfinished: tuple[int, ...] | None = None
    _fixed: FixedRelation | None = None
    _by_subject: Index | None = None  # from the first time that it is asked for
    _unlisted: list[Row]  # the rows that it had then, and that are not in that index yet

    @property
    def is_quick_to_fix(self) -> bool:
        return self._fixed is not None or len(self) <= FEW_ROWS

    def fixed(self) -> FixedRelation:
        """The rows as they are now, for threads to read. One copy serves until the next change."""
        if self._fixed is None:
            self._fixed = FixedRelation(self)
        return self._fixed

    def insert(self, row: Row) -> None:
        self._fixed = None
        if self._by_subject is not None:
            _list(self._by_subject, row)
        super().insert(row)

    def delete(self, row: Row) -> None:
        self._fixed = None
        super().delete(row)
        if (index := self._by_subject) is not None:
            for subject in index.keys() & subjects(row):
                index[subject].discard(row)
                if not index[subject]:
                    del index[subject]

    def about(self, subject: Any) -> set[Row] | None:
        """The rows that mention it. None means that part of the index was built, and that it must be asked again."""
        if self._by_subject is None:
            self._by_subject, self._unlisted = {}, list(self)
        for row in self.intersection(self._unlisted[-FEW_ROWS:]):
            _list(self._by_subject, row)
        del self._unlisted[-FEW_ROWS:]
        return None if self._unlisted else set(self._by_subject.get(subject, ()))

    def indexed(self, columns: tuple[int, ...]) -> Index:
        if columns not in self.indexes:
            self.unfinished = columns
            if len(self.indexes) >= _MOST_INDEXES:
                del self.indexes[next(iter(self.indexes))]
            super().indexed(columns)
            self.unfinished = None
        return self.indexes[columns]


class FixedRelation(Relation):
    """It never changes, so threads share it and its indexes."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        super().__init__(rows)
        self._indexing = threading.Lock()

    @property
    def is_quick_to_fix(self) -> bool:
        return True

    def fixed(self) -> FixedRelation:
        return self

    def indexed(self, columns: tuple[int, ...]) -> Index:
        if (index := self.indexes.get(columns)) is not None:
            return index
        with self._indexing:
            if (index := self.indexes.get(columns)) is None:
                # Tuples are smaller than sets, and the garbage collector soon stops looking at them.
                index = {key: tuple(rows) for key, rows in extend_index({}, self, *columns).items()}
                self.indexes = dict([*self.indexes.items(), (columns, index)][-_MOST_INDEXES:])
            return index
