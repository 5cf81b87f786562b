"""One query in two parts of the baskets, with a test of the difference in each row.

`compare` and `digest` (in `periods.py`) and `contrast` (in `contrast.py`) differ only in how they
choose the two parts. Here and in the SQL, the parts are called before and after.
"""

from dataclasses import dataclass

from incdb.analysis.parts import Part, count_in_each
from incdb.engine.engine import Table
from incdb.engine.sql import Sql, SqlFile, Statement, join, rows_of
from incdb.messages import Message
from incdb.mining import answer
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.frequent import Frequent
from incdb.mining.measures import formulas
from incdb.mining.scope import Scope
from incdb.queries.frequent.miner import frequent_miner_of
from incdb.queries.spec import Spec
from incdb.queries.summary import Summary, segments_of
from incdb.queries.survey import sizes_of
from incdb.queries.tallies.expected import in_strata, with_expected
from incdb.wording import counted

_sql = SqlFile("analysis/comparison")


@dataclass(frozen=True)
class Side:
    """One of the two parts, before it is mined."""

    name: str
    """The suffix of its columns, and its value in `found_in`."""
    description: str
    """Its dates, or its condition."""
    baskets: Table


@dataclass(frozen=True)
class _MinedSide:
    side: Side
    scope: Scope
    frequent: Frequent
    rows: Table
    """The query's answer in this part, as keys."""

    @staticmethod
    def of(scope: Scope[Spec], side: Side) -> "_MinedSide":
        scope.engine.report(f"mining the baskets of {side.name}")
        baskets, sizes = EncodedBaskets.of(side.baskets), sizes_of(scope, side.baskets)
        scope, miner = scope.over(baskets), frequent_miner_of(scope.question)
        with scope.naming_smallest_segment(sizes):
            frequent = miner.find(scope, baskets, sizes)
            keys = _sql("keys", rows=miner.kept_rows(scope, frequent))
        rows = scope.engine.make("rows", keys, scope.constraint.values)
        return _MinedSide(side, scope, frequent, rows)

    def in_words(self) -> str:
        size = counted(self.side.baskets.size, "basket")
        threshold = "" if self.scope.question.by else f", threshold {self.frequent.threshold.low:,}"
        return f"{self.side.description} ({size}{threshold})"


def compare_sides(
    scope: Scope[Spec],
    sides: tuple[Side, Side],
    analysis: str,
    notes: tuple[str, ...],
    *,
    item_changes: Sql | None = None,
    fdr: float | None = None,
) -> tuple[Table, Summary]:
    """Mine both sides, and measure each row of either answer in both.

    `item_changes` (from `launches.py`) adds the column `on_sale`. With `fdr`, only the rows with
    that q-value or less are kept, and the largest change comes first.
    """
    before, after = (_MinedSide.of(scope, side) for side in sides)
    changes = item_changes or _sql("no_item_changes")
    tested, sets = _test_rows(scope, before, after, changes)
    shown = _result_rows(scope, sides, tested, sets, has_on_sale=bool(item_changes), fdr=fdr)
    rows = answer.named(scope, scope.engine.make("comparison", shown))
    if not rows.size:
        notes += (why_no_change(scope, tested, fdr),)
    words = {mined.side.name.capitalize(): mined.in_words() for mined in (before, after)}
    return rows, Summary(
        sum(side.baskets.size for side in sides),
        min(before.frequent.threshold.low, after.frequent.threshold.low),
        notes,
        segments=segments_of(scope.dictionary, after.frequent.sizes, after.frequent.threshold),
        words=words | fdr_in_words(fdr),
        analysis=analysis,
        range_changes=_range_changes(scope, sets, item_changes) if item_changes else {},
    )


def _range_changes(scope: Scope, sets: Table, item_changes: Sql) -> dict[str, list[str]]:
    """The launched and the withdrawn items of `sets`. Those in the most sets come first."""
    changed = _sql("changed_items", sets=sets, item_changes=item_changes)
    decoder = scope.decoder(changed)
    lists = _sql("range_changes", changed=decoder.with_ordinals(changed), items=decoder.items())
    return dict(scope.engine.run(lists))


