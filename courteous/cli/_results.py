"""How `run` and `query` deliver what they find."""

from collections.abc import Callable
from pathlib import Path

import click

from courteous.backends import registry
from courteous.cli._options import Job, output_option, stacked
from courteous.cli._output import refuse_overwriting, report, write
from courteous.compiler.errors import InputError
from courteous.results import Answers, Conclusions, conflict_summary

_FORMATS = ("text", "json", "csv", "xlsx", "parquet")
_NOT_WRITTEN = ("xls", "ods", "tsv", "jsonl", "ndjson")

result_options = stacked(
    click.option("--format", type=click.Choice(_FORMATS), help="By default text, or what the -o file's name says."),
    output_option,
)


def deliver(job: Job, solve: Callable[[], Conclusions | Answers], format: str | None, output: str | None) -> None:
    extension = Path(output or "").suffix.lower().removeprefix(".")
    if not format and extension in _NOT_WRITTEN:
        raise click.UsageError(f"cannot write .{extension}: name the file .csv, .xlsx, .json or .parquet")
    format = format or (extension if extension in _FORMATS else "text")
    path = None if output == "-" else output
    if format in ("xlsx", "parquet") and not path:
        raise click.UsageError(f"--format {format} needs -o FILE")
    if path:
        refuse_overwriting(path)
    result = solve()
    with job.settings.phase("writing"):
        if format == "parquet" and path:
            _write_parquet(result, path)
        elif format == "xlsx" and path:
            result.to_xlsx(path)
        elif format == "csv":
            text = result.to_csv()
            # Without the mark, Excel reads UTF-8 as Windows-1252.
            write("\ufeff" + text if path and not text.isascii() else text, path)
        elif format == "json":
            write(result.to_json(), path)
        else:
            write(result.printed() if isinstance(result, Conclusions) else str(result), path)
    if result.conflicts:
        report(conflict_summary(result.conflicts))


def _write_parquet(result: Conclusions | Answers, path: str) -> None:
    from courteous.writing.arrow import write_parquet
    from courteous.writing.documents import parts_of

    parts = parts_of(result)
    if len(parts) != 1:
        found = ", ".join(part.label for part in parts) or "none"
        hint = "pick one with --show, or with `courteous query`; or use --format csv or json"
        raise InputError(f"a Parquet file holds one relation, and this result has these: {found}", hint=hint)
    # A cluster writes its own, which need not fit on this machine.
    getattr(registry.backend(result.engine), "write_parquet", write_parquet)(parts[0].table, parts[0].names, path)
