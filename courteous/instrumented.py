"""Running rules with extra clauses, which report on what the rules did."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace

from courteous.compiler.pipeline import Compiler, Request
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.theory import Theory
from courteous.problem import Problem, Solution

Rewrite = Callable[[Theory], Theory]


class _Instrumented(Compiler):
    def __init__(self, plain: Compiler, rewrite: Rewrite, every_clause: bool) -> None:
        vars(self).update(vars(plain))  # shares the work that is already done
        self._rewrite = rewrite
        self._every_clause = every_clause

    def theory(self, request: Request) -> Theory:
        return self._rewrite(super().theory(replace(request, optimize=False) if self._every_clause else request))


def solve_with(problem: Problem, goals: Iterable[Predicate], rewrite: Rewrite, every_clause: bool = False) -> Solution:
    """Solve the problem, rewriting what the goals depend on before its conflicts are compiled away.

    Without `every_clause`, the compiler may by then have replaced some rules with their conclusions.
    """
    changed = copy(problem)
    changed.compiler = _Instrumented(problem.compiler, rewrite, every_clause)
    return changed.solve(frozenset(goals))
