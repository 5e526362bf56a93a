"""Drops from a negated rule the conditions that the negating clause already guarantees."""

from collections.abc import Iterator, Sequence

from courteous.compiler.program import Atom, Clause, Program, Step, substitute_steps
from courteous.compiler.terms import Binding, match, variables_in


def shorten_negations(program: Program) -> Program:
    """Given `b <- x, y.`, `a <- x, not b.` becomes `a <- x, not y.` This often breaks a cycle through negation.

    It holds only if `x` cannot be undefined.
    """
    if not program.two_valued:
        return program
    return program.with_clauses(
        clause._replace(steps=tuple(_shortened(step, clause, program) for step in clause.steps))
        for clause in program.clauses
    )


def _shortened(step: Step, clause: Clause, program: Program) -> Step:
    if not isinstance(step, Atom) or step.positive or clause.head.predicate in program.failures:
        return step
    definitions = program.definitions.get(step.predicate, ())
    if len(definitions) != 1 or definitions[0].reduce or not 1 < len(definitions[0].steps) <= 6:
        return step
    rival = definitions[0]
    binding = match(rival.head.args, step.args)
    if binding is None or len(rival.atoms) < len(rival.steps):
        return step
    for index, remaining in enumerate(rival.atoms):
        others = rival.atoms[:index] + rival.atoms[index + 1 :]
        self_contained = remaining.positive and binding.keys() >= set(variables_in(remaining.args))
        if self_contained and next(_embeddings(others, clause.atoms, binding), None) is not None:
            return substitute_steps([remaining.negated], binding)[0]
    return step


def _embeddings(atoms: Sequence[Atom], known: Sequence[Atom], binding: Binding) -> Iterator[Binding]:
    if not atoms:
        yield binding
        return
    for atom in known:
        if atom.positive and atoms[0].positive and atom.predicate == atoms[0].predicate:
            extended = match(atoms[0].args, atom.args, binding)
            if extended is not None:
                yield from _embeddings(atoms[1:], known, extended)
