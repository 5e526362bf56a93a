"""Whether `auto` picks well: whole processes on `python` and on `duckdb`, and the engine that `auto` ends on.

python benchmarks/sql.py
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import workloads
from billing import billing
from workloads import Workload

COURTEOUS = [sys.executable, "-m", "courteous", "run", "--verbose"]
BOTH = ("python", "duckdb")
RACES: list[tuple[str, Callable[[], Workload], tuple[str, ...]]] = [
    ("pricing 10,000", lambda: workloads.pricing(10_000), BOTH),
    ("pricing 300,000", lambda: workloads.pricing(300_000), BOTH),
    ("billing, 2,000 lines", lambda: billing(1000), BOTH),
    ("billing, 200,000 lines", lambda: billing(100_000), BOTH),
    ("access 100,000", lambda: workloads.access(100_000), BOTH),
    ("closure 700", lambda: workloads.closure(700), BOTH),
    ("same generation 9", lambda: workloads.same_generation(9), BOTH),
    ("win/move 100,000", lambda: workloads.win_move(100_000), ("python",)),  # SQL would take 50,000 rounds
]


def measure(arguments: list[str], folder: str, answers: list[str]) -> tuple[float, str]:
    """The wall time, and the engine that answered."""
    start = time.perf_counter()
    done = subprocess.run([*COURTEOUS, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    seconds = time.perf_counter() - start
    if done.stdout.splitlines() != answers:
        sys.exit(f"{' '.join(arguments)} gave wrong answers\n{done.stderr}")
    return seconds, re.findall(r"running on (\w+)", done.stderr)[-1]


def main() -> None:
    print("| Workload | `python` | `duckdb` | `auto` | It picked | Over the faster |\n|---|--:|--:|--:|---|--:|")
    for name, make, engines in RACES:
        workload = make()
        answers = sorted(workload.answers)
        with tempfile.TemporaryDirectory() as folder:
            arguments = workload.save(Path(folder))
            times = {engine: measure([*arguments, "--engine", engine], folder, answers)[0] for engine in engines}
            seconds, picked = measure(arguments, folder, answers)
        cells = " | ".join(f"{times[engine]:.2f} s" if engine in times else "" for engine in BOTH)
        print(f"| {name} | {cells} | {seconds:.2f} s | `{picked}` | {seconds / min(times.values()):.2f} |", flush=True)


if __name__ == "__main__":
    main()
