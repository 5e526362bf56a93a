"""Makes a counterexample small and easy to read, by trying changes on the real evaluator."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from fractions import Fraction
from itertools import count
from math import ceil, floor
from typing import Any

from courteous.compiler.analysis.inference import ORDERINGS
from courteous.compiler.kinds import of_values
from courteous.compiler.program import Check, Program
from courteous.compiler.runtime.values import NUMBER_TYPES, Row, String, Value, canonical
from courteous.compiler.syntax.tree import Call, Predicate
from courteous.compiler.syntax.walk import find
from courteous.compiler.terms import variables_in
from courteous.results import row_order
from courteous.verify.policies.decoding import SOME_DAY, Rows
from courteous.verify.policies.domain import Domain
from courteous.verify.policies.subject import Subject

_MOST_PLACES = 6


def shrink(rows: Rows, program: Program, subject: Subject, shows: Callable[[Rows], bool]) -> Rows:
    """`shows` says whether rows are still a counterexample."""
    return _Shrinker(program, subject, shows).shrink(rows)


def _measured(program: Program) -> set[tuple[Predicate, int]]:
    """The columns that some clause orders or computes with, which read best as numbers."""
    found = set()
    for clause in program.clauses:
        orderings = [step.args for step in clause.steps if isinstance(step, Check) and step.name in ORDERINGS]
        computed = variables_in((*orderings, *find(Call, tuple(step.args for step in clause.steps))))
        found |= {(atom.predicate, c) for atom in clause.atoms for c, arg in enumerate(atom.args) if arg in computed}
    return found


class _Shrinker:
    def __init__(self, program: Program, subject: Subject, shows: Callable[[Rows], bool]) -> None:
        self.shows, self.kinds, self.schema = shows, program.inputs, subject.problem.schema
        self.taken = set(Domain(program).texts)
        self.measured = _measured(program)
        self.facts: list[tuple[Predicate, Row]] = []
        self.settled: set[tuple[int, int]] = set()  # cells, by the numbers of their fact and column

    def shrink(self, rows: Rows) -> Rows:
        self.facts = [(predicate, row) for predicate in sorted(rows) for row in sorted(rows[predicate], key=row_order)]
        self._drop_rows()
        for index, (predicate, _) in enumerate(self.facts):
            for column in range(predicate.arity):
                if (index, column) not in self.settled:
                    self._tidy(index, column)
        self._drop_rows()
        return _grouped(self.facts)

    def _adopt(self, facts: list[tuple[Predicate, Row]]) -> bool:
        for predicate, row in facts:
            if not all(of_values([v]).within(kind.sorts) for v, kind in zip(row, self.kinds[predicate], strict=True)):
                return False
        if adopted := self.shows(_grouped(facts)):
            self.facts = facts
        return adopted

    def _drop_rows(self) -> None:
        while any([self._adopt([other for other in self.facts if other != fact]) for fact in self.facts[::-1]]):  # noqa: C419
            pass

    def _tidy(self, index: int, column: int) -> None:
        """Change one cell, or else along with it ever more of those that have its value."""
        predicate, row = self.facts[index]
        same = {(i, c) for i, (_, other) in enumerate(self.facts) for c, v in enumerate(other) if v == row[column]}
        same -= self.settled
        aligned = {(i, c) for i, c in same if c == column}
        names = {(i, c) for i, c in same if (self.facts[i][0], c) not in self.measured} | {(index, column)}
        groups = [
            {(index, column)},
            {(i, c) for i, c in aligned if self.facts[i][0] == predicate},
            aligned,
            names,
            same,
        ]
        for better in self._better(predicate, column, row[column]):
            for cells in dict.fromkeys(map(frozenset, groups)):
                changed = [
                    (p, tuple(better if (i, c) in cells else value for c, value in enumerate(other)))
                    for i, (p, other) in enumerate(self.facts)
                ]
                if self._adopt(changed):
                    self.settled |= cells
                    return

    def _better(self, predicate: Predicate, column: int, value: Any) -> Iterator[Value]:
        """The most readable first."""
        names = self.schema.names_of(predicate._replace(role=""))
        stem = re.sub(r"\W", "", names[column]) if names else ""
        stem = predicate.name if stem.lower() in ("", "id") or not stem[0].isalpha() else stem[0].lower() + stem[1:]
        used = {str(self.facts[i][1][c]) for i, c in self.settled} | self.taken
        name = next(name for number in count(1) if (name := f"{stem}{number}") not in used)
        texts: list[Value] = [name, String(name)]
        numbers = _rounder(Fraction(value) if type(value) in NUMBER_TYPES else Fraction(1))
        yield from [*numbers, *texts] if (predicate, column) in self.measured else [*texts, *numbers]
        if isinstance(value, date):
            yield from (SOME_DAY + timedelta(days) for days in (0, 1, 31, 365))


def _rounder(value: Fraction) -> list[Value]:
    found = [Fraction(each) for each in (1, 2, 3, 0, -1)]
    for places in range(1 - len(str(abs(floor(value)))), _MOST_PLACES + 1):
        unit = Fraction(10) ** -places
        found += sorted([floor(value / unit) * unit, ceil(value / unit) * unit], key=abs)
    return list(dict.fromkeys(map(canonical, found)))


def _grouped(facts: list[tuple[Predicate, Row]]) -> Rows:
    rows: Rows = {}
    for predicate, row in facts:
        rows.setdefault(predicate, set()).add(row)
    return rows
