"""Turns a ruleset's rules, definitions and mutexes into flat clauses, each with one head."""

from collections.abc import Iterable, Sequence, Set
from typing import Any

from courteous.compiler.analysis.cycles import OFFERED
from courteous.compiler.analysis.graphs import expandable
from courteous.compiler.analysis.survey import Survey, are_propositions
from courteous.compiler.errors import Diagnostic, InputError, diagnostic, did_you_mean
from courteous.compiler.kinds import ANYTHING, DECLARED, Kind
from courteous.compiler.passes.flatten import Flattener, Part, atoms_in, free_variables, function_predicate
from courteous.compiler.passes.unnest import OnDemand, Unnester, demand_atom
from courteous.compiler.program import Atom, Check, Clause, auxiliary, general, written_name
from courteous.compiler.syntax.tree import (
    OVERRIDES,
    And,
    Declaration,
    Definition,
    Formula,
    Literal,
    Mutex,
    Naf,
    Predicate,
    Rule,
    Statement,
    Term,
    Var,
)
from courteous.compiler.syntax.walk import find, variables
from courteous.compiler.terms import unify, variables_in
from courteous.compiler.theory import Opposition

LABELS = "labels"  # the role of a predicate that lists the labels of candidates, for an `overrides` head
SENSED = "sensed"  # the role of the input that holds a sensor's answers


def distinctness(left: Atom, right: Atom) -> list[Check]:
    """The check, if one is needed, that two atoms are not the same literal."""
    if left.predicate != right.predicate or unify(left.args, right.args) is None:
        return []
    pairs = [pair for pair in zip(left.args, right.args, strict=True) if pair[0] != pair[1]]
    if len(pairs) == 1:
        return [Check("notEquals", pairs[0])]
    return [Check("notEquals", (("args", 0, *(a for a, _ in pairs)), ("args", 0, *(b for _, b in pairs))))]


