"""Secrets cannot be guessed at without limit."""

import pytest

from courteous.dialog import Manager, attempts
from tests.courteous.dialog.support import LOGON, application, talk, template, trading

REFUSED = "has been tried too often"
SECRET = 'secret="true"'


def guess(manager, count, name="Steve"):
    """Each in a conversation of its own, and with another account number."""
    return [talk(manager, f"logon name={name} password=guess{n} account={n}")[0] for n in range(count)]


def test_guessing_locks_one_name_for_a_while(caplog):
    now = [0]
    manager, _ = trading(clock=lambda: now[0])
    assert [REFUSED in answer for answer in guess(manager, 7)] == [False] * 5 + [True] * 2
    assert talk(manager, LOGON) == guess(manager, 1)  # so the right one cannot be told from a wrong one
    assert REFUSED in guess(manager, 1, "STEVE")[0]
    assert "Hello, Ann!" in talk(manager, "logon name=Ann password=nimble account=24680")[0]
    assert "too many attempts at logon_password" in caplog.text and "guess" not in caplog.text
    now[0] = 901
    assert "Hello, Steve!" in talk(manager, LOGON)[0]


def test_the_owner_may_log_on_any_number_of_times():
    manager, _ = trading()
    guess(manager, 4)
    assert all("Hello, Steve!" in talk(manager, LOGON)[0] for _ in range(10))


def test_a_guess_counts_when_the_name_comes_after_it():
    manager, _ = trading(attempts=1)
    guess(manager, 2)
    assert REFUSED in talk(manager, "logon name=Bob password=adroit account=12345", "name=Steve")[1]


def test_each_wrong_password_gets_the_warning():
    said = talk(trading()[0], "logon name=Steve password=a account=1", "password=b", "help")
    assert ["do not match" in answer for answer in said] == [True, True, False]


def test_a_new_logon_asks_for_its_own_password():
    assert talk(trading()[0], LOGON, "logon name=Ann")[1] == "What is your password?\n"


@pytest.mark.parametrize(
    "check",
    [
        "ok <- in_user(?U) and in_pin(?P) and stored(?U, ?P).",
        "ok <- in_user(?U) and in_pin(?P) and stored(?K, ?Q) and ?K = lower(?U) and ?P = ?Q.",
        "who(?U) <- in_user(?U). typed(?P) <- in_pin(?P). ok <- who(?U) and typed(?P) and stored(?U, ?P).",
    ],
)
def test_however_the_rules_look_it_up(check):
    rules = f"stored(ann, x). {check} f_out(?R) <- ok and in_region(?R)."
    manager = Manager(application(rules, template("assertion", "IN", REGION="", USER="", PIN=SECRET)), attempts=1)
    lines = ["in region=a user=ann pin=1", "in region=a user=bob pin=2", "in region=b user=ann pin=3"]
    assert [REFUSED in talk(manager, line)[0] for line in lines] == [False, False, True]


def test_a_secret_that_belongs_to_no_name_is_counted_in_its_conversation():
    manager = Manager(application("f_out(open) <- f_pin(sesame).", PIN=SECRET), attempts=2)
    assert [REFUSED in answer for answer in talk(manager, "f pin=a", "pin=b", "pin=sesame")] == [False, False, True]
    assert "out open" in talk(manager, "f pin=sesame")[0]


def test_a_flood_of_names_resets_no_count(monkeypatch):
    monkeypatch.setattr(attempts, "MAX_TARGETS", 2)
    counts = attempts.Attempts(most=1)
    tries = [("a", "x"), ("b", "x"), ("c", "x"), ("a", "y")]
    assert [counts.allow(*each) for each in tries] == [True, True, False, False]
