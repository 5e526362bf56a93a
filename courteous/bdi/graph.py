"""The agent computation graph: every situation that the agent and its environment can reach, breadth first."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count, pairwise
from typing import TYPE_CHECKING, NamedTuple

from courteous import drawing
from courteous.backends.watchdog import out_of_memory, out_of_time
from courteous.bdi.alternatives import Alternatives
from courteous.bdi.display import Cycle, intention_text, listed
from courteous.bdi.interpreter import Event, Execute, Interpreter, Item, Outcome, Step
from courteous.bdi.knowledge import Snapshot, restore, snapshot
from courteous.bdi.points import Intention
from courteous.bdi.tree import Plan
from courteous.compiler.errors import LimitError, diagnostic
from courteous.compiler.runtime.values import Row
from courteous.tables.grid import plural

if TYPE_CHECKING:
    from courteous.bdi.checking import Verdict
    from courteous.bdi.library import Library

MAX_STATES = 250_000
MAX_DRAWN = 1000  # as SVG; Graphviz takes minutes over more


class Configuration(NamedTuple):
    """The agent between two cycles."""

    beliefs: Snapshot
    intentions: tuple[Intention, ...]


@dataclass(eq=False, slots=True)
class Mind:
    """The agent as it is about to act. It knows only this, so every world that it may be in shares one."""

    before: Configuration
    choices: tuple[int, ...]  # that lead from there to here
    step: Step  # with one of its outcomes; what it holds up to the action is the same with any
    after: dict[Outcome, tuple[Configuration, bool]] = field(default_factory=dict)  # and whether it succeeded


class Situation(NamedTuple):
    world: Snapshot
    mind: Mind


class _Replay:
    """Chooses as it is told and then takes the first, so that repeated runs can go through every series of choices."""

    def __init__(self) -> None:
        self.start(())

    def start(self, choices: Sequence[int]) -> None:
        self.choices = list(choices)
        self._widths: list[int] = []

    def __call__(self, among: Sequence[Item], /) -> Item:
        made = len(self._widths)
        self._widths.append(len(among))
        if made == len(self.choices):
            self.choices.append(0)
        return among[self.choices[made]]

    def following(self) -> list[int]:
        """The next series; none after the last."""
        for made in reversed(range(len(self.choices))):
            if self.choices[made] + 1 < self._widths[made]:
                return [*self.choices[:made], self.choices[made] + 1]
        return []


class Graph:
    """Situations are numbered as they are found. The first `actual` can happen; the rest are only believed possible."""

    def __init__(self, library: Library, max_states: int = MAX_STATES) -> None:
        self.library = library
        self.situations: list[Situation] = []
        self.numbers: dict[Situation, int] = {}
        self.successors: list[dict[int, bool]] = []  # each with whether the action succeeds on the way there
        self.alternatives: dict[Mind, list[int]] = {}
        self._max_states = max_states
        self._possibilities = cache(library.environment.possibilities)
        self._replay = _Replay()
        self._store = library.knowledge.store(library.knowledge.stated)
        self._interpreter = Interpreter(library.plans, self._store, self._replay)
        self._relations: dict[frozenset[Row], frozenset[Row]] = {}  # one copy of each
        self._minds: dict[object, Mind] = {}
        self._deliberations: dict[object, list[Mind]] = {}
        self._start_clock()
        self.actual = self._explored = 0
        first, event = Configuration(self._beliefs(), ()), library.plans.first_event
        worlds = library.environment.initial
        self.initial = [self._number(world, mind) for world in worlds for mind in self._deliberate(first, event, world)]
        self._explore()
        self.actual = len(self.situations)

    def __len__(self) -> int:
        return len(self.situations)

    def __repr__(self) -> str:
        return f"<Graph: {self.summary}>"

    @property
    def summary(self) -> str:
        believed = f", {len(self) - self.actual:,} of them only believed possible," * (len(self) > self.actual)
        return f"{plural(len(self), 'situation')}{believed} and {plural(sum(map(len, self.successors)), 'transition')}"

    def _start_clock(self) -> None:
        self._deadline = time.monotonic() + self.library.settings.timeout
        self._work = 0
        self._memory = 0

    def _keep_to_limits(self) -> None:
        self._work += 1
        if time.monotonic() > self._deadline:
            raise LimitError(out_of_time(self.library.settings.limits).message, hint="raise --timeout")
        if not self._work % 4096:
            import psutil

            used = psutil.Process().memory_info().rss
            self._memory = self._memory or used
            if used - self._memory > self.library.settings.max_memory:
                raise LimitError(out_of_memory(self.library.settings.limits).message, hint="raise --max-memory")

    def _beliefs(self) -> Snapshot:
        share = self._relations.setdefault
        return tuple([share(rows, rows) for rows in snapshot(self._store)])

    def _number(self, world: Snapshot, mind: Mind) -> int:
        situation = Situation(world, mind)
        number = self.numbers.setdefault(situation, len(self.situations))
        if number == len(self.situations):
            if number >= self._max_states:
                del self.numbers[situation]
                raise self._too_many()
            self.situations.append(situation)
            self.successors.append({})
        return number

    def _too_many(self) -> LimitError:
        hint = "raise --max-states; or look for a number or a term that grows without bound"
        if self.actual:
            hint = (
                f"only {self.actual:,} can happen; belief alternatives double with each atom that the agent has no "
                "belief about"
            )
        return LimitError(f"the graph has more than {self._max_states:,} situations", hint=hint)

    def _explore(self) -> None:
        while self._explored < len(self.situations):
            self._keep_to_limits()
            world, mind = self.situations[self._explored]
            edges: dict[int, bool] = {}
            for reached, outcome, event in self._possibilities(world, mind.step.action):
                if outcome not in mind.after:
                    self._conclude(mind, self._step(mind.before, mind.step.event, mind.choices, _giving(outcome)))
                configuration, succeeded = mind.after[outcome]
                for following in self._deliberate(configuration, event, reached):
                    number = self._number(reached, following)
                    edges[number] = succeeded or edges.get(number, False)
            self.successors[self._explored] = edges
            self._explored += 1

    def _step(self, before: Configuration, event: Event | None, choices: Sequence[int], execute: Execute) -> Step:
        restore(self._store, before.beliefs)
        self._replay.start(choices)
        return self._interpreter.step(before.intentions, event, execute)

    def _conclude(self, mind: Mind, step: Step) -> None:
        mind.after[step.outcome] = Configuration(self._beliefs(), step.remaining), step.succeeded

    def _deliberate(self, before: Configuration, event: Event | None, world: Snapshot) -> list[Mind]:
        """Each mind that the interpreter's choices allow."""
        key = before.beliefs, frozenset(before.intentions), event
        if (minds := self._deliberations.get(key)) is not None:
            return minds
        found: dict[Mind, None] = {}
        for choices, step in self._alternative_steps(before, event, world):
            self._keep_to_limits()
            mind = self._minds.setdefault(identity(before.beliefs, step), Mind(before, choices, step))
            self._conclude(mind, step)
            found[mind] = None
        minds = self._deliberations[key] = [*found]
        return minds

    def _alternative_steps(
        self, before: Configuration, event: Event | None, world: Snapshot
    ) -> Iterator[tuple[tuple[int, ...], Step]]:
        """The step for each series of choices. The store holds its result until the next is asked for."""
        choices: list[int] = []
        while True:
            # A mind is only being found, so any real outcome will do.
            step = self._step(before, event, choices, lambda action: self._possibilities(world, action)[0].outcome)
            yield tuple(self._replay.choices), step
            if not (choices := self._replay.following()):
                return

    def replay(self, path: Sequence[int]) -> Iterator[Cycle]:
        """The cycle that leads from each situation of a path to the next, as a run would print it."""
        start = self.situations[path[0]].mind
        before, choices = start.before, start.choices
        for here, there in pairwise(self.situations[number] for number in path):
            ways = [
                outcome
                for world, outcome, event in self._possibilities(here.world, here.mind.step.action)
                if world == there.world and there.mind in self._deliberate(here.mind.after[outcome][0], event, world)
            ]
            best = max(ways, key=lambda outcome: here.mind.after[outcome][1])
            step = self._step(before, here.mind.step.event, choices, _giving(best))
            yield Cycle(step, self.library.knowledge)
            # Several configurations can lead to one mind, each dropping other things on the way.
            before = Configuration(self._beliefs(), step.remaining)
            steps = self._alternative_steps(before, there.mind.step.event, there.world)
            choices = next(made for made, each in steps if self._minds[identity(before.beliefs, each)] is there.mind)

    def unused_plans(self) -> list[Plan]:
        """Those that the agent takes up in no actual situation."""
        steps = [mind.step for mind in {mind for _, mind in self.situations[: self.actual]}]
        frames = [frame for step in steps for intention in step.intentions for frame in intention.frames]
        frames += [step.option for step in steps if step.option]
        used = {point.routine.plan for point, _ in frames}
        return [plan for plan in self.library.document.plans if plan not in used]

    def find(self, world: Snapshot, beliefs: Snapshot, step: Step) -> int | None:
        """The situation in which a run, with this world and these beliefs, took this step."""
        mind = self._minds.get(identity(beliefs, step))
        return self.numbers.get(Situation(world, mind)) if mind else None

    def add_alternatives(self, depth: int | None = None) -> None:
        """Add the situations in which a mind has any other world that agrees with its beliefs, and what follows them.

        What follows has new minds, with alternatives of their own. `depth` limits those rounds; 0 follows none.
        """
        self._start_clock()
        try:
            self._suppose(depth)
        except LimitError:
            self._keep_actual()
            raise

    def add_alternatives_that_fit(self) -> None:
        """All of them; or none, if they would pass a limit or make a graph too large to lay out that was not."""
        bound = self._max_states
        self._max_states = min(bound, MAX_DRAWN) if self.actual <= MAX_DRAWN else bound
        try:
            self.add_alternatives()
        except LimitError as error:
            message = f"the belief alternatives are left out, because with them {error.message}"
            hint = "`--alternatives` adds them, up to --max-states"
            self.library.settings.report(diagnostic(message, hint=hint, severity="warning"))
        finally:
            self._max_states = bound

    def _keep_actual(self) -> None:
        for situation in self.situations[self.actual :]:
            del self.numbers[situation]
        del self.situations[self.actual :], self.successors[self.actual :]
        self.alternatives.clear()
        self._explored = self.actual

    def _suppose(self, depth: int | None) -> None:
        agreeing = Alternatives(self.library, {world for world, _ in self.situations[: self.actual]})
        for _ in count() if depth is None else range(depth or 1):
            for _, mind in self.situations[:]:
                if mind not in self.alternatives:
                    self._keep_to_limits()
                    self.alternatives[mind] = [self._number(world, mind) for world in agreeing(mind.before.beliefs)]
            if depth != 0:
                self._explore()
            if all(mind in self.alternatives for _, mind in self.situations):
                return

    def check(self, *properties: str) -> list[Verdict]:
        """As `Library.check`, on this graph."""
        from courteous.bdi.checking import check

        return check(self.library, properties, lambda: self)

    def describe(self, number: int) -> Iterator[str]:
        world, mind = self.situations[number]
        yield f"world: {listed(self.library.environment.knowledge.literals(world))}"
        yield f"believes: {listed(self.library.knowledge.literals(mind.before.beliefs))}"
        yield from (f"intends: {intention_text(intention)}" for intention in mind.step.intentions)

    def deeds(self, number: int) -> str:
        """What the agent does in a situation, whatever comes of it."""
        step = self.situations[number].mind.step
        deeds = Cycle(step._replace(early=0), self.library.knowledge).deliberation
        hopeless = set(self.successors[number].values()) == {False}
        return ("; ".join(deeds) or "idle") + ", which cannot succeed" * hopeless

    def draw(self, format: str = "dot") -> str:
        """Initial situations are blue, and those that are only believed possible amber. A failure is red."""
        if format == "svg" and len(self) > MAX_DRAWN:
            message = f"{len(self):,} situations are too many to lay out; the limit is {MAX_DRAWN:,}"
            raise LimitError(message, hint="write DOT, or leave out the belief alternatives")
        picture = drawing.Graph("TB")
        initial = set(self.initial)
        for number, (_, mind) in enumerate(self.situations):
            colour: drawing.Colour = "blue" if number in initial else "grey" if number < self.actual else "amber"
            picture.nodes[number] = drawing.Node("\n".join([f"s{number}", *self.describe(number)]), "rounded", colour)
            deed = Cycle(mind.step, self.library.knowledge).deed
            for target, succeeds in self.successors[number].items():
                event = Cycle(self.situations[target].mind.step, self.library.knowledge).event
                label = "\n".join(filter(None, [deed + " fails" * (not succeeds), f"then {event}" if event else ""]))
                picture.edges.append(drawing.Edge(number, target, label, colour="grey" if succeeds else "red"))
        for source, target, arrows in self._belief_links():
            picture.edges.append(drawing.Edge(source, target, "B", "dashed", "amber", arrows, ranks=False))
        return picture.draw(format, self.library.settings.timeout)

    def _belief_links(self) -> Iterator[tuple[int, int, drawing.Arrows]]:
        """A mind's alternatives make a chain, not a clique. A situation in which it is mistaken points to the first."""
        possible = {number for numbers in self.alternatives.values() for number in numbers}
        for numbers in self.alternatives.values():
            yield from ((one, other, "both") for one, other in pairwise(numbers))
        for number, (_, mind) in enumerate(self.situations):
            if number not in possible and mind in self.alternatives:
                yield number, self.alternatives[mind][0], "forward"


def _giving(outcome: Outcome) -> Execute:
    return lambda _: outcome


def identity(beliefs: Snapshot, step: Step) -> object:
    return beliefs, step.event, step.option, step.adopted, frozenset(step.intentions), step.chosen
