import pytest

from courteous import InputError, LimitError

pytestmark = pytest.mark.usefixtures("size")

DECLARED = "input t(id, name, day: date, unitPrice: number). p(?I) <- t(?I, ?, ?, ?P) and ?P > 0."
UNDECLARED = "p(?I) <- t(?I, ?, ?D, ?P) and ?P > 0 and ?D > 2000-01-01."
CLEAN = "id,name,day,unitPrice\n00123,Zoë,2027-01-31,1234.50\nNO,Ann Lee,2027-03-04,-5\n"
FACTS = ["t('00123', Zoë, 2027-01-31, 1234.5).", "t(NO, 'Ann Lee', 2027-03-04, -5)."]
SEMICOLONS = CLEAN.replace(",", ";")


def dated(first, second):
    return CLEAN.replace("2027-01-31", first).replace("2027-03-04", second)


SAME = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed": CLEAN.replace("ë", "e\u0308"),
    "no-break space": CLEAN.replace("Ann Lee", "Ann\xa0Lee"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace("Ann Lee", ' "Ann Lee" '),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "empty rows": CLEAN.replace("\nNO", "\n\n  \n,,,\nNO") + ",,,\n\n",
    "title": "Orders, January\n\n" + CLEAN,
    "padded title": "Orders,,,\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "decimal comma": SEMICOLONS.replace("1234.50", "1234,50"),
    "thousands points": SEMICOLONS.replace("1234.50", "1.234,50"),
    "thousands commas": CLEAN.replace("1234.50", '"1,234.50"'),
    "currency": CLEAN.replace("1234.50", "$1234.50").replace("-5", "($5.00)"),
    "currency after": SEMICOLONS.replace("1234.50", "1.234,50 €").replace("-5", "-5\xa0€"),
    "exponent": CLEAN.replace("1234.50", "1.2345E+03").replace("-5", "\u22125"),
    "day first": dated("31/01/2027", "04/03/2027"),
    "month first": dated("1/31/2027", "3/4/2027"),
    "month names": dated("31-Jan-2027", '"March 4, 2027"'),
    "midnight": dated("2027-01-31 00:00:00", "2027-03-04T00:00:00Z"),
}


@pytest.mark.parametrize("rules", [DECLARED, UNDECLARED], ids=["declared", "undeclared"])
@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it(read, rules, content):
    assert read(rules, content) == FACTS


def test_declared_columns_bind_by_name(read):
    content = "Unit Price,note,DAY,Name,ID\n1234.5,x,2027-01-31,Zoë,00123\n-5,,2027-03-04,Ann Lee,NO\n"
    assert read(DECLARED, content) == FACTS


def test_files_pasted_together(read):
    assert read(DECLARED, CLEAN + CLEAN) == read(DECLARED, f"{CLEAN} {CLEAN}") == FACTS


def test_values_stay_what_they_are(read):
    cells = "00123 NO yes 12345678901234567.89 1E5 +4930 1.2.3 192.168.100.200 19.90 123456789012345678901234567890"
    shown = "'00123' NO yes 12345678901234567.89 '1E5' '+4930' '1.2.3' '192.168.100.200' 19.9 " + cells.split()[-1]
    for cell, value in zip(cells.split(), shown.split(), strict=True):
        assert read("input t(x).", f"x\n{cell}\n") == [f"t({value})."]


def test_the_declared_names_show_the_separator(read):
    assert read("input t(a, b).", "a,b\nx;y,1\nx;z,2\n") == ["t('x;y', 1).", "t('x;z', 2)."]


def test_the_accounting_format(read):
    content = 'a,x\n1," $1,234.50 "\n2, $-   \n3, $(3.10)\n'
    assert read("input t(a, x: number).", content) == ["t(1, 1234.5).", "t(2, 0).", "t(3, -3.1)."]


def test_one_column_with_decimal_commas(read):
    assert read("input t(x: number).", "x\n1,5\n2,25\n") == ["t(1.5).", "t(2.25)."]


