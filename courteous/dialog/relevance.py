"""Finds the unanswered fields that can still change an outcome.

In a world, each unanswered field in turn takes the value that rules infer for it, or else any value that the profile
allows. A field matters if two worlds that differ only in its answer differ in outcome. If none does, every world has
the same outcome, because any world can be turned into any other one answer at a time.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from courteous.backends.protocol import Model
from courteous.backends.watchdog import watched
from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.analysis.strata import dependencies
from courteous.compiler.runtime.values import Row, Value
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table
from courteous.dialog.forms import Field
from courteous.dialog.goals import Goal, Inputs
from courteous.dialog.unknowns import Unknowns, leaves, unknowns_in
from courteous.dialog.wiring import reverse
from courteous.dialog.worlds import EMPTY, Doubt, Relation, Relations, TooComplexError, Worlds, certain
from courteous.situated import Readings
from courteous.verify.policies.domain import DATE, NUMBER, SYMBOL, Scalar
from courteous.verify.terms import Bool, both, divide, either, every, iff, negate, some, unknown

REFUSE = Predicate("refuse", 1)
_COMPARISONS = {">=": "greaterThanOrEqual", ">": "greaterThan", "<=": "lessThanOrEqual", "<": "lessThan"}


class Question(NamedTuple):
    """A compiled outcome, and the fields that it depends on, each after those that its default reads."""

    goal: Goal
    outcome: frozenset[Predicate]
    fields: tuple[Field, ...]


class Prospects:
    """What may still come of a question. A sensor is called only for what every world asks of it."""

    def __init__(self, question: Question, inputs: Inputs, readings: Readings) -> None:
        self.goal, self.outcome, fields = question
        self.inputs = inputs
        self.readings = readings
        self.unanswered = [field for field in fields if not inputs.get(field.said)]
        self._domain = Unknowns()
        self._answers = {field: self._any_answer(field, "first") for field in self.unanswered}
        self._sensed: Relations = {}
        self._worlds = Worlds(self._domain, {}, {})
        self._too_complex = False
        try:
            self.goal.sensors.run(self.goal.program, readings, self.goal.limits, self._sense)
        except TooComplexError:
            self._worlds, self._too_complex = Worlds(self._domain, {}, {}), True

    def _any_answer(self, field: Field, world: str) -> Scalar:
        domain, dense = self._domain, field.type == "number" and field.places is None
        steps = unknown((world, field.predicate), "Real" if dense else "Int")
        tag = {"number": NUMBER, "date": DATE}.get(field.type, SYMBOL)
        answer = Scalar(tag, divide(steps, 10**field.places) if field.places else steps)
        for order, bound in field.bounds:
            domain.state(domain.apply(_COMPARISONS[order], (answer, bound))[0])
        if field.choices:
            domain.state(some(domain.same(answer, choice) for choice in field.choices))
        return answer

    def _evaluate(self, given: Relations, goals: Iterable[Predicate]) -> Worlds:
        true, possible = self.goal.fixed
        homed = {self.goal.homes[p]: rows for p, rows in given.items() if p in self.goal.homes} | self._sensed
        worlds = Worlds(self._domain, true | homed, possible | homed)
        watched(self.goal.limits, worlds.run, self.goal.program, self.goal.layers(goals))
        return worlds

    def _complete(self, answers: Mapping[Field, Any]) -> Relations:
        """The inputs, with an answer for each field wherever rules infer none."""
        given = {p: certain(rows) for p, rows in self.inputs.items()}
        for field in self.unanswered:
            inferred: Bool = False
            if field.predicate in self.goal.program.outputs:
                inferred = some(self._evaluate(given, [field.predicate]).true.get(field.predicate, EMPTY).values())
            if inferred is not True:
                given[field.said] = Relation([((answers[field],), negate(inferred))])
        return given

    def _sense(self, sensed: Mapping[Predicate, Table]) -> Model:
        program = self.goal.program
        self._sensed = {p: certain(table.rows) for p, table in sensed.items()}
        worlds = self._worlds = self._evaluate(self._complete(self._answers), program.results)
        sure = {}
        for demand, sensor in program.demands.items():
            rows = worlds.possible.get(demand, EMPTY) if sensor in self.goal.sensors.bound else EMPTY
            unread = [(row, when) for row, when in rows.items() if row not in self.readings.get(sensor, ())]
            sure[demand] = Table(demand.arity, [each[0] for each in unread if not unknowns_in(each)])
            worlds.doubts += [Doubt(demand, when, (row, when)) for row, when in unread if unknowns_in((row, when))]
        return Model({demand: rows for demand, rows in sure.items() if not self._in_doubt(demand)}, {})

    def _in_doubt(self, predicate: Predicate) -> bool:
        """Whether an opaque step may have left out something that it depends on."""
        below = reachable(self.goal.graph, self.goal.graph.get(predicate, ())) if self._worlds.doubts else ()
        return self._domain.can(some(doubt.when for doubt in self._worlds.doubts if doubt.predicate in below))

    def _doubts_of_outcome(self) -> list[Doubt]:
        """Those that the outcome may depend on. What only another task's rules read is no reason to ask."""
        program, worlds = self.goal.program, self._worlds
        doubts = [doubt for doubt in worlds.doubts if self._domain.can(doubt.when)]
        if not doubts:
            return []
        doubted = reachable(reverse(self.goal.graph), [*(doubt.predicate for doubt in doubts), *self._sensed])
        try:
            live = [c for c in program.clauses if c.head.predicate in doubted and worlds.may_fire(c, doubted)]
        except TooComplexError:
            return doubts
        read = reachable(dependencies(live), [*self.outcome, *program.failures])
        return [doubt for doubt in doubts if doubt.predicate in read]

    def _sure_rows(self, predicate: Predicate) -> list[Row]:
        rows = self._worlds.true.get(predicate, EMPTY)
        sure = [row for row, when in rows.items() if not unknowns_in(row) and not self._domain.can(negate(when))]
        return [] if sure and self._in_doubt(predicate) else sure

    def inferred(self, field: Field) -> Value | None:
        """The value that rules give a field whatever is answered next."""
        return next((row[0] for row in self._sure_rows(field.predicate)), None)

    @cached_property
    def refusals(self) -> list[Row]:
        """Those that hold in every world."""
        return self._sure_rows(REFUSE)

    def wanted(self) -> Iterator[Field]:
        """The fields that matter, in the order in which to ask for them."""
        if self._too_complex:
            true = self.goal.run(self.inputs, self.readings, sense=False, strict=False).true
            yield from [field for field in self.unanswered if field.predicate not in true] or self.unanswered
        elif self.unanswered and not self.refusals:
            opaque = leaves(unknowns_in(tuple(doubt.values for doubt in self._doubts_of_outcome())))
            others = {field: self._any_answer(field, "second") for field in self.unanswered}
            difference = self._difference(self._evaluate(self._complete(others), self.goal.program.results))
            same = {field: self._domain.same(self._answers[field], others[field]) for field in others}
            read = leaves([difference])
            for field, answer in self._answers.items():
                variable = leaves([answer.value])
                rest = every(equal for other, equal in same.items() if other is not field)
                if variable <= opaque or (variable <= read and self._domain.can(both(difference, rest))):
                    yield field

    def examples(self) -> dict[Field, Value]:
        """Answers that make one world, which stands for all once nothing is wanted."""
        given = self._complete({field: field.example for field in self.unanswered})
        return {field: field.example for field in self.unanswered if field.said in given}

    def _difference(self, second: Worlds) -> Bool:
        """That the first world's outcome has something that the second's lacks. The two can swap, so that will do."""
        first, failures = self._worlds, self.goal.program.failures

        def lost(predicate: Predicate) -> Bool:
            mine, theirs = (worlds.true.get(predicate, EMPTY) for worlds in (first, second))
            return some(
                both(
                    when, negate(some(both(theirs[other], self._domain.same(row, other)) for other in theirs.near(row)))
                )
                for row, when in mine.items()
            )

        fails = [some(w for p in failures for w in each.possible.get(p, EMPTY).values()) for each in (first, second)]
        refused = some(when for each in (first, second) for when in each.true.get(REFUSE, EMPTY).values())
        results = both(negate(refused), some(map(lost, self.outcome - {REFUSE})))
        return either(negate(iff(*fails)), both(negate(fails[0]), either(lost(REFUSE), results)))
