"""Keeps secrets out of explanations, by explaining a ruleset that has none.

A secret field makes its predicate's column secret, and with it each column that a rule joins to it, such as that of
the stored passwords. Each rule that reads such a column is replaced by one that reads only what it concluded.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from courteous.compiler.analysis.graphs import components
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import InputError
from courteous.compiler.pipeline import Compiler
from courteous.compiler.syntax.tree import (
    Declaration,
    Definition,
    Literal,
    Mutex,
    Predicate,
    Rule,
    Ruleset,
    Statement,
    Test,
    Var,
)
from courteous.compiler.syntax.walk import find, variables
from courteous.compiler.terms import is_value

MASK = "***"
Column = tuple[Predicate, int]


def _columns(literal: Literal) -> list[tuple[Column, Any]]:
    return [((literal.predicate._replace(neg=False), n), arg) for n, arg in enumerate(literal.args)]


def _named(node: Any) -> set[Var]:
    return {variable for variable in variables(node) if variable.name}


def _linked(names: set[Var], statement: Statement) -> set[Var]:
    """These variables, and those that a built-in other than an ordering ties to them."""
    links = [_named(test) for test in find(Test, statement) if not test.name.startswith(("lessThan", "greaterThan"))]
    while more := {name for link in links if link & names for name in link} - names:
        names = names | more
    return names


class Secrecy:
    """`shown` are the predicates whose values users see. An effector may take a secret, which is then masked."""

    def __init__(
        self,
        ruleset: Ruleset,
        secret: Iterable[Predicate],
        shown: Collection[Predicate],
        effectors: Collection[Predicate],
    ) -> None:
        self.columns: set[Column] = {(predicate, 0) for predicate in secret}
        self._effectors = effectors
        with_variables = [statement for statement in ruleset if variables(statement)] if self.columns else []
        while any([self._spread(statement, shown) for statement in with_variables]):  # noqa: C419 - a whole round
            pass
        self.hidden = {predicate for predicate, _ in self.columns if predicate not in effectors}
        self.sealing: list[Rule] = []  # these work out what the public rules take as given
        self.public: Ruleset = tuple(each for statement in ruleset for each in self._publish(statement))

    @cached_property
    def compiler(self) -> Compiler:
        """For the public rules, whose inputs are all given as tables.

        Of rules that agree, an explanation cites the first. Only the strongest says why no more was asked, so it leads.
        """
        weakest_first = components(Survey(self.public).priorities.steps())
        ranks = {label: rank for rank, labels in enumerate(weakest_first) for label in labels}
        statements = (each for each in self.public if not isinstance(each, Declaration))
        return Compiler(tuple(sorted(statements, key=lambda each: -ranks.get(getattr(each, "label", None), 0))))

    def _spread(self, statement: Statement, shown: Collection[Predicate]) -> bool:
        places = [(column, _named(arg)) for literal in find(Literal, statement) for column, arg in _columns(literal)]
        acts = (
            [head for head in statement.heads if head.predicate in self._effectors]
            if isinstance(statement, Rule)
            else []
        )
        reads = (literal for literal in find(Literal, statement) if not any(literal is act for act in acts))
        tainted = {
            v for literal in reads for column, arg in _columns(literal) if column in self.columns for v in _named(arg)
        }
        tainted = _linked(tainted, statement)
        new = {column for column, names in places if names & tainted} - self.columns
        for predicate, _ in new:
            if predicate in shown:
                hint = "a rule may test a secret, or pass it to an effector or to another secret field"
                raise InputError(f"this would show a secret in {predicate.name}", statement.at, hint)
        if isinstance(statement, Rule) and tainted & _named(statement.label):
            raise InputError("a label cannot hold a secret", statement.at)
        self.columns |= new
        return bool(new)

    def looked_up_by(self, rule: Rule) -> Iterator[set[Predicate]]:
        """For each condition that looks a secret up, the predicates that give its other arguments."""
        literals = find(Literal, rule.body)
        for literal in literals:
            if any(column in self.columns and arg != Var("") for column, arg in _columns(literal)):
                others = _named(tuple(arg for column, arg in _columns(literal) if column not in self.columns))
                keys = _linked(others, rule)
                yield {each.predicate for each in literals if each is not literal and _named(each) & keys}

    def hides(self, predicate: Predicate) -> bool:
        return predicate._replace(neg=False) in self.hidden

    def masked(self, predicate: Predicate, args: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(MASK if column in self.columns else arg for column, arg in _columns(Literal(predicate, args)))

    def _publish(self, statement: Statement) -> list[Statement]:
        if isinstance(statement, Declaration):
            return [] if self.hides(statement.predicate) else [statement]
        literals = find(Literal, statement) if self.columns else []
        if not any(column in self.columns for literal in literals for column, _ in _columns(literal)):
            return [statement]
        if (
            isinstance(statement, Mutex)
            and self.hides(statement.left.predicate)
            and self.hides(statement.right.predicate)
        ):
            return []
        if isinstance(statement, Mutex | Definition):
            raise InputError(
                "only a rule may read a secret", statement.at, "test it in a rule, and use its conclusion here"
            )
        assert isinstance(statement, Rule)
        return [self._seal(statement, head) for head in statement.heads if not self.hides(head.predicate)]

    def _seal(self, rule: Rule, head: Literal) -> Rule:
        names = tuple(Var(f"X{number + 1}") for number in range(len(head.args)))
        label = () if is_value(rule.label) else (Var("Label"),)
        checked = Predicate(f"confidential{len(self.sealing) + 1}", len(names) + len(label))
        values = (*self.masked(head.predicate, head.args), *(rule.label for _ in label))
        self.sealing.append(Rule((Literal(checked, values),), rule.body, at=rule.at))
        # It has no position, because the source line may hold a secret.
        return Rule((replace(head, args=names, at=None),), Literal(checked, (*names, *label)), (*label, rule.label)[0])
