"""The tables of one call of a prepared query.

Each table gets a small generated function that passes the usual cells at once. Whatever that function cannot
vouch for is read again by the general rules, which give the same rows or say what is wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache
from operator import itemgetter
from os import PathLike
from typing import TYPE_CHECKING, Any

from courteous.compiler.errors import InputError
from courteous.compiler.runtime.conversion import to_value
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import Row, String, ValueTooLargeError
from courteous.compiler.syntax.tree import Literal, Predicate, Var
from courteous.compiler.syntax.walk import find
from courteous.tables.cells import CellError, ColumnReader, Style
from courteous.tables.checks import refuse_repeats
from courteous.tables.fields import Field, Shape
from courteous.tables.grid import bind
from courteous.tables.json_files import JsonRows
from courteous.tables.likeness import HINT
from courteous.tables.records import as_record
from courteous.tables.sources import read_value

if TYPE_CHECKING:
    from courteous.queries import Query
    from courteous.tables.schema import Schema

CaseReader = Callable[[Mapping[str, Any], Sequence[Any]], list[Collection[Row]]]
RowReader = Callable[[Any], list[Row]]

_READER = """
def read(rows):
    if type(rows) is not {container}:
        return otherwise(rows)
    found = []
    try:
        for row in rows:
            [{cells}] = row if type(row) is tuple else listed(row, rows)
            found.append(({values}))
    except (CellError, InputError, ValueError, ValueTooLargeError):
        return general(rows)
    return {result}
