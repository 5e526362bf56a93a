"""Production rules: reading, running, and the tasks of Waldinger and Stickel's report."""

from pathlib import Path

import pytest
import z3

import courteous
from courteous import InputError, LimitError
from courteous.compiler.limits import Limits
from courteous.compiler.program import Atom
from courteous.compiler.syntax.tree import Predicate, Var
from courteous.verify import ProductionVerifier, load_productions, parse_productions
from courteous.verify.production.invariants import certify
from courteous.verify.production.reader import read_claim
from courteous.verify.production.theory import Theory
from courteous.verify.solver import Budget

SAMPLES = Path(__file__).parents[3] / "samples"
BILLING = load_productions(SAMPLES / "billing/billing.prod")
BIRDS = load_productions(SAMPLES / "birds/birds.prod")


def verifier(text, **options):
    return ProductionVerifier(parse_productions(text), **options)


def run(system, facts, **options):
    system = parse_productions(system) if isinstance(system, str) else system
    return system.run(courteous.parse(facts), **options)


def shown(items):
    return [*map(str, items)]


def test_firing_deletes_what_it_matched():
    done = run("red(?X), not big(?X) -> blue(?X).", "red(b). big(a). red(a).")
    assert shown(done.trace) == ["rule1(b): -red(b), +blue(b)"]
    assert (shown(done.memory), done.ending) == (["big(a)", "blue(b)", "red(a)"], "final")


def test_halt_stops_at_once():
    done = run("yellow(?X) -> HALT. red(?X) -> blue(?X).", "yellow(a). red(b).")
    assert (shown(done.memory), done.ending) == (["red(b)"], "halted")


def test_a_rule_is_blocked_only_when_a_more_specific_one_applies():
    """The report's Rule 1' would leave the sparrow in the aeroplane unable to fly."""
    done = run(BIRDS, "bird(sparrow). inAirplane(sparrow). bird(opus). penguin(opus).")
    assert [str(fact) for fact in done.memory if fact.name == "fly"] == ["fly(sparrow)", "neg fly(opus)"]
    assert done.ending == "loop"


def test_a_constant_or_a_further_variable_makes_a_rule_more_specific():
    rules = "p(?X) -> plain(?X). p(a) -> special. p(?X), owns(?X, ?Y) -> owner(?X)."
    assert shown(run(rules, "p(a). p(b). p(c). owns(c, d).").memory) == ["owner(c)", "plain(b)", "special"]


def test_a_blocked_rule_fires_once_the_block_is_gone():
    rules = "p(?X) -> done(?X). p(?X), hold(?X) -> p(?X)."
    assert shown(run(rules, "p(a). hold(a).").trace) == ["rule2(a): -hold(a)", "rule1(a): -p(a), +done(a)"]


def test_a_seed_chooses_among_the_rules():
    endings = {tuple(shown(run(BILLING, "good(t). bad(t).", seed=seed).trace)) for seed in range(8)}
    assert endings == {("rule1(t): +set(t), +priority(t)",), ("rule2(t): +set(t), +normal(t)",)}


def test_a_memory_from_tables(tmp_path):
    (tmp_path / "bad.csv").write_text("customer\nAnn Lee\n007\n")
    done = BILLING.run([tmp_path / "bad.csv", {"long": ["007"]}])
    assert [fact.args for fact in done.memory if fact.name == "normal"] == [("Ann Lee",)]


def test_a_memory_holds_no_rules():
    with pytest.raises(InputError, match="plain facts"):
        run(BILLING, "good(?X) <- long(?X). long(a).")


def test_growing_terms_stop_a_run():
    with pytest.raises(LimitError, match="nested more than"):
        run("n(?X) -> n(s(?X)).", "n(z).")


