"""Each customer's baskets in order, and the bitmaps in which sequences are counted."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql
from incdb.mining.scope import Scope
from incdb.queries.sequences.spec import Sequences
from incdb.sources.lines.window import as_interval

_LINES_PER_BATCH = 400_000
_WIDEST_SPAN = 32
"""Beyond this, a row for each deadline is cheaper than a column for each distance."""
_LONGEST_PATH = 256
"""The transitions of a path grow with the square of its length."""
_NODES_PER_ITEM = 2 * _LONGEST_PATH
_SHORTEST_HEAD = 8
_REPEATS = 2


class WordRange(NamedTuple):
    """A batch of whole histories. Batches are counted one by one, which bounds the memory."""

    first: int
    last: int
    has_paths: bool
    """Whether its histories are counted as in `paths.py`."""
    has_long_histories: bool
    """Whether a history may take several words."""
    has_heads: bool
    """Whether its histories begin with baskets that a change has left as they were."""
    span: int | None
    """Under `within` alone, the most baskets that follow one in time, if they are few."""

    def of(self, table: Sql) -> Statement:
        return rows_of(table, f"word BETWEEN {self.first} AND {self.last}")


@dataclass(frozen=True)
class Bitmaps:
    """The tables that the statements of the same names in `histories.sql` and `paths.sql` make."""

    item_bits: Table
    starts: Table
    gaps: Table | None
    tails: Table | None
    events: Table | None
    batches: list[WordRange]
    item_ids: int
    """Every item's id is below this."""
    has_deadlines: bool
    has_repeats: bool
    """Whether a word tends to have an item in several baskets, as with loyal customers."""
    has_wide_baskets: bool
    """Whether any basket has several items. If not, neither has any step."""


class Histories:
    def __init__(self, scope: Scope[Sequences], baskets: Sql, *, is_change: bool):
        """`baskets` has every basket of its customers, and a `weight` that they count with.

        If it `is_change`, a customer may have an old history with weight -1 and a new one with 1.
        """
        self._is_change = is_change
        self._scope, self._engine, self._with_anonymous = scope, scope.engine, baskets
        self._baskets = rows_of(baskets, "customer IS NOT NULL AND isfinite(start)")

    @staticmethod
    def of(scope: Scope[Sequences], baskets: Sql) -> "Histories":
        """The histories in baskets that have no weight."""
        return Histories(scope, rows_of(baskets, columns="*, 1 AS weight"), is_change=False)

    @cached_property
    def customers(self) -> Table:
        """history, segment, customer, weight, and the numbers of `baskets` and `lines`."""
        return self._engine.make("customers", _sql("customers", baskets=self._baskets))

    @cached_property
    def lines(self) -> int:
        return self._engine.value(rows_of(self.customers, columns="sum(lines)")) or 0

    def sizes(self) -> Statement:
        """The net numbers of `baskets` and of customers `n` in each segment."""
        return _sql("sizes", baskets=self._with_anonymous, customers=self.customers)

    def item_counts(self) -> Statement:
        return _sql("item_counts", baskets=self._baskets, customers=self.customers)

    def with_required_items(self) -> "Histories":
        """Those that have the items which the constraint requires of a sequence."""
        scope, baskets = self._scope, self._baskets
        if not (groups := required_groups(scope)):
            return self
        has_all = join((f"bool_or({group})" for group in groups), " AND ")
        kept = _sql("having", baskets=baskets, facts=scope.facts, condition=has_all)
        return self._subset(kept)

    def sample(self, one_in: int) -> "Histories":
        if one_in == 1:
            return self
        kept = rows_of(self._baskets, f"hash(customer) % {one_in} = 0")
        return self._subset(kept)

    def encode(self, items: Sql) -> Bitmaps:
        """Make the bitmaps of some `items` (item)."""
        engine, spec, visits = self._engine, self._scope.question, self._visits()
        has_wide_baskets = bool(engine.count(visits, "len(items) > 1"))
        ids = engine.value(rows_of(items, columns="coalesce(max(item), 0) + 1"))
        edges = (self.customers.size // 63 + 1) * ids * _NODES_PER_ITEM * ids
        allows_paths = not (has_wide_baskets or spec.limits_time) and edges < 2**63
        layout = self._layout(visits, allows_paths=allows_paths)
        batches = [WordRange(*row) for row in engine.run(_sql("batches", layout=layout))]
        every = _sql("positions", visits=visits, layout=layout)

        events = None
        if any(batch.has_paths for batch in batches):
            of_paths = _sql("occurrences", positions=rows_of(every, "is_path"), items=items)
            slots: dict[str, Sql | int] = {"item_ids": ids, "nodes_per_item": _NODES_PER_ITEM}
            select = sql("queries/sequences/paths:events", occurrences=of_paths, **slots)
            events = engine.make("events", select)

        positions = rows_of(every, "NOT is_path")
        occurrences = _sql("occurrences", positions=positions, items=items)
        has_heads = any(batch.has_heads for batch in batches)
        if has_heads and spec.within is not None:
            occurrences = _sql("near_tail", occurrences=occurrences)

        def make(table: str) -> Table:
            select = _sql(table, positions=positions, occurrences=occurrences, item_ids=ids)
            return engine.make(table, select)

        item_bits = make("item_bits")
        repeats = rows_of(item_bits, columns=f"avg(bit_count(bits)) >= {_REPEATS}")
        bitmaps = Bitmaps(
            item_bits,
            starts=make("starts"),
            gaps=make("gaps") if spec.limits_gaps else None,
            tails=make("tails") if has_heads else None,
            events=events,
            batches=batches,
            item_ids=ids,
            has_deadlines=spec.within is not None,
            has_repeats=bool(engine.value(repeats)),
            has_wide_baskets=has_wide_baskets,
        )
        engine.drop(layout, visits)
        return bitmaps

    def _layout(self, visits: Table, *, allows_paths: bool) -> Table:
        spec, tables = self._scope.question, {"customers": self.customers, "visits": visits}
        heads = _sql("heads" if self._is_change else "no_heads", **tables, shortest=_SHORTEST_HEAD)
        select = _sql(
            "layout",
            **tables,
            heads=heads,
            longest_path=_LONGEST_PATH if allows_paths else 0,
            widest_span=_WIDEST_SPAN if spec.within is not None and not spec.limits_gaps else -1,
            lines_per_batch=_LINES_PER_BATCH,
        )
        return self._engine.make("layout", select)

    def _visits(self) -> Table:
        spec = self._scope.question
        visits = _sql(
            "visits",
            baskets=self._baskets,
            customers=self.customers,
            order=self._scope.dictionary.details.order,
            baskets_to_gap_end=_baskets_within(spec.max_gap),
            baskets_to_deadline=_baskets_within(spec.within),
            contiguous=spec.contiguous,
        )
        if isinstance(spec.within, str):
            visits = _sql("rising_deadlines", visits=visits)
        return self._engine.make("visits", visits)

    def _subset(self, baskets: Statement) -> "Histories":
        table = self._engine.make("baskets", baskets)
        return Histories(self._scope, table, is_change=self._is_change)


def required_groups(scope: Scope[Sequences]) -> list[str]:
    """Conditions on an item's facts, each of which some item of every returned sequence meets."""
    return list(dict.fromkeys([*scope.pushdown.s.required, *scope.pushdown.rhs.required]))


def _baskets_within(length: str | int | None) -> Sql:
    if length is None:
        return Sql("baskets")
    return Sql(_sql("baskets_within", length=as_interval(length)))


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/histories:{statement}", **slots)
