"""Makes failed computations visible.

In an ordinary clause a computation that fails just drops the instance. This pass adds, for each one that can, a
clause that finds the instances in which it fails and no other condition is false.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from courteous.compiler.analysis.inference import Kinds, are_ordered, computation, step_can_fail
from courteous.compiler.analysis.safety import is_ready, schedule
from courteous.compiler.analysis.strata import strata, three_valued
from courteous.compiler.errors import LimitError
from courteous.compiler.limits import MAX_BRANCHES
from courteous.compiler.passes.flatten import COMPUTED
from courteous.compiler.passes.unnest import CONTEXT, DEMAND
from courteous.compiler.program import (
    Atom,
    Check,
    Clause,
    Each,
    Equal,
    Fails,
    Failure,
    Program,
    Step,
    auxiliary,
    step_variables,
    substitute_steps,
)
from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import Predicate, Term, Var, position_of
from courteous.compiler.terms import is_pattern, substitute, variables_in

UNDEFINED = "undefined"
# These repeat some of a rule's conditions, whose failures the rule itself reports.
_COPIES = (CONTEXT, DEMAND, "scope", "widened", "labels")


def add_failure_rules(program: Program) -> Program:
    """`u(?U) <- q(?Q), ?U = 1 / ?Q.` gains `failed(?Q) <- q(?Q), fails(1 / ?Q).`"""
    kinds = Kinds(program)
    doubtful = three_valued(strata(program))
    clauses = [clause._replace(context=()) if clause.context else clause for clause in program.clauses]
    failures: dict[Predicate, Failure] = {}
    for clause in program.clauses:
        if clause.head.predicate.role.startswith(_COPIES) or (
            not clause.reduce and len(clause.atoms) == len(clause.steps)
        ):
            continue
        if clause.reduce:
            found = _aggregate_failures(clause, kinds, clause.atoms[0].predicate in doubtful, clauses)
        else:
            found = _step_failures(clause, kinds)
        for cause, shown, bodies in found:
            head = auxiliary(f"failed{len(failures) + 1}", clause.head.predicate._replace(role=""), shown)
            lost = {v: Var(f"#lost{n}") for n, v in enumerate(variables_in(clause.head.args)) if v not in shown}
            owner = clause.head._replace(args=substitute(clause.head.args, lost))
            failures[head.predicate] = Failure(shown, cause, clause.origin, owner)
            listed = list(islice(bodies, MAX_BRANCHES + 1))
            if len(listed) > MAX_BRANCHES:
                raise LimitError("this rule negates too many computed literals", position_of(clause.origin))
            clauses += [Clause(head, tuple(body), clause.origin) for body in listed]
    return replace(program, clauses=tuple(clauses), failures=failures)


_Found = Iterator[tuple[Term, tuple[Var, ...], Iterator[list[Step]]]]


def _aggregate_failures(clause: Clause, kinds: Kinds, doubtful: bool, clauses: list[Clause]) -> _Found:
    rows, (*key, value) = clause.atoms[0], clause.head.args
    shown = tuple(variables_in(clause.head.args))
    # The result's variable stands for each value here, so conditions on the result do not apply.
    context = [step for step in clause.context if value not in variables_in(step.args)]
    if doubtful:
        yield UNDEFINED, shown, _leniently([rows, rows.negated], context, kinds)
    kind = kinds[rows.predicate][rows.args.index(value)]
    sound = {"sum": kind.within(Sort.NUMBER), "avg": kind.within(Sort.NUMBER), "the": False}
    if not sound.get(clause.reduce, clause.reduce not in ("min", "max") or are_ordered([kind])):
        reduced = auxiliary("reduced", clause.head.predicate, key)
        clauses.append(Clause(reduced, (clause.head,), clause.origin))
        yield clause.reduce, shown, _leniently([rows, reduced.negated], context, kinds)


def _step_failures(clause: Clause, kinds: Kinds) -> _Found:
    environment = kinds.environment(clause.steps + clause.context)
    for step in clause.steps:
        if not step_can_fail(step, environment):
            continue
        cause = computation(step)
        results = {v for v in variables_in(step.args) if v.name.startswith(COMPUTED)} - set(variables_in(cause))
        others = [
            other
            for other in clause.steps + clause.context
            if other is not step and results.isdisjoint(variables_in(other.args))
        ]
        if isinstance(step, Equal):  # of a side that is a pattern, only the computations count
            cause = ("sides", *(side for side in step.args if not is_pattern(side)))
        strict, bound = _providing(others, variables_in(cause))
        if bound.issuperset(variables_in(cause)):
            rest = [other for other in others if all(other is not kept for kept in strict)]
            yield cause, tuple(step_variables(strict)), _leniently([*strict, Fails((cause,))], rest, kinds)


def _providing(steps: Sequence[Step], wanted: Sequence[Var]) -> tuple[list[Step], set[Var]]:
    """The positive atoms, and the computations that it takes to bind the wanted variables."""
    ordered, _ = schedule(steps)
    binders: list[tuple[Step, set[Var]]] = []
    bound: set[Var] = set()
    for step in ordered:
        binders.append((step, set(variables_in(step.args)) - bound))
        bound.update(variables_in(step.args))
    needed, kept = set(wanted), []
    for step, binds in reversed(binders):
        if (isinstance(step, Atom) and step.positive) or not binds.isdisjoint(needed):
            kept.append(step)
            needed.update(() if isinstance(step, Atom) else variables_in(step.args))
    return kept[::-1], bound


def _leniently(body: list[Step], rest: Sequence[Step], kinds: Kinds) -> Iterator[list[Step]]:
    """Bodies that extend this one, and together hold where each of the `rest` holds, fails or needs a failed result."""
    body, waiting = list(body), schedule(rest, step_variables(body))[0]
    while waiting:
        step, *waiting = waiting
        bound = set(step_variables(body))
        if not is_ready(step, bound):
            continue
        new = [variable for variable in variables_in(step.args) if variable not in bound]
        environment = kinds.environment([*body, step])
        if not step_can_fail(step, environment):
            body.append(step)
        elif isinstance(step, Check):
            body.append(replace(step, lenient=True))
        elif isinstance(step, Equal) and not new:
            body.append(Check("equals", step.args, lenient=True))
        elif isinstance(step, Equal) and new[0] in step.args and not _is_matched(new[0], waiting):
            value = step.args[step.args[0] == new[0]]
            waiting = list(substitute_steps(waiting, {new[0]: value}))
        else:
            cause = computation(step) if isinstance(step, Each) else step.args[not is_pattern(step.args[1])]
            yield from _leniently([*body, Fails((cause,))], waiting, kinds)
            body.append(step)
    yield body


def _is_matched(variable: Var, steps: Sequence[Step]) -> bool:
    """Whether the variable stands where only a pattern can."""
    places = [step.args[: 1 if isinstance(step, Each) else None] for step in steps if isinstance(step, Atom | Each)]
    return variable in variables_in(tuple(places))
