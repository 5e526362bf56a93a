"""DMML documents. Each class is a view of an element, so whatever it does not name is carried intact."""

import re
import threading
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from lxml import etree

from courteous import templates
from courteous.compiler.errors import CourteousError, InputError, LimitError
from courteous.compiler.files import decode
from courteous.compiler.source import Place
from courteous.compiler.syntax import xml
from courteous.compiler.syntax.xml import Element, tag, text_of
from courteous.dialog.markup import COMMENTS, DATATYPES, E, errors_of, line_of

KINDS = ("assertion", "command", "request", "response")
_OWN_PARTS = ("responsetemplate", "validationscript", "description", "answerlist", "action")
_ROOT = re.compile(r"\A(?:<!--.*?-->|<[?!]|[^<])*+<(?:dmml|profile|move)(?=[\s>])", re.DOTALL)
_BETWEEN_DOCUMENTS = re.compile(r"""</dmml>(?:\s|<\?xml[^>]*+>|<!--[^>]*-->)*+<dmml(?:\s+version=["']1\.0["'])?\s*>""")
_validating = threading.Lock()


def resource(name: str) -> Element:
    path = Path(templates.__file__).parent / "dialog" / name
    root = xml.parse(path.read_bytes(), name)
    root.getroottree().docinfo.URL = path.as_uri()  # for a stylesheet's imports
    return root


def place_at_line(node: Element, line: int) -> Place:
    """It has no source text, which might hold a secret."""
    return Place(node.getroottree().docinfo.URL or "<dmml>", line)


def error_at(node: Element, message: str, hint: str = "") -> InputError:
    return InputError(message, place_at_line(node, line_of(node)), hint)


@dataclass(frozen=True)
class _View:
    element: Element

    def get(self, attribute: str) -> str:
        """Empty if it is absent."""
        return self.element.get(attribute, "").strip()

    def __str__(self) -> str:
        return etree.tostring(self.element, encoding="unicode", with_tail=False)


class Act(_View):
    """An assertion, a command, a request or a response."""

    @property
    def kind(self) -> str:
        return self.element.tag

    @property
    def type(self) -> str:
        return self.get("type").lower()

    @property
    def payloads(self) -> Iterator[tuple[str, Element]]:
        """Each element of application markup, after the id of the schema that it claims, if any."""
        for child in self.element.iterchildren("*"):
            if child.tag == "xml":
                yield from ((child.get("schema", "").strip(), payload) for payload in child.iterchildren("*"))
            elif child.tag not in _OWN_PARTS:
                yield "", child

    @property
    def summary(self) -> str:
        return " ".join(map(text_of, self.element.iterfind("description/summary")))


class Move(_View):
    @property
    def acts(self) -> list[Act]:
        return [*map(Act, self.element)]

    def without_comments(self) -> "Move":
        """A copy to read values from: a comment may split a field's text."""
        copy = deepcopy(self.element)
        etree.strip_tags(copy, *COMMENTS)
        return Move(copy)


class Profile(_View):
    @property
    def templates(self) -> list[tuple[str, Element]]:
        """Each `schema` element, after the type of its template."""
        return [(template.get("type", "").strip(), schema) for template in self.element for schema in template]


class Dmml(_View):
    @classmethod
    def of(cls, *parts: Move | Profile) -> "Dmml":
        return cls(E.dmml(*(deepcopy(part.element) for part in parts), version="1.0"))

    @property
    def parts(self) -> list[Move | Profile]:
        return [Move(part) if part.tag == "move" else Profile(part) for part in self.element]

    @property
    def moves(self) -> list[Move]:
        return [part for part in self.parts if isinstance(part, Move)]

    def __str__(self) -> str:
        document = Dmml(deepcopy(self.element))
        for _, payload in (each for move in document.moves for act in move.acts for each in act.payloads):
            if len(payload) and payload.text is None:
                payload.text = ""  # an element that holds text is not indented, and neither is anything inside it
        return xml.write_xml(document.element)


@cache
def _schema() -> etree.XMLSchema:
    return etree.XMLSchema(resource("dmml.xsd"))


def read_dmml(content: str | bytes, name: str = "<dmml>", quote: bool = False) -> Dmml:
    """A `dmml` document or several in a row, or a lone profile or move. Only with `quote` may an error quote it."""
    written = content if isinstance(content, str) else decode(content, name)
    text = _BETWEEN_DOCUMENTS.sub(lambda found: "\n" * found[0].count("\n"), written)
    if "dt:" in text and "xmlns:dt" not in text:  # published profiles use the prefix without declaring it
        text = _ROOT.sub(rf'\g<0> xmlns:dt="{DATATYPES}"', text, count=1)
    try:
        root = xml.parse(content if text == written else text, name, comments=True)
    except CourteousError as error:
        cause = "this XML is past a limit" if isinstance(error, LimitError) else "this is not well-formed XML"
        raise error if quote or not text.strip() else unquoted(error, cause) from None
    return checked(root, name)


def unquoted(error: CourteousError, message: str) -> CourteousError:
    """The error's place, with nothing of the text that caused it."""
    first = error.diagnostics[0]
    return error.of([replace(first, message=message, place=first.place and first.place._replace(text=""), notes=())])


def _drop_comments_outside_acts(root: Element) -> None:
    for profile in root.iterfind("profile"):
        etree.strip_tags(profile, *COMMENTS)
    for parent in (root, *root.iterfind("move")):
        for comment in [*parent.iterchildren(*COMMENTS)]:
            if not (comment.tail or "").strip():  # stray text is for the validator to report
                parent.remove(comment)


def checked(root: Element, name: str) -> Dmml:
    """A tree as a valid document. Acts in capitals, and `REQUEST_TYPE` and the like, get their usual spelling."""
    if root.tag in ("move", "profile"):
        root = E.dmml(root, version="1.0")
    root.getroottree().docinfo.URL = name
    if root.tag != "dmml":
        raise error_at(root, f"a DMML document is a <dmml>, in no namespace, and not a <{tag(root)}>")
    _drop_comments_outside_acts(root)
    for act in root.iterfind("move/*"):
        if act.tag.lower() in KINDS:
            act.tag = act.tag.lower()
            if (kind := act.attrib.pop(f"{act.tag.upper()}_TYPE", "")) and not act.get("type"):
                act.set("type", kind.lower())
    with _validating:
        if not _schema().validate(root):
            first = errors_of(_schema())[0]
            raise InputError(f"this is not DMML: {first.message}", place_at_line(root, first.line))
    return Dmml(root)
