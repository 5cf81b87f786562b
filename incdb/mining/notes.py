"""Notes that come with an answer, such as warnings about skipped lines or unknown attributes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from incdb import cfq
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, name, sql
from incdb.messages import Message, Part, restored
from incdb.mining.scope import Scope
from incdb.sources.lines.customers import find_dominant
from incdb.sources.lines.item_info import DIFFERING
from incdb.sources.lines.source import Source
from incdb.storage.baskets import LeftOut
from incdb.wording import counted

_MAX_VALUES_CHECKED = 1_000
_MAX_VALUES_NAMED = 3
_SAMPLED_LINES = 20_000

HUGE = 50
"""A basket of up to this many items is never called huge."""

Topic = Literal[
    "source", "lines", "split baskets", "several days", "huge baskets", "constraint", "empty answer"
]


@dataclass(frozen=True)
class Note:
    topic: Topic
    text: str
    parts: tuple[Part, ...] = ()
    """If the text is a `Message`, its parts, which a view must store to show it to any reader."""

    def __post_init__(self) -> None:
        if isinstance(self.text, Message):
            object.__setattr__(self, "parts", self.text.parts)


def texts(notes: Iterable[Note]) -> tuple[str, ...]:
    return tuple(restored(note.text, note.parts) for note in notes)


def on_left_out(lines: LeftOut) -> Iterator[Note]:
    if lines.without_tid:
        skipped = counted(lines.without_tid, "line")
        text = Message("Skipped {} with a {NULL_TID}: they belong to no basket.", skipped)
        yield Note("lines", text)
    if lines.without_time:
        yield Note(
            "lines",
            Message(
                "The window leaves out {} with a {NULL_TIME}, of {}.",
                counted(lines.without_time, "line"),
                counted(lines.baskets_without_time, "basket"),
            ),
        )
    if lines.ahead:
        yield Note(
            "lines",
            f"The answer leaves out {counted(lines.ahead, 'line')} dated more than a day ahead of "
            "the clock. A refresh takes them in once they are due.",
        )


def on_untimed(engine: Engine, lines: Sql) -> Iterator[Note]:
    """A query that orders baskets by their times cannot use one that has none."""
    if untimed := engine.shards.size(sql("mining/notes:untimed_baskets", lines=lines)):
        yield Note("lines", Message("Left out {} with a {NULL_TIME}.", counted(untimed, "basket")))


def on_dominant_customer(engine: Engine, rows: Sql, source: Source, baskets: int) -> Iterator[Note]:
    """`baskets` refuses an id that stands for all guests, but it may reach a view later."""
    if message := find_dominant(engine, rows, source, at_least=baskets):
        yield Note("lines", message + " The view counts it as one customer until it is made again.")


def on_multi_day_baskets(engine: Engine, rows: Sql, source: Source) -> Iterator[Note]:
    """Warn if most baskets span several days, as when receipt numbers restart each day."""
    if not (source.tid and source.has_dates):
        return
    counts = sql("mining/notes:multi_day_baskets", rows=rows, sample=_SAMPLED_LINES)
    baskets, multi_day = engine.shards.sums(counts)
    if 2 * multi_day > baskets:
        yield Note(
            "several days",
            "Most baskets span several days. If an id is used again on another day or at another "
            "till, unrelated purchases have become one basket. tid can take several columns: add "
            "the day or the till to it.",
        )


def on_split_baskets(engine: Engine, baskets: Sql, by: str) -> Iterator[Note]:
    """Warn if `by` splits baskets. `baskets` has a row for each `tid` in each segment."""
    tids, parts = engine.shards.sums(sql("mining/notes:split_baskets", baskets=baskets))
    if tids:
        yield Note(
            "split baskets",
            f"{by} differs between the lines of {counted(tids, 'basket')}, which were split into "
            f"{parts:,}. Items in different segments are not counted as bought together.",
        )


def histogram(engine: Engine, baskets: Sql, size: str = "len(items)") -> Sql:
    """The number `n` of baskets of each `size`."""
    return engine.shards.total(sql("mining/notes:histogram", baskets=baskets, size=Sql(size)))


def on_huge_baskets(engine: Engine, sizes: Sql, baskets: int | None = None) -> Iterator[Note]:
    """A note, if 5% of the baskets make most of the pairs. `sizes` is their `histogram`.

    If the histogram counts only frequent items, pass the number of all `baskets`.
    """
    found = engine.run(sql("mining/notes:huge_baskets", sizes=sizes, baskets=baskets, huge=HUGE))
    for size, of_baskets, of_pairs in found:
        items = "items" if baskets is None else "frequent items"
        few = f"{of_baskets:.0%}" if of_baskets >= 0.01 else "under 1%"
        yield Note(
            "huge baskets",
            f"A few huge baskets make most of the pairs: {few} of the baskets, those with more "
            f"than {size:,} {items}, make {of_pairs:.0%}. "
            + Message(
                "They slow mining and may drown the other baskets' patterns; {max_size} "
                "leaves them out."
            ),
        )


def on_constraint(scope: Scope, occurring: Sql) -> list[Note]:
    """Warn of likely mistakes in `where`. `occurring` has the `id` of each item in a basket."""
    catalog = sql("mining/scope:used_items", items=scope.catalog, used=occurring)
    messages = list(on_unknown(scope, catalog))
    if scope.pushdown.impossible:
        messages.insert(
            0, f"Nothing can satisfy the constraint: {scope.pushdown.impossible.rstrip('.')}."
        )
    for mention in scope.constraint.mentions:
        if len(mention.values) <= _MAX_VALUES_CHECKED:
            messages += _absent_values(scope, catalog, mention)
    return [Note("constraint", text) for text in messages]


def on_unknown(scope: Scope, catalog: Sql) -> Iterator[str]:
    """Notes on the items for which an attribute in the constraint has no value."""
    engine, attributes = scope.engine, scope.constraint.attributes
    if not attributes:
        return
    lacking = join((_lacks(scope, attribute) for attribute in attributes), " OR ")
    unknown = engine.value(sql("mining/notes:unknown_items", catalog=catalog, is_unknown=lacking))
    consequence = "A row is returned only where the constraint is surely true."
    if unknown and scope.info and DIFFERING in engine.columns(scope.info):
        found = sql("sources/item_info:differing_attributes", info=scope.info, items=catalog)
        levels, example, columns, differing = engine.row(found, {"used": list(attributes)})
        if levels:
            unknown -= levels
            yield (
                f"The {' or '.join(differing)} is unknown for {counted(levels, 'value')} of "
                f"{' / '.join(columns)}, such as {example!r}, whose items differ in it. "
                + Message(
                    "{} To tell them apart, give {level}.",
                    consequence,
                    level=[*differing, *columns],
                )
            )
    if unknown:
        yield (
            Message(
                "The {} of {} is unknown (NULL, or not in {item_info}). {}",
                " or ".join(attributes),
                counted(unknown, "item"),
                consequence,
            )
        )


def _lacks(scope: Scope, attribute: str) -> str:
    """The condition that an item has no value of an attribute, though it may be read from it."""
    is_null = f"{name(cfq.attribute_column(attribute))} IS NULL"
    sides = scope.constraint.read_from[attribute]
    if scope.question.has_separate_sides and sides in ({"lhs"}, {"rhs"}):
        return f"{is_null} AND {name(cfq.IS_NEXT)} = {sides == {'rhs'}}"
    return is_null


def _absent_values(scope: Scope, catalog: Sql, mention: cfq.ListedValues) -> Iterator[str]:
    kind = scope.engine.columns(catalog)[mention.column]
    absent = sql(
        "mining/notes:absent_values",
        catalog=catalog,
        column=name(mention.column),
        type=Sql(kind),
        most=_MAX_VALUES_NAMED,
    )
    texts = [str(value) for value in mention.values if not isinstance(value, bytes)]
    for value, nearest in scope.engine.run(absent, {"texts": texts}):
        shown = repr(value) if kind == "VARCHAR" else value
        hint = f" Did you mean {nearest!r}?" if nearest and kind == "VARCHAR" else ""
        hint = (mention.column == "item" and scope.label_hint(value)) or hint
        yield f"No item in the baskets has {shown} as {mention.label}.{hint}"
