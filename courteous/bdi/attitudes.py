"""The parts of a property that are about what the agent does and intends."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from courteous.bdi.conditions import name_anonymous
from courteous.bdi.ctl import States
from courteous.bdi.graph import Graph
from courteous.bdi.interpreter import Step
from courteous.bdi.plans import signed_literals
from courteous.bdi.points import Act, Frame, Goal, points_from
from courteous.bdi.tree import Achieve, Document, Doing
from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.runtime.values import ComputationError, Row
from courteous.compiler.syntax.tree import Literal, Var
from courteous.compiler.terms import evaluate, is_pattern, match

if TYPE_CHECKING:
    from courteous.bdi.library import Library

Named = tuple[str, tuple[Any, ...]]  # a name, and arguments that are values as far as they are known


def _named(literal: Literal) -> Named:
    return "neg " * literal.predicate.neg + literal.predicate.name, literal.args


def _known(document: Document, kind: str) -> tuple[str, list[str]]:
    """What a pattern of this kind is about, and each such thing that the file has."""
    if kind in ("plan", "adopts"):
        return "plan", [plan.name for plan in document.plans]
    if kind == "event":
        events = [
            *(plan.trigger for plan in document.plans),
            *(c.head for c in document.events),
            *(c.signals for c in document.outcomes),
        ]
        return "event", [str(event.predicate) for event in events if event]
    if kind == "achieve":
        goals = [step.goal for step in document.steps if isinstance(step, Achieve)]
        return "goal", [str(literal.predicate) for goal in goals for literal, _ in signed_literals(goal)]
    return "action", [str(action.predicate) for action in document.attempts]


def _future(frame: Frame, kind: str) -> list[Named]:
    """The actions, or the goals, that the plan may yet come to. An argument that is not known yet is None."""
    start, values = frame
    found = []
    for point, kept in points_from(start):
        literals = []
        if isinstance(point, Act) and kind == "intends":
            literals = [point.step.action]
        elif isinstance(point, Goal) and kind == "achieve":
            literals = [literal for literal, positive in signed_literals(point.step.goal) if positive]
        for name, args in map(_named, literals):
            binding = dict(zip(start.scope[:kept], values, strict=False))
            found.append((name, tuple(_value(argument, binding) for argument in args)))
    return found


def _value(term: Any, binding: dict[Var, Any]) -> Any:
    try:
        return evaluate(term, binding)
    except (KeyError, ComputationError):
        return None


def compile_attitude(library: Library, part: Doing, given: Sequence[Var]) -> Callable[[Graph, Row], States]:
    kind, pattern = part.kind, part.pattern
    if kind == "can_succeed":
        return lambda graph, _: {n for n, successors in enumerate(graph.successors) if any(successors.values())}
    if pattern is not None:
        noun, known = _known(library.document, kind)
        name = pattern.predicate.name if noun == "plan" and not pattern.args else str(pattern.predicate)
        if name not in known:
            hint = did_you_mean(name, known)
            if kind == "intends" and not hint:
                hint = "write `intends(ACTION)`, `intends(plan NAME)` or `intends(achieve LITERAL)`"
            raise InputError(f"there is no {noun} {name}", pattern.at, hint)
        if not is_pattern(pattern.args):
            raise InputError("a pattern has only values and variables", pattern.at, "compute the value in `given`")
    wanted = None if pattern is None else (_named(pattern)[0], name_anonymous(pattern.args))

    def states(graph: Graph, values: Row) -> States:
        binding = dict(zip(given, values, strict=True))

        @cache
        def fits(thing: Named) -> bool:
            return wanted is None or (thing[0] == wanted[0] and match(wanted[1], thing[1], binding) is not None)

        @cache
        def holds_in(frame: Frame) -> bool:
            return (
                fits((frame[0].routine.plan.name, ()))
                if kind in ("plan", "adopts")
                else any(map(fits, _future(frame, kind)))
            )

        def holds(step: Step) -> bool:
            if kind == "idle":
                return step.chosen is None
            if kind == "event":
                return step.event is not None and fits(step.event)
            if kind == "adopts":
                return step.option is not None and step.adopted and holds_in(step.option)
            if kind in ("do", "intends") and step.action and fits(step.action):
                return True
            return kind != "do" and any(holds_in(frame) for each in step.intentions for frame in each.frames)

        return {number for number, (_, mind) in enumerate(graph.situations) if holds(mind.step)}

    return states
