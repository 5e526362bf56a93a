"""Candidates and their rivals, worked out from the model as the definition of a conclusion has them."""

from collections.abc import Iterable, Iterator, Set
from typing import Any, NamedTuple

from courteous.compiler.passes.flatten import Either, Part
from courteous.compiler.runtime.values import Row
from courteous.compiler.syntax.tree import EMPTY_LABEL, OVERRIDES, Predicate, Term, Var
from courteous.compiler.terms import is_value, match, substitute, unify, variables_in
from courteous.explanation.evidence import FALSE, TRUE, Pattern
from courteous.explanation.plans import mentions
from courteous.explanation.rulebook import Reading, Rivalry
from courteous.explanation.search import Binding, Search


class Candidate(NamedTuple):
    """An instance of a rule whose body is not false; or, without a `reading`, a fact."""

    predicate: Predicate
    row: Row
    label: Term
    truth: int
    reading: Reading | None
    binding: Binding


class Rival(NamedTuple):
    candidate: Candidate
    rivalry: Rivalry
    binding: Binding  # of the mutex
    opposed: int  # the truth of the mutex's conditions


def generalized(args: Pattern) -> Pattern:
    """The pattern with its variables named by their order, so that patterns that match alike are equal."""
    names = dict.fromkeys(variables_in(args))
    return substitute(args, {variable: Var(f"#{n}") for n, variable in enumerate(names)}) if names else args


def head_binding(reading: Reading, pattern: Pattern) -> Binding | None:
    """The values that a pattern gives a rule's own variables, or None if the rule's head cannot match it."""
    found = match(reading.head.args, pattern) if is_value(pattern) else unify(reading.head.args, pattern)
    if found is None:
        return None
    return {name: value for name, value in found.items() if is_value(value) and not name.name.startswith("#")}


