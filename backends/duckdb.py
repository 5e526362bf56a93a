"""The `duckdb` back end: generated SQL, run in this process on tables that Arrow holds."""

import threading
from collections.abc import Sequence
from contextlib import closing
from importlib import import_module
from typing import Any

from courteous.backends.protocol import Backend, Model, Status
from courteous.backends.watchdog import out_of_memory
from courteous.compiler.errors import EngineError, UnsupportedError
from courteous.compiler.limits import Limits
from courteous.compiler.program import Program
from courteous.compiler.runtime.table import Sort
from courteous.compiler.table import Table

# It reads no file, fetches no extension, and never spills the user's rows to disk.
_SETTINGS = """
    SET temp_directory = '';
    SET enable_external_access = false;
    SET autoload_known_extensions = false;
    SET enable_progress_bar = false;
    SET preserve_insertion_order = false;
    SET arrow_large_buffer_size = true;
"""
_MOST_ROUNDS = 300  # of a recursive query: each costs far more here than on `python`
_ROUNDS = "__rounds"
_COUNT_ROUND = f"NEXTVAL('{_ROUNDS}') < 0"


class _Stream:
    """Given the Arrow table itself, DuckDB would import pandas."""

    def __init__(self, data: Any) -> None:
        self.__arrow_c_stream__ = data.__arrow_c_stream__
        self.__arrow_c_schema__ = data.schema.__arrow_c_schema__


class _Session:
    def __init__(self, connection: Any) -> None:
        self.connection = connection

    def load(self, name: str, table: Table) -> None:
        from courteous.backends.arrow import to_arrow

        self.connection.register(name.strip('"'), _Stream(to_arrow(table).numbered()))

    def define(self, name: str, query: str, stored: bool) -> None:
        if _COUNT_ROUND in query:
            self.connection.execute(f"CREATE OR REPLACE TEMP SEQUENCE {_ROUNDS} MAXVALUE {_MOST_ROUNDS}")
        self.connection.execute(f"CREATE OR REPLACE TEMP {'TABLE' if stored else 'VIEW'} {name} AS {query}")

    def count(self, name: str) -> int:
        return int(self.connection.execute(f"SELECT COUNT(*) FROM {name}").fetchall()[0][0])

    def fetch(self, query: str, sorts: Sequence[Sort]) -> Table:
        from courteous.backends.arrow import ArrowTable

        # Results are sorted before they are shown, and DuckDB sorts text faster than Arrow does, on every core.
        query += " ORDER BY ALL" * (sorts[0] != Sort.NUMBER)
        return ArrowTable(self.connection.sql(query).to_arrow_table(), sorts, is_distinct=True)

    def interrupt(self) -> None:
        self.connection.interrupt()

    def memory(self) -> int:
        import psutil

        return psutil.Process().memory_info().rss


class DuckDB(Backend):
    """If it `gives_up`, it refuses a recursion as soon as that proves deep."""

    name = "duckdb"
    prefers_ranks = True

    def __init__(self, gives_up: bool = False) -> None:
        self.gives_up = gives_up

    def status(self) -> Status:
        from importlib.metadata import PackageNotFoundError, version

        try:
            return Status(True, f"DuckDB {version('duckdb')}, in process")
        except PackageNotFoundError:
            return Status(False, "pip install duckdb")

    def warm_up(self) -> None:
        threading.Thread(target=_start_engine, name="courteous warm-up").start()

    def emit(self, program: Program) -> str:
        from courteous.backends.sql.dialects import DUCKDB
        from courteous.backends.sql.script import script

        return script(program, DUCKDB)

    def run(self, program: Program, limits: Limits) -> Model:
        import duckdb

        from courteous.backends.sql import running
        from courteous.backends.sql.clauses import OTHER_ENGINES
        from courteous.backends.sql.plan import Plan

        plan = Plan(program, program.results, recursive_queries=True, each_round=_COUNT_ROUND * self.gives_up)
        try:
            with closing(duckdb.connect(config={"memory_limit": f"{limits.max_memory}B"})) as connection:
                connection.execute(_SETTINGS)
                return running.run(plan, _Session(connection), limits, self.gives_up)
        except (duckdb.OutOfMemoryException, MemoryError):
            raise out_of_memory(limits) from None
        except (duckdb.OutOfRangeException, duckdb.ConversionException):
            raise running.overflow(self.name) from None
        except duckdb.SequenceException:
            raise running.too_deep() from None
        except duckdb.Error as error:
            if isinstance(error, duckdb.InvalidInputException) and (refusal := running.refusal_in(error)):
                raise refusal from None
            if "max expression depth" in str(error).lower():
                raise UnsupportedError("duckdb cannot parse so long a rule", hint=OTHER_ENGINES) from None
            raise EngineError(f"duckdb failed: {str(error).splitlines()[0][:300]}") from error


def _start_engine() -> None:
    for module in ("duckdb", "courteous.backends.sql.running", "psutil"):
        import_module(module)
    import_module("duckdb").connect().close()  # a process's first connection is slow


BACKEND = DuckDB()
