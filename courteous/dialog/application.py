"""A dialog application: a profile that declares forms, and rules that say what comes of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

from courteous.checking import Report, check
from courteous.compiler.analysis.graphs import components, reachable
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import CourteousError, InputError
from courteous.compiler.files import decode, read_bytes
from courteous.compiler.pipeline import Compiler, refuse_errors
from courteous.compiler.runtime.values import Row, Value
from courteous.compiler.source import Place, Source
from courteous.compiler.syntax.formats import EXTENSIONS
from courteous.compiler.syntax.tree import Literal, Predicate
from courteous.compiler.syntax.walk import find
from courteous.dialog import wiring
from courteous.dialog.declarations import Declarations
from courteous.dialog.dmml import Profile, error_at, read_dmml
from courteous.dialog.forms import Field, Form
from courteous.dialog.goals import Goal
from courteous.dialog.profiles import Schemas
from courteous.dialog.relevance import REFUSE, Question
from courteous.dialog.retelling import private_predicates
from courteous.dialog.secrecy import Secrecy
from courteous.problem import Problem
from courteous.rules import Rules, load
from courteous.settings import Options, Settings, ignore
from courteous.situated import Callables, Effectors
from courteous.tables import Facts

SAY = Predicate("say", 2)
PROFILE = "profile.dmml"
TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl")
TURN_SECONDS = 10.0
# What a user types to give a command.
_RESERVED = ("help", "cancel", "exit", "operator", "why", "yes", "no")

Answers = Mapping[Field, Value]


def load_application(
    folder: str | PathLike[str], *, effectors: Callables | None = None, **options: Unpack[Options]
) -> "Application":
    """From a folder that holds `profile.dmml`, rule files, and any tables, each named for its predicate."""
    path = Path(folder) / PROFILE
    if not path.is_file():
        raise InputError(f"this is not a folder that holds a {PROFILE}", Place(str(folder)))
    files = sorted(each for each in Path(folder).iterdir() if each.is_file() and not each.name.startswith((".", "~")))
    rule_files = [each for each in files if each.suffix.lower() in EXTENSIONS and each.suffix.lower() != ".xml"]
    if not rule_files:
        raise InputError("this folder has no rules", Place(str(folder)), "put them in a .clp, .brml or .kif file")
    rules, source = load(*rule_files), Source(decode(read_bytes(path), str(path)), str(path))
    tables = [each for each in files if each.suffix.lower() in TABLES]
    try:
        profiles = [part for part in read_dmml(source.text, source.name, quote=True).parts if isinstance(part, Profile)]
        return Application(profiles, rules, tables, effectors=effectors, folder=str(path.parent), **options)
    except CourteousError as error:
        raise error.of(replace(each, place=_quoted(each.place, source)) for each in error.diagnostics) from None


def check_application(folder: str | PathLike[str], **options: Unpack[Options]) -> Report:
    """What `Rules.check` finds, once the profile's fields are defined."""
    try:
        return check(load_application(folder, **options | Options(report=ignore)).problem)
    except InputError as error:
        return Report(list(error.diagnostics), "", [])


def _quoted(place: Place | None, source: Source) -> Place | None:
    if not place or place.text or place.file != source.name or not 0 < place.line <= len(source.line_starts):
        return place
    line = source.place(source.line_starts[place.line - 1])
    return line._replace(column=len(line.text) - len(line.text.lstrip()) + 1)


