import os
import sys
from pathlib import Path

import click

from courteous.cli._options import Job, engine_option, job_options, output_option, rules_argument
from courteous.cli._output import write

_EXTENSIONS = {".json": "json", ".html": "html", ".htm": "html"}


@click.command("explain")
@rules_argument
@click.option("-q", "--query", required=True, help="A literal, such as 'discount(o1, 10)', or any rule body.")
@click.option("--format", "form", type=click.Choice(["text", "json", "html"]), help="[default: by -o's extension]")
@click.option("--answers", type=click.IntRange(1), default=10, show_default=True, help="How many to explain.")
@click.option("--depth", type=click.IntRange(1), help="Show only so many levels of the text tree.")
@engine_option
@output_option
@job_options
def command(job: Job, query: str, form: str | None, answers: int, depth: int | None, output: str | None) -> None:
    """Say why a literal is concluded, is not, or is undefined."""
    from courteous.explanation import explain

    explanation = explain(job.rules.problem(job.facts, job.settings, [query]), answers)
    with job.settings.phase("writing"):
        match form or _EXTENSIONS.get(Path(output or "").suffix.lower()):
            case "json":
                from courteous.export import dumps

                write(dumps(explanation.to_json()) + "\n", output)
            case "html":
                write(explanation.to_html(), output)
            case _:
                colour = not output and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
                write(explanation.to_text(depth, colour), output)
