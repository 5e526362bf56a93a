"""The acts that ask."""

from collections.abc import Mapping, Sequence
from typing import Any

from courteous.acl.content import Question
from courteous.acl.message import NO_EXTRAS
from courteous.agent.knowledge import View
from courteous.agent.layers import Fact
from courteous.agent.policy import NotUnderstoodError
from courteous.agent.reasoner import Ready
from courteous.agent.request import Request, describe
from courteous.agent.scope import Scope
from courteous.agent.shapes import instance, name_blanks, pattern_of
from courteous.compiler.errors import CourteousError, InputError, LimitError, did_you_mean
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.clp_writer import write_formula
from courteous.compiler.syntax.tree import TRUE, Forall, Formula, Literal, Naf, Term, Test, Var, conjoin
from courteous.compiler.syntax.walk import find, walk
from courteous.compiler.terms import is_value, match
from courteous.results import Answers, Conflict, row_order

Answer = Formula | Term
_ASPECT = Var("#aspect")
MANY = 500  # answers that take long enough to write to hold others up
_MOST_SHOWN = 5


class UnsettledError(InputError):
    """What was asked is neither true nor false."""


class Asked:
    """A question as it is run: `formula` binds every variable of `shown`."""

    __slots__ = ("formula", "question", "shown")

    def __init__(self, question: Question) -> None:
        self.question = question
        self.formula = name_blanks(question.formula)
        aspect = question.aspect
        self.shown: Answer = self.formula if aspect is None or aspect == question.formula else aspect
        if not isinstance(self.shown, Formula):
            self.formula, self.shown = conjoin(self.formula, Test("equals", (_ASPECT, self.shown))), _ASPECT

    def answers(self, variables: Sequence[str], rows: Sequence[Row]) -> list[Answer]:
        names = [Var(name) for name in variables]
        found = [instance(self.shown, dict(zip(names, row, strict=True))) for row in rows]
        return list(dict.fromkeys(found)) if len(found) > 1 else found

    def unsettled(self, answers: Answers, one_is_enough: bool = False) -> UnsettledError | None:
        """Why these answers cannot be given as the whole truth."""
        enough = one_is_enough and bool(answers)
        if len(answers.undefined_table) and not enough:
            row = min(answers.undefined_table.rows, key=row_order)
            doubtful = instance(
                name_blanks(self.question.formula), dict(zip(map(Var, answers.variables), row, strict=True))
            )
            return UnsettledError(
                f"{write_formula(doubtful)} is undefined, because of a cycle through negation or defeat"
            )
        if not answers.conflicts:
            return None
        negated = tuple(part for part in walk(self.formula) if isinstance(part, Naf | Forall))
        asked = [(each.predicate, pattern_of(each)) for each in find(Literal, negated if enough else self.formula)]
        for conflict in answers.conflicts:
            for predicate, values in conflict.literals:
                if any(predicate == other and match(pattern, values) is not None for other, pattern in asked):
                    return conflict_error(conflict)
        return None


def conflict_error(conflict: Conflict) -> UnsettledError:
    return UnsettledError(f"no priority settles the conflict of {conflict}")


def unknown_relation(formula: Formula, scope: Scope) -> str:
    """A note on the first predicate that nothing mentions."""
    for literal in find(Literal, formula):
        if (predicate := literal.predicate._replace(neg=False)) not in scope.known:
            hint = did_you_mean(predicate.name, [each.name for each in scope.known])
            if namesakes := sorted(str(each) for each in scope.known if each.name == predicate.name):
                hint = f"did you mean {' or '.join(namesakes)}?"
            return f"nothing is known of {predicate}" + f"; {hint}" * bool(hint)
    return ""


async def _solve(request: Request, only_one: bool = False) -> tuple[Asked, list[Answer], Mapping[str, str]]:
    """The answers, and the parameters that go with them."""
    asked, reasoner = Asked(await request.question()), request.agent.reasoner
    only_one |= asked.question.selector == "any"
    ready = reasoner.ready_now(view := request.view, asked.formula)
    if not isinstance(ready, Ready):
        ready = await reasoner.ready(view, asked.formula)
    answers = await reasoner.run(ready, request.limits if request.message.reply_by else None)
    if error := asked.unsettled(answers, only_one):
        raise error
    rows = answers.table.rows
    if len(rows) < MANY:
        found = asked.answers(answers.variables, answers.rows[:1] if only_one else answers.rows)
    else:
        found = await reasoner.aside(
            lambda: asked.answers(answers.variables, [min(rows, key=row_order)] if only_one else answers.rows)
        )
    if found and not (answers.conflicts or request.agent.policy.reasons):
        return asked, found, NO_EXTRAS
    extras = {
        "comment": "" if found else unknown_relation(asked.formula, ready.scope),
        "conflicts": "; ".join(map(str, answers.conflicts[:_MOST_SHOWN])),
        "reason": await _reason(request, asked, found) if request.agent.policy.reasons else "",
    }
    return asked, found, {name: text for name, text in extras.items() if text}


async def _reason(request: Request, asked: Asked, found: Sequence[Answer]) -> str:
    literal = found[0] if len(found) == 1 and isinstance(found[0], Literal) else asked.question.formula
    return await reason_for(request, request.view, [literal]) if isinstance(literal, Literal) else ""


