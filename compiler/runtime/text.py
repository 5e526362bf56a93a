"""Text. Symbols and strings are both accepted."""

from courteous.compiler.runtime.table import Sort, builtin
from courteous.compiler.runtime.values import ComputationError, String, Value, show


def as_text(value: Value) -> str:
    if not isinstance(value, str | String):
        raise ComputationError(f"{show(value)} is not text")
    return str(value)


@builtin("startsWith", Sort.TEXT, Sort.TEXT, kif="starts-with")
def starts_with(text: Value, start: Value) -> bool:
    """The first text begins with the second."""
    return as_text(text).startswith(as_text(start))


@builtin("endsWith", Sort.TEXT, Sort.TEXT, kif="ends-with")
def ends_with(text: Value, end: Value) -> bool:
    """The first text ends with the second."""
    return as_text(text).endswith(as_text(end))


@builtin("contains", Sort.TEXT, Sort.TEXT, kif="text-contains")
def contains(text: Value, part: Value) -> bool:
    """The second text occurs in the first."""
    return as_text(part) in as_text(text)
