"""What the readers say of mistakes. In each case, `§` marks where the error points."""

import pytest

import courteous

CLP = {
    "p(a)§\nq(b).": "has no full stop",
    "p(X) §:- q(X).": "`head <- body.`",
    "p §← q.": "type it as `<-`",
    "p <- q§, r.": "join conditions with `and`",
    "p <- §not q.": "could mean two things",
    "p <- naf(q §and r).": "needs a space",
    "naf §p.": "`naf` stands only in conditions",
    'p(§"a).\n': "close the quote",
    "p(a§.": "add the missing `)`",
    "p(Ann §Lee).": "quote a name",
    "is§-late(a).": "hyphen",
    "p. §/* x": "never closed",
    "p(§007).": "quote it: '007'",
    "p(1,§000).": "no thousands separators",
    "p(1,§000.50).": "no thousands separators",
    "p <- ?X > 1§,5.": "has a decimal point",
    "p <- ?X §in [a].": "member(",
    "p(§.5).": "write 0.5",
    "p(§$5).": "without its currency",
    "p <- q(?X) and ?X > §10%\n and r.": "write 10% as 10 or as 0.1",
    "p(§2027-1-5).": "looks like a date",
    "p(§3/4/2027).": "looks like a date",
    "p(§31-12-2027).": "looks like a date",
    "p(§31.12.2027).": "looks like a date",
    "p(§2027-02-30).": "is not a date",
    "p(§“x”).": "straight quotes",
    "p(§'a\\b').": "not an escape",
    "p <- q§\u200b.": "invisible character U+200B",
    "p(a).§\x00": "U+0000 is not allowed",
    "p <- ?X §≥ 1.": "type it as `>=`",
    "p <- ?X <§> 1.": "`!=`",
    "p <- ?X §\\= 1.": "`!=`",
    "p <- ?X §== 1.": "equality is `=`",
    "p <- ?Y §is ?X + 1.": "`=` computes",
    "p <- 0 < ?X §< 2.": "two sides",
    "p(SUM(?X §for q(?X))).": "small letters",
    "mutex a and b §and c.": "after `given`",
    "priority a§.": "stronger > weaker",
    "input t(a: §int).": "the types are",
    "§input t(a, a).": "two columns with one name",
    "sensor s(code) given §cod.": "did you mean code?",
}
KIF = {
    "(p a)\n§(<= (q ?x) (p ?x)\n(r b)": "never closed",
    "(p a)§)": "closes nothing",
    '(p §"a)': "never closed",
    "§% comment": "a comment starts with `;`",
    "§(or p q)": "cannot conclude (or ...)",
    "(not §(and p q))": "defmutex",
    "(=> (p ?x) §(exists (?y) (q ?y)))": "--skip-unsupported",
    "(<= (p ?x) (q ?x) §(<= ?x 3))": "`at most` is `=<`",
    "(p §a, b)": "spaces separate arguments",
    "(<= (p §?x, ?y) (q ?x ?y))": "spaces separate arguments",
    "(p §1,5)": "has a comma",
    "(p §“a b”)": "straight quotes",
    "(p §(lambda (?x) ?x))": "deffunction",
    "§(defrule a)": "(defrule LABEL SENTENCE)",
    "(defrelation r (?x) §:=> (p ?x))": "complete definition",
}
RULE = "<clp>\n<erule><head>{}</head></erule></clp>"
BRML = {
    "§": "empty",
    "§<rules/>": "expected <clp>",
    "<clp><!-- <a> -->§<rule/></clp>": "did you mean erule?",
    "<clp>§<erule/></clp>": "must hold a <head>",
    RULE.format('§<cliteral predicat="p"/>'): "did you mean predicate?",
    RULE.format("§<cliteral/>"): "needs the attribute predicate",
    RULE.format('§<cliteral predicate="p" cneg="maybe"/>'): '"yes" or "no"',
    RULE.format('§<cliteral predicate="p" fneg="yes"/>'): 'use cneg="yes"',
    RULE.format('§<cliteral predicate="p">ann</cliteral>'): "cannot hold the text `ann`",
    RULE.format('<cliteral predicate="p"><function name="a"/>§<function name="a">x</function></cliteral>'): "the text",
    RULE.format('<cliteral predicate="§<"/>'): "&lt;",
}
GDL = {"(<= §(not p) q)": "cannot conclude (not ...)"}
CASES = [
    (format, text, said)
    for format, cases in {"clp": CLP, "kif": KIF, "brml": BRML, "gdl": GDL}.items()
    for text, said in cases.items()
]


def errors(text, format):
    with pytest.raises(courteous.InputError) as raised:
        courteous.parse(text, format)
    return raised.value.diagnostics


@pytest.mark.parametrize(("format", "text", "said"), CASES)
def test_an_error_says_where_and_what_to_do(format, text, said):
    first = errors(text.replace("§", ""), format)[0]
    before = text.partition("§")[0].split("\n")
    assert (first.place.line, first.place.column) == (len(before), len(before[-1]) + 1)
    assert said in f"{first.message} {first.hint}"


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("clp", "p(.5).\nok.\np(5.).\nq <- a, b."),
        ("kif", "(or a b)\n(ok)\n(p 1,5)\n(defrule)"),
        ("brml", "<clp><rule/>\n<documentation/>\n<mutex/>\n<erule/></clp>"),
    ],
)
def test_each_bad_statement_is_reported_once(format, text):
    assert [error.place.line for error in errors(text, format)] == [1, 3, 4]


def test_reporting_gives_up_after_twenty():
    assert len(errors("p(. " * 1000, "clp")) == 20


def test_a_repeated_variable_in_brml_has_its_own_position():
    fact = '<erule><head><cliteral predicate="p">\n<variable name="?X"/></cliteral></head></erule>'
    report = courteous.parse(f"<clp>{fact}{fact}</clp>", "brml").check()
    assert [error.place.line for error in report.errors] == [2, 3]
