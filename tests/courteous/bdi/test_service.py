"""Agents whose events are messages."""

from types import SimpleNamespace

import pytest

from courteous import bdi
from courteous.acl.encodings import scan_messages
from courteous.bdi import service
from courteous.bdi.service import Resident, host
from courteous.compiler.errors import InputError
from tests.courteous.agent.support import Server
from tests.courteous.bdi.support import NEGOTIATION, parse

BUYER, SELLER = NEGOTIATION / "buyer.bdi", NEGOTIATION / "seller.bdi"


def message(act, content, sender="ann", receiver="buyer", talk="t", language="clp"):
    sent_by = f":sender {sender}" * bool(sender)
    text = f'({act} {sent_by} :receiver {receiver} :conversation-id {talk} :language {language} :content "{content}")'
    return next(iter(scan_messages(text, "<test>")))


def gist(messages):
    return [f"{each.act} {each.receivers[0].name} {each.content}".strip() for each in messages]


def negotiate(residents, first):
    by_name, sent = {each.name: each for each in residents}, [first]
    for each in sent:
        if each.receivers[0].name in by_name:
            sent += by_name[each.receivers[0].name].receive(each)
    return gist(sent[1:])


def test_the_cheapest_of_two_sellers_wins(tmp_path):
    (tmp_path / "prices.clp").write_text("price(atlas, ?Who, 30) <- customer(?Who).")
    (tmp_path / "rival.bdi").write_text(SELLER.read_text("utf-8").replace("agent seller.", ""))
    buyer = Resident(parse(BUYER.read_text("utf-8") + "seller(rival)."))
    assert negotiate([buyer, host(SELLER), host(tmp_path / "rival.bdi")], message("request", "buy(atlas, 50)")) == [
        "cfp rival buy(atlas).",
        "cfp seller buy(atlas).",
        "propose buyer sell(atlas, 30).",
        "propose buyer sell(atlas, 36).",
        "reject-proposal seller sell(atlas, 36).",
        "accept-proposal rival sell(atlas, 30).",
        "inform buyer sold(atlas, 30).",
        "inform ann bought(atlas, rival, 30).",
    ]
    assert buyer.beliefs == [] and buyer.intentions == []


def test_the_samples_have_their_properties():
    for library in (bdi.load(SELLER), parse(BUYER.read_text("utf-8") + "seller(rival). seller(third).")):
        verdicts = library.check()
        assert len(verdicts) > 2 and all(verdicts)


def test_only_what_was_offered_can_be_accepted():
    seller = host(SELLER)
    assert gist(seller.receive(message("cfp", "buy(atlas)"))) == ["propose ann sell(atlas, 40)."]
    for content, changed in [("sell(atlas, 1)", {}), ("sell(atlas, 40)", {"sender": "bob"})]:
        (answer,) = seller.receive(message("accept-proposal", content, **changed))
        assert answer.act in ("sorry", "not-understood")
    assert seller.query("stock(atlas, 2)")


def test_an_answer_is_in_the_language_of_the_question():
    (answer,) = host(SELLER).receive(message("cfp", "(buy atlas)", language="KIF"))
    assert (answer.language, answer.content, answer.conversation_id) == ("KIF", "(sell atlas 40)", "t")


ECHO = "plan p on message(tell, ?Who, ?What, ?Talk) do send(reply, ?Who, heard(?What), ?Talk)."


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ("a(1). b(2).", "reply ann heard([a(1), b(2)])."),
        ("", "reply ann heard(nothing)."),
        ("42", "reply ann heard(42)."),
        ("a(?X)", "error ann"),
        ("a <- b.", "error ann"),
        ("a(", "error ann"),
        ("x" * 9000, "error ann"),
    ],
    ids=lambda text: text[:20],
)
def test_content(content, answer):
    assert gist(Resident(parse(ECHO)).receive(message("tell", content))) == [answer]


@pytest.mark.parametrize(("act", "sender", "warning"), [("sorry", "ann", "did nothing about"), ("tell", "", ":sender")])
def test_what_cannot_be_answered_is_logged(act, sender, warning):
    said = []
    assert Resident(parse(ECHO, report=said.append)).receive(message(act, "x", sender)) == []
    assert warning in said[0].message


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ("believe total(?N / 0)", "zero"),
        ("while total(?) do believe total(1) end", "still busy"),
        ("while total(?) do send(tell, ?Who, more, ?Talk) end", "messages to send"),
        ("while total(?X) do believe total(?X + 1) and seen(?X) end", "beliefs"),
        ("set_alarm(1, a); set_alarm(soon, b)", "not for soon"),
        ("send(tell, 3, more, ?Talk)", "must be symbols"),
    ],
)
def test_a_message_that_goes_wrong_changes_nothing(ending, reason, monkeypatch):
    monkeypatch.setattr(service, "MAX_BELIEFS", 50)
    said = []
    text = f"""
        total(7). seen(secret). mutex total(?A) and total(?B).
        plan p on message(tell, ?Who, ?N, ?Talk)
          do believe total(?N); forget seen(?); send(reply, ?Who, ok, ?Talk); {ending}.
        plan q on message(ask, ?Who, ?, ?Talk) pre total(?N) do send(reply, ?Who, ?N, ?Talk)."""
    resident = Resident(parse(text, report=said.append))
    (answer,) = resident.receive(message("tell", "5"))
    assert answer.act == "error" and reason not in str(answer) and reason in said[-1].message
    assert [*map(str, resident.beliefs)] == ["seen(secret)", "total(7)"] and not resident.intentions
    assert resident.next_alarm() is None
    assert gist(resident.receive(message("ask", ""))) == ["reply ann 7"]


