"""Parenthesised messages that arrive in pieces."""

import codecs
from collections.abc import Iterator

from courteous.acl.encodings import read_string, salvage
from courteous.acl.framing import end_of_list, lexis_at, skip_between
from courteous.acl.message import Malformed, Message
from courteous.acl.strings import Reader
from courteous.compiler.errors import CourteousError, InputError, LimitError


class Stream:
    """It is over at its end, or once it cannot be told where the next message starts.

    That it never looks for one also keeps a web page from posting messages to the port behind an HTTP header.
    """

    def __init__(self, longest: int) -> None:
        self.is_over = False
        self._longest = longest
        self._decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        self._text = ""

    @property
    def waiting(self) -> int:
        """The length of the message that is not complete yet."""
        return len(self._text)

    def feed(self, data: bytes) -> Iterator[Message | Malformed]:
        """The messages that this data completes. No data is the end."""
        self.is_over = not data
        text = self._text + self._decode(data, self.is_over) + "\n" * self.is_over
        start = skip_between(text, 0)
        try:
            while start < len(text) and (end := self._end(text, start)):
                yield read_string(Reader(text[start:end]), 0, end - start)
                start = skip_between(text, end)
        except CourteousError as error:
            self.is_over = True
            yield Malformed(error, salvage(text[start : start + 1000]))
        self._text = text[start:]

    def _end(self, text: str, start: int) -> int | None:
        if text[start] not in "(;":
            raise InputError("expected a message, which starts with `(`")
        end = end_of_list(text, start, lexis_at(text, start)) if text[start] == "(" else None
        if (end or len(text)) - start > self._longest:
            raise LimitError(f"this message is longer than the limit of {self._longest:,} characters")
        if self.is_over and not end:
            raise InputError("the last message is never closed", hint='look for a missing `)` or `"`')
        return end
