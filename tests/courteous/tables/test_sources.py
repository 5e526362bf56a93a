import sqlite3
from collections import namedtuple
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

import courteous
from courteous import InputError, LimitError
from courteous.compiler.table import Table

RULES = "input t(id, day: date, total: number). p(?I) <- t(?I, ?, ?) and ?I != x."
FACTS = ["t('00123', 2027-01-31, 19.9).", "t(NO, 2027-03-04, 3)."]
ROWS = [("00123", date(2027, 1, 31), 19.9), ("NO", date(2027, 3, 4), 3.0)]
RECORDS = [{"total": total, "ID": name, "day": day} for name, day, total in ROWS]
COLUMNS = {key: [record[key] for record in RECORDS] for key in RECORDS[0]}
Named = namedtuple("Named", "total ID day")


@dataclass(slots=True)
class Order:
    total: float
    ID: str
    day: date


def from_sqlite():
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    return connection.execute("select 19.9 total, '00123' id, '2027-01-31' day union select 3, 'NO', '2027-03-04'")


OBJECTS = {
    "tuples": lambda: ROWS,
    "generator": lambda: map(list, ROWS),
    "dicts": lambda: RECORDS,
    "columns": lambda: COLUMNS,
    "text": lambda: [{key: str(cell) for key, cell in record.items()} for record in RECORDS],
    "named tuples": lambda: [Named(**record) for record in RECORDS],
    "dataclasses": lambda: [Order(**record) for record in RECORDS],
    "numpy scalars": lambda: [(np.str_(name), day, np.float32(total)) for name, day, total in ROWS],
    "sqlite": from_sqlite,
    "pandas": lambda: pd.DataFrame(RECORDS),
    "pandas types": lambda: pd.DataFrame(RECORDS).astype({"ID": "category", "day": "datetime64[ns]", "total": "f4"}),
    "pandas index": lambda: pd.DataFrame(RECORDS).set_index("ID"),
    "pandas unnamed": lambda: pd.DataFrame(ROWS),
    "polars": lambda: pl.DataFrame(RECORDS),
    "polars types": lambda: pl.LazyFrame(RECORDS).cast({"ID": pl.Categorical, "total": pl.Decimal(10, 2)}),
    "arrow": lambda: pa.table(COLUMNS),
    "arrow batch": lambda: pa.record_batch(COLUMNS),
    "table": lambda: Table(3, [("00123", date(2027, 1, 31), Decimal("19.9")), ("NO", date(2027, 3, 4), 3)]),
}


@pytest.mark.parametrize("make", OBJECTS.values(), ids=OBJECTS)
def test_python_objects(read, make):
    assert read(RULES, make()) == FACTS
    assert [answer["T"] for answer in courteous.parse(RULES).prepare("t(?, ?, ?T)")({"t": make()})] == [
        3,
        Decimal("19.9"),
    ]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames(read, frame):
    assert read(RULES, frame({key: [] for key in COLUMNS})) == []
    assert read("input t(a, b, c).", frame({"a": [True], "b": [["x", "y"]], "c": [1e-7]})) == [
        "t(true, [x, y], 0.0000001)."
    ]
    for total in (None, float("nan"), float("inf")):
        with pytest.raises(InputError, match="<table t>:2: error: column total"):
            read(RULES, frame({**COLUMNS, "total": [1.0, total]}))
    with pytest.raises(InputError, match="time of day"):
        read(RULES, frame({**COLUMNS, "day": [datetime(2027, 1, 1), datetime(2027, 1, 1, 9)]}))


def test_equal_cells_of_different_types_stay_apart(read):
    assert read("input t(n, x).", [(1, 1), (2, True), (3, "1")]) == ["t(1, 1).", "t(2, true).", "t(3, '1')."]


def test_parquet(read):
    table = pa.table({**COLUMNS, "unread": [b"\xff", None]})
    parquet.write_table(table, "t.parquet")
    Path("parts").mkdir()
    for number in range(2):
        parquet.write_table(table[number : number + 1], f"parts/{number}.parquet")
    assert read(RULES, Path("t.parquet")) == read(RULES, Path("parts")) == FACTS
    with pytest.raises(InputError, match="cannot read this as Parquet"):
        read(RULES, "id,day,total\n", "t.parquet")


FIRST, SECOND = '{"id": "00123", "day": "2027-01-31", "total": 19.90}', '{"total": 3, "id": "NO", "day": "2027-03-04"}'


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("t.json", f"[{FIRST},\n{SECOND}]"),
        ("t.json", f'{{"count": 2, "items": [{FIRST}, {SECOND}]}}'),
        ("t.json", '[["00123", "2027-01-31", 19.9], ["NO", "2027-03-04", 3]]'),
        ("t.json", f"{FIRST}\n{SECOND}"),
        ("t.jsonl", f"\ufeff{FIRST}\r\n\r\n{SECOND}\r\n"),
    ],
)
def test_json(read, file, content):
    assert read(RULES, content, file) == read("p <- t(?, ?, ?).", content, file) == FACTS


