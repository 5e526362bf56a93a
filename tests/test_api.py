import threading
import tracemalloc
from datetime import date
from decimal import Decimal
from fractions import Fraction

import pytest

import courteous
from courteous.backends import registry
from courteous.backends.protocol import Backend, Model, Status
from courteous.settings import ignore

PRICING = courteous.parse("""
input order(id, tier, total: number).
<gold> discount(?O, 10) <- order(?O, gold, ?).
<big> discount(?O, 8) <- order(?O, ?, ?T) and ?T >= 1000.
<late> discount(?O, 0) <- late(?O).
mutex discount(?O, ?A) and discount(?O, ?B).
overrides(gold, big).
""")
FACTS = {"order": [("o1", "gold", 1200), ("o2", "basic", 1000.0), ("o3", "gold", 5)], "late": [("o3",)]}


def test_run():
    found = PRICING.run(FACTS)
    assert found["discount"] == [("o1", 10), ("o2", 8)]
    assert "discount(o1, 10)" in found
    assert "discount(o1, 8)" not in found
    assert [str(conflict) for conflict in found.conflicts] == ["discount(o3, 0) against discount(o3, 10)"]
    with pytest.raises(KeyError, match="did you mean discount"):
        found["discont"]


def test_answers_are_python_values():
    rules = courteous.parse('v(1.0, 2.50, 1/3, 2027-01-31, a, "b", [1, "x"], f(a)).')
    assert rules.query("v(?A, ?B, ?C, ?D, ?E, ?F, ?G, ?H)") == [
        dict(
            zip(
                "ABCDEFGH",
                [1, Decimal("2.5"), Fraction(1, 3), date(2027, 1, 31), "a", "b", (1, "x"), ("f", "a")],
                strict=True,
            )
        )
    ]


def test_an_undefined_answer_is_falsy():
    rules = courteous.parse("allowed(ann) <- naf allowed(ann). allowed(bob).")
    assert not rules.query("allowed(ann)")
    assert rules.query("allowed(ann)").undefined == [{}]
    assert rules.query("allowed(bob)")


def test_likely_mistakes_are_warnings():
    with pytest.warns(courteous.RuleWarning, match="did you mean paid"):
        courteous.parse("paid(a). ok(?X) <- payd(?X).").run()


def test_prepared_calls_agree_with_queries():
    decide = PRICING.prepare("discount(?O, ?P)", report=ignore)
    assert decide(FACTS) == PRICING.query("discount(?O, ?P)", FACTS)
    assert decide(FACTS).conflicts
    assert not decide({"order": []})


def test_prepared_parameters_and_fixed_facts():
    decide = PRICING.prepare("discount(?O, ?P)", {"order": FACTS["order"]}, given=["O"], report=ignore)
    assert decide(O="o2") == [{"P": 8}]
    assert decide({"late": [("o9",)]}, O="o9") == [{"P": 0}]
    with pytest.raises(courteous.InputError, match="takes values for O"):
        decide(order="o2")


def test_a_prepared_call_reports_failures_and_keeps_to_its_limit():
    with pytest.raises(courteous.InputError, match="division by zero"):
        courteous.parse("u(1 / ?Q) <- q(?Q).").prepare("u(?U)")({"q": [(0,)]})
    count = courteous.parse("n(?X) <- start(?X). n(?X + 1) <- n(?X).").prepare("n(?X)", timeout=0.2)
    with pytest.raises(courteous.LimitError):
        count({"start": [(0,)]})
    assert not count({})


def test_prepared_calls_share_nothing():
    decide, wrong = PRICING.prepare("discount(?O, ?P)", report=ignore), []

    def work(name):
        for n in range(2000):
            if decide({"order": [(name, "basic", n)]}) != [{"O": name, "P": 8}] * (n >= 1000):
                wrong.append(n)

    threads = [threading.Thread(target=work, args=(f"o{n}",)) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not wrong


def test_prepared_calls_keep_nothing():
    decide = PRICING.prepare("discount(?O, ?P)", report=ignore)
    decide(FACTS)
    tracemalloc.start()
    for n in range(20_000):
        decide({"order": [(f"o{n}", "gold", n + 0.5)]})
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 500_000


class Forgetful(Backend):
    name = "forgetful"

    def status(self):
        return Status(True, "")

    def emit(self, program):
        raise courteous.UnsupportedError("no text")

    def run(self, program, limits):
        return Model(registry.backend("python").run(program, limits).true, {})


def test_compare_lists_each_difference():
    rules = courteous.parse("a <- naf a. b <- naf c. c <- naf b and d. d <- c.")
    assert rules.compare(engines=["python", "clingo"]).agree
    comparison = rules.compare(engines=["python", Forgetful()])
    assert not comparison.agree
    assert comparison.differences == {"a": {"python": "undefined", "forgetful": "false"}}


@pytest.mark.parametrize("use", [lambda rules: rules.prepare("ships(?O)"), lambda rules: rules.compile("python")])
@pytest.mark.parametrize("declaration", ["", "input order(id)."])
def test_a_misspelt_name_does_not_pass_for_an_input(use, declaration):
    rules = courteous.parse(f"{declaration} embargoed(o1). ships(?O) <- order(?O) and naf embargod(?O).")
    with pytest.warns(courteous.RuleWarning, match="did you mean embargoed") as warned:
        use(rules)
    assert len(warned) == 1


def test_membership_needs_a_known_literal():
    found = courteous.parse("<r> denied(ann).").run()
    assert ("denied(ann)" in found, "denied(bob)" in found, "neg denied(ann)" in found) == (True, False, False)
    with pytest.raises(KeyError, match="did you mean denied"):
        assert "denyed(ann)" not in found
    with pytest.raises(courteous.InputError, match="without variables"):
        assert "denied(?X)" not in found


def test_thousands_of_predicates():
    rules = courteous.parse("p0(a). " + "".join(f"p{n + 1}(?X) <- p{n}(?X). " for n in range(1500)))
    assert len(rules.run(engine="python")) == 1500
