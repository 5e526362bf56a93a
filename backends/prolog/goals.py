"""A clause's built-in steps as Prolog goals. A computation that fails is a goal that fails."""

from collections.abc import Mapping
from itertools import count

from courteous.backends.naming import Names
from courteous.backends.prolog.values import Dialect, atom, compound
from courteous.compiler.analysis.inference import Environment, can_fail, kind_of
from courteous.compiler.program import Check, Each, Equal, Fails
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.syntax.tree import Call, Term, Var

# The built-ins that the prelude defines: the predicate, and the prelude's section.
PRELUDE = {
    "+": ("added", "numbers"),
    "-": ("subtracted", "numbers"),
    "*": ("multiplied", "numbers"),
    "/": ("divided", "numbers"),
    "mod": ("remainder", "numbers"),
    "abs": ("magnitude", "numbers"),
    "floor": ("rounded_down", "numbers"),
    "ceiling": ("rounded_up", "numbers"),
    "round": ("half_up", "numbers"),
    "roundHalfEven": ("half_even", "numbers"),
    "min": ("least", "numbers"),
    "max": ("greatest", "numbers"),
    "isNumber": ("is_exact", "numbers"),
    "isInteger": ("is_whole", "numbers"),
    "daysBetween": ("days_between", "dates"),
    "addDays": ("days_later", "dates"),
    "addMonths": ("months_later", "dates"),
    "yearOf": ("year_of", "dates"),
    "monthOf": ("month_of", "dates"),
    "dayOf": ("day_of", "dates"),
    "weekdayOf": ("weekday_of", "dates"),
    "isDate": ("is_date", "dates"),
    "startsWith": ("starts_with", "text"),
    "endsWith": ("ends_with", "text"),
    "contains": ("has_text", "text"),
    "member": ("items", "text"),
}
# For each comparison: the arithmetic test, and the results of `ordered/3` for which it holds.
_ORDERINGS = {
    "lessThan": ("<", "== (<)"),
    "lessThanOrEqual": ("=<", "\\== (>)"),
    "greaterThan": (">", "== (>)"),
    "greaterThanOrEqual": (">=", "\\== (<)"),
}


class Needs:
    """What a program's goals call on."""

    def __init__(self) -> None:
        self.sections: set[str] = set()
        self.hosted: set[str] = set()  # built-ins and aggregates that only Python defines


class GoalWriter:
    def __init__(self, names: Names[Var], dialect: Dialect, needs: Needs) -> None:
        self.names: Mapping[Var, str] = names
        self.dialect = dialect
        self.needs = needs
        self.environment: Environment = {}
        self._numbers = count(1)

    def pattern(self, term: Term) -> str:
        if isinstance(term, Var):
            return self.names[term]
        return compound(term[0], map(self.pattern, term[1:])) if isinstance(term, tuple) else self.dialect.spell(term)

    def _fresh(self) -> str:
        return self.names[Var(f"R#result{next(self._numbers)}")]

    def _arithmetic(self, term: Term) -> str | None:
        """As an expression for `is`, if the kinds prove that it is exact and that it evaluates no data."""
        kind, bits = kind_of(term, self.environment), self.dialect.bits
        if not (kind.fits(bits) if bits else kind.within(Sort.NUMBER)) or can_fail(term, self.environment):
            return None
        if not isinstance(term, Call):
            return f"({text})" if (text := self.pattern(term)).startswith("-") else text
        if term.name in ("+", "-", "*", "/") and len(term.args) > 2:  # each partial result must fit too
            return self._arithmetic(Call(term.name, (Call(term.name, term.args[:-1]), term.args[-1])))
        args = [*filter(None, map(self._arithmetic, term.args))]
        if len(args) == len(term.args) == 2 and term.name in ("+", "-", "*", *["/"] * (not bits)):
            return f"({args[0]} {term.name.replace('/', 'rdiv')} {args[1]})"
        return None

    def _value(self, term: Term, goals: list[str]) -> str:
        """A term that has the value once the goals, which are added to, have run."""
        if isinstance(term, tuple):
            return compound(term[0], [self._value(part, goals) for part in term[1:]])
        if not isinstance(term, Call):
            return self.pattern(term)
        result = self._fresh()
        if expression := self._arithmetic(term):
            goals.append(f"{result} is {expression[1:-1]}")
            return result
        args = f"[{', '.join([self._value(argument, goals) for argument in term.args])}]"
        if term.name in PRELUDE:
            self.needs.sections.add(PRELUDE[term.name][1])
            goals.append(f"{PRELUDE[term.name][0]}({args}, {result})")
        else:
            self.needs.hosted.add(term.name)
            goals.append(f"hosted(builtin, {atom(term.name)}, {args}, {result})")
        return result

    def _test(self, call: Call, goals: list[str]) -> str:
        """The goal that decides a relation, after goals that fail if it cannot be decided."""
        if call.name in _ORDERINGS and all(sides := [*map(self._arithmetic, call.args)]):
            return f"{sides[0]} {_ORDERINGS[call.name][0]} {sides[1]}"
        if call.name not in (*_ORDERINGS, "equals", "notEquals"):
            return f"{self._value(call, goals)} == true"
        left, right = (_operand(self._value(argument, goals)) for argument in call.args)
        if call.name not in _ORDERINGS:
            return f"{left} == {right}" if call.name == "equals" else f"{left} \\== {right}"
        self.needs.sections.add("numbers")
        order = self._fresh()
        goals.append(f"ordered({left}, {right}, {order})")
        return f"{order} {_ORDERINGS[call.name][1]}"

    def goals(self, step: Check | Equal | Each | Fails) -> list[str]:
        goals: list[str] = []
        match step:
            case Check(name, args, positive, lenient, fallible):
                test = self._test(Call(name, args), goals)
                if lenient and fallible:
                    return [_negation([*goals, _negation([test]) if positive else test])]
                goals.append(test if positive else _negation([test]))
            case Fails((Call(name) as call,)) if BUILTINS[name].gives is None and not BUILTINS[name].generates:
                self._test(call, goals)
                return [_negation(goals or ["true"])]
            case Fails((term,)):
                self._value(term, goals)
                return [_negation(goals or ["true"])]
            case Equal((pattern, value)):
                result = self._value(value, goals)
                goals.append(f"{self.pattern(pattern)} = {_operand(result)}")
            case Each(name, (pattern, *args)):
                values = self._value(Call(name, tuple(args)), goals)
                goals.append(f"element({self.pattern(pattern)}, {values})")
        return goals


def _operand(text: str) -> str:
    """A symbol may be an operator, such as `table` or '+'."""
    return text if text[0].isupper() or text[0].isdigit() else f"({text})"


def _negation(goals: list[str]) -> str:
    return f"\\+ ({', '.join(goals)})"
