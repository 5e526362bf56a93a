"""Finds names that are probably mistakes."""

from collections.abc import Container, Iterable, Iterator, Set

from courteous.compiler.analysis.lint_spellings import CONNECTIVES
from courteous.compiler.analysis.survey import Survey
from courteous.compiler.errors import Diagnostic, diagnostic, did_you_mean
from courteous.compiler.runtime.table import BUILTINS, KIF_BUILTINS, Builtin
from courteous.compiler.runtime.values import show
from courteous.compiler.syntax.build import ClassicalNot
from courteous.compiler.syntax.tree import OVERRIDES, Call, Declaration, Definition, Literal, Predicate, Rule, Statement
from courteous.compiler.syntax.walk import find

_MOST_SUGGESTIONS = 20  # each one reads every name
_COMPARISONS = dict.fromkeys(["!=", "<>", "distinct"], "`!=` in .clp, and `/=` in KIF") | {"==": "`=`"}


def check_calls(statements: Iterable[Statement]) -> Iterator[Diagnostic]:
    for call in find(Call, tuple(statements)):
        builtin = BUILTINS[call.name]
        if not builtin.accepts(len(call.args)):
            hint = f"for a compound term of that name, quote it: '{call.name}'(...)"
            yield diagnostic(f"the function {call.name} takes {_takes(builtin)}, not {len(call.args)}", call.at, hint)


def _takes(builtin: Builtin) -> str:
    counts = {None: f"{builtin.least} or more", builtin.least: str(builtin.least)}
    count = counts.get(builtin.most, f"{builtin.least} to {builtin.most}")
    return f"{count} argument{'s' * (count != '1')}"


def check_declarations(survey: Survey) -> Iterator[Diagnostic]:
    for predicate, declarations in survey.declarations.items():
        first: dict[str, Declaration] = {}
        for each in declarations:
            if first.setdefault(each.kind, each) != each:
                notes = [("the other declaration", first[each.kind].at)]
                yield diagnostic(f"{predicate} is declared in two different ways", each.at, notes=notes)
        if "sensor" in first and ("input" in first or predicate in survey.derived):
            yield diagnostic(f"{predicate} is a sensor, so no rule or input may give it rows", first["sensor"].at)
    defined: dict[tuple[str, int], Definition] = {}
    for definition in survey.definitions:
        key = definition.name, definition.kind == "relation" and len(definition.parameters) + 1
        names = [each.name for each in definition.parameters if each.name]
        if definition.body is not None and len(set(names)) < len(definition.parameters):
            yield diagnostic(f"each parameter of {show(definition.name)} needs a name of its own", definition.at)
        if definition.body is not None and defined.setdefault(key, definition) != definition:
            notes = [("the other definition", defined[key].at)]
            yield diagnostic(f"{show(definition.name)} is defined twice", definition.at, notes=notes)


def check_opposed(survey: Survey, on_demand: Container[Predicate]) -> Iterator[Diagnostic]:
    """What has rows only where it is asked would conflict or not by the accident of what other rules ask."""
    heads = (head for rule in survey.ruleset if type(rule) is Rule for head in rule.heads if head.predicate.neg)
    sides = (side for mutex in survey.mutexes for side in (mutex.left, mutex.right))
    for literal in (*heads, *sides) if on_demand else ():
        if (predicate := literal.predicate._replace(neg=False)) in on_demand:
            hint = "conclude a predicate of your own from it, and oppose that one"
            yield diagnostic(
                f"{predicate} is sensed or worked out on demand, so nothing may oppose it", literal.at, hint
            )


def check_uses(survey: Survey, uses: Iterable[Literal], supplied: Set[Predicate]) -> Iterator[Diagnostic]:
    """Predicates that are used, but that nothing defines, declares or supplies."""
    named = {definition.name for definition in survey.definitions if definition.body is None}
    missing = [
        use
        for use in uses
        if use.predicate not in survey.concluded
        and use.predicate not in supplied
        and use.predicate not in survey.declarations
        and use.predicate.name not in named
        and use.predicate != OVERRIDES
    ]
    known = {*survey.concluded, *supplied, *survey.declarations} if missing else set()
    refused: set[Predicate] = set()
    if any(use.predicate.neg for use in missing):
        for use in _classical_negations((*survey.rules, *survey.definitions, *survey.mutexes), known):
            refused.add(use.predicate)
            yield _never_negated(use)
    for number, use in enumerate(use for use in missing if use.predicate not in refused):
        yield _undefined(use, known if number < _MOST_SUGGESTIONS else set())


