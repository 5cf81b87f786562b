"""The counting kernel at the boundaries of its words, blocks and parts."""

from contextlib import nullcontext
from itertools import combinations
from random import Random

import duckdb
import pyarrow as pa
import pytest

from incdb.engine import slicing
from incdb.engine.engine import Engine
from incdb.engine.sql import Statement, rows_of
from incdb.mining.counting import local_kernel, projection
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.search.candidates import CandidateLevel

IDS = pa.list_(pa.int32())


@pytest.fixture(params=["one database", "conditional databases", "merged baskets"])
def engine(request, monkeypatch):
    """An engine whose kernels use each layout in turn."""
    if request.param != "one database":
        monkeypatch.setattr(local_kernel, "_MAX_BASKETS_IN_ONE_DATABASE", -1)
    if request.param == "merged baskets":
        monkeypatch.setattr(projection, "_MIN_BASKETS_TO_MERGE", 0)
        monkeypatch.setattr(projection.BitmapBuilder, "_has_many_repeats", lambda *_: True)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        yield Engine(connection)


def table(engine, **columns):
    with engine.registered(pa.table(columns)) as rows:
        return engine.make("given", rows_of(rows))


def kernel_of(engine, baskets):
    """`baskets` are pairs of a list of ids and a weight."""
    rows = table(
        engine,
        items=pa.array([items for items, _ in baskets], IDS),
        weight=pa.array([weight for _, weight in baskets], pa.int64()),
    )
    last = max((max(items, default=1) for items, _ in baskets), default=1)
    items = Statement(
        "SELECT id::INTEGER AS id, 0 AS segment, id::UHUGEINT AS code, 3 AS covers, id AS position "
        f"FROM range(1, {last + 1}) AS _ (id)"
    )
    return local_kernel.LocalKernel(engine, EncodedBaskets(rows, rows.size, True), items)


def expected(baskets, sets):
    held = [(set(items), weight) for items, weight in baskets]
    return {one: sum(weight for items, weight in held if items.issuperset(one)) for one in sets}


def counted(engine, baskets, sets):
    found = kernel_of(engine, baskets).count(table(engine, items=pa.array(sets, IDS)))
    return {tuple(items): n for items, n in engine.run(rows_of(found, columns="items, n"))}


def counted_unions(engine, baskets, parents):
    """The unions of `parents` that have a positive count."""
    prefixes = [str(items[:-1]) for items in parents]
    rows = table(engine, items=pa.array(parents, IDS), prefix=prefixes)
    sizes, kernel = [len(items) for items in parents], kernel_of(engine, baskets)
    kernel.prepare(rows, len(parents), min(sizes) + 1)
    numbered = CandidateLevel(2, max(sizes) + 1, rows, len(parents)).numbered()
    by_row = dict(engine.run(rows_of(numbered, columns="set_row, items")))
    unions = engine.run(rows_of(kernel.count_unions(numbered, max(sizes), 1)))
    return {(*by_row[parent], item): n for parent, item, n in unions}


def subsets(last, *sizes):
    return [one for size in sizes for one in combinations(range(1, last + 1), size)]


def positive(counts):
    return {one: n for one, n in counts.items() if n > 0}


@pytest.mark.parametrize(("width", "size"), [(2, 513), (1, 128), (16, 2049)])
def test_full_words_and_a_block_with_one_bit(engine, monkeypatch, width, size):
    monkeypatch.setattr(projection, "_width", lambda baskets, members: width)
    baskets, sets = [([1, 2, 3, 4], 1)] * size, subsets(4, 2, 3, 4)
    with engine.transaction():
        assert counted(engine, baskets, sets) == dict.fromkeys(sets, size)
        assert counted_unions(engine, baskets, subsets(4, 2)) == dict.fromkeys(subsets(4, 3), size)


@pytest.mark.parametrize("in_transaction", [True, False])
def test_weights_and_mixed_lengths_in_several_blocks_and_parts(engine, monkeypatch, in_transaction):
    monkeypatch.setattr(projection, "_ADDRESSES_PER_PART", 150)
    rng, weights = Random(0), [1] * 8 + [-1, -1, 0, 7, 2**40]
    baskets = [
        (rng.sample(range(1, 8), rng.randint(0, 7)), rng.choice(weights)) for _ in range(900)
    ]
    sets = subsets(8, 2, 3, 5)  # no basket has item 8
    with engine.transaction() if in_transaction else nullcontext():
        assert counted(engine, baskets, sets) == expected(baskets, sets)
        unions = counted_unions(engine, baskets, subsets(8, 2, 3))
    assert unions == positive(expected(baskets, subsets(8, 3, 4)))


def test_one_large_family_with_many_threads(engine, monkeypatch):
    monkeypatch.setattr(slicing, "_WORK_PER_SLICE", 1)
    engine.run("SET threads = 5")
    rng = Random(0)
    baskets = [([1, *rng.sample(range(2, 41), 20)], 1) for _ in range(300)]
    with engine.transaction():
        unions = counted_unions(engine, baskets, [(1, item) for item in range(2, 41)])
    triples = [(1, *pair) for pair in combinations(range(2, 41), 2)]
    assert unions == positive(expected(baskets, triples))


@pytest.mark.parametrize(("last", "merges"), [(6, True), (30, False)])
def test_baskets_are_merged_only_where_they_repeat(last, merges, con):
    rng, engine = Random(0), Engine(con)
    distinct = [sorted(rng.sample(range(1, last + 1), 5)) for _ in range(2_000)]
    baskets, sets = [(items, 1) for items in distinct], subsets(last, 3)[::7]
    engine.trace = []
    with engine.transaction():
        assert counted(engine, baskets * 60, sets) == {
            one: 60 * sum(map(set(one).issubset, distinct)) for one in sets
        }
    assert any("GROUP BY root, items" in statement for statement in engine.trace) == merges


def test_no_baskets_or_no_sets(engine):
    with engine.transaction():
        assert counted(engine, [], [(1, 2), (1, 2, 3)]) == {(1, 2): 0, (1, 2, 3): 0}
        assert counted(engine, [([1, 2], 1)], []) == {}
        assert counted_unions(engine, [], [(1, 2), (1, 3)]) == {}
        assert engine.run(kernel_of(engine, []).pairs(None)) == []


def test_sets_with_too_many_items_for_a_join_each(engine):
    everything = range(1, 1201)
    baskets = [(list(everything), 1)] * 2 + [(list(everything[:40]), 1)] * 300
    baskets += [(list(everything[:size]), -size) for size in (32, 33, 1199)]
    sets = [tuple(everything[:size]) for size in (2, 32, 33, 40, 1200)] + [(*everything, 1201)]
    with engine.transaction():
        assert counted(engine, baskets, sets) == expected(baskets, sets)


def test_a_connection_without_a_memory_limit(engine):
    engine.run("SET memory_limit = '-1'")
    with engine.transaction():
        assert counted(engine, [([1, 2, 3], 2)], [(1, 2, 3)]) == {(1, 2, 3): 2}
