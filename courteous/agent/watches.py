"""Subscriptions to questions."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from courteous.acl.content import Question
from courteous.acl.message import AgentId, Message
from courteous.agent.asking import MANY, Answer, Asked, UnsettledError, inform_of
from courteous.agent.layers import Fact, Layer, mentions
from courteous.agent.plans import Plan
from courteous.agent.reasoner import Ready
from courteous.agent.request import Request
from courteous.agent.shapes import instance, pattern_of
from courteous.agent.subscription import STORED, TOLD, Key, Subscription, Told
from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.runtime.relations import StoredRelation
from courteous.compiler.runtime.values import LIST, SET
from courteous.compiler.syntax.tree import (
    And,
    Exists,
    Formula,
    Literal,
    Or,
    Predicate,
    Test,
    Var,
    conjoin,
)
from courteous.compiler.syntax.walk import find
from courteous.compiler.table import row_order, sorted_rows
from courteous.compiler.terms import match

Tellers = Mapping[Answer, AgentId | None]
_MOST_IN_A_ROW = 100
_MOST_PARTS = 200  # changed facts that are followed up one by one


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
        self._changed: dict[Fact, AgentId | None] = {}  # since the last refresh, and by whom
        self._rows: StoredRelation | None = None  # the values behind `known`, if it can be refreshed in parts
        self._variables: tuple[str, ...] = ()

    @property
    def takes_facts(self) -> bool:
        return self._is_direct

    def is_current(self) -> bool:
        ready = self.request.agent.reasoner.ready_now(self.request.view, self.asked.formula)
        return isinstance(ready, Ready) and ready.plan is self.plan

    def stumble(self, error: InputError) -> None:
        self._rows = None  # so that the next refresh works everything out, and makes up for what was missed
        super().stumble(error)

    def _follow(self, ready: Ready) -> None:
        """Ask the router for the facts that can change the answers."""
        self.plan = plan = ready.plan
        formula, functions = self.asked.formula, plan.shape.functions
        literals = find(Literal, formula)
        plain = all(plan.basis.is_plain(each.predicate) for each in literals)
        plain = plain and not (functions or mentions(formula).higher_order)
        keys: list[Key] = [((TOLD, each.predicate), pattern_of(each, functions)) for each, _ in self.triggers]
        if plain:
            keys += [((STORED, each.predicate), pattern_of(each)) for each in literals]
        for predicate, traces in () if plain else plan.traces.items():
            for trace in traces:
                fixed = dict(zip(trace, ready.values, strict=False))
                keys.append(((STORED, predicate), tuple(fixed.get(n, Var("")) for n in range(predicate.arity))))
        conditions = formula.parts if isinstance(formula, And) else (formula,)
        # With one stored relation whose rows are shown in full, each answer comes and goes with one fact.
        self._is_direct = (
            plain and len(literals) == 1 and literals[0] in conditions and self.asked.shown in (formula, literals[0])
        ) and type(self) is Watch
        self.request.agent.router.index(self, keys)

    def notice(self, changed: Told, teller: AgentId | None) -> None:
        """These stored facts have come or gone, and a refresh follows."""
        if len(self._changed) <= _MOST_PARTS:
            self._changed.update(dict.fromkeys(changed, teller))

    async def refresh(self, quietly: bool = False) -> None:
        reasoner = self.request.agent.reasoner
        ready = await reasoner.ready(self.request.view, self.asked.formula)
        changed, self._changed = self._changed, {}
        tellers: Tellers = {Literal(*fact): teller for fact, teller in changed.items()}
        if ready.plan is not self.plan:
            self._follow(ready)
        elif parts := self._parts(ready, changed):
            for part in parts:
                await self._refresh_part(dict(part), tellers)
            return
        answers = await reasoner.run(ready)

        def read() -> tuple[list[Answer], StoredRelation | None]:
            in_parts = type(self) is Watch and not self._is_direct and self.asked.shown is self.asked.formula
            rows = StoredRelation(answers.table.rows) if in_parts else None
            return self.asked.answers(answers.variables, answers.rows), rows

        found, self._rows = read() if len(answers) < MANY else await reasoner.aside(read)
        self._variables = answers.variables
        before, self.known = self.known, dict.fromkeys(found)
        await self.report(before, self.asked.unsettled(answers), tellers, quietly)

    def _parts(self, ready: Ready, changed: Collection[Fact]) -> Collection[tuple[tuple[str, Any], ...]]:
        """Values for some variables, such that only answers which have them can have changed; none if any can."""
        plan, parts = ready.plan, {}
        if self._rows is None or len(changed) > _MOST_PARTS:
            return ()
        for predicate, row in changed:
            if not ready.scope.functions.keys().isdisjoint(find(str, row)):
                return ()
            for trace in plan.traces.get(predicate, ()):
                pairs = [*zip(plan.variables, trace, strict=True)][plan.shape.parameters :]
                parts[tuple((variable.name, row[at]) for variable, at in pairs if at is not None)] = True
        return () if () in parts else sorted(parts, key=lambda part: row_order(tuple(value for _, value in part)))

    async def _refresh_part(self, values: dict[str, Any], tellers: Tellers) -> None:
        assert self._rows is not None
        formula = instance(self.asked.formula, {Var(name): value for name, value in values.items()})
        answers = await self.request.agent.reasoner.ask(self.request.view, formula)
        bindings = (values | dict(zip(answers.variables, row, strict=True)) for row in answers.rows)
        now = {tuple(binding[name] for name in self._variables) for binding in bindings}
        index, key = self._rows.indexed(tuple(map(self._variables.index, values))), tuple(values.values())
        before = set(index.get(key if key[1:] else key[0], ()))
        for comes, rows in ((False, before - now), (True, now - before)):
            for row in sorted_rows(rows):
                (self._rows.insert if comes else self._rows.delete)(row)
                (answer,) = self.asked.answers(self._variables, [row])
                self._change(comes, answer, tellers.get(answer))

    def _change(self, comes: bool, answer: Answer, teller: AgentId | None) -> None:
        if comes == (answer in self.known):
            return
        if not comes:
            del self.known[answer]
        elif len(self.known) < (most := self.request.agent.policy.bounds.answers):
            self.known[answer] = None
        else:
            raise LimitError(f"there are more than {most:,} answers", hint="subscribe to a narrower question")
        self.send(comes, answer, teller)

    async def report(
        self, before: dict[Answer, None], doubt: UnsettledError | None, tellers: Tellers, quietly: bool
    ) -> None:
        for comes, these, those in () if quietly else ((False, before, self.known), (True, self.known, before)):
            for number, answer in enumerate(these, 1):
                if answer not in those:
                    self.send(comes, answer, tellers.get(answer))
                if not number % MANY:
                    await self.request.agent.runner.breathe()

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
            try:
                answers = await self.request.agent.reasoner.ask(view, formula)
            except InputError as error:  # the message's other facts still count
                self.request.fail(error)
                continue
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
                self._change(comes, answer, teller)


class Value(Watch):
    """FIPA's subscription: the whole answer at first, and again whenever it changes."""

    said: Any = None

    async def report(
        self, before: dict[Answer, None], doubt: UnsettledError | None, tellers: Tellers, quietly: bool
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
        self, before: dict[Answer, None], doubt: UnsettledError | None, tellers: Tellers, quietly: bool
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
