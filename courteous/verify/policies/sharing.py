"""Puts two programs over the same input side by side, without a second copy of what they have in common."""

from collections.abc import Iterable, Set

from courteous.compiler.analysis.strata import strata
from courteous.compiler.program import Program
from courteous.compiler.syntax.tree import Predicate


def shared_by(one: Program, other: Program, agreed: Set[Predicate] = frozenset()) -> set[Predicate]:
    """What both programs define in the same words, from what is shared or `agreed` on. It needs no proof of its own."""

    def text(program: Program, predicate: Predicate) -> set[object]:
        return {(clause.head, clause.steps, clause.reduce) for clause in program.definitions.get(predicate, ())}

    shared = {p for p, table in other.facts.items() if p in one.facts and set(table.rows) == set(one.facts[p].rows)}
    for stratum in strata(other):
        reads = {atom.predicate for p in stratum.predicates for clause in other.definitions[p] for atom in clause.atoms}
        below = reads.difference(stratum.predicates, other.inputs, agreed)
        if below <= shared and all(text(one, p) == text(other, p) for p in stratum.predicates):
            shared.update(stratum.predicates)
    return shared


def names_apart(other: Program, shared: Set[Predicate], more: Iterable[Predicate] = ()) -> dict[Predicate, Predicate]:
    """New names for the second program's own predicates."""
    own = {*other.definitions, *other.facts, *more, *(a.predicate for c in other.clauses for a in c.atoms)}
    return {p: p._replace(role=f"second_{p.role}") for p in own.difference(shared, other.inputs)}
