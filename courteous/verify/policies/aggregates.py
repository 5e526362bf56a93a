"""Aggregates over groups of any size.

A group's result is an unknown, tied by lemmas to a few rows that are picked from the group and to all that are at
hand. That is exact for `min`, `max` and `the`, and for groups of up to three rows. Of a larger sum it keeps what
follows from the signs of its values.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import Predicate
from courteous.verify.policies.clauses import Instance, Pattern
from courteous.verify.policies.domain import Symbolic, are_ordered, has_sort, number
from courteous.verify.terms import (
    Bool,
    Real,
    at_most,
    both,
    choose,
    divide,
    either,
    equal,
    every,
    implies,
    is_whole,
    less,
    negate,
    plus,
    some,
    unknown,
)

if TYPE_CHECKING:
    from courteous.verify.policies.encoder import Encoder

_EXACT_SIZE = 3
_VALUES = "values"  # the role of the compiler's count of a key's values, which is only ever compared with 1


class Groups:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._results: dict[Hashable, Instance] = {}

    def rows(self, predicate: Predicate, pattern: Pattern) -> list[Instance]:
        keys = [pattern[:-1]]
        if None in keys[0]:
            group = _Group(self.encoder, predicate, keys[0])
            keys = list(dict.fromkeys(group.key_of(row) for _, row in group.at_hand))
        return [self._result(predicate, key) for key in keys]

    def pick(self, predicate: Predicate, pattern: Pattern, scope: Hashable) -> list[Instance]:
        key = pattern[:-1]
        if None not in key:
            return [self._result(predicate, key)]
        group = _Group(self.encoder, predicate, key)
        there, row = group.pick(scope)
        works, result = self._result(predicate, group.key_of(row))
        return [(both(there, works), result)]

    def _result(self, predicate: Predicate, key: Pattern) -> Instance:
        if (predicate, key) not in self._results:
            works, value = _Group(self.encoder, predicate, key).result()
            self._results[predicate, key] = works, (*key, value)
        return self._results[predicate, key]


class _Group:
    def __init__(self, encoder: Encoder, predicate: Predicate, key: Pattern) -> None:
        (clause,) = encoder.program.definitions[predicate]
        self.encoder, self.domain, self.state = encoder, encoder.domain, encoder.domain.state
        self.predicate, self.key, self.aggregate = predicate, key, clause.reduce
        self.source, columns, _ = clause.atoms[0]
        *self.key_columns, self.column = map(columns.index, clause.head.args)
        known = dict(zip(self.key_columns, key, strict=True))
        self.pattern = tuple(map(known.get, range(len(columns))))
        self.sorts = encoder.layout.kinds[self.source][self.column].sorts
        self.at_hand = encoder.rows(self.source, self.pattern, encoder.fuel())

    def key_of(self, row: Pattern) -> Pattern:
        return tuple(row[column] for column in self.key_columns)

    def pick(self, purpose: Hashable) -> Instance:
        scope = (self.predicate, self.key, purpose)
        picked = self.encoder.pick(self.source, self.pattern, self.encoder.fuel(), scope)
        return picked or (False, tuple(number(0) if value is None else value for value in self.pattern))

    def _amount(self, row: Pattern) -> Real:
        return self.domain.scalar(row[self.column]).value

    def _unknown(self, purpose: str, sort: str) -> Real:
        return unknown((self.predicate, purpose), sort, *self.domain.flatten(self.key))

    def result(self) -> tuple[Bool, Symbolic]:
        """Whether the group has rows and its aggregate can be computed, and the result."""
        filled = unknown((self.predicate, self.key), "Bool")
        self.state(implies(some(guard for guard, _ in self.at_hand), filled))
        there, first = self.pick(1)
        self.state(implies(filled, there))
        if self.aggregate in ("min", "max", "the"):
            return self._extreme(filled, first[self.column]), first[self.column]
        if self.aggregate not in ("count", "sum", "avg"):
            return filled, self.domain.fresh(self.predicate, Sort.COMPOUND, *self.domain.flatten(self.key))
        if self.encoder.rough and self.aggregate != "count":
            return self._numeric(filled), number(self._estimate(filled, self._amount(first)))
        is_values = self.predicate.role.startswith(_VALUES)
        exact = self.encoder.bounded and not is_values
        size, members = self._listed() if exact else self._sampled(filled, 1 if is_values else _EXACT_SIZE)
        if self.aggregate == "count":
            return filled, number(size)
        total = plus(*(choose(there, self._amount(row), 0) for there, row in members))
        mean: Real = 0
        for count in range(1, len(members) + 1):
            mean = choose(equal(size, count), divide(total, count), mean)
        result = total if self.aggregate == "sum" else mean
        if not exact:
            sampled, result = result, self._estimate(filled, result)
            self.state(implies(both(filled, at_most(size, _EXACT_SIZE + 1)), equal(result, sampled)))
        return self._numeric(filled), number(result)

    def _extreme(self, filled: Bool, best: Symbolic) -> Bool:
        def agrees(value: Symbolic) -> Bool:
            return self.domain.equal(best, value) if self.aggregate == "the" else are_ordered(best, value)

        works = filled
        if self.aggregate == "the" or self.sorts | Sort.NUMBER != Sort.NUMBER:
            works = both(filled, unknown((self.predicate, self.key, "works"), "Bool"))
            there, odd = self.pick("odd")
            self.state(implies(filled, either(works, both(there, negate(agrees(odd[self.column]))))))
            self.state(implies(works, agrees(best)))
        for guard, row in self.at_hand:
            pair = self.domain.scalar(best).value, self._amount(row)
            within = self.aggregate == "the" or at_most(*(pair if self.aggregate == "min" else pair[::-1]))
            self.state(implies(both(works, guard), agrees(row[self.column]), within))
        return works

    def _numeric(self, filled: Bool) -> Bool:
        if self.sorts | Sort.NUMBER == Sort.NUMBER:
            return filled
        works = both(filled, unknown((self.predicate, self.key, "works"), "Bool"))
        there, odd = self.pick("odd")
        self.state(implies(filled, either(works, both(there, negate(has_sort(odd[self.column], Sort.NUMBER))))))
        self.state(every(implies(both(works, g), has_sort(row[self.column], Sort.NUMBER)) for g, row in self.at_hand))
        return works

    def _listed(self) -> tuple[Real, list[Instance]]:
        """The size, and the rows without repeats."""
        members: list[Instance] = []
        for index, (guard, row) in enumerate(self.at_hand):
            self.encoder.budget.spend()
            repeats = some(both(other, self.domain.same_row(row, earlier)) for other, earlier in self.at_hand[:index])
            members.append((both(guard, negate(repeats)), row))
        return plus(*(choose(guard, 1, 0) for guard, _ in members)), members

    def _sampled(self, filled: Bool, exact: int) -> tuple[Real, list[Instance]]:
        """The size, and the first few rows: all of them, if the size is at most `exact`."""
        size = self._unknown("size", "Real" if exact == 1 else "Int")
        self.state(implies(filled, at_most(1, size), exact == 1 or is_whole(size)))
        members: list[Instance] = []
        for count in range(1, exact + 2):
            there, row = self.pick(count)
            reached = both(filled, less(count - 1, size)) if members else filled
            self.state(implies(reached, there, *(negate(self.domain.same_row(row, other)) for _, other in members)))
            members.append((reached, row))
            for guard, other in self.at_hand if count <= exact else ():
                listed = some(self.domain.same_row(other, member) for _, member in members)
                self.state(implies(both(guard, at_most(size, count)), listed))
        return size, members

    def _estimate(self, filled: Bool, sampled: Real) -> Real:
        """A sum or a mean, from that of the sampled rows and from the lowest and the highest value."""
        result = self._unknown("result", "Real")
        (has_low, lowest), (has_high, highest) = self.pick("low"), self.pick("high")
        low, high = self._amount(lowest), self._amount(highest)
        self.state(implies(filled, has_low, has_high))
        self.state(
            every(implies(g, at_most(low, self._amount(r)), at_most(self._amount(r), high)) for g, r in self.at_hand)
        )
        if self.aggregate == "avg":
            self.state(implies(filled, at_most(low, result), at_most(result, high)))
        else:
            self.state(implies(both(filled, at_most(0, low)), at_most(high, result), at_most(sampled, result)))
            self.state(implies(both(filled, at_most(high, 0)), at_most(result, low), at_most(result, sampled)))
        return result
