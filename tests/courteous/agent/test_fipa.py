"""FIPA's acts and protocols."""

import pytest

import courteous
from courteous.acl import AgentId, Message, read_message, write_message
from courteous.acl.message import ACML_ACTS, ENCODINGS
from tests.courteous.agent.support import BOOKSTORE, ORDERS, Talk, gist

PAST = "20010101T000000000Z"
DOUBTS = "wins(a) <- naf wins(b). wins(b) <- naf wins(a). <x> ok(c). <y> neg ok(c). ok(d)."
INSERT = '(action courteous (insert :content "(seen a)"))'


@pytest.fixture
def shop():
    return Talk(BOOKSTORE.read_text(), ORDERS, open=["order"], terms=["discount", "toPay"], admins=["root"])


def sl(talk, act, content="", sender="ann", **parameters):
    return talk(act, content, sender, language="fipa-sl", **parameters)


FITTING = {
    "query-if": ("((discount o3 10))", ["inform"]),
    "inform-if": ("((discount o3 10))", ["inform"]),
    "query-ref": ("((iota ?p (discount o3 ?p)))", ["inform"]),
    "inform-ref": ("((iota ?p (discount o3 ?p)))", ["inform"]),
    "subscribe": ("((all ?p (discount o3 ?p)))", ["agree", "inform"]),
    "request": (f"({INSERT})", ["inform"]),
    "request-when": (f"({INSERT} (discount o3 10))", ["agree", "inform"]),
    "request-whenever": (f"({INSERT} (discount o3 99))", ["agree"]),
    "cfp": ("((order o9 ann 300 1 no))", ["propose"]),
    "propose": ("((discount o9 50))", ["reject-proposal"]),
    "accept-proposal": ("((discount o9 50))", ["failure"]),
    "cancel": ("((p a))", ["failure"]),
    "disconfirm": ("((p a))", ["refuse"]),
    **dict.fromkeys("inform confirm agree refuse failure not-understood reject-proposal".split(), ("((p a))", [])),
}


@pytest.mark.parametrize("act", sorted(ACML_ACTS))
def test_every_act_gets_a_fitting_answer(shop, act):
    content, expected = FITTING[act]
    message = Message(act, content, AgentId("ann"), language="fipa-sl", reply_with="r", conversation_id="c")
    sent = shop.exchange.send(write_message(message, "acml"))
    assert [each.act for each in sent] == expected
    assert all((each.encoding, each.in_reply_to, each.conversation_id) == ("acml", "r", "c") for each in sent)


@pytest.mark.parametrize(
    "language, question, answer",
    [
        ("kif", "(discount o3 ?p)", "(discount o3 10)"),
        ("clp", "discount(o3, ?P)", "discount(o3, 10)."),
        ("fipa-sl", "((any ?p (discount o3 ?p)))", "((= (any ?p (discount o3 ?p)) 10))"),
        ("fipa-sl", "((all ?o (discount ?o 0)))", "((= (all ?o (discount ?o 0)) (set o1 o4)))"),
        ("", "discount(o2, ?P)", "discount(o2, 5)."),
    ],
)
@pytest.mark.parametrize("encoding", [each for each in ENCODINGS if each not in ("kqml", "fipa97")])
def test_the_answer_is_in_the_language_and_encoding_of_the_question(shop, encoding, language, question, answer):
    message = Message("query-ref", question, AgentId("ann"), language=language, encoding=encoding)
    sent = read_message(str(shop.exchange.send(str(message))))
    assert (sent.act, sent.content, sent.language, sent.encoding) == ("inform", answer, language, encoding)


def test_content_in_brml(shop):
    shop("inform", courteous.parse("order(o9, ann, 300, 1, no).").convert("brml"), language="brml")
    shop("query-ref", courteous.parse("discount(o9, ?P).").convert("brml"), language="brml")
    assert courteous.parse(shop.sent[0].content, "brml").convert("clp") == "discount(o9, 10).\n"


