"""Why a rule's conditions hold, or which of them is the first to fail."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from courteous.compiler.passes.flatten import COMPUTED, Either, Part, Reduction, part_variables
from courteous.compiler.program import Atom
from courteous.compiler.runtime.values import Value, show
from courteous.compiler.source import place_of
from courteous.compiler.syntax.tree import (
    And,
    Choice,
    Exists,
    Forall,
    Formula,
    Literal,
    Naf,
    Or,
    Predicate,
    Test,
    Var,
)
from courteous.compiler.terms import is_value, match, substitute, variables_in
from courteous.explanation.evidence import FALSE, TRUE, Pattern
from courteous.explanation.plans import Known, mentions
from courteous.explanation.rulebook import Condition, Use
from courteous.explanation.search import Binding, Search
from courteous.explanation.steps import Step, more
from courteous.explanation.wording import condition_text, literal_text, values_in, with_values
from courteous.explanation.working import comparison, computed_argument

CASES_SHOWN = 5
CASES_TRIED = 1000
_NEAR_SHOWN = 3
_VERDICTS = ("fails", "is undefined", "holds")


class Attempt(NamedTuple):
    """An instance of some conditions, as far as it got. If none of them is `failed`, they all hold."""

    binding: Binding
    binders: tuple[Condition, ...]  # those that gave variables their values
    failed: Condition | None


class Narrator:
    """`link` gives the step for a literal, which is explained later, so that nothing here recurs from rule to rule."""

    def __init__(self, search: Search, link: Callable[[Predicate, Pattern], Step]) -> None:
        self.search = search
        self.link = link
        self.postponed: Container[Predicate] = ()  # conditions on these are blamed only if the others hold
        self._orders: dict[tuple[Condition, Known], list[Condition]] = {}

    def holds(self, condition: Condition, binding: Binding) -> list[Step]:
        """For an instance that is true or undefined."""
        match condition.source:
            case And() | Exists():
                return [step for inner in condition.inner for step in self.holds(inner, binding)]
            case Or():
                return self.holds(condition.inner[binding[id(condition.parts[0])]], binding)
            case Naf() | Forall():
                return [self._negation(condition, binding)]
        operands, last = self.operands(condition.inner, condition.parts[:-1], binding), condition.parts[-1]
        if isinstance(last, Atom):
            return [*operands, self.link(last.predicate, substitute(last.args, binding))]
        if _only_names_a_value(condition) and operands:
            return operands
        return [self._test(condition, binding, TRUE, operands)]

    def attempts(self, body: Condition, binding: Binding, wanted: Known = frozenset()) -> tuple[list[Attempt], bool]:
        """Those that got furthest come first. With them is whether there were too many to try all."""
        order = self._order(body, frozenset(binding))
        alive, cut = [Attempt(binding, (), None)], False
        stopped: list[Attempt] = []
        for number, condition in enumerate(order):
            later = wanted.union(part_variables(part for each in order[number + 1 :] for part in each.parts))
            going: dict[tuple[Value | None, ...], Attempt] = {}
            ending = []
            for attempt in alive:
                found = list(islice(self.search.solve(condition.parts, attempt.binding, later), CASES_TRIED + 1))
                for extended, _ in found:
                    binds = any(each in extended and each not in attempt.binding for each in later)
                    key = tuple(map(extended.get, later))
                    going.setdefault(key, Attempt(extended, attempt.binders + (condition,) * binds, None))
                if not found:
                    ending.append(attempt._replace(failed=condition))
                if len(going) > CASES_TRIED:
                    cut = True
                    break
            alive, stopped = list(going.values()), ending + stopped
            if not alive:
                break
        return alive + stopped, cut

    def _order(self, body: Condition, bound: Known) -> list[Condition]:
        if (body, bound) not in self._orders:
            planner = self.search.planner

            def after(condition: Condition, known: Known) -> Known | None:
                planned = planner.plan(condition.parts, known)
                return planned[1] if planned else None

            conjuncts = sorted(body.conjuncts, key=lambda each: mentions(each.parts, self.postponed))
            ordered, stuck, _ = planner.arrange(conjuncts, lambda each: each.parts, bound, after)
            if stuck:  # each needs a value from another, so they fail together
                source = And(tuple(each.source for each in stuck if isinstance(each.source, Formula)))
                ordered.append(Condition(source, body.scope, [part for each in stuck for part in each.parts]))
            self._orders[body, bound] = ordered
        return self._orders[body, bound]

    def stopped(self, attempt: Attempt, last: list[Step] | None = None) -> Step:
        """Where the attempt's values came from, and then why it failed."""
        context = [step for binder in attempt.binders for step in self.holds(binder, attempt.binding)]
        failure = self._fails(attempt.failed, attempt.binding) if attempt.failed else last or []
        return Step("case", "", FALSE, context + failure, context=len(context))

    def cases(self, body: Condition, attempts: Sequence[Attempt], steps: Sequence[Step], cut: bool) -> list[Step]:
        """Title the steps of the first attempts by their values."""
        for attempt, step in zip(attempts, steps, strict=False):
            scope = {name: term for each in (body, *attempt.binders) for name, term in each.scope.items()}
            step.bindings = values_in(scope, attempt.binding)
            step.text = with_values(step.bindings) if step.bindings else "in one case"
        return [*steps, *more(None if cut else len(attempts) - len(steps), "case", FALSE)]

    def fails(self, body: Condition, binding: Binding) -> list[Step]:
        """For conditions that have no instance."""
        attempts, cut = self.attempts(body, binding)
        steps = [self.stopped(attempt) for attempt in attempts[:CASES_SHOWN]]
        if len(attempts) == 1 and not steps[0].context:
            return steps[0].because
        return self.cases(body, attempts, steps, cut)

    def _fails(self, condition: Condition, binding: Binding) -> list[Step]:
        match condition.source:
            case And():
                return [self._verdict(condition, binding, FALSE, [])]
            case Exists():
                return self.fails(condition.inner[0], binding)
            case Or():
                because = [step for branch in condition.inner for step in self.fails(branch, binding)]
                return [self._verdict(condition, binding, FALSE, because)]
            case Naf() | Forall():
                return [self._negation(condition, binding)]
        *computations, last = condition.parts
        if not self.search.can_solve(computations, binding):  # as in `p(?X, ?X + 1)`
            return [self._verdict(condition, binding, FALSE, [])]
        found, operands = self.compute(condition.inner, computations, binding)
        if found is None:
            return [self._verdict(condition, binding, FALSE, operands, ": a term in it has no value")]
        binding = found
        if isinstance(last, Atom):
            return [*operands, self._missing(last, binding)]
        return [self._test(condition, binding, FALSE, operands)]

    def _missing(self, atom: Atom, binding: Binding) -> Step:
        """Where `order(?O, gold)` finds no fact, the same order's row shows what it has in place of `gold`."""
        step = self.link(atom.predicate, substitute(atom.args, binding))
        relaxed = substitute(tuple(Var(f"#c{n}") if is_value(a) else a for n, a in enumerate(atom.args)), binding)
        if step.kind != "fact" or not (any(map(is_value, atom.args)) and any(map(is_value, relaxed))):
            return step
        rows = (row for row in self.search.evidence.stated(atom.predicate, relaxed) if match(relaxed, row) is not None)
        near = [
            Step(
                "near",
                f"there is {text}",
                TRUE,
                place=self.search.book.place_of_fact(atom.predicate, row),
                literal=text,
            )
            for row in islice(rows, _NEAR_SHOWN)
            if (text := literal_text(atom.predicate, row))
        ]
        return replace(step, because=near) if near else step

    def compute(
        self, inner: Sequence[Condition], parts: Sequence[Part], binding: Binding
    ) -> tuple[Binding | None, list[Step]]:
        """Work out terms in turn. The binding is None if one has no value, and that is then the last step."""
        for number, part in enumerate(parts):
            binding, truth = self.search.best([part], binding)
            if not truth:
                return None, self.operands(inner, parts[: number + 1], binding)
        return binding, self.operands(inner, parts, binding)

    def _verdict(self, condition: Condition, binding: Binding, truth: int, because: list[Step], tail: str = "") -> Step:
        kind = "negation" if isinstance(condition.source, Naf | Forall) else "condition"
        text = condition_text(condition, binding)
        text = f"({text})" if isinstance(condition.source, And | Or) else text
        return Step(kind, f"{text} {_VERDICTS[truth]}{tail}", truth, because)

    def _test(self, condition: Condition, binding: Binding, truth: int, because: list[Step]) -> Step:
        source, sides = condition.source, condition.parts[-1].args
        if not (isinstance(source, Test) and binding.keys() >= {*variables_in(sides)}):
            return self._verdict(condition, binding, truth, because)
        working = comparison(source, sides, binding, bool(truth))
        text = f"{condition_text(condition)} {_VERDICTS[truth]}" + f": {working}" * bool(working)
        return Step("condition", text, truth, because)

    def _negation(self, condition: Condition, binding: Binding) -> Step:
        truth = self.search.best(condition.parts, binding)[1]
        if isinstance(condition.source, Naf):
            because = self._negated(condition, binding)
            if truth == TRUE and isinstance(condition.source.body, Literal) and because[-1].kind == "fact":
                return self._verdict(condition, binding, truth, because[:-1], ": there is no such fact")
            return self._verdict(condition, binding, truth, because)
        breach = condition.inner[0].inner[0].inner[0]  # it was flattened as `naf exists (premise and naf claim)`
        premise, denial = breach.inner
        if truth == TRUE:
            wanted = frozenset(part_variables(denial.parts))
            shown, rest = _first(found for found, _ in self.search.solve(premise.parts, binding, wanted))
        else:
            shown, rest = [self.search.best(breach.parts, binding)[0]], 0
        because = [step for found in shown for step in (*self.holds(premise, found), *self._negated(denial, found))]
        return self._verdict(
            condition, binding, truth, because + more(rest, "case", truth) or self.fails(premise, binding)
        )

    def _negated(self, condition: Condition, binding: Binding) -> list[Step]:
        """Why what a `naf` applies to holds or fails."""
        found = [(*self.search.best(inner.parts, binding), inner) for inner in condition.inner]
        witness, truth, inner = max(found, key=lambda each: each[1], default=(binding, FALSE, condition))
        if truth:
            return self.holds(inner, witness)
        return [step for inner in condition.inner for step in self.fails(inner, binding)]

    def operands(self, inner: Sequence[Condition], parts: Sequence[Part], binding: Binding) -> list[Step]:
        """How the aggregates, `if`s, defined functions and computed arguments among these parts got their values."""
        terms = {id(part): each for each in inner if not isinstance(each.source, Formula) for part in each.parts}
        steps = []
        for part in parts:
            if (term := terms.get(id(part))) and isinstance(term.source, Use):
                steps += [self._use(term, term.source, binding)] if part is term.parts[0] else []
            elif term and isinstance(part, Reduction):
                steps.append(self._aggregate(term, part, binding))
            elif term and isinstance(part, Either):
                steps.append(self._choice(term, part, binding))
            elif isinstance(part, Atom) and part.positive and part.predicate.name in self.search.book.survey.functions:
                steps.append(self.link(part.predicate, substitute(part.args, binding)))
            else:
                steps += computed_argument(part, binding)
        return steps

    def _use(self, term: Condition, use: Use, binding: Binding) -> Step:
        result = term.parts[-1].args[0]
        if result in binding:
            because = self.operands(term.inner, term.parts, binding)
        else:
            because = self.compute(term.inner, term.parts, binding)[1]
        call = literal_text(Predicate(use.definition.name, len(use.args)), substitute(use.args, binding))
        step = _valued("function", call, binding.get(result), because)
        step.place, step.statement = place_of(use.definition.at), use.definition
        return step

    def _aggregate(self, term: Condition, part: Reduction, binding: Binding) -> Step:
        deciding = match(part.value, binding[part.result], binding) if _is_extreme(part, binding) else binding
        shown, rest = _first(self.search.members(part, deciding or binding))
        because = [step for member in shown for step in self.holds(term.inner[0], member)]
        because = [*dict.fromkeys(because), *more(rest, "case", TRUE)] if shown else self.fails(term.inner[0], binding)
        return _valued("aggregate", condition_text(term, binding), binding.get(part.result), because)

    def _choice(self, term: Condition, part: Either, binding: Binding) -> Step:
        assert isinstance(term.source, Choice)
        tests = [next(each for each in term.inner if each.source is test) for test, _ in term.source.branches]
        taken = binding.get(id(part), len(part.branches))
        because = [
            step
            for test in tests[:taken]
            if not self.search.best(test.parts, binding)[1]
            for step in self.fails(test, binding)
        ]
        value = None
        if taken < len(part.branches):
            branch = part.branches[taken]
            because += self.holds(tests[taken], binding) if taken < len(tests) else []
            tested = {id(p) for each in term.inner if isinstance(each.source, Formula) for p in each.parts}
            because += self.operands(term.inner, [each for each in branch if id(each) not in tested], binding)
            value = substitute(branch[-1].args[0], binding)
        return _valued("choice", condition_text(term), value, [*dict.fromkeys(because)])


def _only_names_a_value(condition: Condition) -> bool:
    """As `?S = sum(...)` does, so that the aggregate's own step says it all."""
    source, last = condition.source, condition.parts[-1]
    return (
        isinstance(source, Test)
        and source.name == "equals"
        and any(isinstance(side, Var) for side in source.args)
        and any(side.name.startswith(COMPUTED) for side in last.args if isinstance(side, Var))
    )


def _is_extreme(part: Reduction, binding: Binding) -> bool:
    """Of a `min` or a `max`, only the cases that have its value are worth showing."""
    return part.name in ("min", "max") and part.result in binding


def _valued(kind: str, text: str, value: Value | None, because: list[Step]) -> Step:
    if value is None or not is_value(value):
        return Step(kind, f"{text} has no value", FALSE, because)
    return Step(kind, f"{text} is {show(value)}", min([TRUE, *(step.truth or TRUE for step in because)]), because)


def _first(cases: Iterator[Binding]) -> tuple[list[Binding], int | None]:
    """The cases to show, and how many more there are, if few enough to count."""
    found = list(islice(cases, CASES_TRIED + 1))
    return found[:CASES_SHOWN], None if len(found) > CASES_TRIED else len(found) - CASES_SHOWN
