"""The table of built-ins. Readers, analyses, back ends and the reference page all work from it."""

from collections.abc import Callable
from enum import IntFlag
from typing import Any, NamedTuple, TypeVar

_Implementation = TypeVar("_Implementation", bound=Callable[..., Any])


class Sort(IntFlag):
    """What a value may be."""

    INTEGER = 1
    DECIMAL = 2
    FRACTION = 4
    SYMBOL = 8
    STRING = 16
    DATE = 32
    COMPOUND = 64
    NUMBER = INTEGER | DECIMAL | FRACTION
    TEXT = SYMBOL | STRING
    ANY = NUMBER | TEXT | DATE | COMPOUND


class Builtin(NamedTuple):
    name: str  # in `.clp` and BRML
    kif: str
    implementation: Callable[..., Any]
    takes: tuple[Sort, ...]  # the last one repeats, if `most` allows more
    least: int
    most: int | None
    gives: Sort | None  # None for a relation
    total: bool  # it cannot fail on arguments of the sorts that it takes
    generates: bool  # a relation that binds its first argument: the implementation lists the values for it

    def accepts(self, count: int) -> bool:
        return self.least <= count and (self.most is None or count <= self.most)

    def sort_of(self, position: int) -> Sort:
        return self.takes[min(position, len(self.takes) - 1)]


BUILTINS: dict[str, Builtin] = {}
KIF_BUILTINS: dict[str, Builtin] = {}  # by their KIF spelling
FUNCTION_NAMES: set[str] = set()


def builtin(
    name: str,
    *takes: Sort,
    gives: Sort | None = None,
    kif: str = "",
    total: bool = True,
    least: int | None = None,
    repeats: bool = False,
    generates: bool = False,
) -> Callable[[_Implementation], _Implementation]:
    """Register a function, or a relation if it `gives` nothing. Its docstring is its reference entry."""

    def register(implementation: _Implementation) -> _Implementation:
        fewest = len(takes) if least is None else least
        most = None if repeats else len(takes)
        BUILTINS[name] = Builtin(name, kif or name, implementation, takes, fewest, most, gives, total, generates)
        KIF_BUILTINS[kif or name] = BUILTINS[name]
        if gives is not None:
            FUNCTION_NAMES.add(name)
        return implementation

    return register
