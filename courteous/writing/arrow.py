"""Results by way of Arrow."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from courteous.backends.arrow import ArrowTable, Column, by_slices, concatenate, shown, texts, to_arrow, utf8, whole
from courteous.compiler.errors import InputError
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import String, show
from courteous.compiler.source import Place
from courteous.compiler.table import Table, sorted_rows

if TYPE_CHECKING:
    from courteous.writing.documents import Dialect


def _sorted(table: ArrowTable) -> pa.Table:
    data = table.data.rename_columns([*map(str, range(table.arity))]).combine_chunks()
    return data.take(pc.sort_indices(data, [(name, "ascending") for name in data.column_names]))


def arrow_rows(table: Table, pieces: Sequence[str], order: Sequence[int], dialect: "Dialect") -> str | None:
    """What `documents` makes of the rows, unless a column mixes sorts, which Arrow cannot order."""
    held = to_arrow(table)
    if Sort.ANY in held.sorts:
        return None

    def written(rows: pa.Table) -> Column:
        parts: list[Column | str] = [pieces[0]]
        for number, piece in zip(order, pieces[1:], strict=True):
            parts += [*_spelt(whole(rows[number]), held.sorts[number], dialect), piece]
        return concatenate(*parts)

    return str(utf8(by_slices(written, _sorted(held))), "utf-8")


def _spelt(column: Column, sort: Sort, dialect: "Dialect") -> list[Column | str]:
    if sort == Sort.NUMBER:
        return [shown(column, sort)]
    if sort == Sort.DATE or not pc.any(pc.match_substring_regex(column, dialect.special)).as_py():
        return [dialect.mark, column, dialect.mark]
    encoded = pc.dictionary_encode(column)
    return [texts([*map(dialect.spell, encoded.dictionary.to_pylist())]).take(encoded.indices)]


def named_table(table: Table, names: Sequence[str]) -> pa.Table:
    """The sorted rows. A column that no Arrow type holds exactly, such as one with a third in it, is text."""
    if not names:
        raise InputError("a table needs a column, and this result is only yes or no")
    held = to_arrow(table)
    if Sort.ANY not in held.sorts:
        return _sorted(held).rename_columns([*names])
    ordered = Table(table.arity, sorted_rows(table.rows))
    held = to_arrow(ordered)
    columns = [
        texts([str(v) if isinstance(v, str | String) else show(v) for v in values]) if sort == Sort.ANY else column
        for column, sort, values in zip(held.data.columns, held.sorts, ordered.columns, strict=True)
    ]
    return pa.Table.from_arrays(columns, [*names])


def write_parquet(table: Table, names: Sequence[str], path: str) -> None:
    from pyarrow import parquet

    data = named_table(table, names)
    try:
        with pa.OSFile(path, "wb") as file:  # never a URL
            parquet.write_table(data, file)
    except OSError as error:
        raise InputError(f"cannot write this file: {error}", Place(path)) from None
