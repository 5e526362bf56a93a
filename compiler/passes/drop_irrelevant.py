"""Keeps the part of a courteous program that its outputs depend on."""

from collections.abc import Iterable

from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.passes.unnest import CALL, DEMAND
from courteous.compiler.program import Atom, Clause, Step
from courteous.compiler.syntax.tree import OVERRIDES, Predicate
from courteous.compiler.theory import Theory


def drop_irrelevant(theory: Theory) -> Theory:
    """With output `a`, `a <- b.  neg a <- c.  d <- b.` loses only its last rule."""
    program, clauses = theory.program, theory.program.clauses
    if any(not predicate.role for predicate in program.asked):  # a rule that is dropped must not ask a sensor
        needed = _needed(theory, ((clause.head, () if _asks(clause) else clause.steps) for clause in clauses))
        kept = {id(clause.origin) for clause in clauses if clause.head.predicate in needed and not _asks(clause)}
        clauses = tuple(clause for clause in clauses if not _asks(clause) or id(clause.origin) in kept)
    needed = _needed(theory, (clause[:2] for clause in clauses))
    return theory._replace(
        program=program.with_clauses([clause for clause in clauses if clause.head.predicate in needed]),
        mutexes=tuple(mutex for mutex in theory.mutexes if mutex.left.predicate in needed),
    )


def _asks(clause: Clause) -> bool:
    return clause.head.predicate.role.startswith(DEMAND)


def _needed(theory: Theory, rules: Iterable[tuple[Atom, tuple[Step, ...]]]) -> set[Predicate]:
    graph: dict[Predicate, list[Predicate]] = {}
    for head, steps in rules:
        reads = graph.setdefault(head.predicate, [])
        reads += [step.predicate for step in steps if type(step) is Atom]
    for predicate in [predicate for predicate in graph if predicate.neg and not predicate.role]:
        if (complement := predicate.complement) in graph:
            graph[predicate] += (complement, OVERRIDES)
            graph[complement].append(predicate)
    for copy in theory.program.asked:
        if copy.role.startswith(CALL) and copy in graph:
            graph[copy].append(copy._replace(role=""))
    for left, right, given, _ in theory.mutexes:
        graph[left.predicate] += [right.predicate, OVERRIDES, *(atom.predicate for atom in given)]
        graph[right.predicate].append(left.predicate)
    return reachable(graph, theory.program.outputs)
