"""The question that an answer is to, in plain words."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath
from textwrap import shorten

import sqlglot
from sqlglot import exp

from incdb import cfq
from incdb.engine.sql import rows_of
from incdb.queries.miner import miner_of
from incdb.queries.spec import Spec
from incdb.queries.summary import Segment, Summary, segments_of
from incdb.queries.survey import count_lines
from incdb.sources.lines.source import Source
from incdb.sources.location import Location
from incdb.storage.baskets import is_sharded
from incdb.storage.per_segment import PerSegment
from incdb.views.stored import StoredView
from incdb.wording import counted

_LONGEST_TEXT = 400
_SEGMENTS_NAMED = 3


@dataclass(frozen=True)
class Asked:
    words: dict[str, str] = field(default_factory=dict)
    """Phrases by their topic, such as `Source` or `Thresholds`."""
    by: tuple[str, ...] = ()
    segments: tuple[Segment, ...] = ()
    query: str | None = None
    """The kind of query, such as `rules`."""
    analysis: str | None = None
    """The analysis of that query, such as `digest`, if the rows come from one."""
    range_changes: dict[str, list[str]] = field(default_factory=dict)
    """The items of a comparison that were `launched`, and those `withdrawn`, as text."""

    @property
    def kind(self) -> str | None:
        return self.analysis or self.query


def of_query(source: Source, max_size: int | None, question: Spec, summary: Summary) -> Asked:
    """`summary` is of the answer."""
    words = {
        "Source": _source(source),
        "Dates": summary.dates and " to ".join(dict.fromkeys(summary.dates)),
        **summary.words,
        "Filter": source.row_filter and f"only lines where {shown_sql(source.row_filter)}",
        "Left out": max_size and _oversized(summary.oversized, max_size),
        "Segments": question.by and _segments(question, summary),
        **question.describe_baskets(),
        "Thresholds": ", ".join(
            question.describe_thresholds(summary.threshold, _whose(question, summary))
        ),
        "Constraint": question.where and _constraint(question),
        "Kept": "; ".join(filter(None, [*question.describe_kept(), summary.words.get("Kept")])),
    }
    said = {topic: text for topic, text in words.items() if text}
    by, changes = tuple(question.by_columns()), summary.range_changes
    return Asked(said, by, summary.segments, question.query, summary.analysis, changes)


def of_view(view: StoredView, summary: Summary) -> Asked:
    definition = view.record.definition
    if definition.window:
        window = f"the {definition.window} up to the newest line"
        summary = replace(summary, words={"Window": window} | summary.words)
    return of_query(view.store.record.source, definition.max_size, definition.question, summary)


def measured(view: StoredView, summary: Summary) -> Summary:
    """Add the dates, the oversized baskets and the segments, which no refresh spends time on."""
    engine, store, record = view.engine, view.store, view.record
    question = record.definition.question
    if store.dictionary.segments and view.state.has("incdb_state", f"thresholds_{record.id}"):
        table = view.table("thresholds")
        numbers = (PerSegment.read(engine, table, column) for column in ("baskets", "threshold"))
        summary = replace(summary, segments=segments_of(store.dictionary, *numbers))
    elif store.dictionary.segments and (
        sizes := miner_of(question).stored_sizes(engine, view.table)
    ):
        least = question.thresholds(sizes)
        summary = replace(summary, segments=segments_of(store.dictionary, sizes, least))
    if is_sharded(view.state, store.record) and not engine.shards.holds(store.fragments):
        return summary  # the baskets are on a cluster that this connection does not have
    fragments = store.at(record.snapshot)
    if record.definition.max_size and not question.needs_times:
        baskets = rows_of(fragments, columns=f"DISTINCT {store.dictionary.basket}")
        summary = replace(summary, oversized=engine.shards.size(baskets) - record.baskets)
    has_dates = store.record.source.has_dates
    return replace(summary, dates=count_lines(engine, fragments)[2] if has_dates else None)


def _source(source: Source) -> str:
    item = source.item if source.layout == "long" else None
    roles = {
        "basket": " and ".join(source.tid) or "each row",
        "item": source.level.level_name if source.level else item,
        "customer": source.customer,
        "value": source.value,
    }
    columns = ", ".join(f"{role}: {column}" for role, column in roles.items() if column)
    return f"{_place(source.location)} ({columns})"


def _place(location: Location) -> str:
    """A report goes to other people, who need no folder of this machine."""
    if location.kind == "select":
        return shown_sql(location.address)
    path = PurePath(location.label)
    if not path.is_absolute():
        return location.label
    plain = [at for at, part in enumerate(path.parts) if not set(part) & set("*?[")]
    return "/".join(path.parts[max(1, plain[-1]) :])


def shown_sql(text: str) -> str:
    """Without the paths and the arguments of what it reads, which may hold a password."""
    try:
        tree = sqlglot.parse_one(text, "duckdb")
    except sqlglot.errors.SqlglotError:
        return "(SQL that is not shown here)"
    for table in list(tree.find_all(exp.Table)):
        if isinstance(table.this, exp.Func):
            called = table.this.sql("duckdb").partition("(")[0].lower()
            table.set("this", exp.var(f"{called}(…)"))
        elif "/" in table.name:
            table.set("this", exp.Literal.string(PurePath(table.name.partition("?")[0]).name))
    quiet = sqlglot.ErrorLevel.IGNORE
    return _short(tree.sql("duckdb", comments=False, unsupported_level=quiet))


def _short(text: str) -> str:
    return shorten(text, _LONGEST_TEXT, placeholder=" …")


def _oversized(baskets: int | None, max_size: int) -> str:
    items = f"of more than {counted(max_size, 'item')}"
    return f"any baskets {items}" if baskets is None else f"{counted(baskets, 'basket')} {items}"


def _segments(question: Spec, summary: Summary) -> str:
    where = "; in the group" if summary.analysis == "contrast" else "; in the last period"
    segments, when = summary.segments, where if summary.analysis else ""
    named = [
        f"{segment.name} ({counted(segment.baskets, 'basket')}"
        + (f", threshold {segment.threshold:,})" if question.has_threshold or question.top else ")")
        for segment in segments[:_SEGMENTS_NAMED]
    ]
    rest = [f"and {len(segments) - len(named):,} more"] if segments[len(named) :] else []
    largest = f"{when}: {', '.join(named + rest)}" if named else ""
    return f"each {question.segment_noun} on its own{largest}"


def _whose(question: Spec, summary: Summary) -> str | None:
    """The baskets of which `min_support` is a share, unless they are all the baskets."""
    if summary.analysis:
        return "a group's" if summary.analysis == "contrast" else "a period's"
    return "its segment's" if question.by else None


def _constraint(question: Spec) -> str:
    values = (f"${name} = {value!r}" for name, value in cfq.load_params(question.params).items())
    return _short(", with ".join(filter(None, [question.where, ", ".join(values)])))