def test_every_engine_gives_the_same_replies(engine):
    messages = """
        (inform :sender ann :language clp :content "order(o9, ann, ?T, 1, no) <- basket(?T). basket(250.10).")
        (query-ref :sender ann :language clp :content "toPay(o9, ?Sum)")
        (query-if :sender bob :language fipa-sl :content "((discount o9 10))")
        (ask-all :sender bob :content (discount ?o 0) :aspect ?o)"""
    sent = courteous.load(BOOKSTORE).reply(messages, ORDERS, open="order", engine=engine)
    assert [*map(gist, sent)] == [
        "inform toPay(o9, 225.09).",
        "inform ((not (discount o9 10)))",
        "reply (listof o1 o4)",
    ]


@pytest.mark.parametrize(
    "act, content, reason",
    [
        ("query-if", "wins(a)", "undefined"),
        ("query-if", "naf wins(a)", "undefined"),
        ("query-ref", "wins(?X)", "undefined"),
        ("query-if", "ok(c)", "no priority settles"),
        ("query-if", "neg ok(c)", "no priority settles"),
        ("query-if", "naf ok(c)", "no priority settles"),
        ("query-ref", "ok(?X)", "no priority settles"),
    ],
)
def test_what_is_not_settled_is_a_failure(act, content, reason):
    (answer,) = Talk(DOUBTS).clp(act, content)
    assert answer.startswith("failure") and reason in answer


def test_doubt_about_one_literal_spares_the_others():
    assert Talk(DOUBTS).clp("query-if", "ok(d)") == ["inform ok(d)."]
    assert Talk(DOUBTS).clp("ask-if", "ok(c)")[0].startswith("error no priority")


def test_iota_needs_exactly_one_answer(shop):
    assert "2 things fit" in sl(shop, "query-ref", "((iota ?o (discount ?o 0)))")[0]
    assert "nothing fits" in sl(shop, "query-ref", "((iota ?o (discount ?o 77)))")[0]


@pytest.mark.parametrize("rules", ["cpu(a, 'Pentium II'). cpu(b, arm).", 'cpu(a, "Pentium II"). cpu(b, "arm").'])
@pytest.mark.parametrize("stored", [False, True])
def test_text_in_sl_matches_symbols_and_strings(rules, stored):
    talk = Talk("" if stored else rules)
    if stored:
        talk.clp("insert", rules)
    assert sl(talk, "query-ref", '((all ?x (cpu ?x "Pentium II")))')[0].endswith("(set a)))")
    assert sl(talk, "query-ref", "((all ?x (and (cpu ?x ?c) (= ?c arm))))")[0].endswith("(set b)))")


@pytest.mark.parametrize(
    "text",
    [
        '(query-if :sender ann :content "(p" :language kif)',
        '(query-if :sender ann :content "p" :language cobol)',
        "(query-if :sender ann)",
        "(query-if :sender ann :content)",
        '(query-if :sender ann :content "p" :reply-by soon)',
        '(inform :sender ann :language clp :content "p(?X) <- q.")',
        "<message><messagetype>query-if</messagetype><oops/></message>",
        "hello",
    ],
)
def test_a_malformed_message_is_not_understood(shop, text):
    sent = shop.exchange.send(text + "\n(ask-if :content (discount o3 10))")
    assert [message.act for message in sent] == ["not-understood", "reply"]


def test_an_inform_holds_for_its_sender_until_it_is_disconfirmed(shop):
    assert shop.clp("inform", "order(o9, ann, 300, 1, no)") == []
    assert shop.holds("discount(o9, 10)") and not shop.holds("discount(o9, 10)", "bob")
    assert shop.clp("disconfirm", "order(o9, ann, 300, 1, no)") == []
    assert not shop.holds("discount(o9, 10)")


def test_the_reason_is_attached_on_request():
    talk = Talk(BOOKSTORE.read_text(), ORDERS, explain=True)
    talk.clp("query-if", "discount(o4, 10)")
    assert "<late>" in talk.sent[0].extras["reason"]
    (quiet,) = courteous.load(BOOKSTORE).reply("(ask-if :content (discount o4 10))", ORDERS)
    assert "reason" not in quiet.extras


def test_a_reply_goes_to_reply_to(shop):
    shop("register", sender="bob")
    sl(shop, "query-if", "((discount o3 10))", reply_to="bob")
    assert shop.sent[0].receivers == (AgentId("bob"),)


