"""An agent to talk to: in this process, or as `courteous serve` on ports of its own."""

import json
import re
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections import deque
from decimal import Decimal
from pathlib import Path

import courteous
from courteous.acl.streams import Stream
from courteous.agent import Exchange
from courteous.export import dumps
from courteous.settings import ignore

SAMPLES = Path(__file__).parents[3] / "samples"
BOOKSTORE = SAMPLES / "bookstore/discounts.clp"
ORDERS = SAMPLES / "bookstore/order.csv"
PATIENCE = 60
ENDLESS = '(insert :language clp :content "n(0). n(?X + 1) <- n(?X)." :reply-with r)'


def gist(message):
    """The act, and the content or else the comment."""
    return f"{message.act} {message.content or message.extras.get('comment', '')}".strip()


class Talk:
    """`talk("insert", "(p a)")` sends a message from ann, and gives the gist of all that the agent then sends."""

    def __init__(self, rules="", facts=None, **options):
        self.exchange = Exchange.of(courteous.parse(rules), facts, report=ignore, **options)

    def __call__(self, act, content="", sender="ann", **parameters):
        self.sent = self.exchange.send(text_of(act, content, sender=sender, **parameters))
        return [*map(gist, self.sent)]

    def clp(self, act, content, sender="ann", **parameters):
        return self(act, content, sender, language="clp", **parameters)

    def holds(self, content, sender="ann", **parameters):
        return {"reply true": True, "reply false": False}[self.clp("ask-if", content, sender, **parameters)[0]]


def text_of(act, content="", **parameters):
    pairs = {**parameters, "content": content}.items()
    return f"({act} " + " ".join(f':{key.replace("_", "-")} #{len(text)}"{text}' for key, text in pairs if text) + ")"


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Client:
    def __init__(self, connection):
        self.socket, self._stream, self._heard = connection, Stream(1 << 28), deque()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, text):
        self.socket.sendall(text if isinstance(text, bytes) else text.encode())

    def receive(self):
        """None once the server has closed the connection."""
        while not self._heard and not self._stream.is_over:
            self._heard += self._stream.feed(self.socket.recv(1 << 16))
        return self._heard.popleft() if self._heard else None

    def ask(self, text):
        self.send(text)
        return gist(self.receive())


class Server:
    """`courteous serve` with these arguments, and its log in `folder`."""

    def __init__(self, folder, *arguments):
        self._log = Path(folder) / f"server-{time.monotonic_ns()}.log"
        command = [sys.executable, "-m", "courteous", "serve", "--port", "0", "--tcp-port", "0", *map(str, arguments)]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stderr=log)
        eventually(lambda: "strings, " in self.log or self.process.poll() is not None)
        found = re.search(r"serving (\S+)/ and.* \S+:(\d+)", self.log)
        assert found, self.log
        self.url, self.port = found[1], int(found[2])

    @property
    def log(self):
        return self._log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
        assert "Traceback" not in self.log, self.log

    def connect(self, name="", token=""):
        client = Client(socket.create_connection(("127.0.0.1", self.port), PATIENCE))
        if name:
            assert client.ask(text_of("register", name=name, token=token, reply_with="r")) == "reply true"
        return client

    def http(self, path, body=None, headers=None, context=None):
        """The status and the body, which is parsed if it is JSON."""
        data = dumps(body) if isinstance(body, dict) else body
        request = urllib.request.Request(
            self.url + path, data.encode() if isinstance(data, str) else data, headers or {}
        )
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )
        try:
            response = opener.open(request, timeout=PATIENCE)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            text = response.read().decode()
            is_json = "json" in response.headers.get("Content-Type", "")
            return response.status, json.loads(text, parse_float=Decimal) if is_json else text
