"""A question's shape, compiled against the knowledge that it needs."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from courteous.agent.files import LocatedTable
from courteous.agent.influence import Influence, Trace
from courteous.agent.layers import Entry, Layer
from courteous.agent.privacy import merge
from courteous.agent.relations import FEW_ROWS
from courteous.agent.scope import Slice
from courteous.agent.shapes import Shape, parameter
from courteous.compiler.errors import InputError
from courteous.compiler.kinds import ANYTHING
from courteous.compiler.limits import Limits
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.pipeline import Compiler, Request, refuse_errors
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Formula, Literal, Predicate, Rule, Var
from courteous.compiler.syntax.walk import find
from courteous.compiler.table import Table
from courteous.prepared import Prepared
from courteous.problem import Problem
from courteous.results import Answers
from courteous.settings import Settings

Relations = list[Collection[Row]]


class Basis:
    """A slice as one ruleset."""

    def __init__(self, part: Slice) -> None:
        self.slice = part
        self.ruleset, self.feeds = merge(part)
        self.compiler = Compiler(self.ruleset)
        self.inputs = {predicate: (ANYTHING,) * predicate.arity for predicate in self.feeds}

    def check(self, entries: Sequence[Entry]) -> None:
        """Raise what is wrong with new statements, alone or together with the rest."""
        refuse_errors(self.compiler.findings(self.feeds.keys()))
        heads = {head.predicate for entry in entries for rule in find(Rule, entry.statement) for head in rule.heads}
        used = {literal.predicate for entry in entries for literal in find(Literal, entry.statement)}
        self.compiler.theory(Request(frozenset(heads | used), inputs=self.inputs))

    @cached_property
    def _concluded(self) -> set[Predicate]:
        part = self.slice
        survey = Compiler(part.statements).survey
        stored = {source.predicate for source in part.sources}
        return survey.concluded | survey.in_mutexes | {predicate.complement for predicate in survey.concluded | stored}

    def is_plain(self, predicate: Predicate) -> bool:
        """Whether what holds of it is exactly what is stored."""
        return predicate not in self._concluded

    def tables(self, layers: Sequence[Layer]) -> dict[Predicate, Table]:
        """Copies, which later messages do not change."""
        return {
            predicate: LocatedTable(
                source.predicate, list(layers[source.layer].relations[source.predicate]), self.slice.files
            )
            for predicate, source in self.feeds.items()
        }

    def problem(self, settings: Settings, formula: Formula, given: Sequence[str] = ()) -> Problem:
        """Its tables are set afterwards: passed as facts, one named like a built-in would take it from our rules."""
        problem = Problem(self.compiler, None, settings, [formula], given, open_inputs=True)
        problem.inputs = {}
        return problem


class Plan:
    """`absent` are the declared inputs that only a table can supply."""

    def __init__(self, basis: Basis, shape: Shape, settings: Settings, absent: Collection[Predicate]) -> None:
        self.basis, self.shape, self._settings = basis, shape, settings
        self._given = [parameter(number).name for number in range(shape.parameters)]
        problem = basis.problem(settings, shape.formula, self._given)
        problem.inputs = {each: (ANYTHING,) * each.arity for each in absent} | basis.inputs
        self.prepared = Prepared(problem, self._given)
        self._sources = [basis.feeds.get(predicate) for predicate in self.prepared.inputs]
        self.reads = {source.predicate for source in self._sources if source}
        # Whether its last run took more than a moment. The first may have large tables to index.
        self.is_slow = any(len(basis.slice.files.layer.relations.get(each, ())) > FEW_ROWS for each in self.reads)
        for predicate in self.prepared.inputs:
            if predicate in absent and predicate not in basis.feeds:
                hint = (
                    f'a JSON request can give its rows in "facts"; or the operator can give --facts a table, '
                    f"even an empty one, or allow --open {predicate.name}"
                )
                raise InputError(f"the input {predicate} is not supplied", hint=hint)

    @cached_property
    def variables(self) -> list[Var]:
        """The parameters, and then the variables that an answer fills in."""
        given = [*map(parameter, range(self.shape.parameters))]
        return given + [each for each in free_variables(self.shape.formula) if each not in given]

    @cached_property
    def influence(self) -> Influence:
        return Influence(self.basis.ruleset, self.shape.formula, self.variables)

    @cached_property
    def traces(self) -> dict[Predicate, set[Trace]]:
        """For each stored relation that it reads, how a changed row bears on `variables`."""
        influence, feeds = self.influence, self.basis.feeds.items()
        return {read: influence.traces(name for name, each in feeds if each.predicate == read) for read in self.reads}

    def relations(self, layers: Sequence[Layer], values: Row) -> Relations:
        return [layers[each.layer].relations[each.predicate] if each else (values,) for each in self._sources]

    def run_on_engine(self, tables: dict[Predicate, Table], values: Row, limits: Limits) -> Answers:
        problem = self.basis.problem(replace(self._settings, timeout=limits.timeout), self.shape.formula, self._given)
        (query,) = problem.queries
        problem.tables = tables | ({query.parameters: Table(len(values), [values])} if query.parameters else {})
        return problem.answers(query)
