"""What the rules expect of the tables that they read."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import Diagnostic, InputError, diagnostic, did_you_mean
from courteous.compiler.kinds import DECLARED, Kind
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.runtime.values import String
from courteous.compiler.source import Place
from courteous.compiler.syntax.build import claim
from courteous.compiler.syntax.tree import OVERRIDES, Column, Literal, Predicate, Rule, Test, Var
from courteous.compiler.syntax.walk import find
from courteous.queries import Query
from courteous.tables.cells import Style
from courteous.tables.checks import Loaded
from courteous.tables.fields import Field, Shape, fold, table_name
from courteous.tables.likeness import Vocabulary
from courteous.tables.spellings import PLAIN
from courteous.tables.usage import Usage, counted_predicates

if TYPE_CHECKING:
    from courteous.tables.cases import CaseReader

_MOST_LISTED = 8


class Schema:
    def __init__(self, survey: Survey, queries: Sequence[Rule] = ()) -> None:
        self.survey = survey
        self.queries = queries
        self.declared = survey.declared("input")
        self._named_columns = survey.declared("sensor") | self.declared  # a table may stand in for a sensor
        self.headers: dict[Predicate, tuple[str, ...]] = {}  # of the tables that have been loaded
        self.loaded: Sequence[Loaded] = ()
        self.style = Style()
        self._vocabularies: dict[object, Vocabulary] = {}

    def claim(self, names: Collection[str]) -> None:
        """Let tables of these names take them from the built-ins. It must come before any question."""
        if self.builtins_named(Predicate(name, 0) for name in names):
            tests = find(Test, (*self.survey.ruleset, *self.queries))
            claimed = {Predicate(test.spelling, len(test.args)) for test in tests if test.spelling in names}
            self.survey = Survey(claim(self.survey.ruleset, claimed))
            self.queries = [claim(query, claimed) for query in self.queries]

    def builtins_named(self, tables: Iterable[Predicate]) -> set[Predicate]:
        """The tables that take a built-in's name for themselves."""
        spellings = {name for builtin in BUILTINS.values() for name in (builtin.name, builtin.kif)}
        return {predicate for predicate in tables if predicate.name in spellings}

    @cached_property
    def used(self) -> dict[Predicate, Literal]:
        asked = {use.predicate: use for use in find(Literal, tuple(query.body for query in self.queries))}
        return {predicate: use for predicate, use in (asked | self.survey.used).items() if not predicate.role}

    @cached_property
    def _usage(self) -> Usage:
        return Usage(self.survey, self.queries, self.used)

    @cached_property
    def _counted(self) -> set[Predicate]:
        return counted_predicates(self._usage.totals, [*self.survey.rules, *self.queries])

    @cached_property
    def _mentioned(self) -> dict[str, set[int]]:
        """The numbers of arguments that each name has in the rules."""
        found: dict[str, set[int]] = {}
        for predicate in (*self.declared, *self.used, *self.survey.concluded, *self.survey.declarations, OVERRIDES):
            found.setdefault(predicate.name, set()).add(predicate.arity)
        return found

    def predicates_named(self, name: str) -> list[Predicate]:
        """What a table of this name, which may start with `neg `, could hold. A declaration comes first."""
        bare = name.removeprefix("neg ")
        arities = sorted(self._mentioned.get(bare, ()))
        arities = [arity for arity in arities if Predicate(bare, arity) in self._named_columns] or arities
        return [Predicate(bare, arity, bare != name) for arity in arities]

    def table_called(self, title: str) -> str | None:
        """The table that a file's or a sheet's name stands for, if any."""
        if self.predicates_named(title):
            return title
        names = {p.name for p in (*self.declared, *self.used) if fold(p.name) == fold(title)}
        return names.pop() if len(names) == 1 else None

    def shapes(self, name: str, at: Place | None = None) -> list[Shape]:
        if found := self.predicates_named(name):
            return [*map(self.shape, found)]
        names = sorted({table_name(p) for p in (*self.declared, *self._loose)})
        hint = did_you_mean(name, names) or did_you_mean(name, self._mentioned)
        if not hint and names:
            hint = f"the rules read {', '.join(names[:_MOST_LISTED])}{', ...' * (len(names) > _MOST_LISTED)}."
        if at:
            hint += " A file's name is its predicate, unless it is given as NAME=FILE"
        raise InputError(f"no rule mentions the table {name}", at, hint.strip().removesuffix("."))

    def shape(self, predicate: Predicate) -> Shape:
        declaration = self._named_columns.get(predicate._replace(neg=False))
        columns = declaration.columns if declaration else [Column(str(n + 1)) for n in range(predicate.arity)]
        fields = tuple(self._field(predicate, number, column) for number, column in enumerate(columns))
        source = declaration or self.used.get(predicate)
        return Shape(predicate, fields, bool(declaration), predicate in self._counted, source.at if source else None)

    def _field(self, predicate: Predicate, number: int, column: Column) -> Field:
        group = self._usage.argument(predicate, number)
        sorts = DECLARED[column.type].sorts if column.type else group.sorts
        wanted = sorts if column.type else sorts | group.needed
        constants = frozenset(each for each in group.constants if isinstance(each, str))
        codes = frozenset(each for each in group.constants if isinstance(each, int))
        expects = Sort.ANY
        if bool(wanted & Sort.NUMBER) != (Sort.DATE in wanted):
            expects = Sort.DATE if Sort.DATE in wanted else Sort.NUMBER
        elif Sort.DATE not in wanted and (group.needed & Sort.TEXT or any(map(re.compile(PLAIN).fullmatch, constants))):
            expects = Sort.TEXT
        text = sorts & Sort.TEXT or Sort.SYMBOL
        places = group.places.items() if Sort.TEXT in group.sorts else ()
        clash = tuple(
            (f"it meets a {'symbol' if sort == Sort.SYMBOL else 'string'} here", at)
            for sort, at in places
            if at and sort in Sort.TEXT
        )
        computed = expects in (Sort.NUMBER, Sort.DATE) and (group.ordered or bool(group.needed & expects))
        return Field(
            column.name,
            column.type,
            expects,
            text,
            group.tested,
            group.ordered,
            computed,
            constants,
            codes,
            group,
            clash,
        )

    @cached_property
    def _loose(self) -> list[Predicate]:
        return [p for p in self.used if p not in self.survey.concluded and p != OVERRIDES]

    @cached_property
    def required(self) -> list[Predicate]:
        """The declared inputs that no file of facts supplies."""
        return [predicate for predicate in self.declared if predicate not in self.survey.facts]

    def not_supplied(self, predicate: Predicate) -> Diagnostic:
        hint = f"give it with --facts {predicate.name}.csv, or in `facts`; a table with no rows will do"
        return diagnostic(f"the input {predicate.name} is not supplied", self.declared[predicate].at, hint)

    def open_inputs(self, supplied: Collection[Predicate]) -> dict[Predicate, tuple[Kind, ...]]:
        """The predicates whose rows are still to come, and the kinds that those rows will be held to."""
        later = [predicate for predicate in (*self._loose, *self.declared) if predicate not in supplied]
        return {p: tuple(field.kind for field in self.shape(p).fields) if p.arity else () for p in later}

    def vocabulary(self, field: Field) -> Vocabulary:
        """The texts that the rules, and the tables that have been loaded, match a column with."""
        if field.group not in self._vocabularies:
            texts: set[object] = {*map(String if field.text == Sort.STRING else str, field.constants)}
            texts |= field.codes if field.expects == Sort.TEXT else set()
            for shape, table, _ in self.loaded:
                for number, other in enumerate(shape.fields):
                    if other.group is field.group and table.kinds[number].sorts & Sort.TEXT:
                        texts |= table.values(number)
            self._vocabularies[field.group] = Vocabulary(() if self.style.exact_text else texts)
        return self._vocabularies[field.group]

    def case_reader(
        self, accepted: Collection[Predicate], wanted: Sequence[Predicate], query: Query | None
    ) -> "CaseReader":
        """A function from one call's tables and parameter values to the rows of each `wanted` predicate."""
        from courteous.tables.cases import case_reader

        return case_reader(self, accepted, wanted, query)

    @cached_property
    def _variable_names(self) -> dict[tuple[str, int, int], str]:
        heads = [head for rule in self.survey.rules for head in rule.heads]
        uses = find(Literal, (*(rule.body for rule in self.survey.rules), *self.survey.mutexes))
        found: dict[tuple[str, int, int], str] = {}
        for literal in (*heads, *uses):
            for number, term in enumerate(literal.args):
                if type(term) is Var and term.name:
                    found.setdefault((literal.predicate.name, literal.predicate.arity, number), term.name)
        return found

    def names_of(self, predicate: Predicate) -> tuple[str, ...]:
        """Distinct names for a predicate's columns: from its declaration, its header or the rules' variables."""
        positive = predicate._replace(neg=False)
        if positive in self.survey.declarations:
            return tuple(column.name for column in self.survey.declarations[positive][0].columns)
        header = self.headers.get(predicate) or self.headers.get(predicate.complement)
        names: list[str] = []
        for number in range(predicate.arity):
            name = header[number] if header else self._variable_names.get((predicate.name, predicate.arity, number))
            name = name or f"arg{number + 1}"
            while name in names:
                name += f"_{number + 1}"
            names.append(name)
        return tuple(names)
