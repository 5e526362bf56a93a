"""Which names are the operator's, and what a sender may therefore not say."""

from collections.abc import Collection, Iterable
from typing import Any

from courteous.agent.files import Files
from courteous.agent.layers import Entry
from courteous.agent.policy import RefusedError
from courteous.compiler.analysis.disputes import may_match
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.clp_writer import write_term
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    OVERRIDES,
    Definition,
    Mutex,
    Predicate,
    Priority,
    Rule,
    Statement,
    Term,
    Var,
)
from courteous.compiler.terms import is_pattern

RESERVED = ": "  # in the names of the predicates that the agent makes for itself
_ADMIN = "an agent named with --admin may"


def rankings(statement: Statement) -> list[tuple[Term, ...]]:
    """Each group of labels that the statement puts in order."""
    if isinstance(statement, Priority):
        return [statement.labels]
    heads = statement.heads if isinstance(statement, Rule) else ()
    return [head.args for head in heads if head.predicate._replace(neg=False) == OVERRIDES]


class Ours:
    """The names in the operator's files, and those that admins' statements have tied to them."""

    def __init__(self, files: Files, trusted: Collection[Entry], opened: Collection[str]) -> None:
        self.files = files
        self.opened = opened
        self.predicates = {*files.predicates, OVERRIDES.name}
        self.symbols = set(files.mentions.symbols)
        self.everything = files.mentions.higher_order  # rules that choose their relations at run time may use any
        self.statements = [*files.statements, *(entry.statement for entry in trusted)]
        waiting = set(trusted)
        while tied := {entry for entry in waiting if entry.is_function or entry.decides & self.predicates}:
            waiting -= tied
            for entry in tied:
                self.predicates |= entry.mentions.predicates
                self.everything |= entry.mentions.higher_order
        for entry in trusted:
            self.symbols |= entry.mentions.symbols
        self.computed = {each.name for each in self.statements if type(each) is Definition and each.body is not None}
        self.computed |= {predicate.name for predicate in files.survey.declared("sensor")}

    def has(self, name: str) -> bool:
        return self.everything or name in self.predicates

    def objection_to_facts(self, predicate: Predicate) -> RefusedError | None:
        """Why a sender may not conclude this predicate."""
        name = predicate.name
        if RESERVED in name:
            return RefusedError(f"a predicate's name cannot have `{RESERVED}` in it")
        if not self.has(name):
            return None
        if name in self.computed or name == OVERRIDES.name:
            return RefusedError(f"{show(name)} is computed by the operator's rules, and cannot be stated")
        if name not in self.opened:
            hint = f"the operator can allow it with --open {name}; {_ADMIN} too"
            return RefusedError(f"{show(name)} belongs to the operator's rules, and is not open to senders", hint=hint)
        if predicate.arity not in (arities := self.files.arities.get(name, {predicate.arity})):
            counts = " or ".join(map(str, sorted(arities)))
            return RefusedError(f"{show(name)} takes {counts} arguments, not {predicate.arity}")
        return None

    def objection(self, entry: Entry) -> RefusedError | None:
        """Why a sender's statement cannot hold. Its labels need no check here: `privacy` makes them its own."""
        statement = entry.statement
        if any(RESERVED in name for name in (*entry.mentions.predicates, *entry.decides)):
            return RefusedError(f"a predicate's name cannot have `{RESERVED}` in it")
        if isinstance(statement, Rule):
            heads = (head.predicate for head in statement.heads if head.predicate._replace(neg=False) != OVERRIDES)
            if found := next(filter(None, map(self.objection_to_facts, heads)), None):
                return found
        elif isinstance(statement, Mutex | Definition):
            for name in sorted(entry.decides):
                if self.has(name) or (entry.is_function and (name in self.symbols or name == EMPTY_LABEL)):
                    what = "put in a mutex" if isinstance(statement, Mutex) else "defined"
                    message = f"{show(name)} belongs to the operator's rules, so it cannot be {what}"
                    return RefusedError(message, hint=f"only {_ADMIN}")
        elif not isinstance(statement, Priority):
            return RefusedError("a message cannot declare sensors or effectors")
        if any(labels.count(EMPTY_LABEL) > 1 for labels in rankings(statement)):
            return RefusedError(f"a priority of {EMPTY_LABEL} over itself would reach the operator's rules")
        return None

    def check_labels(self, ranking: Iterable[Statement], own: Iterable[Statement], others: Iterable[Statement]) -> None:
        """A priority over someone else's label would have no effect. Saying so is kinder than ignoring it."""
        mine, ours, theirs = _labels(own), _labels(self.statements), _labels(others)
        for label in (label for statement in ranking for labels in rankings(statement) for label in labels):
            if label == EMPTY_LABEL or isinstance(label, Var) or _among(label, mine):
                continue
            if _among(label, ours):
                message = f"{write_term(label)} is a label of the operator's rules, so you cannot give it a priority"
                raise RefusedError(message, hint=f"only {_ADMIN}")
            if _among(label, theirs):
                message = f"{write_term(label)} is another agent's label, so you cannot give it a priority"
                raise RefusedError(message, hint="delete that rule, and insert it as your own")


def _labels(statements: Iterable[Statement]) -> list[Term]:
    return [each.label for each in statements if type(each) is Rule and not isinstance(each.label, Var)]


def _among(label: Any, labels: Iterable[Term]) -> bool:
    return any(label == each or (is_pattern((label, each)) and may_match(label, each)) for each in labels)
