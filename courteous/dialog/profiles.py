"""The schemas that profiles define, and the checking of payloads against them."""

import math
import threading
from collections.abc import Iterable, Iterator
from copy import deepcopy

from lxml import etree

from courteous.compiler.errors import InputError
from courteous.compiler.syntax.xml import Element, tag
from courteous.dialog.dmml import KINDS, Act, Profile, error_at, place_at_line
from courteous.dialog.element_types import translate
from courteous.dialog.forms import as_text, mixed_number
from courteous.dialog.markup import COMMENTS, DATATYPES, HINTS, XS, errors_of

MAX_PEER_ELEMENTS = 2000  # in the schemas that a conversation is sent, which it keeps
# The validator's other messages quote the value, which may be a secret.
_STRUCTURAL = ("SCHEMAV_ELEMENT_CONTENT", "SCHEMAV_CVC_ELT_", "SCHEMAV_CVC_COMPLEX_TYPE_", "SCHEMAV_CVC_TYPE_")


class Schema:
    """`xsd` is its definition as XML Schema, however it was written."""

    def __init__(self, node: Element) -> None:
        self.node = node
        self.id = node.get("id", "").strip()
        self.xsd = node[0] if len(node) == 1 and node[0].tag == f"{{{XS}}}schema" else translate(node)
        for outside in self.xsd.iter(*(f"{{{XS}}}{name}" for name in ("import", "include", "redefine", "override"))):
            raise error_at(outside, f"a profile's schema cannot {tag(outside)} another", "write it in place")
        self._validator = self.compile(self.xsd)
        self._lock = threading.Lock()  # a validator has one log of errors
        self._amounts = [each.get("name") for each in node if each.get(f"{{{DATATYPES}}}type") == "amount"]
        self._open = {
            each.get("name"): {part.get("ref") for part in each.iter(f"{{{XS}}}element")}
            for each in self.xsd
            if each.get(f"{{{HINTS}}}open")
        }

    def compile(self, xsd: Element) -> etree.XMLSchema:
        try:
            return etree.XMLSchema(xsd)
        except etree.XMLSchemaParseError as error:
            first = errors_of(error)[0]
            message = first.message.replace(f"{{{XS}}}", "xs:")
            raise InputError(
                f"the schema {self.id} is wrong: {message}", place_at_line(self.node, first.line)
            ) from None

    def faults(self, payload: Element) -> list[str]:
        """What is wrong with it. No value is quoted."""
        bare = deepcopy(payload)
        etree.strip_tags(bare, *COMMENTS)
        etree.strip_attributes(bare, "origin")
        for node in bare.iter(*self._amounts) if self._amounts else ():
            if (amount := mixed_number(node.text or "")) is not None:
                node.text = as_text(amount)
        for node in [*bare.iter(*self._open)] if self._open else ():
            node[:] = [child for child in node if child.tag in self._open[node.tag]]
        with self._lock:
            self._validator.validate(bare)
            errors = errors_of(self._validator)
        found = (
            error.message
            if error.type_name.startswith(_STRUCTURAL)
            else f"{error.message.partition(': ')[0]}: Its value is not valid."
            for error in errors
        )
        return list(dict.fromkeys(found))


class Schemas:
    """The schemas of the profiles so far, and the kinds of act that may carry each. A later definition replaces one."""

    def __init__(self, profiles: Iterable[Profile] = (), limit: float = math.inf) -> None:
        self._limit = limit  # on the number of elements in all
        self.by_id: dict[str, Schema] = {}
        self.kinds: dict[str, set[str]] = {}
        for profile in profiles:
            self.add(profile)

    def add(self, profile: Profile) -> None:
        """All of it, or if it is wrong none."""
        templates = profile.templates
        defined = {node.get("id", "").strip(): node for _, node in templates if len(node)}
        nodes = {name: schema.node for name, schema in self.by_id.items()} | defined
        if sum(1 for node in nodes.values() for _ in node.iter()) > self._limit:
            raise error_at(profile.element, f"a conversation's schemas may have at most {self._limit} elements")
        known = self.by_id | {name: Schema(node) for name, node in defined.items()}
        kinds = {name: set() if name in defined else set(self.kinds[name]) for name in known}
        for kind, node in templates:
            name = node.get("id", "").strip()
            if name not in known or (len(node) and defined[name] is not node):
                raise error_at(node, f"the schema {name} is {'defined twice' if len(node) else 'never defined'}")
            kinds[name].update(KINDS if kind == "document" else [kind])
        self.by_id, self.kinds = known, kinds

    def faults(self, act: Act) -> Iterator[str]:
        """What is wrong with those of an act's payloads that name one of these schemas."""
        for name, payload in act.payloads:
            if name in self.by_id and act.kind not in self.kinds[name]:
                yield f"No {act.kind} template has the schema {name}."
            elif name in self.by_id:
                yield from self.by_id[name].faults(payload)
