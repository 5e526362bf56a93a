"""Tables held by Arrow, which go from a file to an engine to the output without becoming Python objects.

`pyarrow.array`, `pyarrow.scalar`, a Python constant as a compute function's argument, and `group_by` all import pandas
if it is installed, which takes longer than reading a million rows. So use `texts` and `constant` for the first three.
"""

import struct
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from courteous.backends.sql.operands import DECIMALS, MOST_DIGITS, sort_for_rows
from courteous.backends.sql.spelling import BARE, read_spelling, spell
from courteous.compiler.kinds import NOTHING, Kind, bounded, of_sorts, of_values
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import String, canonical, quote, show
from courteous.compiler.table import Table

Column = Any  # a pyarrow Array or ChunkedArray
TEXT = pa.large_string()
_SEPARATOR = "\0"  # no value holds it
_SLICE = 1 << 16  # rows


class ArrowTable(Table):
    """An Arrow table without nulls, and the sort of each of its columns.

    | Sort | Arrow type |
    |---|---|
    | `NUMBER`, or any part of it | an integer or `decimal128` |
    | `SYMBOL`, `STRING` | `string` or `large_string` |
    | `DATE` | `date32` |
    | `ANY` | a string that `backends.sql.spelling` wrote |
    """

    def __init__(self, data: pa.Table, sorts: Sequence[Sort], is_distinct: bool = False) -> None:
        self.arity = len(sorts)
        self.data = data
        self.sorts = tuple(Sort.NUMBER if sort in Sort.NUMBER else sort for sort in sorts)
        self.is_distinct = is_distinct  # it is known to have no repeated row

    def __len__(self) -> int:
        return int(self.data.num_rows)

    @cached_property
    def columns(self) -> Sequence[Sequence[Any]]:
        return [*map(_values, self.data.columns, self.sorts)]

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(map(_kind, self.data.columns, self.sorts))

    def numbered(self) -> pa.Table:
        """The data, its columns named c1, c2..."""
        return self.data.rename_columns([f"c{number + 1}" for number in range(self.arity)])

    def distinct(self) -> Table:
        if self.is_distinct or len(self) < 2:
            return self
        firsts = self.first_occurrences()
        return ArrowTable(self.data if len(firsts) == len(self) else self.data.take(firsts), self.sorts, True)

    def first_occurrences(self) -> Column:
        """The numbers of the rows that repeat no earlier one, in order."""
        key = None
        for column in self.data.columns:
            codes, count = _coded(column)
            if key is not None:
                codes, count = _coded(pc.add(pc.multiply(key, constant(str(count), pa.int64())), codes))
            if count == len(self):
                return codes
            key = codes
        return pc.index_in(pc.unique(key), key)

    def lines(self, before: str, after: str, labels: Sequence[str] = ()) -> list[str]:
        return self.line_column(before, after, labels).to_pylist()  # type: ignore[no-any-return]

    def line_column(self, before: str, after: str, labels: Sequence[str] = ()) -> Column:
        """What `lines` gives, as Arrow text."""

        def written(rows: pa.Table) -> Column:
            parts = []
            for number, (column, sort) in enumerate(zip(rows.columns, self.sorts, strict=True)):
                parts += [(", " if number else before) + (labels[number] if labels else ""), shown(column, sort)]
            return concatenate(*parts, after)

        return by_slices(written, self.data)


def by_slices(compute: Callable[[Any], Column], rows: Any) -> Column:
    """A column computed row by row from a table or a column, on every core. Arrow's own functions use one."""
    if len(rows) <= _SLICE:
        return compute(rows)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return chained(pool.map(compute, (rows[start : start + _SLICE] for start in range(0, len(rows), _SLICE))))


def chained(columns: Iterable[Column]) -> Column:
    """One after another, without a copy. They have one type, and there is at least one."""
    listed = [*columns]
    return pa.chunked_array([chunk for column in listed for chunk in _chunks(column)], listed[0].type)


