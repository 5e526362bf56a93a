"""Visiting and rebuilding trees."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

from courteous.compiler.source import Position
from courteous.compiler.syntax.tree import (
    Aggregate,
    And,
    Call,
    Choice,
    Definition,
    Exists,
    Forall,
    Literal,
    Mutex,
    Naf,
    Or,
    Priority,
    Rule,
    Test,
    Var,
)

Node = TypeVar("Node")

_FIELDS: dict[type, tuple[str, ...]] = {
    Call: ("args",),
    Aggregate: ("value", "body"),
    Choice: ("branches", "otherwise"),
    Literal: ("args",),
    Test: ("args",),
    And: ("parts",),
    Or: ("parts",),
    Naf: ("body",),
    Exists: ("variables", "body"),
    Forall: ("variables", "condition", "body"),
    Rule: ("label", "heads", "body"),
    Mutex: ("left", "right", "given"),
    Priority: ("labels",),
    Definition: ("parameters", "body"),
}


# For each kind of node, its parts from last to first, as a stack wants them.
_STACKED: dict[type, Callable[[Any], Any]] = {
    kind: attrgetter(*names[::-1]) for kind, names in _FIELDS.items() if len(names) > 1
}
_STACKED |= {kind: lambda node: node.args[::-1] for kind in (Call, Literal, Test)}
_STACKED |= {kind: lambda node: node.parts[::-1] for kind in (And, Or)}
_STACKED |= {Naf: lambda node: (node.body,), Priority: lambda node: node.labels[::-1]}
_STACKED[tuple] = itemgetter(slice(None, None, -1))


def walk(node: Any, skip: type | tuple[type, ...] = ()) -> list[Any]:
    """A node, or tuple of nodes, and all inside it, in reading order. What is inside a `skip` is left out."""
    found, pending, parts_of = [], [node], _STACKED.get
    while pending:
        node = pending.pop()
        found.append(node)
        if (parts := parts_of(type(node))) and not (skip and isinstance(node, skip)):
            pending += parts(node)
    return found


def find(kind: type[Node], node: Any, skip: type | tuple[type, ...] = ()) -> list[Node]:
    return [part for part in walk(node, skip) if type(part) is kind]


def variables(node: Any, skip: type | tuple[type, ...] = ()) -> list[Var]:
    """The distinct variables, in order of first occurrence."""
    return list(dict.fromkeys(find(Var, node, skip)))


def map_parts(change: Callable[[Any], Any], node: Any) -> Any:
    """The node with `change` applied to each of its direct parts."""
    kind = type(node)
    if kind is tuple:
        return tuple(map(change, node))
    if kind not in _FIELDS:
        return node
    parts = {name: getattr(node, name) for name in _FIELDS[kind]}
    for name, part in parts.items():
        if name == "branches":
            parts[name] = tuple((change(condition), change(value)) for condition, value in part)
        elif name in ("args", "parts", "variables", "heads", "labels", "parameters"):
            parts[name] = tuple(map(change, part))
        elif part is not None:
            parts[name] = change(part)
    return replace(node, **parts)


def rewrite(change: Callable[[Any], Any], node: Any) -> Any:
    """The tree rebuilt from the leaves up, with `change` applied to each term, formula and statement."""
    return change(map_parts(lambda part: rewrite(change, part), node))


def relocate(node: Any, at: Position | None) -> Any:
    """The tree with every position in it set to one place."""
    return rewrite(lambda part: replace(part, at=at) if hasattr(part, "at") else part, node)
