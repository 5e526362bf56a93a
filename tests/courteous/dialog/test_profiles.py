"""Payloads against schemas of both kinds."""

import pytest

from courteous import InputError
from courteous.dialog import Schemas, read_dmml
from tests.courteous.dialog.support import ELIGIBILITY, STEVE, exchange, fields, gist, move, trading

ELEMENT_TYPES = """
  <AttributeType name="rush" dt:type="boolean"/>
  <ElementType name="COMPANY" model="closed" content="textOnly" dt:type="string" dt:maxLength="4"/>
  <ElementType name="QUANTITY" model="closed" content="textOnly" dt:type="number" dt:max="50"/>
  <ElementType name="PRICE" model="closed" content="textOnly" dt:type="amount"/>
  <ElementType name="BUY" model="closed" content="eltOnly">
    <attribute type="rush"/>
    <element type="COMPANY"/>
    <element type="QUANTITY" minoccurs="0" maxoccurs="1"/>
    <element type="PRICE" minoccurs="0" maxoccurs="1"/>
  </ElementType>
  <ElementType name="LIST" order="seq"><element type="COMPANY" maxoccurs="*"/><element type="PRICE"/></ElementType>
  <ElementType name="EITHER" order="one"><element type="COMPANY"/><element type="PRICE"/></ElementType>
  <ElementType name="LOOSE" model="open"><element type="PRICE"/></ElementType>
"""
XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'


def profile(schema=ELEMENT_TYPES, kind="request"):
    return f'<profile><template type="{kind}"><schema id="s">{schema}</schema></template></profile>'


def faults(schemas, payload, kind="request", id="s"):
    (act,) = read_dmml(move(f'<{kind}><xml schema="{id}">{payload}</xml></{kind}>')).moves[0].acts
    return list(schemas.faults(act))


@pytest.mark.parametrize(
    ("payload", "valid"),
    [
        (fields("BUY", PRICE="110 1/2", COMPANY="IBM"), True),
        ('<BUY rush="true"><COMPANY origin="user_specified">IBM</COMPANY></BUY>', True),
        ('<BUY rush="soon"><COMPANY>IBM</COMPANY></BUY>', False),
        (fields("BUY", QUANTITY=5), False),
        (fields("BUY", COMPANY="IBM", QUANTITY=51), False),
        (fields("BUY", COMPANY="IBM", PRICE="cheap"), False),
        (fields("BUY", COMPANY="LONGER"), False),
        (fields("BUY", COMPANY="IBM", COLOUR="blue"), False),
        ("<LIST><COMPANY>A</COMPANY><COMPANY>B</COMPANY><PRICE>1</PRICE></LIST>", True),
        (fields("LIST", PRICE=1, COMPANY="A"), False),
        (fields("EITHER", PRICE=1), True),
        (fields("EITHER", PRICE=1, COMPANY="A"), False),
        (fields("LOOSE", PRICE=1, COLOUR="blue"), True),
        ("<SELL/>", False),
    ],
)
def test_element_types(payload, valid):
    assert (faults(Schemas(read_dmml(profile()).parts), payload) == []) == valid


def test_xml_schema():
    schemas = Schemas(read_dmml((ELIGIBILITY / "profile.dmml").read_bytes()).parts)
    claim = {"RESIDENT": "true", "HOME": "owned", "AGE": 40, "DISABLED": 0}
    claim |= dict.fromkeys(["INCOME", "HOUSEHOLD", "SAVINGS", "ALLOWANCE"], 1)
    assert faults(schemas, fields("CLAIM", **claim), id="allowance") == []
    wrong = fields("CLAIM", **claim | {"AGE": 121})
    assert faults(schemas, wrong, id="allowance") == ["Element 'AGE': Its value is not valid."]


@pytest.mark.parametrize("kind", ["assertion", "command", "request", "response", "document"])
def test_a_template_is_for_its_kind_of_act(kind):
    schemas = Schemas(read_dmml(profile(kind=kind)).parts)
    kinds = ["assertion", "command", "request", "response"]
    allowed = [each for each in kinds if not faults(schemas, fields("BUY", COMPANY="IBM"), each)]
    assert allowed == (kinds if kind == "document" else [kind])


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ('<ElementType name="A" secert="true"/>', "did you mean secret"),
        ('<ElementType name="A" dt:type="money"/>', "there is no dt:type money"),
        ('<ElementType name="A"><element type="B"/></ElementType>', "the schema s is wrong"),
        (f'<xs:schema {XS}><xs:include schemaLocation="other.xsd"/></xs:schema>', "cannot include another"),
        ("", "the schema s is never defined"),
    ],
)
def test_a_wrong_profile(schema, message):
    with pytest.raises(InputError, match=message):
        Schemas(read_dmml(profile(schema)).parts)


def buy(quantity):
    return f'<request><xml schema="s">{fields("BUY", COMPANY="IBM", QUANTITY=quantity, PRICE=1)}</xml></request>'


def test_a_profile_that_arrives_later_binds_only_its_conversation():
    manager, _ = trading()
    replies = exchange(manager, move(STEVE, buy(60)), profile(), move(buy(60)), move(buy(50)), move(buy(0)))
    assert [gist(reply)[0] for reply in replies] == ["greet", "accepted", "invalid", "confirmation", "invalid"]
    assert gist(exchange(manager, move(STEVE, buy(60)))[0]) == ["greet", "confirmation"]


@pytest.mark.parametrize(
    "schema", ["<Nonsense/>", "".join(f'<ElementType name="E{n}"/>' for n in range(2001))], ids=len
)
def test_a_profile_that_is_turned_down_changes_nothing(schema):
    replies = exchange(trading()[0], profile(), profile(schema), move(STEVE, buy(60)))
    assert [gist(reply) for reply in replies] == [["accepted"], ["invalid"], ["greet", "invalid", "task"]]
