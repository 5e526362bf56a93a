"""The options that every way of running rules takes."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypedDict

from courteous.backends import registry
from courteous.backends.protocol import Backend
from courteous.compiler.errors import Diagnostic, InputError
from courteous.compiler.limits import Limits


class RuleWarning(UserWarning):
    """Something in the rules or the facts that is probably a mistake."""


def warn(finding: Diagnostic) -> None:
    if finding.severity == "warning":
        warnings.warn(str(finding), RuleWarning, stacklevel=2)


def ignore(_: object) -> None:
    """A `report` that says nothing."""


class Options(TypedDict, total=False):
    """The keyword arguments that make a `Settings`."""

    engine: str | Backend
    timeout: float
    max_memory: int
    optimize: bool
    header: bool
    decimal_mark: str
    date_order: str
    percent: str
    exact_text: bool
    sensors: Mapping[str, Callable[..., Any]]
    report: Callable[[Diagnostic], None]
    progress: Callable[[str], None]


@dataclass(frozen=True)
class Settings:
    engine: str | Backend = "auto"
    timeout: float = Limits().timeout  # seconds
    max_memory: int = Limits().max_memory  # bytes
    optimize: bool = True
    header: bool = True  # the first row of a table file names its columns
    decimal_mark: str = ""  # "." or ",", for tables that do not show it
    date_order: str = ""  # "dmy" or "mdy", likewise
    percent: str = ""  # whether 7% is the "fraction" 0.07 or the "number" 7
    exact_text: bool = False  # `Gold` in a table is no slip for `gold`
    sensors: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    report: Callable[[Diagnostic], None] = warn  # takes each warning and note
    progress: Callable[[str], None] = ignore  # takes the name of each phase as it starts, and "" as it ends

    def __post_init__(self) -> None:
        if not all(isinstance(limit, int | float) and limit > 0 for limit in (self.timeout, self.max_memory)):
            raise InputError("the limits on time and memory must be numbers above zero")

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.max_memory)

    def warm_up(self) -> None:
        """Start the chosen engine, so that it is ready by the time the input has been read."""
        if self.engine != "auto":
            registry.backend(self.engine).warm_up()

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        self.progress(name)
        try:
            yield
        finally:
            self.progress("")
