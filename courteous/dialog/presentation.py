"""Presentation managers: a stylesheet turns the manager's moves into a channel's language, and entries become moves."""

import threading
from collections.abc import Mapping
from functools import cache
from typing import Any

from lxml import etree

from courteous.compiler.errors import InputError
from courteous.compiler.runtime.conversion import FORBIDDEN_CHARACTER
from courteous.compiler.syntax.xml import Element
from courteous.dialog import acts
from courteous.dialog.application import Application
from courteous.dialog.dmml import Dmml, Move, resource
from courteous.dialog.forms import Field, Form
from courteous.dialog.markup import E

CHANNELS = ("text", "html", "voicexml")
COMMANDS = ("help", "cancel", "exit", "operator", "why")
VERDICTS = ("confirmed", "rejected")
_transforming = threading.Lock()  # a transformation keeps its errors in itself


@cache
def _stylesheet(channel: str) -> etree.XSLT:
    return etree.XSLT(resource(f"{channel}.xsl"))


def present(app: Application, move: Move, channel: str, **parameters: str) -> str:
    """The manager's move in one of CHANNELS."""
    if channel not in CHANNELS:
        raise InputError(f"there is no channel {channel}", hint=f"the channels are {', '.join(CHANNELS)}")
    quoted: dict[str, Any] = {name: etree.XSLT.strparam(value) for name, value in parameters.items()}
    with _transforming:
        return str(_stylesheet(channel)(Dmml.of(acts.outline(app), move).element, **quoted))


def entered(verb: str, form: Form | None = None, texts: Mapping[Field, str] = {}, previous: str = "") -> Element:
    """The act for what a user did: one of COMMANDS or VERDICTS, `greet`, `open` a form, or `answer`."""
    if any(FORBIDDEN_CHARACTER.search(text) for text in (*texts.values(), previous)):
        raise InputError("an answer cannot hold control characters")
    if verb in COMMANDS:
        return acts.act("request", "rationale") if verb == "why" else acts.act("command", verb)
    if verb == "greet":
        return acts.act("assertion", verb)
    if verb in VERDICTS:
        changes = [acts.typed_payload(form, texts)] if form and texts else []
        return acts.act("response", "confirmation", *changes, previous=previous, status=verb)
    if form and verb == "answer":
        return acts.act("response", "info", acts.typed_payload(form, texts), previous=previous)
    if form and verb == "open" and form.opened_by:
        if not form.is_task:  # an assertion adds to earlier ones, so starting afresh means withdrawing the rest
            texts = {each: texts.get(each, "") for each in form if not each.result}
        return acts.act(form.opened_by, "action" if form.is_task else "info", acts.typed_payload(form, texts))
    raise InputError("that is not a command, and opens or answers no form")


def user_move(channel: str, conversation: str, *parts: Element) -> Move:
    address = {"from": "PM", "channel": channel} | ({"conversation": conversation} if conversation else {})
    return Move(E.move(address, *parts))
