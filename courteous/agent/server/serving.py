"""Starts the agent and its listeners, and stops them."""

import asyncio
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from aiohttp import web

from courteous.agent.access import Access, is_loopback
from courteous.agent.agent import Agent
from courteous.agent.policy import Policy
from courteous.agent.resident import Resident
from courteous.agent.server.courier import Courier
from courteous.agent.server.crowding import BoundedServer
from courteous.agent.server.decisions import Decisions
from courteous.agent.server.guard import guard, json_response
from courteous.agent.server.playground import Playground
from courteous.agent.server.posting import Posting
from courteous.agent.server.reloading import Reloader, Sources
from courteous.agent.server.scheduling import Scheduler
from courteous.agent.server.tcp import Listener
from courteous.agent.store import Store
from courteous.compiler.errors import InputError
from courteous.compiler.source import Place
from courteous.settings import Settings

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Network:
    host: str = "127.0.0.1"
    port: int = 0  # of HTTP; 0 takes any that is free
    tcp_port: int = 0
    tokens: Mapping[str, str] = field(default_factory=dict)  # each token's owner
    tls: ssl.SSLContext | None = None
    allow_post: Sequence[str] = ()


class Running(NamedTuple):
    agent: Agent
    url: str
    tcp_address: str


def tls_context(certificate: str, key: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        hint = "the certificate and its key are PEM files, and the key has no password"
        raise InputError(f"cannot load this certificate: {error.strerror}", Place(certificate), hint) from None
    return context


def _check(network: Network, policy: Policy, names: Sequence[str]) -> None:
    owners, hint = set(network.tokens.values()), "give --tokens a file with a line of NAME TOKEN for each agent"
    if not (owners or is_loopback(network.host)):
        raise InputError(f"without tokens, the server listens only on loopback, and not on {network.host}", hint=hint)
    for name in sorted(policy.admins - owners - set(names)):
        raise InputError(f"the admin {name} has no token, so anyone could take that name", hint=hint)
    for name in sorted(owners.intersection(names)):
        raise InputError(f"{name} has a token, but is the name of an agent in this server")
    if not (network.tls or is_loopback(network.host)):
        _log.warning("warning: without --tls-cert, tokens and messages cross the network unencrypted")


def _bind(host: str, port: int, option: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0]
        raise InputError(f"cannot listen on {host}:{port}: {reason}", hint=f"change --host or {option}") from None


def _address(listening: socket.socket) -> str:
    host, port = listening.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


async def _serve_http(
    stack: AsyncExitStack, app: web.Application, listening: socket.socket, tls: ssl.SSLContext | None, most: int
) -> None:
    inner = web.AppRunner(app)
    await inner.setup()
    stack.push_async_callback(inner.cleanup)
    assert inner.server
    server = BoundedServer(inner.server, most, access_log=None, keepalive_timeout=75)
    runner = web.ServerRunner(server, shutdown_timeout=0.5)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    await web.SockSite(runner, listening, ssl_context=tls).start()


@asynccontextmanager
async def serving(
    sources: Sources,
    policy: Policy,
    settings: Settings,
    network: Network,
    database: str | None = None,
    residents: Sequence[Resident] = (),
    routes: Sequence[web.RouteDef] = (),
) -> AsyncIterator[Running]:
    """`routes` are served beside the agent's own, behind the same checks of token and origin."""
    _check(network, policy, [policy.name, *(resident.name for resident in residents)])
    async with AsyncExitStack() as stack:
        reloader, scheduler, access = Reloader(sources), Scheduler(settings.limits), Access(network.tokens)
        files = sources.load()
        http = stack.enter_context(_bind(network.host, network.port, "--port"))
        tcp = stack.enter_context(_bind(network.host, network.tcp_port, "--tcp-port"))
        if store := None if database is None else Store(database):
            stack.callback(store.close)
        agent = Agent(files, replace(policy, names_are_proved=access.needs_tokens), settings, scheduler, store)
        del files  # so that a reload frees them
        agent.post.courier = courier = Courier(network.allow_post, policy.bounds, agent.router.unreachable)
        stack.callback(courier.stop)
        stack.callback(scheduler.stop)
        for name in network.tokens.values():  # so that a message for one of them is never taken as ours
            agent.post.absent.keep(name, True)
        await agent.start(residents)

        async def health(_: web.Request) -> web.Response:
            return json_response({"status": "ok", "rules": "stale" if reloader.is_stale else "current"})

        app = web.Application(middlewares=[guard(access)], client_max_size=policy.bounds.message_bytes)
        app.add_routes([web.get("/health", health), *routes])
        for part in (Posting(agent, scheduler, access, courier), Decisions(agent, access), Playground(agent, access)):
            app.add_routes(part.routes())
        await _serve_http(stack, app, http, network.tls, policy.bounds.connections)
        listener = Listener(agent, scheduler, access)
        stack.callback(listener.close)
        stack.callback((await asyncio.start_server(listener.accept, sock=tcp, ssl=network.tls)).close)
        stack.callback(asyncio.create_task(reloader.follow(agent)).cancel)
        yield Running(agent, f"http{'s' * bool(network.tls)}://{_address(http)}", _address(tcp))
