"""The tables that a compiled script reads when it is run. SQL needs their columns' types beforehand."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from courteous.backends.naming import comment_text
from courteous.backends.sql.builtins import SORT_TESTS
from courteous.backends.sql.catalog import Catalog, quoted
from courteous.backends.sql.conversion import matches
from courteous.backends.sql.operands import DECIMALS, sort_of, sql_type, text_literal
from courteous.compiler.analysis.graphs import components
from courteous.compiler.analysis.inference import ORDERINGS
from courteous.compiler.errors import UnsupportedError
from courteous.compiler.kinds import Kind, of_sorts, of_values
from courteous.compiler.program import Atom, Check, Clause, Each, Equal, Program
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.syntax.tree import Call, Predicate, Term, Var

PLACES = 6
_TYPES = {Sort.NUMBER: "number", Sort.DATE: "date", Sort.SYMBOL: "symbol", Sort.STRING: "string"}
_ORDERED, _ASKED = "ordered", "asked"  # notes that it is compared with `<`, or that a rule asks what sort it is


def with_typed_inputs(program: Program) -> Program:
    """A column with no declared type takes that of the values that it meets; failing that, it is a symbol."""
    usage = _Usage(program)
    inputs = {
        predicate: tuple(_typed(predicate, column, kind, usage) for column, kind in enumerate(kinds))
        for predicate, kinds in program.inputs.items()
    }
    return replace(program, inputs=inputs)


def _typed(predicate: Predicate, column: int, kind: Kind, usage: "_Usage") -> Kind:
    allowed = [sort for sort in _TYPES if sort & kind.sorts]
    seen = usage.seen.get((predicate, column), set())
    sorts = allowed if len(allowed) == 1 else [sort for sort in allowed if sort in seen]
    if len(allowed) > 1 and (len(sorts) > 1 or not seen.isdisjoint((Sort.COMPOUND, _ASKED))):
        uses = " and ".join(f"a {name}" for sort, name in {**_TYPES, Sort.COMPOUND: "compound"}.items() if sort in seen)
        reason = "whose type the rules test" if _ASKED in seen else f"which the rules use as {uses}"
        message = f"SQL needs one plain type for column {column + 1} of {predicate}, {reason}"
        raise UnsupportedError(message, hint="give its type in an `input` declaration, or its rows with --facts")
    sort = sorts[0] if sorts else Sort.NUMBER if _ORDERED in seen else Sort.SYMBOL
    return Kind(DECIMALS, places=PLACES) if sort == Sort.NUMBER else of_sorts(sort)


class _Usage:
    """Groups the columns and variables that are joined or compared, and notes the sorts that each group meets."""

    def __init__(self, program: Program) -> None:
        self.links: dict[Hashable, list[Hashable]] = {}
        self.notes: dict[Hashable, set[object]] = {}
        given = {**{predicate: table.kinds for predicate, table in program.facts.items()}, **program.inputs}
        for predicate, kinds in given.items():
            for column, kind in enumerate(kinds):
                self._note((predicate, column), kind.sorts if predicate in program.facts else _single(kind.sorts))
        for self.number, clause in enumerate(program.clauses):
            self._clause(clause)
        self.seen: dict[Hashable, set[object]] = {}
        for group in components(self.links):
            self.seen |= dict.fromkeys(group, set().union(*(self.notes.get(node, ()) for node in group)))

    def _note(self, node: Hashable, sorts: Sort) -> None:
        self.links.setdefault(node, [])
        self.notes.setdefault(node, set()).update(sort for sort in (*_TYPES, Sort.COMPOUND) if sort & sorts)

    def _clause(self, clause: Clause) -> None:
        for step in (clause.head, *clause.steps):
            match step:
                case Atom(predicate, args):
                    for column, argument in enumerate(args):
                        counted = step is clause.head and column == len(args) - 1 and clause.reduce == "count"
                        self._meet((predicate, column), 0 if counted else argument)
                case Equal(args) | Check("equals" | "notEquals", args):
                    self._meet(object(), *args)
                case Each("member", (value, tuple() as items)) | Check("member", (value, tuple() as items)):
                    self._meet(object(), value, *items[1:])
                case Check("isInteger" | "isNatural" | "isEven" | "isOdd", args):
                    self._meet(object(), *args, 0)
                case Check(name, args) if name in SORT_TESTS:
                    self._meet(node := object(), *args)
                    self.notes[node].add(_ASKED)
                case Check(name, args):
                    self._meet(object(), Call(name, args))
        if clause.reduce in ("sum", "avg"):
            self._meet(object(), clause.head.args[-1], 0)
        elif clause.reduce in ORDERINGS:
            self._meet(object(), Call(clause.reduce, clause.head.args[-1:]))

    def _meet(self, node: Hashable, *terms: Term) -> None:
        self._note(node, Sort(0))
        for term in terms:
            if isinstance(term, Var):
                self.links[node].append((self.number, term))
                self.links.setdefault((self.number, term), []).append(node)
            elif isinstance(term, Call) and term.name in ORDERINGS:
                self.notes[node].add(_ORDERED)
                self._meet(node, *term.args)
            elif isinstance(term, Call):
                builtin = BUILTINS[term.name]
                self._note(node, _single(builtin.gives or Sort(0)))
                for position, argument in enumerate(term.args):
                    self._note(slot := object(), _single(builtin.sort_of(position)))
                    self._meet(slot, argument)
            else:
                self._note(node, of_values((term,)).sorts)
                for part in term[1:] if isinstance(term, tuple) else ():
                    self._meet(object(), part)


def _single(sorts: Sort) -> Sort:
    return sorts if any(sorts in sort for sort in (*_TYPES, Sort.COMPOUND)) else Sort(0)


def described(catalog: Catalog, predicate: Predicate) -> str:
    types = (_TYPES[sort_of(kind)] for kind in catalog.kinds[predicate])
    names = catalog.declared(predicate) or [f"column {number + 1}" for number in range(predicate.arity)]
    return ", ".join(f"{name}: {of_type}" for name, of_type in zip(names, types, strict=True)) or "any row"


def reading(catalog: Catalog, predicate: Predicate) -> tuple[str, list[str]]:
    """A query for the input's rows; and queries that raise an error if it cannot read them exactly."""
    table, declared = catalog.table(predicate, "given"), catalog.declared(predicate)
    given = [*map(quoted, declared or (f"c{number + 1}" for number in range(predicate.arity)))]
    source = table if declared or not given else f'{table} AS "given"({", ".join(given)})'
    pairs = list(zip(given, catalog.kinds[predicate], strict=True))
    # Through text, so that a floating-point number means what it prints as.
    values = [_cast(f"CAST({column} AS VARCHAR)", kind) for column, kind in pairs] or ["TRUE"]
    columns = ", ".join(f"{value} AS {name}" for value, name in zip(values, catalog.columns(predicate), strict=True))
    faults = " ".join(
        f"WHEN {test} THEN {message(f'column {column} of {table} has {fault}')}"
        for column, kind in pairs
        for test, fault in _faults(column, kind)
    )
    rows = f'(SELECT CASE {faults} END AS "fault" FROM {source}) AS "_rows" WHERE "fault" IS NOT NULL'
    checks = [error_if_any(rows, '"fault"')] if faults else []
    if faults and predicate in catalog.program.counted:
        repeated = f"{source} GROUP BY {', '.join(values)} HAVING COUNT(*) > 1"
        checks.append(error_if_any(repeated, message(f"{table} has identical rows, which would be summed only once")))
    return f"SELECT DISTINCT {columns} FROM {source}", checks


