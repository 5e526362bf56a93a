"""Runs an engine in another process, under a deadline and a memory cap.

clingo and Prolog can each hang or kill their host, ignore signals, and never give memory back. So a worker is
killed from outside when a limit is passed, and replaced after any trouble or once it has grown.
"""

import atexit
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import IO, Any, cast

from courteous.backends.watchdog import POLL_SECONDS, out_of_memory, out_of_time, too_large
from courteous.compiler.errors import EngineError
from courteous.compiler.limits import Limits
from courteous.compiler.runtime.values import ValueTooLargeError

_MOST_JOBS = 200
_LARGEST_KEPT = 300 << 20  # bytes
_UNWATCHED_SECONDS = 0.2  # a job as short as this is over before psutil would have loaded
_START = (
    "import sys; sys.path[:] = sys.argv[3:]; from courteous.backends.worker_main import serve; serve(*sys.argv[1:3])"
)


class _Worker:
    def __init__(self, module: str) -> None:
        self.jobs = 0
        self.folder = tempfile.mkdtemp(prefix="courteous-")
        self.complaints = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, module, self.folder, *filter(None, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.complaints,
            start_new_session=True,  # so that it can be killed together with any program that it starts
        )

    def call(self, request: tuple[str, tuple[Any, ...]], limits: Limits) -> tuple[Any, int] | None:
        """The result or exception, and the worker's peak memory; or None if it died."""
        replies: list[tuple[Any, int]] = []

        def exchange() -> None:
            requests, answers = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
            with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                pickle.dump(request, requests, pickle.HIGHEST_PROTOCOL)
                requests.flush()
                replies.append(pickle.load(answers))

        self.jobs += 1
        start = time.monotonic()
        thread = threading.Thread(target=exchange, daemon=True)
        thread.start()
        while thread.is_alive():
            elapsed = time.monotonic() - start
            if elapsed > limits.timeout:
                raise out_of_time(limits)
            if elapsed > _UNWATCHED_SECONDS and self._memory() > limits.max_memory:
                raise out_of_memory(limits)
            thread.join(POLL_SECONDS)
        return replies[0] if replies else None

    def _memory(self) -> int:
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
        return 0

    def last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.complaints.seek(0)
        lines = self.complaints.read().decode(errors="replace").strip().splitlines()
        code = self.process.returncode or 0
        return (
            lines[-1][:300] if lines and code >= 0 else signal.strsignal(-code) or "" if code < 0 else f"status {code}"
        )

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout, self.complaints):
            with suppress(OSError):
                cast(IO[bytes], stream).close()
        shutil.rmtree(self.folder, ignore_errors=True)


class Workers:
    """The workers of one engine. `module` is imported only in them; each call gets one to itself."""

    def __init__(self, engine: str, module: str) -> None:
        self.engine = engine
        self.module = module
        self._forget()
        atexit.register(self.stop)
        os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        self.idle: list[_Worker] = []

    def warm_up(self) -> None:
        if not self.idle:
            self.idle.append(_Worker(self.module))

    def _take(self) -> _Worker:
        with suppress(IndexError):
            while (worker := self.idle.pop()).process.poll() is not None:
                worker.stop()
            return worker
        return _Worker(self.module)

    def call(self, limits: Limits, function: str, *arguments: Any) -> Any:
        worker, reusable = self._take(), False
        try:
            reply = worker.call((function, arguments), limits)
            if reply is None:
                raise EngineError(f"{self.engine} crashed: {worker.last_words()}", hint="try another --engine")
            result, peak = reply
            if isinstance(result, MemoryError):
                raise out_of_memory(limits)
            if isinstance(result, ValueTooLargeError):
                raise too_large(result)
            if isinstance(result, Exception):
                raise EngineError(f"{self.engine} failed: {result}", hint="try another --engine")
            reusable = worker.jobs < _MOST_JOBS and peak < _LARGEST_KEPT
            return result
        finally:
            if reusable:
                self.idle.append(worker)
            else:
                worker.stop()

    def stop(self) -> None:
        with suppress(IndexError):
            while True:
                self.idle.pop().stop()
