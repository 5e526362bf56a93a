"""The checks on courteous rulesets, through the API."""

from fractions import Fraction
from pathlib import Path

import pytest

import courteous
from courteous import InputError, RuleWarning
from courteous.settings import ignore
from courteous.verify import Verifier

SAMPLES = Path(__file__).parents[3] / "samples"
PRICING = """
    input order(id, tier, total: number).
    input late(order).
    <gold> discount(?O, 10) <- order(?O, gold, ?).
    <big>  discount(?O, 7)  <- order(?O, ?, ?T) and ?T >= 1000.
    <late> discount(?O, 0)  <- order(?O, ?, ?) and late(?O).
    mutex discount(?O, ?A) and discount(?O, ?B).
"""
RANKED = PRICING + "priority late > gold > big."


def verifier(text, facts=None, **options):
    return Verifier(courteous.parse(text), facts, **options)


def sample(name, **options):
    return Verifier(courteous.load(SAMPLES / name), **options)


def run_on(text, verdict, **options):
    """The witness as a user would use it: saved, read again, and run on another engine."""
    assert verdict.status == "refuted"
    return courteous.parse(text).run(courteous.parse(str(verdict.witness)), engine="clingo", report=ignore, **options)


def test_a_conflict_is_found_with_one_row_and_names_its_rules():
    text = PRICING + "priority late > gold. priority late > big."
    verdict = verifier(text).conflicts()
    assert [*map(str, verdict.witness.facts)] == ["order(order1, gold, 1000)"]
    assert "<big>" in verdict.details[1]
    assert "<gold>" in verdict.details[1]
    assert len(run_on(text, verdict).conflicts) == 1
    assert not verdict


def test_ranked_rules_have_no_conflict():
    assert verifier(RANKED).conflicts()


def test_disjoint_bands_conflict_only_without_a_key():
    bands = """
        input order(id, total: number).
        fee(?O, 5) <- order(?O, ?T) and ?T < 100.
        fee(?O, 0) <- order(?O, ?T) and ?T >= 100.
        mutex fee(?O, ?A) and fee(?O, ?B).
    """
    assert "order(id)" in verifier(bands).conflicts().hint
    assert verifier(bands, keys="order(id)").conflicts()
    assert verifier(bands, keys="order(1)").conflicts()
    touching = verifier(bands.replace("< 100", "<= 100"), keys="order(id)").conflicts()
    assert touching.witness.facts[0].args == ("order1", 100)


def test_a_witness_may_need_a_fraction():
    verdict = verifier(RANKED).never("order(?, ?, ?T) and 3 * ?T = 1")
    assert verdict.witness.facts[0].args[2] == Fraction(1, 3)
    assert run_on(RANKED, verdict, all=True)["order"][0][2] == Fraction(1, 3)


def test_properties():
    check = verifier(RANKED)
    assert check.never("late(?O) and discount(?O, ?P) and ?P > 5")
    assert check.always("order(?O, gold, ?) implies discount(?O, 10) or late(?O)")
    verdict = check.always("order(?O, gold, ?) implies discount(?O, 10)")
    assert run_on(RANKED, verdict)["discount"] == [("order1", 0)]


def test_gaps():
    assert not run_on(RANKED, verifier(RANKED).gaps("discount"))["discount"]
    assert verifier(RANKED, assume="order(?, ?, ?T) implies ?T >= 1000").gaps("discount")
    assert sample("bookstore/discounts.clp").gaps("toPay")


def test_dead_rules():
    extra = """
        <odd> discount(?O, 1) <- order(?O, ?, ?T) and ?T < 5 and 2 * ?T > 10.
        <weak> discount(?O, 3) <- order(?O, gold, ?T) and ?T > 50.
        priority late > gold > weak.
    """
    verdict = verifier(RANKED + extra).dead_rules()
    assert verdict.status == "refuted"
    assert [line.partition(" ")[2] for line in verdict.details] == ["<odd> can never fire", "<weak> can never win"]


def test_a_conflict_names_only_the_rules_that_tie():
    base = "<base> discount(?O, ?T / 500) <- order(?O, ?, ?T). priority late > gold > base. priority late > big > base."
    verdict = verifier(PRICING + base, keys="order(id)").conflicts()
    assert "ties with" in verdict.details[1]
    assert "does not give it" not in verdict.details[1]


