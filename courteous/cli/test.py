import click

from courteous.cli._options import FILE, Job, engine_option, job_options
from courteous.cli._output import write


@click.command("test")
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("-k", "only", default="", metavar="TEXT", help="Run only the cases whose names contain this.")
@click.option("--junit", type=FILE, help="Also write the results to this file, as JUnit XML.")
@click.option("--full-coverage", is_flag=True, help="Exit with 1 unless every rule won and every priority was used.")
@engine_option
@job_options
def command(job: Job, only: str, junit: str | None, full_coverage: bool) -> None:
    """Run example cases, explain each failure, and report coverage.

    A path is a .cases file, a folder of them (by default the current one), or a rule file with its cases beside it.
    """
    from courteous.testing import run_cases

    report = run_cases(*job.paths or ["."], facts=job.facts, format=job.format, only=only, **job.options)
    write(str(report))
    if junit:
        write(report.to_junit(), junit)
    click.get_current_context().exit(int(not report.passed or (full_coverage and bool(report.coverage.gaps))))
