import csv
from collections import Counter
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import courteous

SAMPLE = Path(__file__).parents[3] / "samples" / "invoicing"


def table(name):
    return [*csv.DictReader((SAMPLE / f"{name}.csv").read_text("utf-8").splitlines())]


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def percent_off(order, line):
    if line["Category"] == "book":
        return 0
    if "2027-01-15" <= order["Placed"] <= "2027-01-31":
        return 15
    return Decimal("12.5") if int(line["Quantity"]) >= 50 else Decimal("7.5") if order["Account"] == "trade" else 0


def invoices():
    """The same policy, in plain Python."""
    rates = {(rate["Country"], rate["Category"]): Decimal(rate["Percent"]) for rate in table("taxRate")}
    for order in table("order"):
        nets = Counter()
        for line in table("line"):
            if line["Order"] == order["Order"]:
                gross = int(line["Quantity"]) * Decimal(line["Unit price"])
                nets[order["Country"], line["Category"]] += cents(gross * (100 - percent_off(order, line)) / 100)
        if nets.keys() <= rates.keys():
            tax = sum(cents(net * rates[key] / 100) for key, net in nets.items())
            yield order["Order"], order["Customer"], nets.total(), tax, nets.total() + tax


def test_every_invoice_is_right_to_the_cent(engine):
    found = courteous.load(SAMPLE / "invoicing.clp").run(sorted(SAMPLE.glob("*.csv")), engine=engine)
    assert [row[:5] for row in found["invoice"]] == [*invoices()]
    assert len(found["invoice"]) == 6
    assert str(found.records("invoice")[2]["Due"]) == "2027-02-28"
    assert found["onHold"] == [("004717",)]
