"""Mining a source from scratch, in scratch tables alone."""

from dataclasses import dataclass

from incdb.mining import notes, sides, space
from incdb.mining.answer import answer
from incdb.mining.budget import Budget
from incdb.mining.counting import Baskets, count_items
from incdb.mining.family import Family
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.mining.search import Search
from incdb.sources import window as windows
from incdb.sources.dataset import Dataset
from incdb.sources.source import Lines
from incdb.sources.warehouse import Warehouse
from incdb.store import encoding
from incdb.store.engine import Engine, Table
from incdb.store.sql import Sql, rows_of, sql

_MOST_DIRECT_BASKETS = 2**24


@dataclass(frozen=True)
class Summary:
    baskets: int
    threshold: int
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Survey:
    """A source after a first look: its lines, and the question bound to its items."""

    lines: Sql
    scope: Scope
    size: int
    baskets: int
    skipped: int


def mine(
    engine: Engine,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Question,
    budget: Budget,
    window: str | None = None,
) -> tuple[Table, Summary]:
    engine.report("reading baskets")
    with dataset.source.open(warehouse, engine) as lines:
        seen = survey(lines, warehouse, dataset, question, budget, window)
        scope, size = seen.scope, seen.baskets
        if dataset.max_size:
            baskets = _encode(seen, scope.dictionary, seen.lines, dataset.max_size)
            size = baskets.size
        else:
            baskets = _encode_narrowly(seen, question.threshold(size))
        threshold = question.threshold(size)
        counts = count_items(engine, Baskets(baskets))
        highest = counts if dataset.max_size else _commonest(seen, counts, threshold)
    family = search(scope, Baskets(baskets), counts, threshold)
    rows = answer(scope, family, size, threshold)
    said = [*notes.skipped_lines(seen.skipped), *notes.on_constraint(scope, scope.dictionary)]
    if not rows.size:
        said += notes.on_no_rows(scope, highest, size, threshold)
    return rows, Summary(size, threshold, tuple(said))


def survey(
    lines: Lines,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Question,
    budget: Budget,
    window: str | None = None,
) -> Survey:
    engine, types = lines.rows.engine, lines.types()
    rows = lines.rows.bring(lines.select(types, lasting=False))
    rows = rows_of(rows, windows.after(windows.cutoff(engine, rows, window), types.time))
    size, skipped = engine.row(sql("mining/count_lines", lines=rows))
    with engine.direct_grouping(min(size // 4, _MOST_DIRECT_BASKETS)):
        baskets = engine.value(sql("mining/count_baskets", lines=rows))
    rows = rows_of(rows, "tid IS NOT NULL") if skipped else rows
    dictionary = engine.make("dictionary", sql("mining/dictionary", lines=rows))
    info = dataset.read_info(warehouse, engine, types.item)
    return Survey(rows, Scope(engine, question, dictionary, info, budget), size, baskets, skipped)


def search(scope: Scope, baskets: Baskets, counts: Sql, threshold: int) -> Family:
    """Find the frequent sets, and the sides of their rules."""
    family = Family.scratch(scope.engine, space.choose(scope, counts, baskets, border=False))
    family.start(scope, counts)
    Search(scope, family, threshold, mark=threshold).mine(baskets)
    if sides.are_needed(scope, family):
        sides.add(scope, family, sides.missing(scope, family, sides.of(scope, family)), baskets)
    return family


def _encode_narrowly(seen: Survey, threshold: int) -> Table:
    """Leave out the items, and then the baskets, that cannot matter to the answer."""
    scope, lines = seen.scope, seen.lines
    useful = sql(
        "mining/useful_items",
        dictionary=scope.dictionary,
        classes=space.classify(scope, ()),
        threshold=threshold,
    )
    items = scope.engine.make("useful", useful, scope.constraint.values)
    if not scope.question.is_rules:  # the sides of a rule are counted in all baskets
        for group in scope.pushdown.s.required[:2]:
            required = sql("mining/group_items", items=items, facts=scope.facts, group=Sql(group))
            lines = sql("mining/lines_with", lines=lines, all_lines=seen.lines, required=required)
    return _encode(seen, items, lines, None)


def _encode(seen: Survey, dictionary: Sql, lines: Sql, max_size: int | None) -> Table:
    engine = seen.scope.engine
    baskets = engine.make("baskets", sql("mining/no_baskets"))
    for part in encoding.in_parts(engine, lines, seen.size):
        lists = encoding.grouped(part, dictionary, by="tid", every=max_size is not None)
        small = f"len(items) <= {max_size}" if max_size else "true"
        baskets.size += engine.insert(baskets, rows_of(lists, small, "items"))
    return baskets


def _commonest(seen: Survey, counts: Table, threshold: int) -> Sql:
    """Counts that include the highest, if no item is frequent; narrow encoding may have lost it."""
    engine = seen.scope.engine
    if engine.count(counts, f"n >= {threshold}"):
        return counts
    commonest = sql("mining/commonest_items", lines=seen.lines, dictionary=seen.scope.dictionary)
    return engine.make("commonest", commonest)
