"""What the language's constructs mean, on every engine. Each case is rules, and what `run` prints for them."""

import pytest

import courteous
from courteous.backends import registry
from courteous.compiler.runtime.values import show
from courteous.settings import ignore

CASES = {
    "team defeat": (
        "<a> p. <b> p. <c> neg p. <d> neg p. overrides(a, c). overrides(b, d).",
        "p.",
    ),
    "a refuted candidate still refutes": (
        "<a> x. <b> y. <c> z. mutex x and y. mutex y and z. overrides(a, b). overrides(b, c).",
        "x.",
    ),
    "priorities from labels": (
        "offer(1, 5). offer(2, 7). <promo(?N)> off(?P) <- offer(?N, ?P). mutex off(?A) and off(?B)."
        "overrides(promo(?A), promo(?B)) <- ?A > ?B.",
        "off(7). overrides(promo(2), promo(1)).",
    ),
    "a chain with variables": (
        "n(1). <base> r(0). <special(?N)> r(?N) <- n(?N). mutex r(?A) and r(?B). priority special(?N) > base.",
        "r(1).",
    ),
    "a conditional mutex": (
        "<x> at(a, 1). <x> at(a, 2). <x> at(b, 1). <x> at(b, 2). small(a)."
        "mutex at(?T, ?P) and at(?T, ?Q) given small(?T).",
        "at(b, 1). at(b, 2).",
    ),
    "a mutex with arithmetic": ("<x> s(1). <x> s(2). <x> s(4). mutex s(?N) and s(?N + 1).", "s(4)."),
    "a fact with an aggregate": ("n(1). n(2). total(sum(?X for n(?X))).", "total(3)."),
    "a long sum": (f"n(1.5). r(1000{' - ?X' * 500}) <- n(?X).", "r(250)."),
    "a deep computation": (f"n(-1.5). r(?X) <- n(?X) and naf {'abs(' * 60}?X{')' * 60} > 2.", "r(-1.5)."),
    "one name with two arities": (
        "k(a). j(b). <hi> p(?K, 1) <- k(?K). <lo> p(?K, 2) <- k(?K). mutex p(?K, ?A) and p(?K, ?B). priority hi > lo."
        "<hi> p(?K, 7, 7) <- j(?K). <lo> p(?K, 8, 8) <- j(?K). mutex p(?K, ?A, ?C) and p(?K, ?B, ?D).",
        "p(a, 1). p(b, 7, 7).",
    ),
    "a minimum gives a sum its groups": (
        "a(k1, 5). b(k2, 7). r(?K, ?S, ?M) <- ?S = sum(?T for a(?K, ?T)) and ?M = min(?X for b(?K, ?X)).",
        "r(k2, 0, 7).",
    ),
    "nested conditions guard each other": (
        "k(a). k(b). v(a, 2). v(b, 0). skip(b, why)."
        "r(?K, ?S) <- k(?K) and ?S = sum(1 / ?V for v(?K, ?V)) and naf skip(?K, ?)."
        "s(?K) <- k(?K) and naf exists ?V (v(?K, ?V) and 1 / ?V > 3) and naf skip(?K, ?)."
        "t(?K) <- k(?K) and sum(1 / ?V for v(?K, ?V)) > 0 and count(?W for skip(?K, ?W)) = 0.",
        "r(a, 0.5). s(a). t(a).",
    ),
    "a definition guards another": (
        "define inverse(?X, ?Y) <- ?Y = 1 / ?X. define usable(?X) <- ?X != 0. n(0). n(2)."
        "r(?Y) <- n(?X) and inverse(?X, ?Y) and usable(?X). s(?X) <- n(?X) and inverse(?X, 0.5) and usable(?X).",
        "r(0.5). s(2).",
    ),
    "definitions inside an aggregate and after it": (
        "define vat = 0.19. define gross(?N) = round(?N * (1 + vat), 2). define small(?X) <- ?X < 50. v(10). v(90)."
        "total(sum(gross(?P) for v(?P) and small(?P))). ship(gross(5)) <- total(?T) and small(?T).",
        "ship(5.95). total(11.9).",
    ),
    "a definition does not undo a guard": (
        "define big(?X) <- ?X * 2 > 0. v(a, 1). v(b, ask). fine(?K) <- v(?K, ?P) and isNumber(?P) and big(?P)."
        "odd(?K) <- v(?K, ?) and naf fine(?K). r(?K) <- v(?K, ?P) and naf odd(?K) and big(?P).",
        "fine(a). odd(b). r(a).",
    ),
    "a dash is a value like any other": ("a('-'). b('-'). n(?N) <- ?N = count(? for a(?X) or b(?Y)).", "n(2)."),
    "terms that clingo would multiply out": (
        "t(1700000005). t(1700000100). p(?T) <- t(?T) and (?T - 1700000000) * 1000 < 60000."
        "v(30). v(2147483647). q(?Y) <- v(?Y) and ?Y >= 2147483640 and ?Y <= 2147483647.",
        "p(1700000005). q(2147483647).",
    ),
    "comparisons whose bounds clingo would narrow for ever": (
        "n(1). n(5). n(1000000). a(?X) <- n(?X) and n(?Y) and ?X < ?Y and ?Y < ?X and ?X > 0 and ?Y < 2000000000."
        "b(?X) <- n(?X) and n(?Y) and ?X = ?Y + 1 and ?Y = ?X + 1 and ?X > 0."
        "c(?Y) <- n(?X) and n(?Y) and ?X < ?Y and ?Y < ?X * 10 and ?X > 0.",
        "c(5).",
    ),
    "empty text": ("t(abc). p(?X) <- t(?X) and endsWith(?X, '') and startsWith(?X, '').", "p(abc)."),
    "a long list": (f"n(7). n(300). p(?X) <- n(?X) and member(?X, {[*range(300)]}).", "p(7)."),
    "many guarded results": (
        "k(1). k(2). r(9). p(?X) <- k(?X)"
        + "".join(f" and ?Y{n} = 2 / (?X * ?X - ?X - 1) and naf r(?Y{n})" for n in range(14))
        + ".",
        "p(1). p(2).",
    ),
    "several heads": ("a(1). b(?X) and neg c(?X) <- a(?X).", "b(1). neg c(1)."),
    "exact numbers": (
        "n(0.1). r(?X + 0.2, ?X / 3, 1 / 8, 2.50 * 2, 65536 * 65536) <- n(?X).",
        "r(0.3, 1/30, 0.125, 5, 4294967296).",
    ),
    "the edges of 32 bits": (
        "n(2147483647). n(-2147483647). r(?X + 1, ?X - 1, -?X) <- n(?X). big(?X) <- r(?X, ?, ?) and ?X > 2147483647.",
        "big(2147483648). r(-2147483646, -2147483648, 2147483647). r(2147483648, 2147483646, -2147483647).",
    ),
    "the edges of 64 bits": (
        "n(9223372036854775806). r(?X + 1, -?X - 1) <- n(?X) and ?X > 4611686018427387904.",
        "r(9223372036854775807, -9223372036854775807).",
    ),
    "arithmetic in any argument": ("n(1). n(2). next(?X) <- n(?X) and n(?X + 1) and naf n(?X * 5).", "next(1)."),
    "counting up": ("n(0). n(?X + 1) <- n(?X) and ?X < 3.", "n(0). n(1). n(2). n(3)."),
    "patterns": (
        "has(box(a, [1, 2])). in(?T, ?Y) <- has(?B) and ?B = box(?T, [?, ?Y]). wrapped(f(?T)) <- in(?T, ?).",
        "in(a, 2). wrapped(f(a)).",
    ),
    "a guard in any place": ("q(0). q(4). u(?U) <- ?U = 10 / ?Q and q(?Q) and ?Q != 0.", "u(2.5)."),
    "a guard that could fail itself": ("q(0). q(4). q(x). u(10 / ?Q) <- q(?Q) and ?Q > 0 and isNumber(?Q).", "u(2.5)."),
    "a guard outside a negation": (
        "q(0). q(4). lim(1). ok(?Q) <- q(?Q) and ?Q != 0 and naf exists ?L (lim(?L) and ?L / ?Q > 1).",
        "ok(4).",
    ),
    "a guard outside an aggregate": (
        "v(a, 1). v(b, x). good(a). s(?K, ?S) <- good(?K) and ?S = sum(?V for v(?K, ?V)).",
        "s(a, 1).",
    ),
    "a guard in one branch": ("q(0). ok <- q(?Q) and (?Q = 0 or (?Q != 0 and 1 / ?Q > 0)).", "ok."),
    "aggregates": (
        "o(a). o(b). l(a, 1, 2.5). l(a, 2, 2.5). l(a, 3, 4)."
        "t(?O, count(?I for l(?O, ?I, ?)), sum(?P for l(?O, ?, ?P))) <- o(?O)."
        "m(?O, min(?P for l(?O, ?, ?P)), max(?P for l(?O, ?, ?P)), avg(?P for l(?O, ?, ?P))) <- o(?O).",
        "m(a, 2.5, 4, 3). t(a, 3, 9). t(b, 0, 0).",
    ),
    "a sum past 32 bits": ("v(a, 2000000000). v(b, 2000000000). s(sum(?V for v(?, ?V))) <- 1 = 1.", "s(4000000000)."),
    "an aggregate that binds its groups": ("v(a, 1). v(a, 2). s(?K, ?S) <- ?S = sum(?V for v(?K, ?V)).", "s(a, 3)."),
    "an aggregate that reads the outside": (
        "v(1). v(2). v(5). rank(?X, ?N) <- v(?X) and ?N = count(?Y for v(?Y) and ?Y > ?X).",
        "rank(1, 2). rank(2, 1). rank(5, 0).",
    ),
    "nested aggregates": (
        "v(a, 1). v(a, 2). v(b, 7). k(a). k(b). top(?M) <- ?M = max(?S for k(?K) and ?S = sum(?V for v(?K, ?V))).",
        "top(7).",
    ),
    "an aggregate over branches": ("a(1). a(2). b(2, x). n(?N) <- ?N = count(?X for a(?X) or b(?X, ?)).", "n(3)."),
    "an aggregate inside a recursion": (
        "r(1). e(1, 2). e(2, 3). e(3, 4). big(3)."
        "r(?Y) <- r(?X) and e(?X, ?Y) and count(?B for big(?B) and ?B < ?Y) = 0.",
        "r(1). r(2). r(3).",
    ),
    "an aggregate over a settled cycle": (
        "m(a, b). m(b, c). w(?X) <- m(?X, ?Y) and naf w(?Y). n(?N) <- ?N = count(?X for w(?X)).",
        "n(1). w(b).",
    ),
    "for all": (
        "o(a). o(b). o(c). l(a, 1). l(b, 1). l(b, 2). ok(1).all(?O) <- o(?O) and forall ?L (l(?O, ?L) implies ok(?L)).",
        "all(a). all(c).",
    ),
    "if": (
        "n(0). n(5). n(50). s(?N, if ?N = 0 then none else if 100 / ?N > 10 then small else large) <- n(?N).",
        "s(0, none). s(5, small). s(50, large).",
    ),
    "definitions": (
        "define fact(?N) = if ?N = 0 then 1 else ?N * fact(?N - 1). define twice(?X) = 2 * ?X. define six = twice(3)."
        "define adult(?A) <- ?A >= 18. age(20). age(3). r(fact(six), ?A) <- age(?A) and adult(?A).",
        "r(720, 20).",
    ),
    "a negation under an undefined condition": (
        "n(1). q(5). u(?X) <- n(?X) and naf u(?X). p(?X) <- u(?X) and naf exists ?Z (q(?Z) and ?Z > ?X).",
        "undefined u(1).",
    ),
    "a positive loop is false": ("a <- b. b <- a. c <- naf a. d <- naf d and a.", "c."),
    "names that engines reserve": (
        "not(not). halt. shell(ls). undefined(table). 'A b'('[]'). a_b(end_of_file). import(None)."
        "ok(?A, ?B, ?C, ?D, ?None) <- 'not'(?A) and halt and shell(ls) and undefined(?B) and 'A b'(?C) and a_b(?D)"
        " and import(?None) and ?B != dynamic.",
        "ok(not, table, '[]', end_of_file, None).",
    ),
}


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("name", CASES)
def test_conclusions(engine, optimize, name):
    rules, expected = CASES[name]
    if (engine, name, optimize) == ("xsb", "a long list", False) and not registry.backend(engine).status().emulated:
        with pytest.raises(courteous.UnsupportedError, match="250 items"):
            courteous.parse(rules).run(engine=engine, optimize=optimize, report=ignore)
        return
    found = courteous.parse(rules).run(engine=engine, optimize=optimize, report=ignore)
    assert str(found).replace("\n", " ").strip() == expected


