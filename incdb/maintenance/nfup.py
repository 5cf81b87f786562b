"""NFUP (Chang, Li and Lee): upkeep by mining partitions, with no border.

A partition mined at a count of m bounds every set that it did not report by m - 1. New baskets
grow one *open* partition. A set that is not tracked can be frequent only if its count there makes
up what the closed partitions' bounds lack, so only such survivors are counted in the history.
"""

from functools import partial
from math import ceil

from incdb.engine.sql import Sql, rows_of, sql
from incdb.maintenance.ledger import NEWEST, Job, Partition, extent
from incdb.mining import sides
from incdb.mining.counting import Baskets
from incdb.mining.family import BORDER, Family
from incdb.mining.search import search_partition
from incdb.mining.totals import count_sets

_CLOSING_SHARE = 0.2
"""The share of all baskets at which the open partition is closed…"""
_LEAST_CLOSING_COUNT = 10
"""…if it can then be mined at this count or more. Below it, chance makes too many sets."""
_FREE_SURVIVORS = 100_000


def closed_partitions(job: Job) -> list[Partition]:
    """The closed partitions that are left: one that leaves the window takes its bound along."""
    ledger, cutoff = job.ledger, job.cutoff
    partitions = (
        [Partition(ledger.ceiling, ledger.newest)] if ledger.has_border else ledger.partitions
    )
    if cutoff is None:
        return partitions
    return [p for p in partitions if p.newest is not None and p.newest > cutoff]


def refresh(job: Job) -> None:
    """The planner has seen to it that the closed partitions' bounds are below the threshold."""
    engine, ledger = job.engine, job.ledger
    ledger.partitions = closed_partitions(job)
    if ledger.has_border:
        engine.delete(job.sets, BORDER)
        ledger.has_border = False
    if baskets := job.change.baskets:
        tracked = engine.make("tracked", rows_of(job.sets, columns="key, items"))
        job.add_counts(count_sets(engine, baskets, job.items, tracked))
    absorb(job)
    if job.change.added or ledger.ceiling >= ledger.threshold:
        _mine_open_partition(job)


def absorb(job: Job) -> None:
    """Add new baskets to the open partition. A removed one that it lacks was in a closed one."""
    if job.change.rows is None:
        return
    shards, rows, partition = job.engine.shards, job.change.rows, job.open_partition
    arrivals = sql("maintenance/arrivals", change=rows, newest=NEWEST)
    shards.extend(partition, partial(job.engine.insert, partition, arrivals))
    if job.change.removed or shards.size(rows, "weight < 0"):
        shards.create(partition, sql("maintenance/net_partition", partition=partition))


def open_size(job: Job) -> int:
    return job.engine.shards.sums(rows_of(job.open_partition, columns="sum(weight)"))[0]


def _mine_open_partition(job: Job) -> None:
    engine, ledger = job.engine, job.ledger
    closed = sum(partition.bound for partition in ledger.partitions)
    size = open_size(job)
    count = ledger.threshold - closed
    if size < count:
        ledger.ceiling = closed + size
        return
    share = size / ledger.baskets
    lower_mark = ceil(job.mark * share)
    closes = share >= _CLOSING_SHARE and _LEAST_CLOSING_COUNT <= lower_mark <= count
    count = lower_mark if closes else count
    # While the partition stays open, sets with an item that is infrequent overall can wait.
    _verify(job, _mine(job, count, least_item_count=0 if closes else ledger.threshold))
    ledger.ceiling = closed + count - 1
    if closes:
        _, newest = extent(engine, job.open_partition, Sql("newest"))
        ledger.partitions.append(Partition(count - 1, newest))
        job.empty_open_partition(beside=job.open_partition)


def _mine(job: Job, count: int, least_item_count: int) -> Family:
    """Mine the open partition. If that explodes, a BudgetError sends the refresh to a re-mine."""
    baskets = Baskets(job.open_partition, is_weighted=True)
    most = min(_FREE_SURVIVORS + 3 * job.ledger.sets_mined, job.scope.budget.results)
    return search_partition(job.scope, job.family, least_item_count, baskets, count, most)


def _verify(job: Job, local: Family) -> None:
    """Count the untracked survivors, and their rules' sides, in one pass over all the baskets."""
    engine, scope = job.engine, job.scope
    found = rows_of(local.sets, columns="* EXCLUDE (n)")
    if sides.are_needed(scope, local):
        found = sql("maintenance/both", first=found, second=sides.of(scope, local))
    survivors = engine.make("survivors", sql("mining/unknown_sets", sets=found, known=job.sets))
    if survivors.size:
        engine.insert(job.sets, rows_of(count_sets(engine, job.history(), job.items, survivors)))
        scope.budget.admit(engine.count(job.family.tracked(job.ledger.threshold)))
