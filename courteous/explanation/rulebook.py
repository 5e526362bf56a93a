"""The author's rules, with each condition both as it was written and in the flat form that gives its meaning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from courteous.compiler.passes.flatten import (
    COMPUTED,
    Flattener,
    Part,
    Reduction,
    Scope,
    free_variables,
    function_predicate,
)
from courteous.compiler.program import Atom, Clause, Equal, general
from courteous.compiler.runtime.values import Row
from courteous.compiler.source import Place, place_of
from courteous.compiler.syntax.tree import (
    OVERRIDES,
    TRUE,
    Aggregate,
    And,
    Choice,
    Definition,
    Formula,
    Literal,
    Mutex,
    Predicate,
    Rule,
    Statement,
    Term,
    Var,
)
from courteous.compiler.terms import is_value, variables_in
from courteous.explanation.evidence import Evidence, Pattern


class Use(NamedTuple):
    """A call of a defined function that the compiler writes out in place."""

    definition: Definition
    args: tuple[Term, ...]


@dataclass(eq=False, slots=True)
class Condition:
    """A formula; or a term, whose last part gives its value. `inner` are those directly inside it."""

    source: Formula | Aggregate | Choice | Use
    scope: Scope
    parts: list[Part] = field(default_factory=list)
    inner: list[Condition] = field(default_factory=list)

    @property
    def conjuncts(self) -> list[Condition]:
        return [each for part in self.inner for each in part.conjuncts] if isinstance(self.source, And) else [self]


class _Recorder(Flattener):
    """Notes which parts came from which formula."""

    def record(self, scope: Scope) -> Condition:
        self.current = Condition(TRUE, scope)
        return self.current

    @contextmanager
    def _inside(self, condition: Condition) -> Iterator[Condition]:
        outer, self.current = self.current, condition
        yield condition
        outer.inner.append(condition)
        self.current = outer

    def formula(self, formula: Formula, scope: Scope) -> list[Part]:
        with self._inside(Condition(formula, scope)) as condition:
            condition.parts = super().formula(formula, scope)
        return list(condition.parts)

    def term(self, term: Term, scope: Scope, parts: list[Part]) -> Term:
        if isinstance(term, Aggregate | Choice):
            with self._inside(Condition(term, scope)) as condition:
                result = super().term(term, scope, parts)
                condition.parts = parts[-1:]
            return result
        name, *args = term if isinstance(term, tuple) else (term,)
        if type(name) is str and name in self.macros and len(args) == len(self.functions[name].parameters):
            return self._use(Use(self.functions[name], tuple(self.pattern(arg, scope, parts) for arg in args)), parts)
        return super().term(term, scope, parts)

    def _use(self, use: Use, parts: list[Part]) -> Var:
        """Unlike the compiler, this gives the result a variable, so that it can be shown."""
        scope = {variable: variable for variable in variables_in(use.args)}
        with self._inside(Condition(use, scope)) as condition:
            value = super().term((use.definition.name, *use.args), scope, condition.parts)
            condition.parts.append(Equal((result := self.fresh(), value)))
        parts += condition.parts
        return result


@dataclass(eq=False, slots=True)
class Reading:
    """A statement with one of its heads. `computation` works out the head's arguments and the label."""

    statement: Statement
    head: Atom
    label: Term
    body: Condition
    computation: Condition


class Rivalry(NamedTuple):
    mine: Atom
    theirs: Atom
    given: Condition
    mutex: Mutex | None  # None for `p` and `neg p`


