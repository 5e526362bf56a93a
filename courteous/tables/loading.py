"""Turns the `facts` argument into statements and tables."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, chain
from os import PathLike
from pathlib import Path
from typing import Any

from courteous.backends import registry
from courteous.compiler.errors import Diagnostic, InputError, diagnostic
from courteous.compiler.kinds import DECLARED
from courteous.compiler.runtime.values import Row
from courteous.compiler.source import Place, Position
from courteous.compiler.syntax.formats import EXTENSIONS, read_rule_file
from courteous.compiler.syntax.tree import TRUE, Declaration, Predicate, Rule, Ruleset
from courteous.compiler.table import Table
from courteous.settings import Settings
from courteous.tables import checks
from courteous.tables.cells import Style
from courteous.tables.checks import Loaded
from courteous.tables.fields import fold
from courteous.tables.grid import Located, bind
from courteous.tables.mismatches import mismatches
from courteous.tables.schema import Schema
from courteous.tables.sources import Source, read_file, read_value
from courteous.tables.spellings import CONVENTIONS

Facts = Mapping[str, Any] | str | PathLike[str] | Iterable[Any] | None

# Past this many bytes in all, Arrow saves more time than it takes to import.
ARROW_BYTES = 6 << 20


def split_facts(facts: Facts) -> tuple[Ruleset, list[Source]]:
    """The statements of the rule files among the facts, and each table with its predicate's name."""
    statements: Ruleset = ()
    sources: list[Source] = []
    for each in facts if isinstance(facts, list | tuple | set | Iterator) else [] if facts is None else [facts]:
        if isinstance(each, Mapping):
            sources += [Source(str(name), content) for name, content in each.items()]
        elif hasattr(each, "statements"):
            statements += each.statements
            sources += _declared_among_facts(each.statements)
        elif not isinstance(each, str | PathLike):
            raise InputError(
                f"this {type(each).__name__} among the facts has no name", hint='write facts={"order": rows}'
            )
        elif Path(each).suffix.lower() in EXTENSIONS:
            statements += (read := read_rule_file(each))
            sources += _declared_among_facts(read)
        else:
            sources.append(Source(Path(each).stem, each, named_by_file=True))
    return statements, sources


def _declared_among_facts(statements: Ruleset) -> list[Source]:
    """A file of plain facts says that an input has no rows by repeating the rules' declaration of it."""
    names = [each.name for each in statements if isinstance(each, Declaration) and each.kind == "input"]
    plain = names and all(isinstance(s, Declaration) or (isinstance(s, Rule) and s.body == TRUE) for s in statements)
    return [Source(name, [], only_declared=True) for name in names if plain]


def load_tables(
    sources: Sequence[Source], schema: Schema, settings: Settings, open_inputs: bool
) -> dict[Predicate, Table]:
    """With `open_inputs`, a declared input may be left to come later."""
    schema.style = _style(settings)
    repeated = {p.name for p, found in schema.survey.declarations.items() if sum(d.kind == "input" for d in found) > 1}
    sources = [source for source in sources if source.name in repeated or not source.only_declared]
    schema.claim({source.name for source in sources})
    arrow = sum(source.size for source in sources) > ARROW_BYTES
    tables: dict[Predicate, Table] = {}
    everything: list[Loaded] = []
    for source in sources:
        source = _renamed(source, schema)
        if remote := _read_on_engine(source, schema, settings, tables):
            tables |= remote
        elif source.path:
            everything += read_file(source, schema, settings, arrow)
        else:
            everything.append(read_value(source.content, schema.shapes(source.name), schema.style))
    parts: dict[Predicate, list[Loaded]] = {}
    for each in everything:
        parts.setdefault(each.shape.predicate, []).append(each)
    checks.refuse_data_as_headers(everything)
    merged = []
    for predicate, found in parts.items():
        if predicate in tables:
            raise _one_source_only(predicate)
        tables[predicate] = table = _merged(found)
        checks.refuse_repeats(found[0].shape, table)
        merged.append(Loaded(found[0].shape, table))
    for finding in chain(filter(None, map(_header_note, everything)), mismatches(merged, settings.exact_text)):
        settings.report(finding)
    schema.headers = {predicate: table.names for predicate, table in tables.items() if table.names}
    schema.loaded = merged
    _check_declared(schema, tables, open_inputs)
    return tables


