"""A system of production rules, with what is assumed and claimed of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from courteous.compiler.errors import InputError, LimitError, did_you_mean
from courteous.compiler.program import Atom, general
from courteous.compiler.runtime.values import Row, show
from courteous.compiler.source import Position, place_of
from courteous.compiler.syntax.tree import Predicate, Term, Var
from courteous.compiler.terms import Binding, match, substitute, variables_in
from courteous.settings import Options, Settings
from courteous.tables import Facts
from courteous.verify.production.formulas import (
    HALTED,
    SAME,
    Formula,
    atoms_in,
    closed,
    conjunction,
    disjunction,
    exists,
    filled,
    negation,
    standardized,
    subterms,
    variables_of,
)

if TYPE_CHECKING:
    from courteous.verify.production.interpreter import Run

_MOST_COMPARISONS = 200_000  # of one rule's conditions with another's


@dataclass(frozen=True, eq=False)
class Production:
    name: str
    conditions: tuple[Atom, ...]
    added: tuple[Atom, ...]  # HALTED among them, if it halts
    at: Position | None = field(default=None, repr=False)

    @cached_property
    def matched(self) -> tuple[Atom, ...]:
        """The conditions that firing deletes."""
        return tuple(atom for atom in self.conditions if atom.positive)

    @cached_property
    def variables(self) -> tuple[Var, ...]:
        return variables_of(self.matched)

    @property
    def builds_terms(self) -> bool:
        """Whether it can bring in ever new terms."""
        return any(variables_in(term) for term in {*subterms(self.added)} - {*subterms(self.matched)})

    @property
    def title(self) -> str:
        place = place_of(self.at)
        return (f"{place._replace(column=0)}: " if place else "") + f"<{show(self.name)}>"


class Instance(NamedTuple):
    rule: Production
    values: Row  # of the rule's variables

    @property
    def binding(self) -> Binding:
        return dict(zip(self.rule.variables, self.values, strict=True))

    def atoms(self, patterns: Sequence[Atom]) -> list[Atom]:
        binding = self.binding
        return [filled(pattern, binding) for pattern in patterns]

    def __str__(self) -> str:
        return show(self.rule.name) + (f"({', '.join(map(show, self.values))})" if self.values else "")


class Blocker(NamedTuple):
    """A more specific rule, and what the general rule's variables are in its terms."""

    rule: Production
    terms: tuple[Term, ...]


class Claim(NamedTuple):
    text: str
    breach: Formula  # closed; it holds just when the claim does not
    final: bool = False  # it is about final memories only
    at: Position | None = None


