"""Rules with their facts, ready to be compiled for an engine and run."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from courteous.backends import registry, selection
from courteous.backends.protocol import Backend, Model
from courteous.backends.watchdog import watched
from courteous.compiler.errors import InputError, UnsupportedError, did_you_mean
from courteous.compiler.kinds import Kind
from courteous.compiler.pipeline import Compiler, Request, refuse_errors
from courteous.compiler.program import Program
from courteous.compiler.syntax.build import claim
from courteous.compiler.syntax.tree import Formula, Predicate, Rule
from courteous.compiler.table import Table
from courteous.failures import raise_failures
from courteous.queries import Query, read_query
from courteous.results import Answers, Conclusions, read_conflicts
from courteous.settings import Settings
from courteous.situated import Callables, Effectors, Readings, Sensors, bind
from courteous.tables import Facts, Schema, load_tables, split_facts


class Solution(NamedTuple):
    program: Program
    model: Model  # it includes the outputs that are plain facts
    engine: str


class Problem:
    """Reading the facts and checking the rules against them happens once, here, however many runs follow.

    With `open_inputs`, predicates that nothing supplies are not missing: their rows come later.
    """

    def __init__(
        self,
        compiler: Compiler,
        facts: Facts,
        settings: Settings,
        queries: Iterable[str | Formula] = (),
        given: Sequence[str] = (),
        open_inputs: bool = False,
    ) -> None:
        self.settings = settings
        with settings.phase("reading facts"):
            statements, sources = split_facts(facts)
            if settings.engine == "auto":
                selection.warm_up(sum(source.size for source in sources))
            if statements:
                compiler = Compiler(compiler.survey.ruleset + statements)
            self.queries: list[Query] = [read_query(query, compiler.survey, given) for query in queries]
            rules = [query.rule for query in self.queries]
            self.schema = Schema(compiler.survey, rules)
            self.tables: dict[Predicate, Table] = load_tables(sources, self.schema, settings, open_inputs)
        with settings.phase("checking"):
            if claimed := self.schema.builtins_named(self.tables):
                compiler = Compiler(claim(compiler.survey.ruleset, claimed))
                self.queries = [query._replace(rule=claim(query.rule, claimed)) for query in self.queries]
                rules = [query.rule for query in self.queries]
            sensed = bind(settings.sensors, compiler.survey.declared("sensor"), "sensor")
            if sensed:  # what stands in for a sensor must not add to it
                self.tables = {predicate: table for predicate, table in self.tables.items() if predicate not in sensed}
                compiler = _without_facts(compiler, sensed.keys() & compiler.survey.facts.keys())
            self.compiler = compiler
            self.inputs: dict[Predicate, tuple[Kind, ...]] = self.schema.open_inputs(self.tables) if open_inputs else {}
            supplied = {*self.tables, *self.inputs}
            self.sensors = Sensors(self.schema, settings.sensors, [*self.tables, *compiler.survey.facts])
            self.readings: Readings = {}  # kept, so that no sensor is asked the same thing twice
            self.findings = watched(settings.limits, compiler.findings, supplied)
            self.findings += compiler.query_findings(rules, supplied)

    def report_findings(self) -> None:
        """Pass the warnings on, and raise the errors."""
        for finding in self.findings:
            if finding.severity != "error":
                self.settings.report(finding)
        refuse_errors(self.findings)

    def report_loose_inputs(self) -> None:
        """Warn of the open inputs that are probably misspelt names."""
        rules = [query.rule for query in self.queries]
        self.findings = self.compiler.loose_findings(rules, self.tables.keys(), self.inputs.keys())
        self.report_findings()

    def outputs(self, show: Iterable[str] = (), everything: bool = False) -> frozenset[Predicate]:
        survey = self.compiler.survey
        names = {show} if isinstance(show, str) else set(show)
        if not (names or everything):
            return survey.shown | {p for p in self.tables if p.complement in survey.derived}
        known = {*survey.concluded, *self.tables, *self.inputs}
        known -= self.compiler.normalized.on_demand.keys() - self.sensors.declared.keys()  # only a cache of calls
        if not names:
            return frozenset(known)
        found = frozenset(predicate for predicate in known if predicate.name in names)
        for name in sorted(names - {predicate.name for predicate in found}):
            hint = did_you_mean(name, (predicate.name for predicate in known))
            raise InputError(f"cannot show {name}: no rule, fact or table has that predicate", hint=hint)
        return found

    def standalone(self, outputs: frozenset[Predicate], backend: Backend | None) -> Program:
        """The program to emit, with what it should check of the rows that it is given."""
        program = self.program(outputs, backend)
        for sensor in program.demands.values() if backend else ():
            if sensor in self.sensors.unbound or sensor in self.sensors.bound:
                hint = "declare it with `input` instead, or supply a table for it"
                at = self.sensors.declared[sensor].at
                raise UnsupportedError(f"a program that stands alone cannot call the sensor {sensor}", at, hint)
        shapes = {predicate: self.schema.shape(predicate) for predicate in self.inputs}
        counted = frozenset(predicate for predicate, shape in shapes.items() if shape.counted)
        expected = {predicate: tuple(field.expects for field in shape.fields) for predicate, shape in shapes.items()}
        return replace(program, counted=counted, expected=expected)

    def program(
        self,
        outputs: Iterable[Predicate],
        backend: Backend | None = None,
        inputs: Mapping[Predicate, tuple[Kind, ...]] | None = None,
        for_reading: bool = True,
    ) -> Program:
        request = Request(
            frozenset(outputs),
            tuple(query.rule for query in self.queries),
            self.tables,
            self.inputs if inputs is None else inputs,
            self.settings.optimize,
            backend is not None and backend.prefers_ranks,
            for_reading,
        )
        with self.settings.phase("compiling"):
            return watched(self.settings.limits, self.compiler.program, request)

    def solve(self, outputs: Collection[Predicate], engine: str | Backend | None = None) -> Solution:
        engine = engine or self.settings.engine
        compiled: dict[bool, Program] = {}

        def program_for(backend: Backend) -> Program:
            if backend.prefers_ranks not in compiled:
                compiled[backend.prefers_ranks] = self.program(outputs, backend, for_reading=False)
            return compiled[backend.prefers_ranks]

        *hopeful, sure = selection.candidates(self.tables, program_for) if engine == "auto" else [engine]
        why = ""
        for backend in map(registry.backend, hopeful):
            try:
                return self._solve_on(backend, program_for(backend), why)
            except UnsupportedError as refusal:
                why = f", as {refusal.message}"
        return self._solve_on(registry.backend(sure), program_for(registry.backend(sure)), why)

    def _solve_on(self, backend: Backend, program: Program, why: str) -> Solution:
        def run(sensed: Mapping[Predicate, Table]) -> Model:
            inputs = {predicate: kinds for predicate, kinds in program.inputs.items() if predicate not in sensed}
            with self.settings.phase(f"running on {backend.name}{why}"):
                return backend.run(
                    replace(program, facts={**program.facts, **sensed}, inputs=inputs), self.settings.limits
                )

        model = self.sensors.run(program, self.readings, self.settings.limits, run) if program.demands else run({})
        raise_failures(program, model)
        return Solution(program, with_stated(program, model), backend.name)

    def conclusions(
        self, outputs: frozenset[Predicate], engine: str | Backend | None = None, effectors: Callables | None = None
    ) -> Conclusions:
        """This alone fires effectors, and only those that it is given."""
        actions = Effectors(self.compiler.survey.declared("effector"), effectors)
        program, model, name = self.solve(outputs.union(actions.bound, self._opposed_facts(outputs)), engine)
        true, undefined = ({p: table for p, table in part.items() if p in outputs} for part in model)
        conflicts = read_conflicts(program.ties, model.true)
        actions.fire(model.true)
        return Conclusions(true, undefined, outputs, conflicts, name, self.schema.names_of)

    def _opposed_facts(self, outputs: frozenset[Predicate]) -> list[Predicate]:
        """A run of the whole ruleset leaves plain facts out, but not their conflicts."""
        survey = self.compiler.survey
        if not (outputs >= survey.derived and outputs >= survey.shown):  # the first is quicker
            return []
        stated = {*survey.facts, *self.tables}
        return [predicate for predicate in stated if predicate in survey.in_mutexes or predicate.complement in stated]

    def answers(self, query: Query, engine: str | Backend | None = None) -> Answers:
        program, model, name = self.solve([query.predicate], engine)
        true, undefined = (part.get(query.predicate) or Table(query.predicate.arity) for part in model)
        return Answers(query.variables, true, undefined, read_conflicts(program.ties, model.true), name)


def _without_facts(compiler: Compiler, predicates: Collection[Predicate]) -> Compiler:
    if not predicates:
        return compiler
    trimmed = (
        replace(each, heads=tuple(h for h in each.heads if h.predicate not in predicates))
        if type(each) is Rule
        else each
        for each in compiler.survey.ruleset
    )
    return Compiler(tuple(each for each in trimmed if type(each) is not Rule or each.heads))


def with_stated(program: Program, model: Model) -> Model:
    """The model, and the results that needed no engine."""
    stated = {p: table.distinct() for p, table in program.facts.items() if p in program.outputs or p in program.ties}
    return Model({**stated, **model.true}, model.undefined)
