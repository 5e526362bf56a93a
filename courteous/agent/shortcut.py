"""The commonest question, `(price ink ?p)` in KQML, answered without building a tree for it or for its answer."""

import re
from collections.abc import Hashable

from courteous.acl.content import language_of
from courteous.agent.plans import Plan
from courteous.agent.reasoner import Ready, Reasoner
from courteous.agent.recent import Recent
from courteous.agent.request import Request
from courteous.agent.scope import Scope, is_builtin
from courteous.compiler.errors import InputError
from courteous.compiler.syntax.tree import Literal

ACTS = ("ask-one", "ask-if")
_FLAT = re.compile(r"\([A-Za-z][\w-]*+(?: \??[A-Za-z][\w-]*+| [1-9]\d{0,17}+)++\)", re.ASCII)
_MOST_FORMS = 1024
_MOST_ANSWERS = 100


class Shortcut:
    """It answers only with plans that the general way has compiled, and leaves whatever is unusual to that."""

    def __init__(self, reasoner: Reasoner) -> None:
        self._reasoner = reasoner
        self._kif = language_of("kif", "")
        self._plans = Recent[Hashable, Plan](_MOST_FORMS)

    async def answer(self, request: Request) -> bool:
        """False if it has not."""
        message, knowledge = request.message, self._reasoner.knowledge
        if message.extras or message.reply_by or message.encoding != "kqml" or knowledge.policy.reasons:
            return False
        if message.language not in ("", "kif", "KIF") or not _FLAT.fullmatch(message.content):
            return False
        name, *words = message.content[1:-1].split()
        values = tuple([word if word[0] > "9" else int(word) for word in words if word[0] != "?"])
        scope, layers = knowledge.open(request.view)
        if scope.functions and not scope.functions.keys().isdisjoint(words):
            return False
        form = scope, name, *[word if word[0] == "?" else "" for word in words]
        if (plan := self._plans.find(form)) is None:
            if (plan := self._plan_for(request, name, scope)) is None:
                return False
            self._plans.keep(form, plan)
        answers = await self._reasoner.run(Ready(plan, values, layers, scope))
        count = len(answers)
        if answers.conflicts or answers.undefined_table.rows or count > _MOST_ANSWERS:
            return False
        if message.act == "ask-if":
            request.send("reply", "true" if count else "false")
        elif count:
            found, write = dict(zip(answers.variables, answers.rows[0], strict=True)), self._kif.write_term
            request.send("reply", f"({name} {' '.join([write(found[w[1:]]) if w[0] == '?' else w for w in words])})")
        else:
            request.send("sorry")
        return True

    def _plan_for(self, request: Request, name: str, scope: Scope) -> Plan | None:
        try:
            formula = self._kif.read_question(request.message.content, scope.names_for(request.who)).formula
        except InputError:
            return None
        if type(formula) is not Literal or is_builtin(name) or formula.predicate not in scope.known:
            return None
        ready = self._reasoner.ready_now(request.view, formula)
        return ready.plan if isinstance(ready, Ready) else None
