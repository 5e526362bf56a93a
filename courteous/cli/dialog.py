import math
import re
import sys
from contextlib import suppress
from getpass import getpass
from typing import TYPE_CHECKING, Any

import click

from courteous.cli._input import STDIN, read_input
from courteous.cli._options import limit_options
from courteous.cli._output import report, write
from courteous.cli.check import finish
from courteous.compiler.errors import CourteousError
from courteous.compiler.files import decode

if TYPE_CHECKING:
    from courteous.dialog import Application

_MOST_BYTES = 16 << 20
_MESSAGES = re.compile(r"\s*(?:;.*\n\s*)*\(|.*?<fipa[-_]", re.DOTALL)


@click.command("dialog", context_settings={"default_map": {"timeout": 10}})
@click.argument("app", type=click.Path(file_okay=False))
@click.option(
    "-m",
    "--moves",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="Answer this file of DMML moves or ACL messages.",
)
@click.option(
    "--to", type=click.Choice(["text", "html", "voicexml"]), help="With -m, present each answer in this form."
)
@click.option("--check", is_flag=True, help="Report errors and likely mistakes in the application, and stop.")
@click.option("--decimal-mark", type=click.Choice([".", ","]), help="In the folder's tables.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="In the folder's tables.")
@limit_options
def command(app: str, moves: str | None, to: str | None, check: bool, **options: Any) -> None:
    """Hold a conversation from the profile and the rules in the folder APP."""
    from courteous.dialog import check_application, load_application

    if to and not moves:
        raise click.UsageError("--to needs -m")
    options = {name: value for name, value in options.items() if value is not None}
    if check:
        finish(check_application(app, **options))
    application = load_application(app, report=report, **options)
    if moves:
        _answer(application, moves, to)
    else:
        _talk(application)


def _answer(app: "Application", path: str, channel: str | None) -> None:
    from courteous.acl import read_messages
    from courteous.dialog import Manager, from_messages, present, read_dmml, to_messages
    from courteous.dialog.dmml import unquoted

    data, name = read_input(path, _MOST_BYTES)
    text = decode(data, name)
    try:
        messages = read_messages(text, name) if _MESSAGES.match(text[:2000]) else []
    except CourteousError as error:
        raise unquoted(error, "this is not a well-formed message") from None
    manager = Manager(app, named=True, lifetime=math.inf, limit=sys.maxsize)  # the file's size bounds both
    replies = manager.answer(from_messages(messages) if messages else read_dmml(data, name))
    if channel:
        write("".join(present(app, move, channel) for move in replies.moves))
    elif messages:
        write("".join(f"{message}\n" for message in to_messages(replies, messages[0].encoding)))
    else:
        write(str(replies))


def _talk(app: "Application") -> None:
    from courteous.dialog import Manager, Terminal

    terminal, typing = Terminal(Manager(app)), sys.stdin.isatty()
    lines = (line for chunk in sys.stdin.buffer for line in chunk.splitlines())
    write(terminal.start())
    with suppress(EOFError, StopIteration):
        while not terminal.closed:
            if typing:
                line = getpass("> ") if terminal.asked and terminal.asked.secret else input("> ")
            else:
                line = decode(next(lines), STDIN)
            if line.strip():
                write(terminal.say(line))
