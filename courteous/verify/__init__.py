"""Proves properties of rule systems for every possible input, or finds an input that breaks them.

Verifier(courteous.load("pricing.clp"), keys="order(id)").conflicts()
ProductionVerifier(load_productions("billing.prod")).terminates()
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from courteous.verify.policies.verifier import Verifier as Verifier
    from courteous.verify.production.reader import load_productions as load_productions
    from courteous.verify.production.reader import parse_productions as parse_productions
    from courteous.verify.production.system import System as System
    from courteous.verify.production.verifier import ProductionVerifier as ProductionVerifier
    from courteous.verify.verdicts import Verdict as Verdict
    from courteous.verify.verdicts import Witness as Witness

# Imported on first use, so that the command's help does not load Z3.
_HOMES = {
    "Verifier": "policies.verifier",
    "load_productions": "production.reader",
    "parse_productions": "production.reader",
    "System": "production.system",
    "ProductionVerifier": "production.verifier",
    "Verdict": "verdicts",
    "Witness": "verdicts",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
