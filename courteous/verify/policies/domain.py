"""Values that are not yet known, as pairs of reals: a sort, and a place among the values of that sort.

A number stands for itself and a date for its ordinal. Text is numbered in order, the rules' own texts with whole
numbers. A compound whose shape is known is a tuple, as it is at run time; any other is an opaque number.
"""

from collections.abc import Hashable, Iterable
from datetime import date
from fractions import Fraction
from typing import Any, NamedTuple

from courteous.compiler.program import Program
from courteous.compiler.runtime.table import BUILTINS, Builtin, Sort
from courteous.compiler.runtime.values import String, Value, canonical
from courteous.compiler.syntax.tree import Call
from courteous.compiler.syntax.walk import walk
from courteous.verify import terms
from courteous.verify.terms import Bool, Node, Real, both, every, implies, some, unknown

NUMBER, DATE, SYMBOL, STRING, COMPOUND = range(5)
TAGS = {NUMBER: Sort.NUMBER, DATE: Sort.DATE, SYMBOL: Sort.SYMBOL, STRING: Sort.STRING, COMPOUND: Sort.COMPOUND}
LAST_DAY = date.max.toordinal()


class Scalar(NamedTuple):
    tag: Real
    value: Real


Symbolic = Any  # a Scalar, or a tuple of a functor and Symbolic arguments


def number(value: Real) -> Scalar:
    return Scalar(NUMBER, value)


def is_constant(value: Symbolic) -> bool:
    if type(value) is Scalar:
        return not (isinstance(value.tag, Node) or isinstance(value.value, Node))
    return all(map(is_constant, value[1:]))


def tag_of(value: Symbolic) -> Real:
    return value.tag if type(value) is Scalar else COMPOUND


def has_sort(value: Symbolic, sorts: Sort) -> Bool:
    if sorts == Sort.ANY:
        return True
    return some(terms.equal(tag_of(value), tag) for tag, sort in TAGS.items() if sort & sorts)


def are_ordered(left: Symbolic, right: Symbolic) -> Bool:
    return both(terms.equal(tag_of(left), tag_of(right)), terms.negate(terms.equal(tag_of(left), COMPOUND)))


def nearest_day(ordinal: int) -> date:
    return date.fromordinal(min(max(ordinal, 1), LAST_DAY))


def _is_about_days(builtin: Builtin) -> bool:
    return Sort.DATE in (*builtin.takes, builtin.gives)


class Domain:
    """`lemmas` hold of the real values, whatever the input is."""

    def __init__(self, program: Program) -> None:
        steps = (step for clause in program.clauses for step in (clause.head, *clause.steps))
        parts = [*walk(tuple(step.args for step in steps)), *walk(tuple(tuple(t.rows) for t in program.facts.values()))]
        self.texts = sorted({str(part) for part in parts if isinstance(part, str | String)})
        self.ranks = {text: rank for rank, text in enumerate(self.texts)}
        # Whole numbers slow a solver down, and days need not be whole if all that the rules do is compare them.
        self.counts_days = any(
            isinstance(part, date) or (isinstance(part, Call) and _is_about_days(BUILTINS[part.name])) for part in parts
        )
        self.lemmas: dict[Bool, None] = {}
        self.costly: dict[Bool, None] = {}  # further lemmas, which are of little use without whole numbers
        self.shapes: dict[tuple[str, int], int] = {}
        self.tests: dict[tuple[str, Scalar, Symbolic], Bool] = {}  # the built-in relations that are not interpreted
        self.days: dict[Real, tuple[tuple[Real, ...], Real]] = {}  # those taken apart into a year, a month and a day
        self._lifted: dict[Value, Symbolic] = {}

    def state(self, lemma: Bool) -> None:
        self.lemmas[lemma] = None

    def state_costly(self, lemma: Bool) -> None:
        self.costly[lemma] = None

    def lift(self, value: Any) -> Symbolic:
        if value not in self._lifted:
            if isinstance(value, tuple):
                self._lifted[value] = (value[0], *map(self.lift, value[1:]))
            elif isinstance(value, str | String):
                self._lifted[value] = Scalar(SYMBOL if isinstance(value, str) else STRING, self.ranks[str(value)])
            elif isinstance(value, date):
                self._lifted[value] = Scalar(DATE, value.toordinal())
            else:
                self._lifted[value] = number(value if isinstance(value, int) else Fraction(value))
        return self._lifted[value]

    def constant(self, value: Symbolic) -> Value:
        """The inverse of `lift`."""
        if type(value) is not Scalar:
            return (value[0], *map(self.constant, value[1:]))
        tag, place = value.tag, Fraction(value.value)  # type: ignore[arg-type]
        if tag in (SYMBOL, STRING):
            return self.texts[int(place)] if tag == SYMBOL else String(self.texts[int(place)])
        return nearest_day(int(place)) if tag == DATE else canonical(place)

    def fresh(self, name: Hashable, sorts: Sort, *args: Real) -> Scalar:
        """Any value of these sorts. With `args`, it is a function of them."""
        tags = [tag for tag, sort in TAGS.items() if sort & sorts] or [NUMBER]
        whole = tags == [DATE] and self.counts_days
        value = unknown((name, sorts), "Int" if whole else "Real", *args)
        found = Scalar(unknown((name, sorts, "tag"), "Real", *args) if tags[1:] else tags[0], value)
        self.state(some(terms.equal(found.tag, tag) for tag in tags))
        if DATE in tags and self.counts_days:
            self.state(implies(terms.equal(found.tag, DATE), terms.is_whole(value), terms.between(1, value, LAST_DAY)))
        return found

    def scalar(self, value: Symbolic) -> Scalar:
        if type(value) is Scalar:
            return value
        return Scalar(COMPOUND, unknown(("compound", value[0]), "Real", *self.flatten(value[1:])))

    def flatten(self, values: Iterable[Symbolic]) -> list[Real]:
        return [part for value in values for part in self.scalar(value)]

    def shape_of(self, value: Scalar) -> Real:
        return unknown("shape", "Real", value.value)

    def argument(self, value: Scalar, position: int) -> Scalar:
        return self.fresh(("argument", position), Sort.ANY, value.value)

    def unpack(self, value: Symbolic, functor: str, arity: int) -> tuple[Bool, tuple[Symbolic, ...]]:
        """Whether the value is such a compound, and if so its arguments."""
        if type(value) is not Scalar:
            return value[0] == functor and len(value) == arity + 1, value[1:]
        if (compound := terms.equal(value.tag, COMPOUND)) is False:
            return False, ()
        shape = self.shapes.setdefault((functor, arity), len(self.shapes) + 1)
        fits = both(compound, terms.equal(self.shape_of(value), shape))
        args = tuple(self.argument(value, position) for position in range(arity))
        self.state(implies(fits, terms.equal(value.value, self.scalar((functor, *args)).value)))
        return fits, args

    def equal(self, left: Symbolic, right: Symbolic) -> Bool:
        if left is right:
            return True
        if type(left) is Scalar:
            if type(right) is not Scalar:
                return self.equal(right, left)
            same = terms.equal(left.tag, right.tag)
            if same is True:
                return terms.equal(left.value, right.value)
            return same and both(same, terms.equal(left.value, right.value))
        fits, args = self.unpack(right, left[0], len(left) - 1)
        return fits and both(fits, self.same_row(left[1:], args))

    def same_row(self, left: Iterable[Symbolic], right: Iterable[Symbolic]) -> Bool:
        return every(map(self.equal, left, right))
