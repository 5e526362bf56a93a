"""Benchmark inputs. Each comes with its answers, worked out without a rule engine."""

import csv
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from random import Random


@dataclass
class Workload:
    rules: str
    show: str
    answers: list[str]
    tables: dict[str, tuple[str, list[tuple[object, ...]]]] = field(default_factory=dict)  # header and rows

    def save(self, folder: Path) -> list[str]:
        """Write it, and return the arguments with which `courteous run` runs it there."""
        (folder / "rules.clp").write_text(self.rules)
        for name, (header, rows) in self.tables.items():
            with (folder / f"{name}.csv").open("w", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])
        return ["rules.clp", *(f"--facts={name}.csv" for name in self.tables), f"--show={self.show}"]

    def asp_facts(self) -> str:
        return "".join(
            f"{name}({','.join(map(str, row))}).\n" for name, (_, rows) in self.tables.items() for row in rows
        )


# Strongest first: the label, the percent, and then the flag table, tier, least total and least years that it asks for.
OFFERS = [
    ("late", 0, "late", None, 0, 0),
    ("clearance", 0, "clearance", None, 0, 0),
    ("employee", 25, "employee", None, 0, 0),
    ("platinumBig", 20, None, "platinum", 1000, 0),
    ("platinum", 15, None, "platinum", 0, 0),
    ("gold", 10, None, "gold", 0, 0),
    ("big", 8, None, None, 1000, 0),
    ("loyal", 5, None, None, 0, 5),
    ("holiday", 3, "holiday", None, 0, 0),
    ("standard", 0, None, None, 0, 0),
]
FLAG_SHARES = {"late": 0.05, "clearance": 0.05, "employee": 0.02, "holiday": 0.2}


def percent_off(tier: str, total: int, years: int, flags: set[str]) -> int:
    for _, percent, flag, wanted, least_total, least_years in OFFERS:
        if flag in flags if flag else wanted in (None, tier) and total >= least_total and years >= least_years:
            return percent
    raise AssertionError


def orders(count: int) -> list[tuple[str, str, int, int, set[str]]]:
    random = Random(7)
    tiers = random.choices(["basic", "gold", "platinum"], [2, 1, 1], k=count)
    return [
        (
            f"o{n}",
            tier,
            random.randint(1, 1999),
            random.randint(0, 9),
            {f for f, p in FLAG_SHARES.items() if random.random() < p},
        )
        for n, tier in enumerate(tiers)
    ]


def pricing(count: int) -> Workload:
    """Ten prioritized rules give each order one discount."""
    lines = []
    for label, percent, flag, tier, total, years in OFFERS:
        tests = f" and ?T >= {total}" * bool(total) + f" and ?Y >= {years}" * bool(years)
        body = f"{flag}(?O)" if flag else f"order(?O, {tier or '?'}, ?T, ?Y){tests}"
        lines.append(f"<{label}> discount(?O, {percent}) <- {body}.")
    lines += ["mutex discount(?O, ?A) and discount(?O, ?B).", f"priority {' > '.join(offer[0] for offer in OFFERS)}."]
    made = orders(count)
    tables = {flag: ("id", [order[:1] for order in made if flag in order[4]]) for flag in FLAG_SHARES}
    tables["order"] = ("id tier total years", [order[:4] for order in made])
    return Workload("\n".join(lines), "discount", [f"discount({o[0]}, {percent_off(*o[1:])})." for o in made], tables)


def access(count: int) -> Workload:
    """Five users' rights pass down a tree of folders, with exceptions."""
    random = Random(7)
    parents = [None, *(random.randrange(folder) for folder in range(1, count))]
    locked = {folder for folder in range(1, count) if random.random() < 0.03}
    granted, denied, answers = [], [], []
    for user in (f"u{n}" for n in range(5)):
        allowed = set()
        for folder, parent in enumerate(parents):
            grant, deny = not folder or random.random() < 0.02, bool(folder) and random.random() < 0.02
            granted += [(user, f"f{folder}")] * grant
            denied += [(user, f"f{folder}")] * deny
            if not deny and (grant or (parent in allowed and folder not in locked)):
                allowed.add(folder)
            if deny or grant or parent in allowed:
                answers.append(f"{'neg ' * (folder not in allowed)}can({user}, f{folder}).")
    rules = """
        <deny> neg can(?User, ?Folder) <- denied(?User, ?Folder).
        <grant> can(?User, ?Folder) <- granted(?User, ?Folder).
        <lock> neg can(?User, ?Folder) <- parent(?Folder, ?Above) and can(?User, ?Above) and locked(?Folder).
        <inherit> can(?User, ?Folder) <- parent(?Folder, ?Above) and can(?User, ?Above).
        priority deny > grant > lock > inherit.
    """
    tables = {
        "parent": ("folder above", [(f"f{folder}", f"f{parent}") for folder, parent in enumerate(parents) if folder]),
        "locked": ("folder", [(f"f{folder}",) for folder in locked]),
        "granted": ("user folder", granted),
        "denied": ("user folder", denied),
    }
    return Workload(rules, "can", answers, tables)


