"""Orders each clause's steps for an engine that runs them left to right, and marks those that need a guard."""

from collections.abc import Iterable, Set
from dataclasses import replace

from courteous.compiler.analysis.inference import Environment, Kinds, step_can_fail
from courteous.compiler.analysis.safety import is_ready
from courteous.compiler.analysis.strata import strata
from courteous.compiler.passes.add_failure_rules import FAILED
from courteous.compiler.passes.push_constants import PARAMETERS
from courteous.compiler.program import Atom, Check, Clause, Each, Equal, Fails, Program, Step
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.compiler.terms import variables_in

_UNKNOWN_SIZE = 1000.0


class Planner:
    """Greedy join ordering, from the sizes of the facts and estimates for the rest."""

    def __init__(self, program: Program) -> None:
        self.kinds = Kinds(program)
        self.sizes: dict[Predicate, float] = {predicate: len(table) for predicate, table in program.facts.items()}
        self.sizes |= {p: 1.0 if p.role == PARAMETERS else _UNKNOWN_SIZE for p in program.inputs}
        for stratum in strata(program):
            self.sizes |= dict.fromkeys(stratum.predicates, 1.0)
            for predicate in stratum.predicates:
                rows = sum(self._order(clause.steps, ())[1] for clause in program.definitions[predicate])
                self.sizes[predicate] = min(rows * (10 if stratum.recursive else 1), 1e12) if predicate.arity else 1
                if predicate.role.startswith(FAILED):  # it is empty in any run that gives answers
                    self.sizes[predicate] = 1

    def plan(self, clause: Clause, first: int | None = None) -> Clause:
        """The clause in running order. With `first`, that step leads: it reads the new rows of a recursion."""
        lead = [] if first is None else [clause.steps[first]]
        rest = [step for index, step in enumerate(clause.steps) if index != first]
        environment: Environment = {}
        steps = []
        for step in lead + self._order(rest, variables_in(tuple(step.args for step in lead)))[0]:
            step = _directed(step, environment.keys())
            if not isinstance(step, Atom | Fails):
                step = replace(step, fallible=step_can_fail(step, environment))
            self.kinds.advance(environment, step)
            steps.append(step)
        return clause._replace(steps=tuple(steps))

    def _order(self, steps: Iterable[Step], given: Iterable[Var]) -> tuple[list[Step], float]:
        """The steps in order, and about how many solutions they have."""
        bound, ordered, rows = set(given), [], 1.0
        waiting = [(step, set(variables_in(step.args))) for step in steps]
        while waiting:
            costs = [self._fan_out(step, mentioned, bound) for step, mentioned in waiting]
            cheapest = min(costs)
            step, mentioned = waiting.pop(costs.index(cheapest))
            ordered.append(step)
            bound |= mentioned
            rows = min(rows * max(cheapest, 1), 1e12)
        return ordered, rows

    def _fan_out(self, step: Step, mentioned: Set[Var], bound: Set[Var]) -> float:
        if mentioned <= bound:
            return 0.5 if isinstance(step, Atom) else 0.0
        if not is_ready(step, bound):
            return float("inf")
        if not isinstance(step, Atom):
            return 3.0 if isinstance(step, Each) else 0.9
        size = self.sizes.get(step.predicate, 0)
        joined = sum(isinstance(argument, Var) and argument in bound for argument in step.args)
        fixed = sum(not variables_in(argument) for argument in step.args)
        # A join column is taken to be nearly a key, and a constant to be one of a few values.
        return max(1.0, size ** (0.25**joined) / 4**fixed)


def _directed(step: Step, bound: Set[Var]) -> Step:
    """An equation as the binding or the test that it is at this point."""
    if not isinstance(step, Equal):
        return step
    left, right = (all(variable in bound for variable in variables_in(side)) for side in step.args)
    if left and right:
        return Check("equals", step.args)
    return step if right else Equal(step.args[::-1])


def order_steps(program: Program) -> Program:
    planner = Planner(program)
    return program.with_clauses(map(planner.plan, program.clauses))
