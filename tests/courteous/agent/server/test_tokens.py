import base64
import ssl

import pytest
import trustme

from courteous import InputError
from courteous.agent.access import read_tokens
from tests.courteous.agent.support import BOOKSTORE, ORDERS, Server, gist

ANN, ROOT = "a" * 20, "r" * 20
TOKENS = f"# who may connect\nann {ANN}\n\nroot {ROOT}\n"
SALE = '(insert :language clp :content "<late> discount(o7, 50)." :reply-with r)'
QUERY = {"query": "discount(o3, ?P)"}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokens")
    (folder / "tokens").write_text(TOKENS)
    with Server(folder, BOOKSTORE, "--facts", ORDERS, "--tokens", "tokens", "--admin", "root", "--db", "db") as server:
        server.folder = folder
        yield server


@pytest.mark.parametrize("parameters", ["", ":sender ann", ":token wrong", f":sender root :token {ANN}", ":token"])
def test_a_connection_without_its_token_is_closed(server, parameters):
    with server.connect() as client:
        answer = client.ask(f"(ask-if :content (discount o3 10) {parameters}) (ask-if :content (discount o3 10))")
        assert answer.startswith(("sorry", "error")) and client.receive() is None


def test_an_admins_rights(server):
    with server.connect("ann", ANN) as ann, server.connect("root", ROOT) as root:
        assert "--admin" in ann.ask(SALE)
        assert "cannot speak as another" in ann.ask(SALE.replace("insert", "insert :sender root"))
        assert root.ask(SALE) == "reply true"
        assert ann.ask("(ask-if :content (discount o7 50))") == "reply true"
        assert root.ask("(achieve :language kqml :content (unregister :name ann) :reply-with r)") == "reply true"
        assert ann.receive() is None


def test_a_new_connection_takes_over_the_name(server):
    with server.connect("ann", ANN) as old, server.connect("ann", ANN) as new:
        assert "connected again" in gist(old.receive()) and old.receive() is None
        assert new.ask("(ask-if :content (discount o3 10))") == "reply true"


def test_a_token_is_not_stored(server):
    with server.connect() as client:
        assert client.ask(f"(subscribe :token {ANN} :content (kept ?x) :reply-with s)") == "reply true"
    stored = b"".join(path.read_bytes() for path in server.folder.glob("db*"))
    assert b"(kept ?x)" in stored and ANN.encode() not in stored


def test_http_needs_a_token(server):
    assert [server.http(path)[0] for path in ("/", "/openapi.json", "/playground/source", "/health")] == [401] * 3 + [
        200
    ]
    assert [server.http("/decide", QUERY, headers)[0] for headers in ({}, bearer("x"), bearer(ANN))] == [401, 401, 200]
    assert server.http("/messages", "(ping :sender root)", bearer(ANN))[0] == 403


def test_only_admins_see_the_rules(server):
    password = {"Authorization": "Basic " + base64.b64encode(f"root:{ROOT}".encode()).decode()}
    for path, body in [("/explain", QUERY), ("/playground/source", None)]:
        assert [server.http(path, body, headers)[0] for headers in (bearer(ANN), password)] == [403, 200]


@pytest.mark.parametrize("arguments", [["--host", "0.0.0.0"], ["--admin", "root"]])
def test_what_cannot_start_without_tokens(cli, arguments):
    done = cli("serve", "--port", 0, "--tcp-port", 0, *arguments)
    assert done.returncode == 2 and "--tokens" in done.stderr


@pytest.mark.parametrize("text", ["", "ann", "ann hush", f"ann {ANN} hush", f"ann {ANN}\nbob {ANN}"])
def test_a_bad_file_of_tokens(tmp_path, text):
    (tmp_path / "tokens").write_text(text)
    with pytest.raises(InputError) as raised:
        read_tokens(tmp_path / "tokens")
    assert "hush" not in str(raised.value) and ANN not in str(raised.value)


def test_tls(tmp_path, cli):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    (tmp_path / "tokens").write_text(TOKENS)
    with Server(tmp_path, "--tls-cert", "cert.pem", "--tls-key", "key.pem", "--tokens", "tokens") as server:
        assert server.http("/health", context=ssl.create_default_context(cafile=tmp_path / "ca.pem"))[0] == 200
        send = ["send", "--to", server.port, "--token", ANN, "(evaluate :content (+ 1 2))"]
        assert cli(*send, "--tls-ca", "ca.pem").stdout == "(reply :sender courteous :receiver ann :content 3)\n"
        assert "certificate verify failed" in cli(*send, "--tls").stderr


def test_only_an_admin_has_answers_sent_to_another(server):
    evaluate = "(evaluate :content {} :reply-to {})".format
    with server.connect("ann", ANN) as ann, server.connect("root", ROOT) as root:
        assert ":reply-to" in ann.ask(evaluate("forged", "root"))
        assert ann.ask("(evaluate :reply-to root :content 1 :content 2)").startswith(("sorry", "error"))
        assert ":reply-to" in ann.ask("(subscribe :reply-to root :content (forged ?x))")
        ann.send("(request :content ((action courteous (evaluate :reply-to root :content forged))))")
        ann.send("(subscribe :content (ask-all :reply-to root :content (forged ?x))) (tell :content (forged 1))")
        ann.send(evaluate("last", "ann"))
        while gist(ann.receive()) != "reply last":
            pass
        assert root.ask("(ping :reply-with p)") == "reply true"
        root.send(evaluate("meant", "ann"))
        assert gist(ann.receive()) == "reply meant"
