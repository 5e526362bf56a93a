"""The agent without a network: messages go in, and all that it would send comes out."""

from collections.abc import Iterable, Mapping
from typing import Unpack

from courteous.acl.encodings import scan_messages
from courteous.acl.message import Malformed, Message
from courteous.agent.access import claimed_name, without_token
from courteous.agent.agent import Agent
from courteous.agent.files import Files
from courteous.agent.policy import ANONYMOUS, Policy, RefusedError
from courteous.agent.post import Collector
from courteous.agent.resident import Resident
from courteous.agent.runner import finish
from courteous.compiler.files import decode
from courteous.rules import Rules
from courteous.settings import Options, Settings
from courteous.tables import Facts

Messages = str | bytes | Message | Iterable[Message]


class Replies(list[Message]):
    def __str__(self) -> str:
        """As `courteous reply` prints them."""
        return "".join(f"{message}\n" for message in self)


class Exchange:
    """It remembers from one call to the next. Each sender is taken at its word, and counts as connected."""

    def __init__(
        self, files: Mapping[str, Files], policy: Policy, settings: Settings, residents: Iterable[Resident] = ()
    ) -> None:
        self._agent = Agent(files, policy, settings)
        self._sent: list[Message] = []
        self._registered = ANONYMOUS  # who sends the messages that name nobody
        finish(self._agent.start(residents, self._sent.append))

    @classmethod
    def of(
        cls,
        rules: Rules,
        facts: Facts = None,
        *,
        name: str = "",
        open: Iterable[str] = (),
        terms: Iterable[str] = (),
        admins: Iterable[str] = (),
        explain: bool = False,
        stream_end: str = "eos",
        **options: Unpack[Options],
    ) -> "Exchange":
        opened, offered, trusted = ([each] if isinstance(each, str) else [*each] for each in (open, terms, admins))
        policy = Policy(name, frozenset(opened), tuple(offered), frozenset(trusted), explain, stream_end)
        settings = Settings(**options)
        return cls({"": Files(rules, facts, settings)}, policy, settings)

    def send(self, messages: Messages, name: str = "<message>") -> Replies:
        """Text may hold any number of messages, in any encodings."""
        if isinstance(messages, bytes):
            messages = decode(messages, name)
        if isinstance(messages, Message):
            messages = [messages]
        replies = Replies()
        for message in scan_messages(messages, name) if isinstance(messages, str) else messages:
            replies += self.take(message)
        return replies

    def take(self, message: Message | Malformed | None = None) -> list[Message]:
        """All that has been sent since the last call."""
        if message is not None:
            self._receive(message)
        sent = self._sent.copy()
        self._sent.clear()
        return sent

    def _receive(self, message: Message | Malformed) -> None:
        agent, said = self._agent, message.partial if isinstance(message, Malformed) else message
        name = claimed_name(said) or self._registered
        if said.act == "register" and not said.sender:
            self._registered = name
        peer = agent.post.peers.get(name)
        if peer is None:
            agent.post.join(peer := Collector(name, self._sent))
        elif not isinstance(peer, Collector):
            message = Malformed(RefusedError(f"the name {name} belongs to a resident agent"), said)
            peer = Collector(ANONYMOUS, self._sent)
        peer.encoding = said.encoding
        finish(agent.receive(without_token(message) if isinstance(message, Message) else message, peer))


def reply(rules: Rules, messages: Messages, facts: Facts = None, **options: object) -> Replies:
    """What a new agent sends in answer. The options are those of `Exchange.of`."""
    return Exchange.of(rules, facts, **options).send(messages)  # type: ignore[arg-type]
