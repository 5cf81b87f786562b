"""The figures and notes that come with an answer's rows."""

from dataclasses import dataclass, field
from typing import NamedTuple

from incdb.engine.sql import join, rows_of, sql
from incdb.queries.sellers import Sellers
from incdb.sources.types import parts
from incdb.storage.dictionary import Dictionary
from incdb.storage.per_segment import PerSegment

Dates = tuple[str, str]
"""The first day and the last."""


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
    """With `by`, the lowest threshold of any segment."""
    notes: tuple[str, ...] = ()
    dates: Dates | None = None
    oversized: int | None = None
    """The number of baskets that `max_size` left out, if they were counted."""
    segments: tuple[Segment, ...] = ()
    words: dict[str, str] = field(default_factory=dict)
    """What an analysis adds to the question, by topic, such as the periods that it compares."""
    sellers: Sellers | None = None
    """In scratch tables, if the kind of query fills up suggestions with bestsellers."""
    analysis: str | None = None
    """`comparison`, `digest` or `trends`, for an analysis. `segments` describes its last period."""
    range_changes: dict[str, list[str]] = field(default_factory=dict)
    """The items of a comparison that were `launched`, and those `withdrawn`, as text."""
    population: str = "basket"
    """What the threshold counts."""


def segments_of(
    dictionary: Dictionary, sizes: PerSegment, threshold: PerSegment
) -> tuple[Segment, ...]:
    """The segments that have baskets, the largest first."""
    if not dictionary.segments:
        return ()
    fields = dictionary.engine.value(rows_of(dictionary.segments, columns="any_value(by_value)"))
    values = parts("by_value", len(fields) if isinstance(fields, dict) else 1)
    texts = join(f"coalesce({value}::VARCHAR, '(none)')" for value in values)
    select = sql(
        "queries/survey:segment_summaries",
        segments=dictionary.segments,
        sizes=sizes.rows,
        values=join(values),
        threshold=threshold.of(),
        texts=texts,
    )
    return tuple(Segment(*row) for row in dictionary.engine.run(select))
