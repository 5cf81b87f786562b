"""One question asked of two periods, with each row's exact counts in both."""

from collections.abc import Callable
from dataclasses import dataclass

from incdb.analysis.periods import Digest, Given, Spans, in_words
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.errors import UsageError
from incdb.mining import answer, fresh, measures, notes, tallied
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
from incdb.storage.dictionary import Decoder
from incdb.views.stored import StoredView
from incdb.wording import counted

_NEARLY_AS_LONG = 1.12
"""March is, beside February."""

ON_SALE = "incdb_on_sale"
"""A column that only reports show: the periods in which all of a row's items were sold."""

_OF_RULES = Sql("""
    n_before / nullif(lhs_before, 0) AS confidence_before,
    n_after / nullif(lhs_after, 0) AS confidence_after,
""")
_LIFT = "n_{0}::DOUBLE * baskets_{0} / nullif(lhs_{0}::DOUBLE * rhs_{0}, 0) AS lift_{0},"
_ADJUSTED_LIFT = "n_{0} / expected_{0} AS lift_{0},"


@dataclass(frozen=True)
class Period:
    name: str
    dates: str
    scope: Scope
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
    periods: Given | Digest,
) -> tuple[Table, Summary]:
    _check(question, dataset.source, periods)
    with dataset.source.open(warehouse, engine) as lines:
        time_type = lines.types().time
        seen = survey(lines, warehouse, dataset, question, budget)
        spans = periods.spans(engine, seen.lines, time_type)

        def read(within: str) -> Table:
            selected = rows_of(seen.lines, within)
            return seen.scope.dictionary.baskets(
                selected, engine.shards.size(selected), dataset.max_size
            )

        baskets = _baskets(seen.scope, periods, spans, time_type, read)
    said = notes.texts([*seen.notes, *notes.on_constraint(seen.scope, seen.scope.dictionary.items)])
    said += _on_spans(engine, periods, spans, time_type)
    return _compare(seen.scope, periods, baskets, said)


def of_view(view: StoredView, periods: Given | Digest) -> tuple[Table, Summary]:
    """Compare within the baskets that the view held at its last refresh."""
    engine, store, definition = view.engine, view.store, view.record.definition
    _check(definition.question, store.record.source, periods)
    scope, time_type = view.scope(), store.record.types.time
    fragments = store.at(view.record.snapshot)
    spans = periods.spans(engine, fragments, time_type)

    def read(within: str) -> Table:
        baskets = store.baskets(rows_of(fragments, within), definition.max_size)
        return engine.shards.make("baskets", scope.dictionary.derived(baskets))

    said, cutoff = _on_spans(engine, periods, spans, time_type), view.record.snapshot.span.cutoff
    if cutoff is not None and min(start for start, _ in spans.values()) <= cutoff:
        said += (
            f"A period begins before the view's window ({definition.window}), which cuts it short.",
        )
    return _compare(scope, periods, _baskets(scope, periods, spans, time_type, read), said)


def _check(question: Question, source: Source, periods: Given | Digest) -> None:
    if source.time is None:
        raise UsageError(f"{periods.call} needs a time column: pass time=… to baskets().")
    if not question.has_threshold or question.noun not in ("itemset", "rule"):
        raise UsageError(f"{periods.call} is for itemsets or rules with min_support or min_count.")


def _on_spans(
    engine: Engine, periods: Given | Digest, spans: Spans, time_type: str
) -> tuple[str, ...]:
    starts, ends = zip(*spans.values(), strict=True)
    if isinstance(periods, Digest):
        days = join(f"{windows.moment(start, time_type)}::DATE::VARCHAR" for start in starts)
        before, after = engine.row(f"SELECT {days}")
        earlier = counted(periods.against, periods.period)
        return (f"The {periods.period} from {after} is set against {earlier} from {before}.",)
    if max(starts) >= min(ends):
        return ()
    return ("The periods overlap, and p_value assumes that they share no baskets.",)


def _baskets(
    scope: Scope,
    periods: Given | Digest,
    spans: Spans,
    time_type: str,
    read: Callable[[str], Table],
) -> list[tuple[Table, str]]:
    """Each period's baskets, and its dates."""
    found, sequel = [], scope.question.sequel
    advice = "baskets.summary() shows the time that they span."
    if sequel and sequel.within:
        advice = (
            f"Next rules count only those {sequel.within} older than the newest of their period: "
            "give a longer period, or a shorter within."
        )
    elif sequel:
        _require_alike(spans)
        advice = "Next rules count only those whose next one is in the same period."
    for name, span in spans.items():
        start, end = (windows.moment(instant, time_type) for instant in span)
        baskets = read(f"ts >= {start} AND ts < {end}")
        found.append((baskets, in_words(scope.engine, span, time_type)))
        if not baskets.size:
            raise UsageError(f"{periods.without_baskets(name)} {advice}")
    return found


def _require_alike(spans: Spans) -> None:
    """A period shows only the returns that fit in it, so a short one has only the quick ones."""
    shorter, longer = sorted(end - start for start, end in spans.values())
    if longer > _NEARLY_AS_LONG * shorter:
        raise UsageError(
            "Next rules follow customers only inside each period, so periods of unlike length "
            "would differ even if nothing had changed. Give next_rules a within that is shorter "
            "than both, or make them equally long."
        )


