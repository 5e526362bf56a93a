"""Built-ins on values that are not yet known.

One that has no case here is an uninterpreted function: a proof then holds whatever it computes.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from courteous.compiler.runtime.relations import attempt
from courteous.compiler.runtime.table import BUILTINS, Builtin, Sort
from courteous.compiler.runtime.values import LIST, SET
from courteous.verify.policies import calendar
from courteous.verify.policies.domain import (
    DATE,
    LAST_DAY,
    Domain,
    Scalar,
    Symbolic,
    are_ordered,
    has_sort,
    is_constant,
    number,
)
from courteous.verify.terms import (
    Bool,
    Node,
    Real,
    at_most,
    between,
    both,
    choose,
    divide,
    equal,
    every,
    floor,
    iff,
    implies,
    is_whole,
    less,
    minus,
    modulo,
    negate,
    plus,
    times,
    unknown,
)

_HALF = Fraction(1, 2)
_MOST_PLACES = 40


def compute(domain: Domain, name: str, args: Sequence[Symbolic]) -> tuple[Bool, Symbolic]:
    """Whether the built-in has a result, and if so the result, which for a relation is a `Bool`."""
    if name in ("equals", "notEquals"):
        same = domain.equal(*args)
        return True, same if name == "equals" else negate(same)
    builtin = BUILTINS[name]
    if builtin.generates:
        return is_collection(domain, args[0]), True
    scalars = [domain.scalar(argument) for argument in args]
    values = [scalar.value for scalar in scalars]
    fits = every(_takes(scalar, builtin.sort_of(position)) for position, scalar in enumerate(scalars))
    match name:
        case "lessThan" | "lessThanOrEqual" | "greaterThan" | "greaterThanOrEqual":
            ordered = values if name.startswith("less") else values[::-1]
            return are_ordered(*scalars), (at_most if name.endswith("Equal") else less)(*ordered)
        case "min" | "max":
            best = reduce(lambda a, b: choose(less(a, b) if name == "min" else less(b, a), a, b), values)
            return every(are_ordered(scalars[0], each) for each in scalars), Scalar(scalars[0].tag, best)
        case "makeDate":
            exists, day = calendar.make_date(*values)
            return both(fits, exists), Scalar(DATE, day)
        case "addDays":
            later = plus(*values)
            return both(fits, between(1, later, LAST_DAY)), Scalar(DATE, later)
        case "addMonths":
            in_range, later = calendar.add_months(domain, *values)
            return both(fits, in_range), Scalar(DATE, later)
    if len(scalars) == 1 and (holds := _test(name, scalars[0])) is not None:
        return fits, holds
    if (result := _arithmetic(domain, name, values)) is not None:
        divisors = values[len(values) > 1 :] if name in ("/", "mod") else []
        return both(fits, *(negate(equal(divisor, 0)) for divisor in divisors)), number(result)
    return _uninterpreted(domain, builtin, args, fits)


def _takes(value: Scalar, sorts: Sort) -> Bool:
    return both(has_sort(value, sorts), sorts != Sort.INTEGER or is_whole(value.value))


def _test(name: str, scalar: Scalar) -> Bool | None:
    match name:
        case "isNumber" | "isInteger" | "isDate" | "isSymbol" | "isString":
            return _takes(scalar, Sort[name[2:].upper()])
        case "isReal":
            return _takes(scalar, Sort.NUMBER)
        case "isNatural":
            return both(_takes(scalar, Sort.INTEGER), less(0, scalar.value))
        case "isOdd" | "isEven":
            return both(_takes(scalar, Sort.NUMBER), equal(modulo(scalar.value, 2), int(name == "isOdd")))
        case "isZero":
            return equal(scalar.value, 0)
        case "isPositive":
            return less(0, scalar.value)
        case "isNegative":
            return less(scalar.value, 0)
    return None


def _arithmetic(domain: Domain, name: str, values: list[Real]) -> Real | None:
    match name, *values:
        case "+", *_:
            return plus(*values)
        case "*", *_:
            return reduce(times, values or [1])
        case "-", *_:
            return reduce(minus, values if values[1:] else [0, *values])
        case "/", *_:
            return reduce(divide, values if values[1:] else [1, *values])
        case "mod", *_:
            return modulo(*values)
        case "plusOne" | "minusOne", *_:
            return plus(values[0], 1 if name == "plusOne" else -1)
        case "abs", *_:
            return choose(less(values[0], 0), times(-1, values[0]), values[0])
        case "floor", *_:
            return floor(values[0])
        case "ceiling", *_:
            return times(-1, floor(times(-1, values[0])))
        case "round" | "roundHalfEven", *_:
            return _round(name, *values)
        case "daysBetween", *_:
            return minus(values[1], values[0])
        case "monthsBetween" | "yearsBetween", *_:
            return calendar.periods_between(domain, values[0], values[1], 1 if name == "monthsBetween" else 12)
        case "weekdayOf", *_:
            return plus(modulo(minus(values[0], 1), 7), 1)
        case "yearOf" | "monthOf" | "dayOf", *_:
            return calendar.civil(domain, values[0])[("yearOf", "monthOf", "dayOf").index(name)]
    return None


def _round(name: str, value: Real, places: Real = 0) -> Real | None:
    if isinstance(places, Node) or not -_MOST_PLACES <= places <= _MOST_PLACES:
        return None
    scale = Fraction(10) ** int(places)
    raised = plus(times(value, scale), _HALF)
    up = floor(raised)
    goes_down = less(value, 0) if name == "round" else equal(modulo(up, 2), 1)
    return divide(choose(both(equal(raised, up), goes_down), minus(up, 1), up), scale)


def _uninterpreted(domain: Domain, builtin: Builtin, args: Sequence[Symbolic], fits: Bool) -> tuple[Bool, Symbolic]:
    name, flat = builtin.name, domain.flatten(args)
    works = both(fits, builtin.total or unknown((name, "works"), "Bool", *flat))
    if builtin.gives is not None:
        return works, domain.fresh(name, builtin.gives, *flat)
    if all(map(is_constant, args)):
        result = attempt(builtin.implementation, *map(domain.constant, args))
        return result is not None, bool(result)
    holds = unknown(name, "Bool", *flat)
    if builtin.takes == (Sort.TEXT, Sort.TEXT) and is_constant(args[1]) and works is not False:
        subject = domain.scalar(args[0])
        if (name, subject, args[1]) not in domain.tests:
            domain.tests[name, subject, args[1]] = holds
            for text, rank in domain.ranks.items():
                known = builtin.implementation(text, domain.constant(args[1]))
                domain.state(implies(both(works, equal(subject.value, rank)), iff(holds, known)))
    return works, holds


def is_collection(domain: Domain, value: Symbolic) -> Bool:
    if type(value) is not Scalar:
        return value[0] in (LIST, SET)
    return both(has_sort(value, Sort.COMPOUND), unknown("collection", "Bool", value.value))


def is_member(domain: Domain, item: Symbolic, collection: Scalar) -> Bool:
    """For a collection whose items are not known."""
    holds = both(is_collection(domain, collection), unknown("member", "Bool", *domain.flatten((item, collection))))
    return domain.tests.setdefault(("member", collection, item), holds)
