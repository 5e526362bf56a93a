"""Terms and conditions in BRML."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.limits import MAX_NESTING
from courteous.compiler.runtime.aggregates import AGGREGATES
from courteous.compiler.runtime.values import String
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax import build, clp_reader
from courteous.compiler.syntax.tree import (
    Aggregate,
    Call,
    Choice,
    Exists,
    Forall,
    Formula,
    Literal,
    Naf,
    Predicate,
    Term,
    Var,
    conjoin,
    disjoin,
)
from courteous.compiler.syntax.walk import relocate
from courteous.compiler.syntax.xml import Document, Element, tag

TERMS = ("function", "variable", "string", "aggregate", "choice")
CONDITIONS = ("fcliteral", "cliteral", "and", "or", "naf", "exists", "forall")
_FLAGS = {"yes": True, "true": True, "no": False, "false": False}
LIKE_A_TERM = re.compile(r"""['"?(\[{].*|\w+\(.*\)""", re.DOTALL)


def is_quoted(name: str, mark: str = "'") -> bool:
    return len(name) > 1 and name[0] == mark == name[-1]


def unquoted(name: str) -> str:
    return name[1:-1] if is_quoted(name) else name


def label_term(text: str, at: Position | None) -> Term:
    """`rule-7` is a symbol, not a subtraction; `promo(?N)` is a term."""
    if text.isidentifier():
        return text
    if LIKE_A_TERM.fullmatch(text):
        with suppress(InputError):
            return relocate(clp_reader.read_term(Source(text)), at)  # type: ignore[no-any-return]
    return build.constant(text, at)


class _Spelling(NamedTuple):
    """What a literal's attributes say."""

    predicate: Predicate
    quoted: bool
    fneg: bool


class ConditionReader:
    """A `depth` counts the terms and conditions that an element is inside."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.leaves: dict[tuple[object, ...], Term] = {}  # terms without parts, by their tag and attributes
        self.spellings: dict[tuple[object, ...], _Spelling] = {}  # by number of arguments and attributes

    def parts(self, element: Element, least: int, most: int | None, wanted: str) -> list[Element]:
        children = self.document.children(element)
        if len(children) < least or (most is not None and len(children) > most):
            raise self.document.error(element, f"<{tag(element)}> must hold {wanted}")
        return children

    def flag(self, element: Element, name: str) -> bool:
        text = element.get(name, "no").strip().lower()
        if text not in _FLAGS:
            raise self.document.error(element, f'{name} must be "yes" or "no"')
        return _FLAGS[text]

    def one_of(self, element: Element, name: str, choices: Collection[str]) -> str:
        if (found := element.get(name, "")) not in choices:
            raise self.document.error(element, f"{name} must be one of {', '.join(choices)}")
        return found

    def _at(self, element: Element, depth: int) -> Position:
        at = self.document.at(element)
        if depth > MAX_NESTING:
            raise LimitError(f"this is nested more than {MAX_NESTING} deep", at)
        return at

    def variable(self, element: Element) -> Var:
        if tag(element) != "variable":
            raise self.document.unexpected(element, ["variable"])
        self.parts(element, 0, 0, "nothing")
        return Var(self.document.attributes(element, "name")["name"].removeprefix("?"), self.document.at(element))

    def terms(self, element: Element, depth: int = 0) -> tuple[Term, ...]:
        return tuple([self.term(child, depth + 1) for child in self.document.children(element)])

    def term(self, element: Element, depth: int = 0) -> Term:
        if len(element) or element.text:
            return self._term(element, depth)
        key = (element.tag, *element.items())
        leaf = self.leaves.get(key)
        if type(leaf) is Var:
            return Var(leaf.name, self.document.at(element))
        if leaf is None or type(leaf) is Call:  # a call has a position of its own
            leaf = self.leaves[key] = self._term(element, depth)
        return leaf

    def _term(self, element: Element, depth: int) -> Term:
        at = self._at(element, depth)
        match tag(element):
            case "function":
                return self._function(element, at, depth)
            case "variable":
                return self.variable(element)
            case "string":
                self.parts(element, 0, 0, "nothing")
                return String(self.document.attributes(element, "value")["value"])
            case "aggregate":
                self.document.attributes(element, "name")
                value, body = self.parts(element, 2, 2, "a term and a condition")
                name = self.one_of(element, "name", AGGREGATES)
                return Aggregate(name, self.term(value, depth + 1), self.formula(body, depth + 1), at)
            case "choice":
                cases = self.parts(element, 1, None, "a <case>")
                otherwise = self.term(cases.pop(), depth + 1) if len(cases) > 1 and tag(cases[-1]) != "case" else None
                return Choice(tuple(self._case(case, depth + 1) for case in cases), otherwise, at)
        raise self.document.unexpected(element, TERMS)

    def _function(self, element: Element, at: Position, depth: int) -> Term:
        name = self.document.attributes(element, "name", optional=["string"])["name"]
        if is_quoted(name, '"') or self.flag(element, "string"):  # as IBM's files spell strings
            self.parts(element, 0, 0, "nothing, as it is a string")
            return String(name[1:-1] if is_quoted(name, '"') else name)
        args = self.terms(element, depth)
        if is_quoted(name):
            return build.compound(name[1:-1], args, at) if args else name[1:-1]
        term = build.application(name, args, at)
        return build.constant(term, at) if isinstance(term, str) else term

    def _case(self, element: Element, depth: int) -> tuple[Formula, Term]:
        if tag(element) != "case":
            raise self.document.unexpected(element, ["case"])
        condition, value = self.parts(element, 2, 2, "a condition and a term")
        return self.formula(condition, depth), self.term(value, depth)

    def literal(self, element: Element) -> Literal:
        """A head, or one side of a mutex."""
        if tag(element) not in ("cliteral", "fcliteral"):
            raise self.document.unexpected(element, ["cliteral"])
        spelling = self._spelling(element)
        if spelling.fneg:
            raise self.document.error(element, "only a condition can be negated by failure", 'use cneg="yes"')
        return Literal(spelling.predicate, self.terms(element), self.document.at(element))

    def _spelling(self, element: Element) -> _Spelling:
        key = (len(element), *element.items())
        if (found := self.spellings.get(key)) is None:
            name = self.document.attributes(element, "predicate", optional=["cneg", "fneg"])["predicate"]
            predicate = Predicate(unquoted(name), len(element), self.flag(element, "cneg"))
            found = self.spellings[key] = _Spelling(predicate, is_quoted(name), self.flag(element, "fneg"))
        return found

    def formula(self, element: Element, depth: int = 0) -> Formula:
        at, kind = self._at(element, depth), tag(element)
        if kind in ("fcliteral", "cliteral"):
            predicate, quoted, fneg = self._spelling(element)
            literal = Literal(predicate, self.terms(element, depth), at)
            condition = literal if quoted else build.condition(literal)
            return Naf(condition, at) if fneg else condition
        if kind not in CONDITIONS:
            raise self.document.unexpected(element, CONDITIONS)
        self.document.attributes(element)
        if kind in ("and", "or"):
            parts = [self.formula(child, depth + 1) for child in self.document.children(element)]
            return conjoin(*parts) if kind == "and" else disjoin(*parts)
        if kind == "naf":
            return Naf(self.formula(self.parts(element, 1, 1, "one condition")[0], depth + 1), at)
        if kind == "exists":
            *bound, body = self.parts(element, 2, None, "variables and a condition")
            return Exists(tuple(map(self.variable, bound)), self.formula(body, depth + 1))
        *bound, test, body = self.parts(element, 3, None, "variables and two conditions")
        return Forall(tuple(map(self.variable, bound)), self.formula(test, depth + 1), self.formula(body, depth + 1))
