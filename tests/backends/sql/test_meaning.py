"""The generated SQL against the definition, on random rulesets. None of them may be refused."""

import pytest
from hypothesis import assume, given, settings

from tests.rulesets import cases, random_case, random_query, randoms
from tests.test_meaning import assert_answers, assert_meaning


@pytest.mark.parametrize("optimize", [True, False])
@given(case=cases)
@settings(max_examples=settings().max_examples // 2)
def test_conclusions(optimize, case):
    assert_meaning(case, engine="duckdb", optimize=optimize)


@given(random=randoms)
@settings(max_examples=settings().max_examples // 2)
def test_queries(random):
    case = random_case(random)
    assume(not case.meaning.fails)
    assert_answers(case, random_query(random), engine="duckdb")
