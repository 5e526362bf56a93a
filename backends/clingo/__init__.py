"""The `clingo` back end."""

from collections import defaultdict
from typing import Any

from courteous.backends.clingo import values
from courteous.backends.clingo.assume import assume_integers, computed_columns
from courteous.backends.clingo.generate import Generator
from courteous.backends.clingo.steps import LARGEST
from courteous.backends.naming import comment_text, source_of
from courteous.backends.protocol import Backend, Model, Status
from courteous.backends.watchdog import too_large
from courteous.backends.worker import Workers
from courteous.compiler.limits import Limits
from courteous.compiler.program import Program
from courteous.compiler.runtime.values import Row, ValueTooLargeError, show
from courteous.compiler.table import Table
from courteous.templates import render

_ASSUMED_BOUNDS = (LARGEST, 10**9, 10**8, 10**7, 10**6)


def _stages(code: Generator, **closing: Any) -> list[tuple[Any, str]]:
    texts = [render("clingo/section.lp.j2", section=section) for section in code.sections]
    texts[0] = "\n".join([*code.facts(), texts[0]])
    texts[-1] += render("clingo/shown.lp.j2", code=code, **closing)
    return [(section.reductions, text) for section, text in zip(code.sections, texts, strict=True)]


class Clingo(Backend):
    name = "clingo"

    def __init__(self) -> None:
        self.workers = Workers(self.name, f"{__name__}.job")

    def status(self) -> Status:
        from importlib.metadata import version

        return Status(True, f"clingo {version('clingo')}")

    def warm_up(self) -> None:
        self.workers.warm_up()

    def run(self, program: Program, limits: Limits) -> Model:
        code = Generator(program, cite=False)
        functions = render("clingo/functions.py.j2", functions=code.functions) if code.functions.names else ""
        shown = self.workers.call(limits, "run", _stages(code, shown=program.results), functions, bool(code.doubtful))
        true: dict[str, list[Row]] = defaultdict(list)
        undefined: dict[str, list[Row]] = defaultdict(list)
        try:
            for atom in values.from_asp(shown):
                rows = true
                if type(atom) is tuple and atom[0] == "undefined":
                    rows, atom = undefined, atom[1]
                if type(atom) is tuple:
                    rows[atom[0]].append(atom[1:])
                else:
                    rows[atom].append(())
        except ValueTooLargeError as error:
            raise too_large(error) from None
        return Model(*({p: Table(p.arity, rows[code.name(p)]) for p in program.results} for rows in (true, undefined)))

    def emit(self, program: Program) -> str:
        shown = [*program.results, *(predicate for predicate in program.facts if predicate in program.outputs)]
        columns = computed_columns(program)
        for bound in _ASSUMED_BOUNDS[: None if columns else 1]:
            code = Generator(assume_integers(program, columns, bound), cite=True)
            if code.is_plain:
                return render(
                    "clingo/plain.lp.j2",
                    code=code,
                    text=_stages(code, shown=shown)[0][1],
                    renamed=[
                        (code.name(p), comment_text(str(p)))
                        for p in (*shown, *program.inputs)
                        if not p.role and code.name(p) != p.name
                    ],
                    assumed=sorted(columns),
                    bound=bound,
                )
        return self._with_driver(Generator(program, cite=True), shown)

    def _with_driver(self, code: Generator, shown: list[Any]) -> str:
        from courteous.backends.clingo import driver
        from courteous.backends.vendoring import support_for

        program = code.program
        body = render(
            "clingo/standalone.py.j2",
            code=code,
            functions=code.functions,
            stages=[(reductions, text.rstrip("\n").split("\n")) for reductions, text in _stages(code, shown=shown)],
            outputs={code.name(p): "neg " * p.neg + show(p.name) for p in shown if p in program.outputs},
            failures={code.name(p): source_of(failure.origin) for p, failure in program.failures.items()},
        )
        return render("clingo/header.py.j2", code=code, support=support_for(body, values, driver), body=body)


BACKEND = Clingo()
