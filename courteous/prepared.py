"""A query that is compiled once and asked many times."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from courteous.backends.protocol import Model
from courteous.backends.python import Relations, evaluator, model_of
from courteous.backends.watchdog import watched
from courteous.compiler.errors import InputError
from courteous.compiler.kinds import ANYTHING
from courteous.compiler.limits import Limits
from courteous.compiler.passes.normalize import SENSED
from courteous.compiler.runtime.relations import StoredRelation
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table
from courteous.failures import raise_failures
from courteous.problem import Problem, with_stated
from courteous.results import Answers, read_conflicts
from courteous.situated import Sensors


class Prepared:
    """Call it with each case's facts, and a keyword for each `given` variable. Calls share nothing that changes."""

    def __init__(self, problem: Problem, given: Sequence[str] = ()) -> None:
        (self._query,) = problem.queries
        self._given = [name.removeprefix("?") for name in given]
        inputs = dict(problem.inputs)
        if self._query.parameters:
            inputs[self._query.parameters] = (ANYTHING,) * len(given)
        self._program = program = problem.program([self._query.predicate], inputs=inputs, for_reading=False)
        self._evaluate = evaluator(program)
        self._limits = problem.settings.limits
        self._fixed = [StoredRelation(table.rows) for table in program.facts.values()]
        self.inputs = [
            p if p == self._query.parameters else p._replace(role="") for p in program.inputs if p.role != SENSED
        ]
        self._sensors = problem.sensors if program.demands else None
        self._read = problem.schema.case_reader(problem.inputs, self.inputs, self._query)
        self._answer = (
            program.results.index(self._query.predicate) if self._query.predicate in program.results else None
        )
        self._reports = [n for n, predicate in enumerate(program.results) if n != self._answer]
        self._always_conflicts = not program.ties.keys().isdisjoint(program.facts)
        self._nothing = Table(self._query.predicate.arity)

    def __call__(self, facts: Mapping[str, Any] | None = None, /, **values: Any) -> Answers:
        if len(values) != len(self._given) or (values and values.keys() != set(self._given)):
            hint = "pass the facts first, without a keyword" * ("facts" in values)
            raise InputError(f"this query takes values for {', '.join(self._given) or 'no variables'}", hint=hint)
        if type(facts) is not dict and not isinstance(facts, Mapping | None):
            raise InputError("the facts of a call must map predicates' names to rows")
        return self.ask(self._read(facts or {}, [values[name] for name in self._given] if values else ()))

    def ask(self, relations: Sequence[Collection[Row]], limits: Limits | None = None) -> Answers:
        """Answer from rows that are known to be good: one collection for each of `inputs`."""
        if self._sensors:
            true, undefined = self._with_sensors(self._sensors, relations)
        else:
            true, undefined = watched(limits or self._limits, self._evaluate, *self._fixed, *relations)
        conflicts = []
        troubled = self._always_conflicts
        for number in self._reports:
            if true[number] or undefined[number]:
                troubled = True
        if troubled:
            model = model_of(self._program, true, undefined)
            raise_failures(self._program, model)
            conflicts = read_conflicts(self._program.ties, with_stated(self._program, model).true)
        found = doubtful = self._nothing
        if self._answer is not None:
            found = Table(found.arity, true[self._answer])
            if undefined[self._answer]:
                doubtful = Table(found.arity, undefined[self._answer])
        return Answers(self._query.variables, found, doubtful, conflicts, "python")

    def _with_sensors(self, sensors: Sensors, relations: Relations) -> list[Relations]:
        def run(sensed: Mapping[Predicate, Table]) -> Model:
            rows = (*self._fixed, *relations, *(table.rows for table in sensed.values()))
            return model_of(self._program, *watched(self._limits, self._evaluate, *rows))

        model = sensors.run(self._program, {}, self._limits, run)
        return [[part[p].rows if p in part else () for p in self._program.results] for part in model]
