"""Reads each kind of source."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from courteous.compiler.errors import InputError, LimitError, diagnostic
from courteous.compiler.files import read_bytes
from courteous.compiler.source import Place
from courteous.compiler.table import Table
from courteous.settings import Settings
from courteous.tables.cells import Style
from courteous.tables.checks import Loaded, refuse_wrong_kinds
from courteous.tables.delimited import read_delimited
from courteous.tables.fields import Shape, fold
from courteous.tables.grid import Grid, Located, bind, to_table
from courteous.tables.json_files import JsonFile, JsonRows
from courteous.tables.records import read_objects
from courteous.tables.totals import without_totals

if TYPE_CHECKING:
    from courteous.tables.schema import Schema

_JSON_LINES = (".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_FILE_SHARE = 4  # a file may take this part of the memory limit


class Source(NamedTuple):
    name: str
    content: Any
    named_by_file: bool = False
    only_declared: bool = False  # it is an `input` line in a file of plain facts

    @property
    def path(self) -> Path | None:
        return Path(self.content) if isinstance(self.content, str | PathLike) else None

    @property
    def size(self) -> int:
        with suppress(OSError, ValueError):
            return self.path.stat().st_size if self.path else 0
        return 0

    @property
    def is_parquet(self) -> bool:
        return self.path is not None and (self.path.suffix.lower() in _PARQUET or self.path.is_dir())


def loaded(grid: Grid, shapes: Sequence[Shape]) -> Loaded:
    return Loaded(*to_table(grid, shapes), grid.heading if grid.header_assumed else None)


def read_value(content: Any, shapes: Sequence[Shape], style: Style) -> Loaded:
    """A table that is given as a Python object."""
    label = f"<table {shapes[0].name}>"
    if isinstance(content, Table):
        return _existing(content, shapes, label)
    kind = type(content).__name__
    if kind == "LazyFrame":
        content = content.collect()
    if hasattr(content, "__arrow_c_stream__") and kind not in ("Series", "ChunkedArray"):
        from courteous.tables.frames import read_frame

        return loaded(read_frame(content, label, style), shapes)
    rows = content.to_pylist() if hasattr(content, "to_pylist") else [*content] if kind == "Series" else content
    return loaded(read_objects(rows, label, style._replace(has_dates=type(content) is not JsonRows)), shapes)


def _existing(table: Table, shapes: Sequence[Shape], label: str) -> Loaded:
    shape, _ = bind(None, table.arity, shapes, Place(label))
    refuse_wrong_kinds(shape, table, [field.kind for field in shape.fields], table.locate)
    if isinstance(table, Located):
        return Loaded(shape, table)
    located = Located(table.arity, table.rows)
    located.names, located.kinds = table.names, table.kinds
    located.place = lambda row: table.locate([*table.rows][row]) or Place(label, row + 1)
    return Loaded(shape, located)


def read_file(source: Source, schema: "Schema", settings: Settings, arrow: bool) -> Iterator[Loaded]:
    """A workbook or a JSON object whose own name is no predicate's may hold several tables, each under its name."""
    file = str(source.content)
    path, name, style = Path(file), source.name, schema.style
    suffix = path.suffix.lower()
    several = source.named_by_file and not schema.predicates_named(name)
    if source.is_parquet:
        from courteous.tables.frames import read_parquet

        shapes = schema.shapes(name, Place(file))
        wanted = {fold(field.name) for shape in shapes for field in shape.fields} if shapes[0].declared else None
        yield loaded(read_parquet(path, wanted, style, settings.max_memory), shapes)
        return
    limit = settings.max_memory // _FILE_SHARE
    if source.size > limit:
        raise LimitError(f"this file is larger than the limit of {limit >> 20} MB", Place(file), "raise --max-memory")
    data = read_bytes(file, source.size or min(limit, 1 << 30))
    if suffix in _WORKBOOKS:
        from courteous.tables.sheets import Workbook

        book = Workbook(data, file, settings.max_memory)
        names = {title: each for title in book.titles if several and (each := schema.table_called(title))}
        for title in [title for title in book.titles if names and title not in names and not book.is_empty(title)]:
            settings.report(
                diagnostic(f"no rule mentions the sheet {title}, so it is not read", Place(file), "", "warning")
            )
        for title, each in (names or {name: name}).items():
            shapes = schema.shapes(each, Place(file))
            grid = book.grid(title, shapes, style, settings.header)
            yield loaded(without_totals(grid, shapes, settings.report), shapes)
    elif suffix in (".json", *_JSON_LINES):
        document = JsonFile(data, file, suffix in _JSON_LINES)
        if suffix == ".json" and not document.values:
            raise InputError("this file is empty", Place(file), "a table with no rows is []")
        if not document.values:  # as JSON Lines has no rows, and as a failed export leaves
            settings.report(diagnostic("this file is empty, so its table has no rows", Place(file), "", "warning"))
        tables = document.whole if several and isinstance(document.whole, dict) else {}
        for each in tables if tables and all(isinstance(rows, list) for rows in tables.values()) else [name]:
            shapes = schema.shapes(each, Place(file))
            yield loaded(document.grid(each, style), shapes)
    else:
        shapes = schema.shapes(name, Place(file))
        if data.startswith((b"PK\x03\x04", b"PAR1\x15", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")):
            hint = "name a workbook .xlsx and a Parquet file .parquet, and unpack an archive"
            raise InputError("this file is not text", Place(file), hint)
        grid = read_delimited(data, file, shapes, style, settings.header, arrow)
        yield loaded(without_totals(grid, shapes, settings.report), shapes)
