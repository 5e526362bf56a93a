"""Finds an inductive invariant that rules a goal out, for memories of any size.

This is property-directed reachability with universal clauses. A cube is a conjunction of literals, which some objects
may satisfy. A lemma at level N says that no objects satisfy its cube after N firings or fewer. Whatever comes of the
search, it counts only once `certify` has checked it afresh.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice, product
from typing import Any

import z3

from courteous.compiler.program import Atom
from courteous.compiler.syntax.tree import Var
from courteous.compiler.terms import Binding
from courteous.verify.production.formulas import (
    FIRED,
    SAME,
    Connective,
    Formula,
    atoms_in,
    closed,
    conjunction,
    filled,
    negation,
    renamed,
    standardized,
    variables_of,
    with_role,
    write_atom,
)
from courteous.verify.production.theory import State, Theory, flattened
from courteous.verify.solver import UndecidedError, satisfiable

_MOST_INSTANCES = 500

Cube = tuple[Atom, ...]


class ReachableError(Exception):
    """No universal invariant rules the goal out. It may well be reached in `length` firings, and is not sooner."""

    def __init__(self, length: int) -> None:
        self.length = length


def never(cube: Cube) -> Formula:
    return negation(closed(conjunction(*cube)))


def write_lemma(cube: Cube) -> str:
    ordered = sorted(cube, key=lambda atom: (atom.predicate == SAME, not atom.positive, atom.predicate))
    return f"never {' and '.join(map(write_atom, standardized(ordered)))}"


def find_invariant(theory: Theory, assumed: Formula, goal: Formula) -> list[Cube]:
    """The cubes that no reachable memory satisfies."""
    at_start, goal = theory.first(assumed), flattened(goal)
    cubes = _without_redundancy(theory, _Search(theory, at_start, goal).run())
    if not certify(theory, at_start, goal, cubes):
        raise UndecidedError
    return cubes


def _without_redundancy(theory: Theory, cubes: list[Cube]) -> list[Cube]:
    switches = {cube: theory.flag() for cube in cubes}
    denials = {cube: theory.encode(never(cube), theory.anywhere) for cube in cubes}
    solver = theory.solver(*(switches[cube] == denials[cube] for cube in cubes))
    for cube in sorted(cubes, key=len, reverse=True):
        own = switches.pop(cube)
        if satisfiable(solver, theory.budget, z3.Not(own), *switches.values()):
            switches[cube] = own
    return list(switches)


def _opened(formula: Formula, variables: list[Var]) -> Formula:
    """Without the `exists` that are under no other quantifier. Their variables, renamed apart, join `variables`."""
    if isinstance(formula, Atom) or formula.operator in ("forall", "iff"):
        return formula
    if formula.operator != "exists":
        return Connective(formula.operator, tuple(_opened(part, variables) for part in formula.parts))
    names = {variable: Var(f"#{len(variables) + n}") for n, variable in enumerate(formula.variables)}
    variables += names.values()
    return _opened(renamed(formula.parts[0], names), variables)


def certify(theory: Theory, at_start: Any, goal: Formula, cubes: Iterable[Cube]) -> bool:
    """Whether the invariant holds at the start, survives every firing and excludes the goal."""
    invariant = conjunction(*map(never, cubes))
    before, step = theory.encode(invariant, theory.anywhere), theory.step(theory.anywhere, theory.rules)
    breaches = (
        [at_start, theory.encode(negation(invariant), theory.start)],
        [before, step.formula, theory.encode(negation(invariant), step.after)],
        [before, theory.encode(goal, theory.anywhere)],
    )
    return not any(satisfiable(theory.solver(*breach), theory.budget) for breach in breaches)


class _Search:
    def __init__(self, theory: Theory, at_start: Any, goal: Formula) -> None:
        variables: list[Var] = []
        self.theory, self.goal = theory, _opened(goal, variables)
        self.culprits = {variable: theory.fresh() for variable in variables}
        self.step = theory.step(theory.anywhere, theory.rules)
        self.first_step = theory.step(theory.start, theory.rules)
        self.starts = theory.solver(at_start)
        self.first_steps = theory.solver(at_start, self.first_step.formula)
        self.steps = theory.solver(self.step.formula)
        self.goals = theory.solver(theory.encode(self.goal, theory.anywhere, self.culprits))
        if satisfiable(self.starts, theory.budget, theory.encode(goal, theory.start)):
            raise ReachableError(0)
        self.found: Any = None
        self.switches = [theory.flag(), theory.flag()]  # turn on the lemmas of each level
        self.lemmas: dict[Cube, int] = {}
        self.objects: dict[Var, Any] = {}
        self._literals: dict[tuple[Atom, State], Any] = {}
        self._denials: dict[Cube, Any] = {}

    def run(self) -> list[Cube]:
        while True:
            top = len(self.switches) - 1
            while satisfiable(self.goals, self.theory.budget, self.switches[top]):
                model = _Model(self.theory, self.goals.model(), self.theory.anywhere)
                binding: Binding = dict(zip(self.culprits, model.include(self.culprits.values()), strict=True))
                model.include(self.goals.model().get_universe(self.theory.sort) or ())
                self._block(model.cube(model.reasons(self.goal, binding)[1]), top)
            self.switches.append(self.theory.flag())
            for level in range(1, top + 1):
                for cube in [cube for cube, known in self.lemmas.items() if known == level]:
                    if self._unreachable_part(cube, level + 1) is not None:
                        self._learn(cube, level + 1)
                if level not in self.lemmas.values():
                    return [cube for cube, known in self.lemmas.items() if known > level]

    def _block(self, goal: Cube, top: int) -> None:
        pending = [goal]
        while pending:
            cube, level = pending[-1], top + 1 - len(pending)
            if not level or self._core(self.starts, cube, self.theory.start) is None:
                raise ReachableError(top)
            smaller = self._unreachable_part(cube, level)
            if smaller is None:
                pending.append(self._predecessor(cube, level))
                continue
            for literal in smaller:
                if literal in smaller:
                    fewer = self._unreachable_part(tuple(other for other in smaller if other != literal), level)
                    smaller = smaller if fewer is None else fewer
            self._learn(self._without_constants(smaller, level), level)
            pending.pop()

    def _without_constants(self, cube: Cube, level: int) -> Cube:
        """A model may have used a constant where any object would do."""
        for constant in dict.fromkeys(term for literal in cube for term in literal.args if type(term) is not Var):
            variable = Var(f"#{constant!r}")
            wider = tuple(a._replace(args=tuple(variable if t == constant else t for t in a.args)) for a in cube)
            cube = self._unreachable_part(wider, level) or cube
        return cube

    def _learn(self, cube: Cube, level: int) -> None:
        for weaker in [other for other, known in self.lemmas.items() if known <= level and {*cube} <= {*other}]:
            del self.lemmas[weaker]
        self.lemmas[cube] = level
        for solver in (self.steps, self.goals):
            solver.add(z3.Implies(self.switches[level], self._denial(cube)))

    def _denial(self, cube: Cube) -> Any:
        if cube not in self._denials:
            self._denials[cube] = self.theory.encode(never(cube), self.theory.anywhere)
        return self._denials[cube]

    def _unreachable_part(self, cube: Cube, level: int) -> Cube | None:
        """Those of the cube's literals that keep it from holding within `level` firings, if it cannot."""
        at_start = self._core(self.starts, cube, self.theory.start)
        if at_start is None:
            return None
        if level == 1:
            later = self._core(self.first_steps, cube, self.first_step.after)
        else:
            self.steps.push()
            self.steps.add(self._denial(cube))
            later = self._core(self.steps, cube, self.step.after, *self.switches[level - 1 :])
            self.steps.pop()
        return None if later is None else tuple(literal for literal in cube if literal in at_start | later)

    def _core(self, solver: Any, cube: Cube, state: State, *switches: Any) -> set[Atom] | None:
        """None if the cube can hold, and then `found` is a model."""
        literals = {literal: self._literal(literal, state) for literal in cube}
        if satisfiable(solver, self.theory.budget, *switches, *literals.values()):
            self.found = solver.model()
            return None
        needed = {formula.get_id() for formula in solver.unsat_core()}
        return {literal for literal, formula in literals.items() if formula.get_id() in needed}

    def _literal(self, literal: Atom, state: State) -> Any:
        if (literal, state) not in self._literals:
            for variable in set(variables_of([literal])) - self.objects.keys():
                self.objects[variable] = self.theory.fresh()
            self._literals[literal, state] = self.theory.encode(literal, state, self.objects)
        return self._literals[literal, state]

    def _predecessor(self, cube: Cube, level: int) -> Cube:
        """What, in the model just found, lets the rule fire and leaves the cube true."""
        step, state = (self.first_step, self.theory.start) if level == 1 else (self.step, self.theory.anywhere)
        rule = self.theory.rules[self.found.eval(step.choice, True).as_long()]
        model = _Model(self.theory, self.found, state)
        own = variables_of(cube)
        names: Binding = dict(zip(own, model.include(self.objects[variable] for variable in own), strict=True))
        binding: Binding = dict(zip(rule.variables, model.include(step.parameters[: len(rule.variables)]), strict=True))
        touched = {filled(atom, binding)[:2] for atom in (*rule.deleted, *rule.added, FIRED)}
        kept = [atom for atom in (filled(literal, names) for literal in cube) if atom[:2] not in touched]
        return model.cube([*model.reasons(rule.guard, binding)[1], *kept])


