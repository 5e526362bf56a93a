"""Quantifier-free formulas over the reals, shared and folded as they are built.

Most of what an encoding builds folds away, and Z3's own Python objects cost a hundred times as much to make.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import partial
from itertools import accumulate, product
from operator import add, mul
from typing import Any
from weakref import WeakValueDictionary


class Node:
    """Equal nodes are one object. A variable is a function of no arguments; `name` tells functions apart."""

    __slots__ = ("__weakref__", "args", "name", "operator", "sort")

    def __init__(self, operator: str, sort: str, args: tuple[Any, ...], name: Hashable) -> None:
        self.operator = operator
        self.sort = sort  # Bool, Real, or Int for a real that is known to be whole
        self.args = args
        self.name = name


class Cases(Node):
    """One of a few numbers, each on its own condition. Just one of the conditions holds.

    Comparing it takes no arithmetic, and a price times it stays linear.
    """

    __slots__ = ("below", "conditions", "options")

    def __init__(self, conditions: dict[Any, Bool]) -> None:
        self.options = sorted(conditions)
        self.conditions = conditions
        self.below: list[Bool] = [
            False,
            *accumulate((conditions[option] for option in self.options[:-1]), either),
            True,
        ]
        chain = _branches(conditions, lambda option: option)
        assert isinstance(chain, Node)
        super().__init__(chain.operator, chain.sort, chain.args, None)


Bool = Node | bool
Real = Node | int | Fraction

_MOST_PAIRS = 512
_NODES: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()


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


def cases_of(value: Real) -> Mapping[Any, Bool]:
    """Each number that it can be, with the condition for that. Empty unless they are known to be few."""
    return value.conditions if isinstance(value, Cases) else {} if isinstance(value, Node) else {value: True}


def cases(pairs: Iterable[tuple[Any, Bool]]) -> Real:
    """Just one of the conditions must hold."""
    grouped: dict[Any, list[Bool]] = {}
    for option, condition in pairs:
        if condition is not False:
            grouped.setdefault(option, []).append(condition)
    conditions = {option: some(grouped[option]) for option in sorted(grouped)}
    certain: list[Real] = [option for option, there in conditions.items() if there is True or len(conditions) == 1]
    if certain:
        return certain[0]
    key = ("cases", *conditions.items())
    return _NODES.get(key) or _NODES.setdefault(key, Cases(conditions))


def one_of(name: Hashable, options: Iterable[Any]) -> Real:
    """An unknown that can be any of these numbers."""
    ordered = sorted(options)
    reached = [False, *accumulate((unknown((name, option), "Bool") for option in ordered[:-1]), either), True]
    return cases((option, both(negate(reached[n]), reached[n + 1])) for n, option in enumerate(ordered))


def _branches(conditions: Mapping[Any, Bool], result: Callable[[Any], Real]) -> Real:
    *others, last = conditions
    found = result(last)
    for option in others:
        then = result(option)
        found = _node("ite", _sort_of((then, found)), (conditions[option], then, found))
    return found


def _combined(operation: Callable[[Any, Any], Any], left: Real, right: Real) -> Real | None:
    first, second = cases_of(left), cases_of(right)
    if not (first and second) or (min(len(first), len(second)) > 1 and len(first) * len(second) > _MOST_PAIRS):
        return None
    return cases((operation(a, b), both(first[a], second[b])) for a, b in product(first, second))


def equal(left: Real, right: Real) -> Bool:
    if left is not right and Cases in (type(left), type(right)) and cases_of(left) and cases_of(right):
        fewer, more = sorted((cases_of(left), cases_of(right)), key=len)
        return some(both(condition, more[option]) for option, condition in fewer.items() if option in more)
    if isinstance(left, Node):
        return left is right or _node("=", "Bool", (left, right))
    return _node("=", "Bool", (right, left)) if isinstance(right, Node) else left == right


def less(left: Real, right: Real) -> Bool:
    if isinstance(left, Cases) and (bounds := cases_of(right)):
        return some(both(condition, left.below[bisect_left(left.options, b)]) for b, condition in bounds.items())
    if isinstance(right, Cases) and not isinstance(left, Node):
        return negate(right.below[bisect_right(right.options, left)])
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
    if Cases in (type(then), type(otherwise)) and cases_of(then) and cases_of(otherwise):
        sides = (condition, cases_of(then)), (negate(condition), cases_of(otherwise))
        return cases((option, both(side, own)) for side, found in sides for option, own in found.items())
    return _node("ite", _sort_of((then, otherwise)), (condition, then, otherwise))


def plus(*parts: Real) -> Real:
    if len(parts) == 2 and Cases in map(type, parts) and (known := _combined(add, *parts)) is not None:
        return known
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
    if Cases in (type(left), type(right)) and (known := _combined(mul, left, right)) is not None:
        return known
    for factor, other in ((left, right), (right, left)):
        if isinstance(factor, Cases):
            return _branches(factor.conditions, partial(times, other))
    return _node("*", _sort_of((left, right)), (left, right))


def divide(left: Real, right: Real) -> Real:
    """Of no particular value if the divisor is zero."""
    if isinstance(right, Node):
        if isinstance(right, Cases):
            return times(left, cases((1 / Fraction(o) if o else 0, there) for o, there in right.conditions.items()))
        return _node("/", "Real", (left, right))
    return times(left, 1 / Fraction(right)) if right else 0


def floor(value: Real) -> Real:
    if not isinstance(value, Node):
        return math.floor(value)
    if isinstance(value, Cases):
        return cases((math.floor(option), there) for option, there in value.conditions.items())
    return value if value.sort == "Int" else _node("floor", "Int", (value,))


def modulo(value: Real, divisor: Real) -> Real:
    return minus(value, times(divisor, floor(divide(value, divisor))))


def is_whole(value: Real) -> Bool:
    return equal(value, floor(value))
