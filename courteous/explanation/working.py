"""Shows the arithmetic behind a comparison or a computed argument."""

from courteous.compiler.passes.flatten import COMPUTED, Part
from courteous.compiler.program import Equal
from courteous.compiler.runtime.values import ComputationError, show
from courteous.compiler.syntax.clp_writer import write_formula, write_term
from courteous.compiler.syntax.tree import Call, Term, Test, Var
from courteous.compiler.terms import evaluate, substitute, variables_in
from courteous.explanation.evidence import TRUE
from courteous.explanation.search import Binding
from courteous.explanation.steps import Step


def _worked_out(term: Term, binding: Binding) -> list[str]:
    """`120 * 1.2 is 144` for `?Total * 1.2`, and nothing for a term that computes nothing."""
    if not isinstance(term, Call):
        return []
    written, value = write_term(substitute(term, binding)), show(evaluate(term, binding))
    return [f"{written} is {value}"] * (written != value)


def computed_argument(part: Part, binding: Binding) -> list[Step]:
    """A step, if the part stands for a computed argument such as that of `price(?Net * 1.2)`."""
    if not (isinstance(part, Equal) and isinstance(part.args[0], Var) and part.args[0].name.startswith(COMPUTED)):
        return []
    found = _worked_out(part.args[1], binding) if part.args[0] in binding else []
    return [Step("value", text, TRUE) for text in found]


def comparison(test: Test, sides: tuple[Term, ...], binding: Binding, holds: bool) -> str:
    """What a built-in relation was asked in the end, unless that is just what was written. The sides are all bound."""
    try:
        worked = [text for side in sides for text in _worked_out(side, binding)]
        asked = write_formula(Test(test.name, evaluate(sides, binding)))
    except ComputationError as error:
        return str(error)
    if holds and test.name == "equals":
        return ", and ".join(worked) or f"both sides are {show(evaluate(sides[0], binding))}" * bool(
            variables_in(sides)
        )
    return ", and ".join([*worked, asked + " is false" * (not holds)]) if asked != write_formula(test) else ""
