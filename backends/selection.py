"""What `auto` runs on: `python`, unless the tables are large enough for `duckdb` to repay its start-up."""

import sys
from collections.abc import Callable, Mapping

from courteous.backends.duckdb import DuckDB
from courteous.backends.protocol import Backend
from courteous.compiler.analysis.strata import strata
from courteous.compiler.program import Clause, Equal, Program
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table
from courteous.compiler.terms import variables_in

_FEWEST_ROWS = 5_000  # with fewer, it is not worth compiling the rules to decide
_WARM_UP_BYTES = 1 << 20
_HASTY_DUCKDB = DuckDB(gives_up=True)

# Seconds of processor time, as `benchmarks/sql.py` shows them. Only their ratios matter.
_IMPORTS = {"duckdb": 0.12, "pyarrow.compute": 0.25}
_DUCKDB_CLAUSE, _DUCKDB_PREDICATE, _DUCKDB_ROW = 1e-3, 1.5e-3, 1e-6
_PYTHON_ROW, _PYTHON_SCAN, _PYTHON_COMPUTATION = 4e-6, 0.25e-6, 3e-6
_PYTHON_PAIR = 0.015e-6
_RECURSION = 3  # times the work, on either engine


def warm_up(size: int) -> None:
    """Tables of this many bytes are about to be read."""
    if size >= _WARM_UP_BYTES:
        _HASTY_DUCKDB.warm_up()


def candidates(
    tables: Mapping[Predicate, Table], program_for: Callable[[Backend], Program] | None = None
) -> list[str | Backend]:
    """Engines, fastest first. Each is tried until one does not refuse; the last never does."""
    if program_for and sum(map(len, tables.values())) >= _FEWEST_ROWS and _suits_duckdb(program_for(_HASTY_DUCKDB)):
        return [_HASTY_DUCKDB, "python"]
    return ["python"]


def _suits_duckdb(program: Program) -> bool:
    """It counts only the work that `python` is sure to have, so a doubtful case goes there."""
    if program.demands:  # sensors take many short runs
        return False
    sizes = {predicate: len(table) for predicate, table in program.facts.items()}
    read = {atom.predicate for clause in program.clauses for atom in clause.atoms}
    rows = sum(size for predicate, size in sizes.items() if predicate in read)
    rows *= _RECURSION if any(stratum.recursive for stratum in strata(program)) else 1
    python = rows * _PYTHON_ROW
    for clause in program.clauses:
        scanned = sum(sizes.get(atom.predicate, 0) for atom in clause.atoms[:1])
        python += scanned * (_PYTHON_SCAN + _PYTHON_COMPUTATION * any(type(step) is Equal for step in clause.steps))
        python += _pairs(clause, sizes) * _PYTHON_PAIR
    duckdb = rows * _DUCKDB_ROW + len(program.clauses) * _DUCKDB_CLAUSE + len(program.definitions) * _DUCKDB_PREDICATE
    return duckdb + sum(seconds for module, seconds in _IMPORTS.items() if module not in sys.modules) < python


def _pairs(clause: Clause, sizes: Mapping[Predicate, int]) -> int:
    """Of the rows of two tables that share no variable, as in a join by a range. `python` tries them all."""
    match [atom for atom in clause.atoms if atom.positive]:
        case [one, other, *_] if set(variables_in(one.args)).isdisjoint(variables_in(other.args)):
            return sizes.get(one.predicate, 0) * sizes.get(other.predicate, 0)
    return 0
