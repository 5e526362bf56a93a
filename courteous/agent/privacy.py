"""Merges senders' statements with ours, so that their labels are their own and our candidates refute theirs.

A sender's `late(me) <- body` for an open predicate that we dispute becomes

    'offered: late'(me) <- body.
    late(me) <- body and naf 'ruled out: late'(me).
    'ruled out: late'(?X) <- 'offered: late'(?X) and 'ours: neg late'(?X).

A priority would not do: a refuted candidate still refutes, and our own `overrides` rules may match any label.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from courteous.agent.layers import Entry
from courteous.agent.ownership import RESERVED
from courteous.agent.scope import Slice, Source
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.program import general
from courteous.compiler.runtime.values import LIST, String
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    OVERRIDES,
    Definition,
    Literal,
    Mutex,
    Naf,
    Predicate,
    Priority,
    Rule,
    Ruleset,
    Statement,
    Term,
    Test,
    Var,
    conjoin,
)
from courteous.compiler.syntax.walk import rewrite


class Merged(NamedTuple):
    ruleset: Ruleset
    feeds: dict[Predicate, Source]  # where each input's rows are kept


def merge(part: Slice) -> Merged:
    ours = [*part.files.statements, *(entry.statement for entry in part.trusted)]
    theirs = [statement for entry in part.others for statement in _with_own_labels(entry)]
    offered = {head.predicate for rule in _rules(theirs) for head in rule.heads}
    offered.update(source.predicate for source in part.sources if not source.trusted)
    offered = {predicate for predicate in offered if predicate.name in part.opened}
    survey = Survey(tuple(ours) if offered else ())
    candidates = survey.concluded | {source.predicate for source in part.sources if source.trusted}
    disputes = [each for each in _oppositions(offered, survey.mutexes) if each.right.predicate in candidates]
    guarded, rivals = {each.left.predicate for each in disputes}, {each.right.predicate for each in disputes}

    feeds: dict[Predicate, Source] = {}
    for source in part.sources:
        head = _general(source.predicate)
        direct = source.predicate not in feeds and (source.trusted or source.predicate not in guarded)
        kept = _renamed(f"stored {source.layer}", head)
        if direct:
            feeds[source.predicate] = source
        else:
            (ours if source.trusted else theirs).append(Rule((head,), kept))
        if not direct or (source.trusted and source.predicate in rivals):
            feeds[kept.predicate] = source
        if direct and source.trusted and source.predicate in rivals:
            ours.append(Rule((_renamed("ours", head),), kept))

    heads = ((rule, head) for rule in _rules(ours) for head in rule.heads if head.predicate in rivals)
    added: list[Statement] = [Rule((_renamed("ours", head),), rule.body, at=rule.at) for rule, head in heads]
    added += [_ruling(dispute, _has_candidate_rules(dispute.right.predicate, survey)) for dispute in disputes]
    if part.higher_order:
        stored = {source.predicate for source in part.sources if not source.predicate.neg}
        added += [Definition("relation", each.name, _variables(each), None) for each in sorted(stored)]
    return Merged((*ours, *(each for statement in theirs for each in _yielding(statement, guarded)), *added), feeds)


def _rules(statements: Iterable[Statement]) -> list[Rule]:
    return [statement for statement in statements if isinstance(statement, Rule)]


def _variables(predicate: Predicate) -> tuple[Var, ...]:
    return tuple(argument for argument in general(predicate).args if isinstance(argument, Var))


def _general(predicate: Predicate) -> Literal:
    return Literal(predicate, _variables(predicate))


def _renamed(role: str, literal: Literal) -> Literal:
    name, arity, neg, _ = literal.predicate
    return Literal(Predicate(f"{role}{RESERVED}{'neg ' * neg}{name}", arity), literal.args, literal.at)


def _with_own_labels(entry: Entry) -> Iterator[Statement]:
    """One rule for each head, with each label `L` as `'label of'("sender", L)`."""

    def own(label: Term) -> Term:
        return label if label == EMPTY_LABEL else ("label of", String(entry.owner), label)

    def relabel(part: Any) -> Any:
        if isinstance(part, Literal) and part.predicate._replace(neg=False) == OVERRIDES:
            return replace(part, args=tuple(map(own, part.args)))
        if isinstance(part, Priority):
            return replace(part, labels=tuple(map(own, part.labels)))
        return replace(part, label=own(part.label)) if isinstance(part, Rule) else part

    statement = rewrite(relabel, entry.statement)
    if isinstance(statement, Rule):
        yield from (replace(statement, heads=(head,)) for head in statement.heads)
    else:
        yield statement


def _oppositions(offered: set[Predicate], mutexes: Iterable[Mutex]) -> Iterator[Mutex]:
    """Each way that an offered literal, on the left, can be opposed."""
    for predicate in sorted(offered):
        yield Mutex(_general(predicate), _general(predicate.complement))
    numbers = count()
    for mutex in mutexes:
        left, right = rewrite(
            lambda part: Var(f"#any{next(numbers)}") if part == Var("") else part, (mutex.left, mutex.right)
        )
        for one, other in ((left, right), (right, left)):
            if one.predicate in offered:
                yield replace(mutex, left=one, right=other)


def _has_candidate_rules(predicate: Predicate, survey: Survey) -> bool:
    """False for what is sensed or defined, whose candidates cannot be listed apart."""
    computed = {each.name for each in survey.definitions if each.body is not None}
    return predicate.name not in computed and predicate != OVERRIDES and predicate not in survey.declared("sensor")


def _ruling(dispute: Mutex, listed: bool) -> Rule:
    """If our candidates are not `listed`, the offer is ruled out as though we had one."""
    left, right = dispute.left, dispute.right
    if not listed:
        left = _general(left.predicate)
    conditions = [_renamed("ours", right), dispute.given] if listed else []
    if left.predicate == right.predicate:  # a literal never opposes itself
        conditions.append(Test("notEquals", ((LIST, *left.args), (LIST, *right.args))))
    return Rule((_renamed("ruled out", left),), conjoin(_renamed("offered", left), *conditions), at=dispute.at)


def _yielding(statement: Statement, guarded: set[Predicate]) -> Iterator[Statement]:
    if isinstance(statement, Rule) and (head := statement.heads[0]).predicate in guarded:
        yield Rule((_renamed("offered", head),), statement.body, at=statement.at)
        statement = replace(statement, body=conjoin(statement.body, Naf(_renamed("ruled out", head))))
    yield statement
