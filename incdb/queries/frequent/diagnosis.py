"""Explaining an empty answer of itemsets or rules, with thresholds that would give rows."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from incdb.engine.sql import Sql, join, name, rows_of, sql
from incdb.errors import BudgetError
from incdb.messages import Mention, Message
from incdb.mining.answer import AllBaskets, AnswerBuilder
from incdb.mining.budget import Budget
from incdb.mining.frequent import Frequent
from incdb.mining.question import float_lower_bound
from incdb.mining.scope import Scope
from incdb.mining.search.one_off import search
from incdb.queries.empty import rounded
from incdb.queries.frequent.spec import FrequentSpec
from incdb.queries.tallies import tallied
from incdb.wording import counted

_BUDGET = Budget(200_000)
"""The budget for the extra searches that an explanation makes."""
_MAX_BASKETS_MINED_AGAIN = 200_000


@dataclass(frozen=True)
class Diagnosis:
    scope: Scope[FrequentSpec]
    frequent: Frequent
    """The sets at the query's own threshold."""
    builder: AnswerBuilder
    measures: Callable[[Scope[Any], Frequent], Mapping[str, Sql]]
    """Returns the SQL for each measure that has an option `min_<measure>`."""

    def too_few_customers(self) -> Iterator[str]:
        """A note, if some rows fail only `min_customers`."""
        scope, spec = self.scope, self.scope.question
        if not spec.min_customers:
            return
        relaxed = scope.with_question(replace(spec.without_top(), min_customers=None), scope.budget)
        with suppress(BudgetError):
            rows = self.builder.kept_rows(relaxed, self.frequent)
            found = tallied.with_sums(scope, self.frequent, rows)
            if most := scope.engine.value(rows_of(found, columns="max(customers)")):
                yield (
                    f"No {spec.noun} that meets the other conditions has "
                    f"{spec.min_customers:,} customers. "
                    + Message(
                        "The most is {:,}, so {min_customers} gives rows.", most, min_customers=most
                    )
                )

    def too_common(self) -> Iterator[str]:
        """A note, if some rows fail only `max_support`."""
        scope, spec = self.scope, self.scope.question
        if not spec.max_support:
            return
        relaxed = scope.with_question(replace(spec.without_top(), max_support=None), scope.budget)
        with suppress(BudgetError):
            rows = self.builder.kept_rows(relaxed, self.frequent)
            supports = rows_of(rows, columns=f"min(n / {self.frequent.baskets()})")
            if lowest := scope.engine.value(supports, scope.constraint.values):
                yield (
                    Message(
                        "Every {} that meets the other conditions is above {max_support}. ",
                        spec.noun,
                    )
                    + Message(
                        "The lowest support is {:.4g}%, so {max_support} gives rows.",
                        100 * lowest,
                        max_support=rounded(lowest, up=True),
                    )
                )

    def threshold_too_high(self, baskets: int, read_all: AllBaskets | None) -> str:
        """Mine again at lower thresholds, if there are few enough baskets for that to be quick."""
        spec, threshold = self.scope.question, self.frequent.threshold.low
        if nearest := self._nearest_row(self.scope, self.frequent):
            return f"No {spec.noun} meets all the conditions. " + nearest
        if spec.since_launch:
            needs = next(spec.describe_thresholds(threshold, None), "the threshold")
            return Message(
                "No {} has {}. Try a lower {min_support} or {min_count}.", self._wanted, needs
            )
        cause = "No " + self._wanted + f" reaches a count of {threshold:,}."
        is_large = baskets > _MAX_BASKETS_MINED_AGAIN
        if self.scope.engine.count(self.frequent.items):
            if threshold == 1:
                return Message(
                    "No basket holds {} {}.", "an" if spec.noun[0] in "aeiou" else "a", self._wanted
                )
            if is_large:
                return cause + " Try a lower threshold."
        if read_all is None:
            return cause + " Try a lower threshold."
        scope, every, sizes = read_all()
        counts = every.count_items(scope.engine)
        highest = scope.engine.value(rows_of(counts, columns="max(n)")) or 0
        if highest < threshold:
            cause = (
                f"Nothing reaches a count of {threshold:,}. The highest support there is "
                f"{100 * highest / baskets:.4g}% ({highest:,} of {counted(baskets, 'basket')})."
            )
            if is_large or not (spec.has_sides or spec.where):
                return cause
        trial, lower = scope.with_question(spec, _BUDGET), min(threshold, highest + 1)
        advice = "Try a lower threshold."
        with suppress(BudgetError):
            while lower > 1:
                lower = max(1, lower // 3)
                found = search(trial, every, counts, sizes, sizes.scaled(Fraction(0), lower))
                most = rows_of(self.builder.kept_rows(trial, found), columns="max(n)")
                if count := scope.engine.value(most, scope.constraint.values):
                    return Message(
                        "{} The most frequent {} has {:,}, so {min_count} gives rows.",
                        cause,
                        self._wanted,
                        count,
                        min_count=count,
                    )
                nearest = nearest or self._nearest_row(trial, found)
            advice = "No lower threshold gives rows either."
        return cause + " " + (nearest or advice)

    @property
    def _wanted(self) -> str:
        spec = self.scope.question
        words = Message("{} that satisfies {where}", spec.noun) if spec.where else spec.noun
        if spec.min_customers:
            words += f" with {counted(spec.min_customers, 'customer')}"
        return words

    def _nearest_row(self, scope: Scope[FrequentSpec], found: Frequent) -> str | None:
        """Name every threshold that the most frequent row of the `found` sets fails."""
        spec = scope.question
        measures = {**self.measures(scope, found), "customers": name("customers")}
        asked = {
            measure: least for measure in measures if (least := getattr(spec, f"min_{measure}"))
        }
        if not asked:
            return None
        removed: dict[str, Any] = {f"min_{measure}": None for measure in asked}
        if "lift" in asked:
            removed["measures"] = ("lift",)
        relaxed = scope.with_question(replace(spec.without_top(), **removed), _BUDGET)
        try:
            rows = self.builder.kept_rows(relaxed, found)
            if spec.min_customers:
                rows = tallied.with_sums(relaxed, found, rows)
        except BudgetError:
            return None
        first = sql(
            "queries/why:most_frequent_row",
            rows=rows,
            threshold=self.frequent.threshold.of(),
            measures=join(measures[measure] for measure in asked),
        )
        for count, threshold, *values in scope.engine.run(first, scope.constraint.values):
            figures = {"count": count} if count < threshold else {}
            for (measure, least), value in zip(asked.items(), values, strict=True):
                if value is not None and value < float_lower_bound(str(least)):
                    figures[measure] = value
            return _failures(spec, figures)
        return None


def _failures(spec: FrequentSpec, figures: Mapping[str, float]) -> str:
    """`figures` has the row's value of each measure that is below its threshold."""
    failed, advice = [], []
    for measure, value in figures.items():
        option = "min_support" if measure == "count" and spec.min_support else f"min_{measure}"
        shown, least = (
            (f"{value:,}", value) if isinstance(value, int) else (f"{value:.4g}", rounded(value))
        )
        failed.append(Message("{} ({} {})", Mention(option), measure, shown))
        advice.append(Mention.of(f"min_{measure}", least))
    options, settings = Message.joined(" and ", failed), Message.joined(" with ", advice)
    return Message("The most frequent {} fails {}, so {} gives rows.", spec.noun, options, settings)
