import click

from courteous.cli._options import FILE, Job, engine_option, job_options, load_reporting, output_option, show_options
from courteous.cli._output import report, write
from courteous.results import conflict_summary


@click.command("diff")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@click.option("--examples", type=click.IntRange(0), default=3, show_default=True, help="For each group of changes.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@engine_option
@show_options
@output_option
@job_options
def command(
    job: Job, old: str, new: str, examples: int, form: str, show: tuple[str, ...], everything: bool, output: str | None
) -> None:
    """Count the conclusions that a change of rules adds, removes or alters.

    Rule files that both sides share go after --facts. It exits with 1 if anything changes.
    """
    from courteous.diffing import compare_rules
    from courteous.export import dumps

    job.settings.warm_up()
    before, after = (load_reporting([path], job.format, job.skip_unsupported, job.verbose) for path in (old, new))
    difference = compare_rules(before, after, job.facts, job.settings, show, everything)
    write(dumps(difference.to_json(examples)) + "\n" if form == "json" else difference.to_text(examples), output)
    if difference.conflicts:
        report(conflict_summary(difference.conflicts))
    click.get_current_context().exit(int(bool(difference)))
