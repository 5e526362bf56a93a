"""A `.clp` file as its tokens and comments, with what the parser took each token for."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from courteous.compiler.source import Source
from courteous.compiler.syntax.clp_conditions import is_word
from courteous.compiler.syntax.clp_reader import KEYWORDS, StatementParser
from courteous.compiler.syntax.tree import Literal, Mutex, Priority, Statement, Term

_COMMENT = re.compile(r"%[^\n]*|//[^\n]*|/\*.*?\*/", re.DOTALL)
_PREFIXES = KEYWORDS | {"naf", "fneg", "neg", "cneg", "not", "if", "function", "relation", "object"}


class Comment(NamedTuple):
    text: str
    breaks: int  # line ends before it

    @property
    def is_inline(self) -> bool:
        return not self.breaks and self.text.startswith("/*") and "\n" not in self.text


@dataclass(slots=True)
class Word:
    text: str
    comments: list[Comment] = field(default_factory=list)  # before it
    breaks: int = 0  # line ends just before it
    spaced: bool = True
    role: str = ""  # its text, if it is a keyword or a mark at which a line may break


class Marker(StatementParser):
    """Only the parser knows whether `or` is a keyword, `-` a sign, or `<` the start of a label."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.written = list(self.tokens)
        self.keywords: set[int] = set()
        self.signs: set[int] = set()
        self.label_ends: set[int] = set()
        self.spans: list[tuple[int, int, Statement]] = []

    def accept(self, token: str) -> bool:
        return self._noting(super().accept(token))

    def accept_prefix(self, *keywords: str) -> bool:
        return self._noting(super().accept_prefix(*keywords))

    def _noting(self, accepted: bool) -> bool:
        if accepted and is_word(self.peek(-1)):
            self.keywords.add(self.index - 1)
        return accepted

    def literal(self) -> Literal:
        if self.index and self.peek(-1) == ">":
            self.label_ends.add(self.index - 1)
        literal = super().literal()
        if self.peek().lower() == "and":
            self.keywords.add(self.index)
        return literal

    def _signed(self) -> Term:
        if self.peek() == "-":
            self.signs.add(self.index)
        return super()._signed()

    def statement(self) -> Statement:
        start = self.index
        statement = super().statement()
        if isinstance(statement, Mutex):
            self.keywords.add(start)
        self.spans.append((start, self.index, statement))
        return statement

    def words(self, start: int, end: int, statement: Statement) -> list[Word]:
        words: list[Word] = []
        for index in range(start, end):
            text, keyword = self.tokens[index], index in self.keywords
            is_type = self.tokens[index - 1] == ":"
            word = Word(
                text.lower() if keyword or is_type else text,
                *self.gap(index),
                index > start and self._is_spaced(index, start),
            )
            operator = text in ("+", "-", "*", "/") and index not in self.signs
            if keyword or operator or text in ("<-", ",") or (text == ">" and isinstance(statement, Priority)):
                word.role = word.text
            if text != self.written[index]:  # `?X <-1`
                words.append(Word("<", word.comments))
                word.comments = []
            words.append(word)
        return words

    def _is_spaced(self, index: int, start: int) -> bool:
        before, text = self.tokens[index - 1], self.tokens[index]
        if text in (",", ")", "]", "}", ".", ":") or before in ("(", "[", "{") or index - 1 in self.signs:
            return False
        if (before == "<" and index - 1 == start) or index in self.label_ends:
            return text == "-"  # `<-` is another token
        is_name = index - 1 not in self.keywords and (before[0].isalnum() or before[0] in "_'")
        if text == "-" and is_name and before.lower() in _PREFIXES:  # with a space it could become a keyword
            return self.offsets[index] > self.offsets[index - 1] + len(before)
        return not (text == "(" and is_name)

    def gap(self, index: int) -> tuple[list[Comment], int]:
        """The comments before a token, or before the end; and how many line ends follow them."""
        start = self.offsets[index - 1] + len(self.written[index - 1]) if index else 0
        gap = self.source.text[start : self.offsets[index] if self.written[index] else None]
        comments, passed = [], 0
        for found in _COMMENT.finditer(gap) if len(gap) > 1 or gap == "%" else ():
            comments.append(Comment(found[0].rstrip(), gap.count("\n", passed, found.start())))
            passed = found.end()
        return comments, gap.count("\n", passed)
