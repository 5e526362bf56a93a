"""`explain`, `test`, `diff`, `graph` and `fmt`."""

import json
import stat

import pytest

import courteous
from courteous.diffing import diff
from courteous.situated import Effectors
from courteous.testing import run_cases

RULES = "<a> p(?X) <- n(?X).\n<b> neg p(?X) <- n(?X) and ?X > 1.\npriority b > a.\n"
FILES = {"r.clp": RULES, "n.clp": "n(1). n(2).\n"}


def test_explain_writes_the_format_that_the_file_name_asks_for(cli, tmp_path):
    done = cli("explain", "r.clp", "n.clp", "-q", "p(2)", "-o", "why.json", files=FILES)
    assert (done.returncode, json.loads((tmp_path / "why.json").read_text())["status"]) == (0, "false")
    assert cli("explain", "r.clp", "n.clp", "-q", "p(2)", "--format", "html").stdout.startswith("<!DOCTYPE html>")


def test_explain_trims(cli):
    done = cli(
        "explain", "r.clp", "n.clp", "-q", "n(?X) and naf p(?X) or p(?X)", "--answers=1", "--depth=1", files=FILES
    )
    assert done.stdout == "p(1) is concluded\n└─ <a> applies, with ?X = 1 (+)  [r.clp:1]\n\nand 1 more answer\n"


def test_test_exits_with_1_on_a_failure_or_a_gap(cli, tmp_path):
    files = {"r.clp": RULES, "r.cases": 'case "one". n(1). expect p(1). case "two". n(2). expect p(2).'}
    done = cli("test", "--junit", "out.xml", files=files)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "1 passed, 1 failed.")
    assert 'failures="1"' in (tmp_path / "out.xml").read_text("utf-8")
    assert cli("test", "r.clp", "-k", "one").returncode == 0
    assert cli("test", "-k", "one", "--full-coverage").returncode == 1
    assert cli("test", "nowhere").stderr == "nowhere: error: there is no such file or folder\n"


def test_diff_exits_with_1_on_a_change(cli):
    done = cli(
        "diff",
        "r.clp",
        "new.clp",
        "--facts=n.clp",
        "--format=json",
        files={**FILES, "new.clp": RULES.replace("1", "0")},
    )
    (group,) = json.loads(done.stdout)["groups"]
    assert (done.returncode, group["examples"]) == (1, [{"old": "p(1)", "new": "neg p(1)"}])
    assert group["now"] == {"how": "given", "rules": [{"name": "<b>", "place": "new.clp:2", "fate": "edited"}]}
    assert cli("diff", "r.clp", "r.clp", "--facts=n.clp").returncode == 0


def test_graph(cli, tmp_path):
    assert cli("graph", "r.clp", files=FILES).stdout.startswith("digraph {")
    cli("graph", "r.clp", "-o", "r.mmd")
    assert '==>|"beats"|' in (tmp_path / "r.mmd").read_text()


def test_fmt_checks_then_rewrites_in_place(cli, tmp_path):
    done = cli("fmt", "--check", ".", files=FILES)
    assert (done.returncode, done.stderr) == (1, "would reformat n.clp\n")
    assert "+n(2).\n" in cli("fmt", "--diff", "n.clp").stdout
    assert (tmp_path / "n.clp").read_text() == FILES["n.clp"]
    (tmp_path / "n.clp").chmod(0o640)
    assert cli("fmt", ".").returncode == 0
    assert (tmp_path / "n.clp").read_text() == "n(1).\nn(2).\n"
    assert stat.S_IMODE((tmp_path / "n.clp").stat().st_mode) == 0o640
    assert cli("fmt", "-", stdin="p .").stdout == "p.\n"


def test_fmt_leaves_alone_what_it_cannot_read_and_goes_on(cli, tmp_path):
    files = {"a.clp": "p(  a.", "b.kif": "(p  a)", "c.clp": "p(  a)."}
    assert cli("fmt", *files, files=files).returncode == 2
    assert [(tmp_path / name).read_text() for name in files] == ["p(  a.", "(p  a)", "p(a).\n"]


def test_effectors_fire_only_in_a_run(tmp_path, monkeypatch):
    shipped, bound = [], []
    fire = Effectors.fire
    monkeypatch.setattr(Effectors, "fire", lambda self, true: (bound.extend(self.bound), fire(self, true)))
    (tmp_path / "r.clp").write_text("effector ship(order). paid(o1). ship(?O) <- paid(?O).")
    (tmp_path / "r.cases").write_text('case "a". expect ship(o1). case "b". expect no ship(o1).')
    rules, effectors = courteous.load(tmp_path / "r.clp"), {"ship": shipped.append}
    rules.run(effectors=effectors)
    assert (shipped, len(bound)) == (["o1"], 1)
    for inspect in (
        lambda **options: rules.explain("ship(o1)", **options),
        lambda **options: run_cases(tmp_path, **options),
        lambda **options: diff(rules, rules + courteous.parse("paid(o2)."), **options),
    ):
        assert "ship(o" in str(inspect())
        with pytest.raises(TypeError, match="effectors"):
            inspect(effectors=effectors)
    assert (shipped, len(bound)) == (["o1"], 1)
