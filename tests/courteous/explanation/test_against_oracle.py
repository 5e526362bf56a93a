"""Explanations of random rulesets, against the definition."""

from itertools import product

from hypothesis import assume, given, settings

import courteous
from courteous.compiler.analysis.graphs import components, is_cyclic
from courteous.explanation.steps import reached
from courteous.settings import ignore
from tests import oracle
from tests.rulesets import DERIVED, cases, random_case, random_query, randoms, text

LITERALS = [
    (sign + name, *args)
    for name, arity in DERIVED.items()
    for sign in ("", "neg ")
    for args in product(oracle.DOMAIN, repeat=arity)
]


def grounds(step):
    """What a step's truth rests on. That a rule applies to a literal is no ground for the literal to be false."""
    if step.kind == "literal":
        return [
            each
            for each in step.because
            if (each.kind == "rule" and each.status == step.status) or (not step.truth and each.kind == "literal")
        ]
    return step.because[step.context :]


def assert_sound(explanation, meaning):
    true, undefined = ({text(literal) for literal in part} for part in (meaning.true, meaning.undefined))
    steps = list(reached(explanation.roots))
    for step in steps:
        assert "#" not in step.text
        reasons = [each for each in step.because[step.context :] if each.kind != "more"]
        if step.kind in ("literal", "fact", "priority"):
            assert step.status == (
                "true" if step.literal in true else "undefined" if step.literal in undefined else "false"
            )
        if step.kind == "literal":
            assert reasons
        if step.kind in ("rule", "case") and step.status == "false":
            assert reasons[-1].status == "false"
        elif step.kind == "rule":
            assert step.truth == min((each.truth for each in reasons), default=2)
        elif step.kind == "victory":
            assert all(each.status == "true" for each in reasons)
        elif step.kind == "literal" and step.status == "false" and any(e.kind == "rule" and e.truth for e in reasons):
            assert any(each.kind in ("refutation", "tie") and each.status == "false" for each in reasons)
    graph = {step: grounds(step) for step in steps if step.status != "undefined"}
    for members in components(graph):
        if is_cyclic(graph, members):
            assert not any(step.kind == "literal" and step.status == "true" for step in members), "circular"
    for root in explanation.roots:
        assert (root.status == "undefined" and root.kind != "more") == any(
            each.kind == "cycle" for each in root.because
        )


def assert_every_literal(case, **options):
    meaning, rules = case.meaning, courteous.parse(case.text)
    heads = {rule.head[0] for rule in case.rules}
    for literal in (each for each in LITERALS if each[0] in heads):
        explanation = rules.explain(text(literal), report=ignore, **options)
        expected = "true" if literal in meaning.true else "undefined" if literal in meaning.undefined else "false"
        assert explanation.status == expected
        assert_sound(explanation, meaning)
        if literal in meaning.conflicts:
            assert any(each.kind == "tie" for each in explanation.roots[0].because)


@settings(max_examples=settings().max_examples // 3)
@given(case=cases)
def test_every_literal(case):
    assume(not case.meaning.fails)
    assert_every_literal(case, engine="python")


@settings(max_examples=settings().max_examples // 6)
@given(random=randoms)
def test_each_engine_gives_the_same_explanation(engine, random):
    case, query = random_case(random), text(random_query(random))
    assume(not case.meaning.fails)
    rules = courteous.parse(case.text)
    explanation = rules.explain(query, engine=engine, report=ignore)
    assert_sound(explanation, case.meaning)
    assert str(explanation) == str(rules.explain(query, engine="python", optimize=False, report=ignore))
