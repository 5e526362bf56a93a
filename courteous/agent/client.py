"""A small client for the server's TCP port."""

import asyncio
import secrets
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress

from courteous.acl.encodings import write_message
from courteous.acl.message import IN_XML, Malformed, Message
from courteous.acl.streams import Stream
from courteous.agent.access import TOKEN, claimed_name
from courteous.compiler.errors import EngineError, LimitError
from courteous.compiler.limits import MAX_DOCUMENT_BYTES

Hear = Callable[[Message], None]


class _Line:
    """One sender's connection."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, hear: Hear) -> None:
        self._writer, self._hear = writer, hear
        self._encoding = ""
        self._mark = secrets.token_hex(8)
        self._answered = asyncio.Event()
        self.listening = asyncio.create_task(self._listen(reader))

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        stream = Stream(MAX_DOCUMENT_BYTES)
        try:
            while not stream.is_over:
                for message in stream.feed(await reader.read(1 << 20)):
                    if isinstance(message, Malformed):
                        raise EngineError("the server does not speak KQML", hint="--to takes its TCP port, not HTTP's")
                    if message.in_reply_to == self._mark:
                        self._answered.set()
                    else:
                        self._hear(message._replace(encoding=self._encoding) if self._encoding else message)
        finally:
            self._answered.set()

    def send(self, message: Message) -> None:
        """XML goes as a FIPA string, and its answers are turned back."""
        self._encoding = message.encoding if message.encoding in IN_XML else ""
        self._writer.write(write_message(message, "fipa" * bool(self._encoding)).encode(errors="replace") + b"\n")

    async def finish(self) -> bool:
        """Wait until the server, which keeps to the order, has answered all that was sent. False if it hung up."""
        if not self.listening.done():
            self._answered.clear()
            self._writer.write(f"(ping :reply-with {self._mark})\n".encode())
            await self._answered.wait()
        if self.listening.done():
            self.listening.result()
        return not self.listening.done()

    async def close(self) -> None:
        self.listening.cancel()
        self._writer.close()
        with suppress(OSError):
            await self._writer.wait_closed()


class Client:
    """Each sender gets a connection of its own. A message without one goes on that of the last `register`."""

    def __init__(self, host: str, port: int, hear: Hear, token: str = "", tls: ssl.SSLContext | None = None) -> None:
        self._host, self._port, self._hear, self._token, self._tls = host, port, hear, token, tls
        self._lines: dict[str, _Line] = {}

    async def talk(self, messages: Sequence[Message], timeout: float, wait: float) -> None:
        """Send the messages, hear their answers, and go on listening for `wait` seconds."""
        try:
            async with asyncio.timeout(timeout):
                await self._send(messages)
            if wait and self._lines:
                ended, _ = await asyncio.wait(
                    [line.listening for line in self._lines.values()],
                    timeout=min(wait, 1e9),
                    return_when="FIRST_COMPLETED",
                )
                if ended:
                    raise EngineError("the server closed the connection")
        except TimeoutError:
            raise LimitError(f"the server has not answered in {timeout:g} s", hint="raise --timeout") from None
        except OSError as error:
            hint = "check --to and --tls, and that `courteous serve` is running"
            raise EngineError(
                f"cannot talk to {self._host}:{self._port}: {error.strerror or error}", hint=hint
            ) from None
        finally:
            for line in self._lines.values():
                await line.close()

    async def _send(self, messages: Sequence[Message]) -> None:
        registered, last, is_leaving = "", None, False
        for message in messages:
            name = "" if self._token else claimed_name(message) or registered  # a token has one owner
            if message.act == "register" and not message.sender:
                registered = name
            if last and last is not self._lines.get(name):
                await last.finish()
            if name not in self._lines or self._lines[name].listening.done():
                reader, writer = await asyncio.open_connection(self._host, self._port, ssl=self._tls)
                self._lines[name] = _Line(reader, writer, self._hear)
                if self._token:
                    message = message._replace(extras={**message.extras, TOKEN: self._token})
            (last := self._lines[name]).send(message)
            is_leaving = message.act == "unregister"
        if last and not (await last.finish() or is_leaving):
            raise EngineError("the server closed the connection")
        for line in self._lines.values():
            await line.finish()
