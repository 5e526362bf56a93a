"""The arguments and options that commands share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

import click

from courteous.cli._output import Progress, report
from courteous.compiler.limits import Limits
from courteous.compiler.syntax.formats import READABLE
from courteous.rules import Rules, load
from courteous.settings import Options, Settings
from courteous.tables import Facts

Command = Callable[..., Any]
FILE = click.Path(dir_okay=False)


class _Size(click.ParamType[int]):
    name = "size"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(?:([kmgt])i?b?)?", str(value).strip().lower())
        if not found:
            self.fail(f"{value} is not a size, such as 500M or 4G", param, ctx)
        return int(float(found[1]) * 1024 ** ("kmgt".index(found[2] or "m") + 1))


def complete_engine(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    from courteous.backends import registry

    return [name for name in ("auto", *registry.names()) if name.startswith(start)]


def stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


from_option = click.option(
    "--from", "from_", type=click.Choice(READABLE), help="The rules' format, if not by extension."
)
skip_option = click.option("--skip-unsupported", is_flag=True, help="Leave out KIF sentences that are not rules.")
output_option = click.option("-o", "--output", type=FILE, help="Write to this file.")
engine_option = click.option(
    "--engine",
    default="auto",
    show_default=True,
    shell_complete=complete_engine,
    help="`courteous engines` lists them.",
)
show_options = stacked(
    click.option("--show", multiple=True, metavar="NAME", help="Keep only this predicate, with its neg."),
    click.option("--all", "everything", is_flag=True, help="Include predicates that are only stated as plain facts."),
)
limit_options = stacked(
    click.option("--timeout", type=float, default=Limits().timeout, show_default=True, metavar="SECONDS"),
    click.option(
        "--max-memory",
        type=_Size(),
        default=f"{Limits().max_memory >> 30}G",
        show_default=True,
        help="A bare number is MB.",
    ),
)
_JOB_OPTIONS = stacked(
    from_option,
    skip_option,
    click.option(
        "--facts", multiple=True, type=click.Path(), metavar="[NAME=]FILE", help="A table, or a file of facts."
    ),
    click.option("--no-header", is_flag=True, help="Tables' first rows are data."),
    click.option("--decimal-mark", type=click.Choice([".", ","]), help="In tables, where they do not show it."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How tables mean 03/04/2027."),
    click.option("--percent", type=click.Choice(["fraction", "number"]), help="Whether tables mean 7% as 0.07 or 7."),
    click.option("--exact-text", is_flag=True, help="Gold in a table is no slip for gold."),
    click.option("--no-optimize", is_flag=True, help="Use the plain transformation."),
    limit_options,
    click.option("-v", "--verbose", is_flag=True, help="Say which engine ran, and where the time went."),
)


def load_reporting(paths: Sequence[str], format: str | None, skip_unsupported: bool, verbose: bool = False) -> Rules:
    rules = load(*paths, format=format, skip_unsupported=skip_unsupported)
    for reason in rules.skipped if verbose else ():
        report(reason)
    if rules.skipped:
        report(f"skipped {len(rules.skipped):,} sentence{'s' * (len(rules.skipped) > 1)} that cannot be run as rules")
    return rules


@dataclass
class Job:
    """The rules, facts and settings that a command was given."""

    paths: tuple[str, ...]
    format: str | None
    facts: Facts
    options: Options
    skip_unsupported: bool = False
    verbose: bool = False

    @cached_property
    def settings(self) -> Settings:
        return Settings(**self.options)

    @cached_property
    def rules(self) -> Rules:
        self.settings.warm_up()
        with self.settings.phase("reading rules"):
            return load_reporting(self.paths, self.format, self.skip_unsupported, self.verbose)


def _fact_source(text: str) -> Any:
    name, equals, path = text.partition("=")
    return {name: path} if equals and not Path(text).exists() else text


def job_options(command: Command) -> Command:
    """Add the options for facts and limits, and pass the command a `Job`. It takes up `paths` and `engine` too."""

    @wraps(command)
    def run(
        from_: str | None,
        facts: tuple[str, ...],
        skip_unsupported: bool,
        no_header: bool,
        decimal_mark: str | None,
        date_order: str | None,
        percent: str | None,
        exact_text: bool,
        no_optimize: bool,
        timeout: float,
        max_memory: int,
        verbose: bool,
        paths: tuple[str, ...] = (),
        engine: str = "auto",
        **others: Any,
    ) -> Any:
        with Progress() as progress:
            options = Options(
                engine=engine,
                timeout=timeout,
                max_memory=max_memory,
                optimize=not no_optimize,
                header=not no_header,
                decimal_mark=decimal_mark or "",
                date_order=date_order or "",
                percent=percent or "",
                exact_text=exact_text,
                report=report,
                progress=progress.show,
            )
            job = Job(paths, from_, [*map(_fact_source, facts)], options, skip_unsupported, verbose)
            try:
                return command(job, **others)
            finally:
                for phase, seconds in progress.seconds.items() if verbose else ():
                    report(f"{seconds:8.3f} s  {phase}")

    return _JOB_OPTIONS(run)


rules_argument = click.argument("paths", nargs=-1, required=True, type=FILE, metavar="RULES...")
