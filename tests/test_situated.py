from decimal import Decimal

import pytest

import courteous

RULES = courteous.parse("""
sensor stock(item, level: number) given item.
sensor blocked(customer) given customer.
effector ship(order).
order(o1, ann, pen). order(o2, bob, pen). order(o3, ann, ink). order(o4, eve, gold).
open(?O, ?I) <- order(?O, ?C, ?I) and naf blocked(?C).
<inStock> ship(?O) <- open(?O, ?I) and stock(?I, ?Level) and ?Level > 0.
<held> neg ship(o2).
overrides(held, inStock).
""")


@pytest.fixture
def calls():
    return []


@pytest.fixture
def sensors(calls):
    def stock(item):
        calls.append(item)
        return {"pen": 2.5, "ink": 0}[item]

    return {"stock": stock, "blocked": lambda customer: customer == "eve"}


def test_each_needed_input_is_sensed_once_and_winners_fire(engine, sensors, calls):
    shipped = []
    found = RULES.run(engine=engine, sensors=sensors, effectors={"ship": shipped.append})
    assert sorted(calls) == ["ink", "pen"]
    assert shipped == ["o1"]
    assert found["ship"] == [("o1",)]


def test_effectors_fire_whatever_is_shown(sensors):
    shipped = []
    RULES.run(show=["open"], sensors=sensors, effectors={"ship": shipped.append})
    assert shipped == ["o1"]


def test_a_query_senses_only_what_it_needs(engine, sensors, calls):
    assert not RULES.query("ship(o3)", engine=engine, sensors=sensors)
    assert calls == ["ink"]
    assert RULES.query("stock(pen, ?L)", engine=engine, sensors=sensors)[0]["L"] == Decimal("2.5")


def test_comparing_engines_senses_once(sensors, calls):
    assert RULES.compare(engines=["python", "clingo"], sensors=sensors).agree
    assert sorted(calls) == ["ink", "pen"]


def test_each_prepared_call_senses_afresh(sensors, calls):
    ships = RULES.prepare("ship(?O)", given=["O"], sensors=sensors)
    assert [bool(ships(O=order)) for order in ("o1", "o2", "o1", "o4")] == [True, False, True, False]
    assert calls.count("pen") >= 2
    assert "gold" not in calls


def test_recursion_through_a_sensor(engine):
    rules = courteous.parse("sensor link(a, b) given a. seen(1). seen(?B) <- seen(?A) and link(?A, ?B).")
    found = rules.run(engine=engine, sensors={"link": lambda n: [2 * n, 2 * n + 1] if n < 4 else []})
    assert found["seen"] == [(n,) for n in range(1, 8)]


def test_undefined_and_tied_conclusions_do_not_fire():
    fired = []
    rules = courteous.parse("effector act(x). act(1) <- naf act(1). act(2). neg act(2). act(3).")
    rules.run(effectors={"act": fired.append})
    assert fired == [3]


def test_a_sensor_that_raises_fires_nothing(engine, sensors):
    shipped = []
    with pytest.raises(courteous.HostError, match=r"stock\(gold\) raised KeyError") as raised:
        RULES.run(engine=engine, sensors={**sensors, "blocked": lambda _: False}, effectors={"ship": shipped.append})
    assert isinstance(raised.value.__cause__, KeyError)
    assert shipped == []


def test_facts_can_stand_in_for_sensors():
    assert RULES.run({"stock": [("ink", 1)], "blocked": []})["ship"] == [("o3",)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stok": print}, "no sensor stok.*\n.*did you mean stock"),
        ({"stock": lambda _: (1, 2)}, "must give a value for each of: level"),
        ({"stock": lambda _: "many"}, "many"),
    ],
)
def test_bad_bindings(sensors, change, message):
    with pytest.raises(courteous.InputError, match=message):
        RULES.run(sensors=sensors | change)


def test_an_unbound_sensor_is_an_error():
    with pytest.raises(courteous.InputError, match="nothing is bound to the sensor"):
        RULES.run()


def test_a_sensor_needs_its_inputs_bound():
    with pytest.raises(courteous.InputError, match=r"nothing binds \?I"):
        courteous.parse("sensor stock(item, level) given item. low(?I) <- stock(?I, 0).").run()


def run_sensing(rules, function, **options):
    return courteous.parse(rules).run(sensors={"s": function}, **options)


async def never(_):
    return False


@pytest.mark.parametrize("function", [never, lambda _: "no", lambda _: (False,), lambda _: iter(()), "text"])
def test_only_true_makes_a_sensor_hold(function):
    with pytest.raises(courteous.InputError, match="must"):
        run_sensing("sensor s(user) given user. u(ann). allow(?U) <- u(?U) and s(?U).", function)


def test_an_effector_that_would_never_run_is_refused():
    with pytest.raises(courteous.InputError, match="async"):
        courteous.parse("effector go(who). <r> go(ann).").run(effectors={"go": never})


def test_rules_that_are_not_needed_ask_nothing():
    rules = "sensor s(i, v) given i. a(?V) <- s(1, ?V). b(?V) <- s(2, ?V)."
    assert run_sensing(rules, {1: 5}.__getitem__, show="a")["a"] == [(5,)]


def test_a_sensor_serves_an_aggregate_and_its_result(engine, calls):
    rules = (
        "sensor s(i, v) given i. x(1). t(sum(?W for x(?I) and s(?I, ?W))). u(?V) <- t(?T) and s(?T, ?V) and s(1, ?)."
    )
    assert run_sensing(rules, lambda n: calls.append(n) or n + 1, engine=engine)["u"] == [(3,)]
    assert calls == [1, 2]


def test_what_one_reading_rules_out_is_not_asked():
    rules = """sensor s(item, n) given item. sub(pen, nib). sub(ink, unknown).
        has(?I) <- sub(?I, ?) and s(?I, ?N) and ?N > 0.
        use(?S) <- sub(?I, ?S) and naf has(?I) and s(?S, ?N) and ?N > 0."""
    assert run_sensing(rules, {"pen": 0, "ink": 3, "nib": 1}.__getitem__)["use"] == [("nib",)]


def test_a_failed_computation_is_not_hidden_by_a_sensor():
    with pytest.raises(courteous.InputError, match="division by zero"):
        run_sensing("sensor s(r) given r. q(0). deny <- q(?Q) and ?R = 10 / ?Q and s(?R).", bool)


def test_stand_ins_do_not_add_to_a_bound_sensor():
    rules = "sensor s(i, v) given i. s(1, 8). a(?V) <- s(1, ?V)."
    assert run_sensing(rules, lambda _: 5, facts={"s": [(1, 9)]})["a"] == [(5,)]
    assert courteous.parse(rules).run({"s": [(1, 9)]})["a"] == [(8,), (9,)]


def test_an_emitted_program_cannot_sense():
    with pytest.raises(courteous.UnsupportedError, match="cannot call the sensor"):
        RULES.compile("python")


def test_a_conclusion_of_the_wrong_type_fires_nothing(calls):
    with pytest.raises(courteous.InputError, match="not a number"):
        courteous.parse("effector pay(sum: number). <r> pay(1). <r> pay(ann).").run(effectors={"pay": calls.append})
    assert not calls


def test_an_input_that_nothing_gives_is_named():
    with pytest.raises(courteous.InputError, match=r"(?s)^[^\n]*nothing binds \?I.*s/2 must be given it"):
        run_sensing("sensor s(i, v) given i. r(?V) <- s(?I, ?V).", int)
