"""The ordinary logic program: what passes rewrite and back ends run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from courteous.compiler.kinds import Kind
from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import EMPTY_LABEL, Predicate, Statement, Term, Var
from courteous.compiler.table import Table
from courteous.compiler.terms import substitute, variables_in


class Atom(NamedTuple):
    """Its arguments are patterns. A negated atom binds nothing."""

    predicate: Predicate
    args: tuple[Term, ...] = ()
    positive: bool = True

    @property
    def negated(self) -> Atom:
        return Atom(self.predicate, self.args, not self.positive)


@dataclass(frozen=True, slots=True)
class Check:
    """A built-in relation. If a computation in it fails it is false, negated or not; if `lenient`, true."""

    name: str
    args: tuple[Term, ...]
    positive: bool = True
    lenient: bool = False
    fallible: bool = True  # False: it is proved not to fail, so it needs no guard


@dataclass(frozen=True, slots=True)
class Equal:
    """In a finished program, the first argument is a pattern with a variable to bind to the value of the second."""

    args: tuple[Term, ...]
    fallible: bool = True


@dataclass(frozen=True, slots=True)
class Each:
    """Matches the first argument, a pattern, with each value that a generating built-in lists for the others."""

    name: str
    args: tuple[Term, ...]
    fallible: bool = True


@dataclass(frozen=True, slots=True)
class Fails:
    """Holds if its one argument cannot be computed. That may be a call of any built-in, relations included."""

    args: tuple[Term, ...]


Step = Atom | Check | Equal | Each | Fails


class Clause(NamedTuple):
    """`head <- steps`.

    With `reduce`, the body is one atom of distinct variables, and the head's last argument is that aggregate of
    the variable's values over the atom's rows, grouped by the other arguments. A group whose aggregate fails gives
    no row. Such a predicate has no other clause, and reads only true rows.
    """

    head: Atom
    steps: tuple[Step, ...] = ()
    origin: Statement | None = None
    label: Term = EMPTY_LABEL  # until the courteous transformation
    reduce: str = ""

    @property
    def atoms(self) -> list[Atom]:
        return [step for step in self.steps if type(step) is Atom]

    @property
    def variables(self) -> list[Var]:
        return step_variables((self.head, *self.steps))

    def substitute(self, binding: Mapping[Var, Any]) -> Clause:
        head = self.head._replace(args=substitute(self.head.args, binding))
        return self._replace(head=head, steps=substitute_steps(self.steps, binding))


class Tie(NamedTuple):
    """How to read unsettled conflicts off a relation. Rows that agree on `key` make one conflict."""

    row: Atom
    literals: tuple[Atom, ...]
    key: tuple[Term, ...]
    origin: Statement | None


class Failure(NamedTuple):
    """A relation in which any row, true or undefined, stops the run. Its columns are these variables' values."""

    variables: tuple[Var, ...]
    cause: Term | str  # the computation; or an aggregate's name, if the last variable is aggregated; or "undefined"
    origin: Statement | None
    owner: Atom  # the head that the failed instance was for


@dataclass(frozen=True)
class Program:
    """A predicate has clauses, or rows in `facts`, or is one of `inputs`, or else is empty: never two of these."""

    clauses: tuple[Clause, ...]
    outputs: frozenset[Predicate]
    facts: Mapping[Predicate, Table] = field(default_factory=dict)
    inputs: Mapping[Predicate, tuple[Kind, ...]] = field(default_factory=dict)  # their rows come later
    ties: Mapping[Predicate, Tie] = field(default_factory=dict)
    failures: Mapping[Predicate, Failure] = field(default_factory=dict)
    demands: Mapping[Predicate, Predicate] = field(default_factory=dict)  # the inputs that each sensor is asked about
    columns: Mapping[Predicate, tuple[str, ...]] = field(default_factory=dict)  # of each declared `input`
    # For each column of an input, the sorts that the rules' use of it suggests. Unlike its kind, this is no promise.
    expected: Mapping[Predicate, tuple[Sort, ...]] = field(default_factory=dict)
    counted: frozenset[Predicate] = frozenset()  # inputs that are counted or summed, so may not repeat a row
    # Each predicate of a nested condition, a definition or a sensor, with the arguments that it must be given.
    asked: Mapping[Predicate, tuple[int, ...]] = field(default_factory=dict)
    origins: tuple[Statement | None, ...] = ()  # of the clauses that became rows of tables
    two_valued: bool = False  # nothing is undefined, even if there is a cycle through negation

    @cached_property
    def definitions(self) -> dict[Predicate, list[Clause]]:
        return by_head(self.clauses)

    @cached_property
    def results(self) -> list[Predicate]:
        """What an engine must return. Outputs that are plain facts need no engine."""
        wanted = {*self.outputs, *self.ties, *self.failures, *self.demands}
        return [predicate for predicate in (*self.definitions, *self.inputs) if predicate in wanted]

    def with_clauses(self, clauses: Iterable[Clause]) -> Program:
        return replace(self, clauses=tuple(clauses))


def by_head(clauses: Iterable[Clause]) -> dict[Predicate, list[Clause]]:
    found: dict[Predicate, list[Clause]] = {}
    for clause in clauses:
        found.setdefault(clause.head.predicate, []).append(clause)
    return found


def step_variables(steps: Iterable[Step]) -> list[Var]:
    """The distinct variables, in order."""
    return list(dict.fromkeys(variable for step in steps for variable in variables_in(step.args)))


def substitute_steps(steps: Iterable[Step], binding: Mapping[Var, Any]) -> tuple[Step, ...]:
    return tuple(
        Atom(step.predicate, substitute(step.args, binding), step.positive)
        if isinstance(step, Atom)
        else replace(step, args=substitute(step.args, binding))
        for step in steps
    )


def auxiliary(role: str, of: Predicate, args: Iterable[Term]) -> Atom:
    """An atom of one of the compiler's own predicates."""
    listed = tuple(args)
    return Atom(Predicate(of.name, len(listed), of.neg, f"{role}_{of.role}" if of.role else role), listed)


def general(predicate: Predicate, stem: str = "X") -> Atom:
    """The atom whose arguments are distinct variables."""
    return Atom(predicate, tuple(Var(f"{stem}{number + 1}") for number in range(predicate.arity)))


def written_name(variable: Var) -> str:
    """What the author called it. The compiler's variables have a `#` and a number after that, which may be nothing."""
    return variable.name.partition("#")[0]
