"""Why each literal is concluded, is not, or is undefined."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from courteous.compiler.analysis.strata import Stratum
from courteous.compiler.passes.flatten import function_predicate
from courteous.compiler.program import Atom
from courteous.compiler.source import place_of
from courteous.compiler.syntax.clp_writer import write_term
from courteous.compiler.syntax.tree import EMPTY_LABEL, OVERRIDES, Literal, Predicate, Test, Var
from courteous.compiler.syntax.walk import walk
from courteous.compiler.terms import is_value, match, substitute, variables_in
from courteous.explanation.conditions import CASES_SHOWN, Attempt, Narrator
from courteous.explanation.contest import Candidate, Contest, generalized, head_binding
from courteous.explanation.disputes import RIVALS_SHOWN, Reporter
from courteous.explanation.evidence import FALSE, TRUE, UNDEFINED, Evidence, NotAskedError, Pattern
from courteous.explanation.rulebook import Reading, Rulebook
from courteous.explanation.search import Search
from courteous.explanation.steps import Step, more, reached
from courteous.explanation.support import Goal, Supports
from courteous.explanation.wording import is_helper, literal_text, rule_name, values_in, with_values

# `p(?X) <- p(f(?X))` fails for ever larger terms, so failures through rules that compute are followed only so far.
_DEEPEST_COMPUTED = 25
_MOST_COMPUTED = 1000


class _Claim(NamedTuple):
    predicate: Predicate
    pattern: Pattern
    computed: int  # how many failing rules that make new values led here


class Claims:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.book = Rulebook(evidence)
        self.search = Search(evidence, self.book)
        self.contest = Contest(self.search)
        self.narrator = Narrator(self.search, self.link)
        self.reporter = Reporter(self.contest, self.narrator)
        self.supports = Supports(self.contest, self._denials)
        self.not_asked: dict[Atom, None] = {}
        self._steps: dict[tuple[Predicate, Pattern], Step] = {}
        self._claims: dict[Step, _Claim] = {}
        self._expanded: set[Step] = set()
        self._computed = self._computed_in_all = 0

    def link(self, predicate: Predicate, args: Pattern) -> Step:
        """A literal's step, which has no reasons until `complete`. Only what is false is asked about with variables."""
        pattern = generalized(args)
        if (predicate, pattern) not in self._steps:
            ground, definition = is_value(pattern), self.book.survey.functions.get(predicate.name)
            truth = self.evidence.truth(predicate, pattern) if ground else FALSE
            is_function = bool(
                definition and predicate == function_predicate(definition.name, len(definition.parameters))
            )
            literal = literal_text(predicate, pattern, is_function)
            if is_function and truth == TRUE:
                text = f"{literal_text(predicate, pattern[:-1])} is {write_term(pattern[-1])}"
                step = Step("literal", text, truth, literal=literal)
            elif self.book.has_rules(predicate) or self._is_disputed(predicate, pattern):
                verdict = ("is not concluded", "is undefined", "is concluded")[truth] if ground else "has no answer"
                step = Step("literal", f"{literal} {verdict}", truth, literal=literal)
            else:
                verdict = "is a fact" if truth else "is not a fact" if ground else "matches no fact"
                step = Step("fact", f"{literal} {verdict}", truth, literal=literal)
            self._steps[predicate, pattern] = step
            if not is_helper(predicate):  # its proof would be of rules that the author never wrote
                self._claims[step] = _Claim(predicate, pattern, self._computed)
        return self._steps[predicate, pattern]

    def _is_disputed(self, predicate: Predicate, pattern: Pattern) -> bool:
        """Whether a fact that matches may have a rival."""
        return bool(self.book.rivalries(predicate)) and any(self.contest.instances(predicate, pattern))

    def complete(self, roots: Sequence[Step]) -> None:
        for step in reached(roots):
            try:
                self._expand(step)
            except NotAskedError as error:
                self.not_asked[error.args[0]] = None

    def _expand(self, step: Step) -> None:
        if step not in self._claims or step in self._expanded:
            return
        self._expanded.add(step)
        predicate, pattern, computed = self._claims[step]
        # In a cycle through negation, a condition may fail only because this literal does, which explains nothing.
        cycle = self.evidence.cycles.get(predicate)
        self.narrator.postponed = self.evidence.members(cycle) if cycle and cycle.negative else ()
        if step.kind == "fact":
            self._state(step, predicate, pattern)
        elif step.truth == TRUE:
            winner = self.supports.of((predicate, pattern))
            victories = self.reporter.victories(winner)
            if winner.reading or victories:
                step.because = [self.reporter.applies(winner), *victories]
            else:
                self._state(step, predicate, pattern)
        elif step.truth == UNDEFINED:
            step.because = self._doubts(predicate, pattern)
        elif computed > _DEEPEST_COMPUTED or (computed and self._computed_in_all > _MOST_COMPUTED):
            step.because = [Step("more", "ask about this literal to go further", FALSE)]
        else:
            self._computed_in_all += bool(computed)
            step.because = self._failures(predicate, pattern, computed)

    def _state(self, step: Step, predicate: Predicate, row: Pattern) -> None:
        if step.truth:
            step.kind, step.text, step.place = (
                "fact",
                f"{step.literal} is a fact",
                self.book.place_of_fact(predicate, row),
            )
        if step.place is None and predicate in self.evidence.problem.sensors.bound:
            step.text = f"{step.literal} {'was' if step.truth else 'was not'} sensed"
            step.place = place_of(self.evidence.problem.sensors.declared[predicate].at)
        if step.truth and predicate == OVERRIDES:
            step.kind, step.text = "priority", f"{write_term(row[0])} has priority over {write_term(row[1])}"

    def _doubts(self, predicate: Predicate, row: Pattern) -> list[Step]:
        cycle = self.evidence.cycles.get(predicate)
        instances = self.contest.instances(predicate, row, self.evidence.members(cycle) if cycle else frozenset())
        alive = (each for each in instances if self.contest.standing(each))
        return self._fates(list(islice(alive, RIVALS_SHOWN)))

    def _fates(self, candidates: list[Candidate]) -> list[Step]:
        steps = []
        for candidate in candidates[:RIVALS_SHOWN]:
            steps.append(self.reporter.applies(candidate))
            steps += self.reporter.deadlocks(candidate) or self.reporter.refutation(candidate)
            if self.contest.standing(candidate):
                steps += self.reporter.ties(candidate)
        return steps + more(len(candidates) - RIVALS_SHOWN, "rule", FALSE)

    def _failures(self, predicate: Predicate, pattern: Pattern, computed: int) -> list[Step]:
        self.evidence.check(predicate, pattern)
        candidates = self.contest.candidates(predicate, pattern) if self.book.rivalries(predicate) else []
        steps = self._fates(candidates) if is_value(pattern) else self._losers(candidates)
        applying = {each.reading for each in candidates}
        for reading in self.book.rules_for(predicate, pattern):
            if reading not in applying and head_binding(reading, pattern) is not None:
                self._computed = computed + _computes(reading)
                steps.append(self._failure(reading, pattern))
        self._computed = 0
        return steps or [Step("absence", "no rule or fact has a head that matches it", FALSE)]

    def _losers(self, candidates: list[Candidate]) -> list[Step]:
        """Each literal that a rule gave, and what became of it."""
        by_literal: dict[str, list[Candidate]] = {}
        for each in candidates:
            by_literal.setdefault(literal_text(each.predicate, each.row), []).append(each)
        steps = [
            Step("literal", f"{literal} is not concluded", FALSE, self._fates(own), literal=literal)
            for literal, own in islice(by_literal.items(), RIVALS_SHOWN)
        ]
        return steps + more(len(by_literal) - len(steps), "candidate", FALSE)

    def _failure(self, reading: Reading, pattern: Pattern) -> Step:
        start, body = head_binding(reading, pattern) or {}, reading.body
        wanted = frozenset(variables_in((reading.head.args, tuple(part.args for part in reading.computation.parts))))
        attempts, cut = self.narrator.attempts(body, start, wanted)
        cases = [
            self.narrator.stopped(attempt, None if attempt.failed else [self._other_head(reading, attempt, pattern)])
            for attempt in attempts[:CASES_SHOWN]
        ]
        label = getattr(reading.statement, "label", EMPTY_LABEL)
        step = Step(
            "rule", f"{rule_name(reading, label)} does not give it", FALSE, place=place_of(reading.statement.at)
        )
        step.statement, step.label = reading.statement, None if label == EMPTY_LABEL else write_term(label)
        if len(attempts) > 1:
            step.because = self.narrator.cases(body, attempts, cases, cut)
            return step
        step.because, step.context = cases[0].because, cases[0].context
        step.bindings = values_in(body.scope, attempts[0].binding)
        step.text += f", {with_values(step.bindings)}" * bool(step.bindings)
        return step

    def _other_head(self, reading: Reading, attempt: Attempt, pattern: Pattern) -> Step:
        """The conditions hold, so the head must come out differently."""
        head, predicate = reading.computation, reading.head.predicate
        binding, operands = self.narrator.compute(head.inner, head.parts, attempt.binding)
        if binding is None:
            return Step("absence", "a term in its head has no value", FALSE, operands)
        row = substitute(reading.head.args, binding)
        if predicate.name == OVERRIDES.name and (variables_in(row) or match(pattern, row) is not None):
            return Step("absence", "its labels are not both those of rules that apply", FALSE)
        return Step("absence", f"it gives {literal_text(predicate, row)} instead", FALSE, operands)

    def instead(self, step: Step) -> list[Step]:
        """The conclusions that oppose a literal that no rule gives."""
        if step not in self._claims:
            return []
        predicate, row, _ = self._claims[step]
        if (
            step.truth
            or not (is_value(row) and self.book.rivalries(predicate))
            or self.contest.candidates(predicate, row)
        ):
            return []
        winners = (rival.candidate for rival in self.contest.rivals(predicate, row) if rival.opposed == TRUE)
        found = dict.fromkeys(each[:2] for each in winners if self.evidence.truth(*each[:2]) == TRUE)
        return [self.reporter.instead(self.supports.of(goal)) for goal in islice(found, CASES_SHOWN)]

    def _denials(self, candidate: Candidate, cycle: Stratum) -> Iterator[Goal]:
        """The true literals that the reasons for a candidate's conditions reach, by way of any false ones."""
        pending = self.reporter.conditions(candidate)
        seen = set(pending)
        for step in pending:
            if claim := self._claims.get(step):
                if step.truth == TRUE:
                    yield claim.predicate, claim.pattern
                if step.truth or self.evidence.cycles.get(claim.predicate) is not cycle:
                    continue
                self._expand(step)
            # A rule that applied is no reason for its literal to be false.
            reasons = [
                each
                for each in step.because[step.context :]
                if not (step.kind == "literal" and each.kind == "rule" and each.truth)
            ]
            pending += [each for each in reasons if each not in seen]
            seen.update(reasons)


def _computes(reading: Reading) -> bool:
    conditions = (part for part in walk(reading.statement) if isinstance(part, Literal | Test))
    return any(
        not (isinstance(arg, Var) or is_value(arg))
        for part in conditions
        if isinstance(part, Literal) or part.name == "equals"
        for arg in part.args
    )
