"""A `.bdi` file as it was written. Its terms, conditions and rules are those of `.clp`."""

from __future__ import annotations

from dataclasses import dataclass, field

from courteous.compiler.source import Position
from courteous.compiler.syntax.tree import TRUE, Formula, Literal, Ruleset, Term

START = "start"  # the event that begins every run
MESSAGE = "message"  # the event that an ACL message is
SEND = "send"  # the action that sends one
SET_ALARM = "set_alarm"  # the action that asks for an event later
ALARM = "alarm"  # that event


@dataclass(frozen=True, slots=True)
class Do:
    action: Literal


@dataclass(frozen=True, slots=True)
class Update:
    """An action that only changes the agent's own beliefs."""

    verb: str  # believe or forget
    literals: tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class Achieve:
    goal: Formula
    at: Position


@dataclass(frozen=True, slots=True)
class If:
    test: Formula
    then: Body
    otherwise: Body
    at: Position


@dataclass(frozen=True, slots=True)
class While:
    test: Formula
    body: Body
    at: Position


Step = Do | Update | Achieve | If | While
Body = tuple[Step, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Plan:
    """With a trigger it answers events. Without one it serves the goals that its postcondition names."""

    name: str
    body: Body
    at: Position
    trigger: Literal | None = None
    pre: Formula = TRUE
    context: Formula = TRUE
    post: Formula | None = None
    priority: Term = 0


@dataclass(frozen=True, slots=True)
class ActionDeclaration:
    head: Literal
    pre: Formula | None = None
    post: Formula | None = None


@dataclass(frozen=True, slots=True)
class Change:
    """One outcome of an action, or one event, in the environment."""

    head: Literal
    given: Formula = TRUE
    causes: tuple[Literal, ...] = ()
    observe: tuple[Literal, ...] = ()
    signals: Literal | None = None
    fails: bool = False


@dataclass(frozen=True, slots=True)
class Holds:
    """A condition on the world or, if `believed`, on the beliefs."""

    condition: Formula
    at: Position
    believed: bool = False


@dataclass(frozen=True, slots=True)
class Doing:
    """What the agent is at: `do`, `intends`, `plan`, `achieve`, `adopts` or `event` of a pattern; or a bare word."""

    kind: str
    pattern: Literal | None
    at: Position | None


@dataclass(frozen=True, slots=True)
class Modal:
    operator: str  # not, and, or, iff, believes; or A or E, and then X, F, G or U
    operands: tuple[Claim, ...]


Claim = Holds | Doing | Modal


@dataclass(frozen=True, slots=True)
class Property:
    """It is claimed for each answer to `given` in the initial world."""

    name: str
    claim: Claim
    at: Position | None = None
    given: Formula = TRUE


@dataclass
class Document:
    name: str = ""
    ruleset: Ruleset = ()
    includes: list[tuple[str, Position]] = field(default_factory=list)
    tables: list[tuple[str, Position]] = field(default_factory=list)
    plans: list[Plan] = field(default_factory=list)
    actions: list[ActionDeclaration] = field(default_factory=list)
    worlds: list[tuple[Literal, ...]] = field(default_factory=list)  # the initial ones
    outcomes: list[Change] = field(default_factory=list)
    events: list[Change] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    fairness: list[Property] = field(default_factory=list)  # what is true again and again on every path that counts

    @property
    def changes(self) -> list[Change]:
        return self.outcomes + self.events

    @property
    def steps(self) -> list[Step]:
        return [step for plan in self.plans for step in steps_in(plan.body)]

    @property
    def attempts(self) -> list[Literal]:
        """The actions in the plans."""
        return [step.action for step in self.steps if isinstance(step, Do)]


def steps_in(body: Body) -> list[Step]:
    """In reading order, those inside `if` and `while` included."""
    found: list[Step] = []
    for step in body:
        inner = step.then + step.otherwise if isinstance(step, If) else step.body if isinstance(step, While) else ()
        found += [step, *steps_in(inner)]
    return found


def written_in(body: Body) -> tuple[object, ...]:
    """The conditions and literals of a body."""
    found: list[object] = []
    for step in steps_in(body):
        match step:
            case Do(part) | Update(_, part) | Achieve(part) | If(part) | While(part):
                found.append(part)
    return tuple(found)


def claims_in(claim: Claim) -> list[Claim]:
    return [
        claim,
        *(inner for each in (claim.operands if isinstance(claim, Modal) else ()) for inner in claims_in(each)),
    ]
