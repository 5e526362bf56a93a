"""An explanation, and the forms that it can take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from courteous.compiler.syntax.clp_writer import write_statement
from courteous.explanation.outline import as_text, outline
from courteous.explanation.steps import STATUSES, Step, reached

_LONGEST_REASON = 400
_ONE_SCREEN = 25  # lines


@dataclass(frozen=True, repr=False)
class Explanation:
    """It has a root for each answer, or one that says why there is none. It is falsy unless an answer is true."""

    query: str
    truth: int
    roots: Sequence[Step]
    engine: str

    @property
    def status(self) -> str:
        """`true`, `false` or `undefined`."""
        return STATUSES[self.truth]

    def __bool__(self) -> bool:
        return self.status == "true"

    @property
    def reasons(self) -> list[str]:
        """A line for each root. They name rules by label or line, and no file."""
        return [_shortened(_summary(root)) for root in self.roots if root.kind != "more"]

    @property
    def reason(self) -> str:
        """All of it on one short line, for a message."""
        return _shortened(". ".join(self.reasons))

    def __str__(self) -> str:
        return self.to_text()

    def to_text(self, depth: int | None = None, colour: bool = False) -> str:
        """As `courteous explain` prints it, down to `depth` levels below each root."""
        return as_text(self.roots, depth, colour)

    def __repr__(self) -> str:
        return f"<Explanation: {self.reason}>"

    def to_json(self) -> dict[str, Any]:
        """For `courteous.export.dumps`. Steps refer to each other by their places in one flat list."""
        from courteous.export import value_json

        ids = {step: number for number, step in enumerate(reached(self.roots))}
        steps = []
        for step, number in ids.items():
            optional = {
                "literal": step.literal,
                "label": step.label,
                "source": step.statement and write_statement(step.statement),
                "file": step.place and step.place.file,
                "line": step.place and (step.place.line or None),
                "bindings": step.bindings and {name: value_json(value) for name, value in step.bindings.items()},
            }
            fields = {"id": number, "kind": step.kind, "status": step.status, "text": step.text}
            fields |= {name: value for name, value in optional.items() if value}
            steps.append(fields | {"because": [ids[each] for each in step.because]})
        roots = [ids[root] for root in self.roots]
        return {"query": self.query, "status": self.status, "reason": self.reason, "roots": roots, "steps": steps}

    def to_html(self) -> str:
        """One page that needs no other file."""
        from courteous.templates import render

        lines = list(outline(self.roots))
        depths = [len(line.lasts) for line in lines] + [0]
        # A line is followed by the ends of the branches that it is the last of.
        closings = [0 if line.opens else depths[n] - depths[n + 1] for n, line in enumerate(lines)]
        ids = {step: number for number, step in enumerate(reached(self.roots))}
        rows = zip(lines, closings, strict=True)
        unfolded = max(depths) if len(lines) <= _ONE_SCREEN else 2
        values = {"explanation": self, "rows": rows, "ids": ids, "unfolded": unfolded, "source_of": write_statement}
        return render("explanation/page.html.j2", **values)


def _summary(root: Step) -> str:
    """The root and its own reasons; a rule that does not apply comes with the condition that stopped it."""
    parts = []
    for step in root.because:
        if step.kind == "literal" and root.kind == "literal":  # an instance of the root, which a rule gave in vain
            parts.append(_summary(step))
        elif step.kind == "rule":
            parts.append(step.text.partition(", with ?")[0] + ("" if step.truth else f", as {_obstacle(step).text}"))
        else:
            parts.append(step.text)
    return f"{root.text}: {'; '.join(parts)}".replace("; but ", ", but ") if parts else root.text


def _obstacle(rule: Step) -> Step:
    """What stopped the instance of a rule that got furthest."""
    first = rule.because[0]
    return first.because[-1] if first.kind == "case" and not rule.context else rule.because[-1]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_REASON else text[: _LONGEST_REASON - 3] + "..."
