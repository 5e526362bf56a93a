"""The order in which a program's predicates can be computed, and which of them may have undefined rows."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from courteous.compiler.analysis.graphs import components, is_cyclic
from courteous.compiler.program import Atom, Clause, Program
from courteous.compiler.syntax.tree import Predicate

# What each predicate reads, and whether it does so through negation or an aggregate.
Dependencies = dict[Predicate, dict[Predicate, bool]]


class Stratum(NamedTuple):
    """Predicates that depend on each other."""

    predicates: list[Predicate]
    recursive: bool
    negative: bool  # the recursion goes through negation
    three_valued: bool  # so, or it reads a stratum that is


def dependencies(clauses: Iterable[Clause]) -> Dependencies:
    graph: Dependencies = {}
    for clause in clauses:
        reads = graph.setdefault(clause.head.predicate, {})
        for step in clause.steps:
            if type(step) is Atom:
                reads[step.predicate] = bool(clause.reduce) or not step.positive or reads.get(step.predicate, False)
    return graph


def stratify(graph: Mapping[Predicate, Mapping[Predicate, bool]], reduced: Iterable[Predicate] = ()) -> list[Stratum]:
    """Lowest first. The `reduced` predicates read only true rows, so they are two-valued whatever they read."""
    found = []
    doubtful: set[Predicate] = set()
    certain = set(reduced)
    for members in components(graph):
        if members[0] not in graph:
            continue
        recursive = is_cyclic(graph, members)
        inside = set(members)
        negative = recursive and any(sign and read in inside for p in members for read, sign in graph[p].items())
        three_valued = negative or any(not doubtful.isdisjoint(graph[p]) for p in members if p not in certain)
        if three_valued:
            doubtful |= inside
        found.append(Stratum(members, recursive, negative, three_valued))
    return found


def reductions(program: Program) -> list[Predicate]:
    return [clause.head.predicate for clause in program.clauses if clause.reduce]


def strata(program: Program) -> list[Stratum]:
    return stratify(dependencies(program.clauses), reductions(program))


def three_valued(layers: Iterable[Stratum]) -> set[Predicate]:
    return {predicate for layer in layers if layer.three_valued for predicate in layer.predicates}