def test_ages_and_months():
    check = verifier("input person(born: date, on: date). adult <- person(?B, ?D) and yearsBetween(?B, ?D) >= 18.")
    assert check.always("adult implies person(?B, ?D) and monthsBetween(?B, ?D) >= 216")
    assert check.never("person(?, ?D) and ?D < makeDate(yearOf(?D), 1, 1)")
    (person,) = check.never("adult").witness.facts
    assert person.args[1].year - person.args[0].year >= 18


def test_errors():
    text = "input line(total: number, units: number). each(?T / ?N) <- line(?T, ?N)."
    verdict = verifier(text).errors()
    with pytest.raises(InputError, match="division by zero"):
        run_on(text, verdict)
    assert verifier(text, assume="line(?, ?N) implies ?N > 0").errors()


def test_a_claim_that_cannot_be_computed_is_not_proved():
    verdict = verifier("input item(size). big <- item(big).").never("item(?S) and ?S > 3 and ?S < 2")
    assert verdict.status == "refuted"
    assert "declare its type" in verdict.hint


def test_equivalence():
    by_hand = """
        input order(id, tier, total: number).
        input late(order).
        discount(?O, 0) <- order(?O, ?, ?) and late(?O).
        discount(?O, 10) <- order(?O, gold, ?) and naf late(?O).
        discount(?O, 7) <- order(?O, ?Tier, ?T) and ?T / 10 >= 100 and ?Tier != gold and naf late(?O).
    """
    check = verifier(RANKED, keys="order(id)")
    assert check.equivalent(courteous.parse(by_hand))
    changed = by_hand.replace(">= 100", "> 100")
    verdict = check.equivalent(courteous.parse(changed))
    assert verdict.witness.facts[0].args[2] == 1000
    assert run_on(RANKED, verdict)["discount"] != run_on(changed, verdict)["discount"]


def test_a_difference_in_what_follows_from_an_agreed_predicate_is_found():
    pay = "pay(?O, round(?T * (100 - ?P) / 100, {})) <- order(?O, ?, ?T) and discount(?O, ?P)."
    check = verifier(RANKED + pay.format(2), keys="order(id)")
    reworded = RANKED.replace("?T >= 1000", "?T + 1 >= 1001")
    assert check.equivalent(courteous.parse(reworded + pay.format(2)))
    assert check.equivalent(courteous.parse(reworded + pay.format(1))).status == "refuted"
    assert check.equivalent(courteous.parse(reworded + pay.format(1)), show="discount")


def test_a_version_that_stops_differs_from_one_that_does_not():
    first = "input n(value: number). ok(?X) <- n(?X) and ?X != 0."
    verdict = verifier(first).equivalent(courteous.parse("ok(?X) <- n(?X) and ?X / ?X = 1."))
    assert verdict.details[0] == "only the second version stops:"


@pytest.mark.parametrize("name", ["bookstore/discounts", "refunds/refunds", "lead-times/lead-times", "access/access"])
def test_the_samples_mean_the_same_in_each_format(name):
    assert sample(f"{name}.brml").equivalent(courteous.load(SAMPLES / f"{name}.kif"))
    assert sample(f"{name}.clp").conflicts()
    assert sample(f"{name}.clp").dead_rules()


def test_files_of_two_formats_are_verified_together(tmp_path):
    (tmp_path / "staff.kif").write_text("(defrule staff (<= (discount ?O 20) (order ?O staff ? ? ?)))")
    rules = courteous.load(SAMPLES / "bookstore/discounts.brml", tmp_path / "staff.kif")
    assert Verifier(rules).conflicts().witness.facts[0].args[1] == "staff"


def test_a_larger_order_can_cost_less():
    cheaper = "order(?A, ?, ?S, ?Y, no) and order(?B, ?, ?T, ?Y, no) and ?S < ?T and toPay(?A, ?P) and toPay(?B, ?Q)"
    verdict = sample("bookstore/discounts.clp", keys="order(id)").never(f"{cheaper} and ?P > ?Q")
    low, high = sorted(fact.args[2] for fact in verdict.witness.facts)
    assert 0 < low < 250 <= high


def test_a_sum_of_any_number_of_rows():
    total = "total(?Sum) <- ?Sum = sum(round(?T * ?P / 100, 2) for order(?O, ?, ?T) and discount(?O, ?P))."
    check = verifier(RANKED + total, assume="order(?, ?, ?T) implies ?T > 0")
    assert check.never("total(?Sum) and ?Sum < 0")
    assert check.never("total(?Sum) and ?Sum > 1000").status == "refuted"


