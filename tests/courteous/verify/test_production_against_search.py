"""No verdict on a random production system contradicts exhaustive search."""

import os
import random
from functools import partial

import pytest

from courteous.verify import ProductionVerifier, parse_productions
from tests.courteous.verify.productions import HALT, Case, claim_text, has_cycle

SEEDS = range(int(os.environ.get("EXAMPLES", "150")) // 6)


def memory_of(facts):
    return frozenset((fact.name, *fact.values) for fact in facts)


def breaks(case, kind, claim, firsts):
    return any(
        not case.holds(claim, first, memory)
        for first in firsts
        for memory, firings in case.graph([first], 60).items()
        if kind == "always" or not firings
    )


def fires(case, name, firsts):
    return any(name in dict(firings) for firings in case.graph(firsts).values())


def check(case, verdict, exists_in):
    """A proof has no counterexample about two objects, and a witness is one. Any small one is found."""
    if verdict.witness:
        first = memory_of(verdict.witness.facts)
        assert case.allows(first), f"{case}\n{verdict}"
        assert exists_in([first]), f"{case}\n{verdict}"
    else:
        assert not exists_in(case.first_memories()), f"{case}\n{verdict}"


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts(seed):
    case = Case(random.Random(seed))
    verifier = ProductionVerifier(parse_productions(repr(case)), bound=8, timeout=20)
    for claim, kind in zip(case.claims, ["always", "finally_"] * 2, strict=True):
        check(case, getattr(verifier, kind)(claim_text(claim)), partial(breaks, case, kind, claim))
    for name, _, _ in case.rules:
        check(case, verifier.unreachable(name), partial(fires, case, name))


@pytest.mark.parametrize("seed", SEEDS)
def test_termination(seed):
    case = Case(random.Random(f"ending {seed}"))
    verdict = ProductionVerifier(parse_productions(repr(case)), bound=8, timeout=20).terminates()

    def is_endless(firsts):
        graph = case.graph(firsts)
        return has_cycle(graph) or (
            case.nests and verdict.witness and any(a not in graph for f in graph.values() for _, a in f)
        )

    check(case, verdict, is_endless)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_interpreter_fires_only_what_may_fire_and_stops_only_when_nothing_may(seed):
    case = Case(random.Random(f"running {seed}"))
    system = parse_productions(repr(case))
    for number, memory in enumerate(case.first_memories()[-4:] * (not case.nests)):
        facts = {name: [atom[1:] for atom in memory if atom[0] == name] for name in case.vocabulary}
        run = system.run(facts, seed=number or None)
        for firing in run.trace:
            deleted, added = ({(a.predicate.name, *a.args) for a in atoms} for atoms in firing[1:])
            assert (firing.instance.rule.name, memory - deleted | added) in case.firings(memory)
            memory = memory - deleted | added
        assert memory_of(run.memory) == memory - {HALT}
        assert run.ending == ("halted" if HALT in memory else "loop" if case.firings(memory) else "final")
