"""Sources in S3, judged by a real server's log of requests."""

import io
import logging
import os
import subprocess
import sys
from functools import partial

import buckets
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, sets
from typer.testing import CliRunner

import incdb
from incdb.cli import app

AB = sets(A=1, B=1, AB=1)
slow = partial(pytest.param, marks=pytest.mark.slow)


def query(db, source, **options):
    return db.baskets(source, tid="tid", item="item", **options).itemsets(min_count=1)


@pytest.mark.parametrize("source", ["s[1]", "s[1]/", "s[1]/day=1/a b.parquet", "s*/**/*.parquet"])
def test_a_folder_a_file_and_a_glob(source, bucket, db):
    bucket.put("s[1]/day=1/a b.parquet", lines("AB"))
    for marker in ("s[1]/", "s[1]/_SUCCESS", "s[1]/day=1_$folder$"):
        bucket.put(marker, b"")
    bucket.put("s[1]/_temporary/0.parquet", lines("Z"))
    bucket.put("s[1].parquet", lines("Z"))
    assert itemsets_of(query(db, f"{bucket.url}/{source}", row_filter="day = 1")) == AB


def refresh_elsewhere(state):
    command = [sys.executable, "-m", "incdb", "refresh", "v", "--state", state]
    subprocess.run(command, check=True, capture_output=True)


def test_a_key_may_hold_anything(bucket, db):
    bucket.put("odd//é +%20#?.parquet", lines("AB"))
    assert itemsets_of(query(db, f"{bucket.url}/odd")) == AB


@pytest.mark.parametrize("options", [{"secrett": "hush"}, {"client_kwargs": "hush"}, "hush"])
def test_mistakes_in_storage_options(options, bucket):
    with (
        pytest.raises(incdb.Error, match="storage_options") as caught,
        incdb.connect(storage_options=options) as db,
    ):
        query(db, bucket.url)
    assert "hush" not in str(caught.value)


def test_options_on_the_command_line(bucket, monkeypatch):
    bucket.put("a.parquet", lines("A"))
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:0")
    words = f"itemsets {bucket.url} --tid tid --item item --min-count 1 --storage-option".split()
    done = CliRunner().invoke(app, [*words, f"endpoint_url={bucket.server.endpoint}"])
    assert (done.exit_code, done.stdout.splitlines()[-1][-6:]) == (0, ",1,1.0")
    assert CliRunner().invoke(app, [*words, "anon"]).exit_code == 2


@pytest.mark.slow
def test_csv_item_info_and_parquet_without_a_suffix(bucket, db):
    bucket.put("hive/000000_0", lines("AB"))
    bucket.put("info.csv", b"item,price\nA,1\nB,9\n")
    sales = db.baskets(
        f"{bucket.url}/hive", tid="tid", item="item", item_info=f"{bucket.url}/info.csv"
    )
    view = sales.itemsets(min_count=1, where="max(S.price) < 5").materialize("v")
    assert itemsets_of(view) == sets(A=1)
    bucket.put("info.csv", b"item,price\nA,9\nB,1\n")
    view.refresh()
    assert itemsets_of(view) == sets(B=1)


@pytest.mark.slow
def test_a_refresh_fetches_only_what_is_new_or_rewritten(bucket, tmp_path):
    def refreshed():
        bucket.fetched()
        with incdb.connect(state=tmp_path / "state.duckdb") as db:
            db.view("v").refresh()
            return bucket.fetched(), itemsets_of(db.view("v"))

    for tid, basket in enumerate(["AB", "A"]):
        bucket.put(f"sales/{tid}.parquet", lines(basket, tid))
    with incdb.connect(state=tmp_path / "state.duckdb") as db:
        query(db, f"{bucket.url}/sales").materialize("v")
    assert refreshed() == (set(), sets(A=2, B=1, AB=1))
    bucket.put("sales/2.parquet", lines("C", 2).add_column(0, "remark", [["new"]]))
    assert refreshed() == ({"sales/2.parquet"}, sets(A=2, B=1, C=1, AB=1))
    bucket.put("sales/1.parquet", lines("B", 1))
    assert refreshed() == ({"sales/1.parquet"}, sets(A=1, B=2, C=1, AB=1))
    bucket.delete("sales/0.parquet")
    assert refreshed() == (set(), sets(B=1, C=1))


