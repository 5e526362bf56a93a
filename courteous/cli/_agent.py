"""What `reply`, `serve` and `send` share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from courteous.cli._options import FILE, Command, Job, engine_option, job_options, stacked

if TYPE_CHECKING:
    from courteous.agent.files import Files
    from courteous.agent.policy import Policy
    from courteous.agent.resident import Resident

TCP_PORT = 6200  # where KQML's clients look for a facilitator

messages_option = click.option(
    "-m",
    "--messages",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="A file of messages.  [default: standard input]",
)
_OPTIONS = stacked(
    click.argument("paths", nargs=-1, type=FILE, metavar="[RULES]..."),
    click.option("--open", "opened", multiple=True, metavar="NAME", help="Senders may conclude this predicate."),
    click.option("--term", "terms", multiple=True, metavar="NAME", help="A proposal consists of this predicate."),
    click.option("--admin", "admins", multiple=True, metavar="AGENT", help="This agent may change anything."),
    click.option("--name", default="", help="Answer only to this name, not to any that no other agent has."),
    click.option("--explain", is_flag=True, help="Attach the reason to each answer. It shows senders your rules."),
    click.option("--stream-end", type=click.Choice(["eos", "sorry"]), default="eos", show_default=True),
    click.option("--ontology", "ontologies", multiple=True, metavar="NAME=FILE", help="Rules for one ontology."),
    click.option("--bdi", multiple=True, type=FILE, metavar="AGENT.bdi", help="Host this BDI agent too."),
    engine_option,
)


@dataclass
class Setup:
    """The agent that a command was asked for."""

    job: Job
    policy: "Policy"
    ontologies: Mapping[str, tuple[str, ...]]
    bdi: tuple[str, ...]

    def files(self) -> dict[str, "Files"]:
        """Read anew on each call."""
        from courteous.agent.files import Files

        jobs = {name: replace(self.job, paths=paths, facts=[]) for name, paths in self.ontologies.items()}
        jobs[""] = replace(self.job)
        return {name: Files(job.rules, job.facts, self.job.settings) for name, job in jobs.items()}

    def paths(self) -> list[str]:
        facts: Any = self.job.facts
        tables = [path for each in facts for path in (each.values() if isinstance(each, dict) else [each])]
        return [*self.job.paths, *tables, *(path for paths in self.ontologies.values() for path in paths)]

    def residents(self) -> list["Resident"]:
        if not self.bdi:
            return []
        from courteous.bdi.service import host

        return [host(path, report=self.job.settings.report) for path in self.bdi]


def agent_options(command: Command) -> Command:
    """Add the options that describe an agent, and pass the command a `Setup`."""

    @wraps(command)
    def run(
        job: Job,
        opened: tuple[str, ...],
        terms: tuple[str, ...],
        admins: tuple[str, ...],
        name: str,
        explain: bool,
        stream_end: str,
        ontologies: tuple[str, ...],
        bdi: tuple[str, ...],
        **others: Any,
    ) -> Any:
        from courteous.agent.policy import Policy

        by_name: dict[str, tuple[str, ...]] = {}
        for text in ontologies:
            ontology, _, path = text.partition("=")
            if not (ontology and path):
                raise click.BadParameter(f"{text} is not NAME=FILE", param_hint="--ontology")
            by_name[ontology] = (*by_name.get(ontology, ()), path)
        policy = Policy(name, frozenset(opened), tuple(dict.fromkeys(terms)), frozenset(admins), explain, stream_end)
        return command(Setup(job, policy, by_name, bdi), **others)

    return _OPTIONS(job_options(run))
