"""Knowledge comes in layers: the operator's files, what was inserted, and what one sender has told us."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeGuard

from courteous.agent.relations import Relation
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.clp_writer import write_statement
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    OVERRIDES,
    TRUE,
    Call,
    Declaration,
    Definition,
    Literal,
    Mutex,
    Predicate,
    Priority,
    Rule,
    Statement,
    Test,
    Var,
)
from courteous.compiler.syntax.walk import rewrite, variables, walk

Fact = tuple[Predicate, Row]
# The built-ins that take the name of a relation or function, so that what they read cannot be told beforehand.
HIGHER_ORDER = frozenset(
    "denotation isTrue relationHolds functionValue applyFunction mapFunction isRelation isFunction".split()
)


def is_fact(statement: Statement) -> TypeGuard[Rule]:
    return isinstance(statement, Rule) and statement.label == EMPTY_LABEL and statement.body == TRUE


class Mentions(NamedTuple):
    predicates: frozenset[str]
    symbols: frozenset[str]  # functors among them
    higher_order: bool


def mentions(node: Any) -> Mentions:
    predicates, symbols, higher_order = set(), set(), False
    for part in walk(node):
        if type(part) is str:
            symbols.add(part)
        elif type(part) is Literal:
            predicates.add(part.predicate.name)
        elif type(part) in (Definition, Declaration):
            predicates.add(part.name)
        elif type(part) in (Call, Test) and part.name in HIGHER_ORDER:
            higher_order = True
    return Mentions(frozenset(predicates), frozenset(symbols), higher_order)


@dataclass(frozen=True)
class Entry:
    """A statement other than a plain fact. Two that differ only in their variables' names have one `key`."""

    owner: str
    key: str
    statement: Statement = field(compare=False)

    @classmethod
    def of(cls, statement: Statement, owner: str) -> Entry:
        names = {each: Var(f"V{number}") for number, each in enumerate(variables(statement)) if each.name}
        renamed = rewrite(lambda part: names.get(part, part) if type(part) is Var else part, statement)
        return cls(owner, write_statement(renamed), statement)

    @cached_property
    def mentions(self) -> Mentions:
        return mentions(self.statement)

    @cached_property
    def decides(self) -> frozenset[str]:
        """The names of the predicates whose conclusions it can change."""
        match self.statement:
            case Rule(heads):
                return frozenset(head.predicate.name for head in heads)
            case Mutex(left, right):
                return frozenset([left.predicate.name, right.predicate.name])
            case Priority():
                return frozenset([OVERRIDES.name])
            case Definition(_, name):
                return frozenset([name])
        return frozenset()

    @property
    def is_function(self) -> bool:
        """Whether it gives a name a meaning in terms."""
        each = self.statement
        return type(each) is Definition and (
            each.kind == "function" or (each.kind == "object" and each.body is not None)
        )

    @property
    def is_labelled(self) -> bool:
        return type(self.statement) is Rule and self.statement.label != EMPTY_LABEL


class Outline(NamedTuple):
    """All of a layer but its rows: what a compiled query depends on."""

    trusted: bool
    predicates: frozenset[Predicate] = frozenset()
    entries: frozenset[Entry] = frozenset()


class Layer:
    """A trusted layer is the operator's or an admin's."""

    def __init__(self, trusted: bool, facts: Iterable[Fact] = (), entries: Iterable[Entry] = ()) -> None:
        self.relations: dict[Predicate, Relation] = {}
        self.outline = Outline(trusted)
        self.add(facts, entries)

    def __contains__(self, fact: Fact) -> bool:
        return fact[1] in self.relations.get(fact[0], ())

    def add(self, facts: Iterable[Fact], entries: Iterable[Entry] = ()) -> None:
        grown = False
        for predicate, row in facts:
            if predicate not in self.relations:
                self.relations[predicate], grown = Relation(), True
            self.relations[predicate].insert(row)
        if grown:  # an emptied relation stays until now, so that queries are not compiled again and again
            self.relations = {predicate: rows for predicate, rows in self.relations.items() if rows}
            self.outline = self.outline._replace(predicates=frozenset(self.relations))
        if added := frozenset(entries):
            self.outline = self.outline._replace(entries=self.outline.entries | added)

    def put(self, predicate: Predicate, rows: Relation) -> None:
        """Unlike `add`, this supplies a relation even if it has no rows."""
        self.relations[predicate] = rows
        self.outline = self.outline._replace(predicates=frozenset(self.relations))

    def remove(self, facts: Iterable[Fact], entries: Iterable[Entry] = ()) -> None:
        for predicate, row in facts:
            self.relations[predicate].delete(row)
        if removed := frozenset(entries):
            self.outline = self.outline._replace(entries=self.outline.entries - removed)

    @property
    def is_empty(self) -> bool:
        return not (self.outline.entries or any(self.relations.values()))
