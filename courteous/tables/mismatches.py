"""Cells that are good values, but will not meet the rules, or another table, as their author meant."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from courteous.compiler.errors import Diagnostic, InputError, diagnostic
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import String, show
from courteous.compiler.source import Place
from courteous.tables.checks import Loaded
from courteous.tables.fields import BLANK, Field, Shape
from courteous.tables.grid import Located
from courteous.tables.likeness import HINT, Vocabulary, slips
from courteous.tables.spellings import PLAIN

_SAMPLE = 2000  # rows
_MOST_WORDS = 100  # a column with more holds names, many of which are alike
# No two texts of one of these forms are loosely the same.
_SMALL = "[0-9]*[a-z_@-](?:[a-z0-9_@.-]*[a-z0-9])?"
_HABITS = (_SMALL, _SMALL.upper(), "[A-Z][a-z]*", "[1-9][0-9]*")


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


def mismatches(tables: Sequence[Loaded], exact_text: bool) -> Iterator[Diagnostic]:
    """Warnings of what may be a mistake. What surely is one raises an error."""
    groups: dict[object, list[_Column]] = {}
    for shape, table, _ in tables:
        for number, field in enumerate(shape.fields if len(table) else ()):
            column = _Column(shape.name, table, number, field, bool(table.names) and not shape.declared)
            groups.setdefault(field.group, []).append(column)
            if not exact_text:
                yield from _near_misses(column)
            yield from _wrong_sorts(column)
            _refuse_misplaced_text(column, shape)
            if field.type and field.clash:
                message = f"{column} is declared a {field.type}, and no symbol equals a string"
                hint = "a symbol is written gold or 'gold', and a string \"gold\""
                yield diagnostic(message, shape.at, hint, "warning", field.clash)
    for columns in groups.values():
        if len({column.of for column in columns}) > 1 and not _share_a_habit(columns):
            _refuse_failed_joins(columns, exact_text)


def _near_misses(column: _Column) -> Iterator[Diagnostic]:
    constants, codes = column.field.constants, column.field.codes
    if not ((constants or codes) if column.sorts & Sort.TEXT else any(map(re.compile(PLAIN).fullmatch, constants))):
        return
    written = Vocabulary({*constants, *codes})
    has_names = len(set(column.table.first_values(column.number, _SAMPLE))) > _MOST_WORDS
    values = (
        column.table.values_like(column.number, written.spellings) if has_names else column.table.values(column.number)
    )
    others = {str(v) if isinstance(v, String) else v: v for v in values}
    others = {plain: value for plain, value in others.items() if plain not in written.values}
    if missed := [plain for plain in others if written.missed_by(plain) is not None]:
        first = min(missed, key=str)
        meant = written.missed_by(first)
        hint = HINT if type(first) is type(meant) else "write text in quotes, and numbers and dates without"
        raise InputError(
            f"{column}: {show(first)} does not match the rules' {show(meant)}", column.place_of(others[first]), hint
        )
    if not has_names and max(len(others), len(constants)) <= _MOST_WORDS:
        words = {slip: word for word in sorted(constants) for slip in slips(word)}
        for text in sorted(each for each in others if type(each) is str):
            if shared := slips(text) & words.keys():
                message = f"{column}: {show(text)} is one letter from the rules' {show(words[min(shared)])}"
                yield diagnostic(message, column.place_of(others[text]), HINT, "warning")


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


def _share_a_habit(columns: Sequence[_Column]) -> bool:
    """Whether they are all written so alike that their values need not be compared."""
    if not any(column.sorts & Sort.TEXT for column in columns):
        return True
    if any(column.sorts != Sort.SYMBOL for column in columns):
        return False
    first = columns[0].table.first_values(columns[0].number, 1)[0]
    habits = [*_HABITS, f"[0-9]{{{min(len(first), 99)}}}"]
    if prefix := re.match("[A-Za-z][A-Za-z_/#-]*", first):  # as in `Ord-1042`
        habits.append(prefix[0] + "[0-9][0-9/-]*")
    habits = [habit for habit in habits if re.fullmatch(habit, first)]
    return any(all(column.table.all_match(column.number, habit) for column in columns) for habit in habits)


def _worth_comparing(columns: Sequence[_Column]) -> list[set[Any]]:
    """Each column's values. Where Arrow holds them all, it leaves out those that are like no other."""
    tables: list[Any] = [column.table for column in columns]
    if not all(
        hasattr(table, "sorts") and table.sorts[c.number] == Sort.SYMBOL
        for table, c in zip(tables, columns, strict=True)
    ):
        return [column.table.values(column.number) for column in columns]
    from courteous.tables.columnar import confusable

    suspects = confusable([table.data[column.number] for table, column in zip(tables, columns, strict=True)])
    return [column.table.among(column.number, suspects) for column in columns]


def _refuse_failed_joins(columns: Sequence[_Column], exact_text: bool) -> None:
    """`4711` for `004711`, or `de` for `DE`. Columns of different sorts can never match, however they are meant."""
    held = zip(columns, map(Vocabulary, _worth_comparing(columns)), strict=True)
    for (first, ours), (second, theirs) in permutations(held, 2):
        if first.of == second.of or (exact_text and first.sorts & second.sorts):
            continue
        # What the rules name is meant.
        missed = (value for value in theirs.values - ours.values if ours.missed_by(value) is not None)
        if (value := min((v for v in missed if str(v) not in first.field.constants), key=str, default=None)) is None:
            continue
        meant = ours.missed_by(value)
        hint = HINT if first.sorts & second.sorts else "write them alike"
        raise InputError(
            f"{second} is joined with {first}, but {ours.fault(value)}",
            second.place_of(value),
            "declare the same type for both columns" if str(value) == str(meant) else hint,
            [("the other is here", first.place_of(meant))],
        )
