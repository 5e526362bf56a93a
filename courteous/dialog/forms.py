"""What a profile lets a user say: forms, which are elements that hold fields, which hold text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from functools import cached_property
from typing import Any

from courteous.compiler.runtime.conversion import clean_text
from courteous.compiler.runtime.values import Value, ValueTooLargeError, canonical, show
from courteous.compiler.syntax.tree import Predicate
from courteous.tables.spellings import date_readings, number_readings

MAX_TEXT = 1000
_MIXED = re.compile(r"([0-9]{1,30}) ([0-9]{1,9}/[1-9][0-9]{0,9})")
_BOOLEANS = {**dict.fromkeys(["true", "yes", "y", "1"], "true"), **dict.fromkeys(["false", "no", "n", "0"], "false")}
_WORDS = {
    "number": {">=": "at least", ">": "above", "<=": "at most", "<": "below"},
    "date": {">=": "on or after", ">": "after", "<=": "on or before", "<": "before"},
}


def key_of(name: str) -> str:
    """An element's name as rules and users spell it."""
    return re.sub(r"\W", "_", name.rpartition("}")[2].lower())


def as_text(value: Value) -> str:
    return str(value) if isinstance(value, str | bytes) else show(value)


def mixed_number(text: str) -> Value | None:
    """A price such as `110 1/2`."""
    found = _MIXED.fullmatch(" ".join(text.split()))
    return canonical(int(found[1]) + Fraction(found[2])) if found else None


def _only(readings: Iterable[Value]) -> Value | None:
    distinct = set(readings)
    return distinct.pop() if len(distinct) == 1 else None


@dataclass(frozen=True, eq=False)
class _Named:
    tag: str

    @cached_property
    def name(self) -> str:
        return self.tag.rpartition("}")[2]

    @cached_property
    def key(self) -> str:
        return key_of(self.tag)

    @property
    def label(self) -> str:
        return self.key.replace("_", " ").capitalize()


@dataclass(frozen=True, eq=False)
class Field(_Named):
    form: str  # its key
    type: str  # number, date, boolean or text
    prompt: str = ""
    choices: tuple[Value, ...] = ()
    bounds: tuple[tuple[str, Any], ...] = ()  # each a comparison and a value
    places: int | None = None  # the most decimal places
    secret: bool = False
    result: bool = False  # only rules give it a value
    repeats: bool = False  # it is a result that may have several values

    @cached_property
    def predicate(self) -> Predicate:
        return Predicate(f"{self.form}_{self.key}", 1)

    @cached_property
    def said(self) -> Predicate:
        """The input that holds the user's answer."""
        return Predicate(f"said_{self.form}_{self.key}", 1)

    @property
    def question(self) -> str:
        return self.prompt or f"{self.label}?"

    def read(self, text: str) -> Value | None:
        """The value that a user's text spells, if any. Whether the schema allows it is the form's to say."""
        if len(text) > MAX_TEXT:
            return None
        typed = " ".join(text.split())
        with suppress(ValueError, ValueTooLargeError):
            if self.type == "number":
                return self._number(typed)
            if self.type == "date":
                return _only(date_readings(typed).values())
            if self.type == "boolean":
                return _BOOLEANS.get(typed.lower())
            typed = clean_text(text if self.secret and "\n" not in text else typed)
            alike = [choice for choice in self.choices if as_text(choice).casefold() == typed.casefold()]
            return alike[0] if len(alike) == 1 else typed
        return None

    def _number(self, typed: str) -> Value | None:
        if (mixed := mixed_number(typed)) is not None:
            return mixed
        readings = number_readings(typed)
        if len(set(readings.values())) < 2:
            return _only(readings.values())
        # The mark in 20,000 or 20.000 comes before three digits, which may be thousands or decimals.
        has_decimals = self.places is None or self.places >= 3
        return readings["."] if has_decimals == ("." in typed) else None

    @property
    def expected(self) -> str:
        """What it takes, in words."""
        if self.type == "boolean":
            return "yes or no"
        if self.choices:
            return f"one of {', '.join(map(as_text, self.choices))}"
        number = "a whole number" if self.places == 0 else "a number in plain digits"
        noun = {"number": number, "date": "a date written year-month-day", "text": "text of the right length and form"}
        bounds = sorted(dict(self.bounds[::-1]).items(), reverse=True)  # the narrowest of each kind, the lower first
        limits = [f"{_WORDS[self.type][order]} {as_text(bound)}" for order, bound in bounds]
        return ", ".join([noun[self.type], *limits, *[f"with at most {self.places} decimals"] * bool(self.places)])

    @property
    def example(self) -> Value:
        """Some value within its bounds."""
        if self.choices or self.type == "text":
            return self.choices[0] if self.choices else "anything"
        step = Fraction(1, 10 ** (self.places or 0))
        measure = date.toordinal if self.type == "date" else Fraction
        inward: dict[str, Fraction | int] = {">=": 0, ">": step, "<=": 0, "<": -step}
        lows, highs = ([measure(b) + inward[o] for o, b in self.bounds if o[0] == side] for side in "><")
        chosen = min([max([date(2000, 1, 1).toordinal() if self.type == "date" else 1, *lows]), *highs])
        if lows and chosen < max(lows):  # open bounds that are less than a step apart
            chosen = Fraction(chosen + max(lows)) / 2
        return date.fromordinal(int(chosen)) if self.type == "date" else canonical(Fraction(chosen))


@dataclass(frozen=True, eq=False)
class Form(_Named):
    schema: str  # the id of the schema that declares it
    kinds: frozenset[str]  # of the acts that may carry it
    title: str = ""
    fields: dict[str, Field] = field(default_factory=dict)  # by key
    open: bool = False  # it may hold other elements, which are not read

    @cached_property
    def predicate(self) -> Predicate:
        """It holds while the form is being worked on, or once it has been asserted."""
        return Predicate(self.key, 0)

    @property
    def is_task(self) -> bool:
        """A task has an outcome. Any other form states facts for the rest of the conversation."""
        return not self.kinds.isdisjoint(["request", "command"])

    @property
    def is_logon(self) -> bool:
        return not self.is_task and any(each.secret for each in self)

    @property
    def opened_by(self) -> str:
        """The kind of act that a user starts it with, if any."""
        return next((kind for kind in ("request", "command", "assertion") if kind in self.kinds), "")

    @property
    def usage(self) -> str:
        """A secret is left out: typed on this line, the terminal would show it."""
        pairs = [f"{each.key}=..." for each in self if not (each.result or each.secret)]
        return " ".join([self.key, *pairs]) + f"  ({self.title})" * bool(self.title)

    def __iter__(self) -> Iterator[Field]:
        return iter(self.fields.values())
