"""Reading a command's input, from a file or from standard input."""

import sys
from os import PathLike

from courteous.compiler.errors import LimitError
from courteous.compiler.files import decode, read_bytes
from courteous.compiler.limits import MAX_DOCUMENT_BYTES
from courteous.compiler.source import Place

STDIN = "<stdin>"


def read_input(path: str | PathLike[str] | None, limit: int = MAX_DOCUMENT_BYTES) -> tuple[bytes, str]:
    """A file's content, or that of standard input for `-` or None; and what to call it."""
    if path is not None and str(path) != "-":
        return read_bytes(path, limit), str(path)
    data = sys.stdin.buffer.read(limit + 1)
    if len(data) > limit:
        raise LimitError(f"the input is larger than the limit of {limit >> 20} MB", Place(STDIN))
    return data, STDIN


def read_text(path: str | PathLike[str] | None) -> tuple[str, str]:
    data, name = read_input(path)
    return decode(data, name), name
