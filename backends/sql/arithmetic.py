"""Exact arithmetic. Decimals stay decimals; a quotient is a `Ratio` until it is rounded, compared or stored."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from math import gcd

from courteous.backends.sql.operands import (
    MOST_DIGITS,
    NARROW_DIGITS,
    TOO_LONG,
    Condition,
    InexpressibleError,
    NeverError,
    Operand,
    Ratio,
    Scalar,
    any_nullable,
    cast,
    constant,
    fits,
    integer,
    retyped,
)
from courteous.compiler.analysis.inference import kind_of
from courteous.compiler.kinds import Kind
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.runtime.values import canonical
from courteous.compiler.syntax.tree import Call, Var

ZERO, ONE, TWO = map(integer, range(3))


def whole(low: float, high: float) -> Kind:
    return Kind(Sort.INTEGER, low, high, 0)


def _result(name: str, *operands: Scalar) -> Kind:
    """From the operands' own columns, not from what joins prove: an engine may compute before it joins."""
    kinds = {Var(str(number)): operand.kind for number, operand in enumerate(operands)}
    return kind_of(Call(name, tuple(kinds)), kinds)


def _aligned(left: Scalar, right: Scalar, common: Kind) -> list[Scalar]:
    """The two with the same scale. A short literal can do without."""
    return [
        each
        if each.value is not None and fits(each.kind, NARROW_DIGITS) and common.places <= NARROW_DIGITS
        else retyped(each, common)
        for each in (left, right)
    ]


def _apply(sign: str, left: Scalar, right: Scalar) -> Scalar:
    """`+`, `-` or `*`, where the result has few enough places."""
    if left.value is not None and right.value is not None:
        folded = constant(BUILTINS[sign].implementation(left.value, right.value))
        assert isinstance(folded, Scalar)
        return folded
    neutral = int(sign == "*")
    if right.value == neutral or (left.value == neutral and sign != "-"):
        return left if right.value == neutral else right
    kind = _result(sign, left, right)
    if sign != "*":
        left, right = _aligned(left, right, kind.union(left.kind).union(right.kind))
    elif not fits(kind, NARROW_DIGITS):
        left, right = (each if each.value is not None else _wide(each) for each in (left, right))
    return Scalar(f"{left} {sign} {right}", kind, any_nullable(left, right), loose=True)


def _wide(number: Scalar) -> Scalar:
    return retyped(number, Kind(number.kind.sorts, places=number.places))


def as_ratio(number: Operand) -> Ratio:
    if isinstance(number, Ratio):
        return number
    if number.value is not None:
        return Ratio(*map(integer, Fraction(number.value).as_integer_ratio()))
    if not number.places:
        return Ratio(number, ONE)
    scale = integer(10**number.places)
    scaled = _apply("*", number, scale)
    return Ratio(cast(scaled, whole(scaled.kind.low, scaled.kind.high)), scale)


