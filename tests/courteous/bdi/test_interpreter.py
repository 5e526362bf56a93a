"""The cycle, one constraint at a time."""

from collections import Counter

import pytest

from courteous.compiler.errors import InputError, LimitError
from tests.courteous.bdi.support import actions, agent, parse

SEEDS = range(24)


def runs(text, *events, **results):
    return {actions(agent(text, seed, **results), *events) for seed in SEEDS}


def test_an_option_is_a_random_one_of_maximal_priority():
    text = """
        input never().
        plan low on start priority 1 do low.
        plan left on start priority 2 do left.
        plan right on start priority 2 do right.
        plan no_precondition on start pre never priority 3 do wrong.
        plan no_context on start context never priority 3 do wrong."""
    assert runs(text) == {"left", "right"}


def test_each_answer_is_an_option_with_its_own_priority():
    text = "job(a, 1). job(b, 5). job(c, 5). plan work on start pre job(?Job, ?Pay) priority ?Pay do take(?Job)."
    assert runs(text) == {"take(b)", "take(c)"}


def test_ties_are_broken_evenly():
    library = parse("plan p on start pre member(?X, [1, 2, 3]) do take(?X).")
    taken = Counter(actions(library.agent({"take": lambda _: None}, seed=seed)) for seed in range(300))
    assert len(taken) == 3 and min(taken.values()) > 75


def test_the_winner_of_a_tie_runs_to_its_end():
    text = "plan first on start do begin; a1; a2; a3. plan second on go do b1; b2; b3."
    assert runs(text, "go") == {"begin a1 a2 a3 b1 b2 b3", "begin b1 b2 b3 a1 a2 a3"}


def test_a_failure_ends_the_winners_claim():
    text = """
        input done().
        plan first on start do begin; achieve done.
        plan attempt post done do try.
        plan second on go do b1; b2."""
    found = {actions(agent(text, seed, **{"try": [False, "done"]}), "go") for seed in SEEDS}
    assert found == {"begin b1 b2 try try", "begin try b1 b2 try", "begin try try b1 b2"}


def test_a_higher_priority_interrupts_and_the_winner_then_resumes():
    text = "plan a on start do begin; a1; a2. plan b on go do b1; b2. plan urgent on alarm priority 1 do u1; u2."
    assert runs(text, "go", "alarm") == {"begin a1 u1 u2 a2 b1 b2", "begin b1 u1 u2 b2 a1 a2"}


def test_an_intention_that_cannot_go_on_gives_way():
    text = """
        input open().
        action enter pre open.
        plan visit on start priority 1 do knock; enter.
        plan host on knocked do get_up; unlock; sit."""
    assert runs(text, "knocked", unlock="open") == {"knock get_up unlock enter sit"}


def test_a_plan_needs_its_precondition_until_it_begins():
    text = """
        input ready(). ready.
        plan boss on start priority 1 do b1; spoil.
        plan worker on go pre ready do w1; w2.
        plan mend on fix do mend."""
    running = agent(text, spoil="neg ready", mend="ready", w1="neg ready")
    assert actions(running, "go") == "b1 spoil"
    assert running.intentions == ["worker"] and not running.busy
    assert actions(running, "fix") == "mend w1 w2"


def test_a_subgoal_is_expanded_at_the_last_moment():
    text = """
        input wet(). input there().
        plan trip on start do look; achieve there; rest.
        plan walk pre naf wet post there do walk.
        plan drive pre wet post there do drive."""
    assert runs(text, look="wet", walk="there", drive="there") == {"look drive rest"}


def test_a_failed_subplan_leaves_its_goal_as_the_next_step():
    text = """
        input there(). input broken().
        plan trip on start do achieve there; rest.
        plan drive pre naf broken post there priority 1 do turn_key; drive.
        plan walk post there do walk."""
    assert runs(text, turn_key=False, walk="there", observe=lambda: "broken") == {"turn_key walk rest"}


def test_a_failure_drops_the_whole_plan():
    running = agent("plan p on start do a; b; c.", b=False)
    assert [str(cycle) for cycle in running.cycles()][1:] == ["do b for p; drop p as failed"]


