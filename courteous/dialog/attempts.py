"""Limits the guessing of secrets, across all of a manager's conversations.

Rules do not say which guess was right, and need not: the owner of a password sends one value, and a guesser many.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping

from courteous.compiler.runtime.values import Value
from courteous.dialog.application import Answers, Application
from courteous.dialog.forms import Field, as_text

MAX_ATTEMPTS = 5
PERIOD = 900.0  # seconds
MAX_TARGETS = 100_000  # after that, a new one is refused: forgetting an old one would let a flood reset its count


class Attempts:
    """Once more than `most` values have been tried on a target, all are refused until its period is over."""

    def __init__(self, most: int = MAX_ATTEMPTS, clock: Callable[[], float] = time.monotonic) -> None:
        self._most, self._clock = most, clock
        self._tried: OrderedDict[int, tuple[float, set[int]]] = OrderedDict()  # hashes only; the oldest first
        self._lock = threading.Lock()

    def allow(self, target: Hashable, value: Value) -> bool:
        with self._lock:
            now, key = self._clock(), hash(target)
            while self._tried and next(iter(self._tried.values()))[0] + PERIOD < now:
                self._tried.popitem(last=False)
            if key not in self._tried and len(self._tried) >= MAX_TARGETS:
                return False
            _, values = self._tried.setdefault(key, (now, set()))
            if len(values) <= self._most:
                values.add(hash(as_text(value)))  # the hash of text is salted, unlike that of a number
            return len(values) <= self._most


def guesses(
    app: Application, answers: Answers, changed: Mapping[Field, object], conversation: Hashable
) -> Iterator[tuple[Field, Hashable]]:
    """Each secret that these changes put to the rules anew, and its target: a user's name, or else the conversation."""
    for secret, owners in app.owners.items():
        for names in owners or [()]:
            complete = all(each in answers or each.predicate in app.own.concluded for each in names)
            if secret in answers and complete and any(each in changed for each in (secret, *names)):
                who = tuple(as_text(answers.get(each, "")).casefold() for each in names)
                yield secret, (secret, who or conversation)
