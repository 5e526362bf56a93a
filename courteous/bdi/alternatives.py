"""The worlds that agree with a set of beliefs."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from courteous.bdi.knowledge import Fact, Snapshot, restore
from courteous.compiler.program import general
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Literal
from courteous.compiler.terms import is_value
from courteous.results import row_order

if TYPE_CHECKING:
    from courteous.bdi.library import Library


class Alternatives:
    """An atom is in doubt if some reachable world has it or the environment spells it out, and no belief settles it.

    A belief settles an atom if it is that atom, its complement, or one that a mutex opposes to it.
    """

    def __init__(self, library: Library, worlds: Collection[Snapshot]) -> None:
        self._knowledge = knowledge = library.environment.knowledge
        self._beliefs = library.knowledge.store()
        self._atoms = {(slot, row) for world in worlds for slot, rows in enumerate(world) for row in rows}
        self._atoms |= {
            (knowledge.slots[e.predicate] & ~1, e.args) for e in library.environment.named if is_value(e.args)
        }
        self._everything = knowledge.store()
        for slot, row in self._atoms:
            self._everything[slot].insert(row)
        self._believed = []
        for predicate in knowledge.predicates:
            args = general(predicate).args
            self._believed.append(library.knowledge.conditions.query(Literal(predicate, args), (), args, None))
        self._rivals = lru_cache(1024)(lambda atom: frozenset(knowledge.opposed(self._everything, atom)))
        self._found: dict[Snapshot, list[Snapshot]] = {}

    def __call__(self, beliefs: Snapshot) -> Iterator[Snapshot]:
        """One at a time, as there may be far too many."""
        if beliefs in self._found:
            yield from self._found[beliefs]
            return
        restore(self._beliefs, beliefs)
        held = [(slot, row) for slot, believed in enumerate(self._believed) for row in believed(self._beliefs, ())]
        true = [fact for fact in held if not fact[0] & 1]
        doubtful = self._atoms.difference([(slot & ~1, row) for slot, row in held], *map(self._rivals, true))
        worlds = []
        for atoms in self._subsets(sorted(doubtful, key=lambda atom: (atom[0], row_order(atom[1])))):
            relations: list[list[Row]] = [[] for _ in self._believed]
            for slot, row in (*true, *atoms):
                relations[slot].append(row)
            worlds.append(tuple(map(frozenset, relations)))
            yield worlds[-1]
        self._found[beliefs] = worlds

    def _subsets(self, atoms: Sequence[Fact]) -> Iterator[tuple[Fact, ...]]:
        """Those in which no two are opposed."""
        subsets: list[tuple[Fact, ...]] = [()]
        yield ()
        for atom in atoms:
            rivals = self._rivals(atom)
            for subset in subsets[:]:
                if rivals.isdisjoint(subset):
                    subsets.append((*subset, atom))
                    yield subsets[-1]
