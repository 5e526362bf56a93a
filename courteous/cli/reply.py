import click

from courteous.cli._agent import Setup, agent_options, messages_option
from courteous.cli._input import read_text
from courteous.cli._options import output_option
from courteous.cli._output import report, write
from courteous.compiler.errors import InputError
from courteous.compiler.source import Place


@click.command("reply")
@messages_option
@output_option
@agent_options
def command(setup: Setup, messages: str | None, output: str | None) -> None:
    """Answer FIPA ACL or KQML messages, and print all that the agent would send."""
    from courteous.acl.encodings import scan_messages
    from courteous.acl.message import Malformed
    from courteous.agent import Exchange, Replies

    exchange = Exchange(setup.files(), setup.policy, setup.job.settings, setup.residents())
    text, name = read_text(messages)
    if not (text.strip() or setup.bdi):
        raise InputError("there is no message here", Place(name))
    sent = Replies(exchange.take())
    try:
        for message in scan_messages(text, name):
            if isinstance(message, Malformed):
                report(message.error)
            sent += exchange.take(message)
    finally:
        write(str(sent), output)
