"""ICAP (Ayad, El-Makky and Taha): upkeep through the constrained negative border.

An untracked set can become frequent only if a subset of it on the border does (their Theorem 2).
This differs from the paper's Figure 3 in three ways. The increment is never mined: at its size
the threshold would be a count of 1. Baskets may also be removed. And the one pass over the history
does not count the border's closure, but takes out the baskets that can hold a new candidate.
"""

import sys
from functools import cache

from incdb.engine.sql import rows_of, sql
from incdb.maintenance.ledger import Job
from incdb.maintenance.remine import border_ceiling
from incdb.mining import sides
from incdb.mining.candidates import Candidates
from incdb.mining.counting import Baskets, Counts
from incdb.mining.family import BORDER, EXPANDED, SIDE
from incdb.mining.search import Search
from incdb.mining.totals import counter_of

_SUNKEN_SHARE = 20
"""Demoting scans the whole border, so it waits until one expanded set in this many has sunk."""


def refresh(job: Job) -> None:
    if baskets := job.change.baskets:
        _count_change(job, baskets)
    has_moved = _demote(job)
    job.ledger.ceiling = border_ceiling(job)
    if job.ledger.ceiling >= job.ledger.threshold:
        _promote(job)
        job.ledger.ceiling, has_moved = border_ceiling(job), True
    if has_moved and sides.are_needed(job.scope, job.family):
        _update_sides(job)


def _count_change(job: Job, baskets: Baskets) -> None:
    """Update every tracked count, and put the candidates that first occur now on the border."""
    engine = job.engine
    candidates = Candidates(job.scope, job.family, skips_known=True)
    if candidates.max_size < 2:
        return
    counter = counter_of(engine, baskets, job.family.expanded_items())
    for sets, check_subsets in candidates.occurring(counter, least=None):
        counted = engine.make("counted", sets)
        updated = job.add_counts(counted)
        if job.change.added and updated < counted.size:
            new = candidates.admissible(counted, check_subsets=check_subsets)
            engine.insert(job.sets, rows_of(new, columns="*, 'border' AS role"))
    deeper = engine.make("deeper", rows_of(job.sets, f"depth > 1 OR {SIDE}", "key, items"))
    if deeper.size:
        job.add_counts(counter.count(deeper))
    if job.change.removed:
        engine.delete(job.sets, f"n = 0 AND depth < 2 AND {BORDER}")


def _demote(job: Job) -> bool:
    """Move sets that have sunk well below the mark to the border, and forget their supersets."""
    engine, threshold = job.engine, job.ledger.threshold
    floor = max(1, job.mark - (threshold - job.mark) // 2)
    family = {"items": job.items, "sets": job.sets}
    sunken = engine.make(
        "sunken",
        sql("maintenance/sunken", **family, floor=floor, is_gated=job.ledger.space.is_gated),
    )
    can_wait = job.mark < threshold
    if not sunken.size or (
        can_wait and sunken.size * _SUNKEN_SHARE < engine.count(job.sets, EXPANDED)
    ):
        return False
    engine.run(sql("maintenance/demote", **family, sunken=sunken))
    return True


def _promote(job: Job) -> None:
    """Expand all of the border that reaches the mark, and count the candidates that this makes."""
    engine, family = job.engine, job.family
    search = Search(job.scope, family, job.ledger.threshold, job.mark, border_limit=sys.maxsize)
    search.weigh(family.border())
    tables = {"items": job.items, "sets": job.sets}
    promoted = engine.make("promoted", sql("maintenance/rising", **tables, mark=search.mark))
    search.promote_items()
    engine.run(sql("maintenance/promote", sets=job.sets, mark=search.mark))

    @cache
    def counter() -> Counts:
        select = sql("maintenance/holders", baskets=job.history().rows, promoted=promoted)
        holders = engine.shards.make("holders", select)
        return counter_of(engine, Baskets(holders), family.expanded_items())

    search.expand(counter, from_depth=engine.value(rows_of(promoted, columns="min(depth) + 1")))


def _update_sides(job: Job) -> None:
    needed = job.engine.make("sides", sides.of(job.scope, job.family))
    job.engine.delete(job.sets, f"{SIDE} AND key NOT IN (SELECT key FROM {needed})")
    missing = sides.missing(job.scope, job.family, needed)
    if missing.size:
        sides.add(job.scope, job.family, missing, job.history())
