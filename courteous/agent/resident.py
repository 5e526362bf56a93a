"""Agents that live inside the server."""

from typing import Protocol

from courteous.acl.message import Message


class Resident(Protocol):
    """It is routed to and from like a connected agent. What it sends goes out under its own name."""

    @property
    def name(self) -> str: ...

    def start(self) -> list[Message]: ...

    def receive(self, message: Message) -> list[Message]: ...

    def next_alarm(self) -> float | None:
        """The seconds until it wants `wake` to be called, or None for never."""
        ...

    def wake(self) -> list[Message]: ...