def check_negations(statements: Iterable[Statement], concluded: Set[Predicate]) -> Iterator[Diagnostic]:
    """KIF's `(not p)` where nothing concludes it, which was almost surely meant as failure."""
    return map(_never_negated, _classical_negations(statements, concluded))


def _classical_negations(statements: Iterable[Statement], concluded: Set[Predicate]) -> Iterator[Literal]:
    for use in find(Literal, tuple(statements)):
        if use.at and isinstance(use.at[0], ClassicalNot) and use.predicate.neg and use.predicate not in concluded:
            yield use


def _never_negated(use: Literal) -> Diagnostic:
    sentence = f"({use.predicate.name}{' ...' * bool(use.args)})"
    hint = f"in a rule, `not` is classical negation; for `cannot be concluded`, write (naf {sentence})"
    return diagnostic(f"nothing can conclude (not {sentence}), so this condition never holds", use.at, hint)


def _undefined(use: Literal, known: Set[Predicate]) -> Diagnostic:
    predicate = use.predicate
    name = predicate.name
    if name.lower() in CONNECTIVES and predicate.arity == 1:
        hint = "write `naf p` for `p cannot be concluded`, or `neg p` for `p is known to be false`, with a space"
        return diagnostic(f"`{name}(...)` reads as a predicate named {name}, which nothing defines", use.at, hint)
    hint = ""
    if predicate.neg and predicate.complement in known:
        hint = f"`neg` needs a rule or fact that concludes it; for `cannot be concluded`, write `naf {show(name)}`"
    elif others := sorted({str(other) for other in known if other.name == name and other.neg == predicate.neg}):
        hint = f"the number of arguments differs from {' and '.join(others)}"
    elif name in ("true", "false") and not predicate.arity:
        hint = "a rule that always applies has no `<-` and no condition"
    elif builtin := BUILTINS.get(name) or KIF_BUILTINS.get(name):
        function = f"{name} is a function: write `?Result = {builtin.name}(...)`"
        hint = function if builtin.gives else f"the built-in {name} takes {_takes(builtin)}"
    elif name in _COMPARISONS and predicate.arity == 2:
        hint = f"that comparison is written {_COMPARISONS[name]}"
    elif known:
        relations = [word for each in BUILTINS.values() if each.gives is None for word in (each.name, each.kif)]
        hint = did_you_mean(name, [*(other.name for other in known), *relations])
    hint = hint or "define it, or supply it with --facts and declare it with `input`"
    return diagnostic(f"{predicate} is used but never defined or supplied", use.at, hint, "warning")


def check_arities(survey: Survey, supplied: Set[Predicate]) -> Iterator[Diagnostic]:
    """One name that is defined with two numbers of arguments."""
    first: dict[str, int] = {}
    every: dict[str, set[int]] = {}
    for name, arity, _, _ in (*survey.concluded, *survey.declarations, *supplied):
        if first.setdefault(name, arity) != arity:
            every.setdefault(name, {first[name]}).add(arity)
    places: dict[str, dict[int, Literal]] = {name: {} for name in sorted(every)}
    for statement in survey.ruleset if every else ():
        for head in statement.heads if isinstance(statement, Rule) else ():
            if head.predicate.name in places:
                places[head.predicate.name].setdefault(head.predicate.arity, head)
    for name, heads in places.items():
        arities = sorted(every[name])
        yield diagnostic(
            f"{show(name)} is defined with {' and with '.join(map(str, arities))} arguments",
            [*heads.values()][-1].at if heads else None,
            "these are separate predicates; if one was meant, make the arguments agree",
            "warning",
        )
