"""Rules over a consistent set of literals that changes: an agent's beliefs, or the state of its world."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import TypeGuard

from courteous.bdi.conditions import Computation, Conditions, matching, name_anonymous
from courteous.bdi.runners import Condition, Store
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import InputError
from courteous.compiler.kinds import DECLARED, of_values
from courteous.compiler.runtime.relations import StoredRelation
from courteous.compiler.runtime.values import Row, String, show
from courteous.compiler.source import Position
from courteous.compiler.syntax.tree import (
    OVERRIDES,
    TRUE,
    Literal,
    Mutex,
    Predicate,
    Rule,
    Ruleset,
    Statement,
    Var,
    conjoin,
)
from courteous.compiler.syntax.walk import find
from courteous.compiler.table import Table
from courteous.compiler.terms import is_value
from courteous.results import Conclusion, row_order
from courteous.settings import Settings

Fact = tuple[int, Row]  # a ground literal: its slot and its arguments. Slot `n ^ 1` holds the complements of slot `n`
Snapshot = tuple[frozenset[Row], ...]


class Knowledge:
    """The literals of the `changing` predicates are stored. Their plain facts and tables are only the `stated` ones.

    A mutex between two of them, whose `given` consults no literal, is kept by the store: the newer literal stays.
    """

    def __init__(
        self, ruleset: Ruleset, tables: Mapping[Predicate, Table], changing: Iterable[Predicate], settings: Settings
    ) -> None:
        self.predicates = [each for predicate in sorted(set(changing)) for each in (predicate, predicate.complement)]
        self.slots = {predicate: slot for slot, predicate in enumerate(self.predicates)}
        survey = Survey(ruleset)
        self.stated: list[Fact] = [
            (slot, row)
            for predicate, slot in self.slots.items()
            for row in (*survey.facts.get(predicate, ()), *(tables[predicate].rows if predicate in tables else ()))
        ]
        exclusions = [m for m in survey.mutexes if _sides(m) <= self.slots.keys() and not find(Literal, m.given)]
        mutexes = [m for m in survey.mutexes if m not in exclusions or _sides(m) & survey.derived]
        disputed = survey.derived.union([OVERRIDES], *map(_sides, mutexes))  # priorities are read under their own name
        self.conditions = Conditions(
            (*self._lasting(survey), *mutexes),
            {predicate: table for predicate, table in tables.items() if predicate not in self.slots},
            self.slots,
            {predicate for predicate in self.slots if disputed.isdisjoint([predicate, predicate.complement])},
            settings,
        )
        self._rivals: list[list[tuple[int, Condition]]] = [[] for _ in self.predicates]
        for mutex in exclusions:
            if same_key := _same_key(mutex, self.slots[mutex.left.predicate]):
                self._rivals[self.slots[mutex.left.predicate]].append((self.slots[mutex.left.predicate], same_key))
            else:
                self._add_rival(mutex.left, mutex.right, mutex)
                self._add_rival(mutex.right, mutex.left, mutex)
        self.typed = {
            self.slots[each]: declaration
            for predicate, declaration in survey.declared("input").items()
            for each in (predicate, predicate.complement)
            if each in self.slots and any(column.type for column in declaration.columns)
        }
        computed = [
            head for rule in filter(is_fact, survey.rules) for head in rule.heads if head.predicate in self.slots
        ]
        self.stated += self.facts(computed)

    def _lasting(self, survey: Survey) -> Iterator[Statement]:
        for statement in survey.ruleset:
            if is_fact(statement):
                if heads := tuple(head for head in statement.heads if head.predicate not in self.slots):
                    yield Rule(heads, at=statement.at)
            elif not isinstance(statement, Mutex):
                yield statement

    def _add_rival(self, side: Literal, other: Literal, mutex: Mutex) -> None:
        given, same = matching(side.args)
        rivals = self.conditions.lookup(other, given, conjoin(same, mutex.given))
        self._rivals[self.slots[side.predicate]].append((self.slots[other.predicate], rivals))

    def template(self, literals: Sequence[Literal], given: Sequence[Var]) -> list[tuple[int, Computation]]:
        """What it takes to make facts of the literals, once the variables have values."""
        return [
            (self.slots[each.predicate], self.conditions.computation(each.args, given, each.at)) for each in literals
        ]

    def facts(self, literals: Sequence[Literal]) -> list[Fact]:
        """Of literals that have no variable, though they may have something to compute."""
        return [(slot, compute(self.store(), ())) for slot, compute in self.template(literals, ())]

    def store(self, facts: Sequence[Fact] = (), at: Position | None = None) -> Store:
        store = [StoredRelation() for _ in self.predicates]
        self.revise(store, facts, at)
        return store

    def revise(self, store: Store, facts: Sequence[Fact], at: Position | None = None) -> None:
        """Add the facts, each in place of whatever opposes it. They must not oppose one another."""
        for slot, row in facts:
            if row not in store[slot]:
                if slot in self.typed:
                    self._check_types(slot, row, at)
                if row in store[slot ^ 1]:
                    store[slot ^ 1].delete(row)
                for other, rivals in self._rivals[slot]:
                    for rival in rivals(store, row):
                        store[other].delete(rival)
                store[slot].insert(row)
        if len(facts) > 1:
            for slot, row in facts:
                if row not in store[slot]:
                    raise self._contradiction(store, (slot, row), at)

    def opposed(self, store: Store, fact: Fact) -> list[Fact]:
        slot, row = fact
        found = [(other, rival) for other, rivals in self._rivals[slot] for rival in rivals(store, row)]
        return [each for each in [(slot ^ 1, row), *found] if each != fact and each[1] in store[each[0]]]

    def _contradiction(self, store: Store, lost: Fact, at: Position | None) -> InputError:
        others = " and ".join(sorted(str(self.literal(other)) for other in self.opposed(store, lost)))
        return InputError(f"{self.literal(lost)} cannot hold together with {others or 'what follows it'}", at)

    def as_declared(self, slot: int, row: Row) -> Row:
        """Python's text is a symbol, unless its column is declared to hold strings."""
        pairs = zip(self.typed[slot].columns, row, strict=True)
        return tuple(
            String(value) if column.type == "string" and type(value) is str else value for column, value in pairs
        )

    def _check_types(self, slot: int, row: Row, at: Position | None) -> None:
        declaration = self.typed[slot]
        for column, value in zip(declaration.columns, row, strict=True):
            if not of_values([value]).within(DECLARED[column.type].sorts):
                message = f"{show(declaration.name)}'s {column.name} is a {column.type}, and {show(value)[:80]} is not"
                raise InputError(message, at or declaration.at)

    def literal(self, fact: Fact) -> Conclusion:
        return Conclusion(self.predicates[fact[0]], fact[1])

    def literals(self, store: Store | Snapshot) -> list[Conclusion]:
        return [self.literal((slot, row)) for slot, rows in enumerate(store) for row in sorted(rows, key=row_order)]


