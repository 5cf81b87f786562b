"""What `trends` needs to compare a view's latest baskets with the older ones without mining those.

This module owns two tables: `recent` has the tids of the baskets last added, and `previous` the
sets that were frequent before them. With `by` the tids have their segments, and no sets are kept.
"""

from dataclasses import dataclass

from incdb.engine.sql import Sql, SqlFile
from incdb.mining.scope import Scope
from incdb.queries.spec import Spec
from incdb.storage.increment import Increment
from incdb.storage.per_segment import PerSegment
from incdb.views.catalog import Earlier
from incdb.views.stored import StoredView

_sql = SqlFile("views/recent")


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
        added = _sql("added", increment=increment.differing, has_segments=bool(question.by))
        view.engine.shards.create(view.table("recent"), added)
        record.has_recent = True
        if not question.by:
            frequent = view.tracked(scope).itemsets.reaching(PerSegment.single(record.threshold))
            view.engine.create(view.table("previous"), _sql("previous", frequent=frequent))
            record.earlier = Earlier(record.baskets, record.threshold)
    if is_invalid:
        record.earlier = None


def recall(view: StoredView) -> Recent | None:
    record = view.record
    if not record.has_recent:
        return None
    tids, earlier = view.table("recent"), record.earlier
    if segments := view.store.dictionary.segments:
        return Recent(_sql("is_added_in_segment", added=tids, segments=segments))
    is_added = _sql("is_added", added=tids)
    if earlier is None or record.definition.question.threshold(earlier.baskets) < earlier.threshold:
        return Recent(is_added)  # the view has been altered since, so period 0 must be mined
    return Recent(is_added, view.table("previous"), earlier.baskets)
