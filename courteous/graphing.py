"""A ruleset's predicates, rules, conflicts and priorities, as a graph to draw."""

from collections.abc import Collection, Iterable, Iterator
from itertools import product
from typing import Any

from courteous.compiler.analysis.disputes import may_match
from courteous.compiler.analysis.graphs import reachable
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.clp_writer import write_literal, write_term
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    OVERRIDES,
    TRUE,
    Aggregate,
    Definition,
    Forall,
    Literal,
    Naf,
    Predicate,
    Rule,
    Term,
)
from courteous.compiler.syntax.walk import walk
from courteous.compiler.terms import is_value
from courteous.drawing import Edge, Graph, Node
from courteous.rules import Rules


def graph(rules: Rules, show: Iterable[str] = ()) -> Graph:
    """With `show`, only those predicates and what they depend on."""
    survey = rules.compiler.survey
    written: list[Rule | Definition] = [*survey.rules, *survey.definitions]
    statements = {id(each): each for each in written if _heads(each)}
    edges = [*_dependencies(statements.values()), *_conflicts(survey), *_priorities(survey)]
    predicates = dict.fromkeys(end for edge in edges for end in edge[:2] if isinstance(end, Predicate))
    predicates |= dict.fromkeys([*survey.declarations, *(p for p in survey.facts if p != OVERRIDES)])
    drawn = Graph(nodes={predicate: _predicate_node(predicate, survey) for predicate in predicates}, edges=edges)
    drawn.nodes |= {key: _rule_node(each) for key, each in statements.items()}
    return _upstream(drawn, predicates, {show} if isinstance(show, str) else set(show))


def _heads(statement: Rule | Definition) -> list[Predicate]:
    if isinstance(statement, Rule):
        bare = statement.body == TRUE and statement.label == EMPTY_LABEL  # such a priority is only an arrow
        return [head.predicate for head in statement.heads if not (bare and head.predicate == OVERRIDES)]
    arity = len(statement.parameters) + (statement.kind != "relation")
    return [] if statement.body is None else [Predicate(statement.name, arity)]


def _uses(node: Any, functions: dict[str, Predicate], how: str = "") -> Iterator[tuple[Predicate, str]]:
    for part in walk(node, (Naf, Forall, Aggregate)):
        match part:
            case Literal(predicate):
                yield predicate, how
            case Naf(body):
                yield from _uses(body, functions, how or "naf")
            case Forall(_, condition, body):
                yield from _uses((condition, body), functions, how or "forall")
            case Aggregate(name, value, body):
                yield from _uses((value, body), functions, how or name)
            case str() if part in functions:
                yield functions[part], how


def _dependencies(statements: Collection[Rule | Definition]) -> Iterator[Edge]:
    functions = {
        each.name: _heads(each)[0] for each in statements if isinstance(each, Definition) and each.kind != "relation"
    }
    for each in statements:
        read = (each.body, *(head.args for head in each.heads)) if isinstance(each, Rule) else each.body
        yield from (Edge(used, id(each), how, "dashed" if how else "solid") for used, how in _uses(read, functions))
        yield from (Edge(id(each), head) for head in _heads(each))


def _conflicts(survey: Survey) -> Iterator[Edge]:
    for predicate in sorted(survey.concluded):
        if predicate.neg and (predicate.complement in survey.concluded or predicate.complement in survey.declarations):
            yield Edge(predicate.complement, predicate, "conflict", colour="red", arrows="both", ranks=False)
    for mutex in survey.mutexes:
        left, right = mutex.left.predicate, mutex.right.predicate
        yield Edge(left, right, "mutex", "solid" if mutex.given == TRUE else "dashed", "red", "both", ranks=False)
        for used, _ in _uses(mutex.given, {}):
            yield from (Edge(used, side, "given", "dashed", "red") for side in (left, right))


def _priorities(survey: Survey) -> Iterator[Edge]:
    """From each rule to those that it beats. A chain is drawn link by link."""
    by_label: dict[Term, list[Rule]] = {}
    for rule in survey.rules:
        if rule.label != EMPTY_LABEL or any(
            p in survey.in_mutexes or p.complement in survey.concluded for p in _heads(rule)
        ):
            by_label.setdefault(rule.label, []).append(rule)
    open_labels = [label for label in by_label if not is_value(label)]

    def labelled(term: Term) -> list[Rule]:
        labels = [term, *open_labels] if is_value(term) else by_label
        return [rule for label in labels if may_match(term, label) for rule in by_label.get(label, ())]

    steps = survey.priorities.steps()
    pairs = [(one, other, True) for one in steps for other in sorted(steps[one], key=show)]
    pairs += [
        (head.args[0], head.args[1], rule.body == TRUE)
        for rule in survey.rules
        for head in rule.heads
        if head.predicate == OVERRIDES
    ]
    for stronger, weaker, always in pairs:
        for one, other in product(labelled(stronger), labelled(weaker)):
            text = "beats" if always else "may beat"
            yield Edge(id(one), id(other), text, "bold" if always else "dashed", "amber", beside=True)


def _predicate_node(predicate: Predicate, survey: Survey) -> Node:
    kinds = [each.kind for each in survey.declarations.get(predicate, ()) if each.kind != "input"]
    label = "\n".join([str(predicate), *kinds])
    derived = predicate in survey.derived or any(each.name == predicate.name for each in survey.definitions)
    return Node(label, "ellipse", "green") if derived else Node(label, "cylinder")


def _rule_node(statement: Rule | Definition) -> Node:
    if isinstance(statement, Definition):
        return Node(f"define {show(statement.name)}", "rounded", "blue")
    label = [f"<{write_term(statement.label)}>"] * (statement.label != EMPTY_LABEL)
    heads = (text if len(text := write_literal(head)) <= 48 else text[:45] + "..." for head in statement.heads)
    return Node("\n".join([*label, *heads]), "rounded", "blue")


def _upstream(whole: Graph, predicates: Collection[Predicate], names: set[str]) -> Graph:
    if not names:
        return whole
    known = {predicate.name for predicate in predicates}
    for name in sorted(names - known):
        raise InputError(f"cannot show {name}: no rule or fact has that predicate", hint=did_you_mean(name, known))
    sources: dict[Any, list[Any]] = {}
    for edge in whole.edges:
        if edge.colour != "amber":
            sources.setdefault(edge.target, []).append(edge.source)
        if edge.arrows == "both":
            sources.setdefault(edge.source, []).append(edge.target)
    kept = reachable(sources, [predicate for predicate in predicates if predicate.name in names])
    if any(edge.label == "may beat" and kept.issuperset(edge[:2]) for edge in whole.edges):
        kept |= reachable(sources, [OVERRIDES])
    nodes = {key: node for key, node in whole.nodes.items() if key in kept}
    return Graph(whole.direction, nodes, [edge for edge in whole.edges if kept.issuperset(edge[:2])])
