"""What explanations say, word for word."""

import json
from pathlib import Path
from textwrap import dedent

import pytest

import courteous
from courteous.backends import registry
from courteous.explanation.steps import reached
from courteous.export import dumps
from courteous.settings import ignore
from tests.conftest import require

SAMPLES = Path(__file__).parents[3] / "samples"
SHOP = """\
order(o1, gold, 300). order(o2, basic, 40).
<standard> discount(?O, 0) <- order(?O, ?, ?).
<gold> discount(?O, 10) <- order(?O, gold, ?).
<big> discount(?O, 8) <- order(?O, ?, ?T) and ?T * 1.2 >= 100.
mutex discount(?O, ?A) and discount(?O, ?B).
"""
RANKED = SHOP + "priority gold > big > standard.\n"


def explained(rules, query, **options):
    return courteous.parse(rules, name="r").explain(query, report=ignore, **options)


def says(rules, query, expected, **options):
    assert str(explained(rules, query, **options)) == dedent(expected).lstrip("\n")


def lines(rules, query, **options):
    return [step.text for step in reached(explained(rules, query, **options).roots)]


def test_a_conclusion_names_its_rule_facts_and_beaten_rivals(engine):
    expected = """
        discount(o1, 10) is concluded
        ├─ <gold> applies, with ?O = o1  [r:3]
        │  └─ order(o1, gold, 300) is a fact  [r:1]
        ├─ it beats <standard>, which gives discount(o1, 0)  [r:2]
        │  └─ gold has priority over standard  [r:6]
        └─ it beats <big>, which gives discount(o1, 8)  [r:4]
           └─ gold has priority over big  [r:6]
        """
    says(RANKED, "discount(o1, ?P)", expected, engine=engine)


def test_nothing_is_said_of_rivals_where_there_are_none():
    expected = """
        discount(o2, 0) is concluded
        └─ <standard> applies, with ?O = o2  [r:2]
           └─ order(o2, basic, 40) is a fact  [r:1]
        """
    says(RANKED, "discount(o2, 0)", expected)


def test_a_refuted_literal_names_the_rule_that_refuted_it(engine):
    expected = """
        discount(o1, 8) is not concluded
        ├─ <big> applies, with ?O = o1, ?T = 300  [r:4]
        │  ├─ order(o1, gold, 300) is a fact  [r:1]
        │  └─ ?T * 1.2 >= 100 holds: 300 * 1.2 is 360, and 360 >= 100
        └─ but it loses to <gold>, which gives discount(o1, 10)  [r:3]
           ├─ gold has priority over big  [r:6]
           ├─ a mutex opposes the two  [r:5]
           └─ order(o1, gold, 300) is a fact  [r:1]
        """
    says(RANKED, "discount(o1, 8)", expected, engine=engine)


def test_the_advice_for_a_tie_settles_it():
    tied = SHOP + "overrides(gold, standard).\n"
    (advice,) = (line for line in lines(tied, "discount(o1, 10)") if line.startswith("to settle it"))
    mine, theirs = advice.split("`")[1::2]
    assert explained(tied + mine, "discount(o1, 10)")
    assert explained(tied + theirs, "discount(o1, 8)")


def test_a_failing_rule_shows_its_first_false_condition_and_the_row_that_differs():
    expected = """
        discount(o2, 10) is not concluded
        ├─ <gold> does not give it, with ?O = o2  [r:3]
        │  └─ order(o2, gold, ?) matches no fact
        │     └─ there is order(o2, basic, 40)  [r:1]
        └─ <standard> gives discount(o2, 0) instead  [r:2]
        """
    says(RANKED, "discount(o2, 10)", expected)


def test_a_near_miss_never_shows_a_row_about_other_values():
    rules = (
        "login(ann, guess). account(ann, secret). ok(?U) <- login(?U, ?P) and account(?U, ?P). vip <- account(bo, x)."
    )
    assert "secret" not in str(explained(rules, "ok(ann)")) + str(explained(rules, "vip"))


def test_an_undefined_literal_shows_the_cycle(engine):
    explanation = explained(
        "move(a, b). move(b, a).\nwins(?X) <- move(?X, ?Y) and naf wins(?Y).", "wins(a)", engine=engine
    )
    assert (explanation.status, bool(explanation)) == ("undefined", False)
    assert explanation.roots[0].because[0].text.endswith(": wins(a) -> wins(b) -> wins(a)")


