"""What one sender's questions range over, and the part of that which one question needs."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from courteous.acl.content import Names
from courteous.agent.files import Files
from courteous.agent.layers import Entry, Outline
from courteous.agent.ownership import Ours
from courteous.agent.policy import author_of
from courteous.compiler.runtime.table import BUILTINS, KIF_BUILTINS
from courteous.compiler.syntax.build import defined_names
from courteous.compiler.syntax.tree import OVERRIDES, Definition, Literal, Predicate, Ruleset
from courteous.compiler.syntax.walk import find

OPERATOR = ""  # the owner of trusted definitions, which apply to everyone


class Source(NamedTuple):
    """One layer's rows of one predicate."""

    layer: int
    predicate: Predicate
    trusted: bool


class Slice(NamedTuple):
    """Enough to compile a question. Equal slices compile to the same program."""

    files: Files
    trusted: tuple[Entry, ...]
    others: tuple[Entry, ...]
    sources: tuple[Source, ...]
    opened: frozenset[str]  # of the predicates that senders conclude here, those that are ours
    higher_order: bool

    @property
    def statements(self) -> Ruleset:
        return (*self.files.statements, *(entry.statement for entry in (*self.trusted, *self.others)))


class Scope:
    """A sender's statement that is no longer allowed, because our rules have since changed, is left out here."""

    def __init__(self, files: Files, outlines: Sequence[Outline], opened: frozenset[str]) -> None:
        self.files = files
        self.trusted = {entry for each in outlines if each.trusted for entry in each.entries}
        self.ours = ours = Ours(files, self.trusted, opened)
        stated = {entry for each in outlines if not each.trusted for entry in each.entries}
        self.entries = self.trusted | {entry for entry in stated if not ours.objection(entry)}
        self.sources: dict[str, list[Source]] = {}
        for number, (trusted, predicates, _) in enumerate(outlines):
            for predicate in predicates:
                if trusted or not ours.objection_to_facts(predicate):
                    self.sources.setdefault(predicate.name, []).append(Source(number, predicate, trusted))
        self.functions: dict[str, set[str]] = {name: {OPERATOR} for name in files.survey.functions}  # their owners
        self._deciding: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.entries:
            if entry.is_function:
                owner = OPERATOR if entry in self.trusted else entry.owner
                self.functions.setdefault(min(entry.decides), set()).add(owner)
            for name in entry.decides:
                self._deciding.setdefault((name, self._ranker(entry) * (name == OVERRIDES.name)), []).append(entry)
        self._claims: dict[str, Names] | None = None

    def _ranker(self, entry: Entry) -> str:
        return OPERATOR if entry in self.trusted else entry.owner

    def is_decided(self, predicate: Predicate) -> bool:
        """Whether a statement that an agent made bears on it."""
        return (predicate.name, OPERATOR) in self._deciding

    def functions_for(self, who: str, predicates: Iterable[str], symbols: Iterable[str]) -> frozenset[str]:
        """The defined names among a sentence's symbols. Beside our predicates, other senders' do not count."""
        found = self.functions.keys() & symbols
        if found and any(map(self.ours.has, predicates)):
            return frozenset(name for name in found if not self.functions[name].isdisjoint((author_of(who), OPERATOR)))
        return frozenset(found)

    def slice(self, names: Iterable[str], higher_order: bool = False, including: Iterable[Entry] = ()) -> Slice:
        """What can change the conclusions about these predicates and functions, so that nothing else can harm them."""
        pending = [(name, OPERATOR) for name in names]
        pending += [(OVERRIDES.name, self._ranker(entry)) for entry in including if OVERRIDES.name in entry.decides]
        reached: set[tuple[str, str]] = set()
        entries: set[Entry] = set()
        with_files = False
        while pending and not higher_order:
            if (key := pending.pop()) in reached:
                continue
            reached.add(key)
            if not with_files and key[1] == OPERATOR and key[0] in self.files.predicates:
                with_files, higher_order = True, self.files.mentions.higher_order
                pending += [(name, OPERATOR) for name in (*self.files.predicates, OVERRIDES.name)]
                pending += [(name, OPERATOR) for name in self.functions.keys() & self.files.mentions.symbols]
            for entry in self._deciding.get(key, ()):
                entries.add(entry)
                predicates, symbols, reaches_any = entry.mentions
                higher_order |= reaches_any
                read = predicates - {OVERRIDES.name} | self.functions_for(entry.owner, predicates, symbols)
                pending += [(name, OPERATOR) for name in read]
                if entry.is_labelled or OVERRIDES.name in predicates:
                    pending.append((OVERRIDES.name, self._ranker(entry)))
        if higher_order:
            entries = self.entries
        stored = self.sources if higher_order else {name for name, owner in reached if owner == OPERATOR}
        sources = sorted(source for name in stored for source in self.sources.get(name, ()))
        ordered = sorted(entries, key=lambda entry: (entry.owner, entry.key))
        return Slice(
            self.files,
            tuple(entry for entry in ordered if entry in self.trusted),
            tuple(entry for entry in ordered if entry not in self.trusted),
            tuple(sources),
            frozenset(filter(self.ours.has, self.ours.opened)),
            higher_order,
        )

    @cached_property
    def known(self) -> set[Predicate]:
        """The predicates that anything mentions, without `neg`."""
        statements = tuple(entry.statement for entry in self.entries)
        survey = self.files.survey
        found = {*survey.concluded, *survey.used, *survey.declarations, OVERRIDES}
        found.update(source.predicate for sources in self.sources.values() for source in sources)
        found.update(literal.predicate for literal in find(Literal, statements))
        for each in (*survey.definitions, *find(Definition, statements)):
            found.add(Predicate(each.name, len(each.parameters) + (each.kind == "function")))
        return {predicate._replace(neg=False) for predicate in found}

    @cached_property
    def defined(self) -> set[Predicate]:
        """The relations that have a complete definition."""
        found = find(Definition, (*self.files.survey.definitions, *(entry.statement for entry in self.entries)))
        complete = (each for each in found if each.body is not None and each.kind != "object")
        return {Predicate(each.name, len(each.parameters) + (each.kind == "function")) for each in complete}

    def names_for(self, who: str) -> Names:
        """A sender's own `member` is its own, and so is the operator's. Nobody else's is."""
        if self._claims is None:
            survey = self.files.survey
            ours = {*survey.concluded, *survey.used, *self.files.layer.relations}
            self._claims = {OPERATOR: _claims(ours, survey.functions, self.trusted)}
            for owner in {entry.owner for entry in self.entries if any(map(is_builtin, entry.decides))}:
                own = {entry for entry in self.entries if entry.owner == owner}
                self._claims[owner] = _claims(ours, survey.functions, self.trusted | own)
        return self._claims.get(author_of(who)) or self._claims[OPERATOR]


def is_builtin(name: str) -> bool:
    return name in BUILTINS or name.lower() in KIF_BUILTINS


def _claims(predicates: set[Predicate], functions: Iterable[str], entries: Iterable[Entry]) -> Names:
    more_predicates, more_functions = defined_names(tuple(entry.statement for entry in entries))
    return Names(
        {predicate for predicate in predicates | more_predicates if is_builtin(predicate.name)},
        set(filter(is_builtin, (*functions, *more_functions))),
    )
