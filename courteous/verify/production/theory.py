"""A system as formulas for Z3, about memories of any size.

Each function symbol becomes a relation, and each term with variables gets a variable of its own. With nothing but
relations and constants, `exists ... forall ...` formulas are decidable and have finite models. The axioms are true
of real terms, so what is unsatisfiable here cannot happen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import count, product
from typing import Any, NamedTuple

import z3

from courteous.compiler.program import Atom
from courteous.compiler.syntax.tree import Predicate, Term, Var
from courteous.compiler.terms import is_value, variables_in
from courteous.verify.production.formulas import (
    CONTROL,
    FIRED,
    INITIALLY,
    MADE,
    SAME,
    Connective,
    Formula,
    atoms_in,
    conjunction,
    exists,
    negation,
    quantifier_depth,
    subterms,
)
from courteous.verify.production.system import Production, System
from courteous.verify.solver import Budget, new_solver

State = Callable[[Predicate, tuple[Any, ...]], Any]  # whether an atom is in a memory


class FlatRule(NamedTuple):
    source: Production
    variables: tuple[Var, ...]  # the source's come first
    guard: Formula
    deleted: tuple[Atom, ...]
    added: tuple[Atom, ...]


class Step(NamedTuple):
    """One firing, of any rule."""

    formula: Any
    choice: Any  # the rule's number
    parameters: list[Any]  # the values of its variables
    after: State


def _has_arguments(term: Term) -> bool:
    return type(term) is tuple and len(term) > 1


def _name(term: Term) -> Term:
    return Var(repr(term)) if type(term) is tuple and not is_value(term) else term


def _flat(atom: Atom) -> Atom:
    return atom._replace(args=tuple(map(_name, atom.args)))


def _made(term: Any) -> Atom:
    return _flat(Atom(Predicate(term[0], len(term), False, MADE), (*term[1:], term)))


def _definitions(atoms: Iterable[Atom], bound: Sequence[Var], scope: frozenset[Var]) -> dict[Any, Atom]:
    """The variables that name the terms which `bound` completes, each with what it is."""
    used = {term: set(variables_in(term)) for term in subterms(atoms) if type(term) is tuple}
    return {_name(term): _made(term) for term, own in used.items() if own <= scope and not own.isdisjoint(bound)}


def flattened(formula: Formula, scope: frozenset[Var] = frozenset()) -> Formula:
    if isinstance(formula, Atom):
        return _flat(formula)
    if formula.operator == "forall":
        return negation(flattened(negation(formula), scope))
    scope = scope.union(formula.variables)
    parts = tuple(flattened(part, scope) for part in formula.parts)
    if formula.operator != "exists":
        return Connective(formula.operator, parts)
    named = _definitions(atoms_in(formula), formula.variables, scope)
    return exists((*formula.variables, *named), conjunction(*named.values(), *parts))


def _flat_rule(system: System, rule: Production) -> FlatRule:
    guard, scope = system.applicable(rule), frozenset(rule.variables)
    named = _definitions([*atoms_in(guard), *rule.added], rule.variables, scope)
    deleted = [atom for atom in rule.matched if atom not in rule.added]
    added = [
        atom for atom in rule.added if atom not in rule.matched or any(a.predicate == atom.predicate for a in deleted)
    ]
    guard = conjunction(*named.values(), flattened(guard, scope))
    return FlatRule(rule, (*rule.variables, *named), guard, tuple(map(_flat, deleted)), tuple(map(_flat, added)))


class Theory:
    """`formulas` are all else that will be asked about, for the sake of their constants and predicates."""

    def __init__(self, system: System, formulas: Iterable[Formula], budget: Budget) -> None:
        self.system, self.budget = system, budget
        self.context = z3.Context()
        self.sort = z3.DeclareSort("Term", self.context)
        self._numbers = count()
        self._relations: dict[Predicate, Any] = {}
        self._firsts: dict[tuple[Formula, int], Any] = {}
        self.rules = [_flat_rule(system, rule) for rule in system.rules]
        self.changing = {atom.predicate for rule in self.rules for atom in (*rule.deleted, *rule.added)}
        atoms = [*system.atoms, *(atom for formula in formulas for atom in atoms_in(formula))]
        stored = (atom.predicate._replace(role="") for atom in atoms if atom.predicate.role in ("", INITIALLY))
        self.predicates = list(dict.fromkeys(stored))
        terms = subterms(atoms)
        self.constants: dict[Any, Any] = {term: self.fresh() for term in terms if is_value(term)}
        self.makers = list(dict.fromkeys(_made(term).predicate for term in terms if _has_arguments(term)))
        self.size = z3.Function("size", self.sort, z3.IntSort(self.context))
        self.axioms = self._term_axioms()

    def fresh(self) -> Any:
        return z3.Const(f"t{next(self._numbers)}", self.sort)

    def flag(self) -> Any:
        return z3.Bool(f"b{next(self._numbers)}", self.context)

    def every(self, parts: Iterable[Any]) -> Any:
        return z3.And(*parts, self.context)

    def some(self, parts: Iterable[Any]) -> Any:
        return z3.Or(*parts, self.context)

    def same(self, left: Iterable[Any], right: Iterable[Any]) -> Any:
        return self.every(one == other for one, other in zip(left, right, strict=True))

    def for_all(self, arity: int, body: Callable[[tuple[Any, ...]], Any]) -> Any:
        args = tuple(self.fresh() for _ in range(arity))
        return z3.ForAll(args, body(args)) if args else body(args)

    def solver(self, *formulas: Any) -> Any:
        solver = new_solver(self.context, self.budget)
        solver.add(*self.axioms, *formulas)
        return solver

    def plain(self, predicate: Predicate) -> Predicate:
        """What no rule changes is as it was initially."""
        now = predicate._replace(role="")
        return now if predicate.role == INITIALLY and now not in self.changing else predicate

    def anywhere(self, predicate: Predicate, args: tuple[Any, ...]) -> Any:
        """The state of which nothing is known."""
        predicate = self.plain(predicate)
        if predicate not in self._relations:
            signature = [*[self.sort] * predicate.arity, z3.BoolSort(self.context)]
            self._relations[predicate] = z3.Function(f"r{len(self._relations)}", *signature)
        return self._relations[predicate](*args)

    def start(self, predicate: Predicate, args: tuple[Any, ...]) -> Any:
        """The state before any rule has fired."""
        if predicate.role == CONTROL:
            return z3.BoolVal(False, self.context)
        return self.anywhere(predicate._replace(role="") if predicate.role == INITIALLY else predicate, args)

    def first(self, assumed: Formula, depth: int = 0) -> Any:
        """That the start meets the assumptions, and lacks some symbols, as any finite memory does.

        There is one such symbol for each variable of the assumptions, or else `depth` of them.
        """
        if (assumed, depth) not in self._firsts:
            spare = [self.fresh() for _ in range(max(depth, quantifier_depth(assumed)))]

            def avoids(predicate: Predicate, args: tuple[Any, ...]) -> Any:
                return z3.Implies(self.start(predicate, args), self.every(a != s for a, s in product(args, spare)))

            parts = [self.encode(flattened(assumed), self.start)]
            if spare:
                parts += [self.for_all(p.arity, partial(avoids, p)) for p in self.predicates if p.arity]
                parts.append(z3.Distinct(*spare, *self.constants.values()))
            self._firsts[assumed, depth] = self.every(parts)
        return self._firsts[assumed, depth]

    def values(self, atom: Atom, binding: Mapping[Var, Any]) -> tuple[Any, ...]:
        return tuple([binding[term] if type(term) is Var else self.constants[term] for term in atom.args])

    def encode(self, formula: Formula, state: State, binding: Mapping[Var, Any] | None = None) -> Any:
        """The formula must be flat."""
        binding = binding or {}
        if isinstance(formula, Atom):
            args = self.values(formula, binding)
            there = args[0] == args[1] if formula.predicate == SAME else state(formula.predicate, args)
            return there if formula.positive else z3.Not(there)
        self.budget.spend()
        bound = {variable: self.fresh() for variable in formula.variables}
        parts = [self.encode(part, state, {**binding, **bound}) for part in formula.parts]
        match formula.operator:
            case "and":
                return self.every(parts)
            case "or":
                return self.some(parts)
            case "iff":
                return parts[0] == parts[1]
        return (z3.Exists if formula.operator == "exists" else z3.ForAll)([*bound.values()], parts[0])

    def step(self, before: State, rules: Sequence[FlatRule]) -> Step:
        choice = z3.Int(f"c{next(self._numbers)}", self.context)
        parameters = [self.fresh() for _ in range(max((len(rule.variables) for rule in rules), default=0))]
        guards = []
        effects: dict[Predicate, list[tuple[bool, Any, tuple[Any, ...]]]] = {}
        for number, rule in enumerate(rules):
            chosen, binding = choice == number, dict(zip(rule.variables, parameters, strict=False))
            guards.append(z3.And(chosen, self.encode(rule.guard, before, binding)))
            for adds, atoms in ((False, rule.deleted), (True, rule.added)):
                for atom in atoms:
                    effects.setdefault(atom.predicate, []).append((adds, chosen, self.values(atom, binding)))

        def after(predicate: Predicate, args: tuple[Any, ...]) -> Any:
            if predicate == FIRED.predicate:
                return z3.BoolVal(True, self.context)
            self.budget.spend()
            there = before(predicate, args)
            for adds, chosen, row in effects.get(predicate, ()):  # a rule's additions come after its deletions
                touched = z3.And(chosen, self.same(args, row))
                there = z3.Or(there, touched) if adds else z3.And(there, z3.Not(touched))
            return there

        return Step(self.some(guards), choice, parameters, after)

    def _term_axioms(self) -> list[Any]:
        """Terms that are written differently differ, and none contains itself."""
        axioms = [z3.Distinct(*self.constants.values())] if len(self.constants) > 1 else []
        if not self.makers:
            return axioms
        size_of: Callable[[Any], int] = cache(lambda t: 1 + sum(map(size_of, t[1:])) if type(t) is tuple else 1)
        axioms.append(self.for_all(1, lambda args: self.size(args[0]) >= 1))
        for term, constant in self.constants.items():
            axioms.append(self.size(constant) == size_of(term))
            if _has_arguments(term):
                axioms.append(self.encode(_made(term), self.anywhere))
        for maker in self.makers:
            one, twin = (tuple(self.fresh() for _ in range(maker.arity)) for _ in range(2))
            made = self.anywhere(maker, one)
            axioms.append(z3.ForAll(one, z3.Implies(made, self.size(one[-1]) == sum(map(self.size, one[:-1])) + 1)))
            alike = self.same(one[:-1], twin[:-1]) == (one[-1] == twin[-1])
            axioms.append(z3.ForAll([*one, *twin], z3.Implies(z3.And(made, self.anywhere(maker, twin)), alike)))
            for other in self.makers[: self.makers.index(maker)]:
                args = [self.fresh() for _ in range(other.arity - 1)]
                axioms.append(z3.ForAll([*one, *args], z3.Not(z3.And(made, self.anywhere(other, (*args, one[-1]))))))
        return axioms
