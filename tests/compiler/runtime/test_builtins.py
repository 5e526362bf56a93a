"""Every built-in, on every engine, with arguments that come from facts so that nothing is folded while compiling."""

from itertools import product

import pytest

import courteous
from courteous.compiler.errors import InputError, LimitError
from courteous.compiler.kinds import of_values
from courteous.compiler.runtime.table import BUILTINS
from courteous.compiler.runtime.values import ComputationError, ValueTooLargeError
from courteous.compiler.source import Source
from courteous.compiler.syntax.clp_reader import read_term

# A built-in's name, its arguments, and its result: `true` or `false` for a relation, and `error` if there is none.
CASES = """
+ | 0.1, 0.2 | 0.3
+ | a, 1 | error
- | 10, 1, 2.5 | 6.5
* | 1/3, 3, 1.5 | 1.5
/ | 1, 3 | 1/3
/ | 1, 0 | error
mod | -7, 2 | 1
abs | -2.5 | 2.5
floor | -2.5 | -3
ceiling | 2.1 | 3
round | 2.345, 2 | 2.35
round | -2.5 | -3
roundHalfEven | 2.345, 2 | 2.34
plusOne | 1.5 | 2.5
minusOne | 0 | -1
min | 3, 1.5, 2 | 1.5
max | 2027-01-01, 2026-12-31 | 2027-01-01
max | 1, a | error
isNumber | 1/3 | true
isNumber | "1" | false
isReal | 1.5 | true
isInteger | 2.0 | true
isInteger | 2.5 | false
isNatural | 1 | true
isNatural | 0 | false
isZero | 0.0 | true
isZero | zero | error
isPositive | 0 | false
isNegative | -0.1 | true
isOdd | -3 | true
isOdd | 1.5 | false
isEven | 0 | true
equals | a, "a" | false
notEquals | 1, 1.0 | false
lessThan | 1/3, 0.34 | true
lessThan | 1, "2" | error
lessThanOrEqual | a, a | true
greaterThan | "b", "B" | true
greaterThanOrEqual | 2027-01-01, 2027-01-02 | false
daysBetween | 2028-03-01, 2028-02-28 | -2
addDays | 2027-12-31, 1 | 2028-01-01
addDays | 9999-12-31, 1 | error
addMonths | 2027-01-31, 1 | 2027-02-28
monthsBetween | 2027-01-31, 2027-02-28 | 1
monthsBetween | 2027-03-14, 2027-01-15 | -1
yearsBetween | 2009-06-02, 2027-06-01 | 17
yearsBetween | 2027-06-01, 2009-06-02 | -17
yearOf | 2027-01-31 | 2027
monthOf | 2027-01-31 | 1
dayOf | 2027-01-31 | 31
weekdayOf | 2027-01-31 | 7
isDate | "2027-01-31" | false
makeDate | 2028, 2, 29 | 2028-02-29
makeDate | 2027, 2, 29 | error
toDate | "2027-01-31" | 2027-01-31
toDate | "03/04/2027" | error
startsWith | 'DE-1', "DE" | true
startsWith | 12, "1" | error
endsWith | "a.csv", CSV | false
contains | "naïve", "ï" | true
equalsIgnoreCase | "STRASSE", straße | true
matchesWildcard | "[x]-17", "[x]-?*" | true
matchesWildcard | "x-17", "[x]*" | false
isBlank | " " | true
isSymbol | "a" | false
isString | "a" | true
textLength | "名前" | 2
lowerCase | 'ÉA' | éa
upperCase | "éa" | "ÉA"
trimText | " a b " | "a b"
substring | "DE-1042", 1, 2 | "DE"
substring | 'DE-1042', 4 | '1042'
substring | a, 0 | error
replaceText | "a-b-c", '-', "" | "abc"
concat | "order ", o, 1.5 | "order o1.5"
concat | o, 1 | o1
splitText | "a,,b", "," | ["a", "", "b"]
joinText | [a, 1], ", " | "a, 1"
toString | 1/3 | "1/3"
toSymbol | "Ann Lee" | 'Ann Lee'
toNumber | "007.50" | 7.5
toNumber | "NaN" | error
setof | b, a, b | {a, b}
member | 2, {1, 2} | true
member | 2, two | error
itemOf | c, [a, b] | false
isList | {} | false
isEmptyList | [] | true
hasOneItem | [[]] | true
hasTwoItems | [a] | false
hasThreeItems | [a, a, a] | true
length | [a, [b, c]] | 2
firstItem | [a, b] | a
firstItem | [] | error
lastItem | [a, b] | b
butFirst | [a, b] | [b]
butLast | [] | []
nth | [a, b], 2 | b
nth | [a, b], 0 | error
nthRest | [a, b, c], 2 | [c]
prepend | a, [a] | [a, a]
adjoin | a, [b, a] | [b, a]
adjoin | c, [b] | [c, b]
appendLists | [a], [], [b] | [a, b]
reverseList | [a, b] | [b, a]
withoutItem | a, [a, b, a] | [b]
subst | x, a, [a, [b, a], f(a)] | [x, [b, x], f(a)]
isSet | {a} | true
isEmptySet | {} | true
subsetOf | {a}, [b, a] | true
areDisjoint | {a, b}, {b} | false
setUnion | {a}, [c, b] | {a, b, c}
setIntersection | {1, 2, 3}, {3, 4} | {3}
setDifference | {1, 2, 3}, {1}, {3} | {2}
quoted | [f, a] | [f, a]
nameOf | f(a, [1]) | [f, a, [listof, 1]]
denotation | ['+', 1, [length, [listof, a, b]]] | 3
denotation | [if, ['>', 1, 2], a, [quote, [b]]] | [b]
denotation | [f, a] | f(a)
denotation | ['/', 1, 0] | error
isTrue | [and, ['>', 2, 1], [not, [item, 1, [listof]]]] | true
isTrue | ['=>', ['>', 2, 1], [zero, 1]] | false
isTrue | [forall, [], true] | error
relationHolds | '<', 1, 2 | true
relationHolds | {[a, b]}, a, b | true
relationHolds | '<', 1 | error
functionValue | '*', 2, 3 | 6
functionValue | {[a, 1], [b, 2]}, b | 2
functionValue | {[a, 1]}, b | error
applyFunction | max, [1, 3, 2] | 3
mapFunction | '+', [1, 2], [10, 20] | [11, 22]
mapFunction | '+', [1, 2], [10] | error
isRelation | {[a], [b, c]} | true
isRelation | nothing | false
isFunction | abs | true
isFunction | {[a, 1], [a, 2]} | false
"""
ROWS = [line.split(" | ") for line in CASES.strip().splitlines()]


