"""What the rules do with each argument, which says how a table's cells must be read to match them.

Arguments that are joined or compared make a group. In `vip(?C) <- tier(?C, ?T) and ?T = "gold".` the second
argument of `tier` is in a group with a string, so that column's text is read as strings.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.analysis.inference import ORDERINGS
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.kinds import DECLARED, of_values
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.runtime.values import LIST, SET, String
from courteous.compiler.source import Position
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    OVERRIDES,
    Aggregate,
    Call,
    Choice,
    Definition,
    Exists,
    Forall,
    Literal,
    Naf,
    Predicate,
    Rule,
    Statement,
    Test,
    Var,
)
from courteous.compiler.syntax.walk import find, walk
from courteous.tables.fields import BLANK

_NOTHING = Sort(0)
_ADDING = ("count", "sum", "avg")


@dataclass(slots=True, eq=False)
class Group:
    sorts: Sort = _NOTHING  # of the constants, results and declared columns in it
    needed: Sort = _NOTHING  # by the built-ins that take it, and the declared columns in it
    constants: set[str] = field(default_factory=set)
    places: dict[Sort, Position | None] = field(default_factory=dict)  # of a symbol, and of a string
    tested: bool = False
    ordered: bool = False
    merged: "Group | None" = None  # into this one

    def root(self) -> "Group":
        group = self
        while group.merged:
            group.merged = group.merged.merged or group.merged
            group = group.merged
        return group

    def join(self, other: "Group") -> None:
        kept, other = self.root(), other.root()
        if kept is other:
            return
        if len(kept.constants) < len(other.constants):
            kept, other = other, kept
        kept.sorts |= other.sorts
        kept.needed |= other.needed
        kept.constants |= other.constants
        kept.places = other.places | kept.places
        kept.tested |= other.tested
        kept.ordered |= other.ordered
        other.merged = kept

    def add(self, sorts: Sort, at: Position | None) -> None:
        group = self.root()
        group.sorts |= sorts
        for sort in (Sort.SYMBOL, Sort.STRING):
            if sort in sorts:
                group.places.setdefault(sort, at)


class Usage:
    def __init__(self, survey: Survey, queries: Sequence[Rule], used: Iterable[Predicate]) -> None:
        self._survey = survey
        self._groups: dict[Hashable, Group] = {}
        self._variables: dict[str, Group] = {}
        # A conclusion that nothing reads or disputes only reports values. It does not join them.
        self._read = {*used, OVERRIDES, *(p for p in survey.concluded if p.complement in survey.concluded)}
        for statement in (*survey.rules, *queries, *survey.mutexes, *survey.definitions):
            self._statement(statement)
        for predicate, rows in survey.facts.items():
            for number, column in enumerate(zip(*rows, strict=True)):
                self._constants(self.argument(predicate, number), set(column), None)
        for chain in survey.chains:
            self._constants(self.argument(OVERRIDES, 0), set(chain.labels), chain.at)
        self.argument(OVERRIDES, 0).join(self.argument(OVERRIDES, 1))
        for predicate, (declaration, *_) in survey.declarations.items():
            for number, declared in enumerate(declaration.columns):
                if declared.type:
                    self.argument(predicate, number).add(DECLARED[declared.type].sorts, declaration.at)
                    self.argument(predicate, number).needed |= DECLARED[declared.type].sorts

    def argument(self, predicate: Predicate, number: int) -> Group:
        return self._group(predicate.name, predicate.arity, predicate.role, number)

    def _group(self, *key: Hashable) -> Group:
        if key not in self._groups:
            self._groups[key] = Group()
        return self._groups[key].root()

    def _statement(self, statement: Statement) -> None:
        self._variables = {}
        conditions: Any = statement
        if isinstance(statement, Rule):
            conditions = statement.body
            if statement.label != EMPTY_LABEL:
                self._term(statement.label, self.argument(OVERRIDES, 0), statement.at)
            for head in statement.heads:
                reports = head.predicate not in self._read
                for number, term in enumerate(head.args):
                    reported = reports and find(Var, term)
                    self._term(term, Group() if reported else self.argument(head.predicate, number), head.at)
        elif isinstance(statement, Definition):
            arity = len(statement.parameters)
            for number, parameter in enumerate(statement.parameters):
                self._term(parameter, self._group(statement.name, arity, "", number), statement.at)
            if statement.kind != "relation" and statement.body is not None:
                conditions = ()
                self._term(statement.body, self._group(statement.name, arity), statement.at)
        self._formula(conditions)
        for name, uses in Counter(variable.name for variable in find(Var, conditions)).items():
            if uses > 1 and name in self._variables:
                self._variables[name].root().tested = True

    def _formula(self, formula: Any) -> None:
        for part in walk(formula, (Literal, Test)):
            if type(part) is Test:
                self._builtin(part, Group())
            elif type(part) is Literal:
                for number, term in enumerate(part.args):
                    group = self.argument(part.predicate, number)
                    group.tested |= type(term) is not Var
                    self._term(term, group, part.at)

    def _builtin(self, call: Call | Test, result: Group) -> None:
        builtin = BUILTINS[call.name]
        gives = builtin.gives
        passes_on = gives is None or Sort.COMPOUND in gives  # as `=`, `max` and `first` do
        if gives and not passes_on:
            result.add(gives if gives != Sort.TEXT else _NOTHING, call.at)
        for number, term in enumerate(call.args if builtin.takes else ()):
            takes = builtin.sort_of(number)
            group = result.root() if passes_on and Sort.COMPOUND in takes else Group()
            group.needed |= _NOTHING if Sort.COMPOUND in takes else takes
            group.tested = True
            group.ordered |= call.name in ORDERINGS
            self._term(term, group, call.at)

    def _term(self, term: Any, group: Group, at: Position | None) -> None:
        match term:
            case Var(name):
                if name:
                    self._variables.setdefault(name, group).join(group)
            case Call():
                self._builtin(term, group)
            case Aggregate(name, value, body):
                adds = name in _ADDING
                values = Group(needed=Sort.NUMBER if name != "count" else _NOTHING) if adds else group.root()
                values.tested = True
                values.ordered |= name in ORDERINGS
                group.add(Sort.NUMBER if adds else _NOTHING, at)
                self._term(value, values, at)
                self._formula(body)
            case Choice(branches, otherwise):
                for condition, value in (*branches, ((), otherwise)):
                    self._formula(condition)
                    if value is not None:
                        self._term(value, group, at)
            case (functor, *parts):
                if functor in self._survey.functions:
                    group.join(self._group(functor, len(parts)))
                for number, part in enumerate(parts):
                    inner = group if functor in (LIST, SET) else self._group(functor, len(parts), "", number)
                    self._term(part, inner, at)
            case str() if term in self._survey.functions:
                group.join(self._group(term, 0))
            case _:
                self._constants(group, {term}, at)

    def _constants(self, group: Group, values: set[Any], at: Position | None) -> None:
        group.add(of_values(values - {BLANK}).sorts, at)
        for value in values:
            if isinstance(value, str | String):
                group.root().constants.add(str(value))
            elif type(value) is tuple:
                self._term(value, group, at)


def counted_predicates(rules: Sequence[Rule]) -> set[Predicate]:
    """Those whose rows are counted or summed, directly or by way of rules that are not recursive."""
    totals = [each.body for each in find(Aggregate, tuple(rules)) if each.name in _ADDING]
    sources: dict[Predicate, set[Predicate]] = {}
    for rule in rules if totals else ():
        for head in rule.heads:
            sources.setdefault(head.predicate, set()).update(_row_sources(rule.body))
    direct = {predicate: found for predicate, found in sources.items() if predicate not in found}
    return set(reachable(direct, _row_sources(tuple(totals))))


def _row_sources(formula: Any) -> set[Predicate]:
    return {literal.predicate for literal in find(Literal, formula, (Naf, Forall, Exists, Aggregate))}
