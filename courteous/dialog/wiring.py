"""Joins an application's forms to its rules: the statements that make answers facts, and checks of the two together."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from courteous.compiler.analysis.graphs import components, is_cyclic, reachable
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import Diagnostic, InputError, diagnostic, did_you_mean
from courteous.compiler.kinds import DECLARED, of_values
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    OVERRIDES,
    TRUE,
    And,
    Column,
    Declaration,
    Definition,
    Literal,
    Mutex,
    Naf,
    Predicate,
    Priority,
    Rule,
    Statement,
    Term,
    Test,
    Var,
)
from courteous.compiler.syntax.walk import find
from courteous.compiler.terms import is_value
from courteous.dialog.forms import Field, Form, as_text

USER = "userSaid"  # the label of what the user says
DISCLOSE = Predicate("disclose", 1)
_COLUMN_TYPES = {"number": "number", "date": "date", "boolean": "symbol", "text": "symbol"}
_A, _B = Var("A"), Var("B")

Graph = dict[Predicate, dict[Predicate, None]]


def statements_for(forms: Iterable[Form], survey: Survey) -> Iterator[Statement]:
    """For BUY's ACCOUNT, if the rule `<usual>` infers it:

    input said_buy_account(value: symbol).
    <userSaid> buy_account(?A) <- said_buy_account(?A).
    mutex buy_account(?A) and buy_account(?B).
    priority userSaid > usual.
    """
    rivals: dict[Term, None] = {}
    for form in forms:
        yield Declaration("input", form.key, ())
        for field in form:
            mine, other = (Literal(field.predicate, (variable,)) for variable in (_A, _B))
            if field.predicate in survey.concluded and not field.repeats:
                yield Mutex(mine, other)
            if not field.result:
                yield Declaration("input", field.said.name, (Column("value", _COLUMN_TYPES[field.type]),))
                yield Rule((mine,), Literal(field.said, (_A,)), USER)
                rivals |= dict.fromkeys(_labels_against(field.predicate, survey))
    yield from (Priority((USER, label)) for label in rivals if is_value(label))
    if not all(map(is_value, rivals)):
        yield Rule((Literal(OVERRIDES, (USER, _A)),), Test("notEquals", (_A, USER)))


def adapted(survey: Survey, fields: Iterable[Field], graph: Graph, bound: Collection[str]) -> Iterator[Statement]:
    """The author's statements, with two changes.

    A sensor that a table stands in for becomes an input, which is indexed once and not copied on every turn.
    A default that depends on its own field gives way to an answer outright: by priority alone, both would be undefined.
    """
    cyclic = {p for component in components(graph) if is_cyclic(graph, component) for p in component}
    answers = {field.predicate: field.said for field in fields if field.predicate in cyclic and not field.result}
    for statement in survey.ruleset:
        match statement:
            case Declaration("sensor", name, columns) if name not in bound and statement.predicate not in survey.facts:
                yield replace(statement, kind="input", columns=tuple(c._replace(bound=False) for c in columns))
            case Rule(heads, body) if any(head.predicate in answers for head in heads):
                for head in heads:
                    unsaid = [Naf(Literal(answers[p], (Var(""),))) for p in answers if p == head.predicate]
                    yield replace(statement, heads=(head,), body=And((body, *unsaid)))
            case _:
                yield statement


def disclosed(survey: Survey) -> set[Predicate]:
    """What `disclose(NAME).` lets a rationale show."""
    known = {*survey.used, *survey.concluded, *survey.declarations}
    found: set[Predicate] = set()
    for rule in (each for each in survey.ruleset if isinstance(each, Rule)):
        for head in (head for head in rule.heads if head.predicate == DISCLOSE):
            named = {predicate for predicate in known if predicate.name == head.args[0]}
            if rule.body != TRUE or not named:
                hint = did_you_mean(str(head.args[0]), (predicate.name for predicate in known))
                raise InputError("disclose is a plain fact that names a predicate of these rules", head.at, hint)
            found |= named
    return found


def _labels_against(predicate: Predicate, survey: Survey) -> list[Term]:
    sides = [{mutex.left.predicate, mutex.right.predicate} for mutex in survey.mutexes]
    opposed = {predicate, predicate.complement}.union(*(pair for pair in sides if predicate in pair))
    labels = [rule.label for rule in survey.rules if any(head.predicate in opposed for head in rule.heads)]
    return labels + [EMPTY_LABEL] * (not opposed.isdisjoint(survey.facts))


def source_graph(survey: Survey) -> Graph:
    """What each predicate's rules read, and what disputes it. `neg p` counts as `p`."""
    graph: Graph = {}
    for statement in (*survey.rules, *survey.mutexes, *survey.definitions):
        read = dict.fromkeys(literal.predicate._replace(neg=False) for literal in find(Literal, statement))
        match statement:
            case Rule(heads):
                read = dict.fromkeys(each.predicate._replace(neg=False) for each in find(Literal, statement.body))
                concluded = [head.predicate for head in heads]
            case Mutex(left, right):
                concluded = [left.predicate, right.predicate]
            case Definition(_, name, parameters):
                concluded = [Predicate(name, len(parameters))]
        for predicate in concluded:
            graph.setdefault(predicate._replace(neg=False), {}).update(read)
    return graph


