"""Imports point one way, and heavy libraries load only when they are used."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
APPLICATIONS = ("agent", "bdi", "dialog", "verify")
HEAVY = {"aiohttp", "clingo", "duckdb", "lxml", "pandas", "pyarrow", "pyspark", "pyswip", "sqlglot", "z3"}


def layer(module):
    part = module.split(".")[1] if "." in module else ""
    return {
        "compiler": 0,
        "templates": 0,
        "backends": 1,
        **dict.fromkeys(APPLICATIONS, 3),
        "cli": 4,
        "__main__": 4,
    }.get(part, 2)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_one_way():
    upward = set()
    for path in (found for top in ("compiler", "backends", "courteous") for found in (ROOT / top).rglob("*.py")):
        module = "courteous." + ".".join(path.relative_to(ROOT).with_suffix("").parts).removeprefix("courteous.")
        ours = (name for name in imports(path) if name.startswith("courteous"))
        upward |= {(module, name) for name in ours if layer(name) > layer(module)}
    assert upward == {("courteous.rules", "courteous.agent.reply")}  # `Rules.reply` is part of the public API


def test_the_runtime_stands_alone():
    for path in (ROOT / "compiler/runtime").glob("*.py"):
        foreign = [name for name in imports(path) if name.split(".")[0] not in sys.stdlib_module_names]
        assert all(name.startswith("courteous.compiler.runtime") for name in foreign), path


@pytest.mark.parametrize(
    "arguments", [["--help"], ["run", "samples/bookstore/discounts.clp", "--facts", "samples/bookstore/order.csv"]]
)
def test_small_jobs_load_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "courteous", *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert not HEAVY.intersection(line.rpartition("|")[2].strip() for line in done.stderr.splitlines())
