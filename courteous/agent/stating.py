"""The acts that state or withdraw sentences."""

from collections.abc import Sequence
from typing import NamedTuple

from courteous.agent.asking import stored_about, values_of
from courteous.agent.knowledge import ADMIN, PRIVATE, SHARED, Change, Home, View
from courteous.agent.layers import Entry, Fact, Layer, is_fact
from courteous.agent.ownership import RESERVED, rankings
from courteous.agent.policy import NotUnderstoodError, RefusedError
from courteous.agent.request import Request
from courteous.agent.scope import Scope, is_builtin
from courteous.agent.shapes import pattern_of
from courteous.agent.vetting import vet
from courteous.compiler.errors import InputError
from courteous.compiler.kinds import DECLARED, of_values
from courteous.compiler.passes.flatten import function_predicate
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import LIST, show
from courteous.compiler.syntax.clp_writer import write_literal, write_statement
from courteous.compiler.syntax.tree import (
    OVERRIDES,
    Declaration,
    Definition,
    Documentation,
    Literal,
    Predicate,
    Rule,
    Ruleset,
    Var,
)
from courteous.compiler.syntax.walk import find
from courteous.compiler.terms import is_pattern, is_value, match, variables_in
from courteous.tables.fields import BLANK

_COMPUTED = {Sort.NUMBER: "number", Sort.DATE: "date"}


class Stated(NamedTuple):
    """A message's sentences. `literals` are the facts as they were written, before anything was computed."""

    literals: list[Literal]
    entries: list[Entry]


def sort_out(ruleset: Ruleset, who: str) -> Stated:
    literals: list[Literal] = []
    entries: list[Entry] = []
    for each in ruleset:
        if is_fact(each):
            for head in each.heads:
                if head.predicate._replace(neg=False) == OVERRIDES:
                    entries.append(Entry.of(Rule((head,), at=each.at), who))
                else:
                    literals.append(head)
        elif isinstance(each, Declaration) and each.kind != "input":
            raise RefusedError(f"a message cannot declare {each.kind}s")
        elif not isinstance(each, Declaration | Documentation):
            entries.append(Entry.of(each, who))
    return Stated(literals, list(dict.fromkeys(entries)))


def authorize(request: Request, scope: Scope, predicates: Sequence[Predicate], entries: Sequence[Entry]) -> None:
    """This gives the refusal. What keeps such sentences out of every question is `Scope`."""
    if request.is_admin:
        names = {name for entry in entries for name in entry.decides} | {each.name for each in predicates}
        if any(RESERVED in name for name in names):
            raise RefusedError(f"a predicate's name cannot have `{RESERVED}` in it")
        return
    for objection in (*map(scope.ours.objection_to_facts, predicates), *map(scope.ours.objection, entries)):
        if objection:
            raise objection
    if ranking := [entry for entry in entries if rankings(entry.statement)]:
        own = (entry.statement for entry in (*entries, *scope.entries) if entry.owner == request.author)
        others = (entry.statement for entry in scope.entries if entry.owner != request.author)
        scope.ours.check_labels([entry.statement for entry in ranking], own, others)


def _predicates(literals: Sequence[Literal]) -> list[Predicate]:
    return list({literal.predicate: None for literal in literals})


def check_types(scope: Scope, facts: Sequence[Fact]) -> None:
    """One fact with text where our rules compute would fail everyone's questions."""
    files = scope.files
    fields = {
        predicate: files.problem.schema.shape(predicate._replace(neg=False)).fields
        for predicate in {predicate for predicate, _ in facts}
        if predicate.arity in files.arities.get(predicate.name, ())
    }
    for predicate, row in facts:
        if predicate not in fields:
            continue
        for field, value in zip(fields[predicate], row, strict=True):
            wanted = field.type or (_COMPUTED.get(field.expects, "") if field.computed and value != BLANK else "")
            if wanted and not of_values([value]).sorts & DECLARED[wanted].sorts:
                raise RefusedError(f"column {field.name} of {show(predicate.name)} is a {wanted}, not {show(value)}")


