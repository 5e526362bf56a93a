"""Makes failed computations visible.

In an ordinary clause a computation that fails just drops the instance. This pass adds, for each one that can, a
clause that finds the instances in which it fails and no other condition is false. A failure inside a nested condition
is passed outwards, clause by clause, so that the conditions around it can rule it out.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import NamedTuple

from courteous.compiler.analysis.cycles import WIDENED
from courteous.compiler.analysis.inference import Kinds, are_ordered, computation, step_can_fail
from courteous.compiler.analysis.strata import strata, three_valued
from courteous.compiler.errors import LimitError
from courteous.compiler.limits import MAX_BRANCHES
from courteous.compiler.passes.flatten import COMPUTED
from courteous.compiler.passes.leniency import Leniency
from courteous.compiler.passes.normalize import LABELS
from courteous.compiler.passes.unnest import CONTEXT, DEMAND, FILLED, SCOPE
from courteous.compiler.program import (
    Atom,
    Clause,
    Equal,
    Fails,
    Failure,
    Program,
    Step,
    auxiliary,
    step_variables,
)
from courteous.compiler.runtime.table import Sort
from courteous.compiler.syntax.tree import Predicate, Statement, Term, Var, position_of
from courteous.compiler.terms import is_pattern, variables_in

UNDEFINED = "undefined"
FAILED = "failed"  # the role of a predicate that lists failed computations
# These repeat some of a rule's conditions, whose failures the rule itself reports.
_ASKING = (CONTEXT, DEMAND, SCOPE)
_COPIES = (*_ASKING, WIDENED, LABELS, FILLED)


@dataclass(frozen=True, eq=False)
class _Site:
    """A computation that can fail, and the variables to report with it."""

    cause: Term | str
    variables: tuple[Var, ...]
    origin: Statement | None


class _Case(NamedTuple):
    """A body under which the site fails, with the terms that stand there for its variables."""

    site: _Site
    values: tuple[Term, ...]
    steps: list[Step]


class _Found(NamedTuple):
    site: _Site
    predicate: Predicate
    failure: Failure


def add_failure_rules(program: Program) -> Program:
    """`u(?U) <- q(?Q), ?U = 1 / ?Q.` gains `failed(?Q) <- q(?Q), fails(1 / ?Q).`"""
    finder = _Finder(program)
    failures: dict[Predicate, Failure] = {}
    for predicate, clauses in program.definitions.items():
        if predicate.role.startswith(_ASKING):
            for clause in clauses:
                finder.keep_asking(clause)
        elif not (predicate.role.startswith(_COPIES) or finder.is_nested(predicate)):
            failures |= {found.predicate: found.failure for found in finder.failures_of(predicate)}
    return replace(program, clauses=(*program.clauses, *finder.added), failures=failures)


class _Finder:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.kinds = Kinds(program)
        self.leniency = Leniency(self.kinds, program.asked)
        self.doubtful = three_valued(strata(program))
        self.added: list[Clause] = []
        self._found: dict[Predicate, list[_Found]] = {}
        self._numbers, self._fresh = count(1), count(1)

    def is_nested(self, predicate: Predicate) -> bool:
        return bool(predicate.role) and predicate in self.program.asked

    def keep_asking(self, clause: Clause) -> None:
        """An instance that fails still asks for its other conditions: only one that is really false excuses it."""
        wanted = variables_in(clause.head.args)
        for case in self._cases(clause, wanted):
            if set(wanted).issubset(step_variables(case.steps)):
                self.added.append(clause._replace(steps=tuple(case.steps)))

    def failures_of(self, predicate: Predicate) -> list[_Found]:
        if predicate not in self._found:
            sites: dict[_Site, list[tuple[Clause, _Case]]] = {}
            for clause in self.program.definitions.get(predicate, ()):
                for case in self._cases(clause):
                    sites.setdefault(case.site, []).append((clause, case))
            self._found[predicate] = [self._define(predicate, site, cases) for site, cases in sites.items()]
        return self._found[predicate]

    def _define(self, predicate: Predicate, site: _Site, cases: list[tuple[Clause, _Case]]) -> _Found:
        """A relation of the site's variables, after any other arguments of the head that are known all the same."""
        own = dict(zip(site.variables, zip(*(case.values for _, case in cases), strict=True), strict=True))
        named = {terms: variable for variable, terms in own.items()}
        bound = [set(step_variables(case.steps)) for _, case in cases]
        links, owner = {}, []
        for n in range(predicate.arity):
            terms = tuple(clause.head.args[n] for clause, _ in cases)
            is_result = bool(cases[0][0].reduce) and n == predicate.arity - 1
            known = not is_result and all(map(set.issuperset, bound, map(variables_in, terms)))
            owner.append(named.get(terms, Var(f"#link{n}")) if known else Var(f"#lost{n}"))
            if known and terms not in named:
                links[owner[-1]] = terms
        columns = links | own
        head = auxiliary(f"{FAILED}{next(self._numbers)}", predicate._replace(role=""), columns)
        for n, (_, case) in enumerate(cases):
            args = tuple(terms[n] for terms in columns.values())
            self.added.append(Clause(head._replace(args=args), tuple(case.steps), site.origin))
        failure = Failure(tuple(columns), site.cause, site.origin, Atom(predicate, tuple(owner)))
        return _Found(site, head.predicate, failure)

    def _cases(self, clause: Clause, kept: Sequence[Var] = ()) -> Iterator[_Case]:
        if clause.reduce:
            yield from self._aggregate_cases(clause)
        elif len(clause.atoms) < len(clause.steps):
            yield from self._step_cases(clause, kept)
        for index, step in enumerate(clause.steps):
            if isinstance(step, Atom) and self.is_nested(step.predicate):
                yield from self._nested_cases(clause, index, step, kept)

    def _aggregate_cases(self, clause: Clause) -> Iterator[_Case]:
        rows, (*key, value) = clause.atoms[0], clause.head.args
        shown = tuple(variables_in(clause.head.args))  # the result's variable stands for each value here
        if rows.predicate in self.doubtful:
            yield _Case(_Site(UNDEFINED, shown, clause.origin), shown, [rows, rows.negated])
        kind = self.kinds[rows.predicate][rows.args.index(value)]
        sound = {"sum": kind.within(Sort.NUMBER), "avg": kind.within(Sort.NUMBER), "the": False}
        if not sound.get(clause.reduce, clause.reduce not in ("min", "max") or are_ordered([kind])):
            reduced = auxiliary("reduced", clause.head.predicate, key)
            self.added.append(Clause(reduced, (clause.head,), clause.origin))
            yield _Case(_Site(clause.reduce, shown, clause.origin), shown, [rows, reduced.negated])

    def _step_cases(self, clause: Clause, kept: Sequence[Var]) -> Iterator[_Case]:
        environment = self.leniency.environment(clause.steps)
        for step in clause.steps:
            if not step_can_fail(step, environment):
                continue
            cause = computation(step)
            if isinstance(step, Equal):  # of a side that is a pattern, only the computations count
                cause = ("sides", *(side for side in step.args if not is_pattern(side)))
            inputs = variables_in(cause)
            results = {v for v in variables_in(step.args) if v.name.startswith(COMPUTED) and v not in inputs}
            siblings = [other for other in clause.steps if other is not step]
            others = [other for other in siblings if results.isdisjoint(variables_in(other.args))]
            # In `line(?Q, ?T, ?T / ?Q)`, the atom that needs the result is also the one that gives the inputs.
            strict = self.leniency.providing(others, inputs)
            strict = self.leniency.providing(siblings, inputs) if strict is None else strict
            if strict is not None:
                site = _Site(cause, tuple(step_variables(strict)), clause.origin)
                rest = [other for other in others if all(other is not each for each in strict)]
                bodies = self.leniency.bodies([*strict, Fails((cause,))], rest, kept)
                yield from _limited(site, site.variables, bodies)

    def _nested_cases(self, clause: Clause, index: int, call: Atom, kept: Sequence[Var]) -> Iterator[_Case]:
        """Of several nested conditions that fail, the first reports it, so only the later ones are in doubt."""
        later = clause.steps[index + 1 :]

        def doubts(atom: Atom) -> list[Atom]:
            nested = self.is_nested(atom.predicate) and atom in later
            return [self._failing(atom, found) for found in self.failures_of(atom.predicate)] if nested else []

        for found in self.failures_of(call.predicate):
            failing = self._failing(call, found)
            values = failing.args[len(failing.args) - len(found.site.variables) :]
            bodies = self.leniency.bodies([failing], clause.steps[:index] + later, kept, doubts)
            yield from _limited(found.site, values, bodies)

    def _failing(self, call: Atom, found: _Found) -> Atom:
        """The atom that holds where this call meets that failure."""
        passed = dict(zip(found.failure.owner.args, call.args, strict=True))
        columns = found.failure.variables
        return Atom(found.predicate, tuple(passed.get(each, Var(f"#inner{next(self._fresh)}")) for each in columns))


def _limited(site: _Site, values: tuple[Term, ...], bodies: Iterable[list[Step]]) -> list[_Case]:
    cases = [_Case(site, values, body) for body in islice(bodies, MAX_BRANCHES + 1)]
    if len(cases) > MAX_BRANCHES:
        raise LimitError("this rule negates too many computed literals", position_of(site.origin))
    return cases
