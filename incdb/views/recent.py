"""What `trends` needs to set a view's latest baskets against the older ones without reading those.

This module owns two tables: `recent` has the tids of the baskets last added, and `previous` the
sets that were frequent before them.
"""

from dataclasses import dataclass

from incdb.engine.sql import Sql, rows_of
from incdb.mining.scope import Scope
from incdb.storage.increment import Increment
from incdb.storage.per_segment import PerSegment
from incdb.views.catalog import Earlier
from incdb.views.stored import StoredView


@dataclass(frozen=True)
class Recent:
    """Stands in for `since` on a view: the baskets last added, and perhaps what came before."""

    tids: Sql
    earlier_sets: Sql | None = None
    earlier_baskets: int = 0


def remember(view: StoredView, scope: Scope, increment: Increment, *, is_void: bool) -> None:
    """Call this before the increment is counted. `is_void` says that the sets no longer hold."""
    record, question = view.record, scope.question
    if increment.added and not (
        question.is_rules or question.by or question.top or question.kind != "all"
    ):
        added = rows_of(increment.differing, "weight > 0", "tid")
        frequent = view.tracked(scope).itemsets.reaching(PerSegment.single(record.threshold))
        view.engine.shards.create(view.table("recent"), added)
        view.engine.create(view.table("previous"), rows_of(frequent, columns="key, items, n"))
        record.has_recent, record.earlier = True, Earlier(record.baskets, record.threshold)
    if is_void:
        record.earlier = None


def recall(view: StoredView) -> Recent | None:
    record = view.record
    if not record.has_recent:
        return None
    tids, earlier = view.table("recent"), record.earlier
    if earlier is None or record.definition.question.threshold(earlier.baskets) < earlier.threshold:
        return Recent(tids)  # the view has been altered since, so period 0 must be mined
    return Recent(tids, view.table("previous"), earlier.baskets)
