import click

from courteous.checking import Report
from courteous.cli._options import Job, job_options, rules_argument
from courteous.cli._output import report, write

_MEANING = {
    "acyclic": "The rules are acyclic.",
    "stratified": "The rules are stratified: they are recursive, but not through negation or defeat.",
    "not stratified": "The rules are not stratified: a cycle through negation or defeat may leave literals undefined.",
}


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


@click.command("check")
@rules_argument
@click.option("--strict", is_flag=True, help="Exit with 1 if there are warnings.")
@job_options
def command(job: Job, strict: bool) -> None:
    """Report every error and likely mistake, and how the rules recur."""
    finish(job.rules.check(job.facts, **job.options), strict)


def finish(found: Report, strict: bool = False) -> None:
    for finding in found.findings:
        report(finding)
    lines = [_MEANING[found.structure], *(f"  {cycle}" for cycle in found.cycles)] if found.structure else []
    lines.append(f"{_counted(len(found.errors), 'error')}, {_counted(len(found.warnings), 'warning')}.")
    write("\n".join(lines) + "\n")
    click.get_current_context().exit(2 if found.errors else int(strict and bool(found.warnings)))
