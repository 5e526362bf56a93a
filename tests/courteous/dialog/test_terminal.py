"""`courteous dialog`, as a process."""

import os
import re
import select
import sys
from contextlib import suppress

import pytest

from courteous.dialog import read_dmml
from tests.courteous.dialog.support import LOGON, SAMPLES, TRADING, gist, talk, trading

CONVERSATION = (TRADING / "conversation.txt").read_text()


def test_the_papers_conversation_on_a_terminal_is_the_one_in_the_manual():
    pty = pytest.importorskip("pty")
    child, terminal = pty.fork()
    if not child:
        os.execv(sys.executable, [sys.executable, "-m", "courteous", "dialog", str(TRADING)])
    screen = b""

    def read_until(ending):
        nonlocal screen
        start = len(screen)
        while not screen[start:].endswith(ending):
            assert select.select([terminal], [], [], 60)[0], screen
            screen += os.read(terminal, 4096)

    try:
        for line in CONVERSATION.splitlines():
            read_until(b"\n> ")
            os.write(terminal, f"{line}\n".encode())
        with suppress(OSError):
            read_until(b"Goodbye.\r\n")
    finally:
        os.close(terminal)
        os.waitpid(child, 0)
    manual = re.search(r"```text\n(.*?)```", (SAMPLES.parent / "docs/dialogs.md").read_text("utf-8"), re.S)[1]
    assert [line.rstrip() for line in screen.decode().replace("\r\x1b[K", "").splitlines()] == manual.splitlines()
    assert b"adroit" not in screen


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_lines_from_a_pipe(cli, newline):
    done = cli("dialog", TRADING, stdin=CONVERSATION.replace("\n", newline))
    assert (done.returncode, done.stderr, done.stdout.count("Done.")) == (0, "", 1)


def test_a_file_of_moves(cli):
    done = cli("dialog", TRADING, "-m", TRADING / "moves.dmml")
    assert gist(read_dmml(done.stdout).moves[-1]) == ["done", "task"]
    assert cli("dialog", TRADING, "-m", TRADING / "moves.dmml", "--to", "voicexml").stdout.count("<vxml") == 4


def test_errors_say_where(cli):
    done = cli("dialog", TRADING, "-m", "-", stdin="<move>\n<request></move>")
    assert (done.returncode, done.stderr.startswith("<stdin>:2:")) == (2, True)
    assert "not a folder that holds a profile.dmml" in cli("dialog", "nowhere").stderr
    profile = (
        '<profile><template type="request"><schema id="s">\n  <ElementType nam="A"/></schema></template></profile>'
    )
    done = cli("dialog", ".", files={"profile.dmml": profile, "r.clp": "p."})
    assert "profile.dmml:2:3: error: ElementType has no attribute nam" in done.stderr


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("quantiy=5", "Sorry: buy has no such field; did you mean quantity?"),
        ("quantity=5 quantity=6", "Sorry: a field is given twice."),
        ("Quantity = 5, company=IBM", "buy: company IBM, quantity 5,"),
        ('company="a b=c" quantity=5', "buy: company a b=c, quantity 5,"),
        ("E=mc2", "buy: company E=mc2,"),
        ("I\x00BM", "Sorry: an answer cannot hold control characters."),
    ],
)
def test_lines_while_a_question_is_open(line, answer):
    assert talk(trading()[0], LOGON, "buy", line)[-1].startswith(answer)


def test_an_application_is_checked_with_its_fields_defined(cli):
    done = cli("dialog", TRADING, "--check")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "0 errors, 0 warnings.")
    profile = (TRADING / "profile.dmml").read_text()
    rules = "buy_price(1) <- buy_quantty(5).\n"
    done = cli("dialog", ".", "--check", files={"profile.dmml": profile, "rules.clp": rules})
    assert done.returncode == 2 and "buy_quantity" in done.stderr
