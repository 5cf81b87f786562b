"""The methods by which queries and views alike are analysed."""

from abc import abstractmethod
from datetime import date

from incdb.analysis.model import NO_SEGMENT
from incdb.analysis.periods import Comparison, Digest, Times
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

        Args:
            row: `lhs, rhs` for rules, `item, related` for related items, one `itemset` for
                itemsets and substitutes, or one `sequence`. Each is an item or a list of items,
                and a sequence is a list of lists.
            segment: With `by`, the value of the segment, or a tuple for several columns.
            named: The same arguments as `row`, by name.

        Returns:
            A `Verdict`, which prints well. It has the row's figures as attributes, `in_answer`,
            and `failed`: the names of all the arguments that the row fails.

        Example:
            >>> sales.rules(0.01, min_confidence=0.5).why(["bread"], ["jam"]).failed
            ['min_confidence']
        """
        return self._why(Why(row, named, segment))

    def compare(self, before: Times, after: Times) -> Result:
        """Measure the itemsets or rules in two periods, and test each change.

        `before` and `after` are each a start and an end; the end is not included. Each period is
        mined on its own, and every row of either answer is measured in both.

        The result has the row's items, `found_in`, its count, support and (for rules) confidence
        and lift with the suffixes `_before` and `_after`, `p_value`, `q_value`, `excess` and
        `on_sale`. The surest change comes first. Rows with a launched or withdrawn item come last.

        Example:
            rules.compare(("2025-03-01", "2025-04-01"), ("2025-04-01", "2025-05-01"))
        """
        return self._analyse(Comparison(before, after))

    def digest(self, period: str = "week", against: int = 4, fdr: float = 0.05) -> Result:
        """Find what changed by more than chance in the last whole period.

        `period` is "day", "week", "month", "quarter" or "year". The last whole one is compared
        with the `against` periods before it. `fdr` is the share of the returned rows that may be
        expected to be false alarms. The columns are those of `compare`, and the largest change
        comes first.

        Example:
            rules.digest("month", against=3)
        """
        return self._analyse(Digest(period, against, fdr, instant(self._session.now())))

    def trends(
        self,
        since: str | date | None = None,
        period: str | None = None,
        min_count: int = 2,
        fdr: float | None = None,
    ) -> Result:
        """Classify each itemset as steady, emerging or faded.

        Period 0 is everything before `since`. Without `since`, a view sets the baskets that it
        added last against the others. `period` ("day" to "year") cuts the later baskets into
        periods 1 to n. To be frequent in a period, a set must reach the query's `min_support` and
        `min_count` baskets. `fdr` keeps only the rows with that `q_value` or less.

        The result has `itemset`, `trend`, `start`, `count`, `support`, `since`, `until`, each
        period's `supports`, `frequent_since`, and the `q_value` of the last period against all
        earlier ones. The surest change comes first.

        Example:
            itemsets.trends(since="2025-01-01", period="month", fdr=0.05)
        """
        return self._analyse(Trends(since, period, min_count, fdr))
