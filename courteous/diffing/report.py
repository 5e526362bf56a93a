"""Changes, counted by the rules responsible."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from typing import Any, NamedTuple

from courteous.compiler.source import place_of
from courteous.compiler.syntax.clp_writer import write_term
from courteous.compiler.syntax.tree import EMPTY_LABEL, Predicate, Rule, Statement
from courteous.diffing.causes import Cause, Side
from courteous.diffing.changes import Change
from courteous.results import Conflict, row_order

EXAMPLES = 3
KINDS = ("added", "removed", "altered")
_PHRASES = {"given": "given by", "undefined": "undefined, by", "overridden": "overridden by", "tied": "in a tie with"}


class Culprit(NamedTuple):
    name: str  # its label, or what it is
    place: str
    fate: str  # new, edited or deleted; empty if both rulesets have it

    def __str__(self) -> str:
        notes = ", ".join(filter(None, (self.place, self.fate)))
        return f"{self.name} [{notes}]" if notes else self.name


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
    changes: list[Change]

    def examples(self, most: int = EXAMPLES) -> list[Change]:
        return nsmallest(most, self.changes, key=lambda change: row_order((change.old or change.new or ((), ()))[1]))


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
        lines = []
        for group in self.groups:
            shown = group.examples(examples)
            lines += [
                f"{group.predicate}: {len(group.changes):,} {group.kind}",
                f"  was {group.was}",
                f"  now {group.now}",
            ]
            lines += [f"    {change}" for change in shown]
            lines += [f"    and {len(group.changes) - len(shown):,} more"] * (0 < len(shown) < len(group.changes))
            lines.append("")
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
        literal = change.old or change.new
        assert literal
        found.setdefault((literal.predicate, change.kind, change.was, change.now), []).append(change)
    old, new = _Namer(before, after, "deleted"), _Namer(after, before, "new")
    groups = [Group(p, kind, old.reason(was), new.reason(now), each) for (p, kind, was, now), each in found.items()]

    def order(group: Group) -> tuple[Any, ...]:
        touched = any(rule.fate for rule in (*group.was.rules, *group.now.rules))
        return not touched, group.predicate, -len(group.changes), group[1:4]

    return sorted(groups, key=order)


def _identity(statement: Statement | None) -> Any:
    """What stays the same when a rule is edited."""
    if isinstance(statement, Rule):
        return statement.label, statement.heads[0].predicate
    return getattr(statement, "name", None)


class _Namer:
    def __init__(self, side: Side, other: Side, lone: str) -> None:
        self.statements = side.statements
        self.lone = lone
        mine, theirs = (
            {*each.rules, *each.definitions} for each in (side.problem.compiler.survey, other.problem.compiler.survey)
        )
        self.changed = mine - theirs
        self.counterparts = {_identity(statement) for statement in theirs - mine}

    def reason(self, cause: Cause) -> Reason:
        return Reason(cause.verb, tuple(self._culprit(self.statements[number]) for number in cause.rules))

    def _culprit(self, statement: Statement | None) -> Culprit:
        if statement is None:
            return Culprit("a fact", "", "")
        label, place = getattr(statement, "label", EMPTY_LABEL), place_of(statement.at)
        fate = (
            ""
            if statement not in self.changed
            else "edited"
            if _identity(statement) in self.counterparts
            else self.lone
        )
        name = "a rule" if label == EMPTY_LABEL else f"<{write_term(label)}>"
        return Culprit(name, str(place._replace(column=0)) if place else "", fate)
