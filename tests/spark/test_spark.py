"""What only a real cluster can show: Spark's own sources, the command line, and deaths."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import brute
import clusters
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, rules_of, sets

import incdb
from incdb.engine.interrupts import Stop

pytestmark = pytest.mark.cluster

FIRST, LATER = ["AB", "AC", "ABC", "C"] * 30, ["BC", "BCD", "D"] * 20


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "sales").mkdir()
    pq.write_table(lines(FIRST), folder / "1.parquet")
    return folder


def sell_more(source):
    pq.write_table(lines(LATER, first=1000), source / "2.parquet")


def shards(storage):
    return set(storage.glob("*/*"))


def test_online_retail(shared, sharded, tmp_path):
    months = sorted((shared / "online_retail" / "sales").glob("*.parquet"))
    (source := tmp_path / "sales").mkdir()
    for month in months[:-1]:
        shutil.copy(month, source)
    info = shared / "online_retail" / "products.parquet"
    where = "max(rhs.price) <= min(lhs.price) and max(lhs.price) >= 5"

    def ask(db):
        sales = db.baskets(source, tid="invoice", item="stock_code", time="ts", item_info=info)
        rules = sales.rules(0.015, min_confidence=0.5, where=where)
        return sales.itemsets(0.015), rules

    with (
        incdb.connect(state=tmp_path / "one.duckdb") as one,
        incdb.connect(state=tmp_path / "many.duckdb", **sharded) as many,
    ):
        views = [
            (often.materialize("often", window="200 days"), rules.materialize("rules"))
            for often, rules in map(ask, (one, many))
        ]
        assert ask(many)[0].fetchall() == ask(one)[0].fetchall()
        for change in (lambda: shutil.copy(months[-1], source), (source / months[-4].name).unlink):
            change()
            for here, there in zip(*views, strict=True):
                runs = here.refresh(), there.refresh()
                assert len({(run.baskets_added, run.baskets_removed) for run in runs}) == 1
                assert there.fetchall() == here.fetchall() != []


def test_a_spark_table_is_followed(source, sharded, tmp_path):
    spark = sharded["spark"]
    spark.sql(f"create table `shop_sales` using parquet location '{source}'")
    spark.createDataFrame(pa.table({"item": list("ABCD"), "price": [1, 2, 3, 4]})).createTempView(
        "prices"
    )
    with incdb.connect(state=tmp_path / "state.duckdb", **sharded) as db:
        sales = db.baskets("shop_sales", tid="tid", item="item", time="ts", item_info="prices")
        view = sales.rules(0.2, min_confidence=0.5, where="S.price >= 2").materialize("pairs")
        sell_more(source)
        assert view.refresh().baskets_added == len(LATER)
        assert view.refresh().strategy == "none"
        (source / "1.parquet").unlink()
        assert view.refresh().baskets_removed == len(FIRST)
        assert rules_of(view) == brute.rules(LATER, 0.2, min_confidence=0.5)
        spark.sql("drop table shop_sales")
        with pytest.raises(incdb.MissingError, match="Spark table 'shop_sales'"):
            view.refresh()
        with pytest.raises(incdb.MissingError, match="no table"):
            db.baskets("shop sales", tid="tid", item="item")


def test_a_data_frame_is_followed(sharded, tmp_path):
    def frame(baskets):
        rows = pa.table({"the.items": pa.array(map(list, baskets), pa.list_(pa.string()))})
        return sharded["spark"].createDataFrame(rows).repartition(3)

    with incdb.connect(state=tmp_path / "state.duckdb", **sharded) as db:
        view = db.baskets(frame(FIRST), item="the.items").itemsets(0.2).materialize("often")
        assert view.refresh(source=frame(FIRST + LATER)).baskets_added == len(LATER)
        assert itemsets_of(view) == brute.itemsets(FIRST + LATER, 0.2)
        view.refresh(source=frame(FIRST).limit(0))
        assert (view.baskets, view.fetchall()) == (0, [])
        with pytest.raises(incdb.SourceError, match="convert string"):
            db.baskets(
                frame(FIRST), item="the.items", row_filter='"the.items"[1]::int > 0'
            ).summary()
    with incdb.connect() as db, pytest.raises(incdb.UsageError, match="spark="):
        db.baskets(frame(FIRST), item="the.items")


def test_levels_and_unused_columns_of_a_data_frame(sharded, tmp_path):
    frame = sharded["spark"].createDataFrame(lines(FIRST)).selectExpr("*", "interval 1 year as odd")
    kinds = pa.table({"item": list("ABC"), "kind": list("xxy")})
    with incdb.connect(state=tmp_path / "state.duckdb", **sharded) as db:
        sales = db.baskets(frame, tid="tid", item="item", item_info=kinds, level="kind")
        assert itemsets_of(sales.itemsets(0.5)) == sets(x=90, y=90, xy=60)
        with pytest.raises(incdb.MissingError, match="'item'"):
            db.baskets(frame, tid="tid", item="itme")
        view = db.baskets(lines(FIRST), tid="tid", item="item").itemsets(0.5).materialize("here")
        with pytest.raises(incdb.UsageError, match="made on the driver"):
            view.refresh(source=frame)


def test_a_job_that_is_interrupted_or_given_up(spark):
    from incdb.spark.cluster import NumberedParts, SparkCluster

    driver = os.getpid()

    def interrupt(part):
        os.kill(driver, signal.SIGINT)
        time.sleep(3600)

    with Stop().on(signal.SIGINT), pytest.raises(KeyboardInterrupt):
        SparkCluster(spark).run(NumberedParts(1, 1), interrupt)
    with pytest.raises(incdb.ClusterError, match=r"exited unexpectedly.*memoryOverhead"):
        SparkCluster(spark).run(NumberedParts(1, 1), lambda part: os._exit(1))
    assert not spark.sparkContext.statusTracker().getActiveJobsIds()


def test_executors_die_after_writing_their_shards(source, sharded, tmp_path, monkeypatch):
    """One dies in the shuffle that deals the new lines, and one once it has encoded them."""
    from incdb.spark import actions
    from incdb.spark.cluster import SparkCluster

    def fatal(stage, name):
        def run_then_die(*arguments):
            messages = list(stage(*arguments))
            with suppress(FileExistsError):
                (tmp_path / name).touch(exist_ok=False)
                # A worker's parent is PySpark's daemon, whose parent is the executor.
                parent = subprocess.check_output(["ps", "-o", "ppid=", "-p", str(os.getppid())])
                os.kill(int(parent), signal.SIGKILL)
                os._exit(1)
            return messages

        return run_then_die

    def run(cluster, parts, send, then=None, real=SparkCluster.run):
        if getattr(send.args[0], "func", None) is actions.extend:
            send = fatal(send, "encoding")
        return real(cluster, parts, send, then and (then[0], fatal(then[1], "dealing")))

    with incdb.connect(state=tmp_path / "state.duckdb", **sharded) as db:
        view = db.baskets(source, tid="tid", item="item").itemsets(0.2).materialize("often")
        sell_more(source)
        monkeypatch.setattr(SparkCluster, "run", run)
        assert view.refresh().baskets_added == len(LATER)
        assert (tmp_path / "dealing").exists() and (tmp_path / "encoding").exists()
        assert itemsets_of(view) == brute.itemsets(FIRST + LATER, 0.2)
        view.refresh("remine")
        assert itemsets_of(view) == brute.itemsets(FIRST + LATER, 0.2)


DOOMED_DRIVER = """
import os, signal, sys, clusters, incdb