AWKWARD = [
    "Ann Lee",
    "é€😀",
    "a'b\"c\\",
    "x\n\ty\r",
    "",
    "%*",
    '_num("1")',
    "f(1)",
    "1",
    "not",
    "[]",
    "a,b)",
    "\x7f\x85",
]


def test_text_stays_text(engine):
    rows = [(text, courteous.String(text), (text, text)) for text in AWKWARD]
    facts = "".join(f"said({', '.join(map(show, row))})." for row in rows)
    found = courteous.parse(facts + "echo(?A, ?B, ?C, {?A}) <- said(?A, ?B, ?C) and ?A != ?B.").run(engine=engine)
    assert {each.values for each in found} == {(a, b, c, ("setof", a)) for a, b, c in rows}


FAILURES = {
    "q(0). t(1). d(?M) <- q(?Q) and ?R = 10 / ?Q and ?M = min(?T for t(?T) and ?T > ?R).": "division by zero",
    "q(0). t(1). d <- q(?Q) and 10 / ?Q > 1 and min(?T for t(?T) and ?T > ?Q) > 0.": "division by zero",
    "q(0). y. d <- q(?Q) and ?R = 10 / ?Q" + " and (?R > 0 or y)" * 5 + ".": "division by zero",
    "define big(?X) <- ?X >= 0. q(0). d <- q(?Q) and 10 / ?Q > 1 and big(?Q).": "division by zero",
    "define big(?X) <- ?X >= 0. q(0). d <- q(?Q) and ?A = 1 / ?Q and ?B = 2 / ?Q and big(?A) and big(?B).": "by zero",
    "define big(?X) <- ?X >= 0. q(0). d <- q(?Q) and sum(1 / ?V for q(?V)) > 5 and big(?Q).": "division by zero",
    "q(0). d <- sum(1 / ?V for q(?V)) > 5 and sum(2 / ?W for q(?W)) > 5.": "division by zero",
    "o(1.234). o(lots). whole <- o(?T) and ?T = round(?T, 2).": "lots is not a number",
    "o(1.234). o(lots). whole <- o(?T) and ?R = round(?T, 2) and ?T = ?R.": "lots is not a number",
    "n(0). n(3). p(?X) <- n(?X) and ?X > mod(10, ?X).": "by zero",
    "line(0, 10, 5). line(2, 10, 5). ok <- line(?Q, ?T, ?T / ?Q).": "division by zero",
    "a(k, 5). b(j, 7). r(?K) <- sum(?T for a(?K, ?T)) >= count(?X for b(?K, ?X)).": r"nothing binds \?K",
    "define big(?X) <- ?X > 1. neg big(2).": "nothing may oppose it",
    f"q(0). ok <- q(?Q) and naf {'abs(' * 20}1 / ?Q{')' * 20} > 0.": "division by zero",
    "q(a, 0). u(?X, 10 / ?Q) <- q(?X, ?Q).": r"(?s)cannot compute 10 / 0: division by zero.*\?X = a, \?Q = 0",
    't("10"). big <- t(?T) and ?T > 9.': 'cannot compute "10" > 9',
    "t(a). n(?T + 1) <- t(?T).": "a is not a number",
    "q(0). ok <- q(?Q) and naf 1 / ?Q > 0.": "division by zero",
    "q(0). s(5). ok <- q(?Q) and s(1 / ?Q).": "division by zero",
    "q(0). s(5). ok <- q(?Q) and naf s(1 / ?Q).": "division by zero",
    "q(0). ok <- q(?Q) and 1 / ?Q > 0 and 2 / ?Q > 0.": "division by zero",
    "q(0). ok <- q(?Q) and (?Q = 0 or 1 / ?Q > 0).": "division by zero",
    "q(0). u <- naf u. ok <- q(?Q) and u and 1 / ?Q > 0.": "division by zero",
    "v(1). v(x). s(?S) <- ?S = sum(?V for v(?V)).": "cannot compute `sum`: x is not a number",
    "v(1). v(x). s(?S) <- ?S = max(?V for v(?V)).": "have no order",
    "v(1). v(2). s(?S) <- ?S = the(?V for v(?V)).": "more than one value",
    "u(1) <- naf u(1). n(?N) <- ?N = count(?X for u(?X)).": "cannot aggregate literals that are undefined",
    "p(1). p(?N) <- ?N = count(?X for q(?X)). q(?X) <- p(?X).": "depends on its own result: p/1 -> q/1 -> p/1",
}


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("rules", FAILURES)
def test_failures_stop_the_run(engine, optimize, rules):
    with pytest.raises(courteous.InputError, match=FAILURES[rules]):
        courteous.parse(rules).run(engine=engine, optimize=optimize)


