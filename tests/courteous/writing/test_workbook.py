from datetime import datetime

import openpyxl
import pytest
from click.testing import CliRunner

import courteous
from courteous.cli.run import command
from courteous.writing import workbook


def sheets(path):
    return {sheet.title: [*sheet.values] for sheet in openpyxl.load_workbook(path)}


def test_cells_keep_their_types(tmp_path):
    (tmp_path / "p.clp").write_text("p(?Id, ?Net, ?Due) <- ?Id = '00123' and ?Net = 92.55 and ?Due = 2027-01-31.")
    assert CliRunner().invoke(command, [str(tmp_path / "p.clp"), "-o", str(tmp_path / "p.xlsx")]).exit_code == 0
    assert sheets(tmp_path / "p.xlsx") == {"p": [("Id", "Net", "Due"), ("00123", 92.55, datetime(2027, 1, 31))]}


@pytest.mark.parametrize(
    "value", ["'=1+1'", "'{=A1}'", "'<r><t>a</t></r>'", "'<r>&</r>'", "12345678901234567.89", "1/3", "1899-12-31"]
)
def test_what_a_spreadsheet_would_change_is_text(tmp_path, value):
    courteous.parse(f"p({value}).").query("p(?X)").to_xlsx(tmp_path / "p.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "p.xlsx")["answers"]["A2"]
    assert (cell.value, cell.data_type) == (value.strip("'"), "s")


def test_a_sheet_for_each_relation(tmp_path):
    rules = courteous.parse("n(1). 'a/b'(?X) <- n(?X). 'A:b'(?X) <- n(?X). ok <- n(1). q <- ok. neg q <- ok.")
    rules.run().to_xlsx(tmp_path / "p.xlsx")
    found = sheets(tmp_path / "p.xlsx")
    assert found["A_b"] == found["a_b 2"] == [("X",), (1,)]
    assert (found["ok"][1], found["q"][1], found["conflicts"][1]) == (("yes",), ("no",), ("q against neg q",))


def test_nothing_is_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_MOST_ROWS", 1)
    for facts in "p(1). p(2).", f"p({'a' * 40_000}).":
        with pytest.raises(courteous.LimitError):
            courteous.parse(facts).query("p(?X)").to_xlsx(tmp_path / "p.xlsx")
    assert not (tmp_path / "p.xlsx").exists()


def test_a_folder_that_does_not_exist(tmp_path):
    with pytest.raises(courteous.InputError, match="cannot write this file"):
        courteous.parse("p(1).").query("p(?X)").to_xlsx(tmp_path / "no" / "p.xlsx")
