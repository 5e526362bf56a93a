"""Values as clingo terms, and back.

clingo's integers wrap at 32 bits and it has no decimals, so other numbers are boxed: `_num("19.99")`. A value has one
spelling, so terms are equal exactly when values are.
"""

import re
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from courteous.compiler.runtime.values import MAX_TERM_DEPTH, String, ValueTooLargeError, canonical, show

_ASP_WORD = re.compile(r"(?!not$)[a-z][A-Za-z0-9_]*")
_ASP_STRING = r'"(?:[^"\\]|\\.)*+"'
_ASP_TOKEN = re.compile(rf"[-0-9a-z]\w*+\(?|\)|_term\(|_\w+\({_ASP_STRING}\)|{_ASP_STRING}", re.ASCII)
_ASP_ESCAPE = re.compile(r"\\(.)")


def asp_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def asp_compound(functor: str, args: list[str]) -> str:
    if args and _ASP_WORD.fullmatch(functor):
        return f"{functor}({','.join(args)})"
    return f"_term({','.join([asp_string(functor), *args])})"


def to_asp(value: Any) -> str:
    if isinstance(value, str):
        return value if _ASP_WORD.fullmatch(value) else f"_sym({asp_string(value)})"
    if isinstance(value, String):
        return asp_string(str(value))
    if isinstance(value, tuple):
        return asp_compound(value[0], [*map(to_asp, value[1:])])
    if isinstance(value, int) and abs(value) < 2**31:
        return str(value)
    return f'_{"date" if isinstance(value, date) else "num"}("{show(value)}")'


def _asp_value(token: str) -> Any:
    if token[-1] not in '")':
        return token if token[0] >= "a" else int(token)
    box, _, quoted = token.removesuffix(")").partition('"')
    text = _ASP_ESCAPE.sub(lambda escape: "\n" if escape[1] == "n" else escape[1], quoted[:-1])
    if box == "_num(":
        return canonical(Fraction(text) if "/" in text else Decimal(text))
    return date.fromisoformat(text) if box == "_date(" else text if box else String(text)


def from_asp(text: str) -> list[Any]:
    """The values of terms that have commas between them. An atom reads like a compound term."""
    known: dict[str, Any] = {}
    parts: list[Any] = []
    enclosing: list[list[Any]] = []
    for token in _ASP_TOKEN.findall(text):
        if token in known:
            parts.append(known[token])
        elif token == ")":
            whole = (str(parts[1]), *parts[2:]) if parts[0] == "_term" else tuple(parts)
            parts = enclosing.pop()
            parts.append(whole)
        elif token[-1] == "(":
            enclosing.append(parts)
            parts = [token[:-1]]
            if len(enclosing) > MAX_TERM_DEPTH + 1:
                raise ValueTooLargeError(f"a term is nested more than {MAX_TERM_DEPTH} deep")
        else:
            known[token] = value = _asp_value(token)
            parts.append(value)
    return parts
