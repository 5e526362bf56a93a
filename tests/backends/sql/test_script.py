"""Compiled scripts, run by DuckDB alone."""

import re
from datetime import date
from decimal import Decimal

import duckdb
import pytest
from hypothesis import assume, given, settings

import courteous
from courteous.compiler.errors import UnsupportedError
from courteous.compiler.runtime.values import show
from courteous.settings import ignore
from tests.backends.sql.computations import WORDS, random_rules
from tests.rulesets import cases, randoms

PRICING = """
input order(id, total: number, placed: date).
<standard> discount(?O, 0) <- order(?O, ?, ?).
<bulk> discount(?O, 12.5) <- order(?O, ?T, ?) and ?T >= 100.
<late> discount(?O, 0) <- late(?O, ?Days) and ?Days > 30.
mutex discount(?O, ?A) and discount(?O, ?B).
priority late > bulk > standard.
due(?O, round(?T * (100 - ?P) / 100, 2), addDays(?D, 30)) <- order(?O, ?T, ?D) and discount(?O, ?P).
"""


def run_script(rules, setup="", facts=None, **options):
    """Inputs that the setup does not make are empty."""
    script = courteous.parse(rules).compile("sql", facts, report=ignore, **options)
    for name, columns in re.findall(r'^-- +("\w+") \((.*)\)$', script, re.MULTILINE):
        setup += f"CREATE TABLE IF NOT EXISTS {name} AS SELECT {'0, ' * columns.count(',')} 0 LIMIT 0;"
    connection = duckdb.connect()
    connection.execute(setup + script)
    tables = {name.lower() for (name,) in connection.execute("SHOW TABLES").fetchall()}
    return lambda name: set(connection.table(f'"{name}"').fetchall()) if name.lower() in tables else set()


def stated(name, values):
    return courteous.parse(" ".join(f"{name}({show(value)})." for value in values))


def orders(total):
    return f"""
        CREATE TABLE "order" AS SELECT * FROM (VALUES (DATE '2027-01-31', 'a', {total}), (DATE '2027-01-01', 'b', 200))
            AS t(placed, id, total);
        CREATE TABLE late AS VALUES ('a', 3), ('b', 31);
    """


def test_inputs_are_read_by_name_or_by_position():
    rows = run_script(PRICING, orders("100.04::DOUBLE"))
    assert rows("due") == {("a", Decimal("87.54"), date(2027, 3, 2)), ("b", 200, date(2027, 1, 31))}


@pytest.mark.parametrize("total", ["NULL", "0.1234567"])
def test_an_input_is_never_rounded_or_skipped(total):
    with pytest.raises(duckdb.Error, match="column total of order"):
        run_script(PRICING, orders(total))


def test_decimals_are_not_compared_as_text():
    with pytest.raises(duckdb.Error, match="declare it as a number"):
        run_script("p(?X) <- a(?X) and b(?X).", "CREATE TABLE a AS SELECT 1.5; CREATE TABLE b AS SELECT 1.50;")


def test_text_is_compared_exactly_whatever_the_collation():
    setup = "CREATE TABLE t(x VARCHAR COLLATE NOCASE); INSERT INTO t VALUES ('gold'), ('Gold'), ('a');"
    rows = run_script("p(?X) <- t(?X) and ?X != gold. q(?X) <- t(?X) and ?X < a.", setup)
    assert (rows("p"), rows("q")) == ({("Gold",), ("a",)}, {("Gold",)})
    with pytest.raises(duckdb.Error, match="RESET default_collation"):
        run_script("p(?X) <- t(?X).", "SET default_collation = nocase;")


def test_names_that_differ_in_case_stay_apart():
    rows = run_script("aB(1) <- n(?). ab(2) <- n(?). p(?x, ?X) <- aB(?x) and ab(?X). n(0).")
    assert rows("p") == {(1, 2)}


def test_identical_rows_are_refused_only_where_they_are_summed():
    setup = "CREATE TABLE n AS VALUES (1), (1);"
    assert run_script("p(?X) <- n(?X) and ?X > 0.", setup)("p") == {(1,)}
    with pytest.raises(duckdb.Error, match="identical rows"):
        run_script("p(?S) <- ?S = sum(?X for n(?X)).", setup)


def test_it_cites_rules_and_says_how_to_run_it():
    script = courteous.parse(PRICING, name="pricing.clp").compile("sql", report=ignore)
    assert "pricing.clp:4 <bulk>" in script
    assert "duckdb -bail" in script
    assert '"late" (column 1: symbol, column 2: number)' in script


def test_a_failed_computation_is_an_error():
    with pytest.raises(duckdb.Error, match="a computation fails"):
        run_script("n(0). n(1). p(1 / ?X) <- n(?X).")


def test_text_stays_text():
    words = [*WORDS, "'); DROP TABLE t; --", "*/ x /*", "a\n.shell ls\n"]
    rules = "<'*/ \"; --'> 'p\"; --'(?X, '\\'; --') <- w(?X) and ?X != '${a}\\\\'."
    assert run_script(rules, facts=stated("w", words))("p") == {(word, "'; --") for word in words}


@pytest.mark.parametrize(
    ("rules", "target", "named"),
    [
        ("m(a, b). m(b, a). wins(?X) <- m(?X, ?Y) and naf wins(?Y).", "sql", "a cycle through negation"),
        ("m(a, b). r(a). r(?Y) <- r(?X) and m(?X, ?Y).", "spark", "recursion, as in r"),
        ("p(?X) <- t(?X) and isNumber(?X).", "sql", "column 1 of t/1, whose type the rules test"),
        ("p(?X) <- t(?X) and (?X = 1 or ?X = gold).", "sql", "use as a number and a symbol"),
    ],
)
def test_refusals(rules, target, named):
    with pytest.raises(UnsupportedError, match=named):
        courteous.parse(rules).compile(target, report=ignore)


@given(case=cases)
@settings(max_examples=settings().max_examples // 2)
def test_random_rulesets(case):
    assume(not case.meaning.fails)
    try:
        rows = run_script(case.text, all=True)
    except UnsupportedError as error:
        assume("a cycle through negation" not in error.message)
        raise
    for name in ("p", "q", "r", "s", "neg p", "neg q", "neg r", "neg s"):
        found = {(name, *row[: 0 if name[-1] == "s" else None]) for row in rows(name.replace(" ", "_"))}
        assert found == {literal for literal in case.meaning.true if literal[0] == name}


@given(random=randoms)
@settings(max_examples=settings().max_examples // 3)
def test_random_computations(random):
    text = random_rules(random, 1) + "\nok(?N) <- p0(?N, ?). ok(?N) <- p0(?N)."
    try:
        expected = courteous.parse(text).run(show="ok", engine="duckdb", report=ignore)["ok"]
    except courteous.InputError:
        with pytest.raises(duckdb.Error, match="a computation fails"):
            run_script(text, show="ok")
    except UnsupportedError:
        assume(False)
    else:
        assert run_script(text, show="ok")("ok") == set(expected)
