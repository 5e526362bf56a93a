"""Content-based routing: keeps the subscriptions, and gives each the changes that concern it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from courteous.acl.message import AgentId
from courteous.agent.knowledge import PRIVATE, Change
from courteous.agent.layers import Fact
from courteous.agent.patterns import Patterns
from courteous.agent.policy import ANONYMOUS, RefusedError
from courteous.agent.relations import subjects
from courteous.agent.subscription import ABOUT, STORED, TOLD, Key, Subscription, Told
from courteous.agent.watches import Watch
from courteous.compiler.errors import CourteousError, InputError, LimitError
from courteous.compiler.syntax.tree import Literal

if TYPE_CHECKING:
    from courteous.agent.agent import Agent


class Router:
    """All that a subscription computes runs in its owner's lane, so a slow one delays nobody else."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.by_owner: dict[str, dict[int, Subscription]] = {}
        self.count = 0
        self.last_number = 0
        self._patterns = Patterns[Subscription]()
        self._by_request: dict[Hashable, Subscription] = {}

    def has(self, subscription: Subscription) -> bool:
        return subscription.number in self.by_owner.get(subscription.request.who, ())

    def add(self, subscription: Subscription, number: int = 0) -> None:
        """With a number, it is one that the database already has."""
        bounds, owner, store = self.agent.policy.bounds, subscription.request.who, self.agent.knowledge.store
        if earlier := self._by_request.get(subscription.identity):
            self.remove([earlier])
        if len(self.by_owner.get(owner, ())) >= bounds.subscriptions_each:
            raise RefusedError(f"an agent can have at most {bounds.subscriptions_each:,} subscriptions")
        if self.count >= bounds.subscriptions or (owner not in self.by_owner and len(self.by_owner) >= bounds.agents):
            raise RefusedError("there is no room for more subscriptions")
        subscription.number = number or self.last_number + 1
        if store and not number and not owner.startswith(ANONYMOUS):
            store.add_subscription(subscription.number, owner, subscription.original)
        self.last_number = max(self.last_number, subscription.number)
        self.by_owner.setdefault(owner, {})[subscription.number] = subscription
        self._by_request[subscription.identity] = subscription
        self.count += 1

    def remove(self, subscriptions: Iterable[Subscription]) -> None:
        ending = [each for each in subscriptions if self.has(each)]
        if ending and (store := self.agent.knowledge.store):
            store.remove_subscriptions([each.number for each in ending])
        for each in ending:
            self.index(each, [])
            del self.by_owner[each.request.who][each.number]
            del self._by_request[each.identity]
            self.count -= 1
            if not self.by_owner[each.request.who]:
                del self.by_owner[each.request.who]

    def of(self, owner: str) -> list[Subscription]:
        return list(self.by_owner.get(owner, {}).values())

    def index(self, subscription: Subscription, keys: list[Key]) -> None:
        if keys == subscription.keys or not self.has(subscription):
            return
        ontology = subscription.request.message.ontology
        for group, pattern in subscription.keys:
            self._patterns.remove((ontology, group), pattern, subscription)
        for group, pattern in keys:
            self._patterns.add((ontology, group), pattern, subscription)
        subscription.keys = keys

    def _concerned(self, told: Told, kind: str, ontology: str) -> dict[Subscription, dict[Fact, Literal]]:
        found: dict[Subscription, dict[Fact, Literal]] = {}
        for fact, literal in told.items():
            predicate, row = fact
            matching = [*self._patterns.find((ontology, (kind, predicate)), row)]
            for subject in subjects(row):
                matching += self._patterns.find((ontology, ABOUT), (subject,))
            for subscription in matching:
                found.setdefault(subscription, {})[fact] = literal
        return found

    def route(
        self, told: Told, comes: bool, ontology: str, teller: AgentId | None, only: Collection[str] | None = None
    ) -> None:
        """Pass on facts that are not stored."""
        for subscription, facts in self._concerned(told, TOLD, ontology).items():
            if only is None or subscription.request.who in only:
                self._queue(subscription, partial(subscription.on_told, facts, comes, teller, told))

    def stored(self, changes: Sequence[Change], teller: AgentId | None, reshaped: bool) -> None:
        """`reshaped` says that there are other rules or relations than before."""
        for home, adds, facts, _ in changes if self.count else ():
            told = {fact: Literal(*fact) for fact in facts}
            owners = [home.owner] if home.kind == PRIVATE else self.by_owner
            for subscription, own in self._concerned(told, STORED, home.ontology).items():
                if subscription.request.who not in owners:
                    continue
                if isinstance(subscription, Watch) and not subscription.takes_facts:
                    subscription.notice(own, teller)
                    self.refresh(subscription)
                else:
                    self._queue(subscription, partial(subscription.on_stored, own, adds, teller))
            if reshaped:
                self.review(owners, home.ontology)

    def review(self, owners: Iterable[str], ontology: str | None = None) -> None:
        """Refresh the subscriptions whose rules have changed."""
        for subscription in [each for owner in owners for each in self.of(owner)]:
            if ontology in (None, subscription.request.message.ontology) and not subscription.is_current():
                self.refresh(subscription)

    def refresh(self, subscription: Subscription, quietly: bool = False) -> None:
        async def job() -> None:
            subscription.is_stale = False
            await subscription.refresh(quietly)

        if not subscription.is_stale:
            subscription.is_stale = True
            self._queue(subscription, job)

    def _queue(self, subscription: Subscription, job: Callable[[], Awaitable[None]]) -> None:
        async def guarded() -> None:
            try:
                if self.has(subscription):
                    await job()
            except InputError as error:  # someone's bad fact, which must not end another's subscription
                subscription.stumble(error)
            except CourteousError as error:
                self.end([subscription], error)

        owner, bounds = subscription.request.who, self.agent.policy.bounds
        if self.agent.runner.backlog(owner) > bounds.subscriptions_each + bounds.queue_messages:
            self.overflow(owner)
        else:
            self.agent.runner.queue(owner, guarded)

    def overflow(self, owner: str) -> None:
        self.end(self.of(owner), LimitError("too many messages were waiting for you"))

    def unreachable(self, owner: str) -> None:
        self.end(self.of(owner), LimitError("a message could not be delivered to you"))

    def end(self, subscriptions: Sequence[Subscription], error: CourteousError) -> None:
        """A subscription never misses a change in silence: it ends, and says why."""
        first = error.diagnostics[0]
        self.remove(subscriptions)
        for subscription in subscriptions:
            subscription.request.fail(LimitError(f"this subscription has ended: {first.message}", hint=first.hint))
