"""Resolves a dispute by the definition: each candidate against each one that opposes it."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from courteous.compiler.analysis.cycles import OFFERED
from courteous.compiler.analysis.disputes import Dispute, Team
from courteous.compiler.passes.normalize import distinctness
from courteous.compiler.program import (
    Atom,
    Check,
    Clause,
    Program,
    Step,
    Tie,
    auxiliary,
    general,
    step_variables,
    substitute_steps,
)
from courteous.compiler.syntax.tree import OVERRIDES, Predicate, Term, Var
from courteous.compiler.table import Table
from courteous.compiler.theory import Opposition

MOST_TEAMS = 12  # with more, a predicate for each team would need too many clauses


def team_role(role: str, team: Team, number: int) -> str:
    """Named after the team's label where that is a plain word."""
    label = team.labels[0]
    plain = isinstance(label, str) and label.isascii() and label.isalnum() and not label.isdigit()
    return f"{role}_{label if plain else number}"


class _Side(NamedTuple):
    """The candidates of one team, or with `team` None those of all, their label being the first argument."""

    role: str
    team: Team | None

    def atom(self, stage: str, literal: Atom, label: Term) -> Atom:
        return auxiliary(stage + self.role, literal.predicate, (*[label] * (self.team is None), *literal.args))


def resolve_pairwise(dispute: Dispute, certain: bool) -> Program:
    """If `certain`, nothing here can be undefined, which allows shortcuts."""
    resolver = _Resolver(dispute, certain)
    return Program(tuple(resolver.clauses()), frozenset(), resolver.facts, ties=resolver.ties)


