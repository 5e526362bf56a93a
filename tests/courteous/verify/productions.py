"""Random production systems, and their runs worked out by brute force. It shares no code with the verifier.

An atom is `(name, *terms)`. A term is a constant, a variable ("?X") or `(functor, term)`. A condition is
`(positive, atom)`. A claim is an atom, or ("not" | "and" | "or" | "iff" | "initially" | "=" | "exists", ...).
"""

from itertools import chain, combinations, product
from typing import NamedTuple

from tests.oracle import fill, variables
from tests.rulesets import text as term_text

HALT = ("HALT",)
VOCABULARIES = [
    {"a": 0, "b": 0, "c": 0, "d": 0, "e": 0},
    {"p": 1, "q": 1, "r": 1},
    {"p": 1, "q": 1, "a": 0, "b": 0},
    {"p": 1, "e": 2},
]


class Rule(NamedTuple):
    name: str
    conditions: frozenset
    added: tuple

    def __str__(self):
        left = ", ".join(
            "not " * (not positive) + term_text(atom) for positive, atom in sorted(self.conditions, key=str)
        )
        return f"<{self.name}> {left} -> {', '.join(map(term_text, self.added))}."


def claim_text(claim):
    kind, *parts = claim
    if kind in ("and", "or", "iff"):
        return f"({claim_text(parts[0])} {kind} {claim_text(parts[1])})"
    if kind in ("not", "initially"):
        return f"{kind} {claim_text(parts[0])}"
    return f"exists {parts[0]} ({claim_text(parts[1])})" if kind == "exists" else term_text(claim)


def terms_in(atoms):
    found = {term for atom in atoms for term in atom[1:]}
    return found | terms_in([term for term in found if isinstance(term, tuple)]) if found else found


def bindings(names, terms):
    names = sorted(names)
    return [dict(zip(names, values, strict=True)) for values in product(terms, repeat=len(names))]


def generalisations(general, specific):
    """The substitutions that put one rule's conditions among the other's."""
    terms = terms_in([atom for _, atom in specific.conditions])
    found = bindings(variables(("and", *general.conditions)), terms)
    return [each for each in found if set(fill(tuple(general.conditions), each)) <= specific.conditions]


