"""What is stored with --db."""

import random
import sqlite3
import stat
import threading
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import pytest

from courteous import InputError
from courteous.agent.store import Store
from tests.courteous.agent.support import Server, gist, text_of

VALUES = '(value 1.50 (/ 1 3) 2027-01-31 "a \\"b\\"" |Ann Lee| (listof 1 (f x)) (setof 2 1) -5 12345678901234567890123)'

SHOP = "input order(id). price(?Id, 5) <- order(?Id)."


def test_an_acknowledged_insert_survives_being_killed(tmp_path):
    numbers, acknowledged, chance = count(), set(), random.Random(0)
    for _ in range(5):
        with Server(tmp_path, "--db", "kb.db") as server, server.connect() as client:
            left, right = (
                set(client.ask(f"(ask-all :content ({half} ?n) :aspect ?n)").strip(")").split()[2:])
                for half in ("left", "right")
            )
            assert acknowledged <= left == right
            killer = threading.Timer(chance.uniform(0.02, 0.2), server.process.kill)
            killer.start()
            with suppress(ConnectionError):
                for number in numbers:
                    client.send(f"(insert :content (and (left {number}) (right {number})) :reply-with {number})")
                    if (answer := client.receive()) is None:
                        break
                    acknowledged.add(answer.in_reply_to)
            killer.join()
    assert acknowledged


def test_everything_is_there_after_a_restart(tmp_path):
    question = "(ask-all :content (value ?a ?b ?c ?d ?e ?f ?g ?h ?i))"
    with Server(tmp_path, "--db", "kb.db") as server, server.connect("ann") as ann, server.connect() as nameless:
        for sentence in [
            VALUES,
            "(<= (big ?x) (size ?x ?s) (> ?s 9))",
            "(size a 10)",
            "(deffunction twice (?x) := (* 2 ?x))",
        ]:
            assert ann.ask(f"(insert :content {sentence} :reply-with r)") == "reply true"
        ann.send('(delete :content (size a 10)) (inform :content "(secret 1)")')
        assert ann.ask("(subscribe :content (big ?x) :reply-with s)") == "reply true"
        assert nameless.ask('(inform :content "(passing 1)") (ping :reply-with p)') == "reply true"
        before = ann.ask(question)
        server.process.kill()
    with Server(tmp_path, "--db", "kb.db") as server, server.connect() as first, server.connect() as second:
        assert first.ask(question) == before and " 1/3 " in before
        for client in (first, second):
            assert client.ask("(ask-if :content (or (secret 1) (passing 1) (big a)))") == "reply false"
        assert first.ask("(insert :content (size b (twice 6)) :reply-with r)") == "reply true"
        assert second.ask("(register :name ann)") == "tell (big b)"
        assert second.ask("(ask-if :content (secret 1))") == "reply true"


def test_a_database_of_format_1_opens(tmp_path):
    """The dump is never regenerated: every release must read it."""
    with closing(sqlite3.connect(tmp_path / "kb.db")) as database:
        database.executescript((Path(__file__).parent / "format-1.sql").read_text("utf-8"))
    (tmp_path / "shop.clp").write_text(SHOP)
    options = ["--db", "kb.db", "--ontology", "bids=shop.clp", "--open", "order", "--term", "price"]
    with Server(tmp_path, *options) as server, server.connect("ann") as ann, server.connect("max") as watcher:
        with server.connect() as bo:
            assert bo.ask("(register :name bo)") == 'tell (news "crème")'
            assert (
                bo.ask("(accept-proposal :ontology bids :conversation-id c2 :language clp)") == "inform price(o1, 5)."
            )
        assert ann.ask("(ask-all :content (flies ?x) :aspect ?x)") == "reply (listof pip)"
        assert ann.ask("(ask-one :content (price ?x ?p ?d) :ontology shop)") == 'reply (price "crème" 19.9 2027-01-31)'
        assert ann.ask("(ask-if :content (and (secret (/ 1 3)) (rate 7) (= (twice 2) 4)))") == "reply true"
        assert watcher.ask("(ask-if :content (secret ?x))") == "reply false"
        ann.send(
            '(delete :language clp :content "<penguins> neg flies(?B) <- penguin(?B).") (delete :content (bird pip))'
        )
        assert {gist(watcher.receive()) for _ in range(2)} == {"tell (flies tux)", "untell (flies pip)"}
    with closing(sqlite3.connect(tmp_path / "kb.db")) as database:
        stored = database.execute("SELECT fact FROM facts UNION SELECT statement FROM statements").fetchall()
    assert not [text for (text,) in stored if "<penguins>" in text or "bird(pip)" in text]


def test_a_sentence_can_be_deleted_however_an_earlier_release_spelt_it(tmp_path):
    Store(tmp_path / "kb.db").close()
    with closing(sqlite3.connect(tmp_path / "kb.db")) as database, database:
        database.execute("INSERT INTO facts VALUES ('', 'shared', '', 'p( 1.50 ) .')")
        database.execute("INSERT INTO statements VALUES ('', 'shared', '', 'ann', 'q(?X)<-p(?X).')")
    with closing(Store(tmp_path / "kb.db")) as store:
        store.write([change._replace(adds=False) for change in store.changes()])
        assert [*store.changes()] == []


