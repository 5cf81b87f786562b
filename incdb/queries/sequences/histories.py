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


class WordRange(NamedTuple):
    """A batch of whole histories. Batches are counted one by one, which bounds the memory."""

    first: int
    last: int
    has_long_histories: bool
    """Whether its histories take several words each, and not one."""

    def of(self, table: Sql) -> Statement:
        return rows_of(table, f"word BETWEEN {self.first} AND {self.last}")


@dataclass(frozen=True)
class Bitmaps:
    """The tables that the statements of the same names in `histories.sql` make."""

    item_bits: Table
    starts: Table
    gaps: Table | None
    batches: list[WordRange]
    has_wide_baskets: bool
    """Whether any basket has several items. If not, neither has any step."""


class Histories:
    def __init__(self, scope: Scope[Sequences], baskets: Sql):
        """`baskets` has every basket of its customers, and a `weight` that they count with.

        A customer may have a history for each weight: the old one with -1 and the new with 1.
        """
        self._scope, self._engine, self._with_anonymous = scope, scope.engine, baskets
        self._baskets = rows_of(baskets, "customer IS NOT NULL AND isfinite(start)")

    @staticmethod
    def of(scope: Scope[Sequences], baskets: Sql) -> "Histories":
        """The histories in baskets that have no weight."""
        return Histories(scope, rows_of(baskets, columns="*, 1 AS weight"))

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
        return Histories(scope, self._engine.make("baskets", kept))

    def sample(self, one_in: int) -> "Histories":
        if one_in == 1:
            return self
        kept = rows_of(self._baskets, f"hash(customer) % {one_in} = 0")
        return Histories(self._scope, self._engine.make("baskets", kept))

    def encode(self, items: Sql) -> Bitmaps:
        """Make the bitmaps of some `items` (item)."""
        engine, spec = self._engine, self._scope.question
        layout = engine.make(
            "layout", _sql("layout", customers=self.customers, lines_per_batch=_LINES_PER_BATCH)
        )
        batches = [WordRange(*row) for row in engine.run(_sql("batches", layout=layout))]
        positions = engine.make(
            "positions",
            _sql(
                "positions",
                baskets=self._baskets,
                layout=layout,
                order=self._scope.dictionary.details.order,
                baskets_to_gap_end=_baskets_within(spec.max_gap),
                baskets_to_deadline=_baskets_within(spec.within),
                contiguous=spec.contiguous,
            ),
        )
        bitmaps = Bitmaps(
            engine.make("item_bits", _sql("item_bits", positions=positions, items=items)),
            engine.make("starts", _sql("starts", positions=positions)),
            engine.make("gaps", _sql("gaps", positions=positions)) if spec.limits_gaps else None,
            batches,
            has_wide_baskets=bool(engine.count(positions, "len(items) > 1")),
        )
        engine.drop(layout, positions)
        return bitmaps


def required_groups(scope: Scope[Sequences]) -> list[str]:
    """Conditions on an item's facts, each of which some item of every returned sequence meets."""
    return list(dict.fromkeys([*scope.pushdown.s.required, *scope.pushdown.rhs.required]))


def _baskets_within(length: str | int | None) -> Sql:
    if length is None:
        return Sql("baskets")
    return Sql(_sql("baskets_within", length=as_interval(length)))


def _sql(statement: str, **slots: Sql | int) -> Statement:
    return sql(f"queries/sequences/histories:{statement}", **slots)
