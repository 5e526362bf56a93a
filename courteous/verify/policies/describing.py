"""Says what a replayed input leads to."""

from collections.abc import Iterable
from dataclasses import replace

from courteous.backends.protocol import Model
from courteous.compiler.errors import InputError
from courteous.compiler.program import Program
from courteous.compiler.runtime.values import show
from courteous.compiler.source import place_of
from courteous.compiler.syntax.clp_writer import write_literal, write_term
from courteous.compiler.syntax.tree import EMPTY_LABEL, Literal, Rule
from courteous.compiler.syntax.walk import find
from courteous.explanation.result import Explanation
from courteous.failures import raise_failures
from courteous.results import Literals, row_order

_MOST_LINES = 8


def brief(lines: Iterable[str]) -> tuple[str, ...]:
    listed = list(lines)
    more = len(listed) - _MOST_LINES
    return (*listed[:_MOST_LINES], f"and {more:,} more") if more > 1 else tuple(listed)


def error_lines(program: Program, model: Model) -> list[str]:
    try:
        raise_failures(program, model)
    except InputError as error:
        place = error.diagnostics[0].place
        return [(f"{place._replace(column=0)}: " if place else "") + error.message]
    return []


def breach_lines(rule: Rule, model: Model) -> list[str]:
    """The values that break a claim, and what is concluded of the predicates that it mentions."""
    head = rule.heads[0]
    is_true = head.predicate in model.true
    row = min((model.true if is_true else model.undefined)[head.predicate].rows, key=row_order)
    values = ", ".join(f"{write_term(name)} = {show(value)}" for name, value in zip(head.args, row, strict=True))
    mentioned = {use.predicate for use in find(Literal, rule.body)}
    true, undefined = (Literals({p: table for p, table in part.items() if p in mentioned}) for part in model)
    verb = "is false" if is_true else "is undefined"
    return [
        f"the claim {verb}{' for ' * bool(values)}{values}",
        *map(str, true),
        *(f"undefined {u}" for u in undefined),
    ]


def tie_line(why: Explanation) -> str:
    """Why one side of a conflict is not concluded, without the rules that have no part in it."""
    roots = [replace(root, because=[s for s in root.because if s.kind != "rule" or s.truth]) for root in why.roots]
    return replace(why, roots=roots).reason


def rule_name(rule: Rule) -> str:
    place = place_of(rule.at)
    name = write_literal(rule.heads[0]) if rule.label == EMPTY_LABEL else f"<{write_term(rule.label)}>"
    return f"{place._replace(column=0)}: {name}" if place else name
