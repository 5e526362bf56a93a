"""Plans, compiled to points: a place in a body, with its conditions ready to ask.

A plan in progress is a frame, which is a point and the values of the variables in its scope. An inner scope extends
the outer one, so leaving an `if` or a `while` only shortens the values.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from courteous.bdi.conditions import Computation
from courteous.bdi.runners import Condition
from courteous.bdi.tree import Achieve, Do, Plan, Update
from courteous.compiler.runtime.values import Number, Row
from courteous.compiler.syntax.tree import Var


@dataclass(eq=False, slots=True)
class Routine:
    """A plan, for one choice of the variables that are known when it starts."""

    plan: Plan
    scope: tuple[Var, ...]
    context: Condition | None
    post: Condition | None  # none, too, if it is just the goal that the plan serves
    entry: Point = field(init=False)


@dataclass(eq=False, slots=True)
class Point:
    """By itself, the end of a plan."""

    routine: Routine
    scope: tuple[Var, ...]
    waits: bool = field(default=False, kw_only=True)  # it has a precondition


@dataclass(eq=False, slots=True)
class Onward(Point):
    next: Point


@dataclass(eq=False, slots=True)
class Start(Onward):
    """An adopted plan that has done nothing yet, and so still needs its precondition."""

    pre: Condition


@dataclass(eq=False, slots=True)
class Act(Onward):
    step: Do
    name: str
    arguments: Computation
    pre: Condition | None  # these two are given the arguments
    post: Condition | None
    runs_on: bool = field(init=False)  # the next step is an action too, and neither has a condition to ask

    def __post_init__(self) -> None:
        bare = all(type(each) is Act and not (each.pre or each.post) for each in (self, self.next))
        self.runs_on = bare and self.next.scope == self.scope


@dataclass(eq=False, slots=True)
class Revise(Onward):
    step: Update
    added: Sequence[tuple[int, Computation]]
    removed: Sequence[tuple[int, Condition]]


@dataclass(eq=False, slots=True)
class Branch(Onward):
    test: Condition  # its answers extend the scope of `then`; without one, `next` follows
    then: Point = field(init=False)


class Option(NamedTuple):
    """A plan for an event or a goal. Each answer to `instances` is the values of its scope, and then its priority."""

    routine: Routine
    instances: Condition


class Target(NamedTuple):
    """One literal of a goal, and the plans that bring it about."""

    name: tuple[object, ...]  # with the values of `arguments`, it identifies the literal
    arguments: Computation  # those that are known
    met: Condition | None  # if the rest of the goal may be all that is missing
    options: Sequence[Option]


@dataclass(eq=False, slots=True)
class Goal(Onward):
    step: Achieve
    holds: Condition  # its answers extend the scope of `next`
    targets: Sequence[Target]


Frame = tuple[Point, Row]


class Intention(NamedTuple):
    frames: tuple[Frame, ...]  # the plan that an event triggered, and then each subplan
    priority: Number
    favoured: bool = False  # it won a tie, and has not failed since


def points_from(start: Point) -> list[tuple[Point, int]]:
    """This point and those that the plan may yet reach, each with how many of the present values last until then."""
    found = [(start, len(start.scope))]
    seen = set(found)
    for point, kept in found:
        for after in (getattr(point, "then", point), getattr(point, "next", point)):
            if (reached := (after, min(kept, len(after.scope)))) not in seen:
                seen.add(reached)
                found.append(reached)
    return found
