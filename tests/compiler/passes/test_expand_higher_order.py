import subprocess
import sys

import pytest

import courteous
from courteous.compiler.errors import InputError
from courteous.compiler.source import Source
from courteous.compiler.syntax.kif_reader import read_formula

WORLD = """
(likes ann bob) (likes bob cy) (knows ann cy) (tall bob)
(defrelation near (?x ?y) := (< (abs (- ?x ?y)) 2))
(defrelation linked (?x ?y) := (or (likes ?x ?y) (knows ?x ?y)))
(deffunction twice (?x) := (* 2 ?x))
(deffunction fact (?n) := (if (= ?n 0) 1 (* ?n (fact (1- ?n)))))
(deffunction total (?tree) := (if (list ?tree) (apply + (map total ?tree)) ?tree))
(= (age ann) 30) (= (age bob) 40)
(defobject limit := 10)
(function-name twice) (function-name fact) (function-name abs)
(comparison <) (comparison near) (comparison (setof (listof 1 5)))
(sentence s1 '(likes ann bob)) (sentence s2 '(and (tall bob) (not (tall ann)) (> (twice limit) 19)))
(sentence s3 '(or (tall ann) (likes cy ann))) (sentence s4 '(=> (tall bob) (near 1 (age ann))))
(formula '(+ limit (twice 2))) (formula '(if (tall bob) (fact 3) 0)) (formula ''limit)
"""
CASES = {
    "(holds likes ann ?x)": ["bob"],
    "(holds ?x ann cy)": ["knows", "linked"],
    "(?x bob)": ["tall"],
    "(and (comparison ?x) (holds ?x 1 5))": ["'<'", "{[1, 5]}"],
    "(and (comparison ?x) (naf (holds ?x 2 (- 2 1))))": ["'<'", "{[1, 5]}"],
    "(and (= ?r (setof (listof 1 5))) (holds ?r 1 ?x))": ["5"],
    "(holds item ?x (listof 1 2))": ["1", "2"],
    "(holds age ann ?x)": ["30"],
    "(= ?x (value twice 4))": ["8"],
    "(and (function-name ?f) (= ?x (value ?f (value ?f 3))))": ["12", "3", "720"],
    "(and (function-name ?f) (= ?x (apply ?f (listof 4))))": ["24", "4", "8"],
    "(and (function-name ?f) (= ?x (map ?f (listof 3 4))))": ["[3, 4]", "[6, 24]", "[6, 8]"],
    "(= ?x (map age (listof ann bob)))": ["[30, 40]"],
    "(= ?x (total (listof 1 (listof 2 (listof 3)) 4)))": ["10"],
    "(= ?x '(f limit))": ["[f, limit]"],
    "(= ?x (denotation '(twice limit)))": ["20"],
    "(= ?x (denotation '(setofall ?y (likes ?y ?z))))": ["{ann, bob}"],
    "(and (formula ?e) (= ?x (denotation ?e)))": ["14", "6", "limit"],
    "(and (= ?x yes) (true '(exists (?x) (likes ?x cy))))": ["yes"],
    "(and (tall ?x) (true (listof 'likes 'ann (name ?x))))": ["bob"],
    "(and (sentence ?x ?s) (true ?s))": ["s1", "s2"],
    "(and (item ?x (listof likes twice < ann)) (relation ?x))": ["'<'", "likes", "twice"],
    "(and (item ?x (listof likes twice + ann)) (function ?x))": ["'+'", "twice"],
    "(function ?x)": ["age", "fact", "total", "twice"],
}


@pytest.mark.parametrize("dynamic", [False, True])
def test_operators_reach_the_rulesets_own_names(dynamic, engine):
    queries = {n: query for n, query in enumerate(CASES) if ("(formula " in query or "(sentence " in query) == dynamic}
    rules = courteous.parse(WORLD + "".join(f"(<= (answer {n} is ?x) {query})" for n, query in queries.items()), "kif")
    expected = {f"answer({n}, is, {value})." for n, query in queries.items() for value in CASES[query]}
    assert set(str(rules.run(engine=engine, show="answer")).splitlines()) == expected


def test_in_a_query():
    query = read_formula(Source("(and (sentence ?x ?s) (true ?s) (= ?y (map twice (listof 1))))"))
    answers = courteous.parse(WORLD, "kif").query(query, engine="python")
    assert [(answer["x"], answer["y"]) for answer in answers] == [("s1", (2,)), ("s2", (2,))]


def test_helpers_are_not_shown():
    rules = courteous.parse("define f(?X) = ?X + 1. p(mapFunction(f, [1, 2])) <- 1 < 2.")
    assert str(rules.run(engine="python", all=True)) == "p([2, 3]).\n"


def test_a_built_in_cannot_be_asked_for_its_arguments():
    with pytest.raises(InputError, match="is not a list or a set"):
        courteous.parse("r('<'). p(?X) <- r(?R) and relationHolds(?R, 1, ?X).").run(engine="python")


def test_an_emitted_program_still_finds_built_ins_by_name(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(courteous.parse("f('+'). p(applyFunction(?F, [1, 2])) <- f(?F).").compile("python"))
    assert subprocess.run([sys.executable, "-I", program], capture_output=True, text=True).stdout == "p(3).\n"
