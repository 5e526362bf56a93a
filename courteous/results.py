"""What a run or a query gives."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from courteous.compiler.errors import Diagnostic, InputError, diagnostic, did_you_mean
from courteous.compiler.program import Tie
from courteous.compiler.runtime.conversion import to_python
from courteous.compiler.runtime.values import Row, String, show
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax.clp_reader import read_formula
from courteous.compiler.syntax.tree import Literal, Predicate, position_of
from courteous.compiler.table import Table, sorted_rows
from courteous.compiler.table import row_order as row_order
from courteous.compiler.terms import is_value, substitute

if TYPE_CHECKING:
    import pyarrow

_CONFLICTS_SHOWN = 5
_FEW_ROWS = 1000

Namer = Callable[[Predicate], tuple[str, ...]]  # gives the names of a predicate's columns


def numbered(predicate: Predicate) -> tuple[str, ...]:
    return tuple(f"arg{number + 1}" for number in range(predicate.arity))


def is_large(table: Table) -> bool:
    """Whether it is best printed by Arrow, which already holds it."""
    return hasattr(table, "line_column") and len(table) > _FEW_ROWS


def python_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows, sorted, as Python sees them."""
    ordered = sorted_rows(rows)
    if {String, tuple}.isdisjoint(map(type, chain.from_iterable(ordered))):
        return ordered
    return [tuple(map(to_python, row)) for row in ordered]


def _records(names: Sequence[str], rows: Iterable[Row]) -> list[dict[str, Any]]:
    return [dict(zip(names, row, strict=False)) for row in python_rows(rows)]


class Conclusion(NamedTuple):
    """A ground literal. `values` are as rules see them, and `args` as Python does."""

    predicate: Predicate
    values: Row

    @property
    def name(self) -> str:
        return self.predicate.name

    @property
    def neg(self) -> bool:
        return self.predicate.neg

    @property
    def args(self) -> tuple[Any, ...]:
        return tuple(map(to_python, self.values))

    def __str__(self) -> str:
        return "neg " * self.neg + show(self.name) + (f"({', '.join(map(show, self.values))})" if self.values else "")

    def __repr__(self) -> str:
        return str(self)


class Conflict(NamedTuple):
    """Opposed literals, none of which is concluded, because no priority settles it."""

    literals: tuple[Conclusion, ...]
    at: Position | None = None  # of the mutex

    def __str__(self) -> str:
        return " against ".join(map(str, self.literals))

    def __repr__(self) -> str:
        return str(self)


def read_conflicts(ties: Mapping[Predicate, Tie], rows: Mapping[Predicate, Table]) -> list[Conflict]:
    found: dict[frozenset[Conclusion], Conflict] = {}
    for predicate, tie in ties.items():
        groups: dict[Row, set[Conclusion]] = {}
        for row in rows[predicate].rows if predicate in rows else ():
            binding = dict(zip(tie.row.args, row, strict=True))
            literals = (Conclusion(atom.predicate, substitute(atom.args, binding)) for atom in tie.literals)  # type: ignore[arg-type]
            groups.setdefault(substitute(tie.key, binding), set()).update(literals)  # type: ignore[arg-type]
        for group in groups.values():
            ordered = sorted(group, key=lambda each: (each.predicate, row_order(each.values)))
            found.setdefault(frozenset(group), Conflict(tuple(ordered), position_of(tie.origin)))
    return sorted(found.values(), key=str)


def conflict_summary(conflicts: Sequence[Conflict]) -> Diagnostic:
    lines = [f"  {str(conflict)[:300]}" for conflict in conflicts[:_CONFLICTS_SHOWN]]
    if len(conflicts) > len(lines):
        lines.append(f"  and {len(conflicts) - len(lines):,} more, which --format json lists")
    count = "1 conflict" if len(conflicts) == 1 else f"{len(conflicts):,} conflicts"
    message = "\n".join([f"no priority settles {count}, so neither side is concluded:", *lines])
    return diagnostic(message, hint="`courteous explain -q LITERAL` names the rules", severity="warning")


