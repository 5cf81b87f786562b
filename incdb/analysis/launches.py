"""Which items were launched or withdrawn during a comparison.

An item counts as launched if it went unsold for too long before its first sale: at the rate at
which it sold afterwards, at least seven sales were to be expected in that time. The chance of none
is then under 0.1%. Withdrawn is the same with time reversed.
"""

from collections.abc import Sequence

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import sql, union

_EXPECTED_SALES = 7


def launched_or_withdrawn(engine: Engine, baskets: Sequence[Table]) -> Table:
    """The `id` of each such item, and whether it `is_launched`.

    The tables of `baskets` cover the time from the earlier period's start to the later one's end.
    """
    timed = union(baskets)
    changes = sql(
        "analysis/launches:changes",
        sales=engine.shards.gather(sql("analysis/launches:item_sales", baskets=timed)),
        times=engine.shards.gather(sql("analysis/launches:basket_times", baskets=timed)),
        expected=_EXPECTED_SALES,
    )
    return engine.make("item_changes", changes)
