"""The arguments that both verifiers take."""

from collections.abc import Collection, Iterable, Iterator
from os import PathLike
from typing import Any, TypeVar

from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.files import decode, read_bytes
from courteous.compiler.source import Place, Position, Source
from courteous.compiler.syntax.tree import Predicate
from courteous.settings import Options, Settings
from courteous.tables import Facts

Path = str | PathLike[str]
Item = TypeVar("Item", bound=Path)

TIMEOUT = 60.0  # seconds for each check


def settings_of(options: Options, bound: int) -> Settings:
    if bound < 1:
        raise InputError("the bound must be at least 1")
    return Settings(**(Options(timeout=TIMEOUT) | options))


def listed(given: Item | Iterable[Item]) -> list[Item]:
    return [given] if isinstance(given, str | PathLike) else list(given)


def fact_list(facts: Facts) -> list[Any]:
    """They are read more than once, so an iterator will not do."""
    return list(facts) if isinstance(facts, list | tuple | set | Iterator) else [] if facts is None else [facts]


def read_sources(paths: Path | Iterable[Path]) -> list[Source]:
    """A file that has lost its contents would let checks pass that were never made."""
    sources = [Source(decode(read_bytes(path), str(path)), str(path)) for path in listed(paths)]
    for source in (source for source in sources if not source.text.strip()):
        raise InputError("this file is empty", Place(source.name))
    return sources


def no_such_predicate(name: str, known: Collection[Predicate], at: Position | None, shown: str) -> InputError:
    alike = sorted(str(predicate) for predicate in known if predicate.name == name)
    hint = f"they have {', '.join(alike)}" if alike else did_you_mean(name, (predicate.name for predicate in known))
    return InputError(f"the rules have no predicate {shown}", at, hint)
