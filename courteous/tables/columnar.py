"""Columns that Arrow holds: a large CSV's, a Parquet file's or a frame's.

Arrow converts a column only after proving that every cell is of a plain form. Otherwise the column's distinct
cells go through the general rules, so that a table reads the same at any size.
"""

import re
from collections.abc import Callable, Collection, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from courteous.backends.arrow import (
    TEXT,
    ArrowTable,
    Column,
    by_slices,
    chained,
    constant,
    one_text,
    texts,
    to_arrow,
    whole,
)
from courteous.backends.sql.operands import MOST_DIGITS
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import Row
from courteous.compiler.source import Place
from courteous.compiler.syntax.tokens import DATE
from courteous.compiler.table import Table
from courteous.tables.cells import CellError, ColumnReader, Style, is_blank
from courteous.tables.columns import BadRowError, read_column
from courteous.tables.fields import Field
from courteous.tables.grid import Located
from courteous.tables.layout import Layout
from courteous.tables.likeness import loosely
from courteous.tables.spellings import INTEGER, PLAIN_NUMBER, TIDY

_SAMPLE = 2000
_MOST_SCANS = 100
_PADDING = " \t\xa0\ufeff"
Typed = tuple[Column, Sort]


class LocatedArrow(ArrowTable, Located):
    _scans = 0

    def locate(self, row: Row) -> Place | None:
        """A few rows are found by a scan, and more by an index."""
        self._scans += 1
        cells = zip(self.data.columns, self.sorts, row, strict=True)
        keys = [
            (column, str(value)) for column, sort, value in cells if sort != Sort.ANY and type(value) is not Decimal
        ]
        if self._scans > _MOST_SCANS or not keys:
            return super().locate(row)
        try:
            matches = reduce(pc.and_, (pc.equal(column, constant(text, column.type)) for column, text in keys))
        except pa.ArrowInvalid:
            return None
        numbers = pc.indices_nonzero(matches)
        rows = [*ArrowTable(self.data.take(numbers), self.sorts).rows]
        return self.place(numbers[rows.index(row)].as_py()) if row in rows else None

    def repeated(self) -> tuple[int, int] | None:
        if len(firsts := self.first_occurrences()) == len(self):
            self.is_distinct = True
            return None
        later = next((number for number, first in enumerate(firsts.to_pylist()) if number != first), len(firsts))
        rows = [*ArrowTable(self.data[: later + 1], self.sorts).rows]
        return rows.index(rows[later]), later

    def values(self, column: int) -> set[Any]:
        return set(self._as_python(self.data[column].unique(), column))

    def values_like(self, column: int, spellings: Collection[str]) -> set[Any]:
        cells = self.data[column]
        if self.sorts[column] in Sort.TEXT:
            cores = _core(texts(spellings))
            cells = cells.filter(by_slices(lambda some: pc.or_(_is_unusual(some), pc.is_in(_core(some), cores)), cells))
        return set(self._as_python(cells.unique(), column)) if len(cells) else set()

    def first_values(self, column: int, count: int) -> Sequence[Any]:
        return self._as_python(self.data[column][:count], column)

    def all_match(self, column: int, pattern: str) -> bool:
        return _all(by_slices(partial(_matching, pattern=pattern), self.data[column]))

    def _as_python(self, cells: Column, column: int) -> Sequence[Any]:
        return ArrowTable(pa.Table.from_arrays([cells], ["c"]), [self.sorts[column]]).columns[0]

    def among(self, column: int, wanted: Set[str]) -> set[str]:
        if self.sorts[column] not in Sort.TEXT:
            return super().among(column, wanted) if self.sorts[column] == Sort.ANY else set()
        cells = self.data[column]
        return set(cells.filter(pc.is_in(cells, texts(wanted).cast(cells.type))).unique().to_pylist())


def _is_unusual(cells: Column) -> Column:
    return pc.or_(pc.invert(pc.ascii_is_printable(cells)), pc.match_substring(cells, "  "))


def _core(cells: Column) -> Column:
    """Texts that are loosely the same have one core, unless they are unusual."""
    return pc.ascii_rtrim(pc.ascii_ltrim(pc.ascii_lower(cells), " 0"), " .")


def confusable(columns: Sequence[Column]) -> set[str]:
    """At least those of these columns' texts that are loosely the same as another of them."""
    distinct = chained(column.cast(TEXT) for column in columns).unique()
    is_unusual = _is_unusual(distinct)
    usual, unusual = distinct.filter(pc.invert(is_unusual)), distinct.filter(is_unusual)
    cores = _core(chained([usual, texts([*map(loosely, unusual.to_pylist())])]))
    counts = cores.value_counts()
    shared = counts.field("values").filter(pc.greater(counts.field("counts"), constant("1", pa.int64())))
    return set(chained([usual, unusual]).filter(pc.is_in(cores, shared)).to_pylist())


