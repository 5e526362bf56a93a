"""Mistakes that show only once tables have been read."""

import re
from collections.abc import Callable, Sequence, Set
from typing import NamedTuple

from courteous.compiler.errors import InputError
from courteous.compiler.kinds import Kind, of_values
from courteous.compiler.runtime.conversion import FORBIDDEN_CHARACTER
from courteous.compiler.runtime.values import Row, show
from courteous.compiler.source import Place, Position
from courteous.compiler.table import Table
from courteous.tables.fields import Shape
from courteous.tables.grid import Located
from courteous.tables.spellings import date_readings, number_readings


class Loaded(NamedTuple):
    shape: Shape
    table: Located
    assumed_header: Place | None = None  # where a row was taken for the header, with no declaration to confirm it


def refuse_repeats(shape: Shape, table: Located) -> None:
    if shape.counted and (pair := table.repeated()):
        first, second = map(table.place, pair)
        message = f"this row of {shape.name} is identical to an earlier one, so it would be counted or summed only once"
        hint = "delete one; or if both are meant, add a column that tells them apart, such as a line number"
        if shape.declared:
            hint += f", and declare it: only {', '.join(field.name for field in shape.fields)} are read"
        raise InputError(message, second, hint, [("the earlier row", first)])


def refuse_wrong_kinds(
    shape: Shape, table: Table, promised: Sequence[Kind], locate: Callable[[Row], Position | Place | None]
) -> None:
    """For rows that are values already."""
    for number, (field, kind, allowed) in enumerate(zip(shape.fields, table.kinds, promised, strict=True)):
        for row in () if kind.within(allowed.sorts) else table.rows:
            if not of_values([row[number]]).within(allowed.sorts):
                fault = f"{show(row[number])[:60]} is not a {field.type or 'string'}"
                notes = [("declared here", shape.at)] if shape.declared else []
                raise InputError(f"column {field.name} of {shape.name}: {fault}", locate(row), notes=notes)


def refuse_data_as_headers(everything: Sequence[Loaded]) -> None:
    doubtful = [each for each in everything if each.assumed_header]
    names: dict[object, set[str]] = {}  # by group of joined columns
    for shape, table, at in doubtful:
        if bad := FORBIDDEN_CHARACTER.search("".join(table.names)):
            raise InputError(f"the character U+{ord(bad[0]):04X} is not allowed", at, "save the file as UTF-8 text")
        for name, field in zip(table.names, shape.fields, strict=True):
            names.setdefault(field.group, set()).add(name)
    recurring = {
        (field.group, name)
        for shape, table, _ in everything
        for number, field in enumerate(shape.fields)
        if field.group in names
        for name in table.among(number, names[field.group])
    }
    for each in doubtful:
        _refuse_data_as_header(each, recurring)


def _refuse_data_as_header(loaded: Loaded, recurring: Set[tuple[object, str]]) -> None:
    for number, (name, field) in enumerate(zip(loaded.table.names, loaded.shape.fields, strict=True)):
        if not name:
            continue
        if number_readings(name) or date_readings(name):
            reason = "is a date" if date_readings(name) else "is a number"
        elif name in field.constants:
            reason = "is a value in the rules"
        elif (field.group, name) in recurring:
            reason = "is also a value in that column, or one joined with it"
        elif _is_numbered_alike(name, loaded.table, number):
            reason = "is numbered like the cells below it"
        else:
            continue
        hint = "if the table has no header, say --no-header; otherwise declare its columns with `input`"
        raise InputError(f"the first row looks like data, not a header: {name} {reason}", loaded.assumed_header, hint)


def _is_numbered_alike(name: str, table: Located, column: int) -> bool:
    if not len(table) or not re.search("[0-9]", name):
        return False
    alike = re.compile("[0-9]+".join(map(re.escape, re.split("[0-9]+", name))))
    return all(alike.fullmatch(str(value)) for value in table.values(column))
