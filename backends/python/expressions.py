"""Terms and built-in steps as Python expressions."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

from courteous.compiler.analysis.inference import Environment, are_ordered, can_fail, computation, kind_of
from courteous.compiler.program import Check, Each
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.syntax.tree import Call, Term, Var
from courteous.compiler.terms import is_value

_EQUALITIES = {"equals": "==", "notEquals": "!="}
_ORDERINGS = {"lessThan": "<", "lessThanOrEqual": "<=", "greaterThan": ">", "greaterThanOrEqual": ">="}


def literal(value: Any) -> str:
    """Python source for a value or a row."""
    if type(value) is tuple:
        return tuple_of([*map(literal, value)])
    return repr(value).removeprefix("datetime.")


def tuple_of(parts: list[str]) -> str:
    return f"({', '.join(parts)}{',' * (len(parts) == 1)})"


class Constants(dict[Any, str]):
    """Values that would be slow to build each time, by the names that a program gives them."""

    def __missing__(self, value: Any) -> str:
        self[value] = f"_CONSTANT_{len(self) + 1}"
        return self[value]

    def definitions(self) -> list[str]:
        return [f"{name} = {literal(value)}" for value, name in self.items()]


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
            return self._operator(term) or f"{_function(term.name)}({', '.join(map(self.term, term.args))})"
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