def test_a_query_reports_its_own_failure_and_skips_others(engine):
    rules = courteous.parse("q(a, 0). q(b, 4). u(?X, 10 / ?Q) <- q(?X, ?Q).")
    assert str(rules.query("u(b, ?U)", engine=engine)) == "?U = 2.5\n"
    with pytest.raises(courteous.InputError, match="division by zero"):
        rules.query("u(a, ?U)", engine=engine)


def test_numbers_past_64_bits(engine):
    rules = courteous.parse("n(4294967296). r(?X * ?X * ?X + 0.5) <- n(?X).")
    if engine == "xsb":
        with pytest.raises(courteous.UnsupportedError, match="64 bits"):
            rules.run(engine=engine)
    else:
        assert str(rules.run(engine=engine)) == f"r({2**96}.5).\n"


def test_many_disjunctions_do_not_multiply(engine):
    body = " and ".join(f"(a{n}(?X) or ?X > {n})" for n in range(40))
    rules = courteous.parse(f"n(38). n(39). n(40). a39(39). ok(?X) <- n(?X) and {body}.")
    assert len(rules.compile("olp", report=ignore).splitlines()) < 400
    assert rules.run(engine=engine, report=ignore)["ok"] == [(39,), (40,)]


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize(
    ("rules", "conflicts"),
    [
        ("<a> p. <b> neg p. overrides(a, b). overrides(b, a).", ["p against neg p"]),
        ("x. <a> p. <b> neg p. overrides(a, b) <- x. overrides(b, a) <- x.", ["p against neg p"]),
        ("<a> p. <b> neg p. <c> p. overrides(a, b). overrides(b, a). overrides(c, b).", []),
        ("p(1). p(2). mutex p(?A) and p(?B). q. neg q.", ["p(1) against p(2)", "q against neg q"]),
    ],
)
def test_no_unsettled_conflict_is_silent(engine, optimize, rules, conflicts):
    found = courteous.parse(rules).run(engine=engine, optimize=optimize, report=ignore)
    assert [*map(str, found.conflicts)] == conflicts
