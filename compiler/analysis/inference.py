"""Infers the kind of every argument and variable, and so which computations can fail."""

from collections.abc import Iterable, Sequence
from functools import reduce
from math import inf

from courteous.compiler.analysis.safety import schedule
from courteous.compiler.analysis.strata import strata
from courteous.compiler.kinds import ANYTHING, NOTHING, Kind, bounded, of_sorts, of_value, union
from courteous.compiler.program import Atom, Check, Clause, Each, Equal, Program, Step, by_head
from courteous.compiler.runtime.table import BUILTINS, Sort
from courteous.compiler.runtime.values import NUMBER_TYPES
from courteous.compiler.syntax.tree import Call, Predicate, Term, Var
from courteous.compiler.terms import variables_in

Environment = dict[Var, Kind]

ORDERINGS = frozenset(["lessThan", "lessThanOrEqual", "greaterThan", "greaterThanOrEqual", "min", "max"])
_ORDERED = (Sort.NUMBER, Sort.DATE, Sort.SYMBOL, Sort.STRING)
_SORT_TESTS = {"isNumber": Sort.NUMBER, "isInteger": Sort.INTEGER, "isDate": Sort.DATE}
_ARITHMETIC = frozenset(["+", "-", "*", "/", "abs", "mod", "round", "roundHalfEven", "floor", "ceiling"])
_KEEP_TEXT_SORT = frozenset(["lowerCase", "upperCase", "trimText", "substring", "replaceText"])
_MOST_ROWS = 2**31 - 2  # no engine holds a group as large within any memory limit
_COMPOUND = of_sorts(Sort.COMPOUND)
_NUMBER = of_sorts(Sort.NUMBER)


