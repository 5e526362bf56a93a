import pytest

from tests.courteous.bdi.support import parse


@pytest.mark.parametrize(
    ("text", "warning", "hint"),
    [
        ("input ok(). action pay pre ok. plan p on start do pay(1).", "no plan has the action pay/0", "pay/1"),
        ("action pay. plan p on start do pay. outcome pey fails.", "no plan has the action pey/0", "pay/0"),
        ("action a. plan p on ping(?) do a. event ping.", "no plan is triggered by ping/0", "ping/1"),
        ("plan p on ping do a. outcome a signals pong.", "no plan is triggered by pong/0", "ping/0"),
        ("plan p on Start do a.", "Start/0 is not the event that begins a run", "start/0"),
    ],
)
def test_a_name_that_ties_to_nothing_is_reported(text, warning, hint):
    said = []
    parse(text, report=said.append)
    assert [(each.message, each.hint) for each in said] == [(warning, f"did you mean {hint}?")]


def test_an_event_may_only_change_the_world():
    said = []
    parse("plan p on start do a. event rain causes wet.", report=said.append)
    assert said == []