async def ground(request: Request, view: View, literals: Sequence[Literal]) -> list[Fact]:
    """One fact for each literal, with its arguments computed."""
    scope, _ = request.agent.knowledge.open(view)
    facts: list[Fact] = []
    for literal in literals:
        predicate, row = literal.predicate, literal.args
        if not is_value(row) or (scope.functions and scope.functions_for(view.who, [predicate.name], find(str, row))):
            if variables_in(row):
                hint = "give it conditions, or a value"
                raise NotUnderstoodError(f"{write_literal(literal)} has a variable, so it is no fact", literal.at, hint)
            values = await values_of(request, view, (LIST, *row))
            if len(values) != 1:
                raise InputError(f"the arguments of {write_literal(literal)} have no single value", literal.at)
            row = values[0][1:]
        facts.append((predicate, row))
    return facts


async def admit(request: Request, stated: Stated, view: View) -> tuple[list[Fact], list[Entry]]:
    """What the sentences would add to this view, once they are found to be allowed and sound."""
    knowledge, (literals, entries) = request.agent.knowledge, stated
    predicates = _predicates(literals)
    scope, _ = knowledge.open(view)
    authorize(request, scope, predicates, entries)
    # A fact of a relation that is named like a built-in makes that name the sender's own.
    claimed = [each for each in predicates if is_builtin(each.name) and not scope.ours.has(each.name)]
    entries = [*entries, *(Entry.of(_naming(each), request.author) for each in claimed)]
    if entries:
        await _check_definitions(request, view, [entry for entry in entries if entry not in scope.entries])
        trial = Layer(request.is_admin, [(each, ("",) * each.arity) for each in predicates], entries)
        try:
            await request.agent.reasoner.check(view._replace(passing=(*view.passing, trial)), entries)
        except InputError as error:
            raise NotUnderstoodError.of(error.diagnostics) from None
        view = view._replace(passing=(*view.passing, Layer(request.is_admin, (), entries)))
    facts = await ground(request, view, literals)
    scope, _ = knowledge.open(view)
    heads = (head.predicate for entry in entries for rule in find(Rule, entry.statement) for head in rule.heads)
    for predicate in (*predicates, *heads):
        if predicate in scope.defined:
            raise RefusedError(f"{predicate} is completely defined, so nothing can be added to it")
    check_types(scope, facts)
    return facts, entries


def _naming(predicate: Predicate) -> Definition:
    return Definition("relation", predicate.name, tuple(Var(f"x{n}") for n in range(predicate.arity)), None)


async def _check_definitions(request: Request, view: View, entries: Sequence[Entry]) -> None:
    """A definition that came after its name's facts would make them unreachable."""
    scope, layers = request.agent.knowledge.open(view)
    for each in find(Definition, tuple(entry.statement for entry in entries)):
        predicate = _defined_by(each)
        if each.body is None:
            continue
        if any(layer.relations.get(predicate) for layer in layers) or (
            each.kind == "object" and each.name not in scope.functions and await stored_about(request, view, each.name)
        ):
            raise RefusedError(f"{show(each.name)} already occurs in stored facts, so it is too late to define it")


def _defined_by(definition: Definition) -> Predicate:
    name, count = definition.name, len(definition.parameters)
    return Predicate(name, count) if definition.kind == "relation" else function_predicate(name, count)


async def _add(request: Request, home: Home) -> None:
    request.check_deadline()
    stated = sort_out(await request.statements(), request.author)
    facts, entries = await admit(request, stated, request.view)
    if entries and home.kind == SHARED and request.agent.policy.open:
        await vet(request, facts, entries)
    layer = request.agent.knowledge.layers.get(home) or Layer(False)
    facts = [fact for fact in dict.fromkeys(facts) if fact not in layer]
    request.agent.commit([Change(home, True, facts, [e for e in entries if e not in layer.outline.entries])], request)


