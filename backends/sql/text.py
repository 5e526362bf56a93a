"""The text functions and tests as SQL."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from courteous.backends.sql import arithmetic, comparisons
from courteous.backends.sql.conversion import (
    as_integer,
    as_text,
    either,
    has_sort,
    matches,
    project,
    read_ratio,
    spelled,
)
from courteous.backends.sql.operands import (
    TRUE,
    Condition,
    InexpressibleError,
    Operand,
    Scalar,
    any_nullable,
    cast,
    refusal,
    success,
    text_literal,
)
from courteous.backends.sql.spelling import MOST_PLACES
from courteous.compiler.kinds import of_sorts
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import MAX_VALUE_LENGTH

_SYMBOL, _STRING = of_sorts(Sort.SYMBOL), of_sorts(Sort.STRING)
_SPACES = "".join(c for c in map(chr, range(0x3001)) if c.isspace() and (c > "\x1f" or c in "\t\n\r"))
# Outside these, which leave most Latin, Cyrillic and Han text, every engine changes case just as Python does.
ODD_CASE = "[\xb5\xdf\u0130\u0131\u0149\u017f-\u03ff\u0460-\u1fff\u20d0-\u2fff\ua000-\U0010ffff]"


def _like(models: list[Operand], sql: str, *others: Operand, nullable: bool = False) -> Operand:
    """A string where any of the models is one, and otherwise a symbol."""
    nullable = nullable or any_nullable(*others)
    string, symbol = (Scalar(sql, kind, nullable) for kind in (_STRING, _SYMBOL))
    if any(model.sort == Sort.STRING for model in models):
        return string
    mixed = [model for model in models if isinstance(model, Scalar) and model.kind.sorts & Sort.STRING]
    tests = " OR ".join(has_sort(model, Sort.STRING).sql for model in mixed)
    return comparisons.choose([tests, TRUE.sql], [string, symbol], nullable) if mixed else symbol


def _cased(function: str, text: Scalar) -> str:
    odd = refusal("the case of letters other than plain Latin and Cyrillic ones")
    return f"CASE WHEN {matches(text.sql, ODD_CASE)} THEN {odd} ELSE {function}({text.sql}) END"


def _change_case(function: str, operand: Operand) -> Operand:
    return _like([operand], _cased(function, as_text(operand)), as_text(operand))


def _trimmed(operand: Operand) -> Scalar:
    text = as_text(operand)
    return replace(text, sql=f"TRIM({text.sql}, {text_literal(_SPACES)})", loose=False, value=None)


def _substring(operand: Operand, *numbers: Operand) -> Operand:
    text, bounds = as_text(operand), [*map(as_integer, numbers)]
    tests = [f"{number} >= {least}" for number, least in zip(bounds, (1, 0), strict=False)]
    short = (f"CAST(LEAST({number.sql}, {MAX_VALUE_LENGTH}) AS INTEGER)" for number in bounds)
    sql = f"CASE WHEN {' AND '.join(tests)} THEN SUBSTRING({text.sql}, {', '.join(short)}) END"
    return _like([operand], sql, nullable=True)


def _replace(*operands: Operand) -> Operand:
    texts = [*map(as_text, operands)]
    return _like([operands[0]], f"NFC_NORMALIZE(REPLACE({', '.join(text.sql for text in texts)}))", *texts)


def _spelt_out(name: str, operand: Operand) -> Scalar:
    kind = operand.kind
    if kind.sorts & (Sort.COMPOUND | Sort.FRACTION) or (kind.sorts & Sort.DECIMAL and kind.places > MOST_PLACES):
        raise InexpressibleError(f"`{name}` of what may be a fraction, a list or a compound")
    if kind.within(Sort.TEXT):
        return as_text(operand)
    return either(operand, as_text, lambda other: Scalar(spelled(other), _SYMBOL, other.nullable))


def _concatenate(*operands: Operand) -> Operand:
    parts = " || ".join(str(_spelt_out("concat", operand)) for operand in operands)
    return _like([*operands], f"NFC_NORMALIZE({parts})", *operands)


def _converted(name: str, sort: Sort, operand: Operand) -> Scalar:
    return replace(_spelt_out(name, operand), kind=of_sorts(sort), nullable=operand.nullable, value=None)


def _to_number(operand: Operand) -> Operand:
    if not operand.kind.sorts & Sort.TEXT:
        return project(operand, Sort.NUMBER)
    text = as_text(operand)
    test = matches(text.sql, r"^[+-]?[0-9]+([.][0-9]+)?\z")
    read = read_ratio(Scalar(f"CASE WHEN {test} THEN {text.sql} END", of_sorts(Sort.NUMBER), nullable=True))
    if not operand.kind.sorts & Sort.NUMBER:
        return read
    tests = [" AND ".join(success(text)), TRUE.sql]
    return comparisons.choose(tests, [read, project(operand, Sort.NUMBER)], nullable=True)


def _length(operand: Operand) -> Scalar:
    text = as_text(operand)
    return cast(replace(text, sql=f"LENGTH({text.sql})"), arithmetic.whole(0, 2**32))


def _test(template: str, *operands: Operand) -> Condition:
    texts = [*map(as_text, operands)]
    return Condition(template.format(*texts), any_nullable(*texts))


def _equal_but_for_case(*operands: Operand) -> Condition:
    texts = [*map(as_text, operands)]
    return Condition(" = ".join(_cased("LOWER", text) for text in texts), any_nullable(*texts))


def _fits_wildcard(operand: Operand, wildcard: Operand) -> Condition:
    pattern = "{}"
    for old, new in (("!", "!!"), ("%", "!%"), ("_", "!_"), ("*", "%"), ("?", "_")):
        pattern = f"REPLACE({pattern}, '{old}', '{new}')"
    return _test(f"{{}} LIKE {pattern} ESCAPE '!'", operand, wildcard)


FUNCTIONS: dict[str, Callable[..., Operand]] = {
    "textLength": _length,
    "lowerCase": partial(_change_case, "LOWER"),
    "upperCase": partial(_change_case, "UPPER"),
    "trimText": lambda operand: _like([operand], _trimmed(operand).sql, _trimmed(operand)),
    "substring": _substring,
    "replaceText": _replace,
    "concat": _concatenate,
    "toString": partial(_converted, "toString", Sort.STRING),
    "toSymbol": partial(_converted, "toSymbol", Sort.SYMBOL),
    "toNumber": _to_number,
}
RELATIONS: dict[str, Callable[..., Condition]] = {
    "startsWith": partial(_test, "STARTS_WITH({}, {})"),
    "endsWith": partial(_test, "ENDS_WITH({}, {})"),
    "contains": partial(_test, "CONTAINS({}, {})"),
    "isBlank": lambda operand: _test("{} = ''", _trimmed(operand)),
    "equalsIgnoreCase": _equal_but_for_case,
    "matchesWildcard": _fits_wildcard,
}
