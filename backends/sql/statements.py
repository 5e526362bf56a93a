"""What a plan is made of. Its queries are in DuckDB's dialect."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from courteous.compiler.table import Table

_WIDEST_UNION = 50


class Load(NamedTuple):
    """Rows from outside, in the columns c1, c2... and the types that `backends.arrow` gives them."""

    name: str
    table: Table


class Define(NamedTuple):
    name: str
    query: str
    reads: tuple[str, ...]  # a table once for each time that it is scanned
    stored: bool = False  # it is computed now and kept, replacing what the name held; otherwise it is a view


class Loop(NamedTuple):
    """Repeats until a round leaves the sizes of the watched tables as they were."""

    body: Sequence["Statement"]
    watched: Sequence[str]


Statement = Load | Define | Loop


def definitions(statements: Sequence[Statement]) -> Iterator[Define]:
    for statement in statements:
        if isinstance(statement, Loop):
            yield from definitions(statement.body)
        elif isinstance(statement, Define):
            yield statement


def union_all(queries: Sequence[str]) -> str:
    while len(queries) > _WIDEST_UNION:  # a balanced tree, because parsers limit a query's depth
        groups = (queries[start : start + _WIDEST_UNION] for start in range(0, len(queries), _WIDEST_UNION))
        queries = [f'SELECT * FROM ({union_all(group)}) AS "_rows"' for group in groups]
    return " UNION ALL ".join(queries)
