"""The checks on a courteous ruleset."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Unpack

from courteous.backends.protocol import Model
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import CourteousError, InputError, diagnostic
from courteous.compiler.program import Atom, Clause, Failure, Program, general
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import OVERRIDES, Definition, Formula, Literal, Predicate, Rule, conjoin, disjoin
from courteous.compiler.syntax.walk import find
from courteous.results import Conclusion, read_conflicts, row_order
from courteous.rules import Rules, parse
from courteous.settings import Options, ignore
from courteous.tables import Facts, split_facts
from courteous.verify.options import Path, fact_list, listed, read_sources, settings_of
from courteous.verify.policies.claims import Claim, Specification, read_claim, read_key, read_specification
from courteous.verify.policies.decoding import Rows
from courteous.verify.policies.describing import breach_lines, brief, error_lines, rule_name, tie_line
from courteous.verify.policies.equivalence import Versions
from courteous.verify.policies.gaps import no_gaps
from courteous.verify.policies.questions import BARRED, GOAL, INPUT, Question, any_row, extended, goal, renamed
from courteous.verify.policies.search import Search
from courteous.verify.policies.sharing import names_apart, shared_by
from courteous.verify.policies.shrinking import shrink
from courteous.verify.policies.subject import Subject, failures_of
from courteous.verify.solver import Budget
from courteous.verify.verdicts import Verdict, Witness, all_live

_Describe = Callable[[Model, Witness], list[str]]

BOUND = 5
_GLANCE_SECONDS = 5.0
_GOAL = Atom(GOAL, (0,))
_TYPE_HINT = "if a column holds only numbers or dates, declare its type; otherwise guard the rule or add an assumption"


class Verifier:
    """Checks a ruleset against every input that has these `keys` and meets the assumptions.

    `facts` are fixed, and the other inputs vary. `spec` names files of keys, assumptions and properties. Where there
    is no proof, inputs of up to `bound` rows each are searched. The `timeout` is for each check.
    """

    def __init__(
        self,
        rules: Rules,
        facts: Facts = None,
        *,
        keys: str | Iterable[str] = (),
        assume: str | Iterable[str] = (),
        spec: Path | Iterable[Path] = (),
        bound: int = BOUND,
        **options: Unpack[Options],
    ) -> None:
        self._settings, self._bound = settings_of(options, bound), bound
        self._facts = fact_list(facts)
        self._options = options
        self._specification = specification = read_specification(read_sources(spec))
        specification.keys += map(read_key, listed(keys))
        specification.assumptions += [read_claim(text, name="<assumption>") for text in listed(assume)]
        self._rules, self._subject = rules, self._subject_of(rules, specification)
        self._has_runs = False  # it is known that not every run stops with an error
        if specification.assumptions:
            self._check_assumptions()

    def conflicts(self) -> Verdict:
        """Rows of the varying input that contradict each other are the input's fault, so they alone do not count."""
        survey = self._subject.survey
        stated = {*survey.concluded, *self._subject.problem.tables}
        opposed = {p for p in stated if p in survey.in_mutexes or p.complement in self._subject.known}
        program = self._program if opposed <= self._program.outputs else self._subject.compile(wanted=opposed)
        ours = {p: tie for p, tie in program.ties.items() if any(atom.predicate in stated for atom in tie.literals)}
        stopped = failures_of(program, (failure.origin for failure in self._program.failures.values()))
        question = self._asking(replace(program, ties=ours), any_row(_GOAL, ours), stopped)
        describe = partial(self._conflict_lines, question.program)
        return self._verdict("priorities settle every conflict", question, describe)

    def errors(self) -> Verdict:
        failures = self._subject.run_failures(self._program)
        program = replace(self._program, failures={p: self._program.failures[p] for p in failures})
        question = Question(extended(self._program, any_row(_GOAL, failures)), hopeful=True)
        verdict = self._verdict("no run stops with an error", question, lambda model, _: error_lines(program, model))
        return replace(verdict, hint=_TYPE_HINT) if verdict.witness else verdict

    def never(self, condition: str) -> Verdict:
        """The condition is written like a rule's body."""
        return self._check(read_claim(condition, "never"))

    def always(self, claim: str) -> Verdict:
        """`CONDITION implies CONDITION`, or just a condition."""
        return self._check(read_claim(claim))

    def gaps(self, name: str) -> Verdict:
        """Whether each case gets a conclusion of this predicate."""
        return self._check(no_gaps(self._subject, name))

    def properties(self) -> list[Verdict]:
        """Those of the `spec` files."""
        return [*map(self._check, self._specification.properties)]

    def equivalent(self, other: Rules, show: str | Iterable[str] = ()) -> Verdict:
        """With `show`, only those predicates are compared."""
        second = self._subject_of(other, Specification())
        versions = Versions(self._subject, second, listed(show))
        names = ", ".join(dict.fromkeys(predicate.name for predicate in sorted(versions.compared))) or "nothing"
        verdict = self._verdict(
            f"both versions agree on {names}", versions.question, lambda m, _: versions.differences(m)
        )
        if versions.left_out and not verdict.witness:
            note = f"not compared, as only one version has them: {', '.join(map(str, versions.left_out))}"
            return replace(verdict, details=(note,))
        return verdict

    def dead_rules(self) -> Verdict:
        """A rule fires if its body holds, and wins if a head of that instance is then concluded."""
        rules = [rule for rule in self._subject.survey.rules if rule.heads[0].predicate != OVERRIDES]
        rules = [
            rule for rule in rules if rule.heads[0].predicate not in self._subject.problem.compiler.normalized.on_demand
        ]
        budget = Budget(self._settings.limits)
        bodies = {n: conjoin(rule.body, disjoin(*rule.heads)) for n, rule in enumerate(rules)}
        losing, doubtful, bound = self._unreachable(bodies, budget)
        silent, _, _ = self._unreachable({n: rules[n].body for n in [*losing, *doubtful]}, budget)
        if losing:
            self._check_runs()
        dead = [
            f"{rule_name(rules[n])} can never {'fire' if n in silent else 'win'}" for n in sorted({*losing, *silent})
        ]
        unsure = [f"{rule_name(rules[n])} is in doubt" for n in doubtful if n not in silent]
        return all_live("every rule can fire and win", dead, unsure, bound)

    def _subject_of(self, rules: Rules, specification: Specification) -> Subject:
        """A file of facts fixes its predicates, as a table does. The rules' own stand-ins for a sensor fix nothing."""
        problem = rules.problem(self._facts, self._settings, open_inputs=True)
        fixed = (Survey(split_facts(self._facts)[0]).concluded | problem.tables.keys()) - problem.sensors.bound.keys()
        if free := (problem.sensors.declared.keys() & problem.compiler.survey.facts.keys()) - fixed:
            sensors = {**self._settings.sensors, **{sensor.name: ignore for sensor in free}}  # they are never called
            problem = rules.problem(
                self._facts, replace(self._settings, sensors=sensors, report=ignore), open_inputs=True
            )
            problem.settings = self._settings
        problem.inputs = {predicate: kinds for predicate, kinds in problem.inputs.items() if predicate not in fixed}
        problem.report_loose_inputs()
        return Subject(problem, fixed, specification)

    def _check_assumptions(self) -> None:
        """Those that leave nothing to check would let a false claim be proved."""
        if self._is_impossible((), ()):
            raise InputError("no input meets all the assumptions, so anything could be proved")
        narrowing = tuple(rule.body for rule in self._subject.assumptions if not isinstance(rule.body, Literal))
        for predicate in sorted({use.predicate for use in find(Literal, narrowing)} & {*self._subject.problem.inputs}):
            if self._is_impossible([general(predicate._replace(role=INPUT))], ()):
                message = f"the assumptions allow no row of {predicate.name}, so any claim about its rows holds"
                self._settings.report(diagnostic(message, severity="warning"))

    def _check_runs(self) -> None:
        """A proof leaves out the inputs on which a run stops, so it says nothing if that is all of them."""
        stopped = self._subject.run_failures(self._program)
        if self._has_runs or not stopped:
            return
        hint = "--errors shows one"
        if self._is_impossible((), stopped):
            raise InputError("every run of these rules stops with an error, so anything could be proved", hint=hint)
        self._has_runs = True
        for predicate in sorted(self._subject.problem.inputs):
            row = [general(predicate._replace(role=INPUT))]
            if self._is_impossible(row, stopped) and not self._is_impossible(row, ()):
                message = f"any row of {predicate.name} stops the run with an error, so any claim about its rows holds"
                self._settings.report(diagnostic(message, hint=hint, severity="warning"))

    def _is_impossible(self, steps: Sequence[Atom], stopped: Sequence[Predicate]) -> bool:
        search = Search(self._asking(self._program, [goal(*steps)], stopped), self._subject.keys, 1)
        return search.decide(Budget(self._settings.limits).part(_GLANCE_SECONDS)).impossible

    def _conflict_lines(self, program: Program, model: Model, witness: Witness) -> list[str]:
        """The first conflict comes with what `explain` says of it, which names the rules."""
        conflicts = read_conflicts(program.ties, {**program.facts, **model.true})
        lines = [f"nothing settles {conflict}" for conflict in conflicts]
        empty: dict[str, list[Row]] = {declaration.name: [] for declaration in witness.empty}
        facts = [*self._facts, parse(str(replace(witness, empty=()))), empty]
        with suppress(CourteousError):  # a sensor that has no rows cannot be stated
            why = self._rules.explain(str(conflicts[0].literals[0]), facts, **(self._options | Options(report=ignore)))
            lines.insert(1, tie_line(why))
        return lines

    @cached_property
    def _program(self) -> Program:
        return self._subject.compile()

    def _asking(self, program: Program, goals: list[Clause], stopped: Sequence[Predicate] | None = None) -> Question:
        stopped = self._subject.run_failures(program) if stopped is None else stopped
        return Question(extended(program, [*goals, *any_row(Atom(BARRED), stopped)]))

    def _unreachable(self, bodies: dict[int, Formula], budget: Budget) -> tuple[list[int], list[int], str]:
        """Those that can never hold, those that are in doubt, and how far the latter were searched."""
        if not bodies:
            return [], [], ""
        added = [Rule((Literal(GOAL, (number,)),), body) for number, body in bodies.items()]
        program = self._subject.compile(added)
        question = self._asking(program, [], self._subject.run_failures(program, added))
        search = Search(replace(question, cases=tuple(bodies)), self._subject.keys, self._bound)
        waiting, impossible, searched = list(bodies), [], {}
        while waiting:
            case = waiting.pop(0)
            with self._settings.phase("solving"):
                finding = search.decide(budget.part(budget.left / 2 if waiting else budget.left), case)
            if finding.rows is not None and (model := search.replay(finding.rows, budget)):
                waiting = [other for other in waiting if not question.is_reached(model, other)]
            elif finding.impossible:
                impossible.append(case)
            elif finding.rows is None:
                searched[case] = finding.searched
        return impossible, list(searched), search.describe_bound(min(searched.values(), default=0))

    def _check(self, claim: Claim) -> Verdict:
        rule = self._subject.rule_for(claim)
        mentioned = {use.predicate for use in find(Literal, rule.body)} & self._subject.survey.derived
        program = self._subject.compile([rule], wanted=mentioned)
        program, stopped, own = self._blamed(program, rule)
        question = self._asking(program, [goal(general(rule.heads[0].predicate))], [*stopped, *own])
        verdict = self._verdict(claim.text, replace(question, hopeful=True), lambda model, _: breach_lines(rule, model))
        if not (verdict and own):
            return verdict
        question = replace(self._asking(program, any_row(_GOAL, own), stopped), hopeful=True)
        verdict = self._verdict(claim.text, question, lambda m, _: error_lines(replace(program, failures=own), m))
        return replace(verdict, hint=_TYPE_HINT) if verdict.witness else verdict

    def _blamed(self, program: Program, claim: Rule) -> tuple[Program, list[Predicate], dict[Predicate, Failure]]:
        """The failures that stop a run, and those that are the claim's own.

        A definition fails for whoever calls it. Where the claim does, the rules alone tell whether a run stops.
        """
        stopped = self._subject.run_failures(program, [claim])
        own = failures_of(program, [claim, *self._subject.helpers])
        if called := [p for p in stopped if isinstance(program.failures[p].origin, Definition)]:
            shared = shared_by(program, self._program)
            if called := [p for p in called if p not in shared]:
                names = names_apart(self._program, shared)
                alone = renamed(self._program, names)
                clauses = tuple(clause for clause in alone.clauses if clause.head.predicate not in shared)
                program = replace(program, clauses=program.clauses + clauses, facts={**alone.facts, **program.facts})
                own, stopped = own + called, [p for p in stopped if p not in called]
                stopped += [p for p in failures_of(alone, self._subject.survey.definitions) if p not in shared]
        return program, stopped, {p: program.failures[p] for p in own}

    def _verdict(self, claim: str, question: Question, describe: _Describe) -> Verdict:
        search = Search(question, self._subject.keys, self._bound)
        with self._settings.phase("solving"):
            finding = search.decide(Budget(self._settings.limits))
        if finding.impossible:
            self._check_runs()
            return Verdict(claim, "proved")
        if finding.rows is None:
            return Verdict(claim, "unknown", bound=search.describe_bound(finding.searched))
        budget = Budget(self._settings.limits)
        with self._settings.phase("shrinking"):
            rows = shrink(
                finding.rows, question.program, self._subject, lambda r: budget.left > 0 and search.shows(r, budget)
            )
        model = search.replay(rows, Budget(self._settings.limits))
        assert model is not None
        witness = self._witness(rows)
        return Verdict(claim, "refuted", brief(describe(model, witness)), witness, hint=self._key_hint(rows))

    def _witness(self, rows: Rows) -> Witness:
        facts = [Conclusion(p._replace(role=""), row) for p in sorted(rows) for row in sorted(rows[p], key=row_order)]
        unused = self._subject.problem.inputs.keys() - {fact.predicate for fact in facts}
        declared = self._subject.survey.declared("input")
        return Witness(tuple(facts), empty=tuple(each for predicate, each in declared.items() if predicate in unused))

    def _key_hint(self, rows: Rows) -> str:
        for predicate, found in sorted(rows.items()):
            if predicate.arity > 1 and predicate not in self._subject.keys and len({r[0] for r in found}) < len(found):
                declared = self._subject.survey.declarations.get(predicate._replace(role=""))
                key = f"{predicate.name}({declared[0].columns[0].name if declared else 1})"
                return f"if no two rows of {predicate.name} can share their first column, state the key {key}"
        return ""
