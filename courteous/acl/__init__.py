"""Agent messages: FIPA ACL and KQML, their encodings, and the languages of their content."""

from courteous.acl.encodings import read_message, read_messages, write_message
from courteous.acl.message import AgentId, Message

__all__ = ["AgentId", "Message", "read_message", "read_messages", "write_message"]
