"""Small agents, written and random."""

from pathlib import Path

from courteous import bdi
from courteous.settings import ignore

SAMPLES = Path(__file__).parents[3] / "samples"
WAYPOINT = SAMPLES / "waypoint.bdi"
NEGOTIATION = SAMPLES / "negotiation"


def parse(text, **options):
    return bdi.parse(text, **{"report": ignore, **options})


def agent(text, seed=0, observe=None, **results):
    """Each action has the result that is given under its name; a list holds the results of successive calls."""
    library = parse(text)

    def function(result):
        return lambda *_: result.pop(0) if isinstance(result, list) else result

    names = {action.predicate.name for action in library.document.attempts}
    return library.agent({name: function(results.get(name)) for name in names}, observe, seed)


def actions(running, *events):
    """All that it does, given these events."""
    for event in events:
        running.post(event)
    return " ".join(str(cycle.action) for cycle in running.cycles() if cycle.action)


def random_agent(random):
    """Its text. It has ties, subgoals, loops, waiting, failures and unreliable observations."""
    pick = random.choice

    def literal():
        return pick(["", "neg "]) + pick("pqr")

    def condition():
        return pick([literal(), f"naf {literal()}", f"{literal()} or {literal()}"])

    def maybe(word, part, chance=0.3):
        return f" {word} {part()}" if random.random() < chance else ""

    def step(depth, goals):
        kinds = [pick("abc"), pick("abc"), f"believe {literal()}", f"forget {literal()}"]
        kinds += [f"achieve {goal}" for goal in goals]
        if depth:
            kinds.append(f"if {condition()} then {body(0, goals)} else {body(0, goals)} end")
            kinds.append(f"while {literal()} do {pick('abc')} end")
        return pick(kinds)

    def body(depth, goals):
        return "; ".join(step(depth, goals) for _ in range(random.randint(1, 2)))

    def clauses():
        return maybe("pre", condition) + maybe("context", condition, 0.2) + f" priority {pick([0, 0, 1])}"

    lines = ["input p(). input q(). input r(). initially p. initially q and r."]
    for name, event in [("one", "start"), ("two", "start"), ("three", "e"), ("four", "e")]:
        lines.append(f"plan {name} on {event}{clauses()}{maybe('post', literal, 0.2)} do {body(1, 'pq')}.")
    for name, goal, inner in [("five", "p", "q"), ("six", "p", ""), ("seven", "q", "")]:
        lines.append(f"plan {name} post {goal}{clauses()} do {body(0, inner)}.")
    for action in "abc":
        lines.append(f"action {action}{maybe('pre', condition, 0.2)}{maybe('post', literal)}.")
        for _ in range(random.randint(1, 2)):
            effects = maybe("causes", literal, 0.7) + maybe("observe", literal, 0.8)
            ending = pick(["", "", "", " fails", " signals e"])
            lines.append(f"outcome {action}{maybe('given', literal)}{effects}{ending}.")
    lines.append(f"event e given {literal()}{maybe('observe', literal)}.")
    return "\n".join(lines)
