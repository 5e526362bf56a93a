"""Decisions and explanations as JSON."""

from collections.abc import Collection, Mapping
from pathlib import PurePath
from typing import Any
from weakref import WeakKeyDictionary

from aiohttp import web

from courteous.acl.content import language_of
from courteous.agent.access import Access
from courteous.agent.agent import Agent
from courteous.agent.asking import MANY, unknown_relation
from courteous.agent.knowledge import View
from courteous.agent.layers import Layer
from courteous.agent.policy import ANONYMOUS, RefusedError
from courteous.agent.recent import Recent
from courteous.agent.relations import Relation
from courteous.agent.request import LONG
from courteous.agent.scope import Scope
from courteous.agent.server.guard import json_response, token_of
from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import Formula, Predicate
from courteous.export import answers_json, facts_from_json, loads
from courteous.tables.cases import CaseReader

_FIELDS = {"query": str, "language": str, "ontology": str, "facts": dict}
_MOST_READERS = 64


def read_object(body: bytes, fields: Mapping[str, type]) -> dict[str, Any]:
    """A request's JSON object, with an empty value for each field that it leaves out."""
    document = loads(body, "<message>")
    if not isinstance(document, dict):
        raise InputError(f"the request is a JSON object with the fields {', '.join(fields)}")
    for name, value in document.items():
        if name not in fields:
            hint = did_you_mean(name, fields) or f"the fields are {', '.join(fields)}"
            raise InputError(f"a request has no field {name[:40]}", hint=hint)
        if not isinstance(value, fields[name]):
            raise InputError(f"{name} must be {'an object' if fields[name] is dict else 'a string'}")
    return {name: kind() for name, kind in fields.items()} | document


class Decisions:
    """A request's facts hold for it alone."""

    def __init__(self, agent: Agent, access: Access) -> None:
        self.agent, self.access = agent, access
        # Weakly, so that a reload frees the old files.
        self._readers = WeakKeyDictionary[Scope, Recent[frozenset[str], tuple[list[Predicate], CaseReader]]]()

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/decide", self.decide), web.post("/explain", self.explain)]

    async def decide(self, request: web.Request) -> web.Response:
        answers = await self.agent.reasoner.ask(*await self._read(request))

        def respond() -> web.Response:
            status = "true" if answers else "undefined" if len(answers.undefined_table) else "false"
            document = answers_json(answers)
            conflicts = [{"literals": each["literals"]} for each in document["conflicts"]]
            return json_response({"status": status, **document, "conflicts": conflicts})

        return respond() if len(answers) < MANY else await self.agent.reasoner.aside(respond)

    async def explain(self, request: web.Request) -> web.Response:
        view, formula = await self._read(request)
        policy = self.agent.policy
        if self.access.needs_tokens and not (policy.reasons or view.who in policy.admins):
            raise RefusedError("explanations show the rules, so they are for admins", hint="--explain allows everyone")
        explanation = await self.agent.reasoner.explain(view, formula)
        document = explanation.to_json()
        for step in document["steps"]:
            if "file" in step:
                step["file"] = PurePath(step["file"]).name
        return json_response(document)

    async def _read(self, request: web.Request) -> tuple[View, Formula]:
        body, knowledge = await request.read(), self.agent.knowledge
        is_long, aside = len(body) > LONG, self.agent.reasoner.aside
        fields = await aside(lambda: read_object(body, _FIELDS)) if is_long else read_object(body, _FIELDS)
        if not fields["query"].strip():
            raise InputError("the request has no query", hint='write {"query": "discount(o1, ?P)"}')
        view = View(fields["ontology"], self.access.identify("", token_of(request)) or ANONYMOUS)
        scope, layers = knowledge.open(view)
        tables = facts_from_json(fields["facts"], "<message>")
        predicates, read_tables = self._reader(scope, frozenset(tables))

        def read() -> tuple[Formula, list[Collection[Row]]]:
            language = language_of(fields["language"] or "clp", "")
            return language.read_question(fields["query"], scope.names_for(view.who)).formula, read_tables(tables, ())

        formula, relations = await aside(read) if is_long else read()
        # What nobody has supplied is the caller's to supply. To any other predicate it adds as a sender does.
        supplied, offered = Layer(trusted=True), Layer(view.who in self.agent.policy.admins)
        for predicate, rows in zip(predicates, relations, strict=True):
            sources = scope.sources.get(predicate.name, ())
            stored = any(layers[each.layer].relations.get(each.predicate) for each in sources)
            is_input = predicate in scope.files.problem.inputs and not (stored or scope.is_decided(predicate))
            if not (is_input or offered.outline.trusted) and (objection := scope.ours.objection_to_facts(predicate)):
                raise objection
            (supplied if is_input else offered).put(predicate, Relation(rows))
        if note := unknown_relation(formula, scope):
            raise InputError(note)
        return view._replace(passing=(supplied, offered) if predicates else ()), formula

    def _reader(self, scope: Scope, names: frozenset[str]) -> tuple[list[Predicate], CaseReader]:
        if (readers := self._readers.get(scope)) is None:
            readers = self._readers[scope] = Recent(_MOST_READERS)
        if found := readers.find(names):
            return found
        schema = scope.files.problem.schema
        predicates = [shape.predicate for name in sorted(names) for shape in schema.shapes(name)]
        return readers.keep(names, (predicates, schema.case_reader(predicates, predicates, None)))
