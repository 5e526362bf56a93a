"""What one sender states must not spoil the others' questions."""

import pytest

from tests.courteous.agent.support import Talk

RULES = """
input item(id, price). input link(a, b).
cheap(?I) <- item(?I, ?P) and ?P < 5.
reaches(?A, ?B) <- link(?A, ?B).
"""


@pytest.fixture
def talk():
    return Talk(RULES, open=["item", "link"], timeout=2)


@pytest.mark.parametrize(
    "rules, problem",
    [
        ("item(a, 1). item(a, ?P + 1) <- item(a, ?P).", "without end"),
        ("item(a, ?N) <- n(?N). n(?N + 1) <- n(?N).", "without end"),
        ("link(f(?A), ?B) <- reaches(?A, ?B).", "without end"),
        ("item(a, 1 / ?N) <- zero(?N). zero(0).", "zero"),
        ("item(a, 1) <- relationHolds(?R, b) and named(?R).", "any relation"),
    ],
)
def test_a_shared_rule_that_could_stop_everyones_questions_is_refused(talk, rules, problem):
    (answer,) = talk.clp("insert", rules)
    assert answer.startswith("sorry everyone's questions") and problem in answer
    assert not talk.holds("cheap(a) or reaches(a, b)", "bo")


def test_a_cycle_cannot_be_closed_by_a_later_message(talk):
    assert talk.clp("insert", "item(a, ?N) <- n(?N). n(1).") == []
    assert "without end" in talk.clp("insert", "n(?N + 1) <- n(?N).", "bo")[0]
    assert talk.holds("cheap(a)", "cy")


def test_rules_that_end_or_do_not_reach_ours_are_taken(talk):
    assert talk.clp("insert", "link(?A, ?C) <- link(?A, ?B) and link(?B, ?C). link(a, b). link(b, c).") == []
    assert talk.clp("insert", "item(?I, ?P * 2) <- half(?I, ?P). half(ink, 2).") == []
    assert talk.clp("insert", "n(0). n(?X + 1) <- n(?X).") == []
    assert talk.clp("inform", "item(pen, ?P + 1) <- item(pen, ?P).") == []
    assert talk.holds("reaches(a, c) and cheap(ink)", "bo")


@pytest.mark.parametrize("act", ["insert", "inform", "tell"])
def test_text_is_refused_where_the_rules_compute(talk, act):
    assert "column price of item is a number, not lots" in talk.clp(act, "item(pen, 1). item(ink, lots).")[0]
    assert not talk.holds("cheap(pen)")


def test_a_subscriber_hears_what_it_missed_while_its_question_failed():
    talk = Talk()
    talk.clp("insert", "share(?X, 12 / ?N) <- parts(?X, ?N). parts(a, 1).")
    talk("subscribe", "(share ?x ?s)", "max")
    (error,) = talk.clp("insert", "parts(b, 0). parts(c, 2).")
    assert error.startswith("error") and "zero" in error
    assert talk.clp("delete", "parts(b, 0)") == ["tell (share c 6)"]


def test_one_bad_told_fact_does_not_hide_the_others():
    talk = Talk()
    talk("subscribe", "(and (parts ?x ?n) (> (/ 12 ?n) 1))", "max")
    error, told = talk.clp("tell", "parts(b, 0). parts(c, 2).")
    assert error.startswith("error") and "(parts c 2)" in told


@pytest.mark.parametrize("admins", [[], ["root"]])
def test_an_input_that_nobody_supplied_is_not_taken_as_empty(admins):
    talk = Talk("input banned(who). may(ann) <- naf banned(ann).", admins=admins)
    assert "banned/1 is not supplied" in talk.clp("ask-if", "may(ann)")[0]


@pytest.mark.parametrize("statement", ["banned(bo).", "banned(?X) <- thief(?X)."])
def test_an_admin_can_supply_an_input(statement):
    talk = Talk("input banned(who). may(ann) <- naf banned(ann).", admins=["root"])
    assert talk.clp("insert", statement, "root") == []
    assert talk.holds("may(ann)")
