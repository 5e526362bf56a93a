"""Quantifier-free formulas over the reals, shared and folded as they are built.

Most of what an encoding builds folds away, and Z3's own Python objects cost a hundred times as much to make.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any
from weakref import WeakValueDictionary


class Node:
    """Equal nodes are one object. A variable is a function of no arguments; `name` tells functions apart."""

    __slots__ = ("__weakref__", "args", "name", "operator", "options", "sort")

    def __init__(self, operator: str, sort: str, args: tuple[Any, ...], name: Hashable) -> None:
        self.operator = operator
        self.sort = sort  # Bool, Real, or Int for a real that is known to be whole
        self.args = args
        self.name = name
        self.options = _options(operator, args)  # all the values that it can have, if they are few


Bool = Node | bool
Real = Node | int | Fraction

_MOST_OPTIONS = 512
_NODES: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()


def options_of(value: Real) -> frozenset[Any]:
    return value.options if isinstance(value, Node) else frozenset([value])


def _options(operator: str, args: tuple[Any, ...]) -> frozenset[Any]:
    found: frozenset[Any] = frozenset()
    if operator == "ite" and options_of(args[1]) and options_of(args[2]):
        found = options_of(args[1]) | options_of(args[2])
    elif operator in ("+", "*") and math.prod(len(options_of(part)) for part in args) <= _MOST_OPTIONS:
        found = frozenset(map(sum if operator == "+" else math.prod, product(*map(options_of, args))))
    return found if len(found) <= _MOST_OPTIONS else frozenset()


def _node(operator: str, sort: str, args: tuple[Any, ...], name: Hashable = None) -> Node:
    key = (operator, sort, args, name)
    found = _NODES.get(key)
    if found is None:
        found = _NODES[key] = Node(operator, sort, args, name)
    return found


def unknown(name: Hashable, sort: str, *args: Real) -> Node:
    """A variable, or an uninterpreted function of these arguments."""
    return _node("apply", sort, args, name)


def _connective(operator: str, absorbing: bool, parts: Iterable[Bool]) -> Bool:
    kept = dict.fromkeys(parts)
    if absorbing in kept:
        return absorbing
    kept.pop(not absorbing, None)
    return _node(operator, "Bool", tuple(kept)) if len(kept) > 1 else next(iter(kept), not absorbing)


def every(parts: Iterable[Bool]) -> Bool:
    return _connective("and", False, parts)


def some(parts: Iterable[Bool]) -> Bool:
    return _connective("or", True, parts)


def both(*parts: Bool) -> Bool:
    return _connective("and", False, parts)


def either(*parts: Bool) -> Bool:
    return _connective("or", True, parts)


def negate(part: Bool) -> Bool:
    if not isinstance(part, Node):
        return not part
    return part.args[0] if part.operator == "not" else _node("not", "Bool", (part,))


def implies(condition: Bool, *consequences: Bool) -> Bool:
    return either(negate(condition), every(consequences))


def iff(left: Bool, right: Bool) -> Bool:
    return left is right or both(implies(left, right), implies(right, left))


def equal(left: Real, right: Real) -> Bool:
    if isinstance(left, Node):
        return left is right or _node("=", "Bool", (left, right))
    return _node("=", "Bool", (right, left)) if isinstance(right, Node) else left == right


def less(left: Real, right: Real) -> Bool:
    if isinstance(left, Node) or isinstance(right, Node):
        return left is not right and _node("<", "Bool", (left, right))
    return left < right


def at_most(left: Real, right: Real) -> Bool:
    return negate(less(right, left))


def between(low: Real, value: Real, high: Real) -> Bool:
    return both(at_most(low, value), at_most(value, high))


def _sort_of(parts: Iterable[Real]) -> str:
    whole = all(part.sort == "Int" if isinstance(part, Node) else part.denominator == 1 for part in parts)
    return "Int" if whole else "Real"


def choose(condition: Bool, then: Real, otherwise: Real) -> Real:
    if not isinstance(condition, Node) or then == otherwise:
        return then if condition else otherwise
    return _node("ite", _sort_of((then, otherwise)), (condition, then, otherwise))


def by_cases(value: Real, options: Iterable[Any], result: Callable[[Any], Real]) -> Real:
    """The result for whichever of the options the value is. It must be one of them."""
    *others, last = sorted(options)
    found = result(last)
    for option in others:
        found = choose(equal(value, option), result(option), found)
    return found


def plus(*parts: Real) -> Real:
    constant = sum(part for part in parts if not isinstance(part, Node))
    kept: list[Real] = [*(part for part in parts if isinstance(part, Node)), *[constant] * bool(constant)]
    return _node("+", _sort_of(kept), tuple(kept)) if len(kept) > 1 else kept[0] if kept else 0


def minus(left: Real, right: Real) -> Real:
    return plus(left, times(-1, right))


def times(left: Real, right: Real) -> Real:
    if not isinstance(right, Node):
        if not isinstance(left, Node):
            return left * right
        left, right = right, left
    if left in (0, 1):
        return right if left else 0
    for factor, other in ((left, right), (right, left)) if isinstance(left, Node) else ():
        if options_of(factor):  # a price times one of a few rates stays linear
            return by_cases(factor, options_of(factor), partial(times, other))
    return _node("*", _sort_of((left, right)), (left, right))


def divide(left: Real, right: Real) -> Real:
    """Of no particular value if the divisor is zero."""
    if isinstance(right, Node):
        if right.options:
            return by_cases(right, right.options, partial(divide, left))
        return _node("/", "Real", (left, right))
    return times(left, 1 / Fraction(right)) if right else 0


def floor(value: Real) -> Real:
    if not isinstance(value, Node):
        return math.floor(value)
    return value if value.sort == "Int" else _node("floor", "Int", (value,))


def modulo(value: Real, divisor: Real) -> Real:
    return minus(value, times(divisor, floor(divide(value, divisor))))


def is_whole(value: Real) -> Bool:
    return equal(value, floor(value))
