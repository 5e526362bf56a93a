"""What `check` finds."""

import pytest

import courteous
from courteous.compiler.analysis.lint_spellings import check_spellings

ONE = "<a> r(1). <b> r(2). <c> r(3). mutex r(?A) and r(?B). "
# The rules, with `§` where the one finding points; its severity; and part of what it says.
FINDINGS = [
    ("q(1). p(§?X) <- q(?Y).", "error", "nothing binds ?X"),
    ("q(1). p <- q(?Total) and §?total > 0.", "error", "did you mean ?Total?"),
    ("q(1). r(1, 2). p(?X) <- q(?X) and naf r(?X, §?Y).", "error", "`naf exists ?Y (...)`"),
    ("q(1). r. p(§?X) <- q(?X) or r.", "error", "?X"),
    ("p(§round(1, 2, 3)).", "error", "takes 1 to 2 arguments, not 3"),
    ("p(§abs(1, 2)).", "error", "takes 1 argument, not 2"),
    ("q. p <- §naf(q).", "error", "with a space"),
    ("input t(a). §input t(b).", "error", "declared in two different ways"),
    ("define f(?X) = 1. §define f(?X) = 2.", "error", "defined twice"),
    ("v(1). §v(?S) <- ?S = sum(?V for v(?V)).", "error", "v/1 -> v/1"),
    ("shipped. p <- §shiped.", "warning", "did you mean shipped?"),
    ("q(1). p <- §q(1, 2).", "warning", "differs from q/1"),
    ("q. p <- §neg q.", "warning", "write `naf q`"),
    ("p <- §startswith(a, b).", "warning", "did you mean startsWith?"),
    ("p <- §startsWith(a).", "warning", "takes 2 arguments"),
    ("p(?N) <- §length([a], ?N).", "warning", "`?Result = length(...)`"),
    ("p <- §distinct(a, b).", "warning", "`!=`"),
    ("p <- §true.", "warning", "no condition"),
    ("q(1). §q(1, 2).", "warning", "with 1 and with 2 arguments"),
    ("<gold> p. <late> neg p. §priority late > golt.", "warning", "did you mean gold?"),
    ("<a> p. <b> neg p. §overrides(a, b). overrides(b, a).", "warning", "cycle: a > b > a"),
    (ONE + "§overrides(a, b). overrides(b, c).", "warning", "add `overrides(a, c).`"),
]
SLIPS = [
    ("e(1). §neg(ships(?O)) <- e(?O).", "write `neg p`"),
    ("<a> p. <b> neg p. §Overrides(a, b).", "stated with `overrides`"),
    ("q(1.5). §p(rond(?X, 2)) <- q(?X).", "did you mean round?"),
    ("q(1.5). §p(?Y) <- q(?X) and ?Y = 2 * Abs(?X).", "did you mean abs?"),
    ("q(a). §p(X) <- q(X).", "write ?X"),
    ("q(a, b). §p(?X) <- q(?X, _).", "write ?"),
    ("tier(ann, Gold). p(?X) <- §tier(?X, gold).", "write them alike"),
    ('e(1). k(?X, "top") <- e(?X). p(?X) <- e(?X) and naf §k(?X, top).', "write them alike"),
    ("kind(gift§-card).", "'gift-card'"),
    ("<rule§-1> p.", "'rule-1'"),
]
SOUND = [
    ONE + "priority a > b > c.",
    "<a> p. <b> neg p and q. <c> neg q. overrides(a, b). overrides(b, c).",
    "n(1). <promo(?N)> p <- n(?N). <base> neg p. overrides(promo(1), base).",
    "input t(a). p(?X) <- t(?X) and naf exists ?Y (t(?Y) and ?Y > ?X).",
    "t(a). t(A). p <- t(a). q <- t(A).",
    "tier(Gold). perk(Gold) <- tier(Gold).",
    "q(1). p(bound(?X), 'round'(?X)) <- q(?X).",
    "q(ground(1)). p(?X) <- q(ground(?X)).",
    "define six = 6. p(six-1).",
    "override(a, b). p <- override(?, ?).",
]


def assert_one(findings, text, severity, said):
    [finding] = findings
    assert (finding.severity, finding.place.column) == (severity, text.index("§") + 1)
    assert said in f"{finding.message} {finding.hint}"


@pytest.mark.parametrize(("text", "severity", "said"), FINDINGS)
def test_findings(text, severity, said):
    assert_one(courteous.parse(text.replace("§", "")).check().findings, text, severity, said)


@pytest.mark.parametrize(("text", "said"), SLIPS)
def test_slips(text, said):
    assert_one(check_spellings(courteous.parse(text.replace("§", "")).compiler.survey), text, "warning", said)


@pytest.mark.parametrize("text", SOUND)
def test_sound_rules_have_no_findings(text):
    rules = courteous.parse(text)
    assert [*rules.check().findings, *check_spellings(rules.compiler.survey)] == []


def test_all_findings_come_at_once():
    report = courteous.parse("a(?X). b(?Y). c <- d. e(1). e(1, 2). <x> f. overrides(x, y).").check()
    assert (len(report.errors), len(report.warnings)) == (2, 3)


def test_kifs_not_that_was_meant_as_failure():
    text = "(q a) (r a) (<= (p ?x) (r ?x) §(not (q ?x)))"
    assert_one(courteous.parse(text.replace("§", ""), "kif").check().findings, text, "error", "(naf (q ...))")


def test_a_prioritized_label_in_two_files():
    ours = courteous.parse("<base> p. <late> neg p. priority late > base.", name="ours.clp")
    [finding] = (ours + courteous.parse("<late> q.", name="theirs.clp")).check().findings
    assert (finding.place.file, finding.notes[0].place.file) == ("theirs.clp", "ours.clp")


@pytest.mark.parametrize(
    ("text", "structure", "cycles"),
    [
        ("a. b <- a and naf c. c <- a.", "acyclic", []),
        ("a. a <- b. b <- a. c <- naf a.", "stratified", ["a/0 -> b/0 -> a/0"]),
        ("a <- naf b. b <- naf a.", "not stratified", ["a/0 -> b/0 -> a/0"]),
        ("<x> a. <y> neg a <- b. b <- a. priority y > x.", "not stratified", ["a/0 -> neg a/0 -> b/0 -> a/0"]),
    ],
)
def test_structure(text, structure, cycles):
    def steps(cycle):
        return set(cycle.split(" -> "))

    report = courteous.parse(text).check()
    assert (report.structure, [*map(steps, report.cycles)]) == (structure, [*map(steps, cycles)])
