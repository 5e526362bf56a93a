"""Turns many clauses that differ only in their constants, such as a decision table, into one clause and a table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from courteous.compiler.program import Atom, Clause, Each, Program, Step, auxiliary
from courteous.compiler.syntax.tree import Call, Term, Var
from courteous.compiler.table import Table
from courteous.compiler.terms import is_value

WHICH_RULE = Var("#rule")  # its value is a position in `Program.origins`
_WORTH_A_TABLE = 16


def tabulate(program: Program) -> Program:
    """`f(5) <- z(a).  f(7) <- z(b).` and so on becomes `f(?F) <- t(?F, ?Z), z(?Z).  t(5, a).  t(7, b).`"""
    program = _lists_as_tables(program)
    shapes: dict[object, list[tuple[Clause, list[Any]]]] = {}
    for number, clause in enumerate(program.clauses):
        constants: list[Any] = []
        many = len(program.definitions[clause.head.predicate]) >= _WORTH_A_TABLE
        shapes.setdefault(_shape(clause, constants) if many else number, []).append((clause, constants))
    clauses, facts, origins = [], dict(program.facts), list(program.origins)
    for members in shapes.values():
        first = members[0][0]
        if len(members) < _WORTH_A_TABLE:
            clauses += [clause for clause, _ in members]
            continue
        columns = list(zip(*(constants for _, constants in members), strict=True))
        fillers = [column[0] if len(set(column)) == 1 else Var(f"#column{n}") for n, column in enumerate(columns)]
        varying = [n for n, filler in enumerate(fillers) if isinstance(filler, Var)]
        row = auxiliary(f"table{len(facts)}", first.head.predicate, [*(fillers[n] for n in varying), WHICH_RULE])
        numbers = list(range(len(origins), len(origins) + len(members)))
        facts[row.predicate] = Table.of_columns([*(list(columns[n]) for n in varying), numbers])
        origins += [clause.origin for clause, _ in members]
        remaining = iter(fillers)
        head = first.head._replace(args=_filled(first.head.args, remaining))
        clauses.append(first._replace(head=head, steps=(row, *(_filled_step(step, remaining) for step in first.steps))))
    return replace(program, clauses=tuple(clauses), facts=facts, origins=tuple(origins))


def _lists_as_tables(program: Program) -> Program:
    """`member(?X, [a, b, ...])` becomes `t(?X)`, which an engine looks up instead of scanning."""
    facts = dict(program.facts)

    def rewritten(step: Step, clause: Clause) -> Step:
        match step:
            case Each("member", (pattern, ("listof" | "setof", *items))) if len(items) >= _WORTH_A_TABLE:
                if is_value(step.args[1]):
                    atom = auxiliary(f"items{len(facts)}", clause.head.predicate, [pattern])
                    facts[atom.predicate] = Table.of_columns([items])
                    return atom
        return step

    clauses = [
        c._replace(steps=tuple(rewritten(step, c) for step in c.steps)) if Each in map(type, c.steps) else c
        for c in program.clauses
    ]
    return replace(program, clauses=tuple(clauses), facts=facts)


def _shape(clause: Clause, constants: list[Any]) -> object:
    """The clause with its variables numbered and holes for its constants, which are added to the list."""
    numbers: dict[str, int] = {}

    def shape(term: Term) -> object:
        if type(term) is Var:
            return numbers.setdefault(term.name, len(numbers))
        if type(term) is Call:
            return Call, term.name, *map(shape, term.args)
        if type(term) is tuple and not is_value(term):
            return term[0], *map(shape, term[1:])
        constants.append(term)
        return None

    def kind(step: Step) -> object:
        return (
            type(step),
            getattr(step, "predicate", None),
            getattr(step, "name", None),
            getattr(step, "positive", None),
        )

    return tuple([(kind(step), *map(shape, step.args)) for step in (clause.head, *clause.steps)])


def _filled(terms: tuple[Term, ...], fillers: Iterator[Term]) -> tuple[Term, ...]:
    def filled(term: Term) -> Term:
        if isinstance(term, Call):
            return replace(term, args=_filled(term.args, fillers))
        if isinstance(term, tuple) and not is_value(term):
            return (term[0], *_filled(term[1:], fillers))
        return term if isinstance(term, Var) else next(fillers)

    return tuple(map(filled, terms))


def _filled_step(step: Step, fillers: Iterator[Term]) -> Step:
    args = _filled(step.args, fillers)
    return step._replace(args=args) if isinstance(step, Atom) else replace(step, args=args)
