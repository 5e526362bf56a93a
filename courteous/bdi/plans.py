"""Compiles a plan library to points."""

from collections import Counter
from collections.abc import Iterator, Sequence

from courteous.bdi.conditions import matching, name_anonymous
from courteous.bdi.knowledge import Knowledge
from courteous.bdi.points import Act, Branch, Goal, Option, Point, Revise, Routine, Start, Target
from courteous.bdi.runners import Condition
from courteous.bdi.tree import START, Achieve, Body, Do, Document, If, Plan, Step, Update, While, written_in
from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.passes.flatten import free_variables
from courteous.compiler.source import Position
from courteous.compiler.syntax.clp_writer import write_formula
from courteous.compiler.syntax.tree import TRUE, And, Exists, Formula, Literal, Naf, Or, Predicate, Term, Var, conjoin
from courteous.compiler.syntax.walk import variables

Scope = tuple[Var, ...]


def signed_literals(formula: Formula | None) -> Iterator[tuple[Literal, bool]]:
    """The literals that a goal or a postcondition is made of, each with False if it stands under `naf`."""
    match formula:
        case Literal():
            yield formula, True
        case Naf(Literal() as literal):
            yield literal, False
        case And(parts) | Or(parts):
            yield from (found for part in parts for found in signed_literals(part))
        case Exists(_, body):
            yield from signed_literals(body)


