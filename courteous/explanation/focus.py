"""Restricts a courteous program to the literals that an explanation will look at.

This is the magic-set method, but it asks for more than a query does: for every condition of a rule, even where another
is false, and for every rival of a literal, even one that could not win.
"""

from collections.abc import Iterable, Iterator, Set

from courteous.compiler.analysis.cycles import OFFERED, source_strata
from courteous.compiler.analysis.disputes import find_disputes, oppositions
from courteous.compiler.analysis.strata import reductions, three_valued
from courteous.compiler.program import Atom, Clause, auxiliary, general
from courteous.compiler.syntax.tree import OVERRIDES, Predicate, Var
from courteous.compiler.terms import is_value, variables_in
from courteous.compiler.theory import Theory

Keys = dict[Predicate, tuple[int, ...]]  # a predicate is exact only for the values of these columns that were asked


def asked(atom: Atom, keys: Keys) -> list[Atom]:
    """The atom, if one is needed, that says that this one was asked for."""
    columns = keys.get(atom.predicate)
    return [auxiliary(f"asked{len(atom.args)}", atom.predicate, (atom.args[n] for n in columns))] if columns else []


def focus(theory: Theory) -> tuple[Theory, Keys]:
    """For the query `d(o1, ?P)`, `d(?O, 5) <- g(?O).` becomes `d(?O, 5) <- asked_d(?O), g(?O).  asked_d(o1).`"""
    program = theory.program
    if not any(is_value(arg) for clause in program.clauses for atom in clause.atoms for arg in atom.args):
        return theory, {}
    doubtful = three_valued(source_strata(program, find_disputes(theory)))
    focused, keys = _Focus(theory, doubtful).rewrite()
    # Passing values through derived predicates may close a cycle through negation, which would change the meaning.
    layers = source_strata(focused.program, find_disputes(focused))
    reduced = set(reductions(program))
    if three_valued(layers) <= doubtful and not any(each.recursive and reduced & {*each.predicates} for each in layers):
        return focused, keys
    return _Focus(theory, program.definitions.keys()).rewrite()


class _Focus:
    def __init__(self, theory: Theory, opaque: Set[Predicate]) -> None:
        self.theory = theory
        self.definitions = theory.program.definitions
        self.opaque = opaque  # values do not pass through these
        self.rivals: dict[Predicate, list[tuple[Atom, Atom]]] = {}
        for each in oppositions(theory.mutexes, self.definitions):
            for mine, theirs, given, _ in (each, each.reversed):
                consulted = (theirs, *given, general(OVERRIDES, "#label"))
                self.rivals.setdefault(mine.predicate, []).extend((mine, atom) for atom in consulted)
        self.keys: Keys = {}
        self._spread(sorted(theory.program.outputs))

    def _spread(self, roots: Iterable[Predicate]) -> None:
        """A predicate's keys are the columns that every call of it binds."""
        self.keys |= dict.fromkeys(roots, ())
        pending = list(self.keys)
        while pending:
            for call, columns, _ in list(self._calls(pending.pop())):
                before = self.keys.get(call.predicate)
                now = columns if before is None else tuple(column for column in before if column in columns)
                if now != before:
                    self.keys[call.predicate] = now
                    pending.append(call.predicate)

    def _calls(self, predicate: Predicate) -> Iterator[tuple[Atom, tuple[int, ...], list[Atom]]]:
        """Each derived atom that a predicate consults, its bound columns, and the atoms that bind them."""
        for clause in self.definitions.get(predicate, ()):
            yield from self._passing(clause.head, clause.atoms)
        for mine, other in self.rivals.get(predicate, ()):
            yield from self._passing(mine, [other])

    def _passing(self, head: Atom, waiting: list[Atom]) -> Iterator[tuple[Atom, tuple[int, ...], list[Atom]]]:
        supply = asked(head, self.keys)
        known = set(variables_in(tuple(atom.args for atom in supply)))

        def columns(atom: Atom) -> tuple[int, ...]:
            clauses = self.definitions.get(atom.predicate)
            usable = atom.args[:-1] if clauses and clauses[0].reduce else atom.args
            return tuple(n for n, arg in enumerate(usable) if is_value(arg) or (type(arg) is Var and arg in known))

        while waiting:
            atom = next((each for each in waiting if each.positive and columns(each)), waiting[0])
            waiting.remove(atom)
            if atom.predicate in self.definitions:
                yield atom, columns(atom), list(supply)
            passes = atom.positive and atom.predicate not in self.opaque and atom.predicate.role != OFFERED
            if passes and columns(atom) and not known.issuperset(variables_in(atom.args)):
                supply.append(atom)
                known.update(variables_in(atom.args))

    def rewrite(self) -> tuple[Theory, Keys]:
        program = self.theory.program
        clauses = [
            clause if clause.reduce else clause._replace(steps=(*asked(clause.head, self.keys), *clause.steps))
            for clause in program.clauses
        ]
        demands = [
            Clause(head, tuple(supply))
            for predicate in self.keys
            for call, _, supply in self._calls(predicate)
            for head in asked(call, self.keys)
            if head not in supply
        ]
        focused = program.with_clauses([*clauses, *dict.fromkeys(demands)])
        return self.theory._replace(program=focused), {p: columns for p, columns in self.keys.items() if columns}
