from pathlib import Path

import pytest

import courteous
from courteous import InputError, RuleWarning

pytestmark = [pytest.mark.usefixtures("size"), pytest.mark.filterwarnings("error::courteous.RuleWarning")]


@pytest.mark.parametrize("cell", ["Gold", "gold.", "\uff47old"])
def test_a_near_miss_of_the_rules_text(read, cell):
    with pytest.warns(RuleWarning, match=f"t.csv:3: .*{cell}'? does not match the rules' gold"):
        read("input t(who, tier). p(?C) <- t(?C, gold).", f"who,tier\nann,gold\nbob,{cell}\n")


def test_columns_in_the_wrong_order(read):
    with pytest.raises(InputError, match=r"(?s)t.csv:2: error: column who of t holds ann, and no number.*by position"):
        read("p(?C) <- t(?C, ?N) and ?N > 3.", "years,who\n5,ann\n")
    with pytest.raises(InputError, match=r"column years of t holds no text, .* gold, which is in column tier"):
        read("p(?N) <- t(gold, ?N).", '[{"years": 5, "tier": "gold"}]', "t.json")


def test_day_numbers_where_the_rules_need_dates(read):
    with pytest.raises(InputError, match="holds 46401, and no date"):
        read("p(?C) <- t(?C, ?D) and ?D > 2027-01-01.", "who,day\nann,46401\n")


def test_a_bad_cell_is_located_without_a_declaration(read):
    content = "who,years\nann,5\nbob,unknown\n"
    with pytest.warns(RuleWarning, match="t.csv:3: .*unknown is not a number"):
        read("p(?C) <- t(?C, ?N) and ?N > 3.", content)
    assert len(read("p(?C) <- t(?C, ?N) and ?N != unknown and ?N > 3.", content)) == 2


@pytest.fixture
def joined(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(ids, blocked, column="id"):
        Path("order.csv").write_text("\n".join(["id", *ids]))
        rules = f"input order({column}). input blocked({column}). ships(?O) <- order(?O) and naf blocked(?O)."
        return courteous.parse(rules).run(["order.csv", {"blocked": blocked}], engine="python")["ships"]

    return run


def test_a_join_of_numbers_with_text(joined):
    with pytest.raises(InputError, match=r"(?s)'4711' does not match 4711.*order.csv:2.*declare the same type"):
        joined(["4711", "4712"], ["4711"])
    assert joined(["4711", "4712"], ["4711"], "id: symbol") == [("4712",)]


def test_a_join_that_lost_its_leading_zeros(joined):
    with pytest.raises(InputError, match="4711 does not match '004711'"):
        joined(["004711"], [4711])


def test_a_join_that_differs_in_case(joined):
    with pytest.warns(RuleWarning, match="A1 does not match a1"):
        joined(["a1", "b2"], ["A1"])
    assert joined(["a1", "A1"], ["A1"]) == [("a1",)]
