"""Runs a program on inputs that are partly unknown. Each row of the result comes with the condition for it to hold.

A world is one way of giving the missing answers. In each world, the rows whose conditions hold there are the
program's well-founded model.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from courteous.compiler.analysis.strata import Stratum
from courteous.compiler.program import Atom, Check, Clause, Each, Equal, Fails, Program, Step
from courteous.compiler.runtime.relations import Index, extend_index
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Call, Predicate, Var
from courteous.compiler.terms import Binding, substitute, variables_in
from courteous.dialog.unknowns import OpaqueError, Unknowns, unknowns_in
from courteous.verify.terms import Bool, both, either, every, negate, some

MAX_CASES = 500  # rows that one unknown value is tried against
MAX_WORK = 20_000  # steps that hold only in some worlds


class TooComplexError(Exception):
    """Too much depends on what is not yet known."""


class Relation(dict[Row, Bool]):
    """It does not change once it has been read."""

    def __init__(self, rows: Iterable[tuple[Row, Bool]] = (), known: bool = False) -> None:
        super().__init__(rows)
        self._known = known  # no row holds an unknown value
        self._indexes: dict[tuple[int, ...], tuple[Index, list[Row]]] = {}

    def near(self, pattern: Row) -> Sequence[Row]:
        """The rows that may match."""
        known = tuple(n for n, part in enumerate(pattern) if not (variables_in(part) or unknowns_in(part)))
        if not known or len(self) < 8:
            return list(self)
        if known not in self._indexes:
            vague = [] if self._known else [row for row in self if unknowns_in(row)]
            self._indexes[known] = extend_index({}, self.keys() - vague if vague else self, *known), vague
        index, vague = self._indexes[known]
        return [*index.get(tuple(pattern[n] for n in known) if known[1:] else pattern[known[0]], ()), *vague]


def certain(rows: Iterable[Row]) -> Relation:
    return Relation(dict.fromkeys(rows, True).items(), known=True)


Relations = dict[Predicate, Relation]
EMPTY = Relation()


class Doubt(NamedTuple):
    """Where `when` holds, rows of the predicate may be missing, and only knowing these values can say which."""

    predicate: Predicate
    when: Bool
    values: Row


class Worlds:
    """`true` has the rows that are true, and `possible` those that are not false."""

    def __init__(self, domain: Unknowns, true: Relations, possible: Relations) -> None:
        self.domain = domain
        self.true: Relations = dict(true)
        self.possible: Relations = dict(possible)
        self.doubts: list[Doubt] = []
        self._work = 0

    def run(self, program: Program, layers: Iterable[Stratum]) -> None:
        for layer in layers:
            self._solve(layer, [clause for p in layer.predicates for clause in program.definitions[p]])

    def _solve(self, layer: Stratum, clauses: list[Clause]) -> None:
        def least(positive: Relations, negative: Relations) -> Relations:
            def extend(found: Relations) -> Relations:
                return self._derive(clauses, positive | found if found else positive, negative)

            return self._fixpoint(extend) if layer.recursive else extend({})

        if layer.negative:
            true = self._fixpoint(lambda low: least(self.true, self.possible | least(self.possible, self.true | low)))
        else:
            true = least(self.true, self.possible)
        self.possible |= least(self.possible, self.true | true) if layer.three_valued else true
        self.true |= true

    def _fixpoint(self, step: Callable[[Relations], Relations]) -> Relations:
        """The limit, from no rows, of a step under which each world's rows only grow."""
        found: Relations = {}
        while True:
            following = step(found)
            pairs = (
                (when, found.get(p, EMPTY).get(row, False)) for p in following for row, when in following[p].items()
            )
            if not self.domain.can(some(both(now, negate(before)) for now, before in pairs if now is not before)):
                return found
            found = following

    def _derive(self, clauses: list[Clause], positive: Relations, negative: Relations) -> Relations:
        ways: dict[Predicate, dict[Row, list[Bool]]] = {}
        for clause in clauses:
            rows = ways.setdefault(clause.head.predicate, {})
            for row, when in self._reduce(clause) if clause.reduce else self._fire(clause, positive, negative):
                if when is not False:
                    rows.setdefault(row, []).append(when)
        return {p: Relation((row, some(each)) for row, each in rows.items()) for p, rows in ways.items()}

    def may_fire(self, clause: Clause, doubted: Collection[Predicate]) -> bool:
        """False only if the clause gives nothing, whatever rows the doubted predicates have."""
        steps = [step for step in clause.steps if not (isinstance(step, Atom) and step.predicate in doubted)]
        found = self._instances(steps, self.possible, self.true, stuck=(None,))
        return self.domain.can(some(when for _, when, _ in found))

    def _fire(self, clause: Clause, positive: Relations, negative: Relations) -> Iterator[tuple[Row, Bool]]:
        for binding, when, stuck in self._instances(clause.steps, positive, negative):
            if stuck:
                self.doubts.append(Doubt(clause.head.predicate, when, stuck))
            else:
                yield substitute(clause.head.args, binding), when

    def _instances(
        self, steps: Sequence[Step], positive: Relations, negative: Relations, stuck: Row = ()
    ) -> Iterator[tuple[Binding, Bool, Row]]:
        """Each way through the steps, when it is taken, and the values that any opaque steps on it were stuck on."""
        pending: list[tuple[int, Binding, Bool, Row]] = [(0, {}, True, stuck)]
        while pending:
            done, binding, when, stuck = pending.pop()
            self._spend(when is not True or bool(unknowns_in(tuple(binding.values()))))
            if done == len(steps):
                yield binding, when, stuck
            elif stuck and self._is_scan(steps[done], binding, positive):
                pending.append((done + 1, binding, when, stuck))
            else:
                try:
                    outcomes = self._step(steps[done], binding, positive, negative)
                except OpaqueError as error:  # the other conditions may yet rule the instance out
                    outcomes, stuck = [(binding, True)], stuck + error.args
                except KeyError:  # it needs a value from the opaque step
                    if not stuck:
                        raise
                    outcomes = [(binding, True)]
                for extended, holds in outcomes:
                    if holds is not False:
                        pending.append((done + 1, extended, both(when, holds), stuck))

    def _is_scan(self, step: Step, binding: Binding, positive: Relations) -> bool:
        """After an opaque step, a large table may have nothing to be looked up by."""
        if not (isinstance(step, Atom) and step.positive):
            return False
        return len(positive.get(step.predicate, EMPTY).near(substitute(step.args, binding))) > MAX_CASES

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise TooComplexError

    def _step(
        self, step: Step, binding: Binding, positive: Relations, negative: Relations
    ) -> list[tuple[Binding, Bool]]:
        match step:
            case Atom(predicate, args, True):
                return self._rows(positive.get(predicate, EMPTY), substitute(args, binding), binding)
            case Atom(predicate, args, False):
                found = self._rows(negative.get(predicate, EMPTY), self.domain.compute(args, binding)[0], binding)
                return [(binding, negate(some(holds for _, holds in found)))]
            case Check(name, args, sign, lenient):
                if BUILTINS[name].generates:
                    (value, items), fine = self._pair(args[0], Call(name, args[1:]), binding)
                    holds = some(self.domain.same(value, item) for item in items or ())
                else:
                    holds, fine = self.domain.compute(Call(name, args), binding)
                passes = fine and both(fine, holds if sign else negate(holds))
                return [(binding, either(passes, negate(fine)) if lenient else passes)]
            case Equal((pattern, term)):
                value, fine = self.domain.compute(term, binding)
                return [self._match(pattern, value, binding, fine)] if fine else []
            case Each(name, args):
                items, fine = self.domain.compute(Call(name, args[1:]), binding)
                return [self._match(args[0], item, binding, fine) for item in items or ()]
            case Fails(args):
                return [(binding, negate(self.domain.compute(args, binding)[1]))]
        raise TypeError(step)

    def _pair(self, first: Any, second: Any, binding: Binding) -> tuple[Row, Bool]:
        values, fine = self.domain.compute((first, second), binding)
        return values or (None, None), fine

    def _rows(self, relation: Relation, pattern: Row, binding: Binding) -> list[tuple[Binding, Bool]]:
        rows = relation.near(pattern)
        if len(rows) > MAX_CASES and unknowns_in(pattern):
            raise OpaqueError(*pattern)
        return [self._match(pattern, row, binding, relation[row]) for row in rows]

    def _match(self, pattern: Any, value: Any, binding: Binding, when: Bool) -> tuple[Binding, Bool]:
        found, pending, equations = dict(binding), [(pattern, value)], []
        while pending:
            left, right = pending.pop()
            if type(left) is Var:
                equations.append((found.setdefault(left, right), right))
            elif type(left) is not tuple:
                equations.append((left, right))
            elif type(right) is tuple and len(left) == len(right):
                pending += zip(left, right, strict=True)
            else:
                return found, False
        if any(a != b and not unknowns_in((a, b)) for a, b in equations):  # spares naming terms that nothing reads
            return found, False
        return found, every([when, *(self.domain.same(*each) for each in equations)])

    def _reduce(self, clause: Clause) -> Iterator[tuple[Row, Bool]]:
        (body,) = clause.atoms
        relation = self.true.get(body.predicate, EMPTY)
        groups: dict[Row, list[tuple[Any, Bool]]] = {}
        vague = [row for row in relation if unknowns_in(row)]
        self._spend(len(relation) * len(vague) // 10)
        for row, when in relation.items():
            # Rows that turn out to be equal count once: as the known one, or else as the first.
            earlier = [*relation.keys() - vague, *vague[: vague.index(row)]] if row in vague else []
            repeated = some(both(relation[other], self.domain.same(row, other)) for other in earlier)
            *key, value = substitute(clause.head.args, dict(zip(body.args, row, strict=True)))  # type: ignore[arg-type]
            groups.setdefault(tuple(key), []).append((value, both(when, negate(repeated))))
        mixed = any(map(unknowns_in, groups))
        for group in groups:
            alike = [(other, self.domain.same(group, other)) for other in groups] if mixed else [(group, True)]
            members = [(v, both(when, same)) for other, same in alike if same for v, when in groups[other]]
            try:
                yield from (((*group, value), when) for value, when in self.domain.aggregate(clause.reduce, members))
            except OpaqueError as error:
                self.doubts.append(Doubt(clause.head.predicate, some(when for _, when in members), error.args))
