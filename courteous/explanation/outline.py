"""Lays a graph of steps out as trees: a repeated step refers back, and a very deep one goes on in a tree of its own."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from courteous.explanation.steps import Step

DEEPEST = 24


class Line(NamedTuple):
    step: Step
    lasts: tuple[bool, ...]  # for it and each ancestor but the root, whether it is the last of its siblings
    elsewhere: str  # "above" or "below", if that is where its reasons are

    @property
    def opens(self) -> bool:
        return bool(self.step.because) and not self.elsewhere


def outline(roots: Sequence[Step]) -> Iterator[Line]:
    shown: set[Step] = set()
    trees = deque(roots)
    postponed: set[Step] = set()
    while trees:
        pending: list[tuple[Step, tuple[bool, ...]]] = [(trees.popleft(), ())]
        while pending:
            step, lasts = pending.pop()
            if step in shown or (lasts and step in postponed):
                yield Line(step, lasts, "above" if step in shown else "below")
            elif step.because and len(lasts) >= DEEPEST and step.kind == "literal":
                postponed.add(step)
                trees.append(step)
                yield Line(step, lasts, "below")
            else:
                yield Line(step, lasts, "")
                if step.because:
                    shown.add(step)
                    last = len(step.because) - 1
                    pending += [(step.because[n], (*lasts, n == last)) for n in range(last, -1, -1)]


def as_text(roots: Sequence[Step]) -> str:
    lines: list[str] = []
    for step, lasts, elsewhere in outline(roots):
        if lines and not lasts:
            lines.append("")
        indent = (
            "".join(["   " if last else "│  " for last in lasts[:-1]]) + ("└─ " if lasts[-1] else "├─ ")
            if lasts
            else ""
        )
        text = step.text + (f" (see {elsewhere})" if elsewhere else f"  [{step.where}]" if step.place else "")
        # A file's control characters must not reach the terminal.
        lines.append(indent + (text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)))
    return "\n".join(lines) + "\n"
