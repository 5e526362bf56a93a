"""Checks properties on the agent computation graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING

from courteous.bdi.attitudes import compile_attitude
from courteous.bdi.conditions import ordered
from courteous.bdi.ctl import Labelling, Model, Path, States
from courteous.bdi.graph import Graph
from courteous.bdi.knowledge import Snapshot, restore
from courteous.bdi.property_reader import read_property
from courteous.bdi.tree import Claim, Doing, Holds, Modal, Property, claims_in
from courteous.compiler.errors import InputError, diagnostic
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.runtime.values import Row, show
from courteous.compiler.syntax.tree import Var

if TYPE_CHECKING:
    from courteous.bdi.library import Library

# Without this, the intentions that the interpreter holds need not be ones that it could fulfil.
ATTEMPTS_CAN_SUCCEED = Property("attempts_can_succeed", Modal("AG", (Doing("can_succeed", None, None),)))
Atom = Callable[[Graph, Row], States]


@dataclass(frozen=True)
class Verdict:
    """It is true if the property holds in every initial situation. `path` shows why it does not, or one way it does."""

    name: str
    holds: bool
    case: str  # the values of the property's variables that `path` is for
    graph: Graph
    _explain: Callable[[], Path]

    @cached_property
    def path(self) -> Path:
        return self._explain()

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return f"<{self.heading}>"

    @property
    def heading(self) -> str:
        return f"{'holds' if self.holds else 'FAILS'}: {self.name}" + f", with {self.case}" * bool(
            self.case and not self
        )

    def lines(self) -> Iterator[str]:
        states, loop, supposed = self.path
        width = len(f"s{max(states)}")
        closed = states if loop is None else (*states, states[loop])
        deeds: list[str] = []
        for start, end in pairwise([0, *supposed, len(closed)]):
            deeds += [*map(str, self.graph.replay(closed[start:end])), self.graph.deeds(closed[end - 1])]
        for position, state in enumerate(states):
            if position in supposed:
                yield "  for all that the agent believes, it could be in:"
            if position == loop:
                yield "  then, for ever:"
            world, beliefs, *_ = self.graph.describe(state)
            yield f"    {f's{state}':{width}}  {world}; {beliefs}"
            yield f"    {'':{width}}  {deeds[position]}"
        if loop is not None:
            yield f"    and back to s{states[loop]}"

    def __str__(self) -> str:
        return "\n".join([self.heading, *(() if self else self.lines())])


def check(library: Library, texts: Sequence[str], build: Callable[[], Graph]) -> list[Verdict]:
    """The properties are compiled first, so that a mistake in one does not wait for the graph."""
    properties = [*map(read_property, texts)] or [*library.document.properties, ATTEMPTS_CAN_SUCCEED]
    compiled = [_Compiled(library, each) for each in properties]
    constraints = [_Compiled(library, each) for each in library.document.fairness]
    graph = build()
    depths = [depth for each in (*properties, *library.document.fairness) for depth in _suppositions(each.claim)]
    if depths:
        graph.add_alternatives(max(depths))
    for plan in graph.unused_plans():
        if plan not in library.plans.unused:  # those were reported as the file was read
            message = f"the plan {plan.name} never runs in the declared environment, so nothing is checked of it"
            library.settings.report(diagnostic(message, plan.at, severity="warning"))
    model = _fair_model(graph, constraints)
    return [each.verdict(model) for each in compiled]


def _fair_model(graph: Graph, constraints: Sequence[_Compiled]) -> Model:
    """A situation with no fair path is an error, since any `AF` would hold in it for want of a path to fail on."""
    model = Model(graph)
    for constraint in constraints:
        model.fair += [labelling[constraint.claimed.claim] for _, labelling in constraint.labellings(Model(graph))]
        if stuck := set(range(graph.actual)) - model.always(model.everything):
            world, beliefs, *_ = graph.describe(min(stuck))
            hint = "fairness may only rule out bad luck: name something that is always still possible"
            raise InputError(f"no path is fair from s{min(stuck)} ({world}; {beliefs})", constraint.claimed.at, hint)
    if constraints:  # where that is so only in a belief alternative, every path counts
        hopeless = model.everything - model.always(model.everything)
        model.fair = [states | hopeless for states in model.fair]
    return model


def _suppositions(claim: Claim) -> Iterator[int]:
    """For each `believes`, the rounds of alternatives whose futures it may look at. Only that much is explored."""
    for part in claims_in(claim):
        if isinstance(part, Modal) and part.operator == "believes":
            inner = claims_in(part.operands[0])
            looks_ahead = any(
                each.operator[0] in "AE" if isinstance(each, Modal) else getattr(each, "kind", "") == "can_succeed"
                for each in inner
            )
            yield looks_ahead * (1 + sum(isinstance(each, Modal) and each.operator == "believes" for each in inner))


class _Compiled:
    def __init__(self, library: Library, claimed: Property) -> None:
        self._library = library
        self.claimed = claimed
        self._given = free_variables(claimed.given)
        environment = library.environment
        cases, store = environment.query(claimed.given, (), self._given, claimed.at), environment.knowledge.store()
        found: set[Row] = set()
        for world in environment.initial:
            restore(store, world)
            found.update(cases(store, ()))
        if not found:
            raise InputError("nothing meets this property's `given` in an initial world", claimed.at)
        self._cases = ordered(found)
        self._atoms: dict[int, Atom] = {}
        seen: set[Var] = set()
        for part in claims_in(claimed.claim):
            if isinstance(part, Holds | Doing):
                own = free_variables(part.condition if isinstance(part, Holds) else part.pattern)
                for shared in (each for each in own if each in seen and each not in self._given):
                    hint = (
                        f"say what it ranges over: `given member(?{shared.name}, [1, 2, 3]):` before the claim; "
                        "or keep it to one condition, with `naf` in place of `not`"
                    )
                    raise InputError(f"?{shared.name} is in two parts of this property", shared.at, hint)
                seen.update(own)
                self._atoms[id(part)] = (
                    self._condition(part) if isinstance(part, Holds) else compile_attitude(library, part, self._given)
                )

    def _condition(self, part: Holds) -> Atom:
        library = self._library
        if part.believed:
            for unknown in library.unknown((part.condition,), library.environment.knowledge.slots.keys()):
                raise InputError(unknown.message, unknown.place, unknown.hint)
        knowledge = library.knowledge if part.believed else library.environment.knowledge
        query = knowledge.conditions.query if part.believed else library.environment.query
        condition, store = query(part.condition, self._given, (), part.at), knowledge.store()

        def states(graph: Graph, values: Row) -> States:
            @cache
            def holds(literals: Snapshot) -> bool:
                restore(store, literals)
                return bool(condition(store, values))

            situations = enumerate(graph.situations)
            return {n for n, (world, mind) in situations if holds(mind.before.beliefs if part.believed else world)}

        return states

    def _states(self, graph: Graph, values: Row, part: Holds | Doing) -> States:
        return self._atoms[id(part)](graph, values)

    def labellings(self, model: Model) -> Iterator[tuple[Row, Labelling]]:
        for values in self._cases:
            yield values, Labelling(model, partial(self._states, model.graph, values))

    def verdict(self, model: Model) -> Verdict:
        graph, claim = model.graph, self.claimed.claim
        for values, labelling in self.labellings(model):  # noqa: B007
            if failing := [state for state in graph.initial if state not in labelling[claim]]:
                break
        case = ", ".join(f"?{each.name} = {show(value)}" for each, value in zip(self._given, values, strict=True))
        explain = partial(labelling.explain, claim, (failing or graph.initial)[0])
        return Verdict(self.claimed.name, not failing, case, graph, explain)