def whole(column: Column) -> Column:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def one_text(data: bytes | memoryview) -> Column:
    offsets = struct.pack("qq", 0, len(data))
    return pa.Array.from_buffers(TEXT, 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def texts(values: Collection[str]) -> Column:
    data = _SEPARATOR.join(values).encode()
    return pc.split_pattern(one_text(data), _SEPARATOR).flatten()[: len(values)]


def constant(text: str, of_type: pa.DataType = TEXT) -> pa.Scalar:
    return texts([text]).cast(of_type)[0]


def concatenate(*parts: Column | str) -> Column:
    joined = (constant(part) if isinstance(part, str) else part.cast(TEXT) for part in parts)
    return pc.binary_join_element_wise(*joined, constant(""))


def sorted_text(parts: Iterable[Column | list[str]]) -> pa.Buffer:
    """These lines, each with its newline, in the order of their code points, in UTF-8."""
    lines = chained(texts(part) if isinstance(part, list) else part for part in parts)
    if pc.any(pc.greater(lines[:-1], lines[1:])).as_py():
        lines = whole(lines)
        lines = lines.take(pc.sort_indices(lines))
    return utf8(lines)


def utf8(column: Column) -> pa.Buffer:
    """The texts, one after another."""
    return pa.concat_arrays(_chunks(column)).buffers()[2][: pc.sum(pc.binary_length(column), min_count=0).as_py()]


def to_arrow(table: Table) -> ArrowTable:
    """The same rows, each column in the most specific type that holds it exactly. The table must have a column."""
    if isinstance(table, ArrowTable):
        return table
    sorts = [*map(sort_for_rows, table.kinds)]
    columns = [*map(_column, table.columns, table.kinds, sorts)]
    return ArrowTable(pa.Table.from_arrays(columns, [*map(str, range(table.arity))]), sorts)


def _column(values: Sequence[Any], kind: Kind, sort: Sort) -> Column:
    if sort == Sort.NUMBER:
        of_type = pa.int64() if kind.fits(64) else pa.decimal128(MOST_DIGITS, int(kind.places))
        return texts([*map(show if kind.places else str, values)]).cast(of_type)
    column = texts(values if sort == Sort.SYMBOL else [*map(spell if sort == Sort.ANY else str, values)])
    return column.cast(pa.date32()) if sort == Sort.DATE else column


def _chunks(column: Column) -> list[Column]:
    return column.chunks if isinstance(column, pa.ChunkedArray) else [column]


def _encoded(column: Column) -> Column:
    return pc.dictionary_encode(whole(column))


def _coded(column: Column) -> tuple[Column, int]:
    """Each value's number, counting distinct values in order of appearance; and how many there are."""
    encoded = _encoded(column)
    return encoded.indices.cast(pa.int64()), len(encoded.dictionary)


def _values(column: Column, sort: Sort) -> list[Any]:
    if sort in (Sort.SYMBOL, Sort.DATE) or pa.types.is_integer(column.type):
        return column.to_pylist()  # type: ignore[no-any-return]
    convert = canonical if sort == Sort.NUMBER else String if sort == Sort.STRING else read_spelling
    encoded = _encoded(column)
    distinct = [*map(convert, encoded.dictionary.to_pylist())]
    return [*map(distinct.__getitem__, encoded.indices.to_pylist())]


def _kind(column: Column, sort: Sort) -> Kind:
    if not len(column):
        return NOTHING
    if sort == Sort.ANY:
        return of_values(_values(pc.unique(column), sort))
    if sort != Sort.NUMBER:
        return of_sorts(sort)
    extremes = pc.min_max(column).as_py()
    places = 0
    if pa.types.is_decimal(column.type):
        # A type may have far more places than the values use, and a product has those of both its factors.
        places = next((n for n in range(column.type.scale) if _has_places(column, n)), max(column.type.scale, 0))
    return bounded(DECIMALS if places else Sort.INTEGER, extremes["min"], extremes["max"], places)


def _has_places(column: Column, places: int) -> bool:
    try:
        for sample in (column[:100], column):
            sample.cast(pa.decimal128(MOST_DIGITS, places))
    except pa.ArrowInvalid:
        return False
    return True


def shown(column: Column, sort: Sort) -> Column:
    """Each value as `.clp` spells it."""
    if sort in Sort.NUMBER:
        return _shown_decimals(column) if pa.types.is_decimal(column.type) and column.type.scale else column.cast(TEXT)
    if sort == Sort.DATE:
        return column.cast(TEXT)
    if sort == Sort.STRING:
        return _quoted(column, '"')
    if sort == Sort.SYMBOL and pc.all(pc.string_is_ascii(column), min_count=0).as_py():
        if pc.all(pc.ascii_is_alnum(column)).as_py() and pc.min(column).as_py() >= "A":  # far faster than a pattern
            return column
        bare = pc.match_substring_regex(column, f"^{BARE}$")
        return column if pc.all(bare, min_count=0).as_py() else pc.if_else(bare, column, _quoted(column, "'"))
    encoded = _encoded(column)  # only Python knows which characters it takes for letters
    return texts([*map(show, _values(encoded.dictionary, sort))]).take(encoded.indices)


def _quoted(column: Column, mark: str) -> Column:
    for character in "\\\n\t\r" + mark:
        column = pc.replace_substring(column, character, quote(character, mark)[1:-1])
    return concatenate(mark, column, mark)


def _shown_decimals(column: Column) -> Column:
    """Arrow's own cast writes a small number with an exponent."""
    places = column.type.scale
    signed = whole(column).view(pa.decimal128(MOST_DIGITS, 0)).cast(TEXT)
    digits = pc.ascii_lpad(pc.ascii_ltrim(signed, "-"), places + 1, "0")
    number = pc.ascii_rtrim(pc.ascii_rtrim(pc.binary_replace_slice(digits, -places, -places, "."), "0"), ".")
    return pc.if_else(pc.starts_with(signed, "-"), concatenate("-", number), number)
