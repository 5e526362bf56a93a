"""What is asked for, against trying every answer."""

from decimal import Decimal
from functools import cache, partial
from itertools import product

import pytest
from hypothesis import given, settings

import courteous
from courteous.dialog import load_application
from courteous.dialog.progress import progress_of
from courteous.dialog.relevance import Prospects
from tests.courteous.dialog.support import ELIGIBILITY, FLAG, NUMBER, application, talk, template, trading, whole
from tests.oracle import DOMAIN, Rule
from tests.rulesets import random_case, randoms

SOME = settings(max_examples=settings().max_examples // 3)


def answers_of(app, said):
    return {field: said[field.key] for field in app.fields if field.key in said}


def wanted(app, **said):
    (task,) = app.questions
    return [f.key for f in Prospects(app.questions[task], app.inputs(answers_of(app, said), [task]), {}).wanted()]


def mattering(outcome, domains, said):
    """The unanswered fields that make a difference in some world, and every outcome that is still possible."""
    free = [name for name in domains if name not in said]
    worlds = [said | dict(zip(free, values, strict=True)) for values in product(*(domains[name] for name in free))]
    found = {
        name
        for name in free
        if any(outcome(**world) != outcome(**world | {name: domains[name][0]}) for world in worlds)
    }
    return found, {outcome(**world) for world in worlds}


def assert_exact(app, outcome, domains, said):
    expected, outcomes = mattering(outcome, domains, said)
    found = set(wanted(app, **said))
    assert found == expected, said
    if not found and outcomes != {"fails"}:
        (task,) = app.questions
        progress = progress_of(app, task, answers_of(app, said), [], {})
        assert {frozenset(each.values[0] for each in progress.conclusions)} == outcomes, said


@SOME
@given(randoms)
def test_any_ruleset_against_the_definition(random):
    """These have recursion, cycles through negation, derived priorities, aggregates and failing arithmetic."""
    case = random_case(random)
    shown = random.sample(["p", "q", "neg p", "r", "s"], 2)
    arities = {"p": "(?X)", "q": "(?X)", "neg p": "(?X)", "r": "(?X, ?Y)", "s": ""}
    wiring = ["f(?A) <- f_a(?A).", "e(?B, ?C) <- f_b(?B) and f_c(?C)."]
    wiring += [f"f_all('{name}'{arities[name]}) <- {name}{arities[name]}." for name in shown]
    declared = [f"{name}{args} <- e(?X, ?Y) and 0 = 1." for name, args in (*arities.items(), ("neg q", "(?X)"))]
    declared += ["neg r(?X, ?Y) and neg s <- e(?X, ?Y) and 0 = 1."]
    app = application("\n".join([case.text, *wiring, *declared]), A=whole(0, 2), B=whole(0, 2), C=whole(0, 2))

    @cache
    def outcome(a, b, c):
        facts = [Rule("emptyLabel", ("f", a)), Rule("emptyLabel", ("e", b, c))]
        meaning = case._replace(rules=case.rules + facts).meaning
        return "fails" if meaning.fails else frozenset(x if x[1:] else x[0] for x in meaning.true if x[0] in shown)

    domains = dict.fromkeys("abc", DOMAIN)
    if "fails" in mattering(outcome, domains, {})[1]:  # a run may skip a failure that its outcome does not need
        return
    for size in (0, 1, 2):
        assert_exact(app, outcome, domains, {name: random.choice(DOMAIN) for name in random.sample("abc", size)})


DOMAINS = {"a": (0, 1, 2, 3), "b": (0, 1, 2, 3), "c": ("true", "false"), "d": ("x", "y", "z")}
FIELDS = {"A": whole(0, 3), "B": whole(0, 3), "C": FLAG, "D": 'dt:values="x y z"'}


def random_policy(random):
    """Everyday rules: thresholds, negation, priorities, refusals, sums, and defaults that read earlier fields."""

    def condition(names):
        name, k, order = random.choice(names), random.randint(0, 4), random.choice(["<", "<=", "=", "!=", ">"])
        v, w = (f"?V{random.randrange(10**9)}" for _ in range(2))
        if name in "cd":
            return f"{random.choice(['', 'naf '])}f_{name}({random.choice(DOMAINS[name])})"
        formula = random.choice([f"{v} + {w}", f"2 * {v} - {w}", f"max({v}, {w})", f"mod({v}, 2) + {w}", f"{v} * {w}"])
        pair = f"f_a({v}) and f_b({w}) and {formula} {order} {k}"
        return pair if "b" in names and random.random() < 0.3 else f"f_{name}({v}) and {v} {order} {k}"

    def body(names="abcd"):
        return " and ".join(condition(names) for _ in range(random.randint(1, 2)))

    rules = [f"<r{n}> f_out({random.choice('uvw')}) <- {body()}." for n in range(random.randint(1, 4))]
    rules += ["<r4> f_out(u)."] * (random.random() < 0.6)
    rules += ["priority r0 > r1 > r2 > r3 > r4."] * (random.random() < 0.8)
    rules += [f"refuse(no) <- {body()}."] * (random.random() < 0.3)
    rules += [f"f_b({random.randint(0, 3)}) <- {body('a')}."] * (random.random() < 0.3)
    rules += [f"f_d(y) <- {body('abc')}."] * (random.random() < 0.3)
    if random.random() < 0.3:
        rules += [f"points(k{n}, {n + 1}) <- {body()}." for n in range(2)] + ["points(a, ?A) <- f_a(?A)."]
        rules += [f"f_all(high) <- {random.choice(['sum', 'max', 'count', 'avg'])}(?P for points(?, ?P)) > 2."]
    return "\n".join(rules)


@SOME
@given(randoms)
def test_policies_with_defaults_against_running_them(random):
    text = random_policy(random)
    app = application(text, **FIELDS)
    # The user's word stands in for a field's default rules, with none of the manager's wiring.
    unwired = "\n".join(
        line.replace("f_", "default_", 1) if line[:3] in ("f_b", "f_d") else line for line in text.split("\n")
    )
    choose = [
        f"f_{n}(?V) <- (said({n}, ?V)) or (naf said({n}, ?) and "
        f"(default_{n}(?V) or (naf default_{n}(?) and later({n}, ?V))))."
        for n in DOMAINS
    ]
    rules = courteous.parse("\n".join([unwired, *choose, "mutex f_out(?A) and f_out(?B)."]))
    decide = rules.prepare("refuse(?X) or (naf refuse(?) and (f_out(?X) or f_all(?X)))", report=lambda _: None)

    @cache
    def outcome(said, **world):
        return frozenset(row["X"] for row in decide({"said": said, "later": [*world.items()]}))

    for size in (0, 1, 2, 3):
        said = {name: random.choice(DOMAINS[name]) for name in random.sample("abcd", size)}
        assert_exact(app, partial(outcome, tuple(said.items())), DOMAINS, said)


def test_the_sample_interview_asks_exactly_what_matters():
    app = load_application(ELIGIBILITY)
    assert wanted(app, resident="false") == []
    assert wanted(app, age=12) == []
    assert wanted(app, age=70) == ["resident", "home"]
    settled = {"resident": "true", "home": "owned", "age": 40, "disabled": "false"}
    assert wanted(app, **settled) == ["income", "household", "savings"]
    assert wanted(app, **settled, income=18000) == ["savings"]  # low for a household of any size
    assert wanted(app, **settled, income=Decimal("18000.01")) == ["household", "savings"]
    assert wanted(app, **settled, income=62001) == []  # high even for twelve
    assert wanted(app, **settled, savings=20000) == []


@pytest.mark.parametrize(
    ("rules", "field", "expected"),
    [
        ("f_out(yes) <- f_x(?X) and ?X > 1 and ?X < 2.", NUMBER, ["x"]),
        ("f_out(yes) <- f_x(?X) and ?X > 1 and ?X < 2.", whole(0, 9), []),
        ("f_out(yes) <- f_x(?X) and ?X > 1.01 and ?X < 1.02.", NUMBER + ' dt:places="2"', []),
        ("f_out(yes) <- f_x(?X) and 3 * ?X = 1000000000000000000000002.", 'dt:type="int"', ["x"]),
        ("f_out(yes) <- f_x(?X) and 3 * ?X = 1000000000000000000000001.", 'dt:type="int"', []),
        ("f_out(yes) <- f_x(?X) and addMonths(?X, 216) <= 2027-01-01.", 'dt:type="date"', ["x"]),
        ("f_out(yes) <- f_x(?X) and addDays(?X, 1) > ?X.", 'dt:type="date"', []),
        ("f_out(yes) <- f_x(?X) and ?X < 1990-01-01.", 'dt:type="date" dt:min="1990-01-01"', []),
        ("f_out(yes) <- f_x(?X) and startsWith(?X, a).", "", ["x"]),
        ("f_out(yes) <- f_x(?X) and startsWith(?X, a).", 'dt:values="ab ac"', []),
        ("f_out(yes) <- f_x(?X) and ?X < m.", "", ["x"]),
        ("f_out(yes) <- f_x(?X) and member(?W, splitText(?X, ' ')) and ?W = a.", "", ["x"]),
        ("f_out(yes) <- f_x(?X) and member(?X, [a, b]).", 'dt:values="a b"', []),
        ("f_out(1 / ?X * 0) <- f_x(?X).", whole(0, 5), ["x"]),  # it can fail
        ("f_out(1 / ?X * 0) <- f_x(?X).", whole(1, 5), []),
        ("down(?X) <- f_x(?X). down(?X - 1) <- down(?X) and ?X > 0. f_out(yes) <- down(7).", whole(0, 9), ["x"]),
    ],
)
def test_numbers_dates_and_text(rules, field, expected):
    assert wanted(application(rules, X=field)) == expected


def test_an_outcome_that_needs_some_answer_but_no_particular_one():
    app = application("f_out(ok) <- f_x(true). f_out(ok) <- f_x(false).", X=FLAG)
    answer, why = talk(app, "f", "why")
    assert answer.startswith("f: out ok\n")
    assert "Any X gives this outcome. Here it is true." in why


def test_a_large_table_is_not_tried_row_by_row():
    facts = {"stock": [(f"item{n}", n) for n in range(5000)]}
    app = application("f_out(?N) <- f_go(true) and f_item(?I) and stock(?I, ?N).", facts=facts, GO=FLAG, ITEM="")
    assert "item" in wanted(app)
    assert wanted(app, go="false") == []
    assert talk(app, "f go=yes item=item4321")[0].startswith("f: go yes, item item4321, out 4321")


def test_a_look_up_that_only_another_task_needs_is_no_reason_to_ask():
    manager, _ = trading(sensors={"customer": lambda name, password: password == "adroit"})
    assert talk(manager, "price_info") == ["Which company?\n"]
    assert talk(manager, "buy") == ["What is your name?\n"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("f_out(a) <- f_go(true) and known.", ["item"]),
        ("f_out(a) <- f_go(false) and known.", []),
        ("f_out(a) <- f_go(true) and naf known.", ["item"]),
        ("f_out(a) <- f_go(true) and naf other. other <- naf known.", ["item"]),
        ("f_out(count(?N for level(?N))) <- f_go(true).", ["item"]),
        ("<a> f_out(a). <b> f_out(b) <- level(?N) and ?N > 5. priority b > a.", ["item"]),
    ],
)
def test_doubts_about_a_large_table_count_where_they_reach_the_outcome(rules, expected):
    looked_up = "level(?N) <- f_item(?I) and stock(?I, ?N). known <- level(?N) and ?N > 1."
    facts = {"stock": [(f"item{n}", n) for n in range(600)]}
    assert wanted(application(f"{rules} {looked_up}", facts=facts, GO=FLAG, ITEM=""), go="true") == expected


