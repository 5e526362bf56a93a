"""Every engine, optimized and not, against the definition."""

import pytest
from hypothesis import assume, given

import courteous
from courteous.settings import ignore
from tests import oracle
from tests.rulesets import cases, random_case, random_query, randoms, text


def plain(conclusions):
    return {("neg " * each.neg + each.name, *each.values) for each in conclusions}


def assert_meaning(case, **options):
    expected, rules = case.meaning, courteous.parse(case.text)
    if expected.fails:
        with pytest.raises(courteous.InputError, match="division by zero"):
            rules.run(all=True, report=ignore, **options)
        return
    found = rules.run(all=True, report=ignore, **options)
    assert plain(found) == expected.true
    assert plain(found.undefined) == expected.undefined
    assert plain(literal for conflict in found.conflicts for literal in conflict.literals) == expected.conflicts


def assert_answers(case, query, **options):
    expected = case.meaning
    found = courteous.parse(case.text).query(text(query), report=ignore, **options)
    for rows, literals in ((found, expected.true), (found.undefined, expected.undefined)):
        answered = {oracle.fill(query, {f"?{name}": value for name, value in row.items()}) for row in rows}
        assert answered == literals.intersection(oracle.instances(query))
    in_conflict = plain(literal for conflict in found.conflicts for literal in conflict.literals)
    assert expected.conflicts.intersection(oracle.instances(query)) <= in_conflict <= expected.conflicts


@pytest.mark.parametrize("optimize", [True, False])
@given(case=cases)
def test_conclusions(engine, optimize, case):
    assert_meaning(case, engine=engine, optimize=optimize)


@given(random=randoms)
def test_queries(engine, random):
    case = random_case(random)
    assume(not case.meaning.fails)
    assert_answers(case, random_query(random), engine=engine)


@pytest.mark.parametrize("optimize", [True, False])
@given(case=cases)
def test_the_ordinary_program_means_the_same(optimize, case):
    expected = case.meaning
    assume(not expected.fails)
    stated = {rule.head[0] for rule in case.rules}
    ordinary = courteous.parse(case.text).compile("olp", all=True, optimize=optimize, report=ignore)
    assume("guards excuse" not in ordinary or not any(step in ordinary for step in ("_some", "_either")))
    found = courteous.parse(ordinary).run(all=True, report=ignore)
    for conclusions, literals in ((found, expected.true), (found.undefined, expected.undefined)):
        renamed = {(name.replace("neg_", "neg "), *args) for name, *args in plain(conclusions)}
        assert {each for each in renamed if each[0] in stated} == {each for each in literals if each[0] in stated}
