"""The order in which to try conditions: the author's, but starting from the values that are known."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence, Set
from typing import NamedTuple, TypeVar

from courteous.compiler.analysis.safety import is_ready
from courteous.compiler.passes.flatten import Absent, Either, Part, Reduction, atoms_in, part_variables
from courteous.compiler.passes.unnest import OnDemand, demand_atom
from courteous.compiler.program import Atom
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.compiler.terms import variables_in

Item = TypeVar("Item")
Known = frozenset[Var]


class Move(NamedTuple):
    """A part to solve. If the parts after a disjunction cannot be ordered apart from it, they are in its `branches`."""

    part: Part
    branches: Sequence[Sequence[Part]] = ()


def mentions(parts: Iterable[Part], predicates: Container[Predicate]) -> bool:
    return any(atom.predicate in predicates for atom in atoms_in(parts))


class Planner:
    def __init__(self, on_demand: OnDemand, self_grouping: Set[int]) -> None:
        self.on_demand = on_demand
        self.self_grouping = self_grouping

    def plan(self, parts: Sequence[Part], bound: Known) -> tuple[list[Move], Known] | None:
        """The moves, and what is bound after them; or None if some part can never run."""
        ordered, waiting, bound = self.arrange(parts, lambda part: [part], bound, self._after)
        moves = [Move(part, part.branches if isinstance(part, Either) else ()) for part in ordered]
        if not waiting:
            return moves, bound
        choice = next((part for part in waiting if isinstance(part, Either)), None)
        if choice is None:
            return None
        branches = [[*branch, *(part for part in waiting if part is not choice)] for branch in choice.branches]
        after = self._after_any(branches, bound)
        return None if after is None else ([*moves, Move(choice, branches)], after)

    def arrange(
        self,
        items: Sequence[Item],
        parts_of: Callable[[Item], Sequence[Part]],
        bound: Known,
        after: Callable[[Item, Known], Known | None],
    ) -> tuple[list[Item], list[Item], Known]:
        """The items that can run, in order; those that cannot; and what is then bound."""
        ordered, waiting = [], list(items)
        while waiting:
            best: tuple[int, int, Known] | None = None
            for number, item in enumerate(waiting):
                rank = self._rank(parts_of(item), bound)
                if (best and best[0] <= rank) or (known := after(item, bound)) is None:
                    continue
                if loose := set(part_variables(parts_of(item))) - known:  # an `or` that leaves a variable to others
                    others = (part for n, other in enumerate(waiting) if n != number for part in parts_of(other))
                    if not loose.isdisjoint(part_variables(others)):
                        continue
                best = rank, number, known
                if not rank:
                    break
            if best is None:
                break
            ordered.append(waiting.pop(best[1]))
            bound = best[2]
        return ordered, waiting, bound

    def _rank(self, parts: Sequence[Part], bound: Known) -> int:
        """Definitions and sensors come last, as they do on an engine, which asks them only if all else holds."""
        if self.on_demand and mentions(parts, self.on_demand):
            return 3
        if any(isinstance(part, Reduction) and not bound.issuperset(part.keys) for part in parts):
            return 2
        last = parts[-1] if parts else None
        if isinstance(last, Atom) and last.args and len(parts) == 1:
            return int(not any(bound.issuperset(variables_in(arg)) for arg in last.args))
        return int(isinstance(last, Either) and bool(last.args) and bound.isdisjoint(last.args))

    def _after(self, part: Part, bound: Known) -> Known | None:
        match part:
            case Either(branches):
                return self._after_any(branches, bound)
            case Absent():
                ready = bound.issuperset(part.args)
            case Reduction():
                ready = bound.issuperset(part.keys) or (
                    id(part) in self.self_grouping and self.plan(part.parts, bound) is not None
                )
            case Atom(predicate) if predicate in self.on_demand and part.positive:
                ready = bound.issuperset(variables_in(demand_atom(part, self.on_demand).args))
            case _:
                ready = is_ready(part, bound)
        return bound.union(variables_in(part.args)) if ready else None

    def _after_any(self, branches: Iterable[Sequence[Part]], bound: Known) -> Known | None:
        sure = None
        for branch in branches:
            if (planned := self.plan(branch, bound)) is None:
                return None
            sure = planned[1] if sure is None else sure & planned[1]
        return bound if sure is None else sure
