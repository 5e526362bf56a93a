"""FIPA's HTTP transport: a MIME body that holds an XML envelope and then the message."""

import email
import secrets
from datetime import UTC, datetime
from email.message import Message as Mime

from lxml import etree

from courteous.acl.encodings import scan_messages, write_message
from courteous.acl.message import IN_XML, AgentId, Malformed, Message
from courteous.acl.parameters import write_time
from courteous.acl.xml_messages import read_agent
from courteous.compiler.errors import InputError
from courteous.compiler.files import decode
from courteous.compiler.syntax.xml import Document, Element


def open_envelope(content_type: str, body: bytes) -> tuple[Message | Malformed, AgentId | None]:
    """The message, and who the envelope says it is from."""
    mime = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode(errors="replace") + body)
    parts = mime.get_payload() if mime.is_multipart() else []
    payloads = [part.get_payload(decode=True) for part in parts if isinstance(part, Mime)]
    if len(payloads) != 2 or not isinstance(payloads[0], bytes) or not isinstance(payloads[1], bytes):
        raise InputError("expected multipart/mixed with two parts: an envelope and a message")
    envelope = Document(payloads[0].strip(), "<envelope>")
    senders = [read_agent(envelope, each) for each in envelope.root.iterfind("{*}params/{*}from/{*}agent-identifier")]
    messages = list(scan_messages(decode(payloads[1], "<message>")))
    if len(messages) != 1:
        raise InputError(f"expected one message, found {len(messages)}")
    return messages[0], senders[-1] if senders else None


def seal_envelope(message: Message, receiver: AgentId) -> tuple[str, bytes]:
    """The content type and the body. They are laid out by hand, as JADE reads only this layout."""
    in_xml = message.encoding in IN_XML
    payload = write_message(message, message.encoding if in_xml else "fipa").encode()
    root = etree.Element("envelope")
    parameters = etree.SubElement(root, "params", index="1")
    _add_agent(parameters, "to", receiver)
    _add_agent(parameters, "from", message.sender or AgentId(""))
    for name, text in {
        "acl-representation": f"fipa.acl.rep.{'xml' if in_xml else 'string'}.std",
        "payload-length": str(len(payload)),
        "payload-encoding": "UTF-8",
        "date": write_time(datetime.now(UTC)).removesuffix("Z").replace("T", "Z"),
    }.items():
        etree.SubElement(parameters, name).text = text
    _add_agent(parameters, "intended-receiver", receiver)
    boundary = secrets.token_hex(16)
    lines = [
        b"This is a FIPA message in two parts.",
        f"--{boundary}\r\nContent-Type: application/xml\r\n".encode(),
        b'<?xml version="1.0"?>\r\n' + etree.tostring(root),
        f"--{boundary}\r\nContent-Type: application/text\r\n".encode(),
        payload,
        f"--{boundary}--\r\n\r\n".encode(),
    ]
    return f'multipart/mixed ; boundary="{boundary}"', b"\r\n".join(lines)


def _add_agent(parent: Element, role: str, agent: AgentId) -> None:
    element = etree.SubElement(etree.SubElement(parent, role), "agent-identifier")
    etree.SubElement(element, "name").text = agent.name
    addresses = etree.SubElement(element, "addresses")
    for address in agent.addresses:
        etree.SubElement(addresses, "url").text = address