class Normalizer:
    """After `add`, `clauses` and `mutexes` hold the result and `errors` whatever could not be normalized."""

    def __init__(self, survey: Survey, tag: str = "", on_demand: OnDemand | None = None) -> None:
        self.flattener = Flattener(survey.functions)
        self.on_demand = self._find_on_demand(survey) if on_demand is None else on_demand
        self.unnester = Unnester(self.on_demand, tag)
        self.clauses = self.unnester.clauses
        self.mutexes: list[Opposition] = []
        self.sensed: dict[Predicate, tuple[Kind, ...]] = {}
        self._sensors = survey.declared("sensor")
        self._errors: list[Diagnostic] = []
        if self.on_demand:
            self.unnester.callees = self._find_callees(survey)

    @property
    def demands(self) -> dict[Predicate, Predicate]:
        """The predicates that list what a sensor is asked about, each with its sensor."""
        shared = {demand_atom(general(sensor), self.on_demand).predicate: sensor for sensor in self._sensors}
        return shared | {c.demand.predicate: c.original for c in self.unnester.copies if c.original in self._sensors}

    def add(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            try:
                if isinstance(statement, Rule):
                    self._add_rule(statement, statement)
                elif isinstance(statement, Mutex):
                    self._add_mutex(statement)
                elif isinstance(statement, Definition) and (rule := self._as_rule(statement)):
                    self._add_rule(rule, statement)
                elif isinstance(statement, Declaration):
                    self._add_sensor(statement)
            except InputError as error:
                self._errors += error.diagnostics

    @property
    def errors(self) -> list[Diagnostic]:
        return self._errors + [_unbound(*each, self.on_demand) for each in self.unnester.unbound.values()]

    def _as_rule(self, definition: Definition) -> Rule | None:
        name, parameters, body = definition.name, definition.parameters, definition.body
        if body is None or (definition.kind != "relation" and name in self.flattener.macros):
            return None
        if isinstance(body, Formula):
            return Rule((Literal(Predicate(name, len(parameters)), parameters),), body)
        return Rule((Literal(function_predicate(name, len(parameters)), (*parameters, body)),))

    def _find_on_demand(self, survey: Survey) -> OnDemand:
        found = {
            predicate: tuple(position for position, column in enumerate(sensor.columns) if column.bound)
            for predicate, sensor in survey.declared("sensor").items()
        }
        rules = [(each, rule) for each in survey.definitions if (rule := self._as_rule(each))]
        defined = {rule.heads[0].predicate for _, rule in rules}
        while True:  # a relation needs what its body cannot bind, which depends on what the others need
            before = dict(found)
            for definition, rule in rules:
                needs = [*definition.parameters]
                if definition.kind == "relation":
                    needs = _needs(needs, self.flattener.formula(rule.body, _own_scope(rule)), found, defined)
                if needs:
                    predicate = rule.heads[0].predicate
                    found[predicate] = tuple(
                        sorted({*map(definition.parameters.index, needs), *found.get(predicate, ())})
                    )
            if found == before:
                return found

    def _find_callees(self, survey: Survey) -> dict[Predicate, tuple[Clause, Sequence[Part]]]:
        """The sensors, and the relations that have a definition without recursion and no rule."""
        ruled = {head.predicate for rule in survey.rules for head in rule.heads}
        found: dict[Predicate, tuple[Clause, Sequence[Part]]] = {}
        for sensor in self._sensors.values():
            head = _sensor_atom(sensor)
            found[head.predicate] = Clause(head, (), sensor), [auxiliary(SENSED, head.predicate, head.args)]
        for definition in survey.definitions:
            if definition.kind == "relation" and (rule := self._as_rule(definition)):
                head = Atom(rule.heads[0].predicate, definition.parameters)
                found[head.predicate] = (
                    Clause(head, (), definition),
                    self.flattener.formula(rule.body, _own_scope(rule)),
                )
        found = {p: callee for p, callee in found.items() if p in self.on_demand and p not in ruled}
        calls = {
            p: [atom.predicate for atom in atoms_in(parts) if atom.predicate in found]
            for p, (_, parts) in found.items()
        }
        return {predicate: found[predicate] for predicate in expandable(calls)}

    def _add_rule(self, rule: Rule, origin: Statement) -> None:
        body, label = rule.body, rule.label
        conditions = body.parts if type(body) is And else (body,)
        if type(label) is str and not self.on_demand and are_propositions(rule.heads) and are_propositions(conditions):
            steps = tuple([Atom(condition.predicate) for condition in conditions])
            self.clauses += [Clause(Atom(head.predicate), steps, origin, label) for head in rule.heads]
            return
        scope = _own_scope(rule)
        parts = self.flattener.formula(body, scope)
        if not isinstance(label, str):
            label = self.flattener.pattern(label, scope, parts)
        for literal in rule.heads:
            own = list(parts)
            head = self.flattener.atom(literal, scope, own)
            if head.predicate in self.on_demand:
                own.insert(0, demand_atom(head, self.on_demand))
            if head.predicate.name == OVERRIDES.name and head.predicate.arity == OVERRIDES.arity:
                own += self._label_atoms(head, own)
            self.unnester.define(Clause(head, (), origin, label), own)

    def _add_sensor(self, sensor: Declaration) -> None:
        head = _sensor_atom(sensor)
        demand, answer = demand_atom(head, self.on_demand), auxiliary(SENSED, head.predicate, head.args)
        self.clauses.append(Clause(head, (demand, answer), sensor))
        self.sensed[answer.predicate] = tuple(ANYTHING if c.bound else DECLARED[c.type] for c in sensor.columns)

    def _label_atoms(self, head: Atom, parts: Sequence[Part]) -> list[Atom]:
        """Candidates' labels bind what an `overrides` rule's body does not. Each variable gets a column."""
        _, bound = self.unnester.arrange(parts, set(), set(variables_in(head.args)))
        loose = [label for label in head.args if not bound.issuperset(variables_in(label))]
        return [
            auxiliary(f"{LABELS}{next(self.flattener.numbers)}", OVERRIDES, [label, *variables_in(label)])
            for label in loose
        ]

    def _add_mutex(self, mutex: Mutex) -> None:
        scope = _own_scope(mutex)
        parts: list[Part] = []
        left, right = (self.flattener.atom(side, scope, parts) for side in (mutex.left, mutex.right))
        parts += self.flattener.formula(mutex.given, scope)
        distinct = distinctness(left, right)
        if distinct and parts in (distinct, [Check("notEquals", distinct[0].args[::-1])]):
            parts = []  # a literal never opposes itself anyway
        given: tuple[Atom, ...] = ()
        if parts:
            shared = dict.fromkeys(variables_in((left.args, right.args)))
            given = (auxiliary(f"opposed{len(self.mutexes) + 1}", left.predicate, shared),)
            offers = [auxiliary(OFFERED, side.predicate, side.args) for side in (left, right)]
            self.unnester.define(Clause(given[0], (), mutex), [*offers, *distinct, *parts])
        self.mutexes.append(Opposition(left, right, given, mutex))


def normalize(survey: Survey) -> Normalizer:
    normalizer = Normalizer(survey)
    normalizer.add((*survey.rules, *survey.definitions, *survey.mutexes, *survey.declared("sensor").values()))
    return normalizer


def _needs(parameters: list[Var], parts: list[Part], on_demand: OnDemand, defined: Set[Predicate]) -> list[Var]:
    """The parameters that a relation must be given."""

    def bound_by(given: Iterable[Var]) -> set[Var]:
        return Unnester(on_demand).arrange(parts, set(given), set(parameters))[1]

    alone = bound_by(())
    needs = [each for each in parameters if each not in alone]
    if defined.isdisjoint(atom.predicate for atom in atoms_in(parts)):  # a recursion may need them all to end
        for each in needs[::-1]:
            if bound_by(set(needs) - {each}).issuperset(parameters):
                needs.remove(each)
    return needs


def _sensor_atom(sensor: Declaration) -> Atom:
    return Atom(sensor.predicate, tuple(Var(column.name) for column in sensor.columns))


def _own_scope(statement: Statement) -> dict[Var, Term]:
    return {variable: variable for variable in free_variables(statement)}


def _unbound(variable: Var, origin: Any, on_demand: OnDemand) -> Diagnostic:
    name = written_name(variable)
    others = [each.name for each in variables(origin) if each.name]
    negated = any(variable in variables(naf) for naf in find(Naf, origin))
    hint = f"add a condition that gives ?{name} its values; `naf`, comparisons and arithmetic only test them"
    if not name:
        return diagnostic("`?` cannot stand here, because nothing gives it a value", variable.at or origin.at)
    alike = [f"?{other}" for other in others if len(other) > 2 or other.lower() == name.lower()]
    asking = [use for use in find(Literal, origin) if use.predicate in on_demand and variable in variables(use)]
    if close := did_you_mean(f"?{name}", alike):
        hint = close
    elif asking:
        hint = f"{asking[0].predicate} must be given it; add a condition that gives ?{name} its values"
    elif negated:
        hint += f". For `there is none`, write `?` alone, or `naf exists ?{name} (...)`"
    return diagnostic(f"nothing binds ?{name}", variable.at or origin.at, hint)
