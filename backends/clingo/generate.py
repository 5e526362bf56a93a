"""A program as ASP whose one preferred model is the well-founded model.

A predicate that may be undefined has two copies, true and possible. A rule's positive conditions read its own copy and
its negated ones the other. That program always has a stable model; the answer has the fewest true atoms.
"""

from collections.abc import Iterator
from typing import NamedTuple

from courteous.backends.clingo.steps import BITS, Functions, StepWriter
from courteous.backends.clingo.values import to_asp
from courteous.backends.columns import spelled_rows
from courteous.backends.naming import Names, citation, possible_copy, predicate_names, variable_name
from courteous.compiler.analysis.inference import Kinds
from courteous.compiler.analysis.strata import strata, three_valued
from courteous.compiler.program import Atom, Clause, Program, general
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.compiler.terms import variables_in


class Section(NamedTuple):
    """What is grounded in one go. An aggregate that clingo cannot do is worked out between two of these."""

    reductions: list[tuple[str, int, list[int], int, str, str]]
    rules: list[str]
    doubled: list[tuple[str, str]]  # the general atom of each true copy, and its variables


class Generator:
    def __init__(self, program: Program, cite: bool) -> None:
        self.program = program
        self.cite = cite
        self.kinds = Kinds(program)
        self.functions = Functions()
        self.names = predicate_names([*program.facts, *program.inputs, *program.definitions], ["not", "undefined"])
        layers = strata(program)
        self.doubtful = three_valued(layers)
        self.sections = [Section([], [], [])]
        stage: dict[Predicate, int] = {}
        for stratum in layers:
            clauses = [clause for predicate in stratum.predicates for clause in program.definitions[predicate]]
            hosted = bool(clauses[0].reduce) and not self._is_native(clauses[0])
            level = hosted + max((stage.get(atom.predicate, 0) for c in clauses for atom in c.atoms), default=0)
            stage |= dict.fromkeys(stratum.predicates, level)
            if level == len(self.sections):
                self.sections.append(Section([], [], []))
            section = self.sections[level]
            if hosted:
                section.reductions.append(self._hosted(clauses[0]))
            else:
                section.rules.extend(rule for clause in clauses for rule in self._rules(clause))
            for predicate in stratum.predicates if stratum.three_valued else ():
                variables = "".join(f",X{number + 1}" for number in range(predicate.arity))
                section.doubled.append((self.general(predicate), variables))

    @property
    def is_plain(self) -> bool:
        return len(self.sections) == 1 and not self.functions.names

    def name(self, predicate: Predicate, possible: bool = False) -> str:
        return self.names[possible_copy(predicate) if possible and predicate in self.doubtful else predicate]

    def general(self, predicate: Predicate, possible: bool = False) -> str:
        return self._atom(general(predicate), StepWriter(Names(variable_name), self.functions), possible)

    def facts(self) -> Iterator[str]:
        for predicate, table in self.program.facts.items():
            name = self.names[predicate]
            if len(table) and not predicate.arity:
                yield f"{name}."
            elif len(table):
                yield f"{name}(" + f").\n{name}(".join(spelled_rows(table, to_asp, BITS, ["not"])) + ")."

    def _atom(self, atom: Atom, writer: StepWriter, possible: bool) -> str:
        args = f"({', '.join(map(writer.pattern, atom.args))})" if atom.args else ""
        return "not " * (not atom.positive) + self.name(atom.predicate, possible == atom.positive) + args

    def _rules(self, clause: Clause) -> Iterator[str]:
        if self.cite and (source := citation(clause)):
            yield f"% {source}"
        if clause.reduce:
            yield self._native_reduction(clause)
            return
        for possible in (False, True) if clause.head.predicate in self.doubtful else (False,):
            writer = StepWriter(Names(variable_name), self.functions)
            body = []
            for step in clause.steps:
                body.append(self._atom(step, writer, possible) if isinstance(step, Atom) else writer.step(step))
                if body[-1] == "#false":
                    return
                self.kinds.advance(writer.environment, step)
            yield self._atom(clause.head, writer, possible) + f" :- {', '.join(body)}" * bool(body) + "."

    def _is_native(self, clause: Clause) -> bool:
        """clingo would ground an aggregate over atoms that are not facts for each value that it might have."""
        source = clause.atoms[0]
        kinds = (
            self.kinds[clause.head.predicate][-1],
            self.kinds[source.predicate][source.args.index(clause.head.args[-1])],
        )
        fits = clause.reduce in ("sum", "min", "max") and all(kind.fits(BITS) for kind in kinds)
        return source.predicate not in self.doubtful and (fits or clause.reduce == "count")

    def _native_reduction(self, clause: Clause) -> str:
        source, (*key, value) = clause.atoms[0], clause.head.args
        names = Names(variable_name)
        writer = StepWriter(names, self.functions)
        local = [value, *(variable for variable in variables_in(source.args) if variable not in clause.head.args)]
        result = Var("Result#")
        head = self._atom(clause.head._replace(args=(*key, result)), writer, False)
        group = (
            f"{self.name(source.predicate)}({', '.join(writer.pattern(a) if a in key else '_' for a in source.args)})"
        )
        elements = ", ".join(map(writer.pattern, local[: 1 if clause.reduce in ("min", "max") else None]))
        aggregate = f"#{clause.reduce} {{ {elements} : {self._atom(source, writer, False)} }}"
        return f"{head} :- {group}, {names[result]} = {aggregate}."

    def _hosted(self, clause: Clause) -> tuple[str, int, list[int], int, str, str]:
        source = clause.atoms[0]
        *key, value = map(source.args.index, clause.head.args)
        return (
            self.name(source.predicate),
            len(source.args),
            key,
            value,
            clause.reduce,
            self.name(clause.head.predicate),
        )
