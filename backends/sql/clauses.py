"""A clause as a SELECT."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from courteous.backends.naming import Names, citation, predicate_name
from courteous.backends.sql import comparisons
from courteous.backends.sql.aggregates import aggregate
from courteous.backends.sql.arithmetic import whole
from courteous.backends.sql.builtins import evaluate, listed, relation
from courteous.backends.sql.catalog import Catalog, quoted
from courteous.backends.sql.conversion import convert, spelled, take_apart
from courteous.backends.sql.operands import (
    CANNOT_COMPUTE,
    FALSE,
    TRUE,
    Condition,
    InexpressibleError,
    NeverError,
    Operand,
    Ratio,
    Scalar,
    cast,
    certain,
    failure,
    parts_of,
    success,
)
from courteous.compiler.errors import UnsupportedError
from courteous.compiler.kinds import union
from courteous.compiler.program import Atom, Check, Clause, Each, Equal, Fails, Step
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.syntax.tree import Call, Predicate, Term, Var, position_of
from courteous.compiler.terms import variables_in

OTHER_ENGINES = "every other engine can: try --engine python"
_MOST_TABLES = 100  # planning a join takes cubic time, and cannot be interrupted
_LONGEST_INLINED = 250  # characters in a variable's expression, which each use repeats


class Select(NamedTuple):
    columns: tuple[str, ...]
    source: str  # all that follows FROM
    where: tuple[str, ...] = ()
    grouping: str = ""
    comment: str = ""

    def sql(self, names: Sequence[str], distinct: bool = False) -> str:
        columns = ", ".join(f"{column} AS {name}" for column, name in zip(self.columns, names, strict=True))
        parts = [
            "SELECT" + f" /* {self.comment} */" * bool(self.comment) + " DISTINCT" * distinct,
            f"{columns} FROM {self.source}" if self.source else columns,
            f"WHERE {' AND '.join(self.where)}" if self.where else "",
            self.grouping,
        ]
        return " ".join(filter(None, parts))


def select(clause: Clause, sources: Sequence[str | None], catalog: Catalog, recursive: bool = False) -> Select | None:
    """`sources` gives each atom's rows, None meaning that it has none. The result is None if the clause never holds."""
    try:
        return _Body(catalog, recursive).select(clause, sources)
    except NeverError:
        return None
    except InexpressibleError as error:
        raise UnsupportedError(f"{CANNOT_COMPUTE} {error}", position_of(clause.origin), OTHER_ENGINES) from None


