"""The part of an application's rules that some predicates need, compiled once and run on each turn."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from courteous.backends.protocol import Model
from courteous.backends.python import evaluator, model_of
from courteous.backends.watchdog import watched
from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.analysis.strata import Stratum, dependencies, strata
from courteous.compiler.passes.order_steps import Planner
from courteous.compiler.program import Program
from courteous.compiler.runtime.relations import StoredRelation
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table
from courteous.dialog.worlds import Relations, certain
from courteous.failures import raise_failures
from courteous.problem import Problem, with_stated
from courteous.situated import Readings, Sensors

Inputs = Mapping[Predicate, Collection[Row]]


def _varying(program: Program) -> list[Stratum]:
    """The strata that differ from one conversation to another."""
    graph, varying, layers = dependencies(program.clauses), set(program.inputs), []
    for layer in strata(program):
        if any(not varying.isdisjoint(graph[p]) for p in layer.predicates):
            varying.update(layer.predicates)
            layers.append(layer)
    return layers


def _answers_first(program: Program) -> Program:
    """The compiler takes an input for a table. Here each has one row at most, so joins start from those."""
    planner = Planner(program)
    planner.sizes |= dict.fromkeys([*program.inputs, *(p for layer in _varying(program) for p in layer.predicates)], 1)
    return program.with_clauses(map(planner.plan, program.clauses))


class Goal:
    def __init__(self, problem: Problem, sensors: Sensors, outputs: Iterable[Predicate]) -> None:
        self.program = program = _answers_first(problem.program(outputs))
        self.sensors = sensors
        self.limits = problem.settings.limits
        self.graph = dependencies(program.clauses)
        # The compiler renames an input that rules also conclude.
        self.homes = {p._replace(role=""): p for p in program.inputs if p._replace(role="") in problem.inputs}
        self._varying = _varying(program)
        self._evaluate = evaluator(program)
        self._facts = [StoredRelation(table.rows) for table in program.facts.values()]

    def run(self, inputs: Inputs, readings: Readings, sense: bool = True, strict: bool = True) -> Model:
        """Without `sense`, sensors have only the readings so far. Unless `strict`, a failed computation is false."""
        program = self.program
        given = {self.homes[p]: rows for p, rows in inputs.items() if p in self.homes}

        def once(sensed: Mapping[Predicate, Table]) -> Model:
            rows = (sensed[p].rows if p in sensed else given.get(p, ()) for p in program.inputs)
            model = model_of(program, *watched(self.limits, self._evaluate, *self._facts, *rows))
            return (
                model
                if sense
                else Model(*({p: t for p, t in part.items() if p not in program.demands} for part in model))
            )

        model = self.sensors.run(program, readings, self.limits, once)
        if strict:
            raise_failures(program, model)
        return with_stated(program, model)

    def layers(self, goals: Iterable[Predicate]) -> list[Stratum]:
        """The strata that the goals need and that differ from one conversation to another."""
        needed = reachable(self.graph, goals)
        return [layer for layer in self._varying if layer.predicates[0] in needed]

    @cached_property
    def fixed(self) -> tuple[Relations, Relations]:
        """The true rows, and those that are not false, of all that is the same in every conversation."""
        varying = {p for layer in self._varying for p in layer.predicates}
        clauses = tuple(clause for clause in self.program.clauses if clause.head.predicate not in varying)
        outputs = frozenset(clause.head.predicate for clause in clauses)
        program = replace(self.program, clauses=clauses, outputs=outputs, inputs={})
        model = model_of(program, *watched(self.limits, evaluator(program), *self._facts))
        true = {p: certain(table.rows) for p, table in (*program.facts.items(), *model.true.items())}
        doubtful = {p: certain([*true.get(p, ()), *table.rows]) for p, table in model.undefined.items()}
        return true, true | doubtful
