import click

from courteous.cli._options import from_option, output_option, rules_argument
from courteous.cli._output import write
from courteous.rules import load


@click.command("graph")
@rules_argument
@from_option
@click.option(
    "--format", "form", type=click.Choice(["dot", "mermaid", "svg"]), help="[default: by -o's extension, or dot]"
)
@click.option("--show", multiple=True, metavar="NAME", help="Keep only this predicate and what it depends on.")
@output_option
def command(
    paths: tuple[str, ...], from_: str | None, form: str | None, show: tuple[str, ...], output: str | None
) -> None:
    """Draw the predicates, rules, conflicts and priorities."""
    from courteous.drawing import format_for
    from courteous.graphing import graph

    write(graph(load(*paths, format=from_), show).draw(form or format_for(output)), output)
