"""A clause's steps as ASP: native where 32-bit integers are proved to do, and otherwise a call of a Python function."""

from collections.abc import Mapping
from math import prod

from courteous.backends.clingo.values import asp_compound, to_asp
from courteous.backends.python.expressions import Constants, Expressions
from courteous.compiler.analysis.inference import Environment, can_fail, kind_of
from courteous.compiler.kinds import ANYTHING
from courteous.compiler.program import Check, Each, Equal, Fails
from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import Call, Term, Var
from courteous.compiler.terms import is_value, variables_in

BITS = 32
LARGEST = 2**31 - 2  # clingo never finishes a range that ends at its largest integer
_SIGNS = {
    "equals": "=",
    "notEquals": "!=",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}


class Functions:
    """The Python functions that a program calls. Each returns the list of its results, which is empty on failure."""

    def __init__(self) -> None:
        self.constants = Constants()
        self.names: dict[str, str] = {}  # by source

    def call(self, step: Check | Equal | Each | Fails, names: Mapping[Var, str]) -> str:
        inputs = list(dict.fromkeys(variables_in(step.args[isinstance(step, Equal | Each) :])))
        code = Expressions({variable: f"V{n}" for n, variable in enumerate(inputs)}, self.constants, growing=True)
        # clingo may call it before the conditions that narrow its arguments, so nothing is assumed of them.
        code.environment = dict.fromkeys(inputs, ANYTHING)
        match step:
            case Check(name, args, positive, lenient):
                body = f"[1] if {code.check(Check(name, args, positive, lenient))} else []"
            case Fails((term,)):
                body = f"[1] if {code.attempt(term)} is None else []"
            case Equal((_, value)):
                body = f"attempt(lambda: [{code.term(value)}]) or []"
            case Each(name, args):
                body = code.listing(Each(name, args))
        source = f"lambda {', '.join(code.names.values())}: {body}"
        name = self.names.setdefault(source, f"compute{len(self.names) + 1}")
        return f"@{name}({', '.join(names[variable] for variable in inputs)})"


def _opaque(integer: str) -> str:
    """The same number, which clingo no longer sees as linear.

    It narrows the bounds of linear conditions one unit at a time, which for `X < Y, Y < X, X > 0` takes 2^31 steps.
    """
    return f"({integer} ^ 0)"


class StepWriter:
    def __init__(self, names: Mapping[Var, str], functions: Functions) -> None:
        self.names = names
        self.functions = functions
        self.environment: Environment = {}

    def pattern(self, term: Term) -> str:
        if isinstance(term, Var):
            return self.names[term]
        return asp_compound(term[0], [*map(self.pattern, term[1:])]) if isinstance(term, tuple) else to_asp(term)

    def _native(self, term: Term) -> str | None:
        if isinstance(term, tuple) and not is_value(term):
            parts = [*map(self._native, term[1:])]
            return None if None in parts else asp_compound(term[0], [*filter(None, parts)])
        if not isinstance(term, Call):
            return self.pattern(term)
        kinds = [kind_of(each, self.environment) for each in (term, *term.args)]
        args = [*filter(None, map(self._native, term.args))]
        if not args or len(args) < len(term.args) or not all(kind.fits(BITS) for kind in kinds):
            return None
        if self._magnitude(term) > LARGEST:
            return None
        if term.name in ("+", "-", "*") and len(args) > 2:  # each partial result must fit too
            return self._native(Call(term.name, (Call(term.name, term.args[:-1]), term.args[-1])))
        if term.name in ("+", "-", "*") and len(args) == 2:
            return f"({args[0]} {term.name} {args[1]})"
        if term.name == "mod" and kinds[1].low >= 0 < kinds[2].low:
            return f"({args[0]} \\ {args[1]})"
        return {"-": f"-({args[0]})", "abs": f"|{args[0]}|"}.get(term.name)

    def _magnitude(self, term: Term) -> float:
        """A bound that holds however clingo multiplies the term out, which it does in 32 bits."""
        if isinstance(term, Call) and term.name in ("+", "-", "*"):
            return (prod if term.name == "*" else sum)([*map(self._magnitude, term.args)])
        kind = kind_of(term, self.environment)
        return max(1, kind.high, -kind.low)

    def _native_check(self, check: Check) -> str | None:
        sides = [*filter(None, map(self._native, check.args))]
        if check.name not in _SIGNS or len(sides) < 2:
            return None
        kinds = [kind_of(side, self.environment) for side in check.args]
        small = all(kind.fits(BITS) for kind in kinds) and max(map(self._magnitude, check.args)) <= LARGEST
        ordered = small or all(kind.within(Sort.DATE) for kind in kinds)
        if not (ordered or check.name in ("equals", "notEquals")):
            return None
        if small and len(variables_in(check.args)) > 1:
            hidden = not isinstance(check.args[0], Call)
            sides[hidden] = _opaque(sides[hidden])
        return f"{'not ' * (not check.positive)}{sides[0]} {_SIGNS[check.name]} {sides[1]}"

    def step(self, step: Check | Equal | Each | Fails) -> str:
        match step:
            case Check():
                return self._native_check(step) or f"{self.functions.call(step, self.names)} = 1"
            case Fails((term,)):
                return f"{self.functions.call(step, self.names)} = 1" if can_fail(term, self.environment) else "#false"
            case Equal((pattern, value)) if native := self._native(value):
                is_sum = isinstance(value, Call) and len(variables_in(value)) > 1
                return f"{self.pattern(pattern)} = {_opaque(native) if is_sum else native}"
            case Each("member", (pattern, tuple() as listed)) if listed[1:] and is_value(listed) and not step.fallible:
                return f"{self.pattern(pattern)} = ({'; '.join(map(to_asp, listed[1:]))})"
        return f"{self.pattern(step.args[0])} = {self.functions.call(step, self.names)}"
