"""Finding a view's data again, from another connection or another working directory."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from incdb.engine.attaching import Lookup
from incdb.errors import SourceError
from incdb.messages import Message
from incdb.sources import kinds
from incdb.sources.kinds.frame import Frame
from incdb.sources.lines.item_info import ItemInfo
from incdb.sources.lines.source import Source
from incdb.sources.location import Location
from incdb.sources.warehouse import Warehouse
from incdb.storage.baskets import StoreRecord, store_records
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views.catalog import Definition, ViewRecord, all_views


@dataclass(frozen=True)
class Frames:
    """Data frames that take the place of those that a view was made from."""

    source: Location | None = None
    info: ItemInfo | None = None

    @staticmethod
    def of(source: Source, definition: Definition) -> "Frames":
        """The source and the item info, where each is a data frame."""
        info = definition.item_info
        return Frames(
            source.location if source.location.kind == Frame.name else None,
            info if info and info.location.kind == Frame.name else None,
        )

    def apply_to(self, view: ViewRecord, store: StoreRecord) -> None:
        if self.source:
            location = kinds.of(store.source.location).replaced_by(self.source)
            store.source = replace(store.source, location=location)
        if self.info:
            view.definition = replace(view.definition, item_info=self.info)
            store.source = replace(store.source, level=self.info if self.info.level else None)


NO_FRAMES = Frames()


def locations(view: ViewRecord, store: StoreRecord) -> list[Location]:
    info = view.definition.item_info
    return [store.source.location, *([info.location] if info else [])]


def addresses_in_use(state: State) -> set[str]:
    """The addresses of everything that the views read."""
    sources = [store.source for store in store_records(state).all()]
    infos = [view.definition.item_info for view in all_views(state)]
    infos += [source.level for source in sources]
    places = [source.location for source in sources] + [info.location for info in infos if info]
    return {place.address for place in places}


def paths_in(location: Location) -> Iterable[str]:
    """The paths and globs that a location names."""
    return kinds.of(location).paths()


def warehouse_of(session: Session, state: State, view: ViewRecord, store: StoreRecord) -> Warehouse:
    """The warehouse that a view reads. This also applies the view's settings to the session."""
    if store.source.lookup == Lookup():  # releases before 0.3.0 did not always record it
        attached = session.warehouse.current_lookup(state.engine).attached
        store.source = replace(store.source, lookup=Lookup(attached))
    session.use_settings(store.source)
    session.warehouse.identities = view.identities
    warehouse, sources = chosen_warehouse(session, state, store), locations(view, store)
    if store.source.is_stable and not any(
        kinds.of(location).is_in_warehouse for location in sources
    ):
        return warehouse
    if warehouse.path and not warehouse.path.is_file():
        raise SourceError(
            f"There is no DuckDB file at {warehouse.path}. "
            + Message("If the warehouse has moved, point the views at it with {RELOCATE}.")
        )
    if not _is_working_directory(view.directory):  # SQL views may use relative paths
        session.search_for_files(view.directory)
    return warehouse


def chosen_warehouse(session: Session, state: State, store: StoreRecord) -> Warehouse:
    """Choose between the warehouse that was given to `connect` and the one that is stored.

    The given one is used if the stored file no longer exists, or if it is a separate database that
    no other view reads. Otherwise the view keeps reading the warehouse that it was made from.
    """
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


def is_elsewhere(session: Session, view: ViewRecord, store: StoreRecord) -> bool:
    """Whether a view reads the tables of another warehouse than the one given to `connect`."""
    given = session.warehouse.path
    reads_tables = any(kinds.of(location).is_in_warehouse for location in locations(view, store))
    return reads_tables and given is not None and store.warehouse not in (None, str(given))


def _is_working_directory(directory: str) -> bool:
    try:
        return Path().samefile(directory)
    except OSError:
        return False
