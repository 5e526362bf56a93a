"""Which predicates can conflict, and how their rules' labels are ordered."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import and_
from typing import NamedTuple

from courteous.compiler.analysis.graphs import components
from courteous.compiler.analysis.priorities import Priorities
from courteous.compiler.program import Clause, general
from courteous.compiler.syntax.tree import OVERRIDES, Predicate, Term, Var
from courteous.compiler.terms import is_value, substitute, unify, variables_in
from courteous.compiler.theory import Opposition, Theory

STATED = "stated"  # the role of a predicate that holds the facts of a rule file
SUPPLIED = "supplied"  # the role of one that holds a table's rows


class Team(NamedTuple):
    """Labels that the priorities cannot tell apart. `bits` and `beats` are sets of labels, by their numbers."""

    labels: list[Term]
    bits: int
    beats: int
    clauses: list[Clause]

    def outranks(self, other: "Team") -> bool:
        return bool(self.beats & other.bits)


class Dispute:
    """Predicates that oppositions connect."""

    def __init__(self, oppositions: list[Opposition], clauses: list[Clause], priorities: Priorities | None) -> None:
        self.oppositions = oppositions
        self.clauses = clauses
        self.predicates = list(dict.fromkeys(clause.head.predicate for clause in clauses))
        self.priorities = priorities  # None if they are known only when the program runs

    @cached_property
    def teams(self) -> list[Team]:
        """Strongest first. Empty if the priorities are not known."""
        if self.priorities is None:
            return []
        labels = list(dict.fromkeys(clause.label for clause in self.clauses))
        alike: dict[tuple[int, int], list[int]] = {}
        for number, masks in enumerate(zip(*self.priorities.masks(labels), strict=True)):
            alike.setdefault(masks, []).append(number)
        teams = [
            Team([labels[number] for number in numbers], sum(1 << number for number in numbers), beats, [])
            for (beats, _), numbers in alike.items()
        ]
        team_of = {label: team for team in teams for label in team.labels}
        for clause in self.clauses:
            team_of[clause.label].clauses.append(clause)
        return sorted(teams, key=lambda team: -team.beats.bit_count())

    @cached_property
    def ranked(self) -> bool:
        """Whether each team beats exactly those after it."""
        later = 0
        for team in reversed(self.teams):
            if team.beats != later:
                return False
            later |= team.bits
        return bool(self.teams)

    @cached_property
    def key(self) -> tuple[int, ...] | None:
        """If all that is said is "one value per key", the key's columns."""
        left, right, given, _ = self.oppositions[0]
        if len(self.oppositions) > 1 or given or left.predicate != right.predicate:
            return None
        key = tuple(column for column, pair in enumerate(zip(left.args, right.args, strict=True)) if pair[0] == pair[1])
        args = {*left.args, *right.args}
        plain = all(isinstance(argument, Var) for argument in args) and len(args) == 2 * len(left.args) - len(key)
        return key if plain and len(set(left.args)) == len(left.args) == len(set(right.args)) else None

    def fixed_value(self, team: Team) -> tuple[Term, ...] | None:
        """The one value that a team gives every key, if its rules spell it out."""
        key = self.key or ()
        values = {tuple(arg for column, arg in enumerate(c.head.args) if column not in key) for c in team.clauses}
        return next(iter(values)) if len(values) == 1 and is_value(tuple(values)) else None

    @cached_property
    def may_deadlock(self) -> bool:
        """Whether two labels may each override the other."""
        if self.priorities is None:
            return True
        return any(map(and_, *self.priorities.masks([label for team in self.teams for label in team.labels])))

    @cached_property
    def may_tie(self) -> bool:
        """False only if one of any two opposed candidates refutes the other."""
        if not self.teams:
            return True
        if self.ranked and self.key is not None:
            return any(self.fixed_value(team) is None for team in self.teams)
        sides: dict[Predicate, list[Team]] = {predicate: [] for predicate in self.predicates}
        for team in self.teams:
            for predicate in {clause.head.predicate for clause in team.clauses}:
                sides[predicate].append(team)
        return any(
            not (one.outranks(other) or other.outranks(one))
            for left, right, _, _ in self.oppositions
            for one in sides[left.predicate]
            for other in sides[right.predicate]
        )


def oppositions(mutexes: Iterable[Opposition], concluded: Mapping[Predicate, object]) -> list[Opposition]:
    """The mutexes, and each `p` with its `neg p`, where both sides can have a candidate."""
    found = [each for each in mutexes if each.left.predicate in concluded and each.right.predicate in concluded]
    for predicate in concluded:
        if predicate.neg and not predicate.role and predicate.complement in concluded:
            found.append(Opposition(general(predicate.complement), general(predicate)))
    return found


def may_match(pattern: Term, label: Term) -> bool:
    apart = {variable: Var(f"{variable.name}#label") for variable in variables_in(pattern)}
    return unify(substitute(pattern, apart), label) is not None


def find_disputes(theory: Theory) -> list[Dispute]:
    definitions = theory.program.definitions
    opposed = oppositions(theory.mutexes, definitions)
    rivals: dict[Predicate, dict[Predicate, None]] = {}
    by_left: dict[Predicate, list[Opposition]] = {}
    for each in opposed:
        rivals.setdefault(each.left.predicate, {})[each.right.predicate] = None
        rivals.setdefault(each.right.predicate, {})[each.left.predicate] = None
        by_left.setdefault(each.left.predicate, []).append(each)
    derived = _derived_priorities(theory, OVERRIDES in rivals)
    found = []
    for group in components(rivals):
        clauses = [clause for predicate in group for clause in definitions[predicate]]
        labels = {clause.label for clause in clauses}
        static = all(map(is_value, labels)) and not any(
            all(side in labels if is_value(side) else any(may_match(side, label) for label in labels) for side in pair)
            for pair in derived
        )
        within = [each for predicate in group for each in by_left.get(predicate, ())]
        found.append(Dispute(within, clauses, theory.priorities if static else None))
    return found


def _derived_priorities(theory: Theory, disputed: bool) -> Sequence[tuple[Term, ...]]:
    """The arguments of each `overrides` head that is not simply stated."""
    program = theory.program
    if disputed or OVERRIDES in program.inputs:
        return [general(OVERRIDES).args]
    return [
        clause.head.args
        for clause in program.definitions.get(OVERRIDES, ())
        if clause.origin or any(atom.predicate.role == SUPPLIED for atom in clause.atoms)
    ]
