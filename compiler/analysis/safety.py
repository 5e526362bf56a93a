"""Which steps can run once which variables are bound."""

from collections.abc import Callable, Iterable, Set

from courteous.compiler.program import Atom, Each, Equal, Step
from courteous.compiler.syntax.tree import Var
from courteous.compiler.terms import is_pattern, variables_in


def is_ready(step: Step, bound: Set[Var]) -> bool:
    """Whether it can run. Afterwards all its variables are bound."""
    if isinstance(step, Atom) and step.positive:
        return True
    if isinstance(step, Equal):
        left, right = (all(variable in bound for variable in variables_in(side)) for side in step.args)
        return (left and (right or is_pattern(step.args[1]))) or (right and is_pattern(step.args[0]))
    return all(variable in bound for variable in variables_in(step.args[isinstance(step, Each) :]))


def schedule(
    steps: Iterable[Step], bound: Iterable[Var] = (), ready: Callable[[Step, Set[Var]], bool] = is_ready
) -> tuple[list[Step], set[Var]]:
    """The steps that can run, with positive atoms first and each after what it needs; and what is then bound."""
    known = set(bound)
    ordered: list[Step] = []
    waiting = sorted(steps, key=lambda step: (not (isinstance(step, Atom) and step.positive), isinstance(step, Equal)))
    while True:
        stuck = []
        for step in waiting:
            if ready(step, known):
                ordered.append(step)
                known.update(variables_in(step.args))
            else:
                stuck.append(step)
        if len(stuck) in (0, len(waiting)):
            return ordered, known
        waiting = stuck
