"""A ruleset's statements, sorted by what they are."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import TypeGuard

from courteous.compiler.analysis.priorities import Priorities
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    OVERRIDES,
    TRUE,
    And,
    Declaration,
    Definition,
    Formula,
    Literal,
    Mutex,
    Predicate,
    Priority,
    Rule,
    Ruleset,
)
from courteous.compiler.syntax.walk import find, walk
from courteous.compiler.terms import is_value


def are_propositions(formulas: Sequence[Formula]) -> TypeGuard[Sequence[Literal]]:
    for formula in formulas:  # noqa: SIM110 - twice as fast as all(), on the path of every rule
        if type(formula) is not Literal or formula.args:
            return False
    return True


class Survey:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.facts: dict[Predicate, list[Row]] = {}  # unlabelled, with nothing to compute
        self.rules: list[Rule] = []  # all the others
        self.derived: set[Predicate] = set()  # stated by something other than a plain fact
        self.mutexes: list[Mutex] = []
        self.chains: list[Priority] = []  # without variables
        self.declarations: dict[Predicate, list[Declaration]] = {}
        self.definitions = [statement for statement in ruleset if type(statement) is Definition]
        self.functions = {d.name: d for d in self.definitions if d.kind == "function" or d.body is not None}
        self.functions = {name: d for name, d in self.functions.items() if d.kind != "relation"}
        for statement in ruleset:
            match statement:
                case Rule():
                    self._add_rule(statement)
                case Mutex():
                    self.mutexes.append(statement)
                case Priority(labels) if is_value(labels):
                    self.chains.append(statement)
                case Priority(labels, at):
                    self.rules += [Rule((Literal(OVERRIDES, pair, at),), at=at) for pair in combinations(labels, 2)]
                case Declaration():
                    self.declarations.setdefault(statement.predicate, []).append(statement)
        self.priorities = Priorities(self.facts.get(OVERRIDES, ()), (chain.labels for chain in self.chains))

    def _add_rule(self, rule: Rule) -> None:
        if rule.label != EMPTY_LABEL or rule.body != TRUE:
            self.derived.update([head.predicate for head in rule.heads])
        elif all(is_value(head.args) and not self._calls_definition(head) for head in rule.heads):
            for head in rule.heads:
                self.facts.setdefault(head.predicate, []).append(head.args)
            return
        else:
            self.derived.update(
                head.predicate for head in rule.heads if find(Literal, head.args) or self._calls_definition(head)
            )
        self.rules.append(rule)

    def _calls_definition(self, head: Literal) -> bool:
        return bool(self.functions) and any(type(part) is str and part in self.functions for part in walk(head))

    def declared(self, kind: str) -> dict[Predicate, Declaration]:
        """The `input`, `sensor` or `effector` declarations."""
        return {each.predicate: each for found in self.declarations.values() for each in found if each.kind == kind}

    @cached_property
    def concluded(self) -> set[Predicate]:
        """Predicates that some statement gives rows to."""
        found = {head.predicate for rule in self.rules for head in rule.heads}
        found.update(self.facts, [OVERRIDES] * bool(self.chains), self.declared("sensor"))
        for each in self.definitions:
            if each.body is not None and each.kind != "object":
                found.add(Predicate(each.name, len(each.parameters) + (each.kind == "function")))
        return found

    @cached_property
    def in_mutexes(self) -> set[Predicate]:
        return {side.predicate for mutex in self.mutexes for side in (mutex.left, mutex.right)}

    @cached_property
    def used(self) -> dict[Predicate, Literal]:
        """The first use of each predicate in a condition or a mutex."""
        found: dict[Predicate, Literal] = {}
        for rule in self.rules:
            body = rule.body
            conditions = body.parts if type(body) is And else (body,)
            if are_propositions(rule.heads) and are_propositions(conditions):  # spares a large theory the walk
                for condition in conditions:
                    found.setdefault(condition.predicate, condition)
                continue
            for literal in find(Literal, (body, rule.label, *(head.args for head in rule.heads))):
                found.setdefault(literal.predicate, literal)
        for literal in find(Literal, (*self.mutexes, *self.definitions)):
            found.setdefault(literal.predicate, literal)
        return found

    @cached_property
    def shown(self) -> frozenset[Predicate]:
        """What `run` prints by default: all but the predicates that are only ever stated as plain facts."""
        return frozenset(self.derived | {p.complement for p in self.derived if p.complement in self.concluded})
