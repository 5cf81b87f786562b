"""Sources in S3, judged by a real server's log of requests."""

import io
import logging
import os
import sys

import buckets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, sets

import incdb

AB = sets(A=1, B=1, AB=1)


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


@pytest.mark.parametrize("dialect", ["s3fs", "client", "variables"])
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
