"""Messages as parenthesised strings: KQML, and FIPA's string encoding."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from courteous.acl.framing import BLANK, FIPA, KQML, Lexis, counted_length, end_of_counted, end_of_list, lexis_at
from courteous.acl.message import FIPA_ACTS, TEXT_FIELDS, AgentId, Message
from courteous.acl.parameters import AGENT_ROLES, Parameters, agents_of, for_fipa
from courteous.compiler.errors import InputError
from courteous.compiler.runtime.conversion import FORBIDDEN_CHARACTER
from courteous.compiler.source import Place, Position

_ITEMS = {
    lexis: re.compile(rf'{BLANK}(?:({lexis.word})|({lexis.string})|(\()|#(\d{{1,9}})"|(\)))', re.DOTALL)
    for lexis in (KQML, FIPA)
}
_WORD, _STRING, _LIST, _COUNTED, _CLOSE = range(1, 6)
# What every peer reads without quotes. JADE's words cannot start with a digit, and pykqml's have no ' ` or #.
_PLAIN_WORD = re.compile(r"[A-Za-z0-9?*+/<=>_@$%&!.-][A-Za-z0-9?*+/<=>_@$%&!.:~^-]*+")
_FIPA_WORD = re.compile(r"[A-Za-z_][!$-'*-\[\]-~]*+")
_PLAIN_LIST = re.compile(r'\((?:[ -!$-&(-+\--:<-\[\]-_a-{}~\n]++|(?<=[ (])"[^"\\]*+"(?=[ )]))*+(?<=\))')
_SEXPR_LANGUAGES = frozenset(["", "kif", "kqml"])


class Item(NamedTuple):
    """A word, a string or a list. `text` is a string's characters, or the others' source."""

    kind: int
    text: str
    start: int

    @property
    def is_list(self) -> bool:
        return self.kind == _LIST


class Reader:
    """Reads within one text, and locates offsets in it. Unlike rules, a message keeps its line ends and accents."""

    __slots__ = ("lexis", "name", "text")

    def __init__(self, text: str, name: str = "<message>", lexis: Lexis = KQML) -> None:
        self.text = text
        self.name = name
        self.lexis = lexis

    def place(self, offset: int, /) -> Place:
        start = self.text.rfind("\n", 0, offset) + 1
        line = self.text[start:].partition("\n")[0]
        return Place(self.name, self.text.count("\n", 0, offset) + 1, offset - start + 1, line)

    def items(self, start: int) -> Iterator[Item]:
        """The members of the list that opens at `start`."""
        text, lexis, offset = self.text, self.lexis, start + 1
        next_item = _ITEMS[lexis].match
        while found := next_item(text, offset):
            kind, offset = found.lastindex or _CLOSE, found.end()
            begin = found.start(kind)
            if kind == _WORD:
                yield Item(kind, found[kind], begin)
            elif kind == _CLOSE:
                return
            elif kind == _STRING:
                yield Item(kind, lexis.escape.sub(r"\1", found[kind][1:-1]), begin)
            elif kind == _COUNTED:
                offset = end_of_counted(text, offset, int(found[kind]))
                yield Item(_STRING, text[found.end() : offset], begin)
            elif end := end_of_list(text, begin, lexis):
                offset = end
                yield Item(kind, text[begin:end], begin)
            else:
                break
        raise InputError("this bracket is never closed", (self, start), 'look for a missing `)` or `"`')

    def pairs(self, items: Iterator[Item]) -> Iterator[tuple[str, Item]]:
        for key in items:
            if key.kind != _WORD or key.text[0] != ":":
                hint = "put content that is more than one word or list in double quotes"
                raise InputError(f"expected a parameter such as :content, found `{key.text[:40]}`", self.at(key), hint)
            value = next(items, None)
            if value is None or (value.kind == _WORD and value.text[0] == ":"):
                raise InputError(f"{key.text[:40]} has no value", self.at(key))
            if value.text in ("'", "`") and value.kind == _WORD:  # Lisp's quotation, before a list
                value = next(items, value)
            yield key.text[1:].lower(), value

    def at(self, item: Item) -> Position:
        return self, item.start

    def message(self, start: int, end: int, found: Parameters | None = None) -> Message:
        """The message between these offsets. If it is malformed, `found` holds what could be read."""
        self.lexis = lexis_at(self.text, start)
        found = found or Parameters()
        items = self.items(start)
        act = next(items, None)
        if act is None or act.kind != _WORD:
            raise InputError("a message starts with its act, as in `(ask-if ...)`", (self, start))
        strict = loose = False
        for name, value in self.pairs(items):
            if name in AGENT_ROLES:
                found.add_agents(name, self._agents(value), (self, value.start))
                strict, loose = strict or value.kind == _LIST, loose or value.kind != _LIST
            else:
                found.add_text(name, value.text, (self, value.start))
                loose = loose or (name == "content" and value.kind == _LIST)
        if bad := FORBIDDEN_CHARACTER.search(self.text, start, end):
            raise InputError(f"the character U+{ord(bad[0]):04X} is not allowed", (self, bad.start()), "send UTF-8")
        return found.message(act.text, _encoding(act.text.lower(), found, strict, loose), (self, start))

    def _agents(self, value: Item, nested: bool = False) -> tuple[AgentId, ...]:
        if value.kind != _LIST:
            return (AgentId(value.text),)
        members = list(self.items(value.start))
        head = members[0].text.lower() if members else ""
        if head == "agent-identifier":
            slots = dict(self.pairs(iter(members[1:])))
            if "name" not in slots:
                raise InputError("this agent-identifier has no :name", self.at(value))
            addresses = [*self.items(slots["addresses"].start)][1:] if slots.get("addresses", _NONE).is_list else []
            return (
                AgentId(slots["name"].text, tuple(each.text for each in addresses), slots.get("x-link", _NONE).text),
            )
        if nested:
            raise InputError("expected a name or an agent-identifier", self.at(value))
        return tuple(agent for member in members[head in ("set", "sequence") :] for agent in self._agents(member, True))


_NONE = Item(_WORD, "", 0)


def _encoding(act: str, found: Parameters, strict: bool, loose: bool) -> str:
    if act not in FIPA_ACTS:
        return "kqml"
    if act == "subscribe" and not strict:  # both languages have it
        marks = found.fields.get("protocol", ""), found.fields.get("language", "")
        if not any(mark.lower().startswith("fipa") for mark in marks):
            return "kqml"
    return "fipa97" if loose and not strict else "fipa"


def write_kqml(message: Message) -> str:
    """Content in KIF or KQML goes unquoted, where every peer can read it that way."""

    def value(text: str, inline: bool = False) -> str:
        plain = _PLAIN_WORD.fullmatch(text) or (
            inline and _PLAIN_LIST.fullmatch(text) and end_of_list(text, 0, KQML) == len(text)
        )
        return text if plain else _string(text)

    parts = [message.act]
    for role, agents in agents_of(message):
        if len(agents) == 1 and not (agents[0].addresses or agents[0].link):
            parts.append(f":{role} {value(agents[0].name)}")
        else:
            parts.append(_fipa_agents(role, agents))
    inline = message.language.lower() in _SEXPR_LANGUAGES
    for name, field in TEXT_FIELDS.items():
        if text := getattr(message, field):
            parts.append(f":{name} {value(text, inline and name == 'content')}")
    for name, text in message.extras.items():
        shadows = name in TEXT_FIELDS or name in AGENT_ROLES or name.startswith("x-")
        parts.append(f":{'X-' * shadows}{name} {value(text, inline and name == 'aspect')}")
    return f"({' '.join(parts)})"


def write_fipa(message: Message) -> str:
    """In the strict form that JADE's parser needs."""
    message = for_fipa(message)
    parts = [message.act, *(_fipa_agents(role, agents) for role, agents in agents_of(message))]
    for name, field in TEXT_FIELDS.items():
        if text := getattr(message, field):
            shown = text if name == "reply-by" else _string(text) if name == "content" else _fipa_value(text)
            parts.append(f":{name} {shown}")
    parts += [f":{'X-' * (name != 'encoding')}{name} {_fipa_value(text)}" for name, text in message.extras.items()]
    return "(" + "\n  ".join(parts) + ")"


def _fipa_agents(role: str, agents: tuple[AgentId, ...]) -> str:
    listed = " ".join(map(write_agent, agents))
    return f":{role} {listed}" if role == "sender" else f":{role} (set {listed})"


def write_agent(agent: AgentId) -> str:
    addresses = f" :addresses (sequence {' '.join(map(_fipa_value, agent.addresses))})" if agent.addresses else ""
    link = f" :X-link {_fipa_value(agent.link)}" if agent.link else ""
    return f"(agent-identifier :name {_fipa_value(agent.name)}{addresses}{link})"


def _fipa_value(text: str) -> str:
    return text if _FIPA_WORD.fullmatch(text) else _string(text)


def _string(text: str) -> str:
    """Peers disagree on what a backslash escapes, so a string that has one is counted instead of quoted."""
    return f'#{counted_length(text)}"{text}' if "\\" in text else '"' + text.replace('"', '\\"') + '"'
