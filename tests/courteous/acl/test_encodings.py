from importlib.resources import files
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from courteous import InputError
from courteous.acl import AgentId, Message, read_message, read_messages, write_message
from courteous.acl.encodings import scan_messages
from courteous.acl.envelopes import open_envelope, seal_envelope
from courteous.acl.message import FIPA_ACTS
from courteous.acl.streams import Stream
from courteous.agent import Exchange
from courteous.rules import Rules

DTD = etree.DTD(StringIO(files("courteous.acl").joinpath("acml.dtd").read_text()))
TEXTS = st.text("ab1 \\\"'()#:;<>&]|`\né😀-", min_size=1, max_size=8).map(str.strip).filter(bool)
AGENTS = st.builds(AgentId, TEXTS, st.lists(TEXTS, max_size=2).map(tuple), st.just("") | TEXTS)
MESSAGES = st.builds(
    Message,
    st.sampled_from([*sorted(FIPA_ACTS), "tell", "ask-one", "sorry", "made-up"]),
    content=TEXTS | st.just('(p "a b" (f ?x))'),
    sender=AGENTS,
    receivers=st.lists(AGENTS, max_size=2).map(tuple),
    reply_to=st.lists(AGENTS, max_size=1).map(tuple),
    language=st.sampled_from(["", "kif", "fipa-sl"]),
    ontology=TEXTS,
    conversation_id=TEXTS,
    reply_with=TEXTS,
    in_reply_to=TEXTS,
    protocol=TEXTS,
    encoding=st.just("kqml"),
    reply_by=st.sampled_from(["", "20270131T120000000Z"]),
    extras=st.dictionaries(st.sampled_from(["aspect", "comment", "ontology-link"]), TEXTS, max_size=2),
)
FROM_JADE = """(QUERY-REF
 :sender  ( agent-identifier :name b@h:1099/JADE  :addresses (sequence http://h:7778/acc ))
 :receiver  (set ( agent-identifier :name rules ) )
 :content  "((all ?x (cpu ?x \\"A\\B\\")))"
 :reply-with  "1_q"  :language  fipa-sl :X-trace on )"""


@pytest.mark.parametrize("encoding", ["kqml", "fipa", "acml", "fipa-xml"])
@settings(max_examples=60)
@given(MESSAGES)
def test_round_trips(encoding, message):
    text = write_message(message, encoding)
    assert [each._replace(encoding="kqml") for each in read_messages(text + "\n" + text)] == [message] * 2
    assert encoding != "acml" or DTD.validate(etree.fromstring(text.encode()))


@settings(max_examples=40)
@given(MESSAGES, st.sampled_from(["kqml", "fipa"]), st.integers(1, 9))
def test_a_stream_reads_the_same_in_any_pieces(message, encoding, size):
    text, stream = write_message(message, encoding) * 2, Stream(10_000)
    data = text.encode()
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    assert [each for piece in [*pieces, b""] for each in stream.feed(piece)] == read_messages(text)


@settings(max_examples=30)
@given(MESSAGES)
def test_envelopes(message):
    opened, origin = open_envelope(*seal_envelope(message, AgentId("to")))
    assert (opened._replace(encoding="kqml"), origin.name) == (message, message.sender.name)


@settings(max_examples=100)
@given(MESSAGES, st.sampled_from(["kqml", "fipa", "acml", "fipa-xml"]), st.integers(0, 400), st.integers(0, 4), TEXTS)
def test_the_answer_to_a_damaged_message_can_be_read(message, encoding, start, length, insertion):
    text = write_message(message, encoding)
    sent = Exchange.of(Rules()).send(text[:start] + insertion + text[start + length :])
    assert len(read_messages(str(sent))) == len(sent)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_comments_end_with_their_lines(end):
    text = "; one\n(tell ; two )\n :content a)\n; three".replace("\n", end)
    assert read_messages(text) == [Message("tell", "a")]


def test_what_jade_writes():
    message = read_message(FROM_JADE)
    assert (message.act, message.sender) == ("query-ref", AgentId("b@h:1099/JADE", ("http://h:7778/acc",)))
    assert (message.content, message.extras) == ('((all ?x (cpu ?x "A\\B")))', {"trace": "on"})


def test_what_jade_needs():
    message = Message("tell", "😀\\", AgentId("é"), reply_with="1a", reply_by="2027-01-31T12:00+00:00")
    assert " ".join(write_message(message, "fipa").split()) == (
        '(inform :sender (agent-identifier :name "é") :reply-with "1a" :reply-by 20270131T120000000Z'
        ' :content #3"😀\\ :X-performative tell)'
    )


def test_the_first_drafts_of_fipa_and_acml():
    loose = read_message("(inform :sender jk :receiver bg :content (cpu a b) :language kif)")
    assert write_message(loose) == "(inform :sender jk :receiver bg :language kif :content (cpu a b))"
    draft = """<?xml version="pre-1.0"?><!DOCTYPE fipa_acl SYSTEM "fipa_acl.dtd">
        <message><messagetype> inform </messagetype>
        <messageparameter><sender link="file:///no/such/file"> jk </sender></messageparameter>
        <messageparameter><content> (cpu a b) </content></messageparameter></message>"""
    assert read_message(draft) == Message(
        "inform", "(cpu a b)", AgentId("jk", (), "file:///no/such/file"), encoding="acml"
    )


def test_an_entity_is_never_read(tmp_path):
    (tmp_path / "private").write_text("hush")
    text = f"""<!DOCTYPE message [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]><message>
        <messagetype>inform</messagetype><messageparameter><content>&e;</content></messageparameter></message>"""
    assert "hush" not in repr([*scan_messages(text)])


def test_an_error_has_its_place():
    with pytest.raises(InputError, match=r"m\.acl:2:27: error: this message has two values for content"):
        read_messages("(tell :content a)\n(tell :content a :content b)", "m.acl")
