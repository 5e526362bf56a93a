"""Neither secrets nor other people's records reach a user or a log."""

import logging

import pytest

from courteous import InputError
from courteous.dialog import Manager, present, read_dmml, to_messages
from courteous.dialog.presentation import CHANNELS
from tests.courteous.dialog.support import (
    ORDER,
    STEVE,
    application,
    confirm,
    exchange,
    fields,
    gist,
    move,
    talk,
    trading,
)

SECRET = 'secret="true"'
WHY = ['<request type="rationale"/>', '<request type="rationale" about="password"/>']
NARROW = """<profile><template type="assertion"><schema id="p"><ElementType name="PASSWORD" dt:type="int"/>
    </schema></template></profile>"""


@pytest.mark.parametrize(
    "start",
    [
        [move(STEVE)],
        [move(STEVE.replace("adroit", "hunter2"))],
        [move(STEVE.replace("Steve", "Ann"))],
        [move(STEVE.replace("adroit", "adroit" * 500))],
        [move(STEVE.replace("PASSWORD", "PASWORD"))],
        [move(STEVE.replace("<PASSWORD>", '<PASSWORD origin="user_specified"><b/>'))],
        [move("<assertion><LOGON>adroit</LOGON></assertion>", "<assertion>adroit</assertion>")],
        [NARROW, move('<assertion><xml schema="p"><PASSWORD>adroit</PASSWORD></xml></assertion>')],
    ],
)
def test_no_channel_and_no_log_holds_a_password(start, caplog):
    caplog.set_level(logging.DEBUG)
    handed = []
    manager, _ = trading(operator=handed.append)
    acts = [*WHY, ORDER, *WHY, confirm("cdm-r6"), *WHY, '<command type="help"/>', '<command type="operator"/>']
    replies = manager.answer(read_dmml(f"<dmml>{''.join([*start, *map(move, acts)])}</dmml>"))
    shown = [present(manager.app, reply, channel) for reply in replies.moves for channel in CHANNELS]
    everything = "".join(map(str, [replies, *shown, *to_messages(replies), *handed, caplog.text]))
    assert handed and [word for word in ("adroit", "hunter2", "nimble") if word in everything] == []


def test_a_malformed_document_is_not_quoted():
    with pytest.raises(InputError, match=r"moves:1:\d+: error: this is not well-formed XML") as caught:
        read_dmml(move(STEVE.replace("adroit", "x&adroit;")), "moves")
    assert "adroit" not in str(caught.value)


def test_a_mistimed_password_is_not_quoted():
    assert "adroit" not in "".join(talk(trading()[0], "adroit", "adroit=1", "buy adroit=1"))


def test_a_sensors_failure_does_not_log_its_arguments(caplog):
    def check(name, password):
        raise RuntimeError(f"no connection for {name}:{password}")

    (reply,) = exchange(trading(sensors={"customer": check})[0], move(STEVE))
    assert gist(reply) == ["failed"]
    assert "HostError" in caplog.text and "adroit" not in caplog.text


def test_an_effector_gets_the_secret_that_others_see_masked(caplog):
    caplog.set_level(logging.INFO)
    paid = []
    rules = "effector pay(card, total). pay(?C, 5) <- f and f_card(?C)."
    said = talk(
        application(rules, CARD=SECRET, options={"effectors": {"pay": lambda *a: paid.append(a)}}),
        "f",
        "4111x",
        "why",
        "yes",
        "why",
    )
    assert paid == [("4111x", 5)]
    assert "pay: card ***, total 5" in said[1] and "pay('***', 5)" in caplog.text
    assert "4111" not in "".join(said) + caplog.text


def test_a_secret_written_in_a_rule_is_not_shown():
    rules = "f_out(yes) <- f_user(root) and f_pin(sesame). refuse(no) <- f and naf f_out(yes)."
    said = talk(
        application(rules, USER="", PIN=SECRET),
        "f",
        "why",
        "root",
        "why",
        "wrong",
        "why",
        "f user=root",
        "sesame",
        "why",
    )
    assert "out yes" in said[-2] and "sesame" not in "".join(said)


@pytest.mark.parametrize(
    "rules",
    [
        "f_out(?P) <- f_pin(?P).",
        'refuse(concat("Not ", ?P)) <- f_pin(?P).',
        "copy(?Q) <- f_pin(?P) and ?Q = ?P. say(info, ?Q) <- copy(?Q).",
        "stored(a). ok <- f_pin(?P) and stored(?P). f_all(?Any) <- stored(?Any).",
    ],
)
def test_a_rule_that_would_show_a_secret_is_an_error(rules):
    with pytest.raises(InputError, match="this would show a secret"):
        application(rules, PIN=SECRET)


ACCOUNTS = {"account": [("a1", "Steve", 111), ("a2", "Annabel", 98765)]}
OWNERS = [
    "f_out(ok) <- f_number(?A) and account(?A, ?Owner, ?Balance) and ?Balance > 0 and f_name(?Owner).",
    'refuse("Not yours.") <- f_number(?A) and account(?A, ?Owner, ?B) and f_name(?N) and ?N != ?Owner. f_out(ok).',
    "held(?O, ?B) <- f_number(?A) and account(?A, ?O, ?B). f_out(ok) <- held(?O, ?B) and f_name(?N) and ?N != ?O.",
    "<a> f_out(ok) <- f_name(?). <b> neg f_out(ok) <- f_number(?A) and account(?A, ?O, ?B) and ?B > 5. priority b > a.",
]


@pytest.mark.parametrize("rules", OWNERS)
def test_a_rationale_shows_no_record(rules):
    app = application(rules, facts=ACCOUNTS, NUMBER="", NAME="")
    why = talk(Manager(app), "f number=a2 name=Steve", "why")[1]
    assert "it reads records that I cannot show" in why
    assert "Annabel" not in why and "98765" not in why


def test_unless_the_rules_disclose_it():
    app = application(f"{OWNERS[1]} disclose(account).", facts=ACCOUNTS, NUMBER="", NAME="")
    assert "account(a2, Annabel, 98765) is a fact" in talk(app, "f number=a2 name=Steve", "why")[1]


def test_another_customers_account_in_the_sample():
    order = f"<request>{fields('BUY', COMPANY='IBM', QUANTITY=1, PRICE=1, ACCOUNT=24680)}</request>"
    refused, why = exchange(trading()[0], move(STEVE, order), move(WHY[0]))
    assert refused.acts[1].summary == "That account is not yours."
    assert "Ann" not in str(why) and "1000" not in str(why)
