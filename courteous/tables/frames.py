"""Parquet, and the frames of pandas, polars and Arrow. Only pyarrow is imported."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.source import Place
from courteous.tables.cells import Style
from courteous.tables.fields import fold
from courteous.tables.grid import Grid


def read_frame(frame: Any, file: str, style: Style) -> Grid:
    if type(frame).__module__.startswith("pandas"):
        if any(name is not None for name in frame.index.names):
            frame = frame.reset_index()
        unnamed = [*frame.columns] == [*range(frame.shape[1])]
        columns = [_pandas_column(column) for _, column in frame.items()]
        return _grid(None if unnamed else [*map(str, frame.columns)], columns, len(frame), file, style)
    try:
        table = frame if isinstance(frame, pa.Table) else pa.RecordBatchReader.from_stream(frame).read_all()
    except pa.ArrowException as error:
        raise InputError(f"cannot read this frame: {error}", Place(file)) from None
    return _grid(table.column_names, table.columns, table.num_rows, file, style)


def _pandas_column(column: Any) -> Any:
    """Arrow would make floats of a column of objects that holds both floats and large integers."""
    if column.dtype != object:
        return pa.array(column, from_pandas=True)
    return [None if missing else cell for cell, missing in zip(column, column.isna(), strict=True)]


def read_parquet(path: Path, wanted: set[str] | None, style: Style, max_memory: int) -> Grid:
    """A file, or a folder of them as Spark writes. Only the columns whose folded names are `wanted` are loaded."""
    from pyarrow import parquet

    paths = sorted(each for each in path.rglob("*.parquet") if each.is_file()) if path.is_dir() else [path]
    if not paths or any("=" in str(each.relative_to(path).parent) for each in paths):
        hint = "a folder is read as the parts of one Parquet table, which may not be partitioned by a column"
        raise InputError("this folder does not hold plain Parquet files", Place(str(path)), hint)
    try:
        files = [*map(parquet.ParquetFile, paths)]
        names = [name for name in files[0].schema_arrow.names if not name.startswith("__index_level_")]
        if wanted and wanted <= {*map(fold, names)}:
            names = [name for name in names if fold(name) in wanted]
        if sum(file.metadata.num_rows for file in files) * len(names) * 8 > max_memory:
            raise LimitError("this table is too large for the memory limit", Place(str(path)), "raise --max-memory")
        table = pa.concat_tables([file.read(names) for file in files], promote_options="permissive")
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"cannot read this as Parquet: {error}", Place(str(path))) from None
    return read_frame(table, str(path), style)


def _grid(names: list[str] | None, columns: list[Any], length: int, file: str, style: Style) -> Grid:
    return Grid(names, columns, length, style, lambda row, _: Place(file, row + 1), Place(file))
