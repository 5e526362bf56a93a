import re

import pytest

from courteous import InputError
from courteous.dialog import Manager, load_application
from tests.courteous.dialog.support import (
    ELIGIBILITY,
    FLAG,
    LOGON,
    NUMBER,
    ORDER,
    STEVE,
    TRADING,
    application,
    confirm,
    exchange,
    fields,
    gist,
    move,
    talk,
    template,
    trading,
    whole,
)

BUY = "buy company=IBM quantity=10 price=100"


def entries(act):
    return {each.tag: (each.text, each.get("origin")) for _, form in act.payloads for each in form}


def test_the_papers_conversation():
    manager, orders = trading()
    first, second, third, fourth = exchange(
        manager, *re.findall("<move.*?</move>", (TRADING / "moves.dmml").read_text(), re.S)
    )
    greeting, question = first.acts
    assert (greeting.summary, greeting.get("previousmoveid")) == ("Hello, Steve!", "a1")
    assert (question.summary, question.get("previousmoveid")) == ("At what price?", "r1")
    assert entries(question) == {
        "COMPANY": ("IBM", "user_specified"),
        "QUANTITY": ("100", "user_specified"),
        "ACCOUNT": ("12345", "system_inferred"),
    }
    assert gist(second) == ["info", "confirmation"]
    assert entries(second.acts[0])["PRICE"] == ("110.5", "system_specified")
    assert entries(third.acts[0])["QUANTITY"] == ("75", "user_specified")
    assert gist(fourth) == ["done", "task"]
    assert orders == [("12345", "IBM", 75, 110.5)]


def test_fields_without_their_form_as_in_the_paper():
    loose = '<xml schema="logon_schema"><NAME>Steve</NAME><PASSWORD>adroit</PASSWORD><ACCOUNT>12345</ACCOUNT></xml>'
    hello = '<assertion type="greet"><xml schema="assert_schema"><MESSAGE>Hi</MESSAGE></xml></assertion>'
    (reply,) = exchange(trading()[0], move(hello, f'<assertion type="info">{loose}</assertion>', ORDER))
    assert gist(reply) == ["greet", "confirmation"]


def test_fields_that_two_forms_have_are_not_guessed_at():
    (reply,) = exchange(
        trading()[0], move('<request><xml schema="stock_transactions"><COMPANY>IBM</COMPANY></xml></request>')
    )
    assert gist(reply) == ["invalid", "task"]


def test_an_interview_from_rules_and_a_profile_alone():
    app = load_application(ELIGIBILITY)
    assert "allowance 0" in talk(app, "claim", "no")[1]
    *_, result, corrected = talk(app, "claim", "yes", "Rented", "40", "no", "20,000", "3", "1000", "age=70")
    assert "income 20000, household 3, savings 1000, allowance 200" in result
    assert "allowance 350" in corrected


def test_an_answer_overrides_a_default_until_it_is_withdrawn():
    _, inferred, stated, withdrawn = talk(trading()[0], LOGON, BUY, "account=67890", "account=")
    assert "account 12345 (inferred)" in inferred
    assert "account 67890, price" in stated
    assert withdrawn == inferred


def test_an_answer_out_of_turn_is_kept():
    _, asked, again, last = talk(trading()[0], LOGON, "buy", "price=110 1/2", "IBM")
    assert asked.endswith("Which company?\n") and again.endswith("Which company?\n")
    assert "price 110.5" in last and last.endswith("How many shares?\n")


@pytest.mark.parametrize(
    "ending", [["no"], ["no", "yes"], ["cancel", "yes"], ["exit"], ["yes quantity=11"], ["why"], []]
)
def test_nothing_runs_unconfirmed(ending):
    manager, orders = trading()
    talk(manager, LOGON, BUY, *ending)
    assert orders == []


