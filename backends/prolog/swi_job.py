"""What a SWI-Prolog worker runs. Importing pyswip starts the engine, so only a worker imports this."""

from typing import Any

from pyswip import Prolog, registerForeign

from courteous.backends.prolog.hosting import ANSWERS, answer, files
from courteous.backends.prolog.values import SWI, XSB

_raised: list[Exception] = []


def _ask_python(dialect: Any, request: Any, reply: Any) -> bool:
    """Text crosses as ASCII, which pyswip does not garble: the request is URL-encoded."""
    from urllib.parse import unquote

    try:
        reply.unify(answer(unquote(str(request)), SWI if str(dialect) == "swi" else XSB))
    except Exception as error:  # ctypes would swallow it
        _raised.append(error)
        reply.unify("stop")
    return True


def _ask(query: str) -> list[Any]:
    return list(Prolog.query(query))


registerForeign(_ask_python, "ask_python", 3)
_ask("set_prolog_flag(stack_limit, 1 000 000 000 000), set_prolog_flag(optimise, true)")


def run(program: str, facts: str, dialect: str) -> str:
    """Each program gets a module of its own, which goes when it is done."""
    with files(program, facts):
        if dialect == "xsb":
            _ask("use_module(library(dialect/xsb/source))")
        loaded = _ask(
            "statistics(errors, _Before), \\+ \\+ in_temporary_module(_M, true, "
            "(load_files(_M:'program.P', []), statistics(errors, _Before), _M:serve)), unload_file('program.P')"
        )
        if _raised:
            raise _raised.pop()
        if not loaded:
            raise RuntimeError("the emitted program does not load")
        return ANSWERS.read_bytes().decode()
