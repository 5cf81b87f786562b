"""What a published Parquet file says of itself, so that a recommender needs only the file."""

from dataclasses import dataclass

from incdb.engine.sql import join, rows_of
from incdb.queries.miner import miner_of
from incdb.queries.sellers import Sellers
from incdb.storage.baskets import BasketStore, store_records
from incdb.storage.state import State
from incdb.views.catalog import ViewRecord

KEY = "incdb_answer"
"""Its key in the file's metadata."""

_SELLERS = 100_000
_SELLERS_PER_SEGMENT = 100
"""Every reader of the file reads its footer. So segments share the first number, but get this."""


@dataclass(frozen=True)
class Bestsellers:
    """One segment's. Values are text, as DuckDB writes them."""

    segment: list[str | None]
    items: list[str]


@dataclass(frozen=True)
class Footer:
    query: str
    by: tuple[str, ...]
    bestsellers: list[Bestsellers]
    """None are given where only the item info could tell which are allowed."""

    @staticmethod
    def of(state: State, view: ViewRecord) -> "Footer":
        question = view.definition.question
        engine = state.engine
        counts = miner_of(question).stored_item_counts(
            engine, lambda table: state.table(table, view.id)
        )
        if counts is None or (question.where or "").strip():
            return Footer(question.query, question.by, [])
        store = BasketStore.stored(state, store_records(state).get(view.store))
        sellers = Sellers.counted(store.dictionary, counts)
        segments = engine.value(rows_of(sellers, columns="count(DISTINCT [by_value])"))
        most = max(_SELLERS // max(segments, 1), _SELLERS_PER_SEGMENT)
        segment = join(f"{value}::VARCHAR" for value in question.by_columns().values())
        columns = f"[{segment}], list(item::VARCHAR ORDER BY n DESC, item ASC)[:{most}]"
        lists = engine.run(
            f"{rows_of(sellers, columns=columns)} GROUP BY by_value ORDER BY by_value"
        )
        return Footer(question.query, question.by, [Bestsellers(*row) for row in lists])
