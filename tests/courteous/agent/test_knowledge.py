"""Changing the knowledge, and following it."""

import pytest

import courteous
from courteous.agent import Bounds, Exchange, Policy
from courteous.agent.files import Files
from courteous.settings import Settings
from tests.courteous.agent.support import Talk


def test_a_derived_relation_is_told_and_untold():
    talk = Talk()
    talk.clp("insert", "<birds> flies(?X) <- bird(?X).")
    assert talk("subscribe", "(flies ?x)", "max", reply_with="s") == ["reply true"]
    assert talk("insert", "(and (bird pip) (bird tux) (penguin tux))") == ["tell (flies pip)", "tell (flies tux)"]
    exception = "<penguins> neg flies(?X) <- penguin(?X). priority penguins > birds."
    assert talk.clp("insert", exception) == ["untell (flies tux)"]
    assert talk.clp("delete", exception) == ["tell (flies tux)"]
    assert talk("delete", "(bird ?any)") == ["untell (flies pip)", "untell (flies tux)"]


def test_a_subscription_that_is_repeated_is_one():
    talk = Talk()
    for _ in range(2):
        assert talk("subscribe", "(p ?x)", "max", reply_with="s") == ["reply true"]
    assert talk("tell", "(p 1)") == ["tell (p 1)"]


def test_an_inform_is_not_routed_to_others():
    talk = Talk()
    talk("subscribe", "(p ?x)", "max")
    talk("subscribe", "(stream-about :content a)", "max")
    assert talk.clp("inform", "p(a)") == []


def test_ontologies_are_apart():
    talk = Talk()
    talk("subscribe", "(p ?x)", "max", ontology="a")
    assert talk("insert", "(p 1)", ontology="b") == []
    assert talk("insert", "(p 2)", ontology="a") == ["tell (p 2)"]
    assert [talk.holds("p(1)", ontology=name) for name in ("a", "b", "")] == [False, True, False]


@pytest.mark.parametrize(
    "act, content", [("insert", "p(2). q(?X)."), ("insert", "p(2). q(1 / 0)."), ("delete", "p(1). p(3).")]
)
def test_a_message_applies_whole_or_not_at_all(act, content):
    talk = Talk()
    talk("insert", "(p 1)")
    assert talk.clp(act, content)[0].startswith(("error", "sorry"))
    assert talk("ask-all", "(p ?x)") == ["reply (listof (p 1))"]


def test_a_misspelt_relation_gets_a_hint():
    talk = Talk("discount(a).")
    talk("ask-if", "(discont a)")
    assert "did you mean discount" in talk.sent[0].extras["comment"]


def test_a_named_agent_answers_only_to_its_name():
    talk = Talk("p.", name="shop")
    assert talk("ask-if", "p", receiver="shop") == ["reply true"]
    assert talk("ask-if", "p", receiver="other") == ["error no agent named other is connected"]


@pytest.mark.parametrize(
    "bound, act, contents",
    [
        ("facts", "insert", ["(p 1)", "(p 2)", "(p 3)"]),
        ("statements", "insert", ["(p 1)", "(q 1)", "(r 1)"]),
        (
            "statements",
            "tell",
            ["(p 1)", "(p 1) (p 2) (p 3)", "(defrelation a ()) (defrelation b ()) (defrelation c ())"],
        ),
        ("subscriptions", "subscribe", ["(p 1)", "(p 2)", "(p 3)"]),
        ("subscriptions_each", "subscribe", ["(p 1)", "(p 2)", "(p 3)"]),
        ("answers", "ask-all", ["(item ?x (listof 1))", "(item ?x (listof 1 2))", "(item ?x (listof 1 2 3))"]),
    ],
)
def test_bounds(bound, act, contents):
    talk, options = Talk(), Settings()
    talk.exchange = Exchange(
        {"": Files(courteous.parse(""), None, options)}, Policy(bounds=Bounds(**{bound: 2})), options
    )
    assert [talk(act, each, reply_with=each)[0].startswith("reply") for each in contents] == [True, True, False]


@pytest.mark.parametrize("act", ["ask-one", "ask-if"])
def test_the_shortcut_agrees_with_the_general_way(act):
    talk = Talk("""p(a, 1.5). p(7, "x"). p(b, b). p(c, 'Ann Lee'). p(c, [1]). p(true, 2). p(d, 1). neg p(d, 1).
        p(e, 1) <- naf p(e, 1). p(5, five).""")
    talk("insert", "(defobject five := 5)")
    contents = [f"(p {first} {second})" for first in "a 7 c true d e five z ?x".split() for second in ("?x", "?y", "1")]
    for content in [*contents, "(q a)", "(positive 1)", "(not a)", "(and a b)"] * 2:
        general = talk(act, content + " "), talk.sent[0].extras
        assert (talk(act, content), talk.sent[0].extras) == general
