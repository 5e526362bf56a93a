"""The least fixpoint of predicates that read each other's rows. Each round joins only what the last one added."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from courteous.backends.sql.catalog import Catalog
from courteous.backends.sql.clauses import Select, select
from courteous.backends.sql.statements import Define, Loop, Statement, union_all
from courteous.compiler.program import Atom
from courteous.compiler.syntax.tree import Predicate

Sources = Mapping[Predicate, str | None]
_MEMBER = '"predicate"'


def no_rows(types: Sequence[str], condition: str = "FALSE") -> Select:
    return Select(tuple(f"CAST(NULL AS {each})" for each in types), "", (condition,))


class Recursion:
    """`outside` gives the rows for every atom but the positive ones of the members."""

    def __init__(
        self, catalog: Catalog, members: list[Predicate], possible: bool, outside: Callable[[Atom], str | None]
    ) -> None:
        self.catalog = catalog
        self.members = members
        self.outside = outside
        self.tables = {predicate: catalog.version(predicate, possible) for predicate in members}
        clauses = (clause for predicate in members for clause in catalog.program.definitions[predicate])
        atoms = (atom for clause in clauses for atom in clause.atoms if not self._is_inside(atom))
        self.reads = tuple(filter(None, map(outside, atoms))) * 2  # in every round

    def _is_inside(self, atom: Atom) -> bool:
        return atom.positive and atom.predicate in self.tables

    def _selects(self, predicate: Predicate, whole: Sources, new: Sources | None = None) -> Iterator[Select]:
        """From the `whole` rows so far; with `new`, only what needs one of the new rows."""
        for clause in self.catalog.program.definitions[predicate]:
            atoms = clause.atoms
            sources = [whole.get(atom.predicate) if self._is_inside(atom) else self.outside(atom) for atom in atoms]
            variants = [
                [*sources[:number], new[atom.predicate], *sources[number + 1 :]]
                for number, atom in enumerate(atoms)
                if new and self._is_inside(atom)
            ]
            for variant in variants if new else [sources]:
                if found := select(clause, variant, self.catalog, recursive=any(map(self._is_inside, atoms))):
                    yield found

    def _union(self, predicate: Predicate, selects: Iterator[Select]) -> str:
        names = self.catalog.columns(predicate)
        return union_all([found.sql(names) for found in [*selects] or [no_rows(self.catalog.types(predicate))]])

    def as_rounds(self) -> Iterator[Statement]:
        """A loop, for an engine without recursive queries."""
        new = {predicate: self.catalog.table(predicate, "new") for predicate in self.members}
        reads = (*self.reads, *self.tables.values(), *new.values())
        started: dict[Predicate, str] = {}
        for predicate, table in self.tables.items():
            # Within a round a member sees the new rows of those before it, so it must start with all of theirs.
            rows = self._union(predicate, self._selects(predicate, started))
            yield Define(table, f'SELECT DISTINCT * FROM ({rows}) AS "_rows"', reads, stored=True)
            yield Define(new[predicate], f"SELECT * FROM {table}", reads, stored=True)
            started[predicate] = table
        body = []
        for predicate, table in self.tables.items():
            rows = self._union(predicate, self._selects(predicate, self.tables, new))
            body += [
                Define(new[predicate], f'SELECT * FROM ({rows}) AS "_rows" EXCEPT SELECT * FROM {table}', reads, True),
                Define(table, f"SELECT * FROM {table} UNION ALL SELECT * FROM {new[predicate]}", reads, True),
            ]
        yield Loop(body, list(self.tables.values()))

    def as_query(self, each_round: str = "") -> Iterator[Statement]:
        """One recursive query. Its name stands for the last round's rows, and `recurring` for all so far.

        `each_round` is a false condition that is evaluated once in each round, for its effect.
        """
        first = self.members[0]
        name = self.catalog.table(first, "new")
        if len(self.members) > 1:
            yield from self._as_shared_query(name, each_round)
            return
        start = self._union(first, self._selects(first, {}))
        step = self._union(first, self._selects(first, {first: f"recurring.{name}"}, {first: name}))
        query = _recursive(name, start, step, self.catalog.types(first), each_round)
        yield Define(self.tables[first], query, self.reads, stored=True)

    def _as_shared_query(self, name: str, each_round: str) -> Iterator[Statement]:
        """The members share one table, whose first column says whose row it is."""
        catalog = self.catalog
        slots: dict[tuple[str, int], str] = {}  # the nth column of each type
        places: dict[Predicate, list[str]] = {}
        for predicate in self.members:
            seen = Counter[str]()
            for of_type in catalog.types(predicate):
                seen[of_type] += 1
                slot = slots.setdefault((of_type, seen[of_type]), f'"c{len(slots) + 1}"')
                places.setdefault(predicate, []).append(slot)

        types = ["INTEGER", *(of_type for of_type, _ in slots)]

        def rows_in(table: str) -> dict[Predicate, str]:
            return {
                predicate: Select(tuple(places[predicate]), table, (f"{_MEMBER} = {number}",)).sql(
                    catalog.columns(predicate)
                )
                for number, predicate in enumerate(self.members)
            }

        def padded(whole: Sources, new: Sources | None = None) -> str:
            queries = []
            for number, predicate in enumerate(self.members):
                for found in self._selects(predicate, whole, new):
                    own = dict(zip(places[predicate], found.columns, strict=True))
                    columns = (own.get(slot, f"CAST(NULL AS {of_type})") for (of_type, _), slot in slots.items())
                    queries.append(found._replace(columns=(str(number), *columns)))
            return union_all([found.sql([_MEMBER, *slots.values()]) for found in queries or [no_rows(types)]])

        whole, new = ({p: f"({sql})" for p, sql in rows_in(table).items()} for table in (f"recurring.{name}", name))
        together = catalog.table(self.members[0], "and_others")
        query = _recursive(name, padded({}), padded(whole, new), types, each_round)
        yield Define(together, query, self.reads, stored=True)
        for predicate, query in rows_in(together).items():
            yield Define(self.tables[predicate], query, (together,), stored=True)


def _recursive(name: str, start: str, step: str, types: Sequence[str], each_round: str) -> str:
    if each_round:
        step = union_all([step, no_rows(types, each_round).sql(['"c"'] * len(types))])
    return f"WITH RECURSIVE {name} AS (({start}) UNION ({step})) SELECT * FROM {name}"
