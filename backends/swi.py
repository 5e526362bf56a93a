"""The `swi` back end: SWI-Prolog, through pyswip."""

import subprocess

from courteous.backends.prolog import INSTALL_SWI, Prolog
from courteous.backends.prolog.values import SWI
from courteous.backends.protocol import Status


class Swi(Prolog):
    def status(self) -> Status:
        if self.host() is None:
            return Status(False, INSTALL_SWI)
        banner = subprocess.run(["swipl", "--version"], capture_output=True, text=True, check=False).stdout
        return Status(True, banner.partition(" for ")[0].replace(" version", ""))


BACKEND = Swi(SWI)
