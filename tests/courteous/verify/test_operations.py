"""The solver's built-ins give just what the real ones do."""

from datetime import date
from fractions import Fraction
from itertools import product

import pytest

from courteous.compiler.limits import Limits
from courteous.compiler.program import Program
from courteous.compiler.runtime.relations import attempt
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.runtime.values import canonical
from courteous.verify import terms
from courteous.verify.policies.domain import Domain, Scalar
from courteous.verify.policies.operations import compute
from courteous.verify.solver import Budget, Solver

NUMBERS = [canonical(Fraction(text)) for text in ("0", "1", "-2", "5/2", "-5/2", "7/2", "1/3", "-1.005")]
DAYS = [date(2024, 2, 29), date(2027, 1, 31), date(2100, 2, 28), date(2000, 12, 31), date.min, date.max]
MIXED = [*NUMBERS[:4], DAYS[0], DAYS[1]]
ARGUMENTS = {
    **dict.fromkeys(["+", "-", "*", "/", "mod"], (NUMBERS, MIXED)),
    **dict.fromkeys(["min", "max", "lessThan", "lessThanOrEqual", "greaterThan", "greaterThanOrEqual"], (MIXED, MIXED)),
    **dict.fromkeys(["abs", "floor", "ceiling", "isNumber", "isInteger", "isDate"], (NUMBERS + DAYS[:1],)),
    **dict.fromkeys(["round", "roundHalfEven"], (NUMBERS, [0, 2, -1, NUMBERS[3]])),
    **dict.fromkeys(["yearOf", "monthOf", "dayOf", "weekdayOf"], ([*DAYS, 1],)),
    **dict.fromkeys(["addDays", "addMonths"], (DAYS, [1, -13, 12, NUMBERS[3]])),
    **dict.fromkeys(["isReal", "isNatural", "isOdd", "isEven", "isSymbol", "isString"], ([*NUMBERS[:4], -3, DAYS[0]],)),
    **dict.fromkeys(["isZero", "isPositive", "isNegative", "plusOne", "minusOne"], (MIXED[:5],)),
    **dict.fromkeys(["monthsBetween", "yearsBetween"], (DAYS[:3], [*DAYS[:2], date(2025, 2, 28), date(2027, 1, 30)])),
    "daysBetween": (DAYS, DAYS[:2]),
    "makeDate": ([0, 2024, 2100], [2, 13], [28, 29, NUMBERS[3]]),
}


def disguises(domain, value, name):
    """A constant; an unknown; and one of a few numbers. Each with the condition on which it is the value."""
    known = domain.lift(value)
    for hidden in (domain.fresh(name, Sort.ANY), Scalar(known.tag, terms.one_of(name, {known.value, -7, 9}))):
        yield hidden, domain.equal(hidden, known)
    yield known, True


@pytest.mark.parametrize("loose", [False, True])
@pytest.mark.parametrize("name", ARGUMENTS)
def test_results(name, loose):
    """A loose solver may allow other results too."""
    budget = Budget(Limits(60))
    for turn, args in enumerate(product(*ARGUMENTS[name])):
        solver, domain = Solver(budget, False, loose), Domain(Program((), frozenset()))
        expected = attempt(BUILTINS[name].implementation, *args)
        ways = (turn + turn // 3, 2 if name.startswith("round") else turn // 2, turn)  # the number of places is known
        hidden, pins = zip(*([*disguises(domain, a, n)][ways[n] % 3] for n, a in enumerate(args)), strict=True)
        works, result = compute(domain, name, hidden)
        if expected is None:
            right = terms.negate(works)
        elif isinstance(expected, bool):
            right = terms.both(works, terms.iff(result, expected))
        else:
            right = terms.both(works, domain.equal(result, domain.lift(expected)))
        solver.add(terms.both(*pins, *domain.lemmas, *domain.costly, right if loose else terms.negate(right)))
        assert solver.check(budget) == loose, args