REFUSED = [
    (CLEAN.replace("-5", "n/a"), r"t.csv:3:23: error: column unitPrice of t: `n/a` is not a number"),
    (CLEAN.replace("Zoë", '"Zoë\nM"').replace("-5", "x"), r"t.csv:4:23: .*`x` is not a number"),
    (CLEAN.replace("\nNO", "\n\nNO").replace("-5", ""), r"t.csv:4:23: .* the cell is empty"),
    (CLEAN.replace("NO", "#N/A"), "t.csv:3:1: .*`#N/A` is a spreadsheet's error"),
    (CLEAN.replace("NO", "#BEZUG!"), "`#BEZUG!` is a spreadsheet's error"),
    (CLEAN.replace("\nNO", "\n,,,\n\nNO").replace("-5", "x"), r"t.csv:5:23: .*`x` is not a number"),
    (CLEAN.replace("-5", "10%"), "(?s)could be 0.1 or 10.*--percent fraction"),
    (CLEAN.replace("1234.50", "$1").replace("-5", "€1"), "another currency"),
    (CLEAN.replace("1234.50", "1,234.50"), "t.csv:2: error: this row has 5 cells, but the header has 4"),
    (CLEAN + "Exported by Ann\n", "t.csv:4: error: this row has 1 cell"),
    (CLEAN.replace("Zoë", '"Zoë'), "t.csv:2: error: a quoted cell"),
    (CLEAN.replace("Zoë", '"Zoë').replace("Ann", '"Ann'), "t.csv:2: error: a quoted cell"),
    (CLEAN.replace("Zoë", "Zo\0e"), "U.0000"),
    (CLEAN.replace("name", "nmae"), "(?s)has no column name.*did you mean nmae"),
    (CLEAN.replace("name", "id"), "both named id"),
    (CLEAN.partition("\n")[2], "--no-header"),
    (dated("01/02/2027", "03/04/2027"), r"(?s)t.csv:2:11.*could be 2027-02-01 or 2027-01-02.*--date-order dmy"),
    (dated("2027-02-30", "2027-03-04"), "not a day in the calendar"),
    (dated("1/31/27", "3/4/27"), "two digits"),
    (dated("46418", "46450"), "day number"),
    (dated("2027-01-31 09:30", "2027-03-04"), "time of day"),
    (SEMICOLONS.replace("1234.50", "1.234"), "(?s)could be 1.234 or 1234.*--decimal-mark"),
    (CLEAN.replace("1234.50", '"1,234"'), "could be 1234 or 1.234"),
    ("", "this file is empty"),
    (b"PK\x03\x04", "not text"),
    (b"id\n\x81\x8d", "not text in a known encoding"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_what_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(DECLARED, content)


def test_options_settle_what_a_file_does_not_show(read):
    rules = "input t(day: date, x: number)."
    assert read(rules, "day;x\n03/04/2027;1.234\n", date_order="dmy", decimal_mark=",") == ["t(2027-04-03, 1234)."]
    assert read(rules, "day;x\n03/04/2027;1.234\n", date_order="mdy", decimal_mark=".") == ["t(2027-03-04, 1.234)."]


def test_other_columns_show_the_convention(read):
    assert read("input t(a: number, b: number).", "a;b\n1.200;19,90\n") == ["t(1200, 19.9)."]
    assert read("input t(a: date, b: date).", "a,b\n03/04/2027,30/04/2027\n") == ["t(2027-04-03, 2027-04-30)."]


def test_columns_that_are_only_compared_with_each_other(read):
    rules = "p(?A) <- t(?A, ?B) and ?A < ?B."
    assert read(rules, "a,b\n$9,$12\n") == ["t(9, 12)."]
    with pytest.raises(InputError, match="two digits"):
        read(rules, "a,b\n31/01/27,01/02/27\n")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("ann,3\nbob,4\n", "is a number"),
        ("ann,2027-01-01\n", "is a date"),
        ("ann,gold\nbob,silver\n", "a value in the rules"),
        ("ann,silver\nbob,silver\n", "also a value"),
        ("c1,silver\nc2,bronze\n", "numbered like"),
    ],
)
def test_a_header_that_looks_like_data(read, content, reason):
    rules = "p(?C) <- t(?C, gold)."
    with pytest.raises(InputError, match=f"(?s){reason}.*--no-header"):
        read(rules, content)
    assert len(read(rules, content, header=False)) == content.count("\n")


def test_the_assumed_header_is_named(read):
    notes = []
    assert read("p(?C) <- t(?C, ?).", "Tiers\nwho,tier\nann,gold\n", report=notes.append) == ["t(ann, gold)."]
    assert [*map(str, notes)] == ["t.csv:2: note: read as the header of t: who, tier"]


@pytest.mark.parametrize(
    ("cell", "value"), [("25,-", 25), ("1.200,-- €", 1200), ("CHF 25.\u2013", 25), ("25,5-", -25.5)]
)
def test_a_dash_for_no_cents(read, cell, value):
    assert read("input t(a, x: number).", f"a;x\n1;{cell}\n") == [f"t(1, {value})."]


def test_codes_as_spreadsheets_leave_them(read):
    assert read("input t(a, x: symbol).", 'a;x\n1;="00123"\n') == ["t(1, '00123')."]
    with pytest.raises(InputError, match=r"t.csv:3:3: .*a long code that a spreadsheet has rounded"):
        read("input t(a, x: symbol).", "a;x\n1;A-1\n2;4,00638E+12\n")


def test_an_option_beats_the_other_columns(read):
    assert read("input t(a: number, b: number).", "a;b\n1.200;2.5\n", decimal_mark=",") == ["t(1200, 2.5)."]


def test_dates_with_another_mark_show_nothing(read):
    with pytest.raises(InputError, match=r"`03.04.2027` is ambiguous"):
        read("input t(x: date).", "x\n01/13/2027\n03.04.2027\n")


def test_percentages(read):
    content = "a;x\n1;5,5 %\n2;7,125%\n"
    assert read("input t(a, x: number).", content, percent="fraction") == ["t(1, 0.055).", "t(2, 0.07125)."]
    assert read("input t(a, x: number).", content, percent="number") == ["t(1, 5.5).", "t(2, 7.125)."]
    assert read("input t(x).", "x\n5%\n") == ["t('5%')."]


@pytest.mark.parametrize("text", ["€", "12,5£", "a,b ° a,b °", "Müller\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_that_looks_odd_keeps_its_encoding(read, text, encoding):
    assert read("input t(x: symbol).", f'x\r"{text}"'.encode(encoding)) == read("input t(x).", [text.strip()])


def test_a_hash_alone_is_no_error(read):
    assert read("input t(x).", "x\n#1001\n#sale\n") == ["t('#1001').", "t('#sale')."]
    assert read("input t(x). p <- t('#N/A').", "x\n#N/A\n") == ["t('#N/A')."]


def test_a_file_past_the_limit(read):
    with pytest.raises(LimitError, match="larger than the limit"):
        read(DECLARED, CLEAN * 100, max_memory=4000)
