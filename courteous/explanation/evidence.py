"""What an engine found, for an explanation to look things up in."""

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property

from courteous.compiler.analysis.cycles import source_strata
from courteous.compiler.analysis.disputes import find_disputes, oppositions
from courteous.compiler.analysis.strata import Stratum
from courteous.compiler.passes.expand_higher_order import expand_higher_order, is_higher
from courteous.compiler.passes.normalize import normalize
from courteous.compiler.passes.unnest import demand_atom
from courteous.compiler.program import Atom, general
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import OVERRIDES, Literal, Predicate, Rule, Term, Var
from courteous.compiler.syntax.walk import find
from courteous.compiler.table import Table
from courteous.compiler.terms import is_value
from courteous.compiler.theory import Theory
from courteous.explanation.finder import Finder
from courteous.explanation.focus import Keys, asked, focus
from courteous.instrumented import solve_with
from courteous.problem import Problem
from courteous.queries import Query

FALSE, UNDEFINED, TRUE = 0, 1, 2  # `and` is min, `or` is max, and `naf` is TRUE minus
Pattern = tuple[Term, ...]


class NotAskedError(Exception):
    """The engine was not asked about this atom, which is the exception's argument."""


class Evidence:
    """One engine run, of what the queries and the `further` atoms depend on; if not `narrow`, of whole predicates."""

    def __init__(self, problem: Problem, further: Collection[Atom] = (), narrow: bool = True) -> None:
        self.problem = problem
        # The model has the meaning of KIF's higher-order operators only as the compiler writes them out.
        self.survey, self.normalized = problem.compiler.expanded, problem.compiler.normalized
        self.query_rule = problem.queries[0].rule
        if is_higher(self.query_rule):
            self.survey, (self.query_rule,) = expand_higher_order(problem.compiler.survey, (self.query_rule,))
            self.normalized = normalize(self.survey)
        self.on_demand = self.normalized.on_demand
        self._narrow = narrow
        self._members: dict[int, frozenset[Predicate]] = {}
        self._finders: dict[Predicate, list[tuple[Finder, int]]] = {}
        self._stated: dict[Predicate, list[Finder]] = {}
        wider = copy(problem)
        wider.queries = [*problem.queries, *(_query_for(atom, number) for number, atom in enumerate(further))]
        _, self.model, self.engine = solve_with(wider, [query.predicate for query in wider.queries], self._watch)

    def _watch(self, theory: Theory) -> Theory:
        """Have the engine return the author's predicates, the aggregates, and what was asked of each."""
        program, survey = theory.program, self.survey
        self.theory = theory
        self.reduced = {clause.head.predicate for clause in program.clauses if clause.reduce}
        opposed = oppositions(theory.mutexes, program.definitions)
        self.computed = {clause.head.predicate for clause in self.normalized.clauses}
        self.computed.update(side.predicate for each in opposed for side in (each.left, each.right))
        self.computed.update(p for p in survey.facts if p.complement in survey.concluded and not p.arity)
        if survey.chains and (OVERRIDES in survey.used or self._is_queried(OVERRIDES)):
            self.computed.add(OVERRIDES)
        self.keys: Keys = {}
        if self._narrow:
            theory, self.keys = focus(theory)
        watched = {p for p in self.computed if not p.role and (p in program.definitions or p in program.facts)}
        self._limits = {p: self._limits_on(general(p)) for p in watched}
        outputs = {*program.outputs, *watched, *self.reduced}
        outputs.update(atom.predicate for limits in self._limits.values() for atom, _ in limits)
        self.computed |= outputs
        return theory._replace(program=replace(theory.program, outputs=frozenset(outputs)))

    def _is_queried(self, predicate: Predicate) -> bool:
        return any(use.predicate == predicate for query in self.problem.queries for use in find(Literal, query.rule))

    def _limits_on(self, atom: Atom) -> list[tuple[Atom, tuple[int, ...]]]:
        limits = [(each, self.keys[atom.predicate]) for each in asked(atom, self.keys)]
        if atom.predicate in self.on_demand:
            limits.append((demand_atom(atom, self.on_demand), self.on_demand[atom.predicate]))
        return limits

    @cached_property
    def cycles(self) -> dict[Predicate, Stratum]:
        """The stratum of each predicate that depends on itself."""
        layers = source_strata(self.theory.program, find_disputes(self.theory))
        return {predicate: layer for layer in layers if layer.recursive for predicate in layer.predicates}

    def members(self, cycle: Stratum) -> frozenset[Predicate]:
        if id(cycle) not in self._members:
            self._members[id(cycle)] = frozenset(cycle.predicates)
        return self._members[id(cycle)]

    def check(self, predicate: Predicate, pattern: Pattern) -> None:
        for limit, columns in self._limits.get(predicate, ()):
            key = tuple([pattern[column] for column in columns])
            if not (is_value(key) and self.truth(limit.predicate, key)):
                raise NotAskedError(Atom(predicate, tuple(arg if is_value(arg) else Var("") for arg in pattern)))

    def rows(self, predicate: Predicate, pattern: Pattern) -> Iterator[tuple[Row, int]]:
        """The true rows and then the undefined ones that have the pattern's values. Its variables are not matched."""
        self.check(predicate, pattern)
        columns, key = _values_of(pattern)
        for finder, truth in self._finders.get(predicate) or self._open(predicate):
            for row in finder.find(columns, key):
                yield row, truth

    def _open(self, predicate: Predicate) -> list[tuple[Finder, int]]:
        if predicate in self.computed:
            parts = zip(self.model, (TRUE, UNDEFINED), strict=True)
            found = [(Finder(part[predicate], sort=True), truth) for part, truth in parts if predicate in part]
        else:
            found = [(finder, TRUE) for finder in self._stated_finders(predicate)]
        self._finders[predicate] = found
        return found

    def truth(self, predicate: Predicate, row: Row) -> int:
        if predicate == OVERRIDES and predicate not in self.computed and self.survey.priorities.beats(*row):
            return TRUE
        return next(self.rows(predicate, row), (row, FALSE))[1]

    def stated(self, predicate: Predicate, pattern: Pattern) -> Iterator[Row]:
        """The plain facts and tables' rows that have the pattern's values, concluded or not."""
        for finder in self._stated_finders(predicate):
            yield from finder.find(*_values_of(pattern))

    def _stated_finders(self, predicate: Predicate) -> list[Finder]:
        if predicate not in self._stated:
            tables = [Table(predicate.arity, self.survey.facts.get(predicate, ())), self.problem.tables.get(predicate)]
            self._stated[predicate] = [Finder(table) for table in tables if table]
        return self._stated[predicate]


def _values_of(pattern: Pattern) -> tuple[tuple[int, ...], Row]:
    columns = tuple([column for column, arg in enumerate(pattern) if is_value(arg)])
    return columns, tuple([pattern[column] for column in columns])


def _query_for(atom: Atom, number: int) -> Query:
    head = Literal(Predicate("query", 0, False, f"further{number}"))
    return Query(Rule((head,), Literal(atom.predicate, atom.args)), (), None)
