import re
from random import Random

import pytest

from courteous import bdi
from courteous.compiler.errors import CourteousError, InputError, LimitError
from tests.courteous.bdi.support import WAYPOINT, actions, agent, parse


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("^p <- q.", "this file has no plans"),
        ("^plan p do a.", "nothing can start the plan p"),
        ("plan p on start do a ^b.", "put `;` between steps"),
        ("plan p on start do a^, b.", "put `;` between steps"),
        ("plan p on start do ^.", "write `skip`"),
        ("plan p on start do a^\nplan q on e do b.", "no full stop"),
        ("plan p on start do if x then a^.", "every `if` has its own `end`"),
        ("plan p on start do while x ^a end.", "expected `do`"),
        ("plan p on start do a ^end.", "belongs to no `if` or `while`"),
        ("plan p on start pre x ^pre y do a.", "`pre` is given twice"),
        ("plan p on start pre x^, y do a.", "join conditions with `and`"),
        ("plan p on start ^when x do a.", "expected `pre`, `context`, `post`, `priority` or `do`"),
        ("plan p on ^neg e do a.", "an event cannot be negated"),
        ("plan p on start do believe ^not x.", "write `neg p`"),
        ("plan p on start do go(^?Where).", "?Where"),
        ("plan p on start do forget at(^?X).", "write `?` alone"),
        ("plan p on start do ^achieve dne. plan q post done do a.", "did you mean done?"),
        ("plan p on start do a. ^plan p on e do a.", "the plan p is defined twice"),
        ("action ^go(1). plan p on start do a.", "distinct variables"),
        ("agent a. ^agent b.", "already has a name"),
        ("rules ^policy. plan p on start do a.", "a file's name is a string"),
        ('facts ^"missing.csv". plan p on start do a.', "there is no file missing.csv"),
        ("property x ^AG y.", "property NAME: CLAIM"),
    ],
)
def test_an_error_says_where_and_what_to_do(text, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        parse(text.replace("^", ""))
    place = caught.value.diagnostics[0].place
    assert (place.line, place.column) == (1, text.index("^") + 1)


def test_several_errors_are_reported_together():
    with pytest.raises(InputError) as caught:
        parse("plan p do a.\nplan q on e do.\nplan r on e do a.")
    assert [each.place.line for each in caught.value.diagnostics] == [1, 2]


def test_warnings():
    said = []
    parse("ready. plan p on start pre redy do a. plan q post ready do b.", report=said.append)
    assert [each.message for each in said] == [
        "redy/0 is used but never defined or supplied",
        "no `achieve` can reach the plan q",
    ]


def test_keywords_ignore_case_and_are_contextual():
    text = "plan(gold). event. PLAN action ON start PRE plan(?P) AND event DO IF event THEN rules(?P); END; agent;."
    assert actions(agent(text)) == "rules(gold) agent"


def test_deep_nesting_is_refused():
    with pytest.raises(LimitError, match="nested more than"):
        parse("x. plan p on start do " + "if x then " * 5000 + "a" + " end" * 5000 + ".")
    with pytest.raises(LimitError, match="nested more than"):
        parse("action a. plan p on start do a.").check("AG " * 5000 + "idle")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    (tmp_path / "saved.bdi").write_text(WAYPOINT.read_text("utf-8"), encoding, newline="\r\n")
    assert bdi.load(tmp_path / "saved.bdi").graph().draw() == bdi.load(WAYPOINT).graph().draw()


def test_a_damaged_file_never_crashes():
    words = re.findall(r"\??\w+|<-|!=|\S", re.sub("%.*", "", WAYPOINT.read_text("utf-8")))
    refused = 0
    for seed in range(200):
        random, damaged = Random(seed), list(words)
        at = random.randrange(len(words))
        damaged[at : at + random.randrange(2)] = random.sample(words, random.randrange(2))
        try:
            text = re.sub(r"(?<=\w) \(", "(", " ".join(damaged))
            assert all(map(str, parse(text).check(max_states=500)))
        except CourteousError:
            refused += 1
    assert 100 < refused < 190
