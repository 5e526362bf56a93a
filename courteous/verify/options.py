"""The arguments that both verifiers take."""

from collections.abc import Iterable
from os import PathLike
from typing import TypeVar

from courteous.compiler.errors import InputError
from courteous.compiler.files import decode, read_bytes
from courteous.compiler.source import Source
from courteous.settings import Options, Settings

Path = str | PathLike[str]
Item = TypeVar("Item", bound=Path)

BOUND = 5
TIMEOUT = 60.0  # seconds for each check


def settings_of(options: Options, bound: int) -> Settings:
    if bound < 1:
        raise InputError("the bound must be at least 1")
    return Settings(**(Options(timeout=TIMEOUT) | options))


def listed(given: Item | Iterable[Item]) -> list[Item]:
    return [given] if isinstance(given, str | PathLike) else list(given)  # type: ignore[list-item]


def read_sources(paths: Path | Iterable[Path]) -> list[Source]:
    return [Source(decode(read_bytes(path), str(path)), str(path)) for path in listed(paths)]
