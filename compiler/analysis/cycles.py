"""How a courteous program's predicates depend on each other, defeat included, before it is transformed."""

from collections.abc import Iterable, Sequence
from typing import Any

from courteous.compiler.analysis.disputes import Dispute
from courteous.compiler.analysis.graphs import shortest_path
from courteous.compiler.analysis.strata import Dependencies, Stratum, dependencies, reductions, stratify
from courteous.compiler.errors import InputError
from courteous.compiler.program import Atom, Clause, Program
from courteous.compiler.syntax.tree import OVERRIDES, Predicate, position_of

WIDENED = "widened"  # the role of a copy of a predicate that ignores its doubtful negations
OFFERED = "offered"  # the role of a predicate that lists the literals that have a candidate


def offered(predicate: Predicate) -> Predicate:
    return predicate._replace(role=OFFERED)


def source_dependencies(program: Program, disputes: Iterable[Dispute]) -> Dependencies:
    """A disputed predicate depends negatively on its rivals' conditions; if it may tie, on the whole dispute's."""
    graph = dependencies(program.clauses)
    for dispute in disputes:
        for predicate in dispute.predicates:
            graph[offered(predicate)] = graph[predicate]
            graph[predicate] = {offered(predicate): False}
        for left, right, given, _ in dispute.oppositions:
            conditions = {atom.predicate: True for atom in given}
            graph[left.predicate] |= {offered(right.predicate): True, **conditions}
            graph[right.predicate] |= {offered(left.predicate): True, **conditions}
        if dispute.may_tie:
            whole = dispute.predicates[0]._replace(role="dispute")
            graph[whole] = {read: False for predicate in dispute.predicates for read in graph[predicate]}
            if dispute.priorities is None:
                graph[whole][OVERRIDES] = False
            for predicate in dispute.predicates:
                graph[predicate][whole] = True
    return graph


def source_strata(program: Program, disputes: Iterable[Dispute]) -> list[Stratum]:
    return stratify(source_dependencies(program, disputes), reductions(program))


def describe_cycle(graph: Dependencies, start: Predicate, through: Predicate) -> str:
    """The cycle that goes from `start` by way of `through`, in the author's predicates."""
    path = [p._replace(role="") if p.role == WIDENED else p for p in shortest_path(graph, through, start)]
    named = [p._replace(role="") for p in path if not p.role or (p.role == OFFERED and p._replace(role="") not in path)]
    named = named or [start._replace(role="")]
    return " -> ".join(map(str, [named[-1], *named]))


def refuse_recursive_aggregates(program: Program, disputes: Iterable[Dispute]) -> None:
    reduced = {clause.head.predicate: clause for clause in program.clauses if clause.reduce}
    graph = source_dependencies(program, disputes) if reduced else {}
    errors = [
        InputError(
            f"this `{clause.reduce}` depends on its own result: "
            + describe_cycle(graph, clause.head.predicate, clause.atoms[0].predicate),
            position_of(clause.origin),
            "neither what it ranges over, nor a value that it compares or computes with, may depend on this rule",
        )
        for stratum in stratify(graph)
        if stratum.recursive
        for clause in [reduced[predicate] for predicate in stratum.predicates if predicate in reduced][:1]
    ]
    if errors:
        raise InputError.of(error.diagnostics[0] for error in errors)


def descends(stratum: Stratum, program: Program, disputes: Sequence[Dispute]) -> bool:
    """Whether the recursion always steps along facts that have no cycle, such as from a folder to its parent.

    Then no literal depends on itself, and none is undefined, though the predicates form a cycle through defeat.
    """
    members = {p._replace(role="") if p.role in (OFFERED, "dispute") else p for p in stratum.predicates}
    involved = [dispute for dispute in disputes if not members.isdisjoint(dispute.predicates)]
    members.update(predicate for dispute in involved for predicate in dispute.predicates)
    opposed = [each for dispute in involved for each in dispute.oppositions]
    if any(dispute.priorities is None for dispute in involved) or any(each.given for each in opposed):
        return False
    calls = [
        (clause, atom)
        for predicate in members
        for clause in program.definitions.get(predicate, ())
        for atom in clause.atoms
        if atom.predicate in members
    ]
    for column in range(min(predicate.arity for predicate in members)):
        links = {_link(program, clause, atom, column) for clause, atom in calls}
        aligned = all(each.left.args[column] == each.right.args[column] for each in opposed)
        if aligned and None not in links and _has_no_cycle(program, links):
            return True
    return False


def _link(program: Program, clause: Clause, call: Atom, column: int) -> tuple[Predicate, int, int] | None:
    start, end = clause.head.args[column], call.args[column]
    for atom in clause.atoms:
        if atom.positive and atom.predicate in program.facts and start in atom.args and end in atom.args:
            return atom.predicate, atom.args.index(start), atom.args.index(end)
    return None


def _has_no_cycle(program: Program, links: Iterable[Any]) -> bool:
    entering: dict[Any, int] = {}
    leaving: dict[Any, list[Any]] = {}
    for predicate, start, end in links:
        columns = program.facts[predicate].columns
        for source, target in zip(columns[start], columns[end], strict=True):
            leaving.setdefault(source, []).append(target)
            entering[target] = entering.get(target, 0) + 1
    free = [node for node in leaving if node not in entering]
    for node in free:
        for target in leaving.get(node, ()):
            entering[target] -= 1
            if not entering[target]:
                free.append(target)
    return not any(entering.values())
