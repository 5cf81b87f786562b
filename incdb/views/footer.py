"""The metadata in a published Parquet file, with which a recommender needs only that file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from incdb.engine.sql import join, sql
from incdb.queries.miner import miner_of
from incdb.queries.sellers import Sellers
from incdb.storage.baskets import BasketStore, store_records
from incdb.storage.state import State
from incdb.views.catalog import ViewRecord

KEY = "incdb_answer"
"""The key of the `Footer` in the file's metadata."""

_BESTSELLERS = 100_000
"""The most that a footer lists, over all segments, since every reader of the file reads them."""
_LEAST_PER_SEGMENT = 100


def published_names(columns: Sequence[str]) -> tuple[str, ...]:
    """The columns' names in a published file, where a segment named `as_of` is `by_as_of`."""
    taken, names = {column.lower() for column in columns}, []
    for column in columns:
        if column.lower() in ("row_id", "as_of"):
            while column.lower() in taken:
                column = f"by_{column}"
        names.append(column)
    return tuple(names)


@dataclass(frozen=True)
class Bestsellers:
    """The best-selling items of one segment. All values are text, as DuckDB writes them."""

    segment: list[str | None]
    items: list[str]


@dataclass(frozen=True)
class Footer:
    query: str
    by: tuple[str, ...]
    bestsellers: list[Bestsellers]
    """Empty for a query with `where`, since only the item info shows which items it allows."""

    @staticmethod
    def of(state: State, view: ViewRecord) -> "Footer":
        question, engine = view.definition.question, state.engine
        by = published_names(question.by)
        counts = miner_of(question).stored_item_counts(engine, partial(state.table, owner=view.id))
        if counts is None or (question.where or "").strip():
            return Footer(question.query, by, [])
        store = BasketStore.stored(state, store_records(state).get(view.store))
        lists = sql(
            "views/publish:bestsellers",
            sellers=Sellers.counted(store.dictionary, counts),
            segment=join(f"{value}::VARCHAR" for value in question.by_columns().values()),
            total=_BESTSELLERS,
            least=_LEAST_PER_SEGMENT,
        )
        return Footer(question.query, by, [Bestsellers(*row) for row in engine.run(lists)])
