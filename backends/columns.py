"""Spelling a large table's values for an engine, a column at a time."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from courteous.compiler.runtime.table import Sort
from courteous.compiler.table import Table

_PLAIN_WORDS = re.compile(r"(?:[a-z][A-Za-z0-9_]*+\0)*+")


def spelled_rows(table: Table, spell: Callable[[Any], str], bits: int, reserved: Iterable[str] = ()) -> Iterable[str]:
    """Each row's values, joined by commas. Integers of that many bits and plain words are spelt as they are."""
    columns: list[Iterable[str]] = []
    for column, kind in zip(table.columns, table.kinds, strict=True):
        if kind.fits(bits):
            columns.append(map(str, column))
        elif kind.within(Sort.SYMBOL) and _are_plain(column) and not any(word in column for word in reserved):
            columns.append(column)
        else:
            columns.append(map({value: spell(value) for value in set(column)}.__getitem__, column))
    return map(",".join, zip(*columns, strict=True))


def _are_plain(words: Sequence[str]) -> bool:
    return _PLAIN_WORDS.fullmatch("\0".join(words) + "\0") is not None
