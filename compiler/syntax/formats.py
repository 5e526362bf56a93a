"""The rule formats, by name and by file extension."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from courteous.compiler.errors import Diagnostic, InputError, LimitError, did_you_mean
from courteous.compiler.files import decode, read_bytes
from courteous.compiler.limits import MAX_DOCUMENT_BYTES
from courteous.compiler.source import Place, Source
from courteous.compiler.syntax.tree import Ruleset

EXTENSIONS = {".clp": "clp", ".brml": "brml", ".xml": "brml", ".kif": "kif", ".gdl": "gdl"}
# Named, not imported: a `.clp` run should not pay for lxml.
_READERS = {"clp": "clp_reader", "brml": "brml_reader", "kif": "kif_reader", "gdl": "kif_reader"}
_WRITERS = {"clp": "clp_writer", "brml": "brml_writer", "kif": "kif_writer"}
READABLE = tuple(_READERS)
WRITABLE = tuple(_WRITERS)


def _function(verb: str, modules: dict[str, str], format: str) -> Callable[..., Any]:
    if format not in modules:
        hint = did_you_mean(format, modules) or f"the formats are {', '.join(modules)}"
        raise InputError(f"cannot {verb} the format {format}", hint=hint)
    module = import_module(f"{__package__}.{modules[format]}")
    return getattr(module, f"{verb}_{format}")  # type: ignore[no-any-return]


def _format_of(path: str | PathLike[str], format: str | None) -> str | None:
    return format or EXTENSIONS.get(Path(path).suffix.lower())


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A tree has no cycles, and looking for them while it grows doubles the time that reading takes."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@_collector_paused()
def read_rules(
    content: str | bytes, format: str = "clp", name: str = "<text>", skipped: list[Diagnostic] | None = None
) -> Ruleset:
    """With `skipped`, a KIF sentence that is no rule is left out, and the reason is put there."""
    read: Callable[..., Ruleset] = _function("read", _READERS, format)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise LimitError(f"this is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MB", Place(name))
    if format == "brml":  # XML declares its own encoding
        return read(content, name)
    source = Source(content if isinstance(content, str) else decode(content, name), name)
    return read(source, skipped) if format == "kif" else read(source)


def read_rule_file(
    path: str | PathLike[str], format: str | None = None, skipped: list[Diagnostic] | None = None
) -> Ruleset:
    content = read_bytes(path)
    format = _format_of(path, format)
    if format is None:
        hint = f"name it {', '.join(EXTENSIONS)}, or give its format with --from; tables go after --facts"
        raise InputError("this file's name does not say what format its rules are in", Place(str(path)), hint)
    return read_rules(content, format, str(path), skipped)


def read_rule_files(
    paths: Iterable[str | PathLike[str]], format: str | None = None, skipped: list[Diagnostic] | None = None
) -> Ruleset:
    """As one ruleset. With `skipped`, KIF sentences that are no rules, or that cannot be run, are left out."""
    files = []
    for path in paths:
        files.append((_format_of(path, format), read_rule_file(path, format, skipped)))
        if not files[-1][1] and Path(path).is_file() and not Path(path).stat().st_size:  # as a failed save leaves it
            raise InputError("this file is empty", Place(str(path)), "if it should hold no rules, put a comment in it")
    merged = tuple(statement for _, ruleset in files for statement in ruleset)
    if skipped is None:
        return merged
    from courteous.compiler.passes.drop_unrunnable import drop_unrunnable

    return drop_unrunnable(merged, tuple(each for kind, ruleset in files if kind == "kif" for each in ruleset), skipped)


def write_rules(ruleset: Ruleset, format: str = "clp") -> str:
    write: Callable[[Ruleset], str] = _function("write", _WRITERS, format)
    return write(ruleset)
