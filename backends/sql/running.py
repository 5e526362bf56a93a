"""Runs a plan on an engine, within the limits."""

import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Protocol

from courteous.backends.protocol import Model
from courteous.backends.sql.clauses import OTHER_ENGINES
from courteous.backends.sql.operands import CANNOT_COMPUTE, MOST_DIGITS, TOO_LONG, sort_of
from courteous.backends.sql.plan import Plan
from courteous.backends.sql.statements import Define, Load, Loop, Statement
from courteous.backends.watchdog import POLL_SECONDS, out_of_memory, out_of_time
from courteous.compiler.errors import UnsupportedError
from courteous.compiler.limits import Limits
from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table

# A round of a loop repeats all its work, so a few dozen cost as much as the whole run on `python`.
_MOST_ROUNDS = 50
_TRIAL_ROUNDS, _FEW_ROWS = 3, 100  # after so many rounds, one that still adds so few rows a round is down a long chain


class Session(Protocol):
    """One run's tables. Names are quoted, and queries are in DuckDB's dialect."""

    def load(self, name: str, table: Table) -> None: ...

    def define(self, name: str, query: str, stored: bool) -> None: ...

    def count(self, name: str) -> int: ...

    def fetch(self, query: str, sorts: Sequence[Sort]) -> Table:
        """The query's rows, which have no repeats."""
        ...

    def interrupt(self) -> None:
        """Stop the running statement, if there is one. This is called from another thread."""
        ...

    def memory(self) -> int:
        """The bytes in use that count against the limit."""
        ...


def overflow(engine: str) -> UnsupportedError:
    return UnsupportedError(f"{engine} cannot compute this exactly: it would take {TOO_LONG}", hint=OTHER_ENGINES)


def refusal_in(error: Exception) -> UnsupportedError | None:
    """The one that a query raised, if it did."""
    found = re.search(f"{CANNOT_COMPUTE} [A-Za-z ]+", str(error))
    return found and UnsupportedError(found[0], hint=OTHER_ENGINES)


def too_deep() -> UnsupportedError:
    return UnsupportedError("this recursion is too deep to be quick in SQL", hint=OTHER_ENGINES)


class _StoppedError(Exception):
    pass


class _Run:
    def __init__(self, plan: Plan, session: Session, gives_up: bool) -> None:
        self.plan = plan
        self.session = session
        self.gives_up = gives_up
        self.stopped = False

    def model(self) -> Model:
        self._execute(self.plan.statements)
        parts = self.plan.true, self.plan.undefined
        return Model(*({p: table for p, name in part.items() if len(table := self._fetch(p, name))} for part in parts))

    def _execute(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            if self.stopped:
                raise _StoppedError
            if isinstance(statement, Load):
                self.session.load(*statement)
            elif isinstance(statement, Define):
                self.session.define(statement.name, statement.query, statement.stored)
            else:
                self._repeat(statement)

    def _repeat(self, loop: Loop) -> None:
        sizes, rounds = None, 0
        while sizes != (sizes := [*map(self.session.count, loop.watched)]):
            crawls = rounds > _TRIAL_ROUNDS and sum(sizes) < _FEW_ROWS * rounds
            if self.gives_up and (crawls or rounds >= _MOST_ROUNDS):
                raise too_deep()
            self._execute(loop.body)
            rounds += 1

    def _fetch(self, predicate: Predicate, name: str) -> Table:
        if self.stopped:
            raise _StoppedError
        if not predicate.arity:
            return Table(0, [()] * self.session.count(name))
        catalog = self.plan.catalog
        columns = [
            f"CAST({column} AS DECIMAL({MOST_DIGITS}, 0)) AS {column}" if of_type == "HUGEINT" else column
            for column, of_type in zip(catalog.columns(predicate), catalog.types(predicate), strict=True)
        ]
        return self.session.fetch(f"SELECT {', '.join(columns)} FROM {name}", [*map(sort_of, catalog.kinds[predicate])])


def run(plan: Plan, session: Session, limits: Limits, gives_up: bool = False) -> Model:
    """The engine works in a thread, so that this one can watch the limits and take Ctrl-C."""
    running, outcome = _Run(plan, session, gives_up), Future[Model]()
    deadline, ceiling = time.monotonic() + limits.timeout, session.memory() + limits.max_memory
    worker = threading.Thread(target=_settle, args=(outcome, running.model), name="courteous sql", daemon=True)
    worker.start()
    try:
        while wait([outcome], POLL_SECONDS).not_done:
            if time.monotonic() > deadline:
                raise out_of_time(limits)
            if session.memory() > ceiling:
                raise out_of_memory(limits)
        return outcome.result()
    finally:
        running.stopped = True
        while not outcome.done():  # an interrupt that comes between two statements is lost
            session.interrupt()
            wait([outcome], POLL_SECONDS)


def _settle(outcome: Future[Model], work: Callable[[], Model]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:
        outcome.set_exception(error)
