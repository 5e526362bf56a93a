"""The meaning of a ruleset, worked out straight from the definition. It shares no code with the compiler.

A literal is `(name, *args)`, where the name may start with "neg ". A variable is a string that starts with "?".
A condition is a literal, or one of

    ("and", *conditions)   ("or", *conditions)   ("naf", condition)   ("exists", variable, condition)
    (comparison, term, term)   ("reduce", aggregate, result, variable, literal of facts)

A term is a number, a variable or `(operator, term, term)`. A label is a name or `(name, term)`. Variables range over
DOMAIN, which must hold every value that a head can have.
"""

import operator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

DOMAIN = (0, 1, 2)
COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: Fraction(a) / b}
AGGREGATES = {"count": len, "sum": sum, "min": min, "max": max}
FAILED = ("failed",)


class Rule(NamedTuple):
    label: object
    head: tuple
    body: tuple = ("and",)


class Mutex(NamedTuple):
    left: tuple
    right: tuple
    given: tuple = ("and",)


class Meaning(NamedTuple):
    true: set
    undefined: set
    conflicts: set  # the literals that are in one
    fails: bool


def variables(node):
    if not isinstance(node, tuple):
        return {node} if isinstance(node, str) and node.startswith("?") else set()
    local = {node[1]} if node[0] == "exists" else {node[3]} if node[0] == "reduce" else set()
    return set().union(*map(variables, node)) - local


def fill(node, binding):
    return tuple(fill(part, binding) for part in node) if isinstance(node, tuple) else binding.get(node, node)


def instances(node):
    names = sorted(variables(node))
    return [fill(tuple(node), dict(zip(names, values, strict=True))) for values in product(DOMAIN, repeat=len(names))]


def value(term):
    return OPERATORS[term[0]](value(term[1]), value(term[2])) if isinstance(term, tuple) else term


def branches(condition, program, facts):
    """Each way for a ground condition to hold, as a list of (atom, sign). FAILED marks a failed computation."""
    kind, *parts = condition
    if kind == "or":
        return [branch for part in parts for branch in branches(part, program, facts)]
    if kind == "and":
        ways = product(*(branches(part, program, facts) for part in parts))
        return [[each for branch in chosen for each in branch] for chosen in ways]
    if kind == "exists":
        return branches(("or", *(fill(parts[1], {parts[0]: each}) for each in DOMAIN)), program, facts)
    if kind == "naf":
        ways = branches(parts[0], program, facts)
        program += [(("holds", parts[0]), way) for way in ways if (FAILED, True) not in way]
        return [[(("holds", parts[0]), False)], *(way for way in ways if (FAILED, True) in way)]
    if kind == "reduce":
        aggregate, result, variable, literal = parts
        values = [each for each in DOMAIN if fill(literal, {variable: each}) in facts]
        return [[]] if (values or aggregate in ("count", "sum")) and AGGREGATES[aggregate](values) == result else []
    if kind in COMPARISONS:
        try:
            return [[]] if COMPARISONS[kind](value(parts[0]), value(parts[1])) else []
        except ZeroDivisionError:
            return [[(FAILED, True)]]
    return [[(condition, True)]]


def least_model(program, assumed):
    """What follows if the negated atoms are read from `assumed`."""
    model = set()
    rules = [
        (head, [a for a, sign in body if sign]) for head, body in program if all(s or a not in assumed for a, s in body)
    ]
    while new := {head for head, body in rules if head not in model and model.issuperset(body)}:
        model |= new
    return model


def well_founded(program):
    """The alternating fixpoint: what is true, and what is not false."""
    true = set()
    while (more := least_model(program, possible := least_model(program, true))) != true:
        true = more
    return true, possible


def meaning(rules, mutexes):
    facts = {rule.head for rule in rules if rule.body == ("and",)}
    program, candidates = [], set()
    for label, head, body in (instance for rule in rules for instance in instances(rule)):
        candidates.add((label, head))
        program += [(("candidate", label, head), branch) for branch in branches(body, program, facts)]
    opposed = [(head, ("neg " + head[0], *head[1:]), []) for head in {head for _, head in candidates}]
    for left, right, given in (instance for mutex in mutexes for instance in instances(mutex)):
        opposed += [(left, right, branch) for branch in branches(given, program, facts) if left != right]
    labels = {}
    for label, head in candidates:
        labels.setdefault(head, []).append(label)
        program.append((("unrefuted", head), [(("candidate", label, head), True), (("refuted", label, head), False)]))
        program.append((head, [(("unrefuted", head), True), (("defeated", head), False)]))
    for mine, theirs, given in opposed + [(right, left, given) for left, right, given in opposed]:
        program.append((("defeated", mine), [(("unrefuted", mine), True), (("unrefuted", theirs), True), *given]))
        for label, rival in product(labels.get(mine, ()), labels.get(theirs, ())):
            atoms = ("candidate", label, mine), ("candidate", rival, theirs), ("overrides", rival, label)
            refutes = [*((atom, True) for atom in atoms), *given]
            program.append((("refuted", label, mine), refutes))
            lost = [((stage, side), False) for stage in ("unrefuted", "outdone") for side in (mine, theirs)]
            program.append((("deadlocked", mine), [*refutes, (("overrides", label, rival), True), *lost]))
        for label in labels.get(mine, ()):
            program.append(
                (("outdone", mine), [(("candidate", label, mine), True), (("unrefuted", theirs), True), *given])
            )
    true, possible = well_founded(program)
    fails = any(
        (FAILED, True) in body and all(a == FAILED or (a in possible if sign else a not in true) for a, sign in body)
        for _, body in program
    )
    conflicts = {head for head in labels if {("defeated", head), ("deadlocked", head)} & true}
    return Meaning(true & labels.keys(), (possible - true) & labels.keys(), conflicts, fails)