def test_an_action_fails_if_its_postcondition_is_not_believed():
    running = agent("input at(x). action go(?X) post at(?X). plan p on start do go(1); rest.", go="at(2)")
    assert [(str(cycle.action), cycle.succeeded) for cycle in running.cycles()] == [("go(1)", False)]


def test_a_plan_is_dropped_when_no_plan_applies_to_its_goal():
    text = "input g(). input can(). plan p on start do a; achieve g; b. plan q pre can post g do c."
    assert str([*agent(text).cycles()][-1]) == "drop p, which cannot achieve g"


def test_an_achieved_goal_takes_all_its_subplans_with_it():
    text = """
        input g(). input h().
        plan p on start do achieve g; after.
        plan q post g do achieve h; more.
        plan r post h do lucky; needless."""
    assert runs(text, lucky="g") == {"lucky after"}


def test_achieved_and_impossible_plans_are_dropped_though_they_never_ran():
    text = """
        input done(). input possible(). possible.
        plan boss on start priority 1 do b1; b2; b3.
        plan wanted on one post done do wrong.
        plan doomed on two context possible do wrong."""
    running = agent(text, b3=(("done",), ("neg possible",)))
    running.post("one")
    running.post("two")
    assert str([*running.cycles()][-1]).endswith("drop wanted as achieved; drop doomed as impossible")


def test_only_a_plans_first_steps_are_dropped_as_achieved():
    text = """
        input at(place). mutex at(?A) and at(?B).
        action go(?X) post at(?X).
        plan tour on start do go(1); go(2); go(3).
        plan detour on call(?X) priority 1 do go(?X); go(9)."""
    library = parse(text)
    done = [actions(library.agent({"go": lambda place: ("at", place)}), ("call", place)) for place in (2, 3)]
    assert done == ["go(1) go(2) go(9) go(3)", "go(1) go(3) go(9) go(2) go(3)"]


def test_intentions_form_a_set():
    text = "plan boss on start priority 1 do b; b; b; b. plan answer on call(?X) do answer(?X)."
    for done in runs(text, "call(1)", "call(1)", "call(2)"):
        assert sorted(done.split()[4:]) == ["answer(1)", "answer(2)"]


def test_a_plan_at_another_point_is_another_intention_until_they_meet():
    text = "input open(). action enter pre open. plan p on call do knock; enter. plan q on key do unlock."
    running = agent(text, unlock="open")
    assert actions(running, "call", "call") == "knock knock"
    assert running.intentions == ["p at enter"]
    assert actions(running, "key") == "unlock enter"


def test_observations_replace_complements_and_rivals():
    text = """
        input lit(). input level(tank, n). lit. level(a, 1). level(b, 1).
        mutex level(?Tank, ?X) and level(?Tank, ?Y).
        plan p on start do look."""
    running = agent(text, look=[["neg lit", "level(a, 2)"]])
    running.run()
    assert [*map(str, running.beliefs)] == ["level(a, 2)", "level(b, 1)", "neg lit"]


def test_a_mutex_between_two_predicates_keeps_the_newer():
    running = agent("mutex on(?X) and off(?X). on(a). on(b). plan p on start do believe off(a); believe on(c).")
    running.run()
    assert [*map(str, running.beliefs)] == ["off(a)", "on(b)", "on(c)"]


def test_contradictory_observations_are_an_error():
    with pytest.raises(InputError, match="lit cannot hold together with neg lit"):
        agent("input lit(). plan p on start do look.", look=[["lit", "neg lit"]]).run()


def test_tests_bind_variables_and_loops_look_afresh():
    text = """
        todo(3). todo(1). todo(2).
        plan p on start
          do while todo(?N) do
               if ?N = 2 then skip else work(?N * 10) end;
               forget todo(?N)
             end;
             finish."""
    assert runs(text) == {"work(10) work(30) finish"}


def test_achieve_binds_variables_for_the_steps_after_it():
    text = "input has(x). plan p on start do achieve has(?Tool); use(?Tool). plan q post has(?) do search."
    assert runs(text, search="has(axe)") == {"search use(axe)"}


