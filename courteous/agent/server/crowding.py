"""Bounds the number of HTTP connections, which aiohttp does not."""

import asyncio
from typing import Any

from aiohttp import web


class BoundedServer(web.Server):
    """When it is full, the connection that has been idle longest makes room, so that silent ones lock nobody out.

    One that is still sending its request counts as idle.
    """

    def __init__(self, inner: web.Server, most: int, **options: Any) -> None:
        super().__init__(self._handle, request_factory=inner.request_factory, **options)
        self._inner, self._most = inner, most
        self._open: dict[object, asyncio.Transport] = {}  # by handler; the last to be used comes last
        self._requests: dict[object, web.BaseRequest] = {}

    def connection_made(self, handler: web.RequestHandler, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        self._open[handler] = transport
        if len(self._open) > self._most:
            self._open.pop(next(filter(self._is_idle, self._open))).abort()

    def connection_lost(self, handler: web.RequestHandler, exc: BaseException | None = None) -> None:
        super().connection_lost(handler, exc)
        self._open.pop(handler, None)

    def _is_idle(self, handler: object) -> bool:
        return handler not in self._requests or not self._requests[handler].content.is_eof()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        handler = request.protocol
        self._requests[handler] = request
        try:
            return await self._inner.request_handler(request)
        except ConnectionError:  # it left in the middle of its request
            return web.Response(status=400)
        finally:
            del self._requests[handler]
            if transport := self._open.pop(handler, None):
                self._open[handler] = transport
