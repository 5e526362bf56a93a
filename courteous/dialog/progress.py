"""How far a task has come: the next question, or the outcome."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from courteous.backends.protocol import Model
from courteous.compiler.runtime.values import Row, Value, value_order
from courteous.compiler.syntax.tree import Predicate
from courteous.dialog.application import Answers, Application
from courteous.dialog.forms import Field, Form
from courteous.dialog.relevance import REFUSE, Prospects
from courteous.results import Conclusion, Literals, read_conflicts
from courteous.situated import Readings

USER, INFERRED, SYSTEM = "user_specified", "system_inferred", "system_specified"


class Entry(NamedTuple):
    field: Field
    value: Value
    origin: str


@dataclass(frozen=True, repr=False)
class Progress:
    """It holds secrets, and so has no `repr`. Two are equal if a user who confirmed one has confirmed the other."""

    form: Form
    entries: tuple[Entry, ...]
    wanted: Field | None = None
    refusals: tuple[Conclusion, ...] = ()
    actions: tuple[Conclusion, ...] = ()
    unsettled: bool = False  # priorities leave a result or an action open
    # To explain it with: the inputs; made-up answers, any of which would do, that the rules need; sensors' readings.
    inputs: Mapping[Predicate, list[Row]] = field(default_factory=dict, compare=False)
    assumed: Answers = field(default_factory=dict, compare=False)
    readings: Readings = field(default_factory=dict, compare=False)

    @property
    def conclusions(self) -> list[Conclusion]:
        results = [Conclusion(each.field.predicate, (each.value,)) for each in self.entries if each.origin == SYSTEM]
        return list(self.refusals) or [*results, *self.actions]


def said(form: Form, answers: Answers) -> tuple[Entry, ...]:
    return tuple(Entry(each, answers[each], USER) for each in form if each in answers)


def progress_of(app: Application, task: Form, answers: Answers, stated: Iterable[Form], readings: Readings) -> Progress:
    question, inputs = app.questions[task], app.inputs(answers, [task, *stated])
    prospects = Prospects(question, inputs, readings)
    inferred = {each: value for each in prospects.unanswered if (value := prospects.inferred(each)) is not None}
    entries = [
        Entry(each, answers[each], USER) if each in answers else Entry(each, inferred[each], INFERRED)
        for each in task
        if each in answers or each in inferred
    ]
    if wanted := next(prospects.wanted(), None):
        return Progress(task, tuple(entries), wanted, inputs=inputs, readings=readings)

    def outcome(model: Model) -> set[Conclusion]:
        found = set(Literals({p: rows for p, rows in model.true.items() if p in question.outcome}))
        if prospects.refusals:
            return found & {Conclusion(REFUSE, row) for row in prospects.refusals}
        return {each for each in found if each.predicate == REFUSE} or found

    def run(made_up: Answers) -> Model:
        return question.goal.run(inputs | app.inputs(made_up, ()), readings, sense=False, strict=False)

    # A rule may need some answer though any will do. Keep those made-up answers that the rules cannot do without.
    assumed = prospects.examples()
    settled = outcome(run(assumed))
    if assumed and outcome(run({})) == settled:
        assumed = {}
    for each in list(assumed):
        fewer = {other: value for other, value in assumed.items() if other is not each}
        assumed = fewer if outcome(run(fewer)) == settled else assumed
    complete = inputs | app.inputs(assumed, ())
    model = question.goal.run(
        complete, readings, sense=False, strict=not prospects.refusals or not prospects.unanswered
    )
    ordered = sorted(settled, key=lambda each: (each.predicate, value_order(("", *each.values))))
    entries += [
        Entry(f, each.values[0], SYSTEM) for f in task if f.result for each in ordered if each.predicate == f.predicate
    ]
    refusals = tuple(each for each in ordered if each.predicate == REFUSE)
    conflicts = read_conflicts(question.goal.program.ties, model.true)
    open_ones = {each.predicate for conflict in conflicts for each in conflict.literals} | model.undefined.keys()
    return Progress(
        task,
        tuple(sorted(entries, key=lambda entry: list(task).index(entry.field))),
        refusals=refusals,
        actions=tuple(each for each in ordered if each.predicate in app.effectors.declared),
        unsettled=not refusals and not open_ones.isdisjoint(question.outcome),
        inputs=complete,
        assumed=assumed,
        readings=readings,
    )
