"""The one way that problems are reported."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from courteous.compiler.source import Place, Position, place_of

_EXCERPT_WIDTH = 120

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    message: str
    place: Place | None = None
    hint: str = ""
    severity: Severity = "error"
    notes: tuple["Diagnostic", ...] = ()

    def __str__(self) -> str:
        lines = [f"{self.place}: " * bool(self.place) + f"{self.severity}: {self.message}"]
        if self.place and self.place.text:
            lines += _excerpt(self.place)
        lines += map(str, self.notes)
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(lines)


def printable(text: str) -> str:
    """With spaces for control characters, which in users' text must not reach a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _excerpt(place: Place) -> list[str]:
    start = max(0, place.column - _EXCERPT_WIDTH * 2 // 3) if len(place.text) > _EXCERPT_WIDTH else 0
    shown = printable(place.text[start : start + _EXCERPT_WIDTH])
    caret = ["  " + " " * (place.column - 1 - start) + "^"] if place.column else []
    return ["  " + shown, *caret]


def diagnostic(
    message: str,
    at: Position | Place | None = None,
    hint: str = "",
    severity: Severity = "error",
    notes: Iterable[tuple[str, Position | Place | None]] = (),
) -> Diagnostic:
    related = tuple(Diagnostic(text, place_of(where), severity="note") for text, where in notes)
    return Diagnostic(message, place_of(at), hint, severity, related)


class CourteousError(Exception):
    """Anything that courteous refuses to do. `diagnostics` says what, where, and what to do about it."""

    exit_status = 3

    def __init__(
        self,
        message: str,
        at: Position | Place | None = None,
        hint: str = "",
        notes: Iterable[tuple[str, Position | Place | None]] = (),
    ) -> None:
        super().__init__(message)
        self.diagnostics: tuple[Diagnostic, ...] = (diagnostic(message, at, hint, notes=notes),)

    @classmethod
    def of(cls, diagnostics: Iterable[Diagnostic]) -> Self:
        found = tuple(diagnostics)
        error = cls(found[0].message)
        error.diagnostics = found
        return error

    @property
    def message(self) -> str:
        """The first problem, without its place or source line."""
        return self.diagnostics[0].message

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class InputError(CourteousError):
    """The rules, facts, message or options are wrong."""

    exit_status = 2


class EngineError(CourteousError):
    """The engine is missing, or it crashed."""


class UnsupportedError(CourteousError):
    """The engine cannot run this exactly."""


class LimitError(CourteousError):
    """A limit on time, memory or size was reached."""


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A hint naming the closest choice, or "" if none is close."""
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in choices if choice != name}
    close = get_close_matches(name.casefold(), folded, n=1, cutoff=0.7)
    return f"did you mean {folded[close[0]]}?" if close else ""
