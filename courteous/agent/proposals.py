"""The proposals that wait for an answer."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from courteous.acl.message import Message
from courteous.agent.policy import ANONYMOUS, Bounds
from courteous.agent.post import size_of

if TYPE_CHECKING:
    from courteous.agent.store import Store

Conversation = tuple[str, str, str]  # the buyer, the ontology, and the :conversation-id


class Proposal(NamedTuple):
    call: Message
    terms: str  # as `.clp` literals, one a line

    @property
    def size(self) -> int:
        return size_of(self.call) + len(self.terms)


class Proposals:
    """When there is no room, the buyer that holds the most loses its oldest."""

    def __init__(self, bounds: Bounds, store: Store | None) -> None:
        self._bounds, self._store = bounds, store
        self._open: dict[Conversation, Proposal] = dict(store.proposals() if store else ())
        self._size, self._sizes = 0, Counter[str]()  # in all, and by buyer
        for (buyer, _, _), proposal in self._open.items():
            self._count(buyer, proposal.size)

    def get(self, conversation: Conversation) -> Proposal | None:
        return self._open.get(conversation)

    def keep(self, conversation: Conversation, proposal: Proposal) -> None:
        self.drop(conversation)
        if self._store and not conversation[0].startswith(ANONYMOUS):
            self._store.add_proposal(conversation, proposal)
        self._open[conversation] = proposal
        self._count(conversation[0], proposal.size)
        while len(self._open) > self._bounds.agents or self._size > self._bounds.kept_bytes:
            [(buyer, _)] = self._sizes.most_common(1)
            self.drop(next(each for each in self._open if each[0] == buyer))

    def drop(self, conversation: Conversation) -> bool:
        """False if there is none."""
        if conversation not in self._open:
            return False
        if self._store:
            self._store.remove_proposal(conversation)
        self._count(conversation[0], -self._open.pop(conversation).size)
        return True

    def forget(self, buyer: str) -> None:
        for conversation in [each for each in self._open if each[0] == buyer] if buyer in self._sizes else ():
            self.drop(conversation)

    def _count(self, buyer: str, size: int) -> None:
        self._size += size
        self._sizes[buyer] += size
        if not self._sizes[buyer]:
            del self._sizes[buyer]
