"""The shortcuts for Python columns, for Arrow and for prepared calls must all agree with the cell rules."""

import re
from datetime import date
from decimal import Decimal
from fractions import Fraction

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

import courteous
from courteous.backends.arrow import ArrowTable
from courteous.compiler.kinds import of_values
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table
from courteous.settings import Settings
from courteous.tables.cells import CellError, ColumnReader, Style
from courteous.tables.columnar import read_arrow_column
from courteous.tables.columns import BadRowError, read_column
from courteous.tables.delimited import read_delimited
from courteous.tables.grid import to_table

USES = [
    *(f"input t(x{each})." for each in ("", ": number", ": date", ": symbol", ": string")),
    *(f"p <- t(?X) and {each}." for each in ("?X > 1", "?X > 2027-01-01", '?X = "a"', "?X = '1'", "?X != blank")),
    "p <- t(?X) and t(?Y) and ?X < ?Y.",
    'p <- t(a) and t("b").',
]
T = Predicate("t", 1)


def schema_of(rules):
    return courteous.parse(rules).problem(None, Settings(), open_inputs=True).schema


SCHEMAS = [*map(schema_of, USES)]
FIELDS = st.sampled_from([schema.shape(T).fields[0] for schema in SCHEMAS])
STYLES = st.sampled_from(
    [Style(), Style(True, False), Style(False, False), Style(False, False, True), Style(False, False, decimal_mark=",")]
)
FAMILIES = [
    st.sampled_from(
        ["a", "B2", "A-1", "Ann Lee", "Zoë", "Zoe\u0308", " a", "a\nb", "'=1", "'a", "blank", "", "USD5", "1E5"]
    ),
    st.sampled_from(
        ["1", "-0", "007", "1.50", "1.234", "-0.00", "0.0000001", "1,5", "1,234", "$3", "9" * 19, "9" * 45]
    ),
    st.sampled_from(["2027-01-31", "2027-02-30", "0000-01-01", "31/01/2027", "03/04/2027", "Jan 5 2027", "5Jan2027"]),
    st.integers(-(10**20), 10**20).map(str),
    st.decimals(-(10**6), 10**6, places=3).map(str),
    st.sampled_from(["1,5", "-2,25", "1,234", "3", "0,50", "1,2,3", "00,5", ",5"]),
    st.sampled_from(["$1,234.50", "$1,234", "($5.25)", "-$0.5", "1.234", "$ 7", "€2.50", "$-3.10", "12.5$", "$01.50"]),
    st.sampled_from(["1.234,50 €", "1.234", "1,234", "-7,5\xa0€", "(3,10)", "0,00", "12.34,5", "1.5", "EUR1,5"]),
    st.sampled_from(['="01"', "=a", "4,1E+12", "#N/A", "#12", "#a", "Émile", "Ωmega", "Жук ", "a\xa0b"]),
    st.text("0123456789.,-' aé\t", max_size=6),
]
TEXTS = st.one_of(*(st.lists(each, min_size=1, max_size=4) for each in (*FAMILIES, st.one_of(FAMILIES))))
TYPED = [st.integers(-(2**63), 2**63 - 1), st.floats(), st.dates(), st.booleans(), st.decimals(-99, 99, places=2)]
OBJECTS = st.one_of(*(st.lists(each | st.none(), min_size=1, max_size=4) for each in TYPED))


def outcome(read):
    """Values with their types and forms, or None if they are refused."""
    try:
        return [*map(repr, read())]
    except (CellError, BadRowError, courteous.InputError):
        return None


@settings(max_examples=1000)
@given(TEXTS | OBJECTS, FIELDS, STYLES)
def test_columns(cells, field, style):
    def by_python():
        values, kind = read_column(cells, field, style)
        assert kind.union(of_values(values)) == kind
        assert kind.within(field.kind.sorts)
        return values

    def by_arrow():
        column, sort = read_arrow_column(pa.chunked_array([cells]), field, style)
        return ArrowTable(pa.table({"x": column}), [sort]).columns[0]

    reader = ColumnReader(field, style, lambda: [cell for cell in cells if isinstance(cell, str)])
    assert outcome(by_python) == outcome(by_arrow) == outcome(lambda: map(reader.value, cells))


CALLS = [(schema.shape(T), schema.case_reader([T], [T], None)) for schema in SCHEMAS]


@settings(max_examples=500)
@given(
    TEXTS | OBJECTS | st.lists(st.sampled_from([Fraction(1, 3), Decimal("1.0"), date.min, ["a"]])),
    st.sampled_from(CALLS),
)
def test_calls(cells, call):
    shape, read = call
    expected = outcome(lambda: read_column(cells, shape.fields[0], Style())[0])
    assert outcome(lambda: Table(1, read({"t": [(cell,) for cell in cells]}, ())[0]).columns[0]) == expected


SHAPES = schema_of("input t(x, y).").shapes("t")
PIECES = st.lists(st.sampled_from([*'ab1,,,""\n\n ', "\r\n", "x,y\n", "a,b\n", '"a\nb"', "\xa0", "\t"]), max_size=10)


@settings(max_examples=500)
@given(PIECES.map("".join))
def test_splitting(body):
    def rows(text, arrow):
        try:
            return to_table(read_delimited(text.encode(), "t.csv", SHAPES, Style(), True, arrow), SHAPES)[1].rows
        except courteous.InputError as error:
            return re.sub(r":\d+", "", str(error))

    # A last row of quotes sends the file to the csv module, which is the reference.
    by_csv = rows(f"x,y\n{body}\n" + '""\n', False)
    assert rows(f"x,y\n{body}", True) == rows(f"x,y\n{body}", False)
    assert rows(f"x,y\n{body}", False) == by_csv or (isinstance(by_csv, str) and '"' in body)