def test_a_sensor_is_not_called_on_a_guess():
    calls = []
    rules = """sensor score(who, points: number) given who.
    f_out(ok) <- f_who(?W) and naf f_consent(false) and score(?W, ?P) and ?P > 5."""
    app = application(rules, options={"sensors": {"score": lambda who: calls.append(who) or 9}}, WHO="", CONSENT=FLAG)
    assert talk(app, "f who=ann", "no")[0].startswith("Consent?")
    assert calls == []
    assert "out ok" in talk(app, "f who=ann", "yes")[1]
    assert calls == ["ann"]


def test_a_stated_form_is_asked_for_when_a_task_needs_it_and_then_remembered():
    app = application("f_out(?A) <- me_age(?A).", template("assertion", "ME", AGE=whole(0, 99), TOWN=""))
    first, second, third = talk(app, "f", "30", "f")
    assert first == "Age?\n"
    assert second.startswith("f: out 30\n") and third == second


def test_fields_that_default_to_each_other():
    app = application(
        "f_a(?X) <- f_b(?X). f_b(?X) <- f_a(?X). f_out(?A + ?B) <- f_a(?A) and f_b(?B).", A=NUMBER, B=NUMBER
    )
    assert "out 8" in talk(app, "f", "4")[1]
    assert "out 3" in talk(app, "f a=1 b=2")[0]