class _Body:
    """Any method may raise `NeverError`, which then means that the clause never holds."""

    def __init__(self, catalog: Catalog, recursive: bool) -> None:
        self.catalog = catalog
        self.recursive = recursive
        self.scope: dict[Var, Operand] = {}
        self.joins: list[str] = []
        self.where: list[str] = []
        self.aliases = Names[tuple[Predicate, int]](lambda pair: predicate_name(pair[0]))
        self.numbers = count()

    def select(self, clause: Clause, sources: Sequence[str | None]) -> Select:
        if any(atom.positive and source is None for atom, source in zip(clause.atoms, sources, strict=True)):
            raise NeverError
        if len(sources) > _MOST_TABLES:
            raise InexpressibleError(f"a rule that joins more than {_MOST_TABLES} tables")
        waiting = iter(sources)
        for step in clause.steps:
            if not isinstance(step, Atom):
                self._builtin(step)
            elif source := next(waiting):
                self._atom(step, source)
        operands = [self._evaluate(argument) for argument in clause.head.args]
        grouping = ""
        if clause.reduce:
            operands[-1], having = aggregate(clause.reduce, operands[-1])
            keys = dict.fromkeys(str(self.scope[variable]) for variable in variables_in(clause.head.args[:-1]))
            having += ["COUNT(*) > 0"] * (not keys)
            grouping = f"GROUP BY {', '.join(keys)} " * bool(keys) + f"HAVING {' AND '.join(having)}" * bool(having)
        kinds = self.catalog.kinds[clause.head.predicate]
        columns = tuple(convert(operand, kind).sql for operand, kind in zip(operands, kinds, strict=True))
        return Select(columns or (TRUE.sql,), " ".join(self.joins), tuple(self.where), grouping, citation(clause))

    def _evaluate(self, term: Term) -> Operand:
        if self.recursive and isinstance(term, tuple):
            for variable in variables_in(term):
                if self.scope[variable].kind.sorts & Sort.COMPOUND:
                    raise InexpressibleError("a recursion that may nest terms ever deeper")
        return evaluate(term, self.scope)

    def _alias(self, predicate: Predicate) -> str:
        return quoted(self.aliases[predicate, next(self.numbers)])

    def _join(self, source: str, conditions: list[str], keyword: str = "JOIN") -> None:
        if not self.joins and keyword != "JOIN":
            self.joins.append('(SELECT 1) AS "_one"')
        if self.joins:
            self.joins.append(f"{keyword} {source} ON {' AND '.join(conditions) or TRUE.sql}")
        else:
            self.joins.append(source)
            self.where += conditions

    def _atom(self, atom: Atom, source: str) -> None:
        alias = self._alias(atom.predicate)
        columns = self.catalog.operands(atom.predicate, alias)
        try:
            conditions = [sql for pair in zip(atom.args, columns, strict=True) for sql in self._match(*pair)]
        except NeverError:
            if atom.positive:
                raise
            return
        self._join(source + f" AS {alias}" * (source != alias), conditions, "JOIN" if atom.positive else "ANTI JOIN")

    def _is_known(self, term: Term) -> bool:
        return all(variable in self.scope for variable in variables_in(term))

    def _match(self, pattern: Term, operand: Operand) -> list[str]:
        """Bind the pattern's new variables. The result is the conditions under which it matches."""
        if self._is_known(pattern):
            known = evaluate(pattern, self.scope)
            if isinstance(known, Ratio) and known.below.value is None and operand.kind.sorts & Sort.NUMBER:
                return [f"{spelled(operand)} = {spelled(known)}"]  # multiplied out, it could not be a hash join
            return _required(comparisons.equal(operand, known))
        if isinstance(pattern, Var):
            self.scope[pattern] = operand
            return []
        assert isinstance(pattern, tuple)
        shape, parts = take_apart(operand, pattern[0], len(pattern) - 1)
        return [shape.sql, *(sql for pair in zip(pattern[1:], parts, strict=True) for sql in self._match(*pair))]

    def _bind(self, pattern: Term, value: Term) -> None:
        if isinstance(pattern, tuple) and isinstance(value, tuple):  # each part then keeps its type
            if (pattern[0], len(pattern)) != (value[0], len(value)):
                raise NeverError
            for pair in zip(pattern[1:], value[1:], strict=True):
                self._bind(*pair)
        else:
            operand = self._evaluate(value)
            if operand.value is None and sum(len(part.sql) for part in parts_of(operand)) > _LONGEST_INLINED:
                operand = self._computed_once(operand)
            self.where += success(operand) + self._match(pattern, certain(operand))

    def _computed_once(self, operand: Operand) -> Operand:
        """Make the body so far a subquery with this as a column. Inlined, a chain of roundings grows exponentially."""
        alias, names = self._alias(Predicate("step", 0)), dict[str, str]()

        def column(part: Scalar) -> Scalar:
            if part.value is not None:
                return part
            # `convert` takes a column to have exactly its kind's type.
            sql = cast(part, part.kind).sql if part.sort == Sort.NUMBER and not part.sql.endswith('"') else part.sql
            name = names.setdefault(sql, f'"v{len(names) + 1}"')
            return replace(part, sql=f"{alias}.{name}", loose=False)

        def columns(whole: Operand) -> Operand:
            return Ratio(*map(column, whole)) if isinstance(whole, Ratio) else column(whole)

        self.scope = {variable: columns(known) for variable, known in self.scope.items()}
        operand = columns(operand)
        inner = Select(tuple(names), " ".join(self.joins), tuple(self.where)).sql([*names.values()])
        self.joins, self.where = [f"({inner} OFFSET 0) AS {alias}"], []  # the offset keeps tests from being pushed in
        return operand

    def _builtin(self, step: Step) -> None:
        match step:
            case Check():
                self.where += _required(self._check(step))
            case Equal((pattern, value)):
                self._bind(pattern, value)
            case Fails((term,)):
                try:
                    self.where += _required(_any([f"{sql} IS NULL" for sql in self._failure(term)]))
                except _AlwaysError:
                    return
            case Each(name, (pattern, *args)):
                self._each(pattern, listed(name, args, self.scope))

    def _check(self, step: Check) -> Condition:
        try:
            found = relation(step.name, step.args, self.scope)
        except NeverError:
            return TRUE if step.lenient else FALSE
        found = found if step.positive else found.negated
        return Condition(f"COALESCE({found.sql}, TRUE)") if step.lenient and found.nullable else found

    def _failure(self, term: Term) -> list[str]:
        """Expressions of which one is NULL just where the term cannot be computed."""
        if isinstance(term, tuple):
            return [sql for part in term[1:] for sql in self._failure(part)]
        try:
            if isinstance(term, Call) and BUILTINS[term.name].generates:
                return failure(*listed(term.name, term.args, self.scope))
            if isinstance(term, Call) and not BUILTINS[term.name].gives:
                found = relation(term.name, term.args, self.scope)
                return [f"({found.sql})"] * found.nullable
            return failure(evaluate(term, self.scope))
        except NeverError:
            raise _AlwaysError from None

    def _each(self, pattern: Term, items: list[Operand]) -> None:
        self.where += success(*items)
        items = [*map(certain, items)]
        if self._is_known(pattern) or not items:
            tests = [comparisons.equal(evaluate(pattern, self.scope), item) for item in items]
            self.where += _required(_any([test.sql for test in tests if test != FALSE]))
            return
        alias = self._alias(Predicate("member", 1))
        if all(item.value is not None for item in items):
            kind = union(item.kind for item in items)
            rows = [convert(item, kind).sql for item in items]
            found: Operand = Scalar(f'{alias}."item"', kind)
        else:
            rows = [*map(str, range(len(items)))]
            position = Scalar(f'{alias}."item"', whole(0, len(items)))
            found = comparisons.choose([f"{position} = {row}" for row in rows], items, nullable=False)
        self._join(f'(VALUES {", ".join(f"({row})" for row in rows)}) AS {alias}("item")', [])
        self.where += self._match(pattern, found)


class _AlwaysError(Exception):
    """A computation whose failure is asked about always fails."""


def _any(tests: list[str]) -> Condition:
    if not tests or TRUE.sql in tests:
        return TRUE if tests else FALSE
    while len(tests) > 1:  # a balanced tree, because parsers limit an expression's depth
        tests = [f"({' OR '.join(tests[start : start + 50])})" for start in range(0, len(tests), 50)]
    return Condition(tests[0])


def _required(condition: Condition) -> list[str]:
    if condition == FALSE:
        raise NeverError
    return [condition.sql] * (condition != TRUE)
