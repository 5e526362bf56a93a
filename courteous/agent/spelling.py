"""JADE writes a text as a word if it can, and in quotes otherwise. So in FIPA-SL the place decides what a text is."""

from collections.abc import Sequence
from typing import Any, TypeVar

from courteous.acl.content import Question
from courteous.agent.layers import Layer
from courteous.agent.scope import Scope
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import String
from courteous.compiler.syntax.tree import Call, Literal, Predicate, Test, Var
from courteous.compiler.syntax.walk import find, map_parts

Node = TypeVar("Node")


def _sorts(predicate: Predicate, scope: Scope, layers: Sequence[Layer]) -> list[Sort]:
    """What text is in each column: as the operator's rules write it, or as the stored rows have it."""
    if predicate.arity in scope.files.arities.get(predicate.name, ()):
        return [field.text for field in scope.files.problem.schema.shape(predicate).fields]
    rows = (row for layer in layers for row in layer.relations.get(predicate, ()))
    return [Sort.STRING if type(value) is String else Sort.SYMBOL for value in next(rows, ("",) * predicate.arity)]


def respell(content: Node, scope: Scope, layers: Sequence[Layer]) -> Node:
    """With each text as a symbol, unless it stands where there are strings."""
    literals = find(Literal, tuple(content) if isinstance(content, tuple) else content)
    sorts = {predicate: _sorts(predicate, scope, layers) for predicate in {each.predicate for each in literals}}
    pairs = (pair for each in literals for pair in zip(each.args, sorts[each.predicate], strict=True))
    strings = {term for term, sort in pairs if type(term) is Var and sort == Sort.STRING}

    def spelt(term: Any, sort: Sort) -> Any:
        if type(term) not in (str, String):
            return visit(term)
        return term if sort == Sort.TEXT else String(str(term)) if sort == Sort.STRING else str(term)

    def visit(node: Any) -> Any:
        if type(node) is Literal:
            return Literal(node.predicate, tuple(map(spelt, node.args, sorts[node.predicate])), node.at)
        if type(node) in (Test, Call):
            sort = Sort.SYMBOL if strings.isdisjoint(node.args) else Sort.STRING
            return map_parts(lambda term: spelt(term, sort), node)
        return str(node) if type(node) is String else map_parts(visit, node)

    if isinstance(content, Question):
        return content._replace(formula=visit(content.formula), aspect=visit(content.aspect))
    return visit(content)  # type: ignore[no-any-return]
