"""Baskets to ask questions of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from fractions import Fraction
from typing import Any

from incdb import cfq
from incdb.analysis.containing import containing
from incdb.analysis.context import Sourced
from incdb.analysis.overview import Overview, overview
from incdb.api import settings
from incdb.api.query import Query
from incdb.api.result import Result
from incdb.arguments import one_of, positive_int, ratio, share
from incdb.errors import MissingError, UsageError
from incdb.mining import scope
from incdb.mining.measures.formulas import FORMULAS, chosen
from incdb.mining.question import Question, Scoring, Sequel, Substitution
from incdb.queries.rules.trimming import KINDS
from incdb.queries.tallies.tallied import SUMS
from incdb.sources.describe import Described, refuse_ambiguous_strata
from incdb.sources.lines.source import Source
from incdb.sources.lines.window import PERIODS
from incdb.sources.types import one_or_more
from incdb.storage.session import Session
from incdb.wording import counted


class Baskets(Sourced):
    """Made by `Database.baskets`, which checks the names and types but reads no baskets."""

    def __init__(self, session: Session, described: Described):
        super().__init__(session, described.dataset)
        self._described = described

    def summary(self) -> Overview:
        """The baskets' number, sizes and time span, and the itemsets that some supports give."""
        warehouse = self._session.warehouse
        with self._session.reading() as state, warehouse.noting() as said:
            found = overview(state.engine, warehouse, self._dataset)
        return replace(found, notes=(*said, *found.notes))

    def containing(self, items: object) -> Result:
        """The baskets that have all these items: for a rule, give those of both sides."""
        session = self._session
        with session.reading() as state, session.warehouse.noting() as said:
            rows, summary = containing(state.engine, session.warehouse, self._dataset, items)
            heading = f"with those items, of {counted(summary.baskets, 'basket')}"
            return Result(session, rows, summary, "basket", heading=heading, on_sources=said)

    def itemsets(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        where: str | None = None,
        params: Mapping[str, object] | None = None,
        kind: str = "all",
        top: int | None = None,
        by: str | Sequence[str] | None = None,
        min_customers: int | None = None,
        rank_by: str | None = None,
    ) -> Query:
        """The itemsets that are in a share (or a number) of the baskets and satisfy `where`.

        `kind` may be "closed" or "maximal". `top` keeps the most frequent, ties included. `by`
        names a column or several; each of their values is mined against its own number of baskets.
        With `rank_by`, "value" or "customers", `top` keeps the best by that.
        """
        options: dict[str, Any] = {
            "kind": one_of(kind, KINDS, "kind"),
            "rank_by": _ranking("count" if rank_by is None else rank_by, ["support"]),
            "min_customers": positive_int(min_customers, "min_customers"),
        }
        return self._query(min_support, min_count, where, params, top, by, **options)

    def rules(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        min_confidence: float | None = None,
        where: str | None = None,
        params: Mapping[str, object] | None = None,
        min_lift: float | None = None,
        redundant: bool = True,
        top: int | None = None,
        per: str | None = None,
        rank_by: str | None = None,
        measures: Iterable[str] | str | None = None,
        by: str | Sequence[str] | None = None,
        min_customers: int | None = None,
        adjust: str | Sequence[str] | None = None,
    ) -> Query:
        """The rules `lhs => rhs` that reach the thresholds and satisfy `where`.

        `redundant=False` drops a rule if one with less on the left is as confident. `top` keeps
        the most frequent or, `per` "lhs" or "rhs", those of the highest lift, ties included;
        `rank_by` names another measure. `measures` adds columns: some names, or "all".
        `min_confidence` may be left out where `min_lift` or `rank_by` is given. `adjust` takes the
        lift among baskets of one "size", one period such as "week", or one value of a column.
        """
        options = _of_rules(
            min_confidence, min_lift, redundant, per, rank_by, measures, min_customers
        )
        return self._query(min_support, min_count, where, params, top, by, adjust, **options)

    def next_rules(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        min_confidence: float | None = None,
        within: str | timedelta | int | None = None,
        where: str | None = None,
        params: Mapping[str, object] | None = None,
        min_lift: float | None = None,
        redundant: bool = True,
        top: int | None = None,
        per: str | None = None,
        rank_by: str | None = None,
        measures: Iterable[str] | str | None = None,
        by: str | Sequence[str] | None = None,
        min_customers: int | None = None,
    ) -> Query:
        """Like `rules`, with `lhs` in a basket and `rhs` in that customer's next one.

        With a time `within`, such as "14 days", `rhs` is in any of their baskets that soon after.
        """
        source = self._dataset.source
        if lacking := [f"{each}=…" for each in ("customer", "time") if not getattr(source, each)]:
            raise UsageError(
                "next_rules needs to know whose each basket is, and when it was: pass "
                f"{' and '.join(lacking)} to baskets()."
            )
        with self._session.reading() as state:
            sequel = Sequel(
                None if within is None else source.time_span(state.engine, within, "within")
            )
        options = _of_rules(
            min_confidence, min_lift, redundant, per, rank_by, measures, min_customers
        )
        return self._query(min_support, min_count, where, params, top, by, sequel=sequel, **options)

    def substitutes(
        self,
        within: str,
        *,
        min_expected: float = 5,
        max_lift: float = 0.5,
        adjust: str | Sequence[str] | None = None,
        where: str | None = None,
        params: Mapping[str, object] | None = None,
        by: str | Sequence[str] | None = None,
    ) -> Query:
        """The pairs of items that share the attribute `within`, and meet less than by chance.

        Chance must put them in `min_expected` baskets, and they may be in `max_lift` times as many
        at most. `adjust` is as for `rules`.
        """
        info = self._dataset.item_info
        if not isinstance(within, str):
            raise UsageError(f"within must name a column of item_info, not be {within!r}.")
        if info is None:
            raise UsageError(f"substitutes needs item_info, with a column {within!r}.")
        least, most = ratio(min_expected, "min_expected"), ratio(max_lift, "max_lift")
        if not (least and Fraction(least) and most):
            raise UsageError("min_expected must be a number above 0, and max_lift one from 0 up.")
        with self._session.reading() as state:
            column = info.column(self._session.warehouse, state.engine, within, "within")
        substitution = Substitution(column, least, most)
        return self._query(None, 1, where, params, None, by, adjust, substitution=substitution)

    def related(
        self,
        n: int = 20,
        *,
        min_count: int = 1,
        where: str | None = None,
        params: Mapping[str, object] | None = None,
        by: str | Sequence[str] | None = None,
        discount: float = 0.8,
        shrink: float = 20,
        damping: float = 0.25,
    ) -> Query:
        """Each item's `n` best partners among those that it was bought with.

        For an item in `a` baskets and a partner in `b`, of which they share `c`, the score is
        `(c - discount) / ((a + shrink) * b ** damping)`. In `where`, `lhs` is the item and `rhs`
        the partner.
        """
        scoring = Scoring().given(n=n, discount=discount, shrink=shrink, damping=damping)
        least = positive_int(min_count, "min_count") or 1
        return self._query(None, least, where, params, None, by, scoring=scoring)

    def _query(
        self,
        min_support: float | None,
        min_count: int | None,
        where: str | None,
        params: Mapping[str, object] | None,
        top: int | None,
        by: str | Sequence[str] | None,
        adjust: str | Sequence[str] | None = None,
        **options: Any,
    ) -> Query:
        if params is not None and not isinstance(params, Mapping):
            raise UsageError(f"params must map names to values, not be a {type(params).__name__}.")
        source, strata = self._with_columns(_names(by, "by"), _names(adjust, "adjust"))
        if (min_support, min_count, top) == (None, None, None):
            min_count = options.get("min_customers")  # each customer has a basket
        question = Question(
            share(min_support, "min_support"),
            positive_int(min_count, "min_count"),
            where=where,
            params=cfq.dump_params(params),
            top=positive_int(top, "top"),
            by=source.by,
            label=self._dataset.label,
            adjust=strata,
            **options,
        )
        _require_columns(question, source)
        if question.sequel:
            source = replace(source, keeps_start=True)
        elif question.noun == "pair":
            source = source.only_items()
        described = self._described
        used = scope.parse(question, described.item_type, described.attributes).attributes
        used += (question.substitution.within,) if question.substitution else ()
        dataset = replace(self._dataset, source=source)
        return Query(self._session, dataset, replace(question, attributes=used))

    def _with_columns(
        self, by: tuple[str, ...], adjust: tuple[str, ...]
    ) -> tuple[Source, tuple[str, ...]]:
        """The source with the columns that these name, and the strata as they are spelled."""
        source, warehouse = self._dataset.source, self._session.warehouse
        periods = [each for each in adjust if each in PERIODS and source.has_dates]
        refuse_ambiguous_strata(source, self._described.columns, adjust)
        columns = tuple(each for each in adjust if each not in ("size", *periods))
        source = replace(source, by=one_or_more(by), strata=columns, keeps_start=bool(periods))
        if not (by or columns):
            return source, adjust
        try:
            with (
                self._session.reading() as state,
                source.open(warehouse, state.engine, settles=True) as lines,
            ):
                lines.types()
                spelled = {column: lines.rows.column(column, "") for column in (*by, *columns)}
        except MissingError as error:
            if lacking := [period for period in PERIODS if period in columns]:
                source.require_dates(f"adjust={lacking[0]!r}")
            if "(given as adjust)" in str(error):
                others = ", ".join(map(repr, ["size", *PERIODS]))
                raise MissingError(f"{error} adjust also takes {others}.") from error
            raise

        def respelled(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(spelled.get(each, each) for each in names))

        return replace(source, by=one_or_more(respelled(by)), strata=respelled(columns)), respelled(
            adjust
        )