@pytest.mark.parametrize(
    "text",
    [
        "<r> a(?X), not b(?X) --> c(?X, max(?X)).",
        "<r> a(?X) AND NAF b(?X) \u2192 c(?X, max(?X)). % a comment",
        "\ufeff<r> a(?X),\r\n not b(?X)\r\n -> c(?X, max(?X)).\r\n",
    ],
)
def test_spellings(text):
    assert shown(run(text, "a(1).").memory) == ["c(1, 'max'(1))"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("red(?X), not big(?Y) -> red(?X).", r"1:18: error: nothing gives \?Y a value"),
        ("red(?X) -> red(?Z).", r"nothing gives \?Z a value"),
        ("red(?X), not big(?) -> a.", r"nothing gives \? a value"),
        ("a -> not b.", "cannot add `not`"),
        ("a, not(b) -> c.", "takes no brackets"),
        ("HALT -> a.", "belongs on the right"),
        ("a <- b.", "expected `,` or `->`"),
        ("n(?X) -> n(?X + 1).", "do not compute"),
        ("n(?X), ?X > 1 -> a.", "do not compute"),
        ("a -> b\nb -> c.", "full stop"),
        ("<r> a -> b. <r> b -> c.", "two rules are named r"),
        ("a -> b. always a iff b implies a.", "read in two ways"),
        ("p(?X) -> a. never p(?X) and ?X = f(?Y).", "compare named variables"),
        ("good(?X) -> a. never god(?X).", "did you mean good"),
        ("good(?X) -> bad(?X). assume good(?X) xor bad(?X).", "no finite memory"),
        ("a -> b. assume finally a.", "about the first memory"),
        ("% nothing", "no production rules"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=message):
        verifier(text)


def test_the_two_conjectures_fall_as_in_the_report():
    first, second = ProductionVerifier(BILLING, spec=SAMPLES / "billing/conjectures.spec").properties()
    assert (shown(first.witness.facts), first.witness.history) == (["good(t)", "set(t)"], ())
    assert shown(second.witness.facts) == ["bad(t)", "good(t)"]
    assert second.witness.history == ("rule2(t): +set(t), +normal(t)",)


def test_the_full_specification_is_proved_and_needs_its_assumptions(tmp_path):
    text = (SAMPLES / "billing/specification.spec").read_text()
    (verdict,) = ProductionVerifier(BILLING + parse_productions(text)).properties()
    assert verdict
    for lemma in verdict.details:  # each can be read back, and is true
        assert ProductionVerifier(BILLING + parse_productions(text)).always(lemma.removeprefix("invariant: "))
    for assumption in (line for line in text.splitlines() if line.startswith("assume")):
        (weakened,) = ProductionVerifier(BILLING + parse_productions(text.replace(assumption, ""))).properties()
        assert weakened.status == "refuted"


def test_an_invariant_about_two_objects():
    lock = verifier("""
        want(?X), free -> holds(?X).
        holds(?X) -> free, want(?X).
        assume never holds(?).
    """)
    assert lock.never("holds(?X) and holds(?Y) and ?X != ?Y")


def test_atoms_with_many_arguments():
    check = verifier("""
        order(?O, ?C, new, ?K, ?R, ?W), good(?C) -> order(?O, ?C, approved, ?K, ?R, ?W), good(?C).
        order(?O, ?C, approved, ?K, north, ?W) -> bill(?O, ?C).
        assume order(?, ?, ?State, ?, ?, ?) implies ?State = new.
        assume never bill(?, ?).
    """)
    assert check.always("bill(?O, ?C) implies good(?C)")
    assert check.finally_("initially order(?O, ?C, new, ?K, north, ?W) and good(?C) implies bill(?O, ?C)")


def test_a_fault_that_needs_three_objects_and_a_long_history():
    chain = "".join(f"at{n}, job(?X), not done(?X) -> at{n + 1}, done(?X)." for n in range(3))
    chain += "".join(f"at{n} -> at{n + 1}." for n in range(3, 6))
    verdict = verifier(chain, assume=f"never {' or '.join(f'at{n}' for n in range(1, 7))}", bound=2).never("at6")
    assert (len(verdict.witness.facts), len(verdict.witness.history)) == (4, 6)


def test_a_wrong_invariant_is_not_certified():
    goal = read_claim("never normal(?X) and priority(?X)").breach
    theory = Theory(BILLING, [goal], Budget(Limits()))
    start = theory.first(read_claim("normal(?X) or priority(?X)").breach)
    both = (Atom(Predicate("normal", 1), (Var("X"),)), Atom(Predicate("priority", 1), (Var("X"),)))
    assert not certify(theory, start, goal, [both])
    assert not certify(theory, start, goal, [])


def test_terms_with_function_symbols():
    check = verifier("farmer(?X) -> banker(mother(?X)).", assume="never banker(?)")
    assert check.always("banker(mother(?X)) implies initially farmer(?X)")
    assert check.never("banker(john) or banker(father(?))")
    assert shown(check.never("banker(mother(mother(ann)))").witness.facts) == ["farmer(mother(ann))"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a(?X), not b(?X) -> a(?X), b(?X).", "each firing of rule1 "),
        ("n(s(?X)) -> n(?X).", "lowers the size of n(?X)"),
        ("at(?X, new) -> at(?X, paid). at(?X, paid) -> at(?X, sent).", "the number of at(?X, "),
        ("e(?X, ?Y), e(?Y, ?Z), not e(?X, ?Z) -> e(?X, ?Y), e(?Y, ?Z), e(?X, ?Z).", "the number of "),
        ("a(?X) -> b(f(?X)), b(g(?X)). b(?X), not c(?X) -> b(?X), c(?X).", "lowers the number of a(?X)"),
        ("p(?X), not q(?X) -> p(?X), q(?X). q(?X), not p(?X) -> .", "the number of"),
        ("a -> b. c -> c. assume never c.", "<rule2> can never fire"),
    ],
)
def test_orderings(text, reason):
    verdict = verifier(text).terminates()
    assert verdict
    assert reason in "\n".join(verdict.details)


