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


def ours(log: Log) -> Callable[[], object]:
    def move(place: int) -> object:
        log.append(("move", place))
        return "at", place

    def pick(parcel: int) -> object:
        log.append(("pick", parcel))
        return "holding", parcel

    def put(parcel: int) -> object:
        log.append(("put", parcel))
        return [("neg holding", parcel), ("delivered", parcel + 1)]

    return bdi.parse(COURIER).agent({"move": move, "pick": pick, "put": put}).run


def theirs(log: Log) -> Callable[[], object]:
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
    source = agentspeak.StringSource("courier", AGENTSPEAK_COURIER)
    return agentspeak.runtime.Environment().build_agent(source, actions).run


def compare_interpreters() -> None:
    best: dict[str, float] = {}
    logs = []
    for _ in range(ROUNDS):
        for name, build in (("courteous", ours), ("agentspeak", theirs)):
            log: Log = []
            run = build(log)
            start = time.process_time()
            run()
            best[name] = max(best.get(name, 0), len(log) / (time.process_time() - start))
            logs.append(log)
    assert all(log == logs[0] for log in logs) and logs[0][-1] == ("put", PARCELS - 1), "the agents acted differently"
    print(f"A courier's {len(logs[0]):,} actions, each of which changes its beliefs; best of {ROUNDS}, in CPU time")
    for name, rate in best.items():
        print(f"  {name:12}{rate:10,.0f} actions a second")
    print(f"  ratio       {best['courteous'] / best['agentspeak']:10.1f} (the target is 2)")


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
