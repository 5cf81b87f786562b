"""Finding a view's data again, from another connection or another working directory."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from incdb.errors import SourceError
from incdb.sources import kinds
from incdb.sources.location import Location
from incdb.sources.warehouse import Warehouse
from incdb.storage.baskets import StoreRecord, store_records
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views.catalog import ViewRecord


def locations(view: ViewRecord, store: StoreRecord) -> list[Location]:
    info = view.definition.item_info
    return [store.source.location, *([info.location] if info else [])]


def paths_in(location: Location) -> Iterable[str]:
    """The paths and globs that a location names."""
    return kinds.of(location).paths()


def warehouse_of(session: Session, state: State, view: ViewRecord, store: StoreRecord) -> Warehouse:
    """The warehouse to read, whose own SQL views may name files by relative paths."""
    session.use_settings(store.source)
    warehouse, places = chosen_warehouse(session, state, store), locations(view, store)
    if store.source.is_stable and not any(kinds.of(place).is_in_warehouse for place in places):
        return warehouse
    if warehouse.path and not warehouse.path.is_file():
        raise SourceError(
            f"There is no DuckDB file at {warehouse.path}. If the warehouse has moved, point the "
            "views at it with relocate(old, new)."
        )
    if not _is_here(view.directory):
        session.search_for_files(view.directory)
    return warehouse


def chosen_warehouse(session: Session, state: State, store: StoreRecord) -> Warehouse:
    """The one given to `connect`, unless none was, or it is known as that of other views."""
    given = session.warehouse
    if store.warehouse is None or store.warehouse == str(given.path):
        return given
    if given.path and not Path(store.warehouse).exists():
        store.warehouse = str(given.path)
        return given
    known = {other.warehouse for other in store_records(state).all()}
    if (given.path or given.caller) and not given.holds_state and str(given.path) not in known:
        return given
    return replace(given, path=Path(store.warehouse), caller=None, holds_state=False)


def _is_here(directory: str) -> bool:
    try:
        return Path().samefile(directory)
    except OSError:
        return False
