import click

from courteous.cli._options import FILE, from_option, output_option
from courteous.cli._output import write
from courteous.compiler.syntax.formats import WRITABLE
from courteous.rules import load


@click.command("convert")
@click.argument("path", type=FILE, metavar="FILE")
@click.option("--to", "target", required=True, type=click.Choice(WRITABLE))
@from_option
@output_option
def command(path: str, target: str, from_: str | None, output: str | None) -> None:
    """Write rules in another format."""
    write(load(path, format=from_).convert(target), output)
