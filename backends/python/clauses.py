"""A clause as a Python comprehension."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from courteous.backends.naming import Names, variable_name
from courteous.backends.python.expressions import Constants, Expressions, tuple_of
from courteous.compiler.analysis.inference import Kinds, kind_of
from courteous.compiler.program import Atom, Check, Clause, Each, Equal, Fails, Step
from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import Term, Var
from courteous.compiler.terms import variables_in

_RESERVED = ("None", "True", "False", "String", "Decimal", "Fraction", "EXACT", "LIST", "SET")


class Access(NamedTuple):
    """How a clause reaches an atom's rows: an expression for them, and for an index by some columns.

    With all the columns, the index is a set of the rows. Without `lookup`, the rows are only ever scanned.
    """

    rows: str
    lookup: Callable[[tuple[int, ...]], str] | None


class Comprehension:
    def __init__(
        self, clause: Clause, access: Sequence[Access | None], kinds: Kinds, constants: Constants, growing: bool
    ):
        """`access` has an entry for each step: None leaves an atom out."""
        self.clause = clause
        self.code = Expressions(Names(variable_name, _RESERVED), constants, growing)
        self.loops: list[str] = []
        self._bound: set[Var] = set()
        self._numbers = count(1)
        for step, way in zip(clause.steps, access, strict=True):
            if isinstance(step, Atom):
                if way:
                    self._atom(step, way)
            else:
                self._builtin(step)
            kinds.advance(self.code.environment, step)

    @property
    def head(self) -> str:
        return tuple_of([self._guarded(self.code.term(argument), argument) for argument in self.clause.head.args])

    def of(self, element: str) -> list[str]:
        """The lines that go between the brackets."""
        return [element, *["for _ in [0]"] * (not self.loops or self.loops[0].startswith("if")), *self.loops]

    def _guarded(self, code: str, term: Term) -> str:
        """A recursion that builds terms must not make one so deep that hashing it overflows the stack."""
        builds = (
            not isinstance(term, Var)
            and variables_in(term)
            and kind_of(term, self.code.environment).sorts & Sort.COMPOUND
        )
        return f"shallow({code})" if builds and self.code.growing else code

    def _is_known(self, term: Term) -> bool:
        return self._bound.issuperset(variables_in(term))

    def _atom(self, atom: Atom, access: Access) -> None:
        known = tuple(column for column, argument in enumerate(atom.args) if self._is_known(argument))
        if access.lookup and len(known) == len(atom.args):
            self.loops.append(
                f"if {self.code.row(atom.args)} {'in' if atom.positive else 'not in'} {access.lookup(known)}"
            )
        elif access.lookup and known and any(line.startswith("for") for line in self.loops):
            key = tuple(atom.args[column] for column in known)
            rows = f"{access.lookup(known)}.get({self.code.row(key) if key[1:] else self.code.term(key[0])}, ())"
            self._unpack([None if column in known else argument for column, argument in enumerate(atom.args)], rows)
        else:
            self._unpack(atom.args, access.rows)

    def _unpack(self, patterns: Sequence[Term | None], rows: str) -> None:
        later: list[tuple[Term, str]] = []
        targets = ["_" if pattern is None else self._target(pattern, later) for pattern in patterns]
        self.loops.append(f"for {tuple_of(targets)} in {rows}")
        self._match(later)

    def _target(self, pattern: Term, later: list[tuple[Term, str]]) -> str:
        """What to assign a value to: a new variable, or a name whose value is matched `later`."""
        if isinstance(pattern, Var) and pattern not in self._bound:
            self._bound.add(pattern)
            return self.code.term(pattern)
        later.append((pattern, f"_{next(self._numbers)}"))
        return later[-1][1]

    def _match(self, pairs: list[tuple[Term, str]]) -> None:
        for pattern, name in pairs:
            if self._is_known(pattern) or not isinstance(pattern, tuple):
                self.loops.append(f"if {name} == {self.code.term(pattern)}")
            else:
                self.loops.append(f"if type({name}) is tuple and len({name}) == {len(pattern)}")
                self._unpack(pattern, f"[{name}]")

    def _builtin(self, step: Step) -> None:
        later: list[tuple[Term, str]] = []
        match step:
            case Check():
                self.loops.append(f"if {self.code.check(step)}")
            case Fails((term,)):
                self.loops.append(f"if {self.code.attempt(term)} is None")
            case Equal((pattern, value), fallible):
                computed = self._guarded(self.code.attempt(value) if fallible else self.code.term(value), value)
                target = self._target(pattern, later)
                self.loops.append(f"for {target} in [{computed}]" + f" if {target} is not None" * fallible)
            case Each(_, (pattern, *_)):
                values = self.code.listing(step)
                self.loops.append(f"for {self._target(pattern, later)} in {values}")
        self._match(later)
