"""Finding rows by the values of some columns, without indexing a large table for the sake of a few look-ups."""

from collections.abc import Iterable, Iterator
from itertools import compress, repeat
from operator import eq, itemgetter
from typing import TYPE_CHECKING

from courteous.compiler.runtime.relations import Index, extend_index
from courteous.compiler.runtime.values import Row
from courteous.compiler.table import Table, sorted_rows

if TYPE_CHECKING:
    from courteous.backends.arrow import ArrowTable

_FEW_ROWS = 10_000
_SCANS = 3  # about as many as cost what an index does
_ARROW_SCANS = 200


class Finder:
    """With `sort`, rows that come from an engine are put in order, so that each engine gets the same explanation."""

    def __init__(self, table: Table, sort: bool = False) -> None:
        self.table = Table(table.arity, sorted_rows(table.rows)) if sort and len(table) < _FEW_ROWS else table
        self.sort = sort and self.table is table
        self.indexes: dict[tuple[int, ...], Index] = {}
        self.scanned: dict[tuple[tuple[int, ...], Row], Table] = {}
        self.in_arrow = len(table) >= _FEW_ROWS and hasattr(table, "data") and "rows" not in vars(table)

    def find(self, columns: tuple[int, ...], key: Row) -> Iterable[Row]:
        if not columns:
            return self._rows(self.table)
        if columns not in self.indexes:
            if (columns, key) not in self.scanned and len(self.scanned) < (_ARROW_SCANS if self.in_arrow else _SCANS):
                self.scanned[columns, key] = self._scan(columns, key)
            if (columns, key) in self.scanned:
                return self._rows(self.scanned[columns, key])
            self.indexes[columns] = extend_index({}, self.table.rows, *columns)
        return self._rows(Table(self.table.arity, self.indexes[columns].get(key if key[1:] else key[0], ())))

    def _scan(self, columns: tuple[int, ...], key: Row) -> Table:
        if self.in_arrow:
            return _filtered(self.table, columns, key)  # type: ignore[arg-type]
        rows = self.table.rows
        matches = map(eq, map(itemgetter(*columns), rows), repeat(key if key[1:] else key[0]))
        return Table(self.table.arity, list(compress(rows, matches)))

    def _rows(self, table: Table) -> Iterable[Row]:
        if len(table) < _FEW_ROWS:
            return sorted_rows(table.rows) if self.sort and len(table) > 1 else table.rows
        return _in_batches(table) if self.in_arrow and hasattr(table, "data") else table.rows  # type: ignore[arg-type]


def _filtered(table: "ArrowTable", columns: tuple[int, ...], key: Row) -> Table:
    import pyarrow as pa
    import pyarrow.compute as pc

    from courteous.backends.arrow import ArrowTable, constant
    from courteous.backends.sql.spelling import spell
    from courteous.compiler.kinds import of_values
    from courteous.compiler.runtime.table import Sort
    from courteous.compiler.runtime.values import show

    data = table.data
    for column, value in zip(columns, key, strict=True):
        sort = table.sorts[column]
        if not of_values([value]).within(sort):
            return Table(table.arity)
        text = spell(value) if sort == Sort.ANY else show(value) if sort == Sort.NUMBER else str(value)
        try:
            data = data.filter(pc.equal(data.column(column), constant(text, data.column(column).type)))
        except pa.ArrowInvalid:  # the column's type cannot hold this number
            return Table(table.arity)
    return ArrowTable(data, table.sorts)


def _in_batches(table: "ArrowTable") -> Iterator[Row]:
    """The reader seldom wants more than the first few."""
    from courteous.backends.arrow import ArrowTable

    for start in range(0, len(table), 1000):
        yield from ArrowTable(table.data.slice(start, 1000), table.sorts).rows
