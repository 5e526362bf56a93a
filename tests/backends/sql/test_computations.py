"""Every built-in that SQL computes, against its definition."""

import re
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings

import courteous
from courteous.backends.sql.text import ODD_CASE
from courteous.compiler.errors import UnsupportedError
from courteous.compiler.runtime.conversion import clean_text
from tests.backends.sql.computations import program_of, random_rules, rows_on
from tests.rulesets import randoms


def run(text, facts=None):
    return str(courteous.parse(text).run(facts, engine="duckdb"))


@given(random=randoms)
@settings(max_examples=settings().max_examples // 4)
def test_random_computations(random):
    program = program_of(random_rules(random, 3))
    try:
        assert rows_on("duckdb", program) == rows_on("python", program)
    except UnsupportedError as error:
        assert re.search("more than 38 digits|the case of letters|a list or a compound", error.message)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("?X * 3 - ?Y", "0.1"),
        ("?X / 100", "0.001"),
        ("?X / ?Y", "0.5"),
        ("?X / 3", "1/30"),
        ("round(?Y / 3, 2)", "0.07"),
        ("round(?X * 23.45, 2)", "2.35"),
        ("roundHalfEven(?X * 23.45, 2)", "2.34"),
        ("round(-?X * 25)", "-3"),
        ("mod(-7, ?Y * 10)", "1"),
        ("?X * 123456789012345678901234567891", "12345678901234567890123456789.1"),
    ],
)
def test_arithmetic_is_exact(expression, expected):
    facts = {"n": [(Decimal("0.1"), Decimal("0.2"))]}
    assert run(f"p({expression}) <- n(?X, ?Y).", facts) == f"p({expected}).\n"


def test_an_average_can_be_rounded():
    assert run("p(?A) <- ?A = round(avg(?X for n(?X)), 2).", {"n": [(1,), (2,), (4,)]}) == "p(2.33).\n"


@pytest.mark.parametrize("step", ["roundHalfEven(?A{} * 1.0375 - ?F, 2)", "round((?A{} - ?F) / ?R, 2)"])
def test_a_long_chain_of_roundings(step):
    steps = " and ".join(f"?A{n + 1} = {step.format(n)}" for n in range(12))
    rules = f"p(?L, ?A12) <- loan(?L, ?A0, ?F, ?R) and {steps} and open(?L)."
    loans = [(f"l{n}", Decimal(1234 * n) / 100, Decimal("9.95"), Decimal(90 + n) / 100) for n in range(30)]
    facts = {"loan": loans, "open": [loan[:1] for loan in loans[1:]]}
    assert run(rules, facts) == str(courteous.parse(rules).run(facts, engine="python")) != ""


@pytest.mark.parametrize(
    "text",
    [
        "n(1). n(0). p(1 / ?X) <- n(?X).",
        "n(1). n(0). p(mod(5, ?X)) <- n(?X).",
        "n(1). n(gold). p(?X + 1) <- n(?X).",
        "n(1). n(gold). p(?X) <- n(?X) and naf ?X > 5.",
        "n(1). n(gold). p(?S) <- ?S = sum(?X for n(?X)).",
        "n(9999-12-31). n(2027-01-01). p(addDays(?X, 1)) <- n(?X).",
        "n(1). n(0). p(?X) <- n(?X). <deny> neg p(?X) <- n(?X) and 1 / ?X > 5.",
    ],
)
def test_a_failed_computation_stops_the_run_as_on_python(text):
    messages = set()
    for engine in ("duckdb", "python"):
        with pytest.raises(courteous.InputError, match="cannot compute") as raised:
            courteous.parse(text).run(engine=engine)
        messages.add(str(raised.value))
    assert len(messages) == 1


def test_a_false_condition_guards_a_computation():
    assert run("n(2). n(0). n(gold). p(?Y) <- n(?X) and ?Y = 1 / ?X and isNumber(?X) and ?X != 0.") == "p(0.5).\n"


def test_repeated_rows_are_one_fact():
    rules = "n(1). n(1). n(2). p(?S) <- ?S = sum(?X for n(?X)). q(?X) <- n(?X)."
    assert run(rules) == "p(3).\nq(1).\nq(2).\n"


@pytest.mark.parametrize(
    ("rule", "named"),
    [
        ("p(?X * ?X * ?X) <- n(?X).", "more than 38 digits"),
        ("p(?S) <- ?S = sum(1 / ?X for n(?X)).", "`sum` over numbers that may be fractions"),
        (
            f"p(?X0) <- {' and '.join(f'n(?X{n}) and ?X{n} <= ?X{n + 1}' for n in range(101))} and n(?X101).",
            "100 tables",
        ),
        ("p(firstItem([?X])) <- n(?X).", "`firstItem`"),
        ("p({?X, 1}) <- n(?X).", "a set"),
        ("l([?X]) <- n(?X). l([]). p(?X) <- l(?L) and member(?X, ?L). q(?L) <- l(?L).", "`member` of a list"),
        ("p(z). p(s(?X)) <- p(?X) and n(?).", "nest terms"),
        ("t('Straße'). t(a). p(upperCase(?T)) <- t(?T) and n(?).", "the case of letters"),
    ],
)
def test_what_cannot_be_exact_is_refused_by_name(rule, named):
    with pytest.raises(UnsupportedError, match=named):
        run(rule, {"n": [(3,), (10**15,)]})


def test_case_changes_as_in_python_wherever_it_is_not_refused():
    letters = set()
    for character in map(chr, range(0xA000)):
        with suppress(ValueError):
            letters |= set() if re.search(ODD_CASE, character) else {clean_text(character)}
    rules = "p(?T, lowerCase(?T), upperCase(?T)) <- t(?T)."
    facts = {"t": [(f"a{letter}",) for letter in letters]}
    assert all(letter.lower() == letter.casefold() for letter in letters)
    assert run(rules, facts) == str(courteous.parse(rules).run(facts, engine="python"))
