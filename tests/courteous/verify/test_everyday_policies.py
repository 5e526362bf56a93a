"""Random policies of the fragment that is always decided get a verdict, which a run over a grid of orders bears out."""

import os
import random
from fractions import Fraction
from itertools import product

import pytest

import courteous
from courteous.settings import ignore
from courteous.verify import Verifier

TOTALS = [Fraction(n, 2) for n in range(-2, 26)]
CASES = list(product(["gold", "basic", "other"], TOTALS, [(), ("late",), ("new",), ("late", "new")]))
GRID = {
    "order": [(f"o{n}", tier, total) for n, (tier, total, _) in enumerate(CASES)],
    "flag": [(f"o{n}", name) for n, (_, _, names) in enumerate(CASES) for name in names],
}
HEAD = """
    input order(id, tier, total: number).
    input flag(order, name: symbol).
    rate(gold, 2). rate(basic, 1).
    mutex discount(?O, ?A) and discount(?O, ?B).
    toPay(?O, ?T - ?P) <- order(?O, ?, ?T) and discount(?O, ?P).
"""


def condition(draw, lower):
    tests = [
        f"?T * {draw.randint(1, 3)} {draw.choice(['<', '<=', '>', '>=', '=', '!='])} {draw.randint(0, 12)}",
        f"?Tier {draw.choice(['=', '!='])} {draw.choice(['gold', 'basic'])}",
        f"flag(?O, {draw.choice(['late', 'new', '?'])})",
        "exists ?R (rate(?Tier, ?R) and ?R * ?T > 6)",
        *(f"{draw.choice(['', 'neg '])}{name}(?O)" for name in lower * 2),
    ]
    return "naf " * (draw.random() < 0.4) + draw.choice(tests)


def rule(draw, head, lower):
    body = " and ".join(condition(draw, lower) for _ in range(draw.randint(0, 3))) or "0 = 0"
    return f"<{draw.choice('abcde')}> {head} <- order(?O, ?Tier, ?T) and {body}."


def policy(draw):
    rules, lower = [], []
    for name in ("risky", "valued", "urgent"):
        rules += [rule(draw, f"{sign}{name}(?O)", lower) for sign in ("", "neg ")]
        lower = [*lower, name]
    amounts = ["0", "2", "5", "?T / 2", "min(?T, 4)", "abs(?T - 6)", "floor(?T / 3)"]
    rules += [rule(draw, f"discount(?O, {draw.choice(amounts)})", lower) for _ in range(draw.randint(2, 5))]
    return [*rules, f"priority {' > '.join(draw.sample('abcde', draw.choice([4, 5, 5])))}."]


def run(rules, facts):
    return rules.run(facts, engine="python", report=ignore)


@pytest.mark.parametrize("seed", range(int(os.environ.get("EXAMPLES", "150")) // 25))
def test_verdicts(seed):
    draw = random.Random(seed)
    lines = policy(draw)
    changed = [rule(draw, "discount(?O, 2)", ["risky"]), *lines] if seed % 2 else [*lines[:-2], lines[-1]]
    rules, other = (courteous.parse(HEAD + "\n".join(each)) for each in (lines, changed))
    verifier = Verifier(rules, keys="order(id)", report=ignore)

    def has_gap(facts):
        return len(run(rules, facts)["discount"]) < len(facts["order"])

    for verdict, breaks in [
        (verifier.conflicts(), lambda facts: run(rules, facts).conflicts),
        (verifier.gaps("discount"), has_gap),
        (
            verifier.never("toPay(?, ?P) and ?P > 9 and ?P < 10"),
            lambda f: any(9 < p < 10 for _, p in run(rules, f)["toPay"]),
        ),
        (verifier.equivalent(other), lambda facts: str(run(rules, facts)) != str(run(other, facts))),
    ]:
        assert verdict.status != "unknown", verdict
        given = verdict.witness and {n: [f.args for f in verdict.witness.facts if f.name == n] for n in GRID}
        assert bool(breaks(given or GRID)) == (not verdict), verdict
    assert verifier.dead_rules().bound == ""
