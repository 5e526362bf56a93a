"""Two versions of a ruleset side by side, as one program whose goal is that they differ."""

from collections.abc import Collection
from dataclasses import replace

from courteous.backends.protocol import Model
from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.program import Atom, Clause, Program, general
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import OVERRIDES, Literal, Predicate
from courteous.compiler.syntax.walk import find
from courteous.results import Conclusion, row_order
from courteous.verify.policies.describing import error_lines
from courteous.verify.policies.questions import INPUT, Question, any_row, extended, goal, renamed
from courteous.verify.policies.sharing import names_apart, shared_by
from courteous.verify.policies.subject import Subject

_STOPS = [Atom(Predicate("stops", 0, False, version)) for version in ("first", "second")]


class Versions:
    def __init__(self, first: Subject, second: Subject, show: Collection[str]) -> None:
        self.compared, self.left_out = _compared(first, second, show)
        inputs = {**second.problem.inputs, **first.problem.inputs}
        for predicate, kinds in second.problem.inputs.items():
            inputs[predicate] = tuple(a.meet(b) for a, b in zip(inputs[predicate], kinds, strict=True))
            for column in (column for column, kind in enumerate(inputs[predicate], 1) if not kind.sorts):
                message = f"the versions declare different types for column {column} of {predicate.name}"
                raise InputError(message, hint="no row suits both, so declare it alike to compare them")
        one, other = (subject.compile((), inputs, self.compared) for subject in (first, second))
        shared, self.following = shared_by(one, other), shared_by(one, other, self.compared)
        names = names_apart(other, shared, self.compared)
        self.pairs = {p: (_home(one, p), names.get(_home(other, p), _home(other, p))) for p in self.compared}
        other = renamed(other, names)
        self.programs = [
            replace(program, failures={p: program.failures[p] for p in subject.run_failures(program)})
            for subject, program in ((first, one), (second, other))
        ]
        clauses = [clause for clause in other.clauses if clause.head.predicate not in shared] + self._goals()
        read = frozenset(predicate for pair in self.pairs.values() for predicate in pair)
        merged = Program(
            one.clauses,
            read,
            {**one.facts, **other.facts},
            {**one.inputs, **other.inputs},
            failures={**one.failures, **other.failures},
        )
        self.question = Question(extended(merged, clauses), hopeful=True, confirm=self.differences)

    def _goals(self) -> list[Clause]:
        clauses = []
        for stops, program in zip(_STOPS, self.programs, strict=True):
            clauses += any_row(stops, program.failures)
        if self.programs[0].failures.keys() != self.programs[1].failures.keys():
            clauses += [goal(_STOPS[0], _STOPS[1].negated), goal(_STOPS[1], _STOPS[0].negated)]
        for predicate, pair in self.pairs.items():
            for has, lacks in (pair, pair[::-1]) if pair[0] != pair[1] and predicate not in self.following else ():
                clauses.append(goal(general(has), general(lacks).negated, *(stops.negated for stops in _STOPS)))
        return clauses

    def differences(self, model: Model) -> list[str]:
        errors = [error_lines(program, model) for program in self.programs]
        if any(errors):
            version = "first" if errors[0] else "second"
            return [] if all(errors) else [f"only the {version} version stops:", *errors[0], *errors[1]]
        lines = []
        for predicate, pair in sorted(self.pairs.items()):
            one, other = (self._statuses(model, each) for each in pair)
            for row in sorted({*one, *other}, key=row_order):
                if one.get(row) != other.get(row):
                    first, second = (found.get(row, "not concluded") for found in (one, other))
                    lines.append(f"{Conclusion(predicate, row)}: {first} by the first version, {second} by the second")
        return lines

    def _statuses(self, model: Model, predicate: Predicate) -> dict[Row, str]:
        parts = (
            (self.question.program.facts, "concluded"),
            (model.true, "concluded"),
            (model.undefined, "left undefined"),
        )
        return {row: status for part, status in parts if predicate in part for row in part[predicate].rows}


def _home(program: Program, predicate: Predicate) -> Predicate:
    """Where a predicate's rows are."""
    supplied = predicate._replace(role=INPUT)
    return supplied if supplied in program.inputs and predicate not in program.definitions else predicate


def _compared(first: Subject, second: Subject, show: Collection[str]) -> tuple[frozenset[Predicate], list[Predicate]]:
    """What either version concludes, and apart from that the predicates that are only a step on the way in one."""
    if show:
        known = first.known | second.known
        for name in sorted(set(show) - {predicate.name for predicate in known}):
            raise InputError(
                f"neither version has a predicate {name}", hint=did_you_mean(name, (p.name for p in known))
            )
        return frozenset(predicate for predicate in known if predicate.name in show), []
    concluded, helpers = set(), set()
    for one, other in ((first, second), (second, first)):
        read = {use.predicate._replace(neg=False) for use in find(Literal, tuple(r.body for r in one.survey.rules))}
        stated = one.survey.concluded - one.survey.shown
        shown = {
            p for p in one.survey.shown | {p for p in stated if p._replace(neg=False) not in read} if p != OVERRIDES
        }
        concluded |= shown
        helpers |= {p for p in shown if p._replace(neg=False) in read and other.known.isdisjoint([p, p.complement])}
    return frozenset(concluded - helpers), sorted(helpers)
