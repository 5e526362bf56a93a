"""Small applications, and a user to talk to them."""

from pathlib import Path

import courteous
from courteous.dialog import Application, Manager, Terminal, load_application, read_dmml
from courteous.settings import ignore

SAMPLES = Path(__file__).parents[3] / "samples"
TRADING = SAMPLES / "stock-trading"
ELIGIBILITY = SAMPLES / "eligibility"
LOGON = "logon name=Steve password=adroit account=12345"

FLAG = 'dt:type="boolean"'
NUMBER = 'dt:type="number"'
RESULT = 'origin="system_specified"'


def whole(low, high):
    return f'dt:type="int" dt:min="{low}" dt:max="{high}"'


def template(kind, form, **fields):
    declared = "".join(f'<ElementType name="{name}" {settings}/>' for name, settings in fields.items())
    uses = "".join(f'<element type="{name}"{""" maxoccurs="*" """ * (name == "ALL")}/>' for name in fields)
    schema = f'<schema id="{form}">{declared}<ElementType name="{form}">{uses}</ElementType></schema>'
    return f'<template type="{kind}">{schema}</template>'


def application(rules, *templates, facts=None, options=None, **fields):
    """One request, F, with these fields and the results OUT and ALL, which repeats."""
    main = template("request", "F", **fields, OUT=RESULT, ALL=RESULT)
    profiles = read_dmml(f"<profile>{main}{''.join(templates)}</profile>").parts
    return Application(profiles, courteous.parse(rules), facts, report=ignore, **(options or {}))


def trading(**options):
    """The sample's manager, and the list of the orders that it places."""
    orders = []
    manager_options = {name: options.pop(name) for name in list(options) if name != "sensors"}
    app = load_application(TRADING, effectors={"placeOrder": lambda *order: orders.append(order)}, **options)
    return Manager(app, **manager_options), orders


def talk(app_or_manager, *lines):
    """The answer to each line."""
    terminal = Terminal(app_or_manager if isinstance(app_or_manager, Manager) else Manager(app_or_manager))
    terminal.start()
    return [terminal.say(line) for line in lines]


def move(*acts, **address):
    attributes = " ".join(f'{name.rstrip("_")}="{value}"' for name, value in address.items())
    return f"<move {attributes}>{''.join(acts)}</move>"


def fields(form, **values):
    return f"<{form}>{''.join(f'<{name}>{value}</{name}>' for name, value in values.items())}</{form}>"


def exchange(manager, *parts):
    return manager.answer(read_dmml(f"<dmml>{''.join(parts)}</dmml>")).moves


def gist(reply):
    """Each act's status, or else its type."""
    return [act.get("status") or act.type for act in reply.acts]


def confirm(previous, *payloads):
    return (
        f'<response type="confirmation" status="confirmed" previousmoveid="{previous}">{"".join(payloads)}</response>'
    )


STEVE = f"<assertion>{fields('LOGON', NAME='Steve', PASSWORD='adroit', ACCOUNT=12345)}</assertion>"
ORDER = f"<request>{fields('BUY', COMPANY='IBM', QUANTITY=10, PRICE=100)}</request>"