def test_describing_baskets_fetches_only_the_footers_of_large_objects(bucket, db, monkeypatch):
    monkeypatch.setattr("incdb.sources.files.object_storage._TAIL", 100)
    monkeypatch.setattr("incdb.sources.scan._SAMPLED_FILES", 1)
    for tid in range(3):
        bucket.put(f"sales/{tid}.parquet", lines("AB", tid))
    bucket.server.requests.clear()
    found = query(db, f"{bucket.url}/sales")
    whole = {r.path[-9:] for r in bucket.server.requests if r.method == "HEAD"}
    assert not whole & {"1.parquet", "2.parquet"}
    assert itemsets_of(found) == sets(A=3, B=3, AB=3)


@pytest.mark.slow
def test_a_new_process_pages_through_2500_objects_and_fetches_one(bucket, tmp_path):
    for tid in range(2500):
        bucket.put(f"sales/{tid}.parquet", lines("AB", tid))
    with incdb.connect(state=(state := tmp_path / "state.duckdb")) as db:
        view = query(db, f"{bucket.url}/sales").materialize("v")
        assert itemsets_of(view) == sets(A=2500, B=2500, AB=2500)
        bucket.server.fault = lambda r: "continuation-token" in r.query and (500, "InternalError")
        with pytest.raises(incdb.SourceError, match="Cannot list"):
            view.refresh()
        bucket.server.fault = None
    bucket.fetched()
    refresh_elsewhere(state)
    assert bucket.fetched() == set()
    bucket.put("sales/new.parquet", lines("A", 2500))
    refresh_elsewhere(state)
    assert bucket.fetched() == {"sales/new.parquet"}
    with incdb.connect(state=state) as db:
        assert itemsets_of(db.view("v")) == sets(A=2501, B=2500, AB=2500)


@pytest.fixture
def behind(bucket, db):
    """A view that has yet to see a second object."""
    bucket.put("sales/1.parquet", lines("AB"))
    view = query(db, f"{bucket.url}/sales").materialize("v")
    bucket.put("sales/2.parquet", lines("A", 2))
    return view


def check_fails_whole(view, match, mend):
    with pytest.raises(incdb.SourceError, match=match):
        view.refresh()
    assert itemsets_of(view) == AB
    mend()
    view.refresh()
    assert itemsets_of(view) == sets(A=2, B=1, AB=1)


@pytest.mark.parametrize(
    ("part", "failure"),
    [("list-type", (403, "AccessDenied")), ("2.parquet", (404, "NoSuchKey"))],
)
def test_a_failed_request_is_no_deletion(part, failure, bucket, behind):
    bucket.server.fault = lambda request: part in request.path + request.query and failure
    check_fails_whole(behind, "sales", lambda: setattr(bucket.server, "fault", None))


def test_a_throttled_request_is_tried_again(bucket, behind):
    throttled = set()

    def once(request):
        is_first = request not in throttled and request.method == "GET"
        throttled.add(request)
        return (
            is_first
            and ("2.parquet" in request.path or request.query.count("sales%2F&"))
            and ((503, "SlowDown"))
        )

    bucket.server.fault = once
    behind.refresh()
    assert itemsets_of(behind) == sets(A=2, B=1, AB=1)


@pytest.mark.slow
def test_a_server_that_stops_in_mid_refresh(bucket, behind):
    def stop(request):
        if "2.parquet" in request.path:
            bucket.server.fault = None
            bucket.server.stop()

    bucket.server.fault = stop
    check_fails_whole(behind, r"2\.parquet", bucket.server.start)


def test_an_object_that_is_rewritten_between_listing_and_fetching(bucket, behind):
    def rewrite(request):
        if "2.parquet" in request.path:
            bucket.server.fault = None
            bucket.put("sales/2.parquet", lines("A", 3))

    bucket.server.fault = rewrite
    check_fails_whole(behind, "changed while", lambda: None)


@pytest.mark.slow
def test_a_damaged_object_is_named(bucket, behind):
    bucket.put("sales/3.parquet", b"not Parquet at all")
    check_fails_whole(behind, f"{bucket.url}/sales/3", lambda: bucket.delete("sales/3.parquet"))


