"""A cluster with no shared mount: the source and the shards are in object storage."""

import brute
import buckets
import clusters
import pytest
from helpers import itemsets_of, lines

import incdb

FIRST, LATER = ["AB", "AC", "AB", "C"], ["BC", "BC", "B"]


@pytest.mark.cluster
def test_a_view_is_built_and_refreshed(bucket, sharded, tmp_path, monkeypatch):
    options = {"spark": sharded["spark"], "storage": f"{bucket.url}/shards"}
    bucket.put("sales/day=[1]/1.parquet", lines(FIRST))
    with incdb.connect(state=(state := tmp_path / "state.duckdb"), **options) as db:
        sales = db.baskets(f"{bucket.url}/sales", tid="tid", item="item")
        view = sales.itemsets(0.25).materialize("often")
        assert itemsets_of(view) == brute.itemsets(FIRST, 0.25)
        assert not view.notes
    assert any(key.endswith(".shard") for key in bucket.listed("shards/"))
    bucket.put("sales/day=2/2.parquet", lines(LATER, 10))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with incdb.connect(state=state, storage_options=bucket.options, **options) as db:
        bucket.fetched()
        (view := db.view("often")).refresh()
        assert "sales/day=[1]/1.parquet" not in bucket.fetched()
        assert itemsets_of(view) == brute.itemsets(FIRST + LATER, 0.25)
        view.drop()
    assert not bucket.listed("shards/")
    assert buckets.SECRET.encode() not in state.read_bytes()


@pytest.fixture
def db(bucket, tmp_path, monkeypatch):
    bucket.put("sales/1.parquet", lines(FIRST))
    options = {"spark": clusters.stand_in(monkeypatch), "storage": f"{bucket.url}/shards"}
    with incdb.connect(state=tmp_path / "state.duckdb", **options) as db:
        yield db


def often(db, bucket, support=0.25):
    return db.baskets(f"{bucket.url}/sales", tid="tid", item="item").itemsets(support)


@pytest.mark.slow
def test_a_query_removes_its_shards_and_those_of_dead_drivers(db, bucket, monkeypatch):
    for key in ("_incdb-scratch-dead/_used", "_incdb-scratch-dead/a.shard", "theirs/a.shard"):
        bucket.put(f"shards/{key}", b"")
    assert itemsets_of(often(db, bucket, 0.75)) == brute.itemsets(FIRST, 0.75)
    assert len(bucket.listed("shards/")) == 3
    monkeypatch.setattr("incdb.spark.folders._ABANDONED_SECONDS", -10)
    often(db, bucket, 0.75).fetchall()
    assert bucket.listed("shards/") == ["shards/theirs/a.shard"]


@pytest.mark.slow
def test_a_store_that_fails_leaves_the_old_answer(db, bucket):
    view = often(db, bucket).materialize("often")
    bucket.put("sales/2.parquet", lines(LATER, 10))
    for method in ("PUT", "GET"):
        bucket.server.fault = lambda r, failing=(method, ".shard"): (
            (r.method, r.path[-6:]) == failing and (403, "AccessDenied")
        )
        with pytest.raises(incdb.Error) as caught:
            view.refresh()
        assert buckets.KEY not in f"{caught.getrepr(style='native')} {view.runs().fetchall()}"
        assert itemsets_of(view) == brute.itemsets(FIRST, 0.25)
    bucket.server.fault = None
    view.refresh()
    assert itemsets_of(view) == brute.itemsets(FIRST + LATER, 0.25)