def test_a_conjunctive_goal_is_achieved_a_literal_at_a_time():
    text = """
        input a(). input b().
        plan p on start do achieve a and b; end_it.
        plan for_a post a do make_a.
        plan for_b post b do make_b."""
    assert runs(text, make_a="a", make_b="b") == {"make_a make_b end_it", "make_b make_a end_it"}


def test_conditions_see_courteous_rules():
    text = """
        input member_(x). input late(x).
        <usual> serve(?X) <- member_(?X).
        <block> neg serve(?X) <- late(?X).
        priority block > usual.
        plan p on ask(?X) do look; if serve(?X) then yes else if neg serve(?X) then no else unknown end end."""
    running = agent(text, look=[None, "member_(ann)", "late(ann)"])
    assert [actions(running, "ask(ann)") for _ in range(3)] == ["look unknown", "look yes", "look no"]


def test_an_unsettled_conflict_is_reported_and_not_believed():
    said = []
    text = "ok <- a. neg ok <- a. plan p on start do believe a; if ok or neg ok then wrong end."
    assert actions(parse(text, report=said.append).agent({"wrong": print})) == ""
    assert any("conflict" in str(each) for each in said)


def test_what_is_undefined_is_not_believed_either_way():
    text = "a <- naf b. b <- naf a. plan p on start do if a or naf a then wrong else right end."
    assert runs(text) == {"right"}


@pytest.mark.parametrize("condition", ["pre n(?X) do", "context n(?) do if n(?X) then"])
def test_a_plan_that_ends_with_its_own_goal_is_a_loop(condition):
    text = f"""
        n(0). mutex n(?A) and n(?B).
        plan p on start do achieve n(500).
        plan up post n(?To) {condition} believe n(?X + 1) {"end" * ("if" in condition)}; achieve n(?To)."""
    running = agent(text)
    running.run()
    assert running.query("n(500)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("yes. plan p on start do while yes do skip end.", "tests without coming to an action"),
        ("input g(n). plan p on start do achieve g(0). plan q post g(?N) do a; achieve g(?N + 1); b.", "nested more"),
        ("yes. plan p on start do while yes do a end.", "still busy after 1,000 cycles"),
    ],
)
def test_endless_plans_reach_a_limit(text, message):
    with pytest.raises(LimitError, match=message):
        agent(text).run(1000)


def test_a_failed_computation_stops_the_agent():
    with pytest.raises(InputError, match="zero"):
        actions(agent("plan p on share(?N) pre 10 / ?N > 1 do a."), "share(0)")


def test_while_true_goes_on_until_the_plan_is_dropped():
    running = agent("input done(). plan p on start post done do while true do a end.", a=[None, None, "done"])
    assert actions(running) == "a a a"


def test_answers_of_different_kinds_have_a_least():
    text = """todo(f(b)). todo(f(1)). todo("s"). todo(a). todo(2027-01-31). todo(1/3). todo(0.5).
        plan p on start do while todo(?X) do w(?X); forget todo(?X) end."""
    assert runs(text) == {'w(1/3) w(0.5) w(2027-01-31) w(a) w("s") w(f(1)) w(f(b))'}


def test_a_computed_fact_is_only_an_initial_belief_and_state():
    text = """budget(100 * 12). mutex budget(?A) and budget(?B).
        plan p on start pre true do if budget(?B) then spend(?B) end; if budget(?B) then spend(?B) end.
        outcome spend(?B) given budget(?B) causes budget(?B / 2) observe budget(?B / 2)."""
    running = parse(text).simulate()
    assert actions(running) == "spend(1200) spend(600)"
    assert [*map(str, running.beliefs + running.world)] == ["budget(300)"] * 2


def test_an_observation_can_outrank_a_rule():
    text = """shop. <usual> open <- shop. priority emptyLabel > usual.
        plan p on start do if open then believe neg open end; if neg open then leave end."""
    assert runs(text) == {"leave"}


def test_priorities_can_be_beliefs():
    text = """<x> go. <y> neg go. overrides(x, y).
        plan p on start
          do if go then first end; forget overrides(x, y); believe overrides(y, x); if neg go then second end."""
    assert runs(text) == {"first second"}