class _Model:
    """Some elements of a model, each named by its constant or else by a variable."""

    def __init__(self, theory: Theory, model: Any, state: State) -> None:
        self.theory, self.model, self.state = theory, model, state
        self.elements = {term: model.eval(constant, True) for term, constant in theory.constants.items()}
        self.names = {element.get_id(): term for term, element in self.elements.items()}
        self._truths: dict[Atom, bool] = {}

    def include(self, values: Iterable[Any]) -> list[Any]:
        """Their names."""
        elements = [self.model.eval(value, True) for value in values]
        for element in elements:
            if element.get_id() not in self.names:
                name = self.names[element.get_id()] = Var(f"X{len(self.elements) - len(self.theory.constants)}")
                self.elements[name] = element
        return [self.names[element.get_id()] for element in elements]

    def cube(self, literals: Iterable[Atom]) -> Cube:
        plain = (literal._replace(predicate=self.theory.plain(literal.predicate)) for literal in literals)
        kept = tuple(dict.fromkeys(literal for literal in plain if literal.predicate != SAME))
        variables = variables_of(kept)
        pairs = (*combinations(variables, 2), *product(variables, self.theory.constants))
        return (*(Atom(SAME, pair, False) for pair in pairs), *kept)

    def reasons(self, formula: Formula, binding: Binding) -> tuple[bool, list[Atom]]:
        """Whether it holds among these elements, and the literals that settle that."""
        if isinstance(formula, Atom):
            atom = filled(formula, binding)._replace(positive=True)
            there = self._holds(atom)
            return there == formula.positive, [atom._replace(positive=there)]
        if formula.operator == "iff":
            (left, first), (right, second) = (self.reasons(part, binding) for part in formula.parts)
            return left == right, first + second
        decisive = formula.operator in ("or", "exists")
        gathered: list[Atom] = []
        for extended in self._extensions(formula, binding):
            for part in formula.parts:
                value, literals = self.reasons(part, extended)
                if value == decisive:
                    return value, literals
                gathered += literals
        return not decisive, gathered

    def _extensions(self, formula: Connective, binding: Binding) -> Iterator[Binding]:
        """Where there are too many, only those suggested by the atoms that have come up. That weakens the cube."""
        starts: list[Binding] = [{}]
        if len(self.elements) ** len(formula.variables) > _MOST_INSTANCES:
            seen = [with_role(atom, "") for atom in self._truths]
            alike = ((a, b) for a in atoms_in(formula) for b in seen if with_role(a, "").predicate == b.predicate)
            pairs = (dict[Any, Any](zip(a.args, b.args, strict=True)) for a, b in alike)
            starts = [
                {variable: pair[variable] for variable in formula.variables if variable in pair} for pair in pairs
            ]
        for start in starts:
            rest = [variable for variable in formula.variables if variable not in start]
            for values in islice(product(self.elements, repeat=len(rest)), _MOST_INSTANCES):
                self.theory.budget.spend()
                yield binding | start | dict(zip(rest, values, strict=True))

    def _holds(self, atom: Atom) -> bool:
        if atom.predicate == SAME:
            return atom.args[0] == atom.args[1]
        if atom not in self._truths:
            there = self.state(atom.predicate, tuple(self.elements[name] for name in atom.args))
            self._truths[atom] = z3.is_true(self.model.eval(there, True))
        return self._truths[atom]
