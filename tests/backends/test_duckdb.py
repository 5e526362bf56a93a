import signal
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import psutil
import pytest

import courteous
from courteous.compiler.errors import LimitError

EDGES = {"e": [(number, (number * 7 + 3) % 40) for number in range(40)] + [(n, n + 1) for n in range(0, 39, 3)]}
ENDLESS = "n(0). n(?X + 1) <- n(?X)."
RECURSIONS = [
    "t(?X, ?Y) <- e(?X, ?Y). t(?X, ?Z) <- t(?X, ?Y) and e(?Y, ?Z).",
    "t(?X, ?Y) <- e(?X, ?Y). t(?X, ?Z) <- t(?X, ?Y) and t(?Y, ?Z).",
    "even(0). odd(?Y, a) <- even(?X) and e(?X, ?Y). even(?Y) <- odd(?X, ?) and e(?X, ?Y) and odd(?, a).",
    "wins(?X) <- e(?X, ?Y) and naf wins(?Y).",
    "cost(0, 0). cost(?Y, ?C + 0.25) <- cost(?X, ?C) and e(?X, ?Y) and ?C < 2.",
    "share(0, 1). share(?Y, ?S / 3) <- share(?X, ?S) and e(?X, ?Y) and ?S > 0.01.",
]


@pytest.mark.parametrize("text", RECURSIONS)
def test_recursion(text):
    rules = courteous.parse(text)
    assert str(rules.run(EDGES, engine="duckdb")) == str(rules.run(EDGES, engine="python")) != ""


def test_thousands_of_rules_for_one_predicate():
    text = "\n".join(f"p(?X, {n}) <- e(?X, ?Y) and t{n % 300}(?Y). t{n % 300}({n % 50})." for n in range(1200))
    rules = courteous.parse(text)
    assert str(rules.run(EDGES, engine="duckdb")) == str(rules.run(EDGES, engine="python"))


def test_the_time_limit():
    with pytest.raises(LimitError, match="time limit"):
        courteous.parse(ENDLESS).run(engine="duckdb", timeout=0.3)
    assert courteous.parse("n(1). p(?X) <- n(?X).").run(engine="duckdb")["p"] == [(1,)]


@pytest.mark.parametrize("reader", ["", "q(count(?A for p(?A, ?, ?))). r(?A) <- p(?A, 1, 1)."])
def test_the_memory_limit(reader):
    rules = courteous.parse(f"p(?A, ?B, ?C) <- n(?A) and n(?B) and n(?C). {reader}")
    with pytest.raises(LimitError, match="memory limit"):
        rules.run({"n": [(number,) for number in range(2000)]}, engine="duckdb", max_memory=100 << 20)


def test_ctrl_c(tmp_path):
    (tmp_path / "endless.clp").write_text(ENDLESS)
    command = [sys.executable, "-m", "courteous", "run", "endless.clp", "--engine", "duckdb"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and psutil.Process(process.pid).cpu_times().user < 2:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == "interrupted\n"
    assert process.returncode == 130


def test_a_run_loads_neither_pandas_nor_sqlglot():
    code = """
import sys, courteous
assert str(courteous.parse("n(1.5). p(?X) <- n(?X).").run(engine="duckdb"))
assert not {"pandas", "sqlglot"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_billing_policy_is_right_to_the_cent(tmp_path, cli, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    workload = import_module("billing").billing(500)
    done = cli("run", *workload.save(tmp_path), "--engine", "duckdb")
    assert done.stdout.splitlines() == sorted(workload.answers)
