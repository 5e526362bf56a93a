"""The seller's side of the contract net."""

import logging
from typing import Any

from courteous.acl.message import Message
from courteous.agent.asking import UnsettledError, conflict_error, reason_for
from courteous.agent.knowledge import PRIVATE, Home, View
from courteous.agent.layers import Layer
from courteous.agent.policy import NotUnderstoodError, RefusedError
from courteous.agent.proposals import Proposal
from courteous.agent.request import Request
from courteous.agent.shapes import instance, pattern_of
from courteous.agent.stating import admit, ground, sort_out
from courteous.compiler.program import general
from courteous.compiler.runtime.values import Row, String
from courteous.compiler.syntax.clp_writer import write_literal
from courteous.compiler.syntax.tree import Literal, Predicate, Rule, Var
from courteous.compiler.table import Table, sorted_rows
from courteous.compiler.terms import is_value

_log = logging.getLogger(__name__)


def _is_anothers(request: Request, view: View, row: Row) -> bool:
    """Whether a term is about a case that others stated: its first argument is that of their open facts only."""
    knowledge = request.agent.knowledge
    _, layers = knowledge.open(view)
    own = _own_layers(request, view)
    stating = [layer for layer in layers if _states(layer, row[0], knowledge.policy.open)] if row else []
    return bool(stating) and not any(layer in stating for layer in own)


def _heads(layer: Layer) -> list[Literal]:
    return [
        head for entry in layer.outline.entries if isinstance(entry.statement, Rule) for head in entry.statement.heads
    ]


def _states(layer: Layer, case: Any, opened: frozenset[str]) -> bool:
    relations = (rows for predicate, rows in layer.relations.items() if predicate.name in opened and predicate.arity)
    return any(case in rows.indexed((0,)) for rows in relations) or any(
        head.predicate.name in opened and head.args[:1] == (case,) for head in _heads(layer)
    )


def _own_layers(request: Request, view: View) -> list[Layer]:
    private = request.agent.knowledge.layers.get(Home(view.ontology, PRIVATE, view.who))
    return [*view.passing, *([private] if private else [])]


async def _questions(request: Request, view: View, predicate: Predicate) -> list[Literal]:
    """For the terms that the buyer's statements can reach, such as those of its own order; failing that, for all."""
    everything = Literal(predicate, general(predicate).args)
    plan, _, _, scope = await request.agent.reasoner.ready(view, everything)
    stated: dict[Predicate, list[Row]] = {}
    for layer in _own_layers(request, view):
        for each, rows in layer.relations.items():
            stated.setdefault(each, []).extend(rows)
        for head in _heads(layer):
            stated.setdefault(head.predicate, []).append(pattern_of(head, frozenset(scope.functions)))
    questions = {}
    for each, listed in stated.items():
        for trace in plan.influence.traces([each]) if scope.ours.has(each.name) else ():
            for row in listed:
                pairs = zip(everything.args, trace, strict=True)
                args = tuple(row[at] if at is not None and is_value(row[at]) else free for free, at in pairs)
                questions[Literal(predicate, args)] = True
    return [*questions] if questions and everything not in questions else [everything]


async def _terms(request: Request, view: View) -> list[Literal]:
    agent = request.agent
    if not agent.policy.terms:
        raise RefusedError("this agent makes no proposals", hint="the operator can name the terms with --term")
    arities = agent.knowledge.files_of(view.ontology).arities
    terms: list[Literal] = []
    for name in agent.policy.terms:
        for predicate in (Predicate(name, n, neg) for n in sorted(arities.get(name, ())) for neg in (False, True)):
            rows = set()
            for question in await _questions(request, view, predicate):
                rows.update(await _concluded(request, view, question))
            terms += [Literal(predicate, row) for row in sorted_rows(rows)]
    return terms


async def _concluded(request: Request, view: View, question: Literal) -> list[Row]:
    answers = await request.agent.reasoner.ask(view, question, request.limits)
    await request.agent.runner.breathe()
    names = [*map(Var, answers.variables)]

    def buyers(table: Table) -> list[Row]:
        rows = (instance(question, dict(zip(names, row, strict=True))).args for row in table.rows)
        return [row for row in rows if not _is_anothers(request, view, row)]

    for conflict in answers.conflicts:  # one among the terms' conditions may have cost a term
        if not _is_anothers(request, view, conflict.literals[0].values):
            raise conflict_error(conflict)
    for row in sorted_rows(buyers(answers.undefined_table)):
        raise UnsettledError(f"the term {write_literal(Literal(question.predicate, row))} is undefined")
    return buyers(answers.table)


