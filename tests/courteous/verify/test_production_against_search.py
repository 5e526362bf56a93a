"""No verdict on a random production system contradicts exhaustive search."""

import os
import random

import pytest

from courteous import LimitError
from courteous.verify import ProductionVerifier, parse_productions
from tests.courteous.verify.productions import HALT, Case, claim_text, has_cycle

SEEDS = range(int(os.environ.get("EXAMPLES", "150")) // 3)


def memory_of(facts):
    return frozenset((fact.name, *fact.values) for fact in facts)


def breaks(case, kind, claim, first):
    graph = case.graph([first], 60)
    return any(not case.holds(claim, first, memory) for memory in graph if kind == "always" or not graph[memory])


def checked(case, verdict, exists_in):
    """A proof has no counterexample about two objects, and a witness is one. Any small one is found."""
    if verdict.witness:
        first = memory_of(verdict.witness.facts)
        assert case.allows(first), f"{case}\n{verdict}"
        assert exists_in([first]), f"{case}\n{verdict}"
    else:
        assert not exists_in(case.first_memories()), f"{case}\n{verdict}"
    return verdict.status


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts(seed):
    case = Case(random.Random(seed))
    verifier = ProductionVerifier(parse_productions(repr(case)), bound=8, timeout=20)
    statuses = []
    for claim, kind in zip(case.claims, ["always", "finally_"] * 2, strict=True):
        verdict = getattr(verifier, kind)(claim_text(claim))
        statuses.append(checked(case, verdict, lambda firsts: any(breaks(case, kind, claim, f) for f in firsts)))  # noqa: B023
    for name, _, _ in case.rules:
        verdict = verifier.unreachable(name)
        statuses.append(
            checked(case, verdict, lambda firsts: any(name in dict(f) for f in case.graph(firsts).values()))
        )  # noqa: B023
    if os.environ.get("SHOW") and "unknown" in statuses:
        print("UNKNOWN", seed, statuses, case, [claim_text(c) for c in case.claims])


@pytest.mark.parametrize("seed", SEEDS)
def test_termination(seed):
    case = Case(random.Random(f"ending {seed}"))
    verdict = ProductionVerifier(parse_productions(repr(case)), bound=8, timeout=20).terminates()
    if os.environ.get("SHOW") and verdict.status == "unknown":
        print("UNKNOWN", seed, case)

    def is_endless(firsts):
        graph = case.graph(firsts)
        return has_cycle(graph) or (
            case.nests and verdict.witness and any(a not in graph for f in graph.values() for _, a in f)
        )

    checked(case, verdict, is_endless)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_interpreter_fires_only_what_may_fire_and_stops_only_when_nothing_may(seed, tmp_path):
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
