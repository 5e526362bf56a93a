"""Conditions on a store of literals. The compiler turns each into a Python function, once."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from operator import itemgetter
from typing import Any

from courteous.backends.python import evaluator, model_of
from courteous.backends.watchdog import watched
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
from courteous.compiler.syntax.walk import rewrite, walk
from courteous.compiler.table import Table
from courteous.compiler.terms import is_value
from courteous.failures import raise_failures
from courteous.problem import with_stated
from courteous.results import Conflict, conflict_summary, read_conflicts, row_order
from courteous.settings import Settings

Store = list[StoredRelation]  # a relation for each slot
Condition = Callable[[Store, Row], Collection[Row]]  # from the values of the given variables to the true answers
Computation = Callable[[Store, Row], Row]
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
    return min(answers, key=row_order) if len(answers) > 1 else next(iter(answers))


def picker(positions: Sequence[int]) -> Callable[[Sequence[Any]], Any]:
    """Like `itemgetter`, but it gives a sequence however few the positions are."""
    if len(positions) > 1:
        return itemgetter(*positions)
    return itemgetter(slice(positions[0], positions[0] + 1) if positions else slice(0))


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
        parameters = Predicate("query", len(given), False, PARAMETERS)
        body = conjoin(Literal(parameters, tuple(given)), formula) if given else formula
        head = Literal(Predicate("query", len(wanted), False, "answer"), tuple(wanted))
        rule = self._redirected(claim(Rule((head,), body, at=at), self._own, self._functions))
        if rule in self._compiled:
            return self._compiled[rule]
        inputs = {p: (ANYTHING,) * p.arity for p in (*self._inputs, parameters)}
        request = Request(frozenset([head.predicate]), (rule,), self._tables, inputs, self._settings.optimize)
        program = self._compiler.program(request)
        condition = self._runner(program, head.predicate, parameters)
        if not program.failures:  # else its errors name this place, and no other may share it
            self._compiled[rule] = condition
        return condition

    def lookup(self, pattern: Literal, given: Sequence[Var], also: Formula = TRUE) -> Condition:
        """The stored rows that match."""
        args = name_anonymous(pattern.args)
        return self.query(conjoin(also, Literal(stored(pattern.predicate), args)), given, args, pattern.at)

    def computation(self, terms: tuple[Term, ...], given: Sequence[Var], at: Position | None) -> Computation:
        def is_constant(term: Term) -> bool:
            return is_value(term) and not any(type(part) is str and part in self._functions for part in walk(term))

        if all(term in given or is_constant(term) for term in terms):
            constants = tuple(term for term in terms if term not in given)
            pick = picker([(*given, *constants).index(term) for term in terms])
            return lambda store, values: pick(values + constants)
        condition = self.query(TRUE, given, terms, at)
        builds = any(type(term) is tuple for term in terms)

        def compute(store: Store, values: Row) -> Row:
            for row in ordered(condition(store, values)):
                return watched(self._settings.limits, shallow, row) if builds else row
            raise InputError("an argument here has no value", at, "give an `if` its `else`, or test the case first")

        return compute

    def _runner(self, program: Program, answer: Predicate, parameters: Predicate) -> Condition:
        evaluate, limits = evaluator(program), self._settings.limits
        for table in program.facts.values():
            if id(table) not in self._fixed:
                self._fixed[id(table)] = table, StoredRelation(table.rows)
        fixed = [self._fixed[id(table)][1] for table in program.facts.values()]
        # The compiler gives a role to an input that rules also conclude. The parameters come last.
        read = [p if p in self._inputs else p._replace(role="") for p in program.inputs if p != parameters]
        pick = picker([self._inputs[predicate] for predicate in read])
        takes_values = parameters in program.inputs
        result = program.results.index(answer) if answer in program.results else None
        constant = program.facts[answer].rows if answer in program.facts else ()
        reports = [number for number in range(len(program.results)) if number != result]
        self._report(program, [()] * len(program.results), [()] * len(program.results))

        def condition(store: Store, values: Row) -> Collection[Row]:
            if takes_values:
                true, undefined = watched(limits, evaluate, *fixed, *pick(store), (values,))
            else:
                true, undefined = watched(limits, evaluate, *fixed, *pick(store))
            for number in reports:
                if true[number] or undefined[number]:
                    self._report(program, true, undefined)
                    break
            return constant if result is None else true[result]

        return condition

    def _report(self, program: Program, true: Sequence[Collection[Row]], undefined: Sequence[Collection[Row]]) -> None:
        model = model_of(program, true, undefined)
        raise_failures(program, model)
        conflicts = read_conflicts(program.ties, with_stated(program, model).true)
        new = [conflict for conflict in conflicts if conflict not in self._reported]
        if new and len(self._reported) < _MOST_WARNINGS:
            self._reported.update(new)
            self._settings.report(conflict_summary(new))
