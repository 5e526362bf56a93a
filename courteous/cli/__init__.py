"""The command line. Each command is the `command` of the module of its name, imported only when it is run."""

import gc
import io
import signal
import sys
from importlib import import_module
from pkgutil import iter_modules

import click

from courteous import __version__


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{__name__}.{cmd_name}").command  # type: ignore[no-any-return]

    def invoke(self, ctx: click.Context) -> object:
        from courteous.compiler.errors import CourteousError

        try:
            return super().invoke(ctx)
        except CourteousError as error:
            click.echo(error, err=True)
            ctx.exit(error.exit_status)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(128 + signal.SIGINT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="courteous")
def courteous() -> None:
    """Compile and run business rules with priorities and exceptions.

    \b
    Exit status: 0 done; 1 a finding; 2 bad input or usage;
    3 the engine is missing or cannot run this exactly, or a limit was reached.
    """


def main() -> None:
    # Rules and rows hold no cycles, and collecting among millions of them would double a run's time.
    gc.set_threshold(2_000_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        courteous(prog_name="courteous")
    finally:
        gc.freeze()
