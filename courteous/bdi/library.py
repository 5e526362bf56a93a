"""A `.bdi` file, checked and compiled."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from courteous.bdi.agent import Agent, Observations, Simulation
from courteous.bdi.environment import Environment
from courteous.bdi.graph import MAX_STATES, Graph
from courteous.bdi.knowledge import Knowledge
from courteous.bdi.lint import loose_ends, repeats
from courteous.bdi.plans import Plans
from courteous.bdi.reader import read_bdi
from courteous.bdi.runners import Condition
from courteous.bdi.tree import Achieve, Document, If, Update, While
from courteous.compiler.analysis.lint import check_uses
from courteous.compiler.errors import Diagnostic, InputError, diagnostic
from courteous.compiler.files import decode, read_bytes
from courteous.compiler.pipeline import Compiler, refuse_errors
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax.build import claim
from courteous.compiler.syntax.formats import read_rule_file
from courteous.compiler.syntax.tree import Formula, Literal, Predicate, Ruleset
from courteous.compiler.syntax.walk import find
from courteous.problem import Problem
from courteous.queries import read_query
from courteous.rules import Rules
from courteous.settings import Options, Settings
from courteous.tables import Facts

if TYPE_CHECKING:
    from courteous.bdi.checking import Verdict


def load(
    path: str | PathLike[str], rules: Rules | None = None, facts: Facts = None, **options: Unpack[Options]
) -> Library:
    """Read a `.bdi` file. `rules` and `facts` extend the agent's beliefs."""
    return read_library(path, rules.statements if rules else (), facts, Settings(**options))


def parse(text: str, rules: Rules | None = None, facts: Facts = None, **options: Unpack[Options]) -> Library:
    return Library(read_bdi(Source(text)), Path(), rules.statements if rules else (), facts, Settings(**options))


def read_library(path: str | PathLike[str], rules: Ruleset, facts: Facts, settings: Settings) -> Library:
    document = read_bdi(Source(decode(read_bytes(path), str(path)), str(path)))
    document.name = document.name or Path(path).stem
    return Library(document, Path(path).parent, rules, facts, settings)


class Library:
    """Plans, with the rules, environment and properties that go with them. Any number of agents can share one."""

    def __init__(self, document: Document, folder: Path, rules: Ruleset, facts: Facts, settings: Settings) -> None:
        self.document = document
        self.settings = settings
        refuse_errors(repeats(document))
        for name, at in document.includes:
            rules += read_rule_file(_beside(folder, name, at))
        given = facts if isinstance(facts, list | tuple | set | Iterator) else [] if facts is None else [facts]
        facts = [*given, *(_beside(folder, name, at) for name, at in document.tables)]
        learnt = [each for step in document.steps if isinstance(step, Update) for each in step.literals]
        learnt += [each for change in document.changes for each in change.observe]
        self._mental = {each.predicate._replace(neg=False) for each in learnt}
        caused = [each for group in (*document.worlds, *(c.causes for c in document.changes)) for each in group]
        changing = {p for each in (*learnt, *caused) for p in (each.predicate, each.predicate.complement)}
        asked = _conditions(document)
        queries = [*asked, *(change.given for change in document.changes), *learnt, *caused]
        compiler = Compiler(claim(document.ruleset + rules, changing))
        self._problem = problem = Problem(compiler, facts, settings, queries, open_inputs=True)
        self.survey = survey = problem.compiler.survey
        for sensor in survey.declared("sensor").values():
            raise InputError("an agent observes; it has no sensors", sensor.at, "declare it with `input`")
        beliefs = {*self._mental, *survey.declared("input")}
        self._mental |= survey.declared("input").keys() - problem.tables.keys()
        self.supplied = {*problem.tables, *beliefs, *(predicate.complement for predicate in beliefs)}
        findings = problem.compiler.findings(self.supplied | changing)
        refuse_errors(findings)
        self.knowledge = Knowledge(survey.ruleset, problem.tables, beliefs, settings)
        self.knowledge.store(self.knowledge.stated)
        self.plans = Plans(document, self.knowledge)
        findings += [*self.unknown(tuple(asked)), *loose_ends(document)]
        for plan in self.plans.unused:
            findings.append(diagnostic(f"no `achieve` can reach the plan {plan.name}", plan.at, severity="warning"))
        for finding in findings:
            settings.report(finding)
        self.question = lru_cache(256)(self._question)

    @property
    def name(self) -> str:
        return self.document.name or "agent"

    @cached_property
    def environment(self) -> Environment:
        return Environment(self.document, self._problem, self.knowledge, self._mental)

    def unknown(self, conditions: tuple[Formula, ...], besides: Set[Predicate] = frozenset()) -> list[Diagnostic]:
        """The predicates in them that the agent can never believe."""
        uses = find(Literal, tuple(map(self.knowledge.conditions.claimed, conditions)))
        first = {use.predicate: use for use in reversed(uses)}
        return [*check_uses(self.survey, first.values(), {*self.supplied, *besides})][::-1]

    def _question(self, text: str) -> tuple[tuple[str, ...], Condition]:
        rule, names, _ = read_query(text, self.survey)
        for finding in self.unknown((rule.body,)):
            self.settings.report(finding)
        return names, self.knowledge.conditions.query(rule.body, (), rule.heads[0].args, rule.at)

    def agent(
        self,
        actions: Mapping[str, Callable[..., Any]] | None = None,
        observe: Callable[[], Observations] | None = None,
        seed: int = 0,
    ) -> Agent:
        """An agent that acts by calling these functions. The declared environment plays no part."""
        return Agent(self, actions, observe, seed)

    def simulate(self, seed: int = 0) -> Simulation:
        return Simulation(self, seed)

    def graph(self, max_states: int = MAX_STATES, alternatives: bool | None = None) -> Graph:
        """The agent computation graph. By default it has what the agent only believes possible, if that fits."""
        graph = Graph(self, max_states)
        if alternatives is None:
            graph.add_alternatives_that_fit()
        elif alternatives:
            graph.add_alternatives()
        return graph

    def check(self, *properties: str, max_states: int = MAX_STATES) -> list[Verdict]:
        """Check these properties; or, given none, the file's, and that whatever the agent attempts can succeed."""
        from courteous.bdi.checking import check

        return check(self, properties, lambda: Graph(self, max_states))


def _beside(folder: Path, name: str, at: Position) -> Path:
    if not (folder / name).is_file():
        raise InputError(f"there is no file {folder / name}", at, "its name is relative to this file's folder")
    return folder / name


def _conditions(document: Document) -> list[Formula]:
    """Those that are asked of the beliefs."""
    parts = [part for plan in document.plans for part in (plan.pre, plan.context, plan.post)]
    parts += [part for action in document.actions for part in (action.pre, action.post)]
    for step in document.steps:
        match step:
            case Achieve(part) | If(part) | While(part):
                parts.append(part)
    return [part for part in parts if part is not None]
