import subprocess
import sys
from decimal import Decimal

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from courteous.backends.arrow import ArrowTable, sorted_text, to_arrow
from courteous.backends.sql.spelling import read_spelling, spell
from courteous.compiler.runtime.conversion import FORBIDDEN_CHARACTER
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import String, canonical
from courteous.compiler.table import Table

words = st.text("ab_1 '\"\\\n\t,%()2C8") | st.text().filter(lambda text: not FORBIDDEN_CHARACTER.search(text))
decimals = st.builds(
    lambda digits, places: canonical(Decimal(digits).scaleb(-places)), st.integers(), st.integers(0, 25)
)
SORTS = [st.integers(-3, 3), st.integers(), decimals, words, words.map(String), st.dates()]
values = st.recursive(
    st.one_of(*SORTS, st.fractions().map(canonical)),
    lambda parts: st.builds(lambda functor, rest: (functor, *rest), words, st.lists(parts, max_size=3)),
    max_leaves=5,
)
tables = st.lists(st.sampled_from([*SORTS, values]), min_size=1, max_size=3).flatmap(
    lambda columns: st.lists(st.tuples(*columns), max_size=8).map(lambda rows: Table(len(columns), rows))
)


@given(value=values)
def test_a_spelling_reads_back(value):
    read = read_spelling(spell(value))
    assert (read, type(read)) == (value, type(value))


@given(table=tables)
def test_it_answers_as_a_table_of_rows_does(table):
    held = to_arrow(table)
    assert len(held) == len(table)
    assert repr(held.rows) == repr(table.rows)
    assert held.distinct().rows == list(dict.fromkeys(table.rows))
    labels = [f"?X{number} = " for number in range(table.arity)]
    assert held.lines("p(", ").", labels) == table.lines("p(", ").", labels)
    for found, exact in zip(held.kinds, table.kinds, strict=True):
        assert found[1:] == exact[1:]
        assert exact.sorts in found.sorts
    text = sorted_text([held.line_column("p(", ").\n"), ["q.\n", "a.\n"]]).to_pybytes().decode()
    assert text == "".join(f"{line}\n" for line in sorted([*table.lines("p(", ")."), "q.", "a."]))


def test_places_are_those_of_the_values():
    column = pa.array([Decimal("19.90"), Decimal("-0.05")], pa.decimal128(38, 18))
    table = ArrowTable(pa.table([column], ["price"]), [Sort.NUMBER])
    assert table.kinds[0][1:] == (-1, 20, 2)
    assert table.lines("", "") == ["19.9", "-0.05"]


def test_pandas_is_not_loaded():
    code = """
import sys
from decimal import Decimal
from courteous.backends.arrow import Table, sorted_text, to_arrow
table = to_arrow(Table(2, [("a b", Decimal("1.5"))] * 2)).distinct()
assert table.kinds and table.rows and sorted_text([table.line_column("", "")])
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_table_of_several_slices_is_written_whole_and_in_order():
    table = Table(2, [(f"o {n}", canonical(Decimal(n) / 100)) for n in range(150_000)])
    assert to_arrow(table).lines("p(", ").") == table.lines("p(", ").")