def _of_rules(
    min_confidence: float | None,
    min_lift: float | None,
    redundant: bool,
    per: str | None,
    rank_by: str | None,
    measures: Iterable[str] | str | None,
    min_customers: int | None,
) -> dict[str, Any]:
    """The fields of a `Question` that only rules set."""
    if min_confidence is None and min_lift is None and rank_by is None:
        raise UsageError("Rules need min_confidence (a number from 0 to 1), min_lift or rank_by.")
    confidence = 0 if min_confidence is None else min_confidence
    if rank_by is None:
        rank_by = "lift" if per else "count"
    return {
        "min_confidence": share(confidence, "min_confidence", zero=True),
        "rank_by": _ranking(rank_by, FORMULAS),
        "min_lift": ratio(min_lift, "min_lift"),
        "redundant": settings.flag(redundant, "redundant"),
        "per": None if per is None else one_of(per, ["lhs", "rhs"], "per"),
        "measures": chosen(measures),
        "min_customers": positive_int(min_customers, "min_customers"),
    }


def _ranking(rank_by: object, measures: Iterable[str]) -> str:
    measure = one_of(rank_by, ["count", *measures, *SUMS], "rank_by")
    return "count" if measure == "support" else measure


def _require_columns(question: Question, source: Source) -> None:
    needs = {
        "min_customers": question.min_customers and "customer",
        f"rank_by={question.rank_by!r}": {"customers": "customer", "value": "value"}.get(
            question.rank_by
        ),
    }
    for argument, column in needs.items():
        if column and not getattr(source, column):
            raise UsageError(f"{argument} needs a {column} column: pass {column}=… to baskets().")


def _names(given: object, argument: str) -> tuple[str, ...]:
    names = tuple(given) if isinstance(given, list | tuple) else () if given is None else (given,)
    if not all(isinstance(name, str) for name in names):
        raise UsageError(f"{argument} must be the name of a column, or a list; not {given!r}.")
    return tuple(dict.fromkeys(names))
