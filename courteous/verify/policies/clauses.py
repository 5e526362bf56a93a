"""The instances of one clause, over values that are not yet known."""

from collections.abc import Callable, Sequence, Set
from typing import Any

from courteous.compiler.program import Atom, Check, Clause, Each, Equal, Fails, Step
from courteous.compiler.syntax.tree import Call, Predicate, Term, Var
from courteous.compiler.terms import variables_in
from courteous.verify.policies.domain import Domain, Symbolic
from courteous.verify.policies.operations import compute
from courteous.verify.terms import Bool, both, either, every, negate

Binding = dict[Var, Symbolic]
Pattern = tuple[Symbolic | None, ...]  # None for a column whose value is wanted
Instance = tuple[Bool, tuple[Symbolic, ...]]  # a row, and the condition on which it is there
# Gives the ways in which an atom or a generator holds. The number tells apart the steps that read one predicate.
Reader = Callable[[Any, int, Pattern], Sequence[Instance]]


class Plan:
    """A clause's steps in an order that suits the head's known columns."""

    def __init__(self, clause: Clause, known: Sequence[bool], tables: Set[Predicate]) -> None:
        self.head = clause.head.args
        bound = set(variables_in(tuple(arg for arg, given in zip(self.head, known, strict=True) if given)))
        waiting = list(clause.steps)
        self.steps: list[tuple[Step, int]] = []
        while waiting:
            step = min(waiting, key=lambda each: _cost(each, bound, tables))
            waiting.remove(step)
            bound.update(variables_in(step.args))
            source = getattr(step, "predicate", Each)
            earlier = [other for other, _ in self.steps if _generates(other)]
            self.steps.append((step, sum(getattr(other, "predicate", Each) == source for other in earlier)))

    def instances(self, domain: Domain, pattern: Pattern, read: Reader) -> list[Instance]:
        binding: Binding = {}
        guard = _match_known(domain, self.head, pattern, binding)
        states = [] if guard is False else [([guard], binding)]
        for step, number in self.steps:
            states = [
                ([*guards, guard], extended)
                for guards, binding in states
                for guard, extended in _advance(domain, step, number, binding, read)
                if guard is not False
            ]
        found = []
        for guards, binding in states:
            row = [_known(domain, arg, binding) if given is None else given for arg, given in zip(self.head, pattern)]  # noqa: B905
            found.append((every(guards), tuple(row)))
        return found


def _generates(step: Step) -> bool:
    return isinstance(step, Each) or (isinstance(step, Atom) and step.positive)


def _cost(step: Step, bound: Set[Var], tables: Set[Predicate]) -> tuple[int, bool, bool]:
    """Tests come first. A table of facts may be long, so it is looked up late."""
    if isinstance(step, Atom) and step.positive:
        mentioned = set(variables_in(step.args))
        return (1 if mentioned <= bound else 3), step.predicate in tables, bound.isdisjoint(mentioned)
    if not set(variables_in(step.args[isinstance(step, Equal | Each) :])) <= bound:
        return 4, False, False
    return 2 * isinstance(step, Atom), False, False


def _advance(domain: Domain, step: Step, number: int, binding: Binding, read: Reader) -> list[tuple[Bool, Binding]]:
    works: list[Bool] = []
    match step:
        case Atom(_, args):
            pattern = tuple([_known(domain, argument, binding) for argument in args])
            return _extended(domain, args, pattern, read(step, number, pattern), binding)
        case Each(_, (item, collection)):
            pattern = (_known(domain, item, binding), _evaluate(domain, collection, binding, works))
            found = _extended(domain, step.args, pattern, read(step, number, pattern), binding)
            return [(both(*works, guard), extended) for guard, extended in found]
        case Check(name, args, positive, lenient):
            holds = _evaluate(domain, Call(name, args), binding, works)
            holds = holds if positive else negate(holds)
            return [(either(negate(every(works)), holds) if lenient else both(*works, holds), binding)]
        case Equal((target, term)):
            value, binding = _evaluate(domain, term, binding, works), dict(binding)
            return [(both(*works, _match(domain, target, value, binding)), binding)]
        case Fails((term,)):
            _evaluate(domain, term, binding, works)
            return [(negate(every(works)), binding)]
    raise AssertionError(step)


def _extended(
    domain: Domain, args: Sequence[Term], pattern: Pattern, rows: Sequence[Instance], binding: Binding
) -> list[tuple[Bool, Binding]]:
    wanted = [column for column, given in enumerate(pattern) if given is None]
    if not wanted:
        return [(guard, binding) for guard, _ in rows]
    found = []
    for guard, row in rows:
        extended = dict(binding)
        found.append((both(guard, *[_match(domain, args[c], row[c], extended) for c in wanted]), extended))
    return found


def _known(domain: Domain, term: Any, binding: Binding) -> Symbolic | None:
    if type(term) is Var:
        return binding.get(term)
    if type(term) is not tuple:
        return domain.lift(term)
    parts = [_known(domain, part, binding) for part in term[1:]]
    return None if None in parts else (term[0], *parts)


def _evaluate(domain: Domain, term: Any, binding: Binding, works: list[Bool]) -> Symbolic:
    """The term's value, if all that is added to `works` holds."""
    if type(term) is Call:
        worked, result = compute(domain, term.name, [_evaluate(domain, part, binding, works) for part in term.args])
        works.append(worked)
        return result
    if type(term) is tuple:
        return (term[0], *[_evaluate(domain, part, binding, works) for part in term[1:]])
    return binding[term] if type(term) is Var else domain.lift(term)


def _match(domain: Domain, term: Any, value: Symbolic, binding: Binding) -> Bool:
    if type(term) is Var:
        return domain.equal(binding.setdefault(term, value), value)
    if type(term) is not tuple:
        return domain.equal(domain.lift(term), value)
    fits, args = domain.unpack(value, term[0], len(term) - 1)
    return fits and both(fits, _match_known(domain, term[1:], args, binding))


def _match_known(domain: Domain, args: Sequence[Term], pattern: Pattern, binding: Binding) -> Bool:
    guards = []
    for argument, value in zip(args, pattern, strict=True):
        if value is not None:
            guards.append(_match(domain, argument, value, binding))
            if guards[-1] is False:
                return False
    return every(guards)
