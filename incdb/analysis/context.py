"""What a result remembers of the baskets that it was mined from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql
from incdb.sources.dataset import Dataset
from incdb.sources.source import Source
from incdb.storage.session import Session
from incdb.views.stored import StoredView


@dataclass(frozen=True)
class Context:
    session: Session
    source: Source
    read_info: Callable[[Engine, str], Sql | None]
    """Reads the item info, given the items' type."""


class Sourced:
    """Baskets, as the code that they themselves import knows them."""

    def __init__(self, session: Session, dataset: Dataset):
        self._session, self._dataset = session, dataset


def dataset_of(baskets: Sourced, session: Session) -> Dataset | None:
    """None if the baskets belong to another connection."""
    return baskets._dataset if session is baskets._session else None


def of_query(session: Session, dataset: Dataset) -> Context:
    return Context(session, dataset.source, partial(dataset.read_info, session.warehouse))


def of_view(view: StoredView) -> Context:
    """The warehouse is not looked for until the item info is needed."""

    def read_info(engine: Engine, item_type: str) -> Sql | None:
        warehouse = view.warehouse()
        return view.dataset(warehouse).read_info(warehouse, engine, item_type)

    return Context(view.session, view.store.record.source, read_info)