class _Resolver:
    def __init__(self, dispute: Dispute, certain: bool) -> None:
        self.dispute = dispute
        self.certain = certain
        self.may_tie = dispute.may_tie or not certain
        self.facts: dict[Predicate, Table] = {}
        self.ties: dict[Predicate, Tie] = {}
        self.sides: dict[Predicate, dict[str, _Side]] = {predicate: {} for predicate in dispute.predicates}
        self.mine, self.theirs = Var("L#label"), Var("K#label")

    def clauses(self) -> Iterator[Clause]:
        yield from self._candidates()
        facing: dict[Predicate, list[Opposition]] = {predicate: [] for predicate in self.sides}
        for each in self.dispute.oppositions:
            facing[each.left.predicate].append(each)
            if self.dispute.key is None:  # "one value per key" reads the same both ways
                facing[each.right.predicate].append(each.reversed)
        for predicate, sides in self.sides.items():
            for side in sides.values():
                yield from self._unrefuted(general(predicate), side, facing[predicate])
        if self.may_tie:
            yield from self._defeats()
        if self.dispute.may_deadlock:
            yield from self._deadlocks(facing)

    def _candidates(self) -> Iterator[Clause]:
        teams = self.dispute.teams
        if not teams:
            labelled = [(_Side("", None), clause.label, clause) for clause in self.dispute.clauses]
        else:
            sides = [
                _Side(team_role("", team, number), team) if len(teams) <= MOST_TEAMS else _Side("", None)
                for number, team in enumerate(teams)
            ]
            labelled = [(sides[rank], rank, clause) for rank, team in enumerate(teams) for clause in team.clauses]
        for side, label, clause in labelled:
            self.sides[clause.head.predicate][side.role] = side
            yield clause._replace(head=side.atom("candidate", clause.head, label))

    def _priority(self, mine: _Side, theirs: _Side) -> list[Step] | None:
        """The conditions under which their candidate overrides mine, or None if it never does."""
        teams = self.dispute.teams
        if mine.team and theirs.team:
            return [] if theirs.team.outranks(mine.team) else None
        if not teams:
            return [Atom(OVERRIDES, (self.theirs, self.mine))]
        if self.dispute.ranked:
            return [Check("lessThan", (self.theirs, self.mine))]
        first = self.dispute.predicates[0]
        atom = auxiliary(f"beats/{first.arity}", first, (self.theirs, self.mine))
        if atom.predicate not in self.facts:
            pairs = [(i, j) for i, one in enumerate(teams) for j, other in enumerate(teams) if one.outranks(other)]
            self.facts[atom.predicate] = Table(2, pairs)
        return [atom]

    def _unrefuted(self, head: Atom, side: _Side, facing: list[Opposition]) -> Iterator[Clause]:
        candidate = side.atom("candidate", head, self.mine)
        refuted = side.atom("refuted", head, self.mine).negated
        conditions: dict[Atom, None] = {}
        for left, right, given, origin in facing:
            for rival in self.sides[right.predicate].values():
                if (priority := self._priority(side, rival)) is None:
                    continue
                if self.certain and origin is None and not priority:
                    conditions[rival.atom("candidate", right, self.theirs).negated] = None
                    continue
                conditions[refuted] = None
                both = side.atom("candidate", left, self.mine), rival.atom("candidate", right, self.theirs)
                steps = (*both, *given, *distinctness(left, right), *priority)
                yield Clause(side.atom("refuted", left, self.mine), steps, origin)
        if any(each.given for each in facing):
            yield Clause(auxiliary(OFFERED, head.predicate, head.args), (candidate,))
        own = (c.origin for c in (side.team.clauses if side.team else ()) if c.head.predicate == head.predicate)
        yield Clause(self._winner(head), (candidate, *conditions), next(own, None))

    def _winner(self, literal: Atom) -> Atom:
        return auxiliary("unrefuted", literal.predicate, literal.args) if self.may_tie else literal

    def _tie(self, role: str, opposition: Opposition) -> Atom:
        left, right, _, origin = opposition
        tie = auxiliary(f"{role}/{left.predicate.arity}", left.predicate, step_variables((left, right)))
        key = tie.args if self.dispute.key is None else tuple(left.args[column] for column in self.dispute.key)
        self.ties[tie.predicate] = Tie(tie, (left, right), key, origin)
        return tie

    def _deadlocks(self, facing: dict[Predicate, list[Opposition]]) -> Iterator[Clause]:
        """Report candidates that refute each other, unless an unrefuted literal opposes one, and so settles it."""
        for predicate, sides in self.sides.items():
            for left, right, given, origin in facing[predicate]:
                for side in sides.values():
                    both = side.atom("candidate", left, self.mine), self._winner(right)
                    outdone = auxiliary("outdone", predicate, left.args)
                    yield Clause(outdone, (*both, *given, *distinctness(left, right)), origin)
            head = general(predicate)
            lost = self._winner(head).negated, auxiliary("outdone", predicate, head.args).negated
            for side in sides.values():
                yield Clause(side.atom("stuck", head, self.mine), (side.atom("candidate", head, self.mine), *lost))
        swap = {self.mine: self.theirs, self.theirs: self.mine}
        for number, opposition in enumerate(self.dispute.oppositions, 1):
            left, right, given, origin = opposition
            for side, rival in product(self.sides[left.predicate].values(), self.sides[right.predicate].values()):
                theirs, mine = self._priority(side, rival), self._priority(rival, side)
                if theirs is not None and mine is not None:
                    both = side.atom("stuck", left, self.mine), rival.atom("stuck", right, self.theirs)
                    opposed: list[Step] = [*both, *given, *distinctness(left, right)]
                    steps = (*opposed, *theirs, *substitute_steps(mine, swap))
                    yield Clause(self._tie(f"conflict_both_ways{number}", opposition), steps, origin)

    def _defeats(self) -> Iterator[Clause]:
        for number, opposition in enumerate(self.dispute.oppositions, 1):
            left, right, given, origin = opposition
            tie = self._tie(f"conflict{number}", opposition)
            yield Clause(tie, (self._winner(left), self._winner(right), *given, *distinctness(left, right)), origin)
            for side in (left, right):
                yield Clause(auxiliary("defeated", side.predicate, side.args), (tie,), origin)
        for head in map(general, self.sides):
            unrefuted, defeated = (auxiliary(role, head.predicate, head.args) for role in ("unrefuted", "defeated"))
            yield Clause(head, (unrefuted, defeated.negated))
