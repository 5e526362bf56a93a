"""One cycle of a PRS-style interpreter. Running an agent and building its graph are two ways of calling `step`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from courteous.bdi.conditions import least, ordered
from courteous.bdi.knowledge import Fact
from courteous.bdi.plans import Plans
from courteous.bdi.points import Act, Branch, Frame, Goal, Intention, Onward, Option, Point, Revise, Start
from courteous.bdi.runners import Store
from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.runtime.values import NUMBER_TYPES, Row, show

MAX_DEPTH = 200  # of subplans
MAX_TESTS = 100_000  # between two actions

Item = TypeVar("Item")
Frames = tuple[Frame, ...]
Event = tuple[str, Row]
Action = tuple[str, Row]
Candidate = tuple[Any, Frame, object]  # a priority, a plan's first frame, and the goal that it would serve
make = tuple.__new__  # makes a named tuple in half the time


class Chooser(Protocol):
    def __call__(self, among: Sequence[Item], /) -> Item: ...


class Outcome(NamedTuple):
    succeeded: bool = True
    observed: Sequence[Fact] = ()
    sensed: Sequence[Fact] = ()  # afterwards, whatever was done


UNEVENTFUL = Outcome()
Execute = Callable[[Action | None], Outcome]  # it gets None in a cycle that does nothing to the world


class Step(NamedTuple):
    """What one cycle did."""

    event: Event | None
    option: Frame | None  # the plan that the event selected
    adopted: bool  # False if that was already an intention
    intentions: tuple[Intention, ...]  # as it acted
    chosen: Intention | None
    action: Action | None
    revised: Sequence[Fact]  # what `believe` added, or `forget` removed
    outcome: Outcome
    succeeded: bool  # as far as the agent can tell
    dropped: Sequence[tuple[str, Frame]]  # and why: achieved, impossible, failed, stuck or, of a step, skipped
    early: int  # how many of those were dropped on the way to the action
    remaining: tuple[Intention, ...]


class Interpreter:
    def __init__(self, plans: Plans, beliefs: Store, choose: Chooser) -> None:
        self.beliefs = beliefs
        self._triggered = plans.triggered
        self._revise = plans.knowledge.revise
        self._choose = choose
        self._dropped: list[tuple[str, Frame]] = []
        self._arguments: Row = ()  # of the action that a plan was last followed to
        self._tests = 0

    def step(self, intentions: tuple[Intention, ...], event: Event | None, execute: Execute) -> Step:
        """Take up an event, attempt one action, observe, and drop what is achieved or impossible."""
        beliefs = self.beliefs
        dropped = self._dropped = []
        self._tests = 0
        option = None
        before = len(intentions)
        if event:
            option, intentions = self._adopt(event, intentions)
        adopted = len(intentions) > before
        intentions, chosen = self._select(intentions)
        early = len(dropped)

        point, values = chosen.frames[-1] if chosen else (None, ())
        action = (point.name, self._arguments) if type(point) is Act else None
        succeeded, observed, sensed = outcome = execute(action)
        revised = self._update(point, values) if type(point) is Revise else ()
        if observed:
            self._revise(beliefs, observed)
        if sensed:
            self._revise(beliefs, sensed)
        if action and type(point) is Act and point.post and not point.post(beliefs, action[1]):
            succeeded = False

        kept = []
        for intention in intentions:
            frames, priority, favoured = intention
            if intention is chosen and succeeded and isinstance(point, Onward):
                frames = (*frames[:-1], (point.next, values[: len(point.next.scope)]))
            elif intention is chosen:
                dropped.append(("failed", frames[-1]))
                frames, favoured = frames[:-1], False
            if frames := self._drop(frames):
                kept.append(intention if frames is intention[0] else make(Intention, (frames, priority, favoured)))
        remaining = _distinct(kept) if len(kept) > 1 else tuple(kept)
        decided = event, option, adopted, intentions, chosen, action
        return make(Step, (*decided, revised, outcome, succeeded, dropped, early, remaining))

    def prune(self, intentions: Sequence[Intention]) -> tuple[Intention, ...]:
        """What is left of them once the beliefs have changed between two cycles."""
        self._dropped = []
        return _distinct([each._replace(frames=frames) for each in intentions if (frames := self._drop(each.frames))])

    def _adopt(self, event: Event, intentions: tuple[Intention, ...]) -> tuple[Frame | None, tuple[Intention, ...]]:
        candidates = self._candidates(self._triggered.get((event[0], len(event[1])), ()), event[1], None)
        if not candidates:
            return None, intentions
        priority, option, _ = self._best(candidates)
        point, values = option
        same = ((option,), ((point.next, values),)) if type(point) is Start else ((option,),)
        if any(intention.frames in same for intention in intentions):
            return option, intentions
        return option, (*intentions, Intention((option,), priority))

    def _candidates(self, options: Sequence[Option], arguments: Row, goal: object) -> list[Candidate]:
        found = []
        for routine, instances in options:
            answers = instances(self.beliefs, arguments)
            for row in ordered(answers) if len(answers) > 1 else answers:
                if type(row[-1]) not in NUMBER_TYPES:
                    raise InputError(f"the priority {show(row[-1])[:80]} is not a number", routine.plan.at)
                found.append((row[-1], (routine.entry, row[:-1]), goal))
        return found

    def _best(self, candidates: list[Candidate]) -> Candidate:
        top = max([each[0] for each in candidates])
        tied = [*{each[1]: each for each in candidates if each[0] == top}.values()]
        return self._choose(tied) if len(tied) > 1 else tied[0]

    def _select(self, intentions: tuple[Intention, ...]) -> tuple[tuple[Intention, ...], Intention | None]:
        """Choose an intention and take it to its next action. If it ends or must wait instead, choose again."""
        if len(intentions) == 1:  # most cycles have nothing to choose, test or expand
            point, values = intentions[0].frames[-1]
            if type(point) is Act and not (point.pre or point.post):
                self._arguments = point.arguments(self.beliefs, values)
                return intentions, intentions[0]
        while True:
            tied: list[Intention] = []
            for intention in intentions:
                point, values = intention.frames[-1]
                if (not tied or intention.priority >= tied[0].priority) and (
                    not point.waits or self._is_ready(point, values)
                ):
                    if tied and intention.priority > tied[0].priority:
                        tied.clear()
                    tied.append(intention)
            if not tied:
                return intentions, None
            picked = tied[0] if len(tied) == 1 else self._choose([each for each in tied if each.favoured] or tied)
            frames, priority, favoured = picked
            inner: Frames = ()
            while frames and not inner:
                point, values = frames[-1]
                inner, frames = self._follow(point, values, ()), frames[:-1]
            # A plan that ends by asking for its own goal again is a loop, and must not grow the stack.
            frames += inner[1:] if frames and frames[-1] == inner[0] else inner
            if len(frames) > MAX_DEPTH:
                raise _too_deep(point)
            chosen = make(Intention, (frames, priority, favoured or len(tied) > 1))
            if len(intentions) == 1:
                intentions = (chosen,) if frames else ()
            elif chosen == picked and sum([each.favoured for each in tied]) < 2:
                chosen = picked
            else:
                intentions = _replaced(intentions, picked, chosen, tied)
            if frames and (not frames[-1][0].waits or self._is_ready(*frames[-1])):
                return intentions, chosen

    def can_act(self, intentions: tuple[Intention, ...]) -> bool:
        return any(self._is_ready(*intention.frames[-1]) for intention in intentions)

    def _is_ready(self, point: Point, values: Row) -> bool:
        """Whether the precondition is believed: the plan's until it has begun, and then its next action's."""
        if type(point) is Act:
            return point.pre is None or bool(point.pre(self.beliefs, point.arguments(self.beliefs, values)))
        return type(point) is not Start or bool(point.pre(self.beliefs, values))

    def _follow(self, point: Point, values: Row, pursued: tuple[object, ...]) -> Frames:
        """The frames from this plan to the subplan whose action is next; none if it ends, or fails, without one."""
        beliefs = self.beliefs
        while True:
            if type(point) is Act:
                self._arguments = point.arguments(beliefs, values)
                if point.post is None or not point.post(beliefs, self._arguments):
                    return ((point, values),)
                self._dropped.append(("skipped", (point, values)))
                point = point.next
            elif type(point) is Branch:
                self._count_test(point)
                if answers := point.test(beliefs, values):
                    point, values = point.then, values + least(answers)
                else:
                    point = point.next
            elif type(point) is Goal:
                if not (answers := point.holds(beliefs, values)):
                    if inner := self._expand(point, values, pursued):
                        return ((point, values), *inner)
                    self._dropped.append(("stuck", (point, values)))
                    return ()
                point, values = point.next, values + least(answers)
            elif type(point) is Start:
                point = point.next
            else:
                return ((point, values),) if type(point) is Revise else ()
            values = values[: len(point.scope)]

    def _expand(self, goal: Goal, values: Row, pursued: tuple[object, ...]) -> Frames:
        """Start the best plan for the goal that comes to an action. `pursued` keeps it from going round in circles."""
        if len(pursued) > MAX_DEPTH:
            raise _too_deep(goal)
        beliefs = self.beliefs
        candidates: list[Candidate] = []
        for name, arguments, met, options in goal.targets:
            target = name, arguments(beliefs, values)
            if target not in pursued and not (met and met(beliefs, values)):
                candidates += self._candidates(options, target[1], target)
        while candidates:
            _, frame, served = self._best(candidates) if len(candidates) > 1 else candidates[0]
            if inner := self._follow(frame[0], frame[1], (*pursued, served)):
                return inner
            self._count_test(goal)
            candidates = [each for each in candidates if each[1] != frame]
        return ()

    def _count_test(self, point: Point) -> None:
        self._tests += 1
        if self._tests > MAX_TESTS:
            plan = point.routine.plan
            message = f"the plan {plan.name} made {MAX_TESTS:,} tests without coming to an action"
            hint = "a loop needs an action to end it, and an action whose `post` is already believed is skipped"
            raise LimitError(message, plan.at, hint)

    def _update(self, point: Revise, values: Row) -> list[Fact]:
        facts = [(slot, compute(self.beliefs, values)) for slot, compute in point.added]
        self._revise(self.beliefs, facts, point.step.literals[0].at)
        for slot, lookup in point.removed:
            for row in ordered(lookup(self.beliefs, values)):
                self.beliefs[slot].delete(row)
                facts.append((slot, row))
        return facts

    def _drop(self, frames: Frames) -> Frames:
        """Without the plans, and the first steps, that are believed achieved or impossible. Subplans go with them."""
        beliefs = self.beliefs
        for depth, frame in enumerate(frames):
            point, values = frame
            routine = point.routine
            if routine.post or routine.context:
                own = values[: len(routine.scope)]
                achieved = routine.post and routine.post(beliefs, own)
                if achieved or (routine.context and type(point) is not Point and not routine.context(beliefs, own)):
                    self._dropped.append(("achieved" if achieved else "impossible", (routine.entry, own)))
                    return frames[:depth]
            while True:
                first = point.next if type(point) is Start else point
                if type(first) is Goal and (answers := first.holds(beliefs, values)):
                    point, values = first.next, values + least(answers)
                elif type(first) is Act and first.post and first.post(beliefs, first.arguments(beliefs, values)):
                    self._dropped.append(("skipped", (first, values)))
                    point = first.next
                else:
                    break
                values = values[: len(point.scope)]
            if type(point) is Point:
                return frames[:depth]
            if point is not frame[0]:
                return (*frames[:depth], (point, values))
        return frames


def _replaced(
    intentions: Sequence[Intention], old: Intention, new: Intention, tied: Sequence[Intention]
) -> tuple[Intention, ...]:
    """With the winner of a tie moved on, or gone if it has ended. The losers are no longer favoured."""
    losers = {id(each) for each in tied if each.favoured}
    moved = (
        new if each is old else each._replace(favoured=False) if id(each) in losers else each for each in intentions
    )
    return tuple(each for each in moved if each.frames)


def _distinct(intentions: Sequence[Intention]) -> tuple[Intention, ...]:
    """Two instances of a plan that have come to the same point are one."""
    if len({each.frames for each in intentions}) == len(intentions):
        return tuple(intentions)
    found: dict[Frames, Intention] = {}
    for each in intentions:
        if (twin := found.setdefault(each.frames, each)) is not each:
            found[each.frames] = Intention(
                each.frames, max(each.priority, twin.priority), each.favoured or twin.favoured
            )
    return tuple(found.values())


def _too_deep(point: Point) -> LimitError:
    plan = point.routine.plan
    return LimitError(
        f"subplans are nested more than {MAX_DEPTH} deep, in {plan.name}", plan.at, "use `while` for a loop"
    )
