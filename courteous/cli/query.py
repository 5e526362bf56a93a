import click

from courteous.cli._options import Job, engine_option, job_options, rules_argument
from courteous.cli._results import deliver, result_options
from courteous.results import Answers


@click.command("query")
@rules_argument
@click.option("-q", "--query", required=True, help="A rule body, such as 'discount(o1, ?P)'.")
@engine_option
@result_options
@job_options
def command(job: Job, query: str, format: str | None, output: str | None) -> None:
    """Print a query's answers, or yes, no or undefined."""

    def solve() -> Answers:
        problem = job.rules.problem(job.facts, job.settings, [query])
        return problem.answers(problem.queries[0])

    deliver(job, solve, format, output)
