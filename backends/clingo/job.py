"""What a clingo worker runs."""

from collections.abc import Sequence
from typing import Any

from courteous.backends.clingo.driver import Stage, solve_stages


def run(stages: Sequence[Stage], functions: str, doubled: bool) -> str:
    namespace: dict[str, Any] = {"FUNCTIONS": {}}
    if functions:
        from courteous.backends.vendoring import runtime_namespace

        namespace |= runtime_namespace()
        exec(functions, namespace)
    return solve_stages(stages, namespace["FUNCTIONS"], doubled)
