"""Other ways to write, and to save, the same rules."""

import gc
import unicodedata

import pytest

import courteous
from courteous.compiler.syntax.formats import WRITABLE, read_rules

SAME = [
    ("clp", "<emptyLabel> p <-.", "p."),
    ("clp", "<23> CNEG big (?y) <- q(?y) AND (FNEG rich(?y)).", "<23> neg big(?y) <- q(?y) and naf rich(?y)."),
    ("clp", "p <- Fneg Cneg q Or r().", "p <- (naf neg q) or r."),
    ("clp", "p(3()). 5(a).", "p(3). '5'(a)."),
    ("clp", "MUTEX_HEAD <- a AND CNEG b.\r\np.", "mutex a and neg b. p."),
    ("clp", "MUTEX_HEAD <- a(?x) AND b MUTEX_GIVEN c(?x).", "mutex a(?x) and b given c(?x)."),
    ("clp", "MUTEX_HEAD <- a AND b. MUTEX_GIVEN <- c.", "mutex a and b given c."),
    ("clp", "p <- lessThan(1, 2) and 1 =< 2 and ?X<-1.", "p <- 1 < 2 and 1 <= 2 and ?X < -1."),
    ("clp", "p(1.50, 1e3, 2/4). // a\n/* b. */ q.% c", "p(1.5, 1000, 0.5). q."),
    ("clp", "state(OR). priority(ann). input. naf(a).", "state('OR'). 'priority'(ann). 'input'. 'naf'(a)."),
    ("kif", "(FORALL (?x) (=> (p ?x) (AND (Q ?x) (Not (q ?x)))))", "Q(?x) and neg q(?x) <- p(?x)."),
    ("clp", "p(sum((?A + ?B) for n(?A, ?B)), max(for, 1)).", "p(sum(?A + ?B for n(?A, ?B)), max('for', 1))."),
    ("kif", "(<=> (a) b)", "b <- a. a <- b."),
    ("kif", "(forall ((?x man)) (mortal ?x))", "mortal(?x) <- man(?x)."),
    (
        "kif",
        "(p 007 \\1 |a, b| a\\,b gift-card -1.50 2027-01-31)",
        "p('007', '1', 'a, b', 'a,b', 'gift-card', -1.5, 2027-01-31).",
    ),
    ("kif", "(defunction f (?x) := (1+ ?x))", "define f(?x) = plusOne(?x)."),
    ("kif", "(defsensor rate (code :given) value)", "sensor rate(code, value) given code."),
    (
        "gdl",
        "(<= (Next (+ ?X)) (TRUE ?x) (not Done) (distinct ?x 1))",
        "next('+'(?x)) <- true(?x) and naf done and ?x != 1.",
    ),
]
FACT = '<clp><erule rulelabel="emptyLabel"><head><cliteral predicate="p">{}</cliteral></head></erule></clp>'
SAME += [
    ("brml", FACT.format('<function name="x" string="yes"/><function name="&#34;x&#34;"/>'), 'p("x", "x").'),
    ("brml", FACT.format('<function name="3"/><function name="\'3\'"/><string value="3"/>'), "p(3, '3', \"3\")."),
    ("brml", '\n<?xml version="pre-1.0"?><!DOCTYPE brml SYSTEM "brml.dtd">' + FACT.format(""), "p."),
    ("brml", '<clp xmlns="urn:x"><documentation link="urn:y"/></clp>', 'documentation "urn:y".'),
]


@pytest.mark.parametrize(("format", "text", "plain"), SAME)
def test_spellings(format, text, plain):
    assert read_rules(text, format) == read_rules(plain)


@pytest.mark.parametrize("format", WRITABLE)
def test_files_as_editors_save_them(format):
    rules = courteous.parse("customer('Zoë Müller', \"5 €\").\nvip(?C) <- customer(?C, ?).")
    text = rules.convert(format)
    saved = [
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode(),
        text.replace("\n", "\r").encode(),
        unicodedata.normalize("NFD", text).encode(),
        *(text.replace("UTF-8", encoding).encode(encoding) for encoding in ("UTF-16", "windows-1252")),
    ]
    for content in saved:
        assert read_rules(content, format) == rules.statements


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [("a.clp", "", "is empty"), ("a.kif", "", "is empty"), ("a.txt", "p.", "--from"), ("a.clp", None, "cannot read")],
)
def test_files_that_hold_no_rules(name, content, said, tmp_path):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(courteous.InputError, match=said):
        courteous.load(tmp_path / name)


def test_a_file_of_comments_is_an_empty_ruleset(tmp_path):
    (tmp_path / "a.clp").write_text("% none yet\n")
    assert courteous.load(tmp_path / "a.clp").statements == ()


def test_reading_leaves_the_collector_running():
    with pytest.raises(courteous.InputError):
        read_rules("p(")
    assert gc.isenabled()
