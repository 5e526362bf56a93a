"""Trees as KIF, which reads back as the same tree."""

import re
from collections.abc import Container, Iterable

from courteous.compiler.runtime.expressions import is_expression
from courteous.compiler.runtime.table import BUILTINS, KIF_BUILTINS
from courteous.compiler.runtime.values import LIST, SET, String, show
from courteous.compiler.syntax.build import NUMERAL
from courteous.compiler.syntax.kif_conditions import AGGREGATE_WORDS, CONNECTIVES, CURLY_QUOTES, TERM_OPERATORS
from courteous.compiler.syntax.kif_reader import STATEMENT_WORDS
from courteous.compiler.syntax.sexpr import CARRIAGE_RETURN
from courteous.compiler.syntax.tree import (
    EMPTY_LABEL,
    Aggregate,
    And,
    Call,
    Choice,
    Column,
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
    Predicate,
    Priority,
    Rule,
    Ruleset,
    Statement,
    Term,
    Test,
    Var,
)

_SPECIAL = re.compile(r"""[\s()";\\|'`,#]""")
_AGGREGATES = {name: word for word, name in AGGREGATE_WORDS.items()}
_SENTENCE_WORDS = CONNECTIVES | STATEMENT_WORDS
_WIDTH = 100


def write_kif(ruleset: Ruleset) -> str:
    negated = {head.predicate for each in ruleset if type(each) is Rule for head in each.heads if head.predicate.neg}
    writer = Writer(negated)
    return "".join(writer.statement(statement, _WIDTH) + "\n" for statement in ruleset)


def write_statement(statement: Statement) -> str:
    """On one line."""
    return Writer().statement(statement)


def write_formula(formula: Formula, query: bool = False) -> str:
    """As in a rule, `not` is classical negation and `naf` failure; in a query they are `neg` and `not`."""
    return (Writer((), "not") if query else Writer()).formula(formula)


def write_term(term: Term) -> str:
    return Writer().term(term)


def write_expression(value: Term) -> str:
    """The text that a quoted expression stands for."""
    if isinstance(value, tuple):
        return _group(*map(write_expression, value[1:]))
    if isinstance(value, str):
        return _escaped(value) if value[:1] in ("?", "@") else write_word(value)
    return write_term(value)


def write_word(name: str, reserved: bool = False) -> str:
    """A backslash keeps a word from being read as a number, a variable or an operator."""
    if name.isidentifier() and not reserved:
        return name
    word = _escaped(name) or "||"
    misread = word[0] in "?@" + CURLY_QUOTES or (word == name and (reserved or NUMERAL.fullmatch(name)))
    return "\\" + word if misread else word


def write_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\r", CARRIAGE_RETURN) + '"'


def _escaped(name: str) -> str:
    if name.isidentifier():
        return name
    return _SPECIAL.sub(lambda match: CARRIAGE_RETURN if match[0] == "\r" else "\\" + match[0], name)


def _group(*parts: str) -> str:
    return f"({' '.join(parts)})"


def _relation(name: str, arity: int) -> str:
    word = name.lower()
    builtin = KIF_BUILTINS.get(word)
    taken = builtin is not None and ((builtin.gives is None and builtin.accepts(arity)) or not word[0].isalpha())
    return write_word(name, taken or word in _SENTENCE_WORDS)


def _function(name: str) -> str:
    builtin = KIF_BUILTINS.get(name.lower())
    return write_word(name, name.lower() in TERM_OPERATORS or bool(builtin and builtin.gives))


def _column(column: Column) -> str:
    options = [column.type] * bool(column.type) + [":given"] * column.bound
    return _group(write_word(column.name), *options) if options else write_word(column.name)


