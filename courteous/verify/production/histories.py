"""Searches for a first memory and a history of a given length, and replays what it finds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice, product, starmap
from typing import Any, NamedTuple

import z3

from courteous.backends.watchdog import watched
from courteous.compiler.errors import LimitError
from courteous.compiler.program import Atom
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Predicate
from courteous.verify.production.formulas import INITIALLY, Formula, atom_order, with_role
from courteous.verify.production.interpreter import Firing, Machine
from courteous.verify.production.memory import example
from courteous.verify.production.system import Instance, System
from courteous.verify.production.theory import State, Step, Theory
from courteous.verify.solver import UndecidedError, satisfiable

_MOST_FAILURES, _MOST_TERMS = 2, 200
_TIDYING_SECONDS = 3.0
_ROWS = (1, 2, 4, 8, 16, 32)  # of each predicate in a first memory


class UnconfirmedError(UndecidedError):
    """The theory allows a history of that length, but none was found that the interpreter does."""


class Replay(NamedTuple):
    first: list[Atom]
    trace: list[Firing]
    machine: Machine  # at the end; its memory also has the first one's atoms, marked as such


def replay(system: System, assumed: Formula, first: Sequence[Atom], history: Iterable[Instance]) -> Replay | None:
    """None unless the memory meets the assumptions and each firing is allowed."""
    machine = Machine(system, [*first, *(with_role(atom, INITIALLY) for atom in first)])
    if example(assumed, machine.memory) is None:
        return None
    trace = []
    for instance in history:
        if not machine.applies(instance):
            return None
        trace.append(machine.fire(instance))
    return Replay(sorted(first, key=atom_order), trace, machine)


class Histories:
    """`assumed` says, among other things, that the `fixed` predicates have just those rows."""

    def __init__(self, theory: Theory, assumed: Formula, fixed: Mapping[Predicate, Sequence[Row]]) -> None:
        self.theory, self.assumed, self.fixed = theory, assumed, fixed
        self._steps: list[Step] = []

    def state(self, length: int) -> State:
        while len(self._steps) < length:
            self._steps.append(self.theory.step(self.state(len(self._steps)), self.theory.rules))
        return self._steps[length - 1].after if length else self.theory.start

    def find(self, length: int, goal: Any, depth: int, shows: Callable[[Replay], object]) -> Replay | None:
        """None if no first memory, of any size, has such a history. `depth` is the goal's `quantifier_depth`."""
        theory = self.theory
        self.state(length)
        formulas = [theory.first(self.assumed, depth), *(step.formula for step in self._steps[:length]), goal]
        if not satisfiable(theory.solver(*formulas), theory.budget):
            return None
        failures = 0
        # With function symbols the theory may have only endless memories in mind, which no number of rows will match.
        for size in (size for size in _ROWS if size <= length + 3 or not theory.makers):
            rows = {p: self._blank(p, size) for p in theory.predicates if p not in self.fixed}
            flags = [there for blank in rows.values() for there, _ in blank]
            cells = [cell for blank in rows.values() for _, row in blank for cell in row]
            cells += [value for step in self._steps[:length] for value in step.parameters]
            solver = theory.solver(*formulas, *starmap(self._just, rows.items()), *self._terms_over(cells))
            models = self._ever_smaller(solver, flags)
            for model in reversed(models):
                if found := self._confirmed(*self._decode(model, rows, length), shows):
                    return found
            if (failures := failures + bool(models)) == _MOST_FAILURES:
                break
        raise UnconfirmedError

    def _confirmed(
        self, first: list[Atom], history: list[Instance], shows: Callable[[Replay], object]
    ) -> Replay | None:
        def attempt() -> Replay | None:
            found = replay(self.theory.system, self.assumed, first, history)
            return found if found and shows(found) else None

        try:
            return watched(self.theory.budget.limits, attempt)
        except LimitError:
            raise UndecidedError from None

    def _terms_over(self, cells: list[Any]) -> list[Any]:
        """A model may leave out a term that a `not` asks about, so those made from these values are put in."""
        theory, values = self.theory, [*cells, *self.theory.constants.values()]
        wanted = ((maker, args) for maker in theory.makers for args in product(values, repeat=maker.arity - 1))
        return [theory.anywhere(maker, (*args, theory.fresh())) for maker, args in islice(wanted, _MOST_TERMS)]

    def _ever_smaller(self, solver: Any, flags: list[Any]) -> list[Any]:
        """Models, each with fewer of the flags set than the one before."""
        if not satisfiable(solver, self.theory.budget):
            return []
        models, tidying = [solver.model()], self.theory.budget.part(_TIDYING_SECONDS)
        with suppress(UndecidedError):
            while used := sum(z3.is_true(models[-1].eval(flag, True)) for flag in flags):
                solver.add(z3.AtMost(*flags, used - 1))
                if not satisfiable(solver, tidying):
                    break
                models.append(solver.model())
        return models

    def _blank(self, predicate: Predicate, size: int) -> list[tuple[Any, list[Any]]]:
        theory = self.theory
        return [(theory.flag(), [theory.fresh() for _ in range(predicate.arity)]) for _ in range(size)]

    def _just(self, predicate: Predicate, rows: list[tuple[Any, list[Any]]]) -> Any:
        theory = self.theory

        def listed(args: tuple[Any, ...]) -> Any:
            return theory.some(z3.And(there, theory.same(args, row)) for there, row in rows)

        return theory.for_all(predicate.arity, lambda args: theory.start(predicate, args) == listed(args))

    def _decode(
        self, model: Any, rows: Mapping[Predicate, list[tuple[Any, list[Any]]]], length: int
    ) -> tuple[list[Atom], list[Instance]]:
        term = _Terms(self.theory, model)
        history = []
        for step in self._steps[:length]:
            rule = self.theory.rules[model.eval(step.choice, True).as_long()].source
            history.append(Instance(rule, tuple(map(term, step.parameters[: len(rule.variables)]))))
        first = [Atom(predicate, row) for predicate, listed in self.fixed.items() for row in listed]
        for predicate, blank in rows.items():
            first += [Atom(predicate, tuple(map(term, row))) for there, row in blank if model.eval(there, True)]
        return list(dict.fromkeys(first)), history


class _Terms:
    """Turns a model's elements into terms. One that nothing pins down becomes a new symbol."""

    def __init__(self, theory: Theory, model: Any) -> None:
        self.theory, self.model = theory, model
        self.known = {str(model.eval(constant, True)): term for term, constant in theory.constants.items()}
        names = (f"t{number}" if number > 1 else "t" for number in count(1))
        self.names = (name for name in names if name not in theory.constants)

    def __call__(self, value: Any) -> Any:
        element = self.model.eval(value, True)
        if str(element) not in self.known:
            self.known[str(element)] = self._compound(element) or next(self.names)
        return self.known[str(element)]

    def _compound(self, element: Any) -> tuple[Any, ...] | None:
        for maker in self.theory.makers:
            for args in product(self.model.get_universe(self.theory.sort), repeat=maker.arity - 1):
                self.theory.budget.spend()
                if self.model.eval(self.theory.anywhere(maker, (*args, element)), True):
                    return (maker.name, *map(self, args))
        return None
