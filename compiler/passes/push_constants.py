"""Magic sets: pushes a query's constants down, so that only the rows that it needs are derived."""

from collections.abc import Iterator, Set
from typing import Any

from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.analysis.strata import dependencies, strata, three_valued
from courteous.compiler.passes.normalize import SENSED
from courteous.compiler.program import Atom, Clause, Program, auxiliary
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.compiler.terms import is_value, substitute, variables_in

PARAMETERS = "parameters"  # the role of the input whose one row holds a prepared query's arguments
_Bound = dict[Predicate, tuple[int, ...]]  # the arguments that every call of a predicate binds


def push_constants(program: Program) -> Program:
    """For the query `d(o1, ?P)`, `d(?O, 5) <- g(?O).` becomes `d(?O, 5) <- needed_d(?O), g(?O).  needed_d(o1).`

    Bindings pass through derived predicates too, unless that would make a new cycle through negation.
    """
    layers = strata(program)
    doubtful = three_valued(layers)
    for opaque in (doubtful, set(program.definitions)):
        pushed = _Pusher(program, opaque).rewrite()
        after = strata(pushed)
        reduced = {clause.head.predicate for clause in pushed.clauses if clause.reduce}
        if three_valued(after) <= doubtful and not any(s.recursive and reduced & set(s.predicates) for s in after):
            return pushed
    return program


def _reports(program: Program) -> Iterator[tuple[Predicate, tuple[Any, ...], Atom]]:
    """Each relation of failures or conflicts, its columns, and the head that its rows are about."""
    for predicate, failure in program.failures.items():
        yield predicate, failure.variables, failure.owner
    for predicate, (row, literals, key, _) in program.ties.items():
        for literal in literals:
            lost = {v: Var(f"#lost{n}") for n, v in enumerate(variables_in(literal.args)) if v not in key}
            yield predicate, row.args, literal._replace(args=substitute(literal.args, lost))


class _Pusher:
    def __init__(self, program: Program, opaque: Set[Predicate]) -> None:
        self.program = program
        # Bindings do not pass through these. A sensor's answers must not decide whether it is asked.
        self.opaque = {*opaque, *(predicate for predicate in program.inputs if predicate.role == SENSED)}
        called = reachable(dependencies(program.clauses), program.outputs)
        self.reporters: dict[Predicate, list[tuple[Atom, Clause]]] = {}
        for predicate, columns, owner in _reports(program):
            for clause in () if predicate in called else program.definitions.get(predicate, ()):
                args = substitute(owner.args, dict(zip(columns, clause.head.args, strict=True)))
                self.reporters.setdefault(owner.predicate, []).append((owner._replace(args=args), clause))
        uncalled = [p for p in self.reporters if p not in called or p not in program.definitions]
        self.bound: _Bound = dict.fromkeys([*sorted(program.outputs), *uncalled], ())
        pending = list(self.bound)
        while pending:
            for owner, clause in self._clauses_for(pending.pop()):
                for call, columns, _ in self._calls(owner, clause):
                    before = self.bound.get(call.predicate)
                    now = columns if before is None else tuple(column for column in before if column in columns)
                    if now != before:
                        self.bound[call.predicate] = now
                        pending.append(call.predicate)

    def _clauses_for(self, predicate: Predicate) -> list[tuple[Atom, Clause]]:
        """Its clauses, and those that report on them, each with the head whose demand restricts it."""
        own = [(clause.head, clause) for clause in self.program.definitions.get(predicate, ())]
        return own + self.reporters.get(predicate, [])

    def _needed(self, atom: Atom) -> list[Atom]:
        columns = self.bound[atom.predicate]
        role = f"needed/{atom.predicate.arity}"
        return [auxiliary(role, atom.predicate, (atom.args[column] for column in columns))] if columns else []

    def _calls(self, owner: Atom, clause: Clause) -> Iterator[tuple[Atom, tuple[int, ...], list[Atom]]]:
        """Each derived atom, with the arguments that are known when it is called and the atoms that supply them."""
        supply = self._needed(owner)
        known: set[Var] = set(variables_in(tuple(atom.args for atom in supply)))
        waiting = clause.atoms

        def columns(atom: Atom) -> tuple[int, ...]:
            last = self.program.definitions.get(atom.predicate, [clause._replace(reduce="")])[0].reduce != ""
            usable = atom.args[: -1 if last else None]
            return tuple(n for n, arg in enumerate(usable) if is_value(arg) or (type(arg) is Var and arg in known))

        def urgency(atom: Atom) -> tuple[int, ...]:
            """A wide table that is joined on one column may be read nearly whole, so it waits for narrower atoms."""
            variables, given = set(variables_in(atom.args)), atom.predicate.role == PARAMETERS
            joined, unknown = given or not known.isdisjoint(variables), 0 if given else len(variables - known)
            stored = atom.predicate not in self.program.definitions
            return atom.positive, joined, bool(columns(atom)), -max(unknown, 1), stored

        while waiting:
            atom = max(waiting, key=urgency)
            waiting.remove(atom)
            if atom.predicate in self.program.definitions:
                yield atom, columns(atom), list(supply)
            if atom.positive and atom.predicate not in self.opaque and any(urgency(atom)[1:3]):
                supply.append(atom)
                known.update(variables_in(atom.args))

    def rewrite(self) -> Program:
        clauses = []
        for predicate in self.bound:
            for owner, clause in self._clauses_for(predicate):
                for call, _, supply in self._calls(owner, clause):
                    clauses += [Clause(head, tuple(supply)) for head in self._needed(call) if head not in supply]
                clauses.append(
                    clause if clause.reduce else clause._replace(steps=(*self._needed(owner), *clause.steps))
                )
        return self.program.with_clauses(clauses)
