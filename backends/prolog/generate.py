"""A program as Prolog clauses for the prelude's bottom-up evaluator.

Neither SWI-Prolog's nor XSB's tabled negation is right inside a cycle, so none is used. Strata are computed in
order into dynamic predicates, and a three-valued one is grounded and then solved by the prelude.
"""

from collections.abc import Iterator
from typing import NamedTuple

from courteous.backends.columns import spelled_rows
from courteous.backends.naming import Names, citation, possible_copy, predicate_names, variable_name
from courteous.backends.prolog.goals import GoalWriter, Needs
from courteous.backends.prolog.values import Dialect
from courteous.compiler.analysis.strata import Stratum, strata, three_valued
from courteous.compiler.passes.order_steps import Planner
from courteous.compiler.program import Atom, Clause, Program, general
from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.terms import variables_in

PREFIX = "r_"  # without one, a user's `halt` or `shell` would be Prolog's
_MOST_INDEXED = 3  # XSB indexes at most this many arguments together


class Rule(NamedTuple):
    citation: str
    head: str
    goals: list[str]


class Generator:
    def __init__(self, program: Program, dialect: Dialect, cite: bool) -> None:
        self.program = program
        self.dialect = dialect
        self.cite = cite
        self.planner = Planner(program)
        self.needs = Needs()
        self.names = predicate_names([*program.facts, *program.inputs, *program.definitions], prefix=PREFIX)
        self.lookups: dict[Predicate, dict[tuple[int, ...], None]] = {}  # the bound columns of each call
        self.rules: dict[str, list[Rule]] = {"rule": [], "round": [], "group": [], "instance": []}
        self.plan: list[str] = []
        self.copies: list[tuple[int, str, str]] = []
        layers = strata(program)
        self.doubtful = three_valued(layers)
        for number, stratum in enumerate(layers, 1):
            self._add_stratum(number, stratum)

    def copy(self, predicate: Predicate, possible: bool) -> Predicate:
        return possible_copy(predicate) if possible and predicate in self.doubtful else predicate

    def general(self, predicate: Predicate, possible: bool = False) -> str:
        return self._atom(general(predicate), self._writer(), possible)

    def facts(self) -> Iterator[str]:
        for predicate, table in self.program.facts.items():
            name = self.names[predicate]
            if len(table) and not predicate.arity:
                yield f"{name}.\n"
            elif len(table):
                rows = spelled_rows(table, self.dialect.spell, self.dialect.bits or 64)
                yield f"{name}(" + f").\n{name}(".join(rows) + ").\n"

    def indexes(self, predicate: Predicate) -> list[str]:
        """XSB's index for each way that a predicate is called, the most selective first."""
        whole = [tuple(range(predicate.arity))] * (predicate not in self.program.facts)
        kinds = self.planner.kinds[predicate._replace(role=predicate.role.removesuffix("possible").rstrip("_"))]
        ways = sorted(filter(None, {*self.lookups.get(predicate, ()), *whole}), key=lambda way: (-len(way), way))
        fields = ([f"*({n + 1})" if kinds[n].sorts & Sort.COMPOUND else str(n + 1) for n in way] for way in ways)
        return list(dict.fromkeys(" + ".join(each[:_MOST_INDEXED]) for each in fields))

    def _writer(self) -> GoalWriter:
        return GoalWriter(Names(variable_name), self.dialect, self.needs)

    def _atom(self, atom: Atom, writer: GoalWriter, possible: bool) -> str:
        args = f"({', '.join(map(writer.pattern, atom.args))})" if atom.args else ""
        return self.names[self.copy(atom.predicate, possible)] + args

    def _body(self, clause: Clause, writer: GoalWriter, inside: set[Predicate]) -> list[str]:
        """The goals that hold when the body may be true. Negations within the stratum are left to the solver."""
        goals = []
        for step in clause.steps:
            if not isinstance(step, Atom):
                goals += writer.goals(step)
            elif step.positive or step.predicate not in inside:
                possible = step.positive and not clause.reduce
                bound = tuple(n for n, arg in enumerate(step.args) if writer.environment.keys() >= {*variables_in(arg)})
                if goals:  # the first goal runs once, so a scan costs less than an index
                    self.lookups.setdefault(self.copy(step.predicate, possible), {})[bound] = None
                goals.append("\\+ " * (not step.positive) + self._atom(step, writer, possible))
            self.planner.kinds.advance(writer.environment, step)
        return goals

    def _add(self, kind: str, clause: Clause, arguments: list[object], goals: list[str]) -> None:
        head = f"{kind}_of({', '.join(map(str, arguments))})"
        self.rules[kind].append(Rule(citation(clause) if self.cite else "", head, goals or ["true"]))

    def _add_stratum(self, number: int, stratum: Stratum) -> None:
        inside = set(stratum.predicates)
        clauses = [clause for predicate in stratum.predicates for clause in self.program.definitions[predicate]]
        if clauses[0].reduce:
            self._add_reduction(number, clauses[0])
            return
        for clause in clauses:
            steps = enumerate(clause.steps)
            recursive = [
                n for n, step in steps if isinstance(step, Atom) and step.positive and step.predicate in inside
            ]
            for variant in [self.planner.plan(clause, first) for first in recursive] or [clause]:
                writer = self._writer()
                goals = self._body(variant, writer, inside)
                new = [goals.pop(0)] if recursive else []
                self._add(
                    "round" if new else "rule", clause, [number, *new, self._atom(clause.head, writer, True)], goals
                )
        self.plan.append(f"{'saturate' if stratum.recursive else 'derive'}({number})")
        if stratum.three_valued:
            for clause in clauses:
                self._add_instances(number, clause, inside)
            self.copies += [(number, self.general(p), self.general(p, True)) for p in stratum.predicates]
            self.plan.append(f"settle({number})")
            self.needs.sections.add("wellfounded")

    def _add_instances(self, number: int, clause: Clause, inside: set[Predicate]) -> None:
        writer = self._writer()
        goals = self._body(clause, writer, inside)
        within = [atom for atom in clause.atoms if atom.predicate in inside]
        signed = (
            f"[{', '.join(self._atom(a, writer, False) for a in within if a.positive == s)}]" for s in (True, False)
        )
        sure = []
        for atom in clause.atoms:
            if atom.predicate in self.doubtful and atom.predicate not in inside:
                sure.append("\\+ " * (not atom.positive) + self._atom(atom, writer, not atom.positive))
        if sure:
            goals.append(f"({', '.join(sure)} -> Sure_ = true ; Sure_ = false)")
        self._add(
            "instance",
            clause,
            [number, self._atom(clause.head, writer, False), *signed, "Sure_" if sure else "true"],
            goals,
        )

    def _add_reduction(self, number: int, clause: Clause) -> None:
        writer = self._writer()
        *key, value = map(writer.pattern, clause.head.args)
        self._add("group", clause, [number, f"[{', '.join(key)}]", value], self._body(clause, writer, set()))
        self.plan.append(f"reduce({number}, {clause.reduce}, {self.names[clause.head.predicate]})")
        self.needs.sections |= {"aggregates", "numbers"}
        if clause.reduce == "setofall":
            self.needs.hosted.add(clause.reduce)
