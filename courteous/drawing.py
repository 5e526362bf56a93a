"""Drawing graphs: as DOT or Mermaid text, or as SVG by way of Graphviz. A label is always text, never markup."""

import re
import shutil
import subprocess
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from courteous.compiler.errors import EngineError, InputError, LimitError, printable
from courteous.compiler.limits import Limits

FORMATS = ("dot", "mermaid", "svg")
_EXTENSIONS = {".dot": "dot", ".gv": "dot", ".mmd": "mermaid", ".mermaid": "mermaid", ".svg": "svg"}

Shape = Literal["box", "rounded", "ellipse", "diamond", "hexagon", "cylinder"]
Colour = Literal["grey", "blue", "green", "amber", "red"]
Line = Literal["solid", "dashed", "bold"]
Arrows = Literal["forward", "both", "none"]

_INK = {"grey": "#57606a", "blue": "#0969da", "green": "#1a7f37", "amber": "#9a6700", "red": "#cf222e"}
_FILL = {"grey": "#f6f8fa", "blue": "#ddf4ff", "green": "#dafbe1", "amber": "#fff8c5", "red": "#ffebe9"}
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
_MERMAID_MARK = re.compile(r"[^\w ,.?/()=+!'\n-]|(?<!\w)_|_(?!\w)|^[-+]|(?<=\d)[.)](?= )")
_LONGEST_LABEL = 1000


class Node(NamedTuple):
    label: str
    shape: Shape = "box"
    colour: Colour = "grey"


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    label: str = ""
    line: Line = "solid"
    colour: Colour = "grey"
    arrows: Arrows = "forward"
    ranks: bool = True  # whether the layout puts the target after the source
    beside: bool = False  # the target may share the source's rank, and then follows it there


@dataclass
class Graph:
    """`graph.nodes[key] = Node(...)` and `graph.edges.append(Edge(key, other_key))`, with any hashable keys."""

    direction: Literal["LR", "TB"] = "LR"
    nodes: dict[Hashable, Node] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)

    def draw(self, format: str = "dot", timeout: float = Limits().timeout) -> str:
        from courteous.templates import render

        if format not in FORMATS:
            raise InputError(f"cannot draw the format {format}", hint=f"the formats are {', '.join(FORMATS)}")
        if format == "svg":
            return _run_dot(self.draw("dot"), timeout)
        return render(
            f"drawing/graph.{format}.j2",
            direction=self.direction,
            nodes=self.nodes,
            edges=list(dict.fromkeys(self.edges)),
            ids={key: f"n{number}" for number, key in enumerate(self.nodes, 1)},
            text=_dot_text if format == "dot" else _mermaid_text,
            ink=_INK,
            fill=_FILL,
        )


def format_for(path: str | None, default: str = "dot") -> str:
    """The format that an output file's name asks for."""
    return _EXTENSIONS.get(Path(path or "").suffix.lower(), default)


def _printable(label: str) -> str:
    short = label if len(label) <= _LONGEST_LABEL else label[:_LONGEST_LABEL] + "..."
    return "\n".join(map(printable, short.split("\n")))


def _dot_text(label: str) -> str:
    return f'"{_printable(label).translate(_DOT_ESCAPES)}"'


def _mermaid_text(label: str) -> str:
    """Mermaid reads HTML and Markdown in a label, so every mark that either could take up becomes an entity."""
    text = _MERMAID_MARK.sub(lambda mark: f"#{ord(mark[0])};", _printable(label)).replace("\n", "<br>")
    return f'"{text or " "}"'


def _run_dot(source: str, timeout: float) -> str:
    program = shutil.which("dot")
    if program is None:
        hint = "install Graphviz (https://graphviz.org/download/), or ask for the format dot or mermaid"
        raise EngineError("drawing SVG needs Graphviz's `dot`, which is not on the PATH", hint=hint)
    try:
        done = subprocess.run([program, "-Tsvg"], input=source, capture_output=True, encoding="utf-8", timeout=timeout)
    except subprocess.TimeoutExpired:
        raise LimitError(f"Graphviz did not lay the graph out in {timeout:g} s", hint="draw less of it") from None
    if done.returncode:
        raise EngineError(f"Graphviz failed: {done.stderr.strip()[:500]}")
    return done.stdout
