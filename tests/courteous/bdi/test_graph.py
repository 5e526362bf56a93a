"""The graph holds exactly the runs."""

import shutil
from itertools import pairwise
from random import Random
from xml.etree import ElementTree

import pytest

from courteous import bdi
from courteous.bdi.knowledge import snapshot
from courteous.compiler.errors import InputError, LimitError
from tests.conftest import require
from tests.courteous.bdi.support import NEGOTIATION, WAYPOINT, parse, random_agent


def path_of_run(library, graph, seed, length=30):
    """The situations that a seeded run passes through, and its cycles."""
    running, path, cycles = library.simulate(seed), [], []
    for _ in range(length):
        world, beliefs = running.state, snapshot(running.store)
        cycles.append(running.step())
        path.append(graph.find(world, beliefs, cycles[-1].step))
    return path, cycles


def transitions_of_runs(library, graph, seeds):
    taken = set()
    for seed in seeds:
        path, cycles = path_of_run(library, graph, seed)
        assert path[0] in graph.initial
        for (here, there), cycle in zip(pairwise(path), cycles, strict=False):
            assert there in graph.successors[here], f"seed {seed}"
            assert graph.successors[here][there] or not cycle.succeeded
            taken.add((here, there))
    return taken


@pytest.mark.parametrize(
    "file", [WAYPOINT, NEGOTIATION / "buyer.bdi", NEGOTIATION / "seller.bdi"], ids=lambda f: f.stem
)
def test_every_seeded_run_of_a_sample_is_a_path(file):
    library = bdi.load(file)
    assert len(transitions_of_runs(library, library.graph(alternatives=False), range(100))) > 20


def test_every_transition_is_taken_by_some_run():
    library = parse(
        """action a. action c. initially neg up.
        plan p on start do a; b. plan q on start do c. plan r on bell do c.
        outcome b causes up observe up. outcome b fails.
        event bell given naf rang causes rang."""
    )
    graph = library.graph(alternatives=False)
    # A simulation does not sit idle while an event can come.
    waiting = {
        n
        for n, (world, mind) in enumerate(graph.situations)
        if not mind.step.chosen and "rang" not in next(graph.describe(n))
    }
    edges = {(here, there) for here, targets in enumerate(graph.successors) for there in targets}
    missed = edges - transitions_of_runs(library, graph, range(300))
    assert len(edges) > 20 and all(here == there and here in waiting for here, there in missed)


def test_every_seeded_run_of_a_random_agent_is_a_path_and_replays():
    sizes = []
    for seed in range(60):
        library = parse(random_agent(Random(seed)))
        try:
            graph = library.graph(1500, alternatives=False)
        except LimitError:
            continue
        sizes.append(len(graph))
        transitions_of_runs(library, graph, range(8))
        path, cycles = path_of_run(library, graph, 0)
        replayed = [(cycle.event, cycle.deed) for cycle in graph.replay(path)]
        assert replayed == [(cycle.event, cycle.deed) for cycle in cycles[:-1]]
    assert len(sizes) > 40 and sum(size > 50 for size in sizes) > 5


def test_situations_are_numbered_breadth_first():
    graph = bdi.load(WAYPOINT).graph(alternatives=False)
    distance = dict.fromkeys(graph.initial, 0)
    for here, targets in enumerate(graph.successors):
        for there in targets:
            distance.setdefault(there, distance[here] + 1)
    assert [distance[n] for n in range(len(graph))] == sorted(distance.values())


def worlds_believed_possible(text):
    graph = parse(text).graph()
    return {next(graph.describe(n)).removeprefix("world: ") for n in graph.alternatives[graph.situations[0].mind]}


@pytest.mark.parametrize(
    ("beliefs", "worlds"),
    [
        ("input a().", {"nothing", "a", "b", "a, b"}),
        ("input a(). a.", {"a", "a, b"}),
        ("input a(). neg a.", {"nothing", "b"}),  # the actual world is not among them
        ("input a(). a. mutex a and b. initially neg a and b.", {"a"}),
        ("input a(). a. b <- a.", {"a, b"}),
    ],
)
def test_alternatives_are_the_worlds_that_agree_with_the_beliefs(beliefs, worlds):
    assert worlds_believed_possible(f"{beliefs} initially a. plan p on start do x. outcome x causes b.") == worlds


def test_an_action_with_no_outcome_that_applies_fails():
    running = parse("initially neg up. plan p on start do a; a. outcome a given up.").simulate()
    assert [*map(str, running.cycles())] == ["on start: adopt p; do a for p; drop p as failed"]


def test_rules_hold_in_the_world_too():
    library = parse("initially n(5). big <- n(?X) and ?X > 3. plan p on start do a. outcome a given big causes hit.")
    running = library.simulate()
    running.run()
    assert [*map(str, running.world)] == ["hit", "n(5)"] and running.beliefs == []


COUNTER = "n(0). mutex n(?A) and n(?B). plan p on start do while n(?X) do believe n(?X + 1) end."


def test_the_bound_on_situations():
    with pytest.raises(LimitError, match="more than 100 situations"):
        parse(COUNTER).graph(100)
    assert len(bdi.load(WAYPOINT).graph(40)) == 40
    with pytest.raises(LimitError, match="only 29 can happen"):
        bdi.load(WAYPOINT).graph(39, alternatives=True)


def test_too_many_alternatives_are_refused_without_listing_them():
    atoms = " and ".join(f"on({n})" for n in range(60))
    with pytest.raises(LimitError, match="belief alternatives double"):
        parse(f"initially {atoms}. action a. plan p on start do a.").graph(1000, alternatives=True)


def test_by_default_alternatives_that_do_not_fit_are_left_out():
    said = []
    library = bdi.load(NEGOTIATION / "seller.bdi", report=said.append)
    graph = library.graph()
    assert graph.draw() == library.graph(alternatives=False).draw() and all(graph.check())
    assert ["alternatives are left out" in each.message for each in said] == [True]


def test_alternatives_are_drawn_as_a_chain():
    graph = parse("initially a and b and c and d. action x. plan p on start do x.").graph()
    assert [*map(len, graph.alternatives.values())] == [16, 16]
    assert graph.draw().count("dashed") == 30


def test_the_time_limit():
    with pytest.raises(LimitError, match="time limit"):
        parse(COUNTER, timeout=0.1).graph(10**9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("plan p on start do vist(1). outcome visit(?).", r"(?s)no action vist/1.*did you mean visit/1"),
        ("input b(). action a post b. plan p on start do a.", "no outcome that could make it believed"),
        ("plan p on start do believe b; a. outcome a given b.", "a matter of the agent's beliefs"),
        ("plan p on start do a. outcome a given nowhere.", "nowhere/0 is used but never defined"),
    ],
)
def test_mistakes_in_the_environment(text, message):
    with pytest.raises(InputError, match=message):
        parse(text).graph()


def test_a_drawing_keeps_text_as_text():
    require(shutil.which("dot"), "Graphviz is missing")
    graph = parse("""action say(?). plan p on start do say('<b>"hi" & {bye}').""").graph()
    texts = [node.text for node in ElementTree.fromstring(graph.draw("svg")).findall(".//{*}text")]
    assert """say('<b>"hi" & {bye}')""" in texts


def test_a_large_graph_is_not_laid_out():
    graph = parse(COUNTER.replace("while n(?X)", "while n(?X) and ?X < 1001")).graph()
    assert graph.draw().count("->") == len(graph)
    with pytest.raises(LimitError, match="too many to lay out"):
        graph.draw("svg")