async def _remove(request: Request, homes: Sequence[Home]) -> None:
    """A fact with variables stands for all that match it, and a relation's definition for its facts too."""
    request.check_deadline()
    knowledge, view = request.agent.knowledge, request.view
    literals, entries = sort_out(await request.statements(), request.author)
    patterns = [each for each in literals if variables_in(each.args) and is_pattern(each.args)]
    facts = await ground(request, view, [each for each in literals if each not in patterns])
    scope, _ = knowledge.open(view)
    if not request.is_admin and homes[0].kind != PRIVATE:
        for predicate in _predicates(literals):
            if objection := scope.ours.objection_to_facts(predicate):
                raise objection
    for each in find(Definition, tuple(entry.statement for entry in entries)):
        if each.body is None and not (facts and each.kind == "function") and not scope.ours.has(each.name):
            patterns.append(Literal(_defined_by(each), (Var(""),) * _defined_by(each).arity))
        elif each.body is None and facts and each.kind == "function":  # it came with `(= (f a) b)`, and stays
            entries = [entry for entry in entries if entry.statement is not each]
    layers = {home: knowledge.layers[home] for home in homes if home in knowledge.layers}
    changes = [
        Change(home, False, _matching(layer, facts, patterns), _same(layer, entries, request))
        for home, layer in layers.items()
    ]
    removed = {fact for change in changes for fact in change.facts}
    keys = {entry.key for change in changes for entry in change.entries}
    missing = [Rule((Literal(*fact),)) for fact in facts if fact not in removed]
    for statement in (*missing, *(entry.statement for entry in entries if entry.key not in keys)):
        if not request.is_admin and (objection := scope.ours.objection(Entry.of(statement, request.author))):
            raise objection
        hint = "only what a message stored can be removed by one; nothing was changed"
        raise RefusedError(f"this is not stored: {write_statement(statement).removesuffix('.')}", hint=hint)
    request.agent.commit(changes, request)


def _matching(layer: Layer, facts: Sequence[Fact], patterns: Sequence[Literal]) -> list[Fact]:
    found = {fact: None for fact in facts if fact in layer}
    for literal in patterns:
        pattern, rows = pattern_of(literal), layer.relations.get(literal.predicate)
        known = tuple(column for column, term in enumerate(pattern) if is_value(term))
        key = tuple(pattern[column] for column in known)
        candidates = rows.indexed(known).get(key if key[1:] else key[0], ()) if rows and known else rows or ()
        found.update({(literal.predicate, row): None for row in candidates if match(pattern, row) is not None})
    return list(found)


def _same(layer: Layer, entries: Sequence[Entry], request: Request) -> list[Entry]:
    """The stored statements that these name. Where several agents stated one, the sender removes its own."""
    keys = {entry.key for entry in entries}
    found = [entry for entry in layer.outline.entries if entry.key in keys] if keys else []
    own = {entry.key for entry in found if entry.owner == request.author}
    return [entry for entry in found if entry.owner == request.author or entry.key not in own]


async def insert(request: Request) -> None:
    await _add(request, Home(request.message.ontology, ADMIN if request.is_admin else SHARED))
    request.acknowledge()


async def delete(request: Request) -> None:
    kinds = (SHARED, ADMIN) if request.is_admin else (SHARED,)
    await _remove(request, [Home(request.message.ontology, kind) for kind in kinds])
    request.acknowledge()


async def inform(request: Request) -> None:
    await _add(request, Home(request.message.ontology, PRIVATE, request.who))


async def disconfirm(request: Request) -> None:
    await _remove(request, [Home(request.message.ontology, PRIVATE, request.who)])


async def tell(request: Request) -> None:
    """And `untell`."""
    literals, entries = sort_out(await request.statements(), request.author)
    if any(not isinstance(entry.statement, Definition) or entry.statement.body is not None for entry in entries):
        raise RefusedError(f"{request.message.act} passes facts on, and stores nothing", hint="use insert or delete")
    facts, _ = await admit(request, Stated(literals, []), request.view)
    request.acknowledge()
    told = dict(zip(facts, literals, strict=True))
    request.agent.router.route(told, request.message.act == "tell", request.message.ontology, request.message.sender)
