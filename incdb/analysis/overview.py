"""A first look at some baskets, to help choose a threshold."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from html import escape
from math import ceil

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, rows_of
from incdb.errors import BudgetError
from incdb.mining import notes
from incdb.mining.budget import Budget
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.scope import Scope
from incdb.mining.search.one_off import search
from incdb.queries.itemsets.spec import Itemsets
from incdb.queries.survey import survey
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse
from incdb.storage.per_segment import PerSegment
from incdb.wording import counted

_sql = SqlFile("analysis/overview")

SUPPORTS = ("0.9", "0.5", "0.2", "0.1", "0.05", "0.02", "0.01", "0.005", "0.002", "0.001")

_ENOUGH_ITEMSETS = 10_000
_MOST_ITEMSETS = 100_000
_SAMPLE_BASKETS = 100_000
_SAMPLE_PAIRS = 100_000_000
_LEAST_SAMPLE_COUNT = 20
"""Below this count in a sample, chance makes too many sets frequent."""


@dataclass(frozen=True)
class Estimate:
    min_support: float
    min_count: int
    itemsets: int | None
    """None where there are too many to count quickly."""
    is_exact: bool

    def __str__(self) -> str:
        about = "" if self.is_exact else "about "
        found = "too many to count quickly"
        if self.itemsets is not None:
            found = f"{about}{self.itemsets:,}"
        return f"{self.min_support:>11}  {self.min_count:>9,}  {found}"


@dataclass(frozen=True, repr=False)
class Overview:
    """A description of some baskets, as `Baskets.summary` returns it. It prints as a table.

    Attributes:
        baskets: The number of baskets, not counting those that are left out.
        items: The number of distinct items.
        min_size: The fewest distinct items in a basket.
        median_size: The median number of distinct items in a basket.
        mean_size: The mean number of distinct items in a basket.
        max_size: The most distinct items in a basket.
        first: The earliest time, if there is a `time` column.
        last: The latest time.
        skipped_lines: The number of lines that were skipped because their `tid` is missing.
        left_out: The number of baskets that are larger than the `max_size` given to `baskets`.
        estimates: For each of several supports, its `min_support`, the `min_count` that it comes
            to, the number of `itemsets` that it gives, and whether that number `is_exact`.
        notes: Sentences on anything that you should know before mining.

    Example:
        >>> sales.summary().estimates[3]
        Estimate(min_support=0.1, min_count=1767, itemsets=10, is_exact=True)
    """

    baskets: int
    items: int
    min_size: int | None
    median_size: float | None
    mean_size: float | None
    max_size: int | None
    first: datetime | int | None
    last: datetime | int | None
    skipped_lines: int
    left_out: int
    estimates: tuple[Estimate, ...]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{escape(repr(self))}</pre>'

    def _lines(self) -> Iterator[str]:
        yield f"{counted(self.baskets, 'basket')} of {counted(self.items, 'distinct item')}"
        if self.baskets:
            yield (
                f"Items in a basket: {self.min_size:,} to {self.max_size:,}, "
                f"median {self.median_size:g}, mean {self.mean_size:.1f}"
            )
        if self.first is not None:
            yield f"Time: {self.first} to {self.last}"
        if self.left_out:
            yield f"Left out by max_size: {counted(self.left_out, 'basket')}"
        if self.estimates:
            yield "min_support  min_count  itemsets"
            yield from map(str, self.estimates)
        yield from self.notes


def overview(engine: Engine, warehouse: Warehouse, dataset: Dataset) -> Overview:
    engine.report("reading baskets")
    with dataset.source.open(warehouse, engine) as opened:
        surveyed = survey(
            opened, warehouse, dataset, Itemsets(min_support="1"), Budget(_MOST_ITEMSETS)
        )
        lines = surveyed.lines
        sizes = _sql("basket_sizes", lines=lines, max_size=dataset.max_size)
        kept = engine.shards.make("sizes", sizes)
        if kept.size < surveyed.baskets:
            lines = _sql("kept_lines", lines=lines, baskets=kept)
        items = engine.count(surveyed.scope.dictionary.occurring(lines), "item IS NOT NULL")
        sample = _sample(surveyed.scope, lines, kept)
    histogram = notes.histogram(engine, kept, "size")
    sizes = _sql("size_figures", histogram=histogram)
    spans = engine.shards.gather(_sql("span", baskets=kept))
    times = _sql("total_span", shards=spans, has_dates=dataset.source.has_dates)
    least, median, mean, most, first, last = engine.row(sizes) + engine.row(times)
    remarks = notes.texts([*surveyed.notes, *notes.on_huge_baskets(engine, histogram)])
    estimates = tuple(_estimates(surveyed.scope, sample, kept.size)) if sample.size else ()
    left_out = surveyed.baskets - kept.size
    figures = least, median, mean, most, first, last
    return Overview(kept.size, items, *figures, surveyed.skipped, left_out, estimates, remarks)


def _sample(scope: Scope, lines: Sql, sizes: Table) -> Table:
    """All the baskets, or a repeatable sample that is quick to mine."""
    shards = scope.engine.shards
    (pairs,) = shards.sums(rows_of(sizes, columns="sum(size * (size - 1) // 2)"))
    parts = ceil(max(sizes.size / _SAMPLE_BASKETS, pairs / _SAMPLE_PAIRS))
    if parts > 1:
        lines = shards.make("sample", _sql("sample", lines=lines, parts=parts))
    return scope.dictionary.baskets(lines, shards.size(lines))


def _estimates(scope: Scope, sample: Table, baskets: int) -> Iterator[Estimate]:
    """Mine at ever lower supports, until one gives enough itemsets or the sample is too small."""
    counts, is_exact = EncodedBaskets.of(sample).count_items(scope.engine), sample.size == baskets
    for support in SUPPORTS:
        question = Itemsets(min_support=support)
        threshold = question.threshold(sample.size)
        if not is_exact and threshold < _LEAST_SAMPLE_COUNT:
            return
        found = _count_itemsets(scope, sample, counts, threshold)
        yield Estimate(float(support), question.threshold(baskets), found, is_exact)
        if found is None or found > _ENOUGH_ITEMSETS or threshold == 1:
            return


def _count_itemsets(scope: Scope, sample: Table, counts: Table, threshold: int) -> int | None:
    items = scope.engine.count(counts, f"n >= {threshold}")
    if items < 2:
        return items
    sizes, least = PerSegment.single(sample.size), PerSegment.single(threshold)
    try:
        found = search(scope, EncodedBaskets.of(sample), counts, sizes, least)
    except BudgetError:
        return None
    return scope.engine.count(found.sets)
