import os
import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random

import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

import courteous
from courteous.backends.spark import BACKEND, MASTER_VARIABLE, Spark
from courteous.cli import courteous as command_line
from courteous.compiler.errors import LimitError, UnsupportedError
from courteous.settings import ignore
from tests.backends.sql.computations import WORDS, program_of, random_rules, rows_on
from tests.backends.sql.test_script import PRICING, stated
from tests.backends.test_duckdb import ENDLESS, RECURSIONS
from tests.conftest import require
from tests.rulesets import random_case
from tests.test_meaning import assert_meaning

ORDERS = {"placed": [date(2027, 1, 31), date(2027, 1, 1)], "id": ["a", "b"], "total": [100.04, 200.0]}
LATE = {"id": ["a", "b"], "days": [3, 31]}
DUE = [("a", Decimal("87.54"), date(2027, 3, 2)), ("b", 200, date(2027, 1, 31))]
spark_test = pytest.mark.spark


@pytest.fixture(scope="module")
def spark():
    require(*BACKEND.status()[:2])
    session = Spark("local[2]").session()
    yield session
    session.stop()


@pytest.fixture
def engine(spark):
    return Spark(spark)


def test_nothing_starts_spark_unasked():
    code = """
import sys, courteous
from courteous.backends.spark import BACKEND
rules = courteous.parse("n(1). p(?X) <- n(?X).")
assert BACKEND.status().detail and "spark-sql" in rules.compile("spark") and rules.compare().agree
assert "pyspark" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@spark_test
@pytest.mark.parametrize("seed", [0, 1, 3, 4])
def test_random_rulesets(engine, seed):
    assert_meaning(random_case(Random(seed)), engine=engine)


@spark_test
def test_random_computations(engine):
    program = program_of(random_rules(Random(2), 8))
    assert rows_on(engine, program) == rows_on("python", program)


@spark_test
@pytest.mark.parametrize("text", RECURSIONS[:5])
def test_recursion(engine, text):
    rules, edges = courteous.parse(text), {"e": [(0, 1), (1, 2), (2, 1), (2, 3), (4, 5), (5, 4)]}
    assert str(rules.run(edges, engine=engine)) == str(rules.run(edges, engine="python"))


@spark_test
def test_wide_numbers_are_exact_or_refused(engine):
    facts = {"n": [(10**20 + 1, Decimal("1.00000000001"))]}
    rules = courteous.parse("p(?X * ?Y, floor(?X / 70)) <- n(?X, ?Y) and ?Y != 1 and ?X > ?Y.")
    assert str(rules.run(facts, engine=engine)) == str(rules.run(facts, engine="python"))
    with pytest.raises(UnsupportedError, match="38 digits"):
        courteous.parse("p(?X * ?X) <- n(?X, ?).").run(facts, engine=engine)


@spark_test
def test_parquet_never_reaches_the_driver(spark, engine, tmp_path, monkeypatch):
    for name, columns in (("order", ORDERS), ("late", LATE)):
        parquet.write_table(pa.table(columns), tmp_path / f"{name}.parquet")
    with monkeypatch.context() as patch:
        patch.setattr(type(spark.range(1)), "toArrow", None)
        found = courteous.parse(PRICING).run(sorted(tmp_path.iterdir()), show="due", engine=engine)
        found.to_spark("due").write.parquet(str(tmp_path / "due"))
    assert sorted(tuple(row.values()) for row in parquet.read_table(tmp_path / "due").to_pylist()) == DUE


@spark_test
def test_the_command_writes_parquet_from_the_executors(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(type(spark.range(1)), "toArrow", None)
    monkeypatch.setenv(MASTER_VARIABLE, "local[2]")
    parquet.write_table(pa.table({"x": [1, 2]}), tmp_path / "n.parquet")
    (tmp_path / "r.clp").write_text("some(?X) <- n(?X) and ?X > 1. some('a b') <- n(1). none(?X) <- n(?X) and ?X > 2.")

    def write(name):
        arguments = [tmp_path / "r.clp", "--facts", tmp_path / "n.parquet", "-o", tmp_path / f"{name}.parquet"]
        return CliRunner().invoke(command_line, ["run", *map(str, arguments), "--show", name, "--engine", "spark"])

    for name, rows in (("some", ["2", "a b"]), ("none", [])):
        assert write(name).exit_code == 0
        assert (tmp_path / f"{name}.parquet").is_dir()
        assert sorted(parquet.read_table(tmp_path / f"{name}.parquet")[0].to_pylist()) == rows
    assert write("some").exit_code == 2  # it is not overwritten


@spark_test
def test_another_master_is_not_ignored(spark):
    with pytest.raises(courteous.EngineError, match="already has a session"):
        Spark("local[1]").session()


@spark_test
def test_a_session_is_left_as_it_was(spark, engine):
    facts = {"order": spark.createDataFrame(pa.table(ORDERS)), "late": spark.createDataFrame(pa.table(LATE))}
    spark.range(3).createOrReplaceTempView("due")
    spark.conf.set("spark.sql.ansi.enabled", "false")
    assert courteous.parse(PRICING).run(facts, engine=engine)["due"] == DUE
    assert spark.conf.get("spark.sql.ansi.enabled") == "false"
    assert [table.name for table in spark.catalog.listTables()] == ["due"]
    assert spark.table("due").count() == 3


@spark_test
@pytest.mark.parametrize(
    ("cell", "fault"),
    [("CAST(NULL AS INT)", "is empty"), ("DOUBLE('NaN')", "is not a number"), ("'x'", "not a number")],
)
def test_bad_cells(spark, engine, cell, fault):
    with pytest.raises(courteous.InputError, match=fault):
        courteous.parse("input n(x: number). p(?X) <- n(?X).").run({"n": spark.sql(f"SELECT {cell} x")}, engine=engine)


@spark_test
def test_text_is_normalized(spark, engine):
    frame = spark.createDataFrame(pa.table({"x": ["e\u0301", "e"]}))
    assert courteous.parse("p(?X) <- n(?X) and ?X = 'é'.").run({"n": frame}, engine=engine, report=ignore)["p"]


@spark_test
def test_a_collation_is_ignored(spark, engine):
    frame = spark.sql("SELECT col1 COLLATE UTF8_LCASE x FROM VALUES ('gold'), ('Gold')")
    assert courteous.parse("p(?X) <- n(?X) and ?X != gold.").run({"n": frame}, engine=engine)["p"] == [("Gold",)]


@spark_test
def test_the_time_limit(engine):
    with pytest.raises(LimitError, match="time limit"):
        courteous.parse(ENDLESS).run(engine=engine, timeout=2)
    rules = courteous.parse("p(?A) <- n(?A) and n(?B) and n(?C) and ?A + ?B = 2 * ?C + ?A * ?C.")
    with pytest.raises(LimitError, match="time limit"):
        rules.run({"n": [(number,) for number in range(5000)]}, engine=engine, timeout=5)


@spark_test
def test_a_script_runs_in_spark_sql(tmp_path):
    require(*BACKEND.status()[:2])
    words = [word for word in WORDS if word.isascii()] + ["a;b", "-- c", "/* d"]
    rules = courteous.parse(PRICING + "size(?S) <- ?S = sum(textLength(?W) for w(?W) and ?W != 'it\\'s;').")
    setup = """
        CREATE TEMPORARY VIEW `order` (id, total, placed) AS VALUES ('a', 100.04D, DATE '2027-01-31');
        CREATE TEMPORARY VIEW late AS SELECT col1 COLLATE UTF8_LCASE id, col2 FROM VALUES ('a', 3), ('A', 40);
    """
    script = rules.compile("spark", stated("w", words), report=ignore)
    (tmp_path / "rules.sql").write_text(setup + script)
    programs = Path(sys.executable).parent
    command = [programs / "spark-sql", "--master", "local[2]", "-c", "spark.ui.enabled=false", "-f", "rules.sql"]
    environment = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)
    assert done.stdout.splitlines()[-2:] == ["a\t87.54\t2027-03-02", str(sum(map(len, words)))], done.stderr[-2000:]
