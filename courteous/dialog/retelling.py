"""Turns an explanation, which is written for the rules' author, into one for a user.

A table or a sensor may hold other people's records, and an explanation shows any row that a rule tried. So a rule
that reads one is named, and its workings are left out, unless the rules say `disclose(NAME)`.
"""

from collections.abc import Collection, Iterable, Sequence

from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.syntax.tree import OVERRIDES, Literal, Predicate
from courteous.compiler.syntax.walk import find
from courteous.dialog.wiring import USER, Graph, reverse
from courteous.explanation.steps import Step, reached


def private_predicates(graph: Graph, records: Iterable[Predicate], shown: Collection[Predicate]) -> set[Predicate]:
    """The records, and all that may hold values copied from them, except by way of what users are shown anyway."""
    copying = {p: read for p, read in graph.items() if p.arity and p != OVERRIDES and p not in shown}
    return reachable(reverse(copying), (each for each in records if each not in shown))


def retell(
    roots: Sequence[Step], private: Collection[Predicate], fields: Collection[str], assumed: Collection[str]
) -> None:
    """`fields` and `assumed` are predicates' names. The second are those whose answers were made up."""
    for step in reached(roots):
        if step.kind == "priority" and step.text.startswith(f"{USER} has"):
            step.text = "what you say overrides a default"
        body = find(Literal, step.statement) if step.statement and step.kind != "victory" else ()
        if any(literal.predicate._replace(neg=False) in private for literal in body):
            _withhold(step, fields)
        for answer in [each for each in step.because if each.kind == "rule" and each.label == USER]:
            told = "any answer would do" if _name(answer) in assumed else "you said so"
            if not answer.truth:
                step.because.remove(answer)
            elif step.because == [answer]:
                step.text, step.because = f"{step.literal}: {told}", []
            else:
                answer.text, answer.because = told, []


def _name(step: Step) -> str:
    return (step.literal or "").partition("(")[0]


def _withhold(step: Step, fields: Collection[str]) -> None:
    def is_safe(reason: Step) -> bool:
        is_own = reason.status == "true" and _name(reason) in fields
        return is_own or reason.statement is not None or reason.kind in ("priority", "advice")

    step.text = step.text.partition(", with ?")[0]
    step.because = [*filter(is_safe, step.because), Step("more", "it reads records that I cannot show", step.truth)]
