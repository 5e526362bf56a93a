"""No verdict on a random ruleset contradicts the definition of its meaning, tried on small inputs."""

import os
import random
from itertools import chain, combinations, product

import pytest

import courteous
from courteous.settings import ignore
from courteous.verify import Verifier
from tests import oracle
from tests.rulesets import BASE, DERIVED, random_case, text

SEEDS = range(int(os.environ.get("EXAMPLES", "150")) // 12)
ATOMS = [(name, *row) for name, arity in BASE.items() for row in product(oracle.DOMAIN, repeat=arity)]
DECLARATIONS = "input e(from: number, to: number). input f(value: number).\n"
IN_DOMAIN = [
    "e(?X, ?Y) implies member(?X, [0, 1, 2]) and member(?Y, [0, 1, 2])",
    "f(?X) implies ?X = 0 or ?X = 1 or ?X = 2",
]


def without_facts(case):
    return case._replace(rules=[rule for rule in case.rules if rule.head[0] not in BASE])


def meaning(case, facts):
    return case._replace(rules=[*case.rules, *(oracle.Rule("emptyLabel", fact) for fact in facts)]).meaning


def small_inputs(draw):
    """Every input of up to two rows, and some larger ones."""
    larger = [[atom for atom in ATOMS if draw.random() < 0.5] for _ in range(10)]
    return [*chain.from_iterable(combinations(ATOMS, size) for size in range(3)), *larger]


def agree(case, verdict, inputs, breaks):
    if verdict.witness:
        facts = [(fact.name, *fact.values) for fact in verdict.witness.facts]
        if set(facts) <= set(ATOMS):  # the oracle knows no other values
            assert breaks(facts), f"{case}\n{verdict}"
    elif verdict:
        assert not any(map(breaks, inputs)), f"{case}\n{verdict}"


def mutated(case, draw):
    rules = list(case.rules)
    position = draw.randrange(len(rules))
    if draw.random() < 0.5:
        rules[position] = rules[position]._replace(label=draw.choice("abcd"))
    else:
        rules.append(rules[position]._replace(body=("and", *rules[position].body[1:], ("f", draw.choice([0, 1])))))
        del rules[position : position + draw.choice([0, 1])]
    return case._replace(rules=rules)


def with_every_predicate(case):
    """A predicate that no rule concludes would be an input."""
    never = ("and", ("f", 0), ("naf", ("f", 0)))
    heads = [(sign + name, *[0] * arity) for name, arity in DERIVED.items() for sign in ("", "neg ")]
    return courteous.parse(
        DECLARATIONS + case._replace(rules=[*case.rules, *(oracle.Rule("z", h, never) for h in heads)]).text
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts(seed):
    draw = random.Random(seed)
    case = without_facts(random_case(draw))
    other, inputs = mutated(case, draw), small_inputs(draw)
    known = {}

    def of(facts, version=case):
        key = (frozenset(facts), version is case)
        if key not in known:
            known[key] = meaning(version, facts)
        return known[key]

    verifier = Verifier(
        with_every_predicate(case),
        assume=IN_DOMAIN * (seed % 3 > 0),
        bound=2,
        timeout=1,
        report=ignore,
    )
    agree(case, verifier.conflicts(), inputs, lambda facts: of(facts).conflicts and not of(facts).fails)
    agree(case, verifier.errors(), inputs, lambda facts: of(facts).fails)
    for rule in draw.sample(case.rules, min(2, len(case.rules))):
        literal = oracle.fill(rule.head, {"?X": draw.choice(oracle.DOMAIN), "?Y": draw.choice(oracle.DOMAIN)})

        def is_possible(facts, literal=literal):
            return literal in of(facts).true | of(facts).undefined and not of(facts).fails

        def is_missing(facts, literal=literal):
            return ("f", 1) in facts and literal not in of(facts).true and not of(facts).fails

        if literal[0] != "overrides":
            agree(case, verifier.never(text(literal)), inputs, is_possible)
            agree(case, verifier.always(f"f(1) implies {text(literal)}"), inputs, is_missing)

    def differs(facts):
        first, second = of(facts), of(facts, other)
        changed = (first.true ^ second.true) | (first.undefined ^ second.undefined)
        return first.fails != second.fails or (not first.fails and any(each[0] != "overrides" for each in changed))

    agree((case, other), verifier.equivalent(with_every_predicate(other), DERIVED), inputs, differs)
