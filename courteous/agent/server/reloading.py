"""Follows edits to the operator's files."""

import asyncio
import gc
import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from courteous.agent.agent import Agent
from courteous.agent.files import Files
from courteous.agent.server.writers import is_being_written
from courteous.compiler.errors import CourteousError

_log = logging.getLogger(__name__)
POLL_SECONDS = 0.25


class Sources(NamedTuple):
    paths: Sequence[str]
    load: Callable[[], Mapping[str, Files]]  # by ontology


class Reloader:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._loaded = self._stamps()
        self.is_stale = False  # the files have an error or are unfinished, and older rules are serving

    def _stamps(self) -> list[tuple[int, ...]]:
        stamps: list[tuple[int, ...]] = []
        for path in self._sources.paths:
            try:
                status = Path(path).stat()
                stamps.append((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            except OSError:
                stamps.append(())
        return stamps

    def _load(self, old: Mapping[str, Files]) -> Mapping[str, Files]:
        files = self._sources.load()
        for ontology in files.keys() & old.keys():
            files[ontology].inherit(old[ontology])
        return files

    async def follow(self, agent: Agent) -> None:
        """Files are read once they have stopped changing and are closed: half of a file may be a valid ruleset."""
        seen, awaited = self._loaded, None
        while True:
            await asyncio.sleep(POLL_SECONDS)
            before, seen = seen, self._stamps()
            if seen != before or seen == self._loaded:
                continue
            stamps = zip(self._sources.paths, seen, self._loaded, strict=True)
            if unfinished := [path for path, now, loaded in stamps if now != loaded and is_being_written(path)]:
                if unfinished != awaited:
                    _log.info("%s is open for writing, and the old rules serve until it is closed", unfinished[0])
                awaited, self.is_stale = unfinished, True
                continue
            awaited = None
            try:
                files = await agent.runner.aside(lambda: self._load(agent.knowledge.files))
                if self._stamps() != seen:
                    continue
                agent.reload(files)
                gc.collect()  # the old rules and tables are in cycles, which a server seldom collects
                _log.info("reloaded the rules")
                self.is_stale = False
            except CourteousError as error:
                _log.error("%s\nthe rules were not reloaded, and the old ones are still serving", error)
                self.is_stale = True
            except Exception:  # later edits must still be followed
                _log.exception("an internal error stopped the reload, and the old rules are still serving")
                self.is_stale = True
            self._loaded = seen
