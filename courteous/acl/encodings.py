"""Reading and writing messages in any encoding."""

import re
from collections.abc import Iterator

from courteous.acl.framing import FIPA, end_of_list, lexis_at, skip_between
from courteous.acl.message import ENCODINGS, Malformed, Message
from courteous.acl.parameters import Parameters
from courteous.acl.strings import Reader, write_fipa, write_kqml
from courteous.compiler.errors import CourteousError, InputError, did_you_mean

_NEXT_MESSAGE = re.compile(r"\n(?=\([A-Za-z-]+\s+:)|\Z")
_FIRST_WORD = re.compile(r"\(\s*([A-Za-z-]*)")


def read_string(reader: Reader, start: int, end: int) -> Message | Malformed:
    found = Parameters()
    try:
        return reader.message(start, end, found)
    except CourteousError as error:
        return Malformed(error, salvage(reader.text[start:end], found))


def salvage(text: str, found: Parameters | None = None) -> Message:
    act = word[1].lower() if (word := _FIRST_WORD.match(text)) else ""
    fipa = lexis_at(text + " ", 0) is FIPA or not act
    return (found or Parameters()).salvage(act, "fipa" if fipa else "kqml")


def scan_messages(text: str, name: str = "<message>") -> Iterator[Message | Malformed]:
    """Each message of a text, which may mix encodings. One that is malformed does not hide those after it."""
    text += "\n"
    reader = Reader(text, name)
    start = skip_between(text, 0)
    while start < len(text):
        if text[start] == "<":
            from courteous.acl.xml_messages import read_document

            message, end = read_document(reader, start)
        else:
            message, end = _next_string(reader, start)
        yield message
        start = skip_between(text, end)


def _next_string(reader: Reader, start: int) -> tuple[Message | Malformed, int]:
    text = reader.text
    try:
        if text[start] != "(":
            raise InputError("expected a message", (reader, start), "a message starts with `(`, or is XML")
        if end := end_of_list(text, start, lexis_at(text, start)):
            return read_string(reader, start, end), end
        error = None
    except CourteousError as found:
        error = found
    resume = _NEXT_MESSAGE.search(text, start)
    end = resume.end() if resume else len(text)
    if error:
        return Malformed(error, salvage(text[start:end])), end
    return read_string(Reader(text[:end], reader.name), start, end), end


def read_messages(text: str, name: str = "<message>") -> list[Message]:
    messages = []
    for message in scan_messages(text, name):
        if isinstance(message, Malformed):
            raise message.error
        messages.append(message)
    return messages


def read_message(text: str, name: str = "<message>") -> Message:
    messages = read_messages(text, name)
    if len(messages) != 1:
        raise InputError(f"expected one message, found {len(messages)}")
    return messages[0]


def write_message(message: Message, encoding: str = "") -> str:
    """In this encoding, or else in the message's own."""
    encoding = encoding or message.encoding
    if encoding in ("kqml", "fipa97"):
        return write_kqml(message)
    if encoding == "fipa":
        return write_fipa(message)
    if encoding not in ENCODINGS:
        hint = did_you_mean(encoding, ENCODINGS) or f"the encodings are {', '.join(ENCODINGS)}"
        raise InputError(f"messages have no encoding {encoding}", hint=hint)
    from courteous.acl.xml_messages import write_document

    return write_document(message, encoding)
