"""Explaining one answer out of a million rows, against querying it: whole processes, from the files."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import workloads

COURTEOUS = str(Path(sys.executable).with_name("courteous"))
REPEATS = 2
SPENDING = """
    spent(?Tier, sum(?Total for order(?, ?Tier, ?Total, ?))) <- member(?Tier, [basic, gold, platinum]).
"""


def timed(arguments: list[str], folder: Path, wanted: str) -> float:
    start = time.perf_counter()
    done = subprocess.run([COURTEOUS, *arguments], cwd=folder, capture_output=True, encoding="utf-8", check=True)
    seconds = time.perf_counter() - start
    assert done.stdout.startswith(wanted), done.stdout[:500]
    return seconds


def race(name: str, given: list[str], folder: Path, query: str, answer: str, verdict: str) -> None:
    rounds = [
        (
            timed(["query", *given, "-q", query], folder, answer),
            timed(["explain", *given, "-q", query], folder, verdict),
        )
        for _ in range(REPEATS)
    ]
    asking, explaining = map(min, zip(*rounds, strict=True))
    print(f"{name:24} query {asking:5.2f} s   explain {explaining:5.2f} s   {explaining / asking:4.2f}x", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pricing = workloads.pricing(1_000_000)
        pricing.rules += SPENDING
        given = pricing.save(folder)[:-1]
        literal = pricing.answers[765_432].removesuffix(".")
        percent = literal.removesuffix(")").split()[-1]
        other = f"discount(o765432, {25 if percent != '25' else 5})"
        total = sum(row[2] for row in pricing.tables["order"][1] if row[1] == "gold")
        race("a discount", given, folder, "discount(o765432, ?P)", f"?P = {percent}\n", f"{literal} is concluded")
        race("a missing discount", given, folder, other, "no\n", f"{other} is not concluded")
        race("a sum of 250,000 rows", given, folder, "spent(gold, ?S)", f"?S = {total}\n", f"spent(gold, {total}) is")

        access = workloads.access(1_000_000)
        given = access.save(folder)[:-1]
        literal = next(line for line in reversed(access.answers) if line.startswith("can")).removesuffix(".")
        race("an inherited right", given, folder, literal, "yes\n", f"{literal} is concluded")


if __name__ == "__main__":
    main()
