"""The declared environment: its initial worlds, and what can happen in one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from courteous.bdi.conditions import matching, ordered
from courteous.bdi.interpreter import Action, Event, Outcome
from courteous.bdi.knowledge import Fact, Knowledge, Snapshot, is_fact, restore, snapshot
from courteous.bdi.runners import Condition
from courteous.bdi.tree import SEND, Change, Document
from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.analysis.lint import check_uses
from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.passes.normalize import Normalizer
from courteous.compiler.runtime.values import Row
from courteous.compiler.source import Position
from courteous.compiler.syntax.tree import Formula, Literal, Mutex, Naf, Predicate, Rule, Statement, Term, Var, conjoin
from courteous.compiler.syntax.walk import find, map_parts, rewrite
from courteous.problem import Problem


class Possibility(NamedTuple):
    """What one cycle may do: the world after it, what the agent learns, and the next cycle's event."""

    world: Snapshot
    outcome: Outcome
    event: Event | None


def _positive(literal: Literal) -> Predicate:
    return literal.predicate._replace(neg=False)


class Environment:
    """A world is the atoms that are true, of the predicates that `initially` and `causes` name. All else is false."""

    def __init__(self, document: Document, problem: Problem, beliefs: Knowledge, mental: set[Predicate]) -> None:
        """`mental` are the predicates that the agent comes to believe."""
        self._beliefs = beliefs
        self.named = [each for group in (*document.worlds, *(c.causes for c in document.changes)) for each in group]
        self._state = set(map(_positive, self.named))
        self._survey = problem.compiler.survey
        self._supplied = {*problem.tables, *self._state}
        self._mental = mental - self._state
        self.knowledge = Knowledge(self._rules(), problem.tables, self._state, problem.settings)
        self._store = self.knowledge.store()
        self._outcomes: dict[tuple[str, int], list[tuple[Change, Condition]]] = {}
        for change in document.outcomes:
            given, same = matching(change.head.args)
            self._outcomes.setdefault(change.head.predicate[:2], []).append(self._compile(change, given, same))
        self._events = [self._compile(replace(each, signals=each.head), (), conjoin()) for each in document.events]
        self._check_actions(document)
        believed = snapshot(self.knowledge.store([fact for fact in self.knowledge.stated if not fact[0] & 1]))
        starts = [self._changed(believed, self.knowledge.facts(each), each[0].at) for each in document.worlds]
        self.initial = list(dict.fromkeys(starts or [believed]))

    def _check_actions(self, document: Document) -> None:
        declared = {action.head.predicate: action for action in document.actions}
        for action in document.attempts:
            if action.predicate[:2] in self._outcomes or action.predicate.name == SEND:
                continue
            if action.predicate not in declared:
                known = [*map(str, declared), *(str(change.head.predicate) for change in document.outcomes)]
                hint = did_you_mean(str(action.predicate), known) or "declare it with `action`, or give it an `outcome`"
                raise InputError(f"the environment has no action {action.predicate}", action.at, hint)
            if declared[action.predicate].post is not None:
                message = f"{action.predicate} has a postcondition, but no outcome that could make it believed"
                raise InputError(message, declared[action.predicate].head.at, "write `outcome ACTION observe LITERAL.`")

    def _closed(self, node: Any) -> Any:
        def close(part: Any) -> Any:
            denies = type(part) is Literal and part.predicate.neg and _positive(part) in self._state
            return Naf(Literal(_positive(part), part.args, part.at), part.at) if denies else part

        return rewrite(close, node)

    def _rules(self) -> tuple[Statement, ...]:
        """The rules that hold of the world too. What the agent presumes about its state changes nothing in it."""
        kept: list[Statement] = []
        readers: dict[Predicate, set[Predicate]] = {}
        for statement in self._survey.ruleset:
            heads: set[Predicate] = set()
            if isinstance(statement, Rule) and not is_fact(statement):
                own = tuple(head for head in statement.heads if _positive(head) not in self._state)
                statement, heads = (
                    Rule(own, self._closed(statement.body), statement.label, statement.at),
                    set(map(_positive, own)),
                )
            elif isinstance(statement, Mutex):
                sides = (statement.left, statement.right)
                if self._state.isdisjoint(map(_positive, sides)):
                    statement, heads = (
                        replace(statement, given=self._closed(statement.given)),
                        set(map(_positive, sides)),
                    )
                elif find(Literal, statement.given) or not {side.predicate for side in sides} <= self._state:
                    continue
            elif not isinstance(statement, Rule):
                statement = map_parts(self._closed, statement)
            for literal in find(Literal, statement) if heads else ():
                readers.setdefault(_positive(literal), set()).update(heads)
            normalizer = Normalizer(self._survey) if heads else None
            if normalizer:
                normalizer.add([statement])
            if normalizer and normalizer.errors:  # it takes its values from what is believed false
                self._mental |= heads
            else:
                kept.append(statement)
        self._mental = reachable(readers, self._mental)
        return tuple(kept)

    def query(self, formula: Formula, given: Sequence[Var], wanted: Sequence[Term], at: Position | None) -> Condition:
        formula = self._closed(self.knowledge.conditions.claimed(formula))
        uses = find(Literal, formula)
        for use in uses:
            if _positive(use) in self._mental:
                hint = (
                    "in a property, write `believes(p)` or `not believes(p)`; "
                    "or make it part of the world with `initially` or `causes`"
                )
                raise InputError(f"{use.predicate} is a matter of the agent's beliefs, not of the world", use.at, hint)
        for unknown in check_uses(self._survey, uses, self._supplied):
            raise InputError(unknown.message, unknown.place, unknown.hint)
        return self.knowledge.conditions.query(formula, given, wanted, at)

    def _compile(self, change: Change, given: Sequence[Var], same: Formula) -> tuple[Change, Condition]:
        results = (*change.causes, *change.observe, *filter(None, [change.signals]))
        wanted = [argument for literal in results for argument in literal.args]
        return change, self.query(conjoin(same, change.given), given, wanted, change.head.at)

    def _changed(self, world: Snapshot, facts: Sequence[Fact], at: Position | None) -> Snapshot:
        if not facts:
            return world
        restore(self._store, world)
        for slot, row in facts:
            if slot & 1:
                self._store[slot ^ 1].delete(row)
        self.knowledge.revise(self._store, [fact for fact in facts if not fact[0] & 1], at)
        return snapshot(self._store)

    def _apply(
        self, changes: Sequence[tuple[Change, Condition]], world: Snapshot, values: Row
    ) -> Iterator[Possibility]:
        for change, condition in changes:
            restore(self._store, world)
            for row in ordered(condition(self._store, values)):
                rest = iter(row)
                caused = [(self.knowledge.slots[c.predicate], (*islice(rest, len(c.args)),)) for c in change.causes]
                observed = [(self._beliefs.slots[o.predicate], (*islice(rest, len(o.args)),)) for o in change.observe]
                event = (change.signals.predicate.name, (*rest,)) if change.signals else None
                outcome = Outcome(not change.fails, tuple(observed))
                yield Possibility(self._changed(world, caused, change.head.at), outcome, event)

    def possibilities(self, world: Snapshot, action: Action | None) -> list[Possibility]:
        """An outcome of the action and then, unless that signals an event, any event or none. The first has none."""
        changes = action and self._outcomes.get((action[0], len(action[1])))
        results = [*self._apply(changes, world, action[1])] if action and changes else []
        found = []
        for result in results or [Possibility(world, Outcome(not changes), None)]:
            found.append(result)
            for after, (_, sensed, _), event in () if result.event else self._apply(self._events, result.world, ()):
                found.append(Possibility(after, result.outcome._replace(sensed=sensed), event))
        return list(dict.fromkeys(found))