def _compare(
    scope: Scope, periods: Given | Digest, baskets: list[tuple[Table, str]], said: tuple[str, ...]
) -> tuple[Table, Summary]:
    engine, is_rules = scope.engine, scope.question.is_rules
    before, after = _mine(scope, "before", *baskets[0]), _mine(scope, "after", *baskets[1])
    decoder = scope.decoder(union([before.frequent.items, after.frequent.items]))
    tested = _tested(scope, decoder, before, after)
    sides = (
        {"lhs": "lhs_ordinals", "rhs": "rhs_ordinals"} if is_rules else {"itemset": "lhs_ordinals"}
    )
    by, is_digest = answer.by_order(scope), isinstance(periods, Digest)
    ties = (
        "lhs_ordinals ASC, rhs_ordinals ASC"
        if is_rules
        else "len(lhs_ordinals) ASC, lhs_ordinals ASC"
    )
    lift = _ADJUSTED_LIFT if scope.question.adjust else _LIFT
    select = sql(
        "analysis/comparison:rows",
        rows=tested,
        sides=join(f"{decoder.items(ordinals)} AS {side}" for side, ordinals in sides.items()),
        of_rules=join([_OF_RULES, *map(lift.format, ("before", "after"))] * is_rules, " "),
        more=join([*decoder.label_columns(**sides), *answer.by_column(scope, "compared.segment")]),
        on_sale=Sql(ON_SALE),
        fdr=Sql("$fdr"),
        first=Sql(f"abs(excess) DESC NULLS LAST, {by}") if is_digest else by,
        ties=Sql(ties),
    )
    fdr = float(periods.fdr) if isinstance(periods, Digest) else 1.0
    rows = answer.named(scope, engine.make("comparison", select, {"fdr": fdr}))
    if not rows.size:
        said += (_why_empty(scope, tested, fdr),)
    words = {period.name.capitalize(): _on_period(scope, period) for period in (before, after)}
    if is_digest:
        words["Kept"] = f"only changes so sure that about {100 * fdr:g}% at most are false alarms"
    summary = Summary(
        before.baskets.size + after.baskets.size,
        min(period.frequent.threshold.low for period in (before, after)),
        said,
        segments=fresh.segments_of(
            scope.dictionary, after.frequent.sizes, after.frequent.threshold
        ),
        words=words,
        analysis="digest" if is_digest else "comparison",
    )
    return rows, summary


def _tested(scope: Scope, decoder: Decoder, before: Period, after: Period) -> Table:
    """The rows of either period's answer, with their counts in both and the test of the change."""
    engine, is_rules = scope.engine, scope.question.is_rules
    counts = union([_counts(engine, before, after), _counts(engine, after, before)])
    sets = engine.make("sets", rows_of(counts, columns="DISTINCT ON (key) *"))
    sold = {p.name: Baskets.of(p.baskets).count_items(engine) for p in (before, after)}
    with_sold = sql("analysis/comparison:with_sold", sets=sets, **sold)
    cells = sql(
        "analysis/comparison:cells",
        before=before.rows,
        after=after.rows,
        sets=engine.make("sets", decoder.with_ordinals(with_sold)),
        sizes_before=before.frequent.sizes.rows,
        sizes_after=after.frequent.sizes.rows,
        trials_before=Sql("l.n_before" if is_rules else "baskets_before"),
        trials_after=Sql("l.n_after" if is_rules else "baskets_after"),
    )
    for period in (before, after) if scope.question.adjust else ():
        sizes = "*, len(lhs_ordinals) AS lhs_size, len(rhs_ordinals) AS rhs_size"
        rules = engine.make("rules", rows_of(cells, columns=sizes))
        found = tallied.with_expected(scope, rules, tallied.in_strata(period.scope, sets))
        cells = rows_of(
            found,
            columns=f"* EXCLUDE (lhs_size, rhs_size) RENAME (expected AS expected_{period.name})",
        )
    tested = measures.with_p(engine.make("cells", cells), "two_sided")
    return engine.make("tested", sql("analysis/comparison:corrected", rows=tested))


def _why_empty(scope: Scope, tested: Table, fdr: float) -> str:
    noun = scope.question.noun
    if not tested.size:
        return f"No {noun} meets the query's conditions in either period. Try a lower threshold."
    lowest = scope.engine.value(rows_of(tested, columns="min(q)"))
    return (
        f"Of {counted(tested.size, noun)}, none changed by more than chance would have it: the "
        f"lowest q_value is {lowest:.3g}, and fdr is {fdr:g}."
    )


def _mine(scope: Scope, name: str, baskets: Table, dates: str) -> Period:
    engine = scope.engine
    engine.report(f"mining the period {name}")
    scope = scope.over(Baskets.of(baskets))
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
        name,
        dates,
        scope,
        baskets,
        frequent,
        rows,
        engine.make("sets", rows_of(frequent.known, is_used)),
    )


def _counts(engine: Engine, own: Period, other: Period) -> Statement:
    """The sets of one period's answer, counted in the other period too."""
    counted = count_with_items(
        Baskets.of(other.baskets), own.frequent.items, own.sets, other.frequent.itemsets
    )
    both = f"own.n AS n_{own.name}, coalesce(other.n, 0) AS n_{other.name}"
    joined = Sql(f"{own.sets} AS own LEFT JOIN ({counted}) AS other USING (key)")
    return rows_of(
        rows_of(joined, columns=f"key, segment, own.items, {both}"),
        columns="key, segment, items, n_before, n_after",
    )


def _on_period(scope: Scope, period: Period) -> str:
    threshold = "" if scope.question.by else f", threshold {period.frequent.threshold.low:,}"
    return f"{period.dates} ({counted(period.baskets.size, 'basket')}{threshold})"
