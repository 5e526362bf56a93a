"""An ordinary program as a quantifier-free formula about its input.

An atom is read in one of two ways. `pick` asks that it hold, and names the rows that it needs with new unknowns.
`rows` lists the instances that follow from the input rows at hand, so that they can all be denied. Negation turns
each into the other.

With a `size`, the input is that many unknown rows a table, and the formula is exact. Without one, the input is
anything, and the rows at hand are those that an earlier encoding picked. Every counterexample, of any size, then
satisfies the formula, so that an unsatisfiable one is a proof. Once an encoding picks no new row, the converse holds
too, recursion and sums aside: the picked rows are a counterexample.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from courteous.compiler.analysis.inference import Kinds
from courteous.compiler.analysis.strata import strata
from courteous.compiler.program import Atom, Each, Program
from courteous.compiler.runtime.relations import Index, index_by
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import LIST, SET
from courteous.compiler.syntax.tree import Predicate
from courteous.verify.policies.aggregates import Groups
from courteous.verify.policies.clauses import Instance, Pattern, Plan
from courteous.verify.policies.domain import NUMBER, Domain, Scalar, Symbolic, has_sort, is_constant
from courteous.verify.policies.operations import is_member
from courteous.verify.solver import Budget
from courteous.verify.terms import Bool, both, cases_of, every, implies, negate, one_of, some, unknown

Pool = dict[Predicate, dict[tuple[Symbolic, ...], Bool]]  # each input's rows, and whether each is there
Keys = Mapping[Predicate, Sequence[tuple[int, ...]]]
_UNFOLDINGS = 2  # of a recursion, in a proof


class Fuel(NamedTuple):
    """How much further a recursion is followed. If `hopeful`, undefined atoms count as true."""

    hopeful: bool
    negations: int
    depth: int


class Layout:
    """What every encoding of a program needs to know of it."""

    def __init__(self, program: Program, keys: Keys) -> None:
        self.program = program
        self.keys = keys
        self.kinds = Kinds(program)
        self.strata = {predicate: stratum for stratum in strata(program) for predicate in stratum.predicates}
        self.recursive = any(stratum.recursive for stratum in self.strata.values())
        self.has_sums = any(clause.reduce in ("sum", "avg") for clause in program.clauses)
        self._plans: dict[Hashable, list[Plan]] = {}

    def plans(self, predicate: Predicate, pattern: Pattern) -> list[Plan]:
        known = tuple([value is not None for value in pattern])
        if (predicate, known) not in self._plans:
            clauses = self.program.definitions[predicate]
            self._plans[predicate, known] = [Plan(clause, known, self.program.facts.keys()) for clause in clauses]
        return self._plans[predicate, known]

    def reduces(self, predicate: Predicate) -> bool:
        return predicate in self.strata and bool(self.program.definitions[predicate][0].reduce)


class Encoder:
    def __init__(
        self, layout: Layout, budget: Budget, size: int | None = None, pool: Pool | None = None, rough: bool = False
    ) -> None:
        self.rough = rough  # of a sum, only what follows from the signs of its values is kept
        self.layout = layout
        self.program = layout.program
        self.budget = budget
        self.bounded = size is not None
        self.depth = _UNFOLDINGS if size is None else size + 2
        self.domain = Domain(self.program)
        self.groups = Groups(self)
        self.pool: Pool = (pool or {}) if size is None else {p: self._blank(p, size) for p in self.program.inputs}
        self.picked: Pool = {predicate: dict(rows) for predicate, rows in self.pool.items()}
        self.complete = True  # False if a bounded search has left cases out
        self._rows: dict[Hashable, list[Instance]] = {}
        self._picks: dict[Hashable, Instance | None] = {}
        self._indexes: dict[Hashable, Index] = {}

    def fuel(self, hopeful: bool = False) -> Fuel:
        return Fuel(hopeful and self.bounded, 2 * self.depth, self.depth)

    def fresh(self, predicate: Predicate, column: int, scope: Hashable) -> Scalar:
        return self.domain.fresh((scope, predicate, column), self.layout.kinds[predicate][column].sorts)

    def _blank(self, predicate: Predicate, size: int) -> dict[tuple[Symbolic, ...], Bool]:
        rows = [tuple(self.fresh(predicate, c, number) for c in range(predicate.arity)) for number in range(size)]
        found: dict[tuple[Symbolic, ...], Bool] = {row: unknown((predicate, row), "Bool") for row in rows}
        there = list(found.values())
        self.domain.state(every(map(implies, there[1:], there)))  # the order of rows does not matter
        return found

    def take_up_picked(self) -> None:
        """Put the rows picked so far at hand, for what is encoded from now on."""
        self.pool = {predicate: dict(rows) for predicate, rows in self.picked.items()}
        self._rows.clear()

    def holds(self, predicate: Predicate, pattern: Pattern, fuel: Fuel) -> Bool:
        return some([guard for guard, _ in self.rows(predicate, pattern, fuel)])

    def rows(self, predicate: Predicate, pattern: Pattern, fuel: Fuel) -> list[Instance]:
        key = (predicate, pattern, fuel)
        if key not in self._rows:
            if self.layout.reduces(predicate):
                found = self._matching(self.groups.rows(predicate, pattern), pattern)
            elif predicate in self.layout.strata:
                found = self._derive(predicate, pattern, fuel, None)
            else:
                found = self._matching(self._stored(predicate, pattern), pattern)
            self._rows[key] = _merged(found)
        return self._rows[key]

    def pick(self, predicate: Predicate, pattern: Pattern, fuel: Fuel, scope: Hashable) -> Instance | None:
        """Picks in one `scope` share their unknowns, so they must be alternatives. None if there can be no row."""
        if None not in pattern:
            scope = (predicate, pattern)
        key = (predicate, pattern, fuel, scope)
        if key not in self._picks:
            stratum = self.layout.strata.get(predicate)
            if self.layout.reduces(predicate):
                found = self._matching(self.groups.pick(predicate, pattern, scope), pattern)
            elif stratum and not (self.bounded and stratum.recursive):
                found = _merged(self._derive(predicate, pattern, fuel, scope))
            elif predicate in self.program.inputs and not self.bounded:
                found = self._matching([self._new_row(predicate, pattern, scope)], pattern)
            else:
                found = self.rows(predicate, pattern, fuel)
            self._picks[key] = self._one_of(predicate, found, scope) if found else None
        return self._picks[key]

    def _one_of(self, predicate: Predicate, found: list[Instance], scope: Hashable) -> Instance:
        columns = zip(*(row for _, row in found), strict=True)
        row = tuple(self._among(predicate, column, set(values), scope) for column, values in enumerate(columns))
        return some([both(guard, self.domain.same_row(row, other)) for guard, other in found]), row

    def _among(self, predicate: Predicate, column: int, values: set[Symbolic], scope: Hashable) -> Symbolic:
        """A value that can be any of these. Where they are a few numbers, it can be no other."""
        if len(values) == 1:
            return values.pop()
        if all(type(value) is Scalar and value.tag == NUMBER and cases_of(value.value) for value in values):
            options = {option for value in values for option in cases_of(value.value)}
            return Scalar(NUMBER, one_of((scope, predicate, column), options))
        return self.fresh(predicate, column, scope)

    def _new_row(self, predicate: Predicate, pattern: Pattern, scope: Hashable) -> Instance:
        """Constants give way to unknowns, so that one row serves all the rules that differ only in them."""
        keys = self.layout.keys.get(predicate, ())
        key = next((key for key in keys if all(pattern[column] is not None for column in key)), None)
        row = [
            self.fresh(predicate, column, scope)
            if value is None or (is_constant(value) and column not in (key or ()))
            else value
            for column, value in enumerate(pattern)
        ]
        if keys:  # the key's values name the row, wherever it is picked
            key = keys[0] if key is None else key
            named = ("key", key, *(row[column] for column in key))
            row = [value if c in key else self.fresh(predicate, c, named) for c, value in enumerate(row)]
        fits = map(has_sort, row, (kind.sorts for kind in self.program.inputs[predicate]))
        there = both(unknown((predicate, tuple(row)), "Bool"), *fits)
        self.picked.setdefault(predicate, {})[tuple(row)] = there
        return there, tuple(row)

    def _stored(self, predicate: Predicate, pattern: Pattern) -> Iterable[Instance]:
        if predicate not in self.program.facts:
            return [(there, row) for row, there in self.pool.get(predicate, {}).items()]
        columns = tuple(column for column, value in enumerate(pattern) if value is not None and is_constant(value))
        if (predicate, columns) not in self._indexes:
            rows = [tuple(map(self.domain.lift, row)) for row in self.program.facts[predicate].rows]
            self._indexes[predicate, columns] = index_by(rows, *columns) if columns else {(): rows}
        values = tuple(pattern[column] for column in columns)
        return [
            (True, row) for row in self._indexes[predicate, columns].get(values[0] if len(values) == 1 else values, ())
        ]

    def _matching(self, found: Iterable[Instance], pattern: Pattern) -> list[Instance]:
        known = [(column, value) for column, value in enumerate(pattern) if value is not None]
        matched: list[Instance] = []
        for guard, row in found:
            guard = both(guard, *[self.domain.equal(value, row[column]) for column, value in known])
            if guard is not False:
                matched.append((guard, tuple([a if b is None else b for a, b in zip(row, pattern, strict=True)])))
        return matched

    def _derive(self, predicate: Predicate, pattern: Pattern, fuel: Fuel, scope: Hashable) -> list[Instance]:
        """With a scope the clauses pick, and without one they list."""

        def read(step: Atom | Each, number: int, wanted: Pattern) -> Sequence[Instance]:
            self.budget.spend()
            inner = None if scope is None else (scope, getattr(step, "predicate", None), number)
            if isinstance(step, Each):
                return self._members(wanted, inner)
            left = self._fuel_for(predicate, step, fuel)
            if not step.positive:
                return [(self._absent(step.predicate, wanted, left, scope is not None), ())]
            if left.depth < 0:
                anything = [self.fresh(step.predicate, column, inner) for column in range(len(wanted))]
                return [] if scope is None else self._matching([(True, tuple(anything))], wanted)
            if scope is None:
                return self.rows(step.predicate, wanted, left)
            picked = self.pick(step.predicate, wanted, left, inner)
            return [picked] if picked else []

        plans = self.layout.plans(predicate, pattern)
        return [instance for plan in plans for instance in plan.instances(self.domain, pattern, read)]

    def _fuel_for(self, caller: Predicate, atom: Atom, fuel: Fuel) -> Fuel:
        """A bounded encoding follows the alternating fixpoint: each negation restarts the positive recursion."""
        stratum = self.layout.strata.get(atom.predicate)
        hopeful = self.bounded and stratum is not None and stratum.three_valued and fuel.hopeful == atom.positive
        if stratum is not self.layout.strata[caller]:
            return self.fuel(hopeful)
        if atom.positive:
            return fuel._replace(depth=fuel.depth - 1)
        return Fuel(hopeful, fuel.negations - 1, self.depth if self.bounded else fuel.depth)

    def _absent(self, predicate: Predicate, row: Pattern, fuel: Fuel, picking: bool) -> Bool:
        if fuel.negations < 0:
            return not fuel.hopeful if self.bounded else picking
        if picking or self.bounded:
            return negate(self.holds(predicate, row, fuel))
        picked = self.pick(predicate, row, fuel, None)
        return negate(picked[0]) if picked else True

    def _members(self, pattern: Pattern, scope: Hashable) -> list[Instance]:
        item: Symbolic = pattern[0]
        collection: Symbolic = pattern[1]
        if type(collection) is not Scalar:
            items = collection[1:] if collection[0] in (LIST, SET) else ()
            return _merged(self._matching([(True, (each, collection)) for each in items], pattern))
        if item is None:
            self.complete &= scope is not None
            item = self.domain.fresh((scope, collection), Sort.ANY)
        return [(is_member(self.domain, item, collection), (item, collection))]


def _merged(found: Iterable[Instance]) -> list[Instance]:
    guards: dict[tuple[Symbolic, ...], list[Bool]] = {}
    for guard, row in found:
        guards.setdefault(row, []).append(guard)
    return [(some(alternatives), row) for row, alternatives in guards.items()]
