"""Example cases, kept in `.cases` files beside the rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from textwrap import indent
from typing import Unpack

from courteous.compiler.errors import InputError, printable
from courteous.compiler.source import Place
from courteous.compiler.syntax.formats import EXTENSIONS
from courteous.folders import files_in
from courteous.rules import Rules, load
from courteous.settings import Options, Settings
from courteous.tables import Facts
from courteous.testing.cases import SUFFIX, Suite, read_cases
from courteous.testing.coverage import Coverage
from courteous.testing.running import Outcome, run_case

__all__ = ["Report", "run_cases"]


@dataclass(frozen=True)
class Report:
    suites: dict[str, list[Outcome]]  # by file
    coverage: Coverage

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for outcomes in self.suites.values() for outcome in outcomes]

    @property
    def passed(self) -> bool:
        return all(outcome.passed for outcome in self.outcomes)

    def __str__(self) -> str:
        failed = [outcome for outcome in self.outcomes if not outcome.passed]
        blocks = [f"FAILED {printable(each.case.name)}\n{indent(each.details, '  ')}\n" for each in failed]
        return f"{''.join(blocks)}{self.coverage}{len(self.outcomes) - len(failed)} passed, {len(failed)} failed.\n"

    def to_junit(self) -> str:
        from courteous.templates import render

        return render("testing/junit.xml.j2", suites=self.suites, outcomes=self.outcomes)


def run_cases(
    *paths: str | PathLike[str],
    facts: Facts = None,
    format: str | None = None,
    only: str = "",
    **options: Unpack[Options],
) -> Report:
    """Each path is a `.cases` file, a folder of them, or a rule file. With `only`, cases' names must contain that."""
    settings = Settings(**options)
    settings = replace(settings, report=cache(settings.report))  # each case would repeat the rules' warnings
    settings.warm_up()
    files = files_in(map(Path, paths), SUFFIX)
    for missing in (file for file in files if not file.exists()):
        raise InputError("there is no such file or folder", Place(str(missing)))
    rule_files = [file for file in files if file.suffix.lower() != SUFFIX]
    suites = [read_cases(file) for file in [file for file in files if file not in rule_files] or _beside(rule_files)]
    shared = [*facts] if isinstance(facts, list | tuple) else [] if facts is None else [facts]
    report = Report({}, Coverage())
    for suite in suites:
        if cases := [case for case in suite.cases if only.casefold() in case.name.casefold()]:
            rules = load(*map(_plainly, rule_files or suite.rules or [_rules_of(suite)]), format=format)
            report.coverage.include(rules.compiler.survey)
            rules += Rules(tuple(suite.helpers))
            report.suites[suite.file] = [
                run_case(rules, suite, each, shared, settings, report.coverage) for each in cases
            ]
    if not report.suites:
        hint = f"no case's name contains {only!r}" if suites else f"write them in a file that ends in {SUFFIX}"
        raise InputError("there are no cases to run", hint=hint)
    return report


def _beside(rule_files: Sequence[Path]) -> Iterable[Path]:
    beside = list(dict.fromkeys(file.with_suffix(SUFFIX) for file in rule_files))
    return [file for file in beside if file.exists()] or beside[:1]


def _rules_of(suite: Suite) -> Path:
    for extension in EXTENSIONS:
        if (file := Path(suite.file).with_suffix(extension)).exists():
            return file
    hint = f'put {Path(suite.file).stem}.clp beside it, or start it with `rules "FILE".`'
    raise InputError("these cases have no rules", Place(suite.file), hint)


def _plainly(file: str | Path) -> str:
    """One name for a file, however each suite reaches it, so that its rules are counted once."""
    resolved = Path(file).resolve()
    return str(resolved.relative_to(Path.cwd()) if resolved.is_relative_to(Path.cwd()) else resolved)
