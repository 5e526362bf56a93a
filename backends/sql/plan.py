"""A program as a list of statements, lowest stratum first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from courteous.backends.sql import shortcuts
from courteous.backends.sql.catalog import Catalog
from courteous.backends.sql.clauses import Select, select
from courteous.backends.sql.conversion import convert
from courteous.backends.sql.operands import Scalar, cast, sort_for_rows, sort_of
from courteous.backends.sql.recursion import Recursion, no_rows
from courteous.backends.sql.statements import Define, Load, Loop, Statement, definitions, union_all
from courteous.compiler.analysis.graphs import components, is_cyclic
from courteous.compiler.analysis.strata import Stratum
from courteous.compiler.kinds import Kind, of_sorts
from courteous.compiler.program import Atom, Program
from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table

_DEEPEST_VIEW = 8  # planning takes longer than running, for views that nest much deeper


class Plan:
    """`true` and `undefined` name the tables of the wanted predicates, but for those that are proved to have no rows.

    `prefix` begins each table's name. `recursive_queries` says that the engine has DuckDB's; for
    `each_round`, see `Recursion.as_query`.
    """

    def __init__(
        self,
        program: Program,
        wanted: Iterable[Predicate],
        recursive_queries: bool,
        prefix: str = "",
        each_round: str = "",
    ) -> None:
        self.program = program
        self.recursive_queries = recursive_queries
        self.each_round = each_round
        self.catalog = catalog = Catalog(program, prefix)
        self.readers = shortcuts.Readers(program)
        self.keys: dict[Predicate, shortcuts.Key] = {}
        statements = [each for pair in program.facts.items() if len(pair[1]) for each in self._facts(*pair)]
        for stratum in catalog.strata:
            statements += self._stratum(stratum)
        self.true = {p: catalog.table(p) for p in wanted if not catalog.has_no_rows(p)}
        self.undefined = {p: catalog.table(p, "undefined") for p in self.true if p in catalog.doubtful}
        for predicate, name in self.undefined.items():
            reads = catalog.version(predicate, possible=True), self.true[predicate]
            statements.append(Define(name, "SELECT * FROM {} EXCEPT SELECT * FROM {}".format(*reads), reads))
        self.statements = _arranged(statements, [*self.true.values(), *self.undefined.values()])

    def _facts(self, predicate: Predicate, table: Table) -> Iterator[Statement]:
        name, names = self.catalog.table(predicate), self.catalog.columns(predicate)
        if not predicate.arity:
            yield Define(name, Select(("TRUE",), "").sql(names), ())
            return
        given = self.catalog.table(predicate, "given")
        sorts = getattr(table, "sorts", None) or map(sort_for_rows, table.kinds)
        columns = tuple(
            _loaded(f'"c{number + 1}"', *pair) for number, pair in enumerate(zip(sorts, table.kinds, strict=True))
        )
        key = shortcuts.key_of_table(table)
        distinct = key is None and self.readers.count_repeats(predicate)
        if distinct or key is not None:
            self.keys[predicate] = key or range(predicate.arity)
        yield Load(given, table)
        # To order a join, an engine needs the size and the statistics that only its own copy has.
        yield Define(name, Select(columns, given).sql(names, distinct), (given,), stored=True)

    def _source(self, possible: bool, atom: Atom) -> str | None:
        """A row is true if what it negates is not possible, and possible if what it negates is not true."""
        if self.catalog.has_no_rows(atom.predicate):
            return None
        return self.catalog.version(atom.predicate, possible == atom.positive)

    def _stratum(self, stratum: Stratum) -> Iterator[Statement]:
        if not stratum.negative:
            for possible in (False, True)[: 1 + stratum.three_valued]:
                yield from self._fixpoint(stratum, stratum.predicates, stratum.recursive, possible)
            return
        # The alternating fixpoint: with no rows true to begin with, the true rows only grow.
        catalog, inside = self.catalog, set(stratum.predicates)
        for predicate in stratum.predicates:
            yield Define(
                catalog.table(predicate), no_rows(catalog.types(predicate)).sql(catalog.columns(predicate)), (), True
            )
        graph = {
            p: [
                a.predicate
                for c in self.program.definitions[p]
                for a in c.atoms
                if a.positive and a.predicate in inside
            ]
            for p in stratum.predicates
        }
        body = [
            statement._replace(stored=True) if isinstance(statement, Define) else statement
            for possible in (True, False)
            for members in components(graph)
            for statement in self._fixpoint(stratum, members, is_cyclic(graph, members), possible)
        ]
        yield Loop(body, [*map(catalog.table, stratum.predicates)])

    def _fixpoint(
        self, stratum: Stratum, members: list[Predicate], cyclic: bool, possible: bool
    ) -> Iterable[Statement]:
        if not cyclic:
            return [self._define(members[0], possible, stratum.negative)]
        self.keys |= {predicate: range(predicate.arity) for predicate in members}
        recursion = Recursion(self.catalog, members, possible, partial(self._source, possible))
        return recursion.as_query(self.each_round) if self.recursive_queries else recursion.as_rounds()

    def _define(self, predicate: Predicate, possible: bool, looping: bool) -> Define:
        catalog = self.catalog
        live, reads = [], list[str]()
        for clause in self.program.definitions[predicate]:
            sources = [self._source(possible, atom) for atom in clause.atoms]
            if found := select(clause, sources, catalog, looping):
                live.append((clause, found))
                reads += filter(None, sources)
        selects = [found for _, found in live] or [no_rows(catalog.types(predicate))]
        if not (live or looping):
            catalog.void.add(predicate)
        distinct = False
        if live and live[0][0].reduce:
            self.keys[predicate] = range(predicate.arity - 1)
        elif looping or not self.readers.ignore_repeats(predicate):
            distinct = len(live) > 1 or not all(shortcuts.never_repeats(clause, self.keys) for clause, _ in live)
            self.keys[predicate] = range(predicate.arity)
        elif live and (column := self.readers.minimized_column(predicate)) is not None:
            selects = list(shortcuts.least_in_one_scan(live, column))
            reads = [name for name in dict.fromkeys(reads) for found in selects if name in found.source]
        names = catalog.columns(predicate)
        query = union_all([found.sql(names, distinct and len(selects) == 1) for found in selects])
        if distinct and len(selects) > 1:
            query = f'SELECT DISTINCT * FROM ({query}) AS "_rows"'
        return Define(catalog.version(predicate, possible), query, tuple(reads))


def _loaded(column: str, sort: Sort, kind: Kind) -> str:
    if sort == Sort.NUMBER:
        return cast(Scalar(column, kind), kind).sql
    if sort == sort_of(kind):
        return column
    return convert(Scalar(column, kind.union(of_sorts(Sort.COMPOUND))), kind).sql


def _arranged(statements: list[Statement], wanted: list[str]) -> list[Statement]:
    """Drop what nothing reads, and store what is read more than once."""
    uses = Counter(wanted)
    kept: list[Statement] = []
    for statement in reversed(statements):
        inner = list(definitions([statement]))
        if any(uses[each.name] for each in ([statement] if isinstance(statement, Load) else inner)):
            kept.append(statement)
            reads = [name for each in inner for name in each.reads]
            uses.update([*reads, *statement.watched] * 2 if isinstance(statement, Loop) else reads)
    depths = Counter[str]()
    arranged: list[Statement] = []
    for statement in reversed(kept):
        if isinstance(statement, Define):
            depth = 1 + max((depths[name] for name in statement.reads), default=0)
            statement = statement._replace(stored=statement.stored or uses[statement.name] > 1 or depth > _DEEPEST_VIEW)
            depths[statement.name] = 0 if statement.stored else depth
        arranged.append(statement)
    return arranged