def test_an_agent_can_speak_first():
    assert gist(Resident(parse("plan p on start do send(inform, bob, up(1), hello).")).start()) == ["inform bob up(1)."]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("plan p on message(?A, ?B) do skip.", "a message is `message"),
        ("plan p on start do send(a, b).", "a message is sent by"),
        ("plan p on start do set_alarm(5).", "an alarm is set by"),
        ("plan p on start do fly.", "a served agent can `send`"),
    ],
)
def test_an_agent_that_cannot_be_served(text, error):
    with pytest.raises(InputError, match=error):
        Resident(parse(text))


def test_a_start_that_goes_wrong_is_undone_and_logged():
    said = []
    resident = Resident(parse("plan p on start do send(inform, bob, up, t); believe n(1 / 0).", report=said.append))
    assert resident.start() == [] and "undid its start" in said[-1].message


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(service, "time", clock)
    return clock


def test_alarms_ring_in_order_and_a_label_has_one(clock):
    resident = Resident(
        parse(
            """plan p on start do set_alarm(3, c); set_alarm(2, b); set_alarm(2, a(1)); set_alarm(1, d).
            plan q on alarm(?Label) do send(inform, ann, ?Label, t).
            plan r on message(?, ?, ?Label, ?) do set_alarm(9, ?Label)."""
        )
    )
    assert resident.start() == resident.receive(message("tell", "d")) == resident.wake() == []
    clock.now = 0.5
    assert resident.next_alarm() == 1.5
    clock.now = 3
    assert gist(resident.wake()) == ["inform ann b", "inform ann a(1).", "inform ann c"]
    assert resident.next_alarm() == 6


def test_an_alarm_can_move_one_that_is_due_with_it(clock):
    text = """plan p on start do set_alarm(0, a); set_alarm(0, b).
        plan q on alarm(a) do set_alarm(0, a); set_alarm(9, b).
        plan r on alarm(b) do send(inform, ann, early, t)."""
    resident = Resident(parse(text))
    assert resident.start() == resident.wake() == []


def test_the_buyer_stops_waiting_for_a_silent_seller(clock):
    buyer = Resident(parse(BUYER.read_text("utf-8") + "seller(rival)."))
    buyer.receive(message("request", "buy(atlas, 50)"))
    assert buyer.receive(message("propose", "sell(atlas, 45)", "rival")) == []
    clock.now = 5
    assert gist(buyer.receive(message("propose", "sell(atlas, 30)", "seller"))) == [
        "accept-proposal rival sell(atlas, 45).",
        "reject-proposal seller sell(atlas, 30).",
    ]
    clock.now = 10
    assert gist(buyer.wake()) == ["failure ann unconfirmed(atlas, rival, 45)."]
    assert (buyer.beliefs, buyer.intentions, buyer.next_alarm()) == ([], [], None)


def test_the_contract_net_through_the_server(tmp_path):
    with Server(tmp_path, "--bdi", BUYER, "--bdi", SELLER) as server:
        with server.connect() as client:
            client.send((NEGOTIATION / "orders.acl").read_bytes())
            assert sorted(gist(client.receive() for _ in range(3))) == [
                "failure ann no_offer(globe).",
                "failure ann no_offer(sextant).",
                "inform ann bought(atlas, seller, 36).",
            ]
        _, text = server.http("/messages", str(message("request", "buy(atlas, 50)", "bob")))
        assert gist(scan_messages(text, "<server>")) == ["inform bob bought(atlas, seller, 44)."]  # the last one
        _, text = server.http("/messages", str(message("request", "buy(atlas, 50)", "")))
        assert "needs a :sender" in text


def test_the_server_rings_alarms(tmp_path):
    (tmp_path / "buyer.bdi").write_text(BUYER.read_text("utf-8").replace("patience(5)", "patience(0.1)"))
    with Server(tmp_path, "--bdi", "buyer.bdi") as server, server.connect("seller") as seller, server.connect() as ann:
        assert ann.ask(str(message("request", "buy(atlas, 50)"))) == "failure no_offer(atlas)."
        assert seller.receive().act == "cfp"
