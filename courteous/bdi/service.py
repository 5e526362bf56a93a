"""An agent that lives in the server: a message is an event, `send` sends one, and `set_alarm` asks for an event later.

A message changes a belief only if a plan says so, and an event that breaks a limit or a computation changes nothing.
"""

import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from os import PathLike
from typing import Any

from courteous.acl.content import Language, Names, language_of
from courteous.acl.content.language import as_term
from courteous.acl.message import FIPA_ACTS, AgentId, Message
from courteous.agent.recent import Recent
from courteous.bdi.agent import Agent, still_busy
from courteous.bdi.alarms import Alarms
from courteous.bdi.interpreter import UNEVENTFUL, Action, Event, Outcome
from courteous.bdi.library import Library, load
from courteous.bdi.tree import ALARM, MESSAGE, SEND, SET_ALARM
from courteous.compiler.errors import CourteousError, Diagnostic, InputError, LimitError, diagnostic
from courteous.compiler.runtime.conversion import clean_text
from courteous.compiler.runtime.relations import StoredRelation
from courteous.compiler.runtime.values import LIST, NUMBER_TYPES, SET, Row, show
from courteous.compiler.source import Place
from courteous.compiler.syntax.tree import Literal, Predicate, Rule, Term
from courteous.compiler.terms import is_value
from courteous.settings import warn

MAX_TEXT = 8192  # characters in a message's act, sender, content and conversation
MAX_CYCLES = 10_000  # for one message
MAX_SECONDS = 5.0
MAX_SENT = 1000
MAX_BELIEFS = 100_000  # beyond the initial ones
MAX_INTENTIONS = 1000
MAX_ALARMS = 100_000
MAX_DELAY = 10**9  # seconds
MAX_CONVERSATIONS = 10_000  # whose last message is remembered, to be answered in its own style

NO_CONTENT = "nothing"
_FORMS = {
    MESSAGE: (4, "a message is `message(Act, Sender, Content, Conversation)`"),
    ALARM: (1, "an alarm is `alarm(Label)`"),
    SEND: (4, "a message is sent by `send(Act, Receiver, Content, Conversation)`"),
    SET_ALARM: (2, "an alarm is set by `set_alarm(Seconds, Label)`"),
}
_COMPLAINTS = frozenset(["error", "sorry", "failure", "not-understood"])  # answering one could go on for ever
_ACT = re.compile(r"[a-z]+(?:_[a-z]+)*")


def host(path: str | PathLike[str], report: Callable[[Diagnostic], None] = warn) -> "Resident":
    return Resident(load(path, timeout=MAX_SECONDS, report=report))


Undo = list[tuple[Callable[[StoredRelation, Row], None], StoredRelation, Row]]


class _Journalled(StoredRelation):
    """Notes how to undo each change, so that a message costs what it changes and not a copy of every belief."""

    def __init__(self, rows: StoredRelation, undo: Undo) -> None:
        super().__init__(rows)
        self._undo = undo

    def insert(self, row: Row) -> None:
        self._undo.append((StoredRelation.delete, self, row))
        super().insert(row)

    def delete(self, row: Row) -> None:
        if row in self:
            self._undo.append((StoredRelation.insert, self, row))
            super().delete(row)


