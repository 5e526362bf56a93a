"""What the manager says about a task."""

from courteous.compiler.syntax.xml import Element
from courteous.dialog import acts
from courteous.dialog.acts import act, described
from courteous.dialog.application import Application
from courteous.dialog.dmml import Move, Profile
from courteous.dialog.forms import Field, Form, as_text
from courteous.dialog.markup import E
from courteous.dialog.progress import Entry, Progress

MANAGER = "CDM"


def reply_to(part: Move | Profile, replies: list[Element], **attributes: str) -> Move:
    address = {"from": part.get("to") or MANAGER, "to": part.get("from"), "channel": part.get("channel"), **attributes}
    return Move(E.move({name: value for name, value in address.items() if value}, *replies))


def notice(status: str, summary: str, previous: str, *parts: Element) -> Element:
    return act("response", "notification", *parts, described(summary), previous=previous, status=status)


def question(form: Form, entries: tuple[Entry, ...], wanted: tuple[Field, ...], previous: str) -> Element:
    parts = acts.payload(form, entries), described(wanted[0].question), acts.response_template(form, wanted)
    return act("request", "identification" if form.is_logon else "info", *parts, previous=previous)


def offer(app: Application, progress: Progress, previous: str, stale: bool) -> Element:
    summary = described("That is not what you confirmed. " * stale + "Shall I go ahead?")
    return act("request", "confirmation", *_plan(app, progress), summary, _any_field(progress), previous=previous)


def declined(progress: Progress, previous: str) -> Element:
    parts = acts.payload(progress.form, progress.entries), described("Change a field, or cancel."), _any_field(progress)
    return act("request", "clarification", *parts, previous=previous)


def outcome(app: Application, progress: Progress, previous: str) -> Element:
    form, entries = progress.form, progress.entries
    if progress.refusals:
        reasons = " ".join(as_text(each.values[0]) for each in progress.refusals)
        return notice("refused", reasons, previous, acts.payload(form, entries))
    if progress.unsettled or not progress.conclusions:
        summary = "The rules disagree about this." if progress.unsettled else "The rules give no outcome for this."
        return notice("undecided", summary, previous, acts.payload(form, (e for e in entries if not e.field.result)))
    if progress.actions:
        return act(
            "response", "action_result", *_plan(app, progress), described("Done."), previous=previous, status="done"
        )
    return act("response", "info", acts.payload(form, entries), previous=previous)


def _plan(app: Application, progress: Progress) -> list[Element]:
    return [acts.payload(progress.form, progress.entries), *(acts.action(app, call) for call in progress.actions)]


def _any_field(progress: Progress) -> Element:
    return E.responsetemplate(E.schema(id=progress.form.schema))
