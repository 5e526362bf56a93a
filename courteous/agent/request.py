"""One message on its way through the agent: reading its content, and answering it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, TypeVar

from courteous.acl.content import Language, Names, Question, language_of
from courteous.acl.content.language import CONTENT
from courteous.acl.encodings import read_message
from courteous.acl.message import NO_EXTRAS, AgentId, Message
from courteous.acl.parameters import read_time
from courteous.agent.knowledge import View
from courteous.agent.layers import is_fact
from courteous.agent.policy import NotUnderstoodError, RefusedError, author_of
from courteous.agent.post import Peer
from courteous.agent.proposals import Conversation
from courteous.agent.spelling import respell
from courteous.compiler.errors import CourteousError, InputError
from courteous.compiler.limits import Limits
from courteous.compiler.runtime.values import String
from courteous.compiler.syntax.tree import And, Formula, Literal, Predicate, Ruleset, Term

if TYPE_CHECKING:
    from courteous.agent.agent import Agent

Result = TypeVar("Result")
LONG = 20_000  # characters of content that take long enough to read to hold others up
_KQML_ERRORS = {"refuse": "sorry", "failure": "error", "not-understood": "error"}
_ENDS = frozenset([*_KQML_ERRORS, *_KQML_ERRORS.values()])


def describe(error: CourteousError) -> str:
    """On one line, and without the text or the paths of the operator's files."""
    first = error.diagnostics[0]
    place = first.place
    shown = place and place.line and place.file in (CONTENT, "<message>")
    where = f"{place.file.strip('<>')} line {place.line}, column {place.column}: " if place and shown else ""
    notes = "".join(f" ({note.message})" for note in first.notes if not note.place)
    text = where + first.message + notes + f"; {first.hint}" * bool(first.hint)
    return "".join(each if each.isprintable() else " " for each in text)


class Request:
    __slots__ = ("agent", "message", "origin", "who")

    def __init__(self, agent: Agent, message: Message, who: str, origin: Peer | None) -> None:
        self.agent, self.message, self.who, self.origin = agent, message, who, origin

    @property
    def view(self) -> View:
        return View(self.message.ontology, self.who)

    @property
    def author(self) -> str:
        return author_of(self.who)

    @property
    def conversation(self) -> Conversation:
        return self.who, self.message.ontology, self.message.conversation_id

    @property
    def is_admin(self) -> bool:
        return self.who in self.agent.policy.admins

    @property
    def is_fipa(self) -> bool:
        return self.message.encoding != "kqml"

    @property
    def language(self) -> Language:
        name = self.message.language
        try:
            return language_of(name, self.message.content) if name or self.is_fipa else language_of("kif", "")
        except InputError as error:
            raise NotUnderstoodError.of(error.diagnostics) from None

    async def _read(self, text: str, read: Callable[[str, Names], Result]) -> Result:
        if not text or text.isspace():
            raise NotUnderstoodError(f"{self.message.act} needs :content")
        scope, layers = self.agent.knowledge.open(self.view)
        names = scope.names_for(self.who)
        try:
            found = (
                read(text, names) if len(text) < LONG else await self.agent.reasoner.aside(lambda: read(text, names))
            )
        except CourteousError as error:
            raise NotUnderstoodError.of(error.diagnostics) from None
        return found if self.language.has_symbols else respell(found, scope, layers)

    async def statements(self) -> Ruleset:
        ruleset = await self._read(self.message.content, self.language.read_statements)
        most = self.agent.policy.bounds.statements
        if len(ruleset) > most and sum(not is_fact(each) for each in ruleset) > most:
            raise RefusedError(f"a message can hold at most {most:,} rules")
        return ruleset

    async def term(self) -> Term:
        return await self._read(self.message.content, self.language.read_term)

    async def question(self) -> Question:
        """Its aspect is a formula only if it repeats the content, or one of the content's conditions."""
        language = self.language
        question = await self._read(self.message.content, language.read_question)
        if not (text := self.message.extras.get("aspect")):
            return question
        conditions = (question.formula, *(question.formula.parts if isinstance(question.formula, And) else ()))
        try:
            schema: Formula | None = (await self._read(text, language.read_question)).formula
        except NotUnderstoodError:
            schema = None
        return question._replace(aspect=schema if schema in conditions else await self._read(text, language.read_term))

    def inner(self, text: str) -> Request:
        """The request that a message within this one makes. Its answers go out as answers to this one."""
        try:
            inner = read_message(text, CONTENT)
        except CourteousError as error:
            raise NotUnderstoodError.of(error.diagnostics) from None
        outer = self.message
        language = inner.language or ("" if outer.language.lower() in ("kqml", "fipa-acl") else outer.language)
        message = outer._replace(
            act=inner.act,
            content=inner.content,
            language=language or ("" if self.is_fipa else "kif"),
            ontology=inner.ontology or outer.ontology,
            reply_with=outer.reply_with or inner.reply_with,
            extras={**outer.extras, **inner.extras},
        )
        return Request(self.agent, message, self.who, self.origin)

    def seconds_left(self) -> float | None:
        if not self.message.reply_by:
            return None
        try:
            return (read_time(self.message.reply_by) - datetime.now(UTC)).total_seconds()
        except InputError as error:
            raise NotUnderstoodError.of(error.diagnostics) from None

    @property
    def limits(self) -> Limits | None:
        """A deadline that is still ahead shortens the time limit."""
        left, limits = self.seconds_left(), self.agent.reasoner.limits
        return Limits(left, limits.max_memory) if left and 0 < left < limits.timeout else None

    def check_deadline(self) -> None:
        """Nothing is changed or promised for a sender that has stopped waiting."""
        if (left := self.seconds_left()) is not None and left < 0:
            raise RefusedError(f"the reply-by time {self.message.reply_by} has passed")

    def send(
        self, act: str, content: str = "", extras: Mapping[str, str] = NO_EXTRAS, sender: AgentId | None = None
    ) -> None:
        answer = self.message.answer(act, content, extras)
        self.agent.send(answer._replace(sender=sender) if sender else answer, self)

    def acknowledge(self) -> None:
        """KQML acknowledges only when asked to. FIPA says that the act is done."""
        if self.is_fipa:
            doer = self.message.receivers[0].name
            self.send("inform", self._say("done", ("action", doer, self.message.act)))
        elif self.message.reply_with:
            self.send("reply", "true")

    def fail(self, error: CourteousError) -> None:
        """An error is never answered with another, which could go on for ever."""
        if self.message.act in _ENDS:
            return
        understood = not isinstance(error, NotUnderstoodError)
        act = "refuse" if isinstance(error, RefusedError) else "failure" if understood else "not-understood"
        reason = describe(error)
        if not self.is_fipa:
            self.send(_KQML_ERRORS[act], "", {"comment": reason})
            return
        try:
            self.send(act, self._say("reason", String(reason.rstrip("\\"))))
        except NotUnderstoodError:
            self.message = self.message._replace(language="fipa-sl")
            self.fail(error)

    def _say(self, name: str, argument: Term) -> str:
        language = self.language if self.message.language or self.message.content else language_of("fipa-sl", "")
        return language.write_sentences([Literal(Predicate(name, 1), (argument,))])
