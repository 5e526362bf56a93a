import pytest
from lxml import etree

from courteous import InputError
from courteous.acl import read_messages
from courteous.acl.message import ENCODINGS
from courteous.dialog import Schemas, from_messages, read_dmml, to_messages
from tests.courteous.dialog.support import ELIGIBILITY, ORDER, STEVE, TRADING, exchange, gist, move, trading

PAYLOAD = '<n:NOTE xmlns:n="urn:x" lang="fr"><!-- a --><n:b>é <?b c?>&amp; "(</n:b><n:i> \\ ) </n:i></n:NOTE>'
SCRIPT = '<validationscript language="ecmascript">while (1 &lt; 2) {}</validationscript>'
EVERYTHING = f"""<dmml version="1.0">
  <profile from="a" to="b"><template type="command"><schema id="s"><ElementType name="X"/></schema></template></profile>
  <move from="a" to="b" channel="web" conversation="c1" id="m1">
    <assertion type="greet" id="a1"><xml schema="notes">{PAYLOAD}</xml></assertion>
    <command type="cancel" id="c1"/>
    <request type="haggle" id="r1" urgency="high">A <TELL>price</TELL>, please
      <responsetemplate><schema id="s"/>{SCRIPT}</responsetemplate>
    </request>
    <response type="info" id="p1" previousmoveid="r0">
      <xml><Q origin="system_inferred">1</Q></xml><answerlist><answer>one</answer></answerlist>
      <description><summary>s</summary><responder>me</responder><rationale>r</rationale><suggestion>t</suggestion></description>
    </response>
  </move>
  <move from="b" to="a" id="m2"><response type="confirmation" status="rejected" previousmoveid="r1"/></move>
</dmml>"""


def canonical(document):
    return etree.canonicalize(str(document).partition("?>")[2], strip_text=True)


def test_writing_keeps_everything():
    document = read_dmml(EVERYTHING)
    assert canonical(document) == etree.canonicalize(EVERYTHING, strip_text=True)
    assert [act.kind for act in document.moves[0].acts] == ["assertion", "command", "request", "response"]


def test_application_markup_is_not_indented():
    assert PAYLOAD in str(read_dmml(move(f"<assertion><xml>{PAYLOAD}</xml></assertion>")))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_through_messages_and_back(encoding):
    document = read_dmml(EVERYTHING)
    text = "\n".join(map(str, to_messages(document, encoding)))
    assert canonical(from_messages(read_messages(text))) == canonical(document)


@pytest.mark.parametrize(
    ("encoding", "acts"),
    [("fipa", "inform inform cancel request inform disconfirm"), ("kqml", "tell tell achieve achieve tell untell")],
)
def test_performatives(encoding, acts):
    messages = to_messages(read_dmml(EVERYTHING), encoding)
    assert [message.act for message in messages] == acts.split()
    assert (messages[4].reply_with, messages[4].in_reply_to, messages[4].conversation_id) == ("p1", "r0", "c1")


def test_an_agent_that_knows_only_acl_can_place_an_order():
    manager, orders = trading()
    inside = [act.partition(">")[2].rpartition("<")[0] for act in (STEVE, ORDER)]
    text = f'(inform :content "{inside[0]}") (request :content "{inside[1]}") (confirm :in-reply-to cdm-r2)'
    answers = to_messages(manager.answer(from_messages(read_messages(text))))
    assert [message.act for message in answers] == ["inform", "request", "query-if", "inform", "request"]
    assert len(orders) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [("(subscribe :content x)", "no act for"), ("(tell :language KIF :content (p a))", "in the language KIF")],
)
def test_messages_that_are_no_moves(text, message):
    with pytest.raises(InputError, match=message):
        from_messages(read_messages(text))


def test_a_validation_script_is_not_run():
    (reply,) = exchange(
        trading()[0],
        move(STEVE, ORDER.replace("</request>", f"<responsetemplate>{SCRIPT}</responsetemplate></request>")),
    )
    assert gist(reply) == ["greet", "confirmation"]


def test_comments_are_carried_and_never_read():
    order = ORDER.replace(">10<", ">1<!-- and a nought -->0<").replace("<BUY>", "<!--a--><xml><!--b--><BUY><?c?>")
    order = order.replace("</BUY>", "</BUY></xml>")
    text = f"<!-- a <move> dt: --><dmml><!--d--><move><!--e-->{STEVE}{order}</move></dmml>"
    document = read_dmml(text)
    offer = trading()[0].answer(document).moves[0]
    assert '<argument name="shares">10</argument>' in str(offer)
    for carried in (document, from_messages(to_messages(document))):
        assert all(each in str(carried) for each in ("<!--a-->", "<!--b-->", "<?c?>", ">1<!-- and a nought -->0<"))


def test_a_comment_may_name_the_root():
    profile = """<!-- This <profile> is small. --><profile><!--a--><template type="request"><schema id="s"><!--b-->
        <ElementType name="A" dt:type="int"><!--c--></ElementType></schema></template></profile>"""
    assert list(Schemas(read_dmml(profile).parts).by_id) == ["s"]


def test_the_papers_other_spellings():
    first = '<dmml version="1.0"><move to="CDM "><REQUEST REQUEST_TYPE="INFORMATION"><P/></REQUEST></move></dmml>'
    one, _ = read_dmml(f'{first}\n<?xml version="1.0"?>\n{first}').moves
    assert (one.get("to"), one.acts[0].kind, one.acts[0].type) == ("CDM", "request", "information")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-2"])
def test_encodings(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + move(from_="Łucja")
    assert read_dmml(text.encode(encoding)).moves[0].get("from") == "Łucja"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("<rules/>", "a DMML document is a <dmml>"),
        ('<dmml version="2.0"/>', "this is not DMML"),
        ("<move>\n<promise/></move>", "d.dmml:2: error: this is not DMML: Element 'promise'"),
        ('<profile><template type="wish"/></profile>', "this is not DMML"),
        ("<move><request><responsetemplate><schema/></responsetemplate></request></move>", "'id' is required"),
        ('<!DOCTYPE move [<!ENTITY e SYSTEM "other.txt">]><move><request>&e;</request></move>', "not well-formed"),
        ("<move><request>" + "<a>" * 5000, "past a limit"),
    ],
)
def test_what_is_not_dmml(text, message):
    with pytest.raises(Exception, match=message) as caught:
        read_dmml(text, "d.dmml")
    assert caught.value.diagnostics[0].place.file == "d.dmml"


def test_what_the_manager_writes_is_dmml():
    manager, _ = trading()
    asked = move('<request type="profile"/>', '<command type="help"/>')
    replies = manager.answer(read_dmml((TRADING / "moves.dmml").read_text().replace("</dmml>", f"{asked}</dmml>")))
    assert canonical(read_dmml(str(replies))) == canonical(replies)
    assert replies.parts[-2].get("title") == "Stock trading"
    assert read_dmml((ELIGIBILITY / "profile.dmml").read_bytes()).parts[0].templates[0][0] == "request"
