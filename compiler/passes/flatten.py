"""Turns formulas and terms into lists of parts, in which every variable has one scope and atoms hold only patterns.

`p(?X + 1, ?)` becomes `?T = ?X + 1, p(?T, ?A)`. What is nested stays nested, for `normalize` to name.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

from courteous.compiler.analysis.graphs import expandable
from courteous.compiler.errors import InputError
from courteous.compiler.program import Atom, Check, Each, Equal, Step
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.syntax.tree import (
    Aggregate,
    And,
    Call,
    Choice,
    Definition,
    Exists,
    Forall,
    Formula,
    Literal,
    Naf,
    Or,
    Predicate,
    Term,
    Test,
    Var,
)
from courteous.compiler.syntax.walk import find, variables, walk
from courteous.compiler.terms import is_pattern, variables_in

COMPUTED = "#="  # begins the name of a variable that stands for a computed argument
_DEEPEST = 8  # a deeper computation is done in steps, which keeps its analysis linear
_MOST_OPERANDS = 16
_GATHERED_BY = {"+": "+", "-": "+", "*": "*", "/": "*", "min": "min", "max": "max"}  # a - b - c is a - (b + c)
Scope = Mapping[Var, Term]


@dataclass(frozen=True, slots=True)
class Absent:
    """No instance of the parts holds. `args` are the variables that it shares with its surroundings."""

    parts: tuple[Part, ...]
    args: tuple[Var, ...]


@dataclass(frozen=True, slots=True)
class Either:
    branches: tuple[tuple[Part, ...], ...]
    args: tuple[Var, ...]


@dataclass(frozen=True, slots=True)
class Reduction:
    name: str
    result: Var
    value: Term
    parts: tuple[Part, ...]
    keys: tuple[Var, ...]
    counted: tuple[Var, ...]  # the local variables, whose distinct bindings it ranges over

    @property
    def args(self) -> tuple[Var, ...]:
        return (*self.keys, self.result)


Part = Step | Absent | Either | Reduction


def part_variables(parts: Iterable[Part]) -> tuple[Var, ...]:
    return tuple(dict.fromkeys(variable for part in parts for variable in variables_in(part.args)))


def atoms_in(parts: Iterable[Part]) -> Iterator[Atom]:
    for part in parts:
        if isinstance(part, Atom):
            yield part
        elif isinstance(part, Absent | Reduction):
            yield from atoms_in(part.parts)
        elif isinstance(part, Either):
            yield from atoms_in(each for branch in part.branches for each in branch)


def either(*branches: Iterable[Part]) -> Either:
    listed = tuple(map(tuple, branches))
    return Either(listed, part_variables(part for branch in listed for part in branch))


def free_variables(node: Any, nested: tuple[type, ...] = (Aggregate, Choice)) -> list[Var]:
    """Named variables that occur outside every `nested` term, and that no quantifier binds."""
    found: list[Var] = []
    for part in walk(node, (*nested, Exists, Forall)):
        if isinstance(part, Exists | Forall):
            inner = part.body if isinstance(part, Exists) else (part.condition, part.body)
            found += [variable for variable in free_variables(inner, nested) if variable not in part.variables]
        elif type(part) is Var and part.name:
            found.append(part)
    return list(dict.fromkeys(found))


def function_predicate(name: str, arity: int) -> Predicate:
    """A defined function is a relation whose last argument is the result."""
    return Predicate(name, arity + 1)


def _depth(term: Term) -> int:
    return 1 + max(map(_depth, term.args), default=0) if isinstance(term, Call) else 0


def _grouped(call: Call) -> Call:
    """A long sum or product as a shallow tree: engines nest once for each operand, and have limits on that."""
    if call.name not in _GATHERED_BY or len(call.args) <= _MOST_OPERANDS:
        return call
    middle = len(call.args) // 2
    halves = Call(call.name, call.args[:middle], call.at), Call(_GATHERED_BY[call.name], call.args[middle:], call.at)
    return Call(call.name, tuple(map(_grouped, halves)), call.at)


class Flattener:
    def __init__(self, functions: Mapping[str, Definition]) -> None:
        self.functions = functions
        # A function that does not recur is cheaper written out in place than asked on demand.
        bodies = {name: each.body for name, each in functions.items()}
        self.macros = expandable(
            {n: [*filter(bodies.__contains__, find(str, b))] for n, b in bodies.items() if b is not None}
        )
        self.numbers = count(1)
        self.made: list[Var] = []
        self.counted: list[Var] = []

    def fresh(self, like: Var | None = None) -> Var:
        number = next(self.numbers)
        variable = Var(f"{like.name}#{number}", like.at) if like else Var(f"{COMPUTED}{number}")
        self.made.append(variable)
        if like:
            self.counted.append(variable)
        return variable

    @contextmanager
    def _uncounted(self) -> Iterator[None]:
        """Variables made in here are no part of an enclosing aggregate's bindings."""
        start = len(self.counted)
        yield
        del self.counted[start:]

    def _with_fresh(self, scope: Scope, names: Iterable[Var]) -> Scope:
        return {**scope, **{variable: self.fresh(variable) for variable in names}}

    def _with_locals(self, scope: Scope, node: Any) -> Scope:
        return self._with_fresh(scope, [variable for variable in free_variables(node) if variable not in scope])

    def _shared(self, inner: Iterable[Var], start: int) -> tuple[Var, ...]:
        local = set(self.made[start:])
        return tuple(dict.fromkeys(variable for variable in inner if variable not in local))

    def formula(self, formula: Formula, scope: Scope) -> list[Part]:
        parts: list[Part] = []
        match formula:
            case Literal(predicate, args) if self._is_macro(predicate):
                value = self.term((predicate.name, *args[:-1]), scope, parts)
                parts.append(Equal((self.term(args[-1], scope, parts), value)))
            case Literal():
                parts.append(self.atom(formula, scope, parts))
            case Test("equals", args):
                parts.append(Equal(self.terms(args, scope, parts)))
            case Test(name, args) if BUILTINS[name].generates:
                parts.append(Each(name, (self.pattern(args[0], scope, parts), *self.terms(args[1:], scope, parts))))
            case Test(name, args):
                parts.append(Check(name, self.terms(args, scope, parts)))
            case And(conjuncts):
                for conjunct in conjuncts:
                    parts += self.formula(conjunct, scope)
            case Or(disjuncts):
                parts.append(either(*(self.formula(disjunct, scope) for disjunct in disjuncts)))
            case Exists(bound, body):
                with self._uncounted():
                    parts = self.formula(body, self._with_fresh(scope, bound))
            case Forall(bound, condition, body):
                parts = self.formula(Naf(Exists(bound, And((condition, Naf(body))))), scope)
            case Naf(body):
                parts = self._negation(body, scope)
        return parts

    def _is_macro(self, predicate: Predicate) -> bool:
        definition = self.functions[predicate.name] if predicate.name in self.macros else None
        return definition is not None and predicate == function_predicate(definition.name, len(definition.parameters))

    def _negation(self, body: Formula, scope: Scope) -> list[Part]:
        if isinstance(body, Or):
            return [part for disjunct in body.parts for part in self._negation(disjunct, scope)]
        start = len(self.made)
        with self._uncounted():
            parts = self.formula(body, scope)
        made = self.made[start:]
        if parts and all(type(part) is Equal and part.args[0] in made for part in parts[:-1]):
            last = parts[-1]
            if (
                isinstance(last, Atom)
                and last.positive
                and all(variable.name.startswith(COMPUTED) for variable in made)
            ):
                return [*parts[:-1], last.negated]
            if isinstance(last, Equal) and not made:
                return [Check("notEquals", last.args)]
            if isinstance(last, Check) and not made:
                return [Check(last.name, last.args, not last.positive)]
        return [Absent(tuple(parts), self._shared(part_variables(parts), start))]

    def atom(self, literal: Literal, scope: Scope, parts: list[Part]) -> Atom:
        return Atom(literal.predicate, tuple(self.pattern(argument, scope, parts) for argument in literal.args))

    def terms(self, terms: Iterable[Term], scope: Scope, parts: list[Part]) -> tuple[Term, ...]:
        return tuple([self.term(term, scope, parts) for term in terms])

    def pattern(self, term: Term, scope: Scope, parts: list[Part]) -> Term:
        return self._named(self.term(term, scope, parts), parts)

    def _named(self, term: Term, parts: list[Part]) -> Term:
        if is_pattern(term):
            return term
        if isinstance(term, tuple):
            return tuple(self._named(part, parts) for part in term)
        parts.append(Equal((self.fresh(), term)))
        return self.made[-1]

    def term(self, term: Term, scope: Scope, parts: list[Part]) -> Term:
        """The term, with whatever must hold for it to have its value added to `parts`."""
        match term:
            case Var(name):
                if name.startswith("@"):
                    raise InputError(f"the row variable {name} cannot be run", term.at, "use a list in its place")
                return scope[term] if name else self.fresh(term)
            case Call(name, args, at):
                call = _grouped(Call(name, self.terms(args, scope, parts), at))
                return self._named(call, parts) if _depth(call) > _DEEPEST else call
            case Aggregate():
                return self._aggregate(term, scope, parts)
            case Choice():
                return self._choice(term, scope, parts)
            case tuple() if term[0] in self.functions:
                return self._call(self.functions[term[0]], term[1:], scope, parts)
            case tuple():
                return (term[0], *self.terms(term[1:], scope, parts))
            case str() if term in self.functions and self.functions[term].body is not None:
                if not self.functions[term].parameters:
                    return self._call(self.functions[term], (), scope, parts)
        return term

    def _call(self, definition: Definition, args: tuple[Term, ...], scope: Scope, parts: list[Part]) -> Term:
        if definition.body is not None and len(args) != len(definition.parameters):
            message = f"{definition.name} takes {len(definition.parameters)} arguments, but is given {len(args)}"
            used_at = next((variable.at for variable in variables(args)), None)
            raise InputError(message, used_at or definition.at)
        values = tuple(self.pattern(argument, scope, parts) for argument in args)
        if definition.name in self.macros:
            with self._uncounted():
                inner = self._with_locals(dict(zip(definition.parameters, values, strict=True)), definition.body)
                return self.term(definition.body, inner, parts)  # type: ignore[arg-type]
        result = self.fresh()
        parts.append(Atom(function_predicate(definition.name, len(args)), (*values, result)))
        return result

    def _aggregate(self, aggregate: Aggregate, scope: Scope, parts: list[Part]) -> Var:
        start, first_counted = len(self.made), len(self.counted)
        with self._uncounted():
            inner = self._with_locals(scope, (aggregate.value, aggregate.body))
            body = self.formula(aggregate.body, inner)
            anonymous = aggregate.name == "count" and aggregate.value == Var("")
            value = 1 if anonymous else self.pattern(aggregate.value, inner, body)
            counted = tuple(self.counted[first_counted:])
        keys = self._shared((*part_variables(body), *variables_in(value)), start)
        parts.append(Reduction(aggregate.name, self.fresh(), value, tuple(body), keys, counted))
        return self.made[-1]

    def _choice(self, choice: Choice, scope: Scope, parts: list[Part]) -> Var:
        result = self.fresh()
        branches = []
        passed: list[Part] = []
        with self._uncounted():
            for condition, value in (*choice.branches, (And(()), choice.otherwise)):
                if value is not None:
                    inner = self._with_locals(scope, (condition, value))
                    branch = passed + self.formula(condition, inner)
                    branch.append(Equal((result, self.term(value, inner, branch))))
                    branches.append(branch)
                    local = tuple(variable for variable in free_variables(condition) if variable not in scope)
                    passed += self._negation(Exists(local, condition) if local else condition, scope)
        parts.append(either(*branches))
        return result
