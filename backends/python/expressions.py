"""Terms and built-in steps as Python expressions."""

from collections.abc import Mapping
from decimal import Decimal
from functools import reduce
from math import isfinite
from typing import Any

from courteous.compiler.analysis.inference import Environment, are_ordered, can_fail, computation, kind_of
from courteous.compiler.program import Check, Each
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.syntax.tree import Call, Term, Var
from courteous.compiler.terms import is_value

_EQUALITIES = {"equals": "==", "notEquals": "!="}
_ORDERINGS = {"lessThan": "<", "lessThanOrEqual": "<=", "greaterThan": ">", "greaterThanOrEqual": ">="}
_DECIMAL = {"+": "add", "-": "subtract", "*": "multiply"}
_ROUNDINGS = {"round": "ROUND_HALF_UP", "roundHalfEven": "ROUND_HALF_EVEN"}


def literal(value: Any) -> str:
    """Python source for a value or a row."""
    if type(value) is tuple:
        return tuple_of([*map(literal, value)])
    return repr(value).removeprefix("datetime.")


def tuple_of(parts: list[str]) -> str:
    return f"({', '.join(parts)}{',' * (len(parts) == 1)})"


class Constants:
    """Names values that would be slow to build each time."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # by source

    def __getitem__(self, value: Any) -> str:
        return self.names.setdefault(literal(value), f"_CONSTANT_{len(self.names) + 1}")

    def definitions(self) -> list[str]:
        return [f"{name} = {source}" for source, name in self.names.items()]


class Expressions:
    """Writes the expressions of one clause. `environment` must be kept up to date as its steps go by."""

    def __init__(self, names: Mapping[Var, str], constants: Constants, growing: bool = False) -> None:
        self.names = names
        self.constants = constants
        self.growing = growing  # the clause is recursive, so its numbers may grow without end
        self.environment: Environment = {}

    def term(self, term: Term) -> str:
        if isinstance(term, Var):
            return self.names[term]
        if isinstance(term, Call):
            if (native := self._operator(term)) or (native := self._decimal(term)):
                return native
            return f"{_function(term.name)}({', '.join(map(self.term, term.args))})"
        if isinstance(term, int | str):
            return repr(term)
        return self.constants[term] if is_value(term) else self.row(term)  # type: ignore[arg-type]

    def row(self, terms: tuple[Term, ...]) -> str:
        return tuple_of([*map(self.term, terms)])

    def _operator(self, call: Call) -> str | None:
        """Python's own operator, where the kinds prove that it means the same."""
        kinds = [kind_of(argument, self.environment) for argument in call.args]
        sign = _EQUALITIES.get(call.name) or (_ORDERINGS.get(call.name) if are_ordered(kinds) else None)
        if call.name in ("+", "-", "*") and len(kinds) > 1 and all(kind.within(Sort.INTEGER) for kind in kinds):
            result = kind_of(call, self.environment)
            if isfinite(result.high - result.low) or not (self.growing or call.name == "*"):
                sign = call.name
        return f"({f' {sign} '.join(map(self.term, call.args))})" if sign else None

    def _decimal(self, call: Call) -> str | None:
        """Money arithmetic, straight on `Decimal`s, with the result made canonical once."""
        exact = self._exact(call) if call.name in (*_DECIMAL, *_ROUNDINGS, "/") else None
        return exact and f"canonical({exact})"

    def _exact(self, term: Term) -> str | None:
        """An integer or a `Decimal` that may have trailing zeros; None if the kinds do not allow it."""
        kind = kind_of(term, self.environment)
        if not (kind.sorts and kind.within(Sort.INTEGER | Sort.DECIMAL)) or can_fail(term, self.environment):
            return None
        if not isinstance(term, Call) or term.name not in (*_DECIMAL, *_ROUNDINGS, "/"):
            return self.term(term)
        if native := self._operator(term):
            return native
        name, args = term.name, term.args
        if name == "/" and len(args) == 2 and isinstance(args[1], int | Decimal):
            name, args = "*", (args[0], BUILTINS["/"].implementation(args[1]))
        parts = [*filter(None, map(self._exact, args))]
        if len(parts) < max(len(args), 2):
            return None
        if name in _ROUNDINGS and type(args[1]) is int and abs(args[1]) < 100:
            unit = self.constants[Decimal(1).scaleb(-args[1])]
            return f"Decimal({parts[0]}).quantize({unit}, {_ROUNDINGS[name]!r}, EXACT)"
        return reduce(lambda a, b: f"EXACT.{_DECIMAL[name]}({a}, {b})", parts) if name in _DECIMAL else None

    def attempt(self, term: Term) -> str:
        """The value, or None if the computation fails."""
        if isinstance(term, Call) and not can_fail(term.args, self.environment):
            return f"attempt({', '.join([_function(term.name), *map(self.term, term.args)])})"
        return f"attempt(lambda: {self.term(term)})"

    def check(self, step: Check) -> str:
        call = computation(step)
        if not step.fallible:
            test = self.term(call)
            return "not " * (not step.positive) + (test[1:-1] if test[0] == "(" else test)
        return f"{self.attempt(call)} is {f'not {not step.positive}' if step.lenient else step.positive}"

    def listing(self, step: Each) -> str:
        return f"({self.attempt(computation(step))} or ())" if step.fallible else self.term(computation(step))


def _function(name: str) -> str:
    return BUILTINS[name].implementation.__name__
