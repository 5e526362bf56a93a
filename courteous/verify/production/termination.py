"""Shows that every run ends, or finds one that does not."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from courteous.compiler.program import Atom, general
from courteous.compiler.terms import substitute
from courteous.verify.production.formulas import (
    FIRED,
    HALTED,
    INITIALLY,
    Connective,
    conjunction,
    forall,
    variables_of,
    with_role,
)
from courteous.verify.production.histories import Replay, replay
from courteous.verify.production.invariants import ReachableError, find_invariant, write_lemma
from courteous.verify.production.orderings import find_ordering
from courteous.verify.production.reaching import QUICK, Reaching
from courteous.verify.production.system import Instance, Production, System, embeddings


class Ending(NamedTuple):
    details: list[str] | None = None  # None if nothing was settled
    endless: Replay | None = None
    searched: int = -1


def decide_termination(reaching: Reaching) -> Ending:
    theory = reaching.theory
    with reaching.attempt(1 / 2):
        if (lines := find_ordering(theory, theory.rules)) is not None:
            return Ending(lines)
    outcome = reaching.search(0, min(QUICK, reaching.bound), lambda length: _loop(reaching, length), 1 / 4)
    if not outcome.replay:
        for argument in (_growth, _ordering_of_live_rules, _no_return):
            with reaching.attempt(1 / 3):
                if ending := argument(reaching):
                    return ending
        outcome = reaching.search(outcome.searched, reaching.bound, lambda length: _loop(reaching, length), 1)
    if not outcome.replay:
        return Ending(searched=outcome.searched)
    start, length = _loop_start(outcome.replay) or 0, len(outcome.replay.trace)
    before = f"after firing {start}" if start else "at the start"
    return Ending(
        [f"the memory after firing {length} is as it was {before}, so this can go on for ever"], outcome.replay
    )


def _loop_start(replayed: Replay) -> int | None:
    """The number of firings after which the memory was as it is at the end."""
    changed: set[Atom] = set()
    for number, firing in reversed(list(enumerate(replayed.trace))):
        changed ^= {*firing.deleted, *firing.added}
        if not changed:
            return number
    return None


def _loop(reaching: Reaching, length: int) -> Replay | None:
    theory, last = reaching.theory, reaching.histories.state(length)

    def returns_to(number: int) -> Any:
        earlier = reaching.histories.state(number)
        return theory.every(
            theory.for_all(p.arity, lambda args, p=p: last(p, args) == earlier(p, args))  # type: ignore[misc]
            for p in sorted(theory.changing)
        )

    goal = theory.some(map(returns_to, range(length)))
    return reaching.histories.find(length, goal, 0, lambda replayed: _loop_start(replayed) is not None)


def _feeding_cycles(system: System) -> Iterator[list[Production]]:
    """Rules of which each adds all that the next needs, and that no `not` or more specific rule can stop."""
    sure = [r for r in system.rules if r.matched == r.conditions and not system.blockers[r] and HALTED not in r.added]
    feeds = {rule: [other for other in sure if next(embeddings(other, rule.added), None) is not None] for rule in sure}
    for first in (rule for rule in sure if rule.builds_terms):
        paths, seen = [[first]], {first}
        for path in paths:
            if first in feeds[path[-1]]:
                yield path
                break
            paths += [[*path, rule] for rule in feeds[path[-1]] if rule not in seen]
            seen.update(feeds[path[-1]])


def _growth(reaching: Reaching) -> Ending | None:
    """An endless run whose terms grow, so that no memory comes twice."""
    system = reaching.theory.system
    for cycle in _feeding_cycles(system):
        if found := reaching.decide(system.can_fire(cycle[0])).replay:
            history = [firing.instance for firing in found.trace] + [next(found.machine.matches(cycle[0], {}))]
            for rule in (cycle * 2)[1:]:
                terms = next(embeddings(rule, history[-1].rule.added))
                history.append(Instance(rule, substitute(terms, history[-1].binding)))
            if endless := replay(system, reaching.assumed, found.first, history):
                return Ending(
                    [f"from firing {len(found.trace) + 1} on, each adds all that the next needs, for ever"], endless
                )
    return None


def _ordering_of_live_rules(reaching: Reaching) -> Ending | None:
    theory, dead = reaching.theory, []
    for rule in theory.system.rules:
        with suppress(ReachableError):
            find_invariant(theory, reaching.assumed, theory.system.can_fire(rule))
            dead.append(rule)
    lines = find_ordering(theory, [rule for rule in theory.rules if rule.source not in dead]) if dead else None
    return None if lines is None else Ending([*(f"{rule.title} can never fire" for rule in dead), *lines])


def _no_return(reaching: Reaching) -> Ending | None:
    """Without new terms a run has finitely many memories, so it ends if none of them can lead back to itself."""
    theory = reaching.theory
    if any(rule.builds_terms for rule in theory.system.rules):
        return None
    atoms = [general(predicate) for predicate in sorted(theory.changing) if not predicate.role]
    same = [forall(variables_of([a]), Connective("iff", (a, with_role(a, INITIALLY)))) for a in atoms]
    try:
        cubes = find_invariant(theory, conjunction(), conjunction(FIRED, HALTED.negated, *same))
    except ReachableError:
        return None
    return Ending(["no memory can lead back to itself, by this invariant:", *map(write_lemma, cubes)])
