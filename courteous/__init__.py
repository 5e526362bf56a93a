"""A compiler for business rules with priorities and exceptions.

rules = courteous.load("pricing.clp")
rules.query("discount(o1, ?P)", facts={"order": [("o1", "gold", 1200, 3)]})[0]["P"]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from courteous.comparison import Comparison as Comparison
    from courteous.compiler.errors import CourteousError as CourteousError
    from courteous.compiler.errors import Diagnostic as Diagnostic
    from courteous.compiler.errors import EngineError as EngineError
    from courteous.compiler.errors import InputError as InputError
    from courteous.compiler.errors import LimitError as LimitError
    from courteous.compiler.errors import UnsupportedError as UnsupportedError
    from courteous.compiler.runtime.conversion import Compound as Compound
    from courteous.compiler.runtime.values import String as String
    from courteous.diffing import diff as diff
    from courteous.diffing.report import Difference as Difference
    from courteous.explanation.result import Explanation as Explanation
    from courteous.formatting import format_clp as format_clp
    from courteous.graphing import graph as graph
    from courteous.prepared import Prepared as Prepared
    from courteous.results import Answers as Answers
    from courteous.results import Conclusion as Conclusion
    from courteous.results import Conclusions as Conclusions
    from courteous.results import Conflict as Conflict
    from courteous.rules import Rules as Rules
    from courteous.rules import load as load
    from courteous.rules import parse as parse
    from courteous.settings import RuleWarning as RuleWarning
    from courteous.situated import HostError as HostError
    from courteous.testing import run_cases as run_cases

__version__ = "0.1.0"

# Imported on first use, so that a worker process, which needs none of this, starts quickly.
_MODULES = {
    "comparison": "Comparison",
    "compiler.errors": "CourteousError Diagnostic EngineError InputError LimitError UnsupportedError",
    "compiler.runtime.conversion": "Compound",
    "compiler.runtime.values": "String",
    "diffing": "diff",
    "diffing.report": "Difference",
    "explanation.result": "Explanation",
    "formatting": "format_clp",
    "graphing": "graph",
    "prepared": "Prepared",
    "results": "Answers Conclusion Conclusions Conflict",
    "rules": "Rules load parse",
    "settings": "RuleWarning",
    "situated": "HostError",
    "testing": "run_cases",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
