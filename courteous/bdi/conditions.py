"""Conditions on a store of literals. The compiler turns each into a Python function, once."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from typing import Any

from courteous.backends.watchdog import watched
from courteous.bdi.runners import Condition, Store, picker, runner
from courteous.compiler.errors import InputError
from courteous.compiler.kinds import ANYTHING
from courteous.compiler.passes.push_constants import PARAMETERS
from courteous.compiler.pipeline import Compiler, Request
from courteous.compiler.program import Program
from courteous.compiler.runtime.relations import StoredRelation
from courteous.compiler.runtime.values import Row, shallow
from courteous.compiler.source import Position
from courteous.compiler.syntax.build import claim
from courteous.compiler.syntax.tree import TRUE, Formula, Literal, Predicate, Rule, Ruleset, Term, Test, Var, conjoin
from courteous.compiler.syntax.walk import find, rewrite
from courteous.compiler.table import Table
from courteous.compiler.terms import is_value
from courteous.results import Conflict, conflict_summary, row_order
from courteous.settings import Settings

Computation = Callable[[Store, Row], Row]
_YES = ((),)
_MOST_WARNINGS = 100


def stored(predicate: Predicate) -> Predicate:
    """The rows in the store, whatever the rules make of them."""
    return Predicate(predicate.name, predicate.arity, False, "denied" if predicate.neg else "stored")


def matching(patterns: Sequence[Term]) -> tuple[tuple[Var, ...], Formula]:
    """Variables to be given, and the condition that their values match the patterns."""
    given = tuple(Var(f"#given{number}") for number in range(len(patterns)))
    return given, conjoin(*(Test("equals", pair) for pair in zip(given, patterns, strict=True) if pair[1] != Var("")))


def name_anonymous(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    numbers = count()
    named: tuple[Term, ...] = rewrite(lambda part: Var(f"#any{next(numbers)}") if part == Var("") else part, terms)
    return named


def ordered(answers: Collection[Row]) -> Sequence[Row]:
    """A set's order differs from one process to the next, and a seeded run must not."""
    return sorted(answers, key=row_order) if len(answers) > 1 else [*answers]


def least(answers: Collection[Row]) -> Row:
    try:
        return min(answers)  # Python's order is ours wherever it has one, and is many times faster
    except TypeError:
        return min(answers, key=row_order)


def _arranger(terms: tuple[Term, ...], given: Sequence[Var]) -> tuple[Callable[[Row], Row], Row]:
    """The constants among the terms, and what makes the terms' row of the given values followed by those."""
    constants = tuple(term for term in terms if term not in given)
    return picker([(*given, *constants).index(term) for term in terms]), constants


class Conditions:
    """`settled` are the predicates in `slots` that no rule concludes or disputes: the store has the last word."""

    def __init__(
        self,
        ruleset: Ruleset,
        tables: Mapping[Predicate, Table],
        slots: Mapping[Predicate, int],
        settled: Collection[Predicate],
        settings: Settings,
    ) -> None:
        self._tables = tables
        self._settled = settled
        self._settings = settings
        self._compiler = Compiler(self._redirected(ruleset))
        self._functions = self._compiler.survey.functions
        self._own = {*self._compiler.survey.concluded, *slots, *tables}
        self._inputs = {p: slot for p, slot in slots.items() if p not in settled}
        self._inputs |= {stored(predicate): slot for predicate, slot in slots.items()}
        self._compiled: dict[Rule, Condition] = {}
        self._fixed: dict[int, tuple[Table, StoredRelation]] = {}  # conditions share a table's rows and indexes
        self._reported: set[Conflict] = set()

    def _redirected(self, node: Any) -> Any:
        def redirect(part: Any) -> Any:
            settled = type(part) is Literal and part.predicate in self._settled
            return Literal(stored(part.predicate), part.args, part.at) if settled else part

        return rewrite(redirect, node)

    def claimed(self, formula: Formula) -> Formula:
        """The agent's own predicates and functions keep their names over the built-ins'."""
        return claim(formula, self._own, self._functions)

    def query(self, formula: Formula, given: Sequence[Var], wanted: Sequence[Term], at: Position | None) -> Condition:
        """Its answers are the values of `wanted`."""
        if (
            isinstance(formula, Literal)
            and formula.predicate in self._settled
            and not wanted
            and self._are_known(formula.args, given)
        ):
            slot, (pick, constants) = self._inputs[stored(formula.predicate)], _arranger(formula.args, given)
            return lambda store, values: _YES if pick(values + constants) in store[slot] else ()
        parameters = Predicate("query", len(given), False, PARAMETERS)
        body = conjoin(Literal(parameters, tuple(given)), formula) if given else formula
        head = Literal(Predicate("query", len(wanted), False, "answer"), tuple(wanted))
        rule = self._redirected(claim(Rule((head,), body, at=at), self._own, self._functions))
        if rule in self._compiled:
            return self._compiled[rule]
        inputs = {p: (ANYTHING,) * p.arity for p in (*self._inputs, parameters)}
        request = Request(frozenset([head.predicate]), (rule,), self._tables, inputs, self._settings.optimize)
        program = self._compiler.program(request)
        condition = self._runner(program)
        if not program.failures:  # else its errors name this place, and no other may share it
            self._compiled[rule] = condition
        return condition

    def lookup(self, pattern: Literal, given: Sequence[Var], also: Formula = TRUE) -> Condition:
        """The stored rows that match."""
        args = name_anonymous(pattern.args)
        return self.query(conjoin(also, Literal(stored(pattern.predicate), args)), given, args, pattern.at)

    def _are_known(self, terms: tuple[Term, ...], given: Sequence[Var]) -> bool:
        """Whether each is a given variable or a constant."""
        constants = tuple(term for term in terms if term not in given)
        return is_value(constants) and self._functions.keys().isdisjoint(find(str, constants))

    def computation(self, terms: tuple[Term, ...], given: Sequence[Var], at: Position | None) -> Computation:
        if terms == tuple(given):
            return lambda store, values: values
        if self._are_known(terms, given):
            pick, constants = _arranger(terms, given)
            return lambda store, values: pick(values + constants)
        condition = self.query(TRUE, given, terms, at)
        builds = any(type(term) is tuple for term in terms)

        def compute(store: Store, values: Row) -> Row:
            for row in condition(store, values):
                return watched(self._settings.limits, shallow, row) if builds else row
            raise InputError("an argument here has no value", at, "give an `if` its `else`, or test the case first")

        return compute

    def _runner(self, program: Program) -> Condition:
        for table in program.facts.values():
            if id(table) not in self._fixed:
                self._fixed[id(table)] = table, StoredRelation(table.rows)
        fixed = [self._fixed[id(table)][1] for table in program.facts.values()]
        # The compiler gives a role to an input that rules also conclude.
        read = [p if p in self._inputs else p._replace(role="") for p in program.inputs if p.role != PARAMETERS]
        return runner(
            program, fixed, [self._inputs[predicate] for predicate in read], self._settings.limits, self._warn
        )

    def _warn(self, conflicts: list[Conflict]) -> None:
        new = [conflict for conflict in conflicts if conflict not in self._reported]
        if new and len(self._reported) < _MOST_WARNINGS:
            self._reported.update(new)
            self._settings.report(conflict_summary(new))