def arrow_table(read: Callable[..., Typed], width: int) -> Located:
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns, sorts = zip(*pool.map(partial(read, reader=read_arrow_column), range(width)), strict=True)
    return LocatedArrow(pa.Table.from_arrays(columns, [f"c{number + 1}" for number in range(width)]), sorts)


def concatenated(tables: Sequence[Table]) -> Located | None:
    """The rows of all, if their columns are alike."""
    parts = [to_arrow(table) for table in tables if len(table)]
    if len({part.sorts for part in parts}) != 1:
        return None
    types = zip(*(part.data.schema.types for part in parts), strict=True)
    schema = pa.schema([(f"c{number + 1}", _common_type(each)) for number, each in enumerate(types)])
    try:
        return LocatedArrow(pa.concat_tables([part.numbered().cast(schema) for part in parts]), parts[0].sorts)
    except pa.ArrowInvalid:
        return None


def _common_type(types: Sequence[pa.DataType]) -> pa.DataType:
    places = [each.scale for each in types if pa.types.is_decimal(each)]
    return pa.decimal128(MOST_DIGITS, max(places)) if places else types[0]


def split_with_arrow(body: memoryview, quoted: bool, delimiter: str, width: int, layout: Layout) -> list[Column] | None:
    """The columns of text, without empty rows, if the quoting is regular and every other line is a row of data."""
    from pyarrow import csv

    # Arrow reads on past a quote that is missing or out of place.
    cell = f'(?:"(?:[^"]|"")*"| *(?:[^" \n{delimiter}][^\n{delimiter}]*)?)'
    if quoted and not _all(_matching(one_text(body), f"{cell}(?:[\n{delimiter}]{cell})*")):
        return None
    names = [*map(str, range(width))]
    try:
        columns: list[Column] = csv.read_csv(
            pa.py_buffer(body),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted),
            csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        ).columns
    except pa.ArrowInvalid:
        return None
    start = layout.repeat_start
    if start is not None and _any(pc.equal(pc.utf8_trim(columns[0], _PADDING), constant(start))):
        return None
    return _without_empty_rows(columns)


def _without_empty_rows(columns: list[Column]) -> list[Column] | None:
    filled = pc.ascii_is_alnum(columns[0])
    for column in columns:
        if _all(filled):
            return columns
        filled = pc.or_(filled, pc.match_substring_regex(column, r"[\pL\pN\pP\pS]"))
    others = pc.invert(filled)
    if not all(is_blank(cell) for column in columns for cell in column.filter(others).unique().to_pylist()):
        return None
    return [column.filter(filled) for column in columns]


def _all(truths: Column) -> bool:
    return bool(pc.all(truths, min_count=0).as_py())


def _any(truths: Column) -> bool:
    return bool(pc.any(truths, min_count=0).as_py())


def _matching(column: Column, pattern: str) -> Column:
    return pc.match_substring_regex(column, f"^(?:{pattern})$")


