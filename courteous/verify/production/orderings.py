"""Finds a well-founded ordering of memories that every firing descends.

An ordering is a list of measures, compared first to last. A measure is a weighted sum of features, such as the
number of `p` atoms. Z3 proposes weights that suit the firings seen so far, then looks for one that they do not suit.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import z3

from courteous.compiler.program import Atom, general
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.compiler.terms import is_value
from courteous.verify.production.formulas import HALTED, conjunction, standardized, variables_of, write_atom
from courteous.verify.production.theory import FlatRule, State, Theory
from courteous.verify.solver import UndecidedError, new_solver, satisfiable

_MOST_SAMPLES = 60  # of one rule; sizes have no bound, so there might be no end to them


class Feature(NamedTuple):
    """The number of ways to meet some conditions, or the total size of the values. Each has all the variables."""

    conditions: tuple[Atom, ...]
    sized: bool = False

    def __str__(self) -> str:
        listed = ", ".join(map(write_atom, self.conditions))
        return f"the {'size' if self.sized else 'number'} of {f'({listed})' if self.conditions[1:] else listed}"


Weights = Mapping[Feature, int]


def find_ordering(theory: Theory, rules: Sequence[FlatRule]) -> list[str] | None:
    """A line for each measure. A rule that halts fires at most once, and needs none."""
    search = _Search(theory, [rule for rule in rules if HALTED not in rule.added])
    lines = []
    while search.left:
        weights = search.measure()
        if weights is None:
            return None
        lowering = [effect for effect in search.left if effect.exceeding(weights, -1) is None]
        search.left = [effect for effect in search.left if effect not in lowering]
        lines.append(_describe(weights, [show(effect.rule.source.name) for effect in lowering], bool(search.left)))
    return lines


def _describe(weights: Weights, names: list[str], more: bool) -> str:
    rising = all(weight < 0 for weight in weights.values())
    signed = [(-weight if rising else weight, feature) for feature, weight in weights.items()]
    terms = (f"{'+-'[w < 0]} {f'{abs(w)} * ' * (abs(w) > 1)}{f}" for w, f in sorted(signed, key=lambda p: p[0] < 0))
    measure = " ".join(terms).removeprefix("+ ")
    others = f", and no rule below {'lowers' if rising else 'raises'} it" * more
    limit = " toward a limit" * rising
    return f"each firing of {', '.join(names)} {'raises' if rising else 'lowers'} {measure}{limit}{others}"


def _features(theory: Theory, rules: Sequence[FlatRule]) -> list[Feature]:
    found = []
    for rule in rules:
        for atom in (*rule.deleted, *rule.added):
            found += [Feature(standardized([general(atom.predicate)])), Feature(standardized([atom]))]
            found += [Feature(standardized([general(atom.predicate)]), sized=True)] * bool(theory.makers and atom.args)
        plain = [c for c in rule.source.conditions if all(type(a) is Var or is_value(a) for a in c.args)]
        for names in dict.fromkeys(frozenset(variables_of([atom])) for atom in plain if atom.positive or not atom.args):
            found.append(Feature(standardized([atom for atom in plain if {*variables_of([atom])} == names])))
    return list(dict.fromkeys(found))


class _Effect:
    """What a firing of one rule does to each feature."""

    def __init__(self, theory: Theory, rule: FlatRule, features: Sequence[Feature]) -> None:
        self.theory, self.rule = theory, rule
        self.active, self.strict = theory.flag(), theory.flag()
        self.samples = 0
        step = theory.step(theory.anywhere, [rule])
        self.solver = theory.solver(step.formula)
        binding = dict(zip(rule.variables, step.parameters, strict=True))
        rows = [(atom.predicate, theory.values(atom, binding)) for atom in (*rule.deleted, *rule.added)]
        touched = {predicate for predicate, _ in rows}
        concerned = (f for f in features if any(atom.predicate in touched for atom in f.conditions))
        self.changes = {feature: self._change(feature, rows, step.after) for feature in concerned}

    def _change(self, feature: Feature, rows: Sequence[tuple[Predicate, tuple[Any, ...]]], after: State) -> Any:
        """Only the values in an atom that the rule touches can come to meet the conditions, or cease to."""
        theory, variables = self.theory, variables_of(feature.conditions)
        parts, earlier = [], list[Any]()
        for atom, (predicate, row) in product(feature.conditions, rows):
            if atom.predicate == predicate:
                binding = {variable: row[atom.args.index(variable)] for variable in variables}
                was, now = (
                    theory.encode(conjunction(*feature.conditions), s, binding) for s in (theory.anywhere, after)
                )
                repeated = theory.some(theory.same(binding.values(), other) for other in earlier)
                size = sum(map(theory.size, binding.values())) if feature.sized else 1
                parts.append(z3.If(z3.Or(repeated, was == now), 0, z3.If(now, size, -size)))
                earlier.append(binding.values())
        return z3.Sum(parts)

    def exceeding(self, weights: Weights, most: int) -> Weights | None:
        """The changes in some firing that alters the measure by more than `most`."""
        parts = [weight * self.changes[feature] for feature, weight in weights.items() if feature in self.changes]
        if not parts and most >= 0:
            return None
        if not satisfiable(self.solver, self.theory.budget, *([z3.Sum(parts) > most] if parts else [])):
            return None
        model = self.solver.model()
        return {feature: model.eval(change, True).as_long() for feature, change in self.changes.items()}


class _Search:
    def __init__(self, theory: Theory, rules: Sequence[FlatRule]) -> None:
        self.theory = theory
        features = _features(theory, rules)
        effects = (_Effect(theory, rule, features) for rule in rules)
        self.left = [effect for effect in effects if effect.exceeding({}, -1) is not None]  # the others never apply
        self.weights = {feature: z3.Int(f"w{number}", theory.context) for number, feature in enumerate(features)}
        self.solver = new_solver(theory.context, theory.budget)
        self.single, self.unsigned = theory.flag(), theory.flag()
        for feature, weight in self.weights.items():
            self.solver.add(weight >= 0 if feature.sized else z3.Implies(self.unsigned, weight >= 0))
            self.solver.add(z3.Implies(self.single, z3.And(weight >= -1, weight <= 1)))
        if features:
            self.solver.add(z3.Implies(self.single, z3.AtMost(*(weight != 0 for weight in self.weights.values()), 1)))
        for effect in self.left:
            self._sample(effect, effect.exceeding({}, -1) or {})

    def measure(self) -> Weights | None:
        """One that no rule left raises and some rule lowers, the simplest first."""
        given = [effect.active for effect in self.left]
        # A count can rise only so far, unless there are ever more terms to make atoms of.
        given += [self.unsigned] * any(effect.rule.source.builds_terms for effect in self.left)
        strict = [effect.strict for effect in self.left]
        some = self.theory.some(strict)
        return (
            self._fit(*given, self.single, *strict) or self._fit(*given, self.single, some) or self._thin(*given, some)
        )

    def _thin(self, *given: Any) -> Weights | None:
        """Weights with no more features than they need."""
        best = self._fit(*given)
        for feature in list(best or ()):
            if best and feature in best:
                unused = [
                    weight == 0 for other, weight in self.weights.items() if other == feature or other not in best
                ]
                best = self._fit(*given, *unused) or best
        return best

    def _fit(self, *given: Any) -> Weights | None:
        while satisfiable(self.solver, self.theory.budget, *given):
            model = self.solver.model()
            values = {feature: model.eval(weight, True).as_long() for feature, weight in self.weights.items()}
            weights = {feature: value for feature, value in values.items() if value}
            misfits = [(e, e.exceeding(weights, -z3.is_true(model.eval(e.strict, True)))) for e in self.left]
            if all(changes is None for _, changes in misfits):
                return weights
            for effect, changes in misfits:
                if changes is not None:
                    self._sample(effect, changes)
        return None

    def _sample(self, effect: _Effect, changes: Weights) -> None:
        effect.samples += 1
        if effect.samples > _MOST_SAMPLES:
            raise UndecidedError
        total = sum((change * self.weights[f] for f, change in changes.items()), z3.IntVal(0, self.theory.context))
        self.solver.add(z3.Implies(effect.active, total <= 0), z3.Implies(effect.strict, total < 0))
