"""What `auto` runs on."""

from collections.abc import Mapping

from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table


def candidates(tables: Mapping[Predicate, Table]) -> list[str]:
    """Engines' names, fastest first. Each is tried until one does not refuse; the last never does."""
    return ["python"]
