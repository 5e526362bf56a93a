import pytest
from hypothesis import given
from lxml import etree

import courteous
from courteous.compiler.runtime.values import String
from courteous.compiler.syntax import tree
from courteous.compiler.syntax.formats import WRITABLE, read_rules, write_rules
from tests import trees
from tests.brml import DRAFT_DTD, SHIPPED_DTD


def mutexes_last(ruleset):
    return tuple(sorted(ruleset, key=lambda statement: isinstance(statement, tree.Mutex)))


def assert_round_trip(ruleset, format):
    text = write_rules(ruleset, format)
    expected = mutexes_last(ruleset) if format == "brml" else ruleset
    for read, written in zip(read_rules(text, format), expected, strict=True):
        assert read == written
    if format == "brml":
        SHIPPED_DTD.assertValid(etree.fromstring(text.encode()))


@given(trees.rulesets)
def test_what_is_written_reads_back_the_same(ruleset):
    for format in WRITABLE:
        assert_round_trip(ruleset, format)


@pytest.mark.parametrize("format", WRITABLE)
def test_every_awkward_name_survives_in_every_place(format):
    for name in trees.AWKWARD:
        atom, term = tree.Literal(tree.Predicate(name, 0)), (name, name)
        pair = tree.Literal(tree.Predicate(name, 2), (term, String(name)))
        computed = tree.Test("lessThan", (tree.Call("-", (name, tree.Call("-", (term,)))), tree.Var(name)))
        total = tree.Aggregate("sum", tree.Call("+", (name, name)), atom)
        choice = tree.Choice(((atom, name), (tree.Test("equals", (term, name)), term)), name)
        body = tree.And((atom, tree.Naf(atom), pair, computed, tree.Test("equals", (choice, total))))
        column = tree.Column(name, "", True)
        ruleset = (
            tree.Rule((atom, pair), body, name),
            tree.Rule((pair,), label=term),
            tree.Priority((name, term, name)),
            tree.Priority((term, name)),
            tree.Declaration("sensor", name, (column,)),
            tree.Definition("object", name, (), name),
            tree.Definition("function", name, (tree.Var(name),), term),
            tree.Definition("relation", name, (), atom),
            tree.Definition("relation", name, (), None),
            tree.Mutex(atom, pair, atom),
        )
        assert_round_trip(ruleset, format)


@pytest.mark.parametrize("format", WRITABLE)
def test_merged_files_keep_their_own_member_apart_from_the_built_in(format):
    own = courteous.parse("member(ann, club). define length(?X) = 7. in(?X, length(a)) <- member(?X, club).")
    merged = own + courteous.parse("small(?X, length([a])) <- member(?X, [1]).")
    for rules in (own, merged):
        assert_round_trip(rules.statements, format)
    assert str(courteous.parse(merged.convert(format), format).run(engine="python")) == "in(ann, 7).\nsmall(1, 1).\n"


@pytest.mark.parametrize("format", WRITABLE)
def test_kif_only_forms_keep_their_meaning(format):
    text = "(<= (p (+) (* 3) (/ 4) '(f ?x 1)) true (or false (and))) (<= (q) false) (<= (r) (naf false))"
    converted = courteous.parse(courteous.parse(text, "kif").convert(format), format)
    assert str(converted.run(engine="python", all=True)) == "p(0, 3, 0.25, [f, '?x', 1]).\nr.\n"


def test_brml_keeps_to_the_1999_dtd_unless_the_rules_need_more():
    rules = courteous.parse("""
        mutex d(?O, ?A) and d(?O, ?B).
        <gold(?O)> d(?O, -1.5 * ?T) and neg e('3', "x", 2027-01-31, [1/3]) <- o(?O, ?T, ?) and (?T > 3 or naf neg f).
        priority a > b > c.
    """)
    DRAFT_DTD.assertValid(etree.fromstring(rules.convert("brml").encode()))
    assert not DRAFT_DTD.validate(etree.fromstring(courteous.parse("input t(a).").convert("brml").encode()))
