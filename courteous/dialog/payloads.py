"""Reads the answers in a payload. What is wrong is said without quoting any value."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import groupby
from typing import NamedTuple

from courteous.compiler.errors import did_you_mean
from courteous.compiler.runtime.values import Value
from courteous.compiler.syntax.xml import Element, tag
from courteous.dialog.application import Application
from courteous.dialog.forms import Field, Form, key_of
from courteous.dialog.markup import E


class Given(NamedTuple):
    values: dict[Field, Value | None]  # None withdraws an answer
    faults: list[str]


def gathered(app: Application, payloads: Iterable[tuple[str, Element]]) -> Iterator[tuple[str, Element]]:
    """Fields may come without their form around them, if only one form of their schema has them all."""
    for (schema, is_form), run in groupby(payloads, lambda each: (each[0], key_of(each[1].tag) in app.forms)):
        elements = [element for _, element in run]
        keys = {key_of(element.tag) for element in elements}
        fitting = [form for form in app.forms.values() if form.schema == schema and keys <= form.fields.keys()]
        if not is_form and len(fitting) == 1:
            elements = [E(fitting[0].tag, *map(deepcopy, elements))]
        yield from ((schema, element) for element in elements)


def form_of(app: Application, kind: str, schema: str, payload: Element) -> Form | str:
    """The form that a payload fills, or else what is wrong."""
    form = app.forms.get(key_of(payload.tag))
    if form is None:
        return _with_hint(f"I know no form {tag(payload)}", tag(payload), [each.name for each in app.forms.values()])
    if schema in app.declarations and schema != form.schema:
        return f"{form.name} is not in the schema {schema}."
    if kind != "response" and kind not in form.kinds:
        return f"{form.name} cannot be sent in {'an' if kind == 'assertion' else 'a'} {kind}."
    return form


def read_payload(app: Application, form: Form, payload: Element) -> Given:
    """The good answers are kept, whatever is wrong with the others."""
    given = Given({}, [])
    keys = [key_of(child.tag) for child in payload]
    if any(text and not text.isspace() for text in (payload.text, *(child.tail for child in payload))):
        given.faults.append(f"{form.name} has text outside its fields.")
    for key, child in zip(keys, payload, strict=True):
        field, text = form.fields.get(key), child.text or ""
        if child.get("origin", "").startswith("system_") or (field is None and form.open):
            continue  # a presentation manager may send back what it was sent
        if field is None:
            given.faults.append(_with_hint(f"{form.name} has no field {tag(child)}", key, [each.name for each in form]))
        elif field.result:
            given.faults.append(f"{field.label} is for the rules to decide.")
        elif keys.count(key) > 1 or len(child):
            given.faults.append(f"{field.label} must be given once, as plain text.")
        elif not text.strip():
            given.values[field] = None
        elif (value := field.read(text)) is None or not app.allows(field, value):
            given.faults.append(f"{field.label} must be {field.expected}.")
        else:
            given.values[field] = value
    return given


def _with_hint(message: str, name: str, choices: list[str]) -> str:
    hint = did_you_mean(name, choices)
    return f"{message}; {hint}" if hint else f"{message}."
