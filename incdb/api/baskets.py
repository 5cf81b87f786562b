"""Baskets to ask questions of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from incdb.analysis.containing import containing
from incdb.analysis.context import BasketsBase
from incdb.analysis.overview import Overview, overview
from incdb.api.query import Query
from incdb.api.result import Result
from incdb.queries import registry
from incdb.queries.binding import bind
from incdb.sources.describe import Described
from incdb.storage.session import Session
from incdb.wording import counted


class Baskets(BasketsBase):
    """Made by `Database.baskets`, which checks the names and types but reads no baskets."""

    def __init__(self, session: Session, described: Described):
        super().__init__(session, described.dataset)
        self._described = described

    def summary(self) -> Overview:
        """The baskets' number, sizes and time span, and the itemsets that some supports give."""
        warehouse = self._session.warehouse
        with self._session.reading() as state, warehouse.collect_notes() as said:
            found = overview(state.engine, warehouse, self._dataset)
        return replace(found, notes=(*said, *found.notes))

    def containing(self, items: object) -> Result:
        """The baskets that have all these items: for a rule, give those of both sides."""
        session = self._session
        with session.reading() as state, session.warehouse.collect_notes() as said:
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
        return self.query("itemsets", **_arguments(locals()))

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
        return self.query("rules", **_arguments(locals()))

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
        return self.query("next_rules", **_arguments(locals()))

    def sequences(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        min_confidence: float | None = None,
        min_steps: int = 2,
        max_steps: int | None = None,
        max_gap: str | timedelta | int | None = None,
        within: str | timedelta | int | None = None,
        contiguous: bool = False,
        where: str | None = None,
        params: Mapping[str, object] | None = None,
        by: str | Sequence[str] | None = None,
    ) -> Query:
        """Find what customers do first, next and after that. It needs `customer` and `time`.

        A sequence is a list of steps, and a step is a set of items. A customer supports it if
        each step is in one of their baskets, and each such basket is later than the one before.

        Args:
            min_support: The least share of customers, such as 0.01.
            min_count: The least number of customers. With `by`, both thresholds may be given.
            min_confidence: The least `confidence`. Sequences of one step have none, and fail it.
            min_steps: The least number of steps.
            max_steps: The greatest number of steps. By default there is no limit.
            max_gap: The most time between two consecutive steps, such as "7 days". It is a
                number if `time` holds whole numbers.
            within: The most time between the first step and the last, in the same form.
            contiguous: Whether the steps must be in consecutive baskets.
            where: A constraint, in which `rhs` is the last step, `lhs` the items of the earlier
                steps, and `S` both.
            params: The values of the `$names` in `where`.
            by: One or more columns, each value of which is mined separately.

        Returns:
            A query with the columns `sequence` (a list of sorted lists), `count` (customers),
            `support`, and `confidence`, which is the count over that of the sequence without
            its last step.

        Example:
            >>> sales.sequences(0.05, within="14 days", max_steps=3).df()
        """
        return self.query("sequences", **_arguments(locals()))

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
        return self.query("substitutes", **_arguments(locals()))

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
        return self.query("related", **_arguments(locals()))

    def query(self, query: str, /, **arguments: object) -> Query:
        """Make a query from the name of its kind, as the key `query` of `views.toml` does.

        `query` is the name of one of the methods above, and `arguments` are that method's.

        Example:
            baskets.query("rules", min_support=0.01, min_confidence=0.5)
        """
        session, spec = self._session, registry.find(query).from_arguments(arguments)
        with session.reading() as state:
            spec, dataset = bind(spec, self._described, session.warehouse, state.engine)
        return Query(session, dataset, spec)


def _arguments(variables: dict[str, Any]) -> dict[str, Any]:
    """A method's arguments, given its `locals()`."""
    return {name: value for name, value in variables.items() if name != "self"}
