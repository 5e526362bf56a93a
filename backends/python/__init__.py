"""The `python` back end: generated code, run in this process."""

import platform
from collections.abc import Callable, Collection, Sequence

from courteous.backends.naming import comment_text, source_of
from courteous.backends.protocol import Backend, Model, Status
from courteous.backends.python.expressions import literal, tuple_of
from courteous.backends.python.generate import Generator
from courteous.backends.vendoring import runtime_namespace, support_for
from courteous.backends.watchdog import watched
from courteous.compiler.kinds import Kind
from courteous.compiler.limits import Limits
from courteous.compiler.program import Program, Tie
from courteous.compiler.runtime.table import Sort
from courteous.compiler.runtime.values import Row, show
from courteous.compiler.syntax.tree import Predicate, Term, Var
from courteous.compiler.table import Table
from courteous.templates import render

Relations = Sequence[Collection[Row]]
# Takes the rows of `program.facts` and then of `program.inputs`. Gives those of `program.results`: true, undefined.
Evaluator = Callable[..., tuple[Relations, Relations]]
_TYPES = {Sort.NUMBER: "NUMBER_TYPES", Sort.DATE: "(date,)", Sort.SYMBOL: "(str,)", Sort.STRING: "(String,)"}
_NO_SYMBOL = "(String, date, tuple, *NUMBER_TYPES)"


def evaluator(program: Program) -> Evaluator:
    namespace = dict(runtime_namespace())
    exec(compile(render("python/evaluate.py.j2", code=Generator(program, cite=False)), "<rules>", "exec"), namespace)
    return namespace["evaluate"]  # type: ignore[no-any-return]


def model_of(program: Program, true: Relations, undefined: Relations) -> Model:
    def tables(relations: Relations) -> dict[Predicate, Table]:
        return {p: Table(p.arity, rows) for p, rows in zip(program.results, relations, strict=True) if rows}

    return Model(tables(true), tables(undefined))


class Python(Backend):
    name = "python"

    def status(self) -> Status:
        return Status(True, f"Python {platform.python_version()}, in process")

    def run(self, program: Program, limits: Limits) -> Model:
        rows = [*(table.rows for table in program.facts.values()), *[()] * len(program.inputs)]
        return model_of(program, *watched(limits, evaluator(program), *rows))

    def emit(self, program: Program) -> str:
        results = list(enumerate(program.results))
        facts = list(enumerate(program.facts))
        body = render(
            "python/standalone.py.j2",
            code=Generator(program, cite=True),
            facts=[(comment_text(str(p)), [*map(literal, dict.fromkeys(t.rows))]) for p, t in program.facts.items()],
            inputs=[(_key(p), *_checks(program, p._replace(role=""), kinds)) for p, kinds in program.inputs.items()],
            required=[_key(p) for p in program.inputs if p._replace(role="") in program.columns],
            declared=sorted(map(_key, program.columns)),
            outputs=[(_key(p), "neg " * p.neg + show(p.name), n) for n, p in results if p in program.outputs],
            stated=[(_key(p), "neg " * p.neg + show(p.name), n) for n, p in facts if p in program.outputs],
            ties=[(*_conflict(program.ties[p]), f"true[{n}]") for n, p in results if p in program.ties]
            + [(*_conflict(program.ties[p]), f"FACTS[{n}]") for n, p in facts if p in program.ties],
            failures=[(source_of(program.failures[p].origin), n) for n, p in results if p in program.failures],
        )
        return render("python/header.py.j2", support=support_for(body), body=body)


def _checks(program: Program, predicate: Predicate, kinds: Sequence[Kind]) -> tuple[list[str], tuple[str, ...], bool]:
    """The types that each column of an input accepts, as source; the columns' names; and whether it is summed."""
    expected = program.expected.get(predicate, [Sort.ANY] * len(kinds))
    types = [
        _TYPES.get(kind.sorts) or _TYPES.get(sorts) or ("()" if kind.sorts & Sort.SYMBOL else _NO_SYMBOL)
        for kind, sorts in zip(kinds, expected, strict=True)
    ]
    return types, program.columns.get(predicate, ()), predicate in program.counted


def _key(predicate: Predicate) -> str:
    return "neg " * predicate.neg + predicate.name


def _conflict(tie: Tie) -> tuple[str, str]:
    """As source: the literals in conflict, and the row that gives their values."""

    def spelt(term: Term) -> str:
        if isinstance(term, Var):
            return f"X{tie.row.args.index(term)}"
        return tuple_of([*map(spelt, term)]) if isinstance(term, tuple) else literal(term)

    return spelt(tuple((_key(atom.predicate), atom.args) for atom in tie.literals)), spelt(tie.row.args)


BACKEND = Python()
