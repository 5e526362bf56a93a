"""One cycle of a PRS-style interpreter. Running an agent and building its graph are two ways of calling `step`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from courteous.bdi.conditions import Store, least, ordered
from courteous.bdi.knowledge import Fact
from courteous.bdi.plans import Plans
from courteous.bdi.points import Act, Branch, Frame, Goal, Intention, Onward, Option, Point, Revise, Start
from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.runtime.values import NUMBER_TYPES, Row, show

MAX_DEPTH = 200  # of subplans
MAX_TESTS = 100_000  # between two actions

Item = TypeVar("Item")
Frames = tuple[Frame, ...]
Event = tuple[str, Row]
Action = tuple[str, Row]
Candidate = tuple[Any, Frame]  # a priority, and a plan's first frame


class Chooser(Protocol):
    def __call__(self, among: Sequence[Item], /) -> Item: ...


class Outcome(NamedTuple):
    succeeded: bool = True
    observed: Sequence[Fact] = ()
    sensed: Sequence[Fact] = ()  # afterwards, whatever was done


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
    outcome: Outcome  # whether it is believed to have succeeded
    dropped: Sequence[
        tuple[str, Frame]
    ]  # each with the reason: achieved, impossible, failed, stuck, or (a step) skipped
    remaining: tuple[Intention, ...]


class Interpreter:
    def __init__(self, plans: Plans, beliefs: Store, choose: Chooser, execute: Execute) -> None:
        self.beliefs = beliefs
        self._triggered = plans.triggered
        self._revise = plans.knowledge.revise
        self._choose = choose
        self._execute = execute
        self._dropped: list[tuple[str, Frame]] = []
        self._arguments: Row = ()  # of the action that a plan was last followed to
        self._tests = 0

    def step(self, intentions: tuple[Intention, ...], event: Event | None) -> Step:
        """Take up an event, attempt one action, observe, and drop what is achieved or impossible."""
        dropped = self._dropped = []
        self._tests = 0
        option, adopted = None, False
        if event and (candidates := self._candidates(self._triggered.get((event[0], len(event[1])), ()), event[1])):
            priority, option = self._best(candidates)
            point, values = option
            same = ((option,), ((point.next, values),)) if type(point) is Start else ((option,),)
            if adopted := all(intention.frames not in same for intention in intentions):
                intentions = (*intentions, Intention((option,), priority))
        intentions, chosen = self._select(intentions)
        action, revised, outcome = self._attempt(chosen.frames[-1] if chosen else None)
        remaining: dict[Frames, Intention] = {}
        for intention in intentions:
            frames, priority, favoured = intention
            if intention is chosen:
                point, values = frames[-1]
                if outcome.succeeded and isinstance(point, Onward):
                    frames = (*frames[:-1], (point.next, values[: len(point.next.scope)]))
                else:
                    dropped.append(("failed", frames[-1]))
                    frames, favoured = frames[:-1], False
            if frames := self._drop(frames):
                if twin := remaining.get(frames):
                    priority, favoured = max(priority, twin.priority), favoured or twin.favoured
                remaining[frames] = Intention(frames, priority, favoured)
        return Step(
            event, option, adopted, intentions, chosen, action, revised, outcome, dropped, (*remaining.values(),)
        )

    def _candidates(self, options: Sequence[Option], arguments: Row) -> list[Candidate]:
        found = []
        for routine, instances in options:
            if answers := instances(self.beliefs, arguments):
                for row in ordered(answers):
                    if type(row[-1]) not in NUMBER_TYPES:
                        raise InputError(f"the priority {show(row[-1])[:80]} is not a number", routine.plan.at)
                    found.append((row[-1], (routine.entry, row[:-1])))
        return found

    def _best(self, candidates: list[Candidate]) -> Candidate:
        if len(candidates) == 1:
            return candidates[0]
        top = max([priority for priority, _ in candidates])
        return self._choose([*dict.fromkeys(each for each in candidates if each[0] == top)])

    def _select(self, intentions: tuple[Intention, ...]) -> tuple[tuple[Intention, ...], Intention | None]:
        """Choose an intention and take it to its next action. If it ends or must wait instead, choose again."""
        while tied := [intention for intention in intentions if self._is_applicable(*intention.frames[-1])]:
            if len(tied) > 1:
                top = max([intention.priority for intention in tied])
                tied = [intention for intention in tied if intention.priority == top]
            picked = tied[0] if len(tied) == 1 else self._choose([each for each in tied if each.favoured] or tied)
            frames = picked.frames
            inner: Frames = ()
            while frames and not inner:
                inner, frames = self._follow(*frames[-1], ()), frames[:-1]
            # A plan that ends by asking for its own goal again is a loop, and must not grow the stack.
            frames += inner[1:] if frames and frames[-1] == inner[0] else inner
            if len(frames) > MAX_DEPTH:
                raise _too_deep(frames[-1][0])
            chosen = Intention(frames, picked.priority, picked.favoured or len(tied) > 1)
            if len(intentions) == 1:
                intentions = (chosen,) if frames else ()
            else:
                losers = {id(each) for each in tied if each.favoured}
                intentions = tuple(
                    chosen if each is picked else each._replace(favoured=False) if id(each) in losers else each
                    for each in intentions
                    if frames or each is not picked
                )
            if frames and self._is_applicable(*frames[-1]):
                return intentions, chosen
        return intentions, None

    def can_act(self, intentions: tuple[Intention, ...]) -> bool:
        for intention in intentions:  # noqa: SIM110 - it is asked in every cycle, and any() is slower
            if self._is_applicable(*intention.frames[-1]):
                return True
        return False

    def _is_applicable(self, point: Point, values: Row) -> bool:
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
        candidates: list[Candidate] = []
        serves = {}
        for name, arguments, met, options in goal.targets:
            known = arguments(self.beliefs, values)
            if (name, known) not in pursued and not (met and met(self.beliefs, values)):
                for candidate in self._candidates(options, known):
                    candidates.append(candidate)
                    serves[candidate] = name, known
        while candidates:
            self._count_test(goal)
            best = self._best(candidates)
            if inner := self._follow(*best[1], (*pursued, serves[best])):
                return inner
            candidates = [each for each in candidates if each != best]
        return ()

    def _count_test(self, point: Point) -> None:
        self._tests += 1
        if self._tests > MAX_TESTS:
            plan = point.routine.plan
            message = f"the plan {plan.name} made {MAX_TESTS:,} tests without coming to an action"
            raise LimitError(
                message, plan.at, "only an action changes beliefs, so a loop needs one that is not skipped"
            )

    def _attempt(self, frame: Frame | None) -> tuple[Action | None, Sequence[Fact], Outcome]:
        beliefs = self.beliefs
        point, values = frame or (None, ())
        action: Action | None = None
        if type(point) is Act:
            action = point.step.action.predicate.name, self._arguments
        outcome = self._execute(action)
        facts = []
        if type(point) is Revise:
            facts = [(slot, compute(beliefs, values)) for slot, compute in point.added]
            self._revise(beliefs, facts, point.step.literals[0].at)
            for slot, lookup in point.removed:
                for row in ordered(lookup(beliefs, values)):
                    beliefs[slot].delete(row)
                    facts.append((slot, row))
        if outcome.observed:
            self._revise(beliefs, outcome.observed)
        if outcome.sensed:
            self._revise(beliefs, outcome.sensed)
        if type(point) is Act and point.post and not point.post(beliefs, self._arguments):
            outcome = outcome._replace(succeeded=False)
        return action, facts, outcome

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


def _too_deep(point: Point) -> LimitError:
    plan = point.routine.plan
    return LimitError(
        f"subplans are nested more than {MAX_DEPTH} deep, in {plan.name}", plan.at, "use `while` for a loop"
    )