def test_an_emptied_folder_is_no_deletion(bucket, behind):
    kept = {key: bucket.get(key) for key in bucket.listed()}
    for key in kept:
        bucket.delete(key)
    check_fails_whole(behind, "no file", lambda: [bucket.put(*pair) for pair in kept.items()])


@pytest.mark.parametrize("mark", ["_delta_log/0.json", "metadata/1.metadata.json"])
@pytest.mark.parametrize("source", ["t/data", "*/data/*.parquet"])
def test_a_lake_tables_objects_are_never_plain_parquet(mark, source, bucket, db):
    bucket.put("t/data/a.parquet", lines("AB"))
    bucket.put(f"t/{mark}", b"{}")
    with pytest.raises(incdb.SourceError, match="belongs to"):
        query(db, f"{bucket.url}/{source}")


@pytest.mark.parametrize("dialect", ["s3fs", *map(slow, ["client", "variables"])])
def test_credentials_in_options_reach_nothing(dialect, bucket, tmp_path, monkeypatch, caplog):
    lower = {name.lower(): value for name, value in bucket.variables.items()}
    client = {"endpoint_url": lower.pop("aws_endpoint_url"), "region_name": lower.pop("aws_region")}
    options = {"s3fs": bucket.options, "client": {"client_kwargs": client | lower}}
    for variable in bucket.variables.keys() - {"AWS_ENDPOINT_URL"}:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:0")
    caplog.set_level(logging.DEBUG, "incdb")
    bucket.put("sales/1.parquet", lines("AB"))
    given = options.get(dialect, bucket.variables)
    with incdb.connect(state=tmp_path / "state.duckdb", storage_options=given) as db:
        view = query(db, f"{bucket.url}/sales").materialize("v")
        assert itemsets_of(view) == AB
        view.report(tmp_path / "report.html")
        bucket.server.fault = lambda _: (403, "InvalidAccessKeyId")
        with pytest.raises(incdb.SourceError, match="Credential=…") as caught:
            view.refresh()
        told = f"{caught.getrepr(style='native')} {view.runs().fetchall()} {db!r} {caplog.text}"
    written = b"".join(path.read_bytes() for path in tmp_path.iterdir()) + told.encode()
    assert buckets.KEY.encode() not in written
    assert buckets.SECRET.encode() not in written


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("s3://key:hush@bucket/sales", "storage_options"),
        ("s3://key:hu/sh@bucket/sales", "storage_options"),
        ("s3://", "one bucket"),
        ("s3://b*/sales", "one bucket"),
        ("https://host.invalid/a.parquet?signature=hush", "as a query"),
    ],
)
def test_addresses_that_are_refused(source, told, bucket, db):
    with pytest.raises(incdb.UsageError, match=told) as caught:
        query(db, source)
    assert "hu" not in str(caught.value)


def test_a_missing_bucket_and_a_missing_extra(bucket, con, monkeypatch):
    with incdb.connect(con) as db, pytest.raises(incdb.MissingError, match="bucket"):
        query(db, f"{bucket.url}x/sales")
    monkeypatch.setitem(sys.modules, "s3fs", None)
    with incdb.connect(con) as db, pytest.raises(incdb.SourceError, match=r"incdb\[s3\]"):
        query(db, bucket.url)


def test_other_stores_follow(db):
    memory = pytest.importorskip("fsspec").filesystem("memory")
    pq.write_table(lines("AB"), buffer := io.BytesIO())
    memory.pipe(f"/{os.getpid()}/sales/a.parquet", buffer.getvalue())
    assert itemsets_of(query(db, f"memory://{os.getpid()}/sales")) == AB


