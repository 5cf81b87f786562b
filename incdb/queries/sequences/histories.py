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
_SHORTEST_HEAD = 8
_REPEATS = 2


class WordRange(NamedTuple):
    """A batch of whole histories. Batches are counted one by one, which bounds the memory."""

    first: int
    last: int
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
    """The tables that the statements of the same names in `histories.sql` make."""

    item_bits: Table
    starts: Table
    gaps: Table | None
    tails: Table | None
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
        tables = {"customers": self.customers, "visits": visits}
        heads = _sql("heads" if self._is_change else "no_heads", **tables, shortest=_SHORTEST_HEAD)
        is_within_alone = spec.within is not None and not spec.limits_gaps
        select = _sql(
            "layout",
            **tables,
            heads=heads,
            widest_span=_WIDEST_SPAN if is_within_alone else -1,
            lines_per_batch=_LINES_PER_BATCH,
        )
        layout = engine.make("layout", select)
        batches = [WordRange(*row) for row in engine.run(_sql("batches", layout=layout))]
        positions = _sql("positions", visits=visits, layout=layout)

        has_heads = any(batch.has_heads for batch in batches)
        occurrences = _sql("occurrences", positions=positions, items=items)
        if has_heads and spec.within is not None:
            occurrences = _sql("near_tail", occurrences=occurrences)
        ids = engine.value(rows_of(items, columns="coalesce(max(item), 0) + 1"))
        item_bits = engine.make(
            "item_bits", _sql("item_bits", occurrences=occurrences, item_ids=ids)
        )

        def make(table: str) -> Table:
            return engine.make(table, _sql(table, positions=positions))

        repeats = rows_of(item_bits, columns=f"avg(bit_count(bits)) >= {_REPEATS}")
        bitmaps = Bitmaps(
            item_bits,
            make("starts"),
            make("gaps") if spec.limits_gaps else None,
            make("tails") if has_heads else None,
            batches,
            item_ids=ids,
            has_deadlines=spec.within is not None,
            has_repeats=is_within_alone and bool(engine.value(repeats)),
            has_wide_baskets=bool(engine.count(visits, "len(items) > 1")),
        )
        engine.drop(layout, visits)
        return bitmaps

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
