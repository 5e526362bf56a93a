"""The steps that an explanation is made of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from courteous.compiler.runtime.values import Value
from courteous.compiler.source import Place
from courteous.compiler.syntax.tree import Statement

STATUSES = ("false", "undefined", "true")  # by truth


@dataclass(eq=False, slots=True)
class Step:
    """One line of an explanation. A literal has one step, which all that mention it share, so steps form a graph."""

    kind: str  # docs/explaining.md lists them
    text: str
    truth: int
    because: list[Step] = field(default_factory=list, repr=False)
    place: Place | None = None
    literal: str | None = None
    label: str | None = None
    statement: Statement | None = field(default=None, repr=False)
    bindings: Mapping[str, Value] | None = None
    context: int = 0  # so many of `because` only show where values came from

    @property
    def status(self) -> str:
        return STATUSES[self.truth]

    @property
    def where(self) -> str:
        return line_of(self.place)


def line_of(place: Place | None) -> str:
    """`FILE:LINE`."""
    return str(place._replace(column=0)) if place else ""


def reached(roots: Iterable[Step]) -> Iterator[Step]:
    """Each step once, in reading order. A step's `because` is read only after the step has been given."""
    seen: set[Step] = set()
    pending = list(roots)[::-1]
    while pending:
        if (step := pending.pop()) not in seen:
            seen.add(step)
            yield step
            pending += step.because[::-1]


def more(count: int | None, noun: str, truth: int) -> list[Step]:
    """A line for what is left out, if anything is. None is too many to count."""
    text = f"and more {noun}s" if count is None else f"and {count:,} more {noun}{'s' * (count > 1)}"
    return [Step("more", text, truth)] if count is None or count > 0 else []
