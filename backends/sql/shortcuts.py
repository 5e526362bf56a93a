"""Work that a query can leave out: removing repeated rows, and scanning one table once for each rule."""

from collections.abc import Iterator, Mapping, Sequence

from courteous.backends.sql.aggregates import IGNORE_REPEATS
from courteous.backends.sql.clauses import Select
from courteous.compiler.program import Atom, Clause, Each, Program
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table
from courteous.compiler.terms import variables_in

Key = Sequence[int]  # columns on which no two rows agree
_SMALL = 10_000  # rows: few enough to look through for a key


class Readers:
    """How each predicate is read."""

    def __init__(self, program: Program) -> None:
        self.found: dict[Predicate, list[tuple[Clause, Atom]]] = {}
        self.results = {*program.results, *program.outputs}
        for clause in program.clauses:
            for atom in clause.atoms:
                self.found.setdefault(atom.predicate, []).append((clause, atom))

    def ignore_repeats(self, predicate: Predicate) -> bool:
        uses = self.found.get(predicate, ())
        return predicate not in self.results and all(c.reduce in IGNORE_REPEATS or not a.positive for c, a in uses)

    def count_repeats(self, predicate: Predicate) -> bool:
        uses = self.found.get(predicate, ())
        return predicate in self.results or any(c.reduce and c.reduce not in IGNORE_REPEATS for c, _ in uses)

    def minimized_column(self, predicate: Predicate) -> int | None:
        """The column of which only the least value is ever wanted, for given values of the others."""
        match self.found.get(predicate):
            case [(clause, atom)] if clause.reduce == "min" and predicate not in self.results:
                value = clause.head.args[-1]
                return None if value in variables_in(clause.head.args[:-1]) else atom.args.index(value)
        return None


def key_of_table(table: Table) -> Key | None:
    if table.arity and len(table) <= _SMALL and type(table) is Table and len(set(table.columns[0])) == len(table):
        return [0]
    return range(table.arity) if getattr(table, "is_distinct", False) else None


def never_repeats(clause: Clause, keys: Mapping[Predicate, Key]) -> bool:
    """Whether the head tells which row each condition matched."""
    known = set(variables_in(clause.head.args))
    waiting = [atom for atom in clause.atoms if atom.positive]
    if any(isinstance(step, Each) for step in clause.steps) or any(atom.predicate not in keys for atom in waiting):
        return False

    def is_told(atom: Atom) -> bool:
        return known.issuperset(variables_in(tuple(atom.args[column] for column in keys[atom.predicate])))

    while told := next(filter(is_told, waiting), None):
        known.update(variables_in(told.args))
        waiting.remove(told)
    return not waiting


def least_in_one_scan(selects: Sequence[tuple[Clause, Select]], column: int) -> Iterator[Select]:
    """Rules that differ only in their tests and in a whole number in this column become one CASE, least first."""
    groups: dict[tuple[object, ...], list[tuple[int, Select]]] = {}
    for clause, found in selects:
        rank = clause.head.args[column]
        if type(rank) is int:
            others = found.columns[:column] + found.columns[column + 1 :]
            groups.setdefault((found.source, others), []).append((rank, found))
        else:
            yield found
    for group in groups.values():
        ranked = sorted(group)
        first = ranked[0][1]
        if len(ranked) == 1 or not first.where:
            yield first
            continue
        branches = []
        for _, found in ranked:
            test = f"WHEN {' AND '.join(found.where)} THEN" if found.where else "ELSE"
            branches.append(f"{test} {found.columns[column]} /* {found.comment} */")
            if not found.where:
                break
        case = f"CASE {' '.join(branches)} END"
        columns = (*first.columns[:column], case, *first.columns[column + 1 :])
        yield Select(columns, first.source, (f"{case} IS NOT NULL",) * bool(found.where))
