import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.courteous.agent.support import BOOKSTORE, ENDLESS, ORDERS, SAMPLES, Client, Server, eventually, gist

ASK = "(ask-one :content (discount o3 ?p) :aspect ?p)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = ["--limit", "queue-bytes=200000", "--limit", "message-bytes=100000", "--timeout", "3"]
    with Server(tmp_path_factory.mktemp("tcp"), BOOKSTORE, "--facts", ORDERS, *limits) as server:
        yield server


def test_pykqml_as_the_client(server):
    from kqml import KQMLList, KQMLPerformative, KQMLReader

    with server.connect() as client, client.socket.makefile("rb") as file:
        reader = KQMLReader(file)

        def exchange(act, content):
            message = KQMLPerformative(act)
            message.set("content", KQMLList.from_string(content))
            message.set("reply-with", "IO-1")
            client.send(message.to_string() + "\n")
            return reader.read_performative()

        client.send("(REGISTER :NAME trips)\n")
        assert exchange("insert", '(says ann "(hello)")').gets("content") == "true"
        answer = exchange("ASK-ONE", "(says ann ?what)")
        assert (answer.head(), answer.gets("receiver"), answer.gets("in-reply-to")) == ("reply", "trips", "IO-1")
        assert answer.get("content")[2].string_value() == "(hello)"
        assert (
            exchange("ask-all", "(discount ?o 0)").get("content").to_string()
            == "(listof (discount o1 0) (discount o4 0))"
        )
        assert "did you mean ask-one" in exchange("ask-on", "(p)").gets("comment")


def test_messages_may_come_in_any_pieces(server):
    text = '(ask-if\r\n :content (= "é)" "é)")) ; why\n(query-if :content "discount(o3, 10)" :language clp).'.encode()
    with server.connect() as client:
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in text:
            client.send(bytes([byte]))
        client.socket.shutdown(socket.SHUT_WR)
        assert [*map(gist, iter(client.receive, None))] == ["reply true", "inform discount(o3, 10)."]


def test_routing_and_forwarding_between_connections(server):
    with server.connect("jo") as jo, server.connect("max") as other:
        assert other.ask("(subscribe :content (cheap ?x) :reply-with s)") == "reply true"
        jo.send("(insert :content (<= (cheap ?x) (price ?x ?p) (< ?p 5))) (ping :reply-with r)")
        assert gist(jo.receive()) == "reply true"
        jo.send("(insert :content (price ink 3))")
        assert gist(other.receive()) == "tell (cheap ink)"
        jo.send("(ask-if :receiver max :content (well) :token secret)")
        forwarded = other.receive()
        assert (forwarded.act, forwarded.sender.name, dict(forwarded.extras)) == ("ask-if", "jo", {})


def test_a_subscriber_that_comes_back_gets_what_it_missed(server):
    with server.connect("roamer") as roamer:
        assert roamer.ask("(subscribe :content (news ?x) :reply-with s)") == "reply true"
        roamer.socket.shutdown(socket.SHUT_WR)
        assert roamer.receive() is None
    with server.connect() as teller:
        assert teller.ask("(tell :content (news 1) :reply-with t)") == "reply true"
    with server.connect() as roamer:
        assert roamer.ask("(register :name roamer)") == "tell (news 1)"


def test_a_connection_has_one_name(server):
    with server.connect("ann") as ann, server.connect() as other:
        assert "cannot speak as another" in ann.ask("(insert :sender bob :content (forged))")
        assert "is in use" in other.ask("(insert :sender ann :content (forged))")
        assert "is in use" in other.ask("(insert :sender courteous :content (forged))")
        assert ann.ask("(ask-if :content (forged))") == "reply false"
        assert ann.ask("(unregister :reply-with u)") == "reply true"
        assert ann.receive() is None


def test_what_a_nameless_connection_said_ends_with_it(server):
    with server.connect() as client:
        client.send('(inform :language clp :content "mine(1)")')
        assert client.ask("(ask-if :content (mine 1))") == "reply true"
    with server.connect() as client:
        assert client.ask("(ask-if :content (mine 1))") == "reply false"