def _style(settings: Settings) -> Style:
    chosen: dict[str, Any] = {name: getattr(settings, name) for name in CONVENTIONS}
    for name, choices in CONVENTIONS.items():
        if chosen[name] not in ("", *choices):
            raise InputError(f"{name} must be {' or '.join(map(repr, choices))}")
    return Style(**chosen, exact_text=settings.exact_text)


def _renamed(source: Source, schema: Schema) -> Source:
    """`Order.csv` is the table `order`, and `tax-rate.csv` is `taxRate`: not every file system keeps a name's case."""
    return source._replace(name=schema.table_called(source.name) or source.name) if source.named_by_file else source


def _read_on_engine(
    source: Source, schema: Schema, settings: Settings, earlier: Mapping[Predicate, Table]
) -> dict[Predicate, Table]:
    """A cluster reads its own Parquet and frames, which need not fit on this machine."""
    if settings.engine == "auto" or not (source.is_parquet or type(source.content).__module__.startswith("pyspark")):
        return {}
    read = getattr(registry.backend(settings.engine), "read", None)
    if read is None:
        return {}
    at = Place(str(source.path or f"<table {source.name}>"))
    raw = read(source.content, settings.limits)
    shape, columns = bind(raw.names, len(raw.names), schema.shapes(source.name, at), at)
    if shape.predicate in earlier:
        raise _one_source_only(shape.predicate)
    table = raw.table(columns, [field.wanted for field in shape.fields])
    table.names = tuple(raw.names[column] for column in columns)
    if shape.counted and len(table.distinct()) < len(table):
        raise InputError(f"{shape.name} has identical rows, which would be counted or summed only once", at)
    return {shape.predicate: table}


def _one_source_only(predicate: Predicate) -> InputError:
    return InputError(f"{predicate} is read on the cluster, so it can have only one source")


def _merged(parts: Sequence[Loaded]) -> Located:
    tables = [part.table for part in parts]
    if len(tables) == 1:
        return tables[0]
    named = [table for table in tables if table.names]
    for table in named[1:]:
        ours, theirs = ([*map(fold, each.names)] for each in (named[0], table))
        if len(table) and ours != theirs and sorted(ours) == sorted(theirs):
            hint = f"declare `input {parts[0].shape.name}({', '.join(named[0].names)}).` so that they bind by name"
            raise InputError("this table's columns are in another order than the first's", table.place(0), hint)
    merged = None
    if any(hasattr(table, "line_column") for table in tables):
        from courteous.tables.columnar import concatenated

        merged = concatenated(tables)
    if merged is None:
        merged = Located(tables[0].arity, [*chain.from_iterable(table.rows for table in tables)])
    starts, places = [0, *accumulate(map(len, tables))], [table.place for table in tables]

    def place(row: int) -> Place | None:
        part = bisect_right(starts, row) - 1
        return places[part](row - starts[part])

    merged.place = place
    merged.names = named[0].names if named else ()
    return merged


def _header_note(loaded: Loaded) -> Diagnostic | None:
    if loaded.assumed_header is None:
        return None
    message = f"read as the header of {loaded.shape.name}: {', '.join(loaded.table.names)}"
    return diagnostic(
        "".join(filter(str.isprintable, message)), loaded.assumed_header._replace(text=""), severity="note"
    )


def _fact_position(ruleset: Ruleset, predicate: Predicate, row: Row) -> Position | None:
    facts = (rule for rule in ruleset if type(rule) is Rule and rule.body == TRUE)
    heads = (head for rule in facts for head in rule.heads)
    return next((head.at for head in heads if head.predicate == predicate and head.args == row), None)


def _check_declared(schema: Schema, tables: Mapping[Predicate, Table], open_inputs: bool) -> None:
    for predicate, declaration in schema.declared.items():
        if rows := schema.survey.facts.get(predicate):
            promised = [DECLARED[column.type] for column in declaration.columns]
            locate = partial(_fact_position, schema.survey.ruleset, predicate)
            checks.refuse_wrong_kinds(schema.shape(predicate), Table(predicate.arity, rows), promised, locate)
    if not open_inputs and (missing := [predicate for predicate in schema.required if predicate not in tables]):
        raise InputError.of(map(schema.not_supplied, missing))
