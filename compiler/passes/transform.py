"""The courteous transformation: replaces labels, priorities and oppositions with ordinary clauses.

Nothing is emitted for a predicate that nothing disputes. Each dispute takes the cheapest form that is exact for it.
"""

from dataclasses import replace

from courteous.compiler.analysis.cycles import descends, source_dependencies
from courteous.compiler.analysis.disputes import Dispute, find_disputes
from courteous.compiler.analysis.strata import reductions, stratify
from courteous.compiler.passes.resolve_keyed import resolve_keyed
from courteous.compiler.passes.resolve_pairwise import resolve_pairwise
from courteous.compiler.program import Clause, Program
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.theory import Theory


def transform(theory: Theory, optimize: bool = True, prefer_ranks: bool = False) -> Program:
    """With `prefer_ranks`, one value per key is chosen by grouping, which suits SQL, even among a few labels."""
    program = theory.program
    disputes = find_disputes(theory)
    doubtful, looping = _survey_cycles(program, disputes) if optimize and disputes else (set(), set())
    disputed = {predicate for dispute in disputes for predicate in dispute.predicates}
    clauses = [clause for clause in program.clauses if clause.head.predicate not in disputed]
    facts, ties = dict(program.facts), dict(program.ties)
    for dispute in disputes:
        if not optimize:
            dispute = Dispute(dispute.oppositions, dispute.clauses, None)
        certain = optimize and doubtful.isdisjoint(dispute.predicates)
        # Choosing by key may take an aggregate, which cannot be part of a recursion.
        if certain and dispute.ranked and dispute.key is not None and looping.isdisjoint(dispute.predicates):
            result = resolve_keyed(dispute, prefer_ranks)
        else:
            result = resolve_pairwise(dispute, certain)
        clauses += result.clauses
        facts |= result.facts
        ties |= result.ties
    two_valued = optimize and bool(disputes) and not doubtful
    return replace(program, clauses=tuple(map(_unlabelled, clauses)), facts=facts, ties=ties, two_valued=two_valued)


def _unlabelled(clause: Clause) -> Clause:
    return Clause(clause.head, clause.steps, clause.origin, reduce=clause.reduce)


def _survey_cycles(program: Program, disputes: list[Dispute]) -> tuple[set[Predicate], set[Predicate]]:
    """The predicates that may have undefined rows, and those that are in a cycle through negation or defeat."""
    graph = source_dependencies(program, disputes)
    reduced = set(reductions(program))
    doubtful: set[Predicate] = set()
    looping: set[Predicate] = set()
    for stratum in stratify(graph, reduced):
        inherits = any(not doubtful.isdisjoint(graph[p]) for p in stratum.predicates if p not in reduced)
        if inherits or (stratum.negative and not descends(stratum, program, disputes)):
            doubtful.update(stratum.predicates)
        if stratum.negative:
            looping.update(stratum.predicates)
    return doubtful, looping