@pytest.mark.parametrize(
    ("rules", "query", "line"),
    [
        ("n(40). p(?X * 1.5) <- n(?X).", "p(?)", "40 * 1.5 is 60"),
        ("n(40). p(?X * 1.5) <- n(?X).", "p(7)", "it gives p(60) instead"),
        ("n(4). p(?Y) <- n(?X) and ?Y = ?X + 1.", "p(?)", "?Y = ?X + 1 holds: 4 + 1 is 5"),
        ("n(4). p <- n(?X) and ?X > 5.", "p", "?X > 5 fails: 4 > 5 is false"),
        ("n(4). p(?X) <- n(?X) and member(?X, [1]).", "p(4)", "member(?X, [1]) fails: member(4, [1]) is false"),
        ("n(4). m(1). p <- n(?X) and (m(?X) or ?X < 0).", "p", "(m(4) or 4 < 0) fails"),
        ("n(4). m(1). p <- n(?X) and naf m(?X).", "p", "naf m(4) holds: there is no such fact"),
        ("n(4). m(4). p <- n(?X) and naf m(?X).", "p", "naf m(4) fails"),
        ("n(4). n(5). m(4). p <- forall ?X (n(?X) implies m(?X)).", "p", "m(5) is not a fact"),
        ("n(4). n(5). p(?S) <- ?S = sum(?X for n(?X)).", "p(?)", "sum(?X for n(?X)) is 9"),
        ("n(4). p(?S) <- ?S = min(?X for n(?X) and ?X > 4).", "p(?)", "min(?X for n(?X) and ?X > 4) has no value"),
        ("define f(?N) = (if ?N < 1 then 1 else ?N * f(?N - 1)). p(f(3)).", "p(?)", "f(2) is 2"),
        (
            "define big(?N) <- ?N > 9. n(4). p <- n(?X) and big(?X).",
            "p",
            "its definition does not give it, with ?N = 4",
        ),
        ("p(a). neg p(b).", "p(c)", "p(c) is not a fact"),
        ("p(a). neg p(b).", "p(b)", "a fact gives neg p(b) instead"),
        ("p. neg p.", "p", "no priority can tell the two apart: give them different labels, then add one"),
        (
            "<a> p. <b> neg p. overrides(a, b). overrides(b, a).",
            "p",
            "but it ties with <b>, which gives neg p, as each overrides the other",
        ),
        (
            "n(1). n(2). <v(?N)> p(?N) <- n(?N). mutex p(?A) and p(?B). overrides(v(?A), v(?B)) <- ?A > ?B.",
            "p(2)",
            "?A > ?B holds: 2 > 1",
        ),
        ("c. <a> p. <b> q. mutex p and q given c. overrides(a, b).", "p", "c is a fact"),
    ],
)
def test_each_kind_of_condition(rules, query, line):
    assert line in lines(rules, query)


def test_priorities_that_run_both_ways_are_no_tie_where_a_third_rule_wins():
    rules = "<a> p. <b> neg p. <c> neg p. overrides(a, b). overrides(b, a). overrides(c, a)."
    assert explained(rules, "p").reason == "p is not concluded: <a> applies, but it loses to <c>, which gives neg p"


def test_functions_that_are_written_out_in_place_keep_their_names(engine):
    rules = """\
define vat = 0.19.
define gross(?Net) = ?Net * (1 + vat).
define fee(?Net) = if gross(?Net) > 200 then 0 else 5.
net(100). pay(fee(?N)) <- net(?N).
"""
    expected = """
        pay(5) is concluded
        └─ the rule on line 4 applies, with ?N = 100  [r:4]
           ├─ net(100) is a fact  [r:4]
           └─ fee(100) is 5  [r:3]
              └─ (if gross(?Net) > 200 then 0 else 5) is 5
                 └─ gross(?Net) > 200 fails: 119 > 200 is false
                    └─ gross(100) is 119  [r:2]
                       ├─ vat is 0.19  [r:1]
                       └─ 100 * (1 + 0.19) is 119
    """
    says(rules, "pay(?)", expected, engine=engine)


@pytest.mark.parametrize(
    ("rules", "query", "line"),
    [
        ("define top(?K) = max(?N for n(?K, ?N)). n(a, 1). k(b). p(top(?K)) <- k(?K).", "p(?)", "top(b) has no value"),
        ("define pair(?X) = f(?X, 1). n(f(a, 1)). p(?X) <- n(pair(?X)).", "p(?)", "pair(a) is f(a, 1)"),
        ("define half(?X) = ?X / 2.", "half(3, ?Y)", "half(3) is 1.5"),
        ("define cap = 3. n(4). p <- n(?X) and naf ?X < cap.", "p", "cap is 3"),
    ],
)
def test_each_use_of_a_function(rules, query, line):
    assert line in lines(rules, query)


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("(holds ?x ann bob)", "likes(ann, bob) is a fact"),
        ("(= ?x (map twice (listof 3 4)))", "mapFunction(twice, [3, 4]) is [6, 8]"),
        ("(and (said ?x) (true ?x))", "isTrue([likes, ann, bob]) is concluded"),
    ],
)
def test_higher_order_kif(body, line):
    text = f"(likes ann bob) (said '(likes ann bob)) (deffunction twice (?x) := (* 2 ?x)) (<= (p ?x) {body})"
    explanation = courteous.parse(text, "kif").explain("p(?X)", report=ignore)
    assert line in [step.text for step in reached(explanation.roots)]
    assert "#" not in str(explanation)