def test_the_billing_ordering_is_the_one_that_the_report_had_to_be_given():
    (line,) = ProductionVerifier(BILLING).terminates().details
    assert "rule1, rule2, rule3 raises the number of set(?X)" in line


def test_the_bird_rules_loop():
    witness = ProductionVerifier(BIRDS).terminates().witness
    assert (shown(witness.facts), witness.history) == (["bird(t)", "fly(t)"], ("rule1(t): no change",))


def test_a_loop_after_a_stem():
    verdict = verifier("a -> b. b -> c. c -> d. d -> b. assume never b or c or d.").terminates()
    assert "after firing 4 is as it was after firing 1" in verdict.details[0]


def test_growth_is_an_endless_run_though_no_memory_repeats():
    verdict = verifier("a(?X) -> b(s(?X)). b(?X) -> a(?X).").terminates()
    assert (verdict.status, len(verdict.witness.history)) == ("refuted", 4)


def test_a_rising_count_is_no_ordering_when_terms_grow():
    verdict = verifier("n(?X), not n(s(?X)) -> n(?X), n(s(?X)).", bound=2).terminates()
    assert (verdict.status, verdict.witness) == ("unknown", None)
    assert "up to 2 firings" in verdict.bound


def test_firing_and_unreachability():
    assert shown(ProductionVerifier(BILLING).fires("rule3").witness.facts) == ["bad(t)", "long(t)"]
    loyal = ProductionVerifier(BILLING, assume="bad(?X) implies long(?X)")
    assert loyal.unreachable("rule2")
    assert loyal.fires("rule2").status == "refuted"
    assert loyal.dead_rules().details[0].endswith("<rule2> can never fire")
    with pytest.raises(InputError, match="did you mean rule"):
        loyal.fires("rule9")


def test_consistency():
    assert ProductionVerifier(BIRDS).consistent().status == "refuted"
    assert ProductionVerifier(BIRDS, assume="never fly(?) or neg fly(?)").consistent()
    exclusive = BILLING + parse_productions("mutex priority(?X) and normal(?X).")
    assert ProductionVerifier(exclusive).consistent().status == "refuted"
    assert ProductionVerifier(exclusive, assume="priority(?X) or normal(?X) implies set(?X)").consistent()


def test_given_facts_fix_their_predicates():
    check = ProductionVerifier(BILLING, {"bad": ["bob", "cleo"], "long": ["cleo"], "normal": []})
    assert check.always("normal(?X) implies ?X = bob")
    assert check.never("normal(bob)").witness.history == ("rule2(bob): +set(bob), +normal(bob)",)


def answer(system, conjecture):
    solver = z3.Solver(ctx=z3.Context())
    solver.set(timeout=20_000)
    solver.from_string(system.smtlib() + conjecture)
    return str(solver.check())


def test_the_exported_theory_settles_the_reports_conjectures():
    system = BILLING + load_productions(SAMPLES / "billing/conjectures.spec")
    memory = (
        "(define-fun w () Memory (store (store ((as const Memory) false) (p_good (other 1)) true) ({} (other 1)) true))"
    )
    assert answer(system, memory.format("p_set") + "(assert (property1 done w))") == "unsat"
    assert answer(system, memory.format("p_bad") + "(assert (property2 (then (r_rule2 (other 1)) done) w))") == "unsat"
    assert (
        answer(system, memory.format("p_bad") + "(assert (not (property2 (then (r_rule1 (other 1)) done) w)))")
        == "unsat"
    )
    blocked = "(declare-const w Memory) (declare-const t Term) (assert (applic (r_rule2 t) w))"
    assert answer(system, blocked) == "sat"
    assert answer(system, blocked + "(assert (select w (p_long t)))") == "unsat"


def test_any_name_is_safe_in_the_exported_theory():
    system = parse_productions(
        r"""<'a) (check-sat'> 'or'(?'x y', "|\n", 1, '1', [], f(é)), and -> neg 'or'(1), HALT."""
    )
    assert answer(system, "(declare-const w Memory) (assert (appl w))") == "sat"
