"""Queries, as rules whose conclusions are the answers."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import InputError
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.passes.push_constants import PARAMETERS
from courteous.compiler.source import Source
from courteous.compiler.syntax.build import claim
from courteous.compiler.syntax.clp_reader import read_formula
from courteous.compiler.syntax.tree import Formula, Literal, Predicate, Rule, Var, conjoin


class Query(NamedTuple):
    rule: Rule
    variables: tuple[str, ...]  # the answer's columns
    parameters: Predicate | None  # the input whose one row gives the values of the other variables

    @property
    def predicate(self) -> Predicate:
        return self.rule.heads[0].predicate


def read_query(query: str | Formula, survey: Survey, given: Iterable[str] = ()) -> Query:
    """In a query that comes as text, the ruleset's own predicates keep their names over the built-ins'."""
    if isinstance(query, str):
        source = Source(query, "<query>")
        own: Container[Predicate] = survey.concluded | survey.used.keys()
        body, at = claim(read_formula(source), own, survey.functions), (source, 0)
    else:
        body, at = query, None
    free = free_variables(body)
    known = tuple(Var(name.removeprefix("?")) for name in given)
    if unknown := [variable for variable in known if variable not in free]:
        raise InputError(f"the query has no variable ?{unknown[0].name}", at)
    parameters = Predicate("query", len(known), False, PARAMETERS) if known else None
    if parameters:
        body = conjoin(Literal(parameters, known), body)
    asked = tuple(variable for variable in free if variable not in known)
    head = Literal(Predicate("query", len(asked), False, "answer"), asked)
    return Query(Rule((head,), body, at=at), tuple(variable.name for variable in asked), parameters)
