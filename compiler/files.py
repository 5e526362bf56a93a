"""Reading users' files."""

from os import PathLike
from pathlib import Path

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.limits import MAX_DOCUMENT_BYTES
from courteous.compiler.source import Place

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: str | PathLike[str], limit: int = MAX_DOCUMENT_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", Place(str(path))) from None
    if len(data) > limit:
        raise LimitError(f"this file is larger than the limit of {limit >> 20} MB", Place(str(path)))
    return data


def decode(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 with a byte order mark, or Windows-1252, as text."""
    from charset_normalizer import from_bytes

    # With a sample of one byte, the first encoding that fits wins, however odd its text looks.
    found = from_bytes(data, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    try:
        return str(found[0]).removeprefix("\ufeff")
    except (IndexError, UnicodeDecodeError):
        raise InputError("this is not text in a known encoding", Place(name), "save it as UTF-8") from None
