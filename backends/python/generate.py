"""A program as one Python function: indexed, semi-naive, and well-founded where negation forms a cycle."""

import builtins
import keyword
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from courteous.backends.naming import Names, citation, predicate_name
from courteous.backends.python.clauses import Access, Comprehension
from courteous.backends.python.expressions import Constants, tuple_of
from courteous.backends.vendoring import runtime_namespace
from courteous.compiler.analysis.strata import Stratum, strata, three_valued
from courteous.compiler.passes.order_steps import Planner
from courteous.compiler.program import Atom, Clause, Program
from courteous.compiler.runtime.aggregates import AGGREGATES
from courteous.compiler.syntax.tree import Predicate

_LINE_WIDTH = 100
_MOST_LOCALS = 1000


class Block(NamedTuple):
    """The statements for one stratum. `loop` repeats while `condition` holds."""

    setup: list[str]
    condition: str
    loop: list[str]
    finish: list[str]


class Generator:
    """A three-valued predicate has two relations: its true rows, and those that are true or undefined ("possible")."""

    def __init__(self, program: Program, cite: bool) -> None:
        self.program = program
        self.cite = cite
        self.planner = Planner(program)
        self.constants = Constants()
        reserved = [*keyword.kwlist, *dir(builtins), *runtime_namespace(), "ground", "solved", "sys"]
        self.names = Names[tuple[Predicate, str]](lambda pair: predicate_name(pair[0]) + pair[1], reserved)
        self.arguments = [*program.facts, *program.inputs]
        self.given = set(self.arguments)
        self.parameters = [self.names[predicate, ""] for predicate in self.arguments]
        layers = strata(program)
        self.doubtful = three_valued(layers)
        self.indexed: set[str] = set()
        self.blocks = [self._block(stratum) for stratum in layers]
        self.is_huge = not cite and len(self.names) > _MOST_LOCALS
        self.true = tuple_of([self._result(predicate) for predicate in program.results])
        self.undefined = tuple_of(
            [f"{self._possible(p)} - {self.names[p, '']}" if p in self.doubtful else "()" for p in program.results]
        )

    def _result(self, predicate: Predicate) -> str:
        name = self.names[predicate, ""]
        return f"as_set({name})" if predicate in self.given else name

    def _possible(self, predicate: Predicate) -> str:
        return self.names[predicate, "_possible" * (predicate in self.doubtful)]

    def _block(self, stratum: Stratum) -> Block:
        self.stratum, self.inside = stratum, set(stratum.predicates)
        self.indexes: list[str] = []  # over finished relations, to build before this stratum's rules
        self.kept_up: list[tuple[Predicate, str, str]] = []  # over its own relations, to extend in each round
        setup: list[str] = []
        loop: list[str] = []
        for predicate in stratum.predicates:
            exits = [c for c in self.program.definitions[predicate] if not self._recursive_steps(c)]
            setup += self._union(self._possible(predicate), [(clause, False) for clause in exits])
        for predicate in stratum.predicates if stratum.recursive else ():
            variants = [
                (self.planner.plan(clause, first), True)
                for clause in self.program.definitions[predicate]
                for first in self._recursive_steps(clause)
            ]
            loop += self._union(self.names[predicate, "_next"], variants)
        finish = list(self._solve()) if stratum.three_valued else []
        for predicate in stratum.predicates if stratum.recursive else ():
            rows, new = self._possible(predicate), self.names[predicate, "_new"]
            setup.append(f"{new} = set({rows})")
            loop += [f"{new} = {self.names[predicate, '_next']} - {rows}", f"{rows} |= {new}"]
        for predicate, index, columns in self.kept_up:
            setup.append(f"{index} = extend_index({{}}, {self._possible(predicate)}, {columns})")
            loop.append(f"extend_index({index}, {self.names[predicate, '_new']}, {columns})")
        condition = " or ".join(self.names[p, "_new"] for p in stratum.predicates) if stratum.recursive else ""
        return Block(self.indexes + setup, condition, loop, finish)

    def _recursive_steps(self, clause: Clause) -> list[int]:
        steps = enumerate(clause.steps)
        return [n for n, step in steps if isinstance(step, Atom) and step.positive and step.predicate in self.inside]

    def _union(self, name: str, clauses: list[tuple[Clause, bool]]) -> Iterator[str]:
        if not clauses:
            yield f"{name} = set()"
        for number, (clause, from_new) in enumerate(clauses):
            if self.cite and (source := citation(clause)):
                yield f"# {source}"
            body = self._comprehension(clause, from_new)
            if clause.reduce:
                *key, value = map(body.code.term, clause.head.args)
                opening = f"{name} = reduce_groups({AGGREGATES[clause.reduce].__name__}, ["
                yield _bracketed(opening, body.of(f"({tuple_of(key)}, {value})"), "])")
            else:
                yield _bracketed(f"{name} {'|=' if number else '='} {{", body.of(body.head), "}")

    def _comprehension(self, clause: Clause, from_new: bool = False) -> Comprehension:
        access: list[Access | None] = []
        for step in clause.steps:
            if not isinstance(step, Atom) or (not step.positive and step.predicate in self.inside):
                access.append(None)
            elif from_new and not access:
                access.append(Access(self.names[step.predicate, "_new"], None))
            else:
                access.append(
                    self._access(
                        step.predicate, possible=step.positive and not clause.reduce, whole=bool(clause.reduce)
                    )
                )
        return Comprehension(clause, access, self.planner.kinds, self.constants, self.stratum.recursive)

    def _access(self, predicate: Predicate, possible: bool, whole: bool) -> Access:
        if predicate not in self.given and predicate not in self.program.definitions:
            return Access("()", lambda columns: "{}")
        rows = self._possible(predicate) if possible else self.names[predicate, ""]
        return Access(rows, None if whole else partial(self._index, predicate, rows))

    def _index(self, predicate: Predicate, rows: str, columns: tuple[int, ...]) -> str:
        whole = len(columns) == predicate.arity
        if whole and predicate not in self.given:
            return rows
        name = self.names[predicate, "_set" if whole else "_by" + "".join(f"_{column}" for column in columns)]
        if name not in self.indexed:
            self.indexed.add(name)
            listed = ", ".join(map(str, columns))
            if predicate in self.inside:
                self.kept_up.append((predicate, name, listed))
            else:
                self.indexes.append(f"{name} = as_set({rows})" if whole else f"{name} = index_by({rows}, {listed})")
        return name

    def _solve(self) -> Iterator[str]:
        """Ground the stratum over its possible rows, and solve that."""
        numbers = {predicate: number for number, predicate in enumerate(self.stratum.predicates)}
        yield "ground = []"
        for predicate in self.stratum.predicates:
            for clause in self.program.definitions[predicate]:
                body = self._comprehension(clause)
                signed: dict[bool, list[str]] = {True: [], False: []}
                doubts = []
                for atom in clause.atoms:
                    row = body.code.row(atom.args)
                    if atom.predicate in numbers:
                        signed[atom.positive].append(f"({numbers[atom.predicate]}, {row})")
                    elif atom.predicate in self.doubtful and atom.positive:
                        doubts.append(f"{row} not in {self.names[atom.predicate, '']}")
                    elif atom.predicate in self.doubtful:
                        doubts.append(f"{row} in {self._possible(atom.predicate)}")
                head = f"({numbers[predicate]}, {body.head})"
                rule = tuple_of([head, tuple_of(signed[True]), tuple_of(signed[False]), " or ".join(doubts) or "False"])
                yield _bracketed("ground += [", body.of(rule), "]")
        yield f"solved = well_founded(ground, {len(numbers)})"
        for predicate, number in numbers.items():
            yield f"{self.names[predicate, '']}, {self._possible(predicate)} = solved[{number}]"
        self.indexed -= {name for _, name, _ in self.kept_up}  # they still hold rows that turned out false


def _bracketed(opening: str, lines: list[str], closing: str) -> str:
    flat = opening + " ".join(lines) + closing
    return flat if len(flat) <= _LINE_WIDTH else "\n    ".join([opening, *lines]) + "\n" + closing
