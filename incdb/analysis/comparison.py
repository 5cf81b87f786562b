"""One question asked of two periods, with each row's exact counts in both."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.errors import UsageError
from incdb.mining import answer, fresh, measures, notes
from incdb.mining.budget import Budget
from incdb.mining.frequent import Frequent
from incdb.mining.fresh import Summary
from incdb.mining.kernel import Baskets
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.mining.sharded import count_with_items
from incdb.mining.survey import sizes_of, survey
from incdb.sources import window as windows
from incdb.sources.dataset import Dataset
from incdb.sources.source import Source
from incdb.sources.warehouse import Warehouse
from incdb.views.stored import StoredView
from incdb.wording import counted

HEADING = "in two periods, the surest change first"

Times = tuple[str | date, str | date]
Span = tuple[windows.Instant, windows.Instant]


@dataclass(frozen=True)
class Period:
    name: str
    baskets: Table
    frequent: Frequent
    rows: Table
    """The answer: each row's key, lhs_key and rhs_key. An itemset is its own two sides."""
    sets: Table
    """The sets behind those keys, with their counts."""


def of_source(
    engine: Engine,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Question,
    budget: Budget,
    before: object,
    after: object,
) -> tuple[Table, Summary]:
    _check(question, dataset.source)
    with dataset.source.open(warehouse, engine) as lines:
        time_type = lines.types().time
        spans = _spans(engine, time_type, before=before, after=after)
        seen = survey(lines, warehouse, dataset, question, budget)

        def read(within: str) -> Table:
            selected = rows_of(seen.lines, within)
            return seen.scope.dictionary.baskets(
                selected, engine.shards.size(selected), dataset.max_size
            )

        baskets = _baskets(spans, time_type, read)
    said = notes.texts([*seen.notes, *notes.on_constraint(seen.scope, seen.scope.dictionary.items)])
    return _compare(seen.scope, baskets, (*said, *_on_overlap(spans)))


def of_view(view: StoredView, before: object, after: object) -> tuple[Table, Summary]:
    """Compare within the baskets that the view held at its last refresh."""
    engine, store, definition = view.engine, view.store, view.record.definition
    _check(definition.question, store.record.source)
    scope, time_type = view.scope(), store.record.types.time
    spans = _spans(engine, time_type, before=before, after=after)

    def read(within: str) -> Table:
        fragments = rows_of(store.at(view.record.snapshot), within)
        return engine.shards.make("baskets", store.baskets(fragments, definition.max_size))

    said, cutoff = _on_overlap(spans), view.record.snapshot.span.cutoff
    if cutoff is not None and min(start for start, _ in spans.values()) <= cutoff:
        said += (
            f"A period begins before the view's window ({definition.window}), which cuts it short.",
        )
    return _compare(scope, _baskets(spans, time_type, read), said)


def _check(question: Question, source: Source) -> None:
    if source.time is None:
        raise UsageError("compare needs a time column: pass time=… to baskets().")
    if not question.has_threshold or question.by:
        raise UsageError("compare is for a query with min_support or min_count, and without by.")


def _spans(engine: Engine, time_type: str, **periods: object) -> dict[str, Span]:
    spans = {}
    for name, period in periods.items():
        if not isinstance(period, tuple | list) or len(period) != 2:
            raise UsageError(
                f"{name} must be a start and an end, such as ('2024-03-01', '2024-04-01'), "
                f"not {period!r}."
            )
        start, end = (
            windows.parse(engine, time, time_type, f"Each end of {name}") for time in period
        )
        if start >= end:
            raise UsageError(f"{name} must start before it ends. Its end is not part of it.")
        spans[name] = start, end
    return spans


def _on_overlap(spans: dict[str, Span]) -> tuple[str, ...]:
    starts, ends = zip(*spans.values(), strict=True)
    if max(starts) >= min(ends):
        return ()
    return ("The periods overlap, and p_value assumes that they share no baskets.",)


def _baskets(spans: dict[str, Span], time_type: str, read: Callable[[str], Table]) -> list[Table]:
    found = []
    for name, span in spans.items():
        start, end = (windows.moment(instant, time_type) for instant in span)
        found.append(read(f"ts >= {start} AND ts < {end}"))
        if not found[-1].size:
            raise UsageError(
                f"There are no baskets in the period given as {name}. "
                "baskets.summary() shows the time that they span."
            )
    return found


def _compare(scope: Scope, baskets: list[Table], said: tuple[str, ...]) -> tuple[Table, Summary]:
    engine, is_rules = scope.engine, scope.question.is_rules
    before, after = _mine(scope, "before", baskets[0]), _mine(scope, "after", baskets[1])
    decoder = scope.decoder(union([before.frequent.items, after.frequent.items]))
    counts = union([_counts(engine, before, after), _counts(engine, after, before)])
    sets = engine.make(
        "sets", decoder.with_ordinals(rows_of(counts, columns="DISTINCT ON (key) *"))
    )
    cells = sql(
        "analysis/comparison:cells",
        before=before.rows,
        after=after.rows,
        sets=sets,
        trials_before=Sql("l.n_before") if is_rules else before.baskets.size,
        trials_after=Sql("l.n_after") if is_rules else after.baskets.size,
    )
    sides = (
        {"lhs": "lhs_ordinals", "rhs": "rhs_ordinals"} if is_rules else {"itemset": "lhs_ordinals"}
    )
    rows = sql(
        f"analysis/comparison:{scope.question.noun}s",
        rows=measures.with_p(engine.make("cells", cells), "two_sided"),
        sides=join(f"{decoder.items(ordinals)} AS {side}" for side, ordinals in sides.items()),
        before=before.baskets.size,
        after=after.baskets.size,
        more=join(decoder.label_columns(**sides)),
    )
    summary = Summary(
        before.baskets.size + after.baskets.size,
        min(period.frequent.threshold.low for period in (before, after)),
        (_on_period(before), _on_period(after), *said),
    )
    return engine.make("comparison", rows), summary


def _mine(scope: Scope, name: str, baskets: Table) -> Period:
    engine = scope.engine
    engine.report(f"mining the period {name}")
    frequent = fresh.find(scope, Baskets.of(baskets), sizes_of(scope, baskets))
    keys = (
        "key, lhs_key, rhs_key"
        if scope.question.is_rules
        else "key, key AS lhs_key, key AS rhs_key"
    )
    kept = rows_of(answer.kept_rows(scope, frequent), columns=keys)
    rows = engine.make("rows", kept, scope.constraint.values)
    is_used = f"key IN (SELECT unnest([key, lhs_key, rhs_key]) FROM {rows})"
    return Period(
        name, baskets, frequent, rows, engine.make("sets", rows_of(frequent.known, is_used))
    )


def _counts(engine: Engine, own: Period, other: Period) -> Statement:
    """The sets of one period's answer, counted in the other period too."""
    counted = count_with_items(
        Baskets.of(other.baskets), own.frequent.items, own.sets, other.frequent.itemsets
    )
    both = f"own.n AS n_{own.name}, coalesce(other.n, 0) AS n_{other.name}"
    joined = Sql(f"{own.sets} AS own LEFT JOIN ({counted}) AS other USING (key)")
    return rows_of(
        rows_of(joined, columns=f"key, own.items, {both}"), columns="key, items, n_before, n_after"
    )


def _on_period(period: Period) -> str:
    return (
        f"{period.name.capitalize()}: {counted(period.baskets.size, 'basket')}, "
        f"and a threshold of {period.frequent.threshold.low:,}."
    )
