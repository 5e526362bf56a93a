"""Calls Z3, within a time limit and in a way that Ctrl-C can stop."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import z3

from courteous.compiler.limits import Limits
from courteous.verify.terms import Bool, Node, Real, unknown

# Assumed of a loose solver, it keeps models near the truth: rounding changes nothing, and products are by 1.
PLAIN = unknown("plain", "Bool")
_FIRST_SLICE = 8.0  # seconds
_LISTED = {"and": z3.Z3_mk_and, "or": z3.Z3_mk_or, "+": z3.Z3_mk_add, "*": z3.Z3_mk_mul}
_FIXED = {"not": z3.Z3_mk_not, "=": z3.Z3_mk_eq, "<": z3.Z3_mk_lt, "/": z3.Z3_mk_div, "ite": z3.Z3_mk_ite}


class UndecidedError(Exception):
    """Time or memory ran out, or Z3 gave up."""


class Budget:
    """What is left of the limits."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.end = time.monotonic() + limits.timeout

    @property
    def left(self) -> float:
        return self.end - time.monotonic()

    def part(self, seconds: float) -> "Budget":
        return Budget(Limits(min(seconds, self.left), self.limits.max_memory))

    def spend(self) -> None:
        if self.left <= 0:
            raise UndecidedError


def slices(budget: Budget) -> Iterator[Callable[[], Budget]]:
    """Ever longer allowances for one attempt, so that a hard attempt does not keep an easy one from its turn."""
    seconds = min(_FIRST_SLICE, budget.left / 4)
    while (left := budget.left) > 0:
        yield partial(budget.part, seconds)
        if seconds >= left:
            return
        seconds *= 4


def new_solver(context: Any, budget: Budget, incremental: bool = True) -> Any:
    solver = z3.SimpleSolver(ctx=context) if incremental else z3.Solver(ctx=context)
    solver.set(ctrl_c=False, max_memory=min(budget.limits.max_memory >> 20, 2**31))
    return solver


def satisfiable(solver: Any, budget: Budget, *assumptions: Any) -> bool:
    """Z3 works in a thread of its own, because Python handles no signal during a foreign call."""
    budget.spend()
    answers = []
    done = threading.Event()
    listed = (z3.Ast * len(assumptions))(*(each.as_ast() for each in assumptions))

    def work() -> None:
        try:
            answers.append(z3.Z3_solver_check_assumptions(solver.ctx.ref(), solver.solver, len(listed), listed))
        except z3.Z3Exception:  # out of memory
            pass
        finally:
            done.set()

    threading.Thread(target=work, name="courteous z3", daemon=True).start()
    try:
        done.wait(min(budget.left, threading.TIMEOUT_MAX))
    finally:
        while not done.is_set():
            solver.interrupt()
            done.wait(0.05)
    if not answers or answers[0] == z3.Z3_L_UNDEF:
        raise UndecidedError
    return bool(answers[0] == z3.Z3_L_TRUE)


