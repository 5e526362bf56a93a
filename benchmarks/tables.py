"""Reading a table of orders from each kind of source, beside a hand-written loop over the same CSV.

python benchmarks/tables.py [ROWS]
"""

import csv
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import make_dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import openpyxl
import polars as pl
import pyarrow as pa
from pyarrow import parquet

import courteous
from courteous.settings import Settings

NAMES = ["id", "customer", "tier", "placed", "quantity", "price"]
RULES = courteous.parse("""
    input order(id, customer, tier, placed: date, quantity: number, price: number).
    bill(?Id, ?Customer, ?Net, ?Due) <- order(?Id, ?Customer, ?Tier, ?Placed, ?Quantity, ?Price) and ?Tier != staff
        and ?Net = round(?Quantity * ?Price * 0.93, 2) and ?Due = addDays(?Placed, 14).
""")
Row = tuple[Any, ...]


def orders(count: int) -> list[Row]:
    pick = random.Random(1).randrange
    return [
        (
            f"SO-{number:07}",
            f"Kunde Müller {pick(count // 10 + 1)}",
            ("gold", "silver", "bronze")[pick(3)],
            date(2026, 1, 1) + timedelta(pick(700)),
            pick(1, 100),
            Decimal(pick(10**7)).scaleb(-2),
        )
        for number in range(count)
    ]


def write_csv(path: Path, rows: Iterable[Row], delimiter: str = ",") -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([NAMES, *rows])
    return path


def in_german(row: Row) -> Row:
    return (*row[:3], f"{row[3]:%d.%m.%Y}", row[4], f"{row[5]:,} €".translate(str.maketrans(",.", ".,")))


def sources(rows: Sequence[Row], folder: Path) -> dict[str, Any]:
    records = [dict(zip(NAMES, row, strict=True)) for row in rows]
    table = pa.Table.from_pylist(records)
    parquet.write_table(table, folder / "order.parquet")
    lines = [json.dumps({**record, "price": float(record["price"])}, default=str) for record in records]
    (folder / "order.json").write_text("[" + ",\n".join(lines) + "]")
    (folder / "order.jsonl").write_text("\n".join(lines))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (NAMES, *rows):
        sheet.append(row)
    book.save(folder / "order.xlsx")
    order = make_dataclass("Order", NAMES)
    return {
        "CSV": write_csv(folder / "order.csv", rows),
        "CSV, 1.234,50 €": write_csv(folder / "german.csv", map(in_german, rows), ";"),
        "JSON": folder / "order.json",
        "JSON Lines": folder / "order.jsonl",
        "Parquet": folder / "order.parquet",
        "xlsx": folder / "order.xlsx",
        "tuples": rows,
        "dicts": records,
        "dataclasses": [order(*row) for row in rows],
        "pandas": table.to_pandas(date_as_object=False).astype({"price": float}),
        "polars": pl.from_arrow(table),
        "Arrow": table,
    }


def by_hand(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        next(rows)
        return [(a, b, c, date.fromisoformat(day), int(count), Decimal(price)) for a, b, c, day, count, price in rows]


def seconds(work: Callable[[], object]) -> float:
    """Processor time, the lesser of two runs."""
    times = []
    for _ in range(2):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tables = sources(orders(count), Path(folder))
        found = RULES.run({"order": tables["Arrow"]})
        jobs: dict[str, Callable[[], object]] = {
            f"read {name}": partial(RULES.problem, {"order": table}, Settings()) for name, table in tables.items()
        }
        jobs |= {"write text": partial(str, found), "write JSON": found.to_json, "write CSV": found.to_csv}
        yardstick = seconds(partial(by_hand, tables["CSV"]))
        print(f"{count:,} rows\n{'':24}{'CPU s':>8}{'ratio':>8}\n{'csv module, by hand':24}{yardstick:8.3f}{1:8.2f}")
        for name, job in jobs.items():
            taken = seconds(job)
            print(f"{name:24}{taken:8.3f}{taken / yardstick:8.2f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 150_000)
