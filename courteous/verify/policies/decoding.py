"""Reads input rows off a solver's model."""

from datetime import date, timedelta
from fractions import Fraction
from math import floor

from courteous.compiler.runtime.values import LIST, Row, String, Value
from courteous.compiler.syntax.tree import Predicate
from courteous.verify.policies.domain import COMPOUND, DATE, NUMBER, SYMBOL, Scalar, Symbolic, is_constant
from courteous.verify.policies.encoder import Encoder
from courteous.verify.policies.operations import is_collection
from courteous.verify.solver import Solver
from courteous.verify.terms import Bool, both, equal, every, implies, less, negate

Rows = dict[Predicate, set[Row]]
SOME_DAY = date(2030, 1, 1)
_DEEPEST = 6


class Decoder:
    def __init__(self, encoder: Encoder, solver: Solver) -> None:
        self.encoder, self.domain, self.solver = encoder, encoder.domain, solver
        self.guards = {(p, row): there for p, rows in encoder.picked.items() for row, there in rows.items()}
        self.present = [key for key, there in self.guards.items() if solver.holds(there)]
        self.cells = {cell: self._point(cell) for _, row in self.present for cell in map(self.domain.scalar, row)}
        self.places = sorted({place for _, place in self.cells.values()})

    def rows(self) -> Rows:
        found: Rows = {}
        for predicate, row in self.present:
            found.setdefault(predicate, set()).add(tuple(map(self._value, row)))
        return found

    def another(self) -> Bool:
        """Rules this model's input out."""
        there = (guard if key in self.present else negate(guard) for key, guard in self.guards.items())
        same = (both(equal(cell.tag, tag), equal(cell.value, place)) for cell, (tag, place) in self.cells.items())
        return negate(both(every(there), every(same)))

    def positive(self) -> Bool:
        """That every number in the input is above zero."""
        cells = [cell for _, row in self.guards for cell in row if type(cell) is Scalar and not is_constant(cell)]
        return every(implies(equal(cell.tag, NUMBER), less(0, cell.value)) for cell in cells)

    def _point(self, value: Scalar) -> tuple[int, Fraction]:
        return int(self.solver.value(value.tag)), self.solver.value(value.value)

    def _order(self, place: Fraction) -> int:
        if place not in self.places:
            self.places.append(place)
        return self.places.index(place)

    def _value(self, value: Symbolic, depth: int = 0) -> Value:
        if type(value) is not Scalar:
            return (value[0], *(self._value(part, depth) for part in value[1:]))
        tag, place = self._point(value)
        if tag == COMPOUND:
            return self._compound(value, depth)
        if tag == DATE and not self.domain.counts_days:
            return SOME_DAY + timedelta(self._order(place))
        if tag in (NUMBER, DATE) or (place.denominator == 1 and 0 <= place < len(self.domain.texts)):
            return self.domain.constant(Scalar(tag, place))
        text = self._new_text(value)
        return text if tag == SYMBOL else String(text)

    def _passed(self, name: str, value: Scalar) -> list[Symbolic]:
        """The other arguments of the uninterpreted tests that the model has this value pass."""
        point, tests = self._point(value), list(self.domain.tests.items())
        found = [(subject, other) for (test, subject, other), held in tests if test == name and self.solver.holds(held)]
        return [other for subject, other in found if self._point(subject) == point]

    def _new_text(self, value: Scalar) -> str:
        """A text that sorts just after the rules' own that the model puts below it."""
        place = self.solver.value(value.value)
        starts, parts, ends = (
            [str(self._value(other)) for other in self._passed(name, value)]
            for name in ("startsWith", "contains", "endsWith")
        )
        if starts or parts or ends:
            pieces = [max(starts, key=len, default=""), *parts, str(self._order(place)), max(ends, key=len, default="")]
            return "_".join(pieces)
        below = self.domain.texts[: max(floor(place) + 1, 0)]
        return f"{below[-1] if below else ''} {self._order(place):03}"

    def _compound(self, value: Scalar, depth: int) -> Value:
        shape = self.solver.value(self.domain.shape_of(value))
        for (functor, arity), number in self.domain.shapes.items():
            if number == shape and depth < _DEEPEST:
                return (functor, *(self._value(self.domain.argument(value, n), depth + 1) for n in range(arity)))
        name = f"item{self._order(self.solver.value(value.value))}"
        if depth < _DEEPEST and self.solver.holds(is_collection(self.domain, value)):
            items = [self._value(item, depth + 1) for item in self._passed("member", value)]
            return (LIST, *(dict.fromkeys(items) or [name]))
        return ("term", name)
