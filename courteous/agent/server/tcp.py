"""KQML and FIPA strings over TCP."""

import asyncio
import logging
from contextlib import suppress
from itertools import count
from time import monotonic

from courteous.acl.encodings import write_message
from courteous.acl.message import IN_XML, Malformed, Message
from courteous.acl.streams import Stream
from courteous.agent.access import TOKEN, Access, claimed_name, without_token
from courteous.agent.agent import Agent
from courteous.agent.policy import ANONYMOUS, RefusedError
from courteous.agent.post import Peer
from courteous.agent.server.scheduling import Scheduler

_log = logging.getLogger(__name__)
_CHUNK = 1 << 16
_TURN = 0.005  # seconds of one connection's messages before others are heard
_TOKEN_SECONDS = 10.0  # that a connection may stay without proving its name
_PARTING_SECONDS = 1.0
_SCAN_RATE = 2e7  # characters a second that an unfinished message may cost to look through again


class Listener:
    def __init__(self, agent: Agent, scheduler: Scheduler, access: Access) -> None:
        self.agent, self.scheduler, self.access = agent, scheduler, access
        self.connections: set[Connection] = set()
        self._numbers = count(1)

    async def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = Connection(self, f"{ANONYMOUS}{next(self._numbers)}", reader, writer)
        self.connections.add(connection)
        try:
            with suppress(OSError, asyncio.CancelledError):
                await connection.run()
        finally:
            self.connections.remove(connection)
            writer.transport.abort()

    def close(self) -> None:
        for connection in self.connections:
            connection.close()


class Connection(Peer):
    """It takes its name from the first message that has one, and keeps it."""

    def __init__(
        self, listener: Listener, name: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.listener, self.agent, self.name = listener, listener.agent, name
        self._reader, self._writer = reader, writer
        self._stream = Stream(self.agent.policy.bounds.message_bytes)
        self._is_named = self._is_closing = False
        self._gone = asyncio.Event()
        self._unsent: list[str] = []
        self._unsent_size = 0

    def send(self, message: Message) -> None:
        self._unsent.append(text := write_message(message, "fipa" * (message.encoding in IN_XML)))
        self._unsent_size += len(text)
        if len(self._unsent) == 1:
            asyncio.get_running_loop().call_soon(self._flush)

    def push(self, message: Message) -> None:
        if self._unsent_size + self._writer.transport.get_write_buffer_size() <= self.agent.policy.bounds.queue_bytes:
            self.send(message)
            return
        _log.warning("%s was disconnected, because it does not read its messages", self.name[:80])
        self._writer.transport.abort()
        self.agent.post.leave(self)
        self.agent.router.overflow(self.name)

    def close(self) -> None:
        self._flush()
        self._is_closing = True
        self._writer.close()

    def _close_if_nameless(self) -> None:
        if not self._is_named:
            self.close()

    def _flush(self) -> None:
        if self._unsent and not self._writer.is_closing():
            self._writer.write(("\n".join(self._unsent) + "\n").encode(errors="replace"))
        self._unsent.clear()
        self._unsent_size = 0

    async def run(self) -> None:
        listener, post = self.listener, self.agent.post
        try:
            if len(listener.connections) > post.bounds.connections:
                await self._refuse(Message(""), f"this server takes at most {post.bounds.connections:,} connections")
            elif listener.access.needs_tokens:
                timer = asyncio.get_running_loop().call_later(_TOKEN_SECONDS, self._close_if_nameless)
                await self._listen()
                timer.cancel()
            else:
                post.join(self)
                await self._listen()
        finally:
            self.agent.part(self)
            self._gone.set()
        await self._say_last_words()

    async def _listen(self) -> None:
        stream, settle = self._stream, self.listener.scheduler.settle
        while not (self._is_closing or stream.is_over):
            data = await self._reader.read(_CHUNK)
            turn = monotonic() + _TURN
            for message in stream.feed(data):
                await self._take(message)
                await settle(self.name)
                if self._is_closing:
                    return
                if monotonic() > turn or self._unsent_size > _CHUNK:
                    self._flush()
                    await self._writer.drain()
                    await asyncio.sleep(0)
                    turn = monotonic() + _TURN
            self._flush()
            await self._writer.drain()
            if stream.waiting > _CHUNK:
                await asyncio.sleep(stream.waiting / _SCAN_RATE)

    async def _say_last_words(self) -> None:
        """Closing a socket with unread input would reset it, and the client might lose our last message."""
        self._flush()
        if self._writer.is_closing():
            await asyncio.wait_for(self._writer.wait_closed(), _PARTING_SECONDS)
            return
        self._writer.transport.set_write_buffer_limits(0)
        await asyncio.wait_for(self._writer.drain(), _TOKEN_SECONDS)
        async with asyncio.timeout(_PARTING_SECONDS):
            if self._writer.can_write_eof():
                self._writer.write_eof()
                while await self._reader.read(_CHUNK):
                    pass
            self._writer.close()
            await self._writer.wait_closed()

    async def _take(self, message: Message | Malformed) -> None:
        said = message.partial if isinstance(message, Malformed) else message
        self.encoding = said.encoding
        claimed = claimed_name(said)
        if not self._is_named and (claimed or self.listener.access.needs_tokens):
            try:
                if said is message or not self.listener.access.needs_tokens:
                    await self._take_name(self.listener.access.identify(claimed, said.extras.get(TOKEN, "")))
            except RefusedError as error:
                message = Malformed(error, said)
            self._is_closing |= self.listener.access.needs_tokens and not self._is_named
        elif claimed and claimed != self.name:
            message = Malformed(RefusedError(f"this connection is {self.name}, and cannot speak as another"), said)
        await self.agent.receive(without_token(message) if isinstance(message, Message) else message, self)

    async def _take_name(self, name: str) -> None:
        agent = self.agent
        holder = agent.post.peers.get(name)
        if isinstance(holder, Connection):
            if self.listener.access.needs_tokens:  # the older one may be dead without our knowing
                await holder._refuse(Message("", encoding=holder.encoding), f"{name} has connected again elsewhere")
                holder.close()
                agent.post.leave(holder)
            else:  # it may have closed a moment ago
                with suppress(TimeoutError):
                    await asyncio.wait_for(holder._gone.wait(), _PARTING_SECONDS)
        if name in agent.post.peers or name == agent.identity.name:
            raise RefusedError(f"the name {name} is in use")
        if agent.router.of(self.name) or agent.knowledge.has_private(self.name):
            raise RefusedError("this connection has subscribed or informed without a name, so it cannot take one now")
        agent.part(self)
        self.name, self._is_named = name, True
        agent.post.join(self)

    async def _refuse(self, message: Message, reason: str) -> None:
        await self.agent.receive(Malformed(RefusedError(reason), message), self)