@pytest.mark.parametrize(
    "data, problem",
    [
        (b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n(insert :content (garbled))", "expected a message"),
        (b"\x00\xff\xfe" * 100, "expected a message"),
        (b"(insert :content " + b"(" * 5000, "nested more than"),
        (b'(insert :content "' + b"a" * 200_000, "longer than the limit"),
    ],
    ids=["http", "binary", "deep", "long"],
)
def test_a_garbled_stream_ends_only_itself(server, data, problem):
    with server.connect() as bystander, server.connect() as client:
        assert problem in client.ask(data)
        assert client.receive() is None
        assert bystander.ask("(ask-if :content (garbled))") == "reply false"


@pytest.mark.parametrize(
    "data", [b"(ask-if :content)", b"(ask-if :content (p \xe9))", b"(ask-if :content ((p)))", b"()"]
)
def test_a_malformed_message_leaves_the_connection_open(server, data):
    with server.connect() as client:
        assert client.ask(data).startswith(("error", "not-understood"))
        assert client.ask(ASK) == "reply 10"


def test_an_endless_query_holds_up_only_its_client(server):
    with server.connect() as client, server.connect() as bystander, ThreadPoolExecutor() as pool:
        assert (client.ask(ENDLESS), bystander.ask(ASK)) == ("reply true", "reply 10")
        endless, answered = pool.submit(client.ask, "(ask-all :content (n ?x))"), 0
        while not endless.done():
            answered += bystander.ask(ASK) == "reply 10"
        assert "limit" in endless.result() and answered > 20
        assert client.ask(ASK) == "reply 10"


def test_a_subscriber_that_does_not_read_is_dropped_and_told_why(server):
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    small.connect(("127.0.0.1", server.port))
    with Client(small) as slow, server.connect() as teller:
        assert slow.ask("(subscribe :sender slow :content (blob ?x) :reply-with s)") == "reply true"
        while "does not read" not in server.log:
            assert teller.ask(f'(tell :content (blob "{"a" * 19_000}") :reply-with t)') == "reply true"
    with server.connect() as back:
        assert "this subscription has ended" in back.ask("(register :name slow)")


def test_send(server, cli):
    messages = """(subscribe :sender s1 :content (sent ?x))
        (tell :sender s2 :content (sent 1))
        <message><messagetype>query-if</messagetype><messageparameter><content>(discount o3 10)</content>
        </messageparameter></message>"""
    done = cli("send", "--to", server.port, stdin=messages)
    assert "(tell :sender s2 :receiver s1 :content (sent 1))" in done.stdout
    assert "<inform/>" in done.stdout and done.returncode == 0
    done = cli("send", "--to", f"localhost:{server.port}", "--name", "s3", ASK)
    assert done.stdout == "(reply :sender courteous :receiver s3 :content 10)\n"
    done = cli("send", "--to", server.url.removeprefix("http://"), ASK)
    assert done.returncode == 3 and "not HTTP's" in done.stderr


def test_a_port_that_is_taken(server, cli):
    done = cli("serve", "--port", 0, "--tcp-port", server.port)
    assert done.returncode == 2 and "--tcp-port" in done.stderr


def test_edited_files_reload(tmp_path):
    rules, table = tmp_path / "rules.clp", tmp_path / "item.csv"
    rules.write_text("input item(id, price). cheap(?I) <- item(?I, ?P) and ?P < 5.")
    table.write_text("id,price\nink,3\npen,7\n")
    (tmp_path / "other.clp").write_text("cheap(talk).")
    with Server(tmp_path, rules, "--facts", table, "--ontology", "o=other.clp") as server, server.connect() as client:
        assert client.ask("(ask-all :content (cheap ?x) :aspect ?x :ontology o)") == "reply (listof talk)"
        assert client.ask("(subscribe :content (cheap ?x) :reply-with s)") == "reply true"
        rules.write_text(rules.read_text().replace("< 5", "< 9"))
        assert gist(client.receive()) == "tell (cheap pen)"
        good = rules.read_text()
        rules.write_text("cheap(?I) <- ")
        eventually(lambda: "still serving" in server.log)
        assert server.http("/health") == (200, {"status": "ok", "rules": "stale"})
        assert client.ask("(ask-if :content (cheap pen))") == "reply true"
        table.write_text("id,price\nink,30\npen,7\n")
        rules.write_text(good)
        assert gist(client.receive()) == "untell (cheap ink)"


def test_residents_are_reached_by_name(tmp_path):
    with Server(tmp_path, "--bdi", SAMPLES / "negotiation/seller.bdi") as server, server.connect("ann") as ann:
        assert ann.ask('(cfp :receiver seller :language clp :content "buy(atlas)")').startswith("propose sell(atlas")
        call = '(cfp :receiver seller :language clp :content "buy(globe)")'
        assert "needs a :sender" in server.http("/messages", call)[1]
        assert "sell(globe" in server.http("/messages", call.replace("cfp", "cfp :sender bo"))[1]
