"""Standing questions, and what each sends when the facts or the rules change."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping

from courteous.acl.message import AgentId, Message
from courteous.agent.asking import Answer
from courteous.agent.layers import Fact
from courteous.agent.request import Request
from courteous.compiler.errors import InputError
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import (
    Literal,
    Term,
)

Told = Mapping[Fact, Literal]  # each fact, and how it was written
Key = tuple[Hashable, Row]  # a group and a pattern in the router's index
TOLD, STORED, ABOUT = "told", "stored", "about"


class Subscription(ABC):
    """`request` is what it answers. `original` is the message that made it, which is what a database keeps."""

    def __init__(self, request: Request, original: Message) -> None:
        self.request = Request(request.agent, request.message, request.who, None)
        self.original = original
        self.number = 0
        self.keys: list[Key] = []
        self.is_stale = False  # a refresh is queued

    @property
    def identity(self) -> Hashable:
        """The same for a request that is repeated, as by a client that has reconnected."""
        original = self.original
        handles = original.ontology, self.request.message.reply_with, original.conversation_id
        return self.request.who, original.act, original.content, original.extras.get("aspect"), *handles

    def send(self, comes: bool, answer: Answer, teller: AgentId | None = None) -> None:
        """As though from the teller, if there is one."""
        request = self.request
        act = ("disconfirm", "inform")[comes] if request.is_fipa else ("untell", "tell")[comes]
        request.send(act, request.language.write(answer), sender=teller)

    @abstractmethod
    async def refresh(self, quietly: bool = False) -> None:
        """Catch up with the knowledge as it now is."""

    @abstractmethod
    async def on_told(self, told: Told, comes: bool, teller: AgentId | None, message: Told) -> None:
        """`told` are the facts of the `message` that may concern it."""

    @abstractmethod
    async def on_stored(self, told: Told, comes: bool, teller: AgentId | None) -> None: ...

    def stumble(self, error: InputError) -> None:
        """Say that a change could not be worked out. The subscription goes on."""
        self.request.fail(error)

    def is_current(self) -> bool:
        """False if the rules that it depends on may have changed."""
        return True

    @property
    def takes_facts(self) -> bool:
        """Whether `on_stored` can work from the changed facts alone."""
        return True


class About(Subscription):
    """Every fact that mentions one value."""

    def __init__(self, request: Request, original: Message, subject: Term) -> None:
        super().__init__(request, original)
        self.subject = subject

    async def refresh(self, quietly: bool = False) -> None:
        self.request.agent.router.index(self, [(ABOUT, (self.subject,))])

    async def on_told(self, told: Told, comes: bool, teller: AgentId | None, message: Told) -> None:
        await self.on_stored(told, comes, teller)

    async def on_stored(self, told: Told, comes: bool, teller: AgentId | None) -> None:
        for literal in told.values():
            self.send(comes, literal, teller)