class Literals:
    """A set of ground literals. `["p"]` and `["neg p"]` give a predicate's rows, sorted."""

    def __init__(
        self, tables: Mapping[Predicate, Table], known: Collection[Predicate] = (), names_of: Namer = numbered
    ) -> None:
        self.names_of = names_of
        self.tables = {predicate: table for predicate, table in sorted(tables.items()) if len(table)}
        self.known = known or tables.keys()  # the predicates that were asked for

    def __len__(self) -> int:
        return sum(map(len, self.tables.values()))

    def __iter__(self) -> Iterator[Conclusion]:
        for predicate, table in self.tables.items():
            yield from (Conclusion(predicate, row) for row in sorted_rows(table.rows))

    @cached_property
    def _sets(self) -> dict[Predicate, set[Row]]:
        return {predicate: set(table.rows) for predicate, table in self.tables.items()}

    def __contains__(self, literal: str | Conclusion) -> bool:
        if isinstance(literal, Conclusion):
            return literal.values in self._sets.get(literal.predicate, ())
        read = read_formula(Source(literal))
        if not (isinstance(read, Literal) and is_value(read.args)):
            raise InputError(f"{literal} is not one literal without variables", hint="ask it with `query`")
        self._require(read.predicate.name)  # a misspelt name must not pass for a literal that is false
        return read.args in self._sets.get(read.predicate, ())

    @cached_property
    def _names(self) -> dict[str, None]:
        return dict.fromkeys(predicate.name for predicate in self.known)

    def _require(self, name: str) -> None:
        if name not in self._names:
            hint = did_you_mean(name, self._names)
            raise KeyError(f"{name} is not among the predicates that were shown{'; ' * bool(hint)}{hint}")

    def predicates_named(self, name: str) -> list[Predicate]:
        bare = name.removeprefix("neg ")
        self._require(bare)
        return [predicate for predicate in self.tables if predicate.name == bare and predicate.neg == (bare != name)]

    def __getitem__(self, name: str) -> list[tuple[Any, ...]]:
        return python_rows(chain.from_iterable(self.tables[each].rows for each in self.predicates_named(name)))

    def lines(self, prefix: str = "") -> list[str]:
        """As `.clp` facts, in no order."""
        return [line for table, before, after in self._blocks(prefix) for line in table.lines(before, after)]

    def _blocks(self, prefix: str = "") -> Iterator[tuple[Table, str, str]]:
        for predicate, table in self.tables.items():
            name = prefix + "neg " * predicate.neg + show(predicate.name)
            yield (table, f"{name}(", ").") if predicate.arity else (table, name, ".")

    def _only(self, name: str) -> tuple[Table, tuple[str, ...]]:
        bare = name.removeprefix("neg ")
        found = self.predicates_named(name) or [min(p for p in self.known if p.name == bare)._replace(neg=bare != name)]
        if len(found) > 1:
            raise KeyError(f"{name} has several numbers of arguments, so it is not one table")
        return self.tables.get(found[0]) or Table(found[0].arity), self.names_of(found[0])

    def records(self, name: str) -> list[dict[str, Any]]:
        """A predicate's rows, sorted, each mapping its columns' names to values."""
        table, names = self._only(name)
        return _records(names, table.rows)

    def to_arrow(self, name: str) -> "pyarrow.Table":
        """A predicate's rows, sorted. `to_pandas()` or `polars.from_arrow` makes a frame of them."""
        from courteous.writing.arrow import named_table

        return named_table(*self._only(name))

    def to_spark(self, name: str) -> Any:
        """A predicate's rows as a Spark DataFrame, in no order. Those that Spark computed stay on the cluster."""
        from courteous.backends.spark import BACKEND

        return BACKEND.frame(*self._only(name))

    def __repr__(self) -> str:
        return f"<{len(self):,} literals of {', '.join(map(str, self.tables)) or 'no predicate'}>"