def with_q_values(scope: Scope, cells: Statement) -> Table:
    """Add `p`, `log_p` and `q` to 2×2 tables (a, b, c, d): Fisher's test, and its correction."""
    tested = formulas.with_p(scope.engine.make("cells", cells), "two_sided")
    return scope.engine.make("tested", _sql("q_values", rows=tested))


def fdr_in_words(fdr: float | None) -> dict[str, str]:
    if fdr is None:
        return {}
    return {"Kept": f"only changes so sure that about {100 * fdr:g}% at most are false alarms"}


def why_no_change(scope: Scope[Spec], tested: Table, fdr: float | None) -> str:
    """The note on a result that has none of the `tested` rows."""
    noun = scope.question.noun
    if not tested.size:
        return f"No {noun} meets the query's conditions on either side. Try a lower threshold."
    lowest = scope.engine.value(rows_of(tested, columns="min(q)"))
    return Message(
        "Of {}, none changed by more than chance explains: the lowest {q_value} is "
        "{:.3g}, and {fdr} is {:g}.",
        counted(tested.size, noun),
        lowest,
        fdr,
    )


def _test_rows(
    scope: Scope[Spec], before: _MinedSide, after: _MinedSide, item_changes: Sql
) -> tuple[Table, Table]:
    """The rows of either answer with their counts and tests, and the sets behind their keys."""
    engine = scope.engine
    parts = [Part.mined(mined.side.baskets, mined.frequent) for mined in (before, after)]
    rows = engine.make("rows", _sql("either", before=before.rows, after=after.rows))
    sets = engine.make("sets", _sql("sets", rows=rows, before=parts[0].known, after=parts[1].known))
    cells = _sql(
        "cells",
        rows=rows,
        sets=sets,
        counts=count_in_each(scope, parts, sets),
        item_changes=item_changes,
        sizes_before=parts[0].sizes.rows,
        sizes_after=parts[1].sizes.rows,
        expected_before=_expected(before, rows, sets),
        expected_after=_expected(after, rows, sets),
    )
    return with_q_values(scope, cells), sets


def _expected(mined: _MinedSide, rows: Table, sets: Table) -> Sql:
    """With `adjust`, each rule's expected count in this part."""
    if not mined.scope.question.adjust:
        return _sql("none_expected")
    rules = _sql("side_sizes", rows=rows, sets=sets)
    return with_expected(mined.scope, rules, in_strata(mined.scope, sets))


def _result_rows(
    scope: Scope[Spec],
    sides: tuple[Side, Side],
    tested: Table,
    sets: Table,
    *,
    has_on_sale: bool,
    fdr: float | None,
) -> Statement:
    question = scope.question
    decoder = scope.decoder(rows_of(sets, columns="unnest(items) AS id"))
    ordinals = {column: f"{column}_ordinals" for column in question.item_columns}
    columns = [
        *(
            f"{scope.typed(decoder.items(listed), column)} AS {column}"
            for column, listed in ordinals.items()
        ),
        "found_in",
        *(f"{measure}_{side.name}" for measure in question.compared_measures for side in sides),
        "p AS p_value, q AS q_value, excess",
        *(["on_sale"] if has_on_sale else []),
        *decoder.label_columns(**ordinals),
        *answer.by_column(scope, "compared.segment"),
    ]
    return _sql(
        "rows",
        rows=tested,
        sets=scope.engine.make("sets", decoder.with_ordinals(sets)),
        columns=join(columns),
        before=Sql(sides[0].name),
        after=Sql(sides[1].name),
        is_adjusted=bool(question.adjust),
        fdr=fdr or 1.0,
        is_by_excess=fdr is not None,
        segment_order=answer.by_order(scope),
    )
