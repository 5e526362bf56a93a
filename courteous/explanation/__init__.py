"""Why a literal is concluded, is not, or is undefined.

An engine works out the part of the model that the question touches, and the proof is rebuilt from that, so it is the
same on every engine. `focus` picks the part, `evidence` holds it, `search` and `contest` find rules' instances in it,
`support` keeps proofs well founded, and `claims`, `disputes` and `conditions` put them into words.
"""

from courteous.backends.watchdog import watched
from courteous.compiler.errors import EngineError
from courteous.compiler.program import Atom
from courteous.explanation.answers import explain_query
from courteous.explanation.claims import Claims
from courteous.explanation.evidence import Evidence
from courteous.explanation.result import Explanation
from courteous.explanation.steps import Step
from courteous.problem import Problem

__all__ = ["ANSWERS_SHOWN", "Explanation", "Step", "explain"]

ANSWERS_SHOWN = 10
_NARROW_RUNS = 2
_MOST_RUNS = 50


def explain(problem: Problem, limit: int = ANSWERS_SHOWN) -> Explanation:
    """Explain the first `limit` answers to the problem's query, or why there is none."""
    further: dict[Atom, None] = {}
    for run in range(_MOST_RUNS):  # one is nearly always enough
        claims = Claims(Evidence(problem, further, narrow=run < _NARROW_RUNS and len(further) < 100))
        with problem.settings.phase("explaining"):
            explanation = watched(problem.settings.limits, explain_query, claims, problem.queries[0], limit)
        if not claims.not_asked:
            return explanation
        further |= claims.not_asked
    raise EngineError(f"the explanation still lacks some answers after {_MOST_RUNS} runs of the engine")
