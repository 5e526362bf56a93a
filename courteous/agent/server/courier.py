"""Posts messages by FIPA's HTTP transport, and only to where the operator allows."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from aiohttp import ClientConnectorError, ClientError, ClientSession, ClientTimeout, DummyCookieJar
from yarl import URL

from courteous.acl.envelopes import seal_envelope
from courteous.acl.message import AgentId, Message
from courteous.agent.policy import Bounds
from courteous.compiler.errors import InputError

_log = logging.getLogger(__name__)
_SECONDS = 10
_PAUSES = (0, 0.5, 2)  # before each try


def _url(text: str) -> URL | None:
    with suppress(ValueError):
        url = URL(text)
        if url.scheme in ("http", "https") and url.host and url.port and not (url.user or url.password):
            return url
    return None


class Courier:
    """Each allowed address has its own queue, so that a dead platform delays no other. `lost` takes a name."""

    def __init__(self, allowed: Iterable[str], bounds: Bounds, lost: Callable[[str], None]) -> None:
        self._bounds, self._lost = bounds, lost
        self._queues: dict[URL, deque[tuple[str, str, bytes]]] = {}
        for text in allowed:
            if (url := _url(text)) is None:
                raise InputError(f"{text} is not an address to post to", hint="write it like http://host:7778/acc")
            self._queues[url] = deque()
        self._sizes = dict.fromkeys(self._queues, 0)
        self._tasks: dict[URL, asyncio.Task[None]] = {}

    def address_of(self, agent: AgentId) -> URL | None:
        """The first that is allowed."""
        return next((url for url in map(_url, agent.addresses) if url in self._queues), None)

    def carry(self, message: Message, receiver: AgentId) -> bool:
        if (url := self.address_of(receiver)) is None:
            return False
        queue = self._queues[url]
        if len(queue) >= self._bounds.queue_messages or self._sizes[url] > self._bounds.queue_bytes:
            return False
        content_type, body = seal_envelope(message, receiver)
        queue.append((receiver.name, content_type, body))
        self._sizes[url] += len(body)
        if url not in self._tasks or self._tasks[url].done():
            self._tasks[url] = asyncio.create_task(self._drain(url))
        return True

    async def _drain(self, url: URL) -> None:
        queue = self._queues[url]
        while queue:
            async with ClientSession(timeout=ClientTimeout(_SECONDS), cookie_jar=DummyCookieJar()) as session:
                while queue:
                    name, content_type, body = queue.popleft()
                    self._sizes[url] -= len(body)
                    if problem := await self._post(session, url, content_type, body):
                        _log.warning("a message for %r was lost: %s %s", name[:80], url, problem)
                        self._lost(name)

    async def _post(self, session: ClientSession, url: URL, content_type: str, body: bytes) -> str:
        """What went wrong, if anything did. Only a post that never left is tried again, so none arrives twice."""
        headers = {"Content-Type": content_type, "Mime-Version": "1.0", "Cache-Control": "no-cache"}
        for pause in _PAUSES:
            await asyncio.sleep(pause)
            try:
                async with session.post(url, data=body, headers=headers, allow_redirects=False) as response:
                    return "" if response.status == 200 else f"answered {response.status}"
            except ClientConnectorError:
                continue
            except (ClientError, TimeoutError):
                return "did not answer"
        return "cannot be reached"

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()
