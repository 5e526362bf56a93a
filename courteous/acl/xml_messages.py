"""Messages in XML: ACML, and FIPA's own encoding, which is a different vocabulary."""

import re
from contextlib import suppress

from lxml import etree

from courteous.acl.message import ACML_ACTS, TEXT_FIELDS, AgentId, Malformed, Message
from courteous.acl.parameters import AGENT_ROLES, Parameters, agents_of, for_fipa
from courteous.acl.strings import Reader
from courteous.compiler.errors import CourteousError, InputError
from courteous.compiler.syntax.xml import Document, Element, tag, text_of, write_xml

_ROOT = re.compile(r"(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\])?\s*+>|\s++)*+<([\w:.-]+)([^>]*+)>", re.DOTALL)
_LINKED = ("content", "language", "ontology", "protocol", "in-reply-to")
_ACML_PARAMETERS = (*AGENT_ROLES, *TEXT_FIELDS, "envelope", "parameter")
_FIPA_PARAMETERS = (*AGENT_ROLES, *TEXT_FIELDS, "encoding", "content-language-encoding", "user-defined")


def read_document(reader: Reader, start: int) -> tuple[Message | Malformed, int]:
    """The XML message that starts at this offset, and where it ends."""
    text = reader.text
    root = _ROOT.match(text, start)
    end = len(text)
    if root and root[2].endswith("/"):
        end = root.end()
    elif root and (closing := re.compile(rf"</{re.escape(root[1])}\s*>").search(text, start)):
        end = closing.end()
    encoding = "fipa-xml" if root and root[1].endswith("fipa-message") else "acml"
    found = Parameters()
    try:
        return _read(Document(text[start:end], reader.name), found), end
    except CourteousError:
        found = Parameters()
    try:  # again, now with the lines above it, which only an error's position needs
        return _read(Document("\n" * text.count("\n", 0, start) + text[start:end], reader.name), found), end
    except CourteousError as error:
        return Malformed(error, found.salvage("", encoding)), end


def _read(document: Document, found: Parameters) -> Message:
    if tag(document.root) == "message":
        return _read_acml(document, found)
    if tag(document.root) == "fipa-message":
        return _read_fipa(document, found)
    raise document.unexpected(document.root, ["message", "fipa-message"])


def _text(element: Element) -> str:
    """Content in XML may be escaped or not."""
    if not len(element):
        return text_of(element)
    return "".join([element.text or "", *(etree.tostring(child, encoding="unicode") for child in element)]).strip()


def _read_acml(document: Document, found: Parameters) -> Message:
    acts = []
    for child in document.children(document.root):
        if tag(child) == "messagetype":
            acts += [*map(tag, child), *text_of(child).split()]
        elif tag(child) != "messageparameter":
            raise document.unexpected(child, ["messagetype", "messageparameter"])
        else:
            for element in document.children(child):
                _read_acml_parameter(document, element, found)
    if len(acts) != 1:
        raise document.error(document.root, "a message has one act", "name it in <messagetype>")
    return found.message(acts[0], "acml", document.at(document.root))


def _read_acml_parameter(document: Document, element: Element, found: Parameters) -> None:
    name, at, link = tag(element), document.at(element), element.get("link", "")
    if name not in _ACML_PARAMETERS:
        raise document.unexpected(element, _ACML_PARAMETERS)
    if name in AGENT_ROLES:
        named = next((child for child in element if tag(child) == "agentname"), element)
        addresses = tuple(text_of(child) for child in element if tag(child) == "address")
        found.add_agents(name, (AgentId((named.text or "").strip(), addresses, link),), at)
    elif name == "parameter":
        found.add_extra(document.attributes(element, "name")["name"].lower(), _text(element), at)
    else:
        found.add_text(name, _text(element), at)
        if link:
            found.add_extra(f"{name}-link", link, at)


