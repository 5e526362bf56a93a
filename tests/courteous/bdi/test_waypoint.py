"""The three things that the paper notes about its example, and the commands that show them."""

from itertools import pairwise

import pytest

from courteous import bdi
from tests.courteous.bdi.support import WAYPOINT


@pytest.fixture(scope="module")
def library():
    return bdi.load(WAYPOINT)


@pytest.fixture(scope="module")
def runs(library):
    return [[*library.simulate(seed).cycles()] for seed in range(300)]


def test_a_repeated_warning_adds_no_intention(runs):
    repeats = [
        (before.step, cycle.step)
        for run in runs
        for before, cycle in pairwise(run)
        if "on warn: already intend" in str(cycle)
    ]
    assert repeats
    assert all(len(step.intentions) == len(before.remaining) for before, step in repeats)


def test_warning_and_refuelling_can_loop_for_ever(library):
    (failure,) = [verdict for verdict in library.check() if not verdict]
    states, loop, _ = failure.path
    assert (failure.name, loop) == ("it_always_finishes", len(states) - 1)
    assert failure.graph.deeds(states[loop]) == "on warn: adopt refuel_here; do refuel for refuel_here"


def test_a_waypoint_reached_while_refuelling_is_not_visited_again(runs):
    detours = [run for run in runs if any("do visit(3) for fetch_fuel" in str(cycle) for cycle in run)]
    assert detours
    for run in detours:
        assert [cycle.deed for cycle in run if cycle.deed != "refuel"] == ["visit(2)", "visit(3)", "visit(4)"]


def test_it_starts_with_two_belief_alternatives(library):
    graph = library.graph()
    (first,) = graph.initial
    worlds = [next(graph.describe(each)) for each in graph.alternatives[graph.situations[first].mind]]
    assert worlds == ["world: at(1)", "world: at(1), full"]


def test_a_seed_gives_the_same_run_in_every_process(cli, monkeypatch):
    text = "action take(?). plan p on pick pre member(?X, [ann, bob, cy, di, ed]) do take(?X)."
    outputs = set()
    for hash_seed in "123":
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        outputs.add(cli("bdi", "run", "a.bdi", *["--event", "pick"] * 6, files={"a.bdi": text}).stdout)
    assert len(outputs) == 1 and outputs.pop().count("do take") == 6


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["check"], 1, "and back to s"),
        (["check", "-p", "AG EF at(4)"], 0, "holds: AG EF at(4)"),
        (["check", "-p", "AG EF att(4)"], 2, "did you mean at"),
        (["check", "--max-states", 10], 3, "more than 10 situations"),
        (["run", "--max-cycles", 2], 3, "still busy after 2 cycles"),
        (["graph"], 0, "digraph"),
    ],
)
def test_exit_statuses(cli, arguments, status, said):
    done = cli("bdi", *arguments, WAYPOINT)
    assert done.returncode == status and said in done.stdout + done.stderr
