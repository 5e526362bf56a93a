"""Lays a graph of steps out as trees: a repeated step refers back, and a very deep one goes on in a tree of its own."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from courteous.compiler.errors import printable
from courteous.explanation.steps import Step

DEEPEST = 24
_FAINT, _BOLD, _RED, _YELLOW = 2, 1, 31, 33  # a terminal's codes


class Line(NamedTuple):
    step: Step
    lasts: tuple[bool, ...]  # for it and each ancestor but the root, whether it is the last of its siblings
    elsewhere: str  # "above" or "below", if that is where its reasons are; or "deeper", if they are left out

    @property
    def opens(self) -> bool:
        return bool(self.step.because) and not self.elsewhere


def outline(roots: Sequence[Step], depth: int | None = None) -> Iterator[Line]:
    shown: set[Step] = set()
    trees = deque(roots)
    postponed: set[Step] = set()
    while trees:
        pending: list[tuple[Step, tuple[bool, ...]]] = [(trees.popleft(), ())]
        while pending:
            step, lasts = pending.pop()
            if step in shown or (lasts and step in postponed):
                yield Line(step, lasts, "above" if step in shown else "below")
            elif step.because and len(lasts) == depth:
                yield Line(step, lasts, "deeper")
            elif step.because and depth is None and len(lasts) >= DEEPEST and step.kind == "literal":
                postponed.add(step)
                trees.append(step)
                yield Line(step, lasts, "below")
            else:
                yield Line(step, lasts, "")
                if step.because:
                    shown.add(step)
                    last = len(step.because) - 1
                    pending += [(step.because[n], (*lasts, n == last)) for n in range(last, -1, -1)]


def as_text(roots: Sequence[Step], depth: int | None = None, colour: bool = False) -> str:
    def painted(text: str, code: int) -> str:
        return f"\x1b[{code}m{printable(text)}\x1b[0m" if colour and text and code else printable(text)

    lines: list[str] = []
    for line in outline(roots, depth):
        if lines and not line.lasts:
            lines.append("")
        pieces = (_branches(line.lasts), _FAINT), (line.step.text, _emphasis(line)), (_reference(line), _FAINT)
        lines.append("".join([painted(*piece) for piece in pieces]))
    return "\n".join(lines) + "\n"


def _branches(lasts: tuple[bool, ...]) -> str:
    if not lasts:
        return ""
    return "".join(["   " if last else "│  " for last in lasts[:-1]]) + ("└─ " if lasts[-1] else "├─ ")


def _reference(line: Line) -> str:
    place = f"  [{line.step.where}]" if line.step.place else ""
    return {"": place, "deeper": f" (+){place}"}.get(line.elsewhere, f" (see {line.elsewhere})")


def _emphasis(line: Line) -> int:
    """The verdicts stand out, and so does what stopped a rule."""
    step = line.step
    if not line.lasts:
        return _BOLD
    if step.kind in ("advice", "cycle"):
        return _YELLOW
    return _RED if not step.truth and step.kind in ("condition", "fact", "refutation", "tie", "absence") else 0