def reverse(graph: Mapping[Predicate, Iterable[Predicate]]) -> Graph:
    """The readers of each predicate."""
    readers: Graph = {}
    for reader, read in graph.items():
        for each in read:
            readers.setdefault(each, {})[reader] = None
    return readers


def effectors_by_task(forms: Sequence[Form], survey: Survey, graph: Graph) -> dict[Form, list[Predicate]]:
    """An effector belongs to the tasks whose names its rules test, or else to the one whose fields they read."""
    fields = {field.predicate for form in forms for field in form}
    direct = {predicate: reads for predicate, reads in graph.items() if predicate not in fields}
    found: dict[Form, list[Predicate]] = {form: [] for form in forms if form.is_task}
    for effector, declaration in survey.declared("effector").items():
        read = reachable(direct, [effector])
        named = [form for form in found if form.predicate in read]
        owners = named or [form for form in found if any(field.predicate in read for field in form)]
        if not named and len(owners) != 1:
            example = next(iter(owners or found), None)
            hint = (
                f"name the request in its rule, as in `{effector.name}(...) <- {example.key} and ...`"
                if example
                else ""
            )
            raise InputError(f"it is not clear which request the effector {effector.name} serves", declaration.at, hint)
        for form in owners:
            found[form].append(effector)
    return found


def findings(forms: Sequence[Form], survey: Survey, undefined: Collection[Predicate]) -> Iterator[Diagnostic]:
    """Mistakes that would otherwise make a rule fail in silence."""
    fields: Mapping[Predicate, Field] = {field.predicate: field for form in forms for field in form}
    known = [predicate.name for predicate in (*fields, *(form.predicate for form in forms), *survey.concluded)]
    for predicate in undefined:
        where = survey.used[predicate].at if predicate in survey.used else survey.declarations[predicate][0].at
        message = f"no field, rule, fact or table gives {predicate}"
        supply = f"put {predicate.name}.csv in the folder, or bind a sensor" * (predicate in survey.declarations)
        yield diagnostic(message, where, supply or did_you_mean(predicate.name, known))
    for literal in find(Literal, tuple(survey.ruleset)):
        field = fields.get(literal.predicate._replace(neg=False))
        if field and not field.secret and is_value(value := literal.args[0]) and not _can_hold(field, value):
            spelt = {"text": "a symbol", "boolean": "true or false"}.get(field.type, f"a {field.type}")
            hint = f"it is one of {', '.join(map(show, field.choices))}" if field.choices else f"it is {spelt}"
            yield diagnostic(f"{field.name} is never {show(value)}", literal.at, hint)  # type: ignore[arg-type]
    flags = {form.predicate for form in forms}
    for rule in (each for each in survey.ruleset if isinstance(each, Rule)):
        for head in (head for head in rule.heads if head.predicate in flags):
            yield diagnostic(f"{as_text(head.predicate.name)} is a form's name, so no rule may conclude it", head.at)


def _can_hold(field: Field, value: Term) -> bool:
    if field.result and field.type == "text" and not field.choices:
        return True
    return (
        value in field.choices
        if field.choices
        else of_values([value]).within(DECLARED[_COLUMN_TYPES[field.type]].sorts)
    )