class Kinds:
    """The kinds of a program's predicates' arguments."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.derived: dict[Predicate, tuple[Kind, ...]] = {}
        for stratum in strata(program):
            clauses = [c for p in stratum.predicates if p.arity for c in program.definitions[p]]
            grown = self._grow(clauses, widen=False)
            if stratum.recursive:
                self._settle(clauses, grown)

    def __getitem__(self, predicate: Predicate) -> tuple[Kind, ...]:
        if predicate in self.program.facts:
            return self.program.facts[predicate].kinds
        return self.derived.get(predicate) or self.program.inputs.get(predicate) or (NOTHING,) * predicate.arity

    def _head(self, clause: Clause) -> list[Kind]:
        environment = self.environment(clause.steps)
        found = [kind_of(argument, environment) for argument in clause.head.args]
        return [*found[:-1], self._aggregated(clause, found[-1])] if clause.reduce else found

    def _settle(self, clauses: Sequence[Clause], grown: set[Predicate]) -> None:
        readers: dict[Predicate, list[int]] = {}
        for number, clause in enumerate(clauses):
            for atom in clause.atoms:
                readers.setdefault(atom.predicate, []).append(number)
        rounds = 0
        while grown:
            rounds += 1
            affected = {number for predicate in grown for number in readers.get(predicate, ())}
            grown = self._grow([clauses[number] for number in sorted(affected)], widen=rounds > 1)
        if rounds > 2:  # widening overshoots a bound such as `?N < 100`, which one more pass recovers
            self._tighten(clauses)

    def _tighten(self, clauses: Iterable[Clause]) -> None:
        self.derived |= {
            predicate: tuple(map(union, zip(*map(self._head, own), strict=True)))
            for predicate, own in by_head(clauses).items()
        }

    def _grow(self, clauses: Iterable[Clause], widen: bool) -> set[Predicate]:
        grown = set()
        for clause in clauses:
            old = self[clause.head.predicate]
            new = tuple(map(Kind.union, old, self._head(clause)))
            if new != old:
                self.derived[clause.head.predicate] = tuple(map(_widened, old, new)) if widen else new
                grown.add(clause.head.predicate)
        return grown

    def _aggregated(self, clause: Clause, values: Kind) -> Kind:
        match clause.reduce:
            case "count":
                return Kind(Sort.INTEGER, 1, _MOST_ROWS, 0)
            case "sum":
                return _product(values.meet(_NUMBER), Kind(Sort.INTEGER, 1, self._most_rows(clause.atoms[0]), 0))
            case "avg":
                return _NUMBER._replace(low=values.low, high=values.high)
            case "setofall":
                return of_sorts(Sort.COMPOUND)
        return values

    def _most_rows(self, atom: Atom) -> int:
        """A bound on a relation's size: exact for facts, and a product of those for clauses that read only facts."""
        total = 0
        for clause in self.program.definitions.get(atom.predicate) or [Clause(atom, (atom,))]:
            rows, bound = 1, set[Var]()
            for step in clause.steps:
                if isinstance(step, Each):
                    return _MOST_ROWS
                if isinstance(step, Atom) and step.positive and not bound.issuperset(variables_in(step.args)):
                    table = self.program.facts.get(step.predicate)
                    rows *= _MOST_ROWS if table is None else len(table)
                    bound.update(variables_in(step.args))
            total += rows
        return min(total, _MOST_ROWS)

    def environment(self, steps: Iterable[Step]) -> Environment:
        """The kinds of the variables when all the steps hold."""
        found: Environment = {}
        for step in schedule(steps)[0]:
            self.advance(found, step)
        return found

    def advance(self, environment: Environment, step: Step) -> None:
        """Add what is learnt from a step that holds."""
        match step:
            case Atom(predicate, args, True):
                for argument, kind in zip(args, self[predicate], strict=True):
                    _narrow(environment, argument, kind)
            case Equal((left, right)):
                known = environment.keys() >= set(variables_in(right))
                pattern, value = (left, right) if known else (right, left)
                _narrow(environment, pattern, kind_of(value, environment))
            case Each("member", (pattern, tuple() as listed)):
                _narrow(environment, pattern, union(kind_of(item, environment) for item in listed[1:]))
            case Each(_, (pattern, *_)):
                _narrow(environment, pattern, ANYTHING)
            case Check(name, (value,), True, False) if name in _SORT_TESTS:
                _narrow(environment, value, of_sorts(_SORT_TESTS[name]))
            case Check(name, (left, right), True, False) if name.startswith(("lessThan", "greaterThan")):
                small, large = (left, right) if name.startswith("less") else (right, left)
                below, above = kind_of(small, environment), kind_of(large, environment)
                if below.within(Sort.NUMBER) and above.within(Sort.NUMBER):
                    gap = not name.endswith("Equal") and below.union(above).within(Sort.INTEGER)
                    _narrow(environment, small, below._replace(high=above.high - gap))
                    _narrow(environment, large, above._replace(low=below.low + gap))


def _narrow(environment: Environment, pattern: Term, kind: Kind) -> None:
    if isinstance(pattern, Var):
        environment[pattern] = environment[pattern].meet(kind) if pattern in environment else kind
    elif isinstance(pattern, tuple):
        for variable in variables_in(pattern):
            environment.setdefault(variable, ANYTHING)


def _widened(old: Kind, new: Kind) -> Kind:
    if not old.sorts & Sort.NUMBER:
        return new
    low, high = -inf if new.low < old.low else old.low, inf if new.high > old.high else old.high
    return Kind(new.sorts, low, high, inf if new.places > old.places else old.places)


def kind_of(term: Term, environment: Environment) -> Kind:
    if isinstance(term, Var):
        return environment[term]
    if not isinstance(term, Call):
        return _COMPOUND if isinstance(term, tuple) else of_value(term)
    kinds = [kind_of(argument, environment) for argument in term.args]
    if term.name in ("min", "max"):
        return union(kinds)
    if term.name in _KEEP_TEXT_SORT:
        return of_sorts(kinds[0].sorts & Sort.TEXT)
    if term.name == "concat" and not any(kind.sorts & Sort.STRING for kind in kinds):
        return of_sorts(Sort.SYMBOL)
    if term.name == "concat" and any(kind.sorts == Sort.STRING for kind in kinds):
        return of_sorts(Sort.STRING)
    if term.name == "/" and len(term.args) == 2 and isinstance(term.args[1], NUMBER_TYPES) and term.args[1]:
        return _product(kinds[0].meet(_NUMBER), of_value(BUILTINS["/"].implementation(term.args[1])))
    gives = BUILTINS[term.name].gives or Sort.ANY
    if not kinds or term.name not in _ARITHMETIC:
        return of_sorts(gives)
    numbers = [kind.meet(_NUMBER) for kind in kinds]
    if any(not kind.sorts or kind.low > kind.high for kind in numbers):
        return NOTHING
    return _arithmetic(term.name, numbers).meet(of_sorts(gives))


