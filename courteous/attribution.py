"""Clauses that have an engine say which rule did what, for all literals at once. `test` and `diff` count with them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from courteous.compiler.analysis.disputes import find_disputes, oppositions
from courteous.compiler.passes.normalize import distinctness
from courteous.compiler.program import Atom, Clause, Step, auxiliary, general
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import OVERRIDES, Predicate, Statement, Term, Var
from courteous.compiler.table import Table
from courteous.compiler.theory import Theory

RULE, RIVAL, LABEL, RIVAL_LABEL = (Var(f"{name}#by") for name in ("Rule", "Rival", "Label", "RivalLabel"))


def fired(literal: Atom, rule: Term = RULE, label: Term = LABEL) -> Atom:
    """The rule's conditions hold for the literal."""
    return auxiliary("fired", literal.predicate, (rule, label, *literal.args))


def _lost(literal: Atom, label: Term = LABEL) -> Atom:
    return auxiliary("lost", literal.predicate, (label, *literal.args))


class Attribution:
    """The bodies that its methods give bind `RULE`, and some `RIVAL`, to numbers in `statements`."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        program = theory.program
        self.predicates = [predicate for predicate in program.definitions if not predicate.role]
        own = [clause for predicate in self.predicates for clause in program.definitions[predicate]]
        origins = {id(None): None} | {id(clause.origin): clause.origin for clause in own}
        self.statements: list[Statement | None] = list(origins.values())  # None stands for facts
        self._numbers = {key: number for number, key in enumerate(origins)}
        self.clauses = [Clause(fired(c.head, self.number_of(c), c.label), c.steps, c.origin) for c in own]
        self._meetings: dict[Predicate, list[tuple[Atom, Atom, tuple[Step, ...]]]] = {}
        for each in oppositions(theory.mutexes, program.definitions):
            for mine, theirs, given, _ in (each, each.reversed):
                both = fired(mine), fired(theirs, RIVAL, RIVAL_LABEL)
                steps: tuple[Step, ...] = (*both, *distinctness(mine, theirs), *given)
                self._meetings.setdefault(mine.predicate, []).append((mine, theirs, steps))
        for predicate in self._meetings:
            self.clauses += [Clause(_lost(mine), steps) for mine, steps in self.refutations(predicate)]

    def restrict(self, rows: Mapping[Predicate, Collection[Row]]) -> dict[Predicate, Table]:
        """Look only at these literals, and at those that may oppose them. The tables must join the program's facts."""
        disputes = {predicate: dispute for dispute in find_disputes(self.theory) for predicate in dispute.predicates}
        facts: dict[Predicate, Table] = {}
        guards: dict[Predicate, tuple[Predicate, list[int]]] = {}
        for predicate in rows:
            dispute = disputes.get(predicate)
            group = dispute.predicates if dispute else [predicate]
            pairs = [(each.left.args, each.right.args) for each in dispute.oppositions] if dispute else []
            columns = [n for n in range(min(p.arity for p in group)) if all(a[n] == b[n] for a, b in pairs)]
            guard = auxiliary(f"touched/{group[0].arity}", group[0], columns).predicate
            if columns and guard not in facts:
                keys = {tuple([row[n] for n in columns]) for each in group for row in rows.get(each, ())}
                facts[guard] = Table(len(columns), keys)
                guards |= {fired(general(each)).predicate: (guard, columns) for each in group}
        for number, clause in enumerate(self.clauses):
            if clause.head.predicate in guards:
                guard, columns = guards[clause.head.predicate]
                key = Atom(guard, tuple([clause.head.args[2 + n] for n in columns]))
                self.clauses[number] = clause._replace(steps=(key, *clause.steps))
        return facts

    def number_of(self, clause: Clause) -> int:
        return self._numbers[id(clause.origin)]

    def is_disputed(self, predicate: Predicate) -> bool:
        return predicate in self._meetings

    def wins(self, predicate: Predicate) -> tuple[Atom, tuple[Step, ...]]:
        """A literal, and the conditions for it to be concluded by a rule that nothing refuted."""
        literal = general(predicate)
        return literal, (fired(literal), literal, *[_lost(literal).negated] * self.is_disputed(predicate))

    def refutations(self, predicate: Predicate) -> list[tuple[Atom, tuple[Step, ...]]]:
        beats = Atom(OVERRIDES, (RIVAL_LABEL, LABEL))
        return [(mine, (*steps, beats)) for mine, _, steps in self._meetings.get(predicate, ())]

    def ties(self, predicate: Predicate) -> list[tuple[Atom, tuple[Step, ...]]]:
        return [
            (mine, (*steps, _lost(mine).negated, _lost(theirs, RIVAL_LABEL).negated))
            for mine, theirs, steps in self._meetings.get(predicate, ())
        ]

    def reporting(
        self, reports: Iterable[Clause], kept: Iterable[Predicate], facts: Mapping[Predicate, Table]
    ) -> Theory:
        """The theory with these further clauses and facts. Its outputs are the reports' heads, and those `kept`."""
        program, added = self.theory.program, list(reports)
        outputs = frozenset([*kept, *(clause.head.predicate for clause in added)])
        clauses = (*program.clauses, *self.clauses, *added)
        return self.theory._replace(
            program=replace(program, clauses=clauses, outputs=outputs, facts={**program.facts, **facts})
        )
