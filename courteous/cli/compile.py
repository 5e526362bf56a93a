import click

from courteous.cli._options import Job, complete_engine, job_options, output_option, rules_argument, show_options
from courteous.cli._output import write


@click.command("compile")
@rules_argument
@click.option("--to", "target", required=True, shell_complete=complete_engine, help="olp, or an engine's name.")
@show_options
@output_option
@job_options
def command(job: Job, target: str, show: tuple[str, ...], everything: bool, output: str | None) -> None:
    """Print the program for an engine, to run without courteous."""
    write(job.rules.compile(target, job.facts, show=show, all=everything, **job.options), output)