def teams(depth: int) -> Workload:
    """Two rules for each proposition beat two against it. This and the next two follow Maher et al.'s test theories."""
    inner, lines = (4**depth - 1) // 3, []
    for node in range(4 * inner + 1):
        for place in range(4):
            body = f" <- a{4 * node + place + 1}" * (node < inner)
            lines.append(f"<r{node}_{place}> {'neg ' * (place > 1)}a{node}{body}.")
        lines += [f"overrides(r{node}_{place}, r{node}_{place + 2})." for place in range(2)]
    return Workload("\n".join(lines), "a0", ["a0."])


def levels(count: int) -> Workload:
    last = 2 * count + 2
    lines = [f"<for{last}> a{last}."]
    for n in range(last):
        lines += [
            f"<for{n}> a{n}.",
            f"<against{n}> neg a{n} <- a{n + 1}.",
            *[f"overrides(against{n}, for{n})."] * (n % 2),
        ]
    return Workload("\n".join(lines), "a0", ["a0."])


def chain(count: int) -> Workload:
    rules = "".join(f"<step{n}> a{n + 1} <- a{n}.\n" for n in range(count))
    return Workload(rules + "a0.", f"a{count}", [f"a{count}."])


def closure(count: int) -> Workload:
    rules = "reaches(?X, ?Y) <- edge(?X, ?Y).  reaches(?X, ?Z) <- reaches(?X, ?Y) and edge(?Y, ?Z)."
    answers = [f"reaches({start}, {end})." for start in range(count) for end in range(start + 1, count + 1)]
    return Workload(rules, "reaches", answers, {"edge": ("start end", [(n, n + 1) for n in range(count)])})


def same_generation(depth: int) -> Workload:
    rules = """
        peers(?X, ?Y) <- child(?X, ?P) and child(?Y, ?P).
        peers(?X, ?Y) <- child(?X, ?P) and peers(?P, ?Q) and child(?Y, ?Q).
    """
    layers = [range(2**level, 2 ** (level + 1)) for level in range(1, depth + 1)]
    answers = [f"peers({x}, {y})." for layer in layers for x in layer for y in layer]
    return Workload(
        rules, "peers", answers, {"child": ("node above", [(n, n // 2) for layer in layers for n in layer])}
    )


def win_move(count: int) -> Workload:
    answers = [f"wins({n})." for n in range(count - 1, -1, -2)]
    moves = [(n, n + 1) for n in range(count)]
    return Workload("wins(?X) <- move(?X, ?Y) and naf wins(?Y).", "wins", answers, {"move": ("start end", moves)})


def decision_table(count: int) -> Workload:
    """One rule for each row of a tariff, a default, and 20,000 parcels."""
    random = Random(7)
    cells = product(range(count // 50), range(10), range(5))
    tariff = {cell: random.randint(1, 900) for cell in cells}
    lines = [
        f"<row{n}> fee(?P, {fee}) <- parcel(?P, z{zone}, s{service}, ?W)"
        f" and ?W >= {10 * band} and ?W < {10 * band + 10}."
        for n, ((zone, service, band), fee) in enumerate(tariff.items())
    ]
    lines += ["<other> fee(?P, 999) <- parcel(?P, ?, ?, ?).", "mutex fee(?P, ?A) and fee(?P, ?B)."]
    lines += [f"overrides(row{n}, other)." for n in range(len(tariff))]
    parcels = [(n, random.randrange(count // 50), random.randrange(10), random.randrange(60)) for n in range(20_000)]
    answers = [f"fee(p{n}, {tariff.get((zone, service, weight // 10), 999)})." for n, zone, service, weight in parcels]
    rows = [(f"p{n}", f"z{zone}", f"s{service}", weight) for n, zone, service, weight in parcels]
    return Workload("\n".join(lines), "fee", answers, {"parcel": ("id zone service weight", rows)})


def ladder(count: int) -> Workload:
    """A priority chain of many levels. Of 1,000 items, each has a candidate from every level up to its score."""
    random = Random(7)
    scores = [(f"i{n}", random.randrange(count)) for n in range(1000)]
    lines = [f"<l{n}> grade(?I, {n}) <- score(?I, ?S) and ?S >= {n}." for n in range(count)]
    lines += [
        "mutex grade(?I, ?A) and grade(?I, ?B).",
        f"priority {' > '.join(f'l{n}' for n in reversed(range(count)))}.",
    ]
    return Workload(
        "\n".join(lines), "grade", [f"grade({i}, {s})." for i, s in scores], {"score": ("item score", scores)}
    )


def money(count: int) -> Workload:
    """Decimal arithmetic: a line's price with tax, rounded to the cent."""
    random = Random(7)
    made = [(f"l{n}", random.randint(1, 99_999), random.randint(1, 9)) for n in range(count)]
    cents = [(line, (price * quantity * 119 + 50) // 100) for line, price, quantity in made if price > 950]
    answers = [f"due({line}, {f'{due // 100}.{due % 100:02}'.rstrip('0').rstrip('.')})." for line, due in cents]
    rows = [(line, f"{price // 100}.{price % 100:02}", quantity) for line, price, quantity in made]
    rules = "due(?L, round(?P * ?Q * 1.19, 2)) <- line(?L, ?P, ?Q) and ?P > 9.50."
    return Workload(rules, "due", answers, {"line": ("id price quantity", rows)})
