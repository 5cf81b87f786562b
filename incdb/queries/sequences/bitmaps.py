"""The bitmaps in which sequences are counted, and the batches into which they are divided."""

from dataclasses import dataclass
from typing import NamedTuple

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile, Statement
from incdb.queries.sequences.histories import Histories
from incdb.sources.lines.window import as_interval

_sql = SqlFile("queries/sequences/bitmaps")

_LINES_PER_BATCH = 400_000
_WIDEST_SPAN = 32
"""Beyond this, a row for each deadline is cheaper than a column for each distance."""
_LONGEST_PATH = 256
"""The transitions of a path grow with the square of its length."""
_NODES_PER_ITEM = 2 * _LONGEST_PATH
_SHORTEST_HEAD = 8
_REPEATS = 2


class WordBatch(NamedTuple):
    """The words of some whole histories. Counting one batch at a time bounds the memory."""

    first: int
    last: int
    has_paths: bool
    """Whether its histories are counted as in `paths.py`."""
    has_long_histories: bool
    """Whether a history may take several words."""
    has_heads: bool
    """Whether its histories begin with baskets that a change has left as they were."""
    span: int | None
    """Under `within` alone, the most baskets that follow one in time, if they are few enough."""

    def of(self, table: Sql | None) -> Statement:
        return _sql("of_batch", table=table, first=self.first, last=self.last)


@dataclass(frozen=True)
class Bitmaps:
    """The tables that the statements of the same names in `bitmaps.sql` make, where needed."""

    batches: list[WordBatch]
    events: Table | None
    item_bits: Table | None
    starts: Table | None
    gaps: Table | None
    tails: Table | None
    item_ids: int
    """Every item's id is below this."""
    has_deadlines: bool
    has_repeats: bool
    """Whether a word tends to have an item in several baskets, as with loyal customers."""
    has_wide_baskets: bool
    """Whether any basket has several items. If not, neither has any step."""


def encode(histories: Histories, items: Sql) -> Bitmaps:
    """Make the bitmaps of some `items` (item)."""
    engine, spec = histories.scope.engine, histories.scope.question
    visits = engine.make("visits", _visits(histories))
    has_wide_baskets, ids = engine.row(_sql("shape", visits=visits, items=items))
    edges = (histories.customers.size // 63 + 1) * ids * _NODES_PER_ITEM * ids
    allows_paths = not (has_wide_baskets or spec.limits_time) and edges < 2**63
    layout = engine.make("layout", _layout(histories, visits, allows_paths=allows_paths))
    batches = [WordBatch(*row) for row in engine.run(_sql("batches", layout=layout))]
    has_heads = any(batch.has_heads for batch in batches)
    has_paths = any(batch.has_paths for batch in batches)
    has_slots = not all(batch.has_paths for batch in batches)

    def make(table: str, *, is_needed: bool) -> Table | None:
        positions = _sql("positions", visits=visits, layout=layout, is_path=table == "events")
        is_near_tail = table == "item_bits" and has_heads and spec.within is not None
        select = _sql(
            table,
            positions=positions,
            items=items,
            is_near_tail=is_near_tail,
            item_ids=ids,
            nodes_per_item=_NODES_PER_ITEM,
        )
        return engine.make(table, select) if is_needed else None

    item_bits = make("item_bits", is_needed=has_slots)
    bitmaps = Bitmaps(
        batches,
        events=make("events", is_needed=has_paths),
        item_bits=item_bits,
        starts=make("starts", is_needed=has_slots),
        gaps=make("gaps", is_needed=spec.limits_gaps),
        tails=make("tails", is_needed=has_heads),
        item_ids=ids,
        has_deadlines=spec.within is not None,
        has_repeats=has_slots and engine.value(_sql("repeats", item_bits=item_bits)) >= _REPEATS,
        has_wide_baskets=has_wide_baskets,
    )
    engine.drop(layout, visits)
    return bitmaps


def _visits(histories: Histories) -> Statement:
    spec = histories.scope.question
    return _sql(
        "visits",
        baskets=histories.baskets,
        customers=histories.customers,
        order=histories.scope.dictionary.details.order,
        max_gap=None if spec.max_gap is None else as_interval(spec.max_gap),
        within=None if spec.within is None else as_interval(spec.within),
        contiguous=spec.contiguous,
        has_calendar=isinstance(spec.within, str),
    )


def _layout(histories: Histories, visits: Table, *, allows_paths: bool) -> Statement:
    spec, tables = histories.scope.question, {"customers": histories.customers, "visits": visits}
    return _sql(
        "layout",
        **tables,
        heads=_sql("heads" if histories.is_change else "no_heads", **tables, least=_SHORTEST_HEAD),
        longest_path=_LONGEST_PATH if allows_paths else 0,
        widest_span=_WIDEST_SPAN if spec.within is not None and not spec.limits_gaps else -1,
        lines_per_batch=_LINES_PER_BATCH,
    )
