"""Prints docs/builtins.md from the table of built-ins: `python scripts/builtins_page.py > docs/builtins.md`."""

import inspect
from collections.abc import Iterator

from courteous.compiler.runtime import comparisons, dates, expressions, lists, numbers, text
from courteous.compiler.runtime.table import BUILTINS, Builtin, Sort

INTRODUCTION = """\
<!-- Generated: python scripts/builtins_page.py > docs/builtins.md -->
# Built-ins

A function gives a value, and may stand in any argument. A relation is a condition. Both need their arguments bound,
except where an entry says that it binds one. An argument of the wrong kind
[stops the run](language.md#when-a-computation-fails). BRML uses the `.clp` names. `[x]` is optional, and `x...`
repeats.

```clp title="codes.clp"
sku("de-1042", 19.99).
label(upperCase(?Code), round(?Price * 1.19, 2)) <- sku(?Code, ?Price) and startsWith(?Code, "de").
```

```console
$ courteous run codes.clp
label("DE-1042", 23.79).
```

[Aggregates](language.md#aggregates) and [KIF's operators](formats.md#kif) are part of the syntax.
"""
SECTIONS = {
    "Comparison": (comparisons, ""),
    "Numbers": (numbers, "Arithmetic is exact. In `.clp`, `+`, `-`, `*` and `/` stand between their arguments."),
    "Dates": (dates, ""),
    "Text": (text, "Symbols and strings are both accepted, and a function gives back the kind that it was given."),
    "Lists and sets": (lists, ""),
    "Quotation and higher order": (
        expressions,
        "An expression is a word, a number, a string, a date or a list of expressions. A function or a relation is\n"
        "given by its name, which may be a built-in's or the ruleset's own, or as a set of lists.",
    ),
}
RESULTS = {
    None: "relation",
    Sort.INTEGER: "integer",
    Sort.INTEGER | Sort.DECIMAL: "number",
    Sort.NUMBER: "number",
    Sort.DATE: "date",
    Sort.SYMBOL: "symbol",
    Sort.STRING: "string",
    Sort.TEXT: "text",
    Sort.COMPOUND: "list or set",
    Sort.ANY: "any value",
}


def arguments(builtin: Builtin) -> Iterator[str]:
    if builtin.generates:
        yield "value"
    for parameter in inspect.signature(builtin.implementation).parameters.values():
        if parameter.kind is parameter.VAR_POSITIONAL:
            yield f"{parameter.name}..."
        else:
            yield parameter.name if parameter.default is parameter.empty else f"[{parameter.name}]"


def row(builtin: Builtin) -> str:
    call = f"{builtin.name}({', '.join(arguments(builtin))})" if builtin.name.isidentifier() else builtin.name
    meaning = " ".join(str(builtin.implementation.__doc__).split())
    return f"| `{call}` | `{builtin.kif}` | {RESULTS[builtin.gives]} | {meaning} |"


def page() -> Iterator[str]:
    yield INTRODUCTION
    for title, (module, remark) in SECTIONS.items():
        yield f"## {title}\n"
        if remark:
            yield f"{remark}\n"
        yield "| `.clp` | KIF | Gives | Meaning |\n|---|---|---|---|"
        own = [builtin for builtin in BUILTINS.values() if builtin.implementation.__module__ == module.__name__]
        yield from map(row, sorted(own, key=lambda builtin: builtin.gives is None))
        yield ""


if __name__ == "__main__":
    print("\n".join(page()), end="")
