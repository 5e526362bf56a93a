"""Finds the patterns that a fact fits, in a time that does not grow with their number."""

from collections.abc import Hashable, Iterator
from typing import Any, Generic, TypeVar

from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Var

Item = TypeVar("Item")
Path = tuple[int, ...]


def _constants(term: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if type(term) is tuple:
        for number, part in enumerate(term):
            yield from _constants(part, (*path, number))
    elif type(term) is not Var:
        yield path, term


def _at(value: Any, path: Path) -> Any:
    for step in path:
        if type(value) is not tuple or step >= len(value):
            return None
        value = value[step]
    return value


class Patterns(Generic[Item]):
    """Those with constants in the same places share a hash table. Repeated variables are the caller's to check."""

    def __init__(self) -> None:
        self._tables: dict[Hashable, dict[tuple[Path, ...], dict[Row, dict[Item, None]]]] = {}

    def __bool__(self) -> bool:
        return bool(self._tables)

    def add(self, group: Hashable, pattern: Row, item: Item) -> None:
        found = dict(_constants(pattern))
        table = self._tables.setdefault(group, {}).setdefault(tuple(found), {})
        table.setdefault(tuple(found.values()), {})[item] = None

    def remove(self, group: Hashable, pattern: Row, item: Item) -> None:
        found = dict(_constants(pattern))
        paths, key = tuple(found), tuple(found.values())
        tables = self._tables.get(group, {})
        items = tables.get(paths, {}).get(key, {})
        if item in items:
            del items[item]
            if not items:
                del tables[paths][key]
                if not tables[paths]:
                    del tables[paths]
                    if not tables:
                        del self._tables[group]

    def find(self, group: Hashable, row: Row) -> Iterator[Item]:
        for paths, table in self._tables.get(group, {}).items():
            yield from table.get(tuple([_at(row, path) for path in paths]), ())
