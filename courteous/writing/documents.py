"""JSON and CSV."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from courteous.compiler.runtime.values import String, Value, show
from courteous.compiler.table import Table, shown_column, sorted_rows
from courteous.export import conflict_json, dumps, value_json
from courteous.results import Answers, Conclusions, Literals, is_large
from courteous.tables.fields import table_name
from courteous.tables.spellings import NOT_KEPT_AS_TEXT

_NEEDS_QUOTES = r'[",;\t\r\n]|^ | $|^$'
_not_kept = re.compile(NOT_KEPT_AS_TEXT).match
_needs_quotes = re.compile(_NEEDS_QUOTES).search


class Dialect(NamedTuple):
    spell: Callable[[Value], str]
    special: str  # a pattern. Dates, and text without it, are spelt as they are, between two of `mark`
    mark: str


def _csv_cell(value: Value) -> str:
    text = str(value) if isinstance(value, str | String) else show(value)
    is_text = isinstance(value, str | String | tuple) or "/" in text  # 1/3 would become a date
    if is_text and _not_kept(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


JSON = Dialect(lambda value: dumps(value_json(value)), r'["\\\x00-\x1f]', '"')
CSV = Dialect(_csv_cell, f"{NOT_KEPT_AS_TEXT}|{_NEEDS_QUOTES}", "")


def _rows(table: Table, pieces: Sequence[str], order: Sequence[int], dialect: Dialect) -> str:
    """The sorted rows, each as the first piece, a value, the next piece, and so on. `order` says which values."""
    if is_large(table):
        from courteous.writing.arrow import arrow_rows

        if (text := arrow_rows(table, pieces, order, dialect)) is not None:
            return text
    ordered = Table(table.arity, sorted_rows(table.rows))
    form = "%s".join(piece.replace("%", "%%") for piece in pieces)
    columns = [_spelt(ordered.columns[number], dialect) for number in order]
    return "".join(map(form.__mod__, zip(*columns, strict=True))) if order else pieces[0] * len(table)


def _spelt(column: Sequence[Value], dialect: Dialect) -> Sequence[str]:
    types = set(map(type, column))
    if types <= {int, Decimal}:
        return shown_column(column)
    distinct: set[Any] = set(column)
    if types == {str} and not any(map(re.compile(dialect.special).search, distinct)):
        return [f"{dialect.mark}{text!s}{dialect.mark}" for text in column]
    spelt = {value: dialect.spell(value) for value in distinct}
    return [*map(spelt.__getitem__, column)]


def _json_records(table: Table, names: Sequence[str], indent: str) -> str:
    pieces = [f"{', ' * bool(number)}{dumps(name)}: " for number, name in enumerate(names)] + ["},\n"]
    pieces[0] = indent + "  {" + pieces[0]
    return _rows(table, pieces, range(table.arity), JSON)


def _bracketed(brackets: str, items: str, indent: str) -> str:
    """`items` each end in a comma and a newline."""
    return f"{brackets[0]}\n{items[:-2]}\n{indent}{brackets[1]}" if items else brackets


def _json_literals(literals: Literals) -> str:
    records: dict[str, str] = {}
    for predicate, table in literals.tables.items():
        name = table_name(predicate)
        records[name] = records.get(name, "") + _json_records(table, literals.names_of(predicate), "    ")
    members = (f"    {dumps(name)}: {_bracketed('[]', text, '    ')},\n" for name, text in records.items())
    return _bracketed("{}", "".join(members), "  ")


def json_text(result: Conclusions | Answers) -> str:
    """A row on each line."""
    if isinstance(result, Answers):
        key, tables = "answers", (result.table, result.undefined_table)
        true, undefined = (_bracketed("[]", _json_records(table, result.variables, "  "), "  ") for table in tables)
    else:
        key, true, undefined = "conclusions", _json_literals(result), _json_literals(result.undefined)
    conflicts = _bracketed("[]", "".join(f"    {dumps(conflict_json(each))},\n" for each in result.conflicts), "  ")
    return f'{{\n  "{key}": {true},\n  "undefined": {undefined},\n  "conflicts": {conflicts}\n}}\n'


class Part(NamedTuple):
    label: str
    names: Sequence[str]
    table: Table


def parts_of(result: Conclusions | Answers) -> list[Part]:
    """The relations in a result. Each predicate that was asked for is among them, even if it has no rows."""
    if isinstance(result, Answers):
        doubtful = [Part("undefined", result.variables, result.undefined_table)] * bool(len(result.undefined_table))
        return [Part("yes", result.variables, result.table), *doubtful]
    true = [
        Part(table_name(p), result.names_of(p), result.tables.get(p) or Table(p.arity)) for p in sorted(result.known)
    ]
    return true + [
        Part(f"undefined {table_name(p)}", result.names_of(p), t) for p, t in result.undefined.tables.items()
    ]


def csv_text(result: Conclusions | Answers) -> str:
    """One relation is a plain table. Several share a header, and a first column says whose each row is."""
    if isinstance(result, Answers) and not result.variables:
        return f"answer\n{result}"
    parts = parts_of(result)
    names = [*dict.fromkeys(name for part in parts for name in part.names)]
    labelled = len(parts) != 1 or not names
    label = "answer" if isinstance(result, Answers) else "predicate"
    while label in names:
        label += "_"
    blocks = [",".join(map(_csv_cell, [label] * labelled + names)) + "\n"]
    for part in parts:
        pieces = [_csv_cell(part.label) * labelled]
        for number, name in enumerate(names):
            pieces[-1] += "," * (labelled or number > 0)
            pieces += [""] * (name in part.names)
        pieces[-1] += "\n"
        blocks.append(_rows(part.table, pieces, [part.names.index(n) for n in names if n in part.names], CSV))
    return "".join(blocks)
