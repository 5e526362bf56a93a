"""One pricing decision in process: `prepare` beside zen-engine, clipspy and plain Python."""

import json
import sys
import time
from collections.abc import Callable

import clips
import psutil
import workloads
import zen
from workloads import FLAG_SHARES, OFFERS

import courteous

Order = tuple[str, str, int, int, set[str]]
Contender = tuple[Callable[[Order], object], Callable[..., object]]  # to shape an order, untimed; and to decide
CALLS = 1_000_000


def with_courteous() -> Contender:
    decide = courteous.parse(workloads.pricing(0).rules).prepare("discount(?O, ?P)")
    return (
        lambda order: {"order": [order[:4]], **{flag: [order[:1]] for flag in order[4]}},
        lambda facts: decide(facts)[0]["P"],
    )


def with_zen() -> Contender:
    """A decision table whose first matching row wins."""
    fields = ["tier", "total", "years", *FLAG_SHARES]
    rows = [
        {
            "_id": label,
            **{name: "true" * (name == flag) for name in FLAG_SHARES},
            "tier": json.dumps(tier) if tier else "",
            "total": f">= {total}" * bool(total),
            "years": f">= {years}" * bool(years),
            "percent": str(percent),
        }
        for label, percent, flag, tier, total, years in OFFERS
    ]
    inputs, outputs = ([{"id": name, "name": name, "field": name} for name in names] for names in (fields, ["percent"]))
    table = {"hitPolicy": "first", "inputs": inputs, "outputs": outputs, "rules": rows}
    graph = {
        "nodes": [
            {"id": "in", "name": "in", "type": "inputNode"},
            {"id": "table", "name": "table", "type": "decisionTableNode", "content": table},
            {"id": "out", "name": "out", "type": "outputNode"},
        ],
        "edges": [
            {"id": "a", "sourceId": "in", "targetId": "table"},
            {"id": "b", "sourceId": "table", "targetId": "out"},
        ],
    }
    decision = zen.ZenEngine().create_decision(json.dumps(graph))
    return (
        lambda order: dict(zip(fields, [*order[1:4], *(flag in order[4] for flag in FLAG_SHARES)], strict=True)),
        lambda case: decision.evaluate(case)["result"]["percent"],
    )


def with_clips() -> Contender:
    """Salience orders the rules, and the first to fire takes the order away."""
    environment = clips.Environment()
    environment.build("(deftemplate order (slot tier) (slot total) (slot years) (multislot flags))")
    environment.build("(defglobal ?*percent* = 0)")
    for place, (label, percent, flag, tier, total, years) in enumerate(OFFERS):
        slots = f"(flags $? {flag} $?)" * bool(flag) + f"(tier {tier})" * bool(tier)
        slots += f"(total ?t&:(>= ?t {total}))" * bool(total) + f"(years ?y&:(>= ?y {years}))" * bool(years)
        action = f"(bind ?*percent* {percent}) (retract ?order)"
        environment.build(f"(defrule {label} (declare (salience {-place})) ?order <- (order {slots}) => {action})")
    template, result = environment.find_template("order"), environment.find_global("percent")

    def decide(slots: dict[str, object]) -> object:
        template.assert_fact(**slots)
        environment.run()
        return result.value

    return (
        lambda o: {"tier": clips.Symbol(o[1]), "total": o[2], "years": o[3], "flags": [*map(clips.Symbol, o[4])]},
        decide,
    )


def main() -> None:
    orders = workloads.orders(5000)
    expected = [workloads.percent_off(*order[1:]) for order in orders]
    contenders: dict[str, Contender] = {
        "`prepare`": with_courteous(),
        "zen-engine": with_zen(),
        "clipspy": with_clips(),
        "plain Python, no checks": (lambda order: order[1:], lambda case: workloads.percent_off(*case)),
    }
    cases = {name: [*map(shape, orders)] for name, (shape, _) in contenders.items()}
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(5):
        for name, (_, decide) in contenders.items():
            start = time.perf_counter()
            answers = [*map(decide, cases[name])]
            best[name] = min(best[name], (time.perf_counter() - start) / len(orders))
            if answers != expected:
                sys.exit(f"{name} gave wrong answers")
    print("| One decision with | Time | Times that of `prepare` |\n|---|--:|--:|")
    for name, seconds in best.items():
        print(f"| {name} | {seconds * 1e6:.1f} µs | {seconds / best['`prepare`']:.3g} |")

    shape, decide = contenders["`prepare`"]
    before = psutil.Process().memory_info().rss
    for number in range(CALLS):
        decide(shape((f"order{number}", *orders[number % len(orders)][1:])))
    print(f"\nMemory grew by {(psutil.Process().memory_info().rss - before) / 2**20:.1f} MB over {CALLS:,} calls.")


if __name__ == "__main__":
    main()
