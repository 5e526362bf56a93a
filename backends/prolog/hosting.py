"""The worker's side of a Prolog run: its files, and the built-ins that Prolog asks Python for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from courteous.backends.prolog.values import Dialect, read_cells
from courteous.compiler.errors import UnsupportedError
from courteous.compiler.runtime.aggregates import AGGREGATES
from courteous.compiler.runtime.relations import attempt
from courteous.compiler.runtime.table import BUILTINS

ANSWERS = Path("answers.txt")


@contextmanager
def files(program: str, facts: str) -> Iterator[None]:
    """In the worker's own folder, where Prolog finds them by these names."""
    Path("program.P").write_text(program, "ascii")
    Path("facts.P").write_text(facts, "ascii")
    try:
        yield
    finally:
        for path in Path().iterdir():
            path.unlink()


def answer(request: str, dialect: Dialect) -> str:
    """The Prolog term that answers a call of `hosted/4`."""
    kind, name, *values = read_cells(request)
    builtin = BUILTINS[name] if kind == "builtin" else None
    result = attempt(builtin.implementation if builtin else AGGREGATES[name], *values)
    if result is None:
        return "none"
    try:
        if builtin and builtin.generates:
            return f"value([{','.join(map(dialect.spell, result))}])"
        return f"value({str(result).lower() if isinstance(result, bool) else dialect.spell(result)})"
    except UnsupportedError:
        return "too_wide"