def test_a_view_follows_its_files_into_a_bucket(bucket, db, tmp_path):
    pq.write_table(lines("AB"), tmp_path / "a.parquet")
    view = query(db, f"{tmp_path}/*.parquet").materialize("v")
    bucket.put("moved/a.parquet", lines("AB"))
    bucket.put("again/a.parquet", pa.concat_tables([lines("AB"), lines("A", 2)]))
    assert db.relocate(tmp_path, f"{bucket.url}/moved") == ["v"]
    assert view.refresh().strategy == "none"
    assert db.relocate(f"{bucket.url}/moved", f"{bucket.url}/again") == ["v"]
    assert view.refresh().baskets_added == 1


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["parquet", *map(slow, ["csv", "xlsx"])])
def test_publishing(suffix, bucket, behind):
    def published():
        read = getattr(pd, f"read_{suffix}", partial(pd.read_excel, engine="openpyxl"))
        return sorted(read(io.BytesIO(bucket.get(f"out/v.{suffix}")))["count"])

    behind.alter(publish=f"{bucket.url}/out/v.{suffix}")
    assert published() == [1, 1, 1]
    bucket.server.fault = lambda request: request.method == "PUT" and (403, "AccessDenied")
    with pytest.raises(incdb.StateError, match="Cannot write"):
        behind.refresh()
    assert (itemsets_of(behind), published()) == (AB, [1, 1, 1])
    bucket.server.fault = None
    behind.refresh()
    assert published() == [1, 1, 2]
    assert bucket.listed("out") == [f"out/v.{suffix}"]
    assert not bucket.client.list_multipart_uploads(Bucket=bucket.name).get("Uploads")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_two_state_files_cannot_share_an_object(suffix, bucket, tmp_path):
    def publish(state, baskets):
        with incdb.connect(state=tmp_path / state) as db:
            sets = db.baskets(baskets).itemsets(1)
            sets.materialize("v", publish=f"{bucket.url}/v.{suffix}", replace=True)
        return bucket.get(f"v.{suffix}")

    earlier, first = publish("first.duckdb", [["A"]]), publish("first.duckdb", [["B"]])
    with pytest.raises(incdb.UsageError, match=r"first\.duckdb is published there"):
        publish("second.duckdb", [["C"]])
    assert earlier != first == bucket.get(f"v.{suffix}")


def test_s3a_is_the_same_place_as_s3(bucket, behind):
    with pytest.raises(incdb.UsageError, match="part of"):
        behind.alter(publish=f"s3a://{bucket.name}/sales/v.parquet")


def test_an_answer_that_is_not_committed_is_not_published(bucket, behind, monkeypatch):
    def fail(shards):
        raise incdb.StateError("No commit.")

    behind.alter(publish=f"{bucket.url}/v.csv")
    before = bucket.get("v.csv")
    monkeypatch.setattr("incdb.engine.shards.Shards.prepare_commit", fail)
    with pytest.raises(incdb.StateError, match="No commit"):
        behind.refresh()
    assert bucket.get("v.csv") == before
    assert not bucket.client.list_multipart_uploads(Bucket=bucket.name).get("Uploads")


@pytest.mark.parametrize(
    ("key", "told"),
    [("sales/v.parquet", "part of"), ("theirs.parquet", "did not write"), ("v.txt", "must name")],
)
def test_publishing_replaces_and_joins_no_data(key, told, bucket, behind):
    bucket.put("theirs.parquet", lines("AB"))
    before = {key: bucket.get(key) for key in bucket.listed()}
    with pytest.raises(incdb.UsageError, match=told):
        behind.alter(publish=f"{bucket.url}/{key}")
    assert {key: bucket.get(key) for key in bucket.listed()} == before


@pytest.mark.parametrize("key", ["in/sales.parquet", "day=1/s[1].parquet", "in/sales.csv"])
def test_one_object_needs_no_permission_to_list(key, bucket, db):
    def content(item):
        return f"tid,item\n1,{item}\n".encode() if key.endswith("csv") else lines(item)

    bucket.put(key, content("A"))
    bucket.server.fault = lambda request: "list-type" in request.query and (403, "AccessDenied")
    view = query(db, f"{bucket.url}/{key}").materialize("v")
    assert view.refresh().strategy == "none"
    bucket.put(key, content("B"))
    view.refresh()
    assert itemsets_of(view) == sets(B=1)
    with pytest.raises(incdb.SourceError, match="Cannot list"):
        query(db, f"{bucket.url}/{key.partition('/')[0]}")


def test_a_secret_with_spaces_is_removed_from_an_error(bucket):
    bucket.server.fault = lambda _: (403, "AccessDenied")
    options = bucket.options | {"key": "open  sesame"}
    with incdb.connect(storage_options=options) as db, pytest.raises(incdb.SourceError) as caught:
        query(db, f"{bucket.url}/sales")
    assert "sesame" not in str(caught.value)
