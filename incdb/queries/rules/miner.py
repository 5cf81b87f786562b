"""From frequent sets to the rows of `rules`."""

from collections.abc import Iterator
from typing import TypeVar

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, join, name, rows_of, sql
from incdb.mining.answer import by_column, named
from incdb.mining.frequent import Frequent
from incdb.mining.measures import formulas
from incdb.mining.scope import Scope
from incdb.queries.frequent.miner import FrequentMiner, keep_top, leading_order, within_max_support
from incdb.queries.inquiry import Inquiry
from incdb.queries.options import SUMS
from incdb.queries.rules import diagnosis, generation, trimming
from incdb.queries.rules.spec import RuleSpec
from incdb.queries.rules.why import explain
from incdb.queries.tallies import tallied
from incdb.storage.per_segment import PerSegment

R = TypeVar("R", bound=RuleSpec)


class RuleMiner(FrequentMiner[R]):
    def kept_rows(self, scope: Scope[R], frequent: Frequent) -> Sql:
        """Rules as `generation.tested_rules` returns them, with the requested measures."""
        spec = scope.question
        tested = generation.tested_rules(scope, frequent)
        kept = within_max_support(scope, frequent, tested)
        if spec.min_lift:
            kept = rows_of(kept, trimming.has_lift(spec, frequent))
        if not spec.redundant:
            kept = trimming.without_redundant(scope, frequent, kept)
        if spec.one_per_itemset:
            kept = trimming.one_per_itemset(scope, frequent, kept)
        if needed := {*spec.measures, spec.rank_by} - {"count", *SUMS}:
            each = sql("queries/rules:count_per_segment", rules=tested)
            tests = PerSegment.read(scope.engine, each).of()
            kept = formulas.add(
                kept, sorted(needed), frequent.baskets(), tests, are_adjusted=bool(spec.adjust)
            )
        return keep_top(scope, frequent, kept, spec.per)

    def answer(self, scope: Scope[R], frequent: Frequent) -> Table:
        """Many rules share a side, so each side is decoded only once."""
        engine, spec, known = scope.engine, scope.question, frequent.known
        decoder, sums = scope.decoder(frequent.items), tallied.columns(scope)
        kept = self.kept_rows(scope, frequent)
        rules = engine.held("rules", tallied.with_sums(scope, frequent, kept, *sums))
        is_used = f"key IN (SELECT unnest([lhs_key, rhs_key]) FROM {rules})"
        labels = decoder.label_columns(side="ordinals")
        sides = sql(
            "queries/rules:sides",
            sets=decoder.with_ordinals(
                known if rules.size > known.size else rows_of(known, is_used)
            ),
            items=decoder.items(),
            more=join(labels),
        )
        baskets = frequent.baskets("rule.segment")
        more = ["l.side_labels AS lhs_labels", "r.side_labels AS rhs_labels"] if labels else []
        more += [*map(name, spec.measures), *sums]
        if spec.adjust:
            more += ["expected", f"{trimming.plain_lift(baskets)} AS plain_lift"]
        rows = sql(
            "queries/rules:answer",
            rules=rules,
            sides=engine.make("sides", sides),
            baskets=baskets,
            lift=trimming.lift(spec, baskets),
            more=join([*more, *by_column(scope, "rule.segment")]),
            segment=leading_order(scope),
        )
        return named(scope, engine.make("answer", rows, scope.constraint.values))

    def why(self, inquiry: Inquiry[R]) -> None:
        explain(inquiry)

    def thresholded_measures(self, scope: Scope[R], frequent: Frequent) -> dict[str, Sql]:
        lift = trimming.lift(scope.question, frequent.baskets())
        return {"confidence": Sql("n / lhs_n"), "lift": lift}

    def failed_measures(self, scope: Scope[R], frequent: Frequent) -> Iterator[str]:
        return diagnosis.weak_rules(scope, frequent)
