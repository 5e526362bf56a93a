"""Finds what is valid as written, but was probably meant as something else."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from typing import Any

from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import Diagnostic, diagnostic
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import LIST, SET, String, show
from courteous.compiler.source import Position
from courteous.compiler.syntax.tree import OVERRIDES, And, Call, Literal, Naf, Predicate, Rule, Test
from courteous.compiler.syntax.walk import walk
from courteous.compiler.terms import is_value

CONNECTIVES = frozenset(["not", "naf", "neg", "fneg", "cneg"])
_FUNCTIONS = {name.lower(): name for name, builtin in BUILTINS.items() if builtin.gives and name.isalpha()}
_TEXT = (str, String)
_LIKENESS = 0.82  # `lenght` is like `length`, and `bound` is not like `round`
_MOST_COMPARED = 200  # each comparison reads every built-in's name


def check_spellings(survey: Survey) -> Iterator[Diagnostic]:
    yield from _misspelt_heads(survey)
    yield from _other_cases(survey)

    @cache
    def stated() -> set[str]:
        return _symbols(tuple(tuple(rows) for rows in survey.facts.values()))

    built: dict[str, Rule] = {}  # the functors of the compound terms that rules make out of variables
    for rule in survey.rules:
        conditions = rule.body.parts if type(rule.body) is And else (rule.body,)
        terms = [rule.label]
        for part in (*rule.heads, *conditions):
            if type(part) is Test or (type(part) is Literal and part.args):
                terms += part.args
        if len(terms) == 1 and type(rule.label) is str:
            continue
        for term in _structures(terms):
            if type(term) is Call:
                yield from _hyphenated(term, survey)
            elif term[0] not in (LIST, SET) and term is not rule.label and not is_value(term):
                built.setdefault(term[0], rule)
        if (name := _prolog_variable(rule, conditions, terms)) and name not in stated():
            meant = "?" if name == "_" else f"?{name}"
            hint = f"only `?` marks a variable: write {meant}"
            yield diagnostic(f"{name} is a symbol, not a variable", rule.at, hint, "warning")
    for name, rule in [*built.items()][:_MOST_COMPARED]:
        close = get_close_matches(name.lower(), _FUNCTIONS, 1, _LIKENESS)
        if close and name not in BUILTINS and name not in survey.functions and name not in stated():
            message = f"{show(name)} is not a function, so {show(name)}(...) is kept as it is written"
            yield diagnostic(message, rule.at, f"did you mean {_FUNCTIONS[close[0]]}?", "warning")


def _misspelt_heads(survey: Survey) -> Iterator[Diagnostic]:
    """`neg(p)` and `override(a, b)` conclude something that has no effect."""
    for predicate in survey.concluded:
        if predicate.arity == 1 and predicate.name.lower() in CONNECTIVES:
            hint = "to conclude that p is false, write `neg p`, with a space"
        elif predicate.arity == 2 and predicate.name.lower() in ("override", "overrides", "overides"):
            hint = "priorities are stated with `overrides`"
        else:
            continue
        if predicate.name != OVERRIDES.name and predicate not in survey.used:
            message = f"{predicate} is an ordinary predicate, which no rule uses"
            yield diagnostic(message, _first_head(survey, predicate), hint, "warning")


def _other_cases(survey: Survey) -> Iterator[Diagnostic]:
    """A condition asks for `gold` where a fact or a conclusion has `Gold`, or `"gold"`, which none asks for."""
    asked: dict[Predicate, dict[tuple[int, Any], Literal]] = {}
    for rule in survey.rules:
        for part in rule.body.parts if type(rule.body) is And else (rule.body,):
            use = part.body if type(part) is Naf else part
            if type(use) is Literal and use.args:
                for number, term in enumerate(use.args):
                    if type(term) in _TEXT:
                        asked.setdefault(use.predicate, {}).setdefault((number, term), use)
    heads: dict[Predicate, list[Any]] = {}
    for head in (head for rule in survey.rules for head in rule.heads if head.predicate in asked) if asked else ():
        heads.setdefault(head.predicate, []).append(head.args)
    for predicate, uses in asked.items():
        rows = [*survey.facts.get(predicate, ()), *heads.get(predicate, ())]
        wanted = {(number, str(term).casefold()): term for number, term in uses}
        for number in sorted({number for number, _ in uses}):
            unasked = {row[number] for row in rows if type(row[number]) in _TEXT and (number, row[number]) not in uses}
            for given in sorted((each for each in unasked if (number, str(each).casefold()) in wanted), key=show):
                term = wanted[number, str(given).casefold()]
                message = f"{show(term)} does not match the {show(given)} that {predicate} has"
                yield diagnostic(message, uses[number, term].at, "write them alike", "warning")


def _first_head(survey: Survey, predicate: Predicate) -> Position | None:
    heads = (head for rule in survey.ruleset if type(rule) is Rule for head in rule.heads)
    return next((head.at for head in heads if head.predicate == predicate), None)


def _structures(terms: Iterable[Any]) -> Iterator[Any]:
    for term in terms:
        if isinstance(term, tuple | Call):
            yield term
            yield from _structures(term.args if isinstance(term, Call) else term)


def _symbols(node: Any) -> set[str]:
    return {part for part in walk(node) if type(part) is str}


def _hyphenated(call: Call, survey: Survey) -> Iterator[Diagnostic]:
    """`gift-card` is a subtraction."""
    words = [part for part in call.args if type(part) is str and part not in survey.functions]
    if call.name == "-" and words and len(call.args) > 1 and is_value(call.args):
        name = show("-".join(part if type(part) is str else show(part) for part in call.args))  # type: ignore[arg-type]
        message = f"this is a subtraction, and {show(words[0])} is not a number"
        yield diagnostic(message, call.at, f"quote a name that has a hyphen in it: {name}", "warning")


def _prolog_variable(rule: Rule, conditions: Iterable[Any], terms: list[Any]) -> str | None:
    """`_` in a condition, or `X` on both sides of a rule that has no variables."""
    if "_" not in terms and not all(map(is_value, terms)):
        return None
    tested = [term for part in conditions if type(part) is Literal for term in part.args if type(term) is str]
    if "_" in tested:
        return "_"
    shared = (name for name in tested if name.istitle() and any(name in head.args for head in rule.heads))
    return next((name for name in shared if name.isidentifier()), None)
