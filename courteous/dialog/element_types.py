"""Translates DMML's `ElementType` declarations to XML Schema, so that one validator and one reader serve both."""

from lxml import etree

from courteous.compiler.errors import did_you_mean
from courteous.compiler.syntax.xml import Element, tag, text_of
from courteous.dialog.dmml import error_at
from courteous.dialog.markup import HINTS, xs

_TYPES = {
    **dict.fromkeys(["string", "enumeration"], "string"),
    **dict.fromkeys(["number", "amount", "decimal", "float", "fixed.14.4"], "decimal"),
    **dict.fromkeys(["int", "integer"], "integer"),
    **{name: name for name in ["boolean", "date", "dateTime", "time"]},
}
_FACETS = {"min": "minInclusive", "max": "maxInclusive", "minlength": "minLength", "maxlength": "maxLength"}
_FACETS |= {"minexclusive": "minExclusive", "maxexclusive": "maxExclusive", "places": "fractionDigits"}
_HINTED = ("secret", "origin")
_ORDERS = {"seq": "sequence", "one": "choice", "many": "choice"}


def translate(schema: Element) -> Element:
    declarations = [_element(each, schema) for each in schema if tag(each) != "AttributeType"]
    return xs.schema(*declarations)


def _settings(node: Element, *allowed: str) -> dict[str, str]:
    """Attributes by their names in lower case, without `dt:`. A mistyped `secret` must not pass in silence."""
    found = {etree.QName(key).localname.lower(): str(value).strip() for key, value in node.items()}
    for name in found.keys() - set(allowed):
        raise error_at(node, f"{tag(node)} has no attribute {name}", did_you_mean(name, allowed))
    return found


def _choose(node: Element, what: str, value: str, choices: dict[str, str]) -> str:
    if value not in choices:
        raise error_at(node, f"there is no {what} {value}", f"use one of {', '.join(choices)}")
    return choices[value]


def _hint(declared: Element, given: dict[str, str]) -> None:
    for hint in given.keys() & _HINTED:
        declared.set(f"{{{HINTS}}}{hint}", given[hint])


def _element(node: Element, schema: Element) -> Element:
    if tag(node) != "ElementType":
        raise error_at(node, f"a schema holds ElementType elements or one xs:schema, and not {tag(node)}")
    given = _settings(node, "name", "model", "content", "order", "type", "values", *_FACETS, *_HINTED)
    for part in node.iterchildren("{*}datatype"):
        given |= _settings(part, "type", "values", *_FACETS)
    declared = xs.element(name=given.get("name", ""))
    declared.sourceline = node.sourceline
    _hint(declared, given)
    for description in node.iterchildren("{*}description"):
        declared.append(xs.annotation(xs.documentation(text_of(description))))
    attributes = [_attribute(each, node, schema) for each in node.iterchildren("{*}attribute")]
    particles = _particles(node)
    content = given.get("content", "eltOnly" if particles else "textOnly")
    _choose(node, "content", content, dict.fromkeys(["empty", "textOnly", "eltOnly", "mixed"], ""))
    if content == "textOnly" and not attributes:
        declared.append(_simple_type(node, given))
    elif content == "textOnly":
        base = "xs:" + _choose(node, "dt:type", given.get("type", "string"), _TYPES)
        declared.append(xs.complexType(xs.simpleContent(xs.extension(*attributes, base=base))))
    else:
        declared.append(xs.complexType(_group(node, given, particles), *attributes))
        declared[-1].set("mixed", str(content == "mixed").lower())
        if given.get("model") == "open":
            declared.set(f"{{{HINTS}}}open", "true")
    return declared


def _simple_type(node: Element, given: dict[str, str]) -> Element:
    base = _choose(node, "dt:type", given.get("type", "string"), _TYPES)
    facets = [xs(facet, value=given[name]) for name, facet in _FACETS.items() if name in given]
    choices = [xs.enumeration(value=value) for value in given.get("values", "").split()]
    return xs.simpleType(xs.restriction(*facets, *choices, base=f"xs:{base}"))


def _attribute(use: Element, owner: Element, schema: Element) -> Element:
    given = _settings(use, "type", "required")
    for node in (*owner.iterchildren("{*}AttributeType"), *schema.iterchildren("{*}AttributeType")):
        if node.get("name") == given.get("type"):
            declared = _settings(node, "name", "required", "type", "values", *_FACETS)
            needed = given.get("required", declared.get("required")) == "yes"
            return xs.attribute(_simple_type(node, declared), name=given["type"], use=("optional", "required")[needed])
    raise error_at(use, f"no AttributeType is named {given.get('type')}")


def _particles(node: Element) -> list[Element]:
    found = []
    for part in node.iterchildren("{*}element", "{*}group"):
        single = tag(part) == "element"
        given = _settings(part, *(("type", *_HINTED) if single else ("order",)), "minoccurs", "maxoccurs")
        nested = {"order": "seq"} | given
        particle = xs.element(ref=given.get("type", "")) if single else _group(part, nested, _particles(part))
        particle.sourceline = part.sourceline
        _hint(particle, given)
        for bound in ("minOccurs", "maxOccurs"):
            if bound.lower() in given:
                particle.set(bound, given[bound.lower()].replace("*", "unbounded"))
        found.append(particle)
    return found


def _group(node: Element, given: dict[str, str], particles: list[Element]) -> Element:
    if "order" not in given:  # then any order will do, where XML Schema can say so
        plain = all(tag(each) == "element" and each.get("maxOccurs", "1") == "1" for each in particles)
        return xs("all" if plain else "sequence", *particles)
    repeats = {"minOccurs": "0", "maxOccurs": "unbounded"} if given["order"] == "many" else {}
    return xs(_choose(node, "order", given["order"], _ORDERS), *particles, **repeats)
