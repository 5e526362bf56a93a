"""Mistakes in the names that tie a file's statements together."""

from collections.abc import Iterator

from courteous.bdi.tree import START, Document
from courteous.compiler.errors import Diagnostic, diagnostic, did_you_mean
from courteous.compiler.syntax.tree import Literal, Predicate


def repeats(document: Document) -> Iterator[Diagnostic]:
    named = [
        *((f"the plan {plan.name}", plan.at) for plan in document.plans),
        *((f"the action {action.head.predicate}", action.head.at) for action in document.actions),
        *((f"the property {each.name}", each.at) for each in document.properties),
    ]
    first = dict(reversed(named))
    for name, at in named:
        if first[name] is not at:
            yield diagnostic(f"{name} is defined twice", at, notes=[("the other one", first[name])])


def loose_ends(document: Document) -> Iterator[Diagnostic]:
    """A misspelt declaration would otherwise be ignored, and with it a precondition or a way to fail."""
    attempted = {action.predicate for action in document.attempts}
    for action in [each.head for each in document.actions] + [each.head for each in document.outcomes]:
        if action.predicate not in attempted:
            yield _warning(f"no plan has the action {action.predicate}", action, attempted)
    triggers = {plan.trigger.predicate: plan.trigger for plan in document.plans if plan.trigger}
    events = [change.head for change in document.events if not (change.causes or change.observe)]
    for event in (*events, *(change.signals for change in document.outcomes if change.signals)):
        if event.predicate not in triggers:
            yield _warning(f"no plan is triggered by {event.predicate}", event, set(triggers))
    if Predicate(START, 0) not in triggers:
        for trigger in triggers.values():
            if sorted(trigger.predicate.name.lower()) == sorted(START):
                yield _warning(
                    f"{trigger.predicate} is not the event that begins a run", trigger, {Predicate(START, 0)}
                )


def _warning(message: str, literal: Literal, known: set[Predicate]) -> Diagnostic:
    return diagnostic(message, literal.at, did_you_mean(str(literal.predicate), map(str, known)), "warning")
