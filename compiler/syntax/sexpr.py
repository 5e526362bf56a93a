"""S-expressions with positions: the common ground of KIF, GDL and FIPA-SL."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from courteous.compiler.errors import InputError
from courteous.compiler.source import Position, Source
from courteous.compiler.syntax.tokens import END, Tokens, lexicon


@dataclass(slots=True)
class Word:
    """`text` has its escapes resolved. `raw` is as written, so a word with an escape never looks like a keyword."""

    text: str
    raw: str
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class Text:
    """A quoted string."""

    text: str
    at: Position | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class Group:
    """A bracketed list. `end` is the number of its last token."""

    items: list[Expression]
    at: Position | None = field(default=None, compare=False, repr=False)
    end: int = field(default=0, compare=False, repr=False)


Expression = Word | Text | Group


@dataclass(frozen=True)
class Dialect:
    """How one language differs from the others."""

    pattern: re.Pattern[str]  # from `lexicon`
    escape: re.Pattern[str]  # its first group is the character meant
    prefixes: Mapping[str, str] = field(default_factory=dict)  # `'x` stands for `(quote x)`
    escaped_words: bool = True  # escapes and `|a b|` work outside strings too
    counted_strings: bool = False  # `#3"abc`


_STRING = r'"(?:[^"\\]|\\.)*+"'
_NOTHING = "(?!)"
# Line ends are normalized before reading, so a carriage return in a value needs a spelling of its own.
CARRIAGE_RETURN = "\\#13;"
KIF = Dialect(
    lexicon(r";[^\n]*+", rf"""[()'`,]|{_STRING}|\|[^|\n]*+\|(?![^\s()])|(?:[^\s()";\\]|\\#13;|\\.)++"""),
    re.compile(r"\\(#13;|.)", re.DOTALL),
    {"'": "quote", "`": "backquote", ",": "unquote"},
)
FIPA = Dialect(
    lexicon(_NOTHING, r'[()]|"(?:\\"|[^"])*+"|[^\s()"][^\s()]*+'),
    re.compile(r'\\(")'),
    escaped_words=False,
    counted_strings=True,
)
_PLAIN_STARTS = frozenset("?<=>0123456789")
_COUNTED = re.compile(r'#([0-9]{1,9})"')


class ExpressionParser(Tokens):
    def __init__(self, source: Source, dialect: Dialect = KIF) -> None:
        self.dialect = dialect
        super().__init__(source, dialect.pattern)

    def scan(self) -> list[str]:
        text = self.source.text
        if not (self.dialect.counted_strings and _COUNTED.search(text)):
            return super().scan()
        tokens, starts, end = [], [], 0
        while (match := self.pattern.match(text, end)) and match[1]:  # no pattern can count characters
            start, end = match.span(1)
            if counted := _COUNTED.match(text, start):
                end = counted.end() + int(counted[1])
                if end > len(text):
                    raise InputError(f"this string has fewer than {counted[1]} characters", (self.source, start))
            tokens.append(text[start:end])
            starts.append(start)
        self.offsets = [*starts, end]
        return tokens

    def expressions(self) -> Iterator[Expression]:
        while self.tokens[self.index]:
            yield self.expression()

    def only_expression(self) -> Expression:
        expression = self.expression()
        if self.peek():
            raise self.unexpected("the end")
        return expression

    def expression(self) -> Expression:
        token, at = self.tokens[self.index], (self, self.index)
        if token == "(":
            return self._group(at)
        if token == ")":
            raise InputError("this bracket closes nothing", at, "remove it, or look for a missing `(` before it")
        if token == END:
            raise self.unexpected("an expression")
        self.index += 1
        if token in self.dialect.prefixes:
            name = self.dialect.prefixes[token]
            with self.nested():
                return Group([Word(name, name, at), self.expression()], at, self.index - 1)
        if token[0] == '"':
            if len(token) == 1:
                raise InputError("this string is never closed", at, 'end it with "')
            return Text(self._unescape(token[1:-1]), at)
        if token[0] == "#" and self.dialect.counted_strings and (counted := _COUNTED.match(token)):
            return Text(token[counted.end() :], at)
        if not self.dialect.escaped_words:
            return Word(token, token, at)
        if token[0] == "|" == token[-1] and len(token) > 1:
            return Word(token[1:-1], token, at)
        return Word(self._unescape(token) if "\\" in token else token, token, at)

    def _group(self, at: Position) -> Group:
        self.descend()
        self.index += 1
        tokens = self.tokens
        items: list[Expression] = []
        while (token := tokens[self.index]) != ")":
            if token == "(":
                items.append(self._group((self, self.index)))
            elif token.isidentifier() or (token[:1] in _PLAIN_STARTS and "\\" not in token):  # most words
                items.append(Word(token, token, (self, self.index)))
                self.index += 1
            elif token:
                items.append(self.expression())
            else:
                raise InputError("this bracket is never closed", at, "add the missing `)`")
        self.index += 1
        self.depth -= 1
        return Group(items, at, self.index - 1)

    def _unescape(self, text: str) -> str:
        return self.dialect.escape.sub(lambda match: match[1] if len(match[1]) == 1 else "\r", text)

    def written(self, expression: Expression) -> str:
        """The source text of an expression that this parser read."""
        assert expression.at
        first = expression.at[1]
        last = expression.end if isinstance(expression, Group) else first
        return self.source.text[self.offsets[first] : self.offsets[last] + len(self.tokens[last])]


def keyword(expression: Expression) -> str:
    """A word as an operator, whose case does not matter; "" for anything else."""
    return expression.raw.lower() if type(expression) is Word else ""


def operator(expression: Expression) -> str:
    """The keyword that a group starts with, or ""."""
    if type(expression) is Group and expression.items and type(first := expression.items[0]) is Word:
        return first.raw.lower()
    return ""
