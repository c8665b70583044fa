"""Spark 4 reads every exported view as the store has it."""

import json
import os
import subprocess
from pathlib import Path

import polars as pl
import pytest
from projects import RUNNERS, require
from repositories import commit

import truegreen
from truegreen.sample_corpus import HEALS, LOOPS, TRIALS
from truegreen.store.exchange.export_rows import VIEWS
from truegreen.store.exchange.manifest import MANIFEST

PYTHON = RUNNERS / ".spark/bin/python"
TYPES = {
    "VARCHAR": "string",
    "BOOLEAN": "boolean",
    "INTEGER": "int",
    "BIGINT": "bigint",
    "DOUBLE": "double",
    "TIMESTAMP WITH TIME ZONE": "timestamp",
}
READER = """
import json, sys
from pyspark.sql import SparkSession, functions as f

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.session.timeZone", "Asia/Tokyo")
    .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")
    .getOrCreate()
)
seen = {}
for name in sys.argv[1:]:
    frame = spark.read.parquet(f"lake/{name}")
    columns = (f.unix_micros(c).alias(c) if kind == "timestamp" else c for c, kind in frame.dtypes)
    seen[name] = {"types": frame.dtypes, "rows": frame.select(*columns).collect()}
with open("seen.json", "w") as file:
    json.dump({"version": spark.version, "views": seen}, file)
"""


def spark_type(kind):
    return f"array<{TYPES[kind[:-2]]}>" if kind.endswith("[]") else TYPES[kind]


def in_no_order(rows):
    return sorted(map(json.dumps, rows))


@pytest.mark.slow
def test_spark_reads_every_view_with_its_types_and_values(tmp_path):
    require(PYTHON.exists(), "no pyspark: run .ci/install-runners")
    store = truegreen.open()
    Path("untimed.xml").write_text('<testsuite><testcase name="finds" file="search.spec.ts"/></testsuite>')
    assert store.ingest(LOOPS, HEALS, TRIALS, "untimed.xml").refused == []
    store.review(store.findings()["finding_id"][0], decision="approved", reason="meant", reviewer="qa")
    for check in ("total() == 3", "total()"):
        commit(tmp_path / "shop", {"tests/test_cart.py": f"def test_total():\n    assert {check}\n"})
    store.scan(repo="shop")
    store.export("lake")

    local = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1"}
    variables = os.environ | local | {"PYSPARK_PYTHON": str(PYTHON), "SPARK_LOCAL_DIRS": str(tmp_path)}
    done = subprocess.run(
        [PYTHON, "-c", READER, *VIEWS], env=variables, capture_output=True, text=True, timeout=540
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(Path("seen.json").read_text())

    assert seen["version"].startswith("4.")
    listed = json.loads(Path("lake", MANIFEST).read_text())["views"]
    assert seen["views"].keys() == listed.keys()
    for name, view in listed.items():
        types, rows = seen["views"][name]["types"], seen["views"][name]["rows"]
        width = len(view["columns"])
        assert types[:width] == [[each["name"], spark_type(each["type"])] for each in view["columns"]], name
        month = "string" if any(row[-1] is not None for row in rows) else "void"
        assert types[width:] == [[column, month] for column in view["partitioned_by"]], name
        assert len(rows) == view["rows"] == store.sql(f"SELECT count(*) FROM {name}").item(), name
        written = pl.read_parquet(f"lake/{name}/", hive_partitioning=True)
        assert in_no_order(rows) == in_no_order(
            written.with_columns(pl.col(pl.Datetime).dt.epoch()).rows()
        ), name
    assert {row[-1] is None for row in seen["views"]["attempts"]["rows"]} == {True, False}