class Rulebook:
    """Statements are flattened when they are first needed: a proof touches few of a large ruleset's."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.survey = survey = evidence.survey
        self._readings: dict[int, list[Reading]] = {}
        self._rivalries: dict[Predicate, list[Rivalry]] = {}
        self._heads: dict[Predicate, dict[Row | None, list[tuple[int, Statement, int]]]] = {}
        self.aggregates: dict[int, Predicate] = {}  # by the id of a `Reduction`: the engine's results for it
        self.self_grouping: set[int] = set()  # the ids of those that have no result for an empty group
        self._macros = Flattener(survey.functions).macros
        statements: list[Statement] = [*survey.rules, *survey.definitions]
        for order, statement in enumerate(statements):
            rule = self._as_rule(statement)
            for number, head in enumerate(rule.heads if rule else ()):
                fixed = head.args if not survey.functions and is_value(head.args) else None
                self._heads.setdefault(head.predicate, {}).setdefault(fixed, []).append((order, statement, number))

    def _as_rule(self, statement: Statement) -> Rule | None:
        match statement:
            case Definition("relation", name, parameters, body) if isinstance(body, Formula):
                return Rule((Literal(Predicate(name, len(parameters)), parameters),), body)
            case Definition(_, name, parameters, body) if body is not None and name not in self._macros:
                return Rule((Literal(function_predicate(name, len(parameters)), (*parameters, body)),))  # type: ignore[arg-type]
        return statement if isinstance(statement, Rule) else None

    def has_rules(self, predicate: Predicate) -> bool:
        return predicate in self._heads

    def rules_for(self, predicate: Predicate, pattern: Pattern) -> list[Reading]:
        """In the order written. Their heads may yet not match the pattern."""
        heads = self._heads.get(predicate, {})
        groups = (heads.get(pattern, []), heads.get(None, [])) if is_value(pattern) else heads.values()
        found = sorted((each for group in groups for each in group), key=lambda each: each[::2])
        return [self.readings(statement)[number] for _, statement, number in found]

    def readings(self, statement: Statement) -> list[Reading]:
        if id(statement) not in self._readings:
            rule = self._as_rule(statement)
            assert rule
            recorder, scope = self._recorder(rule)
            body = recorder.record(scope)
            body.parts = recorder.formula(rule.body, scope)
            labelling = recorder.record(scope)
            label = rule.label if isinstance(rule.label, str) else recorder.pattern(rule.label, scope, labelling.parts)
            found = self._readings[id(statement)] = []
            for literal in rule.heads:
                computation = recorder.record(scope)
                computation.parts, computation.inner = list(labelling.parts), list(labelling.inner)
                head = recorder.atom(literal, scope, computation.parts)
                found.append(Reading(statement, head, label, body, computation))
            self._pair_aggregates(statement, [body, *(reading.computation for reading in found)])
        return self._readings[id(statement)]

    def _recorder(self, statement: Statement) -> tuple[_Recorder, Scope]:
        return _Recorder(self.survey.functions), {variable: variable for variable in free_variables(statement)}

    def rivalries(self, predicate: Predicate) -> list[Rivalry]:
        if predicate not in self._rivalries:
            found = self._rivalries[predicate] = []
            if self._is_concluded(predicate.complement):
                found.append(Rivalry(general(predicate), general(predicate.complement), Condition(TRUE, {}), None))
            for mutex in self._mutexes.get(predicate, ()):
                recorder, scope = self._recorder(mutex)
                given = recorder.record(scope)
                left, right = (recorder.atom(side, scope, given.parts) for side in (mutex.left, mutex.right))
                given.parts += recorder.formula(mutex.given, scope)
                self._pair_aggregates(mutex, [given])
                pairs = [(left, right), (right, left)]
                found += [
                    Rivalry(mine, theirs, given, mutex)
                    for mine, theirs in pairs
                    if mine.predicate == predicate and self._is_concluded(theirs.predicate)
                ]
        return self._rivalries[predicate]

    def _is_concluded(self, predicate: Predicate) -> bool:
        return predicate in self.survey.concluded or predicate in self.evidence.problem.tables

    @cached_property
    def _mutexes(self) -> dict[Predicate, list[Mutex]]:
        found: dict[Predicate, list[Mutex]] = {}
        for mutex in self.survey.mutexes:
            for predicate in {mutex.left.predicate, mutex.right.predicate}:
                found.setdefault(predicate, []).append(mutex)
        return found

    def _pair_aggregates(self, statement: Statement, conditions: Iterable[Condition]) -> None:
        """The compiler flattened the statement in the same order, so its results' variables rank as ours do."""
        ours = {part.result: part for part in _reductions(conditions)}
        clauses = self._clauses.get(id(statement), ()) if ours else ()
        theirs = {clause.head.args[-1]: clause.head.predicate for clause in clauses if clause.reduce}
        defaulted = {step.args[0] for clause in clauses for step in clause.steps if _is_default(step)}
        for mine, other in zip(sorted(ours, key=_rank), sorted(theirs, key=_rank), strict=False):
            part = ours[mine]
            if len(ours) == len(theirs) and theirs[other] in self.evidence.reduced:
                self.aggregates[id(part)] = theirs[other]
            if len(ours) == len(theirs) and other not in defaulted:
                self.self_grouping.add(id(part))

    @cached_property
    def _clauses(self) -> dict[int, list[Clause]]:
        found: dict[int, list[Clause]] = {}
        for clause in (*self.evidence.normalized.clauses, *self.evidence.theory.program.clauses):
            if not clause.head.predicate.role.startswith("possible"):
                found.setdefault(id(clause.origin), []).append(clause)
        return found

    def place_of_fact(self, predicate: Predicate, row: Row) -> Place | None:
        if fact := self._facts.get((predicate, row)) if predicate in self.survey.facts else None:
            return place_of(fact.at)
        for chain in self.survey.chains if predicate == OVERRIDES else ():
            if row[0] in chain.labels and row[1] in chain.labels[chain.labels.index(row[0]) + 1 :]:
                return place_of(chain.at)
        table = self.evidence.problem.tables.get(predicate)
        return table.locate(row) if table else None

    @cached_property
    def _facts(self) -> dict[tuple[Predicate, Pattern], Rule]:
        others = set(map(id, self.survey.rules))
        facts = (each for each in reversed(self.survey.ruleset) if type(each) is Rule and id(each) not in others)
        return {(head.predicate, head.args): fact for fact in facts for head in fact.heads}


def _reductions(conditions: Iterable[Condition]) -> Iterator[Reduction]:
    for condition in conditions:
        if isinstance(condition.source, Aggregate) and isinstance(condition.parts[0], Reduction):
            yield condition.parts[0]
        yield from _reductions(condition.inner)


def _is_default(step: Part) -> bool:
    return isinstance(step, Equal) and is_value(step.args[1])


def _rank(result: Term) -> int:
    assert isinstance(result, Var)
    return int(result.name.removeprefix(COMPUTED))
