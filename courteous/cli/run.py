import click

from courteous.cli._options import Job, engine_option, job_options, rules_argument, show_options
from courteous.cli._results import deliver, result_options
from courteous.results import Conclusions


@click.command("run")
@rules_argument
@engine_option
@show_options
@result_options
@job_options
def command(job: Job, show: tuple[str, ...], everything: bool, format: str | None, output: str | None) -> None:
    """Print what follows from the rules and facts."""

    def solve() -> Conclusions:
        problem = job.rules.problem(job.facts, job.settings)
        return problem.conclusions(problem.outputs(show, everything))

    deliver(job, solve, format, output)
