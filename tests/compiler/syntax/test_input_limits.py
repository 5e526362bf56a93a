from pathlib import Path

import pytest

import courteous
from courteous.compiler import limits
from courteous.compiler.runtime import values
from courteous.compiler.syntax import tokens, xml

HEAD = '<clp><erule><head><cliteral predicate="p">{}</cliteral></head></erule></clp>'
NESTED = {
    "terms": ("clp", lambda n: f"p({'f(' * n}1{')' * n})."),
    "lists": ("clp", lambda n: f"p({'[' * n}{']' * n})."),
    "signs": ("clp", lambda n: f"p({'-' * n}1)."),
    "operators": ("clp", lambda n: f"p({'1 + 2 - ' * (n // 2)}1)."),
    "brackets": ("clp", lambda n: f"q. p <- {'(q or q and ' * n}q{')' * n}."),
    "negations": ("clp", lambda n: f"q. p <- {'naf naf ' * (n // 2)}q."),
    "choices": ("clp", lambda n: f"q. p({'if q then ' * n}1)."),
    "aggregates": ("clp", lambda n: f"q(1). p({'sum(' * n}1{' for q(?))' * n})."),
    "quantifiers": ("kif", lambda n: f"(q 1) (<= p {'(exists (?x) ' * n}(q ?x){')' * n})"),
    "quotes": ("kif", lambda n: "(p " + "'" * n + "a)"),
    "elements": ("brml", lambda n: HEAD.format('<function name="f">' * n + "</function>" * n)),
}


@pytest.mark.parametrize("name", NESTED)
def test_nesting(name):
    format, text = NESTED[name]
    found = courteous.parse(text(limits.MAX_NESTING - 4), format).run(engine="python", show="p")
    assert str(found).startswith("p")
    for depth in (limits.MAX_NESTING + 4, 20_000):
        with pytest.raises(courteous.LimitError, match=r"nested more than|depth"):
            courteous.parse(text(depth), format)


@pytest.mark.parametrize(
    ("format", "fact"), [("clp", "p({})."), ("kif", "(p {})"), ("brml", HEAD.format('<function name="{}"/>'))]
)
def test_digits(format, fact):
    longest = "9" * values.MAX_DIGITS
    assert courteous.parse(fact.format(longest), format).convert("clp") == f"p({longest}).\n"
    for number in (longest + "9", "0." + longest * 100, "1e4000", "1e-4001", "1e" + "9" * 30):
        with pytest.raises(courteous.LimitError, match="more than 4000 digits"):
            courteous.parse(fact.format(number), format)


def test_file_size(tmp_path):
    with (tmp_path / "large.clp").open("wb") as file:
        file.truncate(limits.MAX_DOCUMENT_BYTES + 1)
    with pytest.raises(courteous.LimitError, match="limit of 256 MB"):
        courteous.load(tmp_path / "large.clp")


def test_tokens_and_tags(monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 10)
    monkeypatch.setattr(xml, "MAX_TAGS", 10)
    assert len(courteous.parse("p. " * 5 + "% " + "word " * 20).statements) == 5
    for format, text in [("clp", "p. " * 6), ("kif", "(p) " * 4), ("brml", HEAD.format('<function name="a"/>' * 3))]:
        with pytest.raises(courteous.LimitError, match="limit of 10 "):
            courteous.parse(text, format)


def test_an_unclosed_quote_is_scanned_once():
    with pytest.raises(courteous.InputError, match="close the quote"):
        courteous.parse("p('" + "\\'" * 200_000)


def test_xml_reads_no_file_that_it_names(tmp_path):
    (tmp_path / "rule.xml").write_text('<documentation link="outside"/>')
    (tmp_path / "rules.dtd").write_text('<!ENTITY e "outside"><!ATTLIST documentation link CDATA "outside">')
    part, dtd = (tmp_path / "rule.xml").as_uri(), (tmp_path / "rules.dtd").as_uri()
    refused = [
        f'<!DOCTYPE clp [<!ENTITY e SYSTEM "{part}">]><clp>&e;</clp>',
        f'<!DOCTYPE clp SYSTEM "{dtd}"><clp><documentation link="&e;"/></clp>',
        f'<!DOCTYPE clp [<!ENTITY % d SYSTEM "{dtd}"> %d;]><clp><documentation link="&e;"/></clp>',
        f'<clp><include xmlns="http://www.w3.org/2001/XInclude" href="{part}"/></clp>',
    ]
    for text in refused:
        with pytest.raises(courteous.InputError):
            courteous.parse(text, "brml")
    defaulted = courteous.parse(f'<!DOCTYPE clp SYSTEM "{dtd}"><clp><documentation/></clp>', "brml")
    assert defaulted.convert("clp") == 'documentation "".\n'


def test_entities_cannot_multiply():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    with pytest.raises(courteous.LimitError):
        courteous.parse(f'<!DOCTYPE clp [<!ENTITY e0 "x">{entities}]><clp link="&e12;"/>', "brml")


def test_the_docs_state_the_limits_in_force():
    page, default = (Path(__file__).parents[3] / "docs/limits.md").read_text("utf-8"), limits.Limits()
    counts = [limits.MAX_NESTING, limits.MAX_TOKENS, limits.MAX_TAGS, tokens.MOST_ERRORS]
    counts += [values.MAX_DIGITS, values.MAX_TERM_DEPTH, values.MAX_VALUE_LENGTH]
    sizes = [f"{limits.MAX_DOCUMENT_BYTES >> 20} MB", f"{default.timeout:g} s", f"{default.max_memory >> 30} GB"]
    assert [each for each in (*(f"{count:,}" for count in counts), *sizes) if f"| {each} |" not in page] == []
