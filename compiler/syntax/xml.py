"""The one XML parser. It reads no file or URL that a document names, and never guesses at what is malformed."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import cast

from lxml import etree

from courteous.compiler.errors import CourteousError, InputError, LimitError, did_you_mean
from courteous.compiler.files import decode
from courteous.compiler.limits import MAX_TAGS
from courteous.compiler.runtime.conversion import clean_text
from courteous.compiler.source import Place, Position, Source
from courteous.compiler.syntax.tokens import check_characters

Element = etree._Element

# The 1999 drafts declare a version that no parser now accepts, and a pasted document often starts with a blank line.
_DECLARATION = re.compile(rb"\A(?:\xef\xbb\xbf)?(\s*+)(<\?xml\s[^>]*+>)")
_MARKUP = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<([^!/])", re.DOTALL)
_HINTS = {
    "ERR_INVALID_ENCODING": "save the file in the encoding that its first line declares, or as UTF-8 if there is none",
    "ERR_NAME_REQUIRED": "in text, write `&` as &amp; and `<` as &lt;",
    "ERR_LT_IN_ATTRIBUTE": "write `<` as &lt;",
    **dict.fromkeys(["ERR_UNDECLARED_ENTITY", "WAR_UNDECLARED_ENTITY"], "external DTDs and entities are never read"),
}


class _Locator:
    """Locates elements by their number in document order. lxml knows no columns, so start tags are counted."""

    def __init__(self, content: str | bytes, name: str, encoding: str = "utf-8", elements: int = 0) -> None:
        self.content, self.name, self.encoding, self.elements = content, name, encoding, elements

    @cached_property
    def source(self) -> Source:
        if isinstance(self.content, str):
            return Source(self.content, self.name)
        with suppress(LookupError, UnicodeError):
            return Source(self.content.decode(self.encoding), self.name)
        return Source(decode(self.content, self.name), self.name)

    @cached_property
    def offsets(self) -> list[int]:
        return [match.start() for match in _MARKUP.finditer(self.source.text) if match[1]]

    def place(self, index: int, /) -> Place:
        if len(self.offsets) != self.elements:  # some came from entities
            return Place(self.name)
        return self.source.place(self.offsets[index])


class Document:
    """A parsed document, without its comments. Bytes are read in their declared encoding."""

    def __init__(self, content: str | bytes, name: str = "<text>") -> None:
        self.root = parse(content, name)
        self._numbers = dict(zip(self.root.iter(), count()))
        encoding = self.root.getroottree().docinfo.encoding
        self._locator = _Locator(content, name, encoding or "utf-8", len(self._numbers))

    def at(self, element: Element) -> Position:
        return self._locator, self._numbers[element]

    def error(self, element: Element, message: str, hint: str = "") -> InputError:
        return InputError(message, self.at(element), hint)

    def unexpected(self, element: Element, wanted: Collection[str]) -> InputError:
        listed = ", ".join(f"<{name}>" for name in wanted)
        hint = did_you_mean(tag(element), wanted) or f"expected {'one of ' * (len(wanted) > 1)}{listed}"
        return self.error(element, f"<{tag(element)}> cannot stand here", hint)

    def children(self, element: Element) -> list[Element]:
        """The elements inside one that may hold no text."""
        children: list[Element] = element[:]  # type: ignore[index, assignment]  # far faster than list()
        for text in (element.text, *(child.tail for child in children)) if self._has_text else ():
            if text and not text.isspace():
                raise self.error(element, f"<{tag(element)}> cannot hold the text `{text.split()[0][:40]}`")
        return children

    @cached_property
    def _has_text(self) -> bool:
        """Asked once of the whole document, in C, so that `children` need not ask of each element."""
        return bool(etree.tostring(self.root, method="text", encoding="unicode").strip())

    def attributes(self, element: Element, *required: str, optional: Collection[str] = ()) -> dict[str, str]:
        """An element's attributes. One that is misspelt is an error; those in a namespace are left out."""
        found = {}
        for name, text in cast("list[tuple[str, str]]", element.items()):
            if name in required or name in optional:
                found[name] = clean_text(text)
            elif name[0] != "{":
                hint = did_you_mean(name, [*required, *optional])
                raise self.error(element, f"<{tag(element)}> has no attribute {name}", hint)
        for name in required:
            if name not in found:
                raise self.error(element, f"<{tag(element)}> needs the attribute {name}")
        return found


def tag(element: Element) -> str:
    """Its name, without any namespace."""
    return element.tag.rpartition("}")[2]


def text_of(element: Element) -> str:
    """All the text inside an element, without the white space around it."""
    return clean_text("".join(map(str, element.itertext()))).strip()


def write_xml(root: Element) -> str:
    """An indented document. Elements that hold text keep it exactly."""
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(root, encoding="unicode", pretty_print=True)


def parse(content: str | bytes, name: str, comments: bool = False) -> Element:
    """With `comments`, those and processing instructions are kept."""
    if isinstance(content, str):
        check_characters(Source(content, name))
    data = content.encode() if isinstance(content, str) else content
    if len(data) > MAX_TAGS and data.count(b"<") > MAX_TAGS:
        raise LimitError(f"this has more than the limit of {MAX_TAGS:,} tags", Place(name))
    parser = etree.XMLParser(
        encoding="utf-8" if isinstance(content, str) else None,
        resolve_entities="internal",  # type: ignore[arg-type]
        no_network=True,
        load_dtd=False,
        remove_comments=not comments,
        remove_pis=not comments,
    )
    try:
        return etree.fromstring(_DECLARATION.sub(lambda m: m[2].replace(b"pre-1.0", b"1.0") + m[1], data, 1), parser)
    except etree.XMLSyntaxError:
        raise _malformed(parser, _Locator(content, name).source) from None


def _malformed(parser: etree.XMLParser, source: Source) -> CourteousError:
    first = next(iter(parser.error_log.filter_from_errors() or parser.error_log), None)
    if first is None:
        return InputError("this document is empty", Place(source.name))
    line = source.place(source.line_starts[min(max(first.line, 1), len(source.line_starts)) - 1])
    place = line._replace(column=min(max(first.column, 1), len(line.text) + 1))
    message = re.sub(r",? (?:use|see|try) (?:XML_PARSE_HUGE|xmlCtxt).*", "", " ".join(first.message.split()))
    if first.type_name == "ERR_RESOURCE_LIMIT":
        return LimitError(f"this XML is past a limit: {message}", place)
    return InputError(f"this is not well-formed XML: {message}", place, _HINTS.get(first.type_name, ""))