class Plans:
    def __init__(self, document: Document, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._conditions = knowledge.conditions
        self._serving = [plan for plan in document.plans if plan.trigger is None]
        self._routines: dict[tuple[Plan, Scope, bool], Routine] = {}
        self._unbuilt: list[Routine] = []
        self._actions: dict[Predicate, tuple[Condition | None, Condition | None]] = {}
        for action in document.actions:
            given = variables(name_anonymous(action.head.args))
            pre, post = (self._test(each, given, action.head.at) for each in (action.pre, action.post))
            self._actions[action.head.predicate] = pre, post
        self.triggered: dict[tuple[str, int], list[Option]] = {}
        for plan in document.plans:
            if plan.trigger is not None:
                self.triggered.setdefault(plan.trigger.predicate[:2], []).append(self._option(plan, plan.trigger.args))
        self.first_event = (START, ()) if (START, 0) in self.triggered else None
        self._build()
        self.unused = [plan for plan in self._serving if not any(key[0] is plan for key in self._routines)]

    def _build(self) -> None:
        while self._unbuilt:
            routine = self._unbuilt.pop()
            plan, scope = routine.plan, routine.scope
            routine.entry = self._body(plan.body, routine, scope, Point(routine, scope))
            if plan.trigger is not None and (pre := self._test(plan.pre, scope, plan.at)):
                routine.entry = Start(routine, scope, routine.entry, pre, waits=True)

    def _test(self, formula: Formula | None, given: Sequence[Var], at: Position | None) -> Condition | None:
        return None if formula is None or formula == TRUE else self._conditions.query(formula, given, (), at)

    def _option(self, plan: Plan, patterns: tuple[Term, ...], post_is_goal: bool = False) -> Option:
        """The plan, for an event or a goal whose arguments match the patterns."""
        # A variable that only one condition uses is looked for afresh each time, and tells no two instances apart.
        uses = Counter(
            each for part in (plan.pre, plan.context, plan.post, written_in(plan.body)) for each in variables(part)
        )
        shared = [each for each in free_variables((plan.pre, plan.context)) if uses[each] > 1]
        scope = tuple(dict.fromkeys([*free_variables(patterns), *shared]))
        key = plan, scope, post_is_goal
        if key not in self._routines:
            post = None if post_is_goal else self._test(plan.post, scope, plan.at)
            self._routines[key] = Routine(plan, scope, self._test(plan.context, scope, plan.at), post)
            self._unbuilt.append(self._routines[key])
        given, same = matching(patterns)
        applicable = conjoin(same, plan.pre, plan.context)
        return Option(self._routines[key], self._conditions.query(applicable, given, (*scope, plan.priority), plan.at))

    def _body(self, body: Body, routine: Routine, scope: Scope, after: Point) -> Point:
        scopes = [scope]
        for number, step in enumerate(body[:-1]):
            scopes.append(
                _extended(scopes[-1], step.goal, body[number + 1 :]) if isinstance(step, Achieve) else scopes[-1]
            )
        for number in reversed(range(len(body))):
            found = scopes[number + 1][len(scopes[number]) :] if number + 1 < len(body) else ()
            after = self._step(body[number], routine, scopes[number], found, after)
        return after

    def _step(self, step: Step, routine: Routine, scope: Scope, found: Scope, after: Point) -> Point:
        conditions = self._conditions
        match step:
            case Do(action):
                pre, post = self._actions.get(action.predicate, (None, None))
                arguments = conditions.computation(action.args, scope, action.at)
                return Act(routine, scope, after, step, action.predicate.name, arguments, pre, post, waits=bool(pre))
            case Update("believe", literals):
                return Revise(routine, scope, after, step, self.knowledge.template(literals, scope), ())
            case Update(_, literals):
                for unknown in (each for each in free_variables(literals) if each not in scope):
                    raise InputError(
                        f"nothing binds ?{unknown.name}", unknown.at, "to forget them all, write `?` alone"
                    )
                removed = [(self.knowledge.slots[each.predicate], conditions.lookup(each, scope)) for each in literals]
                return Revise(routine, scope, after, step, (), removed)
            case Achieve(goal) if type(after) is Point and _is_asked_for_anyway(goal, routine):
                return after
            case Achieve(goal, at):
                holds = conditions.query(goal, scope, found, at)
                return Goal(routine, scope, after, step, holds, self._targets(conditions.claimed(goal), scope, at))
            case If(test, then, otherwise, at):
                inner = _extended(scope, test, then)
                test_of = conditions.query(test, scope, inner[len(scope) :], at)
                branch = Branch(routine, scope, self._body(otherwise, routine, scope, after), test_of)
                branch.then = self._body(then, routine, inner, after)
                return branch
            case While(test, body, at):
                inner = _extended(scope, test, body)
                branch = Branch(routine, scope, after, conditions.query(test, scope, inner[len(scope) :], at))
                branch.then = self._body(body, routine, inner, branch)
                return branch

    def _targets(self, goal: Formula, scope: Scope, at: Position) -> list[Target]:
        targets = []
        for literal, positive in signed_literals(goal):
            known = [n for n, argument in enumerate(literal.args) if set(variables(argument)) <= set(scope)]
            arguments = tuple(literal.args[n] for n in known)
            ground = len(known) == len(literal.args)
            alone = goal == (literal if positive else Naf(literal))
            options = []
            for plan in self._serving:
                post = self._conditions.claimed(plan.post or TRUE)
                for result, sign in signed_literals(post):
                    if (result.predicate, sign) == (literal.predicate, positive):
                        whole = post == (result if sign else Naf(result))
                        same = alone and ground and whole and Var("") not in variables(result)
                        options.append(self._option(plan, tuple(result.args[n] for n in known), same))
            met = self._test(literal if positive else Naf(literal), scope, at) if ground and not alone else None
            if options:
                name = (literal.predicate, positive, *known)
                targets.append(Target(name, self._conditions.computation(arguments, scope, at), met, options))
        if not targets:
            results = [each.predicate.name for plan in self._serving for each, _ in signed_literals(plan.post)]
            close = [did_you_mean(each.predicate.name, results) for each, _ in signed_literals(goal)]
            hint = (
                "".join(close[:1]) or "write a plan that has no `on`, and has one of the goal's literals in its `post`"
            )
            raise InputError(f"no plan achieves {write_formula(goal)}", at, hint)
        return targets


def _is_asked_for_anyway(goal: Formula, routine: Routine) -> bool:
    """A plan that ends with the goal that it serves can leave that to its caller, and so recurse without limit."""
    return goal == routine.plan.post and routine.post is None and routine.context is None


def _extended(scope: Scope, condition: Formula, later: Body) -> Scope:
    """With the variables that the condition binds for the later steps."""
    used = variables(written_in(later))
    return (*scope, *(each for each in free_variables(condition) if each not in scope and each in used))
