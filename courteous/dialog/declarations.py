"""Reads an application's forms from its schemas, and checks single answers against those."""

import threading
from copy import deepcopy
from dataclasses import replace

from lxml import etree

from courteous.compiler.errors import InputError, did_you_mean
from courteous.compiler.runtime.values import Value
from courteous.compiler.syntax.xml import Element, tag, text_of
from courteous.dialog.dmml import place_at_line
from courteous.dialog.forms import Field, Form, as_text
from courteous.dialog.markup import HINTS, XS, line_of
from courteous.dialog.profiles import Schema

_NAMESPACES = {"xs": XS}
_ORDERS = {"minInclusive": ">=", "minExclusive": ">", "maxInclusive": "<=", "maxExclusive": "<"}
_INTEGERS = {
    **dict.fromkeys(["integer", "long", "int", "short", "byte"], ()),
    **dict.fromkeys(
        ["nonNegativeInteger", "unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte"], ((">=", 0),)
    ),
    "positiveInteger": ((">=", 1),),
    "nonPositiveInteger": (("<=", 0),),
    "negativeInteger": (("<=", -1),),
}
_TYPES = {**dict.fromkeys([*_INTEGERS, "decimal", "float", "double"], "number"), "date": "date", "boolean": "boolean"}
_HINT_VALUES = {"secret": ("true", "false"), "origin": ("system_specified",), "open": ("true",)}
_FLAT = "a form is a flat list of text fields, and only a result may repeat"


class Declarations:
    def __init__(self, schema: Schema, kinds: frozenset[str]) -> None:
        self._schema = schema
        self._namespace = schema.xsd.get("targetNamespace")
        roots = (
            (each, self._definition(each, "complexType")) for each in schema.xsd.iterfind("xs:element", _NAMESPACES)
        )
        self.forms = [
            self._form(root, body, kinds)
            for root, body in roots
            if body is not None and body.find("xs:simpleContent", _NAMESPACES) is None
        ]
        # Users give a form's fields a few at a time, in any order.
        partial = deepcopy(schema.xsd)
        for group in list(partial.iter(f"{{{XS}}}all", f"{{{XS}}}sequence")):
            group.tag = f"{{{XS}}}choice"
        for attribute in partial.iterfind(".//xs:attribute[@use='required']", _NAMESPACES):
            attribute.set("use", "optional")
        self._validator = schema.compile(partial)
        self._lock = threading.Lock()

    def allows(self, form: Form, field: Field, value: Value) -> bool:
        payload = etree.Element(form.tag)
        etree.SubElement(payload, field.tag).text = as_text(value)
        with self._lock:
            return self._validator.validate(payload)

    def _error(self, node: Element, message: str, hint: str = "") -> InputError:
        return InputError(message, place_at_line(self._schema.node, line_of(node)), hint)

    def _named(self, kind: str, reference: str) -> Element | None:
        named = self._schema.xsd.iterfind(f"xs:{kind}", _NAMESPACES)
        return next((each for each in named if each.get("name") == reference.rpartition(":")[2]), None)

    def _definition(self, node: Element, kind: str, reference: str = "type") -> Element | None:
        """A type that is written in place, or named."""
        inline = node.find(f"xs:{kind}", _NAMESPACES)
        return inline if inline is not None else self._named(kind, node.get(reference, ""))

    def _tag(self, node: Element, qualified: bool) -> str:
        return str(etree.QName(self._namespace if qualified else None, node.get("name")))

    def _hints(self, *nodes: Element) -> dict[str, str]:
        found = {}
        for node, key, value in ((each, str(key), str(value)) for each in nodes for key, value in each.items()):
            name = etree.QName(key).localname
            if etree.QName(key).namespace != HINTS and name != "secret":
                continue
            if name not in _HINT_VALUES or not key.startswith(f"{{{HINTS}}}"):
                hint = did_you_mean(name, _HINT_VALUES) or f"secret and origin belong to the namespace {HINTS}"
                raise self._error(node, f"there is no attribute {key}", hint)
            if value not in _HINT_VALUES[name]:
                raise self._error(node, f"{name} must be {' or '.join(_HINT_VALUES[name])}")
            found[name] = value
        return found

    def _form(self, root: Element, body: Element, kinds: frozenset[str]) -> Form:
        hints = self._hints(root)
        form = Form(self._tag(root, True), self._schema.id, kinds, _documentation(root), open="open" in hints)
        for part in body.iter(*(f"{{{XS}}}{name}" for name in ("element", "choice", "group", "sequence", "extension"))):
            field = self._field(form, part, hints) if tag(part) == "element" else None
            if not (field or tag(part) == "sequence") or (_repeats(part) and not (field and field.result)):
                raise self._error(part if part.sourceline else root, f"{form.name} is not a plain form", _FLAT)
            if field and form.fields.setdefault(field.key, field) is not field:
                raise self._error(part, f"{form.name} has two fields that rules would call {field.key}")
        return form

    def _field(self, form: Form, use: Element, inherited: dict[str, str]) -> Field:
        declared = self._named("element", use.get("ref", ""))
        node = use if declared is None else declared
        if self._definition(node, "complexType") is not None:
            raise self._error(use, f"{node.get('name')} in {form.name} is not a text field", _FLAT)
        facets: list[Element] = []
        base, owner, reference = node.get("type", ""), node, "type"
        while (simple := self._definition(owner, "simpleType", reference)) is not None:
            if (restriction := simple.find("xs:restriction", _NAMESPACES)) is None:
                raise self._error(simple, f"{node.get('name')} is a list or a union", _FLAT)
            base, owner, reference = restriction.get("base", ""), restriction, "base"
            narrowed = any(tag(each) == "enumeration" for each in facets)
            facets += [each for each in owner if not (narrowed and tag(each) == "enumeration")]
        base = base.rpartition(":")[2]
        hints = inherited | self._hints(node, use)
        qualified = declared is not None or use.get("form", self._schema.xsd.get("elementFormDefault")) == "qualified"
        field = Field(
            self._tag(node, qualified),
            form.key,
            _TYPES.get(base, "text"),
            _documentation(use) or _documentation(node),
            secret=hints.get("secret") == "true",
            result="origin" in hints,
            repeats=_repeats(use),
        )
        return _narrowed(field, base, [(tag(each), each.get("value", "")) for each in facets])


def _repeats(particle: Element) -> bool:
    return particle.get("maxOccurs", "1") != "1"


def _narrowed(field: Field, base: str, facets: list[tuple[str, str]]) -> Field:
    read = [(name, value) for name, text in facets if (value := field.read(text)) is not None]
    bounds = [(_ORDERS[name], value) for name, value in read if name in _ORDERS and field.type != "text"]
    choices = [value for name, value in read if name == "enumeration"]
    places = [int(text) for name, text in facets if name == "fractionDigits"] + [0] * (base in _INTEGERS)
    return replace(
        field,
        choices=("true", "false") if field.type == "boolean" else tuple(choices),
        bounds=(*bounds, *_INTEGERS.get(base, ())),
        places=min(places, default=None),
    )


def _documentation(node: Element) -> str:
    return " ".join(map(text_of, node.iterfind("xs:annotation/xs:documentation", _NAMESPACES)))
