"""One model for FIPA ACL and KQML messages, whatever their encoding."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from courteous.compiler.errors import CourteousError

ACML_ACTS = frozenset(
    """accept-proposal agree cancel cfp confirm disconfirm failure inform inform-if inform-ref not-understood propose
    query-if query-ref refuse reject-proposal request request-when request-whenever subscribe""".split()
)
FIPA_ACTS = ACML_ACTS | {"propagate", "proxy"}

# "fipa97" is FIPA's acts in KQML's looser syntax: bare names and unquoted content.
ENCODINGS = ("kqml", "fipa", "fipa97", "acml", "fipa-xml")
IN_XML = ("acml", "fipa-xml")
NO_EXTRAS: Mapping[str, str] = MappingProxyType({})


class AgentId(NamedTuple):
    name: str
    addresses: tuple[str, ...] = ()
    link: str = ""  # ACML's pointer to a description of the agent. It is carried, never fetched.


class Message(NamedTuple):
    """An absent parameter is empty. `act` is in lower case, and `content` is text in `language`."""

    act: str
    content: str = ""
    sender: AgentId | None = None
    receivers: tuple[AgentId, ...] = ()
    reply_to: tuple[AgentId, ...] = ()
    language: str = ""
    ontology: str = ""
    protocol: str = ""
    conversation_id: str = ""
    reply_with: str = ""
    in_reply_to: str = ""
    reply_by: str = ""
    extras: Mapping[str, str] = NO_EXTRAS  # by lower-case name, without `X-`: aspect, comment, ontology-link, ...
    encoding: str = "kqml"  # one of ENCODINGS: how it came, and how it is written unless told otherwise

    def answer(self, act: str, content: str = "", extras: Mapping[str, str] = NO_EXTRAS) -> Message:
        """A reply from the first receiver, in this message's conversation, language and encoding."""
        if self.extras:
            extras = {name: self.extras[name] for name in _COPIED_LINKS if name in self.extras} | dict(extras)
        return Message(
            act,
            content,
            self.receivers[0] if self.receivers else None,
            self.reply_to or ((self.sender,) if self.sender else ()),
            (),
            self.language,
            self.ontology,
            self.protocol,
            self.conversation_id,
            "",
            self.reply_with,
            "",
            extras,
            self.encoding,
        )

    def __str__(self) -> str:
        from courteous.acl.encodings import write_message

        return write_message(self)


class Malformed(NamedTuple):
    """A message that could not be read, and as much of it as was found, to address the answer with."""

    error: CourteousError
    partial: Message


_COPIED_LINKS = ("language-link", "ontology-link", "protocol-link")

# The parameters that are plain text, by their names on the wire, in the order in which they are written.
TEXT_FIELDS = {
    "in-reply-to": "in_reply_to",
    "reply-with": "reply_with",
    "reply-by": "reply_by",
    "language": "language",
    "ontology": "ontology",
    "protocol": "protocol",
    "conversation-id": "conversation_id",
    "content": "content",
}
