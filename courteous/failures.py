"""Explains the failed computations that a program reports."""

from collections.abc import Mapping
from typing import Any

from courteous.backends.protocol import Model
from courteous.compiler.errors import InputError
from courteous.compiler.passes.add_failure_rules import UNDEFINED
from courteous.compiler.passes.tabulate import WHICH_RULE
from courteous.compiler.program import Failure, Program, written_name
from courteous.compiler.runtime.aggregates import AGGREGATES
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import ComputationError, Row, show
from courteous.compiler.source import Place
from courteous.compiler.syntax.clp_writer import write_formula, write_term
from courteous.compiler.syntax.tree import Call, Test, Var, position_of
from courteous.compiler.syntax.walk import find
from courteous.compiler.terms import evaluate
from courteous.results import row_order

_GUARD_HINT = "correct the data, or add a condition that rules this case out, such as `?X != 0` or `isNumber(?X)`"


def raise_failures(program: Program, model: Model) -> None:
    for predicate, failure in program.failures.items():
        rows = [row for part in model if predicate in part for row in part[predicate].rows]
        if rows:
            raise _describe(failure, rows, program)


def _describe(failure: Failure, rows: list[Row], program: Program) -> InputError:
    row = min(rows, key=row_order)
    binding = dict(zip(failure.variables, row, strict=True))
    at = position_of(program.origins[binding[WHICH_RULE]] if WHICH_RULE in binding else failure.origin)
    if failure.cause == UNDEFINED:
        message, hint = "cannot aggregate literals that are undefined", "`courteous check` shows the cycle"
    elif isinstance(failure.cause, str):
        values = sorted((other[-1:] for other in rows if other[:-1] == row[:-1]), key=row_order)
        reason = _reason(AGGREGATES[failure.cause], [value for (value,) in values])
        message, hint = f"cannot compute `{failure.cause}`: {reason}", _GUARD_HINT
        rows = list({other[:-1] for other in rows})
    else:
        message, hint = _failed_call(failure.cause, binding), _GUARD_HINT
    named = [
        f"?{written_name(variable)} = {show(value)}" for variable, value in binding.items() if written_name(variable)
    ]
    notes: list[tuple[str, Place | None]] = [(f"with {', '.join(named)}", None)] if named else []
    if len(rows) > 1:
        notes.append((f"it fails in {len(rows):,} cases in all", None))
    return InputError(message, at, hint, notes)


def _reason(function: Any, values: list[Any]) -> str:
    try:
        function(*values)
    except ComputationError as error:
        return str(error)
    return ""


def _failed_call(cause: Any, binding: Mapping[Var, Any]) -> str:
    for call in reversed(find(Call, cause)):  # innermost first
        values = [evaluate(argument, binding) for argument in call.args]
        builtin = BUILTINS[call.name]
        if reason := _reason(builtin.implementation, values):
            args = (Var(""),) * builtin.generates + tuple(values)
            text = write_term(Call(call.name, args)) if builtin.gives else write_formula(Test(call.name, args))
            return f"cannot compute {text[:200]}: {reason[:200]}"
    return "a computation failed"
