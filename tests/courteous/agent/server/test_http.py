import json
import queue
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from courteous.acl import AgentId, Message
from courteous.acl.envelopes import open_envelope, seal_envelope
from tests.courteous.agent.support import BOOKSTORE, PATIENCE, SAMPLES, Server, eventually, gist

ORDER = {"id": "o9", "customer": "ann", "total": 310.45, "years": 1, "paysLate": "no"}
QUERY = {"query": "toPay(o9, ?Sum)", "facts": {"order": [ORDER]}}


class Platform(BaseHTTPRequestHandler):
    """Stands in for a FIPA platform. At /moved it redirects."""

    def do_POST(self):
        message, _ = open_envelope(self.headers["Content-Type"], self.rfile.read(int(self.headers["Content-Length"])))
        self.server.posts.put((self.path, message))
        self.send_response(307 if self.path == "/moved" else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def platform():
    with HTTPServer(("127.0.0.1", 0), Platform) as platform:
        platform.posts, platform.url = queue.Queue(), f"http://127.0.0.1:{platform.server_port}"
        threading.Thread(target=platform.serve_forever, daemon=True).start()
        yield platform
        platform.shutdown()


@pytest.fixture(scope="module")
def server(tmp_path_factory, platform):
    folder = tmp_path_factory.mktemp("http")
    (folder / "more.clp").write_text("banned(zed). may(?X) <- customer(?X) and naf banned(?X). a <- naf a. b. neg b.")
    allowed = ["--allow-post", f"{platform.url}/acc", "--allow-post", f"{platform.url}/moved"]
    with Server(folder, BOOKSTORE, "more.clp", *allowed, "--dialog", SAMPLES / "stock-trading") as server:
        yield server


def post(server, address, act, content, name="buyer@host:1099/JADE", **fields):
    message = Message(act, content, AgentId(name, (address,)), (AgentId("rules"),), encoding="fipa", **fields)
    content_type, body = seal_envelope(message, AgentId("rules", (f"{server.url}/acc",)))
    status, answer = server.http("/acc", body, {"Content-Type": content_type})
    assert status != 200 or not answer  # a body would put JADE's next request on this connection out of step
    return status


def test_a_decision_is_exact_and_leaves_nothing_behind(server):
    expected = {"status": "true", "answers": [{"Sum": Decimal("279.41")}], "undefined": [], "conflicts": []}
    assert server.http("/decide", QUERY) == (200, expected)
    assert server.http("/decide", {**QUERY, "facts": {"order": []}})[1]["status"] == "false"
    assert "not supplied" in server.http("/decide", {"query": QUERY["query"]})[1]["error"]


def test_doubt_is_not_truth(server):
    assert server.http("/decide", {"query": "a"})[1]["status"] == "undefined"
    _, decision = server.http("/decide", {"query": "(b)", "language": "kif"})
    assert (decision["status"], decision["conflicts"]) == ("false", [{"literals": ["b", "neg b"]}])


def test_an_explanation(server):
    status, explanation = server.http("/explain", {**QUERY, "query": "discount(o9, 0)"})
    assert (status, explanation["status"]) == (200, "false") and "<bulk>" in explanation["reason"]
    assert {step["file"] for step in explanation["steps"] if "file" in step} == {"discounts.clp"}


@pytest.mark.parametrize(
    "body, status, problem",
    [
        ("{", 400, "not JSON"),
        ("[]", 400, "JSON object"),
        ({}, 400, "no query"),
        ({"query": 1}, 400, "must be a string"),
        ({"querry": "a"}, 400, "did you mean query"),
        ({"query": "toPay(o9"}, 400, "column"),
        ({"query": "topay(o9, ?S)"}, 400, "did you mean toPay"),
        ({"query": "toPay(o9)"}, 400, "did you mean toPay/2"),
        ({"query": "toPay(o9, ?S)"}, 400, 'its rows in "facts"'),
        ({**QUERY, "facts": {"order": "order.csv"}}, 400, "array of rows"),
        ({**QUERY, "facts": {"orders": []}}, 400, "did you mean order"),
        ({**QUERY, "facts": {"order": [{**ORDER, "total": "lots"}]}}, 400, "number"),
        ({**QUERY, "facts": {"order": [ORDER], "discount": [["o9", 90]]}}, 403, "--open"),
        ({**QUERY, "facts": {"order": [ORDER], "neg banned": [["zed"]]}}, 403, "--open"),
        ({**QUERY, "facts": {"order": [ORDER], "overrides": [["standard", "bulk"]]}}, 403, "overrides"),
        ({"query": "a" * 1_100_000}, 413, "size"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_bad_request(server, body, status, problem):
    found, document = server.http("/decide", body)
    assert found == status and problem in document["error"], document


def test_the_description_fits_the_server(server):
    _, description = server.http("/openapi.json")
    schemas = description["components"]["schemas"]
    (example,) = schemas["Request"]["examples"]
    for path, name in [("/decide", "Decision"), ("/explain", "Explanation"), ("/health", "Health")]:
        status, document = server.http(path, example if "post" in description["paths"][path] else None)
        assert status == 200 and set(schemas[name]["required"]) == document.keys()
        assert all(step.keys() <= schemas["Step"]["properties"].keys() for step in document.get("steps", ()))


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example"},
    ],
)
@pytest.mark.parametrize("path", ["/messages", "/acc", "/decide", "/playground/run", "/dialog"])
def test_other_origins_are_refused(server, path, headers):
    assert server.http(path, "(insert :content (driven))", headers)[0] == 403
    assert ":content false" in server.http("/messages", "(ask-if :content (driven))", {"Origin": server.url})[1]


def test_plain_messages(server):
    assert server.http("/messages", "(subscribe :sender poller :content (ping ?x))") == (200, "")
    server.http("/messages", "(tell :sender t :content (ping 1))")
    assert "(ping 1)" in server.http("/messages", "(register :name poller)")[1]
    with server.connect("held"):
        assert server.http("/messages", "(unregister :sender held)")[0] == 403


def test_a_dialog_is_hosted(server):
    assert "<form" in server.http("/dialog")[1]


def test_answers_are_posted_to_the_sender(server, platform):
    fields = {"language": "fipa-sl", "reply_with": "1_q", "conversation_id": "C 1"}
    assert post(server, f"{platform.url}/acc", "subscribe", "((all ?x (stock ?x)))", **fields) == 200
    assert [platform.posts.get(timeout=PATIENCE)[1].act for _ in range(2)] == ["agree", "inform"]
    server.http("/messages", '(insert :content (stock "crème brûlée"))')
    _, message = platform.posts.get(timeout=PATIENCE)
    assert gist(message) == 'inform ((= (all ?x (stock ?x)) (set "crème brûlée")))'
    assert (message.in_reply_to, message.conversation_id, message.sender.name) == ("1_q", "C 1", "rules")


def test_only_allowed_addresses_are_posted_to(server, platform):
    for path in ["/other", "/acc/../other", "/acc?x=1", "/accent"]:
        assert post(server, platform.url + path, "query-if", "(banned zed)") == 403
    elsewhere = (AgentId("other", (f"{platform.url}/other",)),)
    assert post(server, f"{platform.url}/acc", "query-if", "(banned zed)", reply_to=elsewhere) == 200
    assert platform.posts.get(timeout=PATIENCE)[0] == "/acc"
    assert post(server, f"{platform.url}/moved", "query-if", "(banned zed)", "mover") == 200
    eventually(lambda: "answered 307" in server.log)
    assert platform.posts.get()[0] == "/moved" and platform.posts.empty()


def test_a_broken_envelope(server):
    assert server.http("/acc", json.dumps({}), {"Content-Type": "multipart/mixed"})[0] == 400