def test_an_order_is_placed_once_and_cannot_then_be_corrected():
    manager, orders = trading()
    replies = exchange(manager, move(STEVE, ORDER), move(confirm("cdm-r1")), move(confirm("cdm-r1")))
    assert [gist(reply)[0] for reply in replies[1:]] == ["done", "invalid"]
    assert talk(manager, LOGON, BUY, "yes", "quantity=5")[-1].startswith("No BUY request is open.")
    assert len(orders) == 2


def test_a_confirmation_of_an_earlier_offer_does_not_count():
    manager, orders = trading()
    correction = f"<response>{fields('BUY', QUANTITY=99)}</response>"
    *_, last = exchange(manager, move(STEVE, ORDER), move(correction), move(confirm("cdm-r1")))
    assert last.acts[0].summary == "That is not what you confirmed. Shall I go ahead?"
    assert orders == []


def test_a_confirmation_with_a_faulty_correction_does_not_count():
    manager, orders = trading()
    *_, last = exchange(manager, move(STEVE, ORDER), move(confirm("cdm-r1", fields("BUY", QUANTITY="few"))))
    assert (gist(last), orders) == (["invalid", "confirmation"], [])


def test_a_price_that_moves_must_be_confirmed_again():
    prices = {"IBM": 100}
    manager, orders = trading(sensors={"quote": prices.get})
    (offer,) = exchange(
        manager,
        move(
            STEVE,
            ORDER.replace("<PRICE>100</PRICE>", ""),
            "<request><PRICE_INFO><COMPANY>IBM</COMPANY></PRICE_INFO></request>",
        ),
    )
    prices["IBM"] = 101
    (again,) = exchange(manager, move(confirm("cdm-r1"), conversation=offer.get("conversation")))
    assert (gist(again), orders) == (["confirmation"], [])
    exchange(manager, move(confirm("cdm-r2"), conversation=offer.get("conversation")))
    assert orders == [("12345", "IBM", 10, 101)]


def test_a_refusal_can_be_corrected():
    manager, orders = trading()
    _, refused, offered, _ = talk(manager, LOGON, "buy company=IBM quantity=1000 price=100", "quantity=10", "yes")
    assert "That costs 100000, and the account holds 20000." in refused
    assert offered.endswith("Shall I go ahead? [yes, no]\n") and len(orders) == 1


def test_a_corrected_fact_reopens_the_task_that_it_decided():
    app = application("f_out(?A + 1) <- me_age(?A).", template("assertion", "ME", AGE=whole(0, 99), TOWN=""))
    *_, unrelated, corrected = talk(app, "f", "30", "town=Leeds", "age=40")
    assert unrelated.startswith("What would you like")
    assert corrected.startswith("f: out 41")


def test_a_failing_effector_is_reported_and_not_retried(caplog):
    calls = []
    app = load_application(TRADING, effectors={"placeOrder": lambda *order: calls.append(order) or 1 / 0})
    *_, failed, _ = talk(app, LOGON, BUY, "yes", "yes")
    assert failed.startswith("Sorry, placeOrder failed.")
    assert len(calls) == 1 and "trading.clp" in caplog.text


def test_a_failing_rule_leaves_the_conversation_usable():
    failed, corrected = talk(application("f_out(6 / ?X) <- f_x(?X).", X=NUMBER), "f x=0", "x=2")
    assert failed.startswith("Sorry, I cannot work that out.")
    assert corrected.startswith("f: x 2, out 3")


def test_rules_that_disagree_do_nothing():
    done = []
    rules = "effector go(n). f_out(1) <- f_x(true). f_out(2). go(1) <- f."
    app = application(rules, X=FLAG, options={"effectors": {"go": done.append}})
    assert "The rules disagree about this." in talk(app, "f x=yes", "yes")[0]
    assert done == []


def test_help_cancel_and_exit():
    _, _, helped, cancelled, nothing, ended, after = talk(
        trading()[0], LOGON, "buy", "help", "cancel", "cancel", "exit", "buy"
    )
    assert "buy company=... quantity=..." in helped and helped.endswith("Which company?\n")
    assert "password" not in helped
    assert [text.splitlines()[0] for text in (cancelled, nothing, ended, after)] == [
        "Cancelled buy.",
        "Nothing is open.",
        "Goodbye.",
        "This conversation has ended.",
    ]


