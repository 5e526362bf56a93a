import click

from courteous.cli._options import Job, engine_option, job_options, output_option, rules_argument, show_options
from courteous.cli._output import report, write
from courteous.results import conflict_summary


@click.command("run")
@rules_argument
@engine_option
@show_options
@output_option
@job_options
def command(job: Job, show: tuple[str, ...], everything: bool, output: str | None) -> None:
    """Print what follows from the rules and facts."""
    problem = job.rules.problem(job.facts, job.settings)
    conclusions = problem.conclusions(problem.outputs(show, everything))
    with job.settings.phase("writing"):
        write(str(conclusions), output)
    if conclusions.conflicts:
        report(conflict_summary(conclusions.conflicts))
