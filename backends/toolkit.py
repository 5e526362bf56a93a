"""The names that a back end in another package may rely on. See docs/back-ends.md."""

from courteous.backends.protocol import Backend, Model, Status
from courteous.backends.watchdog import watched
from courteous.backends.worker import Workers
from courteous.compiler.analysis.inference import Kinds
from courteous.compiler.analysis.strata import strata
from courteous.compiler.errors import EngineError, LimitError, UnsupportedError
from courteous.compiler.limits import Limits
from courteous.compiler.program import Atom, Check, Clause, Each, Equal, Fails, Program
from courteous.compiler.runtime.aggregates import AGGREGATES, reduce_groups
from courteous.compiler.runtime.values import String, canonical
from courteous.compiler.steps import run_step
from courteous.compiler.syntax.tree import Call, Predicate, Var
from courteous.compiler.table import Table
from courteous.compiler.terms import match, substitute

__all__ = [
    "AGGREGATES",
    "Atom",
    "Backend",
    "Call",
    "Check",
    "Clause",
    "Each",
    "EngineError",
    "Equal",
    "Fails",
    "Kinds",
    "LimitError",
    "Limits",
    "Model",
    "Predicate",
    "Program",
    "Status",
    "String",
    "Table",
    "UnsupportedError",
    "Var",
    "Workers",
    "canonical",
    "match",
    "reduce_groups",
    "run_step",
    "strata",
    "substitute",
    "watched",
]
