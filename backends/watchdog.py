"""Holds Python code that runs in this process to its limits.

One thread looks at every watched call a few times a second, and raises an exception in any that is over.
"""

import ctypes
import os
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from courteous.compiler.errors import LimitError
from courteous.compiler.limits import Limits
from courteous.compiler.runtime.values import ValueTooLargeError

Result = TypeVar("Result")
POLL_SECONDS = 0.05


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


class _Watchdog:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.calls: dict[int, list[Any]] = {}  # by thread: limits, deadline, and memory in use when first seen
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
                import psutil

                self._inspect(psutil.Process().memory_info().rss)

    def _inspect(self, used: int) -> None:
        with self.lock:
            for thread, call in list(self.calls.items()):
                call[2] = call[2] or used
                if time.monotonic() > call[1] or used - call[2] > call[0].max_memory:
                    del self.calls[thread]
                    _raise_in(thread, _OutOfTime if time.monotonic() > call[1] else MemoryError)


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
        if thread in _watchdog.calls:
            return function(*arguments)
        try:
            _watchdog.calls[thread] = [limits, time.monotonic() + limits.timeout, 0]
            return function(*arguments)
        finally:
            with _watchdog.lock:
                if _watchdog.calls.pop(thread, None) is None:
                    _raise_in(thread, None)  # withdraw an exception that came too late to stop the call
    except _OutOfTime:
        raise out_of_time(limits) from None
    except MemoryError:
        raise out_of_memory(limits) from None
    except ValueTooLargeError as error:
        raise too_large(error) from None
