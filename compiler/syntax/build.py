"""What every reader does with a name and its arguments: tell built-ins from data, and fold `-1` and `1/3`."""

import re
from collections.abc import Container, Sequence
from typing import Any, TypeVar

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import LIST, SET, ValueTooLargeError
from courteous.compiler.source import Locator, Place, Position
from courteous.compiler.syntax.tokens import DATE, parse_date, parse_number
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
    Statement,
    Term,
    Test,
)
from courteous.compiler.syntax.walk import rewrite, walk
from courteous.compiler.terms import is_value

Node = TypeVar("Node")

_WHOLE = r"[+-]?(?:0|[1-9][0-9]*+)"
_DECIMAL = rf"(?:{_WHOLE}(?:\.[0-9]++)?|[+-]?\.[0-9]++)(?:[eE][+-]?[0-9]++)?"
NUMERAL = re.compile(rf"({DATE})|({_WHOLE})/([1-9][0-9]*+)|{_DECIMAL}")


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


def constant(word: str, at: Position | None) -> Term:
    """The number or date that a word spells, and otherwise the symbol. A leading zero makes a symbol: `007`."""
    found = NUMERAL.fullmatch(word)
    if not found:
        return word
    if found[2]:
        return operation("/", (parse_number(found[2], at), parse_number(found[3], at)), at)
    return parse_date(word, at) if found[1] else parse_number(word, at)


def compound(name: str, args: tuple[Term, ...], at: Position | None) -> Term:
    """Data: `f(a)`, or the symbol `f` if there are no arguments."""
    if name == SET:
        return operation(name, args, at)
    return (name, *args) if args or name == LIST else name


def is_function(name: str, count: int = 1) -> bool:
    """Whether the name, with that many arguments, is read as a call. A wrong number of them is an error later."""
    builtin = BUILTINS.get(name)
    return builtin is not None and builtin.gives is not None and (count > 0 or builtin.accepts(0))


def is_test(predicate: Predicate) -> bool:
    builtin = BUILTINS.get(predicate.name)
    return builtin is not None and builtin.gives is None and builtin.accepts(predicate.arity) and not predicate.neg


def application(name: str, args: tuple[Term, ...], at: Position | None) -> Term:
    """A call if a built-in function has this name, and otherwise data."""
    return operation(name, args, at) if is_function(name, len(args)) else compound(name, args, at)


def condition(literal: Literal) -> Formula:
    """A test if a built-in relation has this name and arity, and otherwise the literal."""
    name = literal.predicate.name
    return Test(name, literal.args, literal.at, name) if name in BUILTINS and is_test(literal.predicate) else literal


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
        elif isinstance(statement, Definition) and statement.kind == "function":
            functions.add(statement.name)
    return predicates, functions


def claim(node: Node, predicates: Container[Predicate], functions: Container[str] = ()) -> Node:
    """Give built-ins' names to the user's own predicates and functions, wherever they were spelt out as words."""

    def claimed(part: Any) -> Any:
        if isinstance(part, Test) and part.spelling and Predicate(part.spelling, len(part.args)) in predicates:
            return Literal(Predicate(part.spelling, len(part.args)), part.args, part.at)
        if isinstance(part, Call) and part.name in functions:
            return compound(part.name, part.args, part.at)
        return part

    return rewrite(claimed, node)  # type: ignore[no-any-return]


def _may_hide_builtin(statement: Statement) -> bool:
    return type(statement) is not Rule or len(statement.heads) > 1 or statement.heads[0].predicate.name in BUILTINS


def own_builtin_names(ruleset: Ruleset) -> tuple[set[Predicate], set[str]]:
    """The predicates and functions that a ruleset defines, and that have built-ins' names."""
    predicates, functions = defined_names(tuple(filter(_may_hide_builtin, ruleset)))
    own = {name for name in functions if name.isidentifier() and is_function(name) and name != SET}
    return set(filter(is_test, predicates)), own


def claim_own(ruleset: Ruleset, quoted: Container[str] = ()) -> Ruleset:
    """A file that defines its own `member/2` gets its own, unless it quotes the name where it defines it."""
    predicates, functions = own_builtin_names(ruleset)
    predicates = {predicate for predicate in predicates if predicate.name not in quoted}
    functions = {name for name in functions if name not in quoted}
    if not (predicates or functions):
        return ruleset
    return tuple(claim(statement, predicates, functions) for statement in ruleset)


def builtins_used(ruleset: Ruleset) -> set[str]:
    return {part.name for part in walk(ruleset) if isinstance(part, Test | Call)}
