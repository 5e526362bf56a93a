"""What the rules do with each argument, which says how a table's cells must be read to match them.

Arguments that are joined or compared make a group. In `vip(?C) <- tier(?C, ?T) and ?T = "gold".` the second
argument of `tier` is in a group with a string, so that column's text is read as strings.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache, reduce
from operator import or_
from typing import Any

from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.analysis.inference import ORDERINGS
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.kinds import DECLARED
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.runtime.values import LIST, SET, String
from courteous.compiler.source import Position
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    OVERRIDES,
    TRUE,
    Aggregate,
    And,
    Call,
    Choice,
    Definition,
    Exists,
    Forall,
    Formula,
    Literal,
    Mutex,
    Naf,
    Predicate,
    Rule,
    Statement,
    Test,
    Var,
)
from courteous.compiler.syntax.walk import find, walk
from courteous.compiler.terms import is_value
from courteous.tables.fields import BLANK

_ADDING = ("count", "sum", "avg")


@dataclass(slots=True, eq=False)
class Group:
    places: dict[Sort, Position | None] = field(default_factory=dict)  # of a constant, result or column of each sort
    needs: set[Sort] = field(default_factory=set)  # of the built-ins that take it, and the declared columns in it
    constants: set[str | int] = field(default_factory=set)  # its texts and whole numbers
    tested: bool = False
    ordered: bool = False
    merged: "Group | None" = None  # into this one

    @property
    def sorts(self) -> Sort:
        return reduce(or_, self.places, Sort(0))

    @property
    def needed(self) -> Sort:
        return reduce(or_, self.needs, Sort(0))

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
        kept.places = other.places | kept.places
        kept.needs |= other.needs
        kept.constants |= other.constants
        kept.tested |= other.tested
        kept.ordered |= other.ordered
        other.merged = kept


@cache
def _sort_of(kind: type) -> Sort:
    return {str: Sort.SYMBOL, String: Sort.STRING, date: Sort.DATE}.get(kind, Sort.NUMBER)


@cache
def _signature(name: str, count: int) -> tuple[list[Sort | None], Sort | None]:
    """The sort that each argument needs, and the result's. None is any, and the same as the others that are None."""
    builtin = BUILTINS[name]
    takes = [builtin.sort_of(number) for number in range(count)] if builtin.takes else []
    passes_on = builtin.gives is None or Sort.COMPOUND in builtin.gives  # as `=`, `max` and `first` do
    needs = [sort if Sort.COMPOUND not in sort else None if passes_on else Sort(0) for sort in takes]
    return needs, None if passes_on or builtin.gives == Sort.TEXT else builtin.gives


