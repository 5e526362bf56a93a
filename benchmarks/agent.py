"""The server on loopback: how it scales, its rate beside an echo server, and its memory over many messages.

Usage: python benchmarks/agent.py [MESSAGES]
"""

import asyncio
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from courteous.acl import Message
from courteous.acl.content import Names, language_of
from courteous.acl.streams import Stream

SERVE = ["-m", "courteous", "serve", "--port", "0", "--tcp-port", "0"]
ROUNDS, PER_ROUND = 7, 300


async def echo() -> None:
    """It parses each message and its content, and writes the message back."""

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        stream, kif, names = Stream(1 << 20), language_of("kif", ""), Names()
        while data := await reader.read(1 << 16):
            messages = [message for message in stream.feed(data) if isinstance(message, Message)]
            for message in messages:
                kif.read_question(message.content, names)
            writer.write("".join(f"{message}\n" for message in messages).encode())
            await writer.drain()

    server = await asyncio.start_server(talk, "127.0.0.1", 0)
    print(f"echoing on 127.0.0.1:{server.sockets[0].getsockname()[1]}", file=sys.stderr, flush=True)
    await server.serve_forever()


class Line:
    """A connection on which each answer is one line."""

    def __init__(self, port: int, process: psutil.Process) -> None:
        self.port, self.process = port, process
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.read = self.socket.makefile("rb").readline

    def ask(self, text: str, expected: str) -> None:
        self.socket.sendall(text.encode())
        answer = self.read().decode()
        assert expected in answer, answer

    def pour(self, texts: Sequence[str]) -> None:
        """Send without waiting for answers, of which each message gets one."""
        sending = threading.Thread(target=self.socket.sendall, args=["\n".join(texts).encode()])
        sending.start()
        for _ in texts:
            answer = self.read()
            assert answer.startswith((b"(reply", b"(ask")), answer
        sending.join()


@contextmanager
def running(*arguments: str) -> Iterator[Line]:
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            yield Line(int(re.findall(r":(\d+)", process.stderr.readline())[-1]), psutil.Process(process.pid))
        finally:
            process.terminate()


def store(line: Line, facts: int) -> None:
    batches = (range(start, start + 1000) for start in range(0, facts, 1000))
    line.pour(
        [f"(insert :reply-with r :content (and {' '.join(f'(price i{n} {n})' for n in each)}))" for each in batches]
    )


def compare(
    label: str, target: str, steps: Iterable[Callable[[], None]], times: int = PER_ROUND, each: int = 1
) -> None:
    """The two take turns, so that a busy machine slows both alike."""
    seconds: dict[Callable[[], None], list[float]] = {step: [] for step in steps}
    for _ in range(ROUNDS):
        for step, found in seconds.items():
            start = time.perf_counter()
            for _ in range(times):
                step()
            found.append((time.perf_counter() - start) / times / each)
    base, ours = (median(found) * 1e6 for found in seconds.values())
    print(f"{label:62}{base:8.0f} us{ours:8.0f} us{ours / base:8.2f}  {target}")


def insert_and_ask(line: Line, facts: int) -> Callable[[], None]:
    store(line, facts)
    line.ask("(insert :reply-with r :content (<= (dear ?i) (price ?i ?p) (> ?p 50)))", "true")
    numbers = count()

    def step() -> None:
        number = next(numbers)
        line.ask(f"(insert :reply-with r :content (price new{number} 99))", "true")
        line.ask(f"(ask-one :content (dear new{number}))", f"(dear new{number})")

    return step


def route(line: Line, subscriptions: int) -> Callable[[], None]:
    subscriber = Line(line.port, line.process)
    subscriber.pour([f"(subscribe :reply-with s{n} :content (price i{n} ?p))" for n in range(subscriptions)])
    numbers = count()

    def step() -> None:
        fact = f"(price i{next(numbers) * 7 % subscriptions} 5)"
        line.socket.sendall(f"(tell :content {fact})".encode())
        assert fact in subscriber.read().decode()

    return step


def question(number: int) -> str:
    return (
        f"(ask-one :sender ann :receiver db :reply-with q{number} :language kif :content (price i{number % 1000} ?p))"
    )


def asks(line: Line, together: int) -> Callable[[], None]:
    numbers = count()
    if together == 1:
        return lambda: line.ask(question(next(numbers)), "(price i")
    return lambda: line.pour([question(next(numbers)) for _ in range(together)])


def memory(line: Line, messages: int) -> None:
    """Every message is new, and the number of stored facts stays the same."""
    store(line, 1000)
    line.ask("(subscribe :sender ann :reply-with s :content (price never ?p))", "true")
    sizes = []
    for start in range(0, messages, 10_000):
        texts = []
        for number in range(start, start + 10_000, 10):
            texts += [f"({act} :reply-with r :content (price n{number} 1))" for act in ("insert", "tell", "delete")]
            texts += [f"(ask-if :content (price n{number} ?p))", *map(question, range(number, number + 6))]
        line.pour(texts)
        sizes.append(line.process.memory_info().rss / 2**20)
    first, last = sizes[len(sizes) // 10], sizes[-1]
    label = f"memory: after a tenth of {messages:,} messages, and after all"
    print(f"{label:62}{first:8.0f} MB{last:8.0f} MB{last / first:8.2f}  flat")


def main() -> None:
    with TemporaryDirectory() as folder:
        for label, small, large in [("", [], []), (", with --db", ["--db", f"{folder}/a"], ["--db", f"{folder}/b"])]:
            with running(*SERVE, *small) as one, running(*SERVE, *large) as other:
                steps = [insert_and_ask(one, 1000), insert_and_ask(other, 100_000)]
                compare(f"insert, then ask-one: 1,000 and 100,000 facts{label}", "at most 3", steps, 100)
    with running(*SERVE) as one, running(*SERVE) as other:
        compare("route a tell: 10 and 10,000 subscriptions", "at most 3", [route(one, 10), route(other, 10_000)])
    with running(__file__, "echo") as one, running(*SERVE) as other:
        store(other, 1000)
        compare("ask-one, one at a time: echo server and courteous", "at most 2", [asks(one, 1), asks(other, 1)])
        steps = [asks(one, 2000), asks(other, 2000)]
        compare("ask-one, without waiting: echo server and courteous", "at most 2", steps, 1, 2000)
    with running(*SERVE) as line:
        memory(line, int(sys.argv[1]) if sys.argv[1:] else 1_000_000)


if __name__ == "__main__":
    asyncio.run(echo()) if sys.argv[1:] == ["echo"] else main()
