"""The generator writes DuckDB's SQL. A dialect states how another engine's differs; sqlglot does the rest."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp

from courteous.backends.sql.operands import MOST_DIGITS, refusal

_WIDE = f"DECIMAL({MOST_DIGITS}, 0)"
_PAIR = f"CAST(ARRAY({{}}, {{}}) AS ARRAY<{_WIDE}>)"
_COMBINING = refusal("new text with combining marks on Spark")
_SECOND = "ELEMENT_AT(pair, 2)"


@dataclass(frozen=True)
class Dialect:
    name: str  # sqlglot's, and the back end's
    recursive_queries: bool
    quote: str  # a quotation mark inside a text literal
    identifier_mark: str
    wide_integer: str = "HUGEINT"
    settings: Mapping[str, str] = field(default_factory=dict)  # those that exact answers depend on
    # Replacements for DuckDB's functions, in this dialect. `:a` and `:b` stand for the arguments.
    functions: Mapping[str, str] = field(default_factory=dict)

    def translate(self, query: str, pretty: bool = False) -> str:
        tree = sqlglot.parse_one(query, read="duckdb")
        for node in reversed(list(tree.walk())):  # arguments before the calls that hold them
            if isinstance(node, exp.DataType) and node.is_type("int128"):
                node.replace(exp.DataType.build(self.wide_integer, dialect=self.name))
            elif isinstance(node, exp.Func) and (name := _name(node)) in self.functions:
                node.replace(self._call(name, _ARGUMENTS.get(name, _arguments)(node)))
        level = sqlglot.ErrorLevel.RAISE
        return tree.sql(self.name, copy=False, pretty=pretty, max_text_width=110, unsupported_level=level)

    def _call(self, name: str, arguments: list[exp.Expr]) -> exp.Expr:
        wrapped = (exp.paren(each) if isinstance(each, exp.Binary) else each for each in arguments)
        body = sqlglot.parse_one(self.functions[name], read=self.name)
        return exp.replace_placeholders(body, **dict(zip("ab", wrapped, strict=False)))


def _name(call: exp.Func) -> str:
    return call.name.upper() if isinstance(call, exp.Anonymous) else call.sql_name()


def _arguments(call: exp.Func) -> list[exp.Expr]:
    return list(call.expressions) if isinstance(call, exp.Anonymous) else list(call.iter_expressions())


_ARGUMENTS: dict[str, Callable[[exp.Func], list[exp.Expr]]] = {"DATEDIFF": lambda call: [call.expression, call.this]}

DUCKDB = Dialect("duckdb", recursive_queries=True, quote="''", identifier_mark='"')
SPARK = Dialect(
    "spark",
    recursive_queries=False,  # its own cannot drop repeated rows, so they never end on a cycle
    quote="\\'",
    identifier_mark="`",
    wide_integer=_WIDE,
    settings={
        "spark.sql.ansi.enabled": "true",
        "spark.sql.decimalOperations.allowPrecisionLoss": "false",
        "spark.sql.parser.escapedStringLiterals": "false",
    },
    functions={
        "DIVIDE": f"CAST(CAST(:a - :a % :b AS {_WIDE}) / :b AS {_WIDE})",  # its DIV wraps around at 64 bits
        # Euclid's algorithm takes fewer than five steps for each digit.
        "GCD": f"""ELEMENT_AT(AGGREGATE(SEQUENCE(1, {5 * MOST_DIGITS}), {_PAIR.format("ABS(:a)", ":b")}, (pair, step) ->
            IF({_SECOND} = 0, pair, {_PAIR.format(_SECOND, f"ELEMENT_AT(pair, 1) % {_SECOND}")})), 1)""",
        "DATEDIFF": "(UNIX_DATE(:b) - UNIX_DATE(:a))",
        "DAYOFWEEK_ISO": "(WEEKDAY(:a) + 1)",
        "TO_MONTHS": "MAKE_YM_INTERVAL(0, :a)",
        "NFC_NORMALIZE": rf"IF(:a RLIKE '[\\p{{M}}\u1160-\u11ff]', RAISE_{_COMBINING}, :a)",
        "ERROR": "RAISE_ERROR(:a)",
    },
)
