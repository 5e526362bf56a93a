"""SQL expressions with what is known of their values, and the SQL type that each kind of value has.

A computation that fails is NULL; no stored value is. Neither engine is trusted to choose a type: both drop decimal
places, or turn to floating point, when two wide types meet. Both stop with an error on overflow.
"""

from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from courteous.backends.sql.spelling import spell
from courteous.compiler.kinds import Kind, of_values
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import String, Value, canonical, show

MOST_DIGITS = 38
NARROW_DIGITS = 18  # these fit 64 bits, which is several times faster
DECIMALS = Sort.INTEGER | Sort.DECIMAL
_LONGEST = 1_000_000  # characters in one expression
CANNOT_COMPUTE = "SQL cannot compute"
TOO_LONG = f"a number of more than {MOST_DIGITS} digits"


class InexpressibleError(Exception):
    """SQL cannot do this exactly. The message names it."""


class NeverError(Exception):
    """A computation fails whatever the row."""


@dataclass(frozen=True, slots=True)
class Scalar:
    """An expression whose SQL type is `sql_type(kind)`, or at least has the same scale."""

    sql: str
    kind: Kind
    nullable: bool = False
    loose: bool = False  # as an operand it needs parentheses
    value: Any = None  # if it is a constant

    def __post_init__(self) -> None:
        if len(self.sql) > _LONGEST:
            raise InexpressibleError("so long a chain of computations")

    def __str__(self) -> str:
        return f"({self.sql})" if self.loose else self.sql

    @property
    def sort(self) -> Sort:
        return sort_of(self.kind)

    @property
    def places(self) -> int:
        return int(self.kind.places)


class Ratio(NamedTuple):
    """A number as two integers, not in lowest terms. `below` is positive."""

    above: Scalar
    below: Scalar

    @property
    def nullable(self) -> bool:
        return self.above.nullable or self.below.nullable

    @property
    def value(self) -> Any:
        above, below = self.above.value, self.below.value
        return None if above is None or below is None else canonical(Fraction(above, below))

    @property
    def kind(self) -> Kind:
        return Kind(Sort.NUMBER, min(self.above.kind.low, 0), max(self.above.kind.high, 0), inf)

    @property
    def sort(self) -> Sort:
        return Sort.NUMBER


Operand = Scalar | Ratio


class Condition(NamedTuple):
    """It can be joined to others with AND as it stands."""

    sql: str
    nullable: bool = False

    @property
    def negated(self) -> "Condition":
        return FALSE if self == TRUE else TRUE if self == FALSE else Condition(f"NOT ({self.sql})", self.nullable)


TRUE, FALSE = Condition("TRUE"), Condition("FALSE")


def sort_of(kind: Kind) -> Sort:
    """What a column of this kind holds: `NUMBER`, `SYMBOL`, `STRING`, `DATE`, or for `ANY` its values' spellings."""
    if kind.sorts and kind.within(DECIMALS):
        return Sort.NUMBER if kind.places < MOST_DIGITS else Sort.ANY
    return next((sort for sort in (Sort.SYMBOL, Sort.STRING, Sort.DATE) if kind.within(sort)), Sort.ANY)


def fits(kind: Kind, digits: int) -> bool:
    return kind.places < digits and max(kind.high, -kind.low) < 10 ** (digits - int(kind.places))


def sort_for_rows(kind: Kind) -> Sort:
    """As `sort_of`, for rows that are at hand: then the bounds are reached, so numbers must fit them."""
    sort = sort_of(kind)
    return Sort.ANY if sort == Sort.NUMBER and not fits(kind, MOST_DIGITS) else sort


def is_empty(kind: Kind) -> bool:
    return kind.within(Sort.NUMBER) and (not kind.sorts or kind.low > kind.high)


def sql_type(kind: Kind) -> str:
    sort = sort_of(kind)
    if sort != Sort.NUMBER:
        return "DATE" if sort == Sort.DATE else "VARCHAR"
    narrow = fits(kind, NARROW_DIGITS)
    if not kind.places:
        return "BIGINT" if narrow else "HUGEINT"
    return f"DECIMAL({NARROW_DIGITS if narrow else MOST_DIGITS}, {int(kind.places)})"


def cast(scalar: Scalar, kind: Kind) -> Scalar:
    return Scalar(f"CAST({scalar.sql} AS {sql_type(kind)})", kind, scalar.nullable)


def retyped(number: Scalar, kind: Kind) -> Scalar:
    """The number with the type of that kind, which it is known to have."""
    same = sql_type(number.kind) == sql_type(kind) and number.value is None
    return replace(number, kind=kind) if same else cast(number, kind)


def text_literal(text: str, quote: str = "''") -> str:
    """Characters that some client would act on, even inside quotes, are written by their codes."""
    if text.isprintable() and "\\" not in text and "${" not in text:
        return "'" + text.replace("'", quote) + "'"
    odd = {ord(character): f"' || CHR({ord(character)}) || '" for character in "\\$\n\r\t"}
    return "('" + text.translate({**odd, ord("'"): quote}) + "')"


def refusal(what: str) -> str:
    """An expression that stops the run, as something that SQL cannot compute."""
    return f"ERROR('{CANNOT_COMPUTE} {what}.')"


def constant(value: Value) -> Operand:
    if isinstance(value, Fraction):
        return Ratio(integer(value.numerator), integer(value.denominator))
    kind = of_values((value,))
    if kind.within(DECIMALS):
        if not fits(kind, MOST_DIGITS):
            raise InexpressibleError(TOO_LONG)
        sql = show(value) if fits(kind, NARROW_DIGITS) else f"CAST('{show(value)}' AS {sql_type(kind)})"
        return Scalar(sql, kind, loose=sql.startswith("-"), value=value)
    if isinstance(value, date):
        return Scalar(f"DATE '{value}'", kind, value=value)
    return Scalar(text_literal(str(value) if isinstance(value, str | String) else spell(value)), kind, value=value)


def integer(value: int) -> Scalar:
    found = constant(value)
    assert isinstance(found, Scalar)
    return found


def parts_of(operand: Operand) -> tuple[Scalar, ...]:
    return operand if isinstance(operand, Ratio) else (operand,)


def failure(*operands: Operand) -> list[str]:
    """The expressions of which one is NULL just when one of these computations fails."""
    return list(dict.fromkeys(str(part) for operand in operands for part in parts_of(operand) if part.nullable))


def success(*operands: Operand) -> list[str]:
    return [f"{sql} IS NOT NULL" for sql in failure(*operands)]


def unless_failed(sql: str, *operands: Operand) -> str:
    """For an expression that would not pass these operands' NULLs on by itself."""
    guards = success(*operands)
    return f"CASE WHEN {' AND '.join(guards)} THEN {sql} END" if guards else sql


def any_nullable(*operands: Operand | Condition) -> bool:
    return any(operand.nullable for operand in operands)


def certain(operand: Operand) -> Operand:
    """The operand, in rows where it is known not to have failed."""
    if isinstance(operand, Ratio):
        return Ratio(*(replace(part, nullable=False) for part in operand))
    return replace(operand, nullable=False)
