"""Content in FIPA-SL, as JADE reads and writes it. Its modal operators have no meaning in rules."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import reduce

from courteous.acl.content.language import CONTENT, Language, Names, Question, as_term
from courteous.compiler.errors import InputError
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import LIST, SET, String, show
from courteous.compiler.source import Source
from courteous.compiler.syntax.kif_conditions import ConditionReader, Negation, operands
from courteous.compiler.syntax.kif_reader import SentenceReader
from courteous.compiler.syntax.sexpr import FIPA, Expression, ExpressionParser, Group, Word, operator
from courteous.compiler.syntax.tree import (
    And,
    Call,
    Exists,
    Forall,
    Formula,
    Literal,
    Naf,
    Or,
    Ruleset,
    Term,
    Test,
    Var,
)

SELECTORS = ("iota", "any", "all")
_IN_KIF = {"implies": "=>", "equiv": "<=>", "sequence": LIST, "%": "mod"}
_MIDNIGHT = re.compile(r"(\d{4})(\d\d)(\d\d)T0{9}Z?", re.IGNORECASE)
_WORD = re.compile(r'[^\x00-\x20\s()"#0-9:?+.-][^\x00-\x20\s()"]*+')
_SLOT = re.compile(":" + _WORD.pattern)
_OPERATORS = frozenset(
    "action iota any all b u pg i + - * / % feasible done | ; not and or implies equiv forall exists".split()
)


def _as_kif(expression: Expression, is_term: bool = False) -> Expression:
    """SL is KIF with a few other spellings."""
    if isinstance(expression, Word):
        day = _MIDNIGHT.fullmatch(expression.raw)
        return Word(text := "-".join(day.groups()), text, expression.at) if day else expression
    if not isinstance(expression, Group) or not expression.items:
        return expression
    head, *rest = expression.items
    word = operator(expression)
    if isinstance(head, Word) and head.raw in ("B", "U", "PG", "I") and len(rest) == 2 and isinstance(rest[1], Group):
        raise InputError(f"the modal operator {head.raw} is not supported", head.at, "state the sentence itself")
    if spelling := SET if word == "set" and is_term else _IN_KIF.get(word):
        head = Word(spelling, spelling, head.at)
    elif not isinstance(head, Word | Group):  # a quoted name
        head = Word(head.text, f'"{head.text}"', head.at)
    inner = is_term or word not in ("not", "and", "or", "implies", "equiv", "forall", "exists", *SELECTORS)
    parts = [_as_kif(part, inner or (word in SELECTORS and not number)) for number, part in enumerate(rest)]
    return Group([head, *parts], expression.at, expression.end)


def _expressions(text: str) -> tuple[ExpressionParser, list[Expression]]:
    """The members of the outer list. People leave that list out around a single expression."""
    parser = ExpressionParser(Source(text, CONTENT), FIPA)
    content = parser.only_expression()
    if isinstance(content, Group) and content.items and (len(content.items) == 1 or not operator(content)):
        return parser, content.items
    return parser, [content]


class Sl(Language):
    name = "fipa-sl"
    has_symbols = False

    def read_statements(self, text: str, names: Names) -> Ruleset:
        return SentenceReader(*names).ruleset(map(_as_kif, _expressions(text)[1]))

    def read_question(self, text: str, names: Names) -> Question:
        parser, (first, *others) = _expressions(text)
        if others:
            raise InputError("a question is one expression", others[0].at, "join them with `and`")
        reader = ConditionReader(Negation.FAILURE, *names)
        expression = _as_kif(first)
        if not (isinstance(expression, Group) and (selector := operator(expression)) in SELECTORS):
            return Question(reader.formula(expression), text=parser.written(first))
        term, formula = operands(expression, 2, 2, f"({selector} TERM FORMULA)")
        return Question(reader.formula(formula), reader.term(term), selector, parser.written(first))

    def read_term(self, text: str, names: Names) -> Term:
        expression = ExpressionParser(Source(text, CONTENT), FIPA).only_expression()
        return ConditionReader(Negation.FAILURE, *names).term(_as_kif(expression, True))

    def write_term(self, term: Term) -> str:
        return _term(term)

    def write_sentences(self, formulas: Sequence[Formula]) -> str:
        return _group(*map(_formula, formulas))

    def write_truth(self, question: Question, holds: bool) -> str:
        return f"({question.text})" if holds else f"((not {question.text}))"

    def write_answers(self, question: Question, answers: Sequence[Formula | Term]) -> str:
        if not question.selector:
            return super().write_answers(question, answers)
        value = (SET, *map(as_term, answers)) if question.selector == "all" else as_term(answers[0])
        return f"((= {question.text} {_term(value)}))"


def _group(*parts: str) -> str:
    return f"({' '.join(parts)})"


def _quoted(text: str) -> str:
    if text.endswith("\\"):
        raise InputError("FIPA-SL cannot hold text that ends in a backslash", hint="ask in kif or clp")
    return '"' + text.replace('"', '\\"') + '"'


def _word(name: str) -> str:
    return name if _WORD.fullmatch(name) else _quoted(name)


def _application(name: str, args: Sequence[Term]) -> str:
    return _group(_quoted(name) if name.lower() in _OPERATORS else _word(name), *map(_term, args))


def _nested(operator: str, parts: Iterable[str]) -> str:
    """SL's operators take exactly two arguments."""
    return reduce(lambda left, right: _group(operator, left, right), parts)


def _term(term: Term) -> str:
    match term:
        case str():
            return _word(term)
        case String():
            return _quoted(str(term))
        case date():
            return f"{term.isoformat().replace('-', '')}T000000000Z"
        case Fraction():
            return f"(/ {term.numerator} {term.denominator})"
        case Var(name):
            return "?" + _word(name or "_")
        case Call("+" | "-" | "*" | "/" as sign, args):
            return _nested(sign, map(_term, args if len(args) > 1 else (int(sign in "*/"), *args)))
        case Call(name, args):
            return _application("set" if name == SET else BUILTINS[name].kif, args)
        case tuple() if len(term) % 2 and all(type(key) is str and _SLOT.fullmatch(key) for key in term[1::2]):
            slots = (f"{key} {_term(value)}" for key, value in zip(term[1::2], term[2::2], strict=True))
            return _group(_application(_functor(term[0]), ())[1:-1], *slots)
        case tuple():
            return _application(_functor(term[0]), term[1:])
        case int() | Decimal():
            return show(term)
    raise InputError("FIPA-SL has no aggregates or conditional terms", hint="ask with (all TERM FORMULA)")


def _functor(name: str) -> str:
    return {LIST: "sequence", SET: "set"}.get(name, name)


def _formula(formula: Formula) -> str:
    match formula:
        case Literal(predicate, (("action", agent, act),)) if predicate.name == "done" and not predicate.neg:
            return f"(done (action {_term(agent)} ({_term(act)})))"
        case Literal(predicate, args):
            atom = _application(predicate.name, args) if args else _word(predicate.name)
            return _group("not", atom) if predicate.neg else atom
        case Test(name, args):
            return _application(BUILTINS[name].kif, args)
        case Naf(body):
            return _group("not", _formula(body))
        case And(parts):
            return _nested("and", map(_formula, parts)) if parts else "true"
        case Or(parts):
            return _nested("or", map(_formula, parts)) if parts else "false"
        case Exists(bound, body):
            return reduce(lambda inner, each: _group("exists", _term(each), inner), bound, _formula(body))
        case Forall(bound, condition, body):
            implication = _group("implies", _formula(condition), _formula(body))
            return reduce(lambda inner, each: _group("forall", _term(each), inner), bound, implication)


LANGUAGE = Sl()
