"""Substitutes: pairs of like items that meet less often than chance would have it.

No search finds a pair that never occurs. So the pairs are listed from the items' counts, and only
those that chance would bring together often enough are counted.
"""

from fractions import Fraction

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql
from incdb.errors import SourceError
from incdb.mining import answer
from incdb.mining.measures import formulas
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries import empty
from incdb.queries.empty import rounded
from incdb.queries.substitutes.spec import Substitutes
from incdb.queries.tallies import tallied
from incdb.sources.lines.item_info import KEY, attributes
from incdb.storage.per_segment import PerSegment
from incdb.wording import alternatives


def singles(scope: Scope) -> Statement:
    """Each item as a set, with its `id` and `item`."""
    return rows_of(scope.dictionary.items, columns="id::UHUGEINT AS key, *, [id::INTEGER] AS items")


class SimilarPairs:
    def __init__(self, scope: Scope[Substitutes], sizes: PerSegment):
        self.scope, self.engine, self._sizes = scope, scope.engine, sizes
        self._spec = scope.question
        self._strata = tallied.in_strata(scope, singles(scope))
        self._items = self._grouped()
        least = float(Fraction(self._spec.min_expected))
        self.near = self._expected(least * float(1 - scope.tallies.slack))
        """The pairs that are expected often enough, or nearly."""
        likely = rows_of(self.near, formulas.at_least("expected", least))
        counts = rows_of(scope.tallies.sums("pairs", likely, self.near), columns="key, n AS met")
        both = Sql(f"({likely}) LEFT JOIN ({counts}) USING (key)")
        self._counted = self.engine.make(
            "pairs", rows_of(both, columns="*, coalesce(met, 0)::BIGINT AS n")
        )

    def occurring(self) -> Statement:
        """The `id` of each item that is in some basket."""
        return rows_of(self._strata, columns="key::INTEGER AS id")

    def rows(self) -> Table:
        scope, most = self.scope, float(Fraction(self._spec.max_lift))
        rare = rows_of(self._counted, formulas.at_least(f"{most!r}::DOUBLE * expected", "n"))
        if scope.question.adjust:
            tested = formulas.with_poisson(rare, is_upper=False)
        else:  # few baskets with both items are many with only the first
            turned = rows_of(
                sql("mining/fisher:cells", rules=rare, baskets=self._sizes.of(), tested=0),
                columns="* REPLACE (b AS a, a AS b, d AS c, c AS d)",
            )
            tested = formulas.with_p(self.engine.make("cells", turned), "one_sided")
        decoder = scope.decoder(self._items)
        select = sql(
            "queries/substitutes:rows",
            pairs=decoder.with_ordinals(tested),
            items=decoder.items(),
            more=join([*decoder.label_columns(itemset="ordinals"), *answer.by_column(scope)]),
            segment=answer.by_order(scope),
        )
        return answer.named(scope, self.engine.make("answer", select))

    def why_empty(self) -> list[Note]:
        return empty.notes(self.scope, self._sizes.high, self._cause)

    def _cause(self) -> str:
        engine, spec = self.engine, self._spec
        pair = f"pair of one {spec.within}"
        if self.scope.question.where:
            pair += " that satisfies where"
        if self._counted.size:
            lowest = engine.value(rows_of(self._counted, columns="min(n / expected)"))
            return (
                f"No {pair} has a lift of {float(Fraction(spec.max_lift)):g} or less. The lowest "
                f"is {lowest:.4g}, so max_lift={rounded(lowest, up=True)} gives rows."
            )
        asked = least = float(Fraction(spec.min_expected))
        while (least := least / 10) * self._sizes.high > 0.01:
            if highest := engine.value(rows_of(self._expected(least), columns="max(expected)")):
                return (
                    f"No {pair} is expected in {asked:g} baskets. The highest is {highest:.4g}, so "
                    f"try min_expected={rounded(highest)}, or a level above the items."
                )
        return f"The baskets have no {pair} that could meet."

    def _grouped(self) -> Table:
        """The items that the constraint leaves, with the attribute that a pair must share."""
        scope, within = self.scope, self._spec.within
        columns = attributes(self.engine, scope.info)
        if within.casefold() not in map(str.casefold, columns):
            raise SourceError(
                f"There is no longer a column {within!r} (given as within) in item_info."
                + alternatives(within, columns)
            )
        info = rows_of(scope.info or Sql(""), columns=f"{KEY} AS item, {name(within)} AS grouped")
        kept = rows_of(scope.facts, scope.pushdown.s.keep or "true", "id")
        items = Sql(f"({singles(scope)}) JOIN ({info}) USING (item)")
        return self.engine.make("grouped", rows_of(items, f"id IN ({kept})"))

    def _expected(self, least: float) -> Table:
        """The pairs that satisfy `where` and are expected at least so often."""
        scope, engine, tables = (
            self.scope,
            self.engine,
            {"items": self._items, "strata": self._strata},
        )
        listed = sql("queries/substitutes:candidates", **tables, least=Sql(least * (1 - 1e-9)))
        most = scope.budget.results
        pairs = engine.make("pairs", Statement(f"{rows_of(listed)} LIMIT {most + 1}"))
        scope.budget.admit(pairs.size, "pairs of like items")
        passing = rows_of(scope.sets_passing(pairs, scope.constraint.condition))
        held = engine.make("pairs", passing, scope.constraint.values)
        expected = tallied.with_expected(scope, held, self._strata)
        return engine.make("pairs", rows_of(expected, formulas.at_least("expected", least)))
