"""Whole processes, from files to printed answers: courteous beside hand-written ASP and SQL.

python benchmarks/batch.py [--chart FILE.svg] [WORD ...]     # only the workloads whose names have a WORD
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import workloads
from billing import billing
from chart import bar_chart
from workloads import Workload

BASELINES = Path(__file__).resolve().parent / "baselines"
COURTEOUS = [str(Path(sys.executable).with_name("courteous")), "run"]
PROLOGS = ["swi"] * bool(shutil.which("swipl")) + ["xsb"] * bool(shutil.which(os.environ.get("XSB", "xsb")))
REPEATS = 4


class Race(NamedTuple):
    name: str
    make: Callable[[], Workload]
    engines: list[str]
    baselines: tuple[str, ...] = ()  # with none, the yardstick is pricing.lp on 100,000 orders


RACES = [
    Race("pricing 1,000", lambda: workloads.pricing(1000), ["auto", "clingo"], ("import clingo",)),
    Race(
        "pricing 100,000", lambda: workloads.pricing(100_000), ["auto", "python", "clingo", *PROLOGS], ("pricing.lp",)
    ),
    Race("pricing 1,000,000", lambda: workloads.pricing(1_000_000), ["auto"], ("pricing.lp", "pricing.sql")),
    Race("access 100,000", lambda: workloads.access(100_000), ["auto", "clingo"], ("access.lp",)),
    Race("teams 7", lambda: workloads.teams(7), ["auto"]),
    Race("levels 25,000", lambda: workloads.levels(25_000), ["auto"]),
    Race("chain 100,000", lambda: workloads.chain(100_000), ["auto"]),
    Race("closure 700", lambda: workloads.closure(700), ["auto"]),
    Race("same generation 9", lambda: workloads.same_generation(9), ["auto"]),
    Race("win/move 100,000", lambda: workloads.win_move(100_000), ["auto"]),
    Race("decision table 5,000", lambda: workloads.decision_table(5000), ["auto"]),
    Race("priority levels 1,000", lambda: workloads.ladder(1000), ["auto"]),
    Race("money 100,000", lambda: workloads.money(100_000), ["auto", "clingo"]),
    Race("billing 100,000", lambda: billing(100_000), ["auto"]),
]


class Measure(NamedTuple):
    seconds: float
    megabytes: float


def measure(command: list[str], folder: Path, with_memory: bool) -> Measure:
    """Wall time, and the peak memory of the process together with its workers. Watching that costs some time."""
    peak, done = 0, threading.Event()

    def watch(process: psutil.Process) -> None:
        nonlocal peak
        while with_memory and not done.wait(0.02):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))

    with (folder / "printed.txt").open("w") as printed:
        start = time.perf_counter()
        running = subprocess.Popen(command, cwd=folder, stdout=printed, stderr=subprocess.DEVNULL)
        threading.Thread(target=watch, args=(psutil.Process(running.pid),)).start()
        running.wait()
        seconds = time.perf_counter() - start
    done.set()
    return Measure(seconds, peak / 2**20)


def baseline_command(name: str) -> list[str]:
    if name.endswith(".lp"):
        return [sys.executable, "-m", "clingo", str(BASELINES / name), "facts.lp"]
    sql = f"import duckdb; duckdb.execute(open({str(BASELINES / name)!r}).read())"
    return [sys.executable, "-c", sql if name.endswith(".sql") else name]


def answers_of(name: str, folder: Path) -> list[str]:
    text = (folder / ("out.txt" if name.endswith(".sql") else "printed.txt")).read_text()
    if not name.endswith(".lp"):
        return text.splitlines()
    atoms = text.partition("\nAnswer")[2].splitlines()[1].split()
    return [atom.replace("neg_", "neg ").replace(",", ", ") + "." for atom in atoms]


class Entrant(NamedTuple):
    program: str
    command: list[str]
    folder: Path
    expected: list[str]


def entrants(race: Race, folder: Path) -> dict[str, Entrant]:
    workload = race.make()
    arguments, expected = workload.save(folder), sorted(workload.answers)
    (folder / "facts.lp").write_text(workload.asp_facts())
    commands = {name: baseline_command(name) for name in race.baselines}
    commands |= {engine: [*COURTEOUS, *arguments, "--engine", engine] for engine in race.engines}
    return {name: Entrant(name, command, folder, expected) for name, command in commands.items()}


def run_race(race: Race, yardstick: Entrant) -> dict[str, Measure]:
    """The best of a few runs of each entrant, taken in turns. Every run's answers are checked."""
    best = dict[str, Measure]()
    with tempfile.TemporaryDirectory() as scratch:
        field = entrants(race, Path(scratch)) | ({} if race.baselines else {"yardstick": yardstick})
        for _ in range(REPEATS):
            for name, (program, command, folder, expected) in field.items():
                if name in best and best[name].seconds > 15:
                    continue
                found = measure(command, folder, with_memory=name not in best and name in race.engines)
                if not name.startswith("import") and sorted(answers_of(program, folder)) != expected:
                    sys.exit(f"{race.name}: {name} gave wrong answers")
                first = best.setdefault(name, found)
                best[name] = first._replace(seconds=min(first.seconds, found.seconds))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--chart", type=Path)
    options = parser.parse_args()
    scratch = tempfile.TemporaryDirectory()
    yardstick = entrants(RACES[1], Path(scratch.name))["pricing.lp"]
    bars = []
    print("| Workload | Engine | Time | Peak memory | Baseline | Its time | Ratio |\n|---|---|--:|--:|---|--:|--:|")
    for race in RACES:
        if options.words and not any(word in race.name for word in options.words):
            continue
        best = run_race(race, yardstick)
        others = {f"`{name}`": best[name] for name in race.baselines} or {"yardstick": best["yardstick"]}
        for engine, (name, other) in ((engine, pair) for engine in race.engines for pair in others.items()):
            seconds, megabytes = best[engine]
            ratio = seconds / other.seconds
            cells = [
                race.name,
                f"`{engine}`",
                f"{seconds:.2f} s",
                f"{megabytes:.0f} MB",
                name,
                f"{other.seconds:.2f} s",
            ]
            print(f"| {' | '.join(cells)} | {ratio:.2f} |", flush=True)
            if name.endswith((".lp`", ".sql`")):
                bars.append((f"{race.name} on {engine}, against {name.strip('`')}", ratio))
    scratch.cleanup()
    if options.chart:
        options.chart.write_text(
            bar_chart("Time as a multiple of the hand-written program's (shorter is faster)", bars)
        )


if __name__ == "__main__":
    main()
