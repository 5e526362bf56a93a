"""Builds acts, and the payloads and schemas inside them. A secret's value cannot get into one from here."""

from collections.abc import Iterable, Mapping

from lxml import etree

from courteous.compiler.syntax.xml import Element
from courteous.dialog.application import Application
from courteous.dialog.dmml import Profile
from courteous.dialog.forms import Field, Form, as_text
from courteous.dialog.markup import HINTS, E, xs
from courteous.dialog.progress import Entry
from courteous.results import Conclusion

_BASES = {"number": "xs:decimal", "date": "xs:date", "boolean": "xs:boolean", "text": "xs:string"}
_FACETS = {">=": "minInclusive", ">": "minExclusive", "<=": "maxInclusive", "<": "maxExclusive"}


def act(kind: str, type: str, *parts: Element, previous: str = "", **attributes: str) -> Element:
    given = {"type": type, "previousmoveid": previous, **attributes}
    return E(kind, {name: value for name, value in given.items() if value}, *parts)


def described(summary: str, rationale: str = "", suggestions: Iterable[str] = ()) -> Element:
    return E.description(
        E.summary(summary), *map(E.rationale, filter(None, [rationale])), *map(E.suggestion, suggestions)
    )


def payload(form: Form, entries: Iterable[Entry]) -> Element:
    shown = (E(each.field.tag, as_text(each.value), origin=each.origin) for each in entries if not each.field.secret)
    return E.xml(E(form.tag, *shown), schema=form.schema)


def typed_payload(form: Form, texts: Mapping[Field, str]) -> Element:
    """What a user entered, on its way to the manager."""
    return E.xml(E(form.tag, *(E(field.tag, text) for field, text in texts.items())), schema=form.schema)


def action(app: Application, call: Conclusion) -> Element:
    columns = app.effectors.declared[call.predicate].columns
    values = zip(columns, app.secrecy.masked(*call), strict=True)
    return E.action(*(E.argument(as_text(value), name=column.name) for column, value in values), name=call.name)


def response_template(form: Form, wanted: Iterable[Field]) -> Element:
    return E.responsetemplate(_schema(form, wanted, needed=True))


def outline(app: Application) -> Profile:
    """What a user may enter, in the one plain form that the presentation managers read."""
    templates = (
        E.template(_schema(form, (f for f in form if not f.result), needed=False), type=form.opened_by)
        for form in app.forms.values()
        if form.opened_by
    )
    return Profile(E.profile(*templates, title=app.title))


def _schema(form: Form, fields: Iterable[Field], needed: bool) -> Element:
    declared = xs.complexType(xs.all(*(_declaration(field, needed) for field in fields)))
    schema = xs.schema(xs.element(_documented(form.title or form.label), declared, name=form.name))
    if namespace := etree.QName(form.tag).namespace:
        schema.set("targetNamespace", namespace)
    return E.schema(schema, id=form.schema)


def _documented(text: str) -> Element:
    return xs.annotation(xs.documentation(text))


def _declaration(field: Field, needed: bool) -> Element:
    whole = field.type == "number" and field.places == 0
    facets = [xs(_FACETS[order], value=as_text(bound)) for order, bound in dict(field.bounds[::-1]).items()]
    facets += [xs.fractionDigits(value=str(field.places))] if field.places else []
    facets += [xs.enumeration(value=as_text(choice)) for choice in field.choices if field.type != "boolean"]
    simple = xs.simpleType(xs.restriction(*facets, base="xs:integer" if whole else _BASES[field.type]))
    settings = {"minOccurs": "0"} if not needed else {}
    settings |= {f"{{{HINTS}}}secret": "true"} if field.secret else {}
    settings |= {"form": "qualified"} if field.tag != field.name else {}
    return xs.element({"name": field.name, **settings}, _documented(field.question), simple)
