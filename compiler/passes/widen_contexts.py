"""Makes contexts and demands two-valued.

A context only says for which values a negation or an aggregate is worked out, so listing too many is harmless. An
undefined row is not: it would make a condition undefined that is false.
"""

from courteous.compiler.analysis.cycles import OFFERED, WIDENED, source_strata
from courteous.compiler.analysis.disputes import find_disputes
from courteous.compiler.analysis.safety import schedule
from courteous.compiler.analysis.strata import three_valued
from courteous.compiler.passes.unnest import CONTEXT, DEMAND
from courteous.compiler.program import Atom, Clause, Step, auxiliary
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.terms import variables_in
from courteous.compiler.theory import Theory


def widen_contexts(theory: Theory) -> Theory:
    """A doubtful condition is dropped if the rest bind enough, and else read from a copy that ignores negation."""
    program = theory.program
    contexts = {predicate for predicate in program.definitions if predicate.role.startswith((CONTEXT, DEMAND))}
    doubtful = three_valued(source_strata(program, find_disputes(theory))) if contexts else set()
    if doubtful.isdisjoint(contexts):
        return theory
    doubtful -= contexts
    copied: dict[Predicate, None] = {}

    def possible(atom: Atom) -> Atom:
        predicate = atom.predicate._replace(role="") if atom.predicate.role == OFFERED else atom.predicate
        if predicate not in copied:
            copied[predicate] = None
            pending.append(predicate)
        return auxiliary(WIDENED, predicate, atom.args)

    def is_sure(step: Step) -> bool:
        return not isinstance(step, Atom) or step.predicate not in doubtful

    def widened(clause: Clause) -> tuple[Step, ...]:
        kept = [step for step in clause.steps if is_sure(step) or (isinstance(step, Atom) and step.positive)]
        return tuple(step if is_sure(step) else possible(step) for step in kept)  # type: ignore[arg-type]

    pending: list[Predicate] = []
    clauses = []
    for clause in program.clauses:
        if clause.head.predicate in contexts:
            steps, bound = schedule(filter(is_sure, clause.steps))
            is_demand = clause.head.predicate.role.startswith(DEMAND)  # a needless demand would call a sensor
            enough = bound.issuperset(variables_in(clause.head.args)) and not is_demand
            clause = clause._replace(steps=tuple(steps) if enough else widened(clause))
        clauses.append(clause)
    for predicate in pending:
        for clause in program.definitions.get(predicate, ()):
            clauses.append(Clause(possible(clause.head), widened(clause), clause.origin, reduce=clause.reduce))
    return theory._replace(program=program.with_clauses(clauses))
