"""Mining a source from scratch, in scratch tables alone."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, join, rows_of
from incdb.mining import notes, top
from incdb.mining.answer import answer
from incdb.mining.budget import Budget
from incdb.mining.frequent import Frequent
from incdb.mining.kernel import Baskets
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.mining.search import search
from incdb.queries.frequent.diagnosis import why_empty
from incdb.queries.related import ranking
from incdb.queries.substitutes.pairs import Substitutes
from incdb.queries.survey import Dates, Survey, Window, sizes_of, survey
from incdb.sources.dataset import Dataset
from incdb.sources.types import parts
from incdb.sources.warehouse import Warehouse
from incdb.storage.dictionary import Dictionary
from incdb.storage.per_segment import PerSegment


class Segment(NamedTuple):
    value: object
    """A tuple, if `by` has several columns."""
    baskets: int
    threshold: int
    name: str
    """The value as text."""


@dataclass(frozen=True)
class Summary:
    baskets: int
    threshold: int
    """With `by`, the lowest of the segments'."""
    notes: tuple[str, ...] = ()
    dates: Dates | None = None
    oversized: int | None = None
    """The number of baskets that `max_size` left out, if they were counted."""
    segments: tuple[Segment, ...] = ()
    words: dict[str, str] = field(default_factory=dict)
    """What an analysis adds to the question, by topic, such as the periods that it compares."""
    sellers: ranking.Sellers | None = None
    """Of related items, in scratch tables."""
    analysis: str | None = None
    """`comparison`, `digest` or `trends`, if it is over periods. `segments` are the last's."""


def mine(
    engine: Engine,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Question,
    budget: Budget,
    window: Window | None = None,
) -> tuple[Table, Summary]:
    """The answer to a question, with notes on it. The source is let go before the search."""
    engine.report("reading baskets")
    with dataset.source.open(warehouse, engine) as lines:
        seen = survey(lines, warehouse, dataset, question, budget, window)
        baskets, sizes = read_baskets(seen, dataset.max_size)
    scope, is_whole = seen.scope.over(Baskets.of(baskets)), _needs_all(seen.scope, dataset.max_size)
    size = baskets.size if is_whole else seen.baskets
    narrowed_from = None if is_whole else size
    said = [
        *seen.notes,
        *notes.on_constraint(scope, scope.dictionary.items),
    ]
    if not question.sequel:  # whose baskets are several of the user's
        said += notes.on_huge_baskets(engine, notes.histogram(engine, baskets), narrowed_from)

    def summary(threshold: PerSegment) -> Summary:
        segments = segments_of(scope.dictionary, sizes, threshold)
        return Summary(
            size,
            max(threshold.low, 1),
            notes.texts(said),
            seen.dates,
            None if question.sequel else seen.baskets - size,
            segments,
        )

    if question.query == "related":
        rows, sellers, why = ranking.mine(scope, baskets, sizes)
        said += why
        return rows, replace(summary(question.thresholds(sizes)), sellers=sellers)
    if question.query == "substitutes":
        found = Substitutes(scope, sizes)
        rows = found.rows()
        said += [] if rows.size else found.why_empty()
        return rows, summary(question.thresholds(sizes))
    with scope.naming_smallest_segment(sizes):
        frequent = find(scope, Baskets.of(baskets), sizes)
        rows = answer(scope, frequent)

    def everything() -> tuple[Scope, Baskets, PerSegment]:
        with dataset.source.open(warehouse, engine) as lines:
            again = survey(lines, warehouse, dataset, question, budget, window)
            whole = again.all_baskets(dataset.max_size)
        return again.scope.over(Baskets.of(whole)), Baskets.of(whole), sizes_of(again.scope, whole)

    if not rows.size:
        said += why_empty(scope, frequent, size, everything)
    return rows, summary(frequent.threshold)


def segments_of(
    dictionary: Dictionary, sizes: PerSegment, threshold: PerSegment
) -> tuple[Segment, ...]:
    """The segments that have baskets, the largest first."""
    if not dictionary.segments:
        return ()
    known = Sql(f"{dictionary.segments} JOIN ({sizes.rows}) USING (segment)")
    fields = dictionary.engine.value(rows_of(dictionary.segments, columns="any_value(by_value)"))
    values = parts("by_value", len(fields) if isinstance(fields, dict) else 1)
    texts = join(f"coalesce({value}::VARCHAR, '(none)')" for value in values)
    columns = f"({join(values)}), n, {threshold.of()}, concat_ws(', ', {texts})"
    rows = dictionary.engine.run(f"{rows_of(known, 'n > 0', columns)} ORDER BY n DESC, by_value")
    return tuple(Segment(*row) for row in rows)


def read_baskets(seen: Survey, max_size: int | None) -> tuple[Table, PerSegment]:
    """The baskets that a search needs, and the number of all in each segment."""
    if _needs_all(seen.scope, max_size):
        baskets = seen.all_baskets(max_size)
        return baskets, sizes_of(seen.scope, baskets)
    return seen.useful_baskets(seen.scope.question.thresholds(seen.sizes)), seen.sizes


def _needs_all(scope: Scope, max_size: int | None) -> bool:
    """Whether more than a search reads the baskets, or their sizes or details need every line."""
    return bool(max_size or scope.question.scoring or scope.measures.keys() - {"value"})


def find(scope: Scope, baskets: Baskets, sizes: PerSegment) -> Frequent:
    """The sets that reach the question's threshold or, if it has none, that make its top rows."""
    counts = baskets.count_items(scope.engine)
    if scope.question.has_threshold:
        return search(scope, baskets, counts, sizes, scope.question.thresholds(sizes))
    return top.descend(scope, baskets, counts, sizes)
