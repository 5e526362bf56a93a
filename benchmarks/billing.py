"""Orders for `billing.clp`, and their invoices as plain Python works them out."""

from calendar import monthrange
from collections import defaultdict
from datetime import date, timedelta
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from math import ceil
from pathlib import Path
from random import Random
from typing import NamedTuple

from workloads import Workload

CATEGORIES = ["tools", "food", "book", "paint"]
TAX_RATES = {"de": ("19", "7", "7", "19"), "fr": ("20", "5.5", "5.5", "20"), "ch": ("8.1", "2.6", "2.6", "8.1")}
EURO_RATES = {"de": "1", "fr": "1", "ch": "0.9412", "us": "1.0837"}


class Customer(NamedTuple):
    name: str
    tier: str
    country: str
    since: date
    exempt: bool


class Line(NamedTuple):
    category: str
    quantity: int
    price: Decimal


class Order(NamedTuple):
    name: str
    buyer: Customer
    placed: date
    kilos: Decimal
    paid: date
    lines: list[Line]

    @property
    def years(self) -> int:
        years = self.placed.year - self.buyer.since.year
        return years - (months_after(self.buyer.since, 12 * years) > self.placed)


def months_after(day: date, months: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def cents(amount: Decimal, rounding: str = ROUND_HALF_UP) -> Decimal:
    return amount.quantize(Decimal("0.01"), rounding)


def discount(order: Order, line: Line) -> Decimal:
    offers = [
        (line.category == "book", 0),
        (line.category == "tools" and order.placed.month == 1, 15),
        (line.quantity >= 50 or line.quantity * line.price >= 5000, 12.5),
        (order.buyer.tier == "gold", 7.5),
        (order.buyer.tier == "silver", 5),
        (order.years >= 2, min(order.years, 6) / 2),
    ]
    return Decimal(next((percent for applies, percent in offers if applies), 0))


def freight(order: Order, net: Decimal) -> Decimal:
    if (order.buyer.tier, order.buyer.country) == ("gold", "de"):
        return Decimal(0)
    if order.kilos > 30:
        return Decimal("6.90") + ceil((order.kilos - 30) / 7) * Decimal("2.35")
    return Decimal("0" if net >= 500 else "6.90")


def due_date(order: Order) -> date:
    day = months_after(order.placed, 1) if order.buyer.tier == "gold" else order.placed + timedelta(14)
    day = day if order.years else order.placed
    return day if day.isoweekday() <= 5 else day + timedelta(8 - day.isoweekday())


def invoice(order: Order) -> str:
    nets = defaultdict[str, Decimal](Decimal)
    for line in order.lines:
        nets[line.category] += cents(line.quantity * line.price * (100 - discount(order, line)) / 100)
    rates = () if order.buyer.exempt else TAX_RATES.get(order.buyer.country, ())
    taxes = (nets[category] * Decimal(rate) / 100 for category, rate in zip(CATEGORIES, rates, strict=False))
    net = sum(nets.values(), Decimal(0))
    total = net + sum(cents(tax, ROUND_HALF_EVEN) for tax in taxes) + freight(order, net)
    euros = cents(total / Decimal(EURO_RATES[order.buyer.country]))
    late = (order.paid - due_date(order)).days
    interest = cents(total * Decimal("0.0912") * late / 365) if late > 3 else Decimal(0)
    shown = [f"{amount.normalize():f}" for amount in (total, euros, interest)]
    return f"invoice({order.name}, {shown[0]}, {shown[1]}, {due_date(order)}, {shown[2]})."


def billing(count: int) -> Workload:
    """So many orders, with two lines each on average."""
    random = Random(7)

    def day(first: date, span: int) -> date:
        return first + timedelta(random.randrange(span))

    def customer(name: str) -> Customer:
        tier, country = random.choice(["basic", "basic", "silver", "gold"]), random.choice([*EURO_RATES])
        return Customer(name, tier, country, day(date(2018, 1, 1), 3280), random.random() < 0.05)

    def line() -> Line:
        return Line(random.choice(CATEGORIES), random.randint(1, 60), Decimal(random.randint(50, 19_999)) / 100)

    def order(name: str) -> Order:
        placed, kilos = day(date(2027, 1, 1), 365), Decimal(random.randint(1, 500)) / 10
        lines = [line() for _ in range(random.randint(1, 3))]
        return Order(name, random.choice(customers), placed, kilos, day(placed, 60), lines)

    customers = [customer(f"c{number}") for number in range(count // 10)]
    orders = [order(f"o{number}") for number in range(count)]
    rates = [(country, *pair) for country, each in TAX_RATES.items() for pair in zip(CATEGORIES, each, strict=True)]
    lines = [(each.name, number, *found) for each in orders for number, found in enumerate(each.lines, 1)]
    tables: dict[str, tuple[str, list[tuple[object, ...]]]] = {
        "customer": ("customer tier country since", [each[:4] for each in customers]),
        "order": ("order customer placed kilos", [(o.name, o.buyer.name, o.placed, o.kilos) for o in orders]),
        "line": ("order line category quantity price", [*lines]),
        "taxRate": ("country category percent", [*rates]),
        "euroRate": ("country rate", [*EURO_RATES.items()]),
        "exempt": ("customer", [(each.name,) for each in customers if each.exempt]),
        "paid": ("order day", [(each.name, each.paid) for each in orders]),
    }
    return Workload(Path(__file__).with_suffix(".clp").read_text(), "invoice", [*map(invoice, orders)], tables)
