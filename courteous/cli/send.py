from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from courteous.cli._agent import TCP_PORT, messages_option
from courteous.cli._input import read_text
from courteous.cli._options import FILE
from courteous.cli._output import write
from courteous.compiler.errors import InputError
from courteous.compiler.source import Place

if TYPE_CHECKING:
    from ssl import SSLContext


def _address(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit("//" + (f"127.0.0.1:{text}" if text.isdecimal() else text))
        if parts.hostname and not parts.path:
            return parts.hostname, parts.port or TCP_PORT
    except ValueError:
        pass
    raise click.BadParameter(f"{text} is not HOST:PORT", param_hint="--to")


def _tls(authority: str | None) -> "SSLContext":
    import ssl

    try:
        return ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise InputError(f"cannot load this certificate: {error.strerror}", Place(str(authority))) from None


@click.command("send")
@click.argument("texts", nargs=-1, metavar="[MESSAGE]...")
@messages_option
@click.option("--to", default=f"127.0.0.1:{TCP_PORT}", show_default=True, metavar="HOST:PORT")
@click.option("--name", help="The sender of messages that name none.")
@click.option("--token", envvar="COURTEOUS_TOKEN", show_envvar=True, default="")
@click.option("--tls", is_flag=True, help="Use TLS, and check the server's certificate.")
@click.option("--tls-ca", type=FILE, help="Use TLS, and trust this PEM certificate.")
@click.option("--wait", type=click.FloatRange(0), default=0, metavar="SECONDS", help="Go on listening; inf for ever.")
@click.option("--timeout", type=click.FloatRange(0, 1e9), default=60, show_default=True, metavar="SECONDS")
def command(
    texts: tuple[str, ...],
    messages: str | None,
    to: str,
    name: str | None,
    token: str,
    tls: bool,
    tls_ca: str | None,
    wait: float,
    timeout: float,
) -> None:
    """Send messages to a server, and print what comes back."""
    import asyncio

    from courteous.acl import AgentId, read_messages
    from courteous.agent.client import Client

    outgoing = read_messages(*read_text(messages)) if messages or not texts else []
    outgoing += [message for text in texts for message in read_messages(text)]
    if not outgoing:
        raise InputError("there is no message to send")
    if name:
        outgoing = [message._replace(sender=message.sender or AgentId(name)) for message in outgoing]
    client = Client(*_address(to), lambda heard: write(f"{heard}\n"), token, _tls(tls_ca) if tls or tls_ca else None)
    asyncio.run(client.talk(outgoing, timeout, wait))
