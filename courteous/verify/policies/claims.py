"""Properties, assumptions and keys of a ruleset, and the files that list them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from courteous.compiler.errors import InputError
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax.clp_reader import StatementParser
from courteous.compiler.syntax.clp_writer import write_formula
from courteous.compiler.syntax.tree import TRUE, Exists, Formula, Naf, Statement, conjoin


class Claim(NamedTuple):
    text: str
    breach: Formula  # holds just when the claim does not
    at: Position | None = None


class Key(NamedTuple):
    table: str
    columns: tuple[str, ...]  # names, or numbers from 1
    at: Position


@dataclass
class Specification:
    keys: list[Key] = field(default_factory=list)
    assumptions: list[Claim] = field(default_factory=list)
    properties: list[Claim] = field(default_factory=list)
    helpers: list[Statement] = field(default_factory=list)  # rules for the claims' own use


def never(breach: Formula, at: Position | None) -> Claim:
    return Claim(f"never {write_formula(breach)}", breach, at)


def always(condition: Formula, consequence: Formula, at: Position | None) -> Claim:
    """A variable that only the consequence has stands for some value."""
    own = tuple(variable for variable in free_variables(consequence) if variable not in free_variables(condition))
    text = f"{write_formula(condition)} implies " * (condition != TRUE) + write_formula(consequence)
    if isinstance(consequence, Naf):
        return Claim(f"always {text}", conjoin(condition, consequence.body), at)
    breach = Naf(Exists(own, consequence) if own else consequence, at)
    return Claim(f"always {text}", conjoin(condition, breach), at)


class _Parser(StatementParser):
    def claim(self, kind: str = "always") -> Claim:
        at = self.here
        if self.accept_prefix("always", "never"):
            kind = self.peek(-1).lower()
        first = self.formula()
        if kind == "never":
            return never(first, at)
        if self.accept("implies"):
            return always(first, self.formula(), at)
        for variable in (variable for variable in free_variables(first) if variable.name):
            hint = f"for all values write `CONDITION implies CONDITION`, and for some `exists ?{variable.name} (...)`"
            raise InputError(f"?{variable.name} could mean every value or some value", variable.at, hint)
        return always(TRUE, first, at)

    def key(self) -> Key:
        at, table = self.here, self.name("an input's name")
        self.expect("(", "a key names an input and some of its columns: `order(id)`, or by number `order(1)`")
        return Key(table, self.separated(lambda: self.name("a column's name or number"), ")"), at)

    def finish(self) -> None:
        self.accept(".")
        if self.peek():
            raise self.unexpected("the end")

    def add_statement(self, found: Specification) -> None:
        if self.accept_prefix("key"):
            found.keys.append(self.key())
        elif self.accept_prefix("assume"):
            found.assumptions.append(self.claim())
        elif self.accept_prefix("always", "never"):
            found.properties.append(self.claim(self.peek(-1).lower()))
        else:
            found.helpers.append(self.statement())
            return
        self.expect(".")


def read_claim(text: str, kind: str = "always", name: str = "<claim>") -> Claim:
    parser = _Parser(Source(text, name))
    claim = parser.claim(kind)
    parser.finish()
    return claim


def read_key(text: str) -> Key:
    parser = _Parser(Source(text, "<key>"))
    key = parser.key()
    parser.finish()
    return key


def read_specification(sources: Iterable[Source]) -> Specification:
    found = Specification()
    for parser in map(_Parser, sources):
        while parser.peek():
            parser.add_statement(found)
    return found