class Case:
    def __init__(self, random):
        self.random = random
        self.vocabulary = random.choice(VOCABULARIES)
        self.constants = ["k"] * (random.random() < 0.3)
        self.nests = len(self.vocabulary) == 3 and random.random() < 0.35
        self.rules = [self._rule(f"r{number}") for number in range(random.randint(1, 4))]
        used = {atom[0] for rule in self.rules for atom in (*rule.added, *(atom for _, atom in rule.conditions))}
        self.vocabulary = {name: arity for name, arity in self.vocabulary.items() if name in used}
        self.assumptions = [self._assumption() for _ in range(random.choice([0, 1, 1, 2]))]
        self.claims = [self._claim(["?X", "?X", "?Y"], 2) for _ in range(2)]
        self.claims += [("or", ("not", ("initially", self._atom(["?X"]))), self._claim(["?X"], 1)) for _ in range(2)]
        self.blockers = [
            (general, specific, substitution)
            for general, specific in product(self.rules, repeat=2)
            if not generalisations(specific, general)
            for substitution in generalisations(general, specific)
        ]

    def __repr__(self):
        return "\n".join([*map(str, self.rules), *(f"assume {claim_text(each)}." for each in self.assumptions)])

    def _atom(self, names):
        name, arity = self.random.choice(list(self.vocabulary.items()))
        terms = [self.random.choice([*names, *names, *self.constants] or ["k"]) for _ in range(arity)]
        return (name, *(("f", term) if self.nests and self.random.random() < 0.3 else term for term in terms))

    def _rule(self, name):
        random = self.random
        matched = [self._atom(random.choice([["?X"], ["?X"], ["?X", "?Y"]])) for _ in range(random.choice([1, 1, 2]))]
        names = sorted(variables(("and", *matched)))
        absent = [self._atom(names) for _ in range(random.choice([0, 0, 1, 1, 2]))]
        added = [atom for atom in (*matched, *absent) if random.random() < 0.4]
        added += [self._atom(names) for _ in range(random.choice([0, 1, 1]))] + [HALT] * (random.random() < 0.08)
        return Rule(name, frozenset([*((True, a) for a in matched), *((False, a) for a in absent)]), tuple(added))

    def _assumption(self):
        """The empty memory meets it."""
        other = self.random.choice([None, None, self._claim(["?X", "?Y"], 1)])
        first = ("not", self._atom(["?X"]))
        return ("or", first, other) if other else first

    def _claim(self, names, depth):
        kind = self.random.choice(["atom", "not", "not", "or", "or", "and", "iff", "initially", "=", "exists"])
        if not depth or kind == "atom":
            return self.random.choice([lambda a: a, lambda a: ("not", a)])(self._atom(names))
        if kind == "=":
            return (
                "or",
                ("=", self.random.choice(names), self.random.choice(["?Y", "k"])),
                self._claim(names, depth - 1),
            )
        if kind == "exists":
            return ("exists", "?Z", ("and", self._atom(["?Z", "?Z", *names]), self._claim(["?Z", *names], depth - 1)))
        return (kind, *(self._claim(names, depth - 1) for _ in range(1 if kind in ("not", "initially") else 2)))

    def first_memories(self):
        """All those about two objects that meet the assumptions."""
        objects = ["k", "m"] if not self.nests else ["m", ("f", "m")]
        atoms = [(name, *row) for name, arity in self.vocabulary.items() for row in product(objects, repeat=arity)]
        memories = map(frozenset, chain.from_iterable(combinations(atoms, size) for size in range(len(atoms) + 1)))
        return [memory for memory in memories if self.allows(memory)]

    def allows(self, first):
        return all(self.holds(assumption, first, first) for assumption in self.assumptions)

    def firings(self, memory):
        """Each rule that may fire, with the memory that it leaves."""
        if HALT in memory:
            return []
        matches = {
            rule: [
                binding
                for binding in bindings(variables(("and", *rule.conditions)), terms_in(memory))
                if all((fill(atom, binding) in memory) == positive for positive, atom in rule.conditions)
            ]
            for rule in self.rules
        }
        blocked = [
            (general, {name: fill(term, binding) for name, term in substitution.items()})
            for general, specific, substitution in self.blockers
            for binding in matches[specific]
        ]
        return [
            (
                rule.name,
                memory - {fill(atom, b) for positive, atom in rule.conditions if positive} | {*fill(rule.added, b)},
            )
            for rule in self.rules
            for b in matches[rule]
            if (rule, b) not in blocked
        ]

    def graph(self, firsts, most=400):
        """The firings from each memory that is reached, nearest first. Growing terms are cut short."""
        graph, pending = {}, list(firsts)
        for memory in pending:
            if memory not in graph and len(graph) < most and len(terms_in(memory)) < 7:
                graph[memory] = self.firings(memory)
                pending += [after for _, after in graph[memory]]
        return graph

    def holds(self, claim, first, memory):
        objects = [*terms_in([*first, *memory]) | {"k"}, "u", "v", "w"]

        def true(part, now):
            kind, *rest = part
            match kind:
                case "not":
                    return not true(rest[0], now)
                case "and" | "or":
                    return (all if kind == "and" else any)(true(each, now) for each in rest)
                case "iff":
                    return true(rest[0], now) == true(rest[1], now)
                case "initially":
                    return true(rest[0], first)
                case "=":
                    return rest[0] == rest[1]
                case "exists":
                    return any(true(_fill_free(rest[1], rest[0], each), now) for each in objects)
            return part in now

        names = variables(claim)
        ground = [claim]
        for name in sorted(names):
            ground = [_fill_free(each, name, value) for each in ground for value in objects]
        return all(true(each, memory) for each in ground)


def _fill_free(node, name, value):
    if not isinstance(node, tuple):
        return value if node == name else node
    return node if node[:2] == ("exists", name) else tuple(_fill_free(part, name, value) for part in node)


def has_cycle(graph):
    live = set(graph)
    while ended := {memory for memory in live if not any(after in live for _, after in graph[memory])}:
        live -= ended
    return bool(live)