def test_the_contract_net(shop):
    call = "order(o9, ann, ?Total, 1, no) <- ?Total = sum(?P for item(?, ?P)). item(a, 200). item(b, 100)."
    terms = "discount(o9, 10). toPay(o9, 270)."
    shop("subscribe", "(toPay ?o ?sum)", "root")
    shop("subscribe", "(toPay ?o ?sum)", "rival")
    assert shop.clp("cfp", call, conversation_id="c") == [f"propose {terms}"]
    assert not shop.holds("discount(o9, 10)")
    assert shop("accept-proposal", sender="bob", conversation_id="c")[0].startswith("failure")
    assert shop.clp("accept-proposal", terms, conversation_id="c") == [f"inform {terms}", "tell (toPay o9 270)"]
    assert shop.clp("accept-proposal", terms, conversation_id="c")[0].startswith("failure")


def test_only_the_proposed_terms_can_be_accepted(shop):
    shop.clp("cfp", "order(o9, ann, 300, 1, no)")
    assert shop.clp("accept-proposal", "discount(o9, 90)")[0].startswith("failure")
    shop.clp("insert", "<late> discount(o9, 0).", "root")
    assert "have changed" in shop.clp("accept-proposal", "")[0]


def test_a_counter_proposal(shop):
    shop.clp("cfp", "order(o9, ann, 300, 1, no)")
    assert shop.clp("propose", "discount(o9, 15)")[0].startswith("reject-proposal")
    assert shop.clp("propose", "discount(o9, 10)") == ["accept-proposal discount(o9, 10). toPay(o9, 270)."]


@pytest.mark.parametrize("act", ["reject-proposal", "cancel"])
def test_a_proposal_can_be_let_go(shop, act):
    shop.clp("cfp", "order(o9, ann, 300, 1, no)", conversation_id="c")
    shop(act, conversation_id="c")
    assert "no open proposal" in shop("accept-proposal", conversation_id="c")[0]


def test_a_call_is_refused(shop):
    assert "no terms" in shop.clp("cfp", "hello(ann)")[0]
    assert shop.clp("cfp", "discount(o9, 90)")[0].startswith("refuse")
    assert "--term" in Talk("p.").clp("cfp", "q")[0]


def test_a_subscription_gives_the_whole_answer_until_it_is_cancelled():
    talk, question = Talk(), "(all ?x (p ?x))"
    assert sl(talk, "subscribe", f"({question})", conversation_id="s") == ["agree", f"inform ((= {question} (set)))"]
    assert talk("insert", "(and (p 1) (p 2))", "bob") == [f"inform ((= {question} (set 1 2)))"]
    assert talk("insert", "(q 1)", "bob") == []
    assert sl(talk, "cancel", sender="bob", conversation_id="s")[0].startswith("failure")
    assert sl(talk, "cancel", conversation_id="s")[0].startswith("inform ((done")
    assert talk("insert", "(p 3)", "bob") == []


@pytest.mark.parametrize("act, times", [("request-when", 1), ("request-whenever", 2)])
def test_an_action_is_done_when_its_condition_comes_to_hold(act, times):
    talk = Talk()
    assert sl(talk, act, '((action courteous (query-ref :content "((all ?x (low ?x)))")) (low ?y))') == ["agree"]
    sent = [answer for change in ("insert", "delete", "insert") for answer in talk(change, "(low ink)", "bob")]
    assert sent == ["inform ((= (all ?x (low ?x)) (set ink)))"] * times


def test_actions_that_set_each_other_off_are_stopped():
    talk = Talk()
    sl(talk, "request-whenever", '((delete :content "((on a))") (on a))', "bob")
    sent = sl(talk, "request-whenever", '((insert :content "((on a))") (not (on a)))')
    assert any("keeps setting itself off" in answer for answer in sent)


def test_nothing_is_promised_after_reply_by(shop):
    assert "has passed" in shop.clp("cfp", "order(o9, ann, 300, 1, no)", reply_by=PAST)[0]
    assert "has passed" in shop("insert", "(p a)", reply_by=PAST)[0]
    assert not shop.holds("p(a)")


def test_reply_by_shortens_the_time_limit():
    talk = Talk("n(0). n(?X + 1) <- n(?X).")
    assert "time limit" in talk.clp("query-ref", "n(?X)", reply_by="+00000000T000000200")[0]