async def reason_for(request: Request, view: View, literals: Sequence[Literal]) -> str:
    try:
        return ". ".join([(await request.agent.reasoner.explain(view, each)).reason for each in literals])
    except CourteousError as error:
        return f"no explanation: {describe(error)}"


async def ask_if(request: Request) -> None:
    _, found, extras = await _solve(request, only_one=True)
    request.send("reply", "true" if found else "false", extras)


async def query_if(request: Request) -> None:
    asked, found, extras = await _solve(request, only_one=True)
    if asked.question.selector:
        raise NotUnderstoodError(f"({asked.question.selector} ...) is not a proposition", hint="ask it with query-ref")
    request.send("inform", request.language.write_truth(asked.question, bool(found)), extras)


async def ask_one(request: Request) -> None:
    _, found, extras = await _solve(request, only_one=True)
    request.send("reply" if found else "sorry", request.language.write(found[0]) if found else "", extras)


async def ask_all(request: Request) -> None:
    _, found, extras = await _solve(request)
    await _send_list(request, found, extras)


async def stream_all(request: Request) -> None:
    asked, found, extras = await _solve(request)
    await _stream(request, "tell" if asked.question.aspect is None else "reply", found, extras)


async def query_ref(request: Request) -> None:
    asked, found, extras = await _solve(request)
    await inform_of(request, asked.question, found, extras)


async def inform_of(
    request: Request, question: Question, found: Sequence[Answer], extras: Mapping[str, str] = NO_EXTRAS
) -> None:
    if question.selector in ("iota", "any") and not found:
        raise UnsettledError("nothing fits the description" + f": {extras.get('comment')}" * ("comment" in extras))
    if question.selector == "iota" and len(found) > 1:
        raise UnsettledError(f"{len(found):,} things fit the description, and iota needs exactly one")

    def write() -> str:
        return request.language.write_answers(question, found)

    request.send("inform", write() if len(found) < MANY else await request.agent.reasoner.aside(write), extras)


async def _send_list(request: Request, found: Sequence[Answer], extras: Mapping[str, str] = NO_EXTRAS) -> None:
    def write() -> str:
        return request.language.write_list(found)

    request.send("reply", write() if len(found) < MANY else await request.agent.reasoner.aside(write), extras)


async def _stream(request: Request, act: str, found: Sequence[Answer], extras: Mapping[str, str] = NO_EXTRAS) -> None:
    language = request.language
    for number, answer in enumerate(found, 1):
        request.send(act, language.write(answer))
        if not number % MANY:
            await request.agent.runner.breathe()
    request.send(request.agent.policy.stream_end, "", extras)


async def values_of(request: Request, view: View, term: Term) -> list[Any]:
    asked = Asked(Question(TRUE, term))
    answers = await request.agent.reasoner.ask(view, asked.formula, request.limits)
    if error := asked.unsettled(answers):
        raise error
    return asked.answers(answers.variables, answers.rows)


async def evaluate(request: Request) -> None:
    values = await values_of(request, request.view, await request.term())
    if len(values) > 1:
        raise UnsettledError(f"this term has {len(values):,} values")
    request.send("reply" if values else "sorry", request.language.write_term(values[0]) if values else "")


async def subject_of(request: Request) -> Term:
    """What a message is about. A defined object stands for its value, as it does in the facts."""
    term = await request.term()
    if free_variables(term):
        raise NotUnderstoodError(f"{request.message.act} needs a value, without variables", hint="try ask-all")
    scope, _ = request.agent.knowledge.open(request.view)
    if is_value(term) and scope.functions.keys().isdisjoint(find(str, term)):
        return term
    return next(iter(await values_of(request, request.view, term)), term)


async def stored_about(request: Request, view: View, subject: Term) -> list[Fact]:
    while True:
        scope, layers = request.agent.knowledge.open(view)
        found: list[Fact] = []
        for layer, predicate, _ in (source for group in scope.sources.values() for source in group):
            if (rows := layers[layer].relations[predicate].about(subject)) is None:
                break
            found += [(predicate, row) for row in rows]
        else:
            return found
        await request.agent.runner.breathe()


async def _about(request: Request) -> list[Literal]:
    """The stored facts that mention it, less those that are defeated."""
    reasoner, view = request.agent.reasoner, request.view
    facts = set(await stored_about(request, view, await subject_of(request)))
    if len(facts) > (most := request.agent.policy.bounds.answers):
        raise LimitError(f"there are more than {most:,} answers", hint="ask a narrower question")
    found = []
    for number, (predicate, row) in enumerate(sorted(facts, key=lambda fact: (fact[0], row_order(fact[1]))), 1):
        ready = await reasoner.ready(view, literal := Literal(predicate, row))
        if ready.plan.basis.is_plain(predicate) or await reasoner.run(ready):
            found.append(literal)
        if not number % MANY:
            await request.agent.runner.breathe()
    return found


async def ask_about(request: Request) -> None:
    await _send_list(request, await _about(request))


async def stream_about(request: Request) -> None:
    await _stream(request, "tell", await _about(request))
