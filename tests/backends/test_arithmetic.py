"""Whatever an engine computes natively must equal what the table of built-ins gives."""

import random
from datetime import date, timedelta
from fractions import Fraction

import pytest

import courteous
from courteous.compiler.runtime.values import canonical

NUMBERS = """
r(?X, ?Y, ?X + ?Y, ?X - ?Y, ?X * ?Y, -?X, abs(?X), min(?X, ?Y), max(?X, ?Y), floor(?X), ceiling(?X)) <- n(?X, ?Y).
q(?X, ?Y, ?X / ?Y, mod(?X, ?Y)) <- n(?X, ?Y) and ?Y != 0.
h(?X, ?P, round(?X, ?P), roundHalfEven(?X, ?P), round(?X)) <- n(?X, ?) and member(?P, [-1, 0, 1, 2]).
lt(?X, ?Y) <- n(?X, ?Y) and ?X < ?Y.  le(?X, ?Y) <- n(?X, ?Y) and ?X <= ?Y.
gt(?X, ?Y) <- n(?X, ?Y) and naf ?X > ?Y.  ge(?X, ?Y) <- n(?X, ?Y) and ?X >= ?Y.
"""
DATES = """
r(?D, ?N, addDays(?D, ?N), addMonths(?D, ?N), yearOf(?D), monthOf(?D), dayOf(?D), weekdayOf(?D)) <- d(?D, ?N).
gap(?D, daysBetween(?D, 2000-02-29)) <- d(?D, ?) and ?D > 1999-12-31.
"""


@pytest.mark.parametrize("denominators", [[1], [1, 2, 8, 100, 1000], [1, 3, 7]])
def test_numbers(engine, denominators):
    rng = random.Random(1)
    numbers = [canonical(Fraction(rng.randint(-2000, 2000), rng.choice(denominators))) for _ in range(300)]
    facts = {"n": [*zip(numbers, numbers[::-1], strict=True), (0, 0), (25, 25), (-15, 10)]}
    rules = courteous.parse(NUMBERS)
    assert str(rules.run(facts, engine=engine)) == str(rules.run(facts, engine="python", optimize=False))


def test_dates(engine):
    rng = random.Random(2)
    days = [date(1896, 1, 1) + timedelta(rng.randrange(80_000)) for _ in range(300)] + [date(2000, 1, 31)]
    facts = {"d": [(day, rng.randint(-500, 500)) for day in days]}
    rules = courteous.parse(DATES)
    assert str(rules.run(facts, engine=engine)) == str(rules.run(facts, engine="python"))


@pytest.mark.parametrize("term", ["addDays(9999-12-31, 1)", "addDays(0001-01-01, -1)", "addMonths(9999-12-01, 1)"])
def test_dates_stay_in_the_calendar(engine, term):
    rules = courteous.parse("ends(addDays(9999-12-30, 1), addDays(0001-01-02, -1)) <- 1 = 1.")
    assert rules.run(engine=engine)["ends"] == [(date.max, date.min)]
    with pytest.raises(courteous.InputError, match="outside the years"):
        rules.query(f"?D = {term}", engine=engine)