def test_a_relation_named_like_a_built_in_stays_the_senders(tmp_path):
    with Server(tmp_path, "--db", "kb.db") as server, server.connect("ann") as ann:
        ann.send("(insert :content (member bo club)) (insert :content (<= (joined ?x) (member ?x club)))")
        assert ann.ask("(ask-if :content (joined bo))") == "reply true"
    with Server(tmp_path, "--db", "kb.db") as server, server.connect("ann") as ann:
        assert ann.ask("(ask-if :content (joined bo))") == "reply true"


def test_a_file_that_is_not_ours_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("my notes " * 100)
    Store(tmp_path / "newer").close()
    for name, change in [("other", "CREATE TABLE t (x)"), ("newer", "PRAGMA user_version = 99")]:
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute(change)
    for name, problem in [("notes", "not a database"), ("other", "not made by"), ("newer", "version 99")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=problem):
            Store(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_one_server_at_a_time(tmp_path):
    with closing(Store(tmp_path / "kb.db")), pytest.raises(InputError, match="another server"):
        Store(tmp_path / "kb.db")


def test_only_its_owner_can_read_the_database(tmp_path):
    with closing(Store(tmp_path / "kb.db")):
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("kb.db*")} == {0o600}


def test_held_messages_are_delivered_once_after_a_restart(tmp_path):
    with Server(tmp_path, "--db", "kb.db") as server, server.connect("ann") as ann:
        assert server.http("/messages", "(subscribe :sender max :content (news ?x))") == (200, "")
        ann.send("(tell :content (news 1)) (insert :content (news 2))")
        assert [ann.ask("(ping :reply-with p)") for _ in range(2)] == ["reply true"] * 2
        server.process.kill()
    with Server(tmp_path, "--db", "kb.db") as server, server.connect() as client:
        assert [client.ask("(register :name max)"), gist(client.receive())] == ["tell (news 1)", "tell (news 2)"]
        server.process.kill()
    with Server(tmp_path, "--db", "kb.db") as server, server.connect() as client:
        assert client.ask("(register :name max :reply-with r)") == "reply true"


def test_an_open_proposal_survives_a_restart(tmp_path):
    (tmp_path / "shop.clp").write_text(SHOP)
    options = ["shop.clp", "--db", "kb.db", "--open", "order", "--term", "price"]

    def accept(client, conversation):
        return client.ask(text_of("accept-proposal", language="clp", conversation_id=conversation))

    with Server(tmp_path, *options) as server, server.connect("ann") as ann, server.connect("bo") as bo:
        for client, name in [(ann, "kept"), (ann, "taken"), (ann, "rejected"), (ann, "dearer"), (bo, "gone")]:
            call = text_of("cfp", f"order({name})", language="clp", conversation_id=name)
            assert client.ask(call) == f"propose price({name}, 5)."
        ann.send("(reject-proposal :conversation-id rejected)")
        assert accept(ann, "taken") == "inform price(taken, 5)."
        assert bo.ask("(unregister :reply-with r)") == "reply true"
        server.process.kill()
    (tmp_path / "shop.clp").write_text(f"{SHOP} price(dearer, 9) <- order(dearer).")
    with Server(tmp_path, *options) as server, server.connect("ann") as ann, server.connect("bo") as bo:
        for client, name in [(ann, "taken"), (ann, "rejected"), (bo, "gone"), (bo, "kept")]:
            assert "no open proposal" in accept(client, name)
        assert accept(ann, "kept") == "inform price(kept, 5)."
        assert "have changed" in accept(ann, "dearer")


def test_a_request_when_is_done_once_if_its_condition_came_to_hold_while_the_server_was_down(tmp_path):
    rules = tmp_path / "rules.clp"
    rules.write_text("stock(0).")
    with Server(tmp_path, rules, "--db", "kb.db") as server, server.connect("ann") as ann:
        assert ann.ask(text_of("request-when", "((evaluate :content (+ 1 2)) (stock 1))")).startswith("agree")
    rules.write_text("stock(1).")
    for first in ("reply 3", "reply true"):
        with Server(tmp_path, rules, "--db", "kb.db") as server, server.connect() as ann:
            assert ann.ask("(register :name ann :reply-with r)") == first


def test_a_value_too_deep_to_be_read_back_is_refused(tmp_path):
    wrap = "(deffunction wrap (?x) := " + "(f " * 60 + "?x" + ")" * 61
    with Server(tmp_path, "--db", "kb.db") as server, server.connect("ann") as ann:
        assert ann.ask(f"(insert :content {wrap} :reply-with r)") == "reply true"
        answer = ann.ask("(insert :content (and (flat 1) (deep (wrap (wrap a)))) :reply-with r)")
        assert answer.startswith("sorry this cannot be stored")
        assert ann.ask("(insert :content (deep (wrap a)) :reply-with r)") == "reply true"
    with Server(tmp_path, "--db", "kb.db") as server, server.connect("ann") as ann:
        assert ann.ask("(ask-if :content (and (deep (wrap a)) (not (flat 1))))") == "reply true"
