"""Runs one problem on several engines and lists where they differ."""

from collections.abc import Iterable
from time import perf_counter
from typing import NamedTuple

from courteous.backends import registry
from courteous.backends.protocol import Backend
from courteous.compiler.errors import CourteousError, EngineError, InputError
from courteous.compiler.syntax.tree import Predicate
from courteous.problem import Problem
from courteous.results import Conclusions


class Outcome(NamedTuple):
    engine: str
    seconds: float
    conclusions: Conclusions | None
    refusal: CourteousError | None = None
    emulated: bool = False


class Comparison:
    """`differences` maps each literal on which engines differ to each one's verdict. One that refused has no say."""

    def __init__(self, outcomes: list[Outcome]) -> None:
        self.outcomes = outcomes
        verdicts = {each.engine: _verdicts(each.conclusions) for each in outcomes if each.conclusions is not None}
        items = [found.items() for found in verdicts.values()]
        disputed = {literal for found in items[1:] for literal, _ in found ^ items[0]}
        self.differences = {
            literal: {engine: found.get(literal, "false") for engine, found in verdicts.items()}
            for literal in sorted(disputed)
        }
        self.agree = not self.differences and not any(isinstance(each.refusal, InputError) for each in outcomes)

    def __str__(self) -> str:
        width = max(len(each.engine) for each in self.outcomes)
        lines = []
        for engine, seconds, conclusions, refusal, emulated in self.outcomes:
            if conclusions is None:
                lines.append(f"{engine:{width}}  no answer: {refusal and refusal.message}")
            else:
                undefined = f", {len(conclusions.undefined):,} undefined" if conclusions.undefined else ""
                answers = f"{len(conclusions):,} answer{'s' * (len(conclusions) != 1)}{undefined}"
                lines.append(f"{engine:{width}}  {seconds:7.3f} s  {answers}{' (emulated)' * emulated}")
        for literal, verdicts in self.differences.items():
            lines.append(f"{literal}: " + ", ".join(f"{verdict} on {engine}" for engine, verdict in verdicts.items()))
        answered = sum(each.conclusions is not None for each in self.outcomes)
        agreed = f"All {answered} engines that answered agree." if answered > 1 else "Only one engine answered."
        return "\n".join([*lines, agreed if self.agree else "The engines differ."]) + "\n"


def _verdicts(conclusions: Conclusions) -> dict[str, str]:
    found = {line[:-1]: "true" for line in conclusions.lines()}
    found |= {line[:-1]: "undefined" for line in conclusions.undefined.lines()}
    return found | {f"conflict {conflict}": "true" for conflict in conclusions.conflicts}


def compare(problem: Problem, outputs: frozenset[Predicate], engines: Iterable[str | Backend] = ()) -> Comparison:
    """By default, on every installed engine."""
    chosen = [*map(registry.backend, engines)]
    for backend in chosen:
        if not (status := backend.status()).installed:
            raise EngineError(f"the engine {backend.name} is not installed", hint=status.detail)
    outcomes = []
    for backend in chosen or registry.installed():
        backend.warm_up()
        emulated = backend.status().emulated
        start = perf_counter()
        try:
            conclusions = problem.conclusions(outputs, backend)
            outcomes.append(Outcome(backend.name, perf_counter() - start, conclusions, None, emulated))
        except CourteousError as error:
            outcomes.append(Outcome(backend.name, perf_counter() - start, None, error, emulated))
    refusals = [each.refusal for each in outcomes if each.refusal]
    if len(refusals) == len(outcomes):
        raise min(refusals, key=lambda error: error.exit_status)
    return Comparison(outcomes)
