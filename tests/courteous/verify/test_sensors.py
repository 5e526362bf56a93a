"""A sensor may answer anything, unless its rows are given."""

import pytest

import courteous
from courteous.verify import Verifier

SHIPPING = """
    input order(id, item).
    sensor stock(item, level: number) given item.
    ship(?O) <- order(?O, ?Item) and stock(?Item, ?Level) and ?Level > 0.
    neg ship(?O) <- order(?O, ?Item) and stock(?Item, ?Level) and ?Level <= 0.
    unlisted(?O) <- order(?O, ?Item) and naf stock(?Item, ?).
"""
RULES = courteous.parse(SHIPPING)


def test_a_sensor_may_give_several_rows_unless_it_has_a_key():
    rows = {"order": [], "stock": []}
    for fact in Verifier(RULES, keys="order(id)").conflicts().witness.facts:
        rows[fact.predicate.name].append(fact.args)
    sensors = {"stock": lambda item: [level for name, level in rows["stock"] if name == item]}
    assert RULES.run({"order": rows["order"]}, sensors=sensors).conflicts
    assert Verifier(RULES, keys=["order(id)", "stock(item)"]).conflicts()


def test_an_assumption_narrows_what_a_sensor_answers():
    assert Verifier(RULES).never("neg ship(?)").status == "refuted"
    assert Verifier(RULES, assume="order(?, ?Item) and stock(?Item, ?Level) implies ?Level > 0").never("neg ship(?)")


@pytest.mark.parametrize("stock", [{"stock": [("pen", 0)]}, courteous.parse("stock(pen, 0).")])
def test_given_facts_fix_a_sensor(stock):
    assert Verifier(RULES, stock).never("ship(?)")
    assert Verifier(RULES, stock).never("neg ship(?)").status == "refuted"


def test_a_stand_in_among_the_rules_promises_nothing():
    rules = courteous.parse(SHIPPING + "stock(pen, 3).")
    assert rules.run({"order": [("o1", "pen")]}, sensors={"stock": lambda item: None})["unlisted"]
    assert Verifier(rules, keys="order(id)").never("order(?O, pen) and unlisted(?O)").status == "refuted"


def test_two_versions_get_the_same_answers():
    assert Verifier(RULES).equivalent(courteous.parse(SHIPPING.replace("?Level > 0", "0 < 2 * ?Level")))
    assert Verifier(RULES).equivalent(courteous.parse(SHIPPING.replace("> 0", ">= 1"))).status == "refuted"
