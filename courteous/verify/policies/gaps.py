"""The claim that a predicate leaves no case out."""

from collections import Counter

from courteous.compiler.errors import InputError
from courteous.compiler.syntax.tree import TRUE, Aggregate, Literal, Naf, Predicate, Term, Var, disjoin
from courteous.compiler.syntax.walk import find
from courteous.verify.options import no_such_predicate
from courteous.verify.policies.claims import Claim, always
from courteous.verify.policies.subject import Subject


def no_gaps(subject: Subject, name: str) -> Claim:
    """`always order(?O, ?, ?) implies discount(?O, ?)`, or with `... or neg ships(?O)` if rules conclude that."""
    found = sorted({p._replace(neg=False) for p in subject.survey.concluded if p.name == name})
    if not found:
        raise no_such_predicate(name, subject.known, None, f"{name} that they conclude")
    predicate = found[0]
    fixed = _mutex_key(subject, predicate)
    key = [0][: predicate.arity] if fixed is None else fixed
    # The cases are the rows of the table that most of the predicate's rules take its key from.
    sources: Counter[tuple[Predicate, tuple[int, ...]]] = Counter()
    names: dict[int, Term] = {}
    for rule in subject.survey.rules:
        for head in (head for head in rule.heads if head.predicate._replace(neg=False) == predicate):
            for use in find(Literal, rule.body, (Naf, Aggregate)):
                if key and all(isinstance(head.args[c], Var) and head.args[c] in use.args for c in key):
                    sources[use.predicate, tuple(use.args.index(head.args[c]) for c in key)] += 1
                    names = names or {column: head.args[column] for column in key}
    if len(found) > 1 or (key and not sources):
        hint = f"state it yourself: --always 'CASE(?X) implies {name}(?X, ...)'"
        raise InputError(f"cannot tell which cases {name} should cover", hint=hint)
    args = tuple(names.get(column, Var("")) for column in range(predicate.arity))
    outcomes = [p for p in (predicate, predicate.complement) if p in subject.survey.concluded]
    if fixed is not None and len(key) < predicate.arity:
        del outcomes[1:]  # to rule one value out is not to give one
    decided = disjoin(*(Literal(p, args) for p in outcomes))
    if not key:
        return always(TRUE, decided, None)
    inputs = subject.problem.inputs
    table, columns = max(sources, key=lambda source: (source[0] in inputs, sources[source], source[0].arity))
    placed = dict(zip(columns, names.values(), strict=True))
    return always(Literal(table, tuple(placed.get(c, Var("")) for c in range(table.arity))), decided, None)


def _mutex_key(subject: Subject, predicate: Predicate) -> list[int] | None:
    """The columns that a mutex holds fixed."""
    for mutex in subject.survey.mutexes:
        if mutex.left.predicate == predicate == mutex.right.predicate:
            return [column for column, arg in enumerate(mutex.left.args) if arg == mutex.right.args[column]]
    return None