class Contest:
    def __init__(self, search: Search) -> None:
        self.search = search
        self.evidence = search.evidence
        self.book = search.book
        self._candidates: dict[tuple[Predicate, Pattern], list[Candidate]] = {}
        self._rivals: dict[tuple[Predicate, Row], list[Rival]] = {}

    def instances(
        self, predicate: Predicate, pattern: Pattern, apart: Set[Predicate] = frozenset()
    ) -> Iterator[Candidate]:
        """Facts, then rules in order. Instances that use different literals of the `apart` predicates all appear."""
        self.evidence.check(predicate, pattern)
        stated = self.evidence.stated(predicate, pattern)
        if predicate == OVERRIDES and is_value(pattern) and self.book.survey.priorities.beats(*pattern):
            stated = iter([pattern])
        for row in stated:
            if match(pattern, row) is not None:
                yield Candidate(predicate, row, EMPTY_LABEL, TRUE, None, {})
        for reading in self.book.rules_for(predicate, pattern):
            if (start := head_binding(reading, pattern)) is None:
                continue
            parts = [*reading.body.parts, *reading.computation.parts]
            wanted = {*variables_in((reading.head.args, reading.label)), *_choices(parts, apart)}
            settled = start.keys() >= wanted  # so that one true instance is as good as all
            for binding, truth in self.search.solve(parts, start, frozenset(wanted)):
                row, label = substitute((reading.head.args, reading.label), binding)
                if is_value(row) and (row == pattern or match(pattern, row) is not None):
                    yield Candidate(predicate, row, label, truth, reading, binding)
                if settled and truth == TRUE:
                    break

    def candidates(self, predicate: Predicate, pattern: Pattern) -> list[Candidate]:
        """The truest instance for each rule, label and head."""
        if (predicate, pattern) not in self._candidates:
            best: dict[Any, Candidate] = {}
            for each in self.instances(predicate, pattern):
                key = each.reading, each.label, each.row
                if key not in best or best[key].truth < each.truth:
                    best[key] = each
            self._candidates[predicate, pattern] = list(best.values())
        return self._candidates[predicate, pattern]

    def opposing(self, predicate: Predicate, row: Row) -> Iterator[tuple[Rivalry, Binding, Pattern]]:
        """Each way in which the literal may be opposed, and the pattern of the other side."""
        for rivalry in self.book.rivalries(predicate):
            if (binding := match(rivalry.mine.args, row)) is not None:
                yield rivalry, binding, generalized(substitute(rivalry.theirs.args, binding))

    def rivals(self, predicate: Predicate, row: Row) -> list[Rival]:
        if (predicate, row) not in self._rivals:
            best: dict[int | tuple[Any, ...], Rival] = {}
            for rivalry, start, pattern in self.opposing(predicate, row):
                for other in self.candidates(rivalry.theirs.predicate, pattern):
                    key = other.predicate, other.row, other.label, other.reading
                    if key[:2] == (predicate, row) or (key in best and best[key].opposed == TRUE):
                        continue
                    both = match(rivalry.theirs.args, other.row, start)
                    binding, opposed = self.search.best(rivalry.given.parts, both or {})
                    if opposed > (best[key].opposed if key in best else FALSE):
                        best[key] = Rival(other, rivalry, binding, opposed)
            self._rivals[predicate, row] = list(best.values())
        return self._rivals[predicate, row]

    def refuter(self, candidate: Candidate, preferred: Candidate | None = None) -> tuple[Rival | None, int]:
        """The rival that most surely overrides a candidate, and the truth of that."""
        best: tuple[Rival | None, int] = None, FALSE
        rivals = self.rivals(candidate.predicate, candidate.row)
        for rival in sorted(rivals, key=lambda each: self._preference(each.candidate, candidate, preferred)):
            other = rival.candidate
            truth = min(other.truth, rival.opposed, self.evidence.truth(OVERRIDES, (other.label, candidate.label)))
            if truth > best[1]:
                best = rival, truth
            if truth == TRUE:
                break
        if best[1] > candidate.truth:  # only a candidate is refuted, and its label may have a truer rule
            alike = (
                each for each in self.candidates(candidate.predicate, candidate.row) if each.label == candidate.label
            )
            return best[0], max(each.truth for each in alike)
        return best

    def _preference(self, other: Candidate, loser: Candidate, preferred: Candidate | None) -> tuple[int, ...]:
        """A reader wants to hear of the rule that won, before one that lost in its turn."""
        same = preferred is not None and is_same(other, preferred)
        mutual = self.evidence.truth(OVERRIDES, (loser.label, other.label))
        return not same, -self.evidence.truth(other.predicate, other.row), mutual

    def standing(self, candidate: Candidate) -> int:
        """The truth of its being an unrefuted candidate."""
        return min(candidate.truth, TRUE - self.refuter(candidate)[1])

    def deadlocks(self, candidate: Candidate) -> list[Rival]:
        """The rivals that override a candidate and that it overrides, where no unrefuted candidate decides instead."""
        mutual = [
            rival
            for rival in self.rivals(candidate.predicate, candidate.row)
            if candidate.truth == rival.opposed == rival.candidate.truth == TRUE
            and self.evidence.truth(OVERRIDES, (rival.candidate.label, candidate.label)) == TRUE
            and self.evidence.truth(OVERRIDES, (candidate.label, rival.candidate.label)) == TRUE
        ]
        if not (mutual and self._is_stuck(candidate)):
            return []
        return [each for each in mutual if self._is_stuck(each.candidate)]

    def _is_stuck(self, candidate: Candidate) -> bool:
        goal = candidate.predicate, candidate.row
        return not any(map(self.standing, [*self.candidates(*goal), *(each.candidate for each in self.rivals(*goal))]))


def _choices(parts: Iterable[Part], apart: Set[Predicate]) -> Iterator[Any]:
    """The keys of a binding that decide which literals of these predicates an instance uses."""
    for part in parts:
        if not mentions([part], apart):
            continue
        if isinstance(part, Either):
            yield id(part)
            yield from _choices((each for branch in part.branches for each in branch), apart)
        else:
            yield from variables_in(part.args)


def is_same(one: Candidate, other: Candidate) -> bool:
    return one[:3] == other[:3] and one.reading is other.reading
