"""What a back end is."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from courteous.compiler.errors import UnsupportedError
from courteous.compiler.limits import Limits
from courteous.compiler.program import Program
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table


class Status(NamedTuple):
    installed: bool
    detail: str  # its version, or how to get it
    emulated: bool = False  # another engine stands in for it


class Model(NamedTuple):
    """The well-founded model, without repeated rows. A predicate that is left out has no rows."""

    true: Mapping[Predicate, Table]
    undefined: Mapping[Predicate, Table]


class Backend(Protocol):
    name: str
    prefers_ranks: bool = False  # it groups rows faster than it negates
    on_request: bool = False  # it is too heavy to start unless it is named

    def status(self) -> Status: ...

    def emit(self, program: Program) -> str:
        """A program that runs without this package. Raises `UnsupportedError` for what cannot be done exactly."""
        raise UnsupportedError(f"the engine {self.name} runs rules, but emits no program")

    def run(self, program: Program, limits: Limits) -> Model:
        """The rows of `program.results`. Raises `UnsupportedError`, `LimitError` or `EngineError`."""
        ...

    def warm_up(self) -> None:
        """A run is coming: start whatever can start while the input is being read."""
        return None
