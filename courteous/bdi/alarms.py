"""The alarms that a served agent has set."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from itertools import count

from courteous.compiler.syntax.tree import Term


class Alarms:
    """There is one for each label. Those that are set for the same time ring in the order in which they were set."""

    def __init__(self) -> None:
        self._numbers = count()
        self._by_label: dict[Term, tuple[float, int, Term]] = {}
        self._by_time: list[tuple[float, int, Term]] = []

    def __len__(self) -> int:
        return len(self._by_time)

    @property
    def earliest(self) -> float | None:
        return self._by_time[0][0] if self._by_time else None

    def set(self, label: Term, time: float) -> None:
        if earlier := self._by_label.get(label):
            del self._by_time[bisect_left(self._by_time, earlier)]
        self._by_label[label] = time, next(self._numbers), label
        insort(self._by_time, self._by_label[label])

    def take_due(self, now: float) -> Iterator[Term]:
        """One at a time, since what one leads to may move the next. It ends even if each sets another."""
        for _ in range(len(self)):
            if not self._by_time or self._by_time[0][0] > now:
                return
            _, _, label = self._by_time.pop(0)
            del self._by_label[label]
            yield label
