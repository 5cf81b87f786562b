"""A stored view while it is open: its record, its baskets and the owners of its tables."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, name, rows_of, sql
from incdb.errors import UsageError
from incdb.maintenance import icap
from incdb.maintenance.maintainer import Maintainer
from incdb.maintenance.tracked import Tracked, TrackingRecord
from incdb.mining.budget import Budget
from incdb.mining.scope import Scope
from incdb.queries import fresh
from incdb.queries.miner import ViewState, miner_of
from incdb.queries.sellers import Sellers
from incdb.queries.spec import Spec
from incdb.sources.dataset import Dataset
from incdb.sources.lines.item_info import DIFFERING, KEY, ItemInfo
from incdb.sources.location import Location
from incdb.sources.warehouse import Warehouse
from incdb.storage.baskets import BasketStore, Snapshot, is_sharded, store_records
from incdb.storage.details import Details
from incdb.storage.dictionary import Dictionary
from incdb.storage.itemsets import ItemsetTable, Space
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.storage.thresholds import ThresholdTable
from incdb.views import catalog, origin
from incdb.views.answer import AnswerTable
from incdb.views.catalog import ViewRecord


@dataclass
class StoredView:
    """Owns the table `info`, a copy of the item info's columns that the answer depends on."""

    session: Session
    state: State
    record: ViewRecord
    store: BasketStore
    _is_at_hand: bool = False

    @staticmethod
    def open(session: Session, state: State, view: str | ViewRecord) -> "StoredView":
        """Open a view. Until the transaction ends, SQL runs in the view's original time zone."""
        record = catalog.find(catalog.all_views(state), view) if isinstance(view, str) else view
        store = BasketStore.stored(state, store_records(state).get(record.store))
        session.use_settings(store.record.source)
        return StoredView(session, state, record, store)

    @property
    def engine(self) -> Engine:
        return self.state.engine

    @property
    def answer(self) -> AnswerTable:
        return AnswerTable(self.state, self.record)

    @property
    def budget(self) -> Budget:
        return Budget(self.session.budget or self.record.definition.budget)

    def table(self, table: str) -> Sql:
        return self.state.table(table, self.record.id)

    # The source

    def warehouse(self) -> Warehouse:
        """Where to read the source. A view made without Spark reads it without Spark."""
        stored = self.store.record
        warehouse = origin.warehouse_of(self.session, self.state, self.record, stored)
        is_here = warehouse.spark and stored.version and not is_sharded(self.state, stored)
        return replace(warehouse, spreads=False) if is_here else warehouse

    def dataset(self, warehouse: Warehouse) -> Dataset:
        definition, info = self.record.definition, self.record.definition.item_info
        if info and not warehouse.is_at_hand(info.location):  # only the view has that frame's rows
            info = ItemInfo(Location("state", self.table("info"), info.location.label), KEY)
        source, label = self.store.record.source, definition.question.label
        return Dataset(source, info, definition.max_size, label, accepts_split_baskets=True)

    def mine_afresh(self) -> Sql:
        """The query's answer on the source as it is now, computed without the view's state."""
        self.require_at_hand()
        warehouse, definition = self.warehouse(), self.record.definition
        window = definition.window, self.record.as_of
        dataset, question = self.dataset(warehouse), definition.question
        return fresh.mine(self.engine, warehouse, dataset, question, self.budget, window)[0]

    # The item info

    @property
    def info(self) -> Sql | None:
        return self.table("info") if self.record.definition.item_info else None

    def scope(self, info: Sql | None = None) -> Scope[Spec]:
        """The query bound to the stored items, with the stored item info unless `info` is given."""
        self.require_at_hand()
        stored = self.store.record  # its types may have widened since the store was opened
        dictionary = replace(self.store.dictionary, details=Details.of(stored.source, stored.types))
        return self._scope_of(dictionary, info or self.info)

    def _scope_of(self, dictionary: Dictionary, info: Sql | None) -> Scope[Spec]:
        question = self.record.definition.question
        return miner_of(question).scope(question, dictionary, info, self.budget)

    def has_same_info(self, scope: Scope[Spec]) -> bool:
        """Whether the scope's item info equals the stored copy, in the columns that it uses."""
        if scope.info == self.info:
            return True
        texts = join(f"{column}::VARCHAR" for column in _used(scope))
        differs = sql("views/item_info:differs", old=self.info, new=scope.info, columns=texts)
        return not self.engine.value(differs)

    def has_other_labels(self, scope: Scope) -> bool:
        if scope.label is None:
            return False
        differ = sql(
            "views/item_info:labels_differ", old=self.info, new=scope.info, label=scope.label
        )
        return bool(self.engine.value(differ))

    def save_info(self, scope: Scope[Spec]) -> None:
        if scope.info:
            kept = [*_used(scope), *self.engine.columns(scope.info).keys() & {DIFFERING}]
            self.engine.create(self.table("info"), rows_of(scope.info, columns=join(kept)))

    # The tracked sets

    def maintainer(self, scope: Scope[Spec], snapshot: Snapshot) -> Maintainer:
        """The object that will bring the view up to a `snapshot`."""
        record, definition = self.record, self.record.definition
        state = ViewState(
            self.table,
            record.baskets if record.last_change else None,
            Fraction(definition.slack),
            definition.strategy,
            snapshot.span.cutoff,
            self.tracked,
        )
        return miner_of(scope.question).maintainer(scope, state)

    def sellers(self) -> Sellers | None:
        question = self.record.definition.question
        counts = miner_of(question).stored_item_counts(self.engine, self.table)
        if counts is None:
            return None
        return Sellers(Sellers.counted(self.store.dictionary, counts), question, self.info)

    def tracked(self, scope: Scope) -> Tracked:
        record = self.record
        record.tracking = record.tracking or TrackingRecord(Space((), True, ""))
        table = partial(self.state.table, owner=record.id)
        slack, has_window = Fraction(record.definition.slack), bool(record.definition.window)
        return Tracked(scope, record.tracking, table, slack, has_window)

    def tracking_record(self, call: str) -> TrackingRecord:
        """For the method `call`, which needs a view that tracks itemsets and has no `by`."""
        question = self.record.definition.question
        question.check_analysis(call)
        if self.record.tracking is None or call not in question.analyses:
            raise UsageError(f"{call} is for a view of itemsets or rules, not of {question.query}.")
        if question.by:
            raise UsageError(f"{call} is for a view without by: each segment has its own.")
        return self.record.tracking

    def current_itemsets(self) -> ItemsetTable:
        """All tracked sets with current counts. Deferred border counts are updated in a copy."""
        tracked = self.tracked(self.offline_scope)
        if tracked.record.border is None:
            return tracked.itemsets
        if not ThresholdTable.has_open_baskets(self.engine, self.table("thresholds")):
            return tracked.with_border
        self.require_at_hand()
        itemsets = tracked.with_border.copied()
        icap.count_increment(tracked.scope, itemsets, icap.open_baskets(tracked))
        return itemsets

    def require_at_hand(self) -> None:
        if not self._is_at_hand:
            BasketStore.stored(self.state, self.store.record).require_at_hand(self.state)
        self._is_at_hand = True

    @cached_property
    def offline_scope(self) -> Scope:
        """Like `scope`, but for work that reads no baskets and so needs no Spark session."""
        return self._scope_of(self.store.dictionary, self.info)


def _used(scope: Scope[Spec]) -> list[str]:
    """The columns of the item info that the answer depends on."""
    attributes = (*scope.constraint.attributes, *scope.question.attributes)
    labels = [scope.label] if scope.label else []
    return list(dict.fromkeys([KEY, *map(name, attributes), *labels]))
