"""The Python interface of a running agent."""

from datetime import date
from decimal import Decimal
from functools import partial
from random import Random

import pytest

import courteous
from courteous import bdi
from courteous.compiler.errors import InputError, LimitError
from courteous.settings import ignore
from tests.courteous.bdi.support import actions, agent, parse, random_agent

LOOK = "input at(place). input lit(). plan p on start do look; rest."


@pytest.mark.parametrize(
    ("result", "believed"),
    [
        (None, []),
        (True, []),
        ((), []),
        ("at(2)", ["at(2)"]),
        (("at", 2), ["at(2)"]),
        (("at", "x), lit, at(y"), ["at('x), lit, at(y')"]),
        ((("at", 0.1), "neg lit"), ["at(0.1)", "neg lit"]),
        ({"at(2)", ("lit",)}, ["at(2)", "lit"]),
    ],
)
def test_what_an_action_can_return(result, believed):
    running = agent(LOOK, look=result)
    assert actions(running) == "look rest"
    assert [*map(str, running.beliefs)] == believed


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("att(2)", "did you mean at/1"),
        ("at(?X)", "only values"),
        (("at(2)", "lit"), "give several as a list"),
        (42, "is not a literal"),
        (("at", object()), "in at"),
    ],
)
def test_a_wrong_observation_is_an_error(result, message):
    with pytest.raises(InputError, match=message):
        agent(LOOK, look=result).run()


def test_declared_types_are_checked():
    with pytest.raises(InputError, match="level's n is a number, and high is not"):
        agent("input level(n: number). plan p on start do look.", look="level(high)").run()


def test_an_action_can_fail_with_an_observation():
    def look():
        raise bdi.ActionError("neg lit")

    running = parse(LOOK).agent({"look": look, "rest": print})
    assert actions(running) == "look"
    assert running.query("neg lit")


def test_any_other_exception_leaves_the_agent_as_it_was():
    results = [ZeroDivisionError, "lit"]

    def look():
        if (result := results.pop(0)) is ZeroDivisionError:
            raise result
        return result

    running = parse(LOOK).agent({"look": look, "rest": lambda: None})
    with pytest.raises(ZeroDivisionError):
        running.run()
    assert actions(running) == "look rest"


def test_arguments_arrive_as_python_values():
    calls = []
    running = parse("plan p on due(?Day) do pay(0.1 + 0.2, ?Day, ann).").agent({"pay": lambda *a: calls.append(a)})
    running.post(("due", date(2027, 1, 31)))
    running.run()
    assert calls == [(Decimal("0.3"), date(2027, 1, 31), "ann")]


def test_a_missing_function_is_reported_before_anything_runs():
    with pytest.raises(InputError, match=r"(?s)no function for the action rest.*did you mean reset"):
        parse(LOOK).agent({"look": print, "reset": print})


def test_a_misspelt_event_is_an_error():
    with pytest.raises(InputError, match=r"(?s)no plan is triggered by cal/1.*did you mean call/1"):
        agent("plan p on call(?) do a.").post("cal(1)")


def test_an_idle_agent_still_observes():
    seen = [None, "open"]
    running = agent("input open(). action go pre open. plan p on start do go.", observe=lambda: seen.pop(0))
    running.run()
    assert running.intentions == ["p at go"]
    seen.extend([None, None])
    assert actions(running) == "go"


def test_agents_that_share_a_library_have_their_own_beliefs():
    library = parse("plan p on see(?X) do believe seen(?X).")
    one, other = library.agent(), library.agent()
    actions(one, "see(1)")
    assert (len(one.beliefs), other.beliefs) == (1, [])


