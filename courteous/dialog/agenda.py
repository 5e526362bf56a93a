"""What one user has said, and what they are waiting for."""

from dataclasses import dataclass, field

from courteous.compiler.runtime.values import Row, Value, value_order
from courteous.dialog.application import SAY, Application
from courteous.dialog.forms import Field, Form
from courteous.dialog.progress import Progress, progress_of
from courteous.situated import Readings


@dataclass(eq=False)
class Task:
    form: Form
    request: str  # the id of the act that opened it
    offer: Progress | None = None  # what the user has been asked to confirm
    offer_ids: list[str] = field(default_factory=list)  # of the requests that asked it


class Agenda:
    def __init__(self, app: Application) -> None:
        self.app = app
        self.answers: dict[Field, Value] = {}
        self.stated: dict[Form, None] = {}  # the forms that have been asserted
        self.tasks: list[Task] = []  # those that are open, the newest last
        self.progress: dict[Form, Progress] = {}  # of tasks open or finished, the latest last
        self.readings: Readings = {}

    def can_change(self, form: Form) -> bool:
        """A finished task can still be corrected, unless it has acted."""
        is_open = any(task.form is form for task in self.tasks)
        return not form.is_task or is_open or (form in self.progress and not self.progress[form].actions)

    def fill(self, form: Form, values: dict[Field, Value | None], request: str) -> None:
        """A task that is spoken of comes to the top, and the last one reopens if a fact that it needed changes."""
        last = next(reversed(self.progress), None)
        if form.is_task:
            self._take_up(form, request)
        else:
            self.stated[form] = None
            changed = {each for each, value in values.items() if self.answers.get(each) != value}
            if last and not self.tasks and self.can_change(last) and changed & {*self.app.questions[last].fields}:
                self._take_up(last, request)
        self.answers = {each: value for each, value in (self.answers | values).items() if value is not None}

    def _take_up(self, form: Form, request: str) -> None:
        task = next((task for task in self.tasks if task.form is form), Task(form, request))
        self.tasks = [*(other for other in self.tasks if other is not task), task]

    def forget(self, form: Form) -> None:
        self.answers = {each: value for each, value in self.answers.items() if each.form != form.key}
        self.tasks = [task for task in self.tasks if task.form is not form]
        self.stated.pop(form, None)
        self.progress.pop(form, None)

    def advance(self, task: Task) -> Progress:
        """An offer stands only while nothing about it changes."""
        offer, task.offer = task.offer, None
        progress = progress_of(self.app, task.form, self.answers, self.stated, self.readings)
        self.progress.pop(task.form, None)
        self.progress[task.form] = progress
        if progress != offer:
            task.offer_ids = []
        task.offer = progress if progress.actions and not progress.unsettled else None
        return progress

    def unfinished_logons(self) -> dict[Form, tuple[Field, ...]]:
        """A logon is asked for whole, so that no question reveals which part of it was wrong."""
        given = {*(each.predicate for each in self.answers), *self.app.own.concluded}
        missing = {form: tuple(f for f in form if not (f.result or f.predicate in given)) for form in self.stated}
        return {form: fields for form, fields in missing.items() if fields and form.is_logon}

    def remarks(self, without: Field | None = None) -> list[Row]:
        """The kind and the text of each `say` that holds of the answers so far, greetings first."""
        active = [*self.stated, *(task.form for task in self.tasks[-1:])]
        answers = {each: value for each, value in self.answers.items() if each is not without}
        rows = self.app.remarks.run(self.app.inputs(answers, active), self.readings).true.get(SAY)
        return sorted(rows.rows if rows else (), key=lambda row: [row[0] != "greet", *map(value_order, row)])