def die(stage):
    if stage == "writing the answer":
        os.killpg(0, signal.SIGKILL)

db = incdb.connect(state=sys.argv[1], spark=clusters.start(), storage=sys.argv[2], progress=die)
db.view("often").refresh()
"""


def test_the_driver_dies_before_its_commit(source, sharded, tmp_path):
    state, storage = tmp_path / "state.duckdb", sharded["storage"]
    with incdb.connect(state=state, **sharded) as db:
        db.baskets(source, tid="tid", item="item").itemsets(0.2).materialize("often")
    before = shards(storage)
    sell_more(source)
    command = [sys.executable, "-c", DOOMED_DRIVER, state, storage]
    support = Path(clusters.__file__).parent
    done = subprocess.run(command, cwd=support, start_new_session=True, timeout=300)
    assert done.returncode == -signal.SIGKILL
    assert (orphans := shards(storage) - before)
    with incdb.connect(state=state, **sharded) as db:
        view = db.view("often")
        assert itemsets_of(view) == brute.itemsets(FIRST, 0.2)
        assert view.refresh().baskets_added == len(LATER)
        assert itemsets_of(view) == brute.itemsets(FIRST + LATER, 0.2)
    assert not orphans & shards(storage)


def test_the_command_line(source, tmp_path):
    clusters.require_spark()
    where = "--state", "state.duckdb"
    question = source, "--tid", "tid", "--item", "item", "--min-support", "0.7"

    def incdb(*arguments):
        command = [sys.executable, "-m", "incdb", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    made = incdb("create", "often", *question, *where, "--spark", "local[2]", "--storage", "shards")
    assert made.returncode == 0, made.stderr
    assert shards(tmp_path / "shards")
    shown = json.loads(incdb("show", "often", *where, "--format", "json").stdout)
    assert [(row["itemset"], row["count"]) for row in shown] == [(["A"], 90), (["C"], 90)]
    refused = incdb("refresh", *where, "--spark", "local[2]")
    assert (refused.returncode, "--storage" in refused.stderr) == (2, True)
