"""One side of a comparison: what it concludes, and which rule gave or blocked each literal that changed."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from courteous.attribution import RIVAL, RULE, Attribution, fired
from courteous.compiler.program import Atom, Clause, auxiliary, general
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Predicate, Statement
from courteous.compiler.table import Table
from courteous.compiler.theory import Theory
from courteous.instrumented import solve_with
from courteous.problem import Problem
from courteous.results import Conclusion, Conflict

Rows = dict[tuple[Predicate, bool], set[Row]]  # by predicate, and by whether they are undefined


class Cause(NamedTuple):
    """Rules by their numbers in `Side.statements`."""

    verb: str  # given, undefined, overridden, tied, deadlocked, or absent if no rule applies
    rules: tuple[int, ...]


_ABSENT = Cause("absent", ())
_FACT = Cause("given", (0,))


class Side:
    def __init__(self, problem: Problem, outputs: frozenset[Predicate]) -> None:
        self.problem = problem
        self.conclusions = problem.conclusions(outputs)
        self.statements: list[Statement | None] = [None]
        self._sole_rules: dict[Predicate, tuple[int, ...]] = {}  # where there is no need to ask which rule it was
        self._causes: dict[tuple[Predicate, str], dict[Row, tuple[int, ...]]] = {}

    def table(self, predicate: Predicate, undefined: bool) -> Table:
        tables = (self.conclusions.undefined if undefined else self.conclusions).tables
        return tables.get(predicate) or Table(predicate.arity)

    @cached_property
    def _in_conflict(self) -> set[Conclusion]:
        return {literal for conflict in self.conclusions.conflicts for literal in conflict.literals}

    def conflicts_not_in(self, other: "Side") -> list[Conflict]:
        known = {conflict.literals for conflict in other.conclusions.conflicts}
        return [conflict for conflict in self.conclusions.conflicts if conflict.literals not in known]

    def attribute(self, *changed: Rows) -> None:
        """One more run finds the causes of all these literals."""
        rows: dict[Predicate, set[Row]] = {}
        for (predicate, _), some in (item for part in changed for item in part.items()):
            rows.setdefault(predicate, set()).update(some)
        asked: dict[Predicate, tuple[Predicate, str]] = {}

        def rewrite(theory: Theory) -> Theory:
            attribution = Attribution(theory)
            self.statements = attribution.statements
            derived = []
            for predicate in filter(rows.__contains__, attribution.predicates):
                numbers = tuple({*map(attribution.number_of, theory.program.definitions[predicate])})
                if len(numbers) == 1 and not attribution.is_disputed(predicate):
                    self._sole_rules[predicate] = numbers
                else:
                    derived.append(predicate)
            reports = [(p, verb, clause) for p in derived for verb, clause in _reports(attribution, p)]
            asked.update({clause.head.predicate: (p, verb) for p, verb, clause in reports})
            facts = {_changed(general(p)).predicate: Table(p.arity, rows[p]) for p in derived}
            facts |= attribution.restrict({predicate: rows[predicate] for predicate in derived})
            return attribution.reporting([clause for _, _, clause in reports], (), facts)

        if not rows:
            return
        model = solve_with(self.problem, rows, rewrite, every_clause=True).model
        for part in model:
            for report, table in part.items():
                if report in asked and (part is model.true or asked[report][1] == "undefined"):
                    causes = self._causes.setdefault(asked[report], {})
                    for row in table.rows:
                        earlier = causes.get(row[1:])
                        causes[row[1:]] = tuple(sorted({*earlier, row[0]})) if earlier else row[:1]

    def giving(self, predicate: Predicate, row: Row, undefined: bool) -> Cause:
        verb = "undefined" if undefined else "given"
        rules = self._sole_rules.get(predicate) or self._causes.get((predicate, verb), {}).get(row)
        return Cause(verb, rules) if rules else _FACT

    def blocking(self, predicate: Predicate, row: Row) -> Cause:
        for verb in ("tied", "overridden"):
            if rules := self._causes.get((predicate, verb), {}).get(row):
                deadlocked = verb == "overridden" and Conclusion(predicate, row) in self._in_conflict
                return Cause("deadlocked" if deadlocked else verb, rules)
        return _ABSENT


def _changed(literal: Atom) -> Atom:
    return auxiliary("changed", literal.predicate, literal.args)


def _reports(attribution: Attribution, predicate: Predicate) -> Iterator[tuple[str, Clause]]:
    literal, wins = attribution.wins(predicate)
    found = [("given", RULE, literal, wins), ("undefined", RULE, literal, (fired(literal), literal, literal.negated))]
    found += [("overridden", RIVAL, *each) for each in attribution.refutations(predicate)]
    found += [("tied", RIVAL, *each) for each in attribution.ties(predicate)]
    for verb, rule, mine, steps in found:
        yield verb, Clause(auxiliary(f"{verb}By", predicate, (rule, *mine.args)), (_changed(mine), *steps))
