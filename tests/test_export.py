import csv
import io
from datetime import date
from decimal import Decimal

import pytest
from pyarrow import parquet

import courteous
from courteous import export, results
from courteous.backends.arrow import to_arrow

RULES = """
price(?Item, ?Amount) <- listed(?Item, ?Amount).
listed(pen, 12345678901234567.89). listed('a "b"', 0.0000001).
<a> neg ships(o1). <b> odd(1/3, "s", 2027-01-31, [1, f(x)], {2}).
<x> open. <y> neg open.
wins <- naf wins.
"""
TEXTS = ["00123", "=1+1", "+49 30", "-x", "@a", "1E5", "1/2", "MAR1", "true", "12", "2027-01-31", "'7", "(3)", "$5"]
HARMLESS = ["o1", "e1", "12 Main St", "a,b", 'say "hi"', "Zoë", "a\nb", "100% wool", "%s"]


@pytest.fixture(scope="module")
def conclusions():
    return courteous.parse(RULES).run(engine="python")


def test_json(conclusions):
    document = export.loads(conclusions.to_json())
    assert document == export.loads(export.dumps(document))
    assert document["conclusions"] == {
        "neg ships": [{"arg1": "o1"}],
        "odd": [
            {
                "arg1": {"numerator": 1, "denominator": 3},
                "arg2": "s",
                "arg3": "2027-01-31",
                "arg4": [1, {"functor": "f", "args": ["x"]}],
                "arg5": {"set": [2]},
            }
        ],
        "price": [
            {"Item": 'a "b"', "Amount": Decimal("1e-7")},
            {"Item": "pen", "Amount": Decimal("12345678901234567.89")},
        ],
    }
    assert document["undefined"] == {"wins": [{}]}
    assert document["conflicts"] == [{"literals": ["open", "neg open"], "mutex": None}]


def test_answers():
    rules = courteous.parse("p(1). p(2) <- naf p(2).")
    answers = rules.query("p(?X)", engine="python")
    expected = {"answers": [{"X": 1}], "undefined": [{"X": 2}], "conflicts": []}
    assert export.loads(answers.to_json()) == export.answers_json(answers) == expected
    assert answers.to_csv() == "answer,X\nyes,1\nundefined,2\n"
    assert rules.query("p(3)").to_csv() == "answer\nno\n"
    assert rules.query("p(?X) and ?X > 5").to_csv() == "X\n"


def test_several_predicates_share_a_csv():
    found = courteous.parse("q(a, 1). p(?K, ?N) <- q(?K, ?N). neg r(?N) <- q(?, ?N). w <- naf w.").run(engine="python")
    assert found.to_csv() == "predicate,K,N\np,a,1\nneg r,,1\nundefined w,,\n"


def test_text_stays_text_in_a_spreadsheet_and_reads_back(tmp_path):
    rules = courteous.parse("input t(x).")
    found = rules.run({"t": TEXTS + HARMLESS}, all=True, engine="python")
    cells = {row[0] for row in csv.reader(io.StringIO(found.to_csv()))}
    assert cells == {"x", *HARMLESS, *("'" + text for text in TEXTS)}
    (tmp_path / "t.csv").write_text(found.to_csv(), "utf-8")
    assert str(rules.run(tmp_path / "t.csv", all=True, engine="python")) == str(found)


@pytest.mark.parametrize("texts", [TEXTS + HARMLESS, ["b", "a", "c"], ["a", 1]])
def test_arrow_writes_what_python_does(texts, monkeypatch):
    rows = [(text, Decimal(n - 2) / 4, n % 3, date(2027, 1, n + 1), "s") for n, text in enumerate(texts)]
    found = courteous.parse("input t(a, b, c, d, e: string). <l> u(1).").run({"t": rows}, all=True, engine="python")
    expected = str(found), found.to_json(), found.to_csv()
    monkeypatch.setattr(results, "_FEW_ROWS", 0)
    found.tables = {predicate: to_arrow(table) for predicate, table in found.tables.items()}
    assert (str(found), found.to_json(), found.to_csv()) == expected


def test_records_and_arrow(conclusions):
    assert conclusions.to_arrow("price").to_pylist() == conclusions.records("price")
    assert conclusions.records("price")[1] == {"Item": "pen", "Amount": Decimal("12345678901234567.89")}
    assert conclusions.to_arrow("odd")["arg1"].to_pylist() == ["1/3"]
    assert conclusions.to_arrow("ships").to_pydict() == {"arg1": []}


def test_a_json_document_cannot_name_a_file():
    with pytest.raises(courteous.InputError, match="array of rows"):
        export.facts_from_json({"t": "secret.csv"})
    facts = export.facts_from_json(export.loads('{"t": [[0.1, "2027-01-31"]]}'))
    rules = courteous.parse("input t(a, b).")
    expected = [{"A": Decimal("0.1"), "B": date(2027, 1, 31)}]
    assert rules.query("t(?A, ?B)", facts) == rules.prepare("t(?A, ?B)")(facts) == expected


def test_the_output_files_name_picks_the_format(cli, tmp_path):
    files = {"r.clp": "q(Zoë, 1.50). p(?Who, ?N) <- q(?Who, ?N)."}
    assert cli("run", "r.clp", "-o", "p.csv", files=files).returncode == 0
    assert (tmp_path / "p.csv").read_text("utf-8") == "\ufeffWho,N\nZoë,1.5\n"
    assert cli("query", "r.clp", "-q", "p(?W, ?N)", "-o", "p.parquet").returncode == 0
    assert parquet.read_table(tmp_path / "p.parquet").to_pylist() == [{"W": "Zoë", "N": Decimal("1.5")}]
    refused = cli("run", "r.clp", "--all", "-o", "all.parquet")
    assert (refused.returncode, "holds one relation" in refused.stderr) == (2, True)


@pytest.mark.parametrize(("output", "message"), [("p.ods", "cannot write .ods"), ("q.csv", "one of the inputs")])
def test_an_output_file_that_is_refused(cli, tmp_path, output, message):
    files = {"r.clp": "p(?X) <- t(?X).", "q.csv": "x\n1\n"}
    refused = cli("run", "r.clp", "--facts", "t=q.csv", "-o", output, files=files)
    assert (refused.returncode, message in refused.stderr) == (2, True)
    assert (tmp_path / "q.csv").read_text() == "x\n1\n"
