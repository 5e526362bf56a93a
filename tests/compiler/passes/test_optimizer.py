"""Each pass keeps the meaning of random rulesets, and does the work that it is there for."""

from dataclasses import replace
from itertools import permutations
from random import Random

import pytest
from hypothesis import given

import courteous
from courteous.backends import registry
from courteous.compiler import pipeline
from courteous.compiler.passes import resolve_keyed, resolve_pairwise, settle_propositions, tabulate
from courteous.settings import Settings, ignore
from tests.rulesets import cases, random_case, random_query, randoms
from tests.test_meaning import assert_answers, assert_meaning

PRICING = """
<late> discount(?O, 0) <- late(?O).
<gold> discount(?O, 10) <- order(?O, gold, ?).
<big> discount(?O, ?T / 100) <- order(?O, ?, ?T) and ?T >= 1000.
mutex discount(?O, ?A) and discount(?O, ?B).
priority late > gold > big.
"""
ACCESS = """
<inherit> can(?F) <- parent(?F, ?P) and can(?P).
<grant> can(root).
<lock> neg can(?F) <- locked(?F) and parent(?F, ?P) and can(?P).
priority grant > lock > inherit.
locked(b). parent(a, root). parent(b, a).
"""


@pytest.mark.parametrize("rewrite", dict.fromkeys(pipeline.OPTIMIZED_QUERY[2:-1]), ids=lambda each: each.__name__)
@given(random=randoms)
def test_a_pass_alone_keeps_the_meaning(rewrite, random):
    case = random_case(random)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("OPTIMIZED", "OPTIMIZED_QUERY"):
            patch.setattr(pipeline, name, (*pipeline.PLAIN[:-1], rewrite, pipeline.PLAIN[-1]))
        assert_meaning(case)
        if not case.meaning.fails:
            assert_answers(case, random_query(random))


@given(case=cases)
def test_the_forms_for_large_rulesets_keep_the_meaning(engine, case):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resolve_keyed, "MOST_TEAMS", 1)
        patch.setattr(resolve_pairwise, "MOST_TEAMS", 1)
        patch.setattr(settle_propositions, "_WORTH_FOLDING", 1)
        patch.setattr(tabulate, "_WORTH_A_TABLE", 2)
        assert_meaning(case, engine=engine)


@pytest.mark.parametrize("seed", range(5))
def test_folding_propositions_agrees_with_running_them(seed):
    random = Random(seed)

    def literal(below):
        return random.choice(["", "neg "]) + f"a{random.randrange(max(0, below - 6), below + (random.random() < 0.02))}"

    rules = []
    for n in [*range(1, 210)] * 2:
        body = [random.choice(["", "naf "]) + literal(n) for _ in range(random.randrange(3))]
        rules.append(f"<l{random.randrange(4)}> {random.choice(['', 'neg '])}a{n} <- {' and '.join(body)}.")
    parsed = courteous.parse("a0. priority l0 > l1 > l2. " + "\n".join(rules))
    folded, plain = (parsed.run(optimize=optimize, report=ignore) for optimize in (True, False))
    assert (str(folded), folded.conflicts) == (str(plain), plain.conflicts)


def rules_of(text, **options):
    return [line for line in courteous.parse(text).compile("olp", **options).splitlines() if "<-" in line]


def test_nothing_is_added_for_what_nothing_disputes():
    assert rules_of("<r> p(?X) <- q(?X).") == ["p(?X) <- q(?X)."]


def test_static_priorities_become_negations():
    assert sorted(rules_of("<a> p(?X) <- q(?X). <b> neg p(?X) <- r(?X). overrides(b, a).")) == [
        "neg_p(?X) <- r(?X).",
        "p(?X) <- q(?X) and naf r(?X).",
    ]
    assert "overrides" not in " ".join(rules_of(PRICING))
    assert "overrides" in " ".join(rules_of(PRICING, optimize=False))


def test_only_what_is_shown_is_kept():
    assert rules_of("a(?X) <- b(?X). c(?X) <- b(?X).", show=["a"]) == ["a(?X) <- b(?X)."]


def test_recursion_down_a_tree_needs_no_cycle_through_negation():
    assert courteous.parse("\n".join(rules_of(ACCESS))).check().structure == "stratified"
    assert courteous.parse("\n".join(rules_of(ACCESS + "parent(a, b)."))).check().structure == "not stratified"


def sizes_derived(rules, facts, query):
    problem = courteous.parse(rules).problem(facts, Settings(), [query])
    program = problem.program([problem.queries[0].predicate])
    everything = replace(program, outputs=frozenset(program.definitions))
    return {len(table) for table in registry.backend("python").run(everything, Settings().limits).true.values()}


def test_a_query_derives_only_its_own_rows():
    facts = {"order": [(f"o{n}", "gold", 1000 + n) for n in range(50)], "late": [("o1",)]}
    assert sizes_derived(PRICING, facts, "discount(o7, ?P)") == {1}


@pytest.mark.parametrize("body", [*permutations(["in(?U, ?G)", "under(?D, ?F)", "grant(?G, ?R, ?F)", "lets(?R, ?A)"])])
def test_a_wide_table_does_not_widen_what_a_query_needs(body):
    rules = f"""
        in(?U, ?G) <- joined(?U, ?G). in(?U, ?P) <- in(?U, ?G) and joined(?G, ?P).
        under(?D, ?F) <- parent(?D, ?F). under(?D, ?P) <- under(?D, ?F) and parent(?F, ?P).
        may(?U, ?A, ?D) <- {" and ".join(body)}. lets(viewer, read). joined(ann, g7). parent(d, f7)."""
    facts = {"grant": [(f"g{n}", "viewer", f"f{n}") for n in range(50)], "asked": [(1, "ann", "read", "d")]}
    assert max(sizes_derived(rules, facts, "asked(1, ?U, ?A, ?D) and may(?U, ?A, ?D)")) <= 2


def test_a_thousand_levels_compile_to_a_few_clauses():
    rules = "".join(f"<l{n}> grade(?I, {n}) <- score(?I, ?S) and ?S >= {n}." for n in range(1000))
    chain = " > ".join(f"l{n}" for n in reversed(range(1000)))
    parsed = courteous.parse(f"{rules} mutex grade(?I, ?A) and grade(?I, ?B). priority {chain}.")
    problem = parsed.problem({"score": [("a", 0), ("b", 640)]}, Settings())
    assert len(problem.program(problem.outputs(), for_reading=False).clauses) < 5
    assert problem.conclusions(problem.outputs())["grade"] == [("a", 0), ("b", 640)]


def test_a_failure_in_a_table_of_rules_names_its_own_line():
    rules = courteous.parse("".join(f"r(k{n}, {n} / ?V) <- v(k{n}, ?V).\n" for n in range(30)) + "v(k20, 0). v(k3, 1).")
    with pytest.raises(courteous.InputError, match="<text>:21:1: error: cannot compute 20 / 0"):
        rules.run()