def is_fact(statement: Statement) -> TypeGuard[Rule]:
    """With no label, and nothing that consults a literal."""
    return isinstance(statement, Rule) and statement == Rule(statement.heads) and not _aggregates(statement)


def _aggregates(rule: Rule) -> bool:
    return any(not is_value(head.args) and find(Literal, head.args) for head in rule.heads)


def _sides(mutex: Mutex) -> set[Predicate]:
    return {mutex.left.predicate, mutex.right.predicate}


def _same_key(mutex: Mutex, slot: int) -> Condition | None:
    """Nearly every mutex here says "one value for each key", and then the store's own index has the rivals."""
    args, arity = name_anonymous(mutex.left.args + mutex.right.args), len(mutex.left.args)
    key = tuple(n for n, pair in enumerate(zip(args[:arity], args[arity:], strict=False)) if pair[0] == pair[1])
    plain = all(type(each) is Var for each in args) and len(set(args)) == len(args) - len(key)
    if not plain or len(_sides(mutex)) > 1 or mutex.given != TRUE:
        return None
    if not key:
        return lambda store, row: [*store[slot]]
    key_of = itemgetter(*key)
    return lambda store, row: [*store[slot].indexed(key).get(key_of(row), ())]


def snapshot(store: Store) -> Snapshot:
    return tuple(map(frozenset, store))


def restore(store: Store, earlier: Snapshot) -> None:
    for relation, rows in zip(store, earlier, strict=True):
        if len(relation) != len(rows) or not relation <= rows:
            for row in relation - rows:
                relation.delete(row)
            for row in rows - relation:
                relation.insert(row)
