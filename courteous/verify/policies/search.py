"""Decides whether some input reaches a program's goal, by turns of bounded search and attempts at a proof."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from courteous.backends.protocol import Model
from courteous.backends.python import Evaluator, evaluator, model_of
from courteous.backends.watchdog import watched
from courteous.compiler.errors import LimitError
from courteous.verify.policies.calendar import recent
from courteous.verify.policies.decoding import Decoder, Rows
from courteous.verify.policies.domain import number
from courteous.verify.policies.encoder import Encoder, Keys, Layout, Pool
from courteous.verify.policies.questions import BARRED, GOAL, Question
from courteous.verify.solver import PLAIN, Budget, Solver, UndecidedError, slices
from courteous.verify.terms import Bool, both, every, negate, one_of
from courteous.verify.verdicts import counted

_MOST_REPLAYS = 6  # of one formula's models; more than one is needed only where the formula is not exact
_SURE_ROUNDS, _MOST_ROUNDS, _MOST_PICKED = 3, 16, 48
_TIDYING_SECONDS = 1.0
_MOST_FRAMES = 20_000


class Finding(NamedTuple):
    rows: Rows | None = None  # an input that reaches the goal
    impossible: bool = False
    searched: int = 0  # rows a table


class _Attempt:
    """One encoding, which serves each case of the goal."""

    def __init__(self, encoder: Encoder, question: Question) -> None:
        self.encoder = encoder
        self.case = number(one_of("case", question.cases))
        with _deep_recursion():
            picked = encoder.pick(GOAL, (self.case,), encoder.fuel(question.hopeful), None)
            if encoder.rough:
                encoder.take_up_picked()
            barred = encoder.holds(BARRED, (), encoder.fuel(hopeful=True))
        self._formula = both(picked[0] if picked else False, negate(barred), every(encoder.domain.lemmas))
        self._incremental = question.many
        self.loose = self._solver(loose=True)

    def _solver(self, loose: bool) -> Solver:
        solver = Solver(self.encoder.budget, self._incremental, loose)
        solver.add(self._formula)
        if not loose:
            solver.add(every(self.encoder.domain.costly))
        elif self.encoder.domain.costly:
            solver.is_exact = False
        return solver

    @cached_property
    def exact(self) -> Solver:
        return self.loose if self.loose.is_exact else self._solver(loose=False)


class _Sizes:
    """Searches of ever larger inputs."""

    start = 0

    def __init__(self, layout: Layout, question: Question, bound: int) -> None:
        self.layout, self.question, self.bound = layout, question, bound
        self.attempts: list[_Attempt] = []

    def has(self, number: int) -> bool:
        return number < self.bound

    def turn(self, number: int) -> float:
        """The smallest inputs come first, then most proofs, which take a few rounds; after that they alternate.

        Where many cases are asked about, most have small examples, which a search finds sooner than a round does.
        """
        return number + 2.5 if number > self.question.many else -_MOST_ROUNDS

    def attempt(self, number: int, budget: Budget) -> _Attempt:
        if number == len(self.attempts):
            self.attempts.append(_Attempt(Encoder(self.layout, budget, number + 1), self.question))
        return self.attempts[number]


class _Rounds:
    """Attempts at a proof, each of which has at hand the rows that the one before picked.

    Sums make that costly. A single `rough` attempt holds its rows to the assumptions only, which settles most signs.
    """

    def __init__(self, layout: Layout, question: Question, rough: bool) -> None:
        self.layout, self.question, self.rough = layout, question, rough
        self.attempts: list[_Attempt] = []

    @property
    def start(self) -> int:
        """The first round has no rows at hand. Once the second is there, it proves all that the first would."""
        return int(len(self.attempts) > 1)

    def has(self, number: int) -> bool:
        if not number or number < len(self.attempts):
            return True
        last = self.attempts[-1].encoder
        affordable = number < _SURE_ROUNDS or (number < _MOST_ROUNDS and _size(last.picked) <= _MOST_PICKED)
        return affordable and not self.rough and _size(last.picked) > _size(last.pool)

    def turn(self, number: int) -> float:
        return number - self.rough

    def attempt(self, number: int, budget: Budget) -> _Attempt:
        if number == len(self.attempts):
            pool = self.attempts[-1].encoder.picked if number else None
            self.attempts.append(_Attempt(Encoder(self.layout, budget, None, pool, self.rough), self.question))
        return self.attempts[number]


class Search:
    def __init__(self, question: Question, keys: Keys, bound: int) -> None:
        self.question = question
        self.layout = layout = Layout(question.program, keys)
        self._tracks: list[_Sizes | _Rounds] = [_Sizes(layout, question, bound), _Rounds(layout, question, False)]
        self._tracks += [_Rounds(layout, question, True)] * layout.has_sums

    @cached_property
    def _evaluate(self) -> Evaluator:
        return evaluator(self.question.program)

    def replay(self, rows: Rows, budget: Budget) -> Model | None:
        """What the `python` engine makes of this input, unless it is barred."""
        program = self.question.program
        relations = [*(table.rows for table in program.facts.values()), *(rows.get(p, ()) for p in program.inputs)]
        try:
            model = model_of(program, *watched(budget.limits, self._evaluate, *relations))
        except LimitError:
            return None
        return None if BARRED in model.true or BARRED in model.undefined else model

    def shows(self, rows: Rows, budget: Budget, case: int = 0) -> bool:
        model = self.replay(rows, budget)
        return model is not None and self.question.is_reached(model, case)

    def decide(self, budget: Budget, case: int = 0) -> Finding:
        searched, reached = 0, {track: track.start for track in self._tracks}
        for allowed in slices(budget):
            stalled: list[_Sizes | _Rounds] = []
            while ready := [track for track, number in reached.items() if track.has(number) and track not in stalled]:
                track = min(ready, key=lambda each: each.turn(reached[each]))
                number, is_search, turn = reached[track], isinstance(track, _Sizes), allowed()
                try:
                    attempt = track.attempt(number, turn)
                    is_last = is_search or not (track.has(number + 1) or attempt.encoder.rough)
                    finding = self._solve(attempt, turn, case, is_last)
                except UndecidedError:
                    stalled.append(track)
                    continue
                if finding.rows is not None or (finding.impossible and not is_search):
                    return finding
                if finding.impossible and attempt.encoder.complete:
                    searched = number + 1
                reached[track] += 1
            if not stalled:
                break
        return Finding(searched=searched)

    def describe_bound(self, size: int) -> str:
        if not size:
            return "no proof was found and no example, but even the smallest inputs could not all be searched"
        depth = f", following recursion {size + 2} steps deep" * self.layout.recursive
        return f"no proof was found, and no example with up to {counted(size, 'row')} in each input{depth}"

    def _solve(self, attempt: _Attempt, budget: Budget, case: int, is_last: bool) -> Finding:
        """Whole numbers are left to the last of the rounds, which has all that the others know."""
        encoder = attempt.encoder
        is_closed = _size(encoder.picked) == _size(encoder.pool)
        wanted: list[Bool] = [encoder.domain.equal(attempt.case, number(case))] * self.question.many
        if not attempt.loose.is_exact:
            if not is_last:
                return self._try_loosely(attempt, budget, case, wanted)
            with suppress(UndecidedError):
                finding = self._try_loosely(attempt, budget.part(budget.left / 2), case, wanted)
                if finding.impossible or finding.rows is not None:
                    return finding
        if encoder.domain.days:
            with suppress(UndecidedError):
                lately = [*wanted, recent(encoder.domain)]
                finding = self._try_models(attempt, attempt.exact, budget.part(budget.left / 3), case, lately, 1)
                if finding.rows is not None:
                    return finding
        return self._try_models(attempt, attempt.exact, budget, case, wanted, _MOST_REPLAYS if is_closed else 1)

    def _try_loosely(self, attempt: _Attempt, budget: Budget, case: int, wanted: list[Bool]) -> Finding:
        finding = self._try_models(attempt, attempt.loose, budget, case, wanted, 1)
        if finding.impossible or finding.rows is not None:
            return finding
        with suppress(UndecidedError):
            return Finding(self._try_models(attempt, attempt.loose, budget, case, [*wanted, PLAIN], 1).rows)
        return finding

    def _try_models(
        self, attempt: _Attempt, solver: Solver, budget: Budget, case: int, wanted: list[Bool], most: int
    ) -> Finding:
        for tried in range(most):
            if not solver.check(budget, *wanted):
                return Finding(impossible=not tried)
            decoder = Decoder(attempt.encoder, solver)
            if self.shows(rows := decoder.rows(), budget, case):
                return Finding(rows if self.question.many else self._plainest(decoder, rows, wanted, budget))
            wanted = [*wanted, decoder.another()]
        return Finding()

    def _plainest(self, decoder: Decoder, rows: Rows, wanted: list[Bool], budget: Budget) -> Rows:
        """Fewer rows; and positive amounts, since a fault that needs a negative price tells little."""
        solver, tidying = decoder.solver, budget.part(_TIDYING_SECONDS)
        with suppress(UndecidedError):
            wishes = [decoder.positive(), *map(negate, decoder.guards.values())]
            wishes += [recent(decoder.domain, years) for years in (100, 2)]
            met = [wish for wish in wishes if solver.holds(wish)]
            while wishes := [wish for wish in wishes if wish not in met]:
                if solver.check(tidying, *wanted, *met, wishes[0]):
                    found = Decoder(decoder.encoder, solver).rows()
                    if self.shows(found, budget):
                        rows, met = found, met + [wish for wish in wishes if solver.holds(wish)]
                del wishes[0]
        return rows


def _size(pool: Pool) -> int:
    return sum(map(len, pool.values()))


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """The encoder descends through a chain of rules by calls that take no room on the C stack."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _MOST_FRAMES))
    try:
        yield
    except RecursionError:
        raise UndecidedError from None
    finally:
        sys.setrecursionlimit(limit)
