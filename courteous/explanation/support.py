"""Chooses the rule instance that proves each true literal, so that no proof rests on itself."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from courteous.compiler.analysis.strata import Stratum
from courteous.compiler.passes.flatten import Either, Part
from courteous.compiler.program import Atom
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.terms import substitute
from courteous.explanation.contest import Candidate, Contest
from courteous.explanation.evidence import TRUE
from courteous.explanation.search import Binding

Goal = tuple[Predicate, Row]


class Supports:
    """`denials` lists the true literals that a candidate's negated conditions rest on."""

    def __init__(self, contest: Contest, denials: Callable[[Candidate, Stratum], Iterable[Goal]]) -> None:
        self.contest = contest
        self.denials = denials
        self.chosen: dict[Goal, Candidate] = {}
        self._needs: dict[Goal, list[Goal]] = {}
        self._waiting: dict[Goal, list[tuple[Candidate, set[Goal]]]] = {}

    def of(self, goal: Goal) -> Candidate:
        if goal not in self.chosen:
            if cycle := self.contest.evidence.cycles.get(goal[0]):
                self._search(goal, cycle)
            if goal not in self.chosen:
                self.chosen[goal] = next(self._standing(goal, frozenset()))
        return self.chosen[goal]

    def _standing(self, goal: Goal, apart: frozenset[Predicate]) -> Iterator[Candidate]:
        return (each for each in self.contest.instances(*goal, apart) if self.contest.standing(each) == TRUE)

    def _search(self, root: Goal, cycle: Stratum) -> None:
        """Work back breadth first, and forward from each literal that is proved, until the root is."""
        pending, seen = deque([root]), {root}
        while pending and root not in self.chosen:
            goal = pending.popleft()
            if goal not in self._needs and goal not in self.chosen:
                self._open(goal, cycle)
            for needed in () if goal in self.chosen else self._needs[goal]:
                if needed not in seen:
                    seen.add(needed)
                    pending.append(needed)

    def _open(self, goal: Goal, cycle: Stratum) -> None:
        inside, needs = self.contest.evidence.members(cycle), []
        for candidate in self._standing(goal, inside):
            used = (
                list(_used(candidate.reading.body.parts + candidate.reading.computation.parts, candidate.binding))
                if candidate.reading
                else []
            )
            used += self.denials(candidate, cycle) if cycle.negative else ()
            unproved = [each for each in dict.fromkeys(used) if each[0] in inside and each not in self.chosen]
            if not unproved:
                self._prove(candidate)
                break
            waiter = candidate, set(unproved)
            needs += unproved
            for needed in unproved:
                self._waiting.setdefault(needed, []).append(waiter)
        self._needs[goal] = needs

    def _prove(self, first: Candidate) -> None:
        proved = [first]
        for candidate in proved:
            goal = candidate.predicate, candidate.row
            if goal not in self.chosen:
                self.chosen[goal] = candidate
                for waiter, unproved in self._waiting.pop(goal, ()):
                    unproved.discard(goal)
                    if not unproved:
                        proved.append(waiter)


def _used(parts: Sequence[Part], binding: Binding) -> Iterator[Goal]:
    for part in parts:
        if isinstance(part, Atom) and part.positive:
            yield part.predicate, substitute(part.args, binding)
        elif isinstance(part, Either):
            yield from _used(part.branches[binding[id(part)]], binding)
