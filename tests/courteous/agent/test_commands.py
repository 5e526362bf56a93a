"""`reply` and `convert`, on the samples' messages."""

import pytest

from courteous.acl import read_messages
from tests.courteous.agent.support import SAMPLES, gist

CASES = {
    "bookstore/questions.kqml": (
        "discounts.clp --facts order.csv",
        ["reply (toPay o3 279.41)", "reply (listof o1 o4)"],
    ),
    "bookstore/bid.acl": (
        "discounts.kif --open order --term discount --term toPay",
        ["propose discount(o5, 10). toPay(o5, 270.72).", "inform discount(o5, 10). toPay(o5, 270.72)."],
    ),
    "lead-times/questions.acl": (
        "lead-times.brml --facts order.csv --facts change.csv",
        ["inform ((= (iota ?days (notice po2 ?days)) 7))", "inform ((not (accepted po3 reduce)))"],
    ),
    "refunds/question.acml": ("refunds.clp --facts return.csv", ["inform refund(r2, 212.49)."]),
    "access/watch.kqml": (
        "access.clp --facts staff.csv --facts document.csv --admin security",
        ["reply true", "untell (mayRead ann salaries)", "sorry auditor belongs to the operator's rules"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_reply(cli, name):
    (arguments, expected), path = CASES[name], SAMPLES / name
    done = cli("reply", *(path.parent / each if "." in each else each for each in arguments.split()), "-m", path)
    assert [gist(each).partition(", and is not")[0] for each in read_messages(done.stdout)] == expected


def test_convert(cli):
    text = original = (SAMPLES / "bookstore/bid.acl").read_text()
    for encoding in ("acml", "kqml", "fipa-xml", "fipa"):
        text = cli("convert", "-", "--to", encoding, stdin=text).stdout
    assert read_messages(text) == read_messages(original)


@pytest.mark.parametrize(
    "arguments, problem",
    [
        (["reply"], "no message"),
        (["reply", "--ontology", "shop"], "NAME=FILE"),
        (["convert", SAMPLES / "access/access.clp", "--to", "kqml"], "these are rules"),
        (["convert", SAMPLES / "bookstore/bid.acl", "--to", "kif"], "these are messages"),
        (["serve", "--limit", "speed=1"], "NAME=NUMBER"),
        (["send", "--to", "http://localhost/", "(ping)"], "HOST:PORT"),
    ],
)
def test_misuse(cli, arguments, problem):
    done = cli(*arguments)
    assert done.returncode == 2 and problem in done.stderr
