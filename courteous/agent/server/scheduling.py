"""Runs the agent's work on an event loop, with whatever is slow in threads."""

import asyncio
import logging
import threading
from collections.abc import Callable, Collection, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from courteous.agent.runner import Job, Result, Runner
from courteous.compiler.limits import Limits

_log = logging.getLogger(__name__)
_MOMENT = 0.02  # seconds
_GRACE = 0.1  # seconds that a sender waits for the subscribers that it has woken
_QUIET = 2.0  # seconds
_MOST_THREADS = 64


class Scheduler(Runner):
    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.moment = Limits(min(_MOMENT, limits.timeout), limits.max_memory)
        self._threads = asyncio.Semaphore(_MOST_THREADS)
        self._shared: dict[object, asyncio.Task[Any]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._woken: set[asyncio.Task[None]] = set()
        self._timers: dict[str, asyncio.TimerHandle] = {}

    async def aside(self, work: Callable[[], Result], key: object = None) -> Result:
        if key is None:
            return await self._in_thread(work)
        if key not in self._shared:
            self._shared[key] = asyncio.create_task(self._in_thread(work))
            self._shared[key].add_done_callback(lambda _: self._shared.pop(key))
        result: Result = await asyncio.shield(self._shared[key])
        return result

    async def _in_thread(self, work: Callable[[], Result]) -> Result:
        """A pool's threads would keep the process alive until an endless query reached its limit."""
        future = Future[Result]()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)

        async with self._threads:
            threading.Thread(target=run, daemon=True).start()
            return await asyncio.wrap_future(future)

    async def breathe(self) -> None:
        await asyncio.sleep(0)

    def spawn(self, coroutine: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        self._woken.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._woken.discard(task)

    async def _run(self, job: Job) -> None:
        try:
            await job()
        except Exception:  # the rest of the lane must still run
            _log.exception("an internal error stopped some queued work")

    def later(self, lane: str, seconds: float | None, job: Job) -> None:
        def ring() -> None:
            self.queue(lane, job)
            self.start()

        if timer := self._timers.pop(lane, None):
            timer.cancel()
        if seconds is not None:
            self._timers[lane] = asyncio.get_running_loop().call_later(seconds, ring)

    async def settle(self, lane: str) -> None:
        """Between two messages of one sender: let subscribers see the first, and finish the sender's own lane."""
        if self._woken:
            woken, self._woken = self._woken, set()
            await asyncio.sleep(0)
            if busy := [task for task in woken if not task.done()]:
                await asyncio.wait(busy, timeout=_GRACE)
        if lane in self._lanes:
            await self._reach(lane)

    async def quiet(self, lanes: Collection[str]) -> None:
        """Wait, though not for long, until these lanes have nothing to do."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_QUIET):
                while busy := [lane for lane in lanes if lane in self._lanes]:
                    await self._reach(busy[0])

    async def _reach(self, lane: str) -> None:
        """Wait for the work that is now in a lane."""
        reached = asyncio.Event()

        async def mark() -> None:
            reached.set()

        self.queue(lane, mark)
        await reached.wait()

    def stop(self) -> None:
        for timer in self._timers.values():
            timer.cancel()
        for task in (*self._tasks, *self._shared.values()):
            task.cancel()
