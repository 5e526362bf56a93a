"""A courteous program with flat clauses: the form between normalizing and the courteous transformation."""

from typing import NamedTuple

from courteous.compiler.analysis.priorities import Priorities
from courteous.compiler.program import Atom, Program
from courteous.compiler.syntax.tree import Mutex


class Opposition(NamedTuple):
    """Instances of `left` and `right` conflict if they differ and `given`, which is one atom or none, holds."""

    left: Atom
    right: Atom
    given: tuple[Atom, ...] = ()
    origin: Mutex | None = None  # None for `p` and `neg p`

    @property
    def reversed(self) -> "Opposition":
        return self._replace(left=self.right, right=self.left)


class Theory(NamedTuple):
    program: Program  # its clauses have labels, and give candidates
    mutexes: tuple[Opposition, ...]
    priorities: Priorities
