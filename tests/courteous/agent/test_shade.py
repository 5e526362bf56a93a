"""The scenarios of the SHADE agent's manual, with other names and data."""

import pytest

from tests.courteous.agent.support import Talk


@pytest.fixture
def talk():
    talk = Talk(stream_end="sorry")
    for sentence in [
        "(defrelation edits (?x ?y))",
        "(defrelation edits (?x ?y))",
        "(defrelation credited (?x ?y) := (or (edits ?x ?y) (writes ?x ?y)))",
        "(and (writes w1 k) (writes w2 l) (writes w3 m))",
        "(and (edits j k) (edits k l) (edits l m))",
    ]:
        assert talk("insert", sentence, "jo", language="kif") == []
    return talk


def test_built_in_functions_are_evaluated(talk):
    term = "(if (item 8 (append (listof 4 5 6) (listof 7 8 9))) (intersection (setof 4 5 6) (setof 6 7 8)) nil)"
    talk("evaluate", term, "jo", receiver="db", language="kif", reply_with="e1")
    assert str(talk.sent) == "(reply :sender db :receiver jo :in-reply-to e1 :language kif :content (setof 6))\n"


def test_terms_are_evaluated_within_a_sentence(talk):
    assert talk("ask-if", "(item (first (listof 7 8)) (butlast (listof 5 7 9)))") == ["reply true"]
    assert talk("ask-if", "(item (last (listof 7 9)) (butlast (listof 5 7 9)))") == ["reply false"]


def test_a_quoted_sentence_can_be_true(talk):
    assert talk("ask-if", "(true (listof (quote >) (quote (length (listof 4 5 6))) (quote 2)))") == ["reply true"]


def test_an_object_is_evaluated_except_within_a_quotation(talk):
    assert talk("insert", "(defobject s := (setof 4 5 6))") == []
    assert talk("evaluate", "s") == ["reply (setof 4 5 6)"]
    assert talk("ask-if", "(= (quote (g s t)) (listof (quote g) (quote s) (quote t)))") == ["reply true"]
    assert talk("ask-if", "(= (quote (g s t)) (listof (quote g) (quote (setof 4 5 6)) (quote t)))") == ["reply false"]


@pytest.mark.parametrize("act", ["insert", "delete", "tell", "untell"])
def test_a_change_is_acknowledged_on_request(talk, act):
    assert talk(act, "(writes w1 k)", reply_with="r") == ["reply true"]


def test_a_defined_relation_cannot_be_changed(talk):
    assert talk("insert", "(credited x y)")[0].startswith("sorry credited/2 is completely defined")
    assert talk("delete", "(credited j k)")[0].startswith("sorry")


def test_a_stream_is_of_tells_or_with_an_aspect_of_replies(talk):
    told = ["tell (writes w1 k)", "tell (writes w2 l)", "tell (writes w3 m)", "sorry"]
    assert talk("stream-all", "(writes ?x ?y)", reply_with="s") == told
    assert {message.in_reply_to for message in talk.sent} == {"s"}
    assert talk("stream-all", "(writes ?x ?y)", aspect="?y") == ["reply k", "reply l", "reply m", "sorry"]
    assert Talk("p(a).")("stream-all", "(p ?x)") == ["tell (p a)", "eos"]


def test_an_aspect_shapes_the_answers(talk):
    pairs = "(listof j k) (listof k l) (listof l m)"
    assert talk("ask-all", "(edits ?x ?y)", aspect="(listof ?x ?y)") == [f"reply (listof {pairs})"]
    more = "(listof w1 k) (listof w2 l) (listof w3 m)"
    assert talk("ask-all", "(credited ?x ?y)", aspect="(listof ?x ?y)") == [f"reply (listof {pairs} {more})"]
    assert talk("ask-one", "(edits j ?y)", aspect="?y") == ["reply k"]
    assert talk("ask-one", "(edits m ?y)") == ["sorry"]


def test_all_about_an_object(talk):
    assert talk("stream-about", "k") == ["tell (edits j k)", "tell (edits k l)", "tell (writes w1 k)", "sorry"]
    assert talk("ask-about", "m") == ["reply (listof (edits l m) (writes w3 m))"]


def test_a_set_of_all(talk):
    both = "(setofall ?b (exists (?e ?w) (and (edits ?e ?b) (writes ?w ?b) (/= ?e ?w))))"
    assert talk("ask-all", f"(and (member ?x {both}) (item ?x (listof i j k l m n)))", aspect="?x") == [
        "reply (listof k l m)"
    ]


