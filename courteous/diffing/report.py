"""Changes, counted by the rules responsible."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import permutations
from typing import Any, NamedTuple

from courteous.compiler.source import place_of
from courteous.compiler.syntax.clp_writer import write_term
from courteous.compiler.syntax.tree import EMPTY_LABEL, Predicate, Rule, Statement, Term
from courteous.compiler.table import row_order
from courteous.diffing.causes import Cause, Side
from courteous.diffing.changes import Change
from courteous.explanation.steps import line_of
from courteous.results import Conflict

EXAMPLES = 3
KINDS = ("added", "removed", "altered")
_PHRASES = {
    "given": "given by",
    "undefined": "undefined, by",
    "overridden": "overridden by",
    "tied": "in a tie with",
    "deadlocked": "in a tie, by priorities that run both ways, with",
}
_ADVICE = {"tied": "add a priority between the rules", "deadlocked": "remove one of the two priorities"}


class Culprit(NamedTuple):
    name: str  # its label, or what it is
    place: str
    fate: str  # new, edited or deleted; empty if both rulesets have it

    def __str__(self) -> str:
        notes = ", ".join(filter(None, (self.place, self.fate)))
        return f"{self.name} [{notes}]" if notes else self.name


_A_FACT = Culprit("a fact", "", "")


class Reason(NamedTuple):
    verb: str
    rules: tuple[Culprit, ...]

    def __str__(self) -> str:
        return f"{_PHRASES[self.verb]} {' and '.join(map(str, self.rules))}" if self.rules else "given by no rule"

    def to_json(self) -> dict[str, Any]:
        return {"how": self.verb, "rules": [each._asdict() for each in self.rules]}


class Group(NamedTuple):
    """Changes of one kind to one predicate, for the same reasons."""

    predicate: Predicate
    kind: str
    was: Reason
    now: Reason
    settlements: tuple[str, ...]  # the priorities and mutexes between these rules that are new or deleted
    changes: list[Change]

    @property
    def is_direct(self) -> bool:
        """False where the rules named are all unchanged, and so only pass another change on."""
        return bool(self.settlements) or any(rule.fate or rule == _A_FACT for rule in self.was.rules + self.now.rules)

    def examples(self, most: int = EXAMPLES) -> list[Change]:
        return nsmallest(most, self.changes, key=lambda change: row_order(change.literal.values))

    def lines(self, examples: int) -> list[str]:
        shown = self.examples(examples)
        rest = len(self.changes) - len(shown)
        return [
            f"{self.predicate}: {len(self.changes):,} {self.kind}",
            f"  was {self.was}",
            f"  now {self.now}",
            *(f"  {each}" for each in self.settlements),
            *([f"  to settle it, {_ADVICE[self.now.verb]}"] if self.now.verb in _ADVICE else []),
            *["  these rules are unchanged; something that they depend on is not"] * (not self.is_direct),
            *(f"    {change}" for change in shown),
            *[f"    and {rest:,} more"] * bool(shown and rest),
        ]


@dataclass(frozen=True)
class Difference:
    """It is falsy if no conclusion changes. `conflicts` are the unsettled ones that only the new rules have."""

    groups: Sequence[Group]
    before: int  # how many conclusions there were
    after: int
    conflicts: Sequence[Conflict]

    def __bool__(self) -> bool:
        return bool(self.groups)

    @property
    def counts(self) -> dict[str, int]:
        return {kind: sum(len(group.changes) for group in self.groups if group.kind == kind) for kind in KINDS}

    def to_text(self, examples: int = EXAMPLES) -> str:
        lines = [line for group in self.groups for line in (*group.lines(examples), "")]
        summary = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.items()) if self else "Nothing changes"
        return "\n".join([*lines, f"{summary}. Conclusions: {self.before:,} before, {self.after:,} after.\n"])

    def __str__(self) -> str:
        return self.to_text()

    def to_json(self, examples: int = EXAMPLES) -> dict[str, Any]:
        from courteous.export import conflict_json

        groups = [
            {
                "predicate": str(group.predicate),
                "kind": group.kind,
                "count": len(group.changes),
                "was": group.was.to_json(),
                "now": group.now.to_json(),
                "settlements": list(group.settlements),
                "direct": group.is_direct,
                "examples": [
                    {"old": e.old and str(e.old), "new": e.new and str(e.new)} for e in group.examples(examples)
                ],
            }
            for group in self.groups
        ]
        conflicts = [*map(conflict_json, self.conflicts)]
        return {**self.counts, "before": self.before, "after": self.after, "groups": groups, "conflicts": conflicts}


def grouped(changes: Iterable[Change], before: Side, after: Side) -> list[Group]:
    """Those with a rule that changed come first, as the others follow from them; then the largest."""
    found: dict[tuple[Predicate, str, Cause, Cause], list[Change]] = {}
    for change in changes:
        found.setdefault((change.literal.predicate, change.kind, change.was, change.now), []).append(change)
    old, new = _Namer(before, after, "deleted"), _Namer(after, before, "new")
    groups = []
    for (predicate, kind, was, now), members in found.items():
        priorities = _priority_changes([*old.labels(was), *new.labels(now)], before, after)
        settlements = (*priorities, *_mutex_changes(predicate, before, after))
        groups.append(Group(predicate, kind, old.reason(was), new.reason(now), settlements, members))
    return sorted(groups, key=lambda group: (not group.is_direct, group.predicate, -len(group.changes), group[1:4]))


def _priority_changes(labels: Iterable[Term], before: Side, after: Side) -> Iterator[str]:
    old, new = (side.problem.compiler.survey.priorities for side in (before, after))
    for one, other in permutations(dict.fromkeys(labels), 2):
        if old.beats(one, other) != new.beats(one, other):
            fate = "new" if new.beats(one, other) else "deleted"
            yield f"the priority {write_term(one)} > {write_term(other)} is {fate}"


def _mutex_changes(predicate: Predicate, before: Side, after: Side) -> Iterator[str]:
    old, new = (side.problem.compiler.survey.mutexes for side in (before, after))
    for own, others, fate in ((old, new, "deleted"), (new, old, "new")):
        for mutex in own:
            if predicate in (mutex.left.predicate, mutex.right.predicate) and mutex not in others:
                yield f"a mutex is {fate} [{line_of(place_of(mutex.at))}]"


def _identity(statement: Statement | None) -> Any:
    """What stays the same when a rule is edited."""
    if isinstance(statement, Rule):
        return statement.label, statement.heads[0].predicate
    return getattr(statement, "name", None)


def _rules_of(side: Side) -> set[Statement]:
    survey = side.problem.compiler.survey
    return {*survey.rules, *survey.definitions}


class _Namer:
    def __init__(self, side: Side, other: Side, lone: str) -> None:
        self.statements = side.statements
        self.lone = lone
        mine, theirs = _rules_of(side), _rules_of(other)
        self.changed = mine - theirs
        self.counterparts = {_identity(statement) for statement in theirs - mine}

    def reason(self, cause: Cause) -> Reason:
        return Reason(cause.verb, tuple(self._culprit(self.statements[number]) for number in cause.rules))

    def labels(self, cause: Cause) -> list[Term]:
        return [getattr(self.statements[number], "label", EMPTY_LABEL) for number in cause.rules]

    def _fate(self, statement: Statement) -> str:
        if statement not in self.changed:
            return ""
        return "edited" if _identity(statement) in self.counterparts else self.lone

    def _culprit(self, statement: Statement | None) -> Culprit:
        if statement is None:
            return _A_FACT
        label, place = getattr(statement, "label", EMPTY_LABEL), place_of(statement.at)
        name = "a rule" if label == EMPTY_LABEL else f"<{write_term(label)}>"
        return Culprit(name, line_of(place), self._fate(statement))
