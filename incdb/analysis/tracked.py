"""`View.tracked` and `View.border`: the itemsets whose counts a view stores."""

from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment
from incdb.views.stored import StoredView

_OCCURRING = PerSegment.single(1)


def itemsets(view: StoredView) -> Statement:
    view.tracking_record("tracked")  # raises an error if the view does not support this call
    tracked = view.current_itemsets()
    return _decoded(view, tracked, tracked.reaching(_OCCURRING))


def border(view: StoredView) -> Statement:
    has_border = view.tracking_record("border").border is not None
    tracked = view.current_itemsets()
    return _decoded(view, tracked, rows_of(tracked.border(), str(has_border)))


def _decoded(view: StoredView, tracked: ItemsetTable, sets: Sql) -> Statement:
    decoder = view.offline_scope.decoder(tracked.item_rows(_OCCURRING))
    return sql("analysis/tracked", sets=decoder.with_ordinals(sets), items=decoder.items())