def read_arrow_column(cells: Any, field: Field, style: Style) -> Typed:
    if isinstance(cells, Sequence) or pa.types.is_nested(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        return _general(cells if isinstance(cells, Sequence) else cells.to_pylist(), field, style)
    if pa.types.is_dictionary(cells.type):
        return read_arrow_column(_decoded(cells), field, style)
    if pa.types.is_string(cells.type) or pa.types.is_string_view(cells.type):
        cells = cells.cast(TEXT)
    if not len(cells) or pa.types.is_null(cells.type):
        return _general(cells.to_pylist(), field, style)
    varied = len(cells[:_SAMPLE].unique()) > _SAMPLE * 0.9
    if (
        (varied or cells.type != TEXT)
        and not pa.types.is_floating(cells.type)
        and (plain := _plain(cells, field, style))
    ):
        return plain
    encoded = pc.dictionary_encode(whole(cells), null_encoding="encode")
    try:
        values, sort = _plain(encoded.dictionary, field, style) or _general(_objects(encoded.dictionary), field, style)
    except BadRowError as bad:
        raise BadRowError(encoded.indices.to_pylist().index(bad.row), bad.cause) from None
    return values.take(encoded.indices), sort


def joined(parts: Sequence[Column]) -> Column:
    return pa.concat_arrays([*map(whole, parts)])


def has_empty(cells: Column) -> bool:
    return bool(pc.min(pc.binary_length(cells)).as_py() == 0)


def _decoded(cells: Column) -> Column:
    cells = whole(cells)
    values = cells.dictionary
    return (values.cast(TEXT) if pa.types.is_string_view(values.type) else values).take(cells.indices)


def _objects(cells: Column) -> list[Any]:
    if pa.types.is_floating(cells.type):  # its shortest spelling, so that a float32's 19.9 stays 19.9
        return [text and Decimal(text) for text in cells.cast(TEXT).to_pylist()]
    try:
        return cells.to_pylist()  # type: ignore[no-any-return]
    except (ValueError, OverflowError) as error:
        raise BadRowError(0, CellError(f"a value from here on is out of range: {error}")) from None


def _general(cells: Sequence[Any], field: Field, style: Style) -> Typed:
    table = to_arrow(Table.of_columns([read_column(cells, field, style)[0]]))
    return table.data[0], table.sorts[0]


def _plain(cells: Column, field: Field, style: Style) -> Typed | None:
    """The column converted by Arrow alone, if that is sure to agree with the general rules."""
    if cells.null_count:
        return None
    of_type = cells.type
    numeric = field.takes_numbers
    with suppress(pa.ArrowInvalid):
        if of_type == TEXT:
            return _plain_text(cells, ColumnReader(field, style))
        if numeric and pa.types.is_integer(of_type):
            return cells.cast(pa.int64()), Sort.NUMBER
        if numeric and pa.types.is_decimal(of_type) and 0 <= of_type.scale < MOST_DIGITS:
            return cells.cast(pa.decimal128(MOST_DIGITS, of_type.scale)), Sort.NUMBER
        if numeric and pa.types.is_floating(of_type):
            return _numbers(cells.cast(TEXT))
        if pa.types.is_integer(of_type) and field.expects == Sort.TEXT and field.text != Sort.TEXT:
            return cells.cast(TEXT), field.text
        if pa.types.is_date32(of_type) and field.expects != Sort.TEXT and field.type != "number":
            return _dates(cells)
    return None


def _plain_text(cells: Column, reader: ColumnReader) -> Typed | None:
    first = cells[0].as_py()
    if reader.may_be_all_text(first):
        return (cells, reader.field.text) if _are_own_text(cells, reader) else None
    if reader.reads_dates and re.fullmatch(DATE, first):
        return _dates(cells.cast(pa.date32())) if _all(_matching(cells, DATE)) else None
    return _written_numbers(cells, reader) if reader.reads_numbers else None


def _written_numbers(cells: Column, reader: ColumnReader) -> Typed | None:
    if (not _any(pc.match_substring(cells, ".")) or reader.point_is_decimal) and (plain := _numbers(cells)):
        return plain
    form = reader.amount_form(cells[:_SAMPLE].to_pylist())
    if not (form and _all(_matching(cells, form.pattern))):
        return None
    for old, new in form.replacements:
        cells = pc.replace_substring(cells, old, new)
    return _numbers(cells)


def _are_own_text(cells: Column, reader: ColumnReader) -> bool:
    if _all(pc.ascii_is_alnum(cells)) and not _any(pc.ascii_is_decimal(cells)):
        return True
    doubtful = pc.or_(pc.invert(_matching(cells, TIDY)), _matching(cells, reader.doubtful))
    same = str if reader.field.text == Sort.SYMBOL else str.encode
    with suppress(CellError):
        return all(reader.value(cell) == same(cell) for cell in cells.filter(doubtful).unique().to_pylist())
    return False


def _numbers(cells: Column) -> Typed | None:
    if not re.fullmatch(PLAIN_NUMBER, cells[0].as_py()):
        return None
    if re.fullmatch(INTEGER, cells[0].as_py()) and _all(_matching(cells, INTEGER)):
        return cells.cast(pa.int64()), Sort.NUMBER
    # Arrow does not always notice a decimal that is too long for its type.
    if not _all(_matching(cells, PLAIN_NUMBER)) or pc.max(pc.binary_length(cells)).as_py() > MOST_DIGITS // 2:
        return None
    points = pc.binary_length(pc.ascii_ltrim(cells, "-0123456789"))
    return cells.cast(pa.decimal128(MOST_DIGITS, max(pc.max(points).as_py() - 1, 0))), Sort.NUMBER


def _dates(cells: Column) -> Typed | None:
    with suppress(ValueError, OverflowError):
        pc.min_max(cells).as_py()  # Arrow has years that Python lacks
        return cells, Sort.DATE
    return None
