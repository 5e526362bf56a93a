"""Runs production rules. Every counterexample is replayed here."""

import random
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from courteous.backends.watchdog import watched
from courteous.compiler.errors import LimitError
from courteous.compiler.limits import Limits
from courteous.compiler.program import Atom
from courteous.compiler.runtime.values import MAX_TERM_DEPTH, ValueTooLargeError, shallow
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.terms import Binding, match, substitute
from courteous.results import Conclusion
from courteous.verify.production.formulas import FIRED, HALTED, write_atom
from courteous.verify.production.memory import Memory
from courteous.verify.production.system import Instance, Production, System


class Firing(NamedTuple):
    instance: Instance
    deleted: list[Atom]  # and not added back
    added: list[Atom]  # and not there before

    def __str__(self) -> str:
        changes = [f"-{write_atom(atom)}" for atom in self.deleted]
        changes += ["HALT" if atom == HALTED else f"+{write_atom(atom)}" for atom in self.added]
        return f"{self.instance}: {', '.join(changes) or 'no change'}"


@dataclass(frozen=True)
class Run:
    trace: list[Firing]
    memory: list[Conclusion]
    ending: Literal["final", "halted", "loop"]  # a loop has come back to an earlier memory


class Machine:
    def __init__(self, system: System, atoms: Iterable[Atom]) -> None:
        self.system = system
        self.memory = Memory(atoms)

    def matches(self, rule: Production, binding: Binding) -> Iterator[Instance]:
        absent = [atom for atom in rule.conditions if not atom.positive]
        for found in self.memory.join(rule.matched, binding):
            if not any(Atom(atom.predicate, substitute(atom.args, found)) in self.memory for atom in absent):
                yield Instance(rule, tuple([found[variable] for variable in rule.variables]))

    def is_match(self, instance: Instance) -> bool:
        return all((atom in self.memory) == atom.positive for atom in instance.atoms(instance.rule.conditions))

    def blocker(self, instance: Instance) -> Instance | None:
        for rule, terms in self.system.blockers[instance.rule]:
            binding = match(terms, instance.values)
            if binding is not None and (found := next(self.matches(rule, binding), None)):
                return found
        return None

    def applies(self, instance: Instance) -> bool:
        return HALTED not in self.memory and self.is_match(instance) and not self.blocker(instance)

    def is_final(self) -> bool:
        return HALTED in self.memory or not any(any(self.matches(rule, {})) for rule in self.system.rules)

    def fire(self, instance: Instance) -> Firing:
        result = dict.fromkeys(instance.atoms(instance.rule.added))
        deleted = [atom for atom in dict.fromkeys(instance.atoms(instance.rule.matched)) if atom not in result]
        added = [atom for atom in result if atom not in self.memory]
        for atom in deleted:
            self.memory.remove(atom)
        for atom in (*added, FIRED):
            self.memory.add(atom)
        return Firing(instance, deleted, added)


class _Agenda:
    """Holds every instance that applies, and some that no longer do. A change looks only at the rules it concerns."""

    def __init__(self, machine: Machine, seed: int | None) -> None:
        self.machine = machine
        self.random = None if seed is None else random.Random(seed)
        self.queue: deque[Instance] = deque()
        self.queued: set[Instance] = set()
        self.blocked: dict[Atom, list[Instance]] = {}  # by each condition of what blocks them
        self.readers: dict[tuple[Predicate, bool], list[tuple[Production, Atom]]] = {}
        for rule in machine.system.rules:
            self.offer(machine.matches(rule, {}))
            for atom in rule.conditions:
                self.readers.setdefault((atom.predicate, atom.positive), []).append((rule, atom))

    def offer(self, instances: Iterable[Instance]) -> None:
        for instance in instances:
            if instance not in self.queued:
                self.queued.add(instance)
                self.queue.append(instance)

    def take(self) -> Instance | None:
        while self.queue:
            if self.random:
                self.queue.rotate(self.random.randrange(len(self.queue)))
            instance = self.queue.popleft()
            self.queued.remove(instance)
            if not self.machine.is_match(instance):
                continue
            if not (blocker := self.machine.blocker(instance)):
                return instance
            for condition in blocker.atoms(blocker.rule.conditions):
                self.blocked.setdefault(condition, []).append(instance)
        return None

    def update(self, firing: Firing) -> None:
        for now in (*firing.added, *(atom.negated for atom in firing.deleted)):
            self.offer(self.blocked.pop(now.negated, ()))
            for rule, condition in self.readers.get((now.predicate, now.positive), ()):
                if (binding := match(condition.args, now.args)) is not None:
                    self.offer(self.machine.matches(rule, binding))
        self.offer([firing.instance])


def run(system: System, atoms: Iterable[Atom], seed: int | None, limits: Limits) -> Run:
    return watched(limits, _run, Machine(system, atoms), seed)


def _run(machine: Machine, seed: int | None) -> Run:
    agenda = _Agenda(machine, seed)
    building = {rule for rule in machine.system.rules if rule.builds_terms}
    trace: list[Firing] = []
    changed: set[Atom] = set()  # since a checkpoint, which moves ever less often, as in Brent's search for a cycle
    ending: Literal["final", "halted", "loop"] = "final"
    while ending == "final" and (instance := agenda.take()):
        trace.append(firing := machine.fire(instance))
        if instance.rule in building:
            _refuse_deep_terms(firing)
        changed ^= {*firing.deleted, *firing.added}
        ending = "halted" if HALTED in changed else "final" if changed else "loop"
        if len(trace).bit_count() == 1:
            changed.clear()
        agenda.update(firing)
    return Run(trace, [Conclusion(atom.predicate, atom.args) for atom in machine.memory.sorted()], ending)


def _refuse_deep_terms(firing: Firing) -> None:
    try:
        shallow(tuple(atom.args for atom in firing.added))
    except ValueTooLargeError:
        message = f"this rule has built a term that is nested more than {MAX_TERM_DEPTH} deep"
        raise LimitError(message, firing.instance.rule.at, "--terminates looks for an endless run") from None
