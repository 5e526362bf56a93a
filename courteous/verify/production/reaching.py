"""Decides whether a run can reach a memory in which a goal holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Predicate
from courteous.verify.production.formulas import Formula, conjunction, quantifier_depth
from courteous.verify.production.histories import Histories, Replay, UnconfirmedError
from courteous.verify.production.invariants import Cube, ReachableError, find_invariant
from courteous.verify.production.memory import example
from courteous.verify.production.system import System
from courteous.verify.production.theory import Theory, flattened
from courteous.verify.solver import Budget, UndecidedError
from courteous.verify.verdicts import counted

QUICK = 2  # firings that are searched before any attempt at a proof


class Outcome(NamedTuple):
    replay: Replay | None = None
    invariant: list[Cube] | None = None
    searched: int = -1  # no history of up to this many firings will do


def describe_bound(searched: int) -> str:
    if searched < 0:
        return "no proof was found, and no search could be finished"
    return f"no proof was found, and no example with up to {counted(searched, 'firing')}"


class Reaching:
    """`goals` are all the formulas that will be asked about."""

    def __init__(
        self,
        system: System,
        assumed: Formula,
        fixed: Mapping[Predicate, Sequence[Row]],
        goals: Iterable[Formula],
        budget: Budget,
        bound: int,
    ) -> None:
        self.assumed, self.bound = assumed, bound
        self.theory = Theory(system, [assumed, *goals], budget)
        self.histories = Histories(self.theory, assumed, fixed)

    @contextmanager
    def attempt(self, share: float = 1) -> Iterator[None]:
        """What is done inside gets this share of the time that is left, and may give up."""
        whole = self.theory.budget
        self.theory.budget = whole.part(whole.left * share)
        try:
            with suppress(UndecidedError):
                yield
        finally:
            self.theory.budget = whole

    def search(self, searched: int, last: int, find: Callable[[int], Replay | None], share: float) -> Outcome:
        """Try ever longer histories."""
        with self.attempt(share):
            for length in range(searched + 1, last + 1):
                with suppress(UnconfirmedError):
                    if found := find(length):
                        return Outcome(found)
                    searched += length == searched + 1
        return Outcome(searched=searched)

    def decide(self, goal: Formula, final: bool = False, shows: Callable[[Replay], object] | None = None) -> Outcome:
        """With `final`, no rule may apply there. `shows` is a further test of a replayed history."""
        theory = self.theory
        whole = conjunction(goal, theory.system.is_final) if final else goal

        def confirms(replay: Replay) -> object:
            reached = example(goal, replay.machine.memory) is not None
            return reached and (not final or replay.machine.is_final()) and (shows is None or shows(replay))

        def find(length: int) -> Replay | None:
            formula = theory.encode(flattened(whole), self.histories.state(length))
            return self.histories.find(length, formula, quantifier_depth(goal), confirms)

        outcome = self.search(-1, min(QUICK, self.bound), find, 1 / 4)
        if outcome.replay:
            return outcome
        searched, last = outcome.searched, self.bound
        with self.attempt(2 / 3):
            try:
                return Outcome(invariant=find_invariant(theory, self.assumed, whole))
            except ReachableError as error:
                searched, last = max(searched, error.length - 1), max(last, error.length)
        return self.search(searched, last, find, 1)
