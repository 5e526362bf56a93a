"""Leaves out the sentences of an ontology that read as rules, but that no engine could run."""

from collections.abc import Iterator

from courteous.compiler.analysis import lint
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import Diagnostic
from courteous.compiler.passes.expand_higher_order import expand_higher_order
from courteous.compiler.passes.normalize import Normalizer
from courteous.compiler.syntax.tree import Ruleset, Statement


def drop_unrunnable(ruleset: Ruleset, optional: Ruleset, skipped: list[Diagnostic]) -> Ruleset:
    """Each `optional` statement that has an error is left out, and its first error put in `skipped`."""
    droppable = set(map(id, optional))
    while errors := {key: error for key, error in _first_errors(ruleset) if key in droppable}:
        skipped += errors.values()
        ruleset = tuple(statement for statement in ruleset if id(statement) not in errors)
    return ruleset


def _first_errors(ruleset: Ruleset) -> Iterator[tuple[int, Diagnostic]]:
    survey, _ = expand_higher_order(Survey(ruleset))
    on_demand = Normalizer(survey).on_demand
    compiled: set[int] = set(map(id, (*survey.rules, *survey.definitions, *survey.mutexes)))

    def errors(statement: Statement) -> Iterator[Diagnostic]:
        yield from lint.check_calls([statement])
        yield from lint.check_negations([statement], survey.concluded)
        normalizer = Normalizer(survey, on_demand=on_demand)
        normalizer.add([statement])
        yield from normalizer.errors

    for written, expanded in zip(ruleset, survey.ruleset, strict=False):
        if id(expanded) in compiled and (error := next(errors(expanded), None)):
            yield id(written), error
