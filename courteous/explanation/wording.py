"""Literals, conditions and rules in the author's words."""

import re
from collections import Counter
from typing import Any

from courteous.compiler.passes.flatten import Scope
from courteous.compiler.runtime.values import Value, show
from courteous.compiler.source import place_of
from courteous.compiler.syntax.clp_writer import write_formula, write_literal, write_term
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    Definition,
    Exists,
    Forall,
    Formula,
    Literal,
    Predicate,
    Term,
    Var,
)
from courteous.compiler.syntax.walk import map_parts
from courteous.compiler.terms import is_value, substitute, variables_in
from courteous.explanation.evidence import Pattern
from courteous.explanation.rulebook import Condition, Reading
from courteous.explanation.search import Binding

# The definitions that the compiler makes for higher-order operators, by the names that the author knows.
_OPERATORS = {"map": "mapFunction", "denotation": "denotation", "true": "isTrue"}
_HELPER = re.compile(rf"'#({'|'.join(_OPERATORS)})[\w-]*'")


def is_helper(predicate: Predicate) -> bool:
    return bool(_HELPER.fullmatch(show(predicate.name)))


def _as_written(text: str) -> str:
    return _HELPER.sub(lambda helper: _OPERATORS[helper[1]], text)


def literal_text(predicate: Predicate, pattern: Pattern, is_function: bool = False) -> str:
    """A variable that occurs once is `?`."""
    counts = Counter(variables_in(pattern))
    names = {variable: Var(f"V{n}" * (count > 1)) for n, (variable, count) in enumerate(counts.items(), 1)}
    args = substitute(pattern, names) if names else pattern
    if is_function:
        return f"{_as_written(write_literal(Literal(predicate, args[:-1])))} = {write_term(args[-1])}"
    return _as_written(write_literal(Literal(predicate, args)))


def values_in(scope: Scope, binding: Binding) -> dict[str, Value]:
    """The values of the author's variables, by name."""
    return {name.name: value for name, term in scope.items() if is_value(value := substitute(term, binding))}


def with_values(values: dict[str, Value]) -> str:
    return "with " + ", ".join(f"{write_term(Var(name))} = {show(value)}" for name, value in values.items())


def condition_text(condition: Condition, binding: Binding | None = None) -> str:
    """As it was written; with a binding, with values in place of its variables."""
    source = _filled(condition.source, values_in(condition.scope, binding) if binding else {})
    return _as_written(write_formula(source) if isinstance(source, Formula) else write_term(source))


def _filled(node: Any, values: dict[str, Value]) -> Any:
    if isinstance(node, Var):
        return values.get(node.name, node)
    if isinstance(node, Exists | Forall):
        values = {name: value for name, value in values.items() if Var(name) not in node.variables}
    return map_parts(lambda part: _filled(part, values), node)


def rule_name(reading: Reading | None, label: Term) -> str:
    if reading is None:
        return "a fact"
    if isinstance(reading.statement, Definition):
        return "its definition"
    if label != EMPTY_LABEL:
        return f"<{write_term(label)}>"
    place = place_of(reading.statement.at)
    return f"the rule on line {place.line}" if place and place.line else "an unlabelled rule"
