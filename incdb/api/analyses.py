"""The methods by which queries and views alike are analysed."""

from abc import abstractmethod
from datetime import date

from incdb.analysis.periods import Comparison, Digest, Times
from incdb.analysis.recommendation.model import NO_SEGMENT
from incdb.analysis.subject import Analysis
from incdb.analysis.trends import Trends
from incdb.analysis.why import Why
from incdb.api.result import Result, Tabular
from incdb.queries.verdict import Verdict
from incdb.sources.lines.window import instant


class Analyses(Tabular):
    """A query reads its source as it is now. A view reads the baskets of its last refresh."""

    @abstractmethod
    def _analyse(self, analysis: Analysis) -> Result: ...

    @abstractmethod
    def _why(self, why: Why) -> Verdict: ...

    def why(self, *row: object, segment: object = NO_SEGMENT, **named: object) -> Verdict:
        """Explain why one row is in the answer, or why it is missing.

        A view answers as of its last refresh.

        Args:
            row: `lhs, rhs` for rules, `item, related` for related items, one `itemset` for
                itemsets and substitutes, or one `sequence`. Each is an item or a list of items,
                and a sequence is a list of lists.
            segment: With `by`, the value of the segment, or a tuple of values for several columns.
            named: The same arguments as `row`, given by name.

        Returns:
            A `Verdict`, with the row's figures and the arguments of the query that it fails.

        Example:
            >>> rules.why(["strawberries"], ["milk"]).failed
            ['min_support', 'min_confidence']
        """
        return self._why(Why(row, named, segment))

    def compare(self, before: Times, after: Times) -> Result:
        """Measure the itemsets or rules in two periods, and test each change.

        Each period is mined separately, and every row of either answer is measured in both.

        Args:
            before: The start and the end of the earlier period. The end is not included.
            after: The start and the end of the later period.

        Returns:
            A `Result` with each row's items and `found_in`; its count, support, and for rules its
            confidence and lift, with the suffixes `_before` and `_after`; and `p_value`,
            `q_value`, `excess` and `on_sale`. The most significant change comes first, but rows
            with a launched or withdrawn item come last.

        Example:
            >>> change = rules.compare(("2025-03-01", "2025-04-01"), ("2025-04-01", "2025-05-01"))
            >>> change.fetchall()[0][:5]
            (['chocolate'], ['tea'], 'before', 83, 58)
        """
        return self._analyse(Comparison(before, after))

    def digest(self, period: str = "week", against: int = 4, fdr: float = 0.05) -> Result:
        """Find what changed in the last whole period by more than chance would explain.

        Args:
            period: "day", "week", "month", "quarter" or "year".
            against: The number of earlier periods with which the last one is compared.
            fdr: The false discovery rate: the share of the returned rows that may be expected to
                be false alarms.

        Returns:
            A `Result` with the columns of `compare`, the largest change first.

        Example:
            >>> rules.digest("week", against=4).fetchall()  # a quiet week
            []
        """
        return self._analyse(Digest(period, against, fdr, instant(self._session.now())))

    def trends(
        self,
        since: str | date | None = None,
        period: str | None = None,
        min_count: int = 2,
        fdr: float | None = None,
    ) -> Result:
        """Classify each itemset as steady, emerging or faded, by when it was frequent.

        Args:
            since: The end of period 0, which holds all the earlier baskets. A query needs it. By
                default, a view compares the baskets that were added last with all the others.
            period: "day", "week", "month", "quarter" or "year", by which the later baskets are cut
                into periods. By default they form one period.
            min_count: The count that an itemset needs to be frequent in a period, in addition to
                the query's `min_support`.
            fdr: Keep only the rows whose `q_value` is at most this.

        Returns:
            A `Result` with `itemset`, `trend`, `start`, `count`, `support`, `since`, `until`, each
            period's `supports`, `frequent_since`, and the `q_value` of the last period against all
            earlier ones. The most significant change comes first.

        Example:
            >>> sales.itemsets(0.1).trends(since="2025-04-01", period="month").fetchall()[0][:3]
            (['bacon'], 'steady', 0)
        """
        return self._analyse(Trends(since, period, min_count, fdr))
