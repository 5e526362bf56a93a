"""The rule formats, by name and by file extension."""

from collections.abc import Callable
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.files import decode, read_bytes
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


def read_rules(content: str | bytes, format: str = "clp", name: str = "<text>") -> Ruleset:
    read: Callable[..., Ruleset] = _function("read", _READERS, format)
    return read(Source(content if isinstance(content, str) else decode(content, name), name))


def read_rule_file(path: str | PathLike[str], format: str | None = None) -> Ruleset:
    content = read_bytes(path)
    format = format or EXTENSIONS.get(Path(path).suffix.lower())
    if format is None:
        hint = f"name it {', '.join(EXTENSIONS)}, or give its format with --from; tables go after --facts"
        raise InputError("this file's name does not say what format its rules are in", Place(str(path)), hint)
    return read_rules(content, format, str(path))


def write_rules(ruleset: Ruleset, format: str = "clp") -> str:
    write: Callable[[Ruleset], str] = _function("write", _WRITERS, format)
    return write(ruleset)
