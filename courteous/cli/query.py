import click

from courteous.cli._options import Job, engine_option, job_options, output_option, rules_argument
from courteous.cli._output import report, write
from courteous.results import conflict_summary


@click.command("query")
@rules_argument
@click.option("-q", "--query", required=True, help="A rule body, such as 'discount(o1, ?P)'.")
@engine_option
@output_option
@job_options
def command(job: Job, query: str, output: str | None) -> None:
    """Print a query's answers, or yes, no or undefined."""
    problem = job.rules.problem(job.facts, job.settings, [query])
    answers = problem.answers(problem.queries[0])
    with job.settings.phase("writing"):
        write(str(answers), output)
    if answers.conflicts:
        report(conflict_summary(answers.conflicts))
