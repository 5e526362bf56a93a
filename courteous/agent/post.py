"""Who is connected, and how to reach them."""

from abc import ABC, abstractmethod
from collections import deque
from typing import Protocol

from courteous.acl.message import AgentId, Message
from courteous.agent.policy import ANONYMOUS, Bounds
from courteous.agent.recent import Recent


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
    def __init__(self, bounds: Bounds) -> None:
        self.bounds = bounds
        self.peers: dict[str, Peer] = {}
        self.courier: Courier | None = None
        self.remote = Recent[str, AgentId](bounds.agents)  # agents that came over HTTP
        self.absent = Recent[str, bool](bounds.agents)  # agents that have been connected
        self._held: dict[str, deque[Message]] = {}
        self._held_size = 0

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
        if len(held) >= self.bounds.queue_messages or self._held_size > 8 * self.bounds.queue_bytes:
            return False
        self.hold_anyway(name, message)
        return True

    def hold_anyway(self, name: str, message: Message) -> None:
        self._held.setdefault(name, deque()).append(message)
        self._held_size += size_of(message)

    def take_held(self, name: str) -> deque[Message]:
        held = self._held.pop(name, deque())
        self._held_size -= sum(map(size_of, held))
        return held


def size_of(message: Message) -> int:
    return len(message.content) + 300
