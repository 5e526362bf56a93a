"""Compares tables. Large ones that Arrow holds are compared there, and only the rows that differ become objects."""

from typing import Any

from courteous.compiler.runtime.values import Row
from courteous.compiler.table import Table
from courteous.results import is_large


def differences(one: Table, other: Table) -> tuple[set[Row], set[Row]]:
    """The rows that only the first has, and those that only the second has. Neither may repeat a row."""
    if is_large(one) and is_large(other) and (found := _differences_in_arrow(one, other)):
        return found
    mine, theirs = set(one.rows), set(other.rows)
    return mine - theirs, theirs - mine


def _differences_in_arrow(one: Any, other: Any) -> tuple[set[Row], set[Row]] | None:
    from courteous.backends.arrow import ArrowTable
    from courteous.tables.columnar import concatenated

    if one.sorts == other.sorts and one.numbered().equals(other.numbered()):
        return set(), set()

    def lone(table: Any, known: Any) -> set[Row] | None:
        both: Any = concatenated([known, table])
        if both is None:
            return None
        return set(ArrowTable(both.data.take(both.first_occurrences()[len(known) :]), both.sorts).rows)

    gone, come = lone(one, other), lone(other, one)
    return None if gone is None or come is None else (gone, come)


def is_keyed(table: Table, width: int) -> bool:
    """Whether no two rows agree in this many leading columns."""
    if is_large(table):
        from courteous.backends.arrow import ArrowTable

        assert isinstance(table, ArrowTable)
        return len(ArrowTable(table.data.select(range(width)), table.sorts[:width]).first_occurrences()) == len(table)
    return len({row[:width] for row in table.rows}) == len(table)
