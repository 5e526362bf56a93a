"""Whatever goes wrong in an engine ends in a message, leaves nothing behind, and spoils no later call."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

import courteous

ENDLESS = "n(0). n(?X + 1) <- n(?X)."
SMALL = courteous.parse("a. b <- a.")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def busy_child(process):
    with suppress(psutil.NoSuchProcess):  # a launcher that has done its work
        children = process.children(recursive=True)
        before = {child: sum(child.cpu_times()[:2]) for child in children}
        time.sleep(0.3)
        return next((child for child in children if sum(child.cpu_times()[:2]) > max(before[child], 0.6)), None)


def test_time_limit(engine):
    with pytest.raises(courteous.LimitError, match=r"time limit of 0\.5 s"):
        courteous.parse(ENDLESS).run(engine=engine, timeout=0.5)
    assert "b" in SMALL.run(engine=engine)


def test_memory_limit(engine, cli):
    numbers = " ".join(f"n({n})." for n in range(300))
    rules = f"{numbers} all(?A, ?B, ?C, ?D) <- n(?A) and n(?B) and n(?C) and n(?D)."
    done = cli("run", "big.clp", "--engine", engine, "--max-memory", "120M", files={"big.clp": rules})
    assert (done.returncode, done.stdout) == (3, "")
    assert "memory limit of 120 MB" in done.stderr


@pytest.mark.parametrize("rules", ["n(z). n(s(?X)) <- n(?X).", "n(2). n(?X * ?X) <- n(?X)."])
def test_values_that_grow_for_ever(engine, rules):
    with pytest.raises((courteous.LimitError, courteous.UnsupportedError)):
        courteous.parse(rules).run(engine=engine, timeout=1)


def test_calls_from_several_threads(engine):
    rules = courteous.parse("twice(2 * ?X) <- n(?X).")
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda n: rules.run({"n": [(n,)]}, engine=engine)["twice"], range(9))
    assert list(results) == [[(2 * n,)] for n in range(9)]


def test_a_crash_is_reported(engine):
    if engine == "python":
        pytest.skip("it has no process of its own")
    threading.Thread(target=lambda: wait_until(lambda: busy_child(psutil.Process())).kill()).start()
    with pytest.raises(courteous.EngineError, match=r"crashed|failed"):
        courteous.parse(ENDLESS).run(engine=engine, timeout=90)
    assert "b" in SMALL.run(engine=engine)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_command_leaves_nothing(engine, stop, tmp_path):
    (tmp_path / "endless.clp").write_text(ENDLESS)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "courteous", "run", "endless.clp", "--engine", engine]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True) as running:
        process = psutil.Process(running.pid)
        wait_until(lambda: sum(process.cpu_times()[:2]) > 1.5 if engine == "python" else busy_child(process))
        children = process.children(recursive=True)
        running.send_signal(stop)
        complaint = running.communicate(timeout=30)[1]
    if stop == signal.SIGINT:
        assert (running.returncode, complaint) == (130, "interrupted\n")
    wait_until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
    assert not list(scratch.iterdir())


def test_compiling_is_under_the_time_limit_too():
    body = " and ".join(f"e(?X{n}, ?X{n + 1})" for n in range(20_000))
    with pytest.raises(courteous.LimitError, match="time limit"):
        courteous.parse(f"e(1, 1). p <- {body}.").compile("olp", timeout=0.2)
