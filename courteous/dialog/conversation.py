"""The dialog manager's side of one conversation."""

import logging
from collections.abc import Callable, Iterator
from itertools import count
from uuid import uuid4

from courteous.compiler.errors import CourteousError
from courteous.compiler.runtime.values import Row, Value
from courteous.compiler.syntax.xml import Element
from courteous.compiler.table import Table
from courteous.dialog import acts, rationale, replies
from courteous.dialog.acts import act, described
from courteous.dialog.agenda import Agenda, Task
from courteous.dialog.application import Application
from courteous.dialog.attempts import Attempts, guesses
from courteous.dialog.dmml import Act, Move, Profile
from courteous.dialog.forms import Field, as_text, key_of
from courteous.dialog.payloads import form_of, gathered, read_payload
from courteous.dialog.profiles import MAX_PEER_ELEMENTS, Schemas
from courteous.dialog.progress import Progress, said
from courteous.dialog.replies import notice
from courteous.results import Conclusion

log = logging.getLogger("courteous.dialog")
_ON_COMMAND = ("help", "operator")  # the kinds of remark that wait to be asked for
_MOST_OFFERS = 100

Operator = Callable[[Move], object]


class Conversation:
    """Not for two threads at once. `operator` takes over a user who asks for one, and is given the last move."""

    def __init__(self, app: Application, attempts: Attempts, id: str = "", operator: Operator | None = None) -> None:
        self.app = app
        self.id = id
        self.closed = False
        self._attempts = attempts
        self._token = uuid4()  # `id` may be another sender's too
        self._operator = operator
        self._agenda = Agenda(app)
        self._asked: Field | None = None
        self._remarked: set[Row] = set()
        self._peer = Schemas(limit=MAX_PEER_ELEMENTS)
        self._ids = {letters: count(1) for letters in ("m", "a", "r", "rp")}
        self._faulty = False  # of the move in hand, as are the confirmations
        self._confirmations: list[Act] = []

    def accept(self, profile: Profile) -> None:
        """Payloads must satisfy it from now on, as well as the application's own."""
        self._peer.add(profile)

    def respond(self, move: Move) -> Move:
        self._agenda.readings, self._faulty, self._confirmations = {}, False, []
        found: list[Element] = []
        try:
            for heard in move.without_comments().acts:
                found += () if self.closed else self._hear(heard)
            if not self.closed:
                found[:0] = self._remarks(move)
                for reply in self._advance():  # one at a time: a later failure must not lose the news of an action
                    found.append(reply)
        except CourteousError as error:
            found.append(self._failure(error, "Sorry, I cannot work that out. Change an answer, or cancel."))
        for reply in found:
            reply.set("id", reply.get("id") or self._new_id(reply.tag))
        answer = replies.reply_to(move, found, conversation=self.id, id=self._new_id("move"))
        if self._operator and any(reply.get("status") == "transferred" for reply in found):
            self._operator(answer)
        return answer

    def _new_id(self, kind: str) -> str:
        letters = "rp" if kind == "response" else kind[0]
        return f"cdm-{letters}{next(self._ids[letters])}"

    def _failure(self, error: CourteousError, summary: str, previous: str = "") -> Element:
        place = error.diagnostics[0].place
        secretive = f"{place or 'a rule'}: {type(error).__name__}; the details may hold a secret, and are withheld"
        log.error("%s", secretive if self.app.secrecy.columns else str(error))
        return notice("failed", summary, previous)

    def _fault(self, heard: Act, *faults: str) -> list[Element]:
        self._faulty |= bool(faults)
        summaries = map(described, dict.fromkeys(faults))
        return [
            act("response", "clarification", each, previous=heard.get("id"), status="invalid") for each in summaries
        ]

    def _hear(self, heard: Act) -> list[Element]:
        if faults := list(self._peer.faults(heard)):
            return self._fault(heard, *faults)
        match heard.kind, heard.type:
            case ("assertion", "greet" | "thanks") | ("request", "profile"):
                return []
            case "command" | "request", "why" | "rationale":
                answer = rationale.answer(self._agenda, self._asked, key_of(heard.get("about")))
                return [act("response", "description", answer, previous=heard.get("id"))]
            case "command" | "request", "help" | "cancel" | "exit" | "operator":
                return [self._obey(heard.type, heard.get("id"))]
            case "response", "confirmation":
                if heard.get("status") not in ("confirmed", "rejected") or not heard.get("previousmoveid"):
                    return self._fault(
                        heard, "A confirmation needs a previousmoveid, and the status confirmed or rejected."
                    )
                self._confirmations.append(heard)
            case _ if next(heard.payloads, None) is None:
                return self._fault(heard, "I take fields and choices, not sentences. Ask for help to see them.")
        return [reply for each in gathered(self.app, heard.payloads) for reply in self._fill(heard, *each)]

    def _fill(self, heard: Act, schema: str, payload: Element) -> list[Element]:
        form = form_of(self.app, heard.kind, schema, payload)
        if isinstance(form, str):
            return self._fault(heard, form)
        if heard.kind in ("request", "command") or (heard.kind == "assertion" and not (len(payload) or form.is_task)):
            self._agenda.forget(form)
        elif not self._agenda.can_change(form):
            return self._fault(heard, f"No {form.name} request is open.")
        values, faults = read_payload(self.app, form, payload)
        self._agenda.fill(form, values, heard.get("id"))
        return self._fault(heard, *faults, *self._count_attempts(values))

    def _count_attempts(self, changed: dict[Field, Value | None]) -> Iterator[str]:
        """A secret that has been guessed at too often is withdrawn before any rule sees it."""
        answers = self._agenda.answers
        for secret, target in list(guesses(self.app, answers, changed, self._token)):
            if secret in answers and not self._attempts.allow(target, answers[secret]):
                del answers[secret]
                log.warning("dialog: too many attempts at %s", secret.predicate.name)
                yield f"{secret.label} has been tried too often. Try again later."
            elif self._remarked:  # a second wrong password deserves the warning that the first got
                self._remarked.intersection_update(self._agenda.remarks(without=secret))

    def _obey(self, command: str, previous: str) -> Element:
        agenda = self._agenda
        if command == "exit":
            self.closed = True
            return notice("closed", "Goodbye.", previous)
        if command == "cancel":
            forms = [*agenda.unfinished_logons(), *(task.form for task in agenda.tasks[-1:])]
            for form in forms:
                agenda.forget(form)
            names = " and ".join(form.key for form in forms)
            return (
                notice("cancelled", f"Cancelled {names}.", previous)
                if forms
                else notice("", "Nothing is open.", previous)
            )
        remark = " ".join(as_text(text) for kind, text in agenda.remarks() if kind == command)
        if command == "help":
            usage = [
                *(form.usage for form in self.app.forms.values() if form.opened_by),
                "why, help, cancel, operator, exit",
            ]
            listed = described(remark or "You can say any of these, at any time.", suggestions=usage)
            return act("response", "description", listed, previous=previous)
        if not self._operator:
            return notice("", remark or "Sorry, no operator is available.", previous)
        self.closed = True
        forms = [*agenda.stated, *(task.form for task in agenda.tasks)]
        state = (acts.payload(form, said(form, agenda.answers)) for form in forms)
        return notice("transferred", remark or "I am passing you to an operator.", previous, *state)

    def _remarks(self, move: Move) -> list[Element]:
        """Each is made once, when it becomes true. A greeting is always returned."""
        true = [row for row in self._agenda.remarks() if row[0] not in _ON_COMMAND]
        greetings = [each.get("id") for each in move.acts if (each.kind, each.type) == ("assertion", "greet")]
        new = [row for row in true if row not in self._remarked or (greetings and row[0] == "greet")]
        self._remarked = set(true)
        if greetings and all(kind != "greet" for kind, _ in new):
            new.insert(0, ("greet", "Hello."))
        previous = {"greet": "".join(greetings[:1])}
        return [act("assertion", as_text(k), described(as_text(text)), previous=previous.get(k, "")) for k, text in new]

    def _advance(self) -> Iterator[Element]:
        """Finish the tasks that can be finished, and end with a request."""
        agenda, self._asked = self._agenda, None
        for form, missing in agenda.unfinished_logons().items():
            self._asked = missing[0]
            yield replies.question(form, said(form, agenda.answers), missing, "")
            return
        while agenda.tasks:
            task = agenda.tasks[-1]
            progress = agenda.advance(task)
            if progress.wanted:
                self._asked, form = progress.wanted, self.app.forms[progress.wanted.form]
                entries = progress.entries if form is task.form else said(form, agenda.answers)
                yield replies.question(form, entries, (progress.wanted,), task.request)
                return
            if task.offer and (request := self._unconfirmed(task, progress)) is not None:
                yield request
                return
            agenda.tasks.pop()
            yield self._act(task, progress) if task.offer else replies.outcome(self.app, progress, task.request)
        for heard in self._confirmations:
            yield from self._fault(heard, "There is nothing to confirm.")
        yield act("request", "task", described("What would you like to do?"))

    def _unconfirmed(self, task: Task, progress: Progress) -> Element | None:
        """A confirmation counts only for the very offer that it answers, in a move that had no fault."""
        mine = [heard for heard in self._confirmations if heard.get("previousmoveid") in task.offer_ids]
        self._confirmations = [heard for heard in self._confirmations if heard not in mine]
        verdicts = {heard.get("status") for heard in mine}
        if verdicts == {"confirmed"} and not self._faulty:
            return None
        if "rejected" in verdicts:
            task.offer_ids = []
            return replies.declined(progress, task.request)
        stale = any(heard.get("status") == "confirmed" for heard in self._confirmations)
        request = replies.offer(self.app, progress, task.request, stale)
        task.offer_ids = [*task.offer_ids[-_MOST_OFFERS:], self._new_id("request")]
        request.set("id", task.offer_ids[-1])
        return request

    def _act(self, task: Task, progress: Progress) -> Element:
        self._agenda.forget(task.form)  # first, so that nothing can make it run twice
        self._agenda.progress[task.form], self._agenda.readings = progress, {}
        for number, call in enumerate(progress.actions):
            try:
                self.app.effectors.fire({call.predicate: Table(call.predicate.arity, [call.values])})
            except CourteousError as error:
                done = ", ".join(each.name for each in progress.actions[:number])
                return self._failure(error, f"Sorry, {call.name} failed{f', after {done}' * bool(done)}.", task.request)
            log.info("dialog action: %s", str(Conclusion(call.predicate, self.app.secrecy.masked(*call))))
        return replies.outcome(self.app, progress, task.request)
