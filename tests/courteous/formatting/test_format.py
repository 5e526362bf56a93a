import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import courteous
from courteous.compiler.source import Source
from courteous.formatting import format_clp
from courteous.formatting.layout import WIDTH
from courteous.formatting.words import Marker
from tests import trees

SAMPLES = Path(__file__).parents[3] / "samples"
LONG = "x" * 40


@pytest.mark.parametrize(
    ("written", "laid_out"),
    [
        ("", ""),
        ("% only a comment", "% only a comment\n"),
        ("p( a,b ).q.", "p(a, b).\nq.\n"),
        ("< a >p(?X)<-q(?X)AND NAF r(?X)AND ?X>=-1.", "<a> p(?X) <- q(?X) and naf r(?X) and ?X >= -1.\n"),
        ("\n\np.\n\n\n\nq.\n\n", "p.\n\nq.\n"),
        ("p(1.50, 'a', AND, 2027-01-31).", "p(1.50, 'a', AND, 2027-01-31).\n"),
        ("INPUT t(a:NUMBER).PRIORITY a>b.", "input t(a: number).\npriority a > b.\n"),
        ("p.   % why\n   // how\nq /* so */ <- p.", "p.  % why\n// how\nq /* so */ <- p.\n"),
        ("p <- a and % first\n b.", "p <-\n    a  % first\n    and b.\n"),
        ("p.\r\nq  .\r\n", "p.\r\nq.\r\n"),
        (f"{LONG} <- {LONG} and {LONG}.", f"{LONG} <-\n    {LONG} and {LONG}.\n"),
        (f"p <- {LONG} and {LONG} and {LONG}.", f"p <-\n    {LONG}\n    and {LONG}\n    and {LONG}.\n"),
        (f"p({LONG}, {LONG}, {LONG}).", f"p(\n    {LONG}, {LONG},\n    {LONG}\n).\n"),
    ],
)
def test_layout(written, laid_out):
    assert format_clp(written) == laid_out
    assert format_clp(laid_out) == laid_out


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*/*.clp")), ids=lambda path: path.name)
def test_samples(path):
    written = path.read_text("utf-8")
    laid_out = format_clp(written)
    assert "".join(laid_out.split()) == "".join(written.split())
    assert format_clp(laid_out) == laid_out
    assert max(len(line.partition("%")[0]) for line in laid_out.splitlines()) <= WIDTH


@settings(max_examples=settings().max_examples // 2)
@given(trees.rulesets, st.randoms(use_true_random=True))
def test_meaning_and_comments_survive_anywhere_and_a_second_run_changes_nothing(ruleset, random):
    source = Source(courteous.Rules(ruleset).convert("clp"))
    written = source.text
    for number, offset in enumerate(sorted(set(Marker(source).offsets), reverse=True)):
        if written[offset - 1 : offset] in (" ", "\n", "(", ",") and random.random() < 0.15:
            gap = random.choice([" % note{}\n", "\n// note{}\n", " /* note{} */ ", "\n\n/* note{}\n */\n", "\n"])
            written = written[:offset] + gap.format(number) + written[offset:]
    laid_out = format_clp(written)
    assert courteous.parse(laid_out).statements == courteous.parse(written).statements
    assert re.findall(r"note\d+", laid_out) == re.findall(r"note\d+", written)
    assert format_clp(laid_out) == laid_out


def test_a_syntax_error_is_reported():
    with pytest.raises(courteous.InputError, match="prices:1:"):
        format_clp("p(a.", "prices")