def _arithmetic(name: str, kinds: Sequence[Kind]) -> Kind:
    first, *others = kinds
    match name:
        case "+":
            return reduce(_sum, kinds)
        case "-":
            return reduce(_sum, map(_negative, others), first) if others else _negative(first)
        case "*":
            return reduce(_product, kinds)
        case "abs":
            return first._replace(low=0, high=max(first.high, -first.low))
        case "mod":
            return _sum(first, others[0])._replace(low=min(0, others[0].low), high=max(0, others[0].high))
        case "/":
            whole = others and all(kind.within(Sort.INTEGER) for kind in others)
            size = max(first.high, -first.low) if whole else inf
            return Kind(Sort.NUMBER, -size, size)
    digits = others[0] if others else Kind(Sort.INTEGER, 0, 0, 0)
    if digits.low < 0:
        return _NUMBER._replace(places=max(0, digits.high))
    sorts = Sort.INTEGER | Sort.DECIMAL if digits.high else Sort.INTEGER
    return Kind(sorts, first.low, first.high, min(first.places, digits.high))


def _combined(one: Kind, other: Kind) -> Sort:
    sorts = one.sorts | other.sorts | Sort.INTEGER
    return Sort.NUMBER if sorts & Sort.FRACTION else sorts


def _negative(kind: Kind) -> Kind:
    return kind._replace(low=-kind.high, high=-kind.low)


def _sum(one: Kind, other: Kind) -> Kind:
    return bounded(_combined(one, other), one.low + other.low, one.high + other.high, max(one.places, other.places))


def _product(one: Kind, other: Kind) -> Kind:
    if not one.sorts or one.low > one.high:
        return NOTHING
    corners = [a * b if a and b else 0 for a in (one.low, one.high) for b in (other.low, other.high)]
    return bounded(_combined(one, other), min(corners), max(corners), one.places + other.places)


def are_ordered(kinds: Iterable[Kind]) -> bool:
    """Whether any two of these values can be compared with `<`."""
    together = union(kinds)
    return any(together.within(sorts) for sorts in _ORDERED)


def can_fail(term: Term, environment: Environment) -> bool:
    """False if it is proved that the computation has a result."""
    if isinstance(term, tuple):
        return any(can_fail(part, environment) for part in term)
    if not isinstance(term, Call):
        return False
    if can_fail(term.args, environment):
        return True
    builtin = BUILTINS[term.name]
    kinds = [kind_of(argument, environment) for argument in term.args]
    if term.name in ORDERINGS:
        return not are_ordered(kinds)
    if not all(kind.within(builtin.sort_of(n + builtin.generates)) for n, kind in enumerate(kinds)):
        return True
    if term.name in ("/", "mod"):
        divisors = list(zip(term.args, kinds, strict=True))[len(kinds) > 1 :]
        return any(
            each == 0 if isinstance(each, NUMBER_TYPES) else kind.low <= 0 <= kind.high for each, kind in divisors
        )
    if term.name == "member":
        return not (isinstance(term.args[0], tuple) and term.args[0][0] in ("listof", "setof"))
    return not builtin.total


def computation(step: Step) -> Term:
    """All that a step computes, as one term."""
    if isinstance(step, Check | Each):
        return Call(step.name, step.args[isinstance(step, Each) :])
    return ("sides", *(side for side in step.args if not isinstance(side, Var))) if isinstance(step, Equal) else ()


def step_can_fail(step: Step, environment: Environment) -> bool:
    return can_fail(computation(step), environment)