def program(number, name, arguments):
    count = len(read_term(Source(f"[{arguments}]"))) - 1
    variables = [f"?A{position}" for position in range(count)]
    listed = ", ".join(variables)
    call = f" {name} ".join(variables) if name in "+-*/" else f"{name}({listed})"
    value = call if BUILTINS[name].gives else f"if {call} then true else false"
    return f"given{number}({arguments}). result({number}, {value}) <- given{number}({listed}).\n"


def test_every_built_in_has_a_case():
    assert {name for name, _, _ in ROWS} == set(BUILTINS)


def test_results(engine):
    good = {number: row for number, row in enumerate(ROWS) if row[2] != "error"}
    rules = courteous.parse("".join(program(number, *row[:2]) for number, row in good.items()))
    found = courteous.parse(rules.convert("kif"), "kif").run(engine=engine, show="result")
    assert set(str(found).splitlines()) == {f"result({number}, {row[2]})." for number, row in good.items()}


def test_failures_stop_the_run(engine):
    for name, arguments, _ in (row for row in ROWS if row[2] == "error"):
        with pytest.raises(InputError) as raised:
            courteous.parse(program(0, name, arguments)).run(engine=engine)
        assert raised.value.diagnostics[0].place.line == 1, name


def test_no_value_of_any_kind_crashes_a_built_in():
    values = read_term(Source('[0, -1, 2.5, 1/3, 1e30, a, abs, "", 2027-01-31, [], [1, [a]], {}, {[1]}, f(a)]'))[1:]
    for builtin in BUILTINS.values():
        for count in range(builtin.least, (builtin.most or 2) + 1):
            for args in product(values, repeat=count):
                sound = all(of_values([v]).within(builtin.sort_of(n)) for n, v in enumerate(args))
                try:
                    result = builtin.implementation(*args[builtin.generates :])
                except ComputationError:
                    assert not (builtin.total and sound), (builtin.name, args)
                except ValueTooLargeError:
                    pass
                else:
                    assert not builtin.gives or of_values([result]).within(builtin.gives), (builtin.name, args)
                    assert builtin.gives or builtin.generates or type(result) is bool


@pytest.mark.parametrize(
    "rule",
    [
        'p("ab", 0). p(concat(?T, ?T), ?N + 1) <- p(?T, ?N) and ?N < 40.',
        "p(2, 0). p(?X * ?X, ?N + 1) <- p(?X, ?N) and ?N < 40.",
        "p([], 0). p(prepend(?L, []), ?N + 1) <- p(?L, ?N) and ?N < 400.",
    ],
)
def test_a_value_cannot_grow_without_bound(rule):
    with pytest.raises(LimitError):
        courteous.parse(rule).run(engine="python")


def test_a_compound_with_a_functions_name_prints_so_that_it_reads_back():
    assert str(courteous.parse("q('round'(1.5)). p(?X) <- q(?X).").run(engine="python")) == "p('round'(1.5)).\n"


def test_arithmetic_on_a_date_names_the_functions_for_it():
    with pytest.raises(courteous.InputError, match="use addDays or daysBetween"):
        courteous.parse("q(2027-01-01). p(?D + 30) <- q(?D).").run(engine="python")