class Application:
    """It never changes, so any thread may share it. Without `effectors`, actions are only reported."""

    def __init__(
        self,
        profiles: Sequence[Profile],
        rules: Rules,
        facts: Facts = None,
        *,
        effectors: Callables | None = None,
        folder: str = "",
        **options: Unpack[Options],
    ) -> None:
        self.profiles = profiles
        self.folder = folder
        self.title = next((profile.get("title") for profile in profiles if profile.get("title")), "Dialog")
        self.schemas = Schemas(profiles)
        self.declarations = {
            name: Declarations(schema, frozenset(self.schemas.kinds[name]))
            for name, schema in self.schemas.by_id.items()
        }
        self.forms = self._forms()
        forms = list(self.forms.values())
        self.fields = [field for form in sorted(forms, key=lambda form: form.is_task) for field in form]
        self.own = own = Survey(rules.statements)
        self.graph = wiring.source_graph(own)
        settings = Settings(**{"timeout": TURN_SECONDS, **options})  # type: ignore[arg-type]
        adapted = wiring.adapted(own, self.fields, self.graph, settings.sensors)
        statements = (*adapted, *wiring.statements_for(forms, own))
        self.effectors = Effectors(own.declared("effector"), effectors)
        self.secrecy = Secrecy(
            statements,
            [each for field in self.fields if field.secret for each in (field.predicate, field.said)],
            [REFUSE, SAY, *(field.predicate for field in self.fields if not field.secret)],
            self.effectors.declared,
        )
        self.problem = Problem(Compiler(statements + tuple(self.secrecy.sealing)), facts, settings, open_inputs=True)
        ours = {*(form.predicate for form in forms), *(field.said for field in self.fields)}
        refuse_errors(wiring.findings(forms, own, [p for p in self.problem.inputs if p not in ours]))
        self.problem.report_findings()
        self.actions = wiring.effectors_by_task(forms, own, self.graph)
        self.questions = {form: self._question(form) for form in self.actions}
        self.owners = {field: self._owners(field) for field in self.fields if field.secret}
        self.remarks = self.goal([SAY])
        checks = [rule.heads[0].predicate for rule in self.secrecy.sealing]
        self.sealed = self.goal(checks)
        records = [*self.problem.tables, *own.declared("sensor"), *checks]
        shown = {*(field.predicate for field in self.fields), *wiring.disclosed(own)}
        self.private = private_predicates(self.graph, records, shown)

    def _forms(self) -> dict[str, Form]:
        forms: dict[str, Form] = {}
        names: set[Predicate] = {REFUSE}
        for name, declarations in self.declarations.items():
            for form in declarations.forms:
                own = {form.predicate, *(each for field in form for each in (field.predicate, field.said))}
                if form.key in _RESERVED or own & names:
                    taken = min(own & names, default=form.predicate).name
                    raise error_at(self.schemas.by_id[name].node, f"{form.name} needs the name {taken}, which is taken")
                forms[form.key] = form
                names |= own
        if not any(form.is_task for form in forms.values()):
            where = Place(str(Path(self.folder) / PROFILE))
            raise InputError("the profile has no request", where, "declare a form in a template of type request")
        return forms

    def goal(self, outputs: Iterable[Predicate]) -> Goal:
        concluded = self.problem.compiler.survey.concluded
        return Goal(self.problem, self.problem.sensors, [each for each in outputs if each in concluded])

    def _question(self, task: Form) -> Question:
        outcome = frozenset([REFUSE, *self.actions[task], *(field.predicate for field in task if field.result)])
        read = self.goal(outcome).homes
        fields = {
            f.predicate: f for f in self.fields if f.said in read and (f in task or not self.forms[f.form].is_task)
        }
        graph = {p: [*self.graph.get(p, ())] for p in (*fields, *self.graph)}
        rank = {p: number for number, component in enumerate(components(graph)) for p in component}
        ordered = tuple(sorted(fields.values(), key=lambda field: rank[field.predicate]))
        inferable = [field.predicate for field in ordered if field.predicate in self.own.concluded]
        return Question(self.goal([*outcome, *inferable]), outcome, ordered)

    def _owners(self, secret: Field) -> set[tuple[Field, ...]]:
        """The fields of a logon that say whose secret it is: those that a rule looks it up by."""
        names = [field for field in self.fields if self.forms[field.form].is_logon and not field.secret]
        reading = reachable(wiring.reverse(self.graph), [secret.predicate])
        rules = (rule for rule in self.own.rules if any(each.predicate in reading for each in find(Literal, rule.body)))
        sources = (reachable(self.graph, keys) for rule in rules for keys in self.secrecy.looked_up_by(rule))
        return {tuple(field for field in names if field.predicate in read) for read in sources} - {()}

    def inputs(self, answers: Answers, active: Iterable[Form]) -> dict[Predicate, list[Row]]:
        flags: dict[Predicate, list[Row]] = {form.predicate: [()] for form in active}
        return flags | {field.said: [(value,)] for field, value in answers.items()}

    def allows(self, field: Field, value: Value) -> bool:
        form = self.forms[field.form]
        return self.declarations[form.schema].allows(form, field, value)
