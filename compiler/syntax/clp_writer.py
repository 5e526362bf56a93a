"""Trees as `.clp` text, which reads back as the same tree."""

import re
from collections.abc import Container
from fractions import Fraction

from courteous.compiler.runtime.values import LIST, SET, String, quote, show
from courteous.compiler.syntax import build
from courteous.compiler.syntax.clp_conditions import COMPARISONS
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    TRUE,
    Aggregate,
    And,
    Call,
    Choice,
    Declaration,
    Definition,
    Documentation,
    Exists,
    Forall,
    Formula,
    Literal,
    Mutex,
    Naf,
    Or,
    Priority,
    Rule,
    Ruleset,
    Statement,
    Term,
    Test,
    Var,
)

_SIGNS = {name: sign for sign, name in reversed(COMPARISONS.items())}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2}
_KEYWORDS = frozenset("and or given then implies for else if not naf fneg neg cneg mutex_head mutex_given".split())
_KINDS = ("function", "relation", "object")
_ACCENT = re.compile(r"(?<=\\[ntr])[\u0300-\u036f]")
_VARIABLE = re.compile(r"@?\w*")


def write_clp(ruleset: Ruleset) -> str:
    predicates, functions = build.own_builtin_names(ruleset)
    both = {*(predicate.name for predicate in predicates), *functions}
    both = both and both & build.builtins_used(ruleset)
    return separate_accents("".join(write_statement(statement, both) + "\n" for statement in ruleset))


def separate_accents(text: str) -> str:
    """An accent that follows `\\n` would join the `n` when the text is read."""
    return text if text.isascii() else _ACCENT.sub(lambda match: f"\\u{{{ord(match[0]):x}}}", text)


def write_statement(statement: Statement, quoted: Container[str] = ()) -> str:
    """The `quoted` names are those that the ruleset both defines and uses as built-ins."""
    match statement:
        case Rule(heads, body, label):
            prefix = "" if label == EMPTY_LABEL else _label(label)
            tail = "" if body == TRUE else f" <- {write_formula(body)}"
            return f"{prefix}{' and '.join(write_literal(head, quoted) for head in heads)}{tail}."
        case Mutex(left, right, given):
            tail = "" if given == TRUE else f" given {write_formula(given)}"
            return f"mutex {write_literal(left)} and {write_literal(right)}{tail}."
        case Priority(labels):
            return f"priority {' > '.join(map(_operand, labels))}."
        case Declaration(kind, name, columns):
            listed = ", ".join(show(column.name) + f": {column.type}" * bool(column.type) for column in columns)
            bound = ", ".join(show(column.name) for column in columns if column.bound)
            return f"{kind} {_name(name, quoted)}({listed}){' given ' * bool(bound)}{bound}."
        case Definition(kind, name, parameters, body):
            head = _name(name, {name} if name.lower() in _KINDS else quoted) + (
                "" if kind == "object" else f"({_terms(parameters)})"
            )
            if body is None:
                return f"define {kind} {head}."
            if isinstance(body, Formula):
                return f"define {head} <- {write_formula(body)}."
            return f"define {head} = {write_term(body)}."
        case Documentation(link):
            return f"documentation {show(String(link))}."


def write_literal(literal: Literal, quoted: Container[str] = ()) -> str:
    name, _, neg, _ = literal.predicate
    return "neg " * neg + _name(name, quoted) + (f"({_terms(literal.args)})" if literal.args else "")


def write_formula(formula: Formula, binding: int = 0) -> str:
    """`binding` is 1 for an operand of `and`, and 2 for that of `naf`."""
    match formula:
        case Literal(predicate):
            return write_literal(formula, [predicate.name] if build.is_test(predicate) else ())
        case Test(name, (left, right)) if name in _SIGNS:
            return f"{_operand(left)} {_SIGNS[name]} {_operand(right)}"
        case Test(name, args):
            return f"{name}({_terms(args)})"
        case Naf(body):
            return f"naf {write_formula(body, 2)}"
        case And(parts):
            return _bracket(" and ".join(write_formula(part, 1) for part in parts) or "0 = 0", binding > 1)
        case Or(parts):
            return _bracket(" or ".join(map(write_formula, parts)) or "0 = 1", binding > 0)
        case Exists(bound, body):
            return f"exists {_terms(bound)} ({write_formula(body)})"
        case Forall(bound, condition, body):
            return f"forall {_terms(bound)} ({write_formula(condition)} implies {write_formula(body)})"


def write_term(term: Term, binding: int = 0) -> str:
    match term:
        case str():
            return _name(term) if binding or term.lower() == "if" else show(term)
        case int():
            return str(term)
        case Var(name):
            return "?" + (name if _VARIABLE.fullmatch(name) else quote(name, "'"))
        case Call("-", (operand,)):
            return f"-{write_term(operand, 3)}"
        case Call(sign, (first, *others)) if sign in _BINDING and others:
            level = _BINDING[sign]
            same = isinstance(first, Call) and first.name == sign
            operands = [_operand(first, level - 1 + same), *(write_term(other, level) for other in others)]
            return _bracket(f" {sign} ".join(operands), binding >= level)
        case Call(sign, args) if sign in _BINDING:  # KIF's (+), (* x) and (/ x)
            unit = int(_BINDING[sign] == 2)
            return write_term(Call(sign, (unit, *args)) if args else unit, binding)
        case Call(name, args):
            return f"{{{_terms(args)}}}" if name == SET else f"{name}({_terms(args)})"
        case Aggregate(name, value, body):
            return f"{name}({_operand(value)} for {write_formula(body)})"
        case Choice(branches, otherwise):
            cases = [f"if {write_formula(condition)} then {_operand(value)}" for condition, value in branches]
            return f"({' else '.join(cases + ([] if otherwise is None else [_operand(otherwise)]))})"
        case tuple() if term[0] not in (LIST, SET):
            return f"{_name(term[0], term[:1] if build.is_function(term[0]) else ())}({_terms(term[1:])})"
        case tuple():
            return f"[{_terms(term[1:])}]" if term[0] == LIST else f"{{{_terms(term[1:])}}}"
    return _bracket(show(term), isinstance(term, Fraction) and binding > 0)


def _operand(term: Term, binding: int = 0) -> str:
    """A term that stands among keywords."""
    return _name(term) if isinstance(term, str) else write_term(term, binding)


def _name(name: str, quoted: Container[str] = ()) -> str:
    return quote(name, "'") if name.lower() in _KEYWORDS or name in quoted else show(name)


def _label(label: Term) -> str:
    text = write_term(label)
    return f"< {text}> " if text.startswith("-") else f"<{text}> "


def _terms(terms: tuple[Term, ...]) -> str:
    return ", ".join(map(write_term, terms))


def _bracket(text: str, needed: bool) -> str:
    return f"({text})" if needed else text
