"""What the encodings share: building a message from its parameters, and fitting one to FIPA's vocabulary."""

import re
from collections.abc import Set
from datetime import UTC, datetime, timedelta
from typing import Any

from courteous.acl.message import FIPA_ACTS, NO_EXTRAS, TEXT_FIELDS, AgentId, Message
from courteous.compiler.errors import InputError
from courteous.compiler.runtime.conversion import FORBIDDEN_CHARACTER
from courteous.compiler.source import Place, Position

AGENT_ROLES = ("sender", "receiver", "reply-to")
# FIPA's encodings admit only FIPA's acts. Any other goes as the nearest one, with its own name in this parameter.
ORIGINAL_ACT = "performative"
_NEAREST = {
    **dict.fromkeys(["tell", "reply", "eos"], "inform"),
    **dict.fromkeys(["ask-one", "ask-all", "ask-about", "stream-all", "stream-about", "evaluate"], "query-ref"),
    "ask-if": "query-if",
    "untell": "disconfirm",
    "sorry": "refuse",
    "error": "failure",
    "deny": "cancel",
    "monitor": "subscribe",
}
_FIPA_TIME = re.compile(r"([+-]?)(\d{4})(\d\d)(\d\d)[Tt](\d\d)(\d\d)(\d\d)(\d{3})([A-Za-z]?)")
_NAME = re.compile(r"[a-z0-9_][a-z0-9_.*-]*")

Where = Position | Place | None


class Parameters:
    """Collects a message's parameters, by their names on the wire."""

    __slots__ = ("extras", "fields")

    def __init__(self) -> None:
        self.fields: dict[str, Any] = {}
        self.extras: dict[str, str] = {}

    def add_text(self, name: str, text: str, at: Where) -> None:
        if name not in TEXT_FIELDS:
            self.add_extra(name.removeprefix("x-"), text, at)
        elif TEXT_FIELDS[name] in self.fields:
            raise InputError(f"this message has two values for {name}", at)
        else:
            self.fields[TEXT_FIELDS[name]] = text

    def add_extra(self, name: str, text: str, at: Where) -> None:
        if name in self.extras:
            raise InputError(f"this message has two values for {name}", at)
        self.extras[checked_name(name, at)] = text

    def add_agents(self, role: str, agents: tuple[AgentId, ...], at: Where) -> None:
        if role != "sender":
            field = "receivers" if role == "receiver" else "reply_to"
            self.fields[field] = self.fields.get(field, ()) + agents
        elif len(agents) != 1 or role in self.fields:
            raise InputError("a message has one sender", at)
        else:
            self.fields[role] = agents[0]

    def message(self, act: str, encoding: str, at: Where) -> Message:
        act = checked_name(self.extras.pop(ORIGINAL_ACT, act).lower(), at)
        return Message(act, extras=self.extras or NO_EXTRAS, encoding=encoding, **self.fields)

    def salvage(self, act: str, encoding: str) -> Message:
        """What a malformed message said that an answer can repeat."""
        fields = {name: value for name, value in self.fields.items() if not _has_forbidden(value)}
        return Message(act, encoding=encoding, **fields)


def _has_forbidden(value: Any) -> bool:
    return bool(FORBIDDEN_CHARACTER.search(value)) if isinstance(value, str) else any(map(_has_forbidden, value))


def agents_of(message: Message) -> list[tuple[str, tuple[AgentId, ...]]]:
    groups = (message.sender,) if message.sender else (), message.receivers, message.reply_to
    return [(role, agents) for role, agents in zip(AGENT_ROLES, groups, strict=True) if agents]


def checked_name(name: str, at: Where) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(f"`{name[:40]}` cannot be the name of an act or a parameter", at)
    return name


def for_fipa(message: Message, acts: Set[str] = FIPA_ACTS) -> Message:
    """The message with one of these acts, and its deadline as FIPA writes times."""
    if message.reply_by and not _FIPA_TIME.fullmatch(message.reply_by):
        message = message._replace(reply_by=write_time(read_time(message.reply_by)))
    if message.act in acts:
        return message
    extras = {**message.extras, ORIGINAL_ACT: message.act}
    return message._replace(act=_NEAREST.get(message.act, "request"), extras=extras)


def read_time(text: str) -> datetime:
    """FIPA's `20270131T120000000Z`, the same with a sign for a time from now, or ISO 8601. No zone means local."""
    try:
        if not (found := _FIPA_TIME.fullmatch(text)):
            return datetime.fromisoformat(text).astimezone(UTC)
        year, month, day, hour, minute, second, milliseconds = map(int, found.groups()[1:-1])
        if found[1]:
            span = timedelta(year * 365 + month * 30 + day, second, 0, milliseconds, minute, hour)
            return datetime.now(UTC) + (span if found[1] == "+" else -span)
        zone = UTC if found[9] else None
        return datetime(year, month, day, hour, minute, second, milliseconds * 1000, zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"{text[:40]} is not a time", hint="write it like 20270131T120000000Z") from None


def write_time(time: datetime) -> str:
    return f"{time.year:04}{time:%m%dT%H%M%S}{time.microsecond // 1000:03}Z"
