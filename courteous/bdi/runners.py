"""Calls a compiled query on a store. An agent asks several tiny ones for each action, so a call must be cheap."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, partial
from operator import itemgetter
from typing import Any

from courteous.backends.python import Evaluator, evaluator, model_of
from courteous.backends.watchdog import watched
from courteous.compiler.limits import Limits
from courteous.compiler.passes.drop_unreachable import drop_unreachable
from courteous.compiler.passes.push_constants import PARAMETERS
from courteous.compiler.program import Atom, Check, Each, Equal, Program, step_variables
from courteous.compiler.runtime.relations import StoredRelation
from courteous.compiler.runtime.values import ComputationError, Row, ValueTooLargeError
from courteous.failures import raise_failures
from courteous.problem import with_stated
from courteous.results import Conflict, read_conflicts

Store = list[StoredRelation]  # a relation for each slot
Condition = Callable[[Store, Row], Collection[Row]]  # from the values of the given variables to the true answers


def picker(positions: Sequence[int]) -> Callable[[Sequence[Any]], Any]:
    """Like `itemgetter`, but it gives a sequence however few the positions are."""
    if len(positions) > 1:
        return itemgetter(*positions)
    return itemgetter(slice(positions[0], positions[0] + 1) if positions else slice(0))


def _unguarded(program: Program) -> Program:
    """The program that raises at a failed computation, where the original goes on to find out whether it matters."""
    clauses = [
        clause._replace(
            steps=tuple(replace(s, fallible=False) if isinstance(s, Check | Equal | Each) else s for s in clause.steps)
        )
        for clause in program.clauses
    ]
    return replace(
        program, clauses=drop_unreachable(replace(program, clauses=tuple(clauses), failures={})).clauses, failures={}
    )


def _is_one_scan(program: Program) -> bool:
    """Whether it reads through one relation at most, so that it needs no watching."""
    for clause in program.clauses:
        given = set(step_variables(atom for atom in clause.atoms if atom.predicate.role == PARAMETERS))
        scans = [
            s for s in clause.steps if type(s) is Atom and s.positive and not given.issuperset(step_variables([s]))
        ]
        if len(scans) > 1 or any(
            type(s) is Each or (type(s) is Atom and s.predicate in program.definitions) for s in clause.steps
        ):
            return False
    return True


def runner(
    program: Program,
    fixed: Sequence[StoredRelation],
    slots: Sequence[int],
    limits: Limits,
    report: Callable[[list[Conflict]], None],
) -> Condition:
    """`fixed` are the rows of the program's facts, and `slots` hold its inputs, bar the parameters, which come last."""
    (answer,) = program.outputs
    pick = picker(slots)
    takes_values = len(program.inputs) > len(slots)
    exact = cache(partial(evaluator, program))

    def careful(store: Store, values: Row) -> Collection[Row]:
        model = model_of(program, *watched(limits, exact(), *fixed, *pick(store), *[(values,)] * takes_values))
        raise_failures(program, model)
        true = with_stated(program, model).true
        report(read_conflicts(program.ties, true))
        return true[answer].rows if answer in true else ()

    aggregates = any(isinstance(failure.cause, str) for failure in program.failures.values())
    hopeful = program if aggregates else _unguarded(program)
    if answer not in hopeful.results or not program.ties.keys().isdisjoint(program.facts):
        return careful
    evaluate: Evaluator = partial(evaluator(hopeful), *fixed) if fixed else evaluator(hopeful)
    if not _is_one_scan(hopeful):
        evaluate = partial(watched, limits, evaluate)
    result = hopeful.results.index(answer)
    reports = [number for number in range(len(hopeful.results)) if number != result]

    def condition(store: Store, values: Row) -> Collection[Row]:
        try:
            true, undefined = evaluate(*pick(store), (values,)) if takes_values else evaluate(*pick(store))
        except (ComputationError, ValueTooLargeError):
            return careful(store, values)
        for number in reports:
            if true[number] or undefined[number]:
                return careful(store, values)
        return true[result]

    slot = slots[0] if slots else 0

    def on_one_relation(store: Store, values: Row) -> Collection[Row]:
        try:
            return (evaluate(store[slot], (values,)) if slots else evaluate((values,)))[0][0]
        except (ComputationError, ValueTooLargeError):
            return careful(store, values)

    return on_one_relation if len(slots) < 2 and takes_values and not reports else condition
