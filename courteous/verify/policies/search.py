"""Decides whether some input reaches a program's goal, by turns of bounded search and attempts at a proof."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from courteous.backends.protocol import Model
from courteous.backends.python import Evaluator, evaluator, model_of
from courteous.backends.watchdog import watched
from courteous.compiler.errors import LimitError
from courteous.compiler.runtime.table import Sort
from courteous.verify.policies.decoding import Decoder, Rows
from courteous.verify.policies.domain import number
from courteous.verify.policies.encoder import Encoder, Keys, Layout, Pool
from courteous.verify.policies.questions import BARRED, GOAL, Question
from courteous.verify.solver import Budget, Solver, UndecidedError, slices
from courteous.verify.terms import Bool, both, every, negate
from courteous.verify.verdicts import counted

_MOST_REPLAYS = 6  # of one formula's models; more than one is needed only where the formula is not exact
_SURE_ROUNDS, _MOST_ROUNDS, _MOST_PICKED = 3, 16, 48
_MOST_FRAMES = 20_000


class Finding(NamedTuple):
    rows: Rows | None = None  # an input that reaches the goal
    impossible: bool = False
    searched: int = 0  # rows a table


class _Attempt:
    """One encoding, which serves each case of the goal."""

    def __init__(self, encoder: Encoder, question: Question) -> None:
        self.encoder = encoder
        self.case = encoder.domain.fresh("case", Sort.NUMBER) if question.many else number(0)
        with _deep_recursion():
            picked = encoder.pick(GOAL, (self.case,), encoder.fuel(question.hopeful), None)
            barred = encoder.holds(BARRED, (), encoder.fuel(hopeful=True))
        self.solver = Solver(encoder.budget, incremental=question.many)
        self.solver.add(both(picked[0] if picked else False, negate(barred), every(encoder.domain.lemmas)))


class Search:
    def __init__(self, question: Question, keys: Keys, bound: int) -> None:
        self.question = question
        self.layout = Layout(question.program, keys)
        self.bound = bound
        self._bounded: dict[int, _Attempt] = {}
        self._open: list[_Attempt] = []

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
        searched, next_size, next_round = 0, 1, 0
        for allowed in slices(budget):
            searching, proving = next_size <= self.bound, self._has_round(next_round)
            while searching or proving:
                # Small inputs come first, then most proofs, which take a few rounds; after that they take turns.
                bounded = searching and (not proving or next_size == 1 or next_round > next_size + 1)
                turn = allowed()
                try:
                    attempt = self._sized(next_size, turn) if bounded else self._round(next_round, turn)
                    finding = self._solve(attempt, turn, case)
                except UndecidedError:
                    searching, proving = searching and not bounded, proving and bounded
                    continue
                if finding.rows is not None or (finding.impossible and not bounded):
                    return finding
                if bounded:
                    searched = next_size if finding.impossible and attempt.encoder.complete else searched
                    next_size += 1
                    searching = next_size <= self.bound
                else:
                    next_round += 1
                    proving = self._has_round(next_round)
            if next_size > self.bound and not self._has_round(next_round):
                break
        return Finding(searched=searched)

    def describe_bound(self, size: int) -> str:
        if not size:
            return "no proof was found, and no search could be finished"
        depth = f", following recursion {size + 2} steps deep" * self.layout.recursive
        return f"no proof was found, and no example with up to {counted(size, 'row')} in each input{depth}"

    def _sized(self, size: int, budget: Budget) -> _Attempt:
        if size not in self._bounded:
            self._bounded[size] = _Attempt(Encoder(self.layout, budget, size), self.question)
        return self._bounded[size]

    def _has_round(self, round: int) -> bool:
        if not round or round < len(self._open):
            return True
        last = self._open[-1].encoder
        affordable = round < _SURE_ROUNDS or (round < _MOST_ROUNDS and _size(last.picked) <= _MOST_PICKED)
        return affordable and _size(last.picked) > _size(last.pool)

    def _round(self, round: int, budget: Budget) -> _Attempt:
        if round == len(self._open):
            pool = self._open[-1].encoder.picked if round else None
            self._open.append(_Attempt(Encoder(self.layout, budget, pool=pool), self.question))
        return self._open[round]

    def _solve(self, attempt: _Attempt, budget: Budget, case: int) -> Finding:
        wanted: list[Bool] = [attempt.encoder.domain.equal(attempt.case, number(case))] * self.question.many
        encoder = attempt.encoder
        for tried in range(_MOST_REPLAYS if _size(encoder.picked) == _size(encoder.pool) else 1):
            if not attempt.solver.check(budget, *wanted):
                return Finding(impossible=not tried)
            decoder = Decoder(encoder, attempt.solver)
            if self.shows(rows := decoder.rows(), budget, case):
                return Finding(rows)
            wanted.append(decoder.another())
        return Finding()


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
