"""`Baskets`, with a method for each kind of query."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from incdb.analysis.containing import containing
from incdb.analysis.overview import Overview, overview
from incdb.analysis.recommendation.context import BasketsBase
from incdb.api.query import Query
from incdb.api.result import Result
from incdb.queries import registry
from incdb.queries.binding import bind
from incdb.sources.describe import Described
from incdb.storage.session import Session
from incdb.wording import counted


class Baskets(BasketsBase):
    """A description of where some baskets are, as `Database.baskets` returns it.

    It holds no data. Each query reads the source as it is at that time.

    Example:
        >>> sales.summary().items
        47
    """

    def __init__(self, session: Session, described: Described):
        super().__init__(session, described.dataset)
        self._described = described

    def summary(self) -> Overview:
        """Describe the baskets, to help choose a threshold.

        Returns:
            An `Overview` with the number, sizes and time span of the baskets, and the number of
            itemsets at several supports.

        Example:
            >>> sales.summary().median_size
            2.0
        """
        warehouse = self._session.warehouse
        with self._session.reading() as state, warehouse.collect_notes() as remarks:
            found = overview(state.engine, warehouse, self._dataset)
        return replace(found, notes=(*remarks, *found.notes))

    def containing(self, items: object) -> Result:
        """Find the baskets that contain all of some items.

        Args:
            items: A list of items. For a rule, give those of both sides.

        Returns:
            A `Result` with a row for each such basket: its `tid` columns, its earliest time, its
            `items` and their labels.

        Example:
            >>> sales.containing(["gin", "tonic"]).df()["items"].size
            355
        """
        session = self._session
        with session.reading() as state, session.warehouse.collect_notes() as remarks:
            rows, summary = containing(state.engine, session.warehouse, self._dataset, items)
            heading = f"with those items, of {counted(summary.baskets, 'basket')}"
            return Result(session, rows, summary, "basket", heading=heading, on_sources=remarks)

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
        max_support: float | None = None,
        min_lift: float | None = None,
        measures: Iterable[str] | str | None = None,
        since_launch: bool = False,
    ) -> Query:
        """Find the sets of items that are often in the same basket.

        Give `min_support`, `min_count` or `top`.

        Args:
            min_support: The minimum share of baskets, such as 0.01.
            min_count: The minimum number of baskets, as an alternative to `min_support`. With `by`
                both may be given, and a row must then reach both.
            where: A constraint on the items, such as "sum(S.price) <= 50".
            params: The values of the `$names` in `where`.
            kind: "all", "closed" (no superset has the same count) or "maximal" (no superset is
                frequent).
            top: Keep only this many rows, and any that tie with the last. If they are chosen by
                count, no threshold is needed.
            by: One or more columns, such as a store. Each of their values is mined separately.
            min_customers: The minimum number of different customers. It needs `customer`.
            rank_by: The measure by which `top` chooses: "count", "lift", "value" or "customers".
            max_support: Leave out the rows that are in a greater share of the baskets.
            min_lift: The minimum lift: the support divided by the product of the items' supports.
            measures: "lift" adds that column, as `min_lift` and `rank_by="lift"` do.
            since_launch: Measure each row only in the baskets since its newest item was first sold,
                and add the columns `launch` and `baskets`. It needs `time`. A row must then reach
                both `min_support` and `min_count`, which is 10 by default.

        Returns:
            A `Query` with the columns `itemset`, `count` and `support`, the most frequent first.
            `customers` and `value` are added if the baskets have them.

        Example:
            >>> sales.itemsets(0.01, where="count(S) >= 2").fetchall()[0][:2]
            (['bananas', 'milk'], 1825)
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
        max_support: float | None = None,
        one_per_itemset: bool = False,
        since_launch: bool = False,
        lhs_level: str | None = None,
        rhs_level: str | None = None,
    ) -> Query:
        """Find rules `lhs => rhs`: baskets with the left items tend to have the right ones too.

        Give `min_support`, `min_count` or `top`, and `min_confidence`, `min_lift` or `rank_by`.

        Args:
            min_support: The minimum share of baskets, such as 0.01.
            min_count: The minimum number of baskets, as an alternative to `min_support`. With `by`
                both may be given, and a row must then reach both.
            min_confidence: The minimum share of the baskets with `lhs` that also have `rhs`.
            where: A constraint on `lhs`, `rhs` or their union `S`, such as "count(rhs) = 1".
            params: The values of the `$names` in `where`.
            min_lift: The minimum ratio of the rule's count to the count expected by chance.
            redundant: If False, leave out a rule when one with a subset of its `lhs` is at least as
                confident.
            top: Keep only this many rows, and any that tie with the last. If they are chosen by
                count, no threshold is needed.
            per: "lhs" or "rhs": apply `top` for each left side, or for each right side.
            rank_by: The measure by which `top` chooses. The default is "count", or "lift" with
                `per`.
            measures: The names of more columns, such as ["conviction", "p_value"], or "all".
            by: One or more columns, such as a store. Each of their values is mined separately.
            min_customers: The minimum number of different customers. It needs `customer`.
            adjust: Compute the lift among similar baskets: those of the same "size", the same
                period such as "week", or the same value of a column. It may be a list of these.
            max_support: Leave out the rows that are in a greater share of the baskets.
            one_per_itemset: Of the rules over the same items, keep only the most confident.
            since_launch: Measure each row only in the baskets since its newest item was first sold,
                and add the columns `launch` and `baskets`. It needs `time`. A row must then reach
                both `min_support` and `min_count`, which is 10 by default.
            lhs_level: A column of `item_info` whose values take the place of the items on the left.
            rhs_level: The same on the right, as in product => category. A rule is left out if one
                item belongs to both of its sides, as in pasta => pantry.

        Returns:
            A `Query` with the columns `lhs`, `rhs`, `count`, `support`, `confidence`, `lift`,
            `lhs_count` and `rhs_count`, the highest lift first.

        Example:
            >>> sales.rules(0.01, min_confidence=0.5).fetchall()[0][:3]
            (['chocolate'], ['tea'], 196)
        """
        return self.query("rules", **_arguments(locals()))

    def next_rules(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        min_confidence: float | None = None,
        within: str | timedelta | int | None = None,
        first_time: bool = False,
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
        max_support: float | None = None,
    ) -> Query:
        """Find rules with `lhs` in a basket and `rhs` in the same customer's next basket.

        It needs `customer` and `time`. Only baskets that have a next one are counted.

        Args:
            min_support: The minimum share of the counted baskets, such as 0.01.
            min_count: The minimum number of baskets.
            min_confidence: The minimum share of the baskets with `lhs` that `rhs` follows.
            within: A length of time such as "14 days", or a number if `time` holds whole numbers.
                `rhs` may then be in any of the customer's baskets that follow within that time,
                and only baskets that are at least that much older than the newest are counted.
            first_time: Whether `rhs` has only items that the customer had not bought in the basket
                of `lhs` or before it. This leaves out repeat purchases.
            where: A constraint as in `rules`. "not lhs && rhs" means that the two sides have no
                item in common.
            params: As in `rules`.
            min_lift: As in `rules`.
            redundant: As in `rules`.
            top: As in `rules`.
            per: As in `rules`.
            rank_by: As in `rules`.
            measures: As in `rules`.
            by: As in `rules`.
            min_customers: As in `rules`.
            max_support: As in `rules`.

        Returns:
            A `Query` with the columns of `rules`.

        Example:
            >>> cards = db.baskets(
            ...     "loyalty_sales", tid="receipt", item="product", time="ts", customer="customer"
            ... )
            >>> cards.next_rules(0.01, min_confidence=0.5).fetchall()[0][:3]
            (['chocolate', 'tea'], ['chocolate', 'tea'], 191)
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
            min_support: The minimum share of customers, such as 0.01.
            min_count: The minimum number of customers. With `by`, both thresholds may be given.
            min_confidence: The minimum `confidence`. Sequences of one step have none, and fail it.
            min_steps: The minimum number of steps.
            max_steps: The maximum number of steps. By default there is no limit.
            max_gap: The maximum time between two consecutive steps, such as "7 days". It is a
                number if `time` holds whole numbers.
            within: The maximum time between the first step and the last, in the same form.
            contiguous: Whether the steps must be in consecutive baskets.
            where: A constraint, in which `rhs` is the last step, `lhs` the items of the earlier
                steps, and `S` both.
            params: The values of the `$names` in `where`.
            by: One or more columns, such as a store. Each of their values is mined separately.

        Returns:
            A `Query` with the columns `sequence` (a list of sorted lists), `count` (customers),
            `support`, and `confidence`, which is the count divided by the count of the same
            sequence without its last step.

        Example:
            >>> cards = db.baskets(
            ...     "loyalty_sales", tid="receipt", item="product", time="ts", customer="customer"
            ... )
            >>> cards.sequences(0.1, within="7 days", max_steps=2).fetchall()[0][:2]
            ([['bananas'], ['milk']], 172)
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
        """Find pairs of similar items that are in the same basket less often than by chance.

        Args:
            within: The column of `item_info` in which both items have the same value, such as
                "category".
            min_expected: The minimum number of baskets in which chance would put the pair.
            max_lift: The highest ratio of the pair's count to that expected count.
            adjust: Compute the expected count among similar baskets, as in `rules`.
            where: A constraint on the items, such as "sum(S.price) <= 50".
            params: The values of the `$names` in `where`.
            by: One or more columns, such as a store. Each of their values is mined separately.

        Returns:
            A `Query` with the columns `itemset`, `count`, `expected`, `lift` and `p_value`, the
            lowest p-value first.

        Example:
            >>> sales.substitutes("type").fetchall()[0][:2]
            (['eggs', 'milk'], 18)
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
        """Find each item's best partners among the items that it was bought with.

        For an item in `a` baskets and a partner in `b` baskets, of which they share `c`, the score
        is `(c - discount) / ((a + shrink) * b ** damping)`.

        Args:
            n: The maximum number of partners for each item.
            min_count: The minimum number of baskets that a pair shares.
            where: A constraint in which `lhs` is the item and `rhs` is the partner.
            params: The values of the `$names` in `where`.
            by: One or more columns, such as a store. Each of their values is mined separately.
            discount: Lowers the score of pairs that were rarely seen. It is at most `min_count`.
            shrink: Lowers the scores of items that were rarely sold.
            damping: Lowers the score of partners that are popular anyway. It is from 0 to 2.

        Returns:
            A `Query` with the columns `item`, `related`, `rank`, `score`, `count`, `confidence` and
            `lift`.

        Example:
            >>> sales.related(2, where="lhs = ['gin']").df().related.tolist()
            ['limes', 'tonic']
        """
        return self.query("related", **_arguments(locals()))

    def query(self, query: str, /, **arguments: object) -> Query:
        """Make a query from the name of its kind, as the key `query` of `views.toml` does.

        Args:
            query: The name of one of the methods that make a query, such as "rules".
            arguments: That method's arguments, by name.

        Returns:
            The query that the method would return.

        Example:
            >>> len(sales.query("rules", min_support=0.01, min_confidence=0.5).result())
            133
        """
        session, spec = self._session, registry.find(query).from_arguments(arguments)
        with session.reading() as state:
            spec, dataset = bind(spec, self._described, session.warehouse, state.engine)
        return Query(session, dataset, spec)


def _arguments(variables: dict[str, Any]) -> dict[str, Any]:
    """A method's arguments, given its `locals()`."""
    return {name: value for name, value in variables.items() if name != "self"}
