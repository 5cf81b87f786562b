"""What `trends` needs to compare a view's latest baskets with the older ones without mining those.

This module owns two tables: `recent` has the tids of the baskets last added, and `previous` the
sets that were frequent before them. With `by` the tids have their segments, and no sets are kept.
"""

from dataclasses import dataclass

from incdb.engine.sql import Sql, rows_of
from incdb.mining.scope import Scope
from incdb.queries.spec import Spec
from incdb.storage.increment import Increment
from incdb.storage.per_segment import PerSegment
from incdb.views.catalog import Earlier
from incdb.views.stored import StoredView


@dataclass(frozen=True)
class Recent:
    """The default of `since` on a view: the baskets last added, and what was frequent before."""

    is_added: Sql
    """The condition that a stored fragment belongs to one of those baskets."""
    earlier_sets: Sql | None = None
    earlier_baskets: int = 0


def remember(
    view: StoredView, scope: Scope[Spec], increment: Increment, *, is_invalid: bool
) -> None:
    """Call this before counting the increment. `is_invalid`: the tracked sets cannot be reused."""
    record, question = view.record, scope.question
    has_all_sets = not (question.top or question.since_launch) and question.kind == "all"
    if increment.added and "trends" in question.analyses and has_all_sets:
        added = rows_of(increment.differing, "weight > 0", "tid, segment" if question.by else "tid")
        view.engine.shards.create(view.table("recent"), added)
        record.has_recent = True
        if not question.by:
            frequent = view.tracked(scope).itemsets.reaching(PerSegment.single(record.threshold))
            view.engine.create(view.table("previous"), rows_of(frequent, columns="key, items, n"))
            record.earlier = Earlier(record.baskets, record.threshold)
    if is_invalid:
        record.earlier = None


def recall(view: StoredView) -> Recent | None:
    record = view.record
    if not record.has_recent:
        return None
    tids, earlier = view.table("recent"), record.earlier
    if segments := view.store.dictionary.segments:
        added = rows_of(
            Sql(f"{tids} JOIN {segments} USING (segment)"), columns="tid AS t, by_value AS v"
        )
        return Recent(
            Sql(f"EXISTS ({rows_of(added, 't = tid AND v IS NOT DISTINCT FROM by_value')})")
        )
    is_added = Sql(f"tid IN (FROM {tids})")
    if earlier is None or record.definition.question.threshold(earlier.baskets) < earlier.threshold:
        return Recent(is_added)  # the view has been altered since, so period 0 must be mined
    return Recent(is_added, view.table("previous"), earlier.baskets)
