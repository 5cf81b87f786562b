"""Deleting the stored baskets that no view needs any more.

A view needs the fragments that its snapshot sees, so that its next refresh can subtract those that
have gone, and the current fragments that its window would hold after that refresh.
"""

from functools import partial
from typing import NamedTuple

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, join
from incdb.sources.lines.window import END_OF_TIME, Instant, Span
from incdb.storage.baskets import BasketStore, Snapshot


class Subscriber(NamedTuple):
    """One of the views that share a store."""

    snapshot: Snapshot
    window: str | None


def delete_unneeded(store: BasketStore, views: list[Subscriber], now: Instant) -> None:
    """Keep only the fragments that one of `views` needs. The caller saves the store's record."""
    record, shards = store.record, store.engine.shards
    lagging = {view.snapshot for view in views if view.snapshot.version < record.version}
    is_seen = join((_is_seen(snapshot, record.types.time) for snapshot in lagging), " OR ")
    is_unseen = f"NOT ({is_seen or 'false'})"
    if record.may_have_removed:
        shards.delete(store.fragments, f"removed <= {record.version} AND {is_unseen}")
        record.may_have_removed = bool(lagging)

    horizon = _horizon(store, views, now)
    if horizon is None:
        return
    record.horizon = horizon
    is_expired = f"NOT {Span(horizon).holds(record.types.time)}"
    shards.delete(store.fragments, f"{is_expired} AND {is_unseen}")
    is_current = Sql(f"{is_expired} AND removed IS NULL")
    if lagging and shards.size(store.fragments, is_current):
        record.may_have_removed = True
        shards.revise(store.fragments, partial(_mark_removed, store.for_tasks(), is_current))


def _is_seen(snapshot: Snapshot, time_type: str) -> str:
    version, in_window = snapshot.version, Span(snapshot.span.cutoff).holds(time_type)
    return (
        f"(added <= {version} AND (removed IS NULL OR removed > {version}) "
        f"AND {in_window} IS NOT FALSE)"
    )


def _horizon(store: BasketStore, views: list[Subscriber], now: Instant) -> Instant | None:
    """The latest time that will be before every view's window, or None if there is no such time.

    A view whose whole window lies before another's counts with the window that a refresh would
    give it now. Otherwise it would keep every basket that has arrived since its last refresh.
    """
    cutoffs = [view.snapshot.span.cutoff for view in views if view.snapshot.span.cutoff is not None]
    if len(cutoffs) < len(views):
        return None
    latest = max(cutoffs)
    for index, (snapshot, window) in enumerate(views):
        end = snapshot.span.end
        if snapshot.version < store.record.version and end is not None and end < latest:
            cutoffs[index] = store.now(window, now).span.cutoff or cutoffs[index]
    horizon = min(cutoffs)
    if horizon == END_OF_TIME:
        return None
    return horizon if store.record.horizon is None else max(horizon, store.record.horizon)


def _mark_removed(store: BasketStore, condition: Sql) -> Table:
    """Hide fragments from the current version, while the snapshots of earlier ones keep them."""
    engine, fragments = store.engine, store.fragments
    engine.run(f"UPDATE {fragments} SET removed = {store.record.version} WHERE {condition}")
    return engine.held("marked", Sql("range(1)"))  # a row tells Spark to write the shard again
