"""Finds priorities that are probably mistakes: a label that no rule has, a cycle, or a gap."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from courteous.compiler.analysis.disputes import Dispute, find_disputes, may_match
from courteous.compiler.analysis.graphs import components, is_cyclic, reachable, shortest_path
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import Diagnostic, diagnostic, did_you_mean
from courteous.compiler.program import Clause, Program
from courteous.compiler.runtime.values import show
from courteous.compiler.source import Position, place_of
from courteous.compiler.syntax.tree import EMPTY_LABEL, OVERRIDES, Priority, Rule, Term, Var
from courteous.compiler.terms import is_value, substitute, unify, variables_in
from courteous.compiler.theory import Opposition, Theory

_MOST_SUGGESTIONS = 20


def check_priorities(survey: Survey, clauses: Sequence[Clause], mutexes: Sequence[Opposition]) -> Iterator[Diagnostic]:
    graph = survey.priorities.steps()
    if not graph:
        return

    @cache
    def mentions() -> dict[Any, Position | None]:
        found: dict[Any, Position | None] = {}
        for statement in reversed(survey.ruleset):
            if isinstance(statement, Priority):
                found |= dict.fromkeys(statement.labels, statement.at)
            for head in statement.heads if isinstance(statement, Rule) else ():
                found |= dict.fromkeys(head.args if head.predicate == OVERRIDES else (), head.at)
        return found

    weaker = set().union(*graph.values())
    labels = {clause.label for clause in clauses} | {EMPTY_LABEL}
    patterns = [label for label in labels if type(label) is not str and not is_value(label)]
    unknown = [label for label in (weaker | graph.keys()) - labels if not any(may_match(p, label) for p in patterns)]
    for number, label in enumerate(sorted(unknown, key=show)):
        names = [each for each in labels if isinstance(each, str)] if number < _MOST_SUGGESTIONS else []
        hint = did_you_mean(show(label), names) or f"label a rule <{show(label)}>, or drop the priority"
        yield diagnostic(f"no rule has the label {show(label)}", mentions().get(label), hint, "warning")
    yield from _shared_labels(survey, weaker | graph.keys())
    middles = weaker & graph.keys()
    if not middles:
        return
    for cycle in components({label: graph[label] & middles for label in middles}):
        if is_cyclic(graph, cycle):
            start = min(cycle, key=show)
            path = [start, *shortest_path(graph, min(graph[start] & set(cycle), key=show), start)]
            hint = "rules that override each other refute each other; drop one of these priorities"
            yield diagnostic(f"the priorities form a cycle: {_chain(path)}", mentions().get(start), hint, "warning")
    theory = Theory(Program(tuple(clauses), frozenset()), tuple(mutexes), survey.priorities)
    for dispute in find_disputes(theory):
        for stronger, weakest in _gaps(dispute, graph):
            pair = f"{show(stronger)}, {show(weakest)}"
            yield diagnostic(
                f"{_chain(shortest_path(graph, stronger, weakest))}, but no priority settles "
                f"{show(stronger)} against {show(weakest)}, whose rules can conflict",
                mentions().get(stronger),
                f"`overrides` is not transitive: add `overrides({pair}).`, or write one `priority` chain",
                "warning",
            )


def _chain(labels: Sequence[Any]) -> str:
    shown = [*map(show, labels)]
    return " > ".join(shown if len(shown) < 12 else [*shown[:5], "...", *shown[-5:]])


def _shared_labels(survey: Survey, prioritized: set[Any]) -> Iterator[Diagnostic]:
    """Labels are global, so two files may share one by accident."""
    first: dict[Term, Rule] = {}
    for rule in survey.rules:
        other = first.setdefault(rule.label, rule)
        if other is not rule and rule.at and other.at and rule.at[0] is not other.at[0] and rule.label in prioritized:
            here, there = place_of(rule.at), place_of(other.at)
            if here and there and here.file != there.file and rule.label != EMPTY_LABEL:
                prioritized.remove(rule.label)
                message = f"two files use the label {show(rule.label)}, so its priorities apply to the rules of both"  # type: ignore[arg-type]
                yield diagnostic(message, here, "rename one, unless that is meant", "warning", [("the other", there)])


def _gaps(dispute: Dispute, graph: dict[Any, set[Any]]) -> Iterator[tuple[Any, Any]]:
    """For each label, at most one that it reaches only by way of others, though their rules can conflict."""
    if dispute.priorities is None or dispute.ranked:
        return
    rules: dict[Any, list[Clause]] = {}
    for clause in dispute.clauses:
        rules.setdefault(clause.label, []).append(clause)
    labels = list(rules)
    for number, (beats, beaten) in enumerate(zip(*dispute.priorities.masks(labels), strict=True)):
        label = labels[number]
        if label not in graph or (beats | beaten | 1 << number).bit_count() == len(labels):
            continue
        below = reachable(graph, [label])
        settled = beats | beaten | 1 << number
        loose = (other for n, other in enumerate(labels) if other in below and not settled >> n & 1)
        for other in loose:
            if any(_can_conflict(dispute, one, rival) for one in rules[label] for rival in rules[other]):
                yield label, other
                break


def _can_conflict(dispute: Dispute, one: Clause, other: Clause) -> bool:
    first, second = (
        substitute(clause.head.args, {v: Var(f"{v.name}#{side}") for v in variables_in(clause.head.args)})
        for side, clause in (("one", one), ("other", other))
    )
    for left, right, _, _ in (*dispute.oppositions, *(each.reversed for each in dispute.oppositions)):
        if (left.predicate, right.predicate) == (one.head.predicate, other.head.predicate):
            binding = unify((left.args, right.args), (first, second))
            if binding is not None and (
                left.predicate != right.predicate or substitute(first, binding) != substitute(second, binding)
            ):
                return True
    return False
