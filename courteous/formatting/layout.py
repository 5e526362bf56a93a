"""Where one statement's lines break."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from courteous.formatting.words import Comment, Word

WIDTH = 120
INDENT = 4
# Loosest first. A line breaks after `<-` and a comma, and before the others.
_SEPARATORS = (
    ("<-",),
    ("given", "mutex_given"),
    ("for", "implies"),
    ("else",),
    ("then",),
    ("or",),
    ("and",),
    (",", ">"),
    ("+", "-"),
    ("*", "/"),
)
_FILLED = (",", ">", "+", "-", "*", "/")  # as many as fit go on a line


def lay_out(words: list[Word]) -> str:
    """The statement's text. The comments before its first word are left to the caller."""
    words[0].comments = []
    if sum([len(word.text) + word.spaced for word in words]) <= WIDTH and not any(word.comments for word in words):
        return "".join([" " + word.text if word.spaced else word.text for word in words])
    _lift_comments(words)
    layout = _Layout(words)
    layout.place(0, len(words), 0, INDENT)
    return "".join(layout.pieces())


def _lift_comments(words: list[Word]) -> None:
    """`and` and `or` start a line, so a comment that follows one goes before it."""
    for word, following in pairwise(words):
        if word.role in ("and", "or") and not all(comment.is_inline for comment in following.comments):
            first, *others = following.comments
            if not all(comment.is_inline for comment in word.comments):
                first = first._replace(breaks=1)
            word.comments, following.comments = [*word.comments, first, *others], []


def trailing(comment: Comment) -> str:
    return (" " if comment.text.startswith("/*") else "  ") + comment.text


class _Layout:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.indents: dict[int, int] = {}  # of the words that start a line
        self.forced = [not all(comment.is_inline for comment in word.comments) for word in words]
        self.forced_before = [0, *accumulate(self.forced)]
        widths = [
            len(word.text) + word.spaced + (0 if forced else sum(len(each.text) + 1 for each in word.comments))
            for word, forced in zip(words, self.forced, strict=True)
        ]
        self.columns = [0, *accumulate(widths)]
        self.closers: dict[int, int] = {}
        unclosed = []
        for index, word in enumerate(words):
            if word.text in ("(", "[", "{"):
                unclosed.append(index)
            elif word.text in (")", "]", "}"):
                self.closers[unclosed.pop()] = index

    def _fits(self, start: int, end: int, indent: int) -> bool:
        width = self.columns[end] - self.columns[start + 1] + len(self.words[start].text)
        return indent + width <= WIDTH and self.forced_before[end] == self.forced_before[start + 1]

    def _outermost(self, start: int, end: int) -> Iterator[int]:
        while start < end:
            yield start
            start = self.closers.get(start, start) + 1

    def place(self, start: int, end: int, indent: int, hanging: int) -> None:
        """Lay out words that begin a line. If they take several, the others are at `hanging`."""
        self.indents[start] = indent
        if self._fits(start, end, indent):
            return
        outermost = list(self._outermost(start, end))
        for roles in _SEPARATORS:
            cuts = [n + (self.words[n].role in ("<-", ",")) for n in outermost if self.words[n].role in roles]
            if cuts := [cut for cut in cuts if start < cut < end and self.words[cut].text != "."]:
                self._split([start, *cuts, end], indent, hanging, roles[0])
                return
        brackets = [n for n in outermost if self.closers.get(n, n) > n + 1]
        if brackets:
            opener = max(brackets, key=self._need_to_open)
            self.place(opener + 1, self.closers[opener], indent + INDENT, indent + INDENT)
            self.indents[self.closers[opener]] = indent

    def _need_to_open(self, opener: int) -> tuple[int, int]:
        closer = self.closers[opener]
        return self.forced_before[closer + 1] - self.forced_before[opener + 1], self.columns[closer] - self.columns[
            opener
        ]

    def _split(self, cuts: list[int], indent: int, hanging: int, role: str) -> None:
        line = cuts[0]
        for start, end in pairwise(cuts):
            if start > line and role in _FILLED and self._fits(line, end, self.indents[line]):
                continue
            own = indent if start == cuts[0] else hanging
            is_body = role == "<-" and start > cuts[0]
            self.place(start, end, own, own if is_body else hanging + INDENT)
            line = start

    def pieces(self) -> Iterator[str]:
        indent = 0
        for index, word in enumerate(self.words):
            indent = self.indents.get(index, indent)
            margin = "\n" + " " * (indent if index in self.indents else indent + INDENT)
            for comment in word.comments:
                yield margin + comment.text if comment.breaks else trailing(comment)
            starts_line = index and (index in self.indents or self.forced[index])
            yield (margin if starts_line else " " * word.spaced) + word.text
