"""The counts that a view keeps, as users see them."""

from incdb.engine.sql import Sql, Statement, rows_of
from incdb.storage.itemsets import ItemsetTable
from incdb.storage.per_segment import PerSegment
from incdb.views.stored import StoredView

_ONCE = PerSegment.single(1)


def itemsets(view: StoredView) -> Statement:
    view.single_segment("tracked")
    tracked = view.current_itemsets()
    return _rows(view, tracked, tracked.reaching(_ONCE))


def border(view: StoredView) -> Statement:
    has_border = view.single_segment("border").border is not None
    tracked = view.current_itemsets()
    return _rows(view, tracked, rows_of(tracked.border(), str(has_border)))


def _rows(view: StoredView, tracked: ItemsetTable, sets: Sql) -> Statement:
    decoder = view.offline_scope.decoder(tracked.item_rows(_ONCE))
    rows = rows_of(decoder.with_ordinals(sets), columns=f"{decoder.items()} AS itemset, n AS count")
    return Statement(f"{rows} ORDER BY n DESC, len(ordinals), ordinals")
