"""Computing with values that depend on answers not yet given.

A known value is as rules have it, and goes to a built-in's own implementation. An unknown one is a `Scalar` of the
verifier, which knows how to put built-ins to a solver.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from courteous.compiler.limits import Limits
from courteous.compiler.program import Program
from courteous.compiler.runtime.aggregates import AGGREGATES
from courteous.compiler.runtime.relations import attempt
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.runtime.values import String, value_order
from courteous.compiler.syntax.tree import Call, Var
from courteous.verify.policies import operations
from courteous.verify.policies.domain import DATE, NUMBER, Domain, Scalar, is_constant, number
from courteous.verify.terms import Bool, Node, both, choose, divide, either, every, negate, plus, some

if TYPE_CHECKING:
    from courteous.verify.solver import Solver

SOLVER_LIMITS = Limits(timeout=1.0)  # for each check; a field that is still in doubt after that is asked for
Result = tuple[Any, Bool]  # a value, or a relation's truth; and whether it could be computed
FAILED: Result = (None, False)
_EXTREMES = ("min", "max")
_ORDERING = ("lessThan", "greaterThan", *_EXTREMES)


class OpaqueError(Exception):
    """Nothing can be said of a step until its arguments, which are values or truths, are known."""


def unknowns_in(value: Any) -> list[Node]:
    if type(value) is tuple:
        return [node for part in value for node in unknowns_in(part)]
    return unknowns_in(value.value) if type(value) is Scalar else [value] if type(value) is Node else []


def leaves(nodes: Iterable[Any]) -> set[Node]:
    """The variables that these terms depend on."""
    seen = {node for node in nodes if type(node) is Node}
    pending = list(seen)
    for node in pending:
        fresh = {part for part in node.args if type(part) is Node} - seen
        seen |= fresh
        pending += fresh
    return {node for node in seen if not node.args}


def _first_present(members: Iterable[tuple[Any, Bool]]) -> list[Result]:
    """Each value and when it is the first that is present. Priorities come to this, so it must not be quadratic."""
    found: list[Result] = []
    earlier: Bool = False
    for value, there in members:
        found.append((value, both(there, negate(earlier))))
        earlier = either(earlier, there)
    return found


class Unknowns(Domain):
    """Texts are numbered as they are met, so that a large table costs nothing. Their order is therefore opaque."""

    def __init__(self) -> None:
        super().__init__(Program((), frozenset()))
        self.counts_days = True
        self._applied: dict[tuple[str, tuple[Any, ...]], Result] = {}

    def lift(self, value: Any) -> Any:
        if type(value) is Scalar:
            return value
        if isinstance(value, str | String) and str(value) not in self.ranks:
            self.ranks[str(value)] = len(self.texts)
            self.texts.append(str(value))
        return super().lift(value)

    @cached_property
    def _solver(self) -> "Solver":
        from courteous.verify.solver import Budget, Solver

        return Solver(Budget(SOLVER_LIMITS))

    def can(self, truth: Bool) -> bool:
        """False only if no answers make it hold."""
        if not isinstance(truth, Node):
            return truth
        from courteous.verify.solver import Budget, UndecidedError

        try:
            return self._solver.check(Budget(SOLVER_LIMITS), both(truth, *self.lemmas))
        except UndecidedError:
            return True

    def same(self, left: Any, right: Any) -> Bool:
        if left == right:
            return True
        if type(left) is tuple or type(right) is tuple:
            return type(left) is type(right) and len(left) == len(right) and every(map(self.same, left, right))
        return Scalar in (type(left), type(right)) and self.equal(self.lift(left), self.lift(right))

    def compute(self, term: Any, binding: Mapping[Var, Any]) -> Result:
        if type(term) is Var:
            return binding[term], True
        if type(term) not in (Call, tuple):
            return term, True
        parts = [self.compute(part, binding) for part in (term.args if type(term) is Call else term)]
        values, fine = tuple(value for value, _ in parts), every(fine for _, fine in parts)
        if fine is False:
            return FAILED
        if type(term) is tuple:
            return values, fine
        value, possible = self.apply(term.name, values)
        return value, both(fine, possible)

    def apply(self, name: str, args: tuple[Any, ...]) -> Result:
        """A generating relation takes all but its first argument, and gives the values for that one."""
        if (name, args) not in self._applied:
            self._applied[name, args] = self._apply(name, args)
        return self._applied[name, args]

    def _apply(self, name: str, args: tuple[Any, ...]) -> Result:
        builtin = BUILTINS[name]
        if not unknowns_in(args) or (name == "member" and type(args[0]) is tuple):
            value = attempt(builtin.implementation, *args)
            return value, value is not None
        if name in ("equals", "notEquals"):
            return self.same(*args) if name == "equals" else negate(self.same(*args)), True
        if (
            builtin.generates
            or tuple in map(type, args)
            or (builtin.gives and builtin.gives & Sort.COMPOUND and name not in _EXTREMES)
        ):
            raise OpaqueError(*args)
        scalars = [*map(self.lift, args)]
        if name.startswith(_ORDERING) and all(scalar.tag not in (NUMBER, DATE) for scalar in scalars):
            raise OpaqueError(*args)
        fine, value = operations.compute(self, name, scalars)
        if fine is False or builtin.gives is None:
            return FAILED if fine is False else (value, fine)
        # That a date may run past the year 9999 is no reason to ask for it.
        return self._lowered(value), builtin.gives == Sort.DATE or fine

    def _lowered(self, value: Scalar) -> Any:
        return self.constant(value) if is_constant(value) else value

    def aggregate(self, name: str, members: Sequence[tuple[Any, Bool]]) -> list[Result]:
        """Each result that an aggregate may have and when it has it, given when each value is in its group."""
        values, presence = (tuple(column) for column in zip(*members, strict=True))
        if not unknowns_in((values, presence)):
            found = attempt(AGGREGATES[name], *values)
            return [(found, found is not None)]
        if name in _EXTREMES and not unknowns_in(values) and attempt(AGGREGATES[name], *values) is not None:
            return _first_present(sorted(members, key=lambda each: value_order(each[0]), reverse=name == "max"))
        if name in ("min", "max", "the"):
            beats = {"min": "lessThan", "max": "greaterThan", "the": "notEquals"}[name]
            return [(value, both(there, negate(self._beaten(beats, value, members)))) for value, there in members]
        count = plus(*(choose(there, 1, 0) for there in presence))
        if name == "count":
            return [(self._lowered(number(count)), some(presence))]
        if name not in ("sum", "avg") or any(type(v) is tuple or self.lift(v).tag != NUMBER for v in values):
            raise OpaqueError(*values, *presence)
        total = plus(*(choose(there, self.lift(value).value, 0) for value, there in members))
        return [(self._lowered(number(total if name == "sum" else divide(total, count))), some(presence))]

    def _beaten(self, beats: str, value: Any, members: Sequence[tuple[Any, Bool]]) -> Bool:
        compared = ((self.apply(beats, (rival, value)), there) for rival, there in members)
        return some(both(there, wins if fine else True) for (wins, fine), there in compared)
