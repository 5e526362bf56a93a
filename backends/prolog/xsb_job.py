"""What an XSB worker runs: one `xsb` process for each program."""

import subprocess
from collections.abc import Iterator
from typing import IO, cast

from courteous.backends.prolog.hosting import ANSWERS, answer, files
from courteous.backends.prolog.values import END_OF_PART, XSB

_MARK = END_OF_PART.encode()


def _requests(output: IO[bytes], other: list[bytes]) -> Iterator[str]:
    """A request is between two marks, the second at the end of a line. All else is XSB's own talk."""
    pending = b""
    for line in output:
        pending += line
        if pending.count(_MARK) == 2:
            yield pending.split(_MARK)[1].decode()
            pending = b""
    other.append(pending)


def run(program: str, facts: str, executable: str) -> str:
    # The launcher passes its arguments through a shell, so the goal goes on standard input.
    command = [executable, "--nobanner", "--quietload", "--noprompt"]
    pipe, said = subprocess.PIPE, list[bytes]()
    with files(program, facts), subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as xsb:
        goals = cast(IO[bytes], xsb.stdin)

        def send(term: str) -> None:
            goals.write(f"{term}.\n".encode())
            goals.flush()

        send("catch((load_dyn('program.P'), serve), Error, (write(Error), nl)), halt ; halt")
        for request in _requests(cast(IO[bytes], xsb.stdout), said):
            send(answer(request, XSB))
        if xsb.wait() or not ANSWERS.exists():
            return f"status {xsb.returncode}: {said[0].decode(errors='replace').strip()[-280:]}"  # as the outcome
        return ANSWERS.read_bytes().decode()
