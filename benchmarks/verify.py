"""How long `courteous verify` takes: whole processes, against that of a `courteous check` of a small ruleset."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import workloads

COURTEOUS = str(Path(sys.executable).with_name("courteous"))
SAMPLES = Path(__file__).parent.parent / "samples"
PROVED, REFUTED = 0, 1
HEAD = """
input order(id, tier, region, category, total: number, years: number, placed: date).
input flag(order, name).
<base> discount(?O, 0) <- order(?O, ?, ?, ?, ?, ?, ?).
mutex discount(?O, ?A) and discount(?O, ?B).
toPay(?O, round(?T * (100 - ?P) / 100, 2)) <- order(?O, ?, ?, ?, ?T, ?, ?) and discount(?O, ?P).
"""


def offers(count: int) -> list[str]:
    """Rules that overlap in every way."""
    random = Random(11)
    rules = []
    for number in range(count):
        columns = [f"{stem}{random.randrange(size)}" for stem, size in (("tier", 4), ("region", 8), ("category", 12))]
        low, month = random.randrange(0, 2000, 25), random.randint(1, 12)
        tests = [
            f"?T >= {low}",
            f"?T * 1.2 < {2 * low + 500}",
            f"?Y >= {random.randint(1, 9)}",
            f"?D >= 2027-{month:02}-01 and ?D <= 2027-{month:02}-28",
            f"flag(?O, code{random.randrange(20)})",
            "naf flag(?O, late)",
        ]
        order = f"order(?O, {', '.join(random.choice([each, each, '?']) for each in columns)}, ?T, ?Y, ?D)"
        body = " and ".join([order, *random.sample(tests, random.randint(1, 3))])
        rules.append(f"<offer{number}> discount(?O, {random.randint(2, 60) / 2}) <- {body}.")
    return rules


def policy(rules: list[str], levels: int) -> str:
    """The rules' labels are dealt into `levels` priorities. Those on one level may conflict."""
    ranks = [f"level{number}" for number in range(levels)]
    labelled = [f"<{ranks[n % levels]}>{rule.partition('>')[2]}" for n, rule in enumerate(rules)]
    return HEAD + "\n".join(labelled) + f"\npriority {' > '.join(ranks)} > base.\n"


def pipeline(stages: int) -> str:
    """Production rules that move each job through its stages, with a way back that is taken once at most."""
    rules = [f"at{n}(?J), not held(?J) -> at{n + 1}(?J), passed{n}(?J)." for n in range(stages)]
    rules.append(f"at{stages}(?J), not redone(?J) -> at0(?J), redone(?J).")
    later = [f"at{n}(?J)" for n in range(1, stages + 1)]
    return "\n".join([*rules, f"assume never {' or '.join(later)}."])


def timed(arguments: list[str], folder: Path, status: int) -> tuple[float, float]:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run([COURTEOUS, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == status, done.stdout[:1000] + done.stderr[:1000]
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    billing, birds = str(SAMPLES / "billing/billing.prod"), str(SAMPLES / "birds/birds.prod")
    rules, key = offers(200), ["--key", "order(id)"]
    files = {
        "ranked.clp": policy(rules, 200),
        "levels.clp": policy(rules, 40),
        "changed.clp": policy([*rules[:99], rules[99].replace(" <- ", " <- flag(?O, new) and "), *rules[100:]], 200),
        "tariff.clp": "input parcel(id, zone, service, weight: number).\n" + workloads.decision_table(200).rules,
        "pipeline.prod": pipeline(20),
    }
    cases = [
        ("billing: conjecture 1", [billing, "--finally", "initially good(?T) implies priority(?T)"], REFUTED),
        ("billing: conjectures 1 and 2", [billing, "--spec", str(SAMPLES / "billing/conjectures.spec")], REFUTED),
        ("billing: full specification", [billing, "--spec", str(SAMPLES / "billing/specification.spec")], PROVED),
        ("billing: termination", [billing, "--terminates"], PROVED),
        ("birds: a loop", [birds, "--terminates"], REFUTED),
        ("21 productions: termination", ["pipeline.prod", "--terminates"], PROVED),
        ("21 productions: an invariant", ["pipeline.prod", "--always", "at20(?J) implies passed0(?J)"], PROVED),
        ("200 ranked offers: conflicts", ["ranked.clp", "--conflicts", *key], PROVED),
        ("200 offers, 40 levels: conflicts", ["levels.clp", "--conflicts", *key], REFUTED),
        ("200-row tariff: conflicts", ["tariff.clp", "--conflicts", "--key", "parcel(id)"], PROVED),
        ("200 ranked offers: gaps", ["ranked.clp", "--gaps", "discount", *key], PROVED),
        ("200 ranked offers: one changed", ["ranked.clp", "--equivalent", "changed.clp", *key], REFUTED),
        ("200 ranked offers: dead rules", ["ranked.clp", "--dead-rules", *key], REFUTED),
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in files.items():
            (folder / file).write_text(text, "utf-8")
        _, unit = timed(["check", str(SAMPLES / "bookstore/discounts.clp")], folder, 0)
        print(f"{'':34} {'verdict':8} {'wall':>7} {'CPU':>8} {'CPU / check':>12}")
        for title, arguments, status in cases:
            wall, cpu = timed(["verify", *arguments], folder, status)
            verdict = "refuted" if status else "proved"
            print(f"{title:34} {verdict:8} {wall:5.2f} s {cpu:6.2f} s {cpu / unit:11.1f}x", flush=True)


if __name__ == "__main__":
    main()