class _Document:
    """The ways to write a whole result."""

    __slots__ = ()

    def to_json(self: Any) -> str:
        from courteous.writing.documents import json_text

        return json_text(self)

    def to_csv(self: Any) -> str:
        from courteous.writing.documents import csv_text

        return csv_text(self)

    def to_xlsx(self: Any, path: str | PathLike[str]) -> None:
        from courteous.writing.workbook import write_xlsx

        write_xlsx(self, path)


class Conclusions(Literals, _Document):
    """The true literals of a run. It is falsy without any; undefined ones are in `undefined`."""

    def __init__(
        self,
        true: Mapping[Predicate, Table],
        undefined: Mapping[Predicate, Table],
        known: Collection[Predicate],
        conflicts: list[Conflict],
        engine: str,
        names_of: Namer = numbered,
    ) -> None:
        super().__init__(true, known, names_of)
        self.undefined = Literals(undefined, known, names_of)
        self.conflicts = conflicts
        self.engine = engine

    def __str__(self) -> str:
        """As `courteous run` prints it."""
        return _decoded(self.printed())

    def printed(self) -> str | memoryview:
        """The same text; or for a large result its UTF-8, which is written without a copy."""
        return _text([*self._blocks(), *self.undefined._blocks("undefined ")])


def _decoded(text: str | memoryview) -> str:
    return text if isinstance(text, str) else str(text, "utf-8")


def _text(blocks: Sequence[tuple[Table, str, str]], labels: Sequence[str] = ()) -> str | memoryview:
    """The tables' lines, sorted together."""
    lines: list[str] = []
    columns = []
    for table, before, after in blocks:
        if is_large(table):
            columns.append(table.line_column(before, after + "\n", labels))  # type: ignore[attr-defined]
        else:
            lines += table.lines(before, after + "\n", labels)
    if columns:
        from courteous.backends.arrow import sorted_text

        return memoryview(sorted_text([*columns, lines]))
    lines.sort()
    return "".join(lines)


class Answers(Sequence[dict[str, Any]], _Document):
    """A query's true answers, sorted, each mapping variables' names to values. It is falsy without any."""

    __slots__ = ("_sorted", "conflicts", "engine", "table", "undefined_table", "variables")

    def __init__(
        self, variables: tuple[str, ...], true: Table, undefined: Table, conflicts: list[Conflict], engine: str
    ) -> None:
        self.variables = variables
        self.table = true
        self.undefined_table = undefined
        self.conflicts = conflicts
        self.engine = engine
        self._sorted: list[Row] | None = None

    @property
    def rows(self) -> list[Row]:
        """The answers as rules see them, in the order of `variables`."""
        if self._sorted is None:
            rows = self.table.rows
            self._sorted = sorted_rows(rows) if len(rows) > 1 else [*rows]
        return self._sorted

    @property
    def undefined(self) -> list[dict[str, Any]]:
        return _records(self.variables, self.undefined_table.rows)

    def _named(self, row: Iterable[Any]) -> dict[str, Any]:
        return dict(zip(self.variables, map(to_python, row), strict=False))

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self._named, self.rows)

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return [*map(self._named, self.rows[index])] if isinstance(index, slice) else self._named(self.rows[index])

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Answers | list) else NotImplemented

    def __repr__(self) -> str:
        return f"Answers({self[:10]}{'...' * (len(self) > 10)})"

    def __str__(self) -> str:
        """As `courteous query` prints it."""
        if not self.variables or not (self or len(self.undefined_table)):
            return "yes\n" if self else "undefined\n" if len(self.undefined_table) else "no\n"
        labels = [f"?{name} = " for name in self.variables]
        blocks = (self.table, "", ""), (self.undefined_table, "undefined ", "")
        return "".join(_decoded(_text([block], labels)) for block in blocks)

    def to_arrow(self) -> "pyarrow.Table":
        """The true answers, with a column for each variable."""
        from courteous.writing.arrow import named_table

        return named_table(self.table, self.variables)

    def to_spark(self) -> Any:
        """The true answers as a Spark DataFrame. Those that Spark computed stay on the cluster."""
        from courteous.backends.spark import BACKEND

        return BACKEND.frame(self.table, self.variables)
