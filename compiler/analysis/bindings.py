"""Which variables a formula, as it was written, gives values to."""

from collections.abc import Set

from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.syntax.tree import Aggregate, And, Call, Choice, Exists, Formula, Literal, Or, Term, Test, Var
from courteous.compiler.syntax.walk import variables

_COMPUTED = (Call, Aggregate, Choice)


def bound_by(formula: Formula, known: Set[Var]) -> Set[Var]:
    """The known variables, and those that have values wherever the formula holds."""

    def matched(pattern: Term, *needed: Term) -> Set[Var]:
        ready = all(variable in known for variable in variables(needed, (Aggregate, Choice)))
        return known | {variable for variable in variables(pattern, _COMPUTED) if variable.name} if ready else known

    match formula:
        case Literal(_, args):
            return matched(args)
        case Test("equals", (left, right)):
            return matched(left, right) | matched(right, left)
        case Test(name, (first, *others)) if BUILTINS[name].generates:
            return matched(first, *others)
        case And(parts):
            simple = [part for part in parts if isinstance(part, Literal | Test)]
            for part in [None, *(part for part in parts if isinstance(part, Or | Exists))]:  # each once, for speed
                before, known = -1, bound_by(part, known) if part else known
                while len(known) > before:
                    before = len(known)
                    for each in simple:
                        known = bound_by(each, known)
        case Or(parts) if parts:
            return set.intersection(*(set(bound_by(part, known)) for part in parts))
        case Exists(local, body):
            return known | (bound_by(body, known - set(local)) - set(local))
    return known
