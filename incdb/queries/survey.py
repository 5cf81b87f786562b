"""Reading a source for one query: a first look at its lines, then its baskets as lists."""

from dataclasses import dataclass, replace

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of
from incdb.mining import notes, space
from incdb.mining.budget import Budget
from incdb.mining.local_kernel import rank_type
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries.miner import miner_of
from incdb.queries.spec import Spec
from incdb.queries.summary import Dates
from incdb.sources.dataset import Dataset
from incdb.sources.lines.segments import refuse_split_baskets
from incdb.sources.lines.source import Lines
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
    """A source's lines, and the question bound to its items."""

    lines: Sql
    scope: Scope[Spec]
    size: int
    """The number of lines."""
    baskets: int
    sizes: PerSegment
    skipped: int
    notes: list[Note]
    dates: Dates | None

    def all_baskets(self, max_size: int | None) -> Table:
        """Every basket up to `max_size`, those without items too."""
        return self.scope.derivation.from_lines(self.lines, self.size, max_size)

    def useful_baskets(self, threshold: PerSegment) -> Table:
        """Leave out the items that cannot matter, and the baskets that lack a rare required one."""
        scope, engine, lines = self.scope, self.scope.engine, self.lines
        dictionary = scope.dictionary
        is_useful = f"lines >= {threshold.of()}"
        if scope.constraint.condition:
            kept = rows_of(space.classes(scope, ()), "covers IS NOT NULL", "id")
            is_useful += f" AND id IN ({kept})"
        columns = f"* REPLACE (id::{rank_type(engine.count(dictionary.items))} AS id)"
        items = engine.make("useful", rows_of(dictionary.items, is_useful, columns))
        if not scope.question.has_sides:  # the sides of a rule are counted in all baskets
            for group in scope.pushdown.s.required[:2]:
                wanted = rows_of(items, f"id IN ({rows_of(scope.facts, group, 'id')})")
                if (engine.value(rows_of(wanted, columns="sum(lines)")) or 0) < self.baskets:
                    holders = rows_of(
                        self.lines, f"item IN ({rows_of(wanted, columns='item')})", "tid"
                    )
                    lines = rows_of(lines, f"tid IN ({holders})")
        return replace(dictionary, items=items).baskets(lines, self.size, every=False)


def survey(
    lines: Lines,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Spec,
    budget: Budget,
    window: Window | None = None,
) -> Survey:
    engine, types = lines.rows.engine, lines.types()
    rows = lines.bring_all(types)
    length, now = window or (None, instant(warehouse.now()))
    ahead = 0
    if length:
        rows = rows_of(rows, span(engine, rows, length, now, types.time).holds(types.time))
    elif question.depends_on_newest_time:
        is_due = due_span(engine, rows, now, types.time).holds(types.time)
        ahead = engine.count(rows, f"tid IS NOT NULL AND NOT {is_due}")
        rows = rows_of(rows, is_due)
    if dataset.before is not None:
        newest = Statement(f"{rows_of(rows, columns='tid, max(ts) AS ts')} GROUP BY tid")
        earlier = rows_of(newest, f"ts < {moment(dataset.before, types.time)}", "tid")
        rows = engine.shards.make("earlier", rows_of(rows, f"tid IN ({earlier})"))
    size, skipped, dates = census(engine, rows)
    dates = dates if dataset.source.has_dates else None
    rows = rows_of(rows, "tid IS NOT NULL") if skipped else rows
    with engine.direct_grouping(min(size // 4, _MOST_DIRECT_BASKETS)):
        baskets = engine.shards.size(Statement(f"{rows_of(rows, columns='tid')} GROUP BY tid"))
    dictionary = Dictionary(
        engine, engine.scratch("dictionary"), details=Details.of(dataset.source, types)
    )
    sizes, said = PerSegment.single(baskets), [*notes.on_left_out(LeftOut(skipped, ahead=ahead))]
    said += notes.on_untimed(engine, rows) if question.follows_customers else []
    said += notes.on_multi_day_baskets(engine, rows, dataset.source)
    if dataset.source.by:
        dictionary = replace(dictionary, segments=engine.scratch("segments"))
        each = Statement(f"{rows_of(rows, columns='tid, by_value')} GROUP BY ALL")
        grouped = Statement(f"{rows_of(each, columns='by_value, count(*) AS n')} GROUP BY by_value")
        counts = engine.held("sizes", engine.shards.total(grouped))
        dictionary.create_segments(counts)
        dictionary.add_segments(counts)
        sizes = PerSegment.read(engine, engine.make("sizes", dictionary.with_segments(counts)))
        tids, baskets = baskets, engine.value(rows_of(counts, columns="sum(n)")) or 0
        if baskets > tids:
            if not dataset.accepts_split_baskets:
                refuse_split_baskets(engine, each, dataset.source)
            said += notes.on_split_baskets(engine, each, question.segment_noun)
    dictionary.fill(dictionary.occurring(rows), question.thresholds(sizes).of())
    info = dataset.read_info(warehouse, engine, types.item, question.attributes)
    scope = miner_of(question).scope(question, dictionary, info, budget)
    return Survey(rows, scope, size, baskets, sizes, skipped, said, dates)


def census(engine: Engine, lines: Sql) -> tuple[int, int, Dates | None]:
    """The number of lines, the number without a tid, and their dates if they have times."""
    each = "count(*) AS n, count(tid) AS known, min(ts) AS first, max(ts) AS last"
    totals = "sum(n), sum(n - known), min(first)::DATE::VARCHAR, max(last)::DATE::VARCHAR"
    shards = engine.shards.gather(rows_of(lines, columns=each))
    size, skipped, first, last = engine.row(rows_of(shards, columns=totals))
    return size or 0, skipped or 0, first and (first, last)


def sizes_of(scope: Scope, baskets: Table) -> PerSegment:
    """The number of `baskets` in each segment."""
    engine = scope.engine
    if not scope.dictionary.segments:
        return PerSegment.single(baskets.size)
    counts = Statement(f"SELECT segment, count(*) AS n FROM {baskets} GROUP BY segment")
    return PerSegment.read(engine, engine.held("sizes", engine.shards.total(counts)))
