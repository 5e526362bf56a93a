"""Messages over HTTP: FIPA's transport, and a plain exchange."""

import logging
from itertools import count

from aiohttp import web

from courteous.acl.encodings import scan_messages
from courteous.acl.envelopes import open_envelope
from courteous.acl.message import AgentId, Malformed, Message
from courteous.agent.access import TOKEN, Access, claimed_name, without_token
from courteous.agent.agent import Agent
from courteous.agent.exchange import Replies
from courteous.agent.policy import ANONYMOUS, RefusedError
from courteous.agent.post import Collector, Peer
from courteous.agent.server.courier import Courier
from courteous.agent.server.guard import MTP_PATH, token_of
from courteous.agent.server.scheduling import Scheduler
from courteous.compiler.errors import LimitError
from courteous.compiler.files import decode

_log = logging.getLogger(__name__)
_MOST_MESSAGES = 1000  # in one request


class _Platform(Peer):
    """An agent that is answered by posts to its own platform."""

    def __init__(self, sender: AgentId, courier: Courier) -> None:
        self.name, self._sender, self._courier = sender.name, sender, courier

    def send(self, message: Message) -> None:
        if not self._courier.carry(message, self._sender):
            _log.warning("a message for %r was lost: too many are waiting", self.name[:80])


class Posting:
    def __init__(self, agent: Agent, scheduler: Scheduler, access: Access, courier: Courier) -> None:
        self.agent, self.scheduler, self.access, self.courier = agent, scheduler, access, courier
        self._numbers = count(1)

    def routes(self) -> list[web.RouteDef]:
        return [web.post(MTP_PATH, self.transport), web.post("/messages", self.exchange)]

    def _identify(self, request: web.Request, message: Message) -> str:
        name = self.access.identify(claimed_name(message), token_of(request) or message.extras.get(TOKEN, ""))
        if name == self.agent.identity.name or (name in self.agent.post.peers and not self.access.needs_tokens):
            raise RefusedError(f"the name {name} is in use")
        return name

    async def transport(self, request: web.Request) -> web.Response:
        """The response only says that the message arrived."""
        agent = self.agent
        message, origin = open_envelope(request.headers.get("Content-Type", ""), await request.read())
        said = message.partial if isinstance(message, Malformed) else message
        sender = said.sender or origin or AgentId("")
        if not sender.addresses and origin:
            sender = sender._replace(addresses=origin.addresses)
        said = said._replace(sender=sender)
        if not (name := self._identify(request, said)):
            raise RefusedError("this message has no sender")
        if self.courier.address_of(sender) is None:
            address = next(iter(sender.addresses), "ADDRESS")[:200]
            _log.warning("refused a message from %r: to answer it, add --allow-post %r", name[:80], address)
            raise RefusedError("this server may not post to the sender", hint=f"it needs --allow-post {address}")
        if self.scheduler.backlog(name) >= _MOST_MESSAGES:
            raise LimitError("too many of your messages are waiting")
        agent.post.meet(sender := sender._replace(name=name))
        said = without_token(said._replace(sender=sender))
        taken = Malformed(message.error, said) if isinstance(message, Malformed) else said
        self.scheduler.queue(name, lambda: agent.receive(taken, _Platform(sender, self.courier)))
        self.scheduler.start()
        return web.Response()

    async def exchange(self, request: web.Request) -> web.Response:
        """The response holds the answers, and whatever has been kept for the sender."""
        agent, body = self.agent, await request.read()
        messages = await self.scheduler.aside(lambda: list(scan_messages(decode(body, "<message>"))))
        if len(messages) > _MOST_MESSAGES:
            raise LimitError(f"a request holds at most {_MOST_MESSAGES:,} messages")
        heard = [each.partial if isinstance(each, Malformed) else each for each in messages]
        names = {self._identify(request, each) for each in heard} - {""}
        if len(names) > 1:
            raise RefusedError("the messages of one request have one sender")
        sent = Replies()
        peer = Collector(names.pop() if names else f"{ANONYMOUS}request {next(self._numbers)}", sent)
        if peer.name not in agent.post.peers:
            agent.post.join(peer)
        try:
            for message, said in zip(messages, heard, strict=True):
                peer.encoding = said.encoding
                await agent.receive(without_token(message) if isinstance(message, Message) else message, peer)
                await self.scheduler.settle(peer.name)
                await self.scheduler.breathe()
                if peer.size > agent.policy.bounds.queue_bytes and message is not messages[-1]:
                    await agent.receive(
                        Malformed(RefusedError("the answers are too long; the rest was not read"), said), peer
                    )
                    break
            if any(receiver.name in agent.residents for each in heard for receiver in each.receivers):
                await self.scheduler.quiet(agent.residents)
        finally:
            agent.part(peer)
        return web.Response(body=str(sent).encode(errors="replace"), content_type="text/plain", charset="utf-8")
