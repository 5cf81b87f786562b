"""Folders of files, read as the engines that wrote them read them."""

import json
from urllib.parse import quote

import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, sets
from pyarrow import csv

import incdb


def query(db, source, **options):
    return db.baskets(source, tid="tid", item="item", **options).itemsets(min_count=1)


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    (csv.write_csv if path.suffix == ".csv" else pq.write_table)(rows, path)
    return path


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
@pytest.mark.parametrize(
    ("values", "condition", "items"),
    [
        (["", "NULL", "staff", "__HIVE_DEFAULT_PARTITION__"], "promo <> 'staff'", "AB"),
        (["", "NULL", "staff", "__HIVE_DEFAULT_PARTITION__"], "promo is null", "D"),
        (["1", "NULL", "2"], "promo is null or promo > 1", "BC"),
        (["2024-01-01", "null"], "promo is null", "B"),
    ],
)
def test_partition_values_are_duckdb_s(values, condition, items, suffix, db, tmp_path):
    for tid, value in enumerate(values):
        write(tmp_path / f"promo={value}" / f"a.{suffix}", lines("ABCD"[tid], tid))
    found = itemsets_of(query(db, tmp_path, row_filter=condition))
    assert found == sets(**dict.fromkeys(items, 1))


def commit(sink, batch, *paths, action="add"):
    """Write a batch's log as Spark's FileStreamSinkLog does, for a sink that was elsewhere."""
    uris = (f"hdfs://old/sink/{quote(str(path.relative_to(sink)), safe='/=')}" for path in paths)
    entries = [json.dumps({"path": uri, "isDir": False, "action": action}) for uri in uris]
    (sink / "_spark_metadata").mkdir(exist_ok=True)
    (sink / "_spark_metadata" / str(batch)).write_text("\n".join(["v1", *entries]))


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
@pytest.mark.parametrize("source", ["sink", "sink/day=a b", "sink/*/part*", "."])
def test_only_committed_files_of_a_streaming_sink_count(source, suffix, db, tmp_path):
    sink = tmp_path / "sink"
    first = write(sink / "day=a b" / f"part-0.{suffix}", lines("A"))
    second = write(sink / "day=a b" / f"part-1.{suffix}", lines("B", 2))
    write(sink / "day=c" / f"part-0.{suffix}", lines("Z", 3))
    (sink / "day=a b" / f"part-2.{suffix}").write_bytes(b"PAR1 half written")
    commit(sink, 0, first)
    found = query(db, tmp_path / source)
    view = found.materialize("v")
    assert itemsets_of(found) == itemsets_of(view) == sets(A=1)
    assert "has not committed" in " ".join(found.notes)
    commit(sink, 1, second)
    view.refresh()
    assert itemsets_of(view) == sets(A=1, B=1)
    commit(sink, "9.compact", second)
    commit(sink, ".10.tmp", first)
    view.refresh()
    assert itemsets_of(view) == sets(B=1)


@pytest.mark.parametrize(("batch", "text"), [(1, "v2"), (1, "v1\n{"), (1, ""), (2, "v1")])
def test_a_damaged_log_of_a_sink_is_refused(batch, text, db, tmp_path):
    commit(tmp_path, 0, write(tmp_path / "part-0.parquet", lines("A")))
    (tmp_path / "_spark_metadata" / str(batch)).write_text(text)
    with pytest.raises(incdb.SourceError, match=r"_spark_metadata.1"):
        query(db, tmp_path)


def test_a_streaming_sink_in_a_bucket(bucket, db, tmp_path):
    commit(tmp_path, 0, write(tmp_path / "day=1" / "part-0.parquet", lines("A")))
    write(tmp_path / "day=1" / "part-1.parquet", lines("Z", 2))
    for path in tmp_path.glob("*/*"):
        bucket.put(f"sink/{path.relative_to(tmp_path)}", path.read_bytes())
    for source in ("sink", "sink/day=1"):
        assert itemsets_of(query(db, f"{bucket.url}/{source}")) == sets(A=1)
