"""How people write numbers and dates.

A text may have two readings: `1,234` under each decimal mark, and `03/04/2027` under each date order. So a
reading function gives the text's value under each convention that allows it, and nothing if it is no number or date.
"""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from courteous.compiler.runtime.values import Value, canonical
from courteous.compiler.syntax.tokens import DATE

Readings = dict[str, Value]

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")
CONVENTIONS = {"decimal_mark": DECIMAL_MARKS, "date_order": DATE_ORDERS, "percent": ("fraction", "number")}
MONTHS = "january february march april may june july august september october november december".split()

# These patterns mean the same to Python and to Arrow's RE2.
INTEGER = r"-?(?:0|[1-9][0-9]*)"
PLAIN_NUMBER = rf"{INTEGER}(?:\.[0-9]+)?"
PLAIN = f"{PLAIN_NUMBER}|{DATE}"  # what is a number or a date in any column
_LETTERS = "\xc0-\u024f\u0391-\u03ce\u0400-\u045f"  # Latin, Greek and Cyrillic ones that are already composed
TIDY = f'(?:[!"$-&(-<>-~{_LETTERS}]|#[0-9])(?:[ -~{_LETTERS}]*[!-~{_LETTERS}])?'  # text that needs no cleaning
SHORTENED = r"[0-9][.,][0-9]+E\+[0-9][0-9]"  # what a spreadsheet makes of a long code
SHEET_ERROR = r"#(?:N/A|NV|DIV/0!|[A-ZÀ-Ý_¡¿]{3,12}[!?]|#{3,})"  # in any language, or a cell too narrow to show
_MONTH = f"(?:{'|'.join(month[:3] for month in MONTHS)})[a-z]*"
# What a spreadsheet takes for a formula, number, date, time, truth value or error. An apostrophe keeps it text.
NOT_KEPT_AS_TEXT = (
    r"(?i)^'*(?:[ \t\r\n]*[=+@-]|[\t\r]|#[a-z/0]+[!?]?$|(?:true|false)$"
    rf"|(?:{_MONTH}[ ./-]*)?[ $€£¥(.,]*[0-9](?:[0-9 .,:/%$€£¥()+-]|e[+-]?[0-9]|{_MONTH}|[ap]m)*$)"
)

CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₪₺₽]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN"
# Left to `re` to compile on first use: most tables need none of the patterns below.
_AMOUNT = (
    rf"(?P<before>[-+(]?) ?(?:{CURRENCY})? ?(?P<inside>[-(]?)(?P<digits>[0-9.,][0-9.,' ]*?)"
    rf"(?P<exponent>[eE][-+]?[0-9]{{1,3}})?(?P<after>[-)]?) ?(?:{CURRENCY})?(?P<last>\)?)"
)
_NOTHING = f"(?:{CURRENCY}) *-|- *(?:{CURRENCY})"  # zero, in a spreadsheet's accounting format
_NO_CENTS = r"(?<=[0-9][.,])--?"  # `25,-` is 25, not a minus after it
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_DIGITS = {
    # Groups are of three digits, or in India of two before the last.
    mark: (
        rf"([0-9]*|[1-9][0-9]{{0,2}}([{other}' ])(?:(?:[0-9]{{3}}\2)*|(?:[0-9]{{2}}\2)*)[0-9]{{3}})"
        rf"(?:[{mark}]([0-9]*))?"
    )
    for mark, other in (".,", ",.")
}
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2014\u2019", "---'")

_TIME = r"(?:(?:T|,? )(?P<time>[0-9]{1,2}:[0-9:.]+(?: ?[ap]m)?) ?(?:Z|UTC|[-+][0-9:]{2,5})?)?"
_MIDNIGHT = r"(?i)[0:.]+|12:[0:.]+ ?am"
_DAY, _YEAR, _NAME = "(?P<day>[0-9]{1,2})", "(?P<year>[0-9]{4}|[0-9]{2})", "(?P<name>[a-z]{3,9})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATES = [
    f"(?i){form}{_TIME}"
    for form in (
        rf"(?P<year>[0-9]{{4}})(?P<mark>[-/.])(?P<month>[0-9]{{1,2}})(?P=mark){_DAY}",
        r"(?P<year>[0-9]{4})(?P<month>[0-9]{2})(?P<day>[0-9]{2})",
        rf"{_DAY}(?P<mark>[-/.]) ?(?P<either>[0-9]{{1,2}})(?P=mark) ?{_YEAR}",
        rf"{_WEEKDAY}{_DAY}(?:st|nd|rd|th|\.)?[-/ ]?{_NAME}[.,]?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}\.?[-/ ]{_DAY}(?:st|nd|rd|th)?,?[-/ ]{_YEAR}",
    )
]
_MONTH_NUMBERS = {name: n + 1 for n, month in enumerate(MONTHS) for name in (month, month[:3])} | {"sept": 9}
_LONGEST = 200  # characters


