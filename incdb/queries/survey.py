"""Reading a source for one query: first totals and the dictionary, then the baskets as lists."""

from dataclasses import dataclass, replace

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, name, rows_of, sql
from incdb.mining import notes
from incdb.mining.budget import Budget
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.mining.search import space
from incdb.queries.miner import miner_of
from incdb.queries.spec import Spec
from incdb.queries.summary import Dates
from incdb.sources.dataset import Dataset
from incdb.sources.lines.lines import Lines
from incdb.sources.lines.segments import refuse_split_baskets
from incdb.sources.lines.window import Instant, due_span, instant, moment, span
from incdb.sources.warehouse import Warehouse
from incdb.storage.baskets import LeftOut
from incdb.storage.details import Details
from incdb.storage.dictionary import Dictionary
from incdb.storage.per_segment import PerSegment

_MOST_DIRECT_BASKETS = 2**24

Window = tuple[str | None, Instant]
"""A view's window if it has one, and the time by the clock."""


@dataclass(frozen=True)
class Survey:
    """The result of a first pass over a source: totals, the dictionary and the query's scope."""

    lines: Sql
    scope: Scope[Spec]
    size: int
    """The number of lines."""
    baskets: int
    sizes: PerSegment
    skipped: int
    """The number of lines without a tid."""
    notes: list[Note]
    dates: Dates | None

    def all_baskets(self, max_size: int | None) -> Table:
        """Every basket of up to `max_size` items, including those without any."""
        return self.scope.derivation.from_lines(self.lines, self.size, max_size)

    def useful_baskets(self, threshold: PerSegment) -> Table:
        """The baskets without the items that cannot be in the answer.

        If the constraint requires a rare item, the baskets that lack it are left out too.
        """
        scope, engine, lines = self.scope, self.scope.engine, self.lines
        dictionary = scope.dictionary
        useful = sql(
            "queries/survey:useful_items",
            items=dictionary.items,
            threshold=threshold.of(),
            classes=space.classes(scope, ()),
        )
        items = engine.make("useful", useful)
        # The sides of a rule must be counted in all baskets.
        for group in () if scope.question.has_sides else scope.pushdown.s.required[:2]:
            required = sql(
                "queries/survey:required_items",
                items=items,
                facts=scope.facts,
                is_required=Sql(group),
            )
            if (engine.value(rows_of(required, columns="sum(lines)")) or 0) < self.baskets:
                lines = sql(
                    "queries/survey:baskets_containing",
                    lines=lines,
                    all_lines=self.lines,
                    items=required,
                )
        return replace(dictionary, items=items).baskets(lines, self.size, every=False)


def survey(
    lines: Lines,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Spec,
    budget: Budget,
    window: Window | None = None,
) -> Survey:
    """Count the source's lines, baskets and items, and bind the query to those items."""
    engine, types = lines.rows.engine, lines.types()
    window = window or (None, instant(warehouse.now()))
    rows, ahead = _in_time_range(engine, lines.bring_all(types), types.time, question, window)
    if dataset.before is not None:
        before = moment(dataset.before, types.time)
        earlier = sql("queries/survey:earlier_baskets", lines=rows, before=before)
        rows = engine.shards.make("earlier", earlier)
    size, skipped, dates = count_lines(engine, rows)
    dates = dates if dataset.source.has_dates else None
    rows = rows_of(rows, "tid IS NOT NULL") if skipped else rows
    with engine.direct_grouping(min(size // 4, _MOST_DIRECT_BASKETS)):
        baskets = engine.shards.size(sql("queries/survey:baskets", lines=rows, key=name("tid")))
    dictionary = Dictionary(
        engine, engine.scratch("dictionary"), details=Details.of(dataset.source, types)
    )
    sizes, remarks = PerSegment.single(baskets), [*notes.on_left_out(LeftOut(skipped, ahead=ahead))]
    remarks += notes.on_untimed(engine, rows) if question.needs_times else []
    remarks += notes.on_multi_day_baskets(engine, rows, dataset.source)
    if dataset.source.by:
        dictionary = replace(dictionary, segments=engine.scratch("segments"))
        each = sql("queries/survey:baskets", lines=rows, key=dictionary.basket)
        grouped = sql("queries/survey:sizes", baskets=each, segment=name("by_value"))
        counts = engine.held("sizes", engine.shards.total(grouped))
        dictionary.create_segments(counts)
        dictionary.add_segments(counts)
        sizes = PerSegment.read(engine, engine.make("sizes", dictionary.with_segments(counts)))
        tids, baskets = baskets, sizes.total(engine)
        if baskets > tids:
            if not dataset.accepts_split_baskets:
                refuse_split_baskets(engine, each, dataset.source)
            remarks += notes.on_split_baskets(engine, each, question.segment_noun)
    dictionary.fill(dictionary.occurring(rows), question.thresholds(sizes).of())
    info = dataset.read_info(warehouse, engine, types.item, question.attributes)
    scope = miner_of(question).scope(question, dictionary, info, budget)
    return Survey(rows, scope, size, baskets, sizes, skipped, remarks, dates)


def _in_time_range(
    engine: Engine, lines: Sql, time_type: str, question: Spec, window: Window
) -> tuple[Sql, int]:
    """The lines that the query may use, and how many were left out as dated in the future."""
    length, now = window
    if length:
        return rows_of(lines, span(engine, lines, length, now, time_type).holds(time_type)), 0
    if not question.depends_on_newest_time:
        return lines, 0
    is_due = due_span(engine, lines, now, time_type).holds(time_type)
    return rows_of(lines, is_due), engine.count(lines, f"tid IS NOT NULL AND NOT {is_due}")


def count_lines(engine: Engine, lines: Sql) -> tuple[int, int, Dates | None]:
    """The number of lines, the number without a tid, and their dates if they have times."""
    shards = engine.shards.gather(sql("queries/survey:shard_totals", lines=lines))
    size, skipped, first, last = engine.row(sql("queries/survey:totals", shards=shards))
    return size, skipped, first and (first, last)


def sizes_of(scope: Scope, baskets: Table) -> PerSegment:
    """The number of `baskets` in each segment."""
    engine = scope.engine
    if not scope.dictionary.segments:
        return PerSegment.single(baskets.size)
    counts = sql("queries/survey:sizes", baskets=baskets, segment=name("segment"))
    return PerSegment.read(engine, engine.held("sizes", engine.shards.total(counts)))
