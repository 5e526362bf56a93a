"""DMML as agent messages: one message for each act or profile, whose content is the act's own."""

from collections.abc import Iterable
from html import escape
from itertools import groupby

from lxml import etree

from courteous.acl import AgentId, Message
from courteous.compiler.errors import InputError
from courteous.compiler.syntax.xml import Element
from courteous.dialog.dmml import KINDS, Act, Dmml, Move, Profile, checked, read_dmml
from courteous.dialog.markup import E

LANGUAGE = "DMML"
_EXTRA = "dmml-"  # before the name of each parameter that holds what ACL has no place for
# An act takes the first performative that fits it, and a message with no such parameters the first act for its own.
_PERFORMATIVES: list[tuple[str, str, dict[str, str]]] = [
    ("confirm", "response", {"type": "confirmation", "status": "confirmed"}),
    ("disconfirm", "response", {"type": "confirmation", "status": "rejected"}),
    ("refuse", "response", {"type": "notification", "status": "refused"}),
    ("failure", "response", {"type": "notification", "status": "failed"}),
    ("not-understood", "response", {"type": "clarification", "status": "invalid"}),
    ("cancel", "command", {"type": "cancel"}),
    ("query-if", "request", {"type": "confirmation"}),
    ("query-ref", "request", {"type": "info"}),
    ("query-ref", "request", {"type": "identification"}),
    ("request", "request", {}),
    ("request", "command", {}),
    ("inform", "assertion", {}),
    ("inform", "response", {}),
]
_IN_KQML = {
    **dict.fromkeys(["confirm", "inform"], "tell"),
    **dict.fromkeys(["cancel", "request"], "achieve"),
    **dict.fromkeys(["not-understood", "failure"], "error"),
    **{"disconfirm": "untell", "refuse": "sorry", "query-if": "ask-if", "query-ref": "ask-one"},
}
_SYNONYMS = {kqml: fipa for fipa, kqml in _IN_KQML.items()} | {"reply": "inform"}
_SYNONYMS |= {"agree": "confirm", "accept-proposal": "confirm", "reject-proposal": "disconfirm"}


def to_messages(document: Dmml, encoding: str = "fipa") -> list[Message]:
    found = []
    for part in document.parts:
        addressed = Message(
            _performative("inform", encoding),
            sender=AgentId(part.get("from")) if part.get("from") else None,
            receivers=(AgentId(part.get("to")),) if part.get("to") else (),
            language=LANGUAGE,
            conversation_id=part.get("conversation"),
            encoding=encoding,
        )
        if isinstance(part, Profile):
            found.append(addressed._replace(content=str(part), extras={_EXTRA + "act": "profile"}))
        else:
            found += [_message(addressed, part, act) for act in part.acts]
    return found


def _performative(fipa: str, encoding: str) -> str:
    return _IN_KQML[fipa] if encoding == "kqml" else fipa


def _message(addressed: Message, move: Move, act: Act) -> Message:
    fitting = (
        p for p, kind, needs in _PERFORMATIVES if kind == act.kind and all(act.get(k) == needs[k] for k in needs)
    )
    rest = {str(k): str(v) for k, v in act.element.items() if k not in ("id", "previousmoveid") and "{" not in str(k)}
    rest |= {"act": act.kind, "move": move.get("id"), "channel": move.get("channel")}
    inside = escape(act.element.text or "", quote=False) + "".join(
        etree.tostring(e, encoding="unicode") for e in act.element
    )
    return addressed._replace(
        act=_performative(next(fitting), addressed.encoding),
        content=inside,
        reply_with=act.get("id"),
        in_reply_to=act.get("previousmoveid"),
        extras={_EXTRA + name.lower(): value for name, value in rest.items() if value},
    )


def from_messages(messages: Iterable[Message]) -> Dmml:
    """Messages in a row that name the same move make one."""
    root = E.dmml(version="1.0")
    numbered = enumerate(messages, 1)
    for _, run in groupby(numbered, lambda each: (_address(each[1]), each[1].extras.get(_EXTRA + "move") or each[0])):
        run_of = list(run)
        move = E.move(_address(run_of[0][1]))
        for number, message in run_of:
            element = _element(message, f"<message {number}>")
            if element.tag == "profile":
                element.attrib.update({k: v for k, v in _address(message).items() if k not in element.attrib})
            (root if element.tag == "profile" else move).append(element)
        root.extend([move] if len(move) else [])
    return checked(root, "<messages>")


def _address(message: Message) -> dict[str, str]:
    address = {
        "from": message.sender.name if message.sender else "",
        "to": message.receivers[0].name if message.receivers else "",
        "channel": message.extras.get(_EXTRA + "channel", ""),
        "conversation": message.conversation_id,
        "id": message.extras.get(_EXTRA + "move", ""),
    }
    return {name: value for name, value in address.items() if value}


def _element(message: Message, name: str) -> Element:
    if message.language.upper() not in (LANGUAGE, "XML", ""):
        raise InputError(f"{name} is in the language {message.language}", hint=f"a dialog's language is {LANGUAGE}")
    if message.content.lstrip().startswith("<profile"):
        return read_dmml(message.content, name).element[0]
    extras = {key.removeprefix(_EXTRA): value for key, value in message.extras.items() if key.startswith(_EXTRA)}
    performative = _SYNONYMS.get(message.act, message.act)
    kind, implied = next(((kind, needs) for p, kind, needs in _PERFORMATIVES if p == performative), ("", {}))
    if "act" in extras:
        kind, implied = extras["act"], {}
    elif kind == "assertion" and message.in_reply_to:
        kind = "response"
    if kind not in KINDS:
        raise InputError(f"a dialog has no act for {name}'s {message.act}", hint="send inform, request or query-ref")
    act = read_dmml(f"<move><{kind}>{message.content}</{kind}></move>", name).element[0][0]
    own = {key: value for key, value in extras.items() if key not in ("act", "move", "channel") and key.isidentifier()}
    attributes = implied | own | {"id": message.reply_with, "previousmoveid": message.in_reply_to}
    act.attrib.update({key: value for key, value in attributes.items() if value})
    return act
