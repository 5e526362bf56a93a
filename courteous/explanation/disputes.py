"""The steps for a rule that applies, and for what became of it among its rivals."""

from courteous.compiler.source import place_of
from courteous.compiler.syntax.clp_writer import write_term
from courteous.compiler.syntax.tree import EMPTY_LABEL, OVERRIDES
from courteous.compiler.syntax.tree import TRUE as ALWAYS
from courteous.explanation.conditions import Narrator
from courteous.explanation.contest import Candidate, Contest, Rival, is_same
from courteous.explanation.evidence import FALSE, TRUE, UNDEFINED
from courteous.explanation.steps import Step, more
from courteous.explanation.wording import literal_text, rule_name, values_in, with_values

RIVALS_SHOWN = 20


class Reporter:
    def __init__(self, contest: Contest, narrator: Narrator) -> None:
        self.contest = contest
        self.narrator = narrator

    def _about(self, kind: str, text: str, truth: int, candidate: Candidate, because: list[Step]) -> Step:
        """`text` has a place for the rule's name and one for the literal that it gives."""
        reading, literal = candidate.reading, literal_text(candidate.predicate, candidate.row)
        step = Step(kind, text.format(rule=rule_name(reading, candidate.label), literal=literal), truth, because)
        step.literal = literal
        if reading is None:
            step.place = self.contest.book.place_of_fact(candidate.predicate, candidate.row)
        else:
            step.place, step.statement = place_of(reading.statement.at), reading.statement
            step.label = None if candidate.label == EMPTY_LABEL else write_term(candidate.label)
            step.bindings = values_in(reading.body.scope, candidate.binding)
        return step

    def conditions(self, candidate: Candidate) -> list[Step]:
        if candidate.reading is None:
            return []
        head, binding = candidate.reading.computation, candidate.binding
        body = [step for each in candidate.reading.body.inner for step in self.narrator.holds(each, binding)]
        return body + self.narrator.operands(head.inner, head.parts, binding)

    def applies(self, candidate: Candidate, naming_head: bool = False) -> Step:
        if naming_head:
            text = "{rule} gives {literal}" if candidate.truth == TRUE else "{rule} may give {literal}"
        elif candidate.reading is None:
            text = "it is stated as a fact"
        else:
            text = "{rule} applies" if candidate.truth == TRUE else "{rule} may apply"
        step = self._about("rule", text, candidate.truth, candidate, self.conditions(candidate))
        if step.bindings:
            step.text += f", {with_values(dict(step.bindings))}"
        return step

    def instead(self, winner: Candidate) -> Step:
        return self._about("instead", "{rule} gives {literal} instead", TRUE, winner, [])

    def _opposition(self, rival: Rival, always: bool) -> list[Step]:
        mutex, given = rival.rivalry.mutex, rival.rivalry.given
        if mutex is None or (mutex.given == ALWAYS and not always):
            return []
        because = self.narrator.holds(given.inner[-1], rival.binding)
        text = "a mutex opposes the two" if rival.opposed == TRUE else "a mutex may oppose the two"
        return [Step("mutex", text, rival.opposed, because, place_of(mutex.at), statement=mutex)]

    def _priority(self, stronger: Candidate, weaker: Candidate) -> Step:
        return self.narrator.link(OVERRIDES, (stronger.label, weaker.label))

    def victories(self, winner: Candidate) -> list[Step]:
        rivals = self.contest.rivals(winner.predicate, winner.row)
        steps = []
        for rival in rivals[:RIVALS_SHOWN]:
            refuter, _ = self.contest.refuter(rival.candidate, winner)
            assert refuter, "a rival of a conclusion is refuted"
            own = is_same(refuter.candidate, winner)
            because = [] if own else [self.applies(refuter.candidate, naming_head=True)]
            because += [self._priority(refuter.candidate, rival.candidate), *self._opposition(refuter, False)]
            text = "it beats {rule}, which gives {literal}" if own else "{rule} gives {literal}, but loses to another"
            steps.append(self._about("victory", text, TRUE, rival.candidate, because))
        return steps + more(len(rivals) - len(steps), "rival", TRUE)

    def refutation(self, candidate: Candidate, subject: str = "it") -> list[Step]:
        refuter, truth = self.contest.refuter(candidate)
        if refuter is None:
            return []
        other = refuter.candidate
        because = [self._priority(other, candidate), *self._opposition(refuter, True), *self.conditions(other)]
        verb = "loses" if truth == TRUE else "may lose"
        text = f"but {subject} {verb} to {{rule}}, which {'gives' if other.truth == TRUE else 'may give'} {{literal}}"
        return [self._about("refutation", text, TRUE - truth, other, because)]

    def deadlocks(self, candidate: Candidate) -> list[Step]:
        """The ties that come of priorities that run both ways."""
        rivals, steps = self.contest.deadlocks(candidate), []
        for rival in rivals[:RIVALS_SHOWN]:
            other = rival.candidate
            priorities = dict.fromkeys([self._priority(other, candidate), self._priority(candidate, other)])
            advice = "remove one of the two priorities" if len(priorities) > 1 else "let no label override itself"
            because = [*self._opposition(rival, True), *self.conditions(other), *priorities]
            because.append(Step("advice", f"to settle it, {advice}", FALSE))
            text = "but it ties with {rule}, which gives {literal}, as each overrides the other"
            steps.append(self._about("tie", text, FALSE, other, because))
        return steps + more(len(rivals) - len(steps), "tie", FALSE)

    def ties(self, candidate: Candidate) -> list[Step]:
        """The sure ties of an unrefuted candidate, or else those that are undefined."""
        rivals = self.contest.rivals(candidate.predicate, candidate.row)
        found = [(min(rival.opposed, self.contest.standing(rival.candidate)), rival) for rival in rivals]
        truth = max((each for each, _ in found), default=FALSE)
        tied = [rival for each, rival in found if each == truth != FALSE]
        steps = []
        for rival in tied[:RIVALS_SHOWN]:
            other = rival.candidate
            because = [*self._opposition(rival, True), *self.conditions(other)]
            if truth == TRUE:
                text = "but it ties with {rule}, which gives {literal}"
                because.append(Step("advice", _advice(candidate, other), FALSE))
            else:
                text = (
                    f"but it may tie with {{rule}}, which {'gives' if other.truth == TRUE else 'may give'} {{literal}}"
                )
                because += self.refutation(other, "that")
            steps.append(self._about("tie", text, FALSE if truth == TRUE else UNDEFINED, other, because))
        return steps + more(len(tied) - len(steps), "tie", FALSE)


def _advice(mine: Candidate, theirs: Candidate) -> str:
    if mine.reading is not None and mine.reading is theirs.reading and mine.label == theirs.label:
        return "one rule gives both: narrow its conditions, or put a variable in its label and add a priority"
    if mine.label == theirs.label:
        return "no priority can tell the two apart: give them different labels, then add one"
    one, other = write_term(mine.label), write_term(theirs.label)
    return f"to settle it, add `overrides({one}, {other}).` or, for the other side, `overrides({other}, {one}).`"
