"""A rule that one sender inserts for an open predicate runs in everyone's questions, so it must be seen to end."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from courteous.agent.knowledge import View
from courteous.agent.layers import Entry, Fact, Layer, mentions
from courteous.agent.policy import RefusedError
from courteous.agent.request import Request
from courteous.agent.scope import Scope
from courteous.compiler.analysis.graphs import components
from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.program import general
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.tree import (
    And,
    Definition,
    Exists,
    Formula,
    Literal,
    Or,
    Predicate,
    Rule,
    Statement,
    Var,
)
from courteous.compiler.syntax.walk import find
from courteous.compiler.terms import is_value

_SHARE_OF_TIME = 0.2  # of one question's limit
_HINT = "state it with inform, and it holds for you alone; or insert its conclusions as facts"


async def vet(request: Request, facts: Sequence[Fact], entries: Sequence[Entry]) -> None:
    """Refuse new shared statements that would make the operator's predicates fail, or take for ever."""
    reasoner = request.agent.reasoner
    view = View(request.message.ontology, "", (Layer(False, facts, entries),))
    reaching = _check_cycles(reasoner.knowledge.open(view)[0], entries)
    limits = replace(reasoner.limits, timeout=reasoner.limits.timeout * _SHARE_OF_TIME)
    for predicate in sorted({head.predicate for rule in find(Rule, reaching) for head in rule.heads}):
        try:
            await reasoner.ask(view, Literal(predicate, general(predicate).args), limits)
        except (InputError, LimitError) as error:
            raise RefusedError(f"everyone's questions would need this rule, and {error.message}", hint=_HINT) from None
    _check_cycles(reasoner.knowledge.open(view)[0], entries)  # another message may have closed a cycle meanwhile


def _check_cycles(scope: Scope, entries: Sequence[Entry]) -> tuple[Statement, ...]:
    """A cycle that only passes values on ends, whatever facts come later. Gives the new statements that reach us."""
    part = scope.slice(scope.ours.opened)
    if not (reaching := tuple(each.statement for each in set(entries).intersection(part.others))):
        return ()
    if mentions(reaching).higher_order:
        raise RefusedError("everyone's questions would need this rule, and it may read any relation", hint=_HINT)
    graph: dict[str, set[str]] = {}
    making = []
    for statement in part.statements:
        predicates, symbols, _ = mentions(_conditions(statement))
        read = predicates | (symbols & scope.functions.keys())
        for name in _concluded(statement):
            graph.setdefault(name, set()).update(read)
            if not (isinstance(statement, Rule) and _only_passes_on(statement, scope)):
                making.append((name, read))
    theirs = {name for entry in part.others for name in _concluded(entry.statement)}
    cycles = {name: group for group in map(set, components(graph)) if group & theirs for name in group}
    for name, read in making:
        if read & cycles.get(name, set()):
            message = f"everyone's questions would need this rule, and {show(name)} could make new values without end"
            raise RefusedError(message, hint=_HINT)
    return reaching


def _concluded(statement: Statement) -> list[str]:
    if isinstance(statement, Rule):
        return [head.predicate.name for head in statement.heads]
    return [statement.name] if isinstance(statement, Definition) else []


def _conditions(statement: Statement) -> object:
    if isinstance(statement, Rule):
        return statement.body, tuple(head.args for head in statement.heads)
    return statement.body if isinstance(statement, Definition) else None


def _only_passes_on(rule: Rule, scope: Scope) -> bool:
    copied = _copied(rule.body, scope.defined)
    return all(is_value(term) or term in copied for head in rule.heads for term in head.args)


def _copied(formula: Formula, computed: Collection[Predicate]) -> set[Var]:
    """The variables whose values come straight from a relation."""
    match formula:
        case Literal(predicate, args) if predicate not in computed:
            return {term for term in args if isinstance(term, Var)}
        case And(parts):
            return {variable for part in parts for variable in _copied(part, computed)}
        case Or(parts) if parts:
            return set.intersection(*(_copied(part, computed) for part in parts))
        case Exists(variables, body):
            return _copied(body, computed) - set(variables)
    return set()
