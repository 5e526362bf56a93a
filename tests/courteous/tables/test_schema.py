import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

import courteous
from courteous import InputError, RuleWarning
from courteous.compiler.syntax.tree import Predicate
from courteous.settings import Settings


def answers(rules, query, facts):
    """The first variable's values. A run and a prepared call must agree on them."""
    rules = courteous.parse(rules)
    found = rules.query(query, facts, engine="python")
    assert rules.prepare(query)(facts) == found
    return [next(iter(answer.values())) for answer in found]


@pytest.mark.parametrize(
    "rules",
    [
        "p(?C) <- t(?C, gold).",
        'p(?C) <- t(?C, "gold").',
        'p(?C) <- t(?C, ?T) and ?T = "gold".',
        'p(?C) <- t(?C, ?T) and (?T = "gold" or ?T = "platinum").',
        'p(?C) <- t(?C, ?T) and member(?T, ["gold", "platinum"]).',
        'p(?C) <- t(?C, ?T) and good(?T). good("gold").',
        'p(?C) <- u(?C, "gold"). u(?C, ?T) <- t(?C, ?T).',
        'p(?C) <- t(?C, ?) and naf t(?C, "silver").',
        'p(?C) <- u(pair(?C, "gold")). u(pair(?C, ?T)) <- t(?C, ?T).',
        'p(?C) <- t(?C, gold). label(?C, ?T) <- t(?C, ?T). label(?C, "none") <- t(?C, ?).',
    ],
)
def test_text_matches_what_the_rules_write(rules):
    assert answers(rules, "p(?C)", {"t": [("ann", "gold"), ("bob", "silver")]}) == ["ann"]


def test_a_query_types_text_too():
    assert answers("input t(who, tier).", 't(?C, "gold")', {"t": [("ann", "gold")]}) == ["ann"]


def test_a_given_value_is_typed_like_its_column():
    ask = courteous.parse('tier(ann, "gold").').prepare("tier(?C, ?T)", given=["T"])
    assert ask(T="gold") == [{"C": "ann"}]
    with pytest.raises(InputError, match=r"\?T: nan"):
        ask(T=float("nan"))


def test_symbols_and_strings_in_one_group(read):
    rules = 'p(?C) <- t(?C, gold).\nq(?C) <- t(?C, "silver").'
    with pytest.raises(InputError, match=r"(?s)both symbols and strings.*:1:10.*:2:10.*declare its type"):
        read(rules, [("ann", "gold")])
    with pytest.warns(RuleWarning, match="no symbol equals a string"):
        assert read("input t(who, tier: string)." + rules, [("ann", "gold")]) == ['t(ann, "gold").']


@pytest.mark.parametrize(
    "rules",
    ["p <- t('10115').", "p <- t(?Z) and startsWith(?Z, x).", "p <- t(?Z) and u(?Z). input u(zip: symbol). u(a)."],
)
def test_digits_are_text_where_the_rules_take_them_so(read, rules):
    assert read(rules, "zip\n01067\n10115\n") == read(rules, ["01067", 10115]) == ["t('01067').", "t('10115')."]


def test_empty_cells(read):
    content = "who,coupon\nann,\nbob,X1\n"
    with pytest.raises(InputError, match=r"t.csv:2:5: .* the cell is empty"):
        read("p(?C) <- t(?C, X1).", content)
    with pytest.raises(InputError, match="the cell is empty"):
        read("p(?C) <- u(?C, ?K) and u(?, ?K). u(?C, ?K) <- t(?C, ?K).", content)
    assert read("p(?C, ?K) <- t(?C, ?K).", content) == ["t(ann, blank).", "t(bob, X1)."]
    assert read('p(?C) <- t(?C, ?K) and ?K != blank and ?K != "X2".', content) == ["t(ann, blank).", 't(bob, "X1").']
    assert read('input t(who, coupon: string). p(?C) <- t(?C, "").', content) == ['t(ann, "").', 't(bob, "X1").']


def test_an_optional_date():
    rules = "input t(id, shipped). p(?O) <- t(?O, ?D) and ?D != blank and ?D > 2027-01-01."
    assert answers(rules, "p(?O)", {"t": [("a", None), ("b", "2027-02-01"), ("c", date(2026, 1, 1))]}) == ["b"]


RULES = courteous.parse("input order(id, total: number). big(?O) <- order(?O, ?T) and ?T > 9 and naf late(?O).")