def test_rules_and_tables_extend_the_beliefs(tmp_path):
    (tmp_path / "stock.csv").write_text("item,count\natlas,0\nglobe,3\n")
    (tmp_path / "low.kif").write_text("(<= (low ?item) (stock ?item ?n) (< ?n 1))")
    (tmp_path / "shop.bdi").write_text(
        'rules "low.kif". facts "stock.csv". input stock(item, count: number).\n'
        "plan p on start do while wanted(?Item, ?N) do order(?Item, ?N); believe stock(?Item, ?N) end.\n"
        "mutex stock(?Item, ?A) and stock(?Item, ?B)."
    )
    rules = courteous.parse("wanted(?Item, ?N) <- low(?Item) and batch(?Item, ?N).")
    library = bdi.load(tmp_path / "shop.bdi", rules, {"batch": [("atlas", 12), ("globe", 6)]})
    assert library.name == "shop"
    assert actions(library.agent({"order": lambda *_: None})) == "order(atlas, 12)"


def test_beliefs_can_be_given_between_cycles():
    running = agent("input ok(). input key(). plan p on go context ok do a; b. plan q on go pre key priority 1 do c.")
    running.believe("ok")
    running.post("go")
    assert str(running.step().action) == "a"
    running.believe(["neg ok", ("key",)])
    assert running.intentions == [] and actions(running, "go") == "c"


def history(library, seed, advance):
    """All that an agent does in 60 cycles, with actions that now and then observe, fail, raise, post or believe."""
    luck, done = Random(seed), []

    def act(name):
        done.append(name)
        literal = luck.choice(["p", "q", "r", "neg p", "neg q", "neg r"])
        match luck.randrange(16):
            case 0:
                return False
            case 1 | 2:
                return literal
            case 3:
                running.post("e")
            case 4:
                running.believe(literal)
            case 5 if len(done) > 10:
                raise KeyError(name)
        return None

    running = library.agent({name: partial(act, name) for name in "abcxy"}, seed=seed)
    try:
        advance(running)
    except (KeyError, LimitError) as error:
        done.append(isinstance(error, KeyError))
    return done, running.beliefs, running.intentions


def one_by_one(running):
    for _ in zip(range(60), running.cycles(), strict=False):
        pass
    if running.busy:
        raise LimitError("still busy")


def test_run_does_what_single_steps_do():
    for seed in range(40):
        library = parse(random_agent(Random(seed)).replace(" do ", " do x; y; x; "))
        for luck in range(10):
            assert history(library, luck, lambda running: running.run(60)) == history(library, luck, one_by_one)


def random_rules(random):
    pick = random.choice

    def literal(argument="?X"):
        return f"{pick(['', '', 'neg '])}{pick('pqrst')}({argument})"

    def rule():
        extra = pick(["", f" and naf {literal()}", f" and {literal()}", " and 1 < count(?Y for u(?Y))"])
        return f"<{pick('abc')}> {literal()} <- {pick(['p(?X)', 'q(?X)', 'neg q(?X)', literal()])}{extra}."

    mutex = pick(["", "mutex r(?X) and s(?X).", "mutex p(?X) and t(?X).", "mutex p(?X) and q(?X) given r(?X)."])
    return " ".join([*(rule() for _ in range(random.randint(1, 5))), mutex, "priority a > emptyLabel > b."])


def test_an_agent_believes_what_its_rules_conclude_from_what_it_stores():
    compared = 0
    for seed in range(25):
        random = Random(seed)
        rules = random_rules(random)
        running = agent(f"{rules} input p(x). input q(x). input u(x). plan idle on start do skip.")
        for _ in range(3):
            for _ in range(3):
                running.believe((random.choice(["p", "q", "u", "neg p", "neg q"]), random.randint(1, 2)))
            whole = courteous.parse(rules + "".join(f" {each}." for each in running.beliefs))
            for query in ("p(?X)", "neg q(?X)", "r(?X) or neg s(?X)", "q(?X) and naf t(?X)"):
                expected = whole.query(query, engine="python", report=ignore)
                assert [*running.query(query)] == [*expected], (seed, query)
                compared += bool(expected)
    assert compared > 50
