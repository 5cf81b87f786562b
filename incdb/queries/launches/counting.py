"""Counting the baskets of each day, each item's launch, and sets from a given day on."""

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import SqlFile, Statement, rows_of
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.counting.sharded import kernel_for
from incdb.mining.scope import Scope

_sql = SqlFile("queries/launches")


def count_days(engine: Engine, baskets: EncodedBaskets) -> Table:
    """The number `n` of baskets of each `segment` on each `day`."""
    days = _sql("days", baskets=baskets.rows, total=baskets.total)
    return engine.held("days", engine.shards.total(days))


def find_launches(engine: Engine, baskets: EncodedBaskets) -> Table:
    """Each item's `id`, its count `n`, and its `launch`: the first day of a basket that has it."""
    each = _sql("first_days", baskets=baskets.rows, weight=baskets.weight, total=baskets.total)
    return engine.make("launches", _sql("launches", shards=engine.shards.gather(each)))


def count_since(scope: Scope, baskets: EncodedBaskets, sets: Table) -> Table:
    """Give `sets` (key, segment, items, launch) their count `n` in the baskets from `launch` on.

    The distinct launches cut time into periods, numbered from the newest, so a set is counted in
    the first so many periods. As in a Fenwick tree, those make up a few aligned *ranges*, and each
    period lies in a few ranges. A basket gets its ranges as extra items. The ordinary kernel then
    counts each set together with each of its ranges, in one pass however many launches there are.
    """
    engine = scope.engine
    counts = engine.make("counts", _sql("no_counts"))
    if sets.size:
        cuts = engine.make("cuts", _sql("cuts", sets=sets))
        last_id = engine.value(rows_of(scope.dictionary.items, columns="max(id)"))
        ranges = {"last_id": last_id, "bits": cuts.size.bit_length()}
        days = count_days(engine, baskets)
        periods = engine.make("periods", _sql("periods", days=days, cuts=cuts, **ranges))
        slots = {"baskets": baskets.rows, "periods": periods, "weight": baskets.weight}
        if (singles := engine.make("singles", rows_of(sets, "len(items) = 1"))).size:
            each = _sql("item_periods", **slots, sets=singles, total=baskets.total)
            found = engine.shards.total(each)
            engine.insert(counts, _sql("item_counts", counts=found, sets=singles, cuts=cuts))
        if singles.size < sets.size:
            parts = engine.make("parts", _sql("set_ranges", sets=sets, cuts=cuts, **ranges))
            marked = engine.shards.make("baskets", _sql("basket_ranges", **slots))
            engine.insert(counts, _count(engine, marked, parts, baskets.is_weighted))
    return engine.make("counted", _sql("with_counts", sets=sets, counts=counts))


def _count(engine: Engine, baskets: Table, sets: Table, is_weighted: bool) -> Statement:
    items = _sql("members", sets=sets)
    kernel = kernel_for(engine, EncodedBaskets(baskets, baskets.size, is_weighted), items)
    return rows_of(kernel.count(sets), columns="key, launch, n")
