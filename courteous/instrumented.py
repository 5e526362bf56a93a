"""Running rules with extra clauses, which report on what the rules did."""

from collections.abc import Callable, Iterable
from copy import copy

from courteous.compiler.pipeline import Compiler, Request
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.theory import Theory
from courteous.problem import Problem, Solution


class _Instrumented(Compiler):
    def __init__(self, plain: Compiler, rewrite: Callable[[Theory], Theory]) -> None:
        vars(self).update(vars(plain))  # shares the work that is already done
        self._rewrite = rewrite

    def theory(self, request: Request) -> Theory:
        return self._rewrite(super().theory(request))


def solve_with(problem: Problem, outputs: Iterable[Predicate], rewrite: Callable[[Theory], Theory]) -> Solution:
    """Solve the problem, rewriting what the outputs depend on before its conflicts are compiled away."""
    changed = copy(problem)
    changed.compiler = _Instrumented(problem.compiler, rewrite)
    return changed.solve(frozenset(outputs))
