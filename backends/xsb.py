"""The `xsb` back end: a real XSB if there is one, and otherwise SWI-Prolog's XSB dialect."""

import os
import shutil
from pathlib import Path

from courteous.backends.prolog import INSTALL_SWI, Prolog
from courteous.backends.prolog.values import XSB
from courteous.backends.protocol import Status
from courteous.backends.worker import Workers
from courteous.compiler.errors import EngineError

_INSTALL_XSB = "put XSB 5's `xsb` on PATH, or name it in the XSB environment variable"
_workers = Workers("XSB", "courteous.backends.prolog.xsb_job")


def _executable() -> str | None:
    named = os.environ.get("XSB")
    found = shutil.which(named or "xsb")
    if named and not found:
        raise EngineError(f"XSB names {named}, which is not a program", hint="set it to the path of XSB's bin/xsb")
    return found and str(Path(found).resolve())


class Xsb(Prolog):
    def host(self) -> tuple[Workers, str] | None:
        return (_workers, executable) if (executable := _executable()) else super().host()

    def status(self) -> Status:
        if executable := _executable():
            return Status(True, f"XSB at {executable}")
        if self.host():
            return Status(True, f"emulated by SWI-Prolog's XSB dialect; for the real one, {_INSTALL_XSB}", True)
        return Status(False, f"{_INSTALL_XSB}; or, to emulate it, {INSTALL_SWI}")


BACKEND = Xsb(XSB)
