"""Events, actions, intentions and cycles, as text."""

from typing import NamedTuple

from courteous.bdi.interpreter import Event, Step
from courteous.bdi.knowledge import Knowledge
from courteous.bdi.points import Act, Frame, Goal, Intention, Revise
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.clp_writer import write_formula
from courteous.compiler.syntax.tree import Formula, Predicate, Var
from courteous.compiler.syntax.walk import rewrite
from courteous.results import Conclusion


def atom(named: Event) -> Conclusion:
    return Conclusion(Predicate(named[0], len(named[1])), named[1])


def instantiated(formula: Formula, frame: Frame) -> Formula:
    point, values = frame
    binding = dict(zip(point.scope, values, strict=True))
    found: Formula = rewrite(lambda part: binding.get(part, part) if type(part) is Var else part, formula)
    return found


def plan_text(frame: Frame) -> str:
    point, values = frame
    own = values[: len(point.routine.scope)]
    return show((point.routine.plan.name, *own) if own else point.routine.plan.name)


def step_text(frame: Frame) -> str:
    """The plan's next step, if that is an action or a goal."""
    match frame[0]:
        case Act(step=step):
            return write_formula(instantiated(step.action, frame))
        case Goal(step=goal):
            return f"achieve {write_formula(instantiated(goal.goal, frame))}"
        case Revise(step=update):
            return f"{update.verb} {' and '.join(write_formula(instantiated(each, frame)) for each in update.literals)}"
    return ""


def intention_text(intention: Intention) -> str:
    upcoming = step_text(intention.frames[-1])
    return " > ".join(map(plan_text, intention.frames)) + f" at {upcoming}" * bool(upcoming)


def listed(things: list[Conclusion], joint: str = ", ") -> str:
    return joint.join(map(str, things)) or "nothing"


def _dropping(reason: str, frame: Frame) -> str:
    if reason == "skipped":
        return f"skip {step_text(frame)} in {plan_text(frame)}"
    if reason == "stuck":
        return f"drop {plan_text(frame)}, which cannot {step_text(frame)}"
    return f"drop {plan_text(frame)} as {reason}"


class Cycle(NamedTuple):
    """One cycle of the interpreter. It prints as `courteous bdi run` prints it."""

    step: Step
    knowledge: Knowledge

    @property
    def event(self) -> Conclusion | None:
        return atom(self.step.event) if self.step.event else None

    @property
    def action(self) -> Conclusion | None:
        """What it attempted in the world; `believe` and `forget` are not that."""
        return atom(self.step.action) if self.step.action else None

    @property
    def succeeded(self) -> bool:
        return self.step.succeeded

    @property
    def observed(self) -> list[Conclusion]:
        return [*map(self.knowledge.literal, (*self.step.outcome.observed, *self.step.outcome.sensed))]

    @property
    def deed(self) -> str:
        """The action, `believe` and `forget` included."""
        point = self.step.chosen.frames[-1][0] if self.step.chosen else None
        if isinstance(point, Revise):
            return f"{point.step.verb} {listed([*map(self.knowledge.literal, self.step.revised)], ' and ')}"
        return str(self.action or "")

    @property
    def deliberation(self) -> list[str]:
        """What became of the event, and what was chosen."""
        step, parts = self.step, []
        if step.event:
            verb = "adopt" if step.adopted else "already intend"
            parts.append(f"on {self.event}: {f'{verb} {plan_text(step.option)}' if step.option else 'no plan applies'}")
        parts += (_dropping(*each) for each in step.dropped[: step.early])
        if step.chosen:
            parts.append(f"{'do ' * bool(step.action)}{self.deed} for {' > '.join(map(plan_text, step.chosen.frames))}")
        return parts

    def __str__(self) -> str:
        parts = self.deliberation
        if observed := self.observed:
            parts.append(f"observe {listed(observed, ' and ')}")
        parts += (_dropping(*each) for each in self.step.dropped[self.step.early :])
        return "; ".join(parts) or "idle"

    def __repr__(self) -> str:
        return f"<{self}>"
