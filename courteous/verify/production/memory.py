"""A working memory, and what holds in it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from courteous.compiler.program import Atom
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.compiler.terms import Binding, is_value, match, substitute
from courteous.verify.production.formulas import (
    SAME,
    Connective,
    Formula,
    atom_order,
    atoms_in,
    negation,
    operands,
    quantifier_depth,
    subterms,
)


class Memory:
    """A set of ground atoms, indexed by each argument."""

    def __init__(self, atoms: Iterable[Atom] = ()) -> None:
        self._rows: dict[Predicate, dict[Row, None]] = {}
        self._indexes: dict[Predicate, dict[int, dict[Any, dict[Row, None]]]] = {}
        for atom in atoms:
            self.add(atom)

    def __contains__(self, atom: Atom) -> bool:
        return atom.args in self._rows.get(atom.predicate, ())

    def __iter__(self) -> Iterator[Atom]:
        return (Atom(predicate, row) for predicate, rows in self._rows.items() for row in rows)

    def sorted(self) -> list[Atom]:
        """Those that the user gave or a rule added."""
        return sorted((atom for atom in self if not atom.predicate.role), key=atom_order)

    def add(self, atom: Atom) -> None:
        self._rows.setdefault(atom.predicate, {})[atom.args] = None
        for column, index in self._indexes.get(atom.predicate, {}).items():
            index.setdefault(atom.args[column], {})[atom.args] = None

    def remove(self, atom: Atom) -> None:
        del self._rows[atom.predicate][atom.args]
        for column, index in self._indexes.get(atom.predicate, {}).items():
            del index[atom.args[column]][atom.args]

    def _candidates(self, predicate: Predicate, args: tuple[Any, ...]) -> Iterable[Row]:
        rows = self._rows.get(predicate, {})
        known = [column for column, argument in enumerate(args) if is_value(argument)]
        if len(known) == len(args):
            return [args] * (args in rows)
        indexes = self._indexes.setdefault(predicate, {})
        for column in set(known) - indexes.keys():
            indexes[column] = {}
            for row in rows:
                indexes[column].setdefault(row[column], {})[row] = None
        return min((indexes[column].get(args[column], {}) for column in known), key=len, default=rows)

    def join(self, patterns: Sequence[Atom], binding: Binding) -> Iterator[Binding]:
        """The extensions of `binding` that put all the patterns in the memory."""
        pending = [iter([binding])]
        while pending:
            found = next(pending[-1], None)
            if found is None:
                pending.pop()
            elif len(pending) > len(patterns):
                yield found
            else:
                pending.append(self._extensions(patterns[len(pending) - 1], found))

    def _extensions(self, pattern: Atom, binding: Binding) -> Iterator[Binding]:
        args = substitute(pattern.args, binding)
        for row in self._candidates(pattern.predicate, args):
            if (found := match(args, row, binding)) is not None:
                yield found


def example(formula: Formula, memory: Memory) -> Binding | None:
    """Values of a closed formula's outermost `exists` that make it true, if it is.

    Variables range over all terms. Those that neither the memory nor the formula has are all alike, so one for each
    variable stands for the rest.
    """
    objects = [term for term in subterms([*memory, *atoms_in(formula)]) if is_value(term)]
    names = (f"other{number}" for number in range(1, len(objects) + quantifier_depth(formula) + 1))
    objects += [name for name in names if name not in objects][: quantifier_depth(formula)]

    def search(variables: Sequence[Var], body: Formula, outer: Binding) -> Binding | None:
        required = [a for a in operands("and", body) if isinstance(a, Atom) and a.positive and a.predicate != SAME]
        for joined in memory.join(required, {v: value for v, value in outer.items() if v not in variables}):
            rest = [variable for variable in variables if variable not in joined]
            for values in product(objects, repeat=len(rest)):
                if holds(body, binding := joined | dict(zip(rest, values, strict=True))):
                    return binding
        return None

    def holds(part: Formula, binding: Binding) -> bool:
        if isinstance(part, Atom):
            args = substitute(part.args, binding)
            there = args[0] == args[1] if part.predicate == SAME else Atom(part.predicate, args) in memory
            return bool(there == part.positive)
        match part.operator:
            case "exists":
                return search(part.variables, part.parts[0], binding) is not None
            case "forall":
                return not holds(negation(part), binding)
            case "iff":
                return holds(part.parts[0], binding) == holds(part.parts[1], binding)
        return (all if part.operator == "and" else any)(holds(inner, binding) for inner in part.parts)

    if isinstance(formula, Connective) and formula.operator == "exists":
        return search(formula.variables, formula.parts[0], {})
    return search((), formula, {})