def message(text: str) -> str:
    return text_literal(comment_text(text.replace('"', "")))


def error_if_any(rows: str, error: str) -> str:
    return f"SELECT ERROR({error}) FROM {rows} LIMIT 1"


def _cast(text: str, kind: Kind) -> str:
    """By way of its bytes, text loses its column's collation, under which `Gold` might equal `gold`."""
    return f"DECODE(ENCODE({text}))" if kind.within(Sort.TEXT) else f"CAST({text} AS {sql_type(kind)})"


def _faults(column: str, kind: Kind) -> Iterator[tuple[str, str]]:
    shapes = {
        Sort.NUMBER: (f"^-?[0-9]+([.][0-9]{{1,{PLACES}}}0*)?$", f"a plain number of up to {PLACES} decimal places"),
        Sort.DATE: ("^[0-9]{4}-[0-9]{2}-[0-9]{2}( 00:00:00)?$", "a date"),
    }
    if sort_of(kind) not in shapes:
        yield f"{column} IS NULL", "a NULL"
        # As text, 1.5 and 1.50 would not be equal.
        fractional = matches(f"LOWER(TYPEOF({column}))", "^(decimal|double|float)")
        yield fractional, "decimal numbers, and is read as text: declare it as a number in an input declaration"
    else:
        pattern, meaning = shapes[sort_of(kind)]
        text = f"COALESCE(CAST({column} AS VARCHAR), {text_literal('')})"
        yield f"NOT {matches(text, pattern)}", f"a value that is not {meaning}"
