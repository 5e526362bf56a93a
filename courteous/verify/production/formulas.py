"""First-order claims about a working memory. The leaves are atoms, which may be negated."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from courteous.compiler.program import Atom
from courteous.compiler.runtime.values import value_order
from courteous.compiler.syntax.clp_writer import write_literal, write_term
from courteous.compiler.syntax.tree import Literal as Written
from courteous.compiler.syntax.tree import Predicate, Term, Var
from courteous.compiler.terms import substitute, variables_in

# Roles of predicates. A user's own have none.
INITIALLY = "initially"  # read in the first memory
MADE = "made"  # `f(X, Y)` says that Y is the term `f(X)`
CONTROL = "control"  # about the run, and false at its start

SAME = Predicate("=", 2, False, "same")
HALTED = Atom(Predicate("HALT", 0, False, CONTROL))
FIRED = Atom(Predicate("FIRED", 0, False, CONTROL))


@dataclass(frozen=True, slots=True)
class Connective:
    operator: Literal["and", "or", "iff", "exists", "forall"]
    parts: tuple[Formula, ...]
    variables: tuple[Var, ...] = ()


Formula = Atom | Connective


def _joined(operator: Literal["and", "or"], parts: Iterable[Formula]) -> Formula:
    flat = tuple(inner for part in parts for inner in operands(operator, part))
    return flat[0] if len(flat) == 1 else Connective(operator, flat)


def operands(operator: str, formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, Connective) and formula.operator == operator else (formula,)


def conjunction(*parts: Formula) -> Formula:
    return _joined("and", parts)


def disjunction(*parts: Formula) -> Formula:
    return _joined("or", parts)


def exists(variables: Iterable[Var], body: Formula) -> Formula:
    used = free_in(body)
    bound = tuple(variable for variable in dict.fromkeys(variables) if variable in used)
    return Connective("exists", (body,), bound) if bound else body


def closed(formula: Formula) -> Formula:
    """That some values make it true."""
    return exists(free_in(formula), formula)


def forall(variables: Iterable[Var], body: Formula) -> Formula:
    return negation(exists(variables, negation(body)))


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Atom):
        return formula.negated
    if formula.operator == "iff":
        return Connective("iff", (formula.parts[0], negation(formula.parts[1])))
    dual: Any = {"and": "or", "or": "and", "exists": "forall", "forall": "exists"}[formula.operator]
    return Connective(dual, tuple(map(negation, formula.parts)), formula.variables)


def atoms_in(formula: Formula) -> Iterator[Atom]:
    if isinstance(formula, Atom):
        yield formula
    else:
        for part in formula.parts:
            yield from atoms_in(part)


def variables_of(atoms: Iterable[Atom]) -> tuple[Var, ...]:
    return tuple(dict.fromkeys(variable for atom in atoms for variable in variables_in(atom.args)))


def free_in(formula: Formula) -> tuple[Var, ...]:
    if isinstance(formula, Atom):
        return variables_of([formula])
    return tuple(dict.fromkeys(v for part in formula.parts for v in free_in(part) if v not in formula.variables))


def quantifier_depth(formula: Formula) -> int:
    """The most variables that are in scope at once."""
    if isinstance(formula, Atom):
        return 0
    return len(formula.variables) + max(map(quantifier_depth, formula.parts), default=0)


def subterms(atoms: Iterable[Atom]) -> list[Term]:
    """Each one once, and after its own arguments."""
    found: dict[Term, None] = {}

    def visit(term: Any) -> None:
        for part in term[1:] if type(term) is tuple and term not in found else ():
            visit(part)
        found[term] = None

    for atom in atoms:
        for argument in atom.args:
            visit(argument)
    return list(found)


def filled(atom: Atom, binding: dict[Var, Any]) -> Atom:
    return Atom(atom.predicate, substitute(atom.args, binding), atom.positive)


def renamed(formula: Formula, names: dict[Var, Any]) -> Formula:
    if isinstance(formula, Atom):
        return filled(formula, names)
    free = {variable: name for variable, name in names.items() if variable not in formula.variables}
    return replace(formula, parts=tuple(renamed(part, free) for part in formula.parts))


def with_role(atom: Atom, role: str) -> Atom:
    return atom._replace(predicate=atom.predicate._replace(role=role))


def standardized(atoms: Sequence[Atom]) -> tuple[Atom, ...]:
    """With their variables renamed `?X`, `?Y`, `?Z`, `?X4` and so on."""
    names = {v: Var("XYZ"[n] if n < 3 else f"X{n + 1}") for n, v in enumerate(variables_of(atoms))}
    return tuple(filled(atom, names) for atom in atoms)


def atom_order(atom: Atom) -> tuple[Any, ...]:
    return atom.predicate, value_order(("", *atom.args))


def write_atom(atom: Atom) -> str:
    role = atom.predicate.role
    if atom.predicate == SAME or role == MADE:
        right = atom.args[0] if atom.predicate == SAME else (atom.predicate.name, *atom.args[:-1])
        return f"{write_term(atom.args[-1])} {'=' if atom.positive else '!='} {write_term(right)}"
    prefix = "not " * (not atom.positive) + "initially " * (role == INITIALLY)
    return prefix + write_literal(Written(atom.predicate, atom.args))
