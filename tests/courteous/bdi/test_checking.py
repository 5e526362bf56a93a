from random import Random

import pytest

from courteous import bdi
from courteous.compiler.errors import InputError, LimitError
from tests.courteous.bdi.support import parse, random_agent

COURIER = """
    at(1). mutex at(?A) and at(?B). place(1). place(2). place(3).
    action go(?X) post at(?X).
    plan trip on start do go(2); achieve at(3); if at(?X) then report(?X) else moan end.
    plan walk post at(?X) do go(?X).
    plan wave on friend(?Who) priority 1 do wave(?Who).
    action report(?). action moan. action wave(?).
    initially sunny.
    outcome go(?X) causes at(?X) observe at(?X).
    event friend(ann) given at(2) and naf met causes met."""


@pytest.fixture(scope="module")
def graph():
    return parse(COURIER).graph()


@pytest.mark.parametrize(
    "claim",
    [
        "at(1) and sunny and not at(2) and neg at(2)",
        "do(go(2)) and not do(go(3)) and do(go(?)) and do(?)",
        "event(start) and adopts(trip) and AX not adopts(trip)",
        "intends(go(2)) and intends(report(?)) and intends(moan) and not intends(wave(?))",
        "intends(achieve at(3)) and not intends(go(3)) and not intends(plan walk)",
        "AF (intends(go(3)) and intends(plan walk))",
        "not intends(report(3)) and AF intends(report(3))",
        "AG (do(report(?)) implies not intends(moan))",
        "EX event(friend(ann)) and not AX event(?)",
        "AG (event(friend(?)) implies do(wave(ann)))",
        "A[not idle U at(3)] and not A[at(1) U at(3)] and E[true U met]",
        "AF AG idle and not EG at(1)",
        "believes(at(1)) and not believes(sunny) and not believes(not sunny)",
        "believes(sunny or not sunny) and not believes(sunny or neg sunny)",
        "believes(AF at(3)) and believes(not at(2)) and believes(do(go(2)))",
        "EF met and not believes(EF (met and AX event(friend(?)))) and not false",
        "given place(?P): AG (at(?P) iff believes(at(?P)))",
        "AG (at(?X) implies ?X < 4) and not AG (at(?Z) implies ?Z < 3)",
        "AG (at(?X) implies place(?Y) and ?Y >= ?X) and not AG (at(?A) implies place(?B) and ?B > ?A)",
        "false implies false implies false",
    ],
)
def test_claims_that_hold(graph, claim):
    (verdict,) = graph.check(claim)
    assert verdict, str(verdict)


def test_a_failure_names_its_case_and_prints_the_shortest_path(graph):
    (verdict,) = graph.check("given place(?P): AG (?P = 1 or not at(?P))")
    assert str(verdict).splitlines() == [
        "FAILS: given place(?P): AG (?P = 1 or not at(?P)), with ?P = 2",
        "    s0  world: at(1), sunny; believes: at(1)",
        "        on start: adopt trip; do go(2) for trip; observe at(2)",
        "    s1  world: at(2), sunny; believes: at(2)",
        "        do go(3) for trip > walk(3)",
    ]


def test_a_failed_belief_shows_the_alternative(graph):
    lines = str(graph.check("believes(AG sunny)")[0]).splitlines()
    assert lines[3] == "  for all that the agent believes, it could be in:"
    assert "world: at(1); believes: at(1)" in lines[4]


def test_a_property_must_hold_in_every_initial_world():
    library = parse("initially a. initially b. action x. plan p on start do x.")
    assert [*map(bool, library.check("a", "a or b"))] == [False, True]


@pytest.mark.parametrize(
    ("outcomes", "holds"),
    [
        ("outcome open observe opened.", True),
        ("outcome open observe opened. outcome open fails.", True),
        ("outcome open given naf locked observe opened.", False),
        ("outcome open observe neg opened.", False),
    ],
)
def test_whatever_the_agent_attempts_can_succeed(outcomes, holds):
    text = (
        f"action open post opened. plan p on start do slam; open. outcome slam. outcome slam causes locked. {outcomes}"
    )
    (verdict,) = parse(text).check()
    assert (verdict.name, verdict.holds) == ("attempts_can_succeed", holds)
    assert holds or str(verdict).endswith("do open for p, which cannot succeed")


