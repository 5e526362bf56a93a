"""KIF's operators, run on every engine."""

import pytest

import courteous
from courteous.compiler.errors import InputError
from courteous.compiler.runtime.values import show
from courteous.compiler.source import Source
from courteous.compiler.syntax.kif_reader import read_formula

WORLD = """
(man al) (man bo) (man cy) (wife al di) (friend al ed) (friend bo di) (friend bo ed)
(age al 30) (age bo 30) (age cy 50) (not (rich al)) (rich bo)
(defrelation adult (?x) := (exists (?a) (and (age ?x ?a) (>= ?a 18))))
(defrelation between (?x ?low ?high) := (and (=< ?low ?x) (=< ?x ?high)))
(defrelation sorted (?l) := (or (null ?l) (single ?l)
  (and (> (length ?l) 1) (=< (first ?l) (nth ?l 2)) (sorted (rest ?l)))))
(deffunction fib (?n) := (cond ((< ?n 2) ?n) (true (+ (fib (- ?n 1)) (fib (- ?n 2))))))
(deffunction friends (?x) := (setofall ?y (friend ?x ?y)))
(deffunction safe-ratio (?a ?b) := (if (zero ?b) 0 (/ ?a ?b)))
(defobject men := (setofall ?x (man ?x)))
(defobject crowd := (length men))
"""
CASES = {
    # Each quantifier has variables of its own.
    "(and (man ?x) (exists (?y) (wife ?x ?y)) (exists (?y) (friend ?x ?y)))": ["al"],
    "(and (man ?x) (exists (?x) (wife ?x di)))": ["al", "bo", "cy"],
    "(and (man ?x) (naf (exists (?y) (friend ?x ?y))))": ["cy"],
    "(and (man ?x) (forall (?y) (=> (friend ?x ?y) (= ?y ed))))": ["al", "cy"],
    "(and (man ?x) (forall ((?y man)) (=< (the ?a (age ?y ?a)) (the ?a (age ?x ?a)))))": ["cy"],
    "(and (man ?x) (forall (?y) (=> (friend al ?y) (exists (?z) (and (friend ?x ?z) (= ?z ?y))))))": ["al", "bo"],
    "(and (man ?x) (forall (?y) (or (naf (friend ?x ?y)) (wife al ?y))))": ["cy"],
    "(and (man ?x) (=> (age ?x 30) (rich ?x)))": ["bo", "cy"],
    "(and (man ?x) (<=> (age ?x 50) (rich ?x)))": ["al"],
    # `not` is classical, except of a built-in.
    "(not (rich ?x))": ["al"],
    "(and (man ?x) (naf (rich ?x)))": ["al", "cy"],
    "(and (age ?x ?a) (not (or (< ?a 40) (= ?x al))))": ["cy"],
    "(= ?x (setofall ?y (exists (?m) (friend ?m ?y))))": ["{di, ed}"],
    "(= ?x (setofall ?y (and (man ?y) (exists (?z) (friend ?y ?z)))))": ["{al, bo}"],
    "(and (man ?m) (= ?x (listof ?m (friends ?m))))": ["[al, {ed}]", "[bo, {di, ed}]", "[cy, {}]"],
    "(= ?x (setofall (length (friends ?m)) (man ?m)))": ["{0, 1, 2}"],
    "(= ?x (sumall ?a (age ?m ?a)))": ["110"],
    "(= ?x (sumall ?a (exists (?m) (age ?m ?a))))": ["80"],
    "(= ?x (listof (countall ?m (man ?m)) (minall ?a (age ? ?a)) (avgall ?a (age ? ?a))))": ["[3, 30, 110/3]"],
    "(= ?x (the ?w (wife al ?w)))": ["di"],
    "(= ?x (the ?w (wife bo ?w)))": [],
    "(and (age ?m ?a) (= ?x (cond ((rich ?m) first) ((< ?a 40) second) ((man ?m) third))))": [
        "first",
        "second",
        "third",
    ],
    "(and (man ?m) (= ?x (if (wife ?m ?w) ?w)))": ["di"],
    "(and (item ?b (listof 0 4)) (= ?x (safe-ratio 1 ?b)))": ["0", "0.25"],
    "(and (adult ?x) (age ?x ?a) (between ?a 40 60))": ["cy"],
    "(and (item ?x (listof (listof) (listof 1 2 2) (listof 2 1))) (sorted ?x))": ["[]", "[1, 2, 2]"],
    "(and (item ?x (listof (listof 1 2) (listof 1 3 2))) (naf (sorted ?x)))": ["[1, 3, 2]"],
    "(= ?x (fib 30))": ["832040"],
    "(fib 10 ?x)": ["55"],
    "(and (member ?x men) (= crowd 3) (rich ?x))": ["bo"],
    "(and (= ?x yes) (item (first (listof 1 2 3)) (butlast (listof 3 4 1 2))))": ["yes"],
}


def test_operators(engine):
    rules = courteous.parse(WORLD + "".join(f"(<= (case {n} ?x) {query})" for n, query in enumerate(CASES)), "kif")
    expected = {f"case({n}, {value})." for n, values in enumerate(CASES.values()) for value in values}
    assert set(str(rules.run(engine=engine, show="case")).splitlines()) == expected


@pytest.mark.parametrize("optimize", [True, False])
def test_operators_in_queries(optimize):
    rules = courteous.parse(WORLD, "kif")
    for query, values in CASES.items():
        formula = read_formula(Source(query.replace("(not (rich", "(neg (rich")))
        answers = rules.query(formula, engine="python", optimize=optimize)
        column = answers.variables.index("x")
        assert {show(row[column]) for row in answers.rows} == set(values), query


def test_the_refuses_two_values(engine):
    with pytest.raises(InputError, match="more than one"):
        courteous.parse("(p 1) (p 2) (q (the ?x (p ?x)))", "kif").run(engine=engine, all=True)


def test_not_is_failure_in_a_query():
    answers = courteous.parse(WORLD, "kif").query(read_formula(Source("(and (man ?x) (not (rich ?x)))")))
    assert [answer["x"] for answer in answers] == ["al", "cy"]
