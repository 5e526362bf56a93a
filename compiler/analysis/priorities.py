"""The priorities that are stated outright: `overrides` facts and `priority` chains."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from courteous.compiler.runtime.values import Row


class Priorities:
    """A chain is never expanded into its pairs: 1,000 levels would make half a million."""

    def __init__(self, pairs: Iterable[Row], chains: Iterable[Sequence[Any]]) -> None:
        self.chains = list(chains)
        self.weaker: dict[Any, set[Any]] = {}
        for stronger, weaker in pairs:
            self.weaker.setdefault(stronger, set()).add(weaker)
        self.levels: dict[Any, list[tuple[int, int]]] = {}
        for number, chain in enumerate(self.chains):
            for level, label in enumerate(chain):
                self.levels.setdefault(label, []).append((number, level))

    def beats(self, stronger: Any, weaker: Any) -> bool:
        if weaker in self.weaker.get(stronger, ()):
            return True
        return stronger in self.levels and any(
            chain == other and level < below
            for chain, level in self.levels[stronger]
            for other, below in self.levels.get(weaker, ())
        )

    def masks(self, labels: Sequence[Any]) -> tuple[list[int], list[int]]:
        """For each label, the bits of the labels that it beats, and the bits of those that beat it."""
        numbers = {label: number for number, label in enumerate(labels)}
        beats, beaten = [0] * len(labels), [0] * len(labels)
        in_chains: dict[int, list[tuple[int, int]]] = {}
        for number, label in enumerate(labels):
            for weaker in self.weaker.get(label, ()):
                if weaker in numbers:
                    beats[number] |= 1 << numbers[weaker]
                    beaten[numbers[weaker]] |= 1 << number
            for chain, level in self.levels.get(label, ()):
                in_chains.setdefault(chain, []).append((level, number))
        for members in in_chains.values():
            for masks, ordered in ((beaten, sorted(members)), (beats, sorted(members, reverse=True))):
                passed = 0
                for _, number in ordered:
                    masks[number] |= passed
                    passed |= 1 << number
        return beats, beaten

    def steps(self) -> dict[Any, set[Any]]:
        """Each label's next weaker ones: the graph whose paths a reader would take for priorities."""
        graph = {label: set(weaker) for label, weaker in self.weaker.items()} if self.chains else self.weaker
        for chain in self.chains:
            for stronger, weaker in pairwise(chain):
                graph.setdefault(stronger, set()).add(weaker)
        return graph
