"""Where the agent's work runs.

Its handlers are coroutines so that a server can move slow work to threads. Here nothing ever waits, so they run
without an event loop.
"""

from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from courteous.compiler.errors import LimitError
from courteous.compiler.limits import Limits

Result = TypeVar("Result")
Job = Callable[[], Awaitable[None]]
_JOBS_PER_BREATH = 256
_MOST_JOBS = 1_000_000


def finish(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """The result of a coroutine that never waits."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: Result = done.value
        return result
    raise RuntimeError("a coroutine waited without an event loop")


class Runner:
    """Each agent has a lane, in which the work that is done for it runs in order, and apart from the others'."""

    moment: Limits | None = None  # for work that is tried at once, if anyone else could be waiting

    def __init__(self) -> None:
        self._lanes: dict[str, deque[Job]] = {}
        self._unstarted: deque[str] = deque()
        self._starting = False
        self._jobs = 0

    async def aside(self, work: Callable[[], Result], key: object = None) -> Result:
        """Work with the same `key` has the same result, and may be shared."""
        return work()

    async def breathe(self) -> None:
        """Let others have a turn."""
        if self._jobs > _MOST_JOBS:
            raise LimitError(f"one message set off more than {_MOST_JOBS:,} others", hint="look for agents in a loop")

    def spawn(self, coroutine: Coroutine[Any, Any, None]) -> None:
        finish(coroutine)

    def backlog(self, lane: str) -> int:
        return len(self._lanes.get(lane, ()))

    def queue(self, lane: str, job: Job) -> None:
        if lane not in self._lanes:
            self._lanes[lane] = deque()
            self._unstarted.append(lane)
        self._lanes[lane].append(job)

    def later(self, lane: str, seconds: float | None, job: Job) -> None:
        """Queue the job then, in place of the lane's last such job. Here no time passes."""

    def start(self) -> None:
        """Set the queued work going."""
        if self._unstarted and not self._starting:
            self._starting, self._jobs = True, 0
            try:
                while self._unstarted:
                    self.spawn(self._drain(self._unstarted.popleft()))
            finally:
                self._starting = False

    async def _run(self, job: Job) -> None:
        await job()

    async def _drain(self, lane: str) -> None:
        jobs = self._lanes[lane]
        try:
            while jobs:
                self._jobs += 1
                if not self._jobs % _JOBS_PER_BREATH:
                    await self.breathe()
                await self._run(jobs.popleft())
                self.start()
        finally:
            del self._lanes[lane]
