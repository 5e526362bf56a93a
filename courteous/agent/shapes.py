"""Questions with their constants taken out, so that one compiled query serves all that look alike."""

from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from courteous.agent.layers import HIGHER_ORDER, mentions
from courteous.agent.scope import Scope
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import And, Call, Exists, Forall, Formula, Literal, Test, Var, conjoin
from courteous.compiler.syntax.walk import find, map_parts
from courteous.compiler.terms import is_value

_NONE: frozenset[str] = frozenset()


class Shape(NamedTuple):
    formula: Formula
    parameters: int
    functions: frozenset[str]  # the defined names that it uses


@cache
def parameter(number: int) -> Var:
    return Var(f"#p{number}")


class _Lifter(NamedTuple):
    """Recursive closures would leave a cycle behind each question, and collecting those pauses a server."""

    functions: frozenset[str]
    values: list[Any]

    def lifted(self, term: Any) -> Any:
        if type(term) is Var:
            return term
        if is_value(term) and (not self.functions or self.functions.isdisjoint(find(str, term))):
            self.values.append(term)
            return parameter(len(self.values) - 1)
        return (term[0], *map(self.lifted, term[1:])) if type(term) is tuple else self.visit(term)

    def visit(self, node: Any) -> Any:
        if type(node) is Literal:
            return Literal(node.predicate, tuple([self.lifted(term) for term in node.args]), node.at)
        if type(node) in (Test, Call):
            written_out = node.name in HIGHER_ORDER or node.name == "quoted"
            return node if written_out else replace(node, args=tuple(map(self.lifted, node.args)))
        return node if type(node) is tuple else map_parts(self.visit, node)


def lift(formula: Formula, scope: Scope, who: str) -> tuple[Shape, Row]:
    """`p(a, ?X)` becomes `p(?#p0, ?X)` with the values `(a,)`. A lifted symbol is safe from others' definitions."""
    functions = _NONE
    if scope.functions:
        predicates, symbols, _ = mentions(formula)
        functions = scope.functions_for(who, predicates, symbols)
    values: list[Any] = []
    shape = _Lifter(functions, values).visit(formula)
    if type(shape) is not Literal or not all(type(term) is Var for term in shape.args):
        free = free_variables(shape)
        nested = [each for each in map(parameter, range(len(values))) if each not in free]
        shape = conjoin(shape, *(Test("equals", (each, each)) for each in nested))  # a query's parameters are free
    return Shape(shape, len(values), functions), tuple(values)


def name_blanks(formula: Formula) -> Formula:
    """With a name for each `?` that an answer can fill in."""
    numbers = count()

    def named(node: Any) -> Any:
        if type(node) is Var:
            return node if node.name else Var(f"#blank{next(numbers)}", node.at)
        return map_parts(named, node) if type(node) in (And, Literal, tuple) else node

    if type(formula) is Literal and all(
        type(term) is not tuple and getattr(term, "name", True) for term in formula.args
    ):
        return formula
    return named(formula)  # type: ignore[no-any-return]


def instance(node: Any, binding: dict[Var, Any]) -> Any:
    """A formula or term with values for its free variables."""
    kind = type(node)
    if kind is Var:
        return binding.get(node, node)
    if kind is Literal:
        return Literal(node.predicate, tuple([instance(term, binding) for term in node.args]))
    if kind in (Exists, Forall):
        binding = {variable: value for variable, value in binding.items() if variable not in node.variables}
    return map_parts(lambda part: instance(part, binding), node)


def pattern_of(literal: Literal, functions: frozenset[str] = _NONE) -> Row:
    """Its arguments, with a new variable for each one that is blank or has to be computed."""
    numbers = count()

    def plain(term: Any) -> Any:
        if type(term) is tuple and term[0] not in functions:
            return tuple(map(plain, term))
        computed = type(term) is tuple or (term in functions if type(term) is str else not is_value(term))
        return Var(f"#any{next(numbers)}") if computed and not (type(term) is Var and term.name) else term

    return tuple(map(plain, literal.args))
