"""A running agent, whose actions and observations are Python callables."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING, Any

from courteous.bdi.conditions import ordered
from courteous.bdi.display import Cycle, intention_text
from courteous.bdi.interpreter import UNEVENTFUL, Action, Event, Interpreter, Outcome, Step, make
from courteous.bdi.knowledge import Fact
from courteous.bdi.points import Act, Intention
from courteous.compiler.errors import InputError, LimitError, did_you_mean
from courteous.compiler.runtime.conversion import Compound, to_python, to_value
from courteous.compiler.runtime.values import Row, String, ValueTooLargeError
from courteous.compiler.source import Source
from courteous.compiler.syntax.clp_conditions import ConditionParser
from courteous.compiler.syntax.tree import Literal
from courteous.compiler.table import Table
from courteous.compiler.terms import is_value
from courteous.results import Answers, Conclusion

if TYPE_CHECKING:
    from courteous.bdi.library import Library

MAX_CYCLES = 1_000_000
Written = str | tuple[Any, ...]  # a literal: "neg at(2)", or ("neg at", 2)
Observations = Written | Iterable[Written] | None


class ActionError(Exception):
    """An action raises it to fail, with whatever it observed."""

    def __init__(self, observed: Observations = None) -> None:
        super().__init__(observed)
        self.observed = observed


@lru_cache(4096)
def _parse(text: str) -> tuple[str, Row]:
    parser = ConditionParser(Source(text, "<literal>"))
    literal = parser.literal()
    parser.accept(".")
    if parser.peek():
        raise parser.unexpected("the end", "give several literals as a list")
    if not is_value(literal.args):
        raise InputError("an event or an observation has only values", literal.at)
    return "neg " * literal.predicate.neg + literal.predicate.name, literal.args


def _read(literal: Written) -> tuple[str, Row]:
    if type(literal) is tuple and literal and type(literal[0]) is str:
        row = literal[1:]
        for value in row:
            if type(value) is not int or value.bit_length() > 64:
                break
        else:
            return literal[0], row
        try:
            return literal[0], tuple(map(to_value, row))
        except (ValueError, ValueTooLargeError) as error:
            raise InputError(f"in {literal[0]}: {error}") from None
    if isinstance(literal, str):
        return _parse(literal)
    if isinstance(literal, Conclusion):
        return "neg " * literal.neg + literal.name, literal.values
    if isinstance(literal, Compound):
        return _read(tuple(literal))
    raise InputError(f"{literal!r:.80} is not a literal", hint='write "at(2)" or ("at", 2)')


class Agent:
    """Its first event is `start`. It is not thread-safe, but `post` may be called from anywhere.

    An action's callable takes the action's arguments. It returns what it observed: nothing, a literal, or a list of
    them. To fail, it returns False or raises `ActionError`. `observe` is called in every cycle, after the action.
    """

    def __init__(
        self,
        library: Library,
        actions: Mapping[str, Callable[..., Any]] | None = None,
        observe: Callable[[], Observations] | None = None,
        seed: int = 0,
    ) -> None:
        self.library = library
        self._knowledge = library.knowledge
        self._actions = dict(actions or {})
        self._observe = observe
        self._slots = {("neg " * p.neg + p.name, p.arity): slot for p, slot in self._knowledge.slots.items()}
        self.choose = Random(seed).choice
        self.store = self._knowledge.store(self._knowledge.stated)
        self.events: deque[Event] = deque(filter(None, [library.plans.first_event]))
        self.intended: tuple[Intention, ...] = ()
        self._interpreter = Interpreter(library.plans, self.store, self.choose)
        for action in library.document.attempts:
            self.require(action)

    def require(self, action: Literal) -> None:
        name = action.predicate.name
        if not callable(self._actions.get(name)):
            hint = did_you_mean(name, self._actions) or f"pass `actions={{{name!r}: FUNCTION}}`"
            raise InputError(f"there is no function for the action {name}", action.at, hint)

    def post(self, event: Written) -> None:
        """Queue an event. Each cycle takes up one."""
        name, row = _read(event)
        triggered = self.library.plans.triggered
        if (name, len(row)) not in triggered:
            hint = did_you_mean(f"{name}/{len(row)}", [f"{known}/{arity}" for known, arity in triggered])
            raise InputError(f"no plan is triggered by {name}/{len(row)}", hint=hint)
        self.events.append((name, row))

    def believe(self, observed: Observations) -> None:
        """Store observations between two cycles, and drop the plans that they show achieved or impossible."""
        self._knowledge.revise(self.store, self._facts(observed))
        self.intended = self._interpreter.prune(self.intended)

    def execute(self, action: Action | None) -> Outcome:
        result: Any = None
        succeeded = True
        if action:
            name, arguments = action
            for value in arguments:
                if type(value) is tuple or type(value) is String:
                    arguments = tuple(map(to_python, arguments))
                    break
            try:
                result = self._actions[name](*arguments)
            except ActionError as failure:
                result, succeeded = failure.observed, False
        if result is None and succeeded and not self._observe:
            return UNEVENTFUL
        observed = () if type(result) is bool else self._facts(result)
        sensed = self._facts(self._observe()) if self._observe else ()
        succeeded = succeeded and result is not False
        return UNEVENTFUL if succeeded and not (observed or sensed) else make(Outcome, (succeeded, observed, sensed))

    def _facts(self, observed: Observations) -> list[Fact]:
        if observed is None:
            return []
        if type(observed) is tuple:
            alone = bool(observed) and type(observed[0]) is str
        else:
            alone = isinstance(observed, str | tuple) or not hasattr(observed, "__iter__")
        return [self._fact(observed)] if alone else [*map(self._fact, observed)]

    def _fact(self, literal: Any) -> Fact:
        name, row = _read(literal)
        slot = self._slots.get((name, len(row)))
        if slot is None:
            known = [str(predicate) for predicate in self._knowledge.slots]
            hint = did_you_mean(f"{name}/{len(row)}", known) or "declare it, as in `input at(place).`"
            if "(" in name:
                hint = "a tuple that starts with text is one literal; give several as a list"
            raise InputError(f"the agent has no beliefs about {name}/{len(row)}", hint=hint)
        return slot, self._knowledge.as_declared(slot, row) if slot in self._knowledge.typed else row

    @property
    def busy(self) -> bool:
        """Whether an event is waiting, or an intention can go on."""
        return bool(self.events) or self._interpreter.can_act(self.intended)

    def _step(self) -> Step:
        events = self.events
        step = self._interpreter.step(self.intended, events[0] if events else None, self.execute)
        if step.event:
            events.popleft()
        self.intended = step.remaining
        return step

    def step(self) -> Cycle:
        """One cycle. If an action raises anything but `ActionError`, the agent is left as it was."""
        return Cycle(self._step(), self._knowledge)

    def cycles(self) -> Iterator[Cycle]:
        """A cycle, and then more for as long as the agent is busy."""
        yield self.step()
        while self.busy:
            yield self.step()

    def run(self, max_cycles: int = MAX_CYCLES) -> None:
        """Run until a cycle finds nothing to do. After a `LimitError` it can be run further."""
        left = max_cycles
        while left > 0:
            step = self._step()
            left -= 1
            if step.chosen is None and not self.busy:
                return
            if len(step.remaining) == 1:
                point = step.remaining[0].frames[-1][0]
                if type(point) is Act and point.runs_on:
                    left -= self._run_on(point, left)
        if self.busy:
            raise still_busy(max_cycles)

    def _run_on(self, point: Act, most: int) -> int:
        """Take the cycles in which the only intention goes from one action to the next, and count them.

        While no event comes and no belief changes there is nothing to choose or to drop, so nothing is asked. The
        first action that fails or observes anything has its cycle finished by the interpreter.
        """
        ((frames, priority, favoured),) = intended = self.intended
        values, eventful, taken = frames[-1][1], False, 0
        try:
            while taken < most and point.runs_on and not self.events:
                outcome = self.execute((point.name, point.arguments(self.store, values)))
                taken += 1
                if eventful := outcome is not UNEVENTFUL or self.intended is not intended:  # it may call `believe`
                    break
                point = point.next  # type: ignore[assignment]
        finally:
            self.intended = (make(Intention, ((*frames[:-1], (point, values)), priority, favoured)),)
        if eventful:
            self.intended = self._interpreter.step(self.intended, None, lambda _: outcome).remaining
        return taken

    @property
    def beliefs(self) -> list[Conclusion]:
        """The literals that are stored. `query` also sees what the rules make of them."""
        return self._knowledge.literals(self.store)

    @property
    def intentions(self) -> list[str]:
        return [*map(intention_text, self.intended)]

    def query(self, query: str) -> Answers:
        """What the agent believes, as a plan's condition would find it."""
        names, condition = self.library.question(query)
        return Answers(names, Table(len(names), ordered(condition(self.store, ()))), Table(len(names)), [], "python")


class Simulation(Agent):
    """An agent in its declared environment. The seed also picks the initial world, the outcomes and the events."""

    def __init__(self, library: Library, seed: int = 0) -> None:
        super().__init__(library, seed=seed)
        self._environment = library.environment
        self.state = self.choose(self._environment.initial)
        self._waiting = False

    def require(self, action: Literal) -> None:
        """The environment has checked its own actions."""

    def execute(self, action: Action | None) -> Outcome:
        possible = self._environment.possibilities(self.state, action)
        self.state, outcome, event = self.choose(possible[self._waiting :] or possible)
        if event:
            self.events.append(event)
        return outcome

    @property
    def busy(self) -> bool:
        """An idle agent waits for the next event, if there can be one."""
        return super().busy or len(self._environment.possibilities(self.state, None)) > 1

    def _step(self) -> Step:
        self._waiting = not super().busy
        return super()._step()

    @property
    def world(self) -> list[Conclusion]:
        return self._environment.knowledge.literals(self.state)


def still_busy(cycles: int, hint: str = "raise the limit on cycles, or look for a plan that never ends") -> LimitError:
    return LimitError(f"the agent is still busy after {cycles:,} cycles", hint=hint)
