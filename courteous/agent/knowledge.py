"""All that the agent knows, by ontology."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from courteous.agent.files import Files
from courteous.agent.layers import Entry, Fact, Layer, Outline
from courteous.agent.policy import ANONYMOUS, Policy, RefusedError
from courteous.agent.recent import Recent
from courteous.agent.scope import Scope
from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.syntax.tree import OVERRIDES

if TYPE_CHECKING:
    from courteous.agent.store import Store

ADMIN, SHARED, PRIVATE = "admin", "shared", "private"
_MOST_SCOPES = 256


class Home(NamedTuple):
    """Which layer. Only a private one has an owner."""

    ontology: str
    kind: str
    owner: str = ""


class Change(NamedTuple):
    home: Home
    adds: bool
    facts: Sequence[Fact] = ()
    entries: Sequence[Entry] = ()


class View(NamedTuple):
    """What one sender sees. `passing` layers hold only for the message at hand."""

    ontology: str
    who: str
    passing: tuple[Layer, ...] = ()


class Knowledge:
    """Each ontology starts from the operator's files for it, or else from those under the empty name."""

    def __init__(self, files: Mapping[str, Files], policy: Policy, store: Store | None = None) -> None:
        self.policy = policy
        self.store = store
        self.layers: dict[tuple[str, str, str], Layer] = {}
        self.fact_count = 0
        self._scopes = Recent[tuple[Files, tuple[Outline, ...]], Scope](_MOST_SCOPES)
        self.use(files)
        for change in store.changes() if store else ():
            self._apply(change)

    def use(self, files: Mapping[str, Files]) -> None:
        known = {name for each in files.values() for name in each.predicates} - {OVERRIDES.name}
        for option, names in (("--open", self.policy.open), ("--term", self.policy.terms)):
            for name in sorted(set(names) - known):
                if name == OVERRIDES.name:
                    raise InputError(f"{option} cannot name {name}", hint="senders never rank the operator's rules")
                raise InputError(f"{option} names {name}, which the rules do not use", hint=did_you_mean(name, known))
        self.files = files
        self._scopes.clear()

    def files_of(self, ontology: str) -> Files:
        return self.files.get(ontology) or self.files[""]

    def open(self, view: View) -> tuple[Scope, list[Layer]]:
        ontology, who, passing = view
        files, find = self.files_of(ontology), self.layers.get
        stored = find((ontology, ADMIN, "")), find((ontology, SHARED, "")), find((ontology, PRIVATE, who))
        layers = [files.layer, *[layer for layer in stored if layer], *passing]
        outlines = tuple([layer.outline for layer in layers])
        scope = self._scopes.find((files, outlines))
        return scope or self._scopes.keep((files, outlines), Scope(files, outlines, self.policy.open)), layers

    def commit(self, changes: Sequence[Change]) -> None:
        """Whole or not at all. The changes hold only facts and entries that they really add or remove."""
        for change in changes:
            if change.adds:
                self._check_room(change)
        if self.store:  # nobody could come back for what a nameless sender has told us
            self.store.write([change for change in changes if not change.home.owner.startswith(ANONYMOUS)])
        for change in changes:
            self._apply(change)

    def has_private(self, owner: str) -> bool:
        return any(home[1:] == (PRIVATE, owner) for home in self.layers)

    def forget(self, owner: str) -> None:
        """Drop what this sender has told us."""
        homes = [Home(*home) for home in self.layers if home[1:] == (PRIVATE, owner)]
        self.commit([Change(home, False, *_contents(self.layers[home])) for home in homes])
        for home in homes:
            del self.layers[home]

    def _check_room(self, change: Change) -> None:
        bounds = self.policy.bounds
        layer = self.layers.get(change.home)
        if layer is None and len(self.layers) >= bounds.agents:
            self.layers = {home: each for home, each in self.layers.items() if not each.is_empty}
            if len(self.layers) >= bounds.agents:
                raise RefusedError(f"knowledge is kept for at most {bounds.agents:,} ontologies and senders")
        if self.fact_count + len(change.facts) > bounds.facts:
            raise RefusedError(f"at most {bounds.facts:,} facts can be stored")
        _, predicates, entries = layer.outline if layer else Outline(False)
        new = len({predicate for predicate, _ in change.facts} - predicates) + len(change.entries)
        if new and new + len(entries) + sum(map(bool, layer.relations.values() if layer else ())) > bounds.statements:
            raise RefusedError(f"at most {bounds.statements:,} rules and relations can be stored")

    def _apply(self, change: Change) -> None:
        home, adds, facts, entries = change
        if home not in self.layers:
            self.layers[home] = Layer(home.kind == ADMIN or home.owner in self.policy.admins)
        (self.layers[home].add if adds else self.layers[home].remove)(facts, entries)
        self.fact_count += len(facts) if adds else -len(facts)


def _contents(layer: Layer) -> tuple[list[Fact], list[Entry]]:
    return [(predicate, row) for predicate, rows in layer.relations.items() for row in rows], [*layer.outline.entries]
