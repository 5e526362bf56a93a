"""Subscriptions, which work out only what a change can reach, against a fresh run of everything."""

import random

import pytest

import courteous
from courteous.settings import ignore
from tests.courteous.agent.support import Talk

FACTS = [f"{name}({x})." for name in ("a", "b", "neg a", "p", "neg p") for x in (1, 2, 3)]
FACTS += [f"e({x}, {y})." for x in (1, 2, 3) for y in (1, 2, 3)]
RULES = [
    "<one> p(?X) <- a(?X).",
    "<two> neg p(?X) <- b(?X).",
    "p(?Y) <- p(?X) and e(?X, ?Y).",
    "a(?X) <- e(?X, ?) and naf b(?X).",
    "q(?X, ?Y) <- e(?Y, ?X) and (a(?X) or naf b(?Y)).",
    "q(?X, ?N) <- b(?X) and ?N = sum(?Y for e(?X, ?Y)).",
    "q(?X + 1, 1) <- p(?X).",
    "priority one > two.",
    "overrides(two, emptyLabel) <- e(3, 3).",
    "mutex a(?X) and p(?Y) given e(?X, ?Y).",
    "mutex q(?X, ?Y) and q(?X, ?Z).",
]
QUESTIONS = [
    "p(?X)",
    "a(?X)",
    "p(1)",
    "neg p(?X)",
    "q(?X, ?Y)",
    "q(2, ?Y)",
    "e(?X, ?Y) and naf p(?Y)",
    "e(?X, ?Y) and ?X < ?Y",
]


@pytest.mark.parametrize("seed", range(5))
def test_subscribers_always_know_what_a_fresh_run_concludes(seed):
    talk, stored, chance = Talk(), set(), random.Random(seed)
    known = {question: set() for question in QUESTIONS}
    for question in QUESTIONS:
        talk.clp("subscribe", question, "max", reply_with=question)
    for step in range(40):
        choices = RULES if step < 7 or not step % 10 else FACTS
        statement = chance.choice(choices)
        talk.clp("delete" if statement in stored else "insert", statement)
        stored ^= {statement}
        for message in talk.sent:
            assert (message.act, message.content in known[message.in_reply_to]) in [("tell", False), ("untell", True)]
            known[message.in_reply_to] ^= {message.content}
        rules = courteous.parse("\n".join(sorted(stored)))
        for question in QUESTIONS if step % 8 == 7 else ():
            answers = rules.query(question, report=ignore)
            expected = {
                question.replace("?X", str(each.get("X"))).replace("?Y", str(each.get("Y"))) for each in answers
            }
            assert known[question] == {f"{each}." for each in expected}, (question, stored)