def test_each_quantifier_has_its_own_variable(talk):
    query = "(and (exists (?x) (edits ?x ?y)) (exists (?x) (writes ?x ?y)))"
    assert talk("ask-all", query, aspect="?y") == ["reply (listof k l m)"]


def test_a_function_is_stated_as_an_equation_and_asked_either_way(talk):
    assert talk("insert", "(= (pages k 2) 310)") == []
    assert talk("ask-one", "(= (pages k 2) ?n)", aspect="?n") == ["reply 310"]
    assert talk("ask-one", "(pages k 2 ?n)", aspect="?n") == ["reply 310"]
    assert talk("evaluate", "(+ 1 (pages k 2))") == ["reply 311"]
    assert talk("monitor", "(= (pages ?b ?e) ?n)", "max", aspect="(= (pages ?b ?e) ?n)", reply_with="m") == [
        "reply true"
    ]
    assert talk("tell", "(= (pages l 1) 90)") == ["tell (= (pages l 1) 90)"]


def test_routing_by_subject(talk):
    inner = "(stream-about :language kif :content zed)"
    talk("subscribe", inner, "max", receiver="db", language="kqml", reply_with="z")
    assert str(talk.sent) == "(reply :sender db :receiver max :in-reply-to z :language kif :content true)\n"
    talk("tell", "(and (writes zed a) (writes b zed) (writes c d))", "jo")
    assert str(talk.sent) == (
        "(tell :sender jo :receiver max :in-reply-to z :language kif :content (writes zed a))\n"
        "(tell :sender jo :receiver max :in-reply-to z :language kif :content (writes b zed))\n"
    )
    assert talk("ask-if", "(writes zed a)") == ["reply false"]
    assert talk("untell", "(writes zed a)", "jo") == ["untell (writes zed a)"]
    assert talk("insert", "(writes zed e)", "jo") == ["tell (writes zed e)"]
    assert talk("delete", "(writes zed e)", "jo") == ["untell (writes zed e)"]
    assert talk("deny", f"(subscribe :language kqml :content {inner})", "max", language="kqml") == []
    assert talk("tell", "(writes zed f)", "jo") == []


def test_routing_by_deduction(talk):
    content = "(and (writes ?x ?y) (exists (?z) (and (credited ?z ?y) (edits ?z ?y) (/= ?z ?x))))"
    assert talk("monitor", content, "max", aspect="(writes ?x ?y)", language="kif", reply_with="h") == ["reply true"]
    talk("tell", "(writes w3 m)", "jo")
    assert str(talk.sent) == "(tell :sender jo :receiver max :in-reply-to h :language kif :content (writes w3 m))\n"
    assert talk("tell", "(writes w9 m)", "jo") == ["tell (writes w9 m)"]
    assert talk("tell", "(and (writes l m) (writes w1 unedited))", "jo") == []


def test_an_unknown_relation_cannot_be_monitored(talk):
    talk("monitor", "(and (q ?x ?y) (= ?x ?y))", "max", aspect="(q ?x ?y)")
    assert [(message.act, message.receivers[0].name) for message in talk.sent] == [("sorry", "max")]


def test_deleting_an_open_definition_purges_its_facts(talk):
    assert talk("delete", "(defrelation edits (?x ?y))", "jo") == []
    assert talk("ask-all", "(edits ?x ?y)") == ["reply (listof)"]


@pytest.mark.parametrize("act, inner", [("achieve", "unregister"), ("unachieve", "register")])
def test_an_admin_can_remove_an_agent(act, inner):
    talk = Talk(admins=["root"])
    talk("subscribe", "(p ?x)", "max")
    assert "--admin" in talk(act, f"({inner} :name max)", language="kqml")[0]
    assert talk("tell", "(p 1)") == ["tell (p 1)"]
    assert talk(act, f"({inner} :name max)", "root", language="kqml", reply_with="r") == ["reply true"]
    assert talk("tell", "(p 2)") == []


@pytest.mark.parametrize("act", ["reply", "sorry", "error", "eos"])
def test_an_answer_gets_none(talk, act):
    assert talk(act, "true") == []


def test_a_message_for_another_agent_is_forwarded(talk):
    talk.exchange.send("(register :name max)")
    talk("ask-one", "(anything ?x)", "jo", receiver="max", reply_with="f")
    assert str(talk.sent) == "(ask-one :sender jo :receiver max :reply-with f :content (anything ?x))\n"
