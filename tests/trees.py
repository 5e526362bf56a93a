"""Random trees as the readers could have built them, with names that every format must escape."""

import unicodedata
from datetime import date

from hypothesis import strategies as st

from courteous.compiler.runtime.aggregates import AGGREGATES
from courteous.compiler.runtime.conversion import FORBIDDEN_CHARACTER
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import LIST, SET, String, canonical
from courteous.compiler.syntax import build, tree

AWKWARD = [
    *"and or not naf neg cneg fneg if then else for given implies exists forall mutex mutex_head mutex_given".split(),
    *"priority input sensor effector define documentation function relation object emptyLabel overrides".split(),
    *"AND Or If true false nil quote cond the sumall defrule definput member length min sum lessThan item List".split(),
    *"1 -1 007 1.5 1e3 1/3 2027-01-31 + - * / = < <= => := :given ?x @x @ ? 1+ a-b f(x) |a| ' '' 'a' \"a\"".split(),
    *["?a b", "@)", "\u201cx", "1,5", "10%", "3/4/2027"],
    *["", " ", "a b", "\\", "\n", "\r", "\t", "%", ";", "/*", "<&>", "é", "名", "\\#13;", "²", "a²", "٣", "\n\u0303"],
]
_TEXT = st.text(max_size=4).map(lambda text: unicodedata.normalize("NFC", FORBIDDEN_CHARACTER.sub("", text)))
texts = st.sampled_from(["a", "b", "p", "Gold"]) | st.sampled_from(AWKWARD) | _TEXT
names = texts.filter(lambda name: name not in (LIST, SET))
numbers = (st.integers() | st.fractions() | st.decimals(-(10**6), 10**6, places=3)).map(canonical)
constants = texts | texts.map(String) | numbers | st.dates(date(1, 1, 1))
variables = (st.sampled_from(["X", "Y", "", "@row"]) | texts).map(tree.Var)
_FUNCTIONS = [each for each in BUILTINS.values() if each.gives and each.name != "quoted"]
_RELATIONS = [each for each in BUILTINS.values() if not each.gives]


def tuples(part, least=0, most=3):
    return st.lists(part, min_size=least, max_size=most).map(tuple)


def _arguments(builtin, part):
    operator = builtin.name in "+*/"  # of which .clp has no form with fewer than two operands
    return tuples(part, 2 if operator else builtin.least, builtin.most or 3)


def literals(term):
    return st.builds(
        lambda name, args, neg: tree.Literal(tree.Predicate(name, len(args), neg), args),
        texts,
        tuples(term),
        st.booleans(),
    )


def _terms(term, formula):
    operators = [BUILTINS[sign] for sign in "+-*/"]
    calls = (st.sampled_from(operators) | st.sampled_from(_FUNCTIONS)).flatmap(
        lambda builtin: _arguments(builtin, term).map(lambda args: build.operation(builtin.name, args, None))
    )
    return st.one_of(
        constants,
        variables,
        calls,
        st.builds(lambda name, args: build.compound(name, args, None), names | st.just(LIST), tuples(term)),
        st.builds(tree.Aggregate, st.sampled_from(sorted(AGGREGATES)), term, formula),
        st.builds(tree.Choice, tuples(st.tuples(formula, term), 1, 2), st.none() | term),
    )


def _formulas(term, formula):
    tests = (st.sampled_from(_RELATIONS[:8]) | st.sampled_from(_RELATIONS)).flatmap(
        lambda builtin: _arguments(builtin, term).map(lambda args: tree.Test(builtin.name, args))
    )
    return st.one_of(
        literals(term),
        tests,
        tuples(formula, 2).map(lambda parts: tree.conjoin(*parts)),
        tuples(formula, 2).map(lambda parts: tree.disjoin(*parts)),
        st.builds(tree.Naf, formula),
        st.builds(tree.Exists, tuples(variables, 1), formula),
        st.builds(tree.Forall, tuples(variables, 1), formula, formula),
    )


terms = constants | variables
formulas = literals(terms)
for _ in range(2):
    terms, formulas = _terms(terms, formulas), _formulas(terms, formulas)


@st.composite
def _declarations(draw):
    kind = draw(st.sampled_from(["input", "sensor", "effector"]))
    bound = st.booleans() if kind == "sensor" else st.just(False)
    column = st.builds(tree.Column, texts, st.sampled_from(["", *tree.COLUMN_TYPES]), bound)
    return tree.Declaration(kind, draw(texts), tuple(draw(st.lists(column, max_size=3, unique_by=lambda c: c.name))))


_bodies = st.just(tree.TRUE) | formulas
statements = st.one_of(
    st.builds(tree.Rule, tuples(literals(terms), 1, 2), _bodies, st.just(tree.EMPTY_LABEL) | terms),
    st.builds(tree.Mutex, literals(terms), literals(terms), _bodies),
    st.builds(tree.Priority, tuples(terms, 2) | tuples(constants, 2, 10)),
    _declarations(),
    st.builds(tree.Definition, st.just("relation"), texts, tuples(variables), st.none() | formulas),
    st.builds(tree.Definition, st.just("function"), names, tuples(variables), st.none() | terms),
    st.builds(tree.Definition, st.just("object"), names, st.just(()), st.none() | terms),
    st.builds(tree.Documentation, texts),
)
rulesets = tuples(statements, 1, 4)