"""


def case_reader(
    schema: Schema, accepted: Collection[Predicate], wanted: Sequence[Predicate], query: Query | None
) -> CaseReader:
    slots = {predicate: number for number, predicate in enumerate(wanted)}
    shapes: dict[str, list[Shape]] = {}
    for shape in map(schema.shape, accepted):
        shapes.setdefault(shape.name, []).append(shape)
    # A table that the query does not need is checked all the same, and then goes to a slot that is dropped.
    readers = {
        name: (slots.get(shape.predicate, -1), _spelt_alike(_row_reader(shape, schema.style), shape, schema))
        for name, (shape, *others) in shapes.items()
        if not others
    }
    required = {predicate.name: predicate for predicate in schema.required if predicate in accepted}
    required_names = required.keys()
    empty: list[Collection[Row]] = [()] * (len(wanted) + 1)
    parameters = slots.get(query.parameters, -1) if query and query.parameters else -1
    read_values = _parameter_reader(schema, query) if query else tuple

    def unusual(name: str, rows: Any) -> tuple[int, Collection[Row]]:
        if name not in shapes:
            schema.shapes(str(name))
            hint = "give it to `prepare` or to each call, not both; if rules also conclude it, declare it with `input`"
            raise InputError(f"a call cannot supply the table {name}", hint=hint)
        shape, table, _ = read_value(_no_path(name, rows), shapes[name], schema.style)
        refuse_repeats(shape, table)
        return slots.get(shape.predicate, -1), _spelt_alike(list, shape, schema)(table.rows)

    def read(facts: Mapping[str, Any], values: Sequence[Any]) -> list[Collection[Row]]:
        relations = empty.copy()
        for name, rows in facts.items():
            if name in readers:
                slot, reader = readers[name]
                relations[slot] = reader(rows)
            else:
                slot, relation = unusual(name, rows)
                relations[slot] = relation
        if required and not facts.keys() >= required_names:
            raise InputError.of(schema.not_supplied(p) for name, p in required.items() if name not in facts)
        if values:
            relations[parameters] = [read_values(values)]
        del relations[-1]
        return relations

    return read


def _spelt_alike(reader: RowReader, shape: Shape, schema: Schema) -> RowReader:
    """The reader, refusing `Gold` where the rules, or a table that they were prepared with, have `gold`."""
    vocabularies = enumerate(map(schema.vocabulary, shape.fields))
    checked = [(number, vocabulary.values, vocabulary) for number, vocabulary in vocabularies if vocabulary.values]

    def read(rows: Any) -> list[Row]:
        found = reader(rows)
        for number, known, vocabulary in checked:
            for row in found:
                if row[number] not in known and (fault := vocabulary.fault(row[number])):
                    raise InputError(f"column {shape.fields[number].name} of {shape.name}: {fault}", hint=HINT)
        return found

    return read if checked else reader


def _no_path(name: str, rows: Any) -> Any:
    if isinstance(rows, str | PathLike):
        raise InputError(f"a call takes the rows of {name}, not a path", hint="give files to `prepare`")
    return rows


def _parameter_reader(schema: Schema, query: Query) -> Callable[[Sequence[Any]], Row]:
    given = [use.args for use in find(Literal, query.rule.body) if use.predicate == query.parameters]
    fields = schema.shape(query.parameters).fields if query.parameters else ()
    readers = [(ColumnReader(field, schema.style).value, schema.vocabulary(field)) for field in fields]

    def read(values: Sequence[Any]) -> Row:
        row: list[Any] = []
        try:
            for (reader, vocabulary), given_value in zip(readers, values, strict=True):
                value = reader(given_value)
                if vocabulary.values and (fault := vocabulary.fault(value)):
                    raise CellError(fault, HINT)
                row.append(value)
        except CellError as error:
            raise InputError(f"?{find(Var, given[0])[len(row)].name}: {error}", None, error.hint, error.notes) from None
        return tuple(row)

    return read


def _row_reader(shape: Shape, style: Style, container: type = list) -> RowReader:
    def general(rows: Any) -> Collection[Row]:
        _, table, _ = read_value(_no_path(shape.name, rows), [shape], style)
        refuse_repeats(shape, table)
        return table.rows

    @cache
    def reader_for(other: type) -> RowReader:
        return _row_reader(shape, style._replace(has_dates=other is not JsonRows), other)

    def otherwise(rows: Any) -> Collection[Row]:
        other: type = type(rows)
        return reader_for(other)(rows) if other in (tuple, set, JsonRows) else general(rows)

    @lru_cache(64)
    def picker(keys: tuple[Any, ...]) -> Callable[[Any], Sequence[Any]]:
        picked = [keys[number] for number in bind([*map(str, keys)], len(keys), [shape], None)[1]]
        return itemgetter(*picked) if len(picked) > 1 else lambda record: [record[key] for key in picked]

    def listed(row: Any, rows: Collection[Any]) -> Sequence[Any]:
        if type(row) is list:
            return row
        if type(row) in (str, int):
            return (row,)
        record = row if type(row) is dict else as_record(row)
        if record is None or not (shape.declared or len(rows) == 1):
            raise ValueError
        return picker(tuple(record))(record)

    cells = [f"cell{number}" for number in range(len(shape.fields))]
    scope: dict[str, Any] = {
        f"read_{cell}": ColumnReader(field, style, _whole_column).value
        for cell, field in zip(cells, shape.fields, strict=True)
    }
    scope |= {"general": general, "otherwise": otherwise, "listed": listed, container.__name__: container}
    scope |= {
        each.__name__: each for each in (CellError, InputError, ValueTooLargeError, Decimal, String, date, to_value)
    }
    source = _READER.format(
        container=container.__name__,
        cells=", ".join(cells),
        values="".join(
            f"{_shortcuts(cell, field, style)}read_{cell}({cell}), "
            for cell, field in zip(cells, shape.fields, strict=True)
        ),
        result="found if len(found) < 2 or len(set(found)) == len(found) else general(rows)"
        if shape.counted
        else "found",
    )
    exec(source, scope)
    return scope["read"]  # type: ignore[no-any-return]


def _whole_column() -> Sequence[str]:
    """How a number or a date is spelt may depend on the rest of its column."""
    raise CellError("this cell cannot be read alone")


def _shortcuts(cell: str, field: Field, style: Style) -> str:
    """The start of a conditional expression, for the cells that are plainly their own values."""
    number = f"{cell} if type({cell}) is int and -10**18 < {cell} < 10**18 else "
    number += f"to_value({cell}) if type({cell}) is Decimal or type({cell}) is float else "
    day = f"{cell} if type({cell}) is date else "
    if field.type in ("number", "date"):
        return number if field.type == "number" else day
    text = cell if field.text == Sort.SYMBOL else f"String({cell})"
    plain = f"{cell}.isprintable() and {cell}" if style.has_dates else f"{cell}.isidentifier()"
    word = f"{text} if type({cell}) is str and {cell}.isascii() and {plain} else " * (field.text != Sort.TEXT)
    return {Sort.TEXT: word, Sort.NUMBER: number, Sort.DATE: day}.get(field.expects, word + number)