class Resident(Agent):
    """Its events are `message(Act, Sender, Content, Conversation)`, and `send` takes the same with a receiver."""

    def __init__(
        self, library: Library, actions: Mapping[str, Callable[..., Any]] | None = None, seed: int = 0
    ) -> None:
        super().__init__(library, actions, seed=seed)
        for plan in library.document.plans:
            if plan.trigger and plan.trigger.predicate.name in (MESSAGE, ALARM):
                _check_form(plan.trigger)
        self._undo: Undo = []
        self.store[:] = [_Journalled(rows, self._undo) for rows in self.store]
        self._most_beliefs = sum(map(len, self.store)) + MAX_BELIEFS
        self._last = Recent[tuple[str, str], Message](MAX_CONVERSATIONS)
        self._alarms = Alarms()
        self._outbox: list[Message] = []  # these two take effect only if the event is seen through
        self._delays: dict[Term, float] = {}

    @property
    def name(self) -> str:
        return self.library.name

    def require(self, action: Literal) -> None:
        name = action.predicate.name
        if name in (SEND, SET_ALARM):
            _check_form(action)
        elif name not in self._actions:
            hint = "a served agent can `send`, `set_alarm`, `believe` and `forget`; other actions need Python functions"
            raise InputError(f"there is no function for the action {name}", action.at, hint)

    def start(self) -> list[Message]:
        return self._react(None, "its start")[1]

    def next_alarm(self) -> float | None:
        """In how many seconds `wake` will have something to do."""
        return None if self._alarms.earliest is None else max(0, self._alarms.earliest - time.monotonic())

    def wake(self) -> list[Message]:
        due = self._alarms.take_due(time.monotonic())
        return [message for label in due for message in self._react((ALARM, (label,)), "an alarm")[1]]

    def receive(self, message: Message) -> list[Message]:
        """The alarms that are due come first, so a message that is late is always seen to be."""
        return self.wake() + self._answer(message)

    def _answer(self, message: Message) -> list[Message]:
        if not message.sender:  # there would be no telling one such sender from another, nor answering any
            self._warn("ignored a message that has no :sender")
            return []
        try:
            event = _event(message, message.sender.name)
        except CourteousError as error:
            return self._complain(message, "not-understood", "error", error.message)
        self._remember((event[1], event[3]), message)
        understood, sent = self._react((MESSAGE, event), "a message")
        if understood is None:
            # The reason may quote beliefs, so it is for the agent's owner and not for the sender.
            reason = "this message could not be acted on, and changed nothing"
            return self._complain(message, "failure", "error", reason)
        if not understood:
            sent += self._complain(message, "not-understood", "sorry", "no plan applies to this message")
        return sent

    def _react(self, event: Event | None, what: str) -> tuple[bool | None, list[Message]]:
        """It gives whether a plan took up a message, or None if all had to be undone; and what was sent."""
        intended = self.intended
        self._undo.clear()
        self._outbox, self._delays = [], {}
        if event:
            self.events.append(event)
        try:
            understood = self._settle()
        except CourteousError as error:
            for change, relation, row in reversed(self._undo):
                change(relation, row)
            self.intended = intended
            self.events.clear()
            self._warn(f"undid {what}: {error.message}", error.diagnostics[0].place)
            return None, []
        now = time.monotonic()
        for label, delay in self._delays.items():
            self._alarms.set(label, now + delay)
        return understood, self._outbox

    def _remember(self, key: tuple[str, str], message: Message) -> None:
        language = message.language or (language_of("", message.content).name if message.content else "")
        self._last.keep(key, message._replace(content="", language=language))

    def _warn(self, what: str, at: Place | None = None) -> None:
        self.library.settings.report(diagnostic(f"{self.name} {what}", at, severity="warning"))

    def _settle(self) -> bool:
        """Run until there is nothing to do. It gives whether a plan took up a message."""
        understood, deadline = False, time.monotonic() + MAX_SECONDS
        for number, (step, _) in enumerate(self.cycles()):
            understood |= bool(step.option and step.event and step.event[0] == MESSAGE)
            if number >= MAX_CYCLES or time.monotonic() > deadline:
                raise still_busy(number, "look for a plan that never ends")
            for count, most, what in (
                (len(self._outbox), MAX_SENT, "messages to send"),
                (len(self._delays) and len(self._delays) + len(self._alarms), MAX_ALARMS, "alarms"),
                (len(self.intended), MAX_INTENTIONS, "intentions"),
                (sum(map(len, self.store)), self._most_beliefs, "beliefs"),
            ):
                if count > most:
                    raise LimitError(f"the agent has more than {most:,} {what}")
        return understood

    def execute(self, action: Action | None) -> Outcome:
        if action is None or action[0] not in (SEND, SET_ALARM):
            return super().execute(action)
        if action[0] == SEND:
            self._send(*action[1])
        else:
            self._set_alarm(*action[1])
        return UNEVENTFUL

    def _set_alarm(self, seconds: Any, label: Term) -> None:
        if type(seconds) not in NUMBER_TYPES or not 0 <= seconds <= MAX_DELAY:
            raise InputError(f"an alarm is set for 0 to {MAX_DELAY:,} seconds, and not for {show(seconds)[:80]}")
        self._delays[label] = float(seconds)

    def _send(self, act: Any, receiver: Any, content: Term, conversation: Any) -> None:
        if not (type(act) is type(receiver) is type(conversation) is str and _ACT.fullmatch(act)):
            shown = show((SEND, act, receiver, content, conversation))[:200]
            raise InputError(f"cannot {shown}: its act, receiver and conversation must be symbols")
        act = act.replace("_", "-")
        if last := self._last.find((receiver, conversation)):
            message = last.answer(act)
        else:
            message = Message(
                act,
                receivers=(AgentId(receiver),),
                language="clp",
                protocol="fipa-contract-net" * (act == "cfp"),
                conversation_id=conversation,
                encoding="fipa" if act in FIPA_ACTS else "kqml",
            )
        text = _write_content(language_of(message.language or "clp", ""), content)
        self._outbox.append(message._replace(sender=AgentId(self.name), content=text))

    def _complain(self, message: Message, fipa: str, kqml: str, reason: str) -> list[Message]:
        if message.act in _COMPLAINTS:
            sender = message.sender.name if message.sender else ""
            self._warn(f"did nothing about {message.act} from {sender[:80]!r}: {message.content[:200]!r}")
            return []
        answer = message.answer(kqml if message.encoding == "kqml" else fipa, extras={"comment": reason})
        return [answer._replace(sender=AgentId(self.name))]


def _check_form(literal: Literal) -> None:
    arity, form = _FORMS[literal.predicate.name]
    if len(literal.args) != arity:
        raise InputError(form, literal.at)


def _event(message: Message, sender: str) -> tuple[str, str, Any, str]:
    texts = message.act, sender, message.content, message.conversation_id
    if sum(map(len, texts)) > MAX_TEXT:
        raise LimitError(f"this message is longer than the limit of {MAX_TEXT:,} characters")
    language = language_of(message.language, message.content)
    content = _read_content(language, message.content) if message.content.strip() else NO_CONTENT
    if not is_value(content):
        raise InputError("the content must be facts or a value, with no variable and nothing to compute")
    try:
        return (
            clean_text(message.act.replace("-", "_")),
            clean_text(sender),
            content,
            clean_text(message.conversation_id),
        )
    except ValueError as error:
        raise InputError(str(error)) from None


def _read_content(language: Language, text: str) -> Term:
    """A fact is read as a term, and several as a list of terms."""
    with suppress(InputError):
        return language.read_term(text, Names())
    statements = language.read_statements(text, Names())
    if not all(isinstance(each, Rule) and each == Rule(each.heads) for each in statements):
        raise InputError("the content must be facts or a value, not rules")
    terms = [as_term(head) for each in statements if isinstance(each, Rule) for head in each.heads]
    return terms[0] if len(terms) == 1 else (LIST, *terms)


def _write_content(language: Language, content: Term) -> str:
    if content == NO_CONTENT:
        return ""
    if isinstance(content, tuple) and content[0] not in (LIST, SET):
        return language.write(Literal(Predicate(content[0], len(content) - 1), content[1:]))
    return language.write_term(content)
