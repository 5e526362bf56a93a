"""Terms and conditions in `.clp` syntax. Other text syntaxes build on this parser."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from courteous.compiler.errors import InputError
from courteous.compiler.runtime.aggregates import AGGREGATES
from courteous.compiler.runtime.conversion import clean_text
from courteous.compiler.runtime.values import LIST, String
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax import build
from courteous.compiler.syntax.tokens import DATE, NUMBER, Tokens, lexicon, parse_date, parse_number
from courteous.compiler.syntax.tree import (
    Aggregate,
    Choice,
    Exists,
    Forall,
    Formula,
    Literal,
    Naf,
    Predicate,
    Term,
    Test,
    Var,
    conjoin,
    disjoin,
)

Item = TypeVar("Item")

_QUOTED = r"'(?:[^'\\\n]|\\[^\n])*+'"
LEXICON = lexicon(
    skipped=r"%[^\n]*+|//[^\n]*+|/\*.*?\*/",
    token=rf"[^\W0-9]\w*+|[(),.]|\?(?:{_QUOTED}|@?\w*+)|(?:{DATE}|{NUMBER})\w*+%?|{_QUOTED}"
    r'|"(?:[^"\\\n]|\\[^\n])*+"|<-|<=|>=|=<|=>|!=|==|:-|/\*.*+'
    r"|\\\S",  # so that, after a quote that is never closed, each `\'` does not scan the line again
)
COMPARISONS = {
    "=": "equals",
    "!=": "notEquals",
    "<": "lessThan",
    "<=": "lessThanOrEqual",
    "=<": "lessThanOrEqual",
    ">": "greaterThan",
    ">=": "greaterThanOrEqual",
}
_ARITHMETIC = frozenset("+-*/")
_OPERATORS = frozenset([*COMPARISONS, "==", "<-", *_ARITHMETIC])
_FOLLOWERS = frozenset(["", ".", ",", ")", "]", "}", ";", ":", "and", "or", "given", "then", "implies", *_OPERATORS])
_BEFORE_A_TERM = frozenset([",", "(", "[", "{", *_OPERATORS])
_AFTER_A_CONDITION = frozenset([".", "and", "or", ")"])
_AFTER_A_TERM = frozenset([*",)]}", "and", *COMPARISONS])
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|(.))")
_DATE = re.compile(DATE)
_NUMBER = re.compile(NUMBER)
_OTHER_DATE = re.compile(r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4})\b")
_HINTS = {
    "'": "close the quote on the same line",
    '"': "close the quote on the same line; write a line break as \\n",
    ":-": "a rule is written `head <- body.`",
    "=>": "a rule is written `head <- body.`, and `at least` is `>=`",
    "==": "equality is `=`",
    "#": "a comment starts with `%`",
    "\\+": "`cannot be concluded` is `naf`",
    "is": "`=` computes a value: `?Y = ?X + 1`",
    "in": "write `member(?X, [a, b])`",
    "^": "there is no power operator: multiply",
    "for": "an aggregate is written `sum(?X for CONDITION)`, in small letters",
    "\u2190": "type it as `<-`",
    "\u2264": "type it as `<=`",
    "\u2265": "type it as `>=`",
    **dict.fromkeys(["\\=", "\u2260"], "`differs from` is `!=`"),
    **dict.fromkeys("$\u00a3\u20ac", "write an amount without its currency"),
    **dict.fromkeys("\u201c\u201d\u2018\u2019\u201e", "use straight quotes"),
    **dict.fromkeys("\u2013\u2014\u2212", "use a plain hyphen for minus and in `<-`"),
}


def is_word(token: str) -> bool:
    return (token[:1].isalnum() and not token[0].isdecimal()) or token[:1] == "_"


def _numeral_value(token: str, at: Position) -> Term:
    if _NUMBER.fullmatch(token) and not (token[0] == "0" and token[1:2].isdigit()):
        return parse_number(token, at)
    if _DATE.fullmatch(token):
        return parse_date(token, at)
    hint = f"if it is a name or a code, quote it: '{token[:40]}'"
    if token[-1] == "%":
        hint = "write 10% as 10 or as 0.1; put a space before a `%` that starts a comment"
    elif re.fullmatch(r"[0-9]{3}(?:\.[0-9]+)?", token):
        hint += "; a number has no thousands separators"
    raise InputError(f"{token[:40]} is not a number", at, hint)


class ConditionParser(Tokens):
    def __init__(self, source: Source, pattern: re.Pattern[str] = LEXICON) -> None:
        super().__init__(source, pattern)
        self.numerals: dict[str, Term] = {}  # the value of each number and date so far
        self.names_builtins = False  # a built-in's name was used, which the file may yet define for itself

    def unexpected(self, wanted: str, hint: str = "") -> InputError:
        if self.peek().startswith("/*"):
            return InputError("this comment is never closed", self.here, "end it with */")
        return super().unexpected(wanted, _HINTS.get(self.peek(), hint))

    def separated(self, item: Callable[[], Item], closer: str) -> tuple[Item, ...]:
        """Items with commas between them, up to and including the closing bracket."""
        self.descend()
        items = []
        if self.tokens[self.index] != closer:
            items.append(item())
            while self.tokens[self.index] == ",":
                self.index += 1
                items.append(item())
        if self.tokens[self.index] != closer:
            raise self.unexpected(f"`,` or `{closer}`", self._unclosed_hint(closer))
        self.index += 1
        self.depth -= 1
        return tuple(items)

    def _unclosed_hint(self, closer: str) -> str:
        if self.peek() in (".", "<-", ""):
            return f"add the missing `{closer}`"
        if self.peek().lower() in ("and", "or"):
            return f"add the missing `{closer}`; `naf` needs a space before its bracket: `naf (a and b)`"
        return "quote a name that has spaces or marks in it: 'Ann Lee'"

    def name(self, wanted: str = "a name") -> str:
        """A word, a quoted symbol or, as IBM's files have for predicates, a number."""
        token = self.tokens[self.index]
        if token[:1] == "'" and len(token) > 1:
            return self._unquote(self.take())
        if not (token[:1].isalnum() or token[:1] == "_") or token[-1] == "%":
            raise self.unexpected(wanted)
        self.index += 1
        return token

    def variable(self) -> Var:
        token, at = self.tokens[self.index], (self, self.index)
        if token[:1] != "?":
            raise self.unexpected("a variable")
        self.index += 1
        return Var(self._unquote(token[1:]) if token[-1] == "'" else token[1:], at)

    def _unquote(self, token: str) -> str:
        if "\\" not in token:
            return token[1:-1]
        at = (self, self.index - 1)
        try:
            return clean_text(_ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else _ESCAPES[m[2]], token[1:-1]))
        except KeyError as error:
            raise InputError(f"\\{error.args[0]} is not an escape", at, "write a backslash as \\\\") from None
        except ValueError:
            raise InputError("this names a character that is not allowed", at) from None

    @cached_property
    def _closers(self) -> dict[int, int]:
        """The token number of each `(`'s `)`."""
        pairs, unclosed = {}, []
        for index, token in enumerate(self.tokens):
            if token == "(":
                unclosed.append(index)
            elif token == ")" and unclosed:
                pairs[unclosed.pop()] = index
        return pairs

    def after_brackets(self, opener: int) -> str:
        return self.tokens[self._closers.get(opener, opener) + 1]

    def accept_prefix(self, *keywords: str) -> bool:
        """Step over a keyword that stands before something. In `neg.` and `neg(a)` the word is only a name."""
        word, after = self.tokens[self.index], self.tokens[self.index + 1]
        if word.lower() not in keywords or (after.lower() in _FOLLOWERS and after != "-"):
            return False
        if after in "(-" and self.offsets[self.index] + len(word) == self.offsets[self.index + 1]:
            return False
        self.index += 1
        return True

    def term(self) -> Term:
        token = self.tokens[self.index]
        if self.tokens[self.index + 1] in _AFTER_A_TERM:  # most terms are one token
            if token[:1] == "?":
                return self.variable()
            if token in self.numerals:
                self.index += 1
                return self.numerals[token]
            if token.isidentifier():
                self.index += 1
                return token
        first = self._signed() if token == "-" else self._primary()
        if self.tokens[self.index] not in _ARITHMETIC:
            return first
        return self._operation(self._operation(first, ("*", "/"), self._signed), ("+", "-"), self._product)

    def _product(self) -> Term:
        return self._operation(self._signed(), ("*", "/"), self._signed)

    def _operation(self, left: Term, operators: tuple[str, str], operand: Callable[[], Term]) -> Term:
        depth = self.depth
        while (operator := self.tokens[self.index]) in operators:
            self.descend()
            at, operands = self.here, [left]
            while self.accept(operator):
                operands.append(operand())
            left = build.operation(operator, tuple(operands), at)
        self.depth = depth
        return left

    def _signed(self) -> Term:
        if self.tokens[self.index] != "-":
            return self._primary()
        at = self.here
        self.index += 1
        with self.nested():
            return build.operation("-", (self._signed(),), at)

    def _primary(self) -> Term:
        token, at = self.tokens[self.index], (self, self.index)
        first = token[:1]
        if first == "?":
            return self.variable()
        if is_word(first) or (first == "'" and len(token) > 1):
            return self._choice(at) if self.accept_prefix("if") else self._named(at)
        if first.isdigit():
            return self._numeral(at)
        if first == '"' and len(token) > 1:
            return String(self._unquote(self.take()))
        if self.accept("["):
            return (LIST, *self.separated(self.term, "]"))
        if self.accept("{"):
            return build.operation("setof", self.separated(self.term, "}"), at)
        if not self.accept("("):
            raise self.unexpected("a value", self._value_hint())
        with self.nested():
            inner = self.term()
        self.expect(")")
        return inner

    def _value_hint(self) -> str:
        if self.peek() == "." and self.peek(1).isdigit():
            return f"write 0.{self.peek(1)}"
        return _HINTS["\\="] if (self.peek(-1), self.peek()) == ("<", ">") else ""

    def _numeral(self, at: Position) -> Term:
        token = self.take()
        mark = self.peek()
        if mark in ("-", "/", ".") and self.peek(1).isdigit() and (mark == self.peek(2) or mark == "."):
            self._refuse_other_date(at)
        if mark == "(" and self.peek(1) == ")":
            self.index += 2
        if token not in self.numerals:
            self.numerals[token] = _numeral_value(token, at)
        return self.numerals[token]

    def _refuse_other_date(self, at: Position) -> None:
        """`3/4/2027` would be a fraction."""
        if near := _OTHER_DATE.match(self.source.text, self.offsets[at[1]]):
            hint = "write a date as 2027-01-31, with two digits for its month and day; put spaces in arithmetic"
            raise InputError(f"{near[0]} looks like a date", at, hint)

    def _named(self, at: Position) -> Term:
        quoted = self.tokens[self.index][0] == "'"
        name = self.name()
        if self.tokens[self.index] != "(":
            return name
        self.index += 1
        if not quoted and name in AGGREGATES and self._has_for():
            with self.nested():
                value = self.term()
                self.expect("for")
                body = self.formula()
            self.expect(")")
            return Aggregate(name, value, body, at)
        args = self.separated(self.term, ")")
        term = build.compound(name, args, at) if quoted else build.application(name, args, at)
        self.names_builtins |= not isinstance(term, tuple)
        return term

    def _has_for(self) -> bool:
        """Whether the bracket just opened holds `TERM for ...`."""
        index = self.index
        while self.tokens[index] not in ("", ")"):
            if self.tokens[index].lower() == "for" and self.tokens[index - 1] not in _BEFORE_A_TERM:
                return True
            index = (self._closers.get(index, index) if self.tokens[index] == "(" else index) + 1
        return False

    def _choice(self, at: Position) -> Term:
        branches = []
        with self.nested():
            while True:
                condition = self.formula()
                self.expect("then")
                branches.append((condition, self.term()))
                if not self.accept("else"):
                    return Choice(tuple(branches), None, at)
                if not self.accept_prefix("if"):
                    return Choice(tuple(branches), self.term(), at)

    def literal(self) -> Literal:
        """`p(...)` or `neg p(...)`."""
        at = (self, self.index)
        neg = self.tokens[self.index].lower() in ("neg", "cneg") and self.accept_prefix("neg", "cneg")
        bracketed = neg and self.accept("(")
        name = self.name("a predicate")
        args: tuple[Term, ...] = ()
        if self.tokens[self.index] == "(":
            self.index += 1
            args = self.separated(self.term, ")")
        if bracketed:
            self.expect(")", "`neg` applies to one literal; use `naf` to say that a condition fails")
        return Literal(Predicate(name, len(args), neg), args, at)

    def formula(self) -> Formula:
        first = self._conjunction()
        if self.tokens[self.index].lower() != "or":
            return first
        parts = [first]
        while self.accept("or"):
            parts.append(self._conjunction())
        return disjoin(*parts)

    def _conjunction(self) -> Formula:
        first = self.condition()
        if self.tokens[self.index].lower() != "and":
            return first
        parts = [first]
        while self.accept("and"):
            parts.append(self.condition())
        return conjoin(*parts)

    def condition(self) -> Formula:
        """One operand of `and`."""
        token, at = self.tokens[self.index], (self, self.index)
        if token.isidentifier() and self.tokens[self.index + 1] in _AFTER_A_CONDITION:  # a proposition
            self.index += 1
            return Literal(Predicate(token, 0), (), at)
        word = token.lower()
        if word in ("naf", "fneg") and self.accept_prefix(word):
            with self.nested():
                return Naf(self.condition(), at)
        if word in ("exists", "forall") and self.peek(1).startswith("?"):
            return self._quantified()
        if word == "not" and self.accept_prefix(word):
            hint = "write `naf` for `cannot be concluded`, or `neg` for `is known to be false`"
            raise InputError("`not` could mean two things", at, hint)
        if self._starts_comparison():
            return self._comparison()
        if self.accept("("):
            with self.nested():
                inner = self.formula()
            self.expect(")")
            return inner
        quoted = "'" in (token[:1], self.peek(1)[:1] if word in ("neg", "cneg") else "")
        literal = self.literal()
        condition = literal if quoted else build.condition(literal)
        self.names_builtins |= condition is not literal
        return condition

    def _starts_comparison(self) -> bool:
        token, after = self.tokens[self.index], self.index + 1
        if token[:1] in ("?", '"', "[", "{", "-") or (token.lower() == "if" and self.peek(1) not in _FOLLOWERS):
            return token.lower() != "if" or self.peek(1) != "("
        if token == "(" or self.tokens[after] == "(":
            after = self._closers.get(self.index if token == "(" else after, self.index) + 1
        return self.tokens[after] in _OPERATORS and (self.tokens[after] != "<-" or self.tokens[after + 1][:1].isdigit())

    def _comparison(self) -> Formula:
        at = self.here
        left = self.term()
        if self.peek() == "<-":  # `?X <-1`
            self.tokens[self.index] = "-"
            return Test("lessThan", (left, self.term()), at)
        if self.peek() not in COMPARISONS:
            raise self.unexpected("a comparison such as `=` or `<`")
        return Test(COMPARISONS[self.take()], (left, self.term()), at)

    def _quantified(self) -> Formula:
        universal = self.take().lower() == "forall"
        bound = [self.variable()]
        while self.accept(","):
            bound.append(self.variable())
        self.expect("(")
        with self.nested():
            body = self.formula()
            if universal:
                self.expect("implies", "write `forall ?X (CONDITION implies CONDITION)`")
            result = Forall(tuple(bound), body, self.formula()) if universal else Exists(tuple(bound), body)
        self.expect(")")
        return result