class Solver:
    """A Z3 solver for `terms`. After a `check` that succeeds, `holds` and `value` read its model.

    Whole numbers and products of unknowns can make a simple question very hard. A `loose` solver keeps only the bounds
    of a `floor` and the sign of a product. What it finds impossible is impossible; its models may be wrong.
    """

    def __init__(self, budget: Budget, incremental: bool = True, loose: bool = False) -> None:
        self._kept: list[Any] = []
        self.loose = loose
        self.is_exact = True  # nothing has been forgotten yet
        self.context = z3.Context()
        self.solver = new_solver(self.context, budget, incremental)
        self.sorts = {
            "Bool": z3.BoolSort(self.context),
            "Int": (z3.RealSort if loose else z3.IntSort)(self.context),
            "Real": z3.RealSort(self.context),
        }
        self.functions: dict[Hashable, Any] = {}
        self.lowered: dict[Real, Any] = {}
        self.model: Any = None

    def add(self, formula: Bool) -> None:
        self.solver.add(self._formula(formula))

    def check(self, budget: Budget, *assumptions: Bool) -> bool:
        found = satisfiable(self.solver, budget, *map(self._formula, assumptions))
        if found:
            self.model = self.solver.model()
        return found

    def holds(self, formula: Bool) -> bool:
        return (
            bool(z3.is_true(self.model.eval(self._formula(formula), True))) if type(formula) is Node else bool(formula)
        )

    def value(self, term: Real) -> Fraction:
        """An irrational number is approximated, and replaying will tell whether that is near enough."""
        if not isinstance(term, Node):
            return Fraction(term)
        found = self.model.eval(z3.ArithRef(self._lower(term), self.context), True)
        if z3.is_algebraic_value(found):
            found = found.approx(12)
        return Fraction(found.as_string()) if z3.is_rational_value(found) else Fraction(0)

    def _formula(self, formula: Bool) -> Any:
        if isinstance(formula, Node):
            return z3.BoolRef(self._lower(formula), self.context)
        return z3.BoolVal(formula, self.context)

    def _lower(self, root: Node) -> Any:
        lowered = self.lowered
        pending: list[Real] = [root]
        while pending:
            term = pending[-1]
            if term in lowered:
                pending.pop()
            elif isinstance(term, Node) and (missing := [part for part in term.args if part not in lowered]):
                pending += missing
            else:
                lowered[pending.pop()] = self._keep(self._make(term))
        return lowered[root]

    def _keep(self, ast: Any) -> Any:
        z3.Z3_inc_ref(self.context.ref(), ast)
        self._kept.append(ast)
        return ast

    def __del__(self) -> None:
        """The context would free them too, but in one pass for each level of nesting."""
        for ast in self._kept if self.context.ref() else ():
            z3.Z3_dec_ref(self.context.ref(), ast)

    def _make(self, term: Real) -> Any:
        context = self.context.ref()
        if not isinstance(term, Node):
            return z3.Z3_mk_numeral(context, str(term), self.sorts["Real"].ast)
        args = [self.lowered[part] for part in term.args]
        is_hard = term.operator in ("floor", "/") or (term.operator == "*" and isinstance(term.args[0], Node))
        if is_hard and self.loose:
            return self._loosely(term, args)
        if term.operator in _FIXED:
            return _FIXED[term.operator](context, *args)
        if term.operator in _LISTED:
            return _LISTED[term.operator](context, len(args), (z3.Ast * len(args))(*args))
        made = self._keep(z3.Z3_mk_real2int(context, args[0])) if is_hard else self._applied(term, args)
        self.is_exact &= not (self.loose and term.sort == "Int")
        return z3.Z3_mk_int2real(context, made) if term.sort == "Int" and not self.loose else made

    def _applied(self, term: Node, args: list[Any]) -> Any:
        key = (term.operator, term.name, term.sort, len(args))
        if key not in self.functions:
            signature = [*[self.sorts["Real"]] * len(args), self.sorts[term.sort]]
            self.functions[key] = z3.Function(f"f{len(self.functions)}", *signature)
        listed = (z3.Ast * len(args))(*args)
        return self._keep(z3.Z3_mk_app(self.context.ref(), self.functions[key].ast, len(args), listed))

    def _loosely(self, term: Node, args: list[Any]) -> Any:
        self.is_exact = False
        made = self._applied(term, args)
        result, left, right = (z3.ArithRef(ast, self.context) for ast in (made, args[0], args[-1]))
        if term.operator == "floor":
            self.solver.add(
                result <= left, left < result + 1, (left >= 0) == (result >= 0), (left >= 1) == (result > 0)
            )
            plain = 2 * (left - result) == 1
        else:
            signs = z3.And((result == 0) == (left == 0), z3.Or(left == 0, (result > 0) == ((left > 0) == (right > 0))))
            self.solver.add(z3.Implies(right != 0, signs), z3.Implies(right == 1, result == left))
            if term.operator == "*":
                self.solver.add(z3.Implies(right == 0, result == 0), z3.Implies(left == 1, result == right))
            plain = z3.Or(right == 1, z3.And(left == 1, term.operator == "*"))
        self.solver.add(z3.Implies(self._formula(PLAIN), plain))
        return made
