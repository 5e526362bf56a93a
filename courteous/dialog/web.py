"""The web channels: HTML forms, VoiceXML, and DMML itself."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Unpack
from urllib.parse import parse_qsl

from aiohttp import web

from courteous.compiler.errors import CourteousError, InputError
from courteous.dialog.application import load_application
from courteous.dialog.attempts import Attempts
from courteous.dialog.conversation import Conversation
from courteous.dialog.dmml import Dmml, read_dmml
from courteous.dialog.forms import key_of
from courteous.dialog.manager import Manager
from courteous.dialog.presentation import entered, present, user_move
from courteous.settings import Options

MAX_BODY_BYTES = 256 << 10
MAX_PARTS = 100  # moves and profiles in one request
_FIELD = "field_"
_PAGES = {"/dialog": ("html", "text/html"), "/dialog/voice": ("voicexml", "application/voicexml+xml")}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def routes(app_path: str, **options: Unpack[Options]) -> list[web.RouteDef]:
    """For the application in that folder. Its actions are reported and logged, and nothing else is done."""
    return routes_for(Manager(load_application(app_path, **options)))


def routes_for(manager: Manager) -> list[web.RouteDef]:
    found = [web.post("/dialog/dmml", _handler("application/xml", partial(_exchange, manager)))]
    for path, (channel, content_type) in _PAGES.items():
        found.append(web.get(path, _handler(content_type, partial(_welcome, manager, channel))))
        found.append(web.post(path, _handler(content_type, partial(_submit, manager, channel))))
    return found


def _handler(content_type: str, work: Callable[[bytes], str]) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        origin = request.headers.get("Origin")
        if request.method == "POST" and origin is not None and origin.partition("://")[2] != request.host:
            return web.Response(status=403, text="pages from other origins cannot hold a dialog\n", headers=_HEADERS)
        body = await request.clone(client_max_size=MAX_BODY_BYTES).read()
        try:
            return web.Response(text=await asyncio.to_thread(work, body), content_type=content_type, headers=_HEADERS)
        except CourteousError as error:
            return web.Response(
                status=400 if isinstance(error, InputError) else 503, text=f"{error}\n", headers=_HEADERS
            )

    return handle


def _exchange(manager: Manager, body: bytes) -> str:
    document = read_dmml(body, "<request>")
    if len(document.element) > MAX_PARTS:
        raise InputError(f"a request may hold at most {MAX_PARTS} moves and profiles")
    return str(manager.answer(document))


def _welcome(manager: Manager, channel: str, _: bytes) -> str:
    """Nothing is kept until the user says something."""
    greeting = Conversation(manager.app, Attempts()).respond(user_move(channel, "", entered("greet")))
    return present(manager.app, greeting, channel)


def _submit(manager: Manager, channel: str, body: bytes) -> str:
    try:
        posted = dict(parse_qsl(body.decode(), errors="strict"))
    except UnicodeDecodeError:
        raise InputError("a form is posted in UTF-8") from None
    form = manager.app.forms.get(key_of(posted.get("form", "")))
    named = {key_of(name.removeprefix(_FIELD)): text for name, text in posted.items() if name.startswith(_FIELD)}
    if named and not (form and named.keys() <= form.fields.keys()):
        raise InputError("this application has no such form or field")
    texts = {form.fields[key]: text for key, text in named.items() if text.strip()} if form else {}
    conversation = posted.get("conversation", "")
    if not conversation.isprintable():
        raise InputError("that is no conversation's id")
    act = entered(posted.get("act", ""), form, texts, posted.get("previous", ""))
    (reply,) = manager.answer(Dmml.of(user_move(channel, conversation, act))).moves
    return present(manager.app, reply, channel)