@dataclass(frozen=True)
class System:
    """It never changes; `+` merges two."""

    rules: tuple[Production, ...] = ()
    mutexes: tuple[Formula, ...] = ()
    assumptions: tuple[Claim, ...] = ()
    properties: tuple[Claim, ...] = ()

    def __post_init__(self) -> None:
        named: dict[str, Production] = {}
        for rule in self.rules:
            if (first := named.setdefault(rule.name, rule)) is not rule:
                raise InputError(f"two rules are named {show(rule.name)}", rule.at, notes=[("the other", first.at)])

    def __add__(self, other: System) -> System:
        mutexes, properties = self.mutexes + other.mutexes, self.properties + other.properties
        return System(self.rules + other.rules, mutexes, self.assumptions + other.assumptions, properties)

    def __repr__(self) -> str:
        return f"<System: {len(self.rules):,} rules>"

    @cached_property
    def atoms(self) -> list[Atom]:
        """Those of the rules and the mutexes."""
        found = [atom for rule in self.rules for atom in (*rule.conditions, *rule.added)]
        return [atom for atom in (*found, *(a for m in self.mutexes for a in atoms_in(m))) if not atom.predicate.role]

    @cached_property
    def predicates(self) -> tuple[Predicate, ...]:
        return tuple(dict.fromkeys(atom.predicate for atom in self.atoms))

    @cached_property
    def halts(self) -> bool:
        return any(HALTED in rule.added for rule in self.rules)

    @cached_property
    def blockers(self) -> dict[Production, list[Blocker]]:
        """A rule is more specific if its conditions include an instance of another's, and not the other way round."""
        signs = {rule: {(atom.predicate, atom.positive) for atom in rule.conditions} for rule in self.rules}
        found: dict[Production, list[Blocker]] = {rule: [] for rule in self.rules}
        for rule in self.rules:
            for specific in self.rules:
                comparable = specific is not rule and signs[rule] <= signs[specific]
                if comparable and next(embeddings(specific, rule.conditions), None) is None:
                    ways = dict.fromkeys(embeddings(rule, specific.conditions))
                    found[rule] += [Blocker(specific, terms) for terms in ways]
        return found

    def applicable(self, rule: Production) -> Formula:
        """That it matches, and that no more specific rule does."""
        unblocked = (negation(_blocks(rule, blocker)) for blocker in self.blockers[rule])
        return conjunction(*rule.conditions, *unblocked, *[HALTED.negated] * self.halts)

    def can_fire(self, rule: Production) -> Formula:
        return exists(rule.variables, self.applicable(rule))

    @cached_property
    def is_final(self) -> Formula:
        """If anything matches, a most specific match applies."""
        quiet = conjunction(*(negation(exists(rule.variables, conjunction(*rule.conditions))) for rule in self.rules))
        return disjunction(HALTED, quiet) if self.halts else quiet

    @cached_property
    def clashes(self) -> list[Formula]:
        """What makes a memory inconsistent: a mutex's condition, or an atom together with its `neg`."""
        pairs = [(general(predicate.complement), general(predicate)) for predicate in self.predicates if predicate.neg]
        pairs = [pair for pair in pairs if pair[0].predicate in self.predicates]
        return [*self.mutexes, *(closed(conjunction(*standardized(pair))) for pair in pairs)]

    def rule(self, name: str) -> Production:
        for rule in self.rules:
            if rule.name == name:
                return rule
        raise InputError(f"there is no rule {name}", hint=did_you_mean(name, (rule.name for rule in self.rules)))

    def run(self, facts: Facts = None, *, seed: int | None = None, **options: Unpack[Options]) -> Run:
        """Fire rules until none applies. They take turns, or with a `seed` are drawn at random."""
        from courteous.verify.production.interpreter import run
        from courteous.verify.production.reader import read_memory

        settings = Settings(**options)
        memory = [Atom(p, row) for p, rows in read_memory(self, facts, settings).items() for row in rows]
        with settings.phase("firing"):
            return run(self, memory, seed, settings.limits)

    def smtlib(self) -> str:
        """The system theory."""
        from courteous.verify.production.smtlib import write_smtlib

        return write_smtlib(self)


def _blocks(rule: Production, blocker: Blocker) -> Formula:
    shared = {term: v for v, term in zip(rule.variables, blocker.terms, strict=True) if isinstance(term, Var)}
    own = {v: Var(f"{v.name}#blocker") for v in blocker.rule.variables if v not in shared}
    pairs = zip(rule.variables, substitute(blocker.terms, shared | own), strict=True)
    same = [Atom(SAME, pair) for pair in pairs if pair[0] != pair[1]]
    conditions = [filled(atom, shared | own) for atom in blocker.rule.conditions]
    return exists(own.values(), conjunction(*same, *(atom for atom in conditions if atom not in rule.conditions)))


def embeddings(rule: Production, atoms: Sequence[Atom]) -> Iterator[tuple[Any, ...]]:
    """The values of a rule's variables that put all its conditions among `atoms`."""
    pending: list[tuple[int, Binding]] = [(0, {})]
    for _ in range(_MOST_COMPARISONS):
        if not pending:
            return
        index, binding = pending.pop()
        if index == len(rule.conditions):
            yield tuple(binding[variable] for variable in rule.variables)
            continue
        wanted = rule.conditions[index]
        alike = (atom for atom in atoms if (atom.predicate, atom.positive) == (wanted.predicate, wanted.positive))
        pending += [(index + 1, found) for a in alike if (found := match(wanted.args, a.args, binding)) is not None]
    raise LimitError("this rule has too many like conditions to tell which rules are more specific", rule.at)
