import os
import pty
import subprocess
import sys

import pytest

RULES = """
shopper(ann). shopper(bob). late(bob).
<usual> ships(?C) <- shopper(?C).
<hold> neg ships(?C) <- late(?C).
overrides(hold, usual).
wins(a) <- naf wins(a).
"""
FILES = {"r.clp": RULES}


def test_run(cli):
    done = cli("run", "r.clp", files=FILES)
    assert (done.returncode, done.stdout, done.stderr) == (0, "neg ships(bob).\nships(ann).\nundefined wins(a).\n", "")
    assert cli("run", "r.clp", "--show", "ships").stdout == "neg ships(bob).\nships(ann).\n"
    assert "shopper(ann).\n" in cli("run", "r.clp", "--all").stdout


@pytest.mark.parametrize(
    ("query", "printed"),
    [("ships(?C)", "?C = ann\n"), ("ships(ann)", "yes\n"), ("ships(bob)", "no\n"), ("wins(a)", "undefined\n")],
)
def test_query(cli, query, printed):
    assert cli("query", "r.clp", "-q", query, files=FILES).stdout == printed


def test_a_conflict_is_never_silent(cli):
    done = cli("run", "r.clp", files={"r.clp": "p(a). neg p(a). q <- naf p(a)."})
    assert (done.returncode, done.stdout) == (0, "q.\n")
    assert "p(a) against neg p(a)" in done.stderr


def test_an_error_shows_its_place(cli):
    done = cli("run", "r.clp", files={"r.clp": "q(a).\np(?Order) <- q(?Ordr).\n"})
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines() == [
        "r.clp:2:3: error: nothing binds ?Order",
        "  p(?Order) <- q(?Ordr).",
        "    ^",
        "  hint: did you mean ?Ordr?",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.clp"], "cannot read this file"),
        (["run", "r.clp", "--engine", "clngo"], "did you mean clingo"),
        (["run", "r.clp", "--show", "ship"], "did you mean ships"),
        (["run", "r.clp", "--timeout", "0"], "above zero"),
        (["run", "r.clp", "--max-memory", "lots"], "not a size"),
        (["query", "r.clp", "-q", "ships("], "<query>:1:7"),
        (["compile", "r.clp", "--to", "olp", "-o", "absent/out"], "cannot write this file"),
    ],
)
def test_bad_usage(cli, arguments, message):
    done = cli(*arguments, files=FILES)
    assert done.returncode == 2
    assert message in done.stderr


def test_check_shows_the_cycle(cli):
    done = cli("check", "r.clp", files={"r.clp": "a <- naf b. b <- c. c <- a."})
    assert done.returncode == 0
    assert "not stratified" in done.stdout
    assert "a/0 -> b/0 -> c/0 -> a/0" in done.stdout


def test_a_missing_engine(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("XSB", raising=False)
    done = cli("run", "r.clp", "--engine", "swi", files=FILES)
    assert done.returncode == 3
    assert "swi-prolog-nox" in done.stderr
    assert any(line.split()[:2] == ["swi", "missing"] for line in cli("engines").stdout.splitlines())


def test_a_third_party_back_end_joins_compare(cli, tmp_path, monkeypatch):
    (tmp_path / "blank-1.dist-info").mkdir()
    files = {
        "blank-1.dist-info/METADATA": "Name: blank\nVersion: 1\n",
        "blank-1.dist-info/entry_points.txt": "[courteous.backends]\nblank = blank:BACKEND\n",
        "blank.py": "from courteous.backends.protocol import *\n"
        "class Blank(Backend):\n"
        "    name = 'blank'\n"
        "    def status(self): return Status(True, 'says nothing')\n"
        "    def emit(self, program): return ''\n"
        "    def run(self, program, limits): return Model({}, {})\n"
        "BACKEND = Blank()\n",
    }
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    done = cli("compare", "r.clp", files=FILES | files)
    assert done.returncode == 1
    assert any(
        line.startswith("ships(ann): true on clingo") and "false on blank" in line for line in done.stdout.splitlines()
    )


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "r.clp").write_text("n(0). n(?X + 1) <- n(?X) and ?X < 50000.")
    done = subprocess.run(
        f'"{sys.executable}" -m courteous run r.clp | head -1', shell=True, cwd=tmp_path, capture_output=True
    )
    assert (done.stdout, done.stderr) == (b"n(0).\n", b"")


def test_progress_shows_on_a_terminal_only(cli, tmp_path):
    arguments = ["run", "r.clp", "--timeout", "2.5"]
    assert "running on" not in cli(*arguments, files={"r.clp": "n(0). n(?X + 1) <- n(?X)."}).stderr
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-m", "courteous", *arguments], cwd=tmp_path, stderr=theirs)
    assert b"running on python..." in os.read(ours, 4096)


def test_shell_completion(monkeypatch):
    environment = {
        **os.environ,
        "_COURTEOUS_COMPLETE": "bash_complete",
        "COMP_WORDS": "courteous run --engine cl",
        "COMP_CWORD": "3",
    }
    done = subprocess.run([sys.executable, "-m", "courteous"], env=environment, capture_output=True, text=True)
    assert done.stdout == "plain,clingo\n"


@pytest.mark.parametrize("command", ["compile --to python", "convert --to kif", "graph --format dot", "explain -q a"])
def test_no_output_replaces_an_input(cli, tmp_path, command):
    done = cli(*command.split(), "rules.clp", "-o", "./rules.clp", files={"rules.clp": "a."})
    assert (done.returncode, (tmp_path / "rules.clp").read_text()) == (2, "a.")
    assert "one of the inputs" in done.stderr
