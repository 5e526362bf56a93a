"""What every HTTP request passes through first."""

from base64 import b64decode
from contextlib import suppress
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from courteous.agent.access import Access, is_loopback
from courteous.agent.policy import RefusedError
from courteous.agent.request import describe
from courteous.compiler.errors import CourteousError, InputError, LimitError
from courteous.export import dumps

MTP_PATH = "/acc"
_WITHOUT_TOKEN = ("/health", MTP_PATH)  # JADE cannot set a header, so its token is in the message
_STATUSES = ((RefusedError, 403), (InputError, 400), (LimitError, 422), (CourteousError, 503))
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def json_response(document: Any, status: int = 200) -> web.Response:
    body = (dumps(document) + "\n").encode(errors="replace")
    return web.Response(body=body, status=status, content_type="application/json", charset="utf-8")


def token_of(request: web.Request) -> str:
    """A bearer token; or the password, which is how a browser gives one."""
    scheme, _, value = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(value).decode().rpartition(":")[2]
    return value.strip() if scheme.lower() == "bearer" else ""


def _check_origin(request: web.Request, access: Access) -> None:
    origin = request.headers.get("Origin")
    site = request.headers.get("Sec-Fetch-Site", "none") if request.method != "GET" else "none"
    if site not in ("none", "same-origin") or (origin is not None and origin.partition("://")[2] != request.host):
        raise RefusedError("pages from other origins cannot use this server")
    # A page elsewhere can have its own host name resolve to this machine, and is then of the same origin.
    with suppress(ValueError):
        if access.needs_tokens or is_loopback(request.url.host or ""):
            return
    raise RefusedError("without tokens, this server answers only as localhost")


def guard(access: Access) -> Middleware:
    async def checked(request: web.Request, handler: Handler) -> web.StreamResponse:
        _check_origin(request, access)
        if access.needs_tokens and request.path not in _WITHOUT_TOKEN:
            try:
                access.identify("", token_of(request))
            except RefusedError:
                response = json_response({"error": "send a valid token, as `Authorization: Bearer TOKEN`"}, 401)
                response.headers["WWW-Authenticate"] = 'Basic realm="courteous: the password is your token"'
                return response
        return await handler(request)

    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            response = await checked(request, handler)
        except CourteousError as error:
            status = next(status for kind, status in _STATUSES if isinstance(error, kind))
            response = json_response({"error": describe(error)}, status)
        except web.HTTPClientError as error:
            response = json_response({"error": error.text}, error.status)
        if request.path == MTP_PATH and response.status != 200:
            response.force_close()  # JADE reads no body, and would take this one for the start of the next response
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return middleware
