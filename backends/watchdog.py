"""Holds Python code that runs in this process to its limits.

One thread looks at every watched call a few times a second, and raises an exception in any that is over.
It does so again until the call ends, because Python discards an exception that lands in a finalizer.
"""

import ctypes
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from courteous.compiler.errors import LimitError
from courteous.compiler.limits import Limits
from courteous.compiler.runtime.values import ValueTooLargeError

Result = TypeVar("Result")
POLL_SECONDS = 0.05
_UNWINDING_SECONDS = 0.2


class _OutOfTime(BaseException):
    pass


def out_of_time(limits: Limits) -> LimitError:
    hint = "raise --timeout; or look for a recursive rule that keeps making new numbers or terms"
    return LimitError(f"the run passed its time limit of {limits.timeout:g} s", hint=hint)


def out_of_memory(limits: Limits) -> LimitError:
    hint = "raise --max-memory; or look for a recursive rule that keeps making new numbers or terms"
    return LimitError(f"the run passed its memory limit of {limits.max_memory / 2**20:.0f} MB", hint=hint)


def too_large(error: Exception) -> LimitError:
    return LimitError(str(error), hint="look for a recursive rule that keeps making new numbers or terms")


def _raise_in(thread: int, exception: type[BaseException] | None) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception and ctypes.py_object(exception))


class _Call:
    __slots__ = ("deadline", "limits", "memory", "running", "stop")

    def __init__(self, limits: Limits) -> None:
        self.limits, self.deadline = limits, time.monotonic() + limits.timeout
        self.memory = 0  # in use when it was first seen
        self.running = threading.Lock()  # no exception can come between the call's end and the release
        self.stop: type[BaseException] | None = None


class _Watchdog:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.calls: dict[int, _Call] = {}  # by thread
        self.started = False

    def start(self) -> None:
        with self.lock:
            if not self.started:
                threading.Thread(target=self._watch, name="courteous watchdog", daemon=True).start()
                self.started = True

    def _watch(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            if self.calls:
                used = 0
                with suppress(OSError):  # no file can be opened, and time is still limited
                    import psutil

                    used = psutil.Process().memory_info().rss
                self._inspect(used)

    def _inspect(self, used: int) -> None:
        with self.lock:
            for thread, call in list(self.calls.items()):
                call.memory = call.memory or used
                is_late = time.monotonic() > call.deadline
                is_large = not call.stop and used - call.memory > call.limits.max_memory
                if (is_late or is_large) and call.running.locked():
                    call.stop = call.stop or (_OutOfTime if is_late else MemoryError)
                    call.deadline = time.monotonic() + _UNWINDING_SECONDS
                    _raise_in(thread, call.stop)


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_watchdog.__init__)  # type: ignore[misc]


def watched(limits: Limits, function: Callable[..., Result], *arguments: Any) -> Result:
    """Call the function. The memory limit applies to what the process gains meanwhile.

    Inside another watched call, it is that one's limits that hold.
    """
    if not _watchdog.started:
        _watchdog.start()
    thread = threading.get_ident()
    try:
        if thread in _watchdog.calls and _watchdog.calls[thread].running.locked():
            return function(*arguments)
        call = _watchdog.calls[thread] = _Call(limits)
        try:
            with call.running:
                return function(*arguments)
        finally:
            with _watchdog.lock:
                _watchdog.calls.pop(thread, None)
                if call.stop:
                    _raise_in(thread, None)  # withdraw an exception that came too late to stop the call
    except _OutOfTime:
        raise out_of_time(limits) from None
    except MemoryError:
        raise out_of_memory(limits) from None
    except ValueTooLargeError as error:
        raise too_large(error) from None
