from pathlib import Path

import pytest

import courteous
from courteous import InputError, RuleWarning

pytestmark = [pytest.mark.usefixtures("size"), pytest.mark.filterwarnings("error::courteous.RuleWarning")]

GOLD = "input t(who, tier). p(?C) <- t(?C, gold)."


@pytest.mark.parametrize("cell", ["Gold", "gold.", "\uff47old"])
def test_a_near_miss_of_the_rules_text(read, cell):
    with pytest.raises(InputError, match=f"t.csv:3: .*{cell}'? does not match the rules' gold"):
        read(GOLD, f"who,tier\nann,gold\nbob,{cell}\n")
    assert len(read(GOLD, f"who,tier\nann,gold\nbob,{cell}\n", exact_text=True)) == 2


@pytest.mark.parametrize(
    ("rules", "cell"),
    [
        ("input t(x: symbol). p <- t(4711).", "4711"),
        ("input t(x). p <- t(4711).", "004711"),
        ("input t(x: number). p <- t('4711').", "4711"),
        ('input t(x: date). p <- t("2027-01-31").', "2027-01-31"),
    ],
)
def test_a_code_that_is_text_on_one_side_only(read, rules, cell):
    with pytest.raises(InputError, match=r"(?s)t.csv:2: .* does not match the rules'.*write text in quotes"):
        read(rules, f"x\n{cell}\n")


@pytest.mark.parametrize(
    ("written", "cell"), [("o70", "O70."), ("'a b'", "A  b"), ("70", "0070"), ("gold", "\uff47old"), ("ß", "SS")]
)
def test_a_near_miss_among_many_names(read, written, cell):
    rules, content = f"input t(x: symbol). p <- t({written}).", "x\n" + "".join(f"n{n}\n" for n in range(200))
    assert len(read(rules, content)) == 200
    with pytest.raises(InputError, match=r"t.csv:202: .* does not match the rules'"):
        read(rules, content + cell)


def test_text_that_is_no_near_miss(read):
    assert len(read(GOLD + "q(?C) <- t(?C, 'Gold').", "who,tier\nann,gold\nbob,Gold\n")) == 2
    assert len(read("input t(who). p <- t(blank).", "who\nBlank\n")) == 1
    assert len(read(GOLD, "who,tier\nann,sold\nbob,golden\n")) == 2


@pytest.mark.parametrize("cell", ["glod", "goold", "Gole"])
def test_a_slip_of_one_letter(read, cell):
    with pytest.warns(RuleWarning, match=f"t.csv:2: .*{cell} is one letter from the rules' gold"):
        read(GOLD, f"who,tier\nann,{cell}\n")


@pytest.mark.parametrize("gold", ["gold", '"gold"'])
def test_a_near_miss_in_a_call(gold):
    rules = courteous.parse(GOLD.replace("gold", gold))
    decide = rules.prepare("p(?C)")
    assert decide({"t": [("ann", "gold"), ("bob", "silver")]}) == [{"C": "ann"}]
    for rows in ([("ann", "Gold")], [{"who": "ann", "tier": "gold "}], {"who": ["ann"], "tier": ["GOLD"]}):
        with pytest.raises(InputError, match=r"column tier of t: .* does not match .?gold"):
            decide({"t": rows})
    assert not rules.prepare("p(?C)", exact_text=True)({"t": [("ann", "Gold")]})


def test_a_call_that_nearly_matches_a_prepared_table():
    rules = courteous.parse("ships(?O) <- order(?O, ?C) and naf embargoed(?C).")
    with pytest.raises(InputError, match="kp does not match KP"):
        rules.prepare("ships(?O)", facts={"embargoed": ["KP"]})({"order": [("o1", "kp")]})
    rules = courteous.parse("input embargoed(country).")
    with pytest.raises(InputError, match=r"\?C: kp does not match KP"):
        rules.prepare("naf embargoed(?C)", given=["C"], facts={"embargoed": ["KP"]})(C="kp")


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

    def run(ids, blocked, column="id", **options):
        Path("order.csv").write_text("\n".join(["id", *ids]))
        rules = f"input order({column}). input blocked({column}). ships(?O) <- order(?O) and naf blocked(?O)."
        return courteous.parse(rules).run(["order.csv", {"blocked": blocked}], engine="python", **options)["ships"]

    return run


def test_a_join_of_numbers_with_text(joined):
    with pytest.raises(InputError, match=r"(?s)'4711' does not match 4711.*order.csv:2.*declare the same type"):
        joined(["4711", "4712"], ["4711"])
    assert joined(["4711", "4712"], ["4711"], "id: symbol") == [("4712",)]


def test_a_join_that_lost_its_leading_zeros(joined):
    with pytest.raises(InputError, match="4711 does not match '004711'"):
        joined(["004711"], [4711])


def test_a_join_that_differs_in_case(joined):
    with pytest.raises(InputError, match="A1 does not match a1"):
        joined(["a1", "b2"], ["A1"])
    assert joined(["a1", "A1"], ["A1"], exact_text=True) == [("a1",)]


def test_one_slip_far_down_a_joined_column(joined):
    with pytest.raises(InputError, match=r"order.csv:5002: .* de does not match DE"):
        joined(["DE"] * 5000 + ["de"], ["DE"])


@pytest.mark.parametrize(
    ("usual", "slip"),
    [("Ord-1", "ord-1"), ("a@b.c", "a@b.c."), ("7", "07"), ("07", "7"), ("1F", "1f"), ("Oslo", "OSLO")],
)
def test_a_slip_among_ids_that_are_written_alike(joined, usual, slip):
    assert joined([usual], [usual], "id: symbol") == []
    with pytest.raises(InputError, match="does not match"):
        joined([usual, slip], [usual], "id: symbol")


@pytest.mark.parametrize(("usual", "slip"), [("Ord-1", "ord-1"), ("a b", "A  b."), ("07", "7"), ("Ærø", "ærø")])
def test_a_slip_between_two_files(joined, usual, slip):
    Path("blocked.csv").write_text(f"id\nOther\n{usual}\n")
    assert joined(["x9", usual], "blocked.csv", "id: symbol") == [("x9",)]
    with pytest.raises(InputError, match="does not match"):
        joined(["x9", slip], "blocked.csv", "id: symbol")