def _cancelled(one: Scalar, other: Scalar) -> tuple[Scalar, Scalar]:
    if one.value is None or other.value is None:
        return one, other
    common = gcd(one.value, other.value) or 1
    return integer(one.value // common), integer(other.value // common)


def _over_one_denominator(left: Operand, right: Operand) -> tuple[Scalar, Scalar, tuple[Scalar, Scalar]]:
    """The numerators, and two factors of the denominator."""
    (a, b), (c, d) = as_ratio(left), as_ratio(right)
    b_part, d_part = _cancelled(b, d)
    return _apply("*", a, d_part), _apply("*", c, b_part), (b, d_part)


def add(left: Operand, right: Operand, sign: str = "+") -> Operand:
    if isinstance(left, Scalar) and isinstance(right, Scalar):
        return _apply(sign, left, right)
    a, c, factors = _over_one_denominator(left, right)
    return Ratio(_apply(sign, a, c), _apply("*", *factors))


def subtract(left: Operand, right: Operand) -> Operand:
    return add(left, right, "-")


def multiply(left: Operand, right: Operand) -> Operand:
    if isinstance(left, Scalar) and isinstance(right, Scalar) and left.places + right.places < MOST_DIGITS:
        return _apply("*", left, right)
    (a, b), (c, d) = as_ratio(left), as_ratio(right)
    (a, d), (c, b) = _cancelled(a, d), _cancelled(c, b)
    return Ratio(_apply("*", a, c), _apply("*", b, d))


def divide(left: Operand, right: Operand) -> Operand:
    if right.value == 0:
        raise NeverError
    if right.value is not None:
        return multiply(left, constant(canonical(1 / Fraction(right.value))))
    (a, b), (c, d) = as_ratio(left), as_ratio(right)
    b, d = _cancelled(b, d)
    above, size = _apply("*", a, d), _absolute(c)
    if c.kind.low < 0:
        above = _apply("*", above, _sign(c))
    if c.kind.low <= 0 <= c.kind.high:
        size = Scalar(f"NULLIF({size.sql}, 0)", whole(1, max(size.kind.high, 1)), nullable=True)
    return Ratio(above, _apply("*", b, size))


def modulo(left: Operand, right: Operand) -> Operand:
    if isinstance(left, Scalar) and isinstance(right, Scalar) and not left.places + right.places and right.kind.low > 0:
        return _remainder(left, right)
    return subtract(left, multiply(right, _floor(as_ratio(divide(left, right)))))


def absolute(number: Operand) -> Operand:
    return Ratio(_absolute(number.above), number.below) if isinstance(number, Ratio) else _absolute(number)


def _absolute(number: Scalar) -> Scalar:
    return number if number.kind.low >= 0 else Scalar(f"ABS({number.sql})", _result("abs", number), number.nullable)


def _sign(number: Scalar) -> Scalar:
    """1 for zero and for NULL."""
    return Scalar(f"CAST(CASE WHEN {number} < 0 THEN -1 ELSE 1 END AS BIGINT)", whole(-1, 1))


def compare(sign: str, left: Operand, right: Operand) -> Condition:
    if isinstance(left, Ratio) or isinstance(right, Ratio):
        left, right, _ = _over_one_denominator(left, right)
    if left.places != right.places:
        left, right = _aligned(left, right, left.kind.union(right.kind))
    return Condition(f"{left} {sign} {right}", any_nullable(left, right))


def quotient(above: Scalar, below: Scalar) -> Scalar:
    """Of two integers, rounded towards zero. The divisor is positive."""
    if below.value == 1:
        return above
    least = max(below.kind.low, 1)
    low, high = (bound // least if isinstance(bound, int) else bound for bound in (above.kind.low, above.kind.high))
    kind, nullable = whole(min(low, 0), max(high, 0)), any_nullable(above, below)
    if fits(above.kind.union(below.kind), NARROW_DIGITS):
        return Scalar(f"{above} // {below}", kind, nullable, loose=True)
    return Scalar(f"DIVIDE({above.sql}, {below.sql})", kind, nullable)


def _remainder(above: Scalar, below: Scalar) -> Scalar:
    """Of two integers, never negative. The divisor is positive."""
    size = below.kind.high
    rest = Scalar(f"{above} % {below}", whole(-size, size), any_nullable(above, below), loose=True)
    if above.kind.low < 0:
        rest = replace(rest, sql=f"{_apply('+', rest, below)} % {below}")
    return replace(rest, kind=whole(0, size))


def _floor(number: Ratio) -> Scalar:
    above, below = number
    return quotient(above if above.kind.low >= 0 else _apply("-", above, _remainder(above, below)), below)


def _plus_half(above: Scalar, below: Scalar) -> Ratio:
    return Ratio(_apply("+", _apply("*", TWO, above), below), _apply("*", TWO, below))


def _to_integer(name: str, number: Ratio) -> Scalar:
    above, below = number
    match name:
        case "floor":
            return _floor(number)
        case "ceiling":
            return _floor(Ratio(_apply("+", above, _apply("-", below, ONE)), below))
        case "round":
            size = _floor(_plus_half(_absolute(above), below))
            return size if above.kind.low >= 0 else _apply("*", _sign(above), size)
    raised = _plus_half(above, below)
    odd_tie = compare("=", _remainder(raised.above, _apply("*", TWO, raised.below)), raised.below)
    return _apply("-", _floor(raised), Scalar(f"CAST({odd_tie.sql} AS BIGINT)", whole(0, 1), odd_tie.nullable))


def rounded(name: str, number: Operand, places: int = 0) -> Scalar:
    """`floor`, `ceiling`, `round` or `roundHalfEven`."""
    if isinstance(number, Scalar) and number.places <= places:
        return number
    if abs(places) >= MOST_DIGITS:
        raise InexpressibleError(TOO_LONG)
    if isinstance(number, Scalar) and name == "round" and places >= 0:
        return cast(replace(number, sql=f"ROUND({number.sql}, {places})"), _result(name, number, integer(places)))
    scale, unit = (constant(canonical(Decimal(1).scaleb(power))) for power in (places, -places))
    assert isinstance(unit, Scalar)
    return _apply("*", _to_integer(name, as_ratio(multiply(as_ratio(number), scale))), unit)


def is_whole(number: Operand) -> Condition:
    return compare("=", _remainder(*as_ratio(number)), ZERO)
