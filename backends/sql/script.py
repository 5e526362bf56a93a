"""A program as a script of SQL statements that runs without this package."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from courteous.backends.naming import comment_text, source_of
from courteous.backends.sql import inputs
from courteous.backends.sql.dialects import Dialect
from courteous.backends.sql.operands import NARROW_DIGITS, fits, sort_for_rows, text_literal
from courteous.backends.sql.plan import Plan
from courteous.backends.sql.spelling import spell
from courteous.backends.sql.statements import Define, Load
from courteous.compiler.analysis.strata import Stratum
from courteous.compiler.errors import UnsupportedError
from courteous.compiler.kinds import Kind
from courteous.compiler.program import Program
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.tree import position_of
from courteous.compiler.table import Table
from courteous.templates import render


class _Given(NamedTuple):
    name: str
    columns: str
    rows: list[str]


def script(program: Program, dialect: Dialect) -> str:
    program = inputs.with_typed_inputs(program)
    outputs = sorted(program.outputs)
    plan = Plan(program, [*outputs, *program.ties, *program.failures], dialect.recursive_queries)
    catalog = plan.catalog
    for stratum in catalog.strata:
        _refuse_loop(program, stratum, dialect)

    def name(quoted: str) -> str:
        return quoted.replace('"', dialect.identifier_mark)

    def sql(query: str) -> str:
        return dialect.translate(query, pretty=True)

    def refusal(rows: str, reason: str) -> str:
        return sql(inputs.error_if_any(rows, inputs.message(reason)))

    readings = {predicate: inputs.reading(catalog, predicate) for predicate in program.inputs}
    defines = [Define(catalog.table(predicate), query, (), True) for predicate, (query, _) in readings.items()]
    defines += [statement for statement in plan.statements if isinstance(statement, Define)]
    results = [(plan.true.get(p), str(p)) for p in outputs]
    results += [(plan.true.get(p), f"conflicts over {tie.literals[0].predicate}") for p, tie in program.ties.items()]
    return render(
        f"sql/{dialect.name}.sql.j2",
        inputs=[(name(catalog.table(p, "given")), comment_text(inputs.described(catalog, p))) for p in program.inputs],
        input_checks=[sql(check) for _, checks in readings.values() for check in checks],
        givens=[_given(name(each.name), each.table, dialect) for each in plan.statements if isinstance(each, Load)],
        defines=[each._replace(name=name(each.name), query=sql(each.query)) for each in defines],
        failure_checks=[
            refusal(plan.true[p], f"{source_of(failure.origin)}: a computation fails. See the table {plan.true[p]}")
            for p, failure in program.failures.items()
            if p in plan.true
        ],
        results=[(name(table), comment_text(meaning)) for table, meaning in results if table],
        never=[comment_text(str(p)) for p in outputs if p not in plan.true],
        settings=dialect.settings,
        places=inputs.PLACES,
    )


def _refuse_loop(program: Program, stratum: Stratum, dialect: Dialect) -> None:
    if stratum.negative or (stratum.recursive and not dialect.recursive_queries):
        what = "a cycle through negation or priorities" if stratum.negative else "recursion"
        clauses = [clause for predicate in stratum.predicates for clause in program.definitions[predicate]]
        clause = next((clause for clause in clauses if clause.origin), clauses[0])
        raise UnsupportedError(
            f"a script for {dialect.name} cannot express {what}, as in {show(clause.head.predicate.name)}",
            position_of(clause.origin),
            f"`courteous run --engine {dialect.name}` can, by repeating its queries",
        )


def _given(name: str, table: Table, dialect: Dialect) -> _Given:
    """Written directly, because sqlglot would take minutes over a large table."""
    sorts = getattr(table, "sorts", None) or map(sort_for_rows, table.kinds)
    columns = [_literals(*each, dialect) for each in zip(table.columns, sorts, table.kinds, strict=True)]
    names = ", ".join(f"c{number + 1}" for number in range(table.arity))
    return _Given(name, names, list(dict.fromkeys(map(", ".join, zip(*columns, strict=True)))))


def _literals(values: Any, sort: Sort, kind: Kind, dialect: Dialect) -> Iterator[str]:
    if sort == Sort.NUMBER:  # an engine would round wide ones to a common type of its own choice
        return map(show, values) if fits(kind, NARROW_DIGITS) else (f"'{show(value)}'" for value in values)
    if sort == Sort.DATE:
        return (f"DATE '{value}'" for value in values)
    return (text_literal(spell(value) if sort == Sort.ANY else str(value), dialect.quote) for value in values)
