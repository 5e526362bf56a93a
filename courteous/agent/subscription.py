"""Standing questions, and what each sends when the facts or the rules change."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from courteous.acl.content import Question
from courteous.acl.message import AgentId, Message
from courteous.agent.asking import Answer, Asked, UnsettledError, inform_of
from courteous.agent.layers import Fact, Layer, mentions
from courteous.agent.plans import Plan
from courteous.agent.reasoner import Ready
from courteous.agent.request import Request
from courteous.agent.shapes import pattern_of
from courteous.compiler.errors import LimitError
from courteous.compiler.runtime.values import LIST, SET, Row
from courteous.compiler.syntax.tree import (
    And,
    Exists,
    Formula,
    Literal,
    Or,
    Predicate,
    Term,
    Test,
    conjoin,
)
from courteous.compiler.syntax.walk import find
from courteous.compiler.terms import match

Told = Mapping[Fact, Literal]  # each fact, and how it was written
Key = tuple[Hashable, Row]  # a group and a pattern in the router's index
TOLD, STORED, ABOUT = "told", "stored", "about"
_MOST_IN_A_ROW = 100


class Subscription(ABC):
    """`request` is what it answers. `original` is the message that made it, which is what a database keeps."""

    def __init__(self, request: Request, original: Message) -> None:
        self.request = Request(request.agent, request.message, request.who, None)
        self.original = original
        self.number = 0
        self.keys: list[Key] = []
        self.is_stale = False  # a refresh is queued

    @property
    def identity(self) -> Hashable:
        """The same for a request that is repeated, as by a client that has reconnected."""
        original = self.original
        handles = original.ontology, self.request.message.reply_with, original.conversation_id
        return self.request.who, original.act, original.content, original.extras.get("aspect"), *handles

    def send(self, comes: bool, answer: Answer, teller: AgentId | None = None) -> None:
        """As though from the teller, if there is one."""
        request = self.request
        act = ("disconfirm", "inform")[comes] if request.is_fipa else ("untell", "tell")[comes]
        request.send(act, request.language.write(answer), sender=teller)

    @abstractmethod
    async def refresh(self, quietly: bool = False) -> None:
        """Catch up with the knowledge as it now is."""

    @abstractmethod
    async def on_told(self, told: Told, comes: bool, teller: AgentId | None, message: Told) -> None:
        """`told` are the facts of the `message` that may concern it."""

    @abstractmethod
    async def on_stored(self, told: Told, comes: bool, teller: AgentId | None) -> None: ...

    def is_current(self) -> bool:
        """False if the rules that it depends on may have changed."""
        return True

    @property
    def takes_facts(self) -> bool:
        """Whether `on_stored` can work from the changed facts alone."""
        return True


class About(Subscription):
    """Every fact that mentions one value."""

    def __init__(self, request: Request, original: Message, subject: Term) -> None:
        super().__init__(request, original)
        self.subject = subject

    async def refresh(self, quietly: bool = False) -> None:
        self.request.agent.router.index(self, [(ABOUT, (self.subject,))])

    async def on_told(self, told: Told, comes: bool, teller: AgentId | None, message: Told) -> None:
        await self.on_stored(told, comes, teller)

    async def on_stored(self, told: Told, comes: bool, teller: AgentId | None) -> None:
        for literal in told.values():
            self.send(comes, literal, teller)


def _triggers(formula: Formula) -> Iterator[tuple[Literal, Formula]]:
    """Each condition that a told fact could satisfy, with what must then hold besides."""
    match formula:
        case Literal():
            yield formula, And(())
        case Test("equals", (tuple() as call, value)) if call[0] not in (LIST, SET):
            yield Literal(Predicate(call[0], len(call)), (*call[1:], value)), And(())
        case And(parts):
            for number, part in enumerate(parts):
                for literal, rest in _triggers(part):
                    yield literal, conjoin(*parts[:number], rest, *parts[number + 1 :])
        case Or(parts):
            for part in parts:
                yield from _triggers(part)
        case Exists(_, body):
            yield from _triggers(body)


class Watch(Subscription):
    """A question, whose answers are sent as they come and go."""

    def __init__(self, request: Request, original: Message, question: Question) -> None:
        super().__init__(request, original)
        self.asked = asked = Asked(question)
        self.known: dict[Answer, None] = {}
        self.plan: Plan | None = None
        self.triggers = list(_triggers(asked.formula))
        if isinstance(question.aspect, Formula) and question.aspect != question.formula:
            schemas = [literal for literal, _ in _triggers(question.aspect)]
            self.triggers = [trigger for trigger in self.triggers if trigger[0] in schemas]
        self._is_direct = False
        self.tellers: dict[Answer, AgentId | None] = {}  # of the changed facts since the last refresh

    @property
    def takes_facts(self) -> bool:
        return self._is_direct

    def is_current(self) -> bool:
        ready = self.request.agent.reasoner.ready_now(self.request.view, self.asked.formula)
        return isinstance(ready, Ready) and ready.plan is self.plan

    def _follow(self, plan: Plan) -> None:
        """Ask the router for the facts that can change the answers."""
        self.plan, formula, functions = plan, self.asked.formula, plan.shape.functions
        literals = find(Literal, formula)
        plain = all(plan.basis.is_plain(each.predicate) for each in literals)
        plain = plain and not (functions or mentions(formula).higher_order)
        keys: list[Key] = [((TOLD, each.predicate), pattern_of(each, functions)) for each, _ in self.triggers]
        if plain:
            keys += [((STORED, each.predicate), pattern_of(each)) for each in literals]
        else:
            keys += [((STORED, predicate), ()) for predicate in plan.reads]
        conditions = formula.parts if isinstance(formula, And) else (formula,)
        # With one stored relation whose rows are shown in full, each answer comes and goes with one fact.
        self._is_direct = (
            plain and len(literals) == 1 and literals[0] in conditions and self.asked.shown in (formula, literals[0])
        ) and type(self) is Watch
        self.request.agent.router.index(self, keys)

    async def refresh(self, quietly: bool = False) -> None:
        reasoner = self.request.agent.reasoner
        ready = await reasoner.ready(self.request.view, self.asked.formula)
        self._follow(ready.plan)
        tellers, self.tellers = self.tellers, {}
        answers = await reasoner.run(ready)
        if len(answers) < 500:
            found = self.asked.answers(answers.variables, answers.rows)
        else:
            found = await reasoner.aside(lambda: self.asked.answers(answers.variables, answers.rows))
        before, self.known = self.known, dict.fromkeys(found)
        await self.report(before, self.asked.unsettled(answers), tellers, quietly)

    async def report(
        self,
        before: dict[Answer, None],
        doubt: UnsettledError | None,
        tellers: Mapping[Answer, AgentId | None],
        quietly: bool,
    ) -> None:
        for comes, these, those in () if quietly else ((False, before, self.known), (True, self.known, before)):
            for answer in [answer for answer in these if answer not in those]:
                self.send(comes, answer, tellers.get(answer))

    async def _given(self, fact: Fact, written: Literal, others: Told) -> list[Answer]:
        """The answers in which this fact plays a part."""
        predicate, row = fact
        found: list[Answer] = []
        for literal, rest in self.triggers:
            if literal.predicate != predicate:
                continue
            if literal is self.asked.formula and literal.args == pattern_of(literal, self._functions):
                found += [written] * (match(literal.args, row) is not None)
                continue
            view = self.request.view
            read = mentions(rest).predicates
            if assumed := [each for each in others if each[0].name in read]:
                view = view._replace(passing=(Layer(False, assumed),))
            formula = conjoin(*(Test("equals", pair) for pair in zip(literal.args, row, strict=True)), rest)
            answers = await self.request.agent.reasoner.ask(view, formula)
            found += self.asked.answers(answers.variables, answers.rows)
        return [written if answer == Literal(*fact) else answer for answer in dict.fromkeys(found)]

    @property
    def _functions(self) -> frozenset[str]:
        return self.plan.shape.functions if self.plan else frozenset()

    async def on_told(self, told: Told, comes: bool, teller: AgentId | None, message: Told) -> None:
        found = [answer for fact, written in told.items() for answer in await self._given(fact, written, message)]
        for answer in dict.fromkeys(found):
            self.send(comes, answer, teller)

    async def on_stored(self, told: Told, comes: bool, teller: AgentId | None) -> None:
        knowledge = self.request.agent.knowledge
        for fact, written in told.items():
            if not comes and any(fact in layer for layer in knowledge.open(self.request.view)[1]):
                continue
            for answer in await self._given(fact, written, {}):
                if comes != (answer in self.known):
                    if comes:
                        self.known[answer] = None
                    else:
                        del self.known[answer]
                    self.send(comes, answer, teller)
        if len(self.known) > (most := knowledge.policy.bounds.answers):
            raise LimitError(f"there are more than {most:,} answers", hint="subscribe to a narrower question")


class Value(Watch):
    """FIPA's subscription: the whole answer at first, and again whenever it changes."""

    said: Any = None

    async def report(
        self,
        before: dict[Answer, None],
        doubt: UnsettledError | None,
        tellers: Mapping[Answer, AgentId | None],
        quietly: bool,
    ) -> None:
        found: Sequence[Answer] = list(self.known)
        said, self.said = self.said, doubt.message if doubt else found
        if quietly or said == self.said:
            return
        try:
            if doubt:
                raise doubt
            await inform_of(self.request, self.asked.question, found)
        except UnsettledError as error:
            self.request.fail(error)


class Trigger(Watch):
    """An action that is done when a condition comes to hold: once, or each time."""

    def __init__(self, request: Request, original: Message, question: Question, action: Request) -> None:
        super().__init__(request, original, question)
        self.action = Request(action.agent, action.message, action.who, None)
        self.triggers = []
        self.held = False
        self._last = self._in_a_row = 0

    async def report(
        self,
        before: dict[Answer, None],
        doubt: UnsettledError | None,
        tellers: Mapping[Answer, AgentId | None],
        quietly: bool,
    ) -> None:
        agent, held = self.request.agent, self.held
        self.held = bool(self.known) and not doubt
        if quietly or held or not self.held:
            return
        self._in_a_row, self._last = (self._in_a_row + 1) * (self._last == agent.received), agent.received
        if self._in_a_row > _MOST_IN_A_ROW:
            raise LimitError("this action keeps setting itself off")
        if self.original.act == "request-when":
            agent.router.remove([self])
        await agent.perform(self.action)
