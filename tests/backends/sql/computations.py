"""Random rules that compute, over tables of every sort of value, for comparison with the `python` engine."""

from datetime import date
from decimal import Decimal
from fractions import Fraction

import courteous
from courteous.backends import registry
from courteous.compiler.limits import Limits
from courteous.compiler.runtime.values import String, show
from courteous.settings import Settings, ignore

INTEGERS = [0, 1, -1, 2, 3, -7, 5, 15, 25, -25, 100, 50_000, 2**31, -(10**11)]
DECIMALS = [*map(Decimal, "0.5 -0.5 1.5 2.5 -2.5 2.345 2.355 -2.345 19.99 0.001 1.2 12345678.91".split()), 0, 10]
FRACTIONS = [Fraction(1, 3), Fraction(-22, 7), Decimal("0.25"), 2]
WORDS = [
    "gold",
    "Gold",
    "",
    "a b",
    "O'Brien",
    "a\\",
    "${x}",
    "%2C,",
    "f(a)",
    "12",
    "2027-01-31",
    'a\n"',
    "é",
    "\uff5e",
    "😀",
]
DATES = [date(2027, 1, 31), date(2024, 2, 29), date(1, 1, 1), date(9999, 12, 31), date(1582, 10, 10), date(2027, 1, 3)]
STRINGS = [*map(String, WORDS)]
COMPOUNDS = [
    ("f", 1),
    ("f", "a,b"),
    ("f", ("f", "a b", 2)),
    ("f", Decimal("1.5"), String("x")),
    ("g'(", 1),
    ("listof",),
]
VALUE_TESTS = [
    f"is{name}" for name in "Number Integer Date Symbol String Natural Odd Even Zero Positive Negative".split()
]
TEXT_TESTS = ["startsWith", "endsWith", "contains", "equalsIgnoreCase", "matchesWildcard"]
COLUMNS = {
    "I": INTEGERS,
    "D": DECIMALS,
    "F": FRACTIONS,
    "K": [-1, 0, 1, 2],
    "S": WORDS,
    "T": STRINGS,
    "W": DATES,
    "X": ["gold", String(" a_b\t"), "+07.50", String("12\n"), "\xa0", "2027-02-30", 3, Decimal("0.5"), DATES[1]],
    "M": [1, 0, Decimal("2.5"), "gold", "a b", String("gold"), DATES[0], DATES[1], *COMPOUNDS],
}


def _number(random, depth):
    if depth <= 0:
        if random.random() < 0.3:
            return f"({show(random.choice([*INTEGERS[:11], *DECIMALS[:11], FRACTIONS[0]]))})"
        return "?" + random.choice("IIIDDDKFM")
    one, other = (_number(random, depth - random.choice([1, 2])) for _ in range(2))
    return random.choice(
        [
            *(f"({one} {sign} {other})" for sign in "+-*//"),
            *(f"{name}({one}, {other})" for name in ("mod", "min", "max")),
            *(f"{name}({one})" for name in ("abs", "floor", "ceiling", "round", "-", "plusOne", "minusOne")),
            *(
                f"{name}({one}, {random.choice(['2', '2', '1', '-1', '?K'])})"
                for name in ("round", "roundHalfEven") * 2
            ),
            f"{random.choice(['yearOf', 'monthOf', 'dayOf', 'weekdayOf'])}({_date(random)})",
            f"{random.choice(['days', 'months', 'years'])}Between({_date(random)}, {_date(random)})",
            f"{random.choice(['textLength', 'toNumber'])}({_text(random)})",
        ]
    )


def _date(random):
    day = random.choice(["?W", "?W", "?M", "2027-03-31"])
    later = f"{random.choice(['addDays', 'addMonths'])}({day}, ?{random.choice('IKD')})"
    return random.choice([day, day, later, later, "makeDate(?I, ?K, ?I + 14)", f"toDate({_text(random)})"])


def _text(random):
    text, part = (random.choice(["?S", "?T", "?X", "a", '"%"', "''"]) for _ in range(2))
    other = random.choice(["?I", "?D", "?W", "?X", "?T"])
    return random.choice(
        [
            *[text, "?S", "?T", "?X", "?M"] * 2,
            *(f"{name}({text})" for name in ("lowerCase", "upperCase", "trimText")),
            *(f"{name}({other})" for name in ("toString", "toSymbol")),
            f"substring({text}, {random.choice(['?K', '2, ?K', '?I, 1'])})",
            f"replaceText({text}, {part}, ?S)",
            f"concat({text}, {other})",
        ]
    )


def _value(random):
    variable, other = (f"?{random.choice(list(COLUMNS))}" for _ in range(2))
    return random.choice(
        [
            *[_number(random, 2)] * 4,
            *[variable] * 3,
            _date(random),
            _text(random),
            _text(random),
            show(random.choice(random.choice([WORDS, STRINGS, COMPOUNDS]))),
            random.choice([f"f({variable})", f"[{variable}, {other}]", f"min({variable}, {other})"]),
        ]
    )


def _test(random):
    text, part = _text(random), random.choice([_text(random), "'?old'", "'*_*'", "'?'", "'*%*'"])
    return random.choice(["", "", "naf "]) + random.choice(
        [
            *[f"{_value(random)} {random.choice(['=', '!=', '<', '<=', '>', '>='])} {_value(random)}"] * 2,
            *[f"{_number(random, 1)} {random.choice(['=', '<', '>='])} {_number(random, 1)}"] * 2,
            f"{random.choice(VALUE_TESTS)}({_value(random)})",
            f"{random.choice(TEXT_TESTS)}({text}, {part})",
            f"isBlank({text})",
            f"member({_value(random)}, [{_value(random)}, 1, gold])",
        ]
    )


def _rule(random, number):
    row = f"v(?N, {', '.join(f'?{name}' for name in COLUMNS)})"
    summed = random.choice(["?I", "?D", "?M", "?W", "?S", "?I * ?D", "round(?I / 3, 1)"])
    aggregate = random.choice(["count", "sum", "avg", "min", "max"])
    return random.choice(
        [
            *[f"p{number}(?N, {_value(random)}) <- {row}."] * 4,
            *[f"p{number}(?N) <- {row} and {_test(random)} and {_test(random)}."] * 3,
            f"p{number}(?N, {_value(random)}) <- {row}. p{number}(?N, {_value(random)}) <- {row}.",
            f"p{number}(?N, ?Y) <- {row} and member(?Y, [{_value(random)}, {_value(random)}]).",
            f"p{number}(?N, ?Y) <- {row} and ?M = {random.choice(['f(?Y)', 'f(f(?Y, ?))', 'f(?, ?Y)'])}.",
            f"p{number}(?K, ?A) <- member(?K, [0, 1, 2]) and ?A = {aggregate}({summed} for {row}).",
        ]
    )


def random_rules(random, count):
    rows = [(number, *map(random.choice, COLUMNS.values())) for number in range(12)]
    facts = [f"v({', '.join(map(show, row))})." for row in rows]
    return "\n".join([*facts, *(_rule(random, number) for number in range(count))])


def program_of(text):
    problem = courteous.parse(text).problem(None, Settings(report=ignore))
    return problem.program(problem.outputs(), registry.backend("duckdb"))


def rows_on(engine, program):
    """Every result's rows as they print, those of the relations that report failures included."""
    model = registry.backend(engine).run(program, Limits())
    return [{predicate: sorted(table.lines("", "")) for predicate, table in part.items()} for part in model]
