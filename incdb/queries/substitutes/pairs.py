"""Substitutes: pairs of similar items that share fewer baskets than chance would give.

A search cannot find a pair that never occurs. So the pairs are listed from the items' counts, and
only those that are expected in enough baskets are counted.
"""

from incdb.arguments import require_attribute
from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, SqlFile, Statement, join, name, rows_of, sql
from incdb.messages import Message
from incdb.mining import answer
from incdb.mining.budget import Counted
from incdb.mining.measures import formulas
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries import empty
from incdb.queries.empty import rounded
from incdb.queries.options import to_float
from incdb.queries.substitutes.spec import Substitutes
from incdb.queries.tallies.expected import in_strata, with_expected
from incdb.sources.lines.item_info import attributes
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("queries/substitutes")

_PAIRS = Counted(
    "pairs of like items",
    Message("raise {min_expected}, choose a narrower {within}, narrow it with {where}"),
)


def singles(scope: Scope) -> Statement:
    """Each item as a set (key, segment, items)."""
    return _sql("singles", items=scope.dictionary.items)


class SimilarPairs:
    """The pairs with one value of `within` that are expected often enough, and their counts."""

    def __init__(self, scope: Scope[Substitutes], sizes: PerSegment):
        self.scope, self.engine, self._sizes = scope, scope.engine, sizes
        self._spec = scope.question
        self._require_column()
        self._strata = in_strata(scope, singles(scope))
        least = to_float(self._spec.min_expected)
        self.tracked = self._expected(least * float(1 - scope.tallies.slack))
        """Those pairs, and in a view also the ones that miss `min_expected` only by its slack."""
        pairs = rows_of(self.tracked, formulas.at_least("expected", least))
        sums = scope.tallies.sums("pairs", pairs, self.tracked)
        self._counted = _sql("counted", pairs=pairs, sums=sums)

    def occurring(self) -> Statement:
        """The `id` of each item that is in some basket."""
        return rows_of(self._strata, columns="key::INTEGER AS id")

    def rows(self) -> Table:
        """The answer, in its order."""
        scope, most = self.scope, to_float(self._spec.max_lift)
        rare = _sql("rare", pairs=self._counted, max_lift=most)
        if scope.question.adjust:
            pairs = self.engine.make("pairs", rare)
            tested = formulas.with_poisson(pairs, is_upper=False)
        else:
            cells = sql("mining/fisher:cells", rules=rare, baskets=self._sizes.of(), tested=0)
            pairs = self.engine.make("pairs", _sql("lower_tail", cells=cells))
            tested = formulas.with_p(pairs, "one_sided")
        decoder = scope.decoder(rows_of(pairs, columns="unnest(items) AS id"))
        select = _sql(
            "rows",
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
            pair += Message(" that satisfies {where}")
        lowest = engine.value(rows_of(self._counted, columns="min(n / expected)"))
        if lowest is not None:
            return (
                "No "
                + pair
                + f" has a lift of {to_float(spec.max_lift):g} or less. "
                + Message(
                    "The lowest is {:.4g}, so {max_lift} gives rows.",
                    lowest,
                    max_lift=rounded(lowest, up=True),
                )
            )
        asked = least = to_float(spec.min_expected)
        while (least := least / 10) * self._sizes.high > 0.01:
            if highest := engine.value(rows_of(self._expected(least), columns="max(expected)")):
                return (
                    "No "
                    + pair
                    + f" is expected in {asked:g} baskets. "
                    + Message(
                        "The highest is {:.4g}, so try {min_expected}, or a level above the items.",
                        highest,
                        min_expected=rounded(highest),
                    )
                )
        return "The baskets have no " + pair + " that could meet."

    def _require_column(self) -> None:
        require_attribute(self._spec.within, "within", attributes(self.engine, self.scope.info))

    def _expected(self, least: float) -> Statement:
        """The pairs that satisfy `where` and have an `expected` count of `least` or more."""
        scope, engine = self.scope, self.engine
        candidates = _sql(
            "candidates",
            strata=self._strata,
            items=scope.dictionary.items,
            info=scope.info,
            within=name(self._spec.within),
            facts=scope.facts,
            is_kept=Sql(scope.pushdown.s.keep or TRUE),
            least=least * (1 - 1e-9),
            limit=scope.budget.results + 1,
        )
        pairs = engine.make("pairs", candidates)
        scope.budget.admit(pairs.size, _PAIRS)
        if condition := scope.constraint.condition:
            passing = scope.filter_sets(pairs, condition)
            pairs = engine.make("pairs", passing, scope.constraint.values)
        expected = with_expected(scope, pairs, self._strata)
        return rows_of(expected, formulas.at_least("expected", least))
