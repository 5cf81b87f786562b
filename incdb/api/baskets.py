"""Baskets to ask questions of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from incdb import cfq
from incdb.analysis.containing import containing
from incdb.analysis.context import Sourced
from incdb.analysis.overview import Overview, overview
from incdb.api import settings
from incdb.api.query import Query
from incdb.api.result import Result
from incdb.errors import UsageError
from incdb.mining import scope
from incdb.mining.measures import FORMULAS, chosen
from incdb.mining.question import Question, Scoring, one_of, ratio, share, whole
from incdb.mining.trimming import KINDS
from incdb.sources.dataset import Dataset
from incdb.sources.describe import Described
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
    ) -> Query:
        """The itemsets that are in a share (or a number) of the baskets and satisfy `where`.

        `kind` may be "closed" or "maximal". `top` keeps the most frequent, ties included. `by`
        names a column or several; each of their values is mined against its own number of baskets.
        """
        kind = one_of(kind, KINDS, "kind")
        return self._query(min_support, min_count, where, params, top, by, kind=kind)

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
    ) -> Query:
        """The rules `lhs => rhs` that reach the thresholds and satisfy `where`.

        `redundant=False` drops a rule if one with less on the left is as confident. `top` keeps
        the most frequent or, `per` "lhs" or "rhs", those of the highest lift, ties included;
        `rank_by` names another measure. `measures` adds columns: some names, or "all".
        `min_confidence` may be left out where `min_lift` or `rank_by` is given.
        """
        if min_confidence is None and min_lift is None and rank_by is None:
            raise UsageError(
                "Rules need min_confidence (a number from 0 to 1), min_lift or rank_by."
            )
        confidence = share(
            0 if min_confidence is None else min_confidence, "min_confidence", zero=True
        )
        if rank_by is None:
            rank_by = "lift" if per else "count"
        rank_by = one_of(rank_by, ["count", *FORMULAS], "rank_by")
        options = {
            "min_confidence": confidence,
            "min_lift": ratio(min_lift, "min_lift"),
            "redundant": settings.flag(redundant, "redundant"),
            "per": None if per is None else one_of(per, ["lhs", "rhs"], "per"),
            "rank_by": "count" if rank_by == "support" else rank_by,
            "measures": chosen(measures),
        }
        return self._query(min_support, min_count, where, params, top, by, **options)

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
        least = whole(min_count, "min_count") or 1
        return self._query(None, least, where, params, None, by, scoring=scoring)

    def _query(
        self,
        min_support: float | None,
        min_count: int | None,
        where: str | None,
        params: Mapping[str, object] | None,
        top: int | None,
        by: str | Sequence[str] | None,
        **options: Any,
    ) -> Query:
        if params is not None and not isinstance(params, Mapping):
            raise UsageError(f"params must map names to values, not be a {type(params).__name__}.")
        dataset = self._dataset if by is None else self._segmented(by)
        question = Question(
            share(min_support, "min_support"),
            whole(min_count, "min_count"),
            where=where,
            params=cfq.dump_params(params),
            top=whole(top, "top"),
            by=dataset.source.by,
            label=self._dataset.label,
            **options,
        )
        described = self._described
        constraint = scope.parse(question, described.item_type, described.attributes)
        return Query(
            self._session, dataset, replace(question, attributes=tuple(constraint.attributes))
        )

    def _segmented(self, by: object) -> Dataset:
        columns = _names(by, "by")
        source, warehouse = (
            replace(self._dataset.source, by=one_or_more(columns)),
            self._session.warehouse,
        )
        with (
            self._session.reading() as state,
            source.open(warehouse, state.engine, settles=True) as lines,
        ):
            lines.types()
            spelled = tuple(dict.fromkeys(lines.rows.column(column, "by") for column in columns))
        return replace(self._dataset, source=replace(source, by=one_or_more(spelled)))


def _names(given: object, argument: str) -> tuple[str, ...]:
    names = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not all(isinstance(name, str) for name in names):
        raise UsageError(f"{argument} must be the name of a column, or a list; not {given!r}.")
    return names
