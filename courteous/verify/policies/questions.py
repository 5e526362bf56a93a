"""Every check is one question of an ordinary program: can an input that is not barred give `GOAL` a row?"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from courteous.backends.protocol import Model
from courteous.compiler.passes.drop_unreachable import drop_unreachable
from courteous.compiler.program import Atom, Clause, Program, Step, general
from courteous.compiler.syntax.tree import Predicate

GOAL = Predicate("goal", 1, False, "verify")  # its argument numbers the cases that are asked about one by one
BARRED = Predicate("barred", 0, False, "verify")  # an assumption is broken, or the run stops with an error
INPUT = "input"  # the role of each input, whatever the compiler called it


@dataclass(frozen=True)
class Question:
    program: Program
    hopeful: bool = False  # an undefined goal counts
    cases: tuple[int, ...] = (0,)
    confirm: Callable[[Model], object] | None = None  # a further test, for a goal that is wider than the question

    @property
    def many(self) -> bool:
        return self.cases != (0,)

    def is_reached(self, model: Model, case: int) -> bool:
        parts = model if self.hopeful else model[:1]
        reached = any(GOAL in part and (case,) in part[GOAL].rows for part in parts)
        return reached and (self.confirm is None or bool(self.confirm(model)))


def goal(*steps: Step) -> Clause:
    return Clause(Atom(GOAL, (0,)), steps)


def any_row(head: Atom, predicates: Iterable[Predicate]) -> list[Clause]:
    return [Clause(head, (general(predicate),)) for predicate in predicates]


def extended(program: Program, clauses: Iterable[Clause]) -> Program:
    """The program with the clauses that state a question."""
    added = tuple(clauses)
    outputs = program.outputs | {GOAL, BARRED}
    return drop_unreachable(replace(program, clauses=program.clauses + added, outputs=outputs, demands={}))


def renamed(program: Program, names: Mapping[Predicate, Predicate]) -> Program:
    def name(predicate: Predicate) -> Predicate:
        return names.get(predicate, predicate)

    def atom(old: Atom) -> Atom:
        return old._replace(predicate=name(old.predicate))

    clauses = [
        clause._replace(
            head=atom(clause.head), steps=tuple(atom(s) if isinstance(s, Atom) else s for s in clause.steps)
        )
        for clause in program.clauses
    ]
    return replace(
        program,
        clauses=tuple(clauses),
        outputs=frozenset(map(name, program.outputs)),
        facts={name(p): table for p, table in program.facts.items()},
        inputs={name(p): kinds for p, kinds in program.inputs.items()},
        ties={name(p): tie for p, tie in program.ties.items()},
        failures={name(p): failure for p, failure in program.failures.items()},
    )
