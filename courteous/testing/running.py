"""Runs one case: a single engine run answers all its expectations and measures its coverage."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from time import perf_counter
from typing import Any, NamedTuple

from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import Diagnostic, InputError, diagnostic, did_you_mean
from courteous.compiler.pipeline import refuse_errors
from courteous.compiler.syntax.build import claim
from courteous.compiler.syntax.clp_writer import write_formula
from courteous.compiler.syntax.tree import OVERRIDES, Literal, Predicate
from courteous.compiler.syntax.walk import find
from courteous.compiler.table import Table
from courteous.explanation import Explanation, explain
from courteous.explanation.steps import line_of
from courteous.instrumented import solve_with
from courteous.problem import Problem
from courteous.queries import Query
from courteous.results import Conclusion, read_conflicts
from courteous.rules import Rules
from courteous.settings import Settings
from courteous.testing.cases import Case, Expectation, Suite
from courteous.testing.coverage import Coverage, Probe

_ANSWERS_EXPLAINED = 3


class Failure(NamedTuple):
    expectation: Expectation
    explanation: Explanation

    @property
    def message(self) -> str:
        wanted, query, _ = self.expectation
        found = {"true": "it follows", "false": "it does not follow", "undefined": "it is undefined"}
        outcome = "it is in none" if wanted == "conflict" else found[self.explanation.status]
        return f"expected {'' if wanted == 'yes' else wanted + ' '}{write_formula(query)}, but {outcome}"

    def __str__(self) -> str:
        return f"{line_of(self.expectation.place)}: {self.message}\n{self.explanation}"


class Outcome(NamedTuple):
    case: Case
    failures: Sequence[Failure]
    error: InputError | None  # the rules stopped on this case's facts, as by dividing by zero
    seconds: float

    @property
    def passed(self) -> bool:
        return not (self.failures or self.error)

    @property
    def details(self) -> str:
        if self.error:
            return f"{line_of(self.case.place)}: the rules stopped on this case\n{self.error}\n"
        return "\n".join(map(str, self.failures))


def run_case(
    rules: Rules, suite: Suite, case: Case, facts: Sequence[Any], settings: Settings, coverage: Coverage
) -> Outcome:
    start = perf_counter()
    problem = _problem(rules, suite, case, facts, settings)
    survey, probe = problem.compiler.survey, Probe()
    goals = [*survey.derived, *(query.predicate for query in problem.queries)]
    try:
        program, model, _ = solve_with(problem, goals, probe.rewrite, every_clause=True)
    except InputError as error:
        return Outcome(case, (), error, perf_counter() - start)
    probe.record(model, coverage)
    in_conflict = {literal for conflict in read_conflicts(program.ties, model.true) for literal in conflict.literals}
    failures = []
    for expectation, query in zip(case.expectations, problem.queries, strict=True):
        true, undefined = (bool(part.get(query.predicate)) for part in model)
        if expectation.wanted == "conflict":
            assert isinstance(expectation.query, Literal)
            met = Conclusion(expectation.query.predicate, expectation.query.args) in in_conflict
        else:
            met = expectation.wanted == ("yes" if true else "undefined" if undefined else "no")
        if not met:
            alone = copy(problem)
            alone.queries = [query]
            failures.append(Failure(expectation, explain(alone, _ANSWERS_EXPLAINED)))
    return Outcome(case, failures, None, perf_counter() - start)


def _problem(rules: Rules, suite: Suite, case: Case, facts: Sequence[Any], settings: Settings) -> Problem:
    """Whatever the rules read and the case does not state is empty."""
    survey = rules.compiler.survey
    stated = (*suite.shared.statements, *case.statements)
    own = survey.concluded | survey.used.keys()
    queries = [claim(each.query, own, survey.functions) for each in case.expectations]
    given = [*facts, *suite.shared.files, *case.files, Rules(stated)]
    problem = Problem(rules.compiler, given, settings, queries, open_inputs=True)
    shared = problem.compiler.survey if facts or suite.shared.files or case.files else survey
    refuse_errors(_misspelt(find(Literal, (*stated, *queries)), survey, shared))
    problem.tables |= {p: Table(p.arity) for p in (*problem.inputs, *problem.sensors.unbound)}
    problem.inputs, problem.sensors.unbound = {}, set()
    problem.queries = [_numbered(query, number) for number, query in enumerate(problem.queries)]
    problem.report_findings()
    return problem


def _numbered(query: Query, number: int) -> Query:
    (head,) = query.rule.heads
    own = replace(head, predicate=head.predicate._replace(role=f"answer{number}"))
    return query._replace(rule=replace(query.rule, heads=(own,)))


def _misspelt(literals: Sequence[Literal], survey: Survey, shared: Survey) -> Iterator[Diagnostic]:
    """With a misspelt fact or expectation, `expect no` would pass whatever the rules said."""
    known: set[Predicate] = {*survey.concluded, *survey.declarations, *shared.used, *shared.derived, OVERRIDES}
    for literal in literals:
        name = literal.predicate.name
        if literal.predicate not in known and literal.predicate.complement not in known:
            arities = sorted({str(each._replace(neg=False)) for each in known if each.name == name})
            hint = f"they have {' and '.join(arities)}" if arities else did_you_mean(name, (p.name for p in known))
            yield diagnostic(f"the rules do not mention {literal.predicate}", literal.at, hint)
