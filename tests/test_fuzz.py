"""A quick, seeded version of `python -m fuzz`: tokens of valid rulesets are dropped, repeated and swapped."""

import os
import random
import re

import pytest

from courteous.compiler.syntax.formats import READABLE
from fuzz.targets import exercise, seeds

PIECE = re.compile(rb"<[a-z]+ [^<>]*/>|\??\w+|\s+|.", re.DOTALL)


def mutated(seed, pool, chance):
    pieces = PIECE.findall(seed)
    for _ in range(chance.choice([1, 1, 2, 4])):
        position = chance.randrange(len(pieces))
        alike = [piece for piece in chance.sample(pool, 30) if piece[-1:].isalnum() == pieces[position][-1:].isalnum()]
        choices = [[], [pieces[position]] * 2, alike[:1], alike[:1], alike[:1], [chance.randbytes(1)]]
        pieces[position : position + 1] = chance.choice(choices)
    return b"".join(pieces)


@pytest.mark.parametrize("format", READABLE)
def test_any_input_gives_a_result_or_a_positioned_error(format):
    chance, starts = random.Random(format), seeds(format)
    pool = PIECE.findall(b"".join(starts))
    assert all(exercise(seed, format) for seed in starts)
    tries = range(2 * int(os.environ.get("EXAMPLES", "150")))
    assert {exercise(mutated(chance.choice(starts), pool, chance), format) for _ in tries} == {True, False}
