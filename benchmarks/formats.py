"""Reading, writing and checking rule files, at a usual size and at ten times that. Linear growth is 10x."""

import gc
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import workloads

import courteous

SIZES = {
    "decision table": (workloads.decision_table, 500),
    "disputes": (workloads.levels, 1300),
}
FORMATS = ("clp", "kif", "brml")


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def megabytes(work: Callable[[], object]) -> float:
    """Python's own peak, which leaves out libxml2's tree."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def check(rules: courteous.Rules) -> None:
    assert not courteous.Rules(rules.statements).check().errors  # a new ruleset, since each keeps its findings


def steps(rules: courteous.Rules) -> dict[str, Callable[[], object]]:
    return {
        **{f"read {format}": partial(courteous.parse, rules.convert(format), format) for format in FORMATS},
        **{f"write {format}": partial(rules.convert, format) for format in FORMATS},
        "check": partial(check, rules),
    }


def main() -> None:
    gc.set_threshold(2_000_000, 50, 100)  # as the command line does
    for name, (workload, size) in SIZES.items():
        small, large = (courteous.parse(workload(count).rules) for count in (size, 10 * size))
        print(f"{name}: {len(small.statements):,} and {len(large.statements):,} statements")
        for (step, less), more in zip(steps(small).items(), steps(large).values(), strict=True):
            short, long = seconds(less, 5), seconds(more, 2)
            low, high = megabytes(less), megabytes(more)
            print(
                f"  {step:11} {short:6.3f} s {long:6.3f} s {long / short:5.1f}x"
                f"   {low:6.1f} MB {high:6.1f} MB {high / low:5.1f}x",
                flush=True,
            )


if __name__ == "__main__":
    main()
