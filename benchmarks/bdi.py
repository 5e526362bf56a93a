"""BDI agents: actions per second against PyPI's `agentspeak`, and a graph of over 100,000 situations.

Run it with no arguments: `python benchmarks/bdi.py`.
"""

import time
from collections.abc import Callable

import agentspeak
import agentspeak.runtime

from courteous import bdi

PARCELS = 1000
ROUNDS = 15
SIDE = 84
# Few beliefs, because agentspeak has no indexes and would lose on a large table for that reason alone.
ROUTES = " ".join(f"route({number}, {number * 7 % 10}, {(number * 3 + 5) % 10})." for number in range(8))

COURIER = f"""
{ROUTES} at(0). delivered(0).
input at(place). input delivered(count). input holding(parcel).
mutex at(?A) and at(?B). mutex delivered(?A) and delivered(?B).

plan work on start
  do while delivered(?N) and ?N < {PARCELS} and route(mod(?N, 8), ?From, ?To) do
       achieve at(?From); pick(?N); achieve at(?To);
       if holding(?N) then put(?N) end
     end.
plan east pre at(?X) and ?X < ?To post at(?To) do move(?X + 1).
plan west pre at(?X) and ?X > ?To post at(?To) do move(?X - 1).
"""

AGENTSPEAK_COURIER = f"""
{ROUTES} at(0). delivered(0).
!work.

+!work : delivered(N) & N < {PARCELS} & route(N mod 8, From, To)
  <- !at(From); .pick(N); !at(To);
     if (holding(N)) {{ .put(N); }};
     !work.
+!work.
+!at(To) : at(X) & X < To <- .move(X + 1); !at(To).
+!at(To) : at(X) & X > To <- .move(X - 1); !at(To).
+!at(To).
"""

# A rule decides each action.
SORTER = """
n(0). mutex n(?A) and n(?B). tier(0, basic). tier(1, gold). tier(2, silver). blocked(gold).
allowed(?K) <- tier(?K, ?Tier) and naf blocked(?Tier).
plan work on start
  do while n(?N) and ?N < 1000 do
       if allowed(mod(?N, 3)) then note(?N) else note(0) end;
       believe n(?N + 1)
     end.
"""

AGENTSPEAK_SORTER = """
n(0). tier(0, basic). tier(1, gold). tier(2, silver). blocked(gold).
allowed(K) :- tier(K, Tier) & not blocked(Tier).
!work.
+!work : n(N) & N < 1000 <- if (allowed(N mod 3)) { .note(N); } else { .note(0); }; -+n(N + 1); !work.
+!work.
"""

# Nothing to decide, so only the cost of getting from one action to the next shows.
SCRIPT = f"""
n(0). mutex n(?A) and n(?B).
plan work on start do while n(?N) and ?N < 400 do {"note(?N); " * 20} believe n(?N + 1) end.
"""

AGENTSPEAK_SCRIPT = f"""
n(0). !work.
+!work : n(N) & N < 400 <- {".note(N); " * 20} -+n(N + 1); !work.
+!work.
"""

WORKLOADS = {
    "courier: subgoals and percepts": (COURIER, AGENTSPEAK_COURIER),
    "sorter: a rule for each action": (SORTER, AGENTSPEAK_SORTER),
    "script: 20 bare actions in a row": (SCRIPT, AGENTSPEAK_SCRIPT),
}

ROVER = f"""
x(0). y(0).
mutex x(?A) and x(?B). mutex y(?A) and y(?B).

plan cross on start do achieve x({SIDE}) and y({SIDE}).
plan go_east pre x(?X) and ?X < ?To post x(?To) do east(?X + 1).
plan go_north pre y(?Y) and ?Y < ?To post y(?To) do north(?Y + 1).
plan recharge on warn priority 1 do stop; charge.

action stop.
initially charged.
outcome east(?X) causes x(?X) observe x(?X).
outcome north(?Y) causes y(?Y) observe y(?Y).
outcome north(?) fails.
outcome charge causes charged observe charged.
outcome charge causes neg charged observe neg charged.
event warn given x(?X) and y(?Y) and mod(?X + ?Y, 2) = 0 and ?X < {SIDE}.

property can_arrive: AG EF (x({SIDE}) and y({SIDE})).
property must_arrive: AF (x({SIDE}) and y({SIDE})).
property stays_hopeful: AG believes(EF idle).
property beliefs_are_true: AG (believes(charged) implies charged).
property heeds_warnings: AG (event(warn) implies E[intends(charge) U do(charge)]).
"""

Log = list[tuple[str, int]]


def ours(plans: str, log: Log) -> Callable[[], object]:
    def move(place: int) -> object:
        log.append(("move", place))
        return "at", place

    def pick(parcel: int) -> object:
        log.append(("pick", parcel))
        return "holding", parcel

    def put(parcel: int) -> object:
        log.append(("put", parcel))
        return [("neg holding", parcel), ("delivered", parcel + 1)]

    def note(number: int) -> None:
        log.append(("note", number))

    return bdi.parse(plans).agent({"move": move, "pick": pick, "put": put, "note": note}).run


def theirs(plans: str, log: Log) -> Callable[[], object]:
    """Its actions write their percepts straight into the belief base, which spares it a step and an event for each."""
    actions = agentspeak.Actions()

    def define(name: str, percepts: Callable[[float], dict[str, list[float]]]) -> None:
        def act(agent, term, intention):
            value = agentspeak.grounded(term.args[0], intention.scope)
            log.append((name, int(value)))
            for functor, values in percepts(value).items():
                agent.beliefs[functor, 1] = {agentspeak.Literal(functor, (each,)) for each in values}
            yield

        actions.add(f".{name}", 1, act)

    define("move", lambda place: {"at": [place]})
    define("pick", lambda parcel: {"holding": [parcel]})
    define("put", lambda parcel: {"holding": [], "delivered": [parcel + 1]})
    define("note", lambda _: {})
    source = agentspeak.StringSource("agent", plans)
    return agentspeak.runtime.Environment().build_agent(source, actions).run


def compare_interpreters() -> None:
    print(f"Actions a second on the same plans; best of {ROUNDS}, in CPU time")
    print(f"  {'':34}{'courteous':>12}{'agentspeak':>12}{'ratio':>8}")
    for name, sources in WORKLOADS.items():
        best = {ours: 0.0, theirs: 0.0}
        logs = []
        for _ in range(ROUNDS):
            for build, plans in zip(best, sources, strict=True):
                log: Log = []
                run = build(plans, log)
                start = time.process_time()
                run()
                best[build] = max(best[build], len(log) / (time.process_time() - start))
                logs.append(log)
        assert len(logs[0]) >= PARCELS and all(log == logs[0] for log in logs), "the agents acted differently"
        print(f"  {name:34}{best[ours]:12,.0f}{best[theirs]:12,.0f}{best[ours] / best[theirs]:8.1f}")


def check_large_graph() -> None:
    start, cpu = time.perf_counter(), time.process_time()
    graph = bdi.parse(ROVER).graph()
    built = time.perf_counter()
    verdicts = graph.check()
    report = "\n".join(map(str, verdicts))
    done = time.perf_counter()
    assert graph.actual >= 100_000 and [each.name for each in verdicts if not each] == ["must_arrive"], report
    print(f"A rover's graph of {graph.summary}")
    print(f"  built in {built - start:.1f} s, and {len(verdicts)} properties checked in {done - built:.1f} s")
    print(f"  {done - start:.1f} s in all, {time.process_time() - cpu:.1f} s of CPU (the target is 30)")


if __name__ == "__main__":
    compare_interpreters()
    check_large_graph()
