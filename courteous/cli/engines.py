import click

from courteous.backends import registry
from courteous.backends.protocol import Status
from courteous.compiler.errors import EngineError


@click.command("engines")
def command() -> None:
    """Say which engines are installed, and how to get the rest."""
    names = registry.names()
    for name in names:
        try:
            status = registry.backend(name).status()
        except EngineError as error:
            status = Status(False, error.message)
        click.echo(
            f"{name:{max(map(len, names))}}  {'installed' if status.installed else 'missing':9}  {status.detail}"
        )
