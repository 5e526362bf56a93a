"""Runs a plan on a Spark session, and leaves the session as it was."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from courteous.backends.protocol import Model
from courteous.backends.spark import first_line
from courteous.backends.sql import running
from courteous.backends.sql.dialects import SPARK
from courteous.backends.sql.frames import FrameTable, frame_of
from courteous.backends.sql.plan import Plan
from courteous.backends.watchdog import out_of_memory
from courteous.compiler.errors import CourteousError, EngineError
from courteous.compiler.limits import Limits
from courteous.compiler.runtime.table import Sort
from courteous.compiler.table import Table

_OVERFLOWS = ("ARITHMETIC_OVERFLOW", "NUMERIC_VALUE_OUT_OF_RANGE", "CAST_OVERFLOW", "NUMERIC_OUT_OF_SUPPORTED_RANGE")
_settings_lock = threading.Lock()  # settings belong to the session, so runs take turns


class _Session:
    def __init__(self, spark: Any) -> None:
        self.spark = spark
        self.tag = f"courteous-{uuid4().hex}"
        # A classic session's own tags can be interrupted only by the thread that set them. Connect has no context.
        context = getattr(spark, "sparkContext", None)
        self._mark = context.addJobTag if context else spark.addTag
        self._cancel = context.cancelJobsWithTag if context else spark.interruptTag
        self.views: set[str] = set()
        self.translated: dict[str, str] = {}  # a loop repeats its queries

    def _query(self, query: str) -> Any:
        self._mark(self.tag)  # it marks the jobs of this thread alone
        if query not in self.translated:
            self.translated[query] = SPARK.translate(query)
        return self.spark.sql(self.translated[query])

    def _name(self, name: str, frame: Any) -> None:
        self.views.add(name.strip('"'))
        frame.createOrReplaceTempView(name.strip('"'))

    def load(self, name: str, table: Table) -> None:
        self._name(name, frame_of(table, self.spark).frame)

    def define(self, name: str, query: str, stored: bool) -> None:
        frame = self._query(query)
        self._name(name, self._kept(frame) if stored else frame)

    def _kept(self, frame: Any) -> Any:
        """Computed now, on the executors. It forgets how, or each round of a loop would be slower to plan."""
        most = int(self.spark.conf.get("spark.sql.shuffle.partitions"))
        return frame.coalesce(most).localCheckpoint()  # a union has the partitions of both its sides

    def count(self, name: str) -> int:
        return int(self._query(f"SELECT * FROM {name}").count())

    def fetch(self, query: str, sorts: Sequence[Sort]) -> Table:
        return FrameTable(self._kept(self._query(query)), sorts, is_distinct=True)

    def interrupt(self) -> None:
        self._cancel(self.tag)

    def memory(self) -> int:
        return 0  # Spark holds itself to its own configuration


@contextmanager
def _exact(spark: Any) -> Iterator[_Session]:
    session = _Session(spark)
    with _settings_lock:
        before = {key: spark.conf.get(key) for key in SPARK.settings}
        try:
            for key, value in SPARK.settings.items():
                spark.conf.set(key, value)
            yield session
        finally:
            for key, value in before.items():
                spark.conf.set(key, value)
            for view in session.views:
                spark.catalog.dropTempView(view)


def run(plan: Plan, spark: Any, limits: Limits) -> Model:
    try:
        with _exact(spark) as session:
            return running.run(plan, session, limits)
    except CourteousError:
        raise
    except Exception as error:  # pyspark's and py4j's have no common base
        if any(condition in str(error) for condition in _OVERFLOWS):
            raise running.overflow("spark") from None
        if "USER_RAISED_EXCEPTION" in str(error) and (refusal := running.refusal_in(error)):
            raise refusal from None
        if "OutOfMemoryError" in str(error):
            raise out_of_memory(limits) from None
        raise EngineError(f"spark failed: {first_line(error)}") from error
