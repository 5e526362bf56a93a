"""A ruleset as it was written. Positions take no part in equality."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from courteous.compiler.runtime.values import Value, show
from courteous.compiler.source import Position

EMPTY_LABEL = "emptyLabel"


class Predicate(NamedTuple):
    """`p/2` and `neg p/2` are two predicates. `role` is empty for a user's, and names what the compiler's are for."""

    name: str
    arity: int
    neg: bool = False
    role: str = ""

    @property
    def complement(self) -> Predicate:
        return Predicate(self.name, self.arity, not self.neg, self.role)

    def __str__(self) -> str:
        return f"{'neg ' * self.neg}{show(self.name)}/{self.arity}"


OVERRIDES = Predicate("overrides", 2)


@dataclass(frozen=True, slots=True)
class Var:
    """The name has no `?`. It is empty if the variable is anonymous, and starts with `@` for KIF's row variables."""

    name: str
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Call:
    """A built-in function, to be evaluated. A compound term, which is data, is a tuple: `("f", Var("X"))`."""

    name: str
    args: tuple[Term, ...]
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Aggregate:
    """`sum(?T for BODY)`."""

    name: str
    value: Term
    body: Formula
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Choice:
    """The value of the first branch whose condition holds, else `otherwise`, else no value."""

    branches: tuple[tuple[Formula, Term], ...]
    otherwise: Term | None
    at: Position | None = field(default=None, compare=False, repr=False)


Term = Value | Var | Call | Aggregate | Choice


@dataclass(frozen=True, slots=True)
class Literal:
    predicate: Predicate
    args: tuple[Term, ...] = ()
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Test:
    """A built-in relation. `spelling` is the word that was written, which a user's predicate may yet claim."""

    __test__ = False  # for pytest

    name: str
    args: tuple[Term, ...]
    at: Position | None = field(default=None, compare=False, repr=False)
    spelling: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Naf:
    body: Formula
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Exists:
    variables: tuple[Var, ...]
    body: Formula


@dataclass(frozen=True, slots=True)
class Forall:
    """Whenever `condition` holds, `body` does."""

    variables: tuple[Var, ...]
    condition: Formula
    body: Formula


Formula = Literal | Test | And | Or | Naf | Exists | Forall
TRUE = And(())


@dataclass(frozen=True, slots=True)
class Rule:
    heads: tuple[Literal, ...]
    body: Formula = TRUE
    label: Term = EMPTY_LABEL
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Mutex:
    left: Literal
    right: Literal
    given: Formula = TRUE
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Priority:
    """Each label overrides all that follow it."""

    labels: tuple[Term, ...]
    at: Position | None = field(default=None, compare=False, repr=False)


COLUMN_TYPES = ("number", "date", "symbol", "string")


class Column(NamedTuple):
    name: str
    type: str = ""  # one of COLUMN_TYPES, or empty
    bound: bool = False  # a sensor needs its value


@dataclass(frozen=True, slots=True)
class Declaration:
    kind: str  # input, sensor or effector
    name: str
    columns: tuple[Column, ...]
    at: Position | None = field(default=None, compare=False, repr=False)

    @property
    def predicate(self) -> Predicate:
        return Predicate(self.name, len(self.columns))


@dataclass(frozen=True, slots=True)
class Definition:
    """Evaluated on demand: a function's or object's term, or a relation's formula. Without one it only names it."""

    kind: str  # function, relation or object
    name: str
    parameters: tuple[Var, ...]
    body: Term | Formula | None
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Documentation:
    """BRML's link to a description of the semantics. It is carried, never fetched."""

    link: str
    at: Position | None = field(default=None, compare=False, repr=False)


Statement = Rule | Mutex | Priority | Declaration | Definition | Documentation
Ruleset = tuple[Statement, ...]


def position_of(statement: Statement | None) -> Position | None:
    return statement.at if statement else None


def conjoin(*parts: Formula) -> Formula:
    flat = parts
    if And in map(type, parts):
        flat = tuple(inner for part in parts for inner in (part.parts if isinstance(part, And) else (part,)))
    return flat[0] if len(flat) == 1 else And(flat)


def disjoin(*parts: Formula) -> Formula:
    flat = tuple(inner for part in parts for inner in (part.parts if isinstance(part, Or) else (part,)))
    return flat[0] if len(flat) == 1 else Or(flat)