def test_an_operator_gets_the_answers_so_far():
    assert talk(trading()[0], "operator")[0].startswith("Sorry, no operator is available.")
    handed = []
    manager, _ = trading(operator=handed.append)
    talk(manager, LOGON, "buy company=IBM", "operator")
    (last,) = handed
    assert entries(last.acts[0]).keys() == {"NAME", "ACCOUNT", "COMPANY"}
    assert len(manager) == 0


def test_a_remark_is_made_when_it_becomes_true():
    app = application(
        'say(warning, "Steep!") <- f_x(?X) and ?X > 5. f_out(?X + ?Y) <- f_x(?X) and f_y(?Y).', X=NUMBER, Y=NUMBER
    )
    assert ["Steep!" in text for text in talk(app, "f x=9", "x=8", "x=1", "x=7")] == [True, False, False, True]


def test_why_gives_the_rules_for_a_question_and_the_proof_of_an_outcome():
    app = load_application(ELIGIBILITY)
    _, asked, _, outcome = talk(app, "claim", "why", "no", "why")
    assert "<excluded> claim_allowance(0) <- claim_resident(false)" in asked
    assert "<excluded> applies" in outcome and "claim_resident(false): you said so" in outcome
    assert "said_" not in outcome and str(ELIGIBILITY) not in outcome
    assert "<logonAccount> applies" in talk(trading()[0], LOGON, "buy", "why account")[-1]


def test_a_rationale_in_dmml():
    _, reply = exchange(trading()[0], move(STEVE, ORDER), move('<request type="rationale" id="q"/>'))
    assert reply.acts[0].get("previousmoveid") == "q"
    assert (
        reply.acts[0]
        .element.findtext("description/rationale")
        .startswith("placeOrder('12345', IBM, 10, 100) is concluded")
    )


@pytest.mark.parametrize(
    ("act", "summary"),
    [
        ("<request>Buy me some IBM</request>", "I take fields and choices, not sentences."),
        ("<request><BUYY/></request>", "I know no form BUYY; did you mean BUY?"),
        ("<request><BUY><QUANTIY>1</QUANTIY></BUY></request>", "BUY has no field QUANTIY; did you mean QUANTITY?"),
        ("<request><BUY><QUANTITY>0</QUANTITY></BUY></request>", "Quantity must be a whole number, at least 1."),
        ("<request><BUY><PRICE>1</PRICE><PRICE>2</PRICE></BUY></request>", "Price must be given once"),
        ("<request><PRICE_INFO><PRICE>1</PRICE></PRICE_INFO></request>", "Price is for the rules to decide."),
        ("<assertion><BUY/></assertion>", "BUY cannot be sent in an assertion."),
        ('<request><xml schema="logon_schema"><BUY/></xml></request>', "BUY is not in the schema logon_schema."),
        ('<response type="confirmation"/>', "A confirmation needs a previousmoveid"),
    ],
)
def test_faulty_acts(act, summary):
    (reply,) = exchange(trading()[0], move(act))
    assert gist(reply)[0] == "invalid" and reply.acts[0].summary.startswith(summary)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("f_out(1) <- f_colr(red).", "no field, rule, fact or table gives f_colr/1"),
        ("f_out(1) <- f_colour(Red).", "COLOUR is never Red"),
        ("f <- f_colour(red).", "f is a form's name"),
        ("sensor s(a) given a. f_out(1) <- f_colour(?C) and s(?C).", "no field, rule, fact or table gives s/1"),
        ("effector go(n). go(1).", "it is not clear which request the effector go serves"),
        ("f_out(1). disclose(nothing).", "disclose is a plain fact that names a predicate"),
    ],
)
def test_mistakes_in_an_application(rules, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Manager(application(rules, COLOUR='dt:values="red blue"'))
