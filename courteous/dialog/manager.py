"""Holds many conversations, each apart from the others and for a limited time."""

import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field

from courteous.compiler.errors import InputError
from courteous.dialog.application import Application
from courteous.dialog.attempts import MAX_ATTEMPTS, Attempts
from courteous.dialog.conversation import Conversation, Operator
from courteous.dialog.dmml import Dmml, Move, Profile
from courteous.dialog.replies import notice, reply_to

LIFETIME = 900.0  # seconds of silence
MAX_CONVERSATIONS = 10_000
_ENDED = "This conversation has ended."


@dataclass
class _Held:
    conversation: Conversation
    heard: float
    lock: threading.Lock = field(default_factory=threading.Lock)


class Manager:
    """Any thread may call it.

    A move that names no conversation starts one, under an id that cannot be guessed. With `named`, for callers that
    are trusted to be who they say, a conversation is instead known by its sender and whatever id that chose.
    """

    def __init__(
        self,
        app: Application,
        *,
        named: bool = False,
        lifetime: float = LIFETIME,
        limit: int = MAX_CONVERSATIONS,
        attempts: int = MAX_ATTEMPTS,
        operator: Operator | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.app = app
        self._named, self._lifetime, self._limit, self._operator, self._clock = named, lifetime, limit, operator, clock
        self._attempts = Attempts(attempts, clock)
        self._held: OrderedDict[tuple[str, str], _Held] = OrderedDict()  # the longest silent first
        self._lock = threading.Lock()

    def __len__(self) -> int:
        with self._lock:
            self._expire()
            return len(self._held)

    def answer(self, document: Dmml) -> Dmml:
        """A move for each move, after the application's profile if that was requested.

        A profile that has no address belongs to the conversation of the move after it.
        """
        replies: list[Move | Profile] = []
        started: dict[str, str] = {}  # by sender
        parts = document.parts
        for number, part in enumerate(parts):
            owner = part
            if isinstance(part, Profile) and not (part.get("from") or part.get("conversation")):
                owner = next((each for each in parts[number:] if isinstance(each, Move)), part)
            sender = owner.get("from")
            held = self._find(sender, owner.get("conversation") or started.get(sender, ""))
            if isinstance(held, str):
                replies.append(_notice(part, "closed", held))
                continue
            if not (self._named or owner.get("conversation")):
                started[sender] = held.conversation.id
            replies += self._hear(held, part)
        return Dmml.of(*replies)

    def _hear(self, held: _Held, part: Move | Profile) -> list[Move | Profile]:
        conversation = held.conversation
        with held.lock:
            if conversation.closed:  # while this thread waited
                return [_notice(part, "closed", _ENDED)]
            if isinstance(part, Profile):
                try:
                    conversation.accept(part)
                except InputError as error:
                    return [_notice(part, "invalid", f"The profile was not accepted: {error.message}", conversation.id)]
                return [_notice(part, "accepted", "The profile is in force.", conversation.id)]
            reply = conversation.respond(part)
        if conversation.closed:
            with self._lock:
                self._held.pop(self._key(part.get("from"), conversation.id), None)
        asks_profile = any((each.kind, each.type) == ("request", "profile") for each in part.acts)
        return [*(self.app.profiles if asks_profile else ()), reply]

    def _key(self, sender: str, id: str) -> tuple[str, str]:
        return sender if self._named else "", id

    def _expire(self) -> None:
        while self._held and next(iter(self._held.values())).heard + self._lifetime < self._clock():
            self._held.popitem(last=False)

    def _find(self, sender: str, id: str) -> _Held | str:
        """Or else why there is none. An exception would lose the answers to earlier moves, which may have acted."""
        with self._lock:
            self._expire()
            key = self._key(sender, id or ("" if self._named else secrets.token_urlsafe(24)))
            if key not in self._held:
                if id and not self._named:
                    return _ENDED
                if len(self._held) >= self._limit:
                    return "Too many conversations are open. Try again later."
                self._held[key] = _Held(Conversation(self.app, self._attempts, key[1], self._operator), 0)
            self._held.move_to_end(key)
            self._held[key].heard = self._clock()
            return self._held[key]


def _notice(part: Move | Profile, status: str, summary: str, conversation: str = "") -> Move:
    return reply_to(part, [notice(status, summary, part.get("id"))], conversation=conversation)
