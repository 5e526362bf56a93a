"""Which conclusions a change of rules adds, removes or alters, and which rules are responsible."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, Unpack

from courteous.compiler.pipeline import Compiler
from courteous.compiler.syntax.tree import Literal, Var
from courteous.diffing.causes import Side
from courteous.diffing.changes import Change, changed_rows, changes_between
from courteous.diffing.report import Difference, Group, grouped
from courteous.problem import Problem
from courteous.rules import Rules
from courteous.settings import Options, Settings
from courteous.tables import Facts

__all__ = ["Change", "Difference", "Group", "compare_rules", "diff"]


def diff(
    old: Rules,
    new: Rules,
    facts: Facts = None,
    *,
    show: Iterable[str] = (),
    all: bool = False,
    **options: Unpack[Options],
) -> Difference:
    """`show` and `all` choose predicates as they do for `Rules.run`."""
    return compare_rules(old, new, facts, Settings(**options), show, all)


def compare_rules(
    old: Rules, new: Rules, facts: Facts, settings: Settings, show: Iterable[str], everything: bool
) -> Difference:
    once = replace(settings, report=cache(settings.report))  # both sides find the same things in the tables
    facts = _rereadable(facts)
    problems = _problem(old, new, facts, once), _problem(new, old, facts, once)
    names = {show} if isinstance(show, str) else set(show)
    outputs = frozenset(p for problem in problems for p in problem.outputs((), everything or bool(names)))
    if names:
        for missing in sorted(names - {predicate.name for predicate in outputs}):
            problems[1].outputs([missing])  # raises the usual error
        outputs = frozenset(predicate for predicate in outputs if predicate.name in names)
    before, after = (Side(problem, outputs) for problem in problems)
    with settings.phase("comparing"):
        gone, come = changed_rows(before, after, outputs)
    for side in (before, after):
        side.attribute(gone, come)
    with settings.phase("comparing"):
        groups = grouped(changes_between(before, after, gone, come), before, after)
    return Difference(groups, len(before.conclusions), len(after.conclusions), after.conflicts_not_in(before))


def _rereadable(facts: Any) -> Any:
    if isinstance(facts, Mapping):
        return {name: list(rows) if isinstance(rows, Iterator) else rows for name, rows in facts.items()}
    return [*map(_rereadable, facts)] if isinstance(facts, list | tuple | Iterator) else facts


def _problem(own: Rules, other: Rules, facts: Facts, settings: Settings) -> Problem:
    """A table that only the other side reads is no error here."""
    mine, theirs = own.compiler.survey, other.compiler.survey
    known = {predicate.name for predicate in (*mine.used, *mine.concluded, *mine.declarations)}
    declared = {
        p: each for p, each in theirs.declared("input").items() if p.name not in known and p not in theirs.facts
    }
    mentioned = (*theirs.used, *theirs.concluded)
    mentions = [Literal(p, (Var(""),) * p.arity) for p in mentioned if p.name not in known and p not in declared]
    problem = Problem(
        Compiler(own.statements + tuple(declared.values())) if declared else own.compiler, facts, settings, mentions
    )
    problem.queries = []
    problem.findings = problem.compiler.findings(problem.tables.keys())
    problem.report_findings()
    return problem
