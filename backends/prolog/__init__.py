"""What the `swi` and `xsb` back ends share."""

import re
import shutil
from typing import Any

from courteous.backends.naming import source_of
from courteous.backends.prolog.generate import Generator
from courteous.backends.prolog.values import END_OF_PART, Dialect, atom, read_cells, too_wide
from courteous.backends.protocol import Backend, Model
from courteous.backends.watchdog import out_of_memory, too_large
from courteous.backends.worker import Workers
from courteous.compiler.errors import EngineError, UnsupportedError
from courteous.compiler.limits import Limits
from courteous.compiler.program import Program
from courteous.compiler.runtime.values import ValueTooLargeError, show
from courteous.compiler.syntax.tree import Predicate
from courteous.compiler.table import Table
from courteous.templates import render

INSTALL_SWI = "install SWI-Prolog: `apt install swi-prolog-nox` or `brew install swi-prolog`"
_swi_workers = Workers("SWI-Prolog", f"{__name__}.swi_job")


class Prolog(Backend):
    """Runs its dialect on SWI-Prolog, unless a subclass has a better `host`."""

    def __init__(self, dialect: Dialect) -> None:
        self.name = dialect.name
        self.dialect = dialect

    def host(self) -> tuple[Workers, str] | None:
        """The workers to run on, and their last argument; None if nothing is installed."""
        return (_swi_workers, self.name) if shutil.which("swipl") else None

    def warm_up(self) -> None:
        if host := self.host():
            host[0].warm_up()

    def run(self, program: Program, limits: Limits) -> Model:
        host = self.host()
        if host is None:
            raise EngineError(f"the engine {self.name} is not installed", hint=self.status().detail)
        code = Generator(program, self.dialect, cite=False)
        facts = "".join(code.facts())
        text = render("prolog/hosted.pl.j2", code=code, on_swi=host[0] is _swi_workers)
        outcome, *parts = host[0].call(limits, "run", text, facts, host[1]).split(END_OF_PART)[::-1]
        if "too_wide" in outcome:
            raise too_wide(self.name, "a computed number")
        if "Too many registers" in outcome:
            message = f"{self.name} cannot load a rule or fact with more than some 250 items, columns or variables"
            raise UnsupportedError(message, hint="put a long list in a table, or try another --engine")
        if "resource_error" in outcome:
            raise out_of_memory(limits)
        if outcome != "done":
            raise EngineError(f"{self.name} failed: {outcome[:300]}", hint="try another --engine")
        try:
            true, undefined = ({p: _table(p, parts.pop()) for p in program.results} for _ in range(2))
        except ValueTooLargeError as error:
            raise too_large(error) from None
        return Model(true, undefined)

    def emit(self, program: Program) -> str:
        code = Generator(program, self.dialect, cite=True)
        if code.needs.hosted:
            names = ", ".join(sorted(code.needs.hosted))
            hint = f"`courteous run --engine {self.name}` can run it; `--to python` and `--to clingo` can emit it"
            raise UnsupportedError(f"a Prolog program that stands alone cannot compute {names}", hint=hint)
        shown = [p for p in (*program.results, *program.facts) if p in program.outputs]
        facts = "".join(code.facts())
        return render(
            "prolog/standalone.pl.j2",
            code=code,
            facts=facts,
            wide_constants=re.search(r"\d{10}", facts + repr(code.rules)) is not None,
            shown=[(p, atom("neg " * p.neg + show(p.name))) for p in shown],
            failures=[
                (p, atom(source_of(program.failures[p].origin))) for p in program.results if p in program.failures
            ],
            ties=[p for p in (*program.results, *program.facts) if p in program.ties],
        )


def _table(predicate: Predicate, text: str) -> Table:
    """A row without columns is sent as one cell."""
    values: list[Any] = read_cells(text)
    if not predicate.arity:
        return Table(0, [()] * bool(values))
    return Table.of_columns([values[column :: predicate.arity] for column in range(predicate.arity)])
