"""Answers questions from the knowledge as it stands, without holding anyone else up."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from courteous.agent.knowledge import Knowledge, View
from courteous.agent.layers import Entry, Layer, mentions
from courteous.agent.plans import Basis, Plan, Relations
from courteous.agent.recent import Recent
from courteous.agent.relations import Relation
from courteous.agent.runner import Runner
from courteous.agent.scope import Scope, Slice
from courteous.agent.shapes import Shape, lift
from courteous.backends.watchdog import watched
from courteous.compiler.errors import LimitError
from courteous.compiler.limits import Limits
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Formula
from courteous.results import Answers
from courteous.settings import Settings, ignore

if TYPE_CHECKING:
    from courteous.explanation import Explanation

Result = TypeVar("Result")
_MOST_PLANS = 1024


class Ready(NamedTuple):
    """A question that can be run. It is good only until the next `await`."""

    plan: Plan
    values: Row
    layers: list[Layer]
    scope: Scope


class Reasoner:
    def __init__(self, knowledge: Knowledge, settings: Settings, runner: Runner) -> None:
        self.knowledge, self.runner = knowledge, runner
        self.settings = replace(settings, report=ignore, progress=ignore)
        self.limits = settings.limits
        self._in_process = settings.engine in ("auto", "python")
        # The second cache spares compiling when knowledge has changed, but not the part that a question needs.
        self._by_scope = Recent[tuple[Scope, Shape], Plan](_MOST_PLANS)
        self._by_slice = Recent[tuple[Slice, Shape], Plan](_MOST_PLANS)
        self._bases = Recent[Slice, Basis](_MOST_PLANS // 8)
        self._checked = Recent[Slice, bool](_MOST_PLANS)

    def forget(self) -> None:
        """Drop what was compiled, which holds on to the files that it was compiled from."""
        for cache in (self._by_scope, self._by_slice, self._bases, self._checked):
            cache.clear()

    def ready_now(self, view: View, formula: Formula) -> Ready | tuple[Slice, Shape]:
        """Or else what has to be compiled first."""
        scope, layers = self.knowledge.open(view)
        shape, values = lift(formula, scope, view.who)
        plan = self._by_scope.find((scope, shape))
        if plan is None:
            predicates, _, higher_order = mentions(shape.formula)
            key = scope.slice(predicates | shape.functions, higher_order), shape
            if (plan := self._by_slice.find(key)) is None:
                return key
            self._by_scope.keep((scope, shape), plan)
        return Ready(plan, values, layers, scope)

    async def ready(self, view: View, formula: Formula) -> Ready:
        while not isinstance(found := self.ready_now(view, formula), Ready):
            self._by_slice.keep(found, await self._compile(*found))
        return found

    async def _basis(self, part: Slice) -> Basis:
        return self._bases.find(part) or self._bases.keep(part, await self.aside(lambda: Basis(part), part))

    async def _compile(self, part: Slice, shape: Shape) -> Plan:
        policy, basis = self.knowledge.policy, await self._basis(part)
        provided = policy.open.union(*(entry.decides for entry in part.trusted))
        absent = [each for each in part.files.declared if each.name not in provided]
        return await self.aside(lambda: Plan(basis, shape, self.settings, absent), (part, shape))

    async def aside(self, work: Callable[[], Result], key: object = None) -> Result:
        """Do pure work away from other clients, and within the limits."""
        return await self.runner.aside(lambda: watched(self.limits, work), key)

    async def ask(self, view: View, formula: Formula, limits: Limits | None = None) -> Answers:
        found = self.ready_now(view, formula)
        return await self.run(found if isinstance(found, Ready) else await self.ready(view, formula), limits)

    async def run(self, ready: Ready, limits: Limits | None = None) -> Answers:
        plan, values, layers, _ = ready
        limits = limits or self.limits
        if not self._in_process:
            tables = plan.basis.tables(layers)
            answers = await self.runner.aside(lambda: plan.run_on_engine(tables, values, limits))
        else:
            answers = await self._evaluate(plan, plan.relations(layers, values), limits)
        if len(answers.table) > (most := self.knowledge.policy.bounds.answers):
            raise LimitError(f"there are more than {most:,} answers", hint="ask a narrower question")
        return answers

    async def _evaluate(self, plan: Plan, relations: Relations, limits: Limits) -> Answers:
        """Try it at once for a moment. If it takes longer, start it again aside, on the rows as they are now."""
        moment, ask = self.runner.moment, plan.prepared.ask
        if moment is None:
            return ask(relations, limits)
        is_slow = plan.is_slow and all(rows.is_quick_to_fix for rows in relations if isinstance(rows, Relation))
        for _ in range(0 if is_slow or self.settings.sensors else len(relations) + 1):
            try:
                return ask(relations, moment)
            except LimitError:
                if not _finish_indexes(relations):
                    break
        fixed: Relations = [rows.fixed() if isinstance(rows, Relation) else rows for rows in relations]

        def work() -> Answers:
            started = time.thread_time()
            try:
                return ask(fixed, limits)
            finally:
                plan.is_slow = time.thread_time() - started > moment.timeout

        return await self.runner.aside(work)

    async def check(self, view: View, entries: Sequence[Entry]) -> None:
        """Raise what would be wrong with the view, which holds these new entries."""
        while True:
            scope, _ = self.knowledge.open(view)
            names = {name for entry in entries for name in entry.decides | entry.mentions.predicates}
            part = scope.slice(names, including=entries)
            if self._checked.find(part):
                return
            basis = await self._basis(part)
            await self.aside(lambda basis=basis: basis.check(entries))  # type: ignore[misc]
            self._checked.keep(part, True)

    async def explain(self, view: View, literal: Formula) -> Explanation:
        from courteous.explanation import explain

        plan, _, layers, _ = await self.ready(view, literal)
        tables = plan.basis.tables(layers)

        def work() -> Explanation:
            problem = plan.basis.problem(self.settings, literal)
            problem.tables = tables
            return explain(problem)

        return await self.runner.aside(work)


def _finish_indexes(relations: Sequence[Collection[Row]]) -> bool:
    """An index is built once and then kept up, so it is worth the pause."""
    unfinished = [(rows, rows.unfinished) for rows in relations if isinstance(rows, Relation) and rows.unfinished]
    for rows, columns in unfinished:
        rows.indexed(columns)
        rows.unfinished = None
    return bool(unfinished)
