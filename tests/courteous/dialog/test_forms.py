from datetime import date
from decimal import Decimal

import pytest

from courteous.dialog.forms import Field


@pytest.mark.parametrize(
    ("places", "typed", "value"),
    [
        (None, "1.234", Decimal("1.234")),
        (None, "1,234", None),
        (None, "110 1/2", Decimal("110.5")),
        (None, " -0.10 ", Decimal("-0.1")),
        (2, "20,000", 20000),
        (2, "20.000", None),
        (2, "$1,200.50", Decimal("1200.5")),
        (2, "1.200,50", Decimal("1200.5")),
        (0, "1,000,000", 1000000),
        (None, "NaN", None),
        (None, "1e999999999", None),
        (None, "ten", None),
    ],
)
def test_numbers(places, typed, value):
    assert Field("X", "f", "number", places=places).read(typed) == value


@pytest.mark.parametrize("typed", ["2027-01-31", "20270131", "31 Jan 2027", "31/01/2027", "1/31/2027"])
def test_dates(typed):
    assert Field("X", "f", "date").read(typed) == date(2027, 1, 31)


@pytest.mark.parametrize("typed", ["03/04/2027", "2027-02-30", "31/1/27", "soon"])
def test_what_is_not_surely_a_date(typed):
    assert Field("X", "f", "date").read(typed) is None


def test_text():
    assert Field("X", "f", "text", choices=("care home",)).read(" Care  Home") == "care home"
    assert Field("X", "f", "text").read("007") == "007"
    assert Field("X", "f", "text", secret=True).read(" a  b ") == " a  b "
    assert Field("X", "f", "text").read("x" * 1001) is None
