"""What a result needs, besides its rows, to make suggestions."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from incdb.analysis.recommendation.model import Model
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql
from incdb.queries.sellers import Sellers
from incdb.queries.spec import Spec
from incdb.sources.dataset import Dataset
from incdb.sources.lines.source import Source
from incdb.sources.types import each
from incdb.storage.session import Session
from incdb.views.stored import StoredView


@dataclass(frozen=True)
class Context:
    session: Session
    source: Source
    question: Spec
    read_info: Callable[[Engine, str], Sql | None]
    """Reads the item info, given the items' type."""
    sellers: Callable[[], Sellers | None]
    """Returns the bestsellers that fill up suggestions, if the answer is of related items."""
    table: Sql | None = None
    """The result's rows unsorted, if they are cheaper to read that way."""

    def model(self, engine: Engine, rows: Sql) -> Model:
        return Model(engine, self.table or rows, each(self.source.by), self.sellers())


class BasketsBase:
    """The base class of `Baskets`, which this layer cannot import."""

    def __init__(self, session: Session, dataset: Dataset):
        self._session, self._dataset = session, dataset


def dataset_of(baskets: BasketsBase, session: Session) -> Dataset | None:
    """None if the baskets belong to another connection."""
    return baskets._dataset if session is baskets._session else None


def of_query(
    session: Session, dataset: Dataset, question: Spec, sellers: Sellers | None
) -> Context:
    """The scratch tables of the `sellers` last as long as the context."""
    read_info = partial(dataset.read_info, session.warehouse)
    context = Context(session, dataset.source, question, read_info, lambda: sellers)
    engine = session.engine
    for table in filter(None, (sellers.items, sellers.info) if sellers else ()):
        engine.keep(table)
        weakref.finalize(context, engine.discard, table)
    return context


def of_view(view: StoredView) -> Context:
    """The view is opened again for each use, because its result follows later changes to it."""
    has_sellers = view.sellers() is not None
    reopen = partial(StoredView.open, view.session, view.state, view.record.name)

    def read_info(engine: Engine, item_type: str) -> Sql | None:
        current = reopen()
        warehouse = current.warehouse()
        return current.dataset(warehouse).read_info(warehouse, engine, item_type)

    def sellers() -> Sellers | None:
        return reopen().sellers() if has_sellers else None

    source, question = view.store.record.source, view.record.definition.question
    return Context(view.session, source, question, read_info, sellers, view.answer.table)
