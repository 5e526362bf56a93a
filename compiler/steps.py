"""What a finished clause's built-in steps mean."""

from courteous.compiler.analysis.inference import computation
from courteous.compiler.program import Check, Each, Equal, Fails
from courteous.compiler.runtime.relations import attempt
from courteous.compiler.terms import Binding, evaluate, match


def run_step(step: Check | Equal | Each | Fails, binding: Binding) -> list[Binding]:
    """The extensions of the binding under which the step holds."""
    if isinstance(step, Check):
        result = attempt(evaluate, computation(step), binding)
        return [binding] * (step.lenient if result is None else result == step.positive)
    if isinstance(step, Fails):
        return [binding] * (attempt(evaluate, step.args[0], binding) is None)
    result = attempt(evaluate, computation(step) if isinstance(step, Each) else step.args[1], binding)
    values = () if result is None else result if isinstance(step, Each) else (result,)
    return [found for value in values if (found := match(step.args[0], value, binding)) is not None]
