"""Cells that are good values, but will not meet the rules, or another table, as their author meant."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from courteous.compiler.errors import Diagnostic, InputError, diagnostic
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import String, show
from courteous.compiler.source import Place
from courteous.tables.checks import Loaded
from courteous.tables.fields import BLANK, Field, Shape
from courteous.tables.grid import Located

_JOIN_SAMPLE = 2000  # rows of each table


class _Column(NamedTuple):
    of: str  # its table's name
    table: Located
    number: int
    field: Field
    by_position: bool  # it has a name, which nothing has checked

    def __str__(self) -> str:
        return f"column {(self.table.names and self.table.names[self.number]) or self.field.name} of {self.of}"

    @property
    def sorts(self) -> Sort:
        return self.table.kinds[self.number].sorts

    def texts(self) -> set[Any]:
        values = self.table.values(self.number) if self.sorts & Sort.TEXT else ()
        return {value for value in values if isinstance(value, str | String)}

    def place_of(self, value: Any) -> Place | None:
        return self.table.place(self.table.columns[self.number].index(value))


def mismatches(tables: Sequence[Loaded]) -> Iterator[Diagnostic]:
    """Warnings. Where a whole column can match nothing, it raises an error instead."""
    groups: dict[object, list[_Column]] = {}
    for shape, table, _ in tables:
        for number, field in enumerate(shape.fields if len(table) else ()):
            column = _Column(shape.name, table, number, field, bool(table.names) and not shape.declared)
            groups.setdefault(field.group, []).append(column)
            yield from _near_misses(column)
            yield from _wrong_sorts(column)
            _refuse_misplaced_text(column, shape)
            if field.type and field.clash:
                message = f"{column} is declared a {field.type}, and no symbol equals a string"
                hint = "a symbol is written gold or 'gold', and a string \"gold\""
                yield diagnostic(message, shape.at, hint, "warning", field.clash)
    for columns in groups.values():
        if len({column.of for column in columns}) > 1:
            yield from _failed_joins(columns)


def _loosely(value: Any) -> str:
    """What is left of a value without the differences that typing, or a spreadsheet, makes."""
    text = unicodedata.normalize("NFKC", str(value)).casefold().replace("\u2019", "'")
    text = " ".join(text.split()).removesuffix(".")
    return (text.lstrip("0") or "0") if text.isdigit() else text


def _near_misses(column: _Column) -> Iterator[Diagnostic]:
    constants = column.field.constants
    written = {_loosely(constant): constant for constant in sorted(constants)}
    texts = column.texts() if constants else ()
    if missed := [text for text in texts if str(text) not in constants and _loosely(text) in written]:
        text = min(missed, key=str)
        message = f"{column}: {show(text)} does not match the rules' {show(written[_loosely(text)])}"
        yield diagnostic(message, column.place_of(text), "text must match exactly, case and spaces too", "warning")


def _wrong_sorts(column: _Column) -> Iterator[Diagnostic]:
    """Without a declaration, only the rules' arithmetic can show a bad cell, or columns in the wrong order."""
    field = column.field
    if not (column.by_position and field.computed and column.sorts & ~field.expects):
        return
    noun = "number" if field.expects == Sort.NUMBER else "date"
    strays = {value for value in column.texts() if str(value) not in field.constants}
    if not column.sorts & field.expects and (strays or column.sorts & ~Sort.TEXT) and field.constants <= {BLANK}:
        first = show(column.table.first_values(column.number, 1)[0])[:60]
        raise _out_of_order(column, f"holds {first}, and no {noun}, as the rules need")
    if strays:
        text = min(strays, key=str)
        message = f"{column}: {show(text)[:60]} is not a {noun}, as the rules need"
        yield diagnostic(message, column.place_of(text), "correct it, or declare the table with `input`", "warning")


def _refuse_misplaced_text(column: _Column, shape: Shape) -> None:
    if column.by_position and not column.sorts & Sort.TEXT:
        for number, other in enumerate(shape.fields):
            wanted = column.field.constants - other.constants - {BLANK, ""}
            if wanted and (found := column.table.among(number, wanted)):
                where = f"which is in column {column.table.names[number]}"
                raise _out_of_order(column, f"holds no text, but the rules match it with {show(min(found))}, {where}")


def _out_of_order(column: _Column, fault: str) -> InputError:
    hint = f"columns bind by position; to bind them by name, declare `input {column.of}(...).`"
    return InputError(f"{column} {fault}", column.table.place(0), hint)


def _failed_joins(columns: Sequence[_Column]) -> Iterator[Diagnostic]:
    """`4711` for `004711`, or `de` for `DE`. It is a habit of a whole table, so the first rows show it."""
    if not any(column.sorts & Sort.TEXT for column in columns):
        return
    firsts = (column.table.first_values(column.number, _JOIN_SAMPLE) for column in columns)
    samples = [{value: _loosely(value) for value in values} for values in firsts]
    for (first, ours), (second, theirs) in combinations(zip(columns, samples, strict=True), 2):
        pair = _alike(ours, theirs) if first.of != second.of else None
        # One that the rules also name has been reported as a near miss.
        if pair and first.field.constants.isdisjoint(map(str, pair)):
            yield _failed_join(first, second, *pair)


def _alike(ours: Mapping[Any, str], theirs: Mapping[Any, str]) -> tuple[Any, Any] | None:
    """A value of each that the other lacks, and that are loosely the same."""
    unmatched = {loose: value for value, loose in ours.items() if value not in theirs}
    for value, loose in theirs.items():
        if loose in unmatched and value not in ours:
            return unmatched[loose], value
    return None


def _failed_join(first: _Column, second: _Column, ours: Any, theirs: Any) -> Diagnostic:
    message = f"{second} is joined with {first}, but {show(theirs)} does not match {show(ours)}"
    hint = "write them alike"
    if type(ours) is not type(theirs) and str(ours) == str(theirs):
        hint = "declare the same type for both columns"
    notes = [("the other is here", first.place_of(ours))]
    if not first.sorts & second.sorts:
        raise InputError(message, second.place_of(theirs), hint, notes)
    return diagnostic(message, second.place_of(theirs), hint, "warning", notes)
