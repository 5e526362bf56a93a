"""What every reader does with a name and its arguments: tell built-ins from data, and fold `-1` and `1/3`."""

from collections.abc import Container, Sequence
from typing import Any, TypeVar

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import LIST, SET, ValueTooLargeError
from courteous.compiler.source import Locator, Place, Position
from courteous.compiler.syntax.tree import (
    Call,
    Column,
    Declaration,
    Definition,
    Formula,
    Literal,
    Predicate,
    Rule,
    Ruleset,
    Term,
    Test,
)
from courteous.compiler.syntax.walk import rewrite
from courteous.compiler.terms import is_value

Node = TypeVar("Node")


class ClassicalNot:
    """Locates a condition written with KIF's `not`, which is an error if nothing can conclude it."""

    def __init__(self, locator: Locator) -> None:
        self.locator = locator

    def place(self, index: int, /) -> Place:
        return self.locator.place(index)


def operation(name: str, args: tuple[Term, ...], at: Position | None) -> Term:
    """A call of a built-in function, or the value that it spells: a negative number, a fraction or a set."""
    negative = name == "-" and len(args) == 1 and BUILTINS["isNumber"].implementation(args[0])
    fraction = name == "/" and len(args) == 2 and type(args[0]) is int is type(args[1]) and args[1] != 0
    if negative or fraction or (name == SET and is_value(args)):
        try:
            return BUILTINS[name].implementation(*args)  # type: ignore[no-any-return]
        except ValueTooLargeError as error:
            raise LimitError(str(error), at) from None
    return Call(name, args, at)


def compound(name: str, args: tuple[Term, ...], at: Position | None) -> Term:
    """Data: `f(a)`, or the symbol `f` if there are no arguments."""
    if name == SET:
        return operation(name, args, at)
    return (name, *args) if args or name == LIST else name


def application(name: str, args: tuple[Term, ...], at: Position | None) -> Term:
    """A call if a built-in function has this name, and otherwise data."""
    builtin = BUILTINS.get(name)
    if builtin is None or builtin.gives is None or not (args or builtin.accepts(0)):
        return compound(name, args, at)
    return operation(name, args, at)


def condition(literal: Literal) -> Formula:
    """A test if a built-in relation has this name and arity, and otherwise the literal."""
    name, arity, neg, _ = literal.predicate
    builtin = BUILTINS.get(name)
    if builtin is None or builtin.gives is not None or not builtin.accepts(arity) or neg:
        return literal
    return Test(name, literal.args, literal.at, name)


def declaration(kind: str, name: str, columns: Sequence[Column], at: Position | None) -> Declaration:
    if len({column.name for column in columns}) < len(columns):
        raise InputError(f"{name} has two columns with one name", at)
    if kind != "sensor" and any(column.bound for column in columns):
        raise InputError("only a sensor's columns can be given", at)
    return Declaration(kind, name, tuple(columns), at)


def defined_names(ruleset: Ruleset) -> tuple[set[Predicate], set[str]]:
    """The predicates and the functions that a ruleset defines."""
    predicates, functions = set(), set()
    for statement in ruleset:
        if isinstance(statement, Rule):
            predicates.update([head.predicate._replace(neg=False) for head in statement.heads])
        elif isinstance(statement, Declaration):
            predicates.add(statement.predicate)
        elif isinstance(statement, Definition) and statement.kind == "relation":
            predicates.add(Predicate(statement.name, len(statement.parameters)))
        elif isinstance(statement, Definition):
            functions.add(statement.name)
    return predicates, functions


def claim(node: Node, predicates: Container[Predicate], functions: Container[str] = ()) -> Node:
    """Give built-ins' names to the user's own predicates and functions, wherever they were spelt out as words."""

    def claimed(part: Any) -> Any:
        if isinstance(part, Test) and part.spelling and Predicate(part.spelling, len(part.args)) in predicates:
            return Literal(Predicate(part.spelling, len(part.args)), part.args, part.at)
        if isinstance(part, Call) and part.name in functions:
            return (part.name, *part.args)
        return part

    return rewrite(claimed, node)  # type: ignore[no-any-return]


def claim_own(ruleset: Ruleset) -> Ruleset:
    """A file that defines its own `member/2` gets its own."""
    predicates, functions = defined_names(ruleset)
    spellings = {name for builtin in BUILTINS.values() for name in (builtin.name, builtin.kif)}
    if spellings.isdisjoint([*functions, *(predicate.name for predicate in predicates)]):
        return ruleset
    return tuple(claim(statement, predicates, functions) for statement in ruleset)
