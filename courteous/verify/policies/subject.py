"""A ruleset with its assumptions, compiled together with the rules that a check adds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import count

from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.kinds import DECLARED, Kind
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.pipeline import Compiler, Request
from courteous.compiler.program import Atom, Check, Clause, Program, general
from courteous.compiler.syntax import build
from courteous.compiler.syntax.tree import (
    OVERRIDES,
    Aggregate,
    Choice,
    Declaration,
    Literal,
    Mutex,
    Naf,
    Or,
    Predicate,
    Priority,
    Rule,
    Statement,
)
from courteous.compiler.syntax.walk import find
from courteous.problem import Problem
from courteous.verify.options import no_such_predicate
from courteous.verify.policies.claims import Claim, Key, Specification
from courteous.verify.policies.questions import BARRED, INPUT, any_row, renamed

Inputs = Mapping[Predicate, tuple[Kind, ...]]


class Subject:
    """`fixed` are the predicates whose rows the user has given."""

    def __init__(self, problem: Problem, fixed: Set[Predicate], specification: Specification) -> None:
        self.problem = problem
        self.survey = survey = problem.compiler.survey
        self.helpers = tuple(specification.helpers)
        sensors = survey.declared("sensor")
        self.sensors = {
            p: tuple(DECLARED[c.type] for c in each.columns) for p, each in sensors.items() if p not in fixed
        }
        self._unsensed = {p._replace(role=INPUT) for p in sensors if p in fixed}
        self.known = {*survey.concluded, *survey.used, *problem.inputs, *problem.tables}
        self._add_helpers()
        self._numbers = count(1)
        self.assumptions = [self.rule_for(claim) for claim in specification.assumptions]
        self.keys: dict[Predicate, list[tuple[int, ...]]] = {}
        for key in specification.keys:
            self._add_key(key)

    def _add_helpers(self) -> None:
        for head in (head for helper in self.helpers for head in _affected(helper)):
            if {head.predicate, head.predicate.complement} & {*self.known, OVERRIDES}:
                message = f"a specification may not change what the rules conclude of {head.predicate}"
                raise InputError(message, head.at, "name this predicate apart, or put the statement among the rules")
        self.known |= Compiler(self.helpers).survey.concluded
        self._refuse_unknown(find(Literal, self.helpers))

    def _refuse_unknown(self, uses: Iterable[Literal]) -> None:
        """A misspelt predicate has no rows, and would make a `never` true."""
        for use in uses:
            if use.predicate not in {*self.known, OVERRIDES} and use.predicate.complement not in self.survey.concluded:
                raise no_such_predicate(use.predicate.name, self.known, use.at, str(use.predicate))

    def _add_key(self, key: Key) -> None:
        tables = [predicate for predicate in (*self.problem.inputs, *self.sensors) if predicate.name == key.table]
        if not tables:
            hint = did_you_mean(key.table, (predicate.name for predicate in self.problem.inputs))
            raise InputError(f"{key.table} is not an input of these rules", key.at, hint)
        for table in [predicate for predicate in tables if not predicate.neg] or tables:
            declared = self.survey.declarations.get(table)
            names = [column.name for column in declared[0].columns] if declared else []
            numbers = {
                name: n for listed in (map(str, range(1, table.arity + 1)), names) for n, name in enumerate(listed)
            }
            for column in key.columns:
                if column not in numbers:
                    hint = f"its columns are {', '.join(names)}" if names else f"number them from 1 to {table.arity}"
                    raise InputError(f"{key.table} has no column {column}", key.at, hint)
            columns = tuple(sorted({numbers[column] for column in key.columns}))
            self.keys.setdefault(table._replace(role=INPUT), []).append(columns)

    def rule_for(self, claim: Claim) -> Rule:
        """It concludes the values of the claim's variables for each breach."""
        breach = build.claim(claim.breach, self.known, self.survey.functions)
        self._refuse_unknown(find(Literal, breach))
        shown = tuple(free_variables(breach, (Aggregate, Choice, Naf, Or)))
        head = Literal(Predicate("claim", len(shown), False, f"verify{next(self._numbers)}"), shown)
        return Rule((head,), breach, at=claim.at)

    def compile(
        self, added: Sequence[Rule] = (), inputs: Inputs | None = None, wanted: Iterable[Predicate] = ()
    ) -> Program:
        """All that `run` computes, the added rules, and `BARRED` for the assumptions and keys."""
        rules = (*self.assumptions, *added)
        compiler = Compiler(self.survey.ruleset + self.helpers + rules) if rules else self.problem.compiler
        inputs = self.problem.inputs if inputs is None else inputs
        outputs = self.problem.outputs().union(wanted, (rule.heads[0].predicate for rule in rules))
        with self.problem.settings.phase("compiling"):
            program = compiler.program(Request(outputs, (), self.problem.tables, inputs, prefer_ranks=True))
        program = renamed(program, {predicate: predicate._replace(role=INPUT) for predicate in program.inputs})
        broken = [rule.heads[0].predicate for rule in self.assumptions] + failures_of(program, self.assumptions)
        clauses = [*any_row(Atom(BARRED), broken), *self._key_clauses()]
        every_input = {p._replace(role=INPUT): kinds for p, kinds in {**inputs, **self.sensors}.items()}
        every_input |= {p: kinds for p, kinds in program.inputs.items() if p not in self._unsensed}
        return replace(program, clauses=(*program.clauses, *clauses), inputs=every_input)

    def run_failures(self, program: Program, added: Sequence[Rule] = ()) -> list[Predicate]:
        own = set(failures_of(program, [*self.assumptions, *added, *self.helpers]))
        return [predicate for predicate in program.failures if predicate not in own]

    def _key_clauses(self) -> Iterator[Clause]:
        for predicate, keys in self.keys.items():
            one, other = general(predicate), general(predicate, "Y")
            for key in keys:
                args = tuple(one.args[c] if c in key else other.args[c] for c in range(predicate.arity))
                differ = Check("notEquals", (("row", 0, *one.args), ("row", 0, *args)), fallible=False)
                yield Clause(Atom(BARRED), (one, Atom(predicate, args), differ))


def _affected(statement: Statement) -> Sequence[Literal]:
    match statement:
        case Rule(heads):
            return heads
        case Mutex(left, right):
            return left, right
        case Priority(at=at):
            return [Literal(OVERRIDES, at=at)]
        case Declaration(at=at):
            return [Literal(statement.predicate, at=at)]
    return ()


def failures_of(program: Program, statements: Iterable[Statement | None]) -> list[Predicate]:
    origins = set(map(id, statements))
    return [predicate for predicate, failure in program.failures.items() if id(failure.origin) in origins]
