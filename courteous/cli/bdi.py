from __future__ import annotations

import time
from typing import TYPE_CHECKING

import click

from courteous.cli._options import FILE, Job, job_options, output_option, stacked
from courteous.cli._output import report, write
from courteous.compiler.errors import LimitError
from courteous.drawing import FORMATS, format_for

if TYPE_CHECKING:
    from courteous.bdi import Library

_arguments = stacked(
    click.argument("file", type=FILE, metavar="AGENT.bdi"),
    click.argument("paths", nargs=-1, type=FILE, metavar="[RULES]..."),
)
_max_states = click.option("--max-states", type=click.IntRange(1), help="The bound on the graph.  [default: 250000]")


def _library(job: Job, file: str) -> Library:
    from courteous.bdi.library import read_library

    rules = job.rules.statements
    with job.settings.phase("reading plans"):
        return read_library(file, rules, job.facts, job.settings)


@click.group("bdi")
def command() -> None:
    """Run and model-check a BDI agent whose beliefs are rules."""


@command.command("run")
@_arguments
@click.option("--seed", type=int, default=0, show_default=True, help="Settles every choice, the environment's too.")
@click.option("--event", "events", multiple=True, metavar="EVENT", help="Queue this event, after `start`.")
@click.option("--max-cycles", type=click.IntRange(1), default=10_000, show_default=True)
@job_options
def run(job: Job, file: str, seed: int, events: tuple[str, ...], max_cycles: int) -> None:
    """Run the agent in its declared environment, and print each cycle."""
    from courteous.bdi.agent import still_busy
    from courteous.bdi.display import listed

    agent = _library(job, file).simulate(seed)
    for event in events:
        agent.post(event)
    deadline = time.monotonic() + job.settings.timeout
    for number, cycle in enumerate(agent.cycles(), 1):
        write(f"{number}. {cycle}\n")
        if number == max_cycles and agent.busy:
            raise still_busy(number, "raise --max-cycles; `courteous bdi check -p 'AF AG idle'` finds an endless loop")
        if time.monotonic() > deadline:
            raise LimitError(f"the run passed its time limit of {job.settings.timeout:g} s", hint="raise --timeout")
    write(f"believes: {listed(agent.beliefs)}\n" + "".join(f"still intends: {each}\n" for each in agent.intentions))


@command.command("graph")
@_arguments
@click.option("--format", type=click.Choice(FORMATS), help="By default dot, or as the output file's name says.")
@click.option(
    "--alternatives/--no-alternatives",
    default=None,
    help="Draw what the agent only believes possible. By default, if it fits.",
)
@_max_states
@output_option
@job_options
def graph(
    job: Job, file: str, format: str | None, alternatives: bool | None, max_states: int | None, output: str | None
) -> None:
    """Draw every situation that the agent can reach."""
    from courteous.bdi.graph import MAX_STATES

    library = _library(job, file)
    with job.settings.phase("building the graph"):
        built = library.graph(max_states or MAX_STATES, alternatives)
    with job.settings.phase("drawing"):
        write(built.draw(format or format_for(output)), output)
    report(built.summary)


@command.command("check")
@_arguments
@click.option("-p", "--property", "properties", multiple=True, metavar="CLAIM", help="Check this, not the file's own.")
@click.option("--witness", is_flag=True, help="Print a path for the properties that hold, too.")
@_max_states
@job_options
def check(job: Job, file: str, properties: tuple[str, ...], witness: bool, max_states: int | None) -> None:
    """Check the file's CTL properties, and that whatever the agent attempts can succeed."""
    from courteous.bdi.graph import MAX_STATES

    library = _library(job, file)
    with job.settings.phase("checking the graph"):
        verdicts = library.check(*properties, max_states=max_states or MAX_STATES)
    for verdict in verdicts:
        write("\n".join([verdict.heading, *(verdict.lines() if witness or not verdict else ())]) + "\n")
    report(verdicts[0].graph.summary)
    click.get_current_context().exit(int(not all(verdicts)))
