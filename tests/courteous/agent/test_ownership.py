"""What a sender may and may not do to the operator's rules."""

import pytest

from courteous import InputError
from tests.courteous.agent.support import Talk

RULES = """
input spent(who, amount: number).
late(me). customer(me). customer(you). tier(me, basic).
<loyal> discount(?C, 5) <- customer(?C) and naf late(?C).
<gold> discount(?C, 10) <- tier(?C, gold).
<big> discount(?C, 8) <- spent(?C, ?A) and ?A > 100.
mutex discount(?C, ?A) and discount(?C, ?B).
mutex tier(?C, ?A) and tier(?C, ?B).
priority gold > big > loyal.
"""
ACTS = ["inform", "confirm", "insert", "cfp", "achieve"]


def seller(*opened, **options):
    return Talk(RULES, open=["spent", *opened], terms=["discount"], **options)


@pytest.mark.parametrize("act", [*ACTS, "tell", "untell", "delete"])
@pytest.mark.parametrize("content", ["neg late(me)", "late(you)", "discount(me, 50)", "harmless(a). tier(me, gold)."])
def test_our_predicates_are_closed(act, content):
    talk = seller()
    (answer,) = talk.clp(act, content)
    assert answer.startswith(("refuse", "sorry")) and "--open" in answer
    assert not talk.holds("discount(me, ?)") and talk.holds("discount(you, 5)") and not talk.holds("harmless(a)")


@pytest.mark.parametrize("act", ACTS)
@pytest.mark.parametrize(
    "content",
    [
        "overrides(loyal, gold)",
        "priority mine > gold",
        "mutex late(?C) and mine(?C)",
        "mutex spent(?C, 1) and spent(?C, 2)",
        "mine(a) and discount(me, 9) <- customer(me)",
        "overrides(emptyLabel, emptyLabel)",
        "spent(me, lots)",
        "spent(me)",
        "'ours: late'(you)",
        "sensor late(who)",
    ],
)
def test_what_no_sender_may_say(act, content):
    assert seller("late").clp(act, content)[0].startswith(("refuse", "sorry"))


@pytest.mark.parametrize("act", ["inform", "insert"])
@pytest.mark.parametrize(
    "content",
    [
        "neg late(me)",
        "<mine> neg late(me). overrides(mine, emptyLabel).",
        "<gold> neg late(me). overrides(gold, emptyLabel).",
        "<l(1)> neg late(me). overrides(?A, ?B) <- rank(?A, ?B). rank(l(1), emptyLabel).",
        "tier(me, gold)",
        "<top> tier(me, gold) <- customer(me). priority top > emptyLabel.",
    ],
)
def test_our_candidates_refute_the_senders(act, content):
    talk = seller("late", "tier")
    assert talk.clp(act, content) == []
    assert talk.holds("late(me) and tier(me, basic)") and not talk.holds("discount(me, ?)")


def test_an_open_predicate_holds_where_we_are_silent():
    talk = seller("tier")
    talk.clp("inform", "<a> tier(you, gold). <b> tier(you, tin). priority a > b.", "you")
    assert talk.holds("discount(you, 10)", "you")


def test_a_proposal_has_only_the_buyers_terms():
    assert seller().clp("cfp", "spent(me, 500)") == ["propose discount(me, 8)."]
    assert seller().clp("cfp", "spent(me, 5)")[0].startswith("refuse")


def test_labels_are_private():
    talk = Talk()
    talk.clp("insert", "<a> p. <b> neg p. priority a > b.")
    assert "another agent's label" in talk.clp("insert", "priority b > a.", "bob")[0]
    assert talk.clp("insert", "<a> q. <b> neg q. priority b > a.", "bob") == []
    assert talk.holds("p and neg q", "bob")


@pytest.mark.parametrize("content", ["(defobject gold := basic)", "(defrelation late (?x) := false)"])
def test_our_names_cannot_be_defined(content):
    assert seller("late")("insert", content)[0].startswith("sorry")


def test_a_definition_does_not_change_what_others_ask_of_us():
    talk = seller()
    talk.clp("insert", "spent(zoe, 500)")
    talk("insert", "(defobject newcomer := zoe)", "bob")
    assert not talk.holds("discount(newcomer, 8)")


def test_a_senders_member_is_its_own():
    talk = Talk("ok(?X) <- member(?X, [a]).")
    talk.clp("insert", "member(b, [a])")
    assert talk.holds("member(b, [a])") and not talk.holds("ok(b)") and not talk.holds("member(b, [a])", "bob")


def test_a_senders_endless_or_failing_rule_harms_no_other_question():
    talk = seller(timeout=5)
    assert talk.clp("insert", "n(0). n(?X + 1) <- n(?X). bad(1 / ?X) <- n(?X).", "bob") == []
    assert talk.holds("discount(you, 5)")


def test_an_admin_may_change_rules_and_priorities():
    talk = seller(admins=["root"])
    change = "<sale> discount(?C, 20) <- customer(?C). priority sale > loyal."
    assert talk.clp("insert", change, "root") == []
    assert talk.holds("discount(you, 20)")
    assert talk.clp("delete", change)[0].startswith("sorry")
    assert talk.clp("delete", change.replace("?C", "?Other"), "root") == []
    assert talk.holds("discount(you, 5)")


def test_what_an_admin_ties_to_our_rules_is_ours():
    talk = seller(admins=["root"])
    talk.clp("insert", "friend(me)")
    talk.clp("insert", "<gold> discount(?C, 30) <- friend(?C).", "root")
    assert not talk.holds("discount(me, 30)")


def test_an_input_that_nobody_can_supply_is_an_error():
    assert "spent/2 is not supplied" in Talk(RULES).clp("query-if", "discount(you, 5)")[0]


@pytest.mark.parametrize("name, problem", [("lates", "did you mean late"), ("overrides", "never rank")])
def test_a_wrong_open_predicate(name, problem):
    with pytest.raises(InputError, match=problem):
        seller(name)
