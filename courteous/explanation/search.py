"""Finds the instances of conditions in a finished model. Nothing is derived here: literals are looked up."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from courteous.compiler.passes.flatten import Absent, Either, Part, Reduction, part_variables
from courteous.compiler.passes.unnest import OF_NOTHING
from courteous.compiler.program import Atom, Check, Equal
from courteous.compiler.runtime.aggregates import AGGREGATES
from courteous.compiler.runtime.relations import attempt
from courteous.compiler.runtime.values import Row, Value
from courteous.compiler.steps import run_step
from courteous.compiler.syntax.tree import Var
from courteous.compiler.terms import evaluate, is_pattern, match, substitute, variables_in
from courteous.explanation.evidence import FALSE, TRUE, Evidence
from courteous.explanation.plans import Move, Planner
from courteous.explanation.rulebook import Rulebook

Binding = dict[Any, Any]  # variables' values; and, by the id of each `or` and `if`, the number of the branch taken
Instance = tuple[Binding, int]  # with its truth
Wanted = frozenset[Any]
_Plan = list[tuple[Move, Wanted, bool]]  # with what matters after each move, and whether that may repeat


class Search:
    def __init__(self, evidence: Evidence, book: Rulebook) -> None:
        self.evidence = evidence
        self.book = book
        self.planner = Planner(evidence.on_demand, book.self_grouping)
        self._plans: dict[tuple[Any, ...], tuple[Sequence[Part], _Plan | None]] = {}

    def _plan(self, parts: Sequence[Part], binding: Binding, wanted: Wanted) -> _Plan | None:
        key = (*map(id, parts), frozenset(binding), wanted)
        if key not in self._plans:
            planned = self.planner.plan(parts, frozenset(binding))
            plan: _Plan = []
            for move in reversed(planned[0] if planned else ()):
                mentioned = part_variables([move.part, *(part for branch in move.branches for part in branch)])
                dying = not wanted.issuperset(variable for variable in mentioned if variable not in binding)
                plan.append((move, wanted, dying or bool(move.branches)))
                wanted = wanted.union(mentioned)
            self._plans[key] = parts, plan[::-1] if planned else None  # the parts are kept, so that their ids are
        return self._plans[key][1]

    def can_solve(self, parts: Sequence[Part], binding: Binding) -> bool:
        return self._plan(parts, binding, frozenset()) is not None

    def solve(self, parts: Sequence[Part], binding: Binding, wanted: Wanted = frozenset()) -> Iterator[Instance]:
        """The instances that are not false. Of those that agree on what is `wanted`, some are left out."""
        plan = self._plan(parts, binding, wanted)
        stack: list[Iterator[Instance]] = [] if plan is None else [iter([(binding, TRUE)])]
        seen = set()
        while stack:
            level = len(stack) - 1
            for found, truth in stack[-1]:
                assert plan is not None
                if level and plan[level - 1][2]:
                    key = (level, truth, *map(found.get, plan[level - 1][1]))
                    if key in seen:
                        continue
                    seen.add(key)
                if level < len(plan):
                    stack.append(self._move(*plan[level][:2], found, truth))
                    break
                yield found, truth
            else:
                stack.pop()

    def best(self, parts: Sequence[Part], binding: Binding) -> Instance:
        """A true instance, else an undefined one, else the binding itself, with FALSE."""
        best = binding, FALSE
        for instance in self.solve(parts, binding):
            if instance[1] == TRUE:
                return instance
            best = best if best[1] else instance
        return best

    def _move(self, move: Move, wanted: Wanted, binding: Binding, truth: int) -> Iterator[Instance]:
        part = move.part
        found: Iterable[Instance]
        if isinstance(part, Atom) and part.positive:
            rows = self.evidence.rows(part.predicate, substitute(part.args, binding))
            found = ((b, each) for row, each in rows if (b := match(part.args, row, binding)) is not None)
        elif isinstance(part, Atom):
            found = [(binding, TRUE - self.evidence.truth(part.predicate, substitute(part.args, binding)))]
        elif isinstance(part, Absent):
            found = [(binding, TRUE - self.best(part.parts, binding)[1])]
        elif isinstance(part, Either):
            branches = enumerate(move.branches)
            found = (each for n, branch in branches for each in self.solve(branch, {**binding, id(part): n}, wanted))
        elif isinstance(part, Reduction):
            groups = attempt(self._reduce, part, binding) or ()
            found = [(b, TRUE) for row in groups if (b := match(part.args, row, binding)) is not None]
        else:  # where a computation fails, another condition is false, or else the engine would have stopped
            if isinstance(part, Equal) and not binding.keys() >= {*variables_in(part.args[1])}:
                part = Equal(part.args[::-1])
            if isinstance(part, Equal) and not is_pattern(part.args[0]):
                part = Check("equals", part.args)
            found = [(each, TRUE) for each in run_step(part, binding)]
        for extended, its_truth in found:
            if its_truth:
                yield extended, min(truth, its_truth)

    def _reduce(self, part: Reduction, binding: Binding) -> list[Row]:
        key = substitute(part.keys, binding)
        if id(part) in self.book.aggregates and not variables_in(key):
            for row, _ in self.evidence.rows(self.book.aggregates[id(part)], (*key, Var(""))):
                return [row]
        groups: dict[Row, list[Value]] = {}
        for member in self.members(part, binding):
            groups.setdefault(substitute(part.keys, member), []).append(evaluate(part.value, member))
        if not groups and part.name in OF_NOTHING and id(part) not in self.book.self_grouping:
            return [(*key, OF_NOTHING[part.name])]
        return [(*group, AGGREGATES[part.name](*values)) for group, values in groups.items()]

    def members(self, part: Reduction, binding: Binding) -> Iterator[Binding]:
        """The distinct bindings that an aggregate ranges over."""
        distinguishing = frozenset([*part.keys, *part.counted, *variables_in(part.value)])
        seen = set()
        for found, _ in self.solve(part.parts, binding, distinguishing):
            if (key := tuple(map(found.get, distinguishing))) not in seen:
                seen.add(key)
                yield found
