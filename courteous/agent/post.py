"""Who is connected, and how to reach them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from typing import TYPE_CHECKING, Protocol

from courteous.acl.message import AgentId, Message
from courteous.agent.policy import ANONYMOUS, Bounds
from courteous.agent.recent import Recent
from courteous.agent.runner import Runner

if TYPE_CHECKING:
    from courteous.agent.store import Store

_SAVING = f"{ANONYMOUS}saving"  # a lane that is no agent's


class Peer(ABC):
    """The far end of a conversation. Whoever makes one has established its name."""

    name: str
    encoding = ""  # for the messages of others that are passed on to it

    @abstractmethod
    def send(self, message: Message) -> None:
        """An answer to what it sent."""

    def push(self, message: Message) -> None:
        """A message that it was not waiting for."""
        self.send(message)

    def close(self) -> None:
        return None


class Collector(Peer):
    """A peer whose messages are put in a list."""

    def __init__(self, name: str, sent: list[Message]) -> None:
        self.name, self._sent = name, sent
        self.size = 0

    def send(self, message: Message) -> None:
        self._sent.append(message)
        self.size += size_of(message)


class Courier(Protocol):
    def carry(self, message: Message, receiver: AgentId) -> bool:
        """Post the message, if the receiver has an address that is allowed."""
        ...


class Post:
    def __init__(self, bounds: Bounds, runner: Runner, store: Store | None) -> None:
        self.bounds, self._runner, self._store = bounds, runner, store
        self.peers: dict[str, Peer] = {}
        self.courier: Courier | None = None
        self.remote = Recent[str, AgentId](bounds.agents)  # agents that came over HTTP
        self.absent = Recent[str, bool](bounds.agents)  # agents that have been connected
        self._held: dict[str, deque[Message]] = {}
        self._held_size = 0
        for name, message in store.held() if store else ():
            self.absent.keep(name, True)
            self._keep(name, message)

    def knows(self, name: str) -> bool:
        return name in self.peers or name in self.remote or name in self.absent

    def join(self, peer: Peer) -> None:
        self.peers[peer.name] = peer
        for message in self.take_held(peer.name):
            peer.send(message)

    def meet(self, agent: AgentId) -> None:
        """An agent has posted a message, and can be posted to."""
        self.remote.keep(agent.name, agent)
        for message in self.take_held(agent.name):
            if not self.deliver(message, agent, True):
                self.hold_anyway(agent.name, message)

    def leave(self, peer: Peer) -> None:
        if self.peers.get(peer.name) is peer:
            del self.peers[peer.name]
            if not peer.name.startswith(ANONYMOUS):
                self.absent.keep(peer.name, True)

    def deliver(self, message: Message, receiver: AgentId, own_encoding: bool = False) -> bool:
        """False if the receiver cannot be reached now."""
        if peer := self.peers.get(receiver.name):
            peer.push(message if own_encoding or not peer.encoding else message._replace(encoding=peer.encoding))
            return True
        known = receiver if receiver.addresses else self.remote.get(receiver.name, receiver)
        return bool(self.courier and self.courier.carry(message, known))

    def hold(self, name: str, message: Message) -> bool:
        """Keep a message for an agent that is away. False if there is no room."""
        held = self._held.setdefault(name, deque())
        if len(held) >= self.bounds.queue_messages or self._held_size > self.bounds.kept_bytes:
            return False
        self.hold_anyway(name, message)
        return True

    def hold_anyway(self, name: str, message: Message) -> None:
        self._keep(name, message)
        if self._store and not name.startswith(ANONYMOUS):
            self._store.hold(name, message)
            if not self._runner.backlog(_SAVING):  # one write for all the subscribers that a change wakes
                self._runner.queue(_SAVING, self._save)
                self._runner.start()

    async def _save(self) -> None:
        if self._store:
            self._store.save_held()

    def _keep(self, name: str, message: Message) -> None:
        self._held.setdefault(name, deque()).append(message)
        self._held_size += size_of(message)

    def take_held(self, name: str) -> deque[Message]:
        held = self._held.pop(name, deque())
        if held and self._store:
            self._store.release(name)
        self._held_size -= sum(map(size_of, held))
        return held


def size_of(message: Message) -> int:
    return 300 + sum([len(part) for part in (*message, *message.extras.values()) if type(part) is str])
