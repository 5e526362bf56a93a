"""CTL by labelling, and the paths that show why a claim holds or fails."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from courteous.bdi.graph import Graph
from courteous.bdi.tree import Claim, Doing, Holds, Modal
from courteous.compiler.analysis.graphs import components, is_cyclic

States = set[int]


class Path(NamedTuple):
    states: tuple[int, ...]
    loop: int | None = None  # the position in `states` that the last one leads back to
    supposed: tuple[int, ...] = ()  # the positions that are belief alternatives, not successors

    def then(self, rest: "Path") -> "Path":
        """`rest` starts where this ends."""
        shift = len(self.states) - 1
        loop = None if rest.loop is None else rest.loop + shift
        return Path(self.states[:-1] + rest.states, loop, self.supposed + tuple(n + shift for n in rest.supposed))


class Model:
    """A graph, ready to be walked backwards. A path counts only if it comes to each `fair` set again and again.

    Such a path must go on from every situation. Fairness then changes nothing but which loops count.
    """

    def __init__(self, graph: Graph, fair: Sequence[States] = ()) -> None:
        self.graph = graph
        self.fair = [*fair]
        self.everything = set(range(len(graph)))

    @cached_property
    def predecessors(self) -> list[list[int]]:
        found: list[list[int]] = [[] for _ in self.graph.successors]
        for state, successors in enumerate(self.graph.successors):
            for successor in successors:
                found[successor].append(state)
        return found

    def until(self, before: States, after: States, every: bool) -> States:
        """Where some path, or every path, keeps to `before` until it comes to `after`."""
        needed = [len(successors) if every else 1 for successors in self.graph.successors]
        found, pending = set(after), list(after)
        for state in pending:
            for earlier in self.predecessors[state]:
                needed[earlier] -= 1
                if not needed[earlier] and earlier in before and earlier not in found:
                    found.add(earlier)
                    pending.append(earlier)
        return found

    def always(self, within: States) -> States:
        """Where some fair path keeps to `within` for ever."""
        if not self.fair:
            return self.everything - self.until(self.everything, self.everything - within, True)
        return self.until(within, set().union(*self._loops(within)), False)

    def _loops(self, within: States) -> list[States]:
        """The parts of `within` that a fair path can go round for ever."""
        inside = {state: [each for each in self.graph.successors[state] if each in within] for state in within}
        parts = (set(part) for part in components(inside) if is_cyclic(inside, part))
        return [part for part in parts if not any(map(part.isdisjoint, self.fair))]

    def path(self, starts: Iterable[int], through: Container[int], goal: Container[int]) -> tuple[int, ...]:
        """A shortest one, or none."""
        previous: dict[int, int | None] = dict.fromkeys(starts)
        pending = list(previous)
        for state in pending:
            if state in goal:
                path = [state]
                while (earlier := previous[path[-1]]) is not None:
                    path.append(earlier)
                return tuple(path[::-1])
            for successor in self.graph.successors[state] if state in through else ():
                if successor not in previous:
                    previous[successor] = state
                    pending.append(successor)
        return ()

    def lasso(self, start: int, within: States) -> Path:
        """The nearest fair loop. There is one in `within`."""
        part_of = {state: part for part in self._loops(within) for state in part}
        stem = self.path([start], within, part_of)
        loop, part = stem[-1:], part_of[stem[-1]]
        for wanted in self.fair:
            if wanted.isdisjoint(loop):
                loop += self.path(loop[-1:], part, part & wanted)[1:]
        loop += self.path(self.graph.successors[loop[-1]], part, loop[:1])[:-1]
        return Path(stem[:-1] + loop, len(stem) - 1)


class Labelling:
    """The states in which each part of a claim holds."""

    def __init__(self, model: Model, atom: Callable[[Holds | Doing], States]) -> None:
        self._model = model
        self._atom = atom
        self._known: dict[int, States] = {}

    def __getitem__(self, claim: Claim) -> States:
        if id(claim) not in self._known:
            found = self._modal(claim.operator, claim.operands) if isinstance(claim, Modal) else self._atom(claim)
            self._known[id(claim)] = found
        return self._known[id(claim)]

    def _modal(self, operator: str, operands: Sequence[Claim]) -> States:
        model, everything, graph = self._model, self._model.everything, self._model.graph
        first, *others = (self[operand] for operand in operands)
        match operator:
            case "not":
                return everything - first
            case "and":
                return first.intersection(*others)
            case "or":
                return first.union(*others)
            case "iff":
                return everything - (first ^ others[0])
            case "believes":
                sure = {mind for mind, alternatives in graph.alternatives.items() if first.issuperset(alternatives)}
                return {state for state, (_, mind) in enumerate(graph.situations) if mind in sure}
            case "AX":
                return {state for state, successors in enumerate(graph.successors) if first.issuperset(successors)}
            case "EX":
                return {earlier for state in first for earlier in model.predecessors[state]}
            case "EF":
                return model.until(everything, first, False)
            case "AG":
                return everything - model.until(everything, everything - first, False)
            case "EG":
                return model.always(first)
            case "AF":
                return everything - model.always(everything - first)
            case "EU":
                return model.until(first, others[0], False)
        waiting = everything - others[0]
        return everything - model.until(waiting, waiting - first, False) - model.always(waiting)

    def _where(self, claim: Claim, truth: bool) -> States:
        return self[claim] if truth else self._model.everything - self[claim]

    def explain(self, claim: Claim, state: int) -> Path:
        """A path that shows the claim true or false in the state. Where that takes all paths, it is one of them."""
        here, truth, model = Path((state,)), state in self[claim], self._model
        if not isinstance(claim, Modal):
            return here
        operator, last = claim.operator, claim.operands[-1]
        if operator == "not":
            return self.explain(last, state)
        if operator in ("and", "or", "iff"):
            deciding = [each for each in claim.operands if operator == "iff" or (state in self[each]) == truth]
            paths = (self.explain(each, state) for each in reversed(deciding))
            return next((path for path in paths if path != here), here)
        wanted = self._where(last, truth)
        if operator == "believes":
            if truth:
                return here
            other = next(
                each for each in model.graph.alternatives[model.graph.situations[state].mind] if each in wanted
            )
            return (here if other == state else Path((state, other), None, (1,))).then(self.explain(last, other))
        same = self._where(claim, truth)
        states: tuple[int, ...] = ()
        if operator[1] == "X":
            states = state, next(each for each in model.graph.successors[state] if each in wanted)
        elif operator[1] == "U" and not truth:
            last = claim.operands[0]
            states = model.path([state], same, same - self[last])
        elif truth != (operator[1] == "G"):
            states = model.path([state], same, wanted)
        return Path(states).then(self.explain(last, states[-1])) if states else model.lasso(state, same)
