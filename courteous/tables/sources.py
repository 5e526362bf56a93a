"""Turns the `facts` argument into statements and tables."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from courteous.compiler.files import decode, read_bytes
from courteous.compiler.runtime.conversion import to_value
from courteous.compiler.syntax.formats import EXTENSIONS, read_rule_file
from courteous.compiler.syntax.tokens import parse_number
from courteous.compiler.syntax.tree import Predicate, Ruleset
from courteous.compiler.table import Table
from courteous.settings import Settings
from courteous.tables.schema import Schema

Facts = Mapping[str, Any] | str | PathLike[str] | Iterable[Any] | None
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")


def split_facts(facts: Facts) -> tuple[Ruleset, list[tuple[str, Any]]]:
    """The statements of the rule files among the facts, and each table with its predicate's name."""
    statements: Ruleset = ()
    sources: list[tuple[str, Any]] = []
    for each in [facts] if isinstance(facts, Mapping | str | PathLike) else facts or ():
        if isinstance(each, Mapping):
            sources += each.items()
        elif hasattr(each, "statements"):
            statements += each.statements
        elif Path(each).suffix.lower() in EXTENSIONS:
            statements += read_rule_file(each)
        else:
            sources.append((Path(each).stem, each))
    return statements, sources


def load_tables(
    sources: list[tuple[str, Any]], schema: Schema, settings: Settings, open_inputs: bool
) -> dict[Predicate, Table]:
    tables = {}
    for name, source in sources:
        if isinstance(source, str | PathLike):
            header, *cells = csv.reader(io.StringIO(decode(read_bytes(source), str(source))))
            columns = []
            for column in zip(*cells, strict=True):
                values = {cell: parse_number(cell, None) if _NUMBER.fullmatch(cell) else cell for cell in set(column)}
                columns.append([*map(values.__getitem__, column)])
            table = Table.of_columns(columns) if cells else Table(len(header))
        else:
            rows = [tuple(map(to_value, row)) for row in source]
            table = Table(len(rows[0]) if rows else next(p.arity for p in schema.used if p.name == name), rows)
        tables[Predicate(name, table.arity)] = table
    return tables
