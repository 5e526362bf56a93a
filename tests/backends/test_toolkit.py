"""The back end that the docs show is right, and is found as another package's would be."""

import runpy
from contextlib import suppress
from pathlib import Path

import pytest

import courteous
from courteous.settings import ignore
from tests.test_docs import BLOCK
from tests.test_language import CASES, FAILURES

PAGE = (Path(__file__).parents[2] / "docs/back-ends.md").read_text("utf-8")
SOURCE = next(text for _, title, text in BLOCK.findall(PAGE) if title == "naive.py")


@pytest.fixture
def naive(tmp_path):
    (tmp_path / "naive.py").write_text(SOURCE)
    return runpy.run_path(tmp_path / "naive.py")["BACKEND"]


def test_it_is_right_or_refuses(naive):
    answered = 0
    for rules in (courteous.parse(text) for text, _ in CASES.values()):
        with suppress(courteous.UnsupportedError):
            assert str(rules.run(engine=naive, report=ignore)) == str(rules.run(report=ignore))
            answered += 1
    assert answered > len(CASES) * 0.7


@pytest.mark.parametrize("rules", [rules for rules in FAILURES if "naf u" not in rules])
def test_it_reports_failed_computations(naive, rules):
    with pytest.raises(courteous.InputError, match=FAILURES[rules]):
        courteous.parse(rules).run(engine=naive)


def test_an_entry_point_joins_the_commands(cli, tmp_path):
    (tmp_path / "naive-1.0.dist-info").mkdir()
    files = {
        "naive.py": SOURCE,
        "naive-1.0.dist-info/METADATA": "Name: naive\nVersion: 1.0\n",
        "naive-1.0.dist-info/entry_points.txt": "[courteous.backends]\nnaive = naive:BACKEND\n",
        "rules.clp": "a. b <- a.",
    }
    assert "naive 1.0" in cli("engines", files=files).stdout
    compared = cli("compare", "rules.clp")
    assert compared.returncode == 0
    assert "\nnaive " in compared.stdout
    refused = cli("compile", "rules.clp", "--to", "naive")
    assert (refused.returncode, refused.stderr) == (3, "error: the engine naive runs rules, but emits no program\n")