async def _view_of(request: Request, call: Message) -> View:
    """What a call states holds for its conversation only."""
    request = Request(request.agent, call, request.who, None)
    if not call.content:
        return request.view
    facts, entries = await admit(request, sort_out(await request.statements(), request.author), request.view)
    return request.view._replace(passing=(Layer(request.is_admin, facts, entries),))


def _written(terms: list[Literal]) -> str:
    return "\n".join(map(write_literal, terms))


async def call_for_proposals(request: Request) -> None:
    request.check_deadline()
    agent = request.agent
    agent.proposals.drop(request.conversation)
    view = await _view_of(request, request.message)
    terms = await _terms(request, view)
    if all(term.predicate.neg for term in terms):
        denied = f": {', '.join(map(write_literal, terms))}" * bool(terms)
        raise RefusedError(f"the rules conclude no terms for this call{denied}")
    content = request.language.write_sentences(terms)
    extras = {"reason": await reason_for(request, view, terms)} if agent.policy.reasons else {}
    agent.proposals.keep(request.conversation, Proposal(request.message, _written(terms)))
    request.send("propose", content, extras)


async def _close(request: Request, terms: list[Literal], act: str) -> None:
    """Tell the buyer, and the admins who subscribe to the terms."""
    agent = request.agent
    request.send(act, request.language.write_sentences(terms))
    _log.info("%s agreed to %s", request.who, ", ".join(map(write_literal, terms)))
    told = {(term.predicate, term.args): term for term in terms}
    agent.router.route(told, True, request.message.ontology, request.message.sender, agent.policy.admins)


async def _named_terms(request: Request) -> list[Literal]:
    """Those that an acceptance repeats. Its content may be anything else too."""
    try:
        literals, _ = sort_out(await request.statements(), request.author)
    except NotUnderstoodError:
        return []
    named = [each for each in literals if each.predicate.name in request.agent.policy.terms]
    return [Literal(*fact) for fact in await ground(request, request.view, named)]


async def accept_proposal(request: Request) -> None:
    request.check_deadline()
    proposals = request.agent.proposals
    if (proposal := proposals.get(request.conversation)) is None:
        raise UnsettledError("there is no open proposal in this conversation", hint="send a cfp")
    proposed = proposal.terms.split("\n")
    if others := [each for each in map(write_literal, await _named_terms(request)) if each not in proposed]:
        raise UnsettledError(f"{others[0]} was not proposed", hint="send other terms with propose")
    terms = await _terms(request, await _view_of(request, proposal.call))
    if not proposals.drop(request.conversation):
        raise UnsettledError("this proposal was closed over another connection", hint="send a cfp")
    if _written(terms) != proposal.terms:
        raise UnsettledError("the terms have changed since they were proposed", hint="send the cfp again")
    await _close(request, terms, "inform")


async def reject_proposal(request: Request) -> None:
    request.agent.proposals.drop(request.conversation)


async def counter_proposal(request: Request) -> None:
    """The buyer's terms are accepted if the rules conclude each of them. The deal is then all of our terms."""
    request.check_deadline()
    literals, entries = sort_out(await request.statements(), request.author)
    if entries or not literals:
        raise NotUnderstoodError("a proposal consists of terms", hint="send rules with cfp")
    proposal = request.agent.proposals.get(request.conversation)
    view = await _view_of(request, proposal.call) if proposal else request.view
    wanted = [Literal(*fact) for fact in await ground(request, view, literals)]
    terms = await _terms(request, view)
    if denied := [write_literal(term) for term in wanted if term not in terms]:
        reason = Literal(Predicate("reason", 1), (String(f"the rules do not conclude the terms {', '.join(denied)}"),))
        request.send("reject-proposal", request.language.write_sentences([reason]))
    else:
        request.agent.proposals.drop(request.conversation)
        await _close(request, terms, "accept-proposal")