@pytest.mark.filterwarnings("ignore::courteous.RuleWarning")
@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"late": []}, "the input order is not supplied"),
        ({"order": [], "laet": []}, "(?s)no rule mentions the table laet.*did you mean late"),
        ({"order": [("a", 1, 2)]}, "3 columns, but order has 2"),
        ({"order": [("a", 1), ("b",)]}, "<table order>:2: error: this row has 1 cell"),
        ({"order": ("a", 1)}, "1 column, but order has 2"),
        ({"order": ["ab"]}, "1 column, but order has 2"),
        ({"order": [("a", 1), ("b", "x")]}, "<table order>:2: error: column total of order: `x` is not a number"),
        ({"order": [("a", True)]}, "`true` is not a number"),
        ({"order": [("a", None)]}, "empty"),
        ({"order": [("", 1)]}, "empty"),
        ({"order": [("a", float("nan"))]}, "nan is not a number"),
        ({"order": [("a", Decimal("1e999999"))]}, "digits"),
        ({"order": [("a", 10**5000)]}, "digits"),
        ({"order": [("a\0", 1)]}, "U.0000"),
        ({"order": [(object(), 1)]}, "no value for this object"),
        ({"order": [{"id": "a", "totl": 1}]}, "no column total"),
        ({"order": [{"id": "a", "total": 1}, {"id": "b", "totl": 1}]}, "has totl|no column total"),
        ({"order": 3}, "cannot be made of this int"),
        ({"order": None}, "cannot be made of this NoneType"),
    ],
)
def test_a_run_and_a_call_refuse_alike(facts, message):
    with pytest.raises(InputError, match=message):
        RULES.run(facts)
    with pytest.raises(InputError, match=message):
        RULES.prepare("big(?O)")(facts)


def test_a_call_reads_no_file():
    with pytest.raises(InputError, match="not a path"):
        RULES.prepare("big(?O)")({"order": "order.csv"})


def test_an_empty_table_or_a_fact_supplies_an_input():
    assert not RULES.run({"order": [], "late": []})
    assert RULES.run([courteous.parse("order(a, 10)."), {"late": []}])["big"] == [("a",)]
    with pytest.raises(InputError, match="<text>:2:1: error: column total of order: ten is not a number"):
        RULES.run([courteous.parse("order(b, 1).\norder(a, ten)."), {"late": []}])


def test_negative_facts():
    assert answers("input t(who). p(?X) <- neg t(?X).", "p(?X)", {"t": [], "neg t": [{"who": "a"}]}) == ["a"]


def test_a_table_may_have_a_builtins_name():
    rules = courteous.parse('p(?X) <- member(?X, "club").')
    assert rules.run({"member": [("ann", "club")]})["p"] == [("ann",)]


@pytest.mark.usefixtures("size")
@pytest.mark.parametrize(
    "total", ["sum(?X for t(?, ?X))", "count(?X for t(?, ?X))", "sum(?X for u(?, ?X))", "avg(?X for t(?, ?X))"]
)
def test_identical_rows_cannot_be_counted(read, total):
    rules = f"input t(id, x: number). u(?I, ?X * 2) <- t(?I, ?X). s(?S) <- ?S = {total}."
    with pytest.raises(InputError, match=r"(?s)t.csv:4: error: .*identical.*t.csv:2: note: the earlier row"):
        read(rules, "id,x,note\na,1.5,one\nb,1.5,two\na,1.50,three\n")
    with pytest.raises(InputError, match="identical"):
        courteous.parse(rules).prepare("s(?S)")({"t": [("a", 1), ("a", 1.0)]})


def test_identical_rows_are_one_fact_elsewhere(read):
    assert read("s(?S) <- ?S = max(?X for t(?X)).", "x\n1\n1\n") == ["t(1)."]


@pytest.mark.usefixtures("size")
def test_sources_merge_and_rows_are_located(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("Order.csv").write_text("id,total\na,1.5\n\nb,2\n")
    Path("more.csv").write_text("total,id\n3,c\n4.25,d\n")
    facts = ["Order.csv", {"order": "more.csv", "late": []}, {"order": [("e", 5)]}]
    table = RULES.problem(facts, Settings()).tables[Predicate("order", 2)]
    rows = [("b", 2), ("d", Decimal("4.25")), ("e", 5), ("d", 4), (1, "x")]
    assert [str(table.locate(row)) for row in rows] == ["Order.csv:4", "more.csv:3", "<table order>:1", "None", "None"]
    assert table.names == ("id", "total")
    with pytest.raises(InputError, match="another order"):
        courteous.parse("p(?O) <- order(?O, ?).").run(["Order.csv", {"order": "more.csv"}])


def test_a_small_table_imports_nothing_heavy(tmp_path):
    (tmp_path / "t.csv").write_text("x\n1\n")
    script = (
        "import sys, courteous; print(courteous.parse('p(?X) <- t(?X).').run('t.csv').to_csv(), end='');"
        "print({'pyarrow', 'duckdb', 'pandas'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "X\n1\nset()\n"


def test_an_empty_cell_is_blank_to_the_built_in(read):
    rules, content = "input t(id, code). p(?I) <- t(?I, ?C) and isBlank(?C).", "id,code\na,\n"
    assert read(rules, content) == ["t(a, '')."]
    with pytest.raises(InputError, match="both blank and empty text"):
        read(rules + "q(?I) <- t(?I, ?C) and ?C != blank.", content)
