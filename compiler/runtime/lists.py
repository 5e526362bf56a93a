"""Lists and sets."""

from courteous.compiler.runtime.table import Sort, builtin
from courteous.compiler.runtime.values import LIST, SET, ComputationError, Row, Value, show, value_order


def as_items(value: Value) -> Row:
    if not (isinstance(value, tuple) and value[0] in (LIST, SET)):
        raise ComputationError(f"{show(value)} is not a list or a set")
    return value[1:]


@builtin("setof", Sort.ANY, gives=Sort.COMPOUND, least=0, repeats=True)
def set_of(*values: Value) -> Value:
    """`{a, b}`. The set of these values."""
    return (SET, *sorted(set(values), key=value_order))


@builtin("member", Sort.ANY, Sort.COMPOUND, total=False, generates=True)
def members(collection: Value) -> Row:
    """The value is in the list or set. It also binds the value, to each in turn."""
    return as_items(collection)
