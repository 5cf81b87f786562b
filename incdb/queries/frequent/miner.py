"""Mining and maintaining a kind of query whose rows are made from frequent itemsets."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, name, sql
from incdb.errors import UsageError, caused_by
from incdb.maintenance.itemset_maintainer import ItemsetMaintainer
from incdb.maintenance.maintainer import Maintainer
from incdb.messages import Mention, Message, pass_to_baskets
from incdb.mining import top
from incdb.mining.answer import AllBaskets, by_order
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.frequent import Frequent
from incdb.mining.measures import formulas
from incdb.mining.measures.sums import Sums
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.mining.search.one_off import search
from incdb.queries import empty
from incdb.queries.frequent.diagnosis import Diagnosis
from incdb.queries.frequent.spec import FrequentSpec
from incdb.queries.launches import frequent as launched
from incdb.queries.launches.baskets import DatedBaskets
from incdb.queries.launches.maintainer import LaunchMaintainer
from incdb.queries.miner import Mined, Miner, MiningInput, TableNames, ViewState, miner_of
from incdb.queries.options import SUMS, to_float
from incdb.queries.spec import Spec
from incdb.queries.tallies import expected, tallied
from incdb.queries.tallies.maintainer import TallyMaintainer
from incdb.sources.dataset import Dataset
from incdb.sources.lines.source import Source
from incdb.sources.warehouse import Warehouse
from incdb.storage.derivation import Derivation
from incdb.storage.details import Details
from incdb.storage.dictionary import Dictionary
from incdb.storage.per_segment import PerSegment

F = TypeVar("F", bound=FrequentSpec)


class FrequentMiner(Miner[F]):
    """A subclass is an `AnswerBuilder`: it says which rows the frequent itemsets give."""

    sql_remark = (
        "A statement that each level repeats is shown once. Many more baskets are counted in "
        "conditional databases."
    )

    @abstractmethod
    def kept_rows(self, scope: Scope[F], frequent: Frequent) -> Sql:
        """The rows of the answer as keys and counts. Run it with the constraint's values."""

    @abstractmethod
    def answer(self, scope: Scope[F], frequent: Frequent) -> Table:
        """The rows as users see them, in their order."""

    def thresholded_measures(self, scope: Scope[F], frequent: Frequent) -> dict[str, Sql]:
        """SQL over `kept_rows` for each measure that has an option `min_<measure>`."""
        return {}

    def failed_measures(self, scope: Scope[F], frequent: Frequent) -> Iterator[str]:
        """Explain an empty answer, if rows are frequent but fail a threshold on a measure."""
        yield from ()

    def bind(
        self, spec: F, dataset: Dataset, warehouse: Warehouse, engine: Engine
    ) -> tuple[F, Source]:
        for argument, text, role in (
            ("min_customers", Mention("min_customers"), "customer" if spec.min_customers else None),
            ("rank_by", Mention.of("rank_by", spec.rank_by), SUMS.get(spec.rank_by)),
        ):
            if role and not getattr(dataset.source, role):
                message = Message("{} needs a {} column: {}.", text, role, pass_to_baskets(role))
                raise UsageError(message, argument=argument)
        if spec.since_launch:
            with caused_by("since_launch"):
                dataset.source.require_dates(Message("{since_launch}"))
            return spec, replace(dataset.source, keeps_start=True)
        return spec, dataset.source

    def derivation(self, spec: F, dictionary: Dictionary, info: Sql | None) -> Derivation:
        return DatedBaskets(dictionary) if spec.since_launch else Derivation(dictionary)

    def measures(self, spec: F, details: Details) -> list[Sums]:
        found = tallied.totals(details)
        if spec.adjust:
            found.append(expected.measure(spec.adjust, details))
        return found

    def needs_all_baskets(self, scope: Scope[F]) -> bool:
        """A basket's customer or stratum may be named only in the line of a rare item."""
        has_strata = scope.question.adjust or "customers" in tallied.columns(scope)
        return bool(has_strata) or not scope.derivation.is_identity

    def mine(self, scope: Scope[F], read: MiningInput) -> Mined:
        with scope.naming_smallest_segment(read.sizes):
            frequent = self.find(scope, EncodedBaskets.of(read.baskets), read.sizes)
            rows = self.answer(scope, frequent)
        why_empty = partial(self.why_empty, scope, frequent, read.total, read.read_all)
        return Mined(rows, frequent.threshold, why_empty)

    def find(self, scope: Scope[F], baskets: EncodedBaskets, sizes: PerSegment) -> Frequent:
        """The sets that reach the threshold or, if there is none, that make the `top` rows."""
        if scope.question.since_launch:
            return launched.find(scope, baskets, sizes, self)
        counts = baskets.count_items(scope.engine)
        if scope.question.has_threshold:
            return search(scope, baskets, counts, sizes, scope.question.thresholds(sizes))
        return top.descend(scope, baskets, counts, sizes, self)

    def maintainer(self, scope: Scope[F], view: ViewState) -> Maintainer:
        tracked = view.tracked(scope)
        counts = (
            LaunchMaintainer(scope, tracked, self, view.baskets)
            if scope.question.since_launch
            else ItemsetMaintainer(tracked, self, view.strategy, view.baskets or 0, view.cutoff)
        )
        return TallyMaintainer(counts) if scope.measures else counts

    def stored_sizes(self, engine: Engine, table: TableNames) -> PerSegment:
        """Only a view with `since_launch` lacks a table of thresholds."""
        return PerSegment.read(engine, sql("queries/launches:sizes", days=table("days")))

    def why_empty(
        self, scope: Scope[F], frequent: Frequent, baskets: int, read_all: AllBaskets | None
    ) -> list[Note]:
        diagnosis = Diagnosis(scope, frequent, self, self.thresholded_measures)

        def cause() -> str:
            return (
                next(diagnosis.too_few_customers(), None)
                or next(diagnosis.too_common(), None)
                or next(self.failed_measures(scope, frequent), None)
                or diagnosis.threshold_too_high(baskets, read_all)
            )

        return empty.notes(scope, baskets, cause)


def frequent_miner_of(spec: Spec) -> FrequentMiner[Any]:
    """For an analysis that only kinds of query made from frequent itemsets support."""
    miner = miner_of(spec)
    assert isinstance(miner, FrequentMiner)
    return miner


def within_max_support(scope: Scope[FrequentSpec], frequent: Frequent, rows: Sql) -> Sql:
    if not (most := scope.question.max_support):
        return rows
    limit, baskets = to_float(most), frequent.baskets()
    return sql("queries/frequent:within_max_support", rows=rows, baskets=baskets, limit=limit)


def keep_top(
    scope: Scope[FrequentSpec], frequent: Frequent, rows: Sql, per: str | None = None
) -> Sql:
    """The `top` rows of each segment, or for each side `per`, with any that tie with the last."""
    spec = scope.question
    if not spec.top:
        return rows
    if spec.rank_by in SUMS:
        rows = tallied.with_sums(scope, frequent, rows)
    group = name(f"{per}_key") if per else name("segment") if spec.by else None
    order = formulas.best_first("n" if spec.rank_by == "count" else spec.rank_by)
    return sql("queries/frequent:top", rows=rows, group=group, order=order, top=spec.top)


def leading_order(scope: Scope[FrequentSpec]) -> Sql:
    """The start of an answer's ORDER BY: the segment, then the sum by which rows were ranked."""
    rank_by = scope.question.rank_by
    return Sql(f"{by_order(scope)} {rank_by} DESC,") if rank_by in SUMS else by_order(scope)
