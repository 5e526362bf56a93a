"""Works out what can be worked out inside each clause, and drops clauses that cannot hold."""

from collections.abc import Container
from contextlib import suppress

from courteous.compiler.program import Atom, Check, Clause, Equal, Fails, Program, Step
from courteous.compiler.runtime.values import ValueTooLargeError
from courteous.compiler.steps import run_step
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.terms import is_pattern, unify, variables_in


def simplify(program: Program) -> Program:
    """`p(?X) <- q(?Y), ?X = ?Y, 1 < 2, not r(?X).` becomes `p(?Y) <- q(?Y).` if nothing gives `r` a row."""
    filled = {*program.definitions, *program.inputs, *(p for p, table in program.facts.items() if len(table))}
    clauses = (simplify_clause(clause, filled) for clause in program.clauses)
    unique: dict[object, Clause] = {}
    for clause in filter(None, clauses):
        unique.setdefault((clause.head, clause.steps), clause)
    return program.with_clauses(unique.values())


def simplify_clause(clause: Clause, filled: Container[Predicate]) -> Clause | None:
    index = 0
    while index < len(clause.steps):
        step = clause.steps[index]
        rest = (
            clause._replace(steps=clause.steps[:index] + clause.steps[index + 1 :]) if type(step) is not Atom else None
        )
        if isinstance(step, Equal) and is_pattern(step.args) and rest:
            binding = unify(*step.args)
            if binding is None:
                return None
            clause, index = rest.substitute(binding), 0
            continue
        truth = _truth(step, filled)
        if truth is False:
            return None
        if truth or step in clause.steps[:index]:
            clause = clause._replace(steps=clause.steps[:index] + clause.steps[index + 1 :])
        else:
            index += 1
    return clause


def _truth(step: Step, filled: Container[Predicate]) -> bool | None:
    """None if it depends on the data."""
    if isinstance(step, Atom):
        return None if step.predicate in filled else not step.positive
    if isinstance(step, Check) and step.name == "notEquals" and is_pattern(step.args):
        binding = unify(*step.args)
        return None if binding else (binding is None) == step.positive
    if isinstance(step, Check | Fails) and not variables_in(step.args):
        with suppress(ValueTooLargeError):
            return bool(run_step(step, {}))
    return None