def test_json_numbers_are_exact(read):
    assert read("input t(x).", '[12345678901234567.89, "12"]', "t.json") == ["t('12').", "t(12345678901234567.89)."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"[{FIRST},\n {SECOND.replace(': 3', ': null')}]", "t.json:2:2: error: column total of t: the cell is empty"),
        (f"[{FIRST},\n]", "t.json:2:1: error: this is not JSON"),
        (f"[{FIRST}]]", "this is not JSON"),
        ('[{"id": 1, "id": 2}]', "the key id twice"),
        (f"[{FIRST}, 3]", "does not name its cells"),
        ("null", "t.json"),
        ("", "empty"),
    ],
)
def test_bad_json(read, content, message):
    with pytest.raises(InputError, match=message):
        read(RULES, content, "t.json")


def test_an_empty_json_lines_file(read):
    with pytest.warns(courteous.RuleWarning, match="this file is empty"):
        assert read(RULES, "", "t.jsonl") == []


def test_deep_json(read):
    with pytest.raises(LimitError):
        read(RULES, "[" * 100_000, "t.json")


def workbook(file, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return Path(file)


SHEET = [["Orders"], [], [None, "Id", "Day", "Total"], *([None, *row] for row in ROWS)]


def test_workbooks(read):
    assert read(RULES, workbook("a.xlsx", Sheet1=SHEET)) == read("p <- t(?, ?, ?).", Path("a.xlsx")) == FACTS
    assert read(RULES, workbook("a.xlsx", Notes=[["hello"]], Data=SHEET)) == FACTS
    assert read("p <- t(?, ?, ?).", Path("a.xlsx")) == FACTS
    assert read("input t(x).", workbook("a.xlsx", a=[["x"], [0.1 + 0.2], [1001]])) == ["t(0.3).", "t(1001)."]
    with pytest.raises(InputError, match="several sheets"):
        read(RULES, workbook("a.xlsx", January=SHEET, February=SHEET))


@pytest.mark.parametrize(("cell", "shown"), [("#DIV/0!", "#DIV/0!"), ("=1+1", "#UNCALCULATED!")])
def test_a_cell_without_a_result_is_not_an_empty_one(read, cell, shown):
    with pytest.raises(InputError, match=f"a.xlsx:3: error: column x of t: `{shown}`"):
        read("input t(x: number).", workbook("a.xlsx", a=[["x"], [1], [cell]]))


def test_a_workbook_with_a_far_cell_is_refused(read):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save("a.xlsx")
    with pytest.raises(LimitError):
        read("input t(x).", Path("a.xlsx"))


def test_one_file_may_hold_several_tables(tmp_path):
    rules = courteous.parse("p(?X) <- a(?X) and naf b(?X).")
    (tmp_path / "all.json").write_text('{"a": [{"x": 1}, {"x": 2}], "b": [[1]]}')
    assert rules.run(tmp_path / "all.json")["p"] == [(2,)]
    assert rules.run(workbook(tmp_path / "all.xlsx", a=[["x"], [1], [2]], b=[["x"], [1]]))["p"] == [(2,)]


def test_sheets_names_are_matched_as_files_names_are(tmp_path):
    rules = courteous.parse("p(?X) <- vatRate(?X).")
    assert rules.run(workbook(tmp_path / "all.xlsx", **{"VAT rate": [["x"], [1]], "Sheet2": []}))["p"] == [(1,)]


def merged(cells, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active.merge_cells(cells)
    book.save("a.xlsx")
    return Path("a.xlsx")


def test_a_merged_cell_holds_for_each_of_its_rows(read):
    sheet = merged("A2:A3", ["land", "x"], ["DE", 1], [None, 2], [None, 9])
    assert read("input t(land, x).", sheet) == ["t(DE, 1).", "t(DE, 2).", "t(blank, 9)."]


def test_a_merged_amount_is_not_summed_twice(read):
    sheet = merged("B2:B3", ["line", "fee"], [1, 4.9], [2, None])
    assert read("input t(line, fee: number).", sheet) == ["t(1, 4.9).", "t(2, 4.9)."]
    with pytest.raises(InputError, match=r"a.xlsx:2: error: this number is merged"):
        read("input t(line, fee). p(sum(?F for t(?, ?F))).", sheet)


def test_a_formula_saved_as_zero_by_a_program(read):
    def sheet(*result):
        with xlsxwriter.Workbook("a.xlsx") as book:
            page = book.add_worksheet()
            page.write(0, 0, "x")
            page.write_formula(1, 0, "=1-1")
            page.write_formula(2, 0, "=2*3", None, *result)
        return Path("a.xlsx")

    assert read("input t(x: number).", sheet(6)) == ["t(0).", "t(6)."]
    with pytest.raises(InputError, match=r"a.xlsx:2: .*#UNCALCULATED!"):
        read("input t(x: number).", sheet())


def test_a_number_that_a_workbook_holds_as_text(read):
    with pytest.raises(InputError, match=r"could be 1.2 or 1200"):
        read("input t(x: number).", workbook("a.xlsx", a=[["x"], ["1.200"], [3]]))
