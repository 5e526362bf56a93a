"""Values as Prolog terms, and back from the form in which the prelude's `send/1` writes them.

Neither Prolog's printing nor pyswip's conversions keep all values apart, so answers come as tagged cells.
"""

import re
from collections.abc import Iterable
from datetime import date
from fractions import Fraction
from typing import Any, NamedTuple

from courteous.compiler.errors import UnsupportedError
from courteous.compiler.runtime.values import (
    MAX_DIGITS,
    MAX_TERM_DEPTH,
    NUMBER_TYPES,
    String,
    ValueTooLargeError,
    canonical,
    show,
)

END_OF_CELL = "\x1f"
END_OF_PART = "\x1e"
_WORD = re.compile(r"[a-z][A-Za-z0-9_]*")
_NEEDS_ESCAPE = re.compile(r"[^ -&(-\[\]-~]")


class Dialect(NamedTuple):
    name: str
    bits: int | None  # of its integers; None if they are unbounded, and it has rationals

    def spell(self, value: Any) -> str:
        if isinstance(value, str):
            return atom(value)
        if isinstance(value, NUMBER_TYPES):
            return self._number(value)
        if isinstance(value, String):
            return f"'$string'({atom(str(value))})"
        if isinstance(value, date):
            return f"'$date'({value.year},{value.month},{value.day})"
        return compound(value[0], map(self.spell, value[1:]))

    def _number(self, number: Any) -> str:
        above, below = number.as_integer_ratio()
        if self.bits and max(abs(above), below) >= 1 << self.bits - 1:
            raise too_wide(self.name, text if len(text := show(number)) < 60 else f"{text[:57]}...")
        return str(above) if below == 1 else f"'$ratio'({above},{below})" if self.bits else f"{above}r{below}"


SWI = Dialect("swi", None)
XSB = Dialect("xsb", 64)


def too_wide(engine: str, what: str) -> UnsupportedError:
    hint = "use --engine swi, clingo or python, whose numbers have no such bound"
    return UnsupportedError(f"{engine} cannot hold {what} exactly: its integers have 64 bits", hint=hint)


def atom(text: str) -> str:
    """In ASCII, whatever the reader's encoding."""
    if _WORD.fullmatch(text):
        return text
    return "'" + _NEEDS_ESCAPE.sub(lambda found: f"\\x{ord(found[0]):x}\\", text) + "'"


def compound(functor: str, args: Iterable[str]) -> str:
    listed = list(args)
    if listed and _WORD.fullmatch(functor):
        return f"{functor}({','.join(listed)})"
    return f"'$term'({','.join([atom(functor), *listed])})"


def _simple_value(cell: str) -> Any:
    tag, text = cell[0], cell[1:]
    if tag == "a":
        return text
    if tag == "n":
        if len(text) > MAX_DIGITS + 2 and max(map(len, text.split("/"))) > MAX_DIGITS + 1:
            raise ValueTooLargeError(f"a number has more than {MAX_DIGITS} digits")
        return canonical(Fraction(*map(int, text.split("/")))) if "/" in text else int(text)
    return String(text) if tag == "s" else date(*map(int, text.split("-")))


def read_cells(text: str) -> list[Any]:
    """A cell is a tag and a text: `a` symbol, `n` number, `s` string, `d` date. `(` and `)` enclose a compound."""
    cells = text.split(END_OF_CELL)[:-1]
    known = {cell: _simple_value(cell) for cell in set(cells) - {"(", ")"}}
    if "(" not in cells:
        return [*map(known.__getitem__, cells)]
    enclosing: list[list[Any]] = [[]]
    for cell in cells:
        if cell == "(":
            enclosing.append([])
            if len(enclosing) > MAX_TERM_DEPTH + 1:
                raise ValueTooLargeError(f"a term is nested more than {MAX_TERM_DEPTH} deep")
        else:
            value = tuple(enclosing.pop()) if cell == ")" else known[cell]
            enclosing[-1].append(value)
    return enclosing[0]
