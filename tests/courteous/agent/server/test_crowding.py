import socket
from contextlib import ExitStack, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.courteous.agent.support import PATIENCE, Server

HALF_A_REQUEST = b"POST /decide HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"


def is_closed(connection):
    with suppress(ConnectionError):
        return connection.recv(1) == b""
    return True


@pytest.mark.parametrize("sent", [b"", HALF_A_REQUEST], ids=["silent", "slow"])
def test_idle_connections_make_room(tmp_path, sent):
    with Server(tmp_path, "--limit", "connections=3") as server, ExitStack() as stack:
        address = "127.0.0.1", urlsplit(server.url).port
        regular = HTTPConnection(*address, timeout=PATIENCE)
        stack.callback(regular.close)
        idle = []
        for _ in range(6):
            idle.append(stack.enter_context(socket.create_connection(address, PATIENCE)))
            idle[-1].sendall(sent)
            regular.request("GET", "/health")
            assert b"ok" in regular.getresponse().read()
        assert server.http("/health")[0] == 200
        assert all(map(is_closed, idle[:4]))
