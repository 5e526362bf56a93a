"""Emitted programs run without this package, by the command that their header gives."""

import runpy
import shutil
import subprocess
import sys
from decimal import Decimal

import pytest

import courteous
from tests.conftest import require

WIDE = """
v(1). v(-7). v(2.5). v(-2.345). v(1/3). v(3000000000).
t('Ann Lee'). t("é€\\"x\\n"). t(dynamic). t('+'). t(f(a, [1, 2], 'G'(x), [])). t(0987-01-31). t(Zoë). t('').
<keep> s(?X) <- t(?X).
<drop> neg s(?X) <- t(?X) and ?X = '+'.
overrides(drop, keep).
a(?X, ?X / 4, round(?X, 2)) <- v(?X).
total(?S) <- ?S = sum(?X for v(?X)).
p <- naf q.
q <- naf p.
"""
SMALL = """
e(1, 2). e(2, 3). e(4, 4). e(5, 6). e(6, 5).
<wins> w(?X) <- e(?X, ?Y) and naf w(?Y).
far(?X + 10) <- e(?X, ?) and ?X < 2.
"""
WITHOUT_US = "import sys, runpy; sys.modules['courteous'] = None; runpy.run_path('emitted.py', run_name='__main__')"


def output(tmp_path, name, text, *command):
    (tmp_path / name).write_text(text, "utf-8")
    environment = {"PATH": "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin", "LANG": "C.UTF-8"}
    return subprocess.run(command, cwd=tmp_path, env=environment, input="", capture_output=True, encoding="utf-8")


def run_emitted(tmp_path, target, text):
    if target in ("python", "clingo"):
        return output(tmp_path, "emitted.py", text, sys.executable, "-c", WITHOUT_US)
    require(swipl := shutil.which("swipl"), "SWI-Prolog is missing")
    if target == "swi":
        return output(
            tmp_path, "emitted.pl", text, swipl, "--on-error=status", "-g", "main", "-t", "halt", "emitted.pl"
        )
    goal = "use_module(library(dialect/xsb/source)), load_files('emitted.P', []), main"
    return output(tmp_path, "emitted.P", text, swipl, "--on-error=status", "-g", goal, "-t", "halt")


@pytest.mark.parametrize("target", ["python", "clingo", "swi", "xsb"])
def test_it_prints_what_run_prints(tmp_path, target):
    rules = courteous.parse(WIDE, name="wide.clp")
    text = rules.compile(target)
    assert "wide.clp:4 <keep>" in text
    done = run_emitted(tmp_path, target, text)
    assert (done.stdout, done.stderr) == (str(rules.run()), "")


@pytest.mark.parametrize("target", ["python", "clingo", "swi", "xsb"])
def test_a_failed_computation_stops_it(tmp_path, target):
    rules = courteous.parse("q(0).\nu(1 / ?Q) <- q(?Q).", name="zero.clp")
    done = run_emitted(tmp_path, target, rules.compile(target))
    assert done.returncode != 0
    assert "zero.clp:2" in done.stderr


@pytest.mark.parametrize("target", ["python", "clingo"])
def test_it_can_look_up_builtins_by_name(tmp_path, target):
    rules = courteous.parse("f('+'). r(applyFunction(?F, [1, 2.5])) <- f(?F).")
    assert run_emitted(tmp_path, target, rules.compile(target)).stdout == "r(3.5).\n"


def last_answer(tmp_path, text, *options):
    lines = output(
        tmp_path, "emitted.lp", text, sys.executable, "-m", "clingo", *options, "emitted.lp"
    ).stdout.splitlines()
    answers = [lines[number + 1] for number, line in enumerate(lines) if line.startswith("Answer")]
    return set(answers[-1].split()) if answers else None


@pytest.mark.parametrize("options", [[], ["--heuristic=Domain"]])
def test_small_integers_give_plain_asp(tmp_path, options):
    found = last_answer(tmp_path, courteous.parse(SMALL).compile("clingo"), *options)
    assert found == {"w(2)", "far(11)", "undefined(w(4))", "undefined(w(5))", "undefined(w(6))"}


def test_plain_asp_for_later_facts_gives_no_answer_for_numbers_that_it_cannot_hold(tmp_path):
    text = courteous.parse("big(?O) <- order(?O, ?T) and ?T * 2 >= 1000.").compile("clingo")
    assert last_answer(tmp_path, text + "order(a, 500). order(b, 499).") == {"big(a)"}
    assert last_answer(tmp_path, text + "order(a, 2000000000).") is None
    assert last_answer(tmp_path, text + 'order(a, "1").') is None


def test_prolog_refuses_by_name_what_it_does_not_define():
    with pytest.raises(courteous.UnsupportedError, match="setofall"):
        courteous.parse("a(1). s(?S) <- ?S = setofall(?X for a(?X)).").compile("swi")


def test_a_service_can_vendor_the_python_module(tmp_path):
    rules = courteous.parse(
        "input order(id, total: number). <a> off(?O, ?T * 0.1) <- order(?O, ?T). <b> off(?O, 0) <- late(?O)."
        "mutex off(?O, ?A) and off(?O, ?B)."
    )
    (tmp_path / "pricing.py").write_text(rules.compile("python", report=print))
    run = runpy.run_path(str(tmp_path / "pricing.py"))["run"]
    result = run({"order": [("o1", 19.99), ("o2", 5)], "late": [("o2",)]})
    assert result.true["off"] == {("o1", Decimal("1.999"))}
    assert len(result.conflicts) == 2
    for facts in (
        {"order": [("o1", "19.99")]},
        {"order": [], "lat": [("o2",)]},
        {"order": [], "lat": []},
        {"late": []},
    ):
        with pytest.raises(ValueError, match=r"19\.99|lat|order"):
            run(facts)


def test_a_vendored_module_checks_its_rows(tmp_path):
    rules = """input line(id, total). input spare(id). mutex five(?I) and any(?I).
        five(?I) <- line(?I, 5). any(?I) <- line(?I, ?). all(sum(?T for line(?, ?T)))."""
    (tmp_path / "vendored.py").write_text(courteous.parse(rules).compile("python"))
    run = runpy.run_path(tmp_path / "vendored.py")["run"]
    found = run({"line": [{"total": 5, "id": "a"}], "spare": []})
    assert (found.true["all"], found.conflicts) == ({(5,)}, {("five", ("a",)), ("any", ("a",))})
    for rows, message in ([("a", "5")], "wrong type"), ([("a", 1), ("a", 1)], "identical"), (["ab"], "a tuple"):
        with pytest.raises(ValueError, match=message):
            run({"line": rows})


def test_the_ordinary_program_declares_a_renamed_input():
    rules = courteous.parse("input late(id: symbol). <x> neg late(o1). priority x > emptyLabel. fee(?O) <- late(?O).")
    ordinary = courteous.parse(rules.compile("olp", optimize=False))
    assert ordinary.run({"late_supplied": ["o1", "o2"]}, report=print)["fee"] == [("o2",)]
    with pytest.raises(courteous.InputError, match="late_supplied is not supplied"):
        ordinary.run(report=print)
