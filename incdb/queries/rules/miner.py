"""From frequent sets to the rows of `rules`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, join, name, rows_of
from incdb.errors import UsageError
from incdb.messages import Mention, Message
from incdb.mining.answer import by_column, named
from incdb.mining.frequent import Frequent
from incdb.mining.measures import formulas
from incdb.mining.scope import Scope
from incdb.queries.frequent.miner import FrequentMiner, keep_top, leading_order, within_max_support
from incdb.queries.inquiry import Inquiry
from incdb.queries.options import SUMS
from incdb.queries.rules import diagnosis, generation, trimming
from incdb.queries.rules.levels import LevelBaskets
from incdb.queries.rules.spec import Rules, RuleSpec
from incdb.queries.rules.why import explain
from incdb.queries.tallies import tallied
from incdb.sources.dataset import Dataset
from incdb.sources.lines.item_info import attributes
from incdb.sources.lines.source import Source
from incdb.sources.types import is_nested
from incdb.sources.warehouse import Warehouse
from incdb.storage.derivation import Derivation
from incdb.storage.dictionary import Dictionary
from incdb.storage.per_segment import PerSegment

_sql = SqlFile("queries/rules")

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
            each = _sql("count_per_segment", rules=tested)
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
        rules = engine.held("rules", tallied.with_sums(scope, frequent, kept))
        used = _sql("used_sets", sets=known, rules=rules)
        sets = decoder.with_ordinals(known if rules.size > known.size else used)
        labels = join(decoder.label_columns(side="ordinals"))
        sides = _sql("sides", sets=sets, items=decoder.items(), more=labels)
        baskets = frequent.baskets("rule.segment")
        rows = _sql(
            "answer",
            rules=rules,
            lhs=scope.typed("l.items", "lhs"),
            rhs=scope.typed("r.items", "rhs"),
            sides=engine.make("sides", sides),
            baskets=baskets,
            plain_lift=trimming.plain_lift(baskets),
            is_adjusted=bool(spec.adjust),
            has_launch="launch" in frequent.columns,
            has_labels=bool(labels),
            measures=join([*map(name, spec.measures), *sums]),
            by_columns=join(by_column(scope, "rule.segment")),
            segment=leading_order(scope),
        )
        return named(scope, engine.make("answer", rows, scope.constraint.values))

    def why(self, inquiry: Inquiry[R]) -> None:
        explain(inquiry)

    def thresholded_measures(self, scope: Scope[R], frequent: Frequent) -> dict[str, Sql]:
        lift = trimming.lift(scope.question, frequent.baskets())
        return {"confidence": Sql("n / lhs_n"), "lift": lift}

    def failed_measures(self, scope: Scope[R], frequent: Frequent) -> Iterator[str]:
        return diagnosis.explain_weak_rules(scope, frequent)


class BasketRuleMiner(RuleMiner[Rules]):
    """Rules within one basket, whose sides may be levels above the items."""

    def bind(
        self, spec: Rules, dataset: Dataset, warehouse: Warehouse, engine: Engine
    ) -> tuple[Rules, Source]:
        levels: dict[str, Any] = {
            argument: _level_column(level, argument, dataset, warehouse, engine)
            for argument, level in spec.levels.items()
        }
        spec = replace(spec, **levels, attributes=tuple(dict.fromkeys(levels.values())))
        return super().bind(spec, dataset, warehouse, engine)

    def derivation(self, spec: Rules, dictionary: Dictionary, info: Sql | None) -> Derivation:
        if spec.levels and info:
            return LevelBaskets(spec, dictionary, info)
        return super().derivation(spec, dictionary, info)


def _level_column(
    level: str, argument: str, dataset: Dataset, warehouse: Warehouse, engine: Engine
) -> str:
    """Check a level, and return it as the item info spells it."""
    if (info := dataset.item_info) is None:
        message: str = Message(
            "{} needs {item_info}, with a column {!r}.", Mention(argument), level
        )
        raise UsageError(message, argument=argument, value=level)
    if info.level:
        message = Message(
            "{} cannot be given with {LEVEL}. Give {lhs_level} and {rhs_level}.", Mention(argument)
        )
        raise UsageError(message, argument=argument, value=level)
    column = info.column(warehouse, engine, level, argument)
    kind = attributes(engine, info.read(warehouse, engine, "VARCHAR", [column]))[column]
    if is_nested(kind):
        message = f"Column {column!r} is {kind}; a level must be single values."
        raise UsageError(message, argument=argument, value=level)
    return column
