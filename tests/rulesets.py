"""Random rulesets in the oracle's form, and their `.clp` text."""

from itertools import combinations
from typing import NamedTuple

from hypothesis import strategies as st

from tests import oracle
from tests.oracle import DOMAIN, Mutex, Rule

BASE = {"e": 2, "f": 1}
DERIVED = {"p": 1, "q": 1, "r": 2, "s": 0}
LABELS = ["a", "b", "c", "d"]


class Case(NamedTuple):
    rules: list
    mutexes: list
    chain: list

    @property
    def text(self):
        lines = [rule_text(rule) for rule in self.rules]
        for left, right, given in self.mutexes:
            lines.append(f"mutex {text(left)} and {text(right)}{f' given {text(given)}' * (given != ('and',))}.")
        return "\n".join(lines + [f"priority {' > '.join(self.chain)}."] * bool(self.chain)) + "\n"

    @property
    def meaning(self):
        pairs = [Rule("emptyLabel", ("overrides", *pair)) for pair in combinations(self.chain, 2)]
        return oracle.meaning(self.rules + pairs, self.mutexes)

    def __repr__(self):
        return self.text


def text(node):
    if not isinstance(node, tuple):
        return str(node)
    kind, *parts = node
    if kind in ("and", "or") or kind in oracle.OPERATORS:
        return "(" + f" {kind} ".join(map(text, parts)) + ")"
    if kind in oracle.COMPARISONS:
        return f"{text(parts[0])} {kind} {text(parts[1])}"
    if kind == "naf":
        return f"naf {text(parts[0])}"
    if kind == "exists":
        return f"exists {parts[0]} ({text(parts[1])})"
    if kind == "reduce":
        return f"{parts[1]} = {parts[0]}({parts[2]} for {text(parts[3])})"
    return f"{kind}({', '.join(map(text, parts))})" if parts else kind


def rule_text(rule):
    label = "" if rule.label == "emptyLabel" else f"<{text(rule.label)}> "
    return f"{label}{text(rule.head)}{f' <- {text(rule.body)}' * (rule.body != ('and',))}."


class _Maker:
    """In a `layered` ruleset a rule reads only predicates listed before its head's, so most shortcuts apply."""

    def __init__(self, random):
        self.random = random
        self.layered = random.random() < 0.4
        self.divides = random.random() < 0.25
        self.readable = {**BASE, **DERIVED}

    def term(self, names):
        return self.random.choice([*names, *names, *names, *DOMAIN])

    def literal(self, names, among=None):
        name, arity = self.random.choice(list((among or self.readable).items()))
        sign = "neg " if name in DERIVED and self.random.random() < 0.25 else ""
        return (sign + name, *(self.term(names) for _ in range(arity)))

    def comparison(self, names, divides=False):
        left = self.term(names)
        if self.random.random() < 0.4:
            left = (self.random.choice("+-*" + "///" * divides), left, self.term(names))
        return (self.random.choice(list(oracle.COMPARISONS)), left, self.term(names))

    def test(self, names, depth=0):
        """A condition that binds nothing."""
        roll = self.random.random()
        if roll < 0.45:
            return ("naf", self.literal(names))
        if roll < 0.65 or depth > 1:
            return self.comparison(names, self.divides)
        if roll < 0.78:
            return ("or", self.literal(names), self.test(names, depth + 1))
        if roll < 0.85:
            return (
                "reduce",
                self.random.choice(list(oracle.AGGREGATES)),
                self.term(names),
                "?V",
                ("e", self.term(names), "?V"),
            )
        local = f"?L{depth}"
        inner = self.literal([local, *names])
        if local not in inner:
            return ("naf", ("and", inner, self.test(names, depth + 1)))
        return ("naf", ("exists", local, ("and", inner, self.test([local, *names], depth + 1))))

    def rule(self):
        name = self.random.choice(list(DERIVED))
        if self.layered:
            self.readable = {**BASE, **dict(list(DERIVED.items())[: list(DERIVED).index(name)])}
        binders = [self.literal(["?X", "?Y"]) for _ in range(self.random.choice([0, 1, 1, 1, 2]))]
        names = sorted(oracle.variables(("and", *binders)))
        body = binders + [self.test(names) for _ in range(self.random.choice([0, 0, 0, 1, 1, 1, 2, 6]))]
        self.random.shuffle(body)
        label = self.random.choice([*LABELS, *LABELS, "emptyLabel"])
        if names and self.random.random() < 0.05:
            label = ("g", names[0])
        return Rule(label, self.literal(names, {name: DERIVED[name]}), ("and", *body))

    def mutex(self):
        if self.random.random() < 0.6:
            return self.random.choice([Mutex(("r", "?X", "?A"), ("r", "?X", "?B")), Mutex(("q", "?A"), ("q", "?B"))])
        left, right = (self.literal(["?X", "?Y"], DERIVED) for _ in range(2))
        names = sorted(oracle.variables((left, right)))
        self.readable = BASE if self.layered else self.readable
        return Mutex(left, right, self.random.choice([("and",), self.literal(names), self.test(names, 1)]))

    def priority(self):
        head = ("overrides", *self.random.choices([*LABELS, "emptyLabel", ("g", 0), ("g", 1)], k=2))
        return Rule("emptyLabel", head, ("and", self.literal([])) if self.random.random() < 0.15 else ("and",))

    def case(self):
        random = self.random
        edges = [(a, b) for a in DOMAIN for b in DOMAIN if random.random() < 0.45]
        if random.random() < 0.4:
            edges = [(a, b) for a, b in edges if a > b]
        facts = [*(("e", *edge) for edge in edges), *(("f", a) for a in DOMAIN if random.random() < 0.6)]
        rules = [Rule("emptyLabel", fact) for fact in facts] + [self.rule() for _ in range(random.randint(1, 9))]
        if random.random() < 0.25:
            for sign in ("", "neg "):
                extra = [("f", "?X")] * (random.random() < 0.5)
                rules.append(
                    Rule(random.choice(LABELS), (sign + "p", "?X"), ("and", ("e", "?X", "?Y"), ("p", "?Y"), *extra))
                )
        mutexes = [self.mutex() for _ in range(random.choice([0, 1, 1, 2]))]
        if random.random() < 0.5:
            return Case(rules, mutexes, random.sample([*LABELS, "emptyLabel"], random.choice([3, 5, 5, 5])))
        return Case(rules + [self.priority() for _ in range(random.randint(0, 6))], mutexes, [])


def random_case(random):
    return _Maker(random).case()


def random_query(random):
    name, arity = random.choice(list(DERIVED.items()))
    return (random.choice(["", "", "neg "]) + name, *(random.choice([*DOMAIN, f"?A{n}"]) for n in range(arity)))


randoms = st.randoms(use_true_random=True)
cases = randoms.map(random_case)