def _read_fipa(document: Document, found: Parameters) -> Message:
    root = document.root
    attributes = document.attributes(root, "act", optional=["conversation-id"])
    for element in document.children(root):
        name, at = tag(element), document.at(element)
        if name not in _FIPA_PARAMETERS:
            raise document.unexpected(element, _FIPA_PARAMETERS)
        if name in AGENT_ROLES:
            found.add_agents(name, tuple(read_agent(document, child) for child in document.children(element)), at)
        elif name == "user-defined":
            found.add_extra(element.get("href", "").lower().removeprefix("x-"), _text(element), at)
        else:
            found.add_text(name.removeprefix("content-language-"), element.get("time") or _text(element), at)
            if link := element.get("href"):
                found.add_extra(f"{name}-link", link, at)
    if "conversation-id" in attributes:
        found.fields.setdefault("conversation_id", attributes["conversation-id"])
    return found.message(attributes["act"], "fipa-xml", document.at(root))


def read_agent(document: Document, element: Element) -> AgentId:
    """A message gives an agent's name and addresses as attributes, and an envelope gives them as text."""
    if tag(element) != "agent-identifier":
        raise document.unexpected(element, ["agent-identifier"])
    name = element.find("{*}name")
    if name is None:
        raise document.error(element, "this agent-identifier has no <name>")
    addresses = tuple(url.get("href") or text_of(url) for url in element.iterfind("{*}addresses/{*}url"))
    link = element.findtext("{*}user-defined[@href='link']") or ""
    return AgentId(name.get("id") or name.get("refid") or text_of(name), addresses, link)


def write_document(message: Message, encoding: str) -> str:
    with suppress(ValueError):
        return write_xml(_acml(message) if encoding == "acml" else _fipa(message)).rstrip()
    raise InputError("this message has a control character, which XML cannot hold")


def _add(parent: Element, name: str, text: str = "", /, **attributes: str) -> Element:
    element = etree.SubElement(parent, name, attributes)
    if text:
        element.text = etree.CDATA(text) if "<" in text and "]]>" not in text and "\r" not in text else text
    return element


def _acml(message: Message) -> Element:
    message = for_fipa(message, ACML_ACTS)
    extras = dict(message.extras)
    root = etree.Element("message")
    _add(_add(root, "messagetype"), message.act)
    for role, agents in agents_of(message):
        for agent in agents:
            element = _add(_add(root, "messageparameter"), role, link=agent.link)
            _add(element, "agentname", agent.name)
            for address in agent.addresses:
                _add(element, "address", address)
    for name, field in TEXT_FIELDS.items():
        link = {"link": extras.pop(f"{name}-link", "")} if name in _LINKED else {}
        if (text := getattr(message, field)) or link.get("link"):
            _add(_add(root, "messageparameter"), name, text, **link)
    for name, text in extras.items():
        if name == "envelope":
            _add(_add(root, "messageparameter"), name, text)
        else:
            _add(_add(root, "messageparameter"), "parameter", text, name=name)
    return root


def _fipa(message: Message) -> Element:
    message = for_fipa(message)
    extras = dict(message.extras)
    root = etree.Element("fipa-message", act=message.act)
    for role, agents in agents_of(message):
        group = _add(root, role)
        for agent in agents:
            element = _add(group, "agent-identifier")
            _add(element, "name", id=agent.name)
            if agent.addresses:
                addresses = _add(element, "addresses")
                for address in agent.addresses:
                    _add(addresses, "url", href=address)
            if agent.link:
                _add(element, "user-defined", agent.link, href="link")
    for name, field in TEXT_FIELDS.items():
        text, link = getattr(message, field), extras.pop(f"{name}-link", "")
        if text or link:
            attributes = {"href": link} if link else {}
            if name == "reply-by":
                text, attributes["time"] = "", text
            _add(root, name, text, **attributes)
    for name, text in extras.items():
        if name == "encoding":
            _add(root, name, text)
        else:
            _add(root, "user-defined", text, href=name)
    return root
