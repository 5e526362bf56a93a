"""Claims that a real run breaks, or that no run bears out, must not be called proved without a word."""

import pytest

import courteous
from courteous import InputError, RuleWarning
from courteous.settings import ignore
from courteous.verify import Verifier

BIG = "input order(id, total: number). define big(?X) <- 1 / ?X > 0."
CAPPED = "input n(value: number). define inverse(?X) = if ?X > 5 then inverse(5) else 1 / ?X."


def verifier(text, facts=None, **options):
    return Verifier(courteous.parse(text), facts, **options)


@pytest.mark.parametrize(
    "text",
    [
        "rate(5). rate(6). mutex rate(?A) and rate(?B).",
        "open(shop). neg open(shop).",
        "input sale(). rate(5). rate(6). mutex rate(?A) and rate(?B) given sale.",
        "input vip(name). banned(bob). mutex banned(?X) and vip(?X).",
        "input vip(name). neg vip(bob).",
    ],
)
def test_stated_facts_that_no_rule_reads_can_conflict(text):
    verdict = verifier(text).conflicts()
    assert verdict.status == "refuted"
    assert courteous.parse(text).run(courteous.parse(str(verdict.witness))).conflicts


def test_only_the_varying_input_may_contradict_itself():
    text = "input rate(percent). high <- rate(9). mutex rate(?A) and rate(?B)."
    assert verifier(text).conflicts()
    assert verifier(text, {"rate": [(5,), (6,)]}).conflicts().status == "refuted"


@pytest.mark.parametrize(
    ("text", "caller", "guard", "claim"),
    [
        (BIG, "ok <- order(?, ?T) and big(?T)", "?T > 0", "order(?, ?T) and ?T >= 0 implies big(?T)"),
        (CAPPED, "each(inverse(?T)) <- n(?T)", "?T > 0", "n(?T) implies inverse(?T) != 0"),
    ],
)
def test_a_definition_that_fails_for_the_claim_alone_stops_no_run(text, caller, guard, claim):
    assert "division by zero" in verifier(f"{text} {caller} and {guard}.").always(claim).details[0]
    assert verifier(f"{text} {caller}.").always(claim)


def test_rules_that_never_run_prove_nothing():
    check = verifier("input order(id). parts(0). share(1 / ?N) <- parts(?N). ships(?O) <- order(?O).")
    with pytest.raises(InputError, match="every run of these rules stops"):
        check.never("ships(?)")
    assert check.errors().status == "refuted"


def test_a_table_whose_every_row_stops_the_run_is_pointed_out():
    check = verifier('input order(id, total: number). big(?O) <- order(?O, ?T) and ?T > "100".')
    with pytest.warns(RuleWarning, match="any row of order stops the run"):
        check.never("order(?, 5)")


def test_versions_that_share_no_row_are_not_compared():
    first, second = (f"input order(placed: {kind}). seen <- order(?)." for kind in ("number", "date"))
    with pytest.raises(InputError, match="different types for column 1 of order"):
        verifier(first).equivalent(courteous.parse(second))


def test_a_misspelt_condition_is_pointed_out():
    with pytest.warns(RuleWarning, match="did you mean embargoed"):
        verifier("embargoed(o1). held(?O) <- embargod(?O).")


def test_to_rule_one_value_out_fills_no_gap():
    text = """
        discount(?O, 10) <- order(?O) and gold(?O).
        neg discount(?O, 20) <- order(?O).
        mutex discount(?O, ?A) and discount(?O, ?B).
    """
    assert verifier(text, report=ignore).gaps("discount").status == "refuted"
