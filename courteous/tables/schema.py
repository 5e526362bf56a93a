"""What the rules expect of the tables that they read."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.kinds import ANYTHING, DECLARED, Kind
from courteous.compiler.runtime.conversion import to_value
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import OVERRIDES, Literal, Predicate, Rule
from courteous.compiler.syntax.walk import find
from courteous.queries import Query

CaseReader = Callable[[Mapping[str, Any], Sequence[Any]], list[Collection[Row]]]


class Schema:
    def __init__(self, survey: Survey, queries: Sequence[Rule] = ()) -> None:
        self.survey = survey
        self.queries = queries
        self.declared = survey.declared("input")

    @cached_property
    def used(self) -> dict[Predicate, Literal]:
        asked = {use.predicate: use for use in find(Literal, tuple(query.body for query in self.queries))}
        return {predicate: use for predicate, use in (asked | self.survey.used).items() if not predicate.role}

    def names_of(self, predicate: Predicate) -> tuple[str, ...]:
        return tuple(f"arg{number + 1}" for number in range(predicate.arity))

    def builtins_named(self, tables: Iterable[Predicate]) -> set[Predicate]:
        """The tables that take a built-in's name for themselves."""
        spellings = {name for builtin in BUILTINS.values() for name in (builtin.name, builtin.kif)}
        return {predicate for predicate in tables if predicate.name in spellings}

    def open_inputs(self, supplied: Collection[Predicate]) -> dict[Predicate, tuple[Kind, ...]]:
        """The predicates whose rows are still to come, and the kinds that those rows will be held to."""
        loose = [p for p in self.used if p not in self.survey.concluded and p != OVERRIDES]
        kinds = {predicate: (ANYTHING,) * predicate.arity for predicate in loose}
        kinds |= {p: tuple(DECLARED[column.type] for column in each.columns) for p, each in self.declared.items()}
        return {predicate: found for predicate, found in kinds.items() if predicate not in supplied}

    def case_reader(self, accepted: Collection[Predicate], wanted: Sequence[Predicate], query: Query) -> CaseReader:
        """A function from one call's tables and parameter values to the rows of each `wanted` predicate."""
        by_name = {"neg " * predicate.neg + predicate.name: predicate for predicate in accepted}

        def read(facts: Mapping[str, Any], values: Sequence[Any]) -> list[Collection[Row]]:
            rows: dict[Predicate | None, list[Row]] = {query.parameters: [tuple(map(to_value, values))]}
            for name, table in facts.items():
                if name not in by_name:
                    raise InputError(f"the rules read no table {name}", hint=did_you_mean(name, by_name))
                rows[by_name[name]] = [tuple(map(to_value, row)) for row in table]
            return [rows.get(predicate, ()) for predicate in wanted]

        return read
