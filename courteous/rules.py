"""The Python API's entry point."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Unpack

from courteous.backends import registry
from courteous.backends.protocol import Backend
from courteous.compiler.errors import Diagnostic, InputError
from courteous.compiler.pipeline import Compiler
from courteous.compiler.syntax.formats import read_rule_files, read_rules, write_rules
from courteous.compiler.syntax.tree import Formula, Ruleset
from courteous.problem import Problem
from courteous.results import Answers, Conclusions
from courteous.settings import Options, Settings
from courteous.situated import Callables
from courteous.tables import Facts

if TYPE_CHECKING:
    from courteous.checking import Report
    from courteous.comparison import Comparison
    from courteous.explanation import Explanation
    from courteous.prepared import Prepared


def load(*paths: str | PathLike[str], format: str | None = None, skip_unsupported: bool = False) -> Rules:
    """Read rule files, which may be of different formats, as one ruleset.

    With `skip_unsupported`, KIF sentences that are not rules are left out, and listed in the result's `skipped`.
    """
    skipped: list[Diagnostic] = []
    return Rules(read_rule_files(paths, format, skipped if skip_unsupported else None), tuple(skipped))


def parse(text: str | bytes, format: str = "clp", name: str = "<text>") -> Rules:
    return Rules(read_rules(text, format, name))


class Rules:
    """A ruleset. It never changes; `+` merges two.

    `facts` is a mapping from predicates' names to tables, or a file, or a list of these. `Options` lists the other
    keyword arguments.
    """

    def __init__(self, statements: Ruleset = (), skipped: tuple[Diagnostic, ...] = ()) -> None:
        self._statements = statements
        self.skipped = skipped

    @property
    def statements(self) -> Ruleset:
        return self._statements

    @cached_property
    def compiler(self) -> Compiler:
        return Compiler(self._statements)

    def __add__(self, other: Rules) -> Rules:
        if not isinstance(other, Rules):
            return NotImplemented
        return Rules(self._statements + other._statements, self.skipped + other.skipped)

    def __repr__(self) -> str:
        return f"<Rules: {len(self._statements):,} statements>"

    def problem(
        self,
        facts: Facts,
        settings: Settings,
        queries: Iterable[str | Formula] = (),
        given: Sequence[str] = (),
        open_inputs: bool = False,
    ) -> Problem:
        """These rules with their facts, checked. The methods below are all short uses of one."""
        settings.warm_up()
        problem = Problem(self.compiler, facts, settings, queries, given, open_inputs)
        problem.report_findings()
        return problem

    def run(
        self,
        facts: Facts = None,
        *,
        show: Iterable[str] = (),
        all: bool = False,
        effectors: Callables | None = None,
        **options: Unpack[Options],
    ) -> Conclusions:
        """What follows. Predicates that are only ever stated as plain facts are left out, unless shown or `all`."""
        problem = self.problem(facts, Settings(**options))
        return problem.conclusions(problem.outputs(show, all), effectors=effectors)

    def query(self, query: str | Formula, facts: Facts = None, **options: Unpack[Options]) -> Answers:
        """The answers to a query, which is written like a rule's body."""
        problem = self.problem(facts, Settings(**options), [query])
        return problem.answers(problem.queries[0])

    def prepare(
        self, query: str | Formula, facts: Facts = None, *, given: Sequence[str] = (), **options: Unpack[Options]
    ) -> Prepared:
        """Compile a query for many calls. These `facts` hold in every call; each call supplies the other inputs."""
        from courteous.prepared import Prepared

        if options.get("engine", "auto") not in ("auto", "python"):
            raise InputError("a prepared query runs on the python engine", hint="for another engine, use `query`")
        given = [given] if isinstance(given, str) else given
        problem = self.problem(facts, Settings(**options), [query], given, open_inputs=True)
        problem.report_loose_inputs()
        return Prepared(problem, given)

    def compile(
        self,
        target: str,
        facts: Facts = None,
        *,
        show: Iterable[str] = (),
        all: bool = False,
        **options: Unpack[Options],
    ) -> str:
        """The program for an engine, "sql" being DuckDB's; or for "olp" the ordinary logic program."""
        from courteous.olp import write_olp

        backend = None if target == "olp" else registry.backend("duckdb" if target == "sql" else target)
        problem = self.problem(facts, Settings(**options), open_inputs=True)
        problem.report_loose_inputs()
        program = problem.standalone(problem.outputs(show, all), backend)
        return backend.emit(program) if backend else write_olp(program)

    def explain(self, literal: str | Formula, facts: Facts = None, **options: Unpack[Options]) -> Explanation:
        """Why a literal is concluded, is not, or is undefined."""
        from courteous.explanation import explain

        return explain(self.problem(facts, Settings(**options), [literal]))

    def reply(self, message: Any, facts: Facts = None, **options: Any) -> Any:
        """What an agent with these rules sends in answer. See `courteous.agent.reply`."""
        from courteous.agent import reply

        return reply(self, message, facts, **options)

    def convert(self, format: str) -> str:
        return write_rules(self._statements, format)

    def check(self, facts: Facts = None, **options: Unpack[Options]) -> Report:
        """All the errors and warnings, and whether the rules are acyclic, stratified or neither."""
        from courteous.checking import check

        return check(Problem(self.compiler, facts, Settings(**options), open_inputs=True))

    def compare(
        self,
        facts: Facts = None,
        *,
        engines: Iterable[str | Backend] = (),
        show: Iterable[str] = (),
        all: bool = False,
        **options: Unpack[Options],
    ) -> Comparison:
        """Run on these engines, or on every installed one."""
        from courteous.comparison import compare

        problem = self.problem(facts, Settings(**options))
        return compare(problem, problem.outputs(show, all), [engines] if isinstance(engines, str) else engines)
