"""The `spark` back end: the SQL that `duckdb` runs, translated, on a Spark session."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from shutil import which
from typing import TYPE_CHECKING, Any

from courteous.backends.protocol import Backend, Model, Status
from courteous.compiler.errors import EngineError, InputError
from courteous.compiler.limits import Limits
from courteous.compiler.program import Program
from courteous.compiler.table import Table

if TYPE_CHECKING:
    from courteous.backends.sql.frames import RawFrame

MASTER_VARIABLE = "COURTEOUS_SPARK_MASTER"
_LOOPBACK = "127.0.0.1"
_LEAST_HEAP = 512 << 20  # Spark does not start with less


class Spark(Backend):
    """`Spark(session)` or `Spark("spark://host:7077")`, to pass as `engine=`.

    With neither it takes the master that `COURTEOUS_SPARK_MASTER` names, else the active session or the one that
    `spark-submit` or `SPARK_REMOTE` configures, else it runs on this machine.
    """

    name = "spark"
    prefers_ranks = True
    on_request = True

    def __init__(self, where: Any = None) -> None:
        self.where = where

    def status(self) -> Status:
        from importlib.metadata import version

        if not isinstance(self.where, str | None):
            return Status(True, f"Spark {self.where.version}, the given session")
        if not find_spec("pyspark"):
            return Status(False, "pip install 'courteous[spark]', and Java 17 or later")
        if not (which("java") or {"JAVA_HOME", "SPARK_REMOTE"} & os.environ.keys()):
            return Status(False, "install Java 17 or later")
        return Status(True, f"Spark {version('pyspark')}")

    def session(self, limits: Limits | None = None) -> Any:
        """The `SparkSession`, started if need be. The memory limit sizes one that runs on this machine."""
        if not isinstance(self.where, str | None):
            return self.where
        if not (status := self.status()).installed:
            raise EngineError("the engine spark is not installed", hint=status.detail)
        try:
            return _start(self.where or os.environ.get(MASTER_VARIABLE), limits or Limits())
        except Exception as error:
            hint = f"check Java, and the master's URL in {MASTER_VARIABLE}"
            raise EngineError(f"spark did not start: {first_line(error)}", hint=hint) from error

    def read(self, source: Any, limits: Limits | None = None) -> "RawFrame":
        """A Parquet file or folder, or a DataFrame, as a table that stays on the cluster."""
        from courteous.backends.sql.frames import RawFrame

        return RawFrame.of(source, self.session(limits))

    def frame(self, table: Table, names: Sequence[str]) -> Any:
        """A result as a DataFrame. One that Spark computed is already there."""
        from courteous.backends.sql.frames import FrameTable, named_frame

        if not names:
            raise InputError("a table needs a column, and this result is only yes or no")
        return named_frame(table, names, table.frame.sparkSession if isinstance(table, FrameTable) else self.session())

    def write_parquet(self, table: Table, names: Sequence[str], path: str) -> None:
        from courteous.backends.sql.frames import write_frame

        write_frame(self.frame(table, names), path)

    def emit(self, program: Program) -> str:
        from courteous.backends.sql.dialects import SPARK
        from courteous.backends.sql.script import script

        return script(program, SPARK)

    def run(self, program: Program, limits: Limits) -> Model:
        from uuid import uuid4

        from courteous.backends.sql.plan import Plan

        # The prefix keeps the run's views apart from the user's, and from those of other runs.
        plan = Plan(program, program.results, recursive_queries=False, prefix=f"courteous_{uuid4().hex[:8]}")
        session = self.session(limits)
        from courteous.backends.sql.spark_session import run

        return run(plan, session, limits)


def first_line(error: Exception) -> str:
    """Of what went wrong, past the wrapping that a Java exception gets."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return next((line[2:] for line in lines[1:2] if line.startswith(": ")), lines[0])[:300]


def _start(master: str | None, limits: Limits) -> Any:
    from pyspark.sql import SparkSession

    builder = SparkSession.Builder()
    if active := SparkSession.getActiveSession():
        if master and not master.startswith("sc://") and master != (running := active.conf.get("spark.master", None)):
            raise RuntimeError(f"this process already has a session on {running}, and can have only one")
        return active
    if not master and {"SPARK_REMOTE", "PYSPARK_GATEWAY_PORT"} & os.environ.keys():
        return builder.getOrCreate()
    master = master or "local[*]"
    builder = builder.remote(master) if master.startswith("sc://") else builder.master(master)
    settings = {"spark.app.name": "courteous", "spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"}
    if master.startswith("local"):
        settings |= {
            "spark.driver.bindAddress": _LOOPBACK,
            "spark.driver.host": _LOOPBACK,
            "spark.driver.memory": f"{max(limits.max_memory, _LEAST_HEAP) >> 20}m",
            "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
            "spark.ui.enabled": "false",
        }
    return builder.config(map=settings).getOrCreate()


BACKEND = Spark()
