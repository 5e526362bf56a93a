"""Keeps the part of a courteous program that its outputs depend on."""

from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.program import Atom
from courteous.compiler.syntax.tree import OVERRIDES, Predicate
from courteous.compiler.theory import Theory


def drop_irrelevant(theory: Theory) -> Theory:
    """With output `a`, `a <- b.  neg a <- c.  d <- b.` loses only its last rule."""
    program = theory.program
    graph: dict[Predicate, list[Predicate]] = {}
    for clause in program.clauses:
        reads = graph.setdefault(clause.head.predicate, [])
        reads += [step.predicate for step in clause.steps + clause.context if type(step) is Atom]
    for predicate in [predicate for predicate in graph if predicate.neg and not predicate.role]:
        if (complement := predicate.complement) in graph:
            graph[predicate] += (complement, OVERRIDES)
            graph[complement].append(predicate)
    for left, right, given, _ in theory.mutexes:
        graph[left.predicate] += [right.predicate, OVERRIDES, *(atom.predicate for atom in given)]
        graph[right.predicate].append(left.predicate)
    needed = reachable(graph, program.outputs)
    return theory._replace(
        program=program.with_clauses([clause for clause in program.clauses if clause.head.predicate in needed]),
        mutexes=tuple(mutex for mutex in theory.mutexes if mutex.left.predicate in needed),
    )
