"""Results go to standard output, and all else to standard error."""

import os
import sys
import threading
import time
from pathlib import Path
from typing import Self

import click

from courteous.compiler.errors import InputError
from courteous.compiler.source import Place

_QUIET_SECONDS = 1.0
_ERASE = "\r\x1b[K"
_terminal = threading.Lock()


def _clear() -> None:
    if sys.stderr.isatty():
        sys.stderr.write(_ERASE)
        sys.stderr.flush()


def report(finding: object) -> None:
    with _terminal:
        _clear()
        click.echo(finding, err=True)


def refuse_overwriting(output: str) -> None:
    """An output may not be a file that the command line also names as an input."""
    values = click.get_current_context().params.values()
    words = [word for value in values for word in (value if isinstance(value, tuple) else [value])]
    paths = [path for word in words if isinstance(word, str) for path in {word, word.partition("=")[2]}]
    if os.path.isfile(output) and sum(os.path.isfile(path) and Path(path).samefile(output) for path in paths) > 1:  # noqa: PTH113
        raise InputError("this is one of the inputs, so it is not overwritten", Place(output), "choose another name")


def write(text: str | memoryview, path: str | None = None) -> None:
    if path is None or path == "-":
        with _terminal:
            _clear()
            if isinstance(text, str):
                sys.stdout.write(text)
            else:
                rest = text
                while rest:  # an unbuffered stream may take only a part
                    rest = rest[sys.stdout.buffer.write(rest) :]
            sys.stdout.flush()
        return
    refuse_overwriting(path)
    try:
        Path(path).write_bytes(text.encode() if isinstance(text, str) else text)
    except OSError as error:
        raise InputError(f"cannot write this file: {error.strerror}", Place(path)) from None


class Progress:
    """Shows a long run's phase and time on a terminal, and nothing in a pipe."""

    def __init__(self) -> None:
        self.phases: list[str] = []  # outermost first
        self.seconds: dict[str, float] = {}  # spent in each, apart from those inside it
        self.since = time.perf_counter()
        self.done = threading.Event()

    def show(self, phase: str) -> None:
        """A phase starts, or with "" the innermost ends."""
        since, self.since = self.since, time.perf_counter()
        for current in self.phases[-1:]:
            self.seconds[current] = self.seconds.get(current, 0) + self.since - since
        self.phases = [*self.phases, phase] if phase else self.phases[:-1]

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            threading.Thread(target=self._tick, args=(time.monotonic(),), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with _terminal:
            self.done.set()
            _clear()

    def _tick(self, start: float) -> None:
        while not self.done.wait(_QUIET_SECONDS):
            with _terminal:
                if (phases := self.phases) and not self.done.is_set():
                    sys.stderr.write(f"{_ERASE}{phases[-1]}... {time.monotonic() - start:.0f} s")
                    sys.stderr.flush()