def test_signs_carry_through_products_rounding_and_nested_sums():
    positive = [
        "line(?, ?, ?, ?, ?Units, ?Price) implies ?Units > 0 and ?Price >= 0",
        "taxRate(?, ?, ?P) implies ?P >= 0",
    ]
    claim = "invoice(?, ?, ?Net, ?, ?Total, ?) and ?Total < ?Net"
    assert sample("invoicing/invoicing.clp", assume=positive).never(claim)
    assert sample("invoicing/invoicing.clp", assume=positive[0]).never(claim).status == "refuted"


def test_recursion():
    check = sample("access/access.clp", keys=["staff(name)", "document(id)"])
    assert check.never("staff(?U, ?, suspended) and mayRead(?U, ?)")
    verdict = check.never("staff(?U, payroll, ?) and document(?D, company, ?) and mayRead(?U, ?D)")
    assert len(verdict.witness.facts) == 2


def test_what_is_only_searched_is_unknown():
    text = "input seen(id). many <- count(?X for seen(?X)) > 6."
    verdict = verifier(text, bound=3).never("many")
    assert (verdict.status, bool(verdict)) == ("unknown", False)
    assert "up to 3 rows" in verdict.bound
    assert len(verifier(text, bound=7).never("many").witness.facts) == 7


def test_a_long_recursion_is_not_cut_short_into_a_proof():
    text = "input start(n: number). n(?X) <- start(?X). n(?X + 1) <- n(?X) and ?X < 50."
    assert verifier(text, assume="start(?X) implies ?X = 0", bound=2, timeout=5).never("n(40)").status != "proved"


def test_an_undefined_claim_is_not_proved():
    verdict = verifier("input move(from, to). wins(?X) <- move(?X, ?Y) and naf wins(?Y).").never(
        "move(?X, ?X) and wins(?X) and naf exists ?Y (move(?X, ?Y) and ?Y != ?X)"
    )
    assert "undefined" in verdict.details[0]


@pytest.mark.parametrize("late", [{"late": [("o1",)]}, courteous.parse("late(o1).")])
def test_given_facts_are_fixed(late):
    assert verifier(RANKED, late).never("discount(o2, 0)")
    assert verifier(RANKED, late).never("discount(o1, 0)").status == "refuted"


def test_a_specification_file(tmp_path):
    (tmp_path / "pricing.spec").write_text("""
        key order(id).
        assume order(?, ?Tier, ?) implies member(?Tier, [basic, gold]).
        generous(?O) <- discount(?O, ?P) and ?P > 5.
        never generous(?O) and late(?O).
        always generous(?O) implies order(?O, gold, ?).
    """)
    first, second = verifier(RANKED, spec=tmp_path / "pricing.spec").properties()
    assert first
    assert second.witness.facts[0].args == ("order1", "basic", 1000)


@pytest.mark.parametrize(
    ("options", "claim", "message"),
    [
        ({}, "never discont(?O, 7)", "did you mean discount"),
        ({}, "never discount(?O)", "they have discount/2"),
        ({}, "never neg late(?O)", "no predicate neg late/1"),
        ({}, "discount(?O, ?P) and ?P < 50", "every value or some value"),
        ({}, "never late(?O) and ?P > 1", r"nothing binds \?P"),
        ({"keys": "order(number)"}, "never late(?)", "its columns are id, tier, total"),
        ({"keys": "discount(1)"}, "never late(?)", "not an input"),
        ({"assume": ["late(o1)", "never late(?)"]}, "never late(?)", "no input meets all the assumptions"),
        ({"bound": 0}, "never late(?)", "at least 1"),
    ],
)
def test_mistakes_are_refused_rather_than_proved(options, claim, message):
    with pytest.raises(InputError, match=message):
        verifier(RANKED, **options).always(claim)


def test_assumptions_that_empty_a_table_are_pointed_out():
    with pytest.warns(RuleWarning, match="allow no row of order"):
        verifier(RANKED, assume="order(?, ?, ?T) implies ?T > 9 and ?T < 3")


def test_an_empty_specification_is_refused(tmp_path):
    (tmp_path / "a.spec").write_text("")
    with pytest.raises(InputError, match="this file is empty"):
        verifier(RANKED, spec=tmp_path / "a.spec")


def test_a_specification_may_not_change_the_rules(tmp_path):
    (tmp_path / "a.spec").write_text("discount(?O, 1) <- late(?O).")
    with pytest.raises(InputError, match="may not change"):
        verifier(RANKED, spec=tmp_path / "a.spec")
