from pathlib import Path

import openpyxl
import pytest

from courteous import InputError

pytestmark = pytest.mark.usefixtures("size")

RULES = "input t(id, region, x)."
NORTH, SOUTH = "id,region,x\na,North,1.5\nb,North,2\n", "c,South,4\n"
FACTS = ["t(a, North, 1.5).", "t(b, North, 2).", "t(c, South, 4)."]


@pytest.mark.parametrize(
    "content",
    [
        f"{NORTH}{SOUTH}Total,,7.5\n",
        f"{NORTH}Subtotal,,3.5\n{SOUTH}Subtotal,,4\nGrand Total,,7.5\n",
        f"{NORTH},North Total,3.5\n{SOUTH},South Total,4\n,Grand Total,7.5\n",
        f"{NORTH}Total North,,3.5\n\n{SOUTH}",
        f"{NORTH},North Ergebnis,3.5\n{SOUTH},Gesamtergebnis,7.5\n",
        f"{NORTH}{SOUTH}SUMME:,,7.51\n",
    ],
)
def test_totals_that_add_up_are_left_out(read, content):
    notes = []
    assert read(RULES, content, report=notes.append) == FACTS
    assert [note.message.split(",")[0] for note in notes] == ["left out: this row"]


def test_in_a_workbook(read):
    book = openpyxl.Workbook()
    for row in ["id", "region", "x"], ["a", "N", 0.1], ["b", "N", 0.2], ["Subtotal", None, 0.1 + 0.2], ["c", "S", 1]:
        book.active.append(row)
    book.save("a.xlsx")
    assert read(RULES, Path("a.xlsx")) == ["t(a, N, 0.1).", "t(b, N, 0.2).", "t(c, S, 1)."]


def test_the_sum_may_be_in_a_column_that_is_not_read(read):
    assert read("input t(id).", f"{NORTH}Total,,3.5\n") == ["t(a).", "t(b)."]


def test_later_rows_keep_their_places(read):
    with pytest.raises(InputError, match=r"t.csv:7:9: .*`oops` is not a date"):
        content = "id,x,d\na,1,20270101\nTotal,1,\nb,2,20270101\nTotal,2,\nc,3,20270101\nd,40000,oops\n"
        read("input t(id, d: date).", content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{NORTH}Subtotal,,99\n{SOUTH}", "t.csv:4: error: this row looks like a total, but is not the sum"),
        (f"{NORTH},,3.5\n{SOUTH}", "t.csv:4: error: this row is the total"),
        (f"{NORTH},West,1\n,,4.5\n", "t.csv:5: error: this row is the total"),
        (f"{NORTH}Total,North,3.5\n{SOUTH}", "t.csv:4: error: this row is the total"),
    ],
)
def test_a_doubtful_total_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(RULES, content)


@pytest.mark.parametrize("row", ["Total Wine,,3.5", "Total,West,3.5", "Total,North,9", ",North,2", "Summer,,3.5"])
def test_data_that_is_like_a_total(read, row):
    assert len(read(RULES, f"{NORTH}{row}\n")) == 3


def test_a_label_that_the_rules_name(read):
    assert len(read(RULES + "p(?X) <- t(total, ?, ?X).", f"{NORTH}total,,3.5\n")) == 3


def test_a_first_column_that_is_often_empty(read):
    assert len(read("input t(code, x).", "code,x\na,1\nb,2\n,3\nc,1\n,9\n")) == 5
    assert len(read(RULES, f"{NORTH},North,2\nTotal,,5.5\n")) == 3
