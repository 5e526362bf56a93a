import re

import pytest
from lxml import etree, html

from courteous.dialog import Manager, load_application, present
from tests.courteous.dialog.support import ELIGIBILITY, ORDER, STEVE, exchange, fields, move, trading

VXML = {"v": "http://www.w3.org/2001/vxml"}
MARKUP = "<script>alert('x')</script> & \"'"


def voice(manager, *acts):
    return etree.fromstring(present(manager.app, exchange(manager, move(*acts))[0], "voicexml").encode())


def test_voicexml_asks_for_a_field_and_submits_it():
    page = voice(trading()[0], STEVE, f"<request>{fields('BUY', COMPANY='IBM', QUANTITY=1)}</request>")
    (field,) = page.xpath("v:form[@id='main']/v:field", namespaces=VXML)
    assert (field.get("name"), field.get("type"), field[0].text) == ("field_PRICE", "number", "At what price?")
    assert page.xpath("string(v:form[@id='main']//v:submit/@namelist)", namespaces=VXML).endswith("act field_PRICE")
    assert "Hello, Steve!" in page.xpath("//v:prompt/text()", namespaces=VXML)


def test_voicexml_offers_choices():
    page = voice(Manager(load_application(ELIGIBILITY)), f"<request>{fields('CLAIM', RESIDENT='yes')}</request>")
    assert page.xpath("v:form[@id='main']//v:option/@value", namespaces=VXML) == ["owned", "rented", "care home"]


@pytest.mark.parametrize("acts", [[], [STEVE, ORDER], ["<assertion><LOGON/></assertion>"], ['<command type="exit"/>']])
def test_voicexml_submits_only_what_it_declares_and_links_only_to_its_forms(acts):
    page = voice(trading()[0], *acts)
    declared = page.xpath("//v:var/@name | //v:field/@name", namespaces=VXML)
    assert set(" ".join(page.xpath("//@namelist")).split()) <= set(declared)
    assert {link[1:] for link in page.xpath("//v:link/@next", namespaces=VXML)} <= set(page.xpath("//@id"))
    assert len(set(page.xpath("//@id"))) == len(page.xpath("//@id"))
    assert bool(page.xpath("//v:exit", namespaces=VXML)) != bool(page.xpath("//v:submit", namespaces=VXML))


def test_what_a_user_types_stays_text():
    manager, _ = trading(named=True)
    escaped = MARKUP.replace("&", "&amp;").replace("<", "&lt;")
    (reply,) = exchange(
        manager, move(f"<request>{fields('PRICE_INFO', COMPANY=escaped)}</request>", conversation="a');b('")
    )
    page = html.fromstring(present(manager.app, reply, "html"))
    assert page.xpath("//td/text()") == [MARKUP] and not page.xpath("//script")
    spoken = etree.fromstring(present(manager.app, reply, "voicexml").encode())
    assert all(re.fullmatch(r"'[\w-]*'", each) for each in spoken.xpath("v:var/@expr", namespaces=VXML))
    assert MARKUP in "".join(spoken.itertext())
