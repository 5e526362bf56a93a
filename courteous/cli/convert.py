from pathlib import Path

import click

from courteous.cli._input import read_text
from courteous.cli._options import from_option, load_reporting, output_option, skip_option
from courteous.cli._output import Progress, write
from courteous.compiler.errors import InputError
from courteous.compiler.source import Place
from courteous.compiler.syntax.formats import EXTENSIONS, WRITABLE
from courteous.rules import parse

_ENCODINGS = ("kqml", "fipa", "acml", "fipa-xml")


@click.command("convert")
@click.argument("path", type=click.Path(dir_okay=False, allow_dash=True), metavar="FILE")
@click.option("--to", "target", required=True, type=click.Choice([*WRITABLE, *_ENCODINGS]))
@from_option
@skip_option
@output_option
def command(path: str, target: str, from_: str | None, skip_unsupported: bool, output: str | None) -> None:
    """Write rules in another format, or agent messages in another encoding."""
    with Progress() as progress:
        progress.show("converting")
        if target in _ENCODINGS:
            text = _messages(path, target)
        elif Path(path).suffix.lower() in (".acl", ".acml", ".kqml") and not from_:
            raise InputError(
                f"these are messages, and {target} is for rules", Place(path), f"try {', '.join(_ENCODINGS)}"
            )
        elif path == "-":
            rules, name = read_text(path)
            text = parse(rules, from_ or "clp", name).convert(target)
        else:
            text = load_reporting([path], from_, skip_unsupported).convert(target)
    write(text, output)


def _messages(path: str, encoding: str) -> str:
    from courteous.acl import read_messages, write_message

    if (suffix := Path(path).suffix.lower()) in EXTENSIONS and suffix != ".xml":
        raise InputError(f"these are rules, and {encoding} is for messages", Place(path), f"try {', '.join(WRITABLE)}")
    text, name = read_text(path)
    if not (messages := read_messages(text, name)):
        raise InputError("there is no message here", Place(name))
    return "".join(f"{write_message(message, encoding)}\n" for message in messages)
