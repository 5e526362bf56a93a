"""Resolves "one value per key" in time linear in the candidates, when the labels are ranked and nothing is undefined.

The unrefuted values of a key are then those of its best-ranked candidates.
"""

from collections.abc import Iterable

from courteous.compiler.analysis.disputes import Dispute
from courteous.compiler.passes.resolve_pairwise import MOST_TEAMS, team_role
from courteous.compiler.program import Atom, Check, Clause, Program, Tie, auxiliary, general
from courteous.compiler.syntax.tree import Predicate, Term, Var
from courteous.compiler.table import Table
from courteous.compiler.terms import substitute


def resolve_keyed(dispute: Dispute, prefer_ranks: bool) -> Program:
    predicate, origin = dispute.predicates[0], dispute.oppositions[0].origin
    head = general(predicate)
    key = _key_of(dispute, head)
    winner = auxiliary("unrefuted", predicate, head.args) if dispute.may_tie else head
    few = len(dispute.teams) <= (1 if prefer_ranks else MOST_TEAMS)
    if not (few or dispute.may_tie):
        return _by_rank_alone(dispute, winner)
    clauses = list(_by_negation(dispute, winner) if few else _by_rank(dispute, winner))
    if not dispute.may_tie:
        return Program(tuple(clauses), frozenset())
    value = next(argument for argument in head.args if argument not in key)
    number = Var("N")
    values = _helper("values", predicate, (*key, number))
    tied = _helper("conflict", predicate, head.args)
    clauses += [
        Clause(values._replace(args=(*key, value)), (winner,), origin, reduce="count"),
        Clause(tied, (values, Check("greaterThan", (number, 1)), winner), origin),
        Clause(head, (winner, values._replace(args=(*key, 1))), origin),
    ]
    return Program(tuple(clauses), frozenset(), ties={tied.predicate: Tie(tied, (head,), key, origin)})


def _helper(role: str, predicate: Predicate, args: Iterable[Term]) -> Atom:
    """Without the arity in their roles, `p/2` and `p/3` would share the helpers that hold only a key."""
    return auxiliary(f"{role}/{predicate.arity}", predicate, args)


def _key_of(dispute: Dispute, atom: Atom) -> tuple[Term, ...]:
    return tuple(atom.args[column] for column in dispute.key or ())


def _by_negation(dispute: Dispute, winner: Atom) -> Iterable[Clause]:
    """A team wins the keys that no stronger team claims."""
    predicate, key = dispute.predicates[0], _key_of(dispute, winner)
    stronger: list[Atom] = []
    for number, team in enumerate(dispute.teams):
        claim = _helper(team_role("claimed", team, number), predicate, key)
        origin = team.clauses[0].origin
        if (fixed := dispute.fixed_value(team)) is not None:
            yield from (c._replace(head=claim._replace(args=_key_of(dispute, c.head))) for c in team.clauses)
            value = dict(zip((argument for argument in winner.args if argument not in key), fixed, strict=True))
            yield Clause(winner._replace(args=substitute(winner.args, value)), (claim, *stronger), origin)  # type: ignore[arg-type]
        else:
            candidate = _helper(team_role("candidate", team, number), predicate, winner.args)
            yield from (c._replace(head=candidate._replace(args=c.head.args)) for c in team.clauses)
            yield Clause(claim, (candidate,), origin)
            yield Clause(winner, (candidate, *stronger), origin)
        stronger.append(claim.negated)


def _by_rank(dispute: Dispute, winner: Atom) -> Iterable[Clause]:
    predicate, origin, rank = dispute.predicates[0], dispute.oppositions[0].origin, Var("Rank")
    candidate = _helper("candidate", predicate, (rank, *winner.args))
    for number, team in enumerate(dispute.teams):
        yield from (c._replace(head=candidate._replace(args=(number, *c.head.args))) for c in team.clauses)
    best = _helper("best", predicate, (*_key_of(dispute, winner), rank))
    yield Clause(best, (candidate,), origin, reduce="min")
    yield Clause(winner, (candidate, best), origin)


def _by_rank_alone(dispute: Dispute, winner: Atom) -> Program:
    """Each team gives one fixed value, so the best rank tells the value, and no join with the candidates is needed."""
    predicate, origin, rank = dispute.predicates[0], dispute.oppositions[0].origin, Var("Rank")
    key = _key_of(dispute, winner)
    claim, best = _helper("claimed", predicate, (rank, *key)), _helper("best", predicate, (*key, rank))
    offer = _helper("offer", predicate, (rank, *(argument for argument in winner.args if argument not in key)))
    clauses = [
        clause._replace(head=claim._replace(args=(number, *_key_of(dispute, clause.head))))
        for number, team in enumerate(dispute.teams)
        for clause in team.clauses
    ]
    clauses += [Clause(best, (claim,), origin, reduce="min"), Clause(winner, (best, offer), origin)]
    offers = [(number, *(dispute.fixed_value(team) or ())) for number, team in enumerate(dispute.teams)]
    return Program(tuple(clauses), frozenset(), {offer.predicate: Table(len(offer.args), offers)})