def test_a_maximum_shows_the_row_that_has_it():
    found = lines("top(?M) <- ?M = max(?X for n(?X)).", "top(?M)", facts={"n": [(n,) for n in range(50)]})
    assert [line for line in found if line.startswith("n(")] == ["n(49) is a fact"]


def test_long_lists_are_cut_and_counted():
    facts = {"n": [(n,) for n in range(50)]}
    assert "and 45 more cases" in lines("all(?S) <- ?S = sum(?X for n(?X)).", "all(?S)", facts=facts)
    assert lines("m(?X) <- n(?X).", "m(?X)", facts=facts)[-1] == "and 40 more answers"


def test_a_proof_through_a_cycle_of_data_does_not_rest_on_itself():
    rules = "e(a, b). e(b, a). t(?X, ?Z) <- t(?X, ?Y) and t(?Y, ?Z). t(?X, ?Y) <- e(?X, ?Y)."
    assert "see above" not in str(explained(rules, "t(a, a)"))


def test_a_deep_proof_goes_on_in_trees_of_its_own():
    facts = {"next": [(n, n + 1) for n in range(1500)]}
    text = str(explained("at(0). at(?B) <- at(?A) and next(?A, ?B).", "at(1500)", facts=facts))
    assert "at(0) is a fact" in text
    assert max(map(len, text.splitlines())) < 200


def test_depth_leaves_deeper_steps_out():
    assert explained(RANKED, "discount(o2, 0)").to_text(depth=1).endswith("applies, with ?O = o2 (+)  [r:2]\n")


def test_the_reason_is_one_line_that_names_no_file():
    assert explained(RANKED, "discount(o1, 8)").reason == (
        "discount(o1, 8) is not concluded: <big> applies, but it loses to <gold>, which gives discount(o1, 10)"
    )
    assert "<gold> applies, but it ties with <standard>" in explained(SHOP, "discount(o1, ?)").reason


def test_json_is_a_flat_list_of_steps():
    found = json.loads(dumps(explained(RANKED, "discount(o1, 8)").to_json()))
    root = found["steps"][found["roots"][0]]
    rule, refutation = (found["steps"][number] for number in root["because"])
    assert (found["status"], root["literal"]) == ("false", "discount(o1, 8)")
    assert (rule["label"], rule["file"], rule["line"], rule["bindings"]) == ("big", "r", 4, {"O": "o1", "T": 300})
    assert (refutation["kind"], refutation["label"]) == ("refutation", "gold")


@pytest.mark.parametrize(("extension", "start"), [("clp", "<bulk>"), ("kif", "bulk"), ("brml", "<erule")])
def test_every_format_is_cited_by_its_own_lines(extension, start):
    path = SAMPLES / "bookstore" / f"discounts.{extension}"
    rule = courteous.load(path).explain("discount(o3, ?P)", path.with_name("order.csv")).roots[0].because[0]
    assert start in path.read_text("utf-8").splitlines()[rule.place.line - 1]
    assert rule.because[0].where == f"{path.with_name('order.csv')}:4"


@pytest.mark.parametrize("other", ["clingo", "swi", "duckdb"])
@pytest.mark.parametrize("query", ["invoice('004712', ?, ?, ?, ?T, ?)", "invoice('004717', ?, ?, ?, ?T, ?)"])
def test_invoices_are_explained_alike_on_each_engine(other, query):
    require(registry.backend(other).status().installed, f"{other} is missing")
    rules, facts = courteous.load(SAMPLES / "invoicing/invoicing.clp"), sorted(SAMPLES.glob("invoicing/*.csv"))
    assert str(rules.explain(query, facts, engine=other)) == str(rules.explain(query, facts, engine="python"))


def test_a_row_of_a_large_table_is_found_with_its_line(tmp_path):
    table = tmp_path / "order.csv"
    table.write_text("id,tier,total\n" + "".join(f"o{n},{'gold' if n % 2 else 'basic'},{n}.5\n" for n in range(30_000)))
    rules = "input order(id, tier, total: number).\n" + RANKED.partition("\n")[2]
    text = str(explained(rules, "discount(o29998, 10)", facts=table, engine="duckdb"))
    assert f"there is order(o29998, basic, 29998.5)  [{table}:30000]" in text


def test_sensors_are_asked_once():
    asked = []
    rules = "sensor stock(item, level) given item.\nwant(pen). ok(?I) <- want(?I) and stock(?I, ?L) and ?L > 5."
    found = lines(rules, "ok(pen)", sensors={"stock": lambda item: asked.append(item) or 3})
    assert "stock(pen, 3) was sensed" in found
    assert asked == ["pen"]
