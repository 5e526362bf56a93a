"""The page at `/`, which runs a scratch copy of the rules. Nothing that it does reaches the agent's knowledge."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from itertools import islice
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from courteous.agent.access import Access
from courteous.agent.agent import Agent
from courteous.agent.files import Files
from courteous.agent.policy import RefusedError
from courteous.agent.server.decisions import read_object
from courteous.agent.server.guard import json_response, token_of
from courteous.compiler.errors import CourteousError, Diagnostic, InputError, LimitError
from courteous.compiler.files import decode, read_bytes
from courteous.compiler.syntax.clp_writer import write_literal
from courteous.compiler.syntax.formats import write_rules
from courteous.compiler.syntax.tree import Literal, Ruleset
from courteous.compiler.table import sorted_rows
from courteous.results import Conclusions
from courteous.rules import Rules, parse
from courteous.settings import Options

_ASSETS = {
    "/": ("playground.html", "text/html"),
    "/playground.css": ("playground.css", "text/css"),
    "/playground.js": ("playground.js", "text/javascript"),
    "/openapi.json": ("openapi.json", "application/json"),
}
_FIELDS = dict.fromkeys(["view", "rules", "facts", "query", "target"], str)
_TARGETS = ("olp", "clingo", "swi", "xsb", "python", "sql", "spark", "brml", "kif")
_MOST_ROWS = 200  # of each table, in the copy
_MOST_LINES = 2000
_MOST_WAITING = 8


def asset(name: str) -> str:
    return files("courteous.templates").joinpath("agent", name).read_text("utf-8")


def _page(name: str, content_type: str) -> Handler:
    async def handle(_: web.Request) -> web.Response:
        return web.Response(text=asset(name), content_type=content_type)

    return handle


def _as_written(ruleset: Ruleset) -> str:
    """The `.clp` files themselves, with their comments, if they hold it all."""
    places = {each.at[0]: each.at for each in ruleset if each.at}
    names = [*dict.fromkeys(locator.place(index).file for locator, index in places.values())]
    with suppress(CourteousError):
        if all(name.lower().endswith(".clp") for name in names):
            return "\n".join(decode(read_bytes(name), name) for name in names)
    return write_rules(ruleset)


def _copy(source: Files) -> dict[str, str]:
    """The operator's rules and tables as `.clp`."""
    lines = []
    for predicate, table in source.problem.tables.items():
        if len(table) > _MOST_ROWS:
            lines.append(f"% {_MOST_ROWS} of the {len(table):,} rows of {predicate}")
        lines += [f"{write_literal(Literal(predicate, row))}." for row in sorted_rows(islice(table.rows, _MOST_ROWS))]
    rules = _as_written(source.survey.ruleset)
    if not rules.strip():
        return {"rules": asset("example.clp"), "facts": "order(o1, 120).\norder(o2, 480).\nlate(o2).\n"}
    return {"rules": rules, "facts": "".join(f"{line}\n" for line in lines)}


def _conclusions(found: Conclusions) -> dict[str, Any]:
    parts = (("true", found), ("undefined", found.undefined))
    rows = [{"literal": str(each), "status": status} for status, part in parts for each in islice(part, _MOST_LINES)]
    for conflict in found.conflicts[:_MOST_LINES]:
        rows += [{"literal": str(each), "status": "conflict"} for each in conflict.literals]
    summary = f"{len(found):,} concluded, {len(found.undefined):,} undefined, {len(found.conflicts):,} in conflict"
    return {"rows": rows, "text": summary + f"; the first {_MOST_LINES:,} are shown" * (len(found) > _MOST_LINES)}


def _compute(fields: dict[str, str], options: Options) -> dict[str, Any]:
    view, query, target = fields["view"], fields["query"].strip(), fields["target"]
    rules: Rules = parse(fields["rules"], name="rules") + parse(fields["facts"], name="facts")
    if view == "conclusions":
        return {"text": str(rules.query(query, **options))} if query else _conclusions(rules.run(**options))
    if view == "explanation":
        return {"text": str(rules.explain(query, **options)) if query else "Type a query, or click a conclusion."}
    if view == "code" and target in _TARGETS:
        return {"text": rules.convert(target) if target in ("brml", "kif") else rules.compile(target, **options)}
    if view == "comparison":
        return {"text": str(rules.compare(**options))}
    raise InputError("there is no such view or target")


class Playground:
    """Runs take turns, so that it holds at most one engine at a time."""

    def __init__(self, agent: Agent, access: Access) -> None:
        self.agent, self.access = agent, access
        self._turn = asyncio.Lock()
        self._waiting = 0

    def routes(self) -> list[web.RouteDef]:
        pages = [web.get(path, _page(*found)) for path, found in _ASSETS.items()]
        return [*pages, web.get("/playground/source", self.source), web.post("/playground/run", self.run)]

    async def _in_turn(self, request: web.Request, work: Callable[[], dict[str, Any]]) -> web.Response:
        if self.access.needs_tokens and self.access.identify("", token_of(request)) not in self.agent.policy.admins:
            raise RefusedError("the playground shows the rules, so it is for agents named with --admin")
        if self._waiting >= _MOST_WAITING:
            raise LimitError("the playground is busy")
        self._waiting += 1
        try:
            async with self._turn:
                return json_response(await self.agent.runner.aside(work))
        finally:
            self._waiting -= 1

    async def source(self, request: web.Request) -> web.Response:
        return await self._in_turn(request, lambda: _copy(self.agent.knowledge.files_of("")))

    async def run(self, request: web.Request) -> web.Response:
        body, limits = await request.read(), self.agent.reasoner.limits

        def work() -> dict[str, Any]:
            fields = read_object(body, _FIELDS)
            findings: list[Diagnostic] = []
            options = Options(timeout=limits.timeout, max_memory=limits.max_memory, report=findings.append)
            try:
                result = _compute(fields, options)
            except CourteousError as error:
                result = {}
                findings += error.diagnostics
            return {**result, "problems": [*map(_problem, findings)]}

        return await self._in_turn(request, work)


def _problem(finding: Diagnostic) -> dict[str, Any]:
    file, line, column, _ = finding.place or ("", 0, 0, "")
    return {"severity": finding.severity, "text": str(finding), "file": file, "line": line, "column": column}
