"""From cells to values. Every source of tables, large or small, comes through these rules."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, NamedTuple

from courteous.compiler.runtime.conversion import clean_text, to_value
from courteous.compiler.runtime.lists import set_of
from courteous.compiler.runtime.numbers import divide
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import LIST, NUMBER_TYPES, SET, String, Value, ValueTooLargeError, quote, show
from courteous.compiler.syntax.tokens import DATE
from courteous.tables import spellings
from courteous.tables.fields import BLANK, Field
from courteous.tables.spellings import AmountForm, Readings, date_parts, date_readings, number_readings, plain_number

_PLAIN_NUMBER = re.compile(spellings.PLAIN_NUMBER)
_TWO_WAYS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_DATE = re.compile(DATE)
_CODE = re.compile(r"[-+]?0[0-9]|\+|[0-9]+[eE][0-9]+$")  # a postcode, a telephone number, a part number
# Decimals, or a typographer's space between thousands. An address such as 192.168.100.200 has neither.
_SURELY_AN_AMOUNT = re.compile(r"\d[.,\uff0e](?:\d{1,2}(?!\d)|\d{4})|\d[\xa0\u202f]\d")
_SPACES = str.maketrans("\xa0\u202f\r", "  \n", "\ufeff\u200b")


class Style(NamedTuple):
    """What is known of how a source writes its cells."""

    has_numbers: bool = True  # it has a type for them, so its text was meant as text
    has_dates: bool = True
    any_locale: bool = False  # a point may stand between thousands, as in a workbook or a file with semicolons
    sample: Sequence[Sequence[Any]] = ()  # the first cells of each column
    decimal_mark: str = ""
    date_order: str = ""
    percent: str = ""
    exact_text: bool = False


class CellError(Exception):
    def __init__(self, message: str, hint: str = "", notes: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.hint = hint
        self.notes = notes


def tidy(cell: str) -> str:
    """A cell without its padding, and with plain spaces and line ends."""
    return (cell if cell.isascii() and "\r" not in cell else cell.replace("\r\n", "\n").translate(_SPACES)).strip()


def is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and not (cell[:1].isalnum() or tidy(cell))


class ColumnReader:
    """Reads one column. `texts` gives its text cells, which show how it spells numbers and dates."""

    def __init__(self, field: Field, style: Style, texts: Callable[[], Iterable[str]] = tuple) -> None:
        self.field = field
        self.style = style
        self._all_texts = texts
        self._conventions: dict[Callable[[str], Readings], set[str]] = {}
        self._file_conventions: dict[Callable[[str], Readings], str] = {}
        self._is_text = field.expects == Sort.TEXT
        self.reads_numbers = field.expects == Sort.NUMBER or not (self._is_text or field.type or style.has_numbers)
        self.reads_dates = field.expects == Sort.DATE or not (self._is_text or field.type or style.has_dates)

    def value(self, cell: Any) -> Value:
        try:
            return self._from_text(cell) if isinstance(cell, str) else self._from_object(cell)
        except (ValueError, ValueTooLargeError) as error:
            raise CellError(str(error)) from None
        except ArithmeticError:
            raise CellError("this number is too large") from None

    def may_be_all_text(self, first: str) -> bool:
        """If so, a cell that is `TIDY` is its own text, unless it is `doubtful`."""
        if self.field.expects != Sort.ANY or self.field.text == Sort.TEXT:
            return self._is_text and self.field.text != Sort.TEXT
        return self.style.has_dates or not (first[:1] in " '" or date_parts(first) or number_readings(first))

    @property
    def doubtful(self) -> str:
        """A pattern."""
        return spellings.SHORTENED + f"|{spellings.PLAIN}" * (self.reads_numbers or self.reads_dates)

    @property
    def point_is_decimal(self) -> bool:
        """Whether `1.234` is a plain decimal, in a column that has no commas."""
        mark = self.style.decimal_mark or self._file_shows(number_readings)
        return self.style.has_numbers or mark == "." or not (mark or self.style.any_locale)

    def amount_form(self, sample: Iterable[str]) -> AmountForm | None:
        """A column whose every cell has this form can be read without looking at each."""
        spelt = self.reads_numbers and self.field.expects != Sort.DATE and not self.style.has_numbers
        return spellings.amount_form(sample) if spelt else None

    def _from_object(self, cell: Any) -> Value:
        if cell is None:
            return self._empty()
        if isinstance(cell, Enum):
            return self.value(cell.value)
        if type(cell).__module__ == "numpy":
            return self.value(
                Decimal(str(cell)) if getattr(cell.dtype, "kind", "") == "f" and not cell.ndim else cell.tolist()
            )
        if type(cell).__name__ == "UUID":
            return self._from_text(str(cell))
        value = to_value(cell)
        if type(value) is String and self.field.type:
            return self._from_text(str(value))
        if type(value) is str or (self._is_text and not isinstance(value, tuple | String)):
            if self.field.type not in ("number", "date"):
                return self._text(value if type(value) is str else show(value))
        elif not self.field.type:
            return self._with_strings(value) if self.field.text != Sort.SYMBOL else value
        elif type(value) in {"number": NUMBER_TYPES, "date": (date,)}.get(self.field.type, ()):
            return value
        raise self._wrong_type(show(value))

    def _with_strings(self, value: Any) -> Any:
        if type(value) is not tuple or value[0] not in (LIST, SET):
            return value
        items = [self._text(item) if type(item) is str else self._with_strings(item) for item in value[1:]]
        return set_of(*items) if value[0] == SET else (LIST, *items)

    def _from_text(self, cell: str) -> Value:
        text = clean_text(str.__str__(cell))
        if not self.style.has_numbers:
            text = tidy(text)
            if text[:1] in "'=" and (kept := _kept_as_text(text)):
                text = kept
                if self.field.type not in ("number", "date") and self.field.expects != Sort.NUMBER:
                    return self._text(text)
        if not text:
            meant = self.style.has_numbers and not self.field.tested and self.field.type not in ("number", "date")
            return self._text(text) if meant else self._empty()
        if self.reads_numbers and _PLAIN_NUMBER.fullmatch(text) and not _TWO_WAYS.fullmatch(text):
            return plain_number(text)
        if self.reads_dates and _DATE.fullmatch(text):
            with suppress(ValueError):
                return date.fromisoformat(text)
        if text[0] == "#" and not self.style.has_numbers and text not in self.field.constants:
            _refuse_sheet_error(text)
        value = None
        if self.reads_numbers and (self._spells_numbers or _PLAIN_NUMBER.fullmatch(text)):
            value = self._number(text.strip())
        if value is None and self.reads_dates and self._spells_dates:
            value = self._date(text.strip())
        if value is None and self.field.type in ("number", "date"):
            raise self._wrong_type(text)
        if value is None and not self.style.has_numbers and re.fullmatch(spellings.SHORTENED, text):
            hint = "format the column as text there, and fill it in again"
            raise CellError(f"{_quoted(text)} is a long code that a spreadsheet has rounded", hint)
        return self._text(text) if value is None else value

    def _text(self, text: str) -> Value:
        if self.field.text == Sort.TEXT and text != BLANK:
            hint = (
                f"declare its type, as in `input table({self.field.name}: string)`, or write the rules' texts one way"
            )
            raise CellError("the rules match this text with both symbols and strings", hint, self.field.clash)
        return String(text) if self.field.text == Sort.STRING else text

    def _empty(self) -> Value:
        if "" in self.field.constants and self.field.type not in ("number", "date"):
            if BLANK in self.field.constants:
                hint = f"test for it in one way: with the symbol {BLANK}, or with '' and isBlank"
                raise CellError(f"the cell is empty, and the rules match it with both {BLANK} and empty text", hint)
            return self._text("")
        if self.field.optional:
            return BLANK
        how = "leave the column without a type, and " if self.field.type not in ("", "symbol") else ""
        raise CellError(
            "the cell is empty", f"fill it in; or {how}let a rule match this column with the symbol {BLANK}"
        )

    def _wrong_type(self, text: str) -> CellError:
        hint = ""
        if self.field.type == "date":
            serial = _PLAIN_NUMBER.fullmatch(text)
            hint = (
                "if it is a spreadsheet's day number, format the column as dates"
                if serial
                else "write it as 2027-01-31"
            )
        return CellError(f"{_quoted(text)} is not a {self.field.type}", hint)

    @cached_property
    def _texts(self) -> list[str]:
        return [text for text in map(tidy, dict.fromkeys(self._all_texts())) if text]

    @cached_property
    def _spells_numbers(self) -> bool:
        """Where the rules give no sign, only a whole column of amounts is taken for numbers."""
        if self.field.expects != Sort.ANY:
            return self.field.expects == Sort.NUMBER
        amounts = all(not _CODE.match(text) and number_readings(text) for text in self._texts)
        return amounts and (self.field.ordered or any(map(_SURELY_AN_AMOUNT.search, self._all_texts())))

    @cached_property
    def _spells_dates(self) -> bool:
        if self.field.expects != Sort.ANY:
            return self.field.expects == Sort.DATE
        if self.style.has_numbers or not self._texts:
            return False
        return all(not text.isdigit() and self._looks_like_a_date(text) for text in self._texts)

    def _looks_like_a_date(self, text: str) -> bool:
        """To order 31/01/27 as text would be wrong, so where the rules compare, a bad date must be refused."""
        return bool(date_readings(text) or (self.field.ordered and ":" not in text and date_parts(text)))

    def _number(self, text: str) -> Value | None:
        if not self.field.type and _CODE.match(text) and not (self.field.expects == Sort.NUMBER and text[0] != "0"):
            return None
        if fraction := re.fullmatch(r"(-?[0-9]+)/([1-9][0-9]*)", text) if self.field.type else None:
            return to_value(Fraction(fraction[0]))
        if text.endswith("%") and self.field.expects == Sort.NUMBER:
            return self._percentage(text)
        found = number_readings(text)
        if found and (currency := re.search(spellings.CURRENCY, text)) and self._currency not in ("", currency[0]):
            hint = "put the currency in a column of its own"
            raise CellError(f"{_quoted(text)} is in another currency than the {self._currency} above it", hint)
        if len(set(found.values())) < 2:
            return next(iter(found.values()), None)
        shown = self._column_shows(number_readings)
        mark = self.style.decimal_mark or self._file_shows(number_readings)
        if _PLAIN_NUMBER.fullmatch(text):
            if self.style.has_numbers or (not shown and self.point_is_decimal):
                return found["."]
            if not self.style.any_locale:  # another column's commas are too weak a sign to change a plain decimal
                mark = self.style.decimal_mark
        return _chosen(text, found, shown, mark, "--decimal-mark")

    def _percentage(self, text: str) -> Value | None:
        number = self._number(text.rstrip("%").strip()) if text.count("%") == 1 else None
        if number is None:
            return None
        return _chosen(
            text, {"fraction": divide(number, 100), "number": number}, set(), self.style.percent, "--percent"
        )

    def _date(self, text: str) -> Value | None:
        found = date_readings(text)
        if not found and (parts := date_parts(text)):
            fault = spellings.date_fault(parts) or "is not a day in the calendar"
            raise CellError(f"{_quoted(text)} {fault}", "write it as 2027-01-31")
        if len(set(found.values())) < 2:
            return next(iter(found.values()), None)
        alike = _dates_with((date_parts(text) or {})["mark"])
        order = self.style.date_order or self._file_shows(alike)
        return _chosen(text, found, self._column_shows(alike), order, "--date-order")

    def _column_shows(self, read: Callable[[str], Readings]) -> set[str]:
        if read not in self._conventions:
            self._conventions[read] = _conventions(read(text.rstrip("% ")) for text in self._texts)
        return self._conventions[read]

    def _file_shows(self, read: Callable[[str], Readings]) -> str:
        """The one convention, if any, that the columns of nothing but numbers, or dates, follow."""
        if read not in self._file_conventions:
            shown: set[str] = set()
            for column in self.style.sample:
                texts = {tidy(cell) for cell in column if isinstance(cell, str)} - {""}
                if all(read(text) for text in texts):
                    shown |= _conventions(read(text) for text in texts)
            self._file_conventions[read] = shown.pop() if len(shown) == 1 else ""
        return self._file_conventions[read]

    @cached_property
    def _currency(self) -> str:
        """The first that the column names."""
        return next((found[0] for text in self._texts if (found := re.search(spellings.CURRENCY, text))), "")


@cache
def _dates_with(mark: str) -> Callable[[str], Readings]:
    """`01/13/2027` shows nothing of how `03.04.2027` was meant."""
    return lambda text: date_readings(text) if (date_parts(text) or {}).get("mark") == mark else {}


def _kept_as_text(text: str) -> str:
    """The text in `'00123` or `="00123"`, which are how a CSV keeps a spreadsheet from converting it."""
    if formula := re.fullmatch('="([^"]+)"', text):
        return formula[1]
    return text[1:] if text[:1] == "'" and re.match(spellings.NOT_KEPT_AS_TEXT, text) else ""


def _refuse_sheet_error(text: str) -> None:
    """A failed lookup is not a country that no rule embargoes."""
    if re.fullmatch(spellings.SHEET_ERROR, text):
        raise CellError(f"{_quoted(text)} is a spreadsheet's error, not a value", "correct it there, and save again")


def _conventions(readings: Iterable[Readings]) -> set[str]:
    return {convention for found in readings if len(found) == 1 for convention in found}


def _chosen(text: str, found: Readings, in_column: set[str], otherwise: str, option: str) -> Value:
    convention = next(iter(in_column)) if len(in_column) == 1 else "" if in_column else otherwise
    if convention:
        return found[convention]
    hint = "say which, with " + " or ".join(f"`{option} {each}`" for each in found)
    if in_column:
        hint = "the column's other cells are written both ways: write them all one way"
    raise CellError(f"{_quoted(text)} is ambiguous: it could be {' or '.join(map(show, found.values()))}", hint)


def _quoted(text: str) -> str:
    return f"`{quote(text[:60], '`')[1:-1]}{'...' * (len(text) > 60)}`"
