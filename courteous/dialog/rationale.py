"""Answers "why?" with the explanation that the rules give, less their secrets."""

import os

from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.clp_writer import write_statement
from courteous.compiler.syntax.tree import Literal, Predicate, Rule, Var
from courteous.compiler.syntax.walk import find
from courteous.compiler.syntax.xml import Element
from courteous.compiler.table import Table
from courteous.dialog.acts import described
from courteous.dialog.agenda import Agenda
from courteous.dialog.application import Application
from courteous.dialog.forms import Field, as_text
from courteous.dialog.progress import Progress
from courteous.dialog.retelling import retell
from courteous.dialog.wiring import USER
from courteous.explanation import explain
from courteous.problem import Problem
from courteous.settings import Settings, ignore
from courteous.situated import Sensors

_MOST_EXPLAINED = 10
_MOST_RULES = 5


def answer(agenda: Agenda, asked: Field | None, about: str) -> Element:
    """A description of the field with the key `about`; or else of the last question, or the last outcome."""
    latest_first = [*reversed(agenda.progress.values())]
    progress, field = next(iter(latest_first), None), asked
    if about:
        named = ((each, each.form.fields[about]) for each in latest_first if about in each.form.fields)
        progress, field = next(named, (progress, asked) if asked and asked.key == about else (None, None))
    if field and field.secret:
        return described(f"{field.label} is checked by rules that I cannot show.")
    if field and field is asked:
        return described(f"{field.label} can still change the outcome.", _why_asked(agenda.app, field, progress))
    if progress and (any(entry.field is field for entry in progress.entries) if field else not progress.wanted):
        return described("This is why.", _why(agenda.app, progress, field))
    return described("There is nothing to explain yet.")


def _why_asked(app: Application, field: Field, progress: Progress | None) -> str:
    """The rules that read the field. What they conclude so far is no answer, and is left out."""
    needed = reachable(app.graph, app.questions[progress.form].outcome) if progress else app.graph
    readers = [
        write_statement(rule).strip()
        for rule in app.secrecy.public
        if isinstance(rule, Rule)
        and rule.label != USER
        and any(head.predicate._replace(neg=False) in needed for head in rule.heads)
        and any(literal.predicate == field.predicate for literal in find(Literal, rule.body))
    ]
    more = [f"and {len(readers) - _MOST_RULES} more rules"] * (len(readers) > _MOST_RULES)
    return "\n".join([*readers[:_MOST_RULES], *more])


def _why(app: Application, progress: Progress, field: Field | None) -> str:
    """Why a field has its value, or the task its outcome."""
    if field:
        goals = [Literal(field.predicate, (each.value,)) for each in progress.entries if each.field is field]
    else:
        found = [each for each in progress.conclusions if not app.secrecy.hides(each.predicate)]
        goals = [Literal(each.predicate, app.secrecy.masked(*each)) for each in found]
    if not field and (progress.unsettled or not goals):
        outcome = sorted(app.questions[progress.form].outcome & app.own.concluded)
        goals = [Literal(p, (Var(""),) * p.arity) for p in outcome if not app.secrecy.hides(p)]
    tables, settings = _public_tables(app, progress), Settings("python", app.problem.settings.timeout, report=ignore)
    names = [{each.predicate.name for each in fields} for fields in (app.fields, progress.assumed)]
    parts = [
        f"Any {each.name} gives this outcome." + f" Here it is {as_text(value)}." * (not each.secret)
        for each, value in progress.assumed.items()
    ]
    for goal in goals[:_MOST_EXPLAINED]:
        problem = Problem(app.secrecy.compiler, None, settings, [goal])
        problem.tables = tables
        explanation = explain(problem)
        retell(explanation.roots, app.private, *names)
        parts.append(str(explanation).rstrip())
    text = "\n".join(parts)
    return text.replace(app.folder + os.sep, "") if app.folder.strip(".") else text


def _public_tables(app: Application, progress: Progress) -> dict[Predicate, Table]:
    sealed = app.sealed.run(progress.inputs, progress.readings, sense=False, strict=False).true
    rows: dict[Predicate, list[Row]] = {predicate: [] for predicate in app.problem.inputs} | dict(progress.inputs)
    tables = {predicate: Table(predicate.arity, each) for predicate, each in rows.items()} | app.problem.tables
    tables |= {sensor: Sensors.table(sensor, progress.readings) for sensor in app.problem.sensors.bound}
    tables |= {p: sealed.get(p) or Table(p.arity) for p in app.sealed.program.outputs}
    return {predicate: table for predicate, table in tables.items() if not app.secrecy.hides(predicate)}
