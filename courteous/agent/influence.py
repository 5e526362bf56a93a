"""Which answers one changed fact can reach, so that a subscription need not work out the others again.

With `dear(?I) <- price(?I, ?P) and ?P > 50`, a change to `price(ink, 3)` can reach only `dear(ink)`: the first column
of `price` gives the first of `dear`.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from courteous.agent.layers import mentions
from courteous.compiler.syntax.tree import (
    OVERRIDES,
    Aggregate,
    Definition,
    Exists,
    Forall,
    Formula,
    Literal,
    Mutex,
    Predicate,
    Rule,
    Ruleset,
    Var,
)
from courteous.compiler.syntax.walk import find, variables, walk

Trace = tuple[int | None, ...]  # for each argument, the column of the changed fact that it must equal, if any
_ANSWER = Predicate("", 0)
_MOST_TRACES = 2000


class Influence:
    """Of stored facts on the values of a formula's `free` variables."""

    def __init__(self, ruleset: Ruleset, formula: Formula, free: Sequence[Var]) -> None:
        self._anywhere: Trace = (None,) * len(free)
        self._steps: dict[Predicate, list[tuple[Literal, Literal, set[Var]]]] = {}
        statements = (*ruleset, Rule((Literal(_ANSWER, tuple(free)),), formula))
        self._is_opaque = (
            mentions(statements).higher_order
            or any(each.body is not None or each.kind == "function" for each in find(Definition, statements))
            or any(each.name.startswith("@") for each in variables(statements))
        )
        for statement in statements:
            if isinstance(statement, Rule):
                terms = tuple(head.args for head in statement.heads)
                self._connect(statement, find(Literal, (statement.label, terms, statement.body)), statement.heads)
            elif isinstance(statement, Mutex):
                self._connect(statement, find(Literal, statement), (statement.left, statement.right))

    def _connect(self, statement: Any, causes: Iterable[Literal], effects: Sequence[Literal]) -> None:
        local = {Var("")}  # the names that may stand for different values in different places
        for part in walk(statement):
            if type(part) in (Exists, Forall, Aggregate):
                local.update(variables(part.value if type(part) is Aggregate else part.variables))
        for cause in causes:
            self._steps.setdefault(cause.predicate, []).extend((cause, effect, local) for effect in effects)

    def traces(self, inputs: Iterable[Predicate]) -> set[Trace]:
        """Every answer that a change to a row of one of these can add or remove fits one of the traces."""
        pending: list[tuple[Predicate, Trace]] = [(each, tuple(range(each.arity))) for each in inputs]
        reached: set[tuple[Predicate, Trace]] = set()
        while pending:
            if (found := pending.pop()) in reached:
                continue
            reached.add(found)
            predicate, trace = found
            if self._is_opaque or predicate == OVERRIDES or len(reached) > _MOST_TRACES:
                return {self._anywhere}
            pending.append((predicate.complement, trace))
            for cause, effect, local in self._steps.get(predicate, ()):
                pairs = zip(cause.args, trace, strict=True)
                known: dict[Any, int] = {
                    term: at for term, at in pairs if at is not None and type(term) is Var and term not in local
                }
                pending.append((effect.predicate, tuple(known.get(term) for term in effect.args)))
        return {trace for predicate, trace in reached if predicate == _ANSWER}
