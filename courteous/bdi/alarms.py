"""The alarms that a served agent has set."""

from bisect import bisect_left, insort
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

    def take_due(self, now: float) -> list[Term]:
        due = bisect_left(self._by_time, (now, float("inf")))
        labels = [label for _, _, label in self._by_time[:due]]
        del self._by_time[:due]
        for label in labels:
            del self._by_label[label]
        return labels
