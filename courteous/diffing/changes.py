"""Tells a conclusion that was altered from one that went and another that came."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.diffing.causes import Cause, Rows, Side
from courteous.diffing.rows import differences, is_keyed
from courteous.results import Conclusion

_Kind = tuple[Predicate, bool]  # as in `Rows`


class Change(NamedTuple):
    """One of the two is None, unless a conclusion was altered."""

    old: Conclusion | None
    new: Conclusion | None
    was: Cause
    now: Cause

    @property
    def literal(self) -> Conclusion:
        found = self.old or self.new
        assert found
        return found

    @property
    def kind(self) -> str:
        return "added" if self.old is None else "removed" if self.new is None else "altered"

    def __str__(self) -> str:
        sides = ((self.old, self.was), (self.new, self.now))
        return " -> ".join(f"{'undefined ' * (cause.verb == 'undefined')}{each}" for each, cause in sides if each)


def changed_rows(before: Side, after: Side, predicates: Iterable[Predicate]) -> tuple[Rows, Rows]:
    """The conclusions that went, and those that came."""
    gone: Rows = {}
    come: Rows = {}
    for kind in product(sorted(predicates), (False, True)):
        for found, rows in zip((gone, come), differences(before.table(*kind), after.table(*kind)), strict=True):
            if rows:
                found[kind] = rows
    return gone, come


def changes_between(before: Side, after: Side, gone: Rows, come: Rows) -> Iterator[Change]:
    """It takes the rows out of `gone` and `come`."""
    for kind, rows in gone.items():
        for other, mine, theirs in _pairings(kind, before, after):
            candidates = _by_key(come.get(other, set()), theirs)
            for key, old in _by_key(rows, mine).items() if candidates else ():
                if old is not None and (new := candidates.get(key)) is not None:
                    rows.remove(old)
                    come[other].remove(new)
                    was, now = before.giving(kind[0], old, kind[1]), after.giving(other[0], new, other[1])
                    yield Change(Conclusion(kind[0], old), Conclusion(other[0], new), was, now)
    for (p, undefined), rows in gone.items():
        yield from (
            Change(Conclusion(p, row), None, before.giving(p, row, undefined), after.blocking(p, row)) for row in rows
        )
    for (p, undefined), rows in come.items():
        yield from (
            Change(None, Conclusion(p, row), before.blocking(p, row), after.giving(p, row, undefined)) for row in rows
        )


def _pairings(kind: _Kind, *sides: Side) -> Iterator[tuple[_Kind, list[int], list[int]]]:
    """What a conclusion may have turned into, and the columns of each that must then agree."""
    predicate, undefined = kind
    every = list(range(predicate.arity))
    yield (predicate, not undefined), every, every
    yield (predicate.complement, False), every, every
    keyed = False
    for mutex in (mutex for side in sides for mutex in side.problem.compiler.survey.mutexes):
        for mine, theirs in ((mutex.left, mutex.right), (mutex.right, mutex.left)):
            if mine.predicate == predicate:
                shared = [arg for arg in mine.args if isinstance(arg, Var) and arg.name and arg in theirs.args]
                keyed |= theirs.predicate == predicate
                yield (theirs.predicate, False), [*map(mine.args.index, shared)], [*map(theirs.args.index, shared)]
    for width in () if keyed else range(1, predicate.arity):  # as the order is the key of `toPay(ORDER, NET, TAX)`
        if all(is_keyed(side.table(*kind), width) for side in sides):
            yield kind, every[:width], every[:width]
            break


def _by_key(rows: set[Row], columns: list[int]) -> dict[Row, Row | None]:
    """None where several rows have the key, so that any pairing would be a guess."""
    found: dict[Row, Row | None] = {}
    for row in rows:
        key = tuple([row[column] for column in columns])
        found[key] = None if key in found else row
    return found
