"""Operations on terms, and on tuples of them."""

from collections.abc import Mapping
from typing import Any

from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.syntax.tree import Aggregate, Call, Choice, Term, Var

Binding = dict[Var, Any]
_NOT_VALUES = frozenset([Var, Call, Aggregate, Choice])


def is_value(term: Any) -> bool:
    """Whether there is nothing in it to bind or evaluate."""
    if type(term) is tuple:
        return all(map(is_value, term))
    return type(term) not in _NOT_VALUES


def is_pattern(term: Any) -> bool:
    """Whether there is nothing in it to evaluate, so that matching it can bind its variables."""
    if type(term) is tuple:
        return all(map(is_pattern, term))
    return type(term) is Var or type(term) not in _NOT_VALUES


def variables_in(term: Any) -> list[Var]:
    """With repeats, in order. For trees that may hold formulas, see `syntax.walk.variables`."""
    if type(term) is Var:
        return [term]
    if type(term) is Call:
        term = term.args
    return [variable for part in term for variable in variables_in(part)] if type(term) is tuple else []


def substitute(term: Any, binding: Mapping[Var, Any]) -> Any:
    if type(term) is Var:
        return binding.get(term, term)
    if type(term) is Call:
        return Call(term.name, substitute(term.args, binding), term.at)
    return tuple([substitute(part, binding) for part in term]) if type(term) is tuple else term


def match(pattern: Any, term: Any, binding: Mapping[Var, Any] | None = None) -> Binding | None:
    """The extension of `binding` that turns the pattern into the term, if there is one."""
    found = dict(binding or {})
    pending = [(pattern, term)]
    while pending:
        left, right = pending.pop()
        if type(left) is Var:
            if found.setdefault(left, right) != right:
                return None
        elif type(left) is tuple is type(right) and len(left) == len(right):
            pending += zip(left, right, strict=True)
        elif type(left) is Call is type(right) and left.name == right.name:
            pending.append((left.args, right.args))
        elif left != right:
            return None
    return found


def unify(first: Any, second: Any) -> Binding | None:
    """The most general unifier of two patterns. Where both have a variable, that of `second` is kept."""
    found: Binding = {}
    pending = [(first, second)]
    while pending:
        left, right = substitute(pending.pop(), found)
        if type(left) is not Var and type(right) is Var:
            left, right = right, left
        if left == right:
            continue
        if type(left) is Var and left not in variables_in(right):
            found = {variable: substitute(value, {left: right}) for variable, value in found.items()}
            found[left] = right
        elif type(left) is tuple is type(right) and len(left) == len(right):
            pending += zip(left, right, strict=True)
        else:
            return None
    return found


def evaluate(term: Term, binding: Mapping[Var, Any]) -> Any:
    """The value of a term whose variables are all bound. It raises `ComputationError` if there is none."""
    if isinstance(term, Var):
        return binding[term]
    if isinstance(term, Call):
        return BUILTINS[term.name].implementation(*(evaluate(argument, binding) for argument in term.args))
    return tuple(evaluate(part, binding) for part in term) if isinstance(term, tuple) else term
