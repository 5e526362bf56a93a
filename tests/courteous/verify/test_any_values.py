"""Text, dates, lists and compounds in columns of no declared type: what can happen is never proved impossible."""

import os
import random

import pytest

import courteous
from courteous.settings import ignore
from courteous.verify import Verifier

VALUES = [
    "0",
    "2",
    "2.5",
    "a",
    "ab",
    "b",
    '"a"',
    '"ab"',
    "2027-01-31",
    "f(a)",
    "f(2)",
    "g(a, 2)",
    "[]",
    "[a, 2]",
    "{a}",
]
TESTS = [
    *(f"{{}} {sign} {{}}" for sign in ("=", "=", "!=", "<", ">=")),
    *(f"{name}({{}}, {{}})" for name in ("member", "startsWith", "contains")),
    *(f"{name}({{}})" for name in ("isNumber", "isInteger", "isDate", "isString", "isSymbol")),
    *("{} = f({})", "{} = [{}, 2]", "exists ?Z ({} = f(?Z))", "length({}) = {}", "max({}, {}) = ?X", "{} + 1 > {}"),
    *("exists ?Z (member(?Z, {}) and ?Z != {})", "concat({}, b) = {}", "count(?Z for member(?Z, {})) = 2"),
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("EXAMPLES", "150")) // 5))
def test_a_rule_that_fires_is_not_dead(seed):
    draw = random.Random(seed)
    pair = draw.choices(VALUES, k=2)
    facts, body = courteous.parse(f"pair({', '.join(pair)})."), ["pair(?X, ?Y)"]
    while len(body) < 5:
        test = draw.choice(TESTS).format(
            draw.choice(["?X", "?Y"]), draw.choice(["?X", "?Y", *pair, draw.choice(VALUES)])
        )
        for condition in (test, f"naf {test}"):
            rules = courteous.parse(f"hit <- {' and '.join([*body, condition])}.")
            try:
                if rules.run(facts, report=ignore)["hit"]:
                    body.append(condition)
                    break
            except courteous.InputError:
                assert not Verifier(rules, bound=1, timeout=1, report=ignore).errors(), (body, condition, pair)
    rules = courteous.parse(f"hit <- {' and '.join(body)}.")
    verdict = Verifier(rules, bound=1, timeout=1, report=ignore).never("hit")
    assert not verdict, (body, pair)
    assert not verdict.witness or rules.run(courteous.parse(str(verdict.witness)), report=ignore)["hit"]
