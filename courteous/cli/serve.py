import gc
import logging
import signal
import sys
from contextlib import suppress
from dataclasses import fields, replace
from typing import TYPE_CHECKING

import click

from courteous.backends import watchdog
from courteous.cli._agent import TCP_PORT, Setup, agent_options
from courteous.cli._options import FILE
from courteous.cli._output import report

if TYPE_CHECKING:
    from courteous.agent.policy import Bounds

_PORT = click.IntRange(0, 65535)


def _bounds(given: tuple[str, ...]) -> "Bounds":
    from courteous.agent.policy import Bounds

    names = [field.name.replace("_", "-") for field in fields(Bounds)]
    values = {}
    for text in given:
        name, _, number = text.partition("=")
        if name not in names or not number.isdecimal() or not int(number):
            message = f"{text} is not NAME=NUMBER, with a number above 0 and one of {', '.join(names)}"
            raise click.BadParameter(message, param_hint="--limit")
        values[name.replace("-", "_")] = int(number)
    return Bounds(**values)


def _allow_open_files(connections: int) -> None:
    """The usual limit of 1,024 is below what the two ports may take."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < (wanted := 2 * connections + 1024):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def _report_unraisable(event: "sys.UnraisableHookArgs") -> None:
    """What stops a slow question may land in a finalizer. It is then raised again, so nothing is wrong."""
    if event.exc_type.__module__ != watchdog.__name__:
        sys.__unraisablehook__(event)


@click.command("serve", context_settings={"default_map": {"timeout": 10, "max_memory": "1G"}})
@click.option("--db", type=FILE, help="Keep what agents store in this SQLite file.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs --tokens.")
@click.option("--port", type=_PORT, default=7780, show_default=True, help="For HTTP. 0 takes any that is free.")
@click.option("--tcp-port", type=_PORT, default=TCP_PORT, show_default=True, help="For KQML and FIPA strings.")
@click.option("--tokens", type=FILE, help="A file with a line of NAME TOKEN for each agent.")
@click.option("--tls-cert", type=FILE, help="Use TLS on both ports, with this PEM certificate.")
@click.option("--tls-key", type=FILE, help="The certificate's key, if it is in a file of its own.")
@click.option("--allow-post", multiple=True, metavar="URL", help="A FIPA platform that answers may be posted to.")
@click.option("--limit", "limits", multiple=True, metavar="NAME=NUMBER", help="Change a bound, such as answers=500.")
@click.option("--dialog", type=click.Path(file_okay=False), metavar="APP", help="Serve this dialog at /dialog.")
@agent_options
def command(
    setup: Setup,
    db: str | None,
    host: str,
    port: int,
    tcp_port: int,
    tokens: str | None,
    tls_cert: str | None,
    tls_key: str | None,
    allow_post: tuple[str, ...],
    limits: tuple[str, ...],
    dialog: str | None,
) -> None:
    """Serve rules as an agent: a deductive database and a content-based router."""
    import asyncio

    from courteous.agent.access import read_tokens
    from courteous.agent.server.reloading import Sources
    from courteous.agent.server.serving import Network, serving, tls_context

    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert")
    tls = tls_context(tls_cert, tls_key) if tls_cert else None
    network = Network(host, port, tcp_port, read_tokens(tokens) if tokens else {}, tls, allow_post)
    policy = replace(setup.policy, bounds=_bounds(limits))
    _allow_open_files(policy.bounds.connections)
    routes = []
    if dialog:
        from courteous.dialog import web

        routes = web.routes(dialog, **setup.job.options)

    async def serve() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):  # on Windows, where Ctrl-C cancels this instead
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        sources = Sources(setup.paths(), setup.files)
        async with serving(sources, policy, setup.job.settings, network, db, setup.residents(), routes) as running:
            setup.job.settings.progress("")
            gc.set_threshold(50_000, 20, 100)  # unlike a batch run, a server makes cycles
            report(f"serving {running.url}/ and, for KQML and FIPA strings, {running.tcp_address}")
            await stop.wait()

    logging.basicConfig(format="%(message)s")
    logging.getLogger("courteous").setLevel(logging.INFO)
    sys.setswitchinterval(0.0005)  # how long a slow query's thread can keep the event loop waiting
    sys.unraisablehook = _report_unraisable
    asyncio.run(serve())
