import pytest
from hypothesis import assume, given, settings

import courteous
from courteous.diffing import diff
from courteous.settings import ignore
from tests.rulesets import random_case, randoms, text

OLD = """\
<standard> discount(?O, 0) <- order(?O, ?, ?).
<gold> discount(?O, 10) <- order(?O, gold, ?).
<big> discount(?O, 8) <- order(?O, ?, ?T) and ?T >= 100.
mutex discount(?O, ?A) and discount(?O, ?B).
priority gold > big > standard.
"""
ORDERS = {"order": [("o1", "gold", 500), ("o2", "basic", 500), ("o3", "basic", 60), ("o4", "basic", 70)]}


def between(old, new, facts=ORDERS, **options):
    return diff(courteous.parse(old, name="old"), courteous.parse(new, name="new"), facts, report=ignore, **options)


def only_group(new, **options):
    (group,) = between(OLD, new, **options).groups
    return group.lines(examples=1)


def test_an_edited_rule(engine):
    assert only_group(OLD.replace(">= 100", ">= 50"), engine=engine) == [
        "discount/2: 2 altered",
        "  was given by <standard> [old:1]",
        "  now given by <big> [new:3, edited]",
        "    discount(o3, 0) -> discount(o3, 8)",
        "    and 1 more",
    ]


def test_a_reordered_priority_in_sql():
    assert only_group(OLD.replace("gold > big", "big > gold"), engine="duckdb") == [
        "discount/2: 1 altered",
        "  was given by <gold> [old:2]",
        "  now given by <big> [new:3]",
        "  the priority gold > big is deleted",
        "  the priority big > gold is new",
        "    discount(o1, 10) -> discount(o1, 8)",
    ]


def test_a_new_rule_that_ties_is_reported_as_a_conflict():
    new = OLD + "<promo> discount(o2, 9)."
    assert only_group(new)[:3] == [
        "discount/2: 1 removed",
        "  was given by <big> [old:3]",
        "  now in a tie with <promo> [new:6, new]",
    ]
    assert [str(each) for each in between(OLD, new).conflicts] == ["discount(o2, 8) against discount(o2, 9)"]


def test_priorities_that_now_run_both_ways():
    groups = between(OLD, OLD + "overrides(big, gold).").groups
    assert groups[0].lines(examples=1) == [
        "discount/2: 1 removed",
        "  was given by <gold> [old:2]",
        "  now in a tie, by priorities that run both ways, with <big> [new:3]",
        "  the priority big > gold is new",
        "  to settle it, remove one of the two priorities",
        "    discount(o1, 10)",
    ]


def test_a_row_is_altered_only_where_its_first_columns_are_a_key():
    rules = "bill(?O, ?T * 2, ?T * 3) <- order(?O, ?, ?T). size(?K, ?T * 2) <- order(?, ?K, ?T)."
    groups = between(rules, rules.replace("* 2", "* (if ?T = 60 then 4 else 2)")).groups
    assert [(group.kind, str(group.changes[0])) for group in groups] == [
        ("altered", "bill(o3, 120, 180) -> bill(o3, 240, 180)"),
        ("added", "size(basic, 240)"),
        ("removed", "size(basic, 120)"),
    ]


@pytest.mark.parametrize("factor", ["2.0", "2.125", "(if ?T = 7 then none else 2)"])
def test_large_tables_are_compared_in_arrow_with_the_same_result(factor):
    rule = "bill(?O, if ?T < 9 then {} else ?T) <- order(?O, ?, ?T). same(?O) <- order(?O, ?, ?)."
    facts = {"order": [(f"o{n}", "gold", n) for n in range(1500)]}
    found = [str(between(rule.format(2), rule.format(factor), facts, engine=each)) for each in ("duckdb", "python")]
    assert found[0] == found[1]


def test_a_deleted_mutex():
    groups = between(OLD, OLD.replace("mutex", "% mutex")).groups
    assert {(group.kind, group.settlements) for group in groups} == {("added", ("a mutex is deleted [old:4]",))}


def test_changes_that_only_follow_from_others_come_last():
    pay = "aPay(?O, ?T - ?P) <- order(?O, ?, ?T) and discount(?O, ?P)."
    groups = between(OLD + pay, OLD.replace("?O, 10", "?O, 12") + pay).groups
    assert [(group.predicate.name, group.is_direct) for group in groups] == [("discount", True), ("aPay", False)]
    assert str(groups[1].changes[0]) == "aPay(o1, 490) -> aPay(o1, 488)"


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("<a> p.", "<a> p. <b> neg p. overrides(b, a).", "p -> neg p"),
        ("q. p <- q.", "p <- naf p.", "p -> undefined p"),
        ("<a> go(x). mutex go(?X) and stop(?X).", "<a> stop(x). mutex go(?X) and stop(?X).", "go(x) -> stop(x)"),
    ],
)
def test_what_counts_as_altered(old, new, change):
    (group,) = between(old, new, None).groups
    assert (group.kind, str(group.changes[0])) == ("altered", change)


def test_another_order_and_format_changes_nothing():
    rules = courteous.parse(OLD)
    difference = diff(rules, courteous.parse(courteous.Rules(rules.statements[::-1]).convert("kif"), "kif"), ORDERS)
    assert not difference
    assert str(difference) == "Nothing changes. Conclusions: 4 before, 4 after.\n"


def test_a_table_that_only_one_side_reads():
    new = OLD + "input late(id). <late> discount(?O, 0) <- late(?O). priority late > gold. priority late > big."
    facts = {"order": iter(ORDERS["order"]), "late": [("o1",)]}
    assert between(OLD, new, facts).counts == {"added": 0, "removed": 0, "altered": 1}


def test_show():
    new = OLD.replace(">= 100", ">= 50") + "seen(?O) <- order(?O, ?, ?)."
    assert between(OLD, new, show=["seen"]).counts == {"added": 4, "removed": 0, "altered": 0}
    with pytest.raises(courteous.InputError, match="did you mean seen"):
        between(OLD, new, show=["sen"])


@settings(max_examples=settings().max_examples // 2)
@given(random=randoms)
def test_random_changes_against_the_definition(random):
    old = random_case(random)
    kept = [rule for rule in old.rules if random.random() < 0.85]
    new = old._replace(rules=kept + random_case(random).rules[-2:], chain=random.sample(old.chain, len(old.chain)))
    before, after = old.meaning, new.meaning
    assume(not (before.fails or after.fails))
    changes = [each for group in between(old.text, new.text, None, all=True).groups for each in group.changes]
    for mine, theirs, sides in (
        (before, after, [(each.old, each.was, each.new, each.now) for each in changes]),
        (after, before, [(each.new, each.now, each.old, each.was) for each in changes]),
    ):
        sides = [side for side in sides if side[0] and side[0].name != "overrides"]
        for verb, lone in (("given", mine.true - theirs.true), ("undefined", mine.undefined - theirs.undefined)):
            found = [str(literal) for literal, cause, *_ in sides if cause.verb == verb]
            assert sorted(found) == sorted(text(literal) for literal in lone if literal[0] != "overrides")
        for literal, _, other, cause in sides:
            if other is None:
                assert (cause.verb in ("tied", "deadlocked")) == (str(literal) in map(text, theirs.conflicts))