class Usage:
    def __init__(self, survey: Survey, queries: Sequence[Rule], used: Iterable[Predicate]) -> None:
        self._functions = survey.functions
        self._groups: dict[Hashable, Group] = {}
        self._variables: dict[str, Group] = {}  # of the statement at hand
        self._in_condition = False
        self.totals: list[Formula] = []  # the bodies that are counted or summed
        # A conclusion that nothing reads or disputes only reports values. It does not join them.
        self._read = {*used, OVERRIDES, *(p for p in survey.concluded if p.complement in survey.concluded)}
        statements: list[Statement] = [*survey.rules, *queries, *survey.mutexes, *survey.definitions]
        for statement in statements:
            self._statement(statement)
        for predicate, rows in survey.facts.items():
            for number, column in enumerate(zip(*rows, strict=True)):
                for value in set(column):
                    self._term(value, self.argument(predicate, number), None)
        for chain in survey.chains:
            self._term((LIST, *chain.labels), self.argument(OVERRIDES, 0), chain.at)
        self.argument(OVERRIDES, 0).join(self.argument(OVERRIDES, 1))
        for predicate, (declaration, *_) in survey.declarations.items():
            for number, declared in enumerate(declaration.columns):
                if declared.type:
                    group = self.argument(predicate, number)
                    group.places.setdefault(DECLARED[declared.type].sorts, declaration.at)
                    group.needs.add(DECLARED[declared.type].sorts)

    def argument(self, predicate: Predicate, number: int) -> Group:
        return self._group((predicate.name, predicate.arity, predicate.role, number))

    def _group(self, key: Hashable) -> Group:
        group = self._groups.get(key) or self._groups.setdefault(key, Group())
        return group.root() if group.merged else group

    def _statement(self, statement: Statement) -> None:
        self._variables = {}
        match statement:
            case Rule(heads, body, label, at):
                self._formula(body)
                if label != EMPTY_LABEL:
                    self._term(label, self.argument(OVERRIDES, 0), at)
                for head in heads:
                    reports = head.predicate not in self._read
                    for number, term in enumerate(head.args):
                        reported = reports and not is_value(term)
                        self._term(term, None if reported else self.argument(head.predicate, number), head.at)
            case Mutex(left, right, given):
                self._formula(And((left, right, given)))
            case Definition(kind, name, parameters, defined, at) if defined is not None:
                for number, parameter in enumerate(parameters):
                    self._term(parameter, self._group((name, len(parameters), "", number)), at)
                if kind == "relation":
                    self._formula(defined)
                else:
                    self._term(defined, self._group((name, len(parameters))), at)

    def _formula(self, formula: Any) -> None:
        outer, self._in_condition = self._in_condition, True
        for part in formula.parts if type(formula) is And else (formula,):
            if type(part) is Literal:
                for number, term in enumerate(part.args):
                    group = self.argument(part.predicate, number)
                    group.tested |= type(term) is not Var
                    self._term(term, group, part.at)
            elif type(part) is Test:
                self._builtin(part, None)
            else:
                self._formula(And(tuple(each for each in walk(part, (Literal, Test)) if type(each) in (Literal, Test))))
        self._in_condition = outer

    def _builtin(self, call: Call | Test, result: Group | None) -> Group:
        needs, gives = _signature(call.name, len(call.args))
        for need, term in zip(needs, call.args, strict=False):
            if need is None:
                group = result = self._term(term, result, call.at)
            else:
                group = self._term(term, None, call.at)
                group.needs.add(need)
            group.tested = True
            group.ordered |= call.name in ORDERINGS
            if call.name == "isBlank":
                group.constants.add("")
        result = result.root() if result else Group()
        if gives:
            result.places.setdefault(gives, call.at)
        return result

    def _term(self, term: Any, group: Group | None, at: Position | None) -> Group:
        """Put a term in a group, or else in one of its own, which is returned."""
        kind: type = type(term)
        if kind is Var and term.name in self._variables:
            known = self._variables[term.name].root()
            known.tested |= self._in_condition
            if group is None or group is known:
                return known
            known.join(group)
            return known.root()
        if kind is Call:
            return self._builtin(term, group)
        group = group.root() if group else Group()
        if kind is Var:
            if term.name:
                self._variables[term.name] = group
        elif kind in (tuple, Aggregate, Choice):
            self._nested(term, group, at)
        elif kind is str and term in self._functions:
            group.join(self._group((term, 0)))
        else:
            if kind is str or kind is String:
                group.constants.add(str(term))
            elif kind is int:
                group.constants.add(term)
            if kind is not str or term != BLANK:
                group.places.setdefault(_sort_of(kind), at)
        return group.root() if group.merged else group

    def _nested(self, term: Any, group: Group, at: Position | None) -> None:
        match term:
            case Aggregate(name, value, body):
                self._formula(body)
                values = self._term(value, None if name in _ADDING else group, at)
                values.tested |= name != "count"
                values.ordered |= name in ORDERINGS
                if name in _ADDING:
                    self.totals.append(body)
                    values.needs.add(Sort.NUMBER if name != "count" else Sort(0))
                    group.root().places.setdefault(Sort.NUMBER, at)
            case Choice(branches, otherwise):
                for condition, chosen in (*branches, (TRUE, otherwise)):
                    self._formula(condition)
                    if chosen is not None:
                        self._term(chosen, group, at)
            case (functor, *parts):
                if functor in self._functions:
                    group.join(self._group((functor, len(parts))))
                for number, part in enumerate(parts):
                    inner = group if functor in (LIST, SET) else self._group((functor, len(parts), "", number))
                    self._term(part, inner, at)


def counted_predicates(totals: Sequence[Formula], rules: Sequence[Rule]) -> set[Predicate]:
    """Those whose rows these aggregates' bodies range over, directly or by way of rules that are not recursive."""
    sources: dict[Predicate, set[Predicate]] = {}
    for rule in rules if totals else ():
        for head in rule.heads:
            sources.setdefault(head.predicate, set()).update(_row_sources(rule.body))
    direct = {predicate: found for predicate, found in sources.items() if predicate not in found}
    return set(reachable(direct, _row_sources(tuple(totals))))


def _row_sources(formula: Any) -> set[Predicate]:
    return {literal.predicate for literal in find(Literal, formula, (Naf, Forall, Exists, Aggregate))}
