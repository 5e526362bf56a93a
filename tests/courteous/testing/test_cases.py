from pathlib import Path
from xml.etree import ElementTree

import pytest

import courteous
from courteous.testing import run_cases

SAMPLES = Path(__file__).parents[3] / "samples"
RULES = """\
input order(id, tier, total: number).
<standard> discount(?O, 0) <- order(?O, ?, ?).
<gold> discount(?O, 10) <- order(?O, gold, ?).
<big> discount(?O, 8) <- order(?O, ?, ?T) and ?T >= 100.
mutex discount(?O, ?A) and discount(?O, ?B).
priority gold > standard.
overrides(big, standard).
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def with_cases(cases, rules=RULES, **options):
        Path("shop.clp").write_text(rules, "utf-8")
        Path("shop.cases").write_bytes(cases if isinstance(cases, bytes) else cases.encode())
        return run_cases("shop.cases", **options)

    return with_cases


def gaps(report):
    return [(gap.kind, gap.text, gap.place.line) for gap in report.coverage.gaps]


def test_the_samples_pass_and_every_rule_wins(engine):
    report = run_cases(SAMPLES, engine=engine)
    assert report.passed, str(report)
    assert {gap.kind for gap in report.coverage.gaps} <= {"never used"}


def test_the_samples_pass_in_sql():
    assert run_cases(SAMPLES / "invoicing", SAMPLES / "access", engine="duckdb").passed


def test_every_sample_has_cases():
    files = [*SAMPLES.glob("*/*.clp"), *SAMPLES.glob("*/*.gdl")]
    folders = {path.parent for path in files if courteous.load(path).compiler.survey.rules}
    assert [folder.name for folder in folders if not any(folder.glob("*.cases"))] == []


@pytest.mark.parametrize("path", [*SAMPLES.glob("*/*.kif"), *SAMPLES.glob("*/*.brml")], ids=lambda path: path.name)
def test_the_same_cases_hold_in_other_formats(path):
    assert run_cases(path).passed


@pytest.mark.parametrize(
    ("expectation", "passes"),
    [
        ("discount(o1, 10)", True),
        ("discount(o1, ?P) and ?P > 5", True),
        ("discount(o1, 0)", False),
        ("no discount(o1, 0)", True),
        ("no discount(o1, ?)", False),
        ("conflict discount(o2, 8)", True),
        ("conflict discount(o2, 0)", False),
        ("conflict discount(o1, 10)", False),
        ("undefined odd", True),
        ("undefined discount(o2, 8)", False),
        ("odd", False),
        ("no odd", False),
    ],
)
def test_expectations(run, expectation, passes):
    cases = f'case "a". order(o1, gold, 5). order(o2, gold, 500). expect {expectation}.'
    assert run(cases, RULES + "odd <- naf odd.").passed == passes


def test_a_failure_prints_its_explanation(run):
    assert str(run('case "small".\norder(o1, basic, 99).\nexpect discount(o1, 8).')).startswith(
        "FAILED small\n"
        "  shop.cases:3: expected discount(o1, 8), but it does not follow\n"
        "  discount(o1, 8) is not concluded\n"
        "  ├─ <big> does not give it, with ?O = o1, ?T = 99  [shop.clp:4]\n"
        "  │  ├─ order(o1, basic, 99) is a fact  [shop.cases:2]\n"
        "  │  └─ ?T >= 100 fails: 99 >= 100 is false\n"
    )


def test_cases_share_only_what_comes_before_the_first(run):
    Path("more.csv").write_text("id,tier,total\no3,gold,1\n")
    report = run("""
        order(o0, gold, 1).
        orders(count(?O for order(?O, ?, ?))) <- order(o0, ?, ?).
        case "own facts". order(o1, gold, 1). order(o2, gold, 1). expect orders(3).
        case "a table". facts order = "more.csv". expect orders(2) and discount(o3, 10).
        case "neither". expect orders(1).
    """)
    assert report.passed, str(report)
    assert len(report.coverage.rules) == 3


def test_a_file_may_name_its_rules(run):
    Path("other.clp").write_text("p <- q.")
    assert run('rules "other.clp". case "a". q. expect p.').passed


def test_cases_are_picked_by_name(run):
    cases = 'case "Gold". order(o1, gold, 1). expect discount(o1, 10). case "wrong". expect discount(o1, 1).'
    assert [outcome.case.name for outcome in run(cases, only="gold").outcomes] == ["Gold"]
    with pytest.raises(courteous.InputError, match="no case's name contains 'silver'"):
        run(cases, only="silver")


def test_a_failed_computation_fails_only_its_case(run):
    report = run('case "zero". n(0). expect p(?).\ncase "two". n(2). expect p(0.5).', "p(1 / ?N) <- n(?N).")
    assert [outcome.passed for outcome in report.outcomes] == [False, True]
    assert "shop.cases:1: the rules stopped on this case" in str(report)
    assert "division by zero" in str(report)


def test_coverage(run, engine):
    report = run('case "a". order(o1, gold, 5). expect discount(o1, 10).', engine=engine)
    assert gaps(report) == [
        ("never fired", "<big> discount(?O, 8)", 4),
        ("never won", "<standard> discount(?O, 0)", 2),
        ("never used", "big > standard", 7),
    ]
    assert "Coverage: 2 of 3 rules fired, 1 won; 1 of 2 priorities used." in str(report)


def test_a_derived_priority_counts_as_used_when_it_decides(run):
    rules = "<a> p <- x.\n<b> neg p <- y.\noverrides(a, b) <- z."
    assert ("never used", "overrides(a, b)", 3) in gaps(run('case "a". x. z. expect p.', rules))
    assert gaps(run('case "a". x. y. z. expect p. case "b". y. expect neg p.', rules)) == []


def test_facts_stand_in_for_sensors(run):
    rules = (
        "sensor stock(item, level) given item. effector ship(item). ship(?I) <- want(?I) and stock(?I, ?L) and ?L > 0."
    )
    assert run('want(pen). case "some". stock(pen, 2). expect ship(pen). case "none". expect no ship(?).', rules).passed


def test_junit(run):
    report = run(
        'case "<ok> & \\"fine\\"". n(2). expect p(0.5).\ncase "]]>". n(4). expect p(1).\ncase "c". n(0). expect p(1).',
        "p(1 / ?N) <- n(?N).",
    )
    root = ElementTree.fromstring(report.to_junit())
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [(case.get("name"), case.get("line"), [each.tag for each in case]) for case in root.iter("testcase")] == [
        ('<ok> & "fine"', "1", []),
        ("]]>", "2", ["failure"]),
        ("c", "3", ["error"]),
    ]
    assert "it gives p(0.25) instead" in root.find(".//failure").text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(run, encoding):
    cases = "case \"Müller\".\r\norder('Müller', gold, 1).\r\nEXPECT discount('Müller', 10).".encode(encoding)
    assert [(outcome.case.name, outcome.passed) for outcome in run(cases).outcomes] == [("Müller", True)]


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ("", "this file has no case"),
        ('case "a".', "shop.cases:1:1: error: this case expects nothing"),
        ("expect discount(o1, 0).", "this expectation is in no case"),
        ("case a. expect p.", "in double quotes"),
        ('case "a". expect no discont(o1, 0).', "did you mean discount?"),
        ('case "a". order(o1, gold). expect no discount(o1, 0).', "they have order/3"),
        ('case "a". expects discount(o1, 0).', "did you mean expect?"),
        ('case "a". expect not discount(o1, 0).', "`not` could mean two things"),
        ('case "a". expect conflict discount(o1, ?P).', "without variables"),
        ('case "a". discount(o1, 0) <- order(o1, ?, ?). expect discount(o1, 0).', "only facts and expectations"),
        ('case "a". rules "shop.clp". expect discount(o1, 0).', "`rules` goes before the first case"),
        ('case "a". facts "gone.csv". expect discount(o1, 0).', "gone.csv: error: cannot read"),
        ('case "a". expect discount(o1, 0). case "a". expect discount(o1, 0).', "two cases have this name"),
    ],
)
def test_mistakes_are_named(run, cases, message):
    with pytest.raises(courteous.InputError) as error:
        run(cases)
    assert message in str(error.value)