class Writer:
    """A `neg` condition is written with `not` only if it is in `concluded`, as it would otherwise be refused."""

    def __init__(self, concluded: Container[Predicate] | None = None, failure: str = "naf") -> None:
        self.concluded = concluded
        self.failure = failure

    def statement(self, statement: Statement, width: int | None = None) -> str:
        match statement:
            case Rule(heads, body, label):
                text = _group("and", *map(self.literal, heads)) if len(heads) > 1 else self.literal(heads[0])
                labelled = "" if label == EMPTY_LABEL else f"(defrule {self.term(label)}"
                conditions = self.conditions(body)
                wide = width is not None and len(" ".join([labelled, text, *conditions])) + 5 > width
                indent = "\n" + "  " * bool(labelled)
                if conditions:
                    text = "(<= " + (indent + "    " if wide else " ").join([text, *conditions]) + ")"
                return f"{labelled}{indent if wide else ' '}{text})" if labelled else text
            case Mutex(left, right, given):
                return _group("defmutex", self.literal(left), self.literal(right), *self.conditions(given))
            case Priority(labels):
                return _group("defpriority", *self.terms(labels))
            case Declaration(kind, name, columns):
                return _group(f"def{kind}", _relation(name, len(columns)), *map(_column, columns))
            case Definition(kind, name, parameters, body):
                parts = [_relation(name, len(parameters)) if kind == "relation" else _function(name)]
                parts += [_group(*self.terms(parameters))] * (kind != "object")
                if body is not None:
                    parts += [":=", self.formula(body) if isinstance(body, Formula) else self.term(body)]
                return _group(f"def{kind}", *parts)
            case Documentation(link):
                return _group("defdocumentation", write_string(link))

    def literal(self, literal: Literal, negation: str = "not") -> str:
        atom = _group(_relation(literal.predicate.name, len(literal.args)), *self.terms(literal.args))
        return _group(negation, atom) if literal.predicate.neg else atom

    def conditions(self, formula: Formula) -> list[str]:
        return [self.formula(part) for part in (formula.parts if isinstance(formula, And) else (formula,))]

    def formula(self, formula: Formula) -> str:
        match formula:
            case Literal(predicate):
                return self.literal(formula, "not" if self.concluded is None or predicate in self.concluded else "neg")
            case Test(name, args):
                return _group(BUILTINS[name].kif, *self.terms(args))
            case Naf(body):
                return _group("not" if isinstance(body, Test) else self.failure, self.formula(body))
            case And(parts):
                return _group("and", *map(self.formula, parts)) if parts else "true"
            case Or(parts):
                return _group("or", *map(self.formula, parts)) if parts else "false"
            case Exists(bound, body):
                return _group("exists", _group(*self.terms(bound)), self.formula(body))
            case Forall(bound, condition, body):
                implication = _group("=>", self.formula(condition), self.formula(body))
                return _group("forall", _group(*self.terms(bound)), implication)

    def terms(self, terms: Iterable[Term]) -> list[str]:
        return [self.term(term) for term in terms]

    def term(self, term: Term) -> str:
        match term:
            case str():
                return write_word(term)
            case String():
                return write_string(str(term))
            case Var(name):
                return ("" if name.startswith("@") and name != "@" else "?") + _escaped(name)
            case Call("quoted", (value,)):
                return _group("quote", write_expression(value)) if is_expression(value) else self.term(value)
            case Call(name, args):
                return _group(BUILTINS[name].kif, *self.terms(args))
            case Aggregate(name, value, body):
                return _group(_AGGREGATES[name], self.term(value), self.formula(body))
            case Choice(branches, otherwise):
                pairs = [(self.formula(condition), self.term(value)) for condition, value in branches]
                last = [] if otherwise is None else [self.term(otherwise)]
                if len(pairs) == 1:
                    return _group("if", *pairs[0], *last)
                return _group("cond", *(_group(*pair) for pair in pairs), *(_group("true", each) for each in last))
            case tuple():
                return _group(term[0] if term[0] in (LIST, SET) else _function(term[0]), *self.terms(term[1:]))
        return show(term)
