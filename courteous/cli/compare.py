import click

from courteous.cli._options import Job, complete_engine, job_options, rules_argument, show_options
from courteous.cli._output import write
from courteous.compiler.errors import EngineError, LimitError


@click.command("compare")
@rules_argument
@click.option("--engine", "engines", multiple=True, shell_complete=complete_engine, help="By default, all installed.")
@show_options
@job_options
def command(job: Job, engines: tuple[str, ...], show: tuple[str, ...], everything: bool) -> None:
    """Run on several engines, and print their times and where they differ."""
    comparison = job.rules.compare(job.facts, engines=engines, show=show, all=everything, **job.options)
    write(str(comparison))
    broke = any(isinstance(outcome.refusal, EngineError | LimitError) for outcome in comparison.outcomes)
    click.get_current_context().exit(3 * broke if comparison.agree else 1)
