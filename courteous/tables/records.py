"""Tables that are Python objects: rows, dicts, dataclasses and named tuples."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from operator import attrgetter, itemgetter
from typing import Any

from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.runtime.conversion import Compound
from courteous.compiler.source import Place
from courteous.tables.cells import Style
from courteous.tables.fields import fold
from courteous.tables.grid import Grid, plural

RowPlace = Callable[[int], Place]


def as_record(row: Any) -> Mapping[Any, Any] | None:
    """A row's cells by name, if it names them."""
    if isinstance(row, Mapping):
        return row
    if is_dataclass(row):
        return {field.name: getattr(row, field.name) for field in fields(row)}
    if hasattr(row, "_asdict"):
        return row._asdict()  # type: ignore[no-any-return]
    return dict(row) if hasattr(row, "keys") or hasattr(row, "model_fields_set") else None  # sqlite3, pydantic


def read_objects(source: Any, file: str, style: Style, place: RowPlace | None = None) -> Grid:
    """`source` lists rows; or it is one record, or a mapping from names to columns."""
    at = place or (lambda row: Place(file, row + 1))
    if isinstance(source, Mapping) and all(isinstance(column, list | tuple) for column in source.values()):
        lengths = {len(column) for column in source.values()}
        if len(lengths) > 1:
            raise InputError("these columns differ in length", Place(file))
        return Grid(
            [*map(str, source)] or None,
            [*source.values()],
            max(lengths, default=0),
            style,
            lambda row, _: at(row),
            Place(file),
        )
    if type(source) is not list and as_record(source) is not None:
        source = [source]
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(
            f"a table cannot be made of this {type(source).__name__}",
            Place(file),
            "give a list of rows, a frame or a path",
        )
    rows = source.tolist() if hasattr(source, "tolist") else [*source]
    types = set(map(type, rows))
    names = None
    if types <= {tuple, list} or as_record(rows[0]) is None:
        columns = _positional(rows if types <= {tuple, list} else [*map(_as_row, rows)], at)
    elif len(types) == 1 and is_dataclass(rows[0]):
        names = [field.name for field in fields(rows[0])]
        columns = [[*map(attrgetter(name), rows)] for name in names]
    else:
        names, columns = _named(rows if types == {dict} else [*map(as_record, rows)], at)
    return Grid(names, columns, len(rows), style, lambda row, _: at(row), Place(file))


def _as_row(row: Any) -> Sequence[Any]:
    """A lone value is a row of one column."""
    return row if isinstance(row, tuple | list) and not isinstance(row, Compound) else (row,)


def _positional(rows: Sequence[Sequence[Any]], at: RowPlace) -> list[list[Any]]:
    width = len(rows[0]) if rows else 0
    if len(set(map(len, rows))) > 1:
        number, row = next((number, row) for number, row in enumerate(rows) if len(row) != width)
        raise InputError(f"this row has {plural(len(row), 'cell')}, but the first has {width}", at(number))
    return [[*map(itemgetter(column), rows)] for column in range(width)]


def _named(records: Sequence[Any], at: RowPlace) -> tuple[list[str], list[list[Any]]]:
    if None in records:
        raise InputError("this row does not name its cells, as the first does", at(records.index(None)))
    keys = records[0].keys()
    if all(record.keys() == keys for record in records):
        return [*map(str, keys)], [[*map(itemgetter(key), records)] for key in keys]
    spelt = {key: fold(str(key)) for key in dict.fromkeys(key for record in records for key in record)}
    names = {folded: str(key) for key, folded in reversed(spelt.items())}
    columns: dict[str, list[Any]] = {folded: [None] * len(records) for folded in spelt.values()}
    checked = set()
    for number, record in enumerate(records):
        if (listed := tuple(record)) not in checked:
            checked.add(listed)
            _refuse_misspelt([*map(str, keys)], [*map(str, listed)], at, number)
        for key, cell in record.items():
            columns[spelt[key]][number] = cell
    return [names[folded] for folded in columns], [*columns.values()]


def _refuse_misspelt(first: Sequence[str], keys: Sequence[str], at: RowPlace, number: int) -> None:
    """A key that is left out is an empty cell, unless the record has a near miss for it."""
    expected, present = {*map(fold, first)}, {*map(fold, keys)}
    if len(present) < len(keys):
        raise InputError("two keys of this record name the same column", at(number))
    missing = [key for key in first if fold(key) not in present]
    for key in keys if missing else ():
        if fold(key) not in expected and (hint := did_you_mean(key, missing)):
            raise InputError(f"this record has {key}, which the first record does not", at(number), hint)