def test_a_plan_that_never_runs_is_reported():
    said = []
    parse("action a. plan p on start do a. plan q on alarm do a.", report=said.append).check()
    assert [each.message.partition(" in ")[0] for each in said] == ["the plan q never runs"]


def test_exploring_only_some_alternatives_changes_no_verdict():
    claims = [
        "AG believes(p or not q)",
        "EF believes(EF r)",
        "AG believes(can_succeed)",
        "EF not believes(AX believes(not p))",
        "EF believes(EX believes(AG not do(a)))",
    ]
    found = set()
    for seed in range(25):
        library = parse(random_agent(Random(seed)) + " action z. plan z on never do a; b; c.")
        try:
            whole = library.graph(2000, alternatives=True)
        except LimitError:
            continue
        for claim, verdict in zip(claims, whole.check(*claims), strict=True):
            (alone,) = library.check(claim)
            assert alone.holds == verdict.holds, (seed, claim)
            assert [*alone.lines()]
            found.add((claim, alone.holds))
    assert len(found) >= 9


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("EF sunnny", "did you mean sunny"),
        ("EF believes(att(1))", "did you mean at"),
        ("EF do(goo(1))", "did you mean go/1"),
        ("EF intends(trip)", "intends\\(plan NAME\\)"),
        ("EF event(frend(?))", "did you mean friend/1"),
        ("EF do(go(1 + ?X))", "only values and variables"),
        ("EF (at(?X) and do(go(?X)))", "\\?X is in two parts"),
        ("given place(9): true", "nothing meets"),
        ("AG (at(1) -> sunny)", "connectives are words"),
        ("AG !sunny", "connectives are words"),
        ("AG (sunny & met)", "connectives are words"),
        ("G sunny", "not an operator of CTL"),
        ("A(sunny U met)", "not an operator of CTL"),
        ("A[sunny met]", "expected `u`"),
        ("AG", "found the end"),
    ],
)
def test_mistakes_in_a_claim(graph, claim, message):
    with pytest.raises(InputError, match=message):
        graph.check(claim)


def test_a_mistake_is_found_before_the_graph_is_built():
    with pytest.raises(InputError, match="no action b/0"):
        bdi.parse("action a. plan p on start do a; a.").check("EF do(b)", max_states=1)


RETRY = """
    plan p on start do achieve done(1); achieve done(2). plan q post done(?N) do try(?N).
    outcome try(?N) causes done(?N) observe done(?N). outcome try(?) fails.
"""


@pytest.mark.parametrize(
    ("fairness", "holds"),
    [
        ("", False),
        ("fair: not do(try(1)).", False),
        ("fair: not do(try(?)).", True),
        ("fair given member(?N, [1, 2]): not do(try(?N)).", True),
    ],
)
def test_fairness_rules_out_endless_bad_luck(fairness, holds):
    verdicts = parse(RETRY + fairness).check("AF done(2)", "A[not idle U done(2)]", "not EG not done(2)")
    assert [*map(bool, verdicts)] == [holds] * 3
    assert holds or str(verdicts[0]).count("then, for ever") == 1


def test_fairness_that_cannot_be_met_proves_nothing():
    with pytest.raises(InputError, match="no path is fair from s1"):
        parse(RETRY + "fair: do(try(1)).").check("AF false")


def test_an_alternative_with_no_fair_path_keeps_all_its_paths():
    library = parse("initially up. action a. plan p on start do a. fair: up.")
    (verdict,) = library.check("believes(AF up)")
    assert not verdict and "and back to" in str(verdict)


def test_an_alarm_may_ring_after_any_cycle_or_never():
    text = "action a. action b. plan p on start do set_alarm(60, tea); a. plan q on alarm(tea) priority 1 do b."
    claims = "EX do(b)", "EX do(a)", "AG (do(b) implies AX AG not do(b))", "AF do(b)"
    assert [*map(bool, parse(text).check(*claims))] == [True, True, True, False]
    assert all(parse(text + " fair: not alarm_set(tea).").check(*claims))
