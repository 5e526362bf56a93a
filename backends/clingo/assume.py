"""Lets a program whose inputs are still to come be plain ASP, by assuming that their numbers are small integers."""

from dataclasses import replace

from courteous.compiler.kinds import Kind
from courteous.compiler.program import Atom, Check, Program
from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.terms import is_pattern, variables_in

Columns = set[tuple[Predicate, int]]


def computed_columns(program: Program) -> Columns:
    """The inputs' columns that may hold numbers, and whose values reach a computation or an ordering."""
    found: Columns = set()
    size = -1
    while size < len(found):
        size = len(found)
        for clause in program.clauses:
            used = {
                v
                for n, arg in enumerate(clause.head.args)
                if (clause.head.predicate, n) in found
                for v in variables_in(arg)
            }
            used.update(variables_in(clause.head.args[-1]) if clause.reduce not in ("", "count") else ())
            for step in clause.steps:
                equality = isinstance(step, Check) and step.name in ("equals", "notEquals") and is_pattern(step.args)
                used.update(() if isinstance(step, Atom) or equality else variables_in(step.args))
            found.update(
                (atom.predicate, n)
                for atom in clause.atoms
                if atom.positive
                for n, arg in enumerate(atom.args)
                if arg in used
            )
    return {(p, n) for p, n in found if p in program.inputs and program.inputs[p][n].sorts & Sort.INTEGER}


def assume_integers(program: Program, columns: Columns, bound: int) -> Program:
    small = Kind(Sort.INTEGER, -bound, bound, 0)
    inputs = {
        predicate: tuple(small if (predicate, n) in columns else kind for n, kind in enumerate(kinds))
        for predicate, kinds in program.inputs.items()
    }
    return replace(program, inputs=inputs)
