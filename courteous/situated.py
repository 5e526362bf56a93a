"""Sensors and effectors: the host program's callables, bound to predicates that a ruleset declares.

No engine calls a sensor. A run reports which inputs it needs, the sensors are called here, and the run is repeated
with their answers until it needs no more. So sensors work on every engine, and never in a worker process.
"""

from collections.abc import Callable, Iterable, Mapping
from inspect import isawaitable, iscoroutinefunction
from time import monotonic
from typing import Any

from courteous.backends.protocol import Model
from courteous.backends.watchdog import out_of_time
from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.analysis.strata import dependencies
from courteous.compiler.errors import CourteousError, InputError, did_you_mean
from courteous.compiler.kinds import DECLARED, of_value
from courteous.compiler.limits import Limits
from courteous.compiler.passes.normalize import SENSED
from courteous.compiler.program import Program
from courteous.compiler.runtime.conversion import to_python
from courteous.compiler.runtime.values import Row, show
from courteous.compiler.syntax.tree import Declaration, Predicate
from courteous.compiler.table import Table
from courteous.results import Conclusion, Literals
from courteous.tables import Schema

Callables = Mapping[str, Callable[..., Any]]
Readings = dict[Predicate, dict[Row, list[Row]]]  # for each sensor, the rows that it gave for each input


class HostError(CourteousError):
    """A sensor or an effector raised the exception that is this one's `__cause__`."""


def bind(
    callables: Callables, declared: Mapping[Predicate, Declaration], kind: str
) -> dict[Predicate, Callable[..., Any]]:
    names = {predicate.name for predicate in declared}
    for name in callables.keys() - names:
        hint = did_you_mean(name, names) or f"declare it: `{kind} {show(name)}(...).`"
        raise InputError(f"the rules declare no {kind} {name}", hint=hint)
    for name, function in callables.items():
        if not callable(function) or iscoroutinefunction(function):
            raise InputError(f"the {kind} {name} must be a function, and not an `async` one")
    return {predicate: callables[predicate.name] for predicate in declared if predicate.name in callables}


class Sensors:
    """`standing_in` are the predicates that have facts or a table, which serve where there is no callable."""

    def __init__(self, schema: Schema, callables: Callables, standing_in: Iterable[Predicate]) -> None:
        self.declared = schema.survey.declared("sensor")
        self.bound = bind(callables, self.declared, "sensor")
        self.unbound = self.declared.keys() - self.bound.keys() - set(standing_in)
        self.readers = {predicate: schema.case_reader([predicate], [predicate], None) for predicate in self.bound}

    def run(
        self, program: Program, readings: Readings, limits: Limits, run: Callable[[dict[Predicate, Table]], Model]
    ) -> Model:
        """Call `run` with the sensed rows until they are all there. It must not raise the program's failures."""
        deadline = monotonic() + limits.timeout
        graph = dependencies(program.clauses)
        for sensor in self.unbound.intersection(program.demands.values()):
            hint = f"pass sensors={{{sensor.name!r}: FUNCTION}} from Python, or supply facts for it"
            raise InputError(f"nothing is bound to the sensor {sensor}", self.declared[sensor].at, hint)
        while True:
            model = run({p: self.table(p._replace(role=""), readings) for p in program.inputs if p.role == SENSED})
            pending = {
                demand: self._unasked(demand, sensor, model, readings) for demand, sensor in program.demands.items()
            }
            pending = {demand: rows for demand, rows in pending.items() if rows}
            if not pending:
                return model
            # What one sensor says may spare another its calls, so those that wait on no other go first.
            below = {demand: reachable(graph, [demand]) for demand in pending}
            for demand, rows in pending.items():
                if all(demand in below[other] for other in pending if other in below[demand]):
                    sensor = program.demands[demand]
                    for row in sorted(set(rows) - readings.get(sensor, {}).keys(), key=str):
                        if monotonic() > deadline:
                            raise out_of_time(limits)
                        readings.setdefault(sensor, {})[row] = self._call(sensor, row)

    def _unasked(self, demand: Predicate, sensor: Predicate, model: Model, readings: Readings) -> list[Row]:
        if sensor not in self.bound:
            return []
        asked = readings.get(sensor, {})
        return [row for part in model if demand in part for row in part[demand].rows if row not in asked]

    @staticmethod
    def table(sensor: Predicate, readings: Readings) -> Table:
        return Table(sensor.arity, [row for rows in readings.get(sensor, {}).values() for row in rows])

    def _call(self, sensor: Predicate, given: Row) -> list[Row]:
        declaration = self.declared[sensor]
        inputs = dict(zip((c.name for c in declaration.columns if c.bound), given, strict=True))
        outputs = [column.name for column in declaration.columns if not column.bound]
        asked = f"the sensor {Conclusion(sensor, given)}"
        try:
            result = self.bound[sensor](*map(to_python, given))
            answers = _as_rows(result, outputs)
        except Exception as error:
            raise HostError(f"{asked} raised {error!r}", declaration.at) from error
        if not outputs and result not in (True, False, None):
            raise InputError(f"{asked} must give True or False, not a {type(result).__name__}", declaration.at)
        if any(not isinstance(answer, Mapping) or answer.keys() != set(outputs) for answer in answers):
            raise InputError(f"{asked} must give a value for each of: {', '.join(outputs)}", declaration.at)
        rows = [
            tuple(to_python(inputs[c.name]) if c.bound else answer[c.name] for c in declaration.columns)
            for answer in answers
        ]
        (read,) = self.readers[sensor]({sensor.name: rows}, ())
        return [
            tuple(inputs[c.name] if c.bound else value for c, value in zip(declaration.columns, row, strict=True))
            for row in read
        ]


def _as_rows(result: Any, columns: list[str]) -> list[Any]:
    """A sensor gives None, one row or several. A row is a tuple, a dict, or for one column the bare value."""
    if not columns or result is None:
        return [{}] * bool(result)
    several = isinstance(result, Iterable) and not isinstance(result, str | bytes | tuple | Mapping)
    rows = [row if isinstance(row, tuple | Mapping) else (row,) for row in (result if several else [result])]
    return [
        dict(zip(columns, row, strict=True)) if isinstance(row, tuple) and len(row) == len(columns) else row
        for row in rows
    ]


class Effectors:
    def __init__(self, declared: Mapping[Predicate, Declaration], callables: Callables | None) -> None:
        self.declared = declared
        self.bound = bind(callables or {}, declared, "effector")
        for predicate in () if callables is None else declared.keys() - self.bound.keys():
            raise InputError(f"nothing is bound to the effector {predicate}", declared[predicate].at)

    def fire(self, true: Mapping[Predicate, Table]) -> None:
        """Once for each true conclusion, in sorted order."""
        actions = list(Literals({p: true[p] for p in self.bound if p in true}))
        for action in actions:
            for column, value in zip(self.declared[action.predicate].columns, action.values, strict=True):
                if not of_value(value).within(DECLARED[column.type].sorts):
                    message = f"the {column.name} of {action} is not a {column.type}, so no effector fires"
                    raise InputError(message, self.declared[action.predicate].at)
        for fired, action in enumerate(actions):
            try:
                if isawaitable(self.bound[action.predicate](*action.args)):
                    raise TypeError("nothing awaits an effector's result")
            except Exception as error:
                message = f"the effector {action} raised {error!r}; {fired} had fired before it, and no more will"
                raise HostError(message, self.declared[action.predicate].at) from error
