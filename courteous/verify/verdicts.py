"""What a check answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from courteous.compiler.syntax.clp_writer import write_clp
from courteous.compiler.syntax.tree import Declaration
from courteous.results import Conclusion

Status = Literal["proved", "refuted", "unknown"]


@dataclass(frozen=True)
class Witness:
    """An input that has been replayed: its facts and, for production rules, the firings that follow."""

    facts: tuple[Conclusion, ...]
    history: tuple[str, ...] | None = None
    empty: tuple[Declaration, ...] = ()  # the declared inputs that have no rows

    @property
    def firings(self) -> list[str]:
        return [f"{number}. {firing}" for number, firing in enumerate(self.history or (), 1)]

    def __str__(self) -> str:
        """As a file of facts."""
        lines = [*(f"{fact}." for fact in self.facts), *(f"% {firing}" for firing in self.firings)]
        return "".join(f"{line}\n" for line in lines) + write_clp(self.empty)


@dataclass(frozen=True)
class Verdict:
    """It is truthy only if the claim is proved."""

    claim: str
    status: Status
    details: tuple[str, ...] = ()  # what the witness leads to, or what the proof rests on
    witness: Witness | None = None
    bound: str = ""  # if unknown, how far the search went
    hint: str = ""

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        lines = []
        if self.witness:
            lines += _section("given", [f"{fact}." for fact in self.witness.facts] or ["no facts"])
            if self.witness.history is not None:
                lines += _section("fire", self.witness.firings or ["no rule"])
        lines += _section("then", self.details) if self.witness else self.details
        lines += [self.bound] * bool(self.bound) + [f"hint: {self.hint}"] * bool(self.hint)
        return "\n  ".join([f"{self.status}: {self.claim}", *lines])

    def as_json(self) -> dict[str, Any]:
        witness = self.witness and {"facts": [*map(str, self.witness.facts)], "history": self.witness.history}
        fields = {"claim": self.claim, "status": self.status, "details": self.details}
        return {**fields, "witness": witness, "bound": self.bound or None, "hint": self.hint or None}


def _section(title: str, lines: Iterable[str]) -> list[str]:
    return [f"{'' if number else title:6}{line}" for number, line in enumerate(lines)]


def exit_status(verdicts: Iterable[Verdict]) -> int:
    found = {verdict.status for verdict in verdicts}
    return 1 if "refuted" in found else 3 if "unknown" in found else 0


def all_live(claim: str, dead: list[str], doubtful: list[str], bound: str) -> Verdict:
    """The verdict on a claim that each rule has an input that uses it."""
    status: Status = "refuted" if dead else "unknown" if doubtful else "proved"
    return Verdict(claim, status, (*dead, *doubtful), bound=bound if doubtful else "")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
