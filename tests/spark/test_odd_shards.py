"""A shard that is unlike the others, or has few baskets, makes no flood of candidates.

Shards go by a hash of the tid, so these tests pick tids by the shard that they will fall in.
"""

from random import Random

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of

import incdb

SHARDS, ORDINARY = 4, 3_000


@pytest.fixture
def counted(sharded, monkeypatch):
    """The numbers of sets that were sent out to be counted in all shards."""
    from incdb.mining.counting.sharded import ShardedKernel

    sizes, count, prepare = [], ShardedKernel.count, ShardedKernel.prepare
    monkeypatch.setattr("incdb.spark.cluster.SparkCluster.cores", SHARDS)
    monkeypatch.setattr(
        ShardedKernel,
        "count",
        lambda self, sets, *least: sizes.append(sets.size) or count(self, sets, *least),
    )
    monkeypatch.setattr(
        ShardedKernel,
        "prepare",
        lambda self, parents, joins, size: (
            sizes.append(joins) or prepare(self, parents, joins, size)
        ),
    )
    return sizes


def write(path, odd):
    """Baskets of 4 in 30 items, but in shard 0 just the `odd` ones."""
    rng, rows = Random(0), []
    for shard in range(SHARDS):
        baskets = [rng.sample(range(30), 4) for _ in range(ORDINARY)] if shard else odd
        falling_here = f"from range(99999) where hash(hash(hash(range))) % {SHARDS} = {shard}"
        tids = duckdb.sql(falling_here).limit(len(baskets)).fetchall()
        rows += [{"tid": tid, "items": items} for (tid,), items in zip(tids, baskets, strict=True)]
    pq.write_table(pa.Table.from_pylist(rows), path)


ODD = {
    "no baskets": [],
    "three baskets of every item": [list(range(30))] * 3,
    "items of its own": [list(range(100, 125))] * 70,
    "common items that go together only there": [list(range(16))] * 70,
    "even more of those": [list(range(30))] * 70,
}


@pytest.mark.parametrize("odd", ODD)
def test_candidates_stay_few(odd, sharded, counted, tmp_path):
    write(source := tmp_path / "sales.parquet", ODD[odd])
    stages, answers = [], []
    for options in ({}, {**sharded, "progress": stages.append}):
        with incdb.connect(**options) as db:
            query = db.baskets(source, tid="tid", item="items").itemsets(min_count=150)
            answers.append(itemsets_of(query))
    assert answers[0] == answers[1]
    assert "mining each shard" in stages
    assert 0 < sum(counted) < 5_000
    is_flooded = len(ODD[odd]) > 3 and ODD[odd][0][0] == 0
    assert ("verifying the shards' sets" in stages) != is_flooded


@pytest.mark.slow
def test_a_low_count_is_not_shared_between_shards(sharded, counted, tmp_path):
    write(source := tmp_path / "sales.parquet", [list(range(30))])
    stages = []
    with incdb.connect(**sharded, progress=stages.append) as db:
        found = itemsets_of(db.baskets(source, tid="tid", item="items").itemsets(min_count=20))
    with incdb.connect() as db:
        assert found == itemsets_of(
            db.baskets(source, tid="tid", item="items").itemsets(min_count=20)
        )
    assert "mining each shard" not in stages
    assert sum(counted) < 5_000


@pytest.mark.slow
def test_a_hopeless_query_is_refused_early(sharded, counted, tmp_path):
    write(source := tmp_path / "sales.parquet", [list(range(200))] * 200)
    with incdb.connect(**sharded) as db, pytest.raises(incdb.BudgetError):
        db.baskets(source, tid="tid", item="items").itemsets(min_count=150).df()
    assert sum(counted) < 500_000