def plain_number(text: str) -> Value:
    if len(text) > _LONGEST:
        return canonical(Decimal(text))
    if "." in text:
        text = text.rstrip("0").removesuffix(".")
    return Decimal(text) if "." in text else int(text)


class AmountForm(NamedTuple):
    """One way to write a whole column of amounts, which plain replacements turn into plain numbers."""

    pattern: str  # of every cell
    replacements: list[tuple[str, str]]


def amount_form(sample: Iterable[str]) -> AmountForm | None:
    """The form of `$1,234.50` or `1.234,50 €`, going by the first cell with cents, which proves the decimal mark."""
    for text in sample:
        if cents := re.search("[0-9]([.,])[0-9]{1,2}(?![0-9])", text):
            break
    else:
        return None
    mark, between = cents[1], "," if cents[1] == "." else "."
    currency = re.search(CURRENCY, text)
    sign = re.escape(currency[0]) if currency else ""
    before, after = (f"(?:{sign} ?)?", f"(?:[ \xa0]?{sign})?") if currency else ("", "")
    digits = f"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{between}][0-9]{{3}})+)(?:[{mark}][0-9]+)?"
    dropped = [currency[0], " ", "\xa0"] if currency else []
    return AmountForm(
        rf"(?:-?{before}{digits}{after}|\({before}{digits}{after}\))",
        [*((each, "") for each in (*dropped, between, ")")), ("(", "-"), (mark, ".")],
    )


def _ascii(text: str) -> str:
    if text.isascii():
        return text
    # Full-width digits and narrow spaces, but not superscripts: 10² is not 102.
    wide = (unicodedata.normalize("NFKC", c) if c.isspace() or "\uff01" <= c <= "\uff5e" else c for c in text)
    return "".join(wide).translate(_TYPOGRAPHY)


def number_readings(text: str) -> Readings:
    """`1,234.50`, `1 234,5`, `$12`, `(3.10)`, `7-` and `1.5E+3`, by decimal mark."""
    if text.isidentifier() and not re.match(CURRENCY, text):
        return {}
    if "-" in text and re.fullmatch(_NOTHING, text):
        return dict.fromkeys(DECIMAL_MARKS, 0)
    amount = re.fullmatch(_AMOUNT, re.sub(_NO_CENTS, "00", _ascii(text))) if len(text) < _LONGEST else None
    sign = _SIGNS.get("".join(amount.group("before", "inside", "after", "last"))) if amount else None
    found: Readings = {}
    for mark, pattern in _DIGITS.items():
        if (
            amount
            and sign is not None
            and (parts := re.fullmatch(pattern, amount["digits"]))
            and (parts[1] or parts[3])
        ):
            whole = parts[1].replace(parts[2] or " ", "")
            found[mark] = canonical(Decimal(f"{sign}{whole}.{parts[3] or ''}{amount['exponent'] or ''}"))
    return found


def date_parts(text: str) -> dict[str, str] | None:
    """The parts of a text that has the form of a date, whether or not there is such a day."""
    text = _ascii(text)
    if len(text) > _LONGEST or not re.search("[0-9].*[0-9][0-9]", text) or text.isidentifier():
        return None
    for form in _DATES:
        if found := re.fullmatch(form, text):
            parts = found.groupdict()
            return parts if parts.get("name", "may").lower() in _MONTH_NUMBERS else None
    return None


def date_readings(text: str) -> Readings:
    """`2027/1/31`, `31.01.2027`, `1/31/2027`, `31 Jan 2027` and `January 31, 2027`, by date order."""
    parts = date_parts(text)
    if parts is None or date_fault(parts):
        return {}
    day = int(parts["day"])
    month = _MONTH_NUMBERS[parts["name"].lower()] if "name" in parts else int(parts.get("month") or parts["either"])
    found: Readings = {}
    for order, month_and_day in zip(DATE_ORDERS, ((month, day), (day, month)), strict=True):
        with suppress(ValueError):
            found[order] = date(int(parts["year"]), *(month_and_day if "either" in parts else (month, day)))
    return found


def date_fault(parts: dict[str, str]) -> str:
    if len(parts["year"]) == 2:
        return "has a year of two digits, which could be in any century"
    return (
        "has a time of day, and rules know only dates"
        if parts["time"] and not re.fullmatch(_MIDNIGHT, parts["time"])
        else ""
    )
