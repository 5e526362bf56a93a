"""The roots of an explanation: a query's answers, or the reason that it has none."""

from courteous.compiler.analysis.graphs import components, is_cyclic, shortest_path
from courteous.compiler.syntax.clp_writer import write_formula
from courteous.compiler.syntax.tree import Var
from courteous.compiler.table import Table, sorted_rows
from courteous.explanation.claims import Claims
from courteous.explanation.evidence import FALSE, TRUE, UNDEFINED, NotAskedError
from courteous.explanation.result import Explanation
from courteous.explanation.steps import Step, more, reached
from courteous.explanation.wording import condition_text
from courteous.queries import Query

_NEGATIVE = ("negation", "refutation", "tie", "choice")
_LONGEST_CYCLE = 12


def explain_query(claims: Claims, query: Query, limit: int) -> Explanation:
    """It is incomplete if `claims.not_asked` has gained anything."""
    true, undefined = (part.get(query.predicate) or Table(0) for part in claims.evidence.model)
    roots: list[Step] = []
    try:
        for table, truth in ((true, TRUE), (undefined, UNDEFINED)):
            for row in sorted_rows(table.rows)[: limit - len(roots)]:
                roots.append(_answer(claims, query, dict(zip(map(Var, query.variables), row, strict=True)), truth))
        roots += more(len(true) + len(undefined) - len(roots), "answer", TRUE if true else UNDEFINED)
        roots = roots or [_no_answer(claims, query)]
        claims.complete(roots)
        for step in list(reached(roots)):
            step.because += claims.instead(step)
        for root in roots:
            if root.truth == UNDEFINED:
                root.because = [*_cycle(root), *root.because]
    except NotAskedError as error:
        claims.not_asked[error.args[0]] = None
    truth = TRUE if true else UNDEFINED if undefined else FALSE
    return Explanation(write_formula(query.rule.body), truth, roots, claims.evidence.engine)


def _answer(claims: Claims, query: Query, values: dict[Var, object], truth: int) -> Step:
    (body,) = claims.book.readings(claims.evidence.query_rule)[0].body.inner
    binding, _ = claims.search.best(body.parts, values)
    steps = claims.narrator.holds(body, binding)
    text = f"{condition_text(body, binding)} {'holds' if truth == TRUE else 'is undefined'}"
    return steps[0] if len(steps) == 1 else Step("condition", text, truth, steps)


def _no_answer(claims: Claims, query: Query) -> Step:
    (body,) = claims.book.readings(claims.evidence.query_rule)[0].body.inner
    steps = claims.narrator.fails(body, {})
    if len(steps) == len(body.conjuncts) == 1 and steps[0].kind != "case":
        return steps[0]
    return Step("condition", f"{condition_text(body)} {'has no answer' if query.variables else 'fails'}", FALSE, steps)


def _cycle(root: Step) -> list[Step]:
    """A cycle of undefined literals that runs through negation or defeat."""
    graph = {step: [each for each in step.because if each.truth == UNDEFINED] for step in reached([root])}
    graph = {step: following for step, following in graph.items() if step.truth == UNDEFINED}
    for members in components(graph):
        inside = set(members)
        turn = (
            next((step for step in graph if step in inside and step.kind in _NEGATIVE), None) if members[1:] else None
        )
        if turn and is_cyclic(graph, members):
            start = next(step for step in graph if step in inside and step.kind == "literal")
            path = shortest_path(graph, start, turn)[:-1] + shortest_path(graph, turn, start)
            names = [str(step.literal) for step in path if step.kind == "literal"]
            if len(names) > _LONGEST_CYCLE:
                names[_LONGEST_CYCLE - 2 : -1] = [f"{len(names) - _LONGEST_CYCLE + 1:,} more"]
            return [Step("cycle", f"a cycle runs through negation or defeat: {' -> '.join(names)}", UNDEFINED)]
    return []
